"""Builds a synthetic landscape and contour images of it."""

import io
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

from contour_drawing import draw
from scenec_plugins.contours.labelling.session import Session
from support.terrain import read_field, write_text

INTERVAL = 20
SUMMIT, HOLLOW = (70, 75), (130, 190)
PLANE = 107 + np.mgrid[:240, :240][0] * 0.5  # a line every 40 rows from row 26

allows_uncertain_heights = pytest.mark.filterwarnings("ignore:.*of the terrain is uncertain")


def landscape():
    """Returns a height grid with a hill and a hollow on a gentle slope."""
    rows, columns = np.mgrid[:200, :260]

    def bump(centre, width):
        return np.exp(-((rows - centre[0]) ** 2 + (columns - centre[1]) ** 2) / (2 * width**2))

    return 503 + 0.1 * rows + 84 * bump(SUMMIT, 34) - 69 * bump(HOLLOW, 30)


@cache
def drawn(width=1.3):
    """Returns a contour image of the landscape, and picks that give the heights of its lines."""
    return draw(landscape(), INTERVAL, width, max(width, 2.6))


def read_drawn_map(image=None, name="map.png", **options):
    (image or drawn()[0]).save(name)
    return read_field(name, **{"picks": drawn()[1], "pixel_size": 10} | options)


def actions_on(pipeline, image=None):
    """Returns the actions of a `scenec label` session for an image and the text of its pipeline."""
    (image or drawn()[0]).save("map.png")
    return Session(Path("map.png"), Path(write_text("map.yaml", pipeline))).actions


def error_of(heights):
    """Returns the root mean square difference from the true landscape, in contour intervals."""
    return np.sqrt(np.mean((heights - landscape()) ** 2)) / INTERVAL


def read_map(image, **options):
    """Reads an image with no picks. A world file makes a pixel one metre, so that the field shows where it lies."""
    image.save("map.png")
    write_text("map.pgw", "1\n0\n0\n-1\n0\n0\n")
    return read_field("map.png", **{"crs": "EPSG:32633", "grid_step": 1} | options)


def on_the_image(field, image):
    """Returns the heights of a field from `read_map` at each pixel of its image, with NaN where it has none."""
    left, top = np.rint(field.place.matrix[:2, 2] * (1, -1)).astype(int)
    heights = np.full(image.size[::-1], np.nan)
    heights[top : top + field.shape[0], left : left + field.shape[1]] = field.heights
    return heights


def labelled_axes(heights=None, suffix="", size=(5.2, 4.6), box=(0.14, 0.25, 0.78, 0.68), extent=None):
    """Returns matplotlib axes with the labelled contours of the landscape. The axes have no ticks unless `extent` is given."""
    heights = landscape() if heights is None else heights
    axes = Figure(size, dpi=100).add_axes(box)
    lines = axes.contour(heights[::-1], range(0, 700, INTERVAL), colors="k", linewidths=0.8, extent=extent)
    axes.clabel(lines, fontsize=8, fmt=f"%d{suffix}")
    if not extent:
        axes.set(xticks=[], yticks=[])
    return axes


def image_of(axes):
    axes.figure.savefig(file := io.BytesIO(), format="png")
    return Image.open(file).convert("RGB")
