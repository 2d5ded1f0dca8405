"""What `scenec label` does to a pipeline that a user has written."""

from pathlib import Path

import pytest
from numpy.testing import assert_allclose

import scenec
from contour_drawing import draw
from scenec_plugins.contours.labelling.work import Work
from support.contours import HOLLOW, SUMMIT, drawn, landscape
from support.terrain import field_of, write_text

JOB = "inputs:\n  - path: map.png\n    pixel_size: 10\n    picks: {}\noutputs: [a.glb]\n"


def work_on(picks):
    drawn()[0].save("map.png")
    return Work(Path("map.png"), Path(write_text("map.yaml", JOB.format(picks))))


@pytest.mark.parametrize("heading", ["height_ft", "depth"])
def test_a_picks_files_unit_and_sign_survive(heading):
    write_text("p.csv", "\n".join([f"x,y,{heading}", *(",".join(map(str, pick)) for pick in drawn()[1])]))
    work, before = work_on("p.csv"), field_of(scenec.load("map.yaml")[0]).heights
    work.update(state := work.state)
    assert "p.csv" in Path("map.yaml").read_text()
    work.update(state | {"picks": [*state["picks"], state["picks"][0]]})
    assert_allclose(field_of(scenec.load("map.yaml")[0]).heights, before, atol=0.5)


def test_picks_that_stay_keep_their_comments():
    first, second, third, *_ = drawn()[1]
    work = work_on(f"\n      - {first}  # by the church\n      - {second}")
    work.update(work.state | {"picks": [first, third]})
    assert work.state["picks"] == [first, third]
    assert "# by the church" in Path("map.yaml").read_text()


def test_a_dense_map_shows_its_relief_and_takes_strokes():
    draw(landscape(), 6)[0].save("map.png")
    work = Work(Path("map.png"), Path(write_text("map.yaml", "inputs: [{path: map.png, method: fringes}]")))
    picks = [[x, y, float(landscape()[y, x])] for y, x in (SUMMIT, HOLLOW, (190, 20))]
    answer = work.update(work.state | {"picks": picks, "interval": 6})
    assert answer["relief"].startswith("data:image/png")
    assert all("a pick would help most at" in note for note in answer["notes"])
    assert len(work.preview.crossings([75, 82, 75, 140])) == len({*landscape()[82:141, 75] // 6}) - 1
