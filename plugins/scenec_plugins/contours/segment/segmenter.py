"""Runs the neural network that finds contour lines and other marks in a map image, one tile at a time."""

from collections.abc import Callable
from itertools import pairwise, product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scenec.contouring import LineSet
from scenec.contouring.arrays import Bytes
from scenec.stages import in_threads
from scenec_plugins.contours.inference import load_network
from scenec_plugins.contours.segment.ridges import OVERSAMPLING, trace_ridges
from scenec_plugins.contours.segment.strokes import complete_strokes

MARK_STRIDE = 2  # The number of cells along each side of one sample of the marks.

_WEIGHTS = Path(__file__).with_name("segmenter.onnx")
# Sizes in cells: the largest tile, the context around it, and the multiple that the network's input must have,
# since the network halves it four times
_TILE = (640, 1280)
_MARGIN = 48
_STRIDE = 16

Window = tuple[slice, ...]


class Marks(NamedTuple):
    """Stores the segmenter's probability map for each kind of mark other than contour lines.

    The probabilities are scaled from 0 to 255, with one sample for every `MARK_STRIDE` cells.
    """

    number: Bytes
    water: Bytes
    bold: Bytes
    tick: Bytes
    cliff: Bytes
    """The probability that the ground is so steep that its contour lines merge or are omitted."""


def segment(cells: Bytes, advance: Callable[[float], None]) -> tuple[LineSet, Marks]:
    """Returns the centre lines of a map's contours, split at the borders of tiles, and the other marks on the map.

    Calls `advance` with progress increments that sum to 1.
    """
    network = load_network(_WEIGHTS)
    marks = np.zeros((len(Marks._fields), *(-(-side // MARK_STRIDE) for side in cells.shape[:2])), np.uint8)

    def read_tile(core: Window) -> LineSet:
        window = tuple(slice(max(0, part.start - _MARGIN), part.stop + _MARGIN) for part in core)
        tile = cells[window]
        padded = np.pad(tile, [*((0, -side % _STRIDE) for side in tile.shape[:2]), (0, 0)], "edge")
        pixels = np.ascontiguousarray(padded.transpose(2, 0, 1)[None], np.float32) / 255
        line_odds, mark_odds = network.run(None, {"pixels": pixels})
        inner = [
            slice(part.start - whole.start, part.stop - whole.start) for part, whole in zip(core, window, strict=True)
        ]
        found = mark_odds[0, : len(marks), *_coarse(inner)]
        marks[:, *_coarse(list(core))] = 127.5 * (1 + np.tanh(found / 2))
        complete_strokes(line_odds[0, 0], padded, mark_odds[0, 0] > 0)
        lines = trace_ridges(
            line_odds[0, 0], tuple(slice(OVERSAMPLING * part.start, OVERSAMPLING * part.stop) for part in inner)
        )
        return lines.moved(np.array([part.start for part in window]))

    tiles = list(product(*map(_tile_slices, cells.shape, _TILE)))
    traced = []
    for lines in in_threads(read_tile, tiles):
        traced.append(lines)
        advance(1 / len(tiles))
    return LineSet.concatenate(traced), Marks(*marks)


def _tile_slices(length: int, longest: int) -> list[slice]:
    """Divides one side of an image into tiles of about equal size, which start at multiples of the network's stride."""
    count = -(-length // longest)
    starts = [length * number // count // _STRIDE * _STRIDE for number in range(count)]
    return [slice(*ends) for ends in pairwise([*starts, length])]


def _coarse(window: list[slice]) -> list[slice]:
    return [slice(part.start // MARK_STRIDE, -(-part.stop // MARK_STRIDE)) for part in window]
