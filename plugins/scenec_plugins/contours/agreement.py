"""Refuses heights that no ground could have, such as a mistyped one."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from scenec.spatial.rotation import Floats
from scenec.stages import Context
from scenec_plugins.contours.bands import heights_on_shores
from scenec_plugins.contours.drawing import Drawing, Labels
from scenec_plugins.contours.edits import crossings
from scenec_plugins.contours.picks import Pick

_ROUNDING = 1.05  # Feet turned into metres and rounded are not quite evenly spaced.
_MOST_UNEVEN = 10  # Charts widen their steps with depth, but a step this many times the usual is a slip.
_GROSS = 2  # steps for each line that is seen
_NEIGHBOURS, _UNSEEN = 8, 2.5  # picks to compare with; lines that may be hidden between two


def check_agreement(drawing: Drawing, chosen: dict[int, Pick], heights: Floats, interval: float | None) -> None:
    for lines, why in _contradictions(drawing, heights, interval):
        picks = {chosen[line].height: chosen[line] for line in lines if line in chosen}
        usual = np.nanmedian(heights)
        odd = max(picks.values(), key=lambda pick: abs(pick.height - usual))
        names = " and ".join(str(picks[height]) for height in sorted(picks)[:4])
        raise odd.error(f"the lines of {names} are neighbours, but {why}; check their heights")


def _contradictions(drawing: Drawing, heights: Floats, interval: float | None) -> Iterator[tuple[Iterable[int], str]]:
    low, high = heights_on_shores(drawing, heights)
    bands, lines = drawing.shores.T
    sides, own = drawing.sides, heights[lines]
    between = (low[bands] < own) & (own < high[bands])
    # The band on both sides of a broken line truly spans more than one step.
    with_gaps = set(bands[sides[lines] == 1]) & set(bands[np.isnan(own) | between])
    for band in sorted(set(bands[between]) - with_gaps):
        yield lines[bands == band], "three heights cannot meet"

    spans = high - low
    if interval:
        widest, why = interval * _ROUNDING, f"more than the interval of {interval:g} apart"
    else:
        step = np.quantile(spans[spans > 0], 0.5, method="lower") if np.any(spans > 0) else np.inf
        widest, why = step * _MOST_UNEVEN, f"far more than the usual {step:g} apart (if that is so, give `interval`)"
    for band in sorted(set(np.flatnonzero(spans > widest)) - with_gaps):
        yield lines[bands == band], why

    for word, is_beside in (("lower", low[bands] < own), ("higher", high[bands] > own)):
        for line in np.flatnonzero(
            (np.bincount(lines, is_beside & ~between, len(sides)) == sides) & (sides > 1)
        ).tolist():
            around = lines[np.isin(bands, bands[lines == line])]
            yield [*around, line], f"the ground cannot be {word} on both sides of {heights[line]:.10g}"


def check_spacing(picks: list[Pick], lines: Labels, interval: float, path: Path, context: Context) -> None:
    """On a printed map some lines may be hidden, so only a gross misfit is proof."""
    for pick in misfits(picks, lines, _GROSS * interval):
        raise pick.error(f"far too few lines lie between the pick {pick} and the others; check it, and `interval`")
    for pick in misfits(picks, lines, interval)[:1]:
        context.warn(f"too few lines lie between the pick {pick} and the others; check it", path)


def misfits(picks: list[Pick], lines: Labels, interval: float) -> list[Pick]:
    """Those that differ from their neighbours by more steps than there are lines between them. The worst go first."""
    if len(picks) < 2:
        return []
    places = np.array([(pick.x, pick.y) for pick in picks])
    nearest = KDTree(places).query(places, range(1, min(len(picks), _NEIGHBOURS + 1) + 1))[1]
    clashes = [
        (one, other)
        for one, row in enumerate(nearest.tolist())
        for other in row
        if abs(picks[one].height - picks[other].height) / interval
        > _UNSEEN + len(crossings(lines, *places[one], *places[other]))
    ]
    found = []
    while clashes:
        found.append(worst := Counter(chain(*clashes)).most_common(1)[0][0])
        clashes = [pair for pair in clashes if worst not in pair]
    return [picks[number] for number in found]
