"""Chooses 1 or -1 for each of many things, so that a quadratic cost is least."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from scenec.spatial.links import components
from scenec.spatial.rotation import Floats
from scenec_plugins.contours.arrays import Mask, Numbers

_RANK = 8
_SWEEPS = 12
_TRIALS = 64
_CHAIN = 16  # flips that may follow a forced one
_MOST_PASSES = 12  # searches from the best so far
_SHUFFLE = 0.5  # how far chance moves the borders of patches from one round to the next

Extra = Callable[[Floats], Floats]


def patches(
    members: sparse.csr_array, couplings: sparse.csr_array, sizes: Floats, most: int, random: np.random.Generator | None
) -> sparse.csr_array:
    """Merges the most closely bound patches, until there are at most so many.

    `members` is (things, patches), and holds each thing's sign in its patch. Given `random`, those signs are kept.
    """
    couplings = members.T @ couplings @ members
    sizes = sizes @ abs(members)
    while (count := len(sizes)) > most:
        pairs = couplings.tocoo()
        own, other = pairs.coords
        claims = sizes**-0.5 * (random.lognormal(0, _SHUFFLE, count) if random else 1)
        scores = (pairs.data if random else abs(pairs.data)) * claims[own] * claims[other] * (own != other)
        highest = np.zeros(count)
        np.maximum.at(highest, own, scores)
        best = np.flatnonzero((scores == highest[own]) & (scores > 0))
        if len(best):
            best = best[np.argsort(-scores[best], kind="stable")[: count // 3]]
            numbers, ways = _groups(count, own[best], other[best], pairs.data[best] < 0)
        else:  # The rest are bound to nothing. The smallest may share a patch, since they matter least.
            numbers = np.argsort(np.argsort(-sizes, kind="stable")).clip(0, most - 1)
            ways = np.ones(count)
        merge = sparse.csr_array((ways, (np.arange(count), numbers)))
        couplings = merge.T @ couplings @ merge
        sizes = sizes @ abs(merge)
        members = members @ merge
    return members


def _groups(count: int, first: Numbers, second: Numbers, opposed: Mask) -> tuple[Numbers, Floats]:
    """Each thing's group, and its sign there. Each enters the graph twice, once for each sign."""
    ends = np.concatenate([second + count * opposed, second + count * ~opposed])
    forward, backward = components(2 * count, np.append(first, first + count), ends).reshape(2, -1)
    return np.unique(np.minimum(forward, backward), return_inverse=True)[1], np.where(forward <= backward, 1.0, -1.0)


class Signs(NamedTuple):
    """The cheapest signs that were found, and the alternatives that were considered."""

    best: Floats
    rivals: Floats
    """One row of signs for each alternative."""
    regrets: Floats
    """How much more each alternative costs."""

    @property
    def margins(self) -> Floats:
        """How much more the cheapest alternative costs in which each sign is the other one."""
        return np.asarray(np.where(self.rivals != self.best, self.regrets[:, None], np.inf).min(axis=0))


def cheapest_signs(costs: Floats, random: np.random.Generator, extra: Extra | None = None) -> Signs:
    """Searches for the x that minimises x @ costs @ x, with a last sign of 1.

    `extra` adds a cost that is not quadratic to each row of signs. It does not lead the search, but judges it.
    """
    costs = costs - np.diag(np.diag(costs))

    def totals_of(trials: Floats) -> Floats:
        return np.asarray(np.vecdot(trials @ costs, trials) + (extra(trials * trials[..., -1:]) if extra else 0))

    rivals = _rounded(costs, random)
    best = rivals[totals_of(rivals).argmin()]
    for _ in range(_MOST_PASSES):
        near = _after_forced_flips(best, costs)
        totals = totals_of(near)
        start = best
        least = totals_of(best)
        # Gains in different parts of the map are all taken in one pass.
        for better in near[np.argsort(totals, kind="stable")[: np.count_nonzero(totals < least - 1e-6)]]:
            trial = np.where(better == start, best, better)
            if (total := totals_of(trial)) < least - 1e-6:
                best, least = trial, total
        if best is start:
            break
    rivals = np.vstack([rivals, near])
    return Signs(best * best[-1], rivals * rivals[:, -1:], totals_of(rivals) - least)


def _rounded(costs: Floats, random: np.random.Generator) -> Floats:
    """As Goemans and Williamson: signs relax to unit vectors, which random planes then part. Single flips finish."""
    vectors = random.normal(size=(len(costs), _RANK))
    for number in list(range(len(costs))) * _SWEEPS:
        pull = costs[number] @ vectors
        vectors[number] = pull / -(np.sqrt(pull @ pull) + 1e-12)
    trials = np.where(random.normal(size=(_TRIALS, _RANK)) @ vectors.T > 0, 1.0, -1.0)
    trials[0] = 1  # the last round's answer
    pulls = trials @ costs
    while len(going := np.flatnonzero((gains := trials * pulls).max(axis=1) > 1e-6)):
        flipped = gains.argmax(axis=1)[going]
        pulls[going] -= 2 * costs[flipped] * trials[going, flipped, None]
        trials[going, flipped] *= -1
    return trials


def _after_forced_flips(signs: Floats, costs: Floats) -> Floats:
    """For each thing, the best that follows from flipping it and then, one by one, those that this eases most."""
    count = len(signs)
    trials = np.arange(count)
    couplings = (8 * costs * signs * signs[:, None]).astype(np.float32)
    at_first = -couplings.sum(axis=1) / 2
    prices = np.tile(at_first, (count, 1))
    chain, totals = [], []
    flipped = trials
    for _ in range(min(_CHAIN, count - 1)):
        chain.append(flipped)
        totals.append(prices[trials, flipped])
        prices += couplings[flipped]
        prices[trials, flipped] = prices[:, -1] = np.inf  # To flip the last would undo the forced flip.
        flipped = (
            prices - 0.9 * at_first.clip(0, np.median(at_first)) + np.float32(1e3) * (prices >= at_first)
        ).argmin(axis=1)
    is_taken = np.arange(len(chain))[:, None] <= np.cumsum(totals, axis=0).argmin(axis=0)
    found = np.tile(signs, (count, 1))
    found[np.nonzero(is_taken)[1], np.array(chain)[is_taken]] *= -1
    return found
