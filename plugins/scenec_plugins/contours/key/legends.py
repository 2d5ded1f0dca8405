"""Finds a class legend: swatches of colour, each beside a range of values such as "100 - 200" or "(100, 200]"."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from scenec.arrays import Floats
from scenec.contouring.arrays import Bytes, sample_nearest, true_runs
from scenec_plugins.contours.boxes import Box, Text
from scenec_plugins.contours.key.color_key import ColorKey
from scenec_plugins.contours.text.numbers import DECIMAL, decimal_value

_UNIT = r"(?: ?(?:m|ft|feet|'))?"
_PLAIN = r"\d+(?:\.\d+)?(?:e\+?\d+)?"
_RANGES = (
    re.compile(rf"[(\[] ?(-?)({_PLAIN}) ?[,;] ?(-?)({_PLAIN}) ?[)\]]"),
    re.compile(rf"(-?) ?({DECIMAL}){_UNIT} ?(?:-|~|\.\.|to|a|à|bis) ?(-?) ?({DECIMAL}){_UNIT}"),
)
_OPEN_RANGE = re.compile(rf"([<>≤≥])?=? ?(-?)({DECIMAL}){_UNIT} ?(\+|or more|and above)?")
_MIN_CLASSES = 3
_MAX_SWATCH_DISTANCE = 6  # The greatest distance from a label to its swatch, in text heights.
_SAME_COLOR = 6  # The largest difference in a colour channel within a swatch, of 255.


class _LegendClass(NamedTuple):
    low: float
    high: float
    box: Box


def find_legend(pixels: Bytes, texts: Sequence[Text]) -> ColorKey | None:
    """Returns the class legend whose swatches are labelled by ranges such as "100 - 200", or None if there is none."""
    # "500 - 1.000" shows that a full stop separates thousands.
    if any(re.fullmatch(r"[1-9]\d\d\D+1\.\d{3}\D*", text.string) for text in texts):
        texts = [replace(text, string=text.string.replace(".", ",")) for text in texts]
    classes = sorted(filter(None, map(_parse_class, texts)), key=lambda entry: entry[:2])
    classes = _consecutive(classes)
    if len(classes) < _MIN_CLASSES:
        return None
    centres = np.array([entry.box.centre for entry in classes])
    sizes = np.array([entry.box.half_size for entry in classes])
    height = float(np.median(sizes[:, 0]) * 2)
    starts = centres - sizes * (0, 1)
    is_one_column = np.ptp(centres[:, 1]) < 2 * sizes[:, 1].max()
    if is_one_column:
        starts[:, 1] = starts[:, 1].min()
    ends = centres + sizes * (0, 1)
    if is_one_column:
        ends[:, 1] = ends[:, 1].max()
    searches = [(starts, (0, -1)), (ends, (0, 1)), *[(centres, (sign, 0)) for sign in (-1, 1) if not is_one_column]]
    swatches = next(
        (found for at, sign in searches if (found := _swatches(pixels, at, sign, height)) is not None), None
    )
    if swatches is None:
        return None
    edges = _class_edges(classes)
    low = np.minimum(centres - sizes, swatches - height).min(axis=0)
    high = np.maximum(centres + sizes, swatches + height).max(axis=0)
    corners = np.concatenate([entry.box.corners(0.2) for entry in classes])
    paper = np.median(sample_nearest(pixels, corners), axis=0)
    colors = sample_nearest(pixels, swatches).astype(float)
    return ColorKey(colors, (edges[1:] + edges[:-1]) / 2, edges, paper, Box.between(low, high))


def _parse_class(text: Text) -> _LegendClass | None:
    string = text.string.strip()
    if not text.box.is_horizontal:
        return None
    for pattern in _RANGES:
        if match := pattern.fullmatch(string):
            low, high = sorted(decimal_value(match[group + 1]) * (-1 if match[group] else 1) for group in (1, 3))
            return _LegendClass(low, high, text.box) if low < high else None
    match = _OPEN_RANGE.fullmatch(string)
    if not match or not (match[1] or match[4]):
        return None
    value = decimal_value(match[3]) * (-1 if match[2] else 1)
    return _LegendClass(-np.inf, value, text.box) if match[1] in ("<", "≤") else _LegendClass(value, np.inf, text.box)


def _consecutive(classes: list[_LegendClass]) -> list[_LegendClass]:
    """Returns the longest sequence of consecutive legend classes, and fills in any single class that was not read."""
    chains: list[list[_LegendClass]] = []
    for entry in classes:
        before = [chain for chain in chains if chain[-1].high <= entry.low and _is_near(chain[-1].box, entry.box)]
        chains.append([*max(before, key=len, default=[]), entry])
    chain = max(chains, key=len, default=[])
    if len(chain) < _MIN_CLASSES:
        return []
    pitch = np.median([np.hypot(*(a.box.centre - b.box.centre)) for a, b in itertools.pairwise(chain)])
    filled = chain[:1]
    for entry in chain[1:]:
        last = filled[-1]
        is_skipped = entry.low > last.high and round(np.hypot(*(entry.box.centre - last.box.centre)) / pitch) == 2
        if is_skipped:
            between = Box(
                (entry.box.centre + last.box.centre) / 2, entry.box.direction, entry.box.length, entry.box.height
            )
            filled.append(_LegendClass(last.high, entry.low, between))
        filled.append(entry)
    return filled


def _is_near(first: Box, second: Box) -> bool:
    return bool(np.hypot(*(first.centre - second.centre)) < 25 * first.height)


def _swatches(pixels: Bytes, anchors: Floats, direction: tuple[int, int], height: float) -> Floats | None:
    """Returns the position of each legend label's colour swatch, or None if no swatches are found.

    It searches outward from the labels for an offset at which each label has a flat patch of a different colour.
    """
    positions = anchors + np.arange(_MAX_SWATCH_DISTANCE * height)[:, None, None] * direction
    around = max(1, 0.15 * height) * np.array([(-1, -1), (-1, 1), (1, -1), (1, 1), (0, 0)])
    patches = sample_nearest(pixels, positions[:, :, None] + around).astype(int)
    is_flat = np.ptp(patches, axis=2).max(axis=2) <= 2 * _SAME_COLOR
    differs = abs(np.diff(patches[:, :, -1], axis=1)).max(axis=2) > _SAME_COLOR / 2
    runs = true_runs((is_flat.mean(axis=1) > 0.85) & (differs.mean(axis=1) > 0.75))
    return positions[runs[0].sum() // 2] if len(runs) else None


def _class_edges(classes: Sequence[_LegendClass]) -> Floats:
    """Returns the boundary values of a legend's classes, including the lowest and the highest limit.

    Where two classes leave a gap, as 100-199 and 200-299 do, the rounder number is their boundary.
    """

    def digits(value: float) -> int:
        return len(f"{abs(value):.9f}".replace(".", "").strip("0"))

    inner = [min(upper.low, lower.high, key=digits) for lower, upper in itertools.pairwise(classes)]
    first = classes[0].low if np.isfinite(classes[0].low) else 2 * inner[0] - inner[1]
    last = classes[-1].high if np.isfinite(classes[-1].high) else 2 * inner[-1] - inner[-2]
    return np.array([first, *inner, last])
