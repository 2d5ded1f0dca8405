"""Steps 1 to 3, which need no heights: from a picture to linked pieces of contour."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image

from scenec.errors import InputError
from scenec.spatial.rotation import Floats
from scenec_plugins.contours.arrays import Bytes, Mask, at_places
from scenec_plugins.contours.frame.neatline import Frame, find_frame
from scenec_plugins.contours.frame.view import View, standard_view
from scenec_plugins.contours.lines import Lines
from scenec_plugins.contours.options import ContourOptions
from scenec_plugins.contours.pieces.edits import edited
from scenec_plugins.contours.pieces.gaps import bridged, is_loose, mended
from scenec_plugins.contours.pieces.index_lines import ROOM_FOR_MORE, IndexLines, find_bold_pieces, find_index_lines
from scenec_plugins.contours.pieces.network import ROOMY, Network
from scenec_plugins.contours.segment.inks import in_one_ink
from scenec_plugins.contours.segment.numbers import Number, read_numbers, without_digits
from scenec_plugins.contours.segment.rulings import without_rulings
from scenec_plugins.contours.segment.segmenter import COARSE, Marks, segment

# of the lines' length
_NEARLY_ALL = 0.98
_MOST = 0.6
_FAINT = 0.6  # certainties
_PLAIN = 0.85  # certainties
_SKIPPED = 0.008  # of the bands' squares


@dataclass(frozen=True)
class Tracing:
    """What the picture shows, before a user's edits."""

    view: View
    frame: Frame
    lines: Lines
    marks: Marks
    numbers: list[Number]


@dataclass(frozen=True)
class Drawing:
    """All that was found in a picture, before any line has a height."""

    view: View
    frame: Frame
    marks: Marks
    numbers: list[Number]
    network: Network
    is_bold: Mask
    """By piece."""
    index_lines: IndexLines | None
    is_whole: Mask
    """By line: whether it closes, or runs from frame to frame."""
    has_rough_picks: bool
    """Whether the user says that they are only estimates."""

    @cached_property
    def is_clean(self) -> bool:
        """Whether the lines can be counted, so that a height which they contradict is surely wrong."""
        across = self.network.across
        skipped = (across.squares * across.straightness**8)[self.is_skipped].sum()
        is_countable = self._whole_share > _NEARLY_ALL and skipped < _SKIPPED * across.squares.sum() + 1
        return bool(is_countable and not self.has_rough_picks)

    @cached_property
    def is_mostly_whole(self) -> bool:
        """On a map of broken lines, even those that look whole may have been joined wrongly."""
        return self._whole_share > (_MOST if self.network.is_roomy else _NEARLY_ALL)

    @property
    def _whole_share(self) -> float:
        return float(np.average(self.is_whole, weights=self.network.lines.sizes))

    @property
    def is_skipped(self) -> Mask:
        """By link. Where two index lines face each other, the thin ones between them may have been left out."""
        across = self.network.across
        is_wide = (across.widths > ROOM_FOR_MORE * self.network.spacing) & (not self.network.is_roomy)
        return np.asarray(self.is_bold[across.pieces].all(axis=0) & is_wide & bool(self.index_lines))

    @property
    def is_counted(self) -> Mask:
        """By line, whether it is surely one line."""
        return self.is_whole & self.is_mostly_whole

    @cached_property
    def is_sure_join(self) -> Mask:
        """For each of `network.along`. On a clean drawing, a bridge that makes a line whole is as good as ink."""
        along, certainty = self.network.along
        is_counted = self.is_counted[self.network.owners[along[0]]]
        return np.asarray(certainty > np.where(is_counted, 0 if self.is_clean else _FAINT, _PLAIN))

    def mark_at(self, mark: Bytes, places: Floats) -> Bytes:
        """One of the `marks`, at those rows and columns."""
        return at_places(mark, (places + 0.5) / COARSE - 0.5)

    def marked(self, mark: Bytes) -> Floats:
        """The rows and columns within the frame at which one of the `marks` is seen."""
        places = (np.argwhere(mark > 127) + 0.5) * COARSE - 0.5
        return places[self.frame.depths(places) > 0]


def trace_picture(image: Image.Image, options: ContourOptions, advance: Callable[[float], None]) -> Tracing:
    """`advance` hears shares of 1."""
    view = standard_view(image, options.crop, options.paper)
    lines, marks = segment(view.cells, advance)
    lines = _some(mended(lines))
    lines = _some(in_one_ink(lines, view, options.ink))
    numbers = read_numbers(view.cells, marks)
    if lines.spacing(view.cells.shape) > ROOMY:  # One false line counts for much among so few.
        lines = _some(without_rulings(without_digits(lines, numbers, view.cells.shape)))
    frame = find_frame(view.cells, lines)
    lines = _some(lines.only(frame.depths(lines.points) > -0.5))
    lines = _some(bridged(lines, frame, view.cells.shape, marks.number))
    return Tracing(view, frame, lines, marks, numbers)


def _some(lines: Lines) -> Lines:
    if not len(lines.sizes):
        raise InputError("shows no contour lines; if its shades are heights, give `type: dem`")
    return lines


def link_lines(tracing: Tracing, options: ContourOptions) -> Drawing:
    """With the user's edits."""
    view, frame = tracing.view, tracing.frame
    shape = view.cells.shape
    lines = _some(edited(tracing.lines, options.edits, view))
    is_whole = lines.is_ring.copy()
    is_whole[~lines.is_ring] = ~is_loose(lines, frame).reshape(-1, 2).any(axis=1)
    network = Network.of(lines, shape)
    rows, columns = lines.cells(shape)
    is_bold = find_bold_pieces(network, tracing.marks.bold[rows // COARSE, columns // COARSE], view.cells)
    index_lines = find_index_lines(network, is_bold)
    is_rough = options.method == "fringes"
    return Drawing(view, frame, tracing.marks, tracing.numbers, network, is_bold, index_lines, is_whole, is_rough)
