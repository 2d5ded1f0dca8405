"""Finds the lines of a picture, and mends them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from scenec.errors import InputError
from scenec_plugins.contours.drawing import Drawing, Labels, band_labels, line_labels, shores_of
from scenec_plugins.contours.edges import Area, cropped_area, inside_frame, inside_margin
from scenec_plugins.contours.edits import edited
from scenec_plugins.contours.fragments import Mending
from scenec_plugins.contours.gaps import bridged
from scenec_plugins.contours.ink import faintest_ink, find_lines, ink_strength
from scenec_plugins.contours.lettering import lettering, tangles
from scenec_plugins.contours.options import ContourOptions, Edit
from scenec_plugins.contours.picks import Pick, on_lines
from scenec_plugins.contours.printed import contour_ink
from scenec_plugins.contours.spots import between_levels

Strength = NDArray[np.float32]

_MOST_TANGLED = 0.25  # of the ink. Labels and crossings take about a twentieth.
_MOST_BROKEN, _CROWDED = 0.35, 16  # of the lines, where they are fewer than so many pixels apart
_MANY = 50  # bands
_SAMPLE = 1000  # pixels


class Traced(NamedTuple):
    drawing: Drawing
    strength: Strength
    area: Area
    is_printed: bool
    mending: Mending | None
    """None where every line was whole."""


def traced(image: Image.Image, picks: list[Pick], options: ContourOptions) -> Traced | None:
    """None where the lines are too dense or broken to be traced one by one."""
    if options.method == "fringes" or _is_dense_in_the_middle(image, options):
        return None
    radius = options.search_radius
    windows = [pick.surroundings(radius) for pick in picks]
    printed = None if options.paper and not options.ink else contour_ink(image, windows, options.ink)
    strength, covered = printed or (ink_strength(image, options.paper), np.zeros(image.size[::-1], bool))
    lines, area = find_lines(strength, faintest := 0.2 if printed else faintest_ink(strength, windows)), None
    if options.crop:
        area = cropped_area(image.size, options.crop)
    elif picks and not printed and not (area := inside_frame(lines, picks, radius)):
        area = inside_margin(lines, clicked) if (clicked := on_lines(picks, lines, radius)[0]) else None
    if area:
        lines = find_lines(strength := area.continued(strength), faintest)
    mending = None
    if (np.bincount(shores_of(lines, band_labels(lines))[:, 1]) == 1).any():
        letters = (lines > 0) & ((fragments := _cleared(lines, picks, radius)) == 0)
        if printed and np.count_nonzero(letters) > _MOST_TANGLED * np.count_nonzero(lines):
            return None
        heights = {line: pick.height for line, pick in on_lines(picks, fragments, radius)[0].items()}
        lines, bridges = bridged(fragments, covered := covered | letters, heights)
        on_letters = ndimage.maximum_filter(letters, 3)
        letter_ink = np.empty((0, 0), np.float32) if picks else strength * on_letters
        mending = Mending(fragments, covered, lines, bridges, letter_ink)
        strength[on_letters & (lines == 0)] = 0
    drawing = drawing_of(strength, lines, options.edits)
    is_broken = len(drawing.points) and np.mean(drawing.sides[drawing.point_lines] != 2) > _MOST_BROKEN
    is_spotted = 2 * len(between_levels(picks, options.interval)) > len(picks)
    if (is_broken or is_spotted) and drawing.bands.max() > _MANY and drawing.line_spacing < _CROWDED:
        return None
    return Traced(drawing, strength, area or cropped_area(image.size, None), bool(printed), mending)


def drawing_of(strength: Strength, lines: Labels, edits: Sequence[Edit]) -> Drawing:
    return Drawing.of(strength, edited(line_labels(lines > 0), edits))


def _is_dense_in_the_middle(image: Image.Image, options: ContourOptions) -> bool:
    """To find that out by tracing a whole sheet would take many minutes."""
    if image.width * image.height < 4 * _SAMPLE**2:
        return False
    ends = np.array([(part.start, part.stop) for part in cropped_area(image.size, options.crop)]).T[:, ::-1]
    (left, top), (right, bottom) = (ends.sum(axis=0) // 2 + [[-_SAMPLE // 2], [_SAMPLE // 2]]).clip(*ends)
    try:
        whole = options.model_copy(update={"crop": None, "edits": []})
        return not traced(image.crop((left, top, right, bottom)), [], whole)
    except InputError:  # It is blank there.
        return False


def _cleared(lines: Labels, picks: list[Pick], radius: float) -> Labels:
    """Without lettering and tangles. Cutting out a tangle may free a letter that touched a line."""
    lines = np.where(lettering(lines, set(on_lines(picks, lines, radius)[0])), 0, lines)
    lines = line_labels((lines > 0) & ~tangles(lines))
    return np.where(lettering(lines, set(on_lines(picks, lines, radius)[0])), 0, lines)
