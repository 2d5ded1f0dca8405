"""Compares the terrain's own contours with the picture's lines, and names the ground that is in doubt."""

from collections import Counter
from pathlib import Path

import numpy as np

from scenec.errors import InputError
from scenec.spatial.rotation import Floats
from scenec.stages import Context
from scenec_plugins.contours.arrays import Mask, Singles
from scenec_plugins.contours.drawing import Drawing
from scenec_plugins.contours.pieces.network import Network
from scenec_plugins.contours.reading import Reading
from scenec_plugins.contours.surface.spots import heights_at

_CLOSE = 0.25  # of a step
_SAMPLES = 50_000
WORTH_A_WORD = 0.005  # of the map
_TOO_MUCH = 0.4  # of the map
# how many are asked for, and the spacings between them
_CLICKS = 3
_APART = 6


def agreement(surface: Singles, rows: Floats, columns: Floats, reading: Reading, drawing: Drawing) -> str:
    """In one line. `surface` is on those rows and columns."""
    contours = reading.contours
    network = reading.contours.network
    stride = 1 + len(network.pieces) // _SAMPLES
    heights = heights_at(surface, rows, columns, network.lines.points[::stride])
    followed = np.mean(abs(heights - contours.heights[network.pieces[::stride]]) < _CLOSE * contours.step)

    # The terrain has a contour wherever its level changes from one sample to the next.
    some = np.s_[:: 1 + surface.size // (10 * _SAMPLES)]
    crossed = abs(np.diff(np.searchsorted(reading.levels(surface), surface[some]), axis=1))
    distances = contours.nearby(rows[some], (columns[1:] + columns[:-1]) / 2).distances
    is_drawn = distances < max(_CLOSE * network.spacing, (columns[1] - columns[0]) / 2 + 1)
    drawn = np.sum(crossed * is_drawn) / max(1, crossed.sum())

    given = Counter(own.source for own in reading.control)
    fitting = Counter(own.source for own, fits in zip(reading.control, reading.fits, strict=True) if fits)
    sources = ", ".join(f"{fitting[source]} of {count} {source}" for source, count in given.items())
    steps = f"a line every {reading.ladder.interval:g}" if reading.ladder else "uneven steps"
    return (
        f"with {steps}, the terrain follows {followed:.0%} of the picture's lines, "
        f"and {drawn:.0%} of its own contours are in the picture; the lines bear out {sources}"
    )


def doubtful_ground(is_doubtful: Mask, network: Network, drawing: Drawing) -> tuple[float, list[tuple[int, int]]]:
    """For some pieces: their share of the map, and the x and y at which a click would help most."""
    stride = 1 + int(np.sqrt(network.nearest.size / (4 * _SAMPLES)))
    points = network.nearest[::stride, ::stride].ravel()
    places = np.indices(network.nearest[::stride, ::stride].shape).reshape(2, -1).T * float(stride)
    points = points[drawing.frame.depths(places) >= 0]
    is_doubtful = is_doubtful[network.pieces[points]]
    left = network.lines.points[points[is_doubtful]][:: 1 + is_doubtful.sum() // 1000]
    clicks: list[tuple[int, int]] = []
    while len(left) and len(clicks) < _CLICKS:
        distances = np.linalg.norm(left[:, None] - left, axis=2) / (_APART * network.spacing)
        best = np.exp(-distances).sum(axis=1).argmax()
        y, x = np.rint(drawing.view.to_pixels(left[best])).astype(int).tolist()
        clicks.append((x, y))
        left = left[distances[best] > 1]
    return float(is_doubtful.mean()), clicks


def check_doubt(reading: Reading, drawing: Drawing, path: Path, context: Context) -> None:
    """An error if much of the map is in doubt, and else a warning."""
    network = reading.contours.network
    share, clicks = doubtful_ground(reading.is_doubtful, network, drawing)
    places = ", ".join(map(str, clicks))
    message = f"the picture does not settle {max(share, 0.01):.0%} of its ground; a pick would help most at {places}"
    if share > _TOO_MUCH and doubtful_ground(reading.is_open, network, drawing)[0] > _TOO_MUCH:
        raise InputError(f"{message}. `scenec label` shows the lines")
    if share > WORTH_A_WORD:
        context.warn(message, path)
