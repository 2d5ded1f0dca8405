"""Finds a colour bar: a strip that is uniform across its width, beside a row or a column of numbers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from scenec.arrays import Floats
from scenec.contouring.arrays import Bytes, Ints, Mask, true_runs
from scenec_plugins.contours.boxes import Box, Text
from scenec_plugins.contours.key.color_key import ColorKey, edges_between
from scenec_plugins.contours.text.ticks import Ticks, fitted_line, scaled_values

# Differences in a colour channel, of 255
_SAME_COLOR = 4
_EDGE_CONTRAST = 14
_MIN_COLOR_RANGE = 45
# Lengths, as multiples of the text height of the bar's numbers
_WIDTHS = (0.35, 9)
_MAX_GAP = 3


class _Strip(NamedTuple):
    """Locates a colour bar, in an image that has been transposed where necessary so that the bar is vertical."""

    left: int
    right: int
    top: int
    bottom: int


def find_color_bar(pixels: Bytes, ticks: Ticks, texts: Sequence[Text]) -> ColorKey | None:
    """Returns the colour bar that a row or column of numbers labels, or None if there is none."""
    image = pixels.swapaxes(0, ticks.axis)
    strip = _find_strip(image, ticks)
    if strip is None:
        return None
    inset = (strip.right - strip.left) // 4
    profile = np.median(image[strip.top : strip.bottom, strip.left + inset : strip.right - inset], axis=1)
    positions = ticks.positions - strip.top + 0.5
    if len(positions) == 2 and max(positions[0], len(profile) - positions[1]) <= 2 * ticks.height:
        # A GIS prints only the minimum and the maximum, and aligns them with the ends of the bar.
        positions = np.array([0, len(profile)])
    elif len(positions) == 2 and not _has_tick_marks(image, strip, ticks):
        return None
    first, last = np.clip(ticks.span, 0, image.shape[1] - 1).astype(int)
    paper = np.median(image[strip.top : strip.bottom, first : last + 1], axis=(0, 1))
    box = _box_around(strip, ticks)
    values = scaled_values(ticks, np.array([strip.top, strip.bottom]), texts)
    if values is None:
        return None

    colors, centres, borders = _entries(profile)
    if len(colors) < 3 or np.ptp(colors, axis=0).max() < _MIN_COLOR_RANGE:
        return None
    marks = centres if borders is None else borders
    if borders is not None or len(colors) < len(profile) / 4:
        positions = _snapped(positions, marks, ticks.height)
    elif ticks.is_linear:
        positions = fitted_line(values, positions, values)
    from scipy.interpolate import make_interp_spline  # It is slow to import, and few maps need it.

    value_at = make_interp_spline(positions, values, k=1)
    order = slice(None, None, 1 if values[-1] > values[0] else -1)
    middles = value_at(centres)[order]
    if borders is None:
        edges = edges_between(middles) if len(colors) < len(profile) / 4 else None
        return ColorKey(colors[order], middles, edges, paper, box)
    colors, borders = _with_pointed_ends(image, strip, colors, borders, paper)
    edges = value_at(borders)[order]
    return ColorKey(colors[order], (edges[1:] + edges[:-1]) / 2, edges, paper, box)


def _has_tick_marks(image: Bytes, strip: _Strip, ticks: Ticks) -> bool:
    """Tests whether a tick mark leads from the colour bar toward each of its numbers."""
    low, high = ticks.span
    gap = np.s_[strip.right : int(low)] if strip.right < low else np.s_[int(high) + 1 : strip.left]
    beside = image[strip.top : strip.bottom, gap].astype(np.int16)
    lengths = _differs(beside, np.median(beside, axis=0)).sum(axis=1)
    rows = np.flatnonzero(lengths > max(1, 0.15 * ticks.height)) + strip.top
    return all(abs(rows - position).min(initial=len(image)) < 0.4 * ticks.height for position in ticks.positions)


def _find_strip(image: Bytes, ticks: Ticks) -> _Strip | None:
    height = ticks.height
    low, high = ticks.span
    reach = (_MAX_GAP + _WIDTHS[1] + 1) * height
    start = int(max(0, low - reach))
    first, last = np.rint(ticks.positions[[0, -1]]).astype(int).clip(0, len(image) - 1)
    if last - first < 2 * height:
        return None
    window = image[first : last + 1 : 1 + (last - first) // 300, start : int(high + reach)].astype(np.int16)
    is_even = np.mean(_differs(window[:, 1:], window[:, :-1]), axis=0) < 0.15
    paper = np.median(window[:, int(max(0, low)) - start : int(high) - start + 1], axis=1, keepdims=True)
    is_paper = np.mean(_differs(window, ndimage.median_filter(paper, (31, 1, 1)), 2 * _EDGE_CONTRAST), axis=0) < 0.5
    candidates = []
    for left, right in np.add(true_runs(is_even), (0, 1)).tolist():
        gap = max(start + left - high, low - start - right)
        is_wide = max(4, _WIDTHS[0] * height) <= right - left <= _WIDTHS[1] * height
        # A strip of the map itself has more of the map beside it, and not blank paper.
        margin = int(height) + 2
        is_apart = is_paper[max(0, left - margin) : left].any() and is_paper[right : right + margin].any()
        if is_wide and is_apart and -height < gap < _MAX_GAP * height and _is_a_bar(window, left, right):
            candidates.append((gap, start + left, start + right))
    if not candidates:
        return None
    gap, left, right = min(candidates)
    # Numbers that are nearer to something else, such as the plot's axis, belong to that and not to the bar.
    others = start + np.flatnonzero(~is_paper)
    gaps = low - others[others < low - 1] if left > low else others[others > high + 1] - high
    if gaps.min(initial=np.inf) < gap - 0.1 * height:
        return None
    return _Strip(left, right, *_bar_ends(image, left, right, first, last))


def _is_a_bar(window: Ints, left: int, right: int) -> bool:
    """Tests whether a range of columns has a straight edge on both sides, and several colours that each span it."""
    inset = (right - left) // 5
    inside = window[:, left + inset : right - inset]
    middle = np.median(inside, axis=1, keepdims=True)
    sides = (window[:, max(0, left - 4) : left + 1], window[:, right - 1 : right + 4])
    has_edges = all(_differs(side, middle).any(axis=1).mean() > 0.7 for side in sides)
    is_unusual = _differs(middle, np.median(middle, axis=0))[:, 0]
    is_uniform = np.mean(_differs(inside, middle), axis=1) < 0.1
    colors, counts = np.unique(middle[is_uniform, 0] // 16, axis=0, return_counts=True)
    is_grey = np.ptp(colors, axis=1).max(initial=0) <= 1
    # Antialiasing makes a few greys between black and white, as on a scale bar.
    is_varied = np.sum(counts > (0.02 * len(window) if is_grey else 0)) >= (4 if is_grey else 3)
    return bool(has_edges and is_varied and is_uniform[is_unusual].sum() > 0.75 * is_unusual.sum())


def _bar_ends(image: Bytes, left: int, right: int, first: int, last: int) -> tuple[int, int]:
    """Returns the first row of a colour bar and the row after its last.

    The bar is followed beyond its outer numbers for as long as it is uniform and has an edge on both sides.
    """
    inset = (right - left) // 5
    inside = image[:, left + inset : right - inset].astype(np.int16)
    centre = np.median(inside, axis=1)[:, None]
    is_bar = np.mean(_differs(inside, centre), axis=1) < 0.25
    for side in (np.s_[max(0, left - 4) : left + 1], np.s_[right - 1 : right + 4]):
        is_bar &= _differs(image[:, side], centre, _SAME_COLOR).any(axis=1)
    is_bar = ndimage.binary_closing(is_bar, np.ones(4))
    is_bar[first + 2 : last - 1] = True
    return next((top, bottom) for top, bottom in true_runs(is_bar).tolist() if top <= (first + last) // 2 < bottom)


def _entries(profile: Floats) -> tuple[Floats, Floats, Floats | None]:
    """Returns the colours along a colour bar, their positions, and their borders if they are adjoining blocks."""
    padded = np.pad(profile, ((1, 1), (0, 0)), "edge")
    runs = true_runs(~_differs(padded[2:], padded[:-2], _SAME_COLOR))
    runs = runs[runs[:, 1] - runs[:, 0] > 1]
    # Compression blurs the ends of a block, so only its middle half has to be flat.
    spreads = [np.ptp(np.quantile(profile[start:stop], (0.25, 0.75), axis=0), axis=0).max() for start, stop in runs]
    runs = (runs[np.array(spreads) <= np.minimum(_SAME_COLOR, (runs[:, 1] - runs[:, 0]) / 8)] + (-1, 1)).clip(
        0, len(profile)
    )
    lengths = runs[:, 1] - runs[:, 0]
    if lengths.sum() < 0.55 * len(profile) or len(runs) < 3:
        # Tick marks and the outline are thin, so a median removes them.
        is_ramp = ~_differs(profile, ndimage.median_filter(profile, (9, 1), mode="mirror"), _EDGE_CONTRAST)
        return profile[is_ramp], np.arange(0.5, len(profile), dtype=float)[is_ramp], None
    colors = np.array([np.median(profile[start:stop], axis=0) for start, stop in runs])
    is_alike = ~_differs(colors[:, None], colors, _SAME_COLOR)
    is_gap = is_alike[is_alike.sum(axis=1).argmax()]
    if is_gap.sum() >= max(3, 0.4 * len(runs)):
        return _separate_entries(profile, runs[is_gap], colors[is_gap][0])
    is_block = lengths > np.quantile(lengths, 0.5, weights=lengths, method="inverted_cdf") / 4
    runs, colors = runs[is_block], colors[is_block]
    # Compression noise may split a block in two.
    is_new = np.append(True, _differs(colors[1:], colors[:-1], _SAME_COLOR - 1))
    runs = np.column_stack([runs[is_new, 0], runs[np.roll(is_new, -1), 1]])
    borders = np.concatenate([runs[:1, 0], (runs[1:, 0] + runs[:-1, 1]) / 2, runs[-1:, 1]])
    return colors[is_new], runs.mean(axis=1), borders


def _separate_entries(profile: Floats, gaps: Ints, background: Floats) -> tuple[Floats, Floats, None]:
    """Returns the colours and the positions of the swatches or coloured lines that lie between gaps in a key."""
    spans = np.concatenate([[0], gaps.ravel(), [len(profile)]]).reshape(-1, 2)
    spans = spans[spans[:, 1] > spans[:, 0]]
    contrast = abs(profile - background).sum(axis=1)
    rows = [(top + bottom) // 2 if bottom - top > 6 else top + contrast[top:bottom].argmax() for top, bottom in spans]
    return profile[rows], spans.mean(axis=1), None


def _snapped(positions: Floats, marks: Floats, height: float) -> Floats:
    """Snaps the positions of a colour bar's labels to `marks`, if most of the labels are near one.

    `marks` are the borders between the bar's blocks of colour, or else the centres of its swatches.
    """
    nearest = marks[abs(positions[:, None] - marks).argmin(axis=1)]
    is_close = abs(nearest - positions) < min(0.5 * height, 0.3 * np.median(np.diff(marks)))
    return np.where(is_close, nearest, positions) if is_close.mean() > 0.7 else positions


def _with_pointed_ends(
    image: Bytes, strip: _Strip, colors: Floats, borders: Floats, paper: Floats
) -> tuple[Floats, Floats]:
    """Adds the colour and the border of each triangular end of a colour bar, which stands for out-of-range values."""
    width = strip.right - strip.left
    for end, outward in ((0, -1), (-1, 1)):
        row = int(strip.top + borders[end] + outward * max(4, 0.3 * width))
        patch = image[max(0, row - 1) : max(0, row + 2), strip.left + width // 2 - 1 : strip.left + width // 2 + 2]
        is_flat = patch.size and np.ptp(patch, axis=(0, 1)).max() <= _SAME_COLOR
        if is_flat and _differs(np.array([paper, colors[end]]), patch[0, 0].astype(float), _SAME_COLOR).all():
            colors = np.insert(colors, len(colors) if end else 0, patch[0, 0], axis=0)
            borders = np.insert(borders, len(borders) if end else 0, 2 * borders[end] - borders[end - outward])
    return colors, borders


def _box_around(strip: _Strip, ticks: Ticks) -> Box:
    low = np.array([strip.top - ticks.height, min(strip.left, ticks.span[0])])
    high = np.array([strip.bottom + ticks.height, max(strip.right, ticks.span[1])])
    return Box.between(*(corner[:: -1 if ticks.axis else 1] for corner in (low, high)))


def _differs(first: Floats | Bytes | Ints, second: Floats | Ints, tolerance: float = _EDGE_CONTRAST) -> Mask:
    return np.asarray(abs(np.subtract(first, second, dtype=np.float32)).max(axis=-1) > tolerance)
