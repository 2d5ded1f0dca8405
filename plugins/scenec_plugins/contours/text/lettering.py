"""Gathers all the text of a map from the text detector, the segmenter's number marks and a PDF's text layer."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from scenec.arrays import Floats
from scenec.contouring.arrays import Bytes, Mask
from scenec.stages import in_threads
from scenec_plugins.contours.boxes import Box, Text
from scenec_plugins.contours.segment.segmenter import MARK_STRIDE
from scenec_plugins.contours.text.dashes import with_line_end_marked
from scenec_plugins.contours.text.digits import read_digits
from scenec_plugins.contours.text.numbers import DECIMAL, Number, merge_readings, readings_in
from scenec_plugins.contours.text.ocr import detect_text, recognise
from scenec_plugins.contours.view import View

_HORIZONTAL = np.array([0.0, 1.0])
# The detector sees a small image enlarged toward the first number of pixels, and a large one reduced to the second.
_DETECTED_PIXELS = (2.2e6, 10e6)
_MAX_ZOOM = 2
_COARSE_ZOOM = 0.4  # Large text breaks up at the first zoom, so the detector runs again at this fraction of it.
_MAX_TEXT_HEIGHT = 0.1  # The detector mistakes some terrain for giant letters. This is a fraction of the image's size.
_MAX_BOXES = 600  # Recognising one takes about 30 ms.
_CONFIDENT = 0.9
# The probability that a confident reading of a number is correct
_RELIABILITY = 0.95
_DIGIT_RELIABILITY = 0.9  # The digit reader also reads letters as digits.
# The segmenter's number marks
_MARK_THRESHOLD = 115  # of 255
_MARKED_HEIGHT = 0.6  # The height of a mark, relative to its number's.
_MIN_MARK = 8  # samples
_MAX_MARKS = 1500


class Lettering(NamedTuple):
    """Stores the lines of text and the numbers on a map, positioned in the image's pixels."""

    texts: list[Text]
    numbers: list[Number]


def read_marked_numbers(pixels: Bytes, view: View, marks: Bytes) -> dict[Box, Text | None]:
    """Finds the numbers in the neural network's probability map `marks`, and reads each with the digit recogniser.

    Returns the text for each number's box, or None where it is illegible.
    """
    blobs, _ = ndimage.label(marks > _MARK_THRESHOLD)
    windows = ndimage.find_objects(blobs)
    sizes = np.bincount(blobs[blobs > 0], minlength=1)
    boxes = []
    for blob in np.sort(np.argsort(-sizes, kind="stable")[: min(_MAX_MARKS, np.sum(sizes >= _MIN_MARK))]):
        window = windows[blob - 1]
        cells = (np.argwhere(blobs[window] == blob) + [part.start + 0.5 for part in window]) * MARK_STRIDE - 0.5
        variances, axes = np.linalg.eigh(np.cov(cells.T, bias=True) + np.eye(2) * MARK_STRIDE**2 / 12)
        thickness, length = np.sqrt(12 * variances) * view.scale
        direction = axes[:, 1] * (1 if axes[1, 1] >= 0 else -1)
        boxes.append(Box(view.to_pixels(cells.mean(axis=0)), direction, length, thickness / _MARKED_HEIGHT))
    return dict(zip(boxes, in_threads(lambda box: read_digits(pixels, box), boxes), strict=True))


