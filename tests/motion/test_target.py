"""Retargeting to another skeleton."""

import re
from pathlib import Path

import numpy as np
import pytest
from numpy.linalg import norm
from numpy.testing import assert_allclose
from PIL import Image
from scipy.spatial.transform import Rotation

import scenec
from make_sign import Build, Signer
from scenec import ScenecError
from scenec.scene import Channel, Face, Mesh, Morph, Node, Scene, Skin, Transform
from support.motion import furthest, joints, places, signing
from support.outside import gltf_faults
from support.terrain import write_text

LARGE, SMALL = Build((0.33, 0.3), (0.33, 0.3), 0.23, 0.17, 1.4), Build((0.25, 0.27), (0.25, 0.27), 0.13, 0.07, 0.8)
FINGERS = ("thumb", "index", "middle", "ring", "pinky")
RIGS = {  # hips, head, arm, and a finger's first joint
    "mixamo": (
        "mixamorig:Hips",
        "mixamorig:Head",
        "mixamorig:{S}Arm mixamorig:{S}ForeArm mixamorig:{S}Hand",
        "mixamorig:{S}Hand{F}1",
    ),
    "vrm": ("hips", "head", "{s}UpperArm {s}LowerArm {s}Hand", "{s}{V}Proximal"),
    "h-anim": ("humanoid_root", "skullbase", "{l}_shoulder {l}_elbow {l}_wrist", "{l}_{f}1"),
    "own": ("base", "top", "{l}a {l}b {l}c", "{l}{f}"),
}
ROOF, BROW = np.s_[16:25], np.s_[54:60]


def avatar(build):
    return write_text("target.cas.xml", Signer(build, [0]).xml())


def tip(signer, bone):
    return next(name for name, own in signer.items() if own.parent == bone)


def character(rig, scale=1.0, facing=0):
    """Writes a skinned T-pose character with random bone axes and one morph. Its fingertips are named `l2` and so on."""
    (hips, head, arm, finger), random, poses = RIGS[rig], np.random.default_rng(0), {}
    armature = Node(
        "armature", Transform(rotation=tuple(Rotation.from_euler("y", facing).as_quat()), scale=(scale,) * 3)
    )

    def bone(name, parent, step):
        place, turn = poses.get(parent, (np.zeros(3), Rotation.identity()))
        own = Rotation.random(rng=random)
        node = Node(name, Transform(tuple(turn.inv().apply(step) / scale), tuple((turn.inv() * own).as_quat())))
        parent.children.append(node)
        poses[node] = place + step, own
        return node

    chest = bone("chest", bone("spine", bone(hips, armature, (0, 1, 0)), (0, 0.2, 0)), (0, 0.2, 0))
    bone(head, bone("neck", chest, (0, 0.15, 0)), (0, 0.1, 0))
    for side, x in (("left", 1), ("right", -1)):
        words, last = {"S": side.title(), "s": side, "l": side[0]}, bone(f"{side} collar", chest, (0.03 * x, 0.1, 0))
        for name, length in zip(arm.format(**words).split(), (0.16, 0.29, 0.27), strict=True):
            last = bone(name, last, (length * x, 0, 0))
        for number, word in enumerate(FINGERS):
            name = finger.format(**words, f=word, F=word.title(), V=word.title().replace("Pinky", "Little"))
            end = bone(name, last, ((0.1 if number else 0.04) * x, 0, 0.05 - 0.022 * number))
            for part in ("a", "b", ""):
                end = bone(f"{side[0]}{number}{part}", end, ((0.035 if number == 2 else 0.03) * x, 0, 0))
    mesh = Mesh(np.eye(3, dtype=np.float32), np.array([[0, 1, 2]], np.uint32))
    mesh.joints, mesh.joint_weights = np.zeros((3, 4), np.uint16), np.tile(np.float32([1, 0, 0, 0]), (3, 1))
    mesh.morphs, mesh.morph_names = (Morph(np.ones((3, 3), np.float32)),), ("aaa",)
    body = Node("body", content=[mesh], skin=Skin(list(poses), np.tile(np.eye(4), (len(poses), 1, 1))))
    scenec.write(Scene([armature, body]), "character.glb")
    return "character.glb"


def test_a_skeleton_with_the_same_proportions_moves_identically():
    assert furthest(places(signing()), places(scenec.apply(signing(), "retarget", target=avatar(Build())))) < 1e-4


