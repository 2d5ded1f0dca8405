"""Builds the solver's pairwise terms: a line keeps its higher side along its length, and a slope seldom reverses."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy import sparse

from scenec.arrays import Floats
from scenec.contouring import LineNetwork
from scenec.contouring.arrays import Ints, Mask
from scenec_plugins.contours.evidence.observations import Observation
from scenec_plugins.contours.linking import LinkedLines
from scenec_plugins.contours.solver.signs import ExtraCost

SHAPE_WEIGHTS = np.array([4.5, -2.7, 1.8])
"""The logistic regression weights that predict from `shape_features` whether a band between lines is a slope.

`scripts/fit_slope_weights.py` fits them. On the Jacksboro DEM alone, each weight comes out within 0.3 of these.
"""

# Log odds
_SAME_LINE_ODDS = 8.0  # In favour of two segments of one contour having the same higher side.
_CREST_ODDS = 0.1  # In favour of a square of band being on a crest, where the evidence for a slope is at most 1.
_PICKED_ODDS = 5.0  # For each square of band between two picked lines.
_MISPLACED_BOLD_ODDS = 4.0  # Against a line that is bold at the wrong level.
_LEVEL_BAND_ODDS = 8.0  # Against a band whose lines all have one height.

_MIN_PERIODIC_FRACTION = 0.7  # The fraction of the bold lines that must fit a period.


def couplings_of(linked: LinkedLines, observations: Sequence[Observation]) -> sparse.csr_array:
    """Returns the matrix B for which `s @ B @ s` is the log probability of the contour segments' uphill directions s.

    A direction, or sign, is 1 if the segment's normal points uphill, and -1 otherwise.
    """
    network = linked.network
    along, certainty = network.along
    across = network.across
    level_pairs, level_gains = _level_bands(linked)
    pairs = np.hstack([along, across.pieces, level_pairs])
    slope_odds = _slope_odds(linked) + _between_picks(linked, observations)
    gains = [_SAME_LINE_ODDS * certainty**2, -slope_odds * across.sides.prod(axis=0), level_gains]
    one_way = sparse.csr_array((np.concatenate(gains) / 4, pairs), shape=(len(network.sizes),) * 2)
    return one_way + one_way.T


def index_line_cost(responses: Floats, is_bold: Mask, signs: Floats, zero: float | None) -> ExtraCost | None:
    """Returns a cost function that penalises bold lines at levels where no index contour belongs.

    Returns None unless the bold lines recur evenly under the given `signs`. `responses` maps signs to the levels of the
    lines. `zero` is the level of the height 0, if that is known.
    """
    levels = np.rint(responses @ signs)
    patterns = [(period, phase) for period in (5, 4) for phase in range(period)]
    period, phase = max(patterns, key=lambda pattern: np.sum((levels % pattern[0] == pattern[1]) == is_bold))
    is_index = levels % period == phase
    if np.sum(is_index & is_bold) <= max(1, _MIN_PERIODIC_FRACTION * is_bold.sum(), is_index.sum() / 2):
        return None

    def cost(trials: Floats) -> Floats:
        phases = np.rint(trials @ responses.T) % period
        # Index lines are usually at round heights, but not always.
        mistakes = [
            np.sum((phases == offset) != is_bold, axis=-1) + (zero is not None and offset != zero % period)
            for offset in range(period)
        ]
        return np.asarray(_MISPLACED_BOLD_ODDS * np.min(mistakes, axis=0))

    return cost


def _between_picks(linked: LinkedLines, observations: Sequence[Observation]) -> Floats:
    """Returns the log odds that each pair of adjacent contours differs in height, or 0 unless the user gave both.

    The equations imply these too. However, segments are grouped into patches by the pairwise terms alone, and the
    patches must not contradict the user's heights.
    """
    network = linked.network
    heights = np.full(len(network.lines.sizes), np.nan)
    for item in observations:
        if item.pick and item.is_on_line:
            heights[network.lines.owners[item.point]] = item.height
    heights[~linked.is_unbroken] = np.nan
    heights[network.owners[network.along[0][0, ~linked.is_certain_join]]] = np.nan
    first, second = heights[network.owners[network.across.pieces]]
    return np.asarray(
        np.nan_to_num(2 * np.sign(abs(first - second)) - 1)
        * _PICKED_ODDS
        * linked.noise.wholeness
        * network.across.squares
    )


def shape_features(network: LineNetwork) -> tuple[Ints, Floats, Floats]:
    """Measures how much the ground between each pair of adjacent contours resembles a slope, not a crest or a saddle.

    On a slope, the band between two contours has parallel sides and is about as wide as the next band. Returns the pair
    of lines that each link (two facing segments) belongs to, the features of each pair for `SHAPE_WEIGHTS`, and each
    link's resemblance to a slope from 0 to 1.
    """
    across = network.across
    far_sides = 2 * across.pieces + (across.sides < 0)
    far_squares, far_lengths = (
        np.bincount(far_sides.ravel() ^ 1, np.tile(values, 2), 2 * len(network.sizes))[far_sides].sum(axis=0)
        for values in (across.squares, across.squares * across.widths)
    )
    next_widths = (far_lengths + network.spacing) / (far_squares + 1)
    resemblance = across.straightness**4 * np.minimum(1, next_widths / across.widths) ** 3
    first, second = np.sort(network.owners[across.pieces].astype(np.int64), axis=0)
    pairs = np.unique(first << 32 | second, return_inverse=True)[1]
    squares, like_a_slope, widening = (
        np.bincount(pairs, across.squares * values) for values in (1, resemblance, np.log(across.widths / next_widths))
    )
    # A long band is little more evidence than a short one, so the features use the logarithms of lengths.
    features = np.column_stack([np.log1p(like_a_slope), np.log1p(squares), np.log1p(squares) * widening / squares])
    return pairs, features, resemblance


def _slope_odds(linked: LinkedLines) -> Floats:
    """Returns the log odds that two adjacent contours differ in height, judged by their shapes.

    Unbroken lines are judged in pairs, and fragments are judged one link at a time.
    """
    squares = linked.network.across.squares
    pairs, features, resemblance = shape_features(linked.network)
    # A band that is wide only because its lines have merged is a slope.
    across = linked.network.across
    resemblance = np.maximum(resemblance, np.sqrt(linked.cliff_fractions) * across.straightness**4)
    by_pair = (features @ SHAPE_WEIGHTS / np.bincount(pairs, squares))[pairs]
    network = linked.network
    wholeness = linked.noise.wholeness * linked.is_unbroken[network.owners[network.across.pieces]].all(axis=0)
    return np.asarray(squares * (wholeness * by_pair + (1 - wholeness) * (resemblance - _CREST_ODDS)))


def _level_bands(linked: LinkedLines) -> tuple[Ints, Floats]:
    """Returns pairs of contour segments that bound one region, and a score for each that favours different heights.

    The score is in log odds, and reflects that all the contours around a region seldom have one height.
    Only regions that are bounded by two or three unbroken lines count.
    """
    network = linked.network
    bands = network.bands.ravel()
    counts = np.bincount(bands)
    is_broken = np.bincount(bands, ~linked.is_unbroken.repeat(2)) > 0
    first_pieces = network.pieces[network.lines.starts]
    pairs, gains = [], []
    for count in (2, 3):
        sides = np.flatnonzero(((counts == count) & ~is_broken)[bands])
        by_band = sides[np.argsort(bands[sides], kind="stable")].reshape(-1, count)
        for one, other in combinations(by_band.T, 2):
            pairs.append(first_pieces[np.stack([one, other]) // 2])
            gains.append(np.where(one % 2 == other % 2, -1, 1) * _LEVEL_BAND_ODDS / (count - 1))
    return np.hstack(pairs), np.concatenate(gains)
