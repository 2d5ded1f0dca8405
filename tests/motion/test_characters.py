"""Retargeting to a skinned character. It is made of capsules around its bones, so distances to it can be computed exactly."""

import logging
from functools import cache
from itertools import product

import numpy as np
import pytest
from numpy.linalg import norm
from numpy.testing import assert_allclose
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

import scenec
from make_character import Figure, capsules_of, character, distances, joints_of
from make_sign import Signer
from scenec.humanoid import standing_body
from scenec.scene import Channel, Clip, Face, Material, Mesh, Node, Transform
from scenec_plugins.retarget.head import head_vertices
from scenec_plugins.retarget.skin import measure_skin
from scenec_plugins.retarget.surface import merge_meshes
from support.motion import joints, signing
from support.outside import gltf_faults

FIGURES = {"usual": Figure(), "stout": Figure(chest=2, head=1.6, arms=1.1, thumb=0.8)}
PINCH = {"LTH1": (0.0, -0.8, -0.54), "LIF1": (0.0, -0.9, 0.0), "LIF2": (0.0, -1.25, 0.0)}
ROOF, BROW = 20, 56  # frames


@cache
def built_character(name, morphs=()):
    return character(FIGURES[name], cell=0.022, morphs=morphs)


def retargeted(scene, name="usual", morphs=(), **options):
    scenec.write(built_character(name, morphs), "character.glb")
    return scenec.apply(scene, "retarget", target="character.glb", **options)


@cache
def usual_joints():
    return joints(retargeted(signing()))


def posed_capsules(scene, name, is_wanted):
    """Returns the capsules of the selected bones in each frame."""
    rest, now = joints_of(FIGURES[name]), joints(scene)
    moved = [
        (bone, *(now[bone][0] + now[bone][1].apply(end - rest[bone].place) for end in ends), radius)
        for bone, *ends, radius in capsules_of(FIGURES[name], rest)
        if is_wanted(bone)
    ]
    return [[(bone, start[f], end[f], radius) for bone, start, end, radius in moved] for f in range(len(moved[0][1]))]


def gaps(first, second):
    """Returns the distance between two sets of capsules in each frame, which is negative if they overlap."""
    found = []
    for own, others in zip(first, second, strict=True):
        _, starts, ends, radii = zip(*own, strict=True)
        points = np.linspace(starts, ends, 8).reshape(-1, 3)
        found.append((distances(points, others) - np.tile(radii, 8)).min())
    return np.array(found)


def with_extra_rotation(scene, bone, turns):
    """Returns the scene with extra rotations applied after one bone's local rotations."""
    (clip,) = scene.clips
    node = next(node for node in scene.nodes() if node.name == bone)
    signer = Signer()
    clip.channels = [c for c in clip.channels if (c.node, c.property) != (node, "rotation")]
    clip.channels.append(Channel(node, "rotation", signer.times, (signer.local_rotations(bone) * turns).as_quat()))
    return scene


@pytest.mark.parametrize("name", FIGURES)
def test_hands_stay_out_of_the_body_and_keep_their_touches_with_no_jump(name):
    turn = Signer()["HEAD"].turns[0]
    nod = turn.inv() * Rotation.from_rotvec((0.25, 0, 0)) * turn  # The brow comes to meet the finger.
    scene = retargeted(with_extra_rotation(signing(), "HEAD", nod), name)
    left, right = (
        posed_capsules(scene, name, lambda bone, side=side: bone.startswith(f"{side}Hand"))
        for side in ("Left", "Right")
    )
    head = posed_capsules(scene, name, lambda bone: bone == "Head")
    trunk = posed_capsules(scene, name, lambda bone: bone in ("Hips", "Spine", "Spine1", "Neck", "Head"))
    assert min(gaps(hand, trunk).min() for hand in (left, right)) > -0.006
    assert gaps(right, head)[BROW] < 0.015
    assert gaps(left, head).min() > 0.03
    assert -0.016 < gaps(left, right)[ROOF] < 0.005
    steps = [
        norm(np.diff(places, axis=0), axis=1) for places in (Signer()["RWRI"].places, joints(scene)["RightHand"][0])
    ]
    assert (steps[1] - 1.3 * steps[0]).max() < 0.03
    scenec.write(scene, "out.glb")
    assert gltf_faults("out.glb") == []


def test_a_hand_that_would_lie_within_a_large_chest_comes_out_in_front():
    scene = signing()
    for side in "LR":  # The forearms fold in, toward the chest.
        with_extra_rotation(scene, f"{side}LRA", Rotation.from_rotvec((0, 0.75, 0)))
    scene = retargeted(scene, "stout")
    hand = posed_capsules(scene, "stout", lambda bone: bone.startswith("LeftHand"))
    assert gaps(hand, posed_capsules(scene, "stout", lambda bone: bone in ("Hips", "Spine"))).min() > -0.006
    assert joints(scene)["LeftHandMiddle4"][0][0, 2] > 0.1