@pytest.mark.parametrize("method", ["two-link", "vector"])
@pytest.mark.parametrize("build", [LARGE, SMALL], ids=["large", "small"])
def test_contacts_and_wrist_positions_are_kept_smoothly(build, method):
    signer, source = Signer(), signing()
    was, now = places(source), places(scenec.apply(source, "retarget", target=avatar(build), method=method))
    left, right = tip(signer, "LMF3"), tip(signer, "RMF3")
    assert_allclose(norm(now[left] - now[right], axis=1)[ROOF], 0.01, atol=0.003)
    from_eyes = [found[right] - (found["LEYE"] + found["REYE"]) / 2 for found in (was, now)]
    assert norm(np.subtract(*from_eyes), axis=1)[BROW].max() < 0.01
    before, after = (found["LWRI"] - (found["LUPA"] + found["RUPA"]) / 2 for found in (was, now))
    shifts = after - before * sum(build.left_arm) / np.mean([0.2366 + 0.2397, 0.2432 + 0.2465])
    assert norm(shifts[-5:], axis=1).max() < 0.002
    assert norm(np.diff(shifts, axis=0), axis=1).max() < 0.03
    assert_allclose(norm(now["LLRA"] - now["LUPA"], axis=1), build.left_arm[0])


@pytest.mark.parametrize(("rig", "scale", "facing"), [("mixamo", 0.01, 0), ("vrm", 1, np.pi), ("h-anim", 1, 0)])
def test_a_character_signs_whatever_its_names_axes_and_rest_pose(rig, scale, facing):
    signer, target = Signer(), character(rig, scale, facing)
    scenec.write(scenec.apply(signing(), "retarget", target=target), "out.glb")
    assert gltf_faults("out.glb") == []
    result = scenec.read("out.glb")
    now = {name: Rotation.from_euler("y", -facing).apply(place) for name, place in places(result).items()}
    assert any(node.skin for node in result.nodes())
    assert_allclose(norm(now["l2"] - now["r2"], axis=1)[ROOF], 0.01, atol=0.003)
    for own, theirs in (("l0", "LTH3"), ("r1", "RIF3"), ("l4", "LPF3")):
        wanted, found = signer[theirs].turns.apply((1, 0, 0)), now[own] - now[f"{own}b"]
        assert_allclose(found / norm(found, axis=1, keepdims=True), wanted, atol=1e-3)


def test_no_wrist_is_overtwisted_and_no_arm_flips():
    target = character("vrm")
    rest, now = joints(scenec.read(target)), joints(scenec.apply(signing(), "retarget", target=target))
    upper, lower, hand = (now[name][1] * rest[name][1].inv() for name in ("leftUpperArm", "leftLowerArm", "leftHand"))
    x, w = (lower.inv() * hand).as_quat(canonical=True).T[[0, 3]]
    assert np.degrees(np.abs(2 * np.arctan2(x, w))).max() < 70
    assert max((turn[1:] * turn[:-1].inv()).magnitude().max() for turn in (upper, lower)) < np.radians(25)


def test_unknown_bone_names_are_reported_and_can_be_mapped():
    with pytest.raises(
        ScenecError, match=re.escape("no bone of character.glb was recognised as the left hand; name it in `bones`")
    ):
        scenec.apply(signing(), "retarget", target=character("own"))
    bones = {"LWRI": "lc", "right hand": "rc", "HEAD": "top"}
    bones |= {
        f"{side} {own}": f"{side[0]}{name}"
        for side in ("left", "right")
        for own, name in zip((*FINGERS[:4], "little"), FINGERS, strict=True)
    }
    mapped = places(scenec.apply(signing(), "retarget", target="character.glb", bones=bones))
    assert_allclose(mapped["l2"], places(scenec.apply(signing(), "retarget", target=character("vrm")))["l2"], atol=1e-5)


def test_a_face_morph_drives_the_morph_of_the_same_name():
    source = signing()
    source.clips[0].face = Face(("th", "aaa"), np.array([0.0, 1]), np.array([[1, 0], [1, 0.5]]))
    (clip,) = scenec.apply(source, "retarget", target=character("vrm")).clips
    assert [c.values.tolist() for c in clip.channels if c.property == "weights"] == [[[0], [0.5]]]


def test_errors_are_reported_and_plotted(cli):
    signing()
    done = cli(
        "convert",
        "source.cas.xml",
        "out.cas",
        "--pass",
        "retarget",
        "--set",
        f"target={avatar(LARGE)}",
        "--set",
        "plot=errors.png",
    )
    signer, was, now = Signer(), places(signing()), places(scenec.read("out.cas"))
    gaps = [norm(found[tip(signer, "LMF3")] - found[tip(signer, "RMF3")], axis=1) for found in (was, now)]
    worst, frames = re.search(r"touch \S+/(\S+) in (\d+) frames", done.stdout).groups()
    assert int(frames) == (gaps[0] < 0.02).sum()
    assert float(worst) == pytest.approx(1000 * np.abs(np.subtract(*gaps))[gaps[0] < 0.02].max(), abs=0.06)
    with Image.open(Path("errors.png")) as image:
        assert image.size == (900, 800)


