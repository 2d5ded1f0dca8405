"""What the shapes of lines say of which side is the higher. `scripts/fit_evidence.py` finds the weights."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from scenec.spatial.rotation import Floats
from scenec_plugins.contours.drawing import Drawing
from scenec_plugins.contours.inference import Evidence, Nesting

Numbers = NDArray[np.intp]

_PAIR_WEIGHTS = np.array([0.5, -1.56, 1.41, 0.52, 1.93, -1.08, -0.55, -2.0, 1.11, -0.79, 1.52, -1.32, -0.55, 0.83])
_LINE_WEIGHTS = np.array([0.13, 0.44, 0.04, 0.05, -0.25])
_TURNING_BACK = 3.6

_MOST_SAMPLES = 40_000
_PAST_THE_LINE, _FARTHEST = 5, 120  # pixels


class Features(NamedTuple):
    pairs: Numbers
    """(pairs, 2): lines that face each other over a band."""
    of_pairs: Floats
    """Their weighted sum is the gain if the two have the same one of their bands on top."""
    of_lines: Floats
    """By line. Their weighted sum is the gain if its second band is the higher."""


def evidence_of(drawing: Drawing, nesting: Nesting) -> Evidence:
    pairs, of_pairs, of_lines = features_of(drawing, nesting)
    return Evidence(pairs, of_pairs @ _PAIR_WEIGHTS, of_lines @ _LINE_WEIGHTS, _TURNING_BACK)


def features_of(drawing: Drawing, nesting: Nesting) -> Features:
    """On a slope, a band is about as wide as the next, with parallel sides. A crest is wider, and a saddle flares."""
    seconds, spacing = np.zeros(len(drawing.sides), int), drawing.line_spacing
    seconds[list(nesting.sides)] = [second for _, second in nesting.sides.values()]
    middles, ends = _midway(drawing)
    lines, bands = drawing.lines[ends[..., 0], ends[..., 1]].astype(np.intp), drawing.bands[*middles.T]
    is_used = (seconds[lines] > 0).all(axis=0) & ~np.isin(bands, list(nesting.broken))
    middles, ends, lines, bands = middles[is_used], ends[:, is_used], lines[:, is_used], bands[is_used]
    widths = np.linalg.norm(ends - middles, axis=2).sum(axis=0) + 2
    straightness = np.linalg.norm(ends[0] - ends[1], axis=1) / (widths - 2)
    ratios = np.log(widths / np.array([_width_beyond(drawing, middles, own) for own in ends]))
    least, most = (np.nan_to_num(pick(*ratios)) for pick in (np.fmin, np.fmax))
    sides = np.where(seconds[lines] == bands, 1, -1)

    # Each sample counts for the length that it stands for, in widths of its band.
    shares = _stride(drawing) / widths
    _, firsts, numbers = np.unique(lines.T.astype(np.int64) @ (2**32, 1), return_index=True, return_inverse=True)
    lengths, logs = np.bincount(numbers, shares), np.log(widths / spacing)
    usual, narrowest = (
        [np.bincount(numbers, weights * values) / np.bincount(numbers, weights) for values in (logs, least, most)]
        for weights in (shares, shares**4)
    )
    shore = np.unique(2 * lines + (sides > 0), return_inverse=True)[1].reshape(lines.shape)
    parts = np.sort(lengths / np.bincount(shore.ravel(), np.tile(shares, 2))[shore[:, firsts]], axis=0)
    straight, size = np.bincount(numbers, shares * straightness) / lengths, np.log1p(lengths)
    shapes = [np.ones(len(size)), straight, *usual, *narrowest]
    is_alone = np.bincount(drawing.shores[:, 0])[bands[firsts]] == 2
    of_pairs = np.column_stack(
        [*(size * shape for shape in shapes), shapes[0], straight, *parts, size**2, np.sqrt(size)]
    )
    of_pairs *= (sides[:, firsts].prod(axis=0) * ~is_alone)[:, None]
    return Features(
        lines[:, firsts].T,
        of_pairs,
        _of_lines(drawing, nesting, lines, sides * np.nan_to_num(ratios) * shares, spacing),
    )


def _of_lines(drawing: Drawing, nesting: Nesting, lines: Numbers, widening: Floats, spacing: float) -> Floats:
    """Rings are mostly hills, and large ones nearly always."""
    count = len(drawing.sides)
    is_ring, size = np.isin(np.arange(count), list(nesting.rings)), np.bincount(drawing.point_lines, minlength=count)
    size, wider = np.log1p(size / spacing), np.bincount(lines.ravel(), widening.ravel(), count)
    return np.column_stack([is_ring, is_ring * size, ~is_ring, ~is_ring * size, np.arcsinh(wider)])


def _stride(drawing: Drawing) -> int:
    return max(2, len(drawing.points) // _MOST_SAMPLES)


def _midway(drawing: Drawing) -> tuple[Numbers, Numbers]:
    """Pixels that lie midway between two lines, and (2, pixels) the nearest on each, the lower number first."""
    nearest = ndimage.distance_transform_edt(drawing.lines == 0, return_distances=False, return_indices=True)
    owners, stride, found = drawing.lines[*nearest], _stride(drawing), []
    for step, (one, other) in (
        ((1, 0), (np.s_[:-1, ::stride], np.s_[1:, ::stride])),
        ((0, 1), (np.s_[::stride, :-1], np.s_[::stride, 1:])),
    ):
        at = np.argwhere((owners[one] != owners[other]) & (drawing.bands[one] > 0)) * np.where(step, 1, stride)
        found.append([at, nearest[:, *at.T].T, nearest[:, *(at + step).T].T])
    middles, *ends = np.concatenate(found, axis=1)
    return middles, np.where((owners[*ends[0].T] < owners[*ends[1].T])[:, None], ends, ends[::-1])


def _width_beyond(drawing: Drawing, middles: Numbers, ends: Numbers) -> Floats:
    """Of the next band, straight on. NaN where the picture ends first."""
    ways, last = (ends - middles) / np.linalg.norm(ends - middles, axis=1)[:, None], np.subtract(drawing.bands.shape, 1)
    widths, going = np.full(len(ends), float(_FARTHEST)), np.arange(len(ends))
    bands = drawing.bands[*np.rint(ends + _PAST_THE_LINE * ways).astype(int).clip(0, last).T]
    for distance in range(_PAST_THE_LINE, _FARTHEST):
        at = np.rint(ends[going] + distance * ways[going]).astype(int)
        is_out = ((at < 0) | (at > last)).any(axis=1)
        has_ended = is_out | (drawing.bands[*at.clip(0, last).T] != bands[going])
        widths[going[has_ended]] = np.where(is_out[has_ended], np.nan, distance)
        going = going[~has_ended]
    return widths
