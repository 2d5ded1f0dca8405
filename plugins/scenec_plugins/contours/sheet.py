"""Reads everything on a map that does not depend on the user's picks, edits or choice of ink."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from scenec.contouring import LineSet
from scenec.contouring.arrays import Bytes
from scenec_plugins.contours.boxes import Box, Text
from scenec_plugins.contours.key.bars import find_color_bar
from scenec_plugins.contours.key.color_key import ColorKey
from scenec_plugins.contours.key.fills import Fills, read_fills
from scenec_plugins.contours.key.legends import find_legend
from scenec_plugins.contours.options import ContourOptions
from scenec_plugins.contours.page.loading import Page
from scenec_plugins.contours.scale.bars import PaperScale, ScaleBar, find_scale_bars, read_paper_scale
from scenec_plugins.contours.segment import segmenter
from scenec_plugins.contours.segment.segmenter import Marks
from scenec_plugins.contours.text.lettering import read_lettering, read_marked_numbers
from scenec_plugins.contours.text.notes import Notes, read_notes
from scenec_plugins.contours.text.numbers import Number
from scenec_plugins.contours.text.ticks import Ticks, find_ticks
from scenec_plugins.contours.view import View, flatten_alpha, standard_view


@dataclass(frozen=True)
class Sheet:
    """Stores the contour fragments, symbols, text, colour key and scale that were detected on a map image.

    Lines and marks are in the pixels (cells) of the downscaled `view`, and text is in the pixels of the full image.
    """

    view: View
    lines: LineSet
    """The segmenter's fragments of contour line, before any are joined or removed."""
    marks: Marks
    texts: list[Text] = field(default_factory=list)
    numbers: list[Number] = field(default_factory=list)
    """The numbers that may be heights. This excludes the numbers of colour keys, scale bars and notes."""
    tick_rows: list[Ticks] = field(default_factory=list)
    """The rows and columns of numbers that may be axes."""
    notes: Notes = field(default_factory=Notes)
    key: ColorKey | None = None
    fills: Fills | None = None
    scale_bars: list[ScaleBar] = field(default_factory=list)
    paper_scale: PaperScale | None = None

    @property
    def furniture(self) -> list[Box]:
        """The boxes of the map's colour key, scale bars and notes."""
        boxes = [bar.box for bar in self.scale_bars] + [text.box for text in self.notes.texts]
        return boxes + ([self.key.box] if self.key else [])


def read_sheet(page: Page, options: ContourOptions, advance: Callable[[float], None], *, needs_text: bool) -> Sheet:
    """Finds the lines, text, colour key and scale bars on a map. Calls `advance` with increments that sum to 1.

    Without `needs_text`, the text is read only if the map has labels with which the picks can be checked.
    """
    image = page.picture.image
    view = standard_view(image, options.crop, options.paper)
    lines, marks = segmenter.segment(view.cells, lambda fraction: advance(fraction / 2))
    pixels = view.cells if view.is_whole_image else np.asarray(flatten_alpha(image, options.paper))
    marked = read_marked_numbers(pixels, view, marks.number)
    if not needs_text and sum(len(text.string) > 1 for text in marked.values() if text) < 2:
        advance(1 / 2)
        return Sheet(view, lines, marks)

    texts, numbers = read_lettering(pixels, marked, page.texts)
    rows = find_ticks(numbers)
    key, fills = _find_key(pixels, texts, rows, options)
    rows = [ticks for ticks in rows if not (key and key.box.contains(ticks.numbers[1].box.centre, 0.02))]
    paper_scale = read_paper_scale(texts)
    notes = read_notes(texts, key.box if key else None)
    bars = find_scale_bars(pixels, [text for text in texts if text not in notes.texts], rows, paper_scale)
    sheet = Sheet(view, lines, marks, texts, [], [], notes, key, fills, bars, paper_scale)
    furniture = sheet.furniture
    sheet.numbers.extend(number for number in numbers if not any(box.contains(number.box.centre) for box in furniture))
    sheet.tick_rows.extend(ticks for ticks in rows if ticks.numbers[1] in sheet.numbers)
    advance(1 / 2)
    return sheet


def _find_key(
    pixels: Bytes, texts: list[Text], rows: list[Ticks], options: ContourOptions
) -> tuple[ColorKey | None, Fills | None]:
    """Returns the colour key that matches the largest area of the map, and the values that it gives to that area.

    If no key matches a filled area, it returns the first key, which may describe the colours of the lines.
    """
    keys = list(filter(None, [find_legend(pixels, texts)]))
    for ticks in rows:
        if not any(key.box.contains(ticks.numbers[1].box.centre) for key in keys):
            keys += filter(None, [find_color_bar(pixels, ticks, texts)])
    lettering = [text.box for text in texts if text.confidence > 0.9 and len(text.string) > 1]
    found = [fills for key in keys if (fills := read_fills(pixels, options.crop, key, lettering))]
    best = max(found, key=lambda fills: np.count_nonzero(fills.is_matched), default=None)
    return best.key if best else next(iter(keys), None), best
