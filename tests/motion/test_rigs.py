"""Rig profiles, and retargeting to bodies of very different builds."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from numpy.linalg import norm
from numpy.testing import assert_allclose
from ruamel.yaml import YAML

import scenec
from make_character import BUILDS, Figure, capsules_of, character, distances, joints_of
from scenec.scene import Channel, Clip
from support.motion import furthest, joints, places, signing
from support.terrain import write_text

BROW = 56  # a frame
FIGURES = BUILDS | {"very stout": Figure(chest=2.2), "chibi": Figure(1.3, 3.4, 0.55, 0.4, is_blocky=True)}


@cache
def built(name):
    return character(FIGURES[name], cell=0.03)


def retargeted(name, **options):
    scenec.write(built(name), "character.glb")
    return scenec.apply(signing(), "retarget", target="character.glb", **options)


def guessed(name):
    return retargeted(name, write_rig="rig.yaml"), YAML(typ="safe").load(Path("rig.yaml"))


def depths(name, now, points):
    """Returns how deep (..., frames, 3) points are inside the capsules or boxes of the trunk and the head."""
    rest = joints_of(FIGURES[name])
    found = []
    for bone, start, end, radius in capsules_of(FIGURES[name], rest):
        if bone in ("Hips", "Spine", "Spine1", "Neck", "Head"):
            at_rest = (
                np.concatenate([now[bone][1].inv().apply(row - now[bone][0]) for row in points]) + rest[bone].place
            )
            if FIGURES[name].is_blocky:
                found.append((np.abs(end - start) / 2 + radius - np.abs(at_rest - (start + end) / 2)).min(axis=1))
            else:
                found.append(-distances(at_rest, [(bone, start, end, radius)])[0])
    return np.max(found, axis=0)


@pytest.mark.parametrize("name", [name for name in FIGURES if name not in ("average", "stout", "thin", "helmeted")])
def test_hands_and_forearms_stay_out_of_the_body(name):
    now = joints(retargeted(name))
    assert depths(name, now, [place for bone, (place, _) in now.items() if "Hand" in bone]).max() < 0
    if name == "chibi":  # Its shoulders are under its head, so its forearms cannot always be freed.
        return
    for side in ("Left", "Right"):
        elbows, wrists = now[f"{side}ForeArm"][0], now[f"{side}Hand"][0]
        assert depths(name, now, np.linspace(elbows, wrists, 6)).max() < -0.015
        assert norm(np.diff(elbows, axis=0), axis=1).max() < 0.07 * max(FIGURES[name].arms, 1)


def test_hanging_forearms_stay_out_of_a_stout_body():
    source = built("blocky").copy(lambda item: None)
    arms = [node for node in source.nodes() if node.name in ("LeftArm", "RightArm")]
    down = [np.array([[0, 0, sign * 0.68, 0.733]] * 2) for sign in (-1, 1)]
    source.clips = [Clip("", [Channel(arm, "rotation", np.arange(2.0), q) for arm, q in zip(arms, down, strict=True)])]
    scenec.write(built("very stout"), "character.glb")
    now = joints(scenec.apply(source, "retarget", target="character.glb"))
    assert depths("very stout", now, np.linspace(now["LeftForeArm"][0], now["LeftHand"][0], 6)).max() < -0.015


def test_a_helmet_does_not_move_the_face():
    (bare, without), (helmeted, with_helmet) = guessed("average"), guessed("helmeted")
    assert (with_helmet["eyes"], with_helmet["chin"]) == (without["eyes"], without["chin"])
    assert norm(places(bare)["RightHand"][BROW] - places(helmeted)["RightHand"][BROW]) < 0.06


def test_a_written_profile_gives_the_same_result_and_can_be_corrected():
    scene, profile = guessed("average")
    assert (profile["version"], profile["bones"]["left hand"], profile["ignore"]) == (1, "LeftHand", [])
    assert furthest(places(scene), places(retargeted("average", rig="rig.yaml"))) == 0
    profile["eyes"][1] -= 0.04
    profile["chin"] -= 0.04
    lower = retargeted("average", rig=write_text("rig.json", json.dumps(profile, indent="\t")))
    assert_allclose((places(lower)["RightHand"] - places(scene)["RightHand"])[BROW, 1], -0.04, atol=0.006)


def test_an_ignored_mesh_has_no_effect():
    ignored = retargeted("helmeted", rig=write_text("rig.yaml", "version: 1\nignore: [Helmet]"))
    assert furthest(places(retargeted("average")), places(ignored)) < 1e-6


def test_the_bones_option_overrides_the_profile_which_overrides_the_guess():
    rig = write_text(
        "given.yaml", "version: 1\nbones: {left index: LeftHandRing1, left ring: LeftHandIndex1, head: Neck}"
    )
    retargeted("blocky", rig=rig, bones={"head": "Head"}, write_rig="rig.yaml")
    bones = YAML(typ="safe").load(Path("rig.yaml"))["bones"]
    assert (bones["left index"], bones["head"]) == ("LeftHandRing1", "Head")


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("- a", 1, "not a rig profile"),
        ("chin: 0", 1, "add `version: 1`"),
        ("version: 2", 1, "version 1, not '2'"),
        ("version: 1\neys: 1", 2, "did you mean 'eyes'"),
        ("version: 1\neyes: [0, 1]", 2, "three numbers"),
        ("version: 1\nchin: 0,1", 2, "not a number"),
        ("version: 1\nchin: 0\nchin: 0", 3, "given twice"),
        ("version: 1\neyes: [0, 90, 80]", 2, "too far"),
        ("version: 1\nchin: 0.5", 2, "above the chin"),
        ("version: 1\nbones:\n  left hnd: a", 3, "did you mean 'left hand'"),
        ("version: 1\nbones:\n  head: Haed", 3, "did you mean 'Head'"),
        ("version: 1\nbones:\n  head: Head\n  hips: Head", 4, "both the head and the hips"),
        ("version: 1\nignore:\n- Hand", 3, "did you mean 'Hands'"),
        ("version: 1\nignore: ]", 2, "not valid YAML"),
    ],
)
def test_a_bad_profile_is_rejected_with_its_line(text, line, words):
    with pytest.raises(scenec.InputError, match=words) as caught:
        retargeted("blocky", rig=write_text("rig.yaml", text))
    assert (caught.value.file.name, caught.value.line) == ("rig.yaml", line)
