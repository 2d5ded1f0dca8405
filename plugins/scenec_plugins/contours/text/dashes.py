"""Distinguishes a minus sign from the end of a contour line that touches its label."""

import re
from dataclasses import replace

import cv2
import numpy as np

from scenec.contouring.arrays import Bytes
from scenec_plugins.contours.boxes import Text
from scenec_plugins.contours.text.numbers import LINE_END
from scenec_plugins.contours.text.ocr import cut_strip

# The strip that is examined ends at the first digit. These sizes are in its pixels.
_DIGIT_HEIGHT = 20
_STRIP = (30, 44)
_LONGEST_MINUS = 30


def with_line_end_marked(pixels: Bytes, text: Text) -> Text:
    """Marks a number's leading dash as the end of a contour line (`LINE_END`) if it is too long for a minus sign."""
    if not re.match(r"-\d", text.string):
        return text
    box = text.box
    size = box.height / _DIGIT_HEIGHT
    first_digit = text.offsets[1] - 0.45 * box.height
    before = replace(box, centre=box.centre + (first_digit - size * _STRIP[1] / 2) * box.direction)
    grey = cv2.cvtColor(cut_strip(pixels, before, _STRIP, (size, size)), cv2.COLOR_RGB2GRAY).astype(np.float32)
    contrast = abs(grey - np.median(grey))
    _, labels, stats, _ = cv2.connectedComponentsWithStats((contrast > 0.35 * contrast.max()).view(np.uint8))
    strokes = labels[_STRIP[0] // 4 : -_STRIP[0] // 4, -_DIGIT_HEIGHT * 3 // 4 : -3]
    lefts = stats[np.unique(strokes[strokes > 0]), cv2.CC_STAT_LEFT]
    is_a_line = len(lefts) == 1 and lefts[0] < _STRIP[1] - _LONGEST_MINUS
    return replace(text, string=LINE_END + text.string[1:]) if is_a_line else text
