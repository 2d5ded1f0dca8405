"""Finds scale bars, and the notes that relate a length on paper to a distance on the ground."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from scenec.contouring.arrays import Bytes, Mask, true_runs
from scenec.units import METRES
from scenec_plugins.contours.boxes import Box, Text
from scenec_plugins.contours.text.notes import UNIT, parse_unit
from scenec_plugins.contours.text.numbers import DECIMAL, decimal_value, may_be_thousands
from scenec_plugins.contours.text.ticks import Ticks

INCH = 0.0254
"""The length of an inch in metres."""

_OTHER_UNITS = {r"nautical miles?|nmi": 1852.0, r"mi|miles?|millas?": 1609.344, r"yds?|yards?": 0.9144}
_DISTANCE_UNIT = rf"(?:(?<![^\W\d])(?:{'|'.join(_OTHER_UNITS)})\b|{UNIT})"
_DISTANCE = re.compile(rf"(?:0 +)?({DECIMAL}) ?({_DISTANCE_UNIT})\.?", re.IGNORECASE)
_SCALE_WORD = r"\b(?:scale?|escala|[eé]chelle|ma(?:ss|ß)stab|schaal|esc)\W{0,3}"
_RATIO = re.compile(
    rf"(?:({_SCALE_WORD})|^)[1Il] ?([:/]) ?(\d{{1,3}}(?:[,. ]\d{{3}})+|\d+)(?![\d'\"@a-z]|[.,]\d| ?(?:@|at |mil|k\b))",
    re.IGNORECASE,
)
_EQUIVALENCE = re.compile(
    rf"(?:{_SCALE_WORD}|^)[1Il] ?(cm|\"|'{{0,2}}|in\.?|inch) ?(?:=|equals) ?({DECIMAL}) ?({_DISTANCE_UNIT}|')",
    re.IGNORECASE,
)
_CONTRAST = 40  # of 255
# Lengths, as multiples of the height of the bar's text
_LENGTHS = (2.5, 70)
_MAX_GAP = 2.2


class ScaleBar(NamedTuple):
    """Represents a scale bar that was found on a map."""

    pixel_size: float
    """The size of a pixel on the ground, in metres."""
    box: Box
    """The part of the image that the bar and its numbers occupy."""


class PaperScale(NamedTuple):
    """Represents a scale note on a map, such as "1:100" or "1 cm = 100 m"."""

    ratio: float
    """The distance on the ground that one unit of length on paper represents."""
    paper_unit: float | None
    """The length in metres of the paper unit in the note (a centimetre or an inch), or None for a plain ratio."""


class _Stroke(NamedTuple):
    """Locates a horizontal stroke or a filled bar in the image."""

    top: int
    bottom: int
    left: int
    right: int


def read_paper_scale(texts: Sequence[Text]) -> PaperScale | None:
    """Returns the scale that a map's notes state, or None if they state no scale or several different ones."""
    found = set()
    for string in (text.string.strip() for text in texts if text.confidence > 0.8):
        if re.search(r"(?i)\bvert", string):  # A vertical scale belongs to a cross-section.
            continue
        if match := _EQUIVALENCE.search(string):
            unit = 0.01 if match[1].lower() == "cm" else INCH
            found.add(PaperScale(_parse_distance(match[2]) * _metres_in(match[3]) / unit, unit))
        elif (match := _RATIO.search(string)) and (match[1] or (match[2] == ":" and match.end() == len(string))):
            ratio = int(re.sub(r"\D", "", match[3]))
            if ratio >= (10 if match[1] else 100):
                found.add(PaperScale(ratio, None))
    ratios = [scale.ratio for scale in found]
    return max(found, key=lambda scale: scale.paper_unit or 0) if found and max(ratios) < 1.02 * min(ratios) else None


def find_scale_bars(
    pixels: Bytes, texts: Sequence[Text], rows: Sequence[Ticks], paper_scale: PaperScale | None
) -> list[ScaleBar]:
    """Returns a map's scale bars, whether they are labelled with a row of numbers or with a single distance."""
    bars: list[ScaleBar] = []
    for ticks in rows:
        if not any(bar.box.contains(ticks.numbers[-1].box.centre) for bar in bars):
            bars += _graduated_bar(pixels, ticks, texts, paper_scale)
    graduated = list(bars)
    for text in texts:
        if text.box.is_horizontal and not any(bar.box.contains(text.box.centre, 0.3) for bar in graduated):
            bars += _plain_bar(pixels, text)
    return bars


