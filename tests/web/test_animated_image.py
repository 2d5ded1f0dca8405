"""Animated GIF and WebP images, which Pillow reads back."""

import numpy as np
import pytest
from PIL import Image, ImageSequence

import scenec
from make_character import Figure, character
from scenec.scene import Box, Channel, Clip, Marker, Material, Node, Primitive, Scene, Transform

FRONT = {"turn": 0, "tilt": 0, "width": 64}


def frames_of(scene, name="a.webp", **options):
    """Returns each frame's RGBA pixels, the total duration and the loop count."""
    scenec.write(scene, name, **options)
    with Image.open(name) as image:
        frames = [
            (np.array(frame.convert("RGBA"), int), frame.info["duration"]) for frame in ImageSequence.Iterator(image)
        ]
        return [pixels for pixels, _ in frames], sum(time for _, time in frames), image.info.get("loop", 1)


def extent(mask):
    rows, columns = np.nonzero(mask)
    return np.array([columns.min(), columns.max(), rows.min(), rows.max()])


def sliding_box(loops=True):
    box = Node("Box", Transform(), content=[Primitive(Box((1, 1, 1)), Material((1, 0, 0)))])
    return Scene(
        [box], [Clip("", [Channel(box, "translation", np.arange(2.0), np.outer((0, 3), (1, 0, 0)))], loops=loops)]
    )


@pytest.mark.parametrize("name", ["a.gif", "a.webp"])
@pytest.mark.parametrize("loops", [True, False])
def test_the_frame_is_fixed_and_fits_the_whole_clip(name, loops):
    frames, duration, count = frames_of(sliding_box(loops), name, rate=3, background="white", **FRONT)
    assert (len(frames), count) == (4, int(not loops))
    assert duration == pytest.approx(4000 / 3, abs=5)
    for number, frame in enumerate(frames):  # The box is a quarter as wide as its path.
        left = 4 + 14 * number
        assert np.abs(extent(frame[..., 1] < 128) - (left, left + 13, 25, 38)).max() <= 1


def waving(heading=0.0, is_sign=True):
    scene = character(Figure(is_blocky=True), morphs=("jawOpen",))
    arm = next(node for node in scene.nodes() if node.name == "RightArm")
    scene.clips = [Clip("", [Channel(arm, "rotation", np.arange(2.0), np.array([[0, 0, 0, 1], [0, 0, -0.6, 0.8]]))])]
    scene.clips[0].markers = [Marker(0, "hello")] if is_sign else []
    scene.roots[0] = Node("", Transform(rotation=(0, np.sin(heading / 2), 0, np.cos(heading / 2))), scene.roots[:1])
    return scene


@pytest.mark.parametrize("heading", [np.pi, 0.3])
def test_a_sign_is_seen_from_the_front_whichever_way_the_character_faces(heading):
    expected, found = (frames_of(waving(angle), width=64, rate=1)[0] for angle in (0, heading))
    assert np.abs(np.subtract(expected, found))[..., 3].mean() < 1
    raised = found[-1][..., 3] > 128
    assert extent(raised[:, :28])[2] < extent(raised[:, 36:])[2] - 4  # The raised hand is on the viewer's left.
    assert [edge.any() for edge in (raised[-1], raised[0], raised[:, [0, -1]])] == [
        True,
        False,
        False,
    ]  # Only the legs are cropped.


def test_another_clip_shows_the_whole_scene():
    assert not frames_of(waving(is_sign=False), width=64, rate=1)[0][-1][-1, :, 3].any()


def test_morph_targets_are_drawn():
    scene = waving(is_sign=False)
    scene.clips[0].channels = [Channel(scene.roots[1], "weights", np.arange(2.0), np.array([[0.0], [200]]))]
    first, last = frames_of(scene, width=64, rate=1, turn=90, tilt=0)[0]
    assert extent(last[:8, :, 3] > 128)[0] < extent(first[:8, :, 3] > 128)[0] - 8


def test_bad_requests_say_what_to_do():
    with pytest.raises(scenec.UsageError, match="framing: whole"):
        scenec.write(sliding_box(), "a.gif", framing="upper-body")
    with pytest.raises(scenec.InputError, match="lower `rate` or `width`"):
        scenec.write(sliding_box(), "a.gif", width=4096)


@pytest.mark.parametrize("name", ["a.gif", "a.webp"])
def test_a_scene_without_a_clip_gives_a_still_image(name):
    scenec.write(Scene(sliding_box().roots), name, width=16)
    with Image.open(name) as image:
        assert (image.n_frames, image.size) == (1, (16, 16))
