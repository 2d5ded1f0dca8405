"""Tests that the labelling page's main task works in Firefox. Its other tests use Chromium."""

from pathlib import Path

import numpy as np
import pytest
from ruamel.yaml import YAML

from contour_drawing import draw
from support.pages import opened, pixels, settled, soon


@pytest.mark.parametrize("browser", ["firefox"], indirect=True)
def test_heights_that_are_typed_on_lines_are_saved_and_become_terrain(serve, page):
    draw(107 + np.mgrid[:200, :240][0] * 0.5, 20)[0].save("map.png")  # a line every 40 rows from row 26
    opened(page, serve("label", "map.png"))

    def saved_heights():
        picks = YAML(typ="safe").load(Path("map.yaml"))["inputs"][0]["picks"] if Path("map.yaml").exists() else []
        return [pick[2] for pick in picks]

    for row, height in ((26, 120), (66, 140)):
        box = settled(page).get_by_alt_text("The map").bounding_box()
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + (row + 0.5) * box["height"] / 200)
        page.keyboard.type(f"{height}\n")
        assert soon(lambda height=height: height in saved_heights())
    assert soon(lambda: (pixels(page).max(axis=2) > 100).mean() > 0.1)
