"""Legs, other rigs and several inputs."""

import re
from pathlib import Path

import numpy as np
import pytest
from numpy.linalg import norm
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

import scenec
from make_character import Figure, joints_of
from scenec.scene import Channel, Clip, Node, Scene, Transform
from support.motion import furthest, places
from support.terrain import write_text

TIMES = np.linspace(0, 2, 41)


def skeleton(figure=Figure(), rename=lambda name: name):  # noqa: B008
    joints, nodes = joints_of(figure), {}
    for name, (parent, place, _) in joints.items():
        offset = place - (joints[parent].place if parent else 0)
        nodes[name] = Node(rename(name), Transform(tuple(offset.tolist())), is_bone=True)
        if parent:
            nodes[parent].children.append(nodes[name])
    return Scene([nodes["Hips"]]), nodes


def lunge(depth=0.7):
    """The left ankle stays where it stands while the hips sink and go over it. The arms hang, a little bent."""
    scene, nodes = skeleton()
    bend, lean = depth * np.sin(np.pi * TIMES / 2), 0.3 * (TIMES - 1)
    angles = {
        "LeftUpLeg": lean - bend,
        "LeftLeg": 2 * bend,
        "LeftFoot": -lean - bend,
        "RightUpLeg": -1.6 * bend,
        "RightLeg": 3 * bend,
    }
    turns = {name: Rotation.from_rotvec(np.outer(own, (1, 0, 0))) for name, own in angles.items()}
    leg = turns["LeftUpLeg"].apply((0, -0.43, 0)) + (turns["LeftUpLeg"] * turns["LeftLeg"]).apply((0, -0.41, 0))
    for side, sign in (("Left", 1), ("Right", -1)):
        turns[f"{side}Arm"] = Rotation.from_rotvec(np.tile((0, 0, -1.3 * sign), (len(TIMES), 1)))
        turns[f"{side}ForeArm"] = Rotation.from_rotvec(np.tile((0, -0.25 * sign, 0), (len(TIMES), 1)))
        turns[f"{side}HandIndex2"] = Rotation.from_rotvec(np.outer(TIMES, (0, 0, -0.5 * sign)))
    channels = [Channel(nodes[name], "rotation", TIMES, turn.as_quat()) for name, turn in turns.items()]
    scene.clips = [Clip("lunge", [*channels, Channel(nodes["Hips"], "translation", TIMES, (0, 0.13, 0) - leg)])]
    return scene


def onto(source, target, **options):
    scenec.write(target, "target.bvh")
    return scenec.apply(source, "retarget", target="target.bvh", **options)


def bend_of(now, *joints):
    upper, lower = np.diff([now[name] for name in joints], axis=0)
    return np.degrees(np.arccos(np.vecdot(upper, lower) / norm(upper, axis=1) / norm(lower, axis=1)).clip(0))


@pytest.mark.parametrize("figure", [Figure(legs=0.6, arms=1.3), Figure(legs=1.3, arms=0.7)])
def test_a_planted_foot_stays_and_the_hips_travel_by_the_legs(figure):
    target, nodes = skeleton(figure)
    for side, sign in (("Left", 1), ("Right", -1)):  # Longer thighs, shorter shins and narrow shoulders
        for name, change in (("Leg", (0, -0.05, 0)), ("Foot", (0, 0.05, 0)), ("Arm", (-0.07 * sign, 0, 0))):
            node = nodes[side + name]
            node.transform = Transform(tuple(np.add(node.transform.translation, change).tolist()))
    was, now = places(lunge()), places(onto(lunge(), target))
    assert np.ptp(was["LeftFoot"], axis=0).max() < 1e-9
    assert np.ptp(now["LeftFoot"], axis=0).max() < 0.001
    assert_allclose(now["LeftFoot"][:, 1], places(target)["LeftFoot"][0, 1], atol=0.001)
    assert_allclose(np.ptp(now["Hips"], axis=0), figure.legs * np.ptp(was["Hips"], axis=0), atol=0.01)
    arm = "LeftArm", "LeftForeArm", "LeftHand"
    assert_allclose(bend_of(now, *arm), bend_of(was, *arm), atol=2)


