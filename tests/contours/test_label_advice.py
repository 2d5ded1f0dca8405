"""Tests that the advice, the marks and the downloads of `scenec label` lead to the right terrain."""

import io
import re
from pathlib import Path

import numpy as np
import pytest
import trimesh
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from PIL import Image, ImageDraw, ImageOps

import scenec
from contour_drawing import draw, jacksboro
from scenec_plugins.contours.labelling.wording import page_wording
from support.contours import PLANE, actions_on, drawn, image_of, labelled_axes, landscape
from support.terrain import field_of, read_field

FOOT = 0.3048


def scan_of(heights, interval):
    """Draws brown contours on cream paper, with black roads over them and JPEG artefacts."""
    sheet = ImageOps.colorize(draw(heights, interval, 1.2, 2.2)[0], (150, 100, 60), (240, 230, 205))
    pen = ImageDraw.Draw(sheet)
    pen.line((0, 90, 400, 250), (30, 30, 30), 2)
    pen.line((130, 0, 210, 360), (30, 30, 30), 2)
    sheet.save(file := io.BytesIO(), "JPEG", quality=80)
    return Image.open(file)


def on_plane(heights, options="pixel_size: 1"):
    picks = [[50, 26 + 40 * number, height] for number, height in enumerate(heights)]
    return actions_on(f"inputs: [{{path: map.png, {options}, picks: {picks}}}]", draw(PLANE, 20)[0])


def print_size(download):
    solid = trimesh.load(io.BytesIO(download.data), "stl")
    assert solid.is_watertight
    return solid.extents


def test_following_the_advice_on_a_scan_in_feet_gives_the_terrain_and_a_true_print():
    metres, pixel_size = jacksboro(6, smooth=0.7)
    feet, interval = metres[1500:1860, 900:1300] / FOOT, 100
    actions = actions_on("inputs: [map.png]", scan_of(feet, interval))
    topics, picks = [], []
    while (step := (reading := actions["reading"](None))["advice"][0])["topic"] != "ready":
        topics.append(step["topic"])
        assert len(topics) < 20
        assert all(np.hypot(x - u, y - v) > 5 for x, y in reading["suggestedPicks"] for u, v, _ in picks)
        if step["topic"] == "unit":
            actions["change"]({"set": step["choices"]["Heights in feet"]})
        elif step["topic"] in ("heights", "check", "note"):
            x, y = reading["suggestedPicks"][0]
            picks.append([x, y, interval * round(feet[y, x] / interval)])
            actions["change"]({"add": {"picks": picks[-1:]}})
        else:
            answers = {"scale": {"pixel_size": pixel_size}, "interval": {"interval": interval}}
            actions["change"]({"set": answers[step["topic"]]})
    assert topics[:3] == ["unit", "scale", "interval"]
    assert "good enough" in step["text"]

    Path("map.tif").write_bytes(actions["download"]({"suffix": ".tif"}).data)
    assert np.sqrt(np.mean((read_field("map.tif").heights / FOOT - feet) ** 2)) < 0.5 * interval
    width, depth, height = print_size(actions["download"]({"suffix": ".stl"}))
    assert (width, depth) == pytest.approx((180, 162), abs=1)
    assert height - 0.02 * 180 == pytest.approx(180 * np.ptp(feet) * FOOT / (400 * pixel_size), rel=0.2)
    converted = field_of(scenec.load("map.yaml")[0])  # A conversion accepts what the page calls good enough.
    assert_allclose(converted.heights, read_field("map.tif").heights, atol=0.01)