def _graduated_bar(
    pixels: Bytes, ticks: Ticks, texts: Sequence[Text], paper_scale: PaperScale | None
) -> Iterator[ScaleBar]:
    """Yields the scale bar that a row of numbers labels, if there is one."""
    if ticks.axis != 1 or not ticks.is_linear or ticks.values[0] < 0 or ticks.slope <= 0:
        return
    # Any two numbers make a row, so they need a zero or a note that the bar is a ruler.
    if len(ticks.values) == 2 and ticks.values[0] and not (paper_scale and paper_scale.paper_unit):
        return
    if 1000 * ticks.values[-1] in ticks.numbers[-1].readings:
        ticks = ticks._replace(values=1000 * ticks.values)
    height = ticks.height
    slope = ticks.slope
    zero = float(np.mean(ticks.positions - ticks.values / slope))
    last = zero + ticks.values[-1] / slope
    top, bottom = ticks.span
    numbers = Box.between(np.array([top, zero]), np.array([bottom, last]))
    # The labels of a curled page or a hand-drawn bar are not exactly over the ends.
    rules = [
        rule
        for rule in _strokes_near(pixels, numbers, height)[0]
        if rule.left < zero + 0.1 * (last - zero) + height and rule.right > last - 0.1 * (last - zero) - 2 * height
    ]
    if not rules:
        return
    rule = rules[0]
    box = Box.between(
        np.array([min(top, rule.top), min(zero, rule.left) - 2 * height]),
        np.array([max(bottom, rule.bottom), max(last, rule.right) + 3 * height]),
    )
    if _has_upright_axis(pixels, rule, height):
        return
    length = last - zero
    if len(ticks.values) == 2 and abs(rule.right - rule.left - length) < ticks.numbers[-1].box.length + 2 * height:
        length = rule.right - rule.left - 1
    metres = _unit_near(numbers, box, texts, ticks)
    if not metres and paper_scale and paper_scale.paper_unit and ticks.values[-1] <= 10:
        metres = paper_scale.paper_unit * paper_scale.ratio  # The bar is a ruler, in the note's unit of paper.
    if metres:
        yield ScaleBar(metres * ticks.values[-1] / length, box)


def _unit_near(numbers: Box, bar: Box, texts: Sequence[Text], ticks: Ticks) -> float | None:
    """Returns the length in metres of the unit that is printed nearest to a scale bar's numbers, or None."""
    height = ticks.height
    found = []
    for text in texts:
        gaps = abs(text.box.centre - bar.centre) - text.box.half_size - bar.half_size
        match = re.search(_DISTANCE_UNIT, text.string, re.IGNORECASE)
        is_note = re.search(r"(?i)interval|contour|=|elev|depth", text.string)
        if match and not is_note and gaps[0] < 1.5 * height and gaps[1] < 2 * height:
            metres = _metres_in(match[0])
            # In "0 250 500 1 km", the unit belongs only to the last number, which is not on the others' scale.
            if value_match := re.search(rf"({DECIMAL}) ?$", text.string[: match.start()]):
                position = text.part(*value_match.span(1)).box.centre[1]
                expected = ticks.values[-1] + ticks.slope * (position - ticks.positions[-1])
                ratio = _parse_distance(value_match[1]) / expected if expected > 0 else 0
                metres *= next((factor for factor in (1, 0.001) if abs(ratio / factor - 1) < 0.25), 0)
            found.append((abs(text.box.centre - numbers.centre)[0], metres))
    return min(found)[1] if found else None


def _plain_bar(pixels: Bytes, text: Text) -> Iterator[ScaleBar]:
    """Yields the scale bar that is labelled with only its total length, as on most web maps, if there is one."""
    match = _DISTANCE.fullmatch(text.string.strip(" -_|[]"))
    if not match or text.confidence < 0.7:
        return
    value = _parse_distance(match[1])
    if not value or f"{value:e}"[:4].rstrip("0.") not in ("1", "1.5", "2", "2.5", "3", "4", "5", "6", "8"):
        return
    height = text.box.height
    rules, ink, corner = _strokes_near(pixels, text.box, height)
    for rule in rules[:1]:
        top, bottom, left, right = np.subtract(rule, corner.repeat(2))
        reach = max(2, round(0.25 * height))
        above, below = (np.asarray(ink[max(0, row) : row + reach].all(axis=0)) for row in (top - reach, bottom))
        is_beside = abs(text.box.centre[0] - (rule.top + rule.bottom) / 2) < height / 3
        label_side = above | below if is_beside else above if text.box.centre[0] < rule.top else below
        ticks = true_runs(label_side[max(0, left - 1) : right + 1]).mean(axis=1)
        # A line may carry two scales, each with its ticks on the side of its own label.
        has_ticks = len(ticks) > 1 and np.ptp(ticks) > (right - left) / 4
        has_ends = all((above | below)[max(0, end - 3) : end + 3].any() for end in (left, right))
        tall = round(2.5 * height)
        is_frame = any(
            ink[max(0, row) : row + tall, max(0, left - 1) : right + 1].all(axis=0).any()
            for row in (top - tall, bottom)
        )
        if is_frame:
            return
        is_height_unit = parse_unit(match[2]) in ("m", "ft")
        if has_ticks or has_ends or bottom - top > reach or is_beside or not is_height_unit:
            if is_height_unit and not _is_on_blank_paper(ink, (top, bottom, left, right), reach):
                return
            length = float(np.ptp(ticks)) if has_ticks else right - left - 1
            low = np.minimum(text.box.centre - text.box.half_size, (rule.top, rule.left - 2 * height))
            high = np.maximum(text.box.centre + text.box.half_size, (rule.bottom, rule.right))
            yield ScaleBar(value * _metres_in(match[2]) / length, Box.between(low, high))


