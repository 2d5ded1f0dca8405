"""Extracts the numbers from recognised text, and combines the readings of one number by different readers."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from typing import NamedTuple

import numpy as np

from scenec_plugins.contours.boxes import Box, Text

DECIMAL = r"(?:[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?|(?:0|[1-9]\d*)(?:[.,]\d+)?|\.\d+)"
"""A regular expression for an unsigned number, with thousands separators or with either decimal mark."""

LINE_END = "~"
"""Stands in a string for a dash that is probably the end of a line."""

# A line or a symbol that touches a number is often read as punctuation.
_NUMBER = re.compile(
    rf"(?<![^ ])[^\w -]?(?P<whole>(?P<minus>-)?(?P<digits>{DECIMAL})(?: ?(?P<unit>m|ft?|feet)|(?P<mark>')|T)?)"
    r"(?P<after>[^\w °\"%/:])?(?![^ ])",
    re.IGNORECASE,
)
_MOST_CERTAIN = 0.98
_OTHER_SEPARATOR = 0.6  # The relative odds that "1.200" means 1200.
_LARGEST_HEIGHT = 30_000  # feet
_STRAY_DASH = 0.25  # The relative odds of the other sign, where a dash may be a minus or a piece of a line.


@dataclass(frozen=True, eq=False)
class Number:
    """A number on the map, in the image's pixels."""

    readings: dict[float, float]
    """The probability of each value that it may have, with the most probable first."""
    box: Box
    unit: str = ""
    """The unit that is printed after it: "m", "ft", an apostrophe, or nothing."""
    is_alone: bool = True
    """Whether it has no words beside it."""

    @property
    def value(self) -> float:
        """Its most probable value."""
        return next(iter(self.readings))

    @property
    def certainty(self) -> float:
        """The probability of that value."""
        return self.readings[self.value]


class Reading(NamedTuple):
    """What one reader made of a number."""

    odds: dict[float, float]
    box: Box
    unit: str
    is_alone: bool


def decimal_value(digits: str) -> float:
    """Returns the value of a string that matches `DECIMAL`. A comma before three digits separates thousands."""
    is_grouped = re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", digits)
    return float(digits.replace(",", "" if is_grouped else "."))


def may_be_thousands(digits: str) -> bool:
    """Tests whether a full stop may separate thousands, as in the German "1.200"."""
    return bool(re.fullmatch(r"[1-9]\d?\.\d[05]0", digits))


def readings_in(text: Text, reliability: float = _MOST_CERTAIN, *, confuses_dashes: bool = True) -> Iterator[Reading]:
    """Yields the numbers in a line of text. `reliability` is the probability that a confident reading is right."""
    if text.string in ("O", "o", "Q", "ó", "ò"):  # With no context, the recogniser cannot tell a zero from these.
        yield Reading({0: 1}, text.box, "", True)
    if re.fullmatch(r"-?[1-9]\d? \d{3}(?: ?m)?", text.string):  # A space may separate thousands.
        text = replace(text, string=text.string.replace(" ", ",", 1))
    for match in _NUMBER.finditer(text.string):
        probability = reliability * float(text.confidences[slice(*match.span("digits"))].prod())
        odds = probability / (1 - probability)
        value = decimal_value(match["digits"])
        if match[0].startswith(LINE_END) and value:
            alternatives = {value: odds, -value: _STRAY_DASH * odds / 2}
        elif not match["minus"] or not value:
            alternatives = {value: odds}
        elif not confuses_dashes:
            alternatives = {-value: odds}
        else:
            likelier = value if match["after"] == "-" else -value
            alternatives = {likelier: odds, -likelier: _STRAY_DASH * odds}
        if may_be_thousands(match["digits"]):
            alternatives |= {round(1000 * own): odds * _OTHER_SEPARATOR for own, odds in alternatives.items()}
        unit = match["mark"] or {"m": "m", "f": "ft"}.get((match["unit"] or " ")[0].lower(), "")
        others = text.string[: match.start()] + text.string[match.end() :]
        yield Reading(alternatives, text.part(*match.span("whole")).box, unit, sum(map(str.isalpha, others)) < 2)


def merge_readings(readings: Sequence[Reading]) -> list[Number]:
    """Returns one number for each group of readings that overlap. Readers that agree make a value more certain."""
    ordered = sorted(readings, key=lambda reading: -max(reading.odds.values()))
    centres = np.array([reading.box.centre for reading in ordered]).reshape(-1, 2)
    is_inside = np.array([reading.box.contains(centres, 0.1) for reading in ordered])
    is_free = np.ones(len(ordered), bool)
    numbers = []
    for index in range(len(ordered)):
        if not is_free[index]:
            continue
        members = np.flatnonzero(is_free & (is_inside[index] | is_inside[:, index]))
        is_free[members] = False
        group = [ordered[member] for member in members]
        support = defaultdict[float, float](lambda: 1.0)
        for reading in group:
            for value, odds in reading.odds.items():
                support[value] *= 1 + odds
        for short, long in permutations(support, 2):
            # A box often cuts off a digit, and a line or a symbol often adds one, so neither reading is the likelier.
            if short > 9 and 0 < long < _LARGEST_HEIGHT and f"{short:g}" in (f"{long:g}"[1:], f"{long:g}"[:-1]):
                support[short] = support[long] = float(np.sqrt(support[short] * support[long]))
        total = 1 + sum(support.values()) - len(support)
        values = sorted(support, key=lambda value: -support[value])
        best = next(reading for reading in group if values[0] in reading.odds)
        unit = max(reading.unit for reading in group if values[0] in reading.odds)
        probabilities = {value: min(_MOST_CERTAIN, (support[value] - 1) / total) for value in values}
        numbers.append(Number(probabilities, best.box, unit, all(reading.is_alone for reading in group)))
    return numbers
