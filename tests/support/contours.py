"""A landscape given by a formula, and its contour picture."""

from functools import cache

import numpy as np
import pytest

from contour_drawing import draw
from support.terrain import read_field

INTERVAL = 20
SUMMIT, HOLLOW = (70, 75), (130, 190)

may_doubt = pytest.mark.filterwarnings("ignore:.*the picture does not settle")


def landscape():
    """A hill and a hollow on a gentle slope."""
    rows, columns = np.mgrid[:200, :260]

    def bump(centre, width):
        return np.exp(-((rows - centre[0]) ** 2 + (columns - centre[1]) ** 2) / (2 * width**2))

    return 503 + 0.1 * rows + 84 * bump(SUMMIT, 34) - 69 * bump(HOLLOW, 30)


@cache
def drawn(width=1.3):
    """The picture, and its picks."""
    return draw(landscape(), INTERVAL, width, max(width, 2.6))


def read_picture(picture=None, name="map.png", **options):
    (picture or drawn()[0]).save(name)
    return read_field(name, **{"picks": drawn()[1], "pixel_size": 10} | options)


def error_of(heights):
    """The root mean square error, in intervals."""
    return np.sqrt(np.mean((heights - landscape()) ** 2)) / INTERVAL
