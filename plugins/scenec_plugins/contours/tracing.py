"""Turns the segmenter's fragments into contour lines: removes what is not a contour, and closes the gaps."""

from dataclasses import dataclass, replace

from scenec.errors import InputError
from scenec.scene import Color
from scenec_plugins.contours.boxes import Box
from scenec_plugins.contours.frame.neatline import Frame, find_frame
from scenec_plugins.contours.lines import Lines
from scenec_plugins.contours.masks import box_mask
from scenec_plugins.contours.pieces.gaps import bridged, mended
from scenec_plugins.contours.segment.inks import in_contour_ink
from scenec_plugins.contours.segment.letters import without_letters
from scenec_plugins.contours.segment.rulings import without_rulings
from scenec_plugins.contours.segment.segmenter import COARSE
from scenec_plugins.contours.sheet import Sheet


@dataclass(frozen=True)
class TracedLines:
    """The contour lines of a map, before the user's edits."""

    sheet: Sheet
    frame: Frame
    lines: Lines


def trace_lines(sheet: Sheet, ink: Color | None) -> TracedLines:
    """Returns the lines within the map's frame. With `ink`, lines of other hues are removed."""
    view = sheet.view
    shape = view.cells.shape
    # A small ring is easily read as a zero, so a single character is never removed from the lines.
    plain = [own.box for own in sheet.numbers if own.certainty > 0.5 and own.box.length > 1.1 * own.box.height]
    numbers = list(map(view.box_in_cells, plain))
    wording = [view.box_in_cells(text.box) for text in sheet.texts if text.is_wording]
    lines = require_lines(mended(sheet.lines))
    lines = require_lines(lines.only(~box_mask(map(view.box_in_cells, sheet.furniture), shape)[lines.cells(shape)]))
    lines = require_lines(without_letters(lines, box_mask(numbers + wording, shape, margin=0.15)))
    lines = require_lines(in_contour_ink(lines, view, ink, box_mask(map(_line_through, numbers), shape)))
    lines = require_lines(without_rulings(lines))
    frame = find_frame(view.cells, lines)
    lines = require_lines(lines.only(frame.depths(lines.points) > -0.5))
    is_label = (sheet.marks.number > 127) | box_mask(numbers, shape)[::COARSE, ::COARSE]
    return TracedLines(sheet, frame, require_lines(bridged(lines, frame, shape, is_label)))


def require_lines(lines: Lines) -> Lines:
    """Returns the lines, or raises an error if there are none."""
    if not len(lines.sizes):
        raise InputError("shows no contour lines; if its shades are heights, give `type: dem`")
    return lines


def _line_through(label: Box) -> Box:
    """Returns the thin box in which a label's own line runs on from both of its ends."""
    return replace(label, length=label.length + 6 * label.height, height=0.6 * label.height)
