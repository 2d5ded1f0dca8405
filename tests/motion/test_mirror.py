"""Mirroring. The expected positions are the original's, reflected and with left and right exchanged by name."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

import scenec
from make_character import Figure, character
from make_sign import Signer
from scenec.scene import Channel, Clip, Face, Node, Transform, world_meshes
from scenec.testing import cube, moving, scene_of
from support.motion import furthest, joints, places, signing
from support.terrain import write_text

FLIP = np.array([-1, 1, 1])


def mirrored(scene, **options):
    return scenec.apply(scene, "mirror", **options)


def opposite(name):
    return {"L": "R", "R": "L"}[name[0]] + name[1:] if name[0] in "LR" and name != "ROOT" else name


@pytest.mark.parametrize("name", ["a.cas.xml", "a.cas.json", "a.bvh", "a.glb", "a.wrl"])
@pytest.mark.filterwarnings("ignore:.*left out")
def test_every_joint_takes_the_mirror_image_of_its_counterpart_and_twice_restores_it(name):
    scenec.write(signing(), name)
    scene = scenec.read(name)
    now, signer = places(mirrored(scene)), Signer()
    for bone in (bone for bone in signer if not bone.startswith("EN")):
        assert_allclose(now[bone], signer[opposite(bone)].places * FLIP, atol=2e-4, err_msg=bone)
    scenec.write(mirrored(scene), f"left-{name}")
    assert furthest(places(scene), places(mirrored(scenec.read(f"left-{name}")))) < 2e-4


def test_cas_bones_keep_their_axes_even_if_the_first_frame_is_not_symmetric():
    signer = Signer(times=[2.2, 3])  # One hand is at the brow, and then both are at rest.
    scene = scenec.read(write_text("brow.cas.xml", signer.xml()))
    for bone, (_, turns) in joints(mirrored(scene)).items():
        if not bone.startswith("EN"):
            assert (turns[-1].inv() * signer[bone].turns[-1]).magnitude() < 0.05, bone


def test_face_morphs_and_gaze_change_sides():
    scene = signing()
    (clip,) = scene.clips
    clip.face = Face(("eylc", "eyrc", "jawl", "aaa"), np.zeros(1), np.array([[0.1, 0.2, 0.3, 0.4]]))
    eye, signer = next(node for node in scene.nodes() if node.name == "LEYE"), Signer()
    aside = signer["HEAD"].turns.inv() * Rotation.from_rotvec((0, 0.4, 0)) * signer["LEYE"].turns
    clip.channels = [c for c in clip.channels if c.node is not eye] + [
        Channel(eye, "rotation", signer.times, aside.as_quat())
    ]
    result = mirrored(scene)
    face = result.clips[0].face
    assert dict(zip(face.names, face.weights[0], strict=True)) == {"eylc": 0.2, "eyrc": 0.1, "jawr": 0.3, "aaa": 0.4}
    assert_allclose(joints(result)["REYE"][1][0].apply((1, 0, 0)), (-np.sin(0.4), 0, np.cos(0.4)), atol=1e-4)
    assert result.clips[0].markers == clip.markers
    assert mirrored(result).clips[0].face.names == clip.face.names


def with_random_axes(scene):
    """Gives each bone of a character other local axes, without changing its shape."""
    skin = scene.roots[1].skin
    turns = dict(zip(skin.joints, Rotation.random(len(skin.joints), 1), strict=True))
    parents = {child: turns[node] for node in skin.joints for child in node.children}
    binds = skin.inverse_binds.copy()
    for number, node in enumerate(skin.joints):
        back = parents.get(node, Rotation.identity()).inv()
        node.transform = Transform(tuple(back.apply(node.transform.translation)), tuple((back * turns[node]).as_quat()))
        binds[number, :3] = turns[node].inv().as_matrix() @ binds[number, :3]
    for node in scene.roots[1:]:
        node.skin = replace(skin, inverse_binds=binds)
    return {node.name: node for node in skin.joints}


def vertices_at(scene, time):
    scene = scene.copy()
    for channel in scene.clips[0].channels:
        value = tuple(channel.at(np.array([time]))[0])
        channel.node.transform = channel.node.transform._replace(**{channel.property: value})
    return np.concatenate([mesh.points for _, mesh in world_meshes(scene)])


@pytest.mark.parametrize("is_turned", [False, True])
def test_a_skin_is_mirrored_whatever_the_bone_axes_the_saved_pose_and_the_interpolation(is_turned):
    scene = character(Figure(is_blocky=True))
    bones = with_random_axes(scene)
    random = np.random.default_rng(2)
    bones["LeftForeArm"].transform = bones["LeftForeArm"].transform._replace(rotation=(0.6, 0, 0, 0.8))
    times = np.arange(2.0)
    channels = [
        Channel(bones[name], "rotation", times, Rotation.random(2, number).as_quat())
        for number, name in enumerate(("Hips", "Head", "RightArm", "LeftHandThumb2", "RightLeg"))
    ]
    channels.append(Channel(bones["Hips"], "translation", times, random.random((2, 3, 3)), "cubic"))
    scene.clips = [Clip("dance", channels)]
    turn = Rotation.from_rotvec((0, 0.9 * is_turned, 0))
    scene.roots[0] = Node("Stage", Transform((2, 0, 1), tuple(turn.as_quat()), (0.5,) * 3), scene.roots[:1])
    was, now, again = (
        turn.inv().apply(vertices_at(each, 0.4) - (2, 0, 1))
        for each in (scene, mirrored(scene), mirrored(mirrored(scene)))
    )
    assert KDTree(was * FLIP).query(now)[0].max() < 1e-5
    assert_allclose(again, was, atol=1e-5)


def test_joints_that_were_placed_unevenly_in_a_symmetric_mesh_do_not_twist_it():
    scene = character(Figure(is_blocky=True))
    skin = scene.roots[1].skin
    bones = {node.name: node for node in skin.joints}
    binds = skin.inverse_binds.copy()
    for name, shift in (("RightArm", (0, -0.012, 0)), ("RightHandThumb1", (0.01, -0.012, 0.01))):
        moved = bones[name]
        for node, sign in ((moved, 1), *((child, -1) for child in moved.children)):
            node.transform = Transform(tuple(node.transform.translation + sign * np.array(shift)))
        binds[skin.joints.index(moved), :3, 3] -= shift
    for node in scene.roots[1:]:
        node.skin = replace(skin, inverse_binds=binds)
    nod = Channel(bones["Head"], "rotation", np.arange(2.0), np.array([[0, 0, 0, 1], [0.6, 0, 0, 0.8]]))
    scene.clips = [Clip("nod", [nod])]
    was, now = joints(scene), joints(mirrored(scene))
    assert max((now[name][1].inv() * was[name][1]).magnitude().max() for name in bones) < 1e-5


def test_ik_handles_beside_the_hips_change_sides():
    scene = character(Figure(is_blocky=True))
    handles = [Node(f"Handle_{side}", Transform((x, 0, 0)), is_bone=True) for side, x in (("L", 0.1), ("R", -0.1))]
    scene.roots[0] = Node("Armature", Transform(), [scene.roots[0], *handles])
    step = Channel(handles[0], "translation", np.arange(2.0), np.array([[0.1, 0, 0], [0.3, 0.1, 0.2]]))
    scene.clips = [Clip("step", [step])]
    assert_allclose(places(mirrored(scene))["Handle_R"], step.values * FLIP, atol=1e-6)


def test_morph_targets_change_sides_and_what_has_no_counterpart_is_named():
    scene = character(Figure(is_blocky=True), morphs=("blink_L", "blink_R", "jawOpen", "m1", "m2", "winkLeft"))
    body = scene.roots[1]
    body.expressions = {"lookLeft": {3: 1.0}, "lookRight": {4: 1.0}}
    sword = Node("Sword", Transform((0.3, 0, 0)))
    scene.roots[0].children.append(sword)
    swing = Channel(sword, "rotation", np.arange(2.0), np.array([[0, 0, 0, 1], [0, 0, 0.6, 0.8]]))
    scene.clips = [Clip("", [Channel(body, "weights", np.zeros(1), np.arange(1.0, 7)[None]), swing])]
    with pytest.warns(scenec.ScenecWarning, match="no counterpart.*winkLeft.*Sword"):
        weights, swung = mirrored(scene).clips[0].channels
    assert weights.values.tolist() == [[2, 1, 3, 5, 4, 6]]
    assert_allclose(swung.values, swing.values)


def test_a_scene_without_humanoid_animation_is_rejected():
    with pytest.raises(scenec.InputError, match="needs an animation"):
        mirrored(scene_of(cube()))
    with pytest.raises(scenec.InputError, match="name it in `bones`"):
        mirrored(moving(cube()))