def test_a_clip_on_its_own_skeleton_does_not_change():
    scenec.write(lunge(), "lunge.bvh")
    source = scenec.read("lunge.bvh")
    assert furthest(places(source), places(scenec.apply(source, "retarget", target="lunge.bvh"))) < 1e-9


def daz(name):
    name = re.sub("^([LR])(?:eft|ight)(?:Hand(?=.))?", lambda side: side[1].lower(), name)
    words = {"ForeArm": "ForearmBend", "Arm": "ShldrBend", "UpLeg": "ThighBend", "Leg": "Shin", "Middle": "Mid"}
    return re.sub("|".join(words), lambda word: words[word[0]], name)


def vrchat(name):
    words = {"ForeArm": "elbow", "Arm": "arm", "Hand": "wrist", "UpLeg": "leg", "Leg": "knee", "Foot": "ankle"}
    name = re.sub(r"^([LR])\w+Hand([A-Za-z]+)(\d)", r"\2Finger\3_\1", name).replace("Pinky", "Little")
    return re.sub("|".join(words), lambda word: f" {words[word[0]]}", name)


def numbered(name):
    return f"bone{list(joints_of(Figure())).index(name)}"


@pytest.mark.parametrize("rename", [daz, vrchat, numbered])
def test_other_names_or_none_give_the_same_motion(rename):
    figure = Figure(legs=0.8, arms=1.1)
    expected = places(onto(lunge(), skeleton(figure)[0]))
    target, nodes = skeleton(figure, rename)
    for side in ("Left", "Right"):  # A twist bone halfway along each upper arm
        elbow = nodes[f"{side}ForeArm"]
        elbow.transform = Transform(tuple(np.divide(elbow.transform.translation, 2).tolist()))
        nodes[f"{side}Arm"].children = [Node(f"twist{len(side)}", elbow.transform, [elbow], is_bone=True)]
    found = places(onto(lunge(), target))
    for name in joints_of(figure):
        assert_allclose(found[rename(name)], expected[name], atol=1e-4, err_msg=name)


@pytest.mark.parametrize("options", [{"target": "target.bvh"}, {"lengths": {"LeftArm": 0.35}}])
def test_each_input_keeps_its_own_clip(options):
    scenec.write(skeleton(Figure(legs=0.8))[0], "target.bvh")
    for name, depth in (("deep.bvh", 0.9), ("shallow.bvh", 0.3)):
        scenec.write(lunge(depth), name)
    scene = scenec.apply(scenec.read(["deep.bvh", "shallow.bvh"]), "retarget", **options)
    bends = [bend_of(places(scene.of_clip(clip)), "LeftUpLeg", "LeftLeg", "LeftFoot").max() for clip in scene.clips]
    assert_allclose(bends, np.degrees([1.8, 0.6]), atol=1)


BVH = """HIERARCHY
ROOT a { OFFSET 0 0 0 CHANNELS 1 Xposition
  JOINT b { OFFSET 0 0 0 CHANNELS 3 Xposition Yposition Zposition End Site { OFFSET 0 1 0 } } }
MOTION
Frames: 1
Frame Time: 0.5
5 0 2 0
6 0 2 0
"""


def test_a_bvh_may_have_a_row_more_and_its_lengths_in_its_channels():
    scene = scenec.read(write_text("a.bvh", BVH))
    assert places(scene)["b"].tolist() == [[5, 2, 0], [6, 2, 0]]
    assert [node.transform.translation for node in scene.nodes()][:2] == [(0, 0, 0), (0, 2, 0)]
    with pytest.raises(scenec.InputError, match="says that it has 1 frames, but has 3"):
        scenec.read(write_text("a.bvh", Path("a.bvh").read_text() + "7 0 2 0\n"))
