"""Estimates the height of each fragment of a broken line from what it faces. That needs no gap to be bridged."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from scenec.spatial.rotation import Floats
from scenec_plugins.contours.drawing import NEIGHBOURS, Labels
from scenec_plugins.contours.fringes.levels import fitted_levels
from scenec_plugins.contours.fringes.links import Links, Network, summed
from scenec_plugins.contours.gaps import Bridge, Ends, bridged
from scenec_plugins.contours.lettering import Mask
from scenec_plugins.contours.picks import Pick
from scenec_plugins.contours.shores import chessboard

_BRIDGE, _SHORT = 8, 8  # the weight of a short bridge, against a link along a line of a dense map; and its pixels
_BY_HAND, _LABEL = 30, 3  # how many clicks on a dense map each counts for
_OFF_A_LEVEL, _MISSED = 0.3, 0.3  # of an interval


@dataclass(frozen=True)
class Mending:
    fragments: Labels
    """What is left of the lines when lettering and tangles are cleared."""
    ends: Ends
    covered: Mask
    """Where something may hide a line."""
    extended: Labels
    """The fragments with their bridges."""
    bridges: list[Bridge]
    letter_ink: NDArray[np.float32]
    """Kept only where there are no picks, and labels must be read."""

    def heights(self, chosen: dict[int, Pick], interval: float, *, is_by_hand: bool) -> Floats | None:
        """By fragment, and NaN where in doubt. None where the picks tell too little."""
        clicked, told = np.array(list(chosen)), np.array([pick.height for pick in chosen.values()])
        if len(set(told)) < 2 or not len(self._network.across.weights):
            return None
        base, weight = told.min(), _BY_HAND if is_by_hand else _LABEL
        levels, misses, _ = fitted_levels(
            self._network, clicked.repeat(weight), (told.repeat(weight) - base) / interval
        )
        is_sure = (np.abs(levels - levels.round()) < _OFF_A_LEVEL) & (misses < _MISSED)
        heights = np.where(is_sure, base + interval * levels.round(), np.nan)
        if is_by_hand:
            heights[clicked] = told
        return heights

    def rebridged(self, heights: Floats) -> Labels:
        """With no bridge between fragments of different heights."""
        known = {line: heights[line] for line in np.flatnonzero(~np.isnan(heights)).tolist()}
        return bridged(self.fragments, self.ends, self.covered, known)[0]

    def by_line(self, heights: Floats, lines: Labels) -> Floats:
        """Each line takes the height of most of its ink."""
        is_known = (self.fragments > 0) & (lines > 0) & ~np.isnan(heights)[self.fragments]
        found, known = np.full(lines.max() + 1, np.nan), np.unique(lines[is_known])
        if len(known):
            found[known] = ndimage.median(heights[self.fragments[is_known]], lines[is_known], known)
        return found

    @cached_property
    def _network(self) -> Network:
        """A fragment's front is its side of the first colour."""
        lines, covered = self.fragments, ndimage.maximum_filter(self.covered, 9)
        board, owners, distances = chessboard(lines, covered, self.ends.places)
        pairs, colors, gaps = [], [], []
        for before, after in NEIGHBOURS:
            meet = (owners[before] != owners[after]) & (board[before] * board[after] > 0) & ~covered[before]
            pairs.append(np.sort([owners[before][meet], owners[after][meet]], axis=0))
            colors.append(board[before][meet] > 0)
            gaps.append(2.0 * distances[before][meet] + 2)
        widths = np.concatenate(gaps)
        across = summed(
            np.hstack(pairs), np.tile(np.concatenate(colors), (2, 1)), np.ones(len(widths)), widths, 0 * widths
        )
        ends = np.array(self.bridges, int).reshape(-1, 2, 2)
        joined = lines[*ends.T]
        is_used = (joined > 0).all(axis=0) & (joined[0] != joined[1])
        joined, spans = joined[:, is_used], np.linalg.norm(ends[is_used, 0] - ends[is_used, 1], axis=1)
        along = Links(joined, np.ones(joined.shape, np.int8), _BRIDGE / (1 + (spans / _SHORT) ** 2), spans, 0 * spans)
        sizes = np.bincount(lines[lines > 0]).astype(float) + 1
        return Network(across, along, sizes, np.zeros(len(sizes)), float(np.median(widths)) if len(widths) else 1)
