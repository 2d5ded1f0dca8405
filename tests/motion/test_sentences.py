"""`join-clips`, and subtitles."""

from pathlib import Path

import numpy as np
import pytest
from numpy.linalg import norm
from numpy.testing import assert_allclose

import scenec
from make_sign import Build, Signer
from scenec.scene import Channel, Clip, Face, Marker, Node, Scene, Transform
from support.motion import places, signing
from support.terrain import write_text


def twice(build=Build()):  # noqa: B008
    names = [write_text(name, Signer(own).xml()) for name, own in (("a.cas.xml", Build()), ("b.cas.xml", build))]
    return scenec.read(names)


def test_two_signs_become_one_clip_with_no_rest_between_them():
    scene = twice()
    scene.clips[1].face = Face(("ooo",), np.zeros(1), np.ones((1, 1)))
    joined = scenec.apply(scene, "join-clips")
    (clip,), (_,) = joined.clips, joined.roots
    assert [marker.label for marker in clip.markers] == ["roof", "think"] * 2
    assert np.all(np.diff([marker.time for marker in clip.markers]) > 0.5)
    assert 4.5 < clip.duration < 5.6
    assert clip.face.weights[[0, -1], 0].tolist() == [0, 1]

    alone, wrist = Signer()["RWRI"].places, places(joined)["RWRI"]
    is_at_rest = norm(wrist - alone[0], axis=1) < 0.05
    assert np.count_nonzero(np.diff(is_at_rest)) == 2  # It leaves once, and comes back once.
    assert norm(np.diff(wrist, axis=0), axis=1).max() < 1.5 * norm(np.diff(alone, axis=0), axis=1).max()
    for frame in (20, 56):  # Each hold is there, twice.
        assert np.count_nonzero(np.diff(norm(wrist - alone[frame], axis=1) < 0.002)) == 4
    scenec.write(joined, "sentence.cas.xml", strict=True)


def test_clips_are_not_trimmed_if_skip_rest_is_off():
    (clip,) = scenec.apply(twice(), "join-clips", skip_rest=False, transition=1).clips
    assert clip.duration == pytest.approx(7)


def test_signs_of_different_bodies_must_be_retargeted_first():
    scene = twice(Build((0.3, 0.3), (0.3, 0.3)))
    with pytest.raises(scenec.InputError, match="animates a different skeleton"):
        scenec.apply(scene, "join-clips")
    assert len(scenec.apply(scenec.apply(scene, "retarget", target="a.cas.xml"), "join-clips").clips) == 1


def test_a_second_walk_starts_where_the_first_ended():
    hips = Node("hips", Transform(), [Node("head", Transform((0, 1, 0)), is_bone=True)], is_bone=True)
    walk = Channel(hips, "translation", np.arange(3.0), np.outer(np.arange(3.0), (0, 0, 1)))
    scene = scenec.apply(Scene([hips], [Clip("a", [walk]), Clip("b", [walk])]), "join-clips")
    along = places(scene)["hips"][:, 2]
    assert np.all(np.diff(along) >= 0)
    assert_allclose(along[[0, -1]], [0, 4])


def test_glosses_are_escaped_in_subtitles():
    scene = signing()
    scene.clips[0].markers = [Marker(0, "a --> <b>\n\n& c"), Marker(1, ""), Marker(1.6, "think")]
    scenec.write(scene, "a.vtt", strict=True)
    assert Path("a.vtt").read_text() == (
        "WEBVTT\n\n00:00:00.000 --> 00:00:01.000\na --&gt; &lt;b&gt; &amp; c\n\n00:00:01.600 --> 00:00:03.000\nthink\n"
    )
    scene.clips[0].markers = []
    with pytest.raises(scenec.OutputError, match="has none"):
        scenec.write(scene, "a.vtt")


def swinging(name, angles):
    """Returns a figure with one arm and one leg, and two clips in which the named limb swings."""
    limbs = {own: Node(own, Transform(), [Node(f"{own} end", Transform((0, -1, 0)))]) for own in ("arm", "leg")}
    chest = Node("chest", Transform((0, 1, 0)), [limbs["arm"]])
    hips = Node("hips", Transform((0, 1, 0)), [chest, limbs["leg"]], is_bone=True)
    turns = np.outer(np.sin(angles / 2), (1, 0, 0, 0)) + np.outer(np.cos(angles / 2), (0, 0, 0, 1))
    keys = Channel(limbs[name], "rotation", np.linspace(0, 1, len(angles)), turns)
    return Scene([hips], [Clip(own, [keys], markers=[Marker(0, own)]) for own in "ab"])