def test_a_labelled_map_shows_what_was_read_and_outvotes_a_typo():
    actions = actions_on("inputs: [map.png]", image_of(labelled_axes(suffix=" ft")))
    unaided = actions["reading"](None)
    assert unaided["found"]["height_unit"] == {"value": "feet", "source": "read from the map"}
    assert unaided["found"]["interval"] == {"value": 20, "source": "inferred"}
    assert [step["topic"] for step in unaided["advice"]] == ["scale", "ready"]
    first, second = (item["pick"] for item in [item for item in unaided["printed"] if item["isUsed"]][:2])
    for wrong in (10 * second[2], second[2] / 10, second[2] + 100):
        picks = [first, (*second[:2], wrong)]
        actions["change"]({"add": {"picks": picks}})
        reading = actions["reading"](None)
        assert (reading["suspects"], reading["advice"][0]["topic"]) == (picks[1:], "suspect")
        heights = (result["terrain"]["terrains"][0]["heights"] for result in (reading, unaided))
        assert_allclose(*heights, atol=2)
        actions["change"]({"remove": {"picks": picks}})

    label = unaided["printed"][0]
    actions["change"]({"add": {"edits": [["ignore", *label["text"], *label["text"]]]}})
    remaining = [item["text"] for item in actions["reading"](None)["printed"]]
    assert label["text"] not in remaining
    assert len(remaining) == len(unaided["printed"]) - 1


def test_a_pick_that_changes_the_interval_of_the_labels_is_marked():
    axes = Figure((5, 5), dpi=100).add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    lines = axes.contour(np.mgrid[:500, :500][0] + 1020.0, range(1040, 1520, 40), colors="k", linewidths=0.8)
    labels = [(x, y) for x in (100, 250, 400) for y in (180, 380)]
    axes.clabel(lines, [1200, 1400], fontsize=10, fmt="%d", manual=labels)
    actions = actions_on("inputs: [map.png]", image_of(axes))
    for height, is_wrong in ((1160, False), (1150, True), (1260, True), (11600, True)):
        picks = [(180, 359, height)]
        actions["change"](actions["place"]({"picks": picks}))
        assert actions["reading"](None)["suspects"] == picks * is_wrong


@pytest.mark.parametrize(
    ("options", "heights", "suspects"),
    [
        ("interval: 20", (1200, 140), [1200, 140]),
        ("interval: 20", (125, 140), [125, 140]),
        ("interval: 20", (1200, 140, 160), [1200]),
        ("interval: 20", (125, 140, 160), [125]),
        ("interval: 20", (120, 14, 160), [14]),
        ("pixel_size: 1", (1200, 140, 160), [1200]),
        ("pixel_size: 1", (120, 1400, 160), [1400]),
        ("pixel_size: 1", (120, 140, 160), []),
    ],
)
def test_among_few_picks_a_correct_one_is_never_blamed_alone(options, heights, suspects):
    assert [pick[2] for pick in on_plane(heights, options)["reading"](None)["suspects"]] == suspects


def test_a_height_that_is_too_large_is_not_saved():
    actions = on_plane((120, 140))
    with pytest.raises(scenec.InputError, match="height 1000000000 is too large"):
        actions["change"]({"add": {"picks": [[50, 106, 1e9]]}})
    assert len(actions["state"](None)["picks"]) == 2


def test_a_new_height_replaces_only_the_one_on_its_line():
    actions = on_plane((120, 140), "interval: 20")
    actions["change"]({"add": {"picks": [[100, 46, 130]]}})
    for new, replaced in {(200, 67, 160): [(50, 66, 140)], (200, 106, 160): [], (200, 46, 130): []}.items():
        assert actions["place"]({"picks": [new]})["remove"] == {"picks": replaced}


def test_a_click_that_just_misses_a_line_is_moved_to_it_unless_it_is_a_spot_height():
    actions = on_plane((120, 140))
    for height, reach, row in ((160, 20, 106), (160, 8, 118), (166, 20, 118)):
        (pick,) = actions["place"]({"picks": [(100, 118, height)], "reach": reach, "interval": 20})["add"]["picks"]
        assert pick == pytest.approx((100, row, height), abs=1.5)


def test_a_conversion_uses_the_text_that_the_page_used():
    image = draw(PLANE, 20)[0].convert("RGB")
    ImageDraw.Draw(image).text((40, 76), "Depth in metres", "black", font_size=18)
    actions = actions_on("inputs: [map.png]", image)
    picks = [[200, 26, 20], [200, 66, 40]]
    actions["change"]({"add": {"picks": picks}, "set": {"interval": 20, "pixel_size": 1, "height_unit": "m"}})
    assert actions["reading"](None)["isDepth"]
    assert field_of(scenec.load("map.yaml")[0]).heights[66, 200] == pytest.approx(-40, abs=1)


