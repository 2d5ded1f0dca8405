"""Recognises maps whose lines are not evenly spaced in height, where a line's height cannot be inferred."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress

import numpy as np

from scenec_plugins.contours.evidence.consensus import Consensus
from scenec_plugins.contours.evidence.observations import LEGIBLE_CERTAINTY, ON_LINE_DISTANCE, Observation
from scenec_plugins.contours.linking import LinkedLines


def fits_picks(consensus: Consensus, linked: LinkedLines) -> bool:
    """Tests whether the candidate contour levels have a separate level for each height that the user gave on a line.

    The result is always true unless the map is a clean drawing and most picks are on lines.
    """
    is_on_ink = np.array([bool(item.pick) and item.distance < 2 * ON_LINE_DISTANCE for item in consensus.observations])
    if linked.noise.exactness < 0.5 or is_on_ink.sum() <= 0.75 * sum(
        bool(item.pick) for item in consensus.observations
    ):
        return True
    heights = np.unique([item.height for item in compress(consensus.observations, is_on_ink)])
    has_distinct_levels = len(np.unique(consensus.levels.levels(heights).round())) == len(heights)
    return bool(has_distinct_levels and consensus.levels.contains(heights).all() and consensus.is_kept[is_on_ink].all())


def has_uneven_labels(consensus: Consensus, as_given: Sequence[Observation], linked: LinkedLines) -> bool:
    """Tests whether a map's labels show that its contour interval varies.

    Most lines must be labelled, and more labels must miss the evenly spaced levels than could have been misread.
    `as_given` has the known heights before they were classified as line heights or spot heights.
    """
    is_explained = consensus.is_kept & [item.is_on_line for item in consensus.observations]
    explained = list(compress(as_given, is_explained))
    heights = {item.height for item in explained}
    numbers = {item.number for item in explained if item.number}
    legible = [item for item in as_given if item.is_on_line and item.certainty > LEGIBLE_CERTAINTY and not item.pick]
    odd = Counter(item.height for item in legible if item.height not in heights and item.number not in numbers)
    is_uneven = odd.total() > min(1, len(legible) / 4)
    return is_uneven and known_fraction(heights_by_line(legible, linked), linked) * linked.noise.wholeness > 0.5


def heights_by_line(observations: Sequence[Observation], linked: LinkedLines) -> dict[int, Observation]:
    """Returns the most certain known height of each line that has one, in the order of the lines."""
    ordered = sorted((item for item in observations if item.is_on_line), key=lambda item: item.certainty)
    owners = linked.network.lines.owners
    return dict(
        sorted({int(owners[item.point]): item for item in ordered if item.certainty > LEGIBLE_CERTAINTY / 2}.items())
    )


def known_fraction(by_line: dict[int, Observation], linked: LinkedLines) -> float:
    """Returns the fraction of the total length of contour line that has a known height."""
    sizes = linked.network.lines.sizes
    return float(np.sum(sizes[list(by_line)]) / sizes.sum())
