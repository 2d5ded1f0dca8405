"""Tests how `scenec label` updates a user's pipeline file, and how it interprets strokes and picks."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import ImageDraw, ImageOps

import scenec
from contour_drawing import draw
from scenec.contouring import LineSet
from scenec_plugins.contours.labelling.strokes import stroke_crossings
from support.contours import HOLLOW, INTERVAL, PLANE, SUMMIT, actions_on, drawn, landscape
from support.terrain import field_of, write_text

JOB = "inputs:\n  - path: map.png\n    pixel_size: 10\n    picks: {}\noutputs: [a.glb]\n"


def lines_through(*runs):
    points = [np.linspace(start, end, 40, dtype=np.float32) for start, end in runs]
    return LineSet(np.concatenate(points), np.ones(40 * len(runs)), np.full(len(runs), 40), np.zeros(len(runs), bool))


@pytest.mark.parametrize("heading", ["height_ft", "depth"])
def test_a_picks_files_unit_and_sign_survive(heading):
    write_text("p.csv", "\n".join([f"x,y,{heading}", *(",".join(map(str, pick)) for pick in drawn()[1])]))
    actions = actions_on(JOB.format("p.csv"))
    before = field_of(scenec.load("map.yaml")[0]).heights
    state = actions["change"]({"set": {"pixel_size": 20}})
    assert "p.csv" in Path("map.yaml").read_text()
    actions["change"]({"add": {"picks": state["picks"][:1]}})
    assert_allclose(field_of(scenec.load("map.yaml")[0]).heights, before, atol=0.5)


@pytest.mark.parametrize("depths", [True, False, None])
def test_the_choice_between_heights_and_depths_is_saved(depths):
    actions = actions_on(JOB.format("[[1, 2, 3]]"))
    actions["change"]({"set": {"depths": True}})
    assert actions["change"]({"set": {"depths": depths}})["settings"]["depths"] is depths


def test_comments_are_preserved_when_values_are_removed():
    pipeline = """# Sheet 12
Inputs:
  - Path: map.png   # the scan
    Pixel-Size: 10  # from the bar
    ink: "#aa6e3c"  # brown
    # Surveyed in May:
    picks:  # on foot
      - [1, 2, 500]  # by the church
      # the pond
      - [3, 4, 520]
      # that's all