def test_an_interval_that_two_heights_imply_is_checked_first():
    for heights, topic in (((120, 140), "check"), ((120, 140, 160, 180, 200), "ready")):
        assert on_plane(heights, "pixel_size: 1, height_unit: m")["reading"](None)["advice"][-1]["topic"] == topic


def test_zeros_and_one_height_do_not_give_an_interval():
    axes = Figure((5, 5), dpi=100).add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    lines = axes.contour(np.mgrid[:500, :500][0], range(20, 500, 40), colors="k", linewidths=0.8)
    axes.clabel(lines, [100], fontsize=12, fmt={100: "0"}, manual=[(x, 100) for x in (100, 250, 400)])
    actions = actions_on(
        "inputs: [{path: map.png, pixel_size: 1, height_unit: m, picks: [[180, 319, 1240]]}]", image_of(axes)
    )
    assert actions["reading"](None)["advice"][0]["topic"] == "interval"
    with pytest.raises(scenec.InputError, match="needs `interval`"):
        scenec.load("map.yaml")


def broken_plane(picks):
    """Returns the first advice and the suspects for a slope whose lines, every 20 pixels, have many gaps."""
    image = draw(100 + np.mgrid[:300, :300][0] + 0.0, 20)[0].convert("RGB")
    pen = ImageDraw.Draw(image)
    for row, left in ((100, 0), (120, 0), (200, 200), (240, 0), (60, 200)):
        pen.rectangle((left, row - 4, left + 100, row + 4), "white")
    options = f"interval: 20, pixel_size: 1, height_unit: m, picks: {[[x, y, 100 + y + typo] for x, y, typo in picks]}"
    reading = actions_on(f"inputs: [{{path: map.png, {options}}}]", image)["reading"](None)
    return reading["advice"][0]["topic"], reading["suspects"]


def test_on_a_scan_a_gap_in_the_lines_does_not_make_a_correct_height_suspect():
    correct = [(50, 80, 0), (50, 140, 0), (150, 20, 0), (150, 280, 0), (250, 160, 0)]
    assert broken_plane(correct)[1] == []
    assert broken_plane([*correct, (150, 180, -80)])[1] == [(150, 180, 200)]


def test_a_download_says_that_it_omits_the_passes_of_the_pipeline():
    for passes, is_told in (("[simplify-terrain]", False), ("[{transform: {scale: 2}}]", True)):
        actions = actions_on(f"inputs: [{{path: map.png, picks: {drawn()[1]}}}]\npasses: {passes}")
        assert ("map.yaml are not applied" in actions["download"]({"suffix": ".tif"}).description) == is_told


def test_a_download_has_the_proportions_that_are_shown_and_says_its_size():
    actions = actions_on(f"inputs: [{{path: map.png, picks: {drawn()[1]}}}]")
    shown = actions["reading"](None)["terrain"]["terrains"][0]
    download = actions["download"]({"suffix": ".stl", "exaggeration": 2})
    width, depth, height = print_size(download)
    assert height - 0.02 * 180 == pytest.approx(2 * 180 * np.ptp(shown["heights"]) / shown["size"][0], rel=0.03)
    assert f"{width:.0f} by {depth:.0f} mm, and {height:.1f} mm high" in download.description
    assert re.search("exaggerated 2 times.*no scale", download.description)

    actions["change"]({"set": {"pixel_size": 10 * FOOT, "height_unit": "ft"}})
    download = actions["download"]({"suffix": ".tif", "exaggeration": 3})
    Path("map.tif").write_bytes(download.data)
    assert np.sqrt(np.mean((read_field("map.tif").heights / FOOT / 3 - landscape()) ** 2)) < 5
    assert "2590 by 1990 ft" in download.description


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("no lines were found; if the image is a heightmap, give `type: dem`", "No lines were found."),
        ("the pick 5 at (1.5, 2) is odd; check `interval`", "The height 5 is odd; check the interval."),
        ("2 lines are skipped; a pick would help most at (1, 2), (3, 4)", "2 lines are skipped."),
    ],
)
def test_messages_name_only_what_the_page_has(message, shown):
    assert page_wording(message) == shown
