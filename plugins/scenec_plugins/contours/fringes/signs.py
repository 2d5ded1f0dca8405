"""Chooses 1 or -1 for each of many things, so that a quadratic cost is least."""

import numpy as np
from scipy import sparse

from scenec.spatial.rotation import Floats
from scenec_plugins.contours.fringes.chains import groups

_RANK, _SWEEPS, _TRIALS = 8, 30, 64
_SHUFFLE = 0.5  # how far chance moves the borders of patches from one round to the next


def patches(
    bonds: sparse.csr_array, sizes: Floats, signs: Floats | None, most: int, random: np.random.Generator
) -> sparse.csr_array:
    """(things, patches): each thing's sign in its patch. The closest bound merge first, and keep any `signs` given."""
    members = sparse.diags_array(np.ones(len(sizes)) if signs is None else signs).tocsr()
    bonds = members @ bonds @ members
    while (count := len(sizes)) > most:
        (own, other), strengths = (pairs := bonds.tocoo()).coords, pairs.data
        claims = sizes**-0.5 * (1 if signs is None else random.lognormal(0, _SHUFFLE, count))
        scores = (np.abs(strengths) if signs is None else strengths) * claims[own] * claims[other] * (own != other)
        np.maximum.at(highest := np.zeros(count), own, scores)
        best = np.flatnonzero((scores == highest[own]) & (scores > 0))
        if not len(best):
            # The rest are bound to nothing. The smallest may share a patch, since they matter least.
            numbers, ways = np.argsort(np.argsort(-sizes, kind="stable")).clip(0, most - 1), np.ones(count, np.int8)
        else:
            best = best[np.argsort(-scores[best], kind="stable")[: count // 3]]
            numbers, ways = groups(count, own[best], other[best], strengths[best] < 0)
        merge = sparse.csr_array((ways, (np.arange(count), numbers)), dtype=float)
        bonds, sizes, members = merge.T @ bonds @ merge, merge.T.astype(bool) @ sizes, members @ merge
    return members


def cheapest_signs(costs: Floats, random: np.random.Generator) -> Floats:
    """The x that makes x @ costs @ x least, with a last sign of 1; and no dearer than all ones.

    As Goemans and Williamson: signs relax to unit vectors, which random planes then part. Single flips finish.
    """
    costs, vectors = costs - np.diag(np.diag(costs)), random.normal(size=(len(costs), _RANK))
    for number in list(range(len(costs))) * _SWEEPS:
        pull = costs[number] @ vectors
        vectors[number] = pull / -(np.sqrt(pull @ pull) + 1e-12)
    trials = np.where(vectors @ random.normal(size=(_RANK, _TRIALS)) > 0, 1.0, -1.0)
    trials[:, 0] = 1
    pulls = costs @ trials
    while len(going := np.flatnonzero((gains := trials * pulls).max(axis=0) > 1e-6)):
        flipped = gains.argmax(axis=0)[going]
        pulls[:, going] -= 2 * costs[:, flipped] * trials[flipped, going]
        trials[flipped, going] *= -1
    best = trials[:, gains.sum(axis=0).argmin()]
    return np.asarray(best * best[-1])
