"""Applies the user's edits to the traced lines, cuts them into short segments (pieces), and finds the adjacent ones."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from scenec.arrays import Floats
from scenec.contouring import LineNetwork, Links
from scenec.contouring.arrays import Bytes, Mask, sample_nearest
from scenec_plugins.contours.frame.neatline import Frame
from scenec_plugins.contours.options import ContourOptions
from scenec_plugins.contours.pieces.edits import apply_edits, without_ignored_numbers
from scenec_plugins.contours.pieces.gaps import is_at_outline, is_loose
from scenec_plugins.contours.pieces.index_lines import IndexLines, find_bold_pieces, find_index_lines
from scenec_plugins.contours.pieces.noise import NoiseModel
from scenec_plugins.contours.segment.segmenter import MARK_STRIDE
from scenec_plugins.contours.sheet import Sheet
from scenec_plugins.contours.tracing import TracedLines, require_lines
from scenec_plugins.contours.view import View

_JOIN_CERTAINTY = 0.85  # The certainty above which two parts of a broken line count as one line.
_FRINGES_MISS_RATE = 0.05  # The minimum miss rate that is assumed if the user says that the picks are estimates.


@dataclass(frozen=True)
class LinkedLines:
    """Stores a map's contour lines and which of them are adjacent, before their heights are known."""

    sheet: Sheet
    frame: Frame
    network: LineNetwork
    is_bold: Mask
    """Whether each contour segment is drawn in bold, as an index contour is."""
    index_lines: IndexLines | None
    is_unbroken: Mask
    """Whether each line is closed, or runs from one edge of the map to another."""
    noise: NoiseModel
    trials: dict[bytes, Floats] = field(default_factory=dict, init=False)
    """The results of `trial_levels` by its priors, which the labelling page needs again after every new height."""

    @property
    def view(self) -> View:
        """The downscaled map image. The contour lines' coordinates are in its pixels, which are called cells."""
        return self.sheet.view

    @cached_property
    def is_certain_join(self) -> Mask:
        """Marks the pairs of consecutive contour segments that certainly belong to the same line."""
        along, certainty = self.network.along
        # On a clean drawing, a bridged gap that makes a line whole is as reliable as ink.
        allowance = self.is_unbroken[self.network.owners[along[0]]] * self.noise.exactness
        return np.asarray(certainty > _JOIN_CERTAINTY * (1 - allowance))

    @cached_property
    def cliff_fractions(self) -> Floats:
        """The fraction of the ground between each pair of adjacent contour segments that has cliff symbols."""
        return self._cliff_fractions(self.network.across)

    @cached_property
    def index_cliff_fractions(self) -> Floats:
        """The fraction of each gap between adjacent index contours that is marked as a cliff."""
        return self._cliff_fractions(self.index_lines.across) if self.index_lines else np.empty(0)

    def mark_at(self, mark: Bytes, positions: Floats) -> Bytes:
        """Samples one of the segmenter's probability maps at the given positions, which are in cells."""
        return sample_nearest(mark, (positions + 0.5) / MARK_STRIDE - 0.5)

    def marked(self, mark: Bytes) -> Floats:
        """Returns the positions inside the map's frame where one of the segmenter's probabilities exceeds 0.5."""
        positions = (np.argwhere(mark > 127) + 0.5) * MARK_STRIDE - 0.5
        return positions[self.frame.depths(positions) > 0]

    def _cliff_fractions(self, links: Links) -> Floats:
        first, second = self.network.lines.points[links.points]
        between = first + np.linspace(0.15, 0.85, 4)[:, None, None] * (second - first)
        return np.asarray(self.mark_at(self.sheet.marks.cliff, between).mean(axis=0) / 255)


def link_lines(traced: TracedLines, options: ContourOptions) -> LinkedLines:
    """Applies the user's edits to the traced contours, finds which are adjacent, and estimates how many are lost."""
    sheet = without_ignored_numbers(traced.sheet, options.edits)
    shape = sheet.view.cells.shape
    lines = require_lines(apply_edits(traced.lines, options.edits, sheet.view))
    network = LineNetwork.of(lines, shape)
    is_break = is_loose(lines, traced.frame) & ~is_at_outline(lines, network.spacing)
    is_unbroken = lines.is_ring.copy()
    is_unbroken[~lines.is_ring] = ~is_break.reshape(-1, 2).any(axis=1)
    rows, columns = lines.cells(shape)
    is_bold = find_bold_pieces(network, sheet.marks.bold[rows // MARK_STRIDE, columns // MARK_STRIDE], sheet.view.cells)
    index_lines = find_index_lines(network, is_bold)

    across = network.across
    breaks = float(is_break.sum()) / 2
    if index_lines:
        breaks += float((across.squares * across.straightness**8) @ index_lines.is_skipped)
    miss_rate = breaks / max(1, across.squares.sum(), len(lines.points) / network.spacing)
    noise = NoiseModel(max(float(miss_rate), _FRINGES_MISS_RATE * (options.method == "fringes")))
    return LinkedLines(sheet, traced.frame, network, is_bold, index_lines, is_unbroken, noise)