def _is_on_blank_paper(ink: Mask, rule: tuple[int, int, int, int], reach: int) -> bool:
    """Tests whether the paper just above and below a candidate scale bar is mostly blank.

    This rejects a road or a contour beside a printed height, since many other strokes touch those.
    """
    top, bottom, left, right = rule
    beside = np.vstack([ink[max(0, top - reach - 1) : max(0, top - 1)], ink[bottom + 1 : bottom + reach + 1]])
    return bool(beside[:, left:right].mean() < 0.2)


def _strokes_near(pixels: Bytes, box: Box, height: float) -> tuple[list[_Stroke], Mask, np.ndarray]:
    """Returns the horizontal strokes near a box, with the nearest first.

    Also returns the ink mask of the window that was searched, and the position of that window's corner.
    """
    reach = box.half_size + height * np.array([_MAX_GAP + 1.5, _LENGTHS[1]])
    corner = (box.centre - reach).astype(int).clip(0)
    stop = (box.centre + reach).astype(int) + 1
    grey = pixels[corner[0] : stop[0], corner[1] : stop[1]].min(axis=2)
    low, high = ((box.centre + sign * box.half_size).astype(int).clip(0) - corner for sign in (-1, 1))
    behind = grey[low[0] : high[0] + 1, low[1] : high[1] + 1]
    if not behind.size:
        return [], np.zeros(grey.shape, bool), corner
    is_dark_text = np.median(behind) > np.mean(behind)
    size = 2 * round(0.8 * height) + 1
    operation = cv2.MORPH_BLACKHAT if is_dark_text else cv2.MORPH_TOPHAT
    contrast = cv2.morphologyEx(grey, operation, np.ones((size, size), np.uint8))
    ink = contrast > max(_CONTRAST, 0.35 * contrast[low[0] : high[0] + 1, low[1] : high[1] + 1].max())
    # A scan may slope a little, so a stroke is followed in short runs that overlap.
    runs = cv2.morphologyEx(ink.view(np.uint8), cv2.MORPH_OPEN, np.ones((1, 2 * round(0.9 * height) + 1), np.uint8))
    rules = []
    for left, top, width, thickness, _ in cv2.connectedComponentsWithStats(runs)[2][1:].tolist():
        gaps = np.maximum((top - high[0], left - high[1]), (low[0] - top - thickness, low[1] - left - width)).clip(0)
        is_inside_window = top > 0 and top + thickness < len(grey) and width < grey.shape[1] - 2
        is_bar = width > _LENGTHS[0] * height and thickness < max(1.6 * height, 0.06 * width)
        if is_inside_window and is_bar and gaps.max() < _MAX_GAP * height:
            edges = np.array([top, top + thickness, left, left + width]) + corner.repeat(2)
            rules.append((gaps.sum(), _Stroke(*edges.tolist())))
    return [rule for _, rule in sorted(rules)], ink, corner


def _has_upright_axis(pixels: Bytes, rule: _Stroke, height: float) -> bool:
    """Tests whether a long vertical line rises from a candidate scale bar's left end, as from a plot's x axis."""
    rows = np.s_[max(0, rule.top - round(4 * height)) : rule.top]
    window = pixels[rows, max(0, rule.left - 4) : rule.left + round(1.5 * height)].astype(int)
    is_edge = abs(np.diff(window, axis=1)).max(axis=2, initial=0) > _CONTRAST
    return bool(is_edge.size and is_edge.mean(axis=0).max() > 0.9)


def _parse_distance(digits: str) -> float:
    """Parses a distance on a scale bar. "1.000" means a thousand, since no scale has three decimal places."""
    return decimal_value(digits) * (1000 if may_be_thousands(digits) else 1)


def _metres_in(word: str) -> float:
    other = (metres for spelling, metres in _OTHER_UNITS.items() if re.fullmatch(spelling, word, re.IGNORECASE))
    return next(other, None) or METRES[parse_unit(word) or "m"]
