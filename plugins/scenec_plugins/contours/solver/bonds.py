"""What two pieces gain by facing the same way: a line keeps its higher side, and a slope seldom turns back."""

from itertools import combinations

import numpy as np
from scipy import sparse

from scenec.spatial.rotation import Floats
from scenec_plugins.contours.arrays import Mask, Numbers
from scenec_plugins.contours.drawing import Drawing
from scenec_plugins.contours.solver.signs import Extra

# Log odds
_ONE_LINE = 8.0
_ON_A_SLOPE, _ON_A_CREST = 1.0, 0.1  # for each square of band
_WRONG_WIDTH = 4.0
_LEVEL_BAND = 8.0  # against a band whose lines all have one height
_MOSTLY = 0.7
_KNOLL = 4  # spacings round


def bonds_of(drawing: Drawing) -> sparse.csr_array:
    """B, such that signs s gain s @ B @ s."""
    network = drawing.network
    along, certainty = network.along
    across = network.across
    level_pairs, level_gains = _level_bands(drawing)
    pairs = np.hstack([along, across.pieces, level_pairs])
    gains = [_ONE_LINE * certainty**2, -_slope_odds(drawing) * across.sides.prod(axis=0), level_gains]
    one_way = sparse.csr_array((np.concatenate(gains) / 4, pairs), shape=(len(network.sizes),) * 2)
    return one_way + one_way.T


def against_bold_lines(responses: Floats, is_bold: Mask, signs: Floats) -> Extra | None:
    """The cost of lines that are bold at the wrong levels. `responses` takes signs to the levels of those lines.

    None unless bold lines recur evenly with the `signs` that were found without it.
    """
    levels = np.rint(responses @ signs)
    patterns = [(period, phase) for period in (5, 4) for phase in range(period)]
    period, phase = max(patterns, key=lambda pattern: np.sum((levels % pattern[0] == pattern[1]) == is_bold))
    is_index = levels % period == phase
    if np.sum(is_index & is_bold) <= max(1, _MOSTLY * is_bold.sum(), is_index.sum() / 2):
        return None
    return lambda trials: _WRONG_WIDTH * np.sum((np.rint(trials @ responses.T) % period == phase) != is_bold, axis=-1)


def _slope_odds(drawing: Drawing) -> Floats:
    """Across a slope a band has parallel sides, and is about as wide as the next. A crest is wider, and a saddle flares."""
    network = drawing.network
    across = network.across
    is_like_a_slope = across.straightness**4 * np.minimum(1, network.next_widths / across.widths) ** 3
    odds = across.squares * (_ON_A_SLOPE * is_like_a_slope - _ON_A_CREST)
    if not drawing.is_mostly_whole:
        return np.asarray(odds)
    # Two whole lines meet over one band, and a long band says little more than a short one.
    first, second = np.sort(network.owners[across.pieces].astype(np.int64), axis=0)
    pairs = np.unique(first << 32 | second, return_inverse=True)[1]
    squares = np.bincount(pairs, across.squares)
    totals = np.arcsinh(np.bincount(pairs, odds))
    # A knoll lies near the line of its own height as often as not.
    is_knoll = network.lines.is_ring & (network.lines.sizes < _KNOLL * network.spacing)
    return np.asarray((totals / squares)[pairs] * across.squares * ~(is_knoll[first] | is_knoll[second]))


def _level_bands(drawing: Drawing) -> tuple[Numbers, Floats]:
    """For a band of two or three whole lines, that cost is exactly a sum over pairs."""
    network = drawing.network
    bands = network.bands.ravel()
    counts = np.bincount(bands)
    is_broken = np.bincount(bands, ~drawing.is_whole.repeat(2)) > 0
    first_pieces = network.pieces[network.lines.starts]
    pairs, gains = [], []
    for count in (2, 3):
        sides = np.flatnonzero(((counts == count) & ~is_broken)[bands])
        sides = sides[np.argsort(bands[sides], kind="stable")].reshape(-1, count)
        for one, other in combinations(sides.T, 2):
            pairs.append(first_pieces[np.stack([one, other]) // 2])
            gains.append(np.where(one % 2 == other % 2, -1, 1) * _LEVEL_BAND / (count - 1))
    return np.hstack(pairs), np.concatenate(gains)