@pytest.mark.parametrize("name", FIGURES)
def test_a_pinch_stays_closed(name):
    source = signing()
    for bone, turn in PINCH.items():
        with_extra_rotation(source, bone, Rotation.from_rotvec(turn))
    was = joints(source)
    tips = [was[next(n for n in source.nodes() if n.name == last).children[0].name][0] for last in ("LTH3", "LIF3")]
    assert norm(tips[0] - tips[1], axis=1)[ROOF] < 0.015
    scene = retargeted(source, name)
    thumb, index = (
        posed_capsules(scene, name, lambda bone, own=own: bone == f"LeftHand{own}3") for own in ("Thumb", "Index")
    )
    assert gaps(thumb, index)[ROOF] < 0.003


def test_the_forearm_takes_half_of_the_hands_twist():
    twists = []
    for turn in (0, 1.2):
        now = joints(retargeted(with_extra_rotation(signing(), "LWRI", Rotation.from_rotvec((turn, 0, 0)))))
        pairs = (("LeftArm", "LeftForeArm"), ("LeftForeArm", "LeftHand"))
        x, w = np.array([(now[a][1].inv() * now[b][1]).as_quat(canonical=True)[0, [0, 3]] for a, b in pairs]).T
        twists.append(2 * np.arctan2(x, w))
    forearm, wrist = np.abs(twists[1] - twists[0])
    assert_allclose([forearm, wrist], (forearm + wrist) / 2, atol=0.1)
    assert forearm > 0.4


@pytest.mark.parametrize(
    ("morphs", "table", "expected"),
    [
        (("viseme_O", "jawOpen", "eyeBlinkLeft"), None, [0.8, 0, 1]),
        (("blendShape1.mouthFunnel", "jawOpen", "eyeBlink_L"), None, [0.64, 0.2, 1]),
        (("vrc.v_oh", "other", "ooo"), None, [0, 0, 0.8]),
        (("viseme_O", "Round", "eyeBlinkLeft"), {"ooo": {"Round": 0.5}, "eylc": {}}, [0, 0.4, 0]),
    ],
)
def test_the_face_drives_whichever_morphs_the_character_has(morphs, table, expected):
    source = signing()
    source.clips[0].face = Face(("ooo", "eylc"), np.array([0.0, 3]), np.array([[0, 0], [0.8, 1]]))
    (clip,) = retargeted(source, morphs=morphs, face=table).clips
    (weights,) = (channel.values for channel in clip.channels if channel.property == "weights")
    assert_allclose(weights[[0, -1]], [[0, 0, 0], expected], atol=1e-6)


def test_a_gaze_drives_morphs_where_there_are_no_eye_bones():
    source = signing()
    for eye in ("LEYE", "REYE"):
        left = Rotation.from_rotvec((0, np.radians(15), 0))
        turn = Signer()[eye].turns[0]
        with_extra_rotation(source, eye, turn.inv() * left * turn)
    (clip,) = retargeted(source, morphs=("eyeLookOutLeft", "eyeLookInLeft")).clips
    (weights,) = (channel.values for channel in clip.channels if channel.property == "weights")
    assert_allclose(weights[0], [0.5, 0], atol=0.01)


def test_one_line_says_what_was_matched(caplog):
    source = signing()
    source.clips[0].face = Face(("ooo",), np.zeros(1), np.ones((1, 1)))
    with caplog.at_level(logging.INFO, "scenec"):
        retargeted(source)
    assert caplog.messages[0] == (
        "retarget: matched spine, arms, head, legs, 10 fingers; character.glb has no eye; the source has no toes; "
        "it has no morph for ooo"
    )


def box_mesh(low, high):
    corners = np.array(list(product(*zip(low, high, strict=True))))
    return Mesh(corners, ConvexHull(corners).simplices)


def with_box_on_head(low, high, material_name=""):
    """Returns a character with a box attached to its head."""
    scene = built_character("usual").copy()
    box = box_mesh(low, high)
    box.material = Material((0.3, 0.2, 0.1), name=material_name)
    next(node for node in scene.nodes() if node.name == "Head").content.append(box)
    return scene


@pytest.mark.parametrize("box", [((-0.2, 0.22, -0.2), (0.2, 0.4, 0.25)), ((0.12, -0.25, 0.08), (0.14, 0.1, 0.12))])
def test_a_hat_or_a_braid_is_not_measured_as_part_of_the_face(box):
    scenec.write(with_box_on_head(*box), "dressed.glb")
    found = joints(scenec.apply(signing(), "retarget", target="dressed.glb"))["RightHand"][0]
    assert norm(found[BROW] - usual_joints()["RightHand"][0][BROW]) < 0.01