def largest_angle(first, second):
    return max(np.degrees((turn * second[name][1].inv()).magnitude().max()) for name, (_, turn) in first.items())


def test_between_signing_avatars_fingers_keep_their_roll():
    source = signing()
    thumb = next(node for node in source.nodes() if node.name == "RTH1")
    rolled = Rotation.from_quat(thumb.transform.rotation) * Rotation.from_euler("x", 1)
    thumb.transform = thumb.transform._replace(rotation=tuple(rolled.as_quat()))
    assert largest_angle(joints(source), joints(scenec.apply(source, "retarget", target=avatar(Build())))) < 0.1


@pytest.mark.filterwarnings("ignore:.*gloss")
def test_retargeting_restores_the_bone_axes_that_bvh_lost():
    scenec.write(source := signing(), "a.bvh")
    result = joints(scenec.apply(scenec.read("a.bvh"), "retarget", target=avatar(Build())))
    assert (
        largest_angle({n: pose for n, pose in joints(source).items() if n[1:] in ("UPA", "WRI", "EYE")}, result) < 0.1
    )


def test_the_first_frame_replaces_a_rest_pose_that_is_not_standing():
    source = scenec.apply(signing(), "retarget", target=character("vrm"))
    expected = places(scenec.apply(source, "retarget", target=avatar(Build())))
    for node in (node for node in source.nodes() if node.name == "right collar"):
        arm = node.children[0]
        way = Rotation.from_quat(node.transform.rotation).apply(arm.transform.translation)
        half_turn = Rotation.from_rotvec(np.pi * np.cross(way, (0, 0, 1)) / norm(np.cross(way, (0, 0, 1))))
        source.clips[0].channels.append(Channel(node, "rotation", np.zeros(1), np.array([node.transform.rotation])))
        node.transform = node.transform._replace(
            rotation=tuple((half_turn * Rotation.from_quat(node.transform.rotation)).as_quat())
        )
    found = places(scenec.apply(source, "retarget", target=avatar(Build())))
    assert furthest({name: expected[name] for name in ("LUPA", "RUPA", "HEAD")}, found) < 1e-3


def with_sloping_clavicles(scene):
    """Lowers the clavicles of a CAS skeleton by 10 degrees, as on the real avatars."""
    for node in (node for node in scene.nodes() if node.name in ("LCLR", "RCLR")):
        lowered = Rotation.from_quat(node.transform.rotation) * Rotation.from_euler("z", -10, degrees=True)
        node.transform = node.transform._replace(rotation=tuple(lowered.as_quat()))
        for clip in scene.clips:
            clip.channels = [channel for channel in clip.channels if channel.node is not node]
    return scene


def test_relaxed_shoulders_stay_relaxed_whatever_the_slope_of_the_clavicles():
    sloping = with_sloping_clavicles(signing())
    scenec.write(sloping, "sloping.cas.xml")
    on_level = scenec.apply(sloping, "retarget", target=character("vrm"))
    at_rest = places(scenec.read(character("vrm")))["leftUpperArm"]
    assert norm(places(on_level)["leftUpperArm"] - at_rest, axis=1).max() < 1e-3
    back = scenec.apply(on_level, "retarget", target="sloping.cas.xml")
    assert norm(places(back)["LUPA"] - places(sloping)["LUPA"], axis=1).max() < 1e-3


def test_many_files_cannot_share_one_plot(cli):
    signing(name="in/a.cas"), signing(name="in/b.cas")
    done = cli(
        "convert", "in", "out", "--to", "glb", "--pass", "retarget", "--set", "lengths.LUPA=0.3", "--set", "plot=p.png"
    )
    assert (done.exit_code, "every file would write p.png" in done.stderr) == (2, True)


@pytest.mark.filterwarnings("ignore:.*gloss")
def test_legs_that_stand_apart_at_rest_do_not_cross():
    source = signing()
    thigh = next(node for node in source.nodes() if node.name == "LTHG")
    source.clips[0].channels.append(Channel(thigh, "rotation", np.zeros(1), np.array([thigh.transform.rotation])))
    apart = Rotation.from_quat(thigh.transform.rotation) * Rotation.from_euler("z", 0.4)
    thigh.transform = thigh.transform._replace(rotation=tuple(apart.as_quat()))
    scenec.write(source, "a.bvh")
    found = places(scenec.apply(scenec.read("a.bvh"), "retarget", target=avatar(Build())))
    assert_allclose(found["LFOT"], Signer()["LFOT"].places, atol=1e-4)
