"""Chooses a sign of 1 or -1 for each of many variables, so as to minimise a quadratic cost."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from scenec.arrays import Floats
from scenec.contouring.arrays import Ints, Mask
from scenec.spatial.links import components

# The relaxation's number of dimensions, its number of sweeps, and the number of times that it is rounded to signs
_RANK = 8
_SWEEPS = 12
_TRIALS = 64
_MAX_CHAIN = 16  # The greatest length of a chain of flips that starts with a forced flip.
_MAX_PASSES = 12  # The greatest number of local searches from the best solution so far.
_BORDER_NOISE = 0.5  # The strength of the random variation in the borders of patches between rounds.

ExtraCost = Callable[[Floats], Floats]


def merge_patches(
    members: sparse.csr_array,
    couplings: sparse.csr_array,
    sizes: Floats,
    max_patches: int,
    random: np.random.Generator | None,
) -> sparse.csr_array:
    """Merges the most strongly coupled groups (patches) of ±1 variables, until at most `max_patches` remain.

    `members` has the shape (variables, patches), and contains each variable's sign within its patch. If `random` is
    given, those signs are preserved.
    """
    couplings = members.T @ couplings @ members
    sizes = sizes @ abs(members)
    while (count := len(sizes)) > max_patches:
        pairs = couplings.tocoo()
        patch, other = pairs.coords
        scales = sizes**-0.5 * (random.lognormal(0, _BORDER_NOISE, count) if random else 1)
        scores = (pairs.data if random else abs(pairs.data)) * scales[patch] * scales[other] * (patch != other)
        highest = np.zeros(count)
        np.maximum.at(highest, patch, scores)
        best = np.flatnonzero((scores == highest[patch]) & (scores > 0))
        if len(best):
            best = best[np.argsort(-scores[best], kind="stable")[: count // 3]]
            numbers, relative_signs = _groups(count, patch[best], other[best], pairs.data[best] < 0)
        else:  # The remaining patches are uncoupled. The smallest are merged, since they matter least.
            numbers = np.argsort(np.argsort(-sizes, kind="stable")).clip(0, max_patches - 1)
            relative_signs = np.ones(count)
        merge = sparse.csr_array((relative_signs, (np.arange(count), numbers)))
        couplings = merge.T @ couplings @ merge
        sizes = sizes @ abs(merge)
        members = members @ merge
    return members


def _groups(count: int, first: Ints, second: Ints, opposed: Mask) -> tuple[Ints, Floats]:
    """Groups ±1 variables that are linked as equal or `opposed`, and returns each one's group and sign within it.

    Each variable has two nodes in the graph, one for each sign.
    """
    ends = np.concatenate([second + count * opposed, second + count * ~opposed])
    forward, backward = components(2 * count, np.append(first, first + count), ends).reshape(2, -1)
    return np.unique(np.minimum(forward, backward), return_inverse=True)[1], np.where(forward <= backward, 1.0, -1.0)


class SignSolution(NamedTuple):
    """Stores the lowest-cost values that a search found for some ±1 variables, and the alternatives that it tried."""

    best: Floats
    alternatives: Floats
    """One row of signs for each alternative."""
    added_costs: Floats
    """The additional cost of each alternative set of signs."""

    @property
    def margins(self) -> Floats:
        """The additional cost of the cheapest alternative that gives each ±1 variable the opposite sign."""
        return np.asarray(np.where(self.alternatives != self.best, self.added_costs[:, None], np.inf).min(axis=0))


def cheapest_signs(costs: Floats, random: np.random.Generator, extra: ExtraCost | None = None) -> SignSolution:
    """Searches for the vector x of ±1 values that minimises `x @ costs @ x`, with its last element fixed at 1.

    `extra` returns an additional, non-quadratic cost for each row of signs. It is used to compare candidates, but not
    to generate them.
    """
    costs = costs - np.diag(np.diag(costs))

    def totals_of(trials: Floats) -> Floats:
        return np.asarray(np.vecdot(trials @ costs, trials) + (extra(trials * trials[..., -1:]) if extra else 0))

    alternatives = _relax_and_round(costs, random)
    best = alternatives[totals_of(alternatives).argmin()]
    for _ in range(_MAX_PASSES):
        near = _after_forced_flips(best, costs)
        totals = totals_of(near)
        start = best
        least = totals_of(best)
        # Improvements in different parts of the map are all applied in one pass.
        for better in near[np.argsort(totals, kind="stable")[: np.count_nonzero(totals < least - 1e-6)]]:
            trial = np.where(better == start, best, better)
            if (total := totals_of(trial)) < least - 1e-6:
                best, least = trial, total
        if best is start:
            break
    alternatives = np.vstack([alternatives, near])
    return SignSolution(best * best[-1], alternatives * alternatives[:, -1:], totals_of(alternatives) - least)


def _relax_and_round(costs: Floats, random: np.random.Generator) -> Floats:
    """Returns rows of ±1 values x that make `x @ costs @ x` small, by the method of Goemans and Williamson.

    The signs are relaxed to unit vectors, which random hyperplanes then separate. Greedy single flips refine the
    result.
    """
    vectors = random.normal(size=(len(costs), _RANK))
    for number in list(range(len(costs))) * _SWEEPS:
        pull = costs[number] @ vectors
        vectors[number] = pull / -(np.sqrt(pull @ pull) + 1e-12)
    trials = np.where(random.normal(size=(_TRIALS, _RANK)) @ vectors.T > 0, 1.0, -1.0)
    trials[0] = 1  # This is the previous round's solution.
    pulls = trials @ costs
    while len(improving := np.flatnonzero((gains := trials * pulls).max(axis=1) > 1e-6)):
        flipped = gains.argmax(axis=1)[improving]
        pulls[improving] -= 2 * costs[flipped] * trials[improving, flipped, None]
        trials[improving, flipped] *= -1
    return trials


def _after_forced_flips(signs: Floats, costs: Floats) -> Floats:
    """Returns one variant of the ±1 vector `signs` for each variable, by flipping that variable and then others.

    Each further flip is of the variable whose cost of flipping the earlier flips have reduced the most. The variant is
    the cheapest point in that sequence.
    """
    count = len(signs)
    trials = np.arange(count)
    couplings = (8 * costs * signs * signs[:, None]).astype(np.float32)
    initial_costs = -couplings.sum(axis=1) / 2
    flip_costs = np.tile(initial_costs, (count, 1))
    chain, totals = [], []
    flipped = trials
    for _ in range(min(_MAX_CHAIN, count - 1)):
        chain.append(flipped)
        totals.append(flip_costs[trials, flipped])
        flip_costs += couplings[flipped]
        flip_costs[trials, flipped] = flip_costs[:, -1] = np.inf  # Flipping the last sign would undo the forced flip.
        discounted = flip_costs - 0.9 * initial_costs.clip(0, np.median(initial_costs))
        flipped = (discounted + np.float32(1e3) * (flip_costs >= initial_costs)).argmin(axis=1)
    is_taken = np.arange(len(chain))[:, None] <= np.cumsum(totals, axis=0).argmin(axis=0)
    found = np.tile(signs, (count, 1))
    found[np.nonzero(is_taken)[1], np.array(chain)[is_taken]] *= -1
    return found
