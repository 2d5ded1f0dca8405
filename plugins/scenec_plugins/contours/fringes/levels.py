"""Finds each piece's level, and which of its sides is the higher."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse.linalg import splu

from scenec.spatial.rotation import Floats
from scenec_plugins.contours.fringes.chains import Numbers
from scenec_plugins.contours.fringes.links import Network
from scenec_plugins.contours.fringes.signs import cheapest_signs, patches

# Costs, against that of a miss of one level along one pixel of a band
_ALONG_A_LINE, _AT_A_CLICK = 12.0, 50.0
_TURNING_BACK, _DOWN_FROM_WATER = 0.4, 1.0
_OUTLIERS = (np.inf, 0.3, 0.1, 0.1, 0.1)  # For each round, the miss in levels beyond which a link pulls no harder.
_PATCHES, _IN_A_PATCH = (250, 1500), 1500  # the fewest and the most; and the points in each
_MOST_WORK = 1e8  # patches times pieces, since each patch takes a solve
_AT_ONCE = 32  # patches whose effect is solved for together


class Levels(NamedTuple):
    """By piece."""

    levels: Floats
    misses: Floats
    """By how many levels its links are missed, on average."""
    unaided: Floats
    """As the lines alone give it, when the clicks have chosen their higher sides and no more."""


def fitted_levels(network: Network, clicked: Numbers, levels: Floats) -> Levels:
    across, along, count = network.across, network.along, len(network.sizes)
    # Two pieces that face one band agree on its middle: level + sign * side / 2. That holds over a crest too.
    ends = np.hstack([across.pieces, along.pieces, [clicked, clicked]])
    is_click = np.arange(ends.shape[1]) >= ends.shape[1] - len(clicked)
    on_levels = _rows(ends, [np.ones(len(is_click)), is_click - 1.0], count)
    steps = across.sides * (1 + across.hidden) * [[0.5], [-0.5]]
    on_signs = _rows(ends, np.pad(steps, ((0, 0), (0, len(is_click) - steps.shape[1]))), count)
    targets = np.pad(levels - levels.mean(), (len(is_click) - len(clicked), 0))
    trust = np.concatenate([across.weights, _ALONG_A_LINE * along.weights, np.full(len(clicked), _AT_A_CLICK)])

    bonds, sizes, random = _bonds(network), network.sizes, np.random.default_rng(0)
    signs, misses = None, np.zeros(len(trust))
    most = int(np.clip(min(sizes.sum() / _IN_A_PATCH, _MOST_WORK / count), *_PATCHES))
    for outlier in _OUTLIERS:
        weights = trust / np.hypot(1, misses * ~is_click / outlier)
        members = patches(bonds, sizes, signs, most, random)
        loads = sparse.hstack([on_signs @ members, sparse.csr_array(-targets[:, None])], format="csc")
        weighted = on_levels.T @ (diagonal := sparse.diags_array(weights))
        solve = _solver(weighted @ on_levels)
        # With the levels at their best for any signs, what is left is a cost of the signs alone.
        forces, costs = (weighted @ loads).tocsc(), (loads.T @ diagonal @ loads).toarray()
        for start in range(0, len(costs), _AT_ONCE):
            costs[:, start : start + _AT_ONCE] -= forces.T @ solve(forces[:, start : start + _AT_ONCE].toarray())
        costs[:-1, :-1] -= (members.T @ bonds @ members).toarray()
        costs[:-1, -1] = costs[-1, :-1] = costs[:-1, -1] - _DOWN_FROM_WATER * (network.from_water @ members)
        chosen = cheapest_signs(costs, random)
        signs, found = members @ chosen[:-1], -solve(forces @ chosen)
        misses = np.abs(on_levels @ found + loads @ chosen)
    touching = abs(on_levels).T
    trouble = (touching @ (trust * misses) + 1) / (touching @ trust + 1)
    weighted = on_levels.T @ sparse.diags_array(np.where(is_click, 1e-3, trust))
    unaided = -_solver(weighted @ on_levels)(weighted @ (loads @ chosen))
    return Levels(found + levels.mean(), trouble, unaided + levels.mean())


def _solver(stiffness: sparse.csr_array) -> Callable[[Floats], Floats]:
    stiffness = (stiffness + 1e-8 * sparse.eye_array(stiffness.shape[0])).tocsc()
    return splu(stiffness, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}).solve  # type: ignore[no-any-return]


def _bonds(network: Network) -> sparse.csr_array:
    """What two pieces gain by having one sign. A line keeps its higher side, and a slope seldom turns back."""
    across, along, count = network.across, network.along, len(network.sizes)
    narrowness = np.minimum(1, network.spacing / across.gaps) ** 2  # Crests and valley floors are wide bands.
    gains = [
        -_TURNING_BACK * across.weights * narrowness * across.sides.prod(axis=0),
        _ALONG_A_LINE * along.weights * along.sides.prod(axis=0),
    ]
    one_way = sparse.csr_array((np.concatenate(gains) / 4, np.hstack([across.pieces, along.pieces])), (count, count))
    return one_way + one_way.T


def _rows(ends: Numbers, factors: ArrayLike, count: int) -> sparse.csr_array:
    rows = np.tile(np.arange(ends.shape[1]), 2)
    return sparse.csr_array((np.ravel(factors), (rows, ends.ravel())), shape=(ends.shape[1], count))
