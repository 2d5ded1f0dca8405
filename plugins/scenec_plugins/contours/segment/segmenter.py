"""Runs the segmentation network over a view, one tile at a time."""

from collections.abc import Callable
from itertools import pairwise, product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scenec_plugins.contours.arrays import Bytes
from scenec_plugins.contours.inference import in_threads, load_network
from scenec_plugins.contours.lines import Lines
from scenec_plugins.contours.segment.ridges import FINE, trace_ridges
from scenec_plugins.contours.segment.strokes import complete_strokes

COARSE = 2  # The number of cells along each side of one sample of the marks.

_WEIGHTS = Path(__file__).with_name("segmenter.onnx")
# Sizes in cells: the largest tile, the context around it, and the multiple that the network's input must have,
# since the network halves it four times
_TILE = (640, 1280)
_MARGIN = 48
_STRIDE = 16

Window = tuple[slice, ...]


class Marks(NamedTuple):
    """The probability of each kind of mark, scaled from 0 to 255, with one sample for every `COARSE` cells."""

    number: Bytes
    water: Bytes
    bold: Bytes
    tick: Bytes
    cliff: Bytes
    """Ground that is so steep that its lines merge or are omitted."""


def segment(cells: Bytes, advance: Callable[[float], None]) -> tuple[Lines, Marks]:
    """Returns the centre lines of the contours, split at the borders of tiles, and the other marks.

    Calls `advance` with progress increments that sum to 1.
    """
    network = load_network(_WEIGHTS)
    marks = np.zeros((len(Marks._fields), *(-(-side // COARSE) for side in cells.shape[:2])), np.uint8)

    def read_tile(core: Window) -> Lines:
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
        lines = trace_ridges(line_odds[0, 0], tuple(slice(FINE * part.start, FINE * part.stop) for part in inner))
        return lines.moved(np.array([part.start for part in window]))

    tiles = list(product(*map(_parts, cells.shape, _TILE)))
    traced = []
    for lines in in_threads(read_tile, tiles):
        traced.append(lines)
        advance(1 / len(tiles))
    return Lines.together(traced), Marks(*marks)


def _parts(length: int, longest: int) -> list[slice]:
    """Divides a length into slices of about equal size, which start at multiples of the stride."""
    count = -(-length // longest)
    starts = [length * number // count // _STRIDE * _STRIDE for number in range(count)]
    return [slice(*ends) for ends in pairwise([*starts, length])]


def _coarse(window: list[slice]) -> list[slice]:
    return [slice(part.start // COARSE, -(-part.stop // COARSE)) for part in window]
