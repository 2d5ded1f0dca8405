"""Rig profiles, and retargeting to bodies of very different builds."""

import json
import logging
import re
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
FIGURES["armoured"] = Figure(chest=1.6, has_helmet=True)
AT_THE_CHIN = """<sigml><hamgestural_sign gloss="chin"><sign_manual>
<handconfig handshape="finger2"/><handconfig extfidir="u"/><handconfig palmor="u"/>
<location_bodyarm location="chin" contact="touch"/></sign_manual></hamgestural_sign></sigml>"""


@cache
def built(name):
    return character(FIGURES[name], cell=0.03)


def retargeted(name, source=None, **options):
    scenec.write(built(name), "character.glb")
    return scenec.apply(source or signing(), "retarget", target="character.glb", **options)


@cache
def guessed(name):
    """Returns the result of retargeting with no profile, and the text of the profile that was guessed."""
    return retargeted(name, write_rig="guessed.yaml"), Path("guessed.yaml").read_text()


def parsed(text):
    return YAML(typ="safe").load(text)


def depths(name, now, points, bones=("Hips", "Spine", "Spine1", "Neck", "Head")):
    """Returns how deep (..., frames, 3) points are inside the capsules or boxes of the trunk and the head."""
    rest = joints_of(FIGURES[name])
    found = []
    for bone, start, end, radius in capsules_of(FIGURES[name], rest):
        if bone in bones:
            at_rest = (
                np.concatenate([now[bone][1].inv().apply(row - now[bone][0]) for row in points]) + rest[bone].place
            )
            if FIGURES[name].is_blocky:
                found.append((np.abs(end - start) / 2 + radius - np.abs(at_rest - (start + end) / 2)).min(axis=1))
            else:
                found.append(-distances(at_rest, [(bone, start, end, radius)])[0])
    return np.max(found, axis=0)


def hand_joints(now):
    return [place for bone, (place, _) in now.items() if "Hand" in bone]


@pytest.mark.parametrize("name", [*BUILDS, "very stout", "chibi"])
def test_hands_and_forearms_stay_out_of_the_body(name):
    now = joints(guessed(name)[0])
    assert depths(name, now, hand_joints(now)).max() < 0
    if name == "chibi":  # Its shoulders are under its head, so its forearms cannot always be freed.
        return
    for side in ("Left", "Right"):
        elbows, wrists = now[f"{side}ForeArm"][0], now[f"{side}Hand"][0]
        assert depths(name, now, np.linspace(elbows, wrists, 6)).max() < -0.015
        assert norm(np.diff(elbows, axis=0), axis=1).max() < 0.07 * max(FIGURES[name].arms, 1)


@pytest.mark.parametrize("name", ["stout", "armoured", "thin"])
def test_a_finger_reaches_the_chin_and_only_a_deep_chest_tilts_the_hand(name, caplog):
    source = scenec.read(write_text("chin.sigml", AT_THE_CHIN))
    with caplog.at_level(logging.INFO, "scenec"):
        now = joints(retargeted(name, source))
    assert depths(name, now, hand_joints(now)).max() < 0
    fingertip_radius = 0.008
    assert depths(name, now, [now["RightHandIndex4"][0]], ["Head"]).max() > -fingertip_radius - 0.015
    was = places(source)
    directions = was["RMF1"] - was["RWRI"], now["RightHandMiddle1"][0] - now["RightHand"][0]
    cosines = np.vecdot(*directions) / np.prod(norm(directions, axis=-1), axis=0)
    tilt = np.degrees(np.arccos(cosines.min()))
    reported = re.search(r"tilted by up to (\d+) degrees", caplog.text)
    if name == "thin":
        assert (tilt < 5, reported) == (True, None)
    else:
        assert tilt < 31
        assert int(reported[1]) == pytest.approx(tilt, abs=4)


def test_hanging_forearms_stay_out_of_a_stout_body():
    source = built("blocky").copy(lambda item: None)
    arms = [node for node in source.nodes() if node.name in ("LeftArm", "RightArm")]
    down = [np.array([[0, 0, sign * 0.68, 0.733]] * 2) for sign in (-1, 1)]
    source.clips = [Clip("", [Channel(arm, "rotation", np.arange(2.0), q) for arm, q in zip(arms, down, strict=True)])]
    now = joints(retargeted("very stout", source))
    assert depths("very stout", now, np.linspace(now["LeftForeArm"][0], now["LeftHand"][0], 6)).max() < -0.015


def test_the_report_says_when_the_meshes_cannot_be_measured(caplog):
    with caplog.at_level(logging.INFO, "scenec"):
        retargeted("blocky", rig=write_text("rig.yaml", "version: 1\nignore: [Body]"))
    assert "capsules stand in for them" in caplog.messages[0]


def test_a_helmet_does_not_move_the_face():
    (bare, without), (helmeted, with_helmet) = guessed("average"), guessed("helmeted")
    assert all(parsed(with_helmet)[key] == parsed(without)[key] for key in ("eyes", "chin"))
    assert norm(places(bare)["RightHand"][BROW] - places(helmeted)["RightHand"][BROW]) < 0.06


def test_a_written_profile_gives_the_same_result_and_can_be_corrected():
    scene, text = guessed("average")
    profile = parsed(text)
    Path("rig.yaml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert (profile["version"], profile["bones"]["left hand"], profile["ignore"]) == (1, "LeftHand", [])
    assert furthest(places(scene), places(retargeted("average", rig="rig.yaml"))) == 0
    profile["eyes"][1] -= 0.04
    profile["chin"] -= 0.04
    lower = retargeted("average", rig=write_text("rig.json", json.dumps(profile, indent="\t")))
    assert_allclose((places(lower)["RightHand"] - places(scene)["RightHand"])[BROW, 1], -0.04, atol=0.006)


def test_an_ignored_mesh_has_no_effect():
    ignored = retargeted("helmeted", rig=write_text("rig.yaml", "version: 1\nignore: [Helmet]"))
    assert furthest(places(guessed("average")[0]), places(ignored)) < 1e-6


def test_the_bones_option_overrides_the_profile_which_overrides_the_guess():
    rig = write_text(
        "given.yaml", "version: 1\nbones: {left index: LeftHandRing1, left ring: LeftHandIndex1, head: Neck}"
    )
    retargeted("blocky", rig=rig, bones={"head": "Head"}, write_rig="rig.yaml")
    bones = parsed(Path("rig.yaml"))["bones"]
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