@pytest.mark.parametrize(("name", "is_solid"), [("Hair_Front", False), ("sunglasses", False), ("helmet", True)])
def test_a_hand_may_enter_hair_and_glasses_but_not_other_meshes(name, is_solid):
    scenec.write(with_box_on_head((-0.14, 0.02, -0.1), (0.14, 0.25, 0.2), name), "dressed.glb")
    found = joints(scenec.apply(signing(), "retarget", target="dressed.glb"))["RightHand"][0]
    shift = norm(found[BROW] - usual_joints()["RightHand"][0][BROW])
    assert shift > 0.03 if is_solid else shift < 1e-6


def test_a_long_object_in_the_hand_does_not_push_the_hand_away_from_the_body():
    scene = built_character("usual").copy()
    hand = next(node for node in scene.nodes() if node.name == "RightHand")
    # The box represents the far end of a held object. It is inside the torso while the finger is at the brow.
    expected = usual_joints()
    wrists, rotations = expected["RightHand"]
    end = rotations[BROW].inv().apply(expected["Hips"][0][BROW] - wrists[BROW])
    hand.content.append(box_mesh(end - 0.01, end + 0.01))
    scenec.write(scene, "armed.glb")
    found = joints(scenec.apply(signing(), "retarget", target="armed.glb"))["RightHand"][0]
    assert norm(found - wrists, axis=1).max() < 0.005


def test_measuring_a_skin_does_not_modify_the_body():
    scene = built_character("usual")
    body = standing_body(scene, "the character")
    surface = merge_meshes(scene, body, ())
    assert measure_skin(surface, body, head_vertices(body, surface)).finger_pads
    assert (body.finger_pads, body.eye_offset) == ({}, None)


def test_a_doll_signs_as_a_person_does():
    doll = built_character("usual").copy()
    doll.roots = [Node("doll", Transform(scale=(0.3,) * 3), doll.roots)]
    scenec.write(doll, "doll.glb")
    found = joints(scenec.apply(signing(), "retarget", target="doll.glb"))["RightHand"][0] / 0.3
    assert norm(found - usual_joints()["RightHand"][0], axis=1).max() < 0.025


@pytest.mark.parametrize("scale", [(1, 0.3, 1), (-1, 1, 1)])
def test_a_squashed_or_mirrored_hat_is_not_part_of_the_skeleton(scale):
    scene = character(cell=0.04)
    head = next(node for node in scene.nodes() if node.name.lower().endswith("head"))
    head.children.append(Node("Hat", Transform(scale=scale), [Node("Feather", Transform((0, 0.2, 0)))]))
    scenec.write(scene, "character.glb")
    moved = scenec.apply(signing(), "retarget", target="character.glb")
    assert {"Hat", "Feather"} <= {node.name for node in moved.nodes()}
    assert not {"Hat", "Feather"} & {channel.node.name for channel in moved.clips[0].channels}


@pytest.mark.parametrize("bent", [["left shin"], ["left shin", "right shin"], ["right thigh"], ["hips"]])
def test_a_character_that_was_saved_in_a_pose_stands_as_it_was_bound(bent):
    scene = built_character("usual").copy()
    bound = standing_body(scene, "the character")
    for role in bent:
        node = bound.rest.nodes[bound.roles[role]]
        node.transform = node.transform._replace(rotation=(0.6, 0, 0, 0.8))
    assert_allclose(standing_body(scene, "the character").rest_positions, bound.rest_positions, atol=1e-5)


@pytest.mark.parametrize("animated", [["right forearm"], ["right forearm", "left thigh"], ["head", "left hand"]])
def test_a_skeleton_without_a_skin_includes_the_bones_that_have_no_keyframes(animated):
    scene = built_character("usual").copy(lambda item: None)
    body = standing_body(scene, "the character")
    for node in scene.nodes():
        node.skin, node.is_bone = None, False
    swing = np.array([[0, 0, 0, 1], [0, 0, 0.6, 0.8]])
    channels = [Channel(body.rest.nodes[body.roles[role]], "rotation", np.arange(2.0), swing) for role in animated]
    scene.clips = [Clip("swing", channels)]
    result = joints(retargeted(scene))
    body.rest.nodes[body.spine[0]].is_bone = True
    for name, (positions, _) in joints(scene).items():
        assert_allclose(result[name][0], positions, atol=1e-3)


def test_hidden_joints_still_position_their_skin():
    scene = built_character("usual").copy()
    expected = scene.bounds()
    body = standing_body(scene, "the character")
    body.rest.nodes[body.chest].visible = False
    assert_allclose(scene.bounds(), expected, atol=1e-6)