def test_a_sign_that_never_slows_does_not_go_back_to_rest():
    joined = scenec.apply(swinging("arm", np.linspace(0, 1, 26) ** 2), "join-clips")
    assert np.all(np.diff(places(joined)["arm end"][:, 1]) > -1e-9)
    assert [marker.label for marker in joined.clips[0].markers] == ["a", "b"]


def test_a_walk_cycle_is_not_trimmed():
    joined = scenec.apply(swinging("leg", 0.5 * np.sin(np.linspace(0, 2 * np.pi, 26))), "join-clips")
    assert joined.clips[0].duration == pytest.approx(2.3)


def test_a_walk_cycle_is_not_trimmed_if_the_root_bone_is_below_the_feet():
    scene = swinging("leg", 0.5 * np.sin(np.linspace(0, 2 * np.pi, 26)))
    (hips,) = scene.roots
    hips.children[1].children[0].name = "LeftFoot"
    hips.children.append(Node("right leg", Transform(), [Node("RightFoot", Transform((0, -1, 0)))]))
    scene.roots = [Node("root", Transform((0, -1, 0)), [Node("lift", Transform((0, 1, 0)), [hips])], is_bone=True)]
    assert scenec.apply(scene, "join-clips").clips[0].duration == pytest.approx(2.3)


@pytest.mark.parametrize(("options", "is_whole"), [({}, True), ({"skip_rest": True}, False)])
def test_clips_without_glosses_are_trimmed_only_on_request(options, is_whole):
    scene = swinging("arm", np.sin(np.linspace(0, np.pi, 26)) ** 2)
    for clip in scene.clips:
        clip.markers = []
    assert (scenec.apply(scene, "join-clips", **options).clips[0].duration == pytest.approx(2.3)) == is_whole


def test_a_last_sign_that_is_one_pose_is_held():
    (clip,) = scenec.apply(swinging("arm", np.linspace(0, 1, 26) ** 2), "join-clips").clips
    assert clip.duration == pytest.approx(1 + 0.3 + 0.5)
    assert_allclose(*clip.channels[0].at(np.array([1.3, 1.8])))


def test_a_last_sign_of_one_frame_is_held_under_its_gloss():
    brow = Signer(times=[2.2])
    text = brow.xml().replace('time="2200"', 'time="0"')
    scene = scenec.read([write_text("a.cas.xml", Signer().xml()), write_text("b.cas.xml", text)])
    scene.clips[1].markers = [Marker(0, "B")]
    joined = scenec.apply(scene, "join-clips")
    (clip,) = joined.clips
    is_held = norm(places(joined)["RWRI"] - brow["RWRI"].places, axis=1) < 1e-4
    assert is_held[-2:].all()
    assert np.ptp(clip.channels[0].times[-2:]) == pytest.approx(0.5)
    assert clip.markers[-1] == (pytest.approx(clip.duration - 0.65), "B")


@pytest.mark.parametrize("name", ["translation", "scale"])
@pytest.mark.parametrize("kinds", [("step", "step"), ("linear", "step"), ("step", "cubic"), ("cubic", "cubic")])
def test_joined_clips_keep_their_steps_and_curves(kinds, name):
    node = Node("Hand", Transform())
    values = np.array([[1, 1, 1], [1, 2, 1], [1, 3, 1.0]])
    curve = np.stack([0 * values, values, 0 * values], axis=1)
    channels = [Channel(node, name, np.arange(3.0), curve if kind == "cubic" else values, kind) for kind in kinds]
    scenec.write(scenec.apply(Scene([node], [Clip("a", [own]) for own in channels]), "join-clips"), "out.glb")
    (joined,) = scenec.read("out.glb").clips[0].channels
    times = np.array([0.01, 0.25, 0.99, 1.01, 1.7, 1.99])
    for start, channel in zip((0, 2.3), channels, strict=True):
        assert_allclose(joined.at(start + times), channel.at(times), atol=1e-3)
