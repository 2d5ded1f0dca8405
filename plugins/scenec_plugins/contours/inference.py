"""Works out the levels of lines that have no click, from how they nest. docs/contours.md gives the method."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scenec.spatial.rotation import Floats

_TURNING_BACK, _HOLLOW, _AGAINST_ITS_WIDTH = 10.0, 1.0, 4.0
_AGAINST_TICKS = 50.0
_AGAINST_A_CLICK = 1e6
_TIE = 0.5
_ROUNDS = 6
_MOST_BEYOND = 250  # levels above the highest click, and below the lowest


class Nesting(NamedTuple):
    sides: dict[int, tuple[int, int]]
    """For each line that parts two bands, those two. A ring's inner band is the second."""
    rings: set[int]
    broken: set[int]
    """Bands that have run together through a gap in a line. They say nothing of the lines round them."""
    ticked: frozenset[int] = frozenset()
    """Rings whose ticks show that they fall inward."""


class Evidence(NamedTuple):
    """Logarithms of odds, from the shapes of the lines."""

    pairs: NDArray[np.intp]
    bonds: Floats
    """For each of the pairs of lines, that both have their first band on top, or both their second."""
    leanings: Floats
    """By line, that its second band is the higher."""
    turning_back: float
    """Against a band whose lines are all level."""


class Reading(NamedTuple):
    levels: dict[int, int]
    """Of the lines whose level is the same in all of the cheapest readings."""
    overruled: list[int]
    """Clicked lines that no reading can reconcile with the others."""


def cheapest_reading(
    nesting: Nesting,
    clicked: Mapping[int, int],
    bold: Mapping[int, bool] | None = None,
    period: tuple[int, int] = (1, 0),
    evidence: Evidence | None = None,
) -> Reading:
    """`bold` lines are expected at every `period[0]`th level from `period[1]`, and the others not."""
    beyond = min(len(nesting.sides), _MOST_BEYOND) + 2
    levels = np.arange(min(clicked.values()) - beyond, max(clicked.values()) + beyond + 1)
    is_index = levels % period[0] == period[1]
    lines_of = defaultdict[int, list[int]](list)
    for line, bands in nesting.sides.items():
        for band in bands:
            lines_of[band] += [line] * (band not in nesting.broken)

    def least_costs(leanings: Floats) -> dict[int, Floats]:
        def own_costs(line: int) -> Floats:
            """(2, levels): where its second band is the lower, and where it is the higher."""
            costs = np.zeros((2, len(levels)))
            costs[0] += leanings[line]
            costs[1] += _AGAINST_TICKS * (line in nesting.ticked)
            if line in clicked:
                costs += _AGAINST_A_CLICK * (levels != clicked[line])
            return costs + _AGAINST_ITS_WIDTH * (is_index != bold[line]) if bold and line in bold else costs

        found: dict[int, Floats] = {}
        for start in (line for line in clicked if line in nesting.sides and line not in found):
            found |= _least_costs(
                start, nesting, lines_of, own_costs, evidence.turning_back if evidence else _TURNING_BACK
            )
        return found

    hollows = _HOLLOW * np.isin(np.arange(max(nesting.sides, default=0) + 1), list(nesting.rings))
    reading = Reading({}, [])
    for line, both_ways in (
        _weighed(evidence, least_costs) if evidence else least_costs(hollows.astype(float))
    ).items():
        best, second = np.argsort(costs := both_ways.min(axis=0), kind="stable")[:2]
        if line not in clicked:
            if costs[second] - costs[best] > _TIE:
                reading.levels[line] = int(levels[best])
        elif np.delete(costs, clicked[line] - levels[0]).min() <= costs[best] + _AGAINST_A_CLICK / 2:
            reading.overruled.append(line)
    return reading


def _weighed(evidence: Evidence, least_costs: Callable[[Floats], dict[int, Floats]]) -> dict[int, Floats]:
    """Bonds make loops in the tree, so each line tells its neighbours how it leans, in rounds: belief propagation."""
    pairs, bonds, own, _ = evidence
    heard = np.zeros(pairs.shape)
    for number in range(_ROUNDS):
        costs, leanings = least_costs(own + np.bincount(pairs.ravel(), heard.ravel(), len(own))), np.zeros(len(own))
        leanings[list(costs)] = [lower.min() - higher.min() for lower, higher in costs.values()]
        told = np.sign(bonds)[:, None] * (leanings[pairs] - heard).clip(-abs(bonds)[:, None], abs(bonds)[:, None])
        heard += (told[:, ::-1] - heard) * (0.6 if number else 1)
    return costs


def _least_costs(
    start: int,
    nesting: Nesting,
    lines_of: Mapping[int, list[int]],
    own_costs: Callable[[int], Floats],
    turning_back: float,
) -> dict[int, Floats]:
    """For each line of `start`'s tree the costs of the cheapest readings, laid out as `own_costs`."""
    order, seen = [(band, start) for band in nesting.sides[start]], set(nesting.sides[start])
    for band, _ in order:
        for line in lines_of[band]:
            order += [(other, line) for other in nesting.sides[line] if other not in seen]
            seen.update(nesting.sides[line])
    behind: dict[tuple[int, int], Floats] = {}  # by band and line: (2, levels) for the band below it, and above it

    def toward(band: int, line: int) -> Floats:
        """The cost of the line and of all across it from the band: (2, levels) for the band below it, and above it."""
        first, second = nesting.sides[line]
        across = behind.get((first + second - band, line), np.zeros((2, 1)))[::-1]
        return own_costs(line)[:: 1 if band == second else -1] + across

    for band, _ in (
        *order[::-1],
        *order,
    ):  # Each is right toward the start after the first pass, and all ways after both.
        if lines := lines_of[band]:
            found = _behind_each(np.array([toward(band, line) for line in lines]), turning_back)
            behind |= {(band, line): costs for line, costs in zip(lines, found, strict=True)}
    return {
        line: (toward(first := nesting.sides[line][0], line) + behind.get((first, line), 0))[::-1]
        for line in {line for _, line in order}
    }


def _behind_each(costs: Floats, turning_back: float) -> NDArray[np.float64]:
    """For each line round a band, the least cost of the band and of its other lines. Both are (lines, 2, levels)."""
    tops, floors = np.roll(costs[:, 0], -1, axis=1), costs[:, 1]  # by the band's floor
    free, found = np.minimum(tops, floors), []
    for same, other in ((tops, floors), (floors, tops)):
        extra = other - free
        least, next_least = np.partition(np.vstack([extra, np.full_like(extra[:1], np.inf)]), 1, axis=0)[:2]
        with_a_slope = free.sum(axis=0) - free + np.where(extra == least, next_least, least)
        found.append(np.minimum(with_a_slope, same.sum(axis=0) - same + turning_back * (len(costs) > 1)))
    return np.stack([np.roll(found[0], 1, axis=1), found[1]], axis=1)