def read_lettering(pixels: Bytes, marked: dict[Box, Text | None], embedded: Sequence[Text]) -> Lettering:
    """Reads all the text and the numbers in a map image, combining text recognition with a PDF's text layer.

    `marked` has the numbers that `read_marked_numbers` has already read, and `embedded` is the text layer.
    """
    boxes = _uncovered(_detected_boxes(pixels), embedded)[:_MAX_BOXES]
    found = _read_both_ways(pixels, boxes)
    confident = [*embedded, *(text for text in found if text.confidence > _CONFIDENT and len(text.string) > 1)]
    # The marks that the digit reader was least able to read come last.
    pending = _uncovered(sorted(marked, key=lambda box: not marked[box]), confident)[: _MAX_BOXES // 3]
    found += _read_both_ways(pixels, [(result.box if (result := marked[box]) else box) for box in pending])
    texts = _without_duplicates([*embedded, *(with_line_end_marked(pixels, text) for text in found)])

    # The digit reader gives a second opinion on everything that may be a single number.
    others = list(filter(_is_not_one_number, texts))
    digits = [text for box in _uncovered(list(marked), others) if (text := marked[box])]
    unmarked = _uncovered([text.box for text in texts if any(map(str.isdigit, text.string))], digits + others)
    digits += filter(None, in_threads(lambda box: read_digits(pixels, box), unmarked))
    readings = [reading for text in embedded for reading in readings_in(text, confuses_dashes=False)]
    readings += [reading for text in texts if text not in embedded for reading in readings_in(text, _RELIABILITY)]
    readings += [reading for text in digits for reading in readings_in(text, _DIGIT_RELIABILITY, confuses_dashes=False)]
    return Lettering(texts, merge_readings(readings))


def _is_not_one_number(text: Text) -> bool:
    is_legible = text.confidence > _CONFIDENT and len(text.string) > 3
    return text.is_wording or (is_legible and ("°" in text.string or len(re.findall(DECIMAL, text.string)) > 1))


def _detected_boxes(pixels: Bytes) -> list[Box]:
    """Returns the boxes of text that are detected at two image scales.

    Horizontal boxes come first, since the map's notes are among them.
    """
    count = pixels.shape[0] * pixels.shape[1]
    usual, most = _DETECTED_PIXELS
    zoom = min(_MAX_ZOOM, math.sqrt(min(most, max(usual, math.sqrt(usual * count))) / count))
    boxes = detect_text(pixels, zoom)
    centres = np.array([box.centre for box in boxes]).reshape(-1, 2)
    for box in detect_text(pixels, zoom * _COARSE_ZOOM):
        within = np.flatnonzero(box.contains(centres))
        if len(within) != 1 or boxes[within[0]].length < box.length - box.height:
            boxes.append(box)
    boxes = [box for box in boxes if box.height < _MAX_TEXT_HEIGHT * max(pixels.shape)]
    lines = [box for box in boxes if not _is_short(box)]
    boxes = lines + [box.rotated(_direction_near(box, lines)) for box in boxes if _is_short(box)]
    return sorted(boxes, key=lambda box: (not box.is_horizontal, -box.length / box.height))


def _direction_near(box: Box, lines: Sequence[Box]) -> Floats:
    """Returns the reading direction for a text box that is too short for its shape to show the direction.

    This is the direction of a line of text that the box continues, or else horizontal.
    """
    for line in lines:
        if line.length > 3 * line.height and replace(line, length=line.length + 5 * line.height).contains(box.centre):
            return line.direction
    return _HORIZONTAL


def _is_short(box: Box) -> bool:
    is_upright = abs(box.direction[0]) > _CONFIDENT
    return box.length < (2 if is_upright else 1.25) * box.height


def _read_both_ways(pixels: Bytes, boxes: Sequence[Box]) -> list[Text]:
    """Recognises the text in each box, and tries it upside down too unless the first result is clearly correct."""
    texts = recognise(pixels, boxes)
    uncertain = [index for index, text in enumerate(texts) if _may_be_inverted(text)]
    again = recognise(pixels, [boxes[index].rotated(-boxes[index].direction) for index in uncertain])
    for index, text in zip(uncertain, again, strict=True):
        # Upright text is the more common, so it wins a tie.
        if _quality(text) > _quality(texts[index]) * (1.2 if boxes[index].is_horizontal else 1):
            texts[index] = text
    return [text for text in texts if text.string.strip()]


def _may_be_inverted(text: Text) -> bool:
    if text.box.is_horizontal and text.box.length < text.box.height:
        return False
    return not (text.is_wording or (text.box.is_horizontal and _quality(text) > _CONFIDENT * len(text.string) > 0))


def _quality(text: Text) -> float:
    """Returns the expected number of correct characters in a text, reduced if it is neither a word nor a number."""
    is_meaningful = text.is_wording or "°" in text.string or any(readings_in(text))
    return text.confidence**3 * len(text.string) * (1 if is_meaningful else 0.4)


def _uncovered(boxes: Sequence[Box], texts: Sequence[Text]) -> list[Box]:
    """Returns the boxes whose centres lie in none of the texts."""
    centres = np.array([box.centre for box in boxes]).reshape(-1, 2)
    is_covered: Mask = np.zeros(len(boxes), bool)
    for text in texts:
        is_covered |= text.box.contains(centres)
    return [box for box, skipped in zip(boxes, is_covered, strict=True) if not skipped]


def _without_duplicates(texts: Sequence[Text]) -> list[Text]:
    """Removes overlapping readings of the same text, and keeps the best one."""
    ordered = sorted(texts, key=lambda text: -_quality(text))
    centres = np.array([text.box.centre for text in ordered]).reshape(-1, 2)
    is_inside = np.array([text.box.contains(centres) for text in ordered]).reshape(len(ordered), len(ordered))
    is_kept = np.ones(len(ordered), bool)
    for index in range(len(ordered)):
        is_kept[index] = not (is_kept[:index] & (is_inside[:index, index] | is_inside[index, :index])).any()
    return [text for text, kept in zip(ordered, is_kept, strict=True) if kept]
