"""Finds the lines of a picture, and mends them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from scenec.errors import InputError
from scenec_plugins.contours.drawing import Drawing, Labels, band_labels, line_labels, shores_of
from scenec_plugins.contours.edges import Area, cropped_area, inside_frame, inside_margin
from scenec_plugins.contours.edits import edited
from scenec_plugins.contours.fragments import Mending
from scenec_plugins.contours.gaps import bridged, ends_of
from scenec_plugins.contours.ink import faintest_ink, find_lines, ink_strength
from scenec_plugins.contours.lettering import lettering, tangles
from scenec_plugins.contours.options import ContourOptions
from scenec_plugins.contours.picks import Pick, on_lines
from scenec_plugins.contours.printed import contour_ink
from scenec_plugins.contours.spots import between_levels
from scenec_plugins.contours.ticks import without_ticks

Strength = NDArray[np.float32]

_MOST_TANGLED = 0.25  # of the ink. Labels and crossings take about a twentieth.
_MOST_BROKEN, _CROWDED = 0.35, 16  # of the lines, where they are fewer than so many pixels apart
_MANY = 50  # bands
_SAMPLE = 1000  # pixels


@dataclass(frozen=True)
class Traced:
    lines: Labels
    strength: Strength
    area: Area
    is_printed: bool
    mending: Mending | None
    """None where every line was whole."""
    hollows: list[tuple[int, int]]
    """A pixel on each ring that had ticks."""

    @cached_property
    def drawing(self) -> Drawing:
        """Not made until it is needed, since the gaps may yet be bridged another way."""
        return Drawing.of(self.strength, self.lines)


def traced(image: Image.Image, picks: list[Pick], options: ContourOptions) -> Traced | None:
    """None where the lines are too dense or broken to be traced one by one."""
    if options.method == "fringes" or (_is_a_sheet(image) and _is_dense_in_the_middle(image, picks, options)):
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
    mending, (lines, hollows) = None, without_ticks(lines)
    if (np.bincount(shores_of(lines, band_labels(lines))[:, 1]) == 1).any():
        letters = (lines > 0) & ((fragments := _cleared(lines, picks, radius)) == 0)
        if printed and np.count_nonzero(letters) > _MOST_TANGLED * np.count_nonzero(lines):
            return None
        heights = {line: pick.height for line, pick in on_lines(picks, fragments, radius)[0].items()}
        lines, bridges = bridged(fragments, ends := ends_of(fragments), covered := covered | letters, heights)
        on_letters = ndimage.maximum_filter(letters, 3)
        letter_ink = np.empty((0, 0), np.float32) if picks else strength * on_letters
        mending = Mending(fragments, ends, covered, lines, bridges, letter_ink)
        strength[on_letters & (lines == 0)] = 0
    area = area or cropped_area(image.size, None)
    found = Traced(edited(line_labels(lines > 0), options.edits), strength, area, bool(printed), mending, hollows)
    return found if _is_a_sheet(image) or not _is_too_crowded(found.drawing, picks, options) else None


def _is_too_crowded(drawing: Drawing, picks: list[Pick], options: ContourOptions) -> bool:
    """Spot heights say little of single lines, so crowded lines are not traced for them even if they are whole."""
    if drawing.bands.max() <= _MANY or drawing.line_spacing >= _CROWDED:
        return False
    is_spotted = 2 * len(between_levels(picks, options.interval)) > len(picks)
    return bool(is_spotted or np.mean(drawing.sides[drawing.point_lines] != 2) > _MOST_BROKEN)


def _is_a_sheet(image: Image.Image) -> bool:
    return image.width * image.height >= 4 * _SAMPLE**2


def _is_dense_in_the_middle(image: Image.Image, picks: list[Pick], options: ContourOptions) -> bool:
    """To find that out by tracing a whole sheet would take many minutes."""
    ends = np.array([(part.start, part.stop) for part in cropped_area(image.size, options.crop)]).T[:, ::-1]
    (left, top), (right, bottom) = (ends.sum(axis=0) // 2 + [[-_SAMPLE // 2], [_SAMPLE // 2]]).clip(*ends)
    try:
        whole = options.model_copy(update={"crop": None, "edits": []})
        found = traced(image.crop((left, top, right, bottom)), [], whole)
    except InputError:  # It is blank there.
        return False
    return not found or _is_too_crowded(found.drawing, picks, options)


def _cleared(lines: Labels, picks: list[Pick], radius: float) -> Labels:
    """Without lettering and tangles. Cutting out a tangle may free a letter that touched a line."""
    lines = np.where(lettering(lines, set(on_lines(picks, lines, radius)[0])), 0, lines)
    lines = line_labels((lines > 0) & ~tangles(lines))
    return np.where(lettering(lines, set(on_lines(picks, lines, radius)[0])), 0, lines)
