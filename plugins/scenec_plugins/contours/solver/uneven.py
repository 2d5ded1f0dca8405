"""Recognises maps whose lines are not evenly spaced in height, where a line's height cannot be inferred."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress

import numpy as np

from scenec_plugins.contours.control.consensus import Consensus
from scenec_plugins.contours.control.heights import ON_THE_INK, PLAIN, Control
from scenec_plugins.contours.linking import LinkedLines


def suits_the_picks(consensus: Consensus, linked: LinkedLines) -> bool:
    """Tests that picks which were put on the lines of a clean drawing each have a level of their own."""
    is_on_ink = np.array([bool(own.pick) and own.distance < 2 * ON_THE_INK for own in consensus.control])
    if linked.noise.exactness < 0.5 or is_on_ink.sum() <= 0.75 * sum(bool(own.pick) for own in consensus.control):
        return True
    heights = np.unique([own.height for own in compress(consensus.control, is_on_ink)])
    has_own_levels = len(np.unique(consensus.levels.levels(heights).round())) == len(heights)
    return bool(has_own_levels and consensus.levels.holds(heights).all() and consensus.is_kept[is_on_ink].all())


def has_uneven_labels(consensus: Consensus, as_given: Sequence[Control], linked: LinkedLines) -> bool:
    """Tests whether most lines are labelled, and the levels leave out more labels than could have been misread.

    `as_given` has the known heights before the consensus assigned their roles.
    """
    is_explained = consensus.is_kept & [own.is_on_line for own in consensus.control]
    explained = list(compress(as_given, is_explained))
    heights = {own.height for own in explained}
    numbers = {own.number for own in explained if own.number}
    plain = [own for own in as_given if own.is_on_line and own.certainty > PLAIN and not own.pick]
    odd = Counter(own.height for own in plain if own.height not in heights and own.number not in numbers)
    is_uneven = odd.total() > min(1, len(plain) / 4)
    return is_uneven and known_fraction(heights_by_line(plain, linked), linked) * linked.noise.wholeness > 0.5


def heights_by_line(control: Sequence[Control], linked: LinkedLines) -> dict[int, Control]:
    """Returns the most certain known height of each line that has one, in the order of the lines."""
    ordered = sorted((own for own in control if own.is_on_line), key=lambda own: own.certainty)
    owners = linked.network.lines.owners
    return dict(sorted({int(owners[own.point]): own for own in ordered if own.certainty > PLAIN / 2}.items()))


def known_fraction(by_line: dict[int, Control], linked: LinkedLines) -> float:
    """Returns the fraction of the lines' length that has a known height."""
    sizes = linked.network.lines.sizes
    return float(np.sum(sizes[list(by_line)]) / sizes.sum())