outputs: [a.glb]  # for the web
"""
    actions = actions_on(pipeline)
    for change in (
        {"add": {"picks": [[5, 6, 540]]}},
        {"remove": {"picks": [[1, 2, 500]]}},
        {"set": {"pixel_size": 30, "ink": None}},
        {"remove": {"picks": [[3, 4, 520], [5, 6, 540]]}},
        {"add": {"picks": [[7, 8, 560]]}},
    ):
        state = actions["change"](change)
        text = Path("map.yaml").read_text()
        assert [
            line for line in pipeline.splitlines() if "# " in line and text.count(line[line.index("# ") :]) != 1
        ] == []
    assert (state["picks"], state["settings"]["pixel_size"], state["settings"]["ink"]) == ([(7, 8, 560)], 30, None)


def test_an_input_that_is_only_a_path_takes_picks():
    assert actions_on("inputs: [map.png]\n")["change"]({"add": {"picks": [[1, 2, 3]]}})["picks"] == [(1, 2, 3)]


def test_a_change_that_would_make_the_pipeline_invalid_is_not_saved():
    actions = actions_on(JOB.format("[[1, 2, 3]]"))
    with pytest.raises(scenec.InputError):
        actions["change"]({"set": {"ink": "no colour"}})
    assert Path("map.yaml").read_text() == JOB.format("[[1, 2, 3]]")


def test_every_drag_uphill_meets_each_line_once():
    actions = actions_on("inputs: [map.png]", draw(landscape(), 10)[0])
    levels = landscape() // 10
    random = np.random.default_rng(1)
    for angle in random.uniform(0, 2 * np.pi, 60):
        way = np.array([np.sin(angle), np.cos(angle)])
        start, end = (np.rint(SUMMIT + reach * way).astype(int) for reach in (45, 12))
        if all(2.5 < landscape()[*place] % 10 < 6 for place in (start, end)):
            places = actions["crossings"]([*start[::-1].tolist(), *end[::-1].tolist()])["places"]
            assert len(places) == levels[*end] - levels[*start]


def test_a_line_that_is_traced_twice_or_in_overlapping_parts_counts_once():
    lines = lines_through([(10, 0), (10, 22)], [(11, 18), (11, 40)], [(30, 0), (30, 40)])
    assert_allclose(stroke_crossings(lines, np.array([0.0, 20]), np.array([40.0, 20])), [(10, 20), (30, 20)])


@pytest.mark.parametrize(
    ("options", "heights", "suspect"),
    [
        ("interval: 20", (120, 140, 160, 180), None),
        ("interval: 20", (120, 140, 160, 280), 280),
        ("interval: 20", (120, 140, 165, 180), 165),
        ("pixel_size: 1", (120, 140, 160, 185), 185),
        ("pixel_size: 1", (120, 140, 160, 180, 300), 300),
        ("pixel_size: 1", (120, 140, 610, 180, 200), 610),
    ],
)
def test_only_the_inconsistent_pick_is_highlighted(options, heights, suspect):
    picks = [[50, 26 + 40 * number, height] for number, height in enumerate(heights)]
    reading = actions_on(f"inputs: [{{path: map.png, {options}, picks: {picks}}}]", draw(PLANE, 20)[0])["reading"](None)
    assert [pick[2] for pick in reading["suspects"]] == ([suspect] if suspect else [])
    assert reading["terrain"]


def test_a_pick_that_is_one_level_out_among_its_neighbours_is_marked():
    picks = drawn()[1]
    x, y, height = wrong = max(picks, key=lambda pick: (pick[2] == 540, pick[0]))
    actions = actions_on(f"inputs: [{{path: map.png, interval: {INTERVAL}, method: fringes, picks: {picks}}}]")
    assert actions["reading"](None)["suspects"] == []
    actions["change"]({"remove": {"picks": [wrong]}, "add": {"picks": [[x, y, height + INTERVAL]]}})
    assert actions["reading"](None)["suspects"] == [(x, y, height + INTERVAL)]


def test_a_dense_map_shows_its_terrain():
    actions = actions_on("inputs: [{path: map.png, method: fringes}]", draw(landscape(), 6)[0])
    picks = [[x, y, float(landscape()[y, x])] for y, x in (SUMMIT, HOLLOW, (190, 20))]
    actions["change"]({"add": {"picks": picks}, "set": {"interval": 6}})
    reading = actions["reading"](None)
    assert reading["terrain"]["terrains"][0]["heights"] == pytest.approx((landscape().min(), landscape().max()), abs=8)
    assert (reading["notes"], reading["suspects"]) == ([], [])


def test_the_ink_on_dark_paper_is_the_pale_colour():
    image = ImageOps.colorize(draw(PLANE, 20, 3, 3)[0], "#ffe080", "#101020")
    assert actions_on("inputs: [map.png]", image)["ink"]([50, 27]) == {"ink": "#ffe080"}


@pytest.mark.parametrize("ink", [(150, 100, 60), (165, 145, 112), (60, 90, 150)])
def test_choosing_an_ink_removes_black_lines(ink):
    image = ImageOps.colorize(draw(PLANE, 20, 2, 2)[0], ink, (240, 230, 205))
    ImageDraw.Draw(image).line((0, 166, 240, 166), (30, 30, 30), 2)
    actions = actions_on("inputs: [map.png]", image)
    actions["change"]({"set": actions["ink"]([50, 26])})
    assert [y for _, y in actions["crossings"]([100, 130, 100, 200])["places"]] == pytest.approx([146, 186], abs=1)
