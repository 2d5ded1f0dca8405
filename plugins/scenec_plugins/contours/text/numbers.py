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
"""The character that replaces a recognised dash which is probably the end of a contour line."""

# A line or a symbol that touches a number is often read as punctuation.
_NUMBER = re.compile(
    rf"(?<![^ ])[^\w -]?(?P<whole>(?P<minus>-)?(?P<digits>{DECIMAL})(?: ?(?P<unit>m|ft?|feet)|(?P<mark>')|T)?)"
    r"(?P<after>[^\w °\"%/:])?(?![^ ])",
    re.IGNORECASE,
)
_MAX_CERTAINTY = 0.98
_THOUSANDS_ODDS = 0.6  # The relative odds that "1.200" means 1200.
_MAX_HEIGHT = 30_000  # feet
_OTHER_SIGN_ODDS = 0.25  # The relative odds of the other sign, where a dash may be a minus or a piece of a line.


@dataclass(frozen=True, eq=False)
class Number:
    """Represents a number that is printed on a map, positioned in the image's pixels."""

    readings: dict[float, float]
    """The probability of each value that the number may have, with the most probable first."""
    box: Box
    unit: str = ""
    """The unit that is printed after the number: "m", "ft", an apostrophe, or an empty string."""
    is_alone: bool = True
    """Whether the number has no words beside it."""

    @property
    def value(self) -> float:
        """The number's most probable value."""
        return next(iter(self.readings))

    @property
    def certainty(self) -> float:
        """The probability that the number's most probable value is correct."""
        return self.readings[self.value]


class Reading(NamedTuple):
    """Stores one text recogniser's result for a number, as the odds of each possible value."""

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


def readings_in(text: Text, reliability: float = _MAX_CERTAINTY, *, confuses_dashes: bool = True) -> Iterator[Reading]:
    """Yields the numbers in a line of text. `reliability` is the probability that a confident reading is correct."""
    if text.string in ("O", "o", "Q", "ó", "ò"):  # With no context, the recogniser confuses a zero with these letters.
        yield Reading({0: 1}, text.box, "", True)
    if re.fullmatch(r"-?[1-9]\d? \d{3}(?: ?m)?", text.string):  # A space may separate thousands.
        text = replace(text, string=text.string.replace(" ", ",", 1))
    for match in _NUMBER.finditer(text.string):
        probability = reliability * float(text.confidences[slice(*match.span("digits"))].prod())
        odds = probability / (1 - probability)
        value = decimal_value(match["digits"])
        if match[0].startswith(LINE_END) and value:
            alternatives = {value: odds, -value: _OTHER_SIGN_ODDS * odds / 2}
        elif not match["minus"] or not value:
            alternatives = {value: odds}
        elif not confuses_dashes:
            alternatives = {-value: odds}
        else:
            likelier = value if match["after"] == "-" else -value
            alternatives = {likelier: odds, -likelier: _OTHER_SIGN_ODDS * odds}
        if may_be_thousands(match["digits"]):
            alternatives |= {round(1000 * item): odds * _THOUSANDS_ODDS for item, odds in alternatives.items()}
        unit = match["mark"] or {"m": "m", "f": "ft"}.get((match["unit"] or " ")[0].lower(), "")
        others = text.string[: match.start()] + text.string[match.end() :]
        yield Reading(alternatives, text.part(*match.span("whole")).box, unit, sum(map(str.isalpha, others)) < 2)


def merge_readings(readings: Sequence[Reading]) -> list[Number]:
    """Merges the text recognisers' overlapping results, and returns one number for each place on the map.

    A value is more certain if several recognisers agree on it.
    """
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
            if short > 9 and 0 < long < _MAX_HEIGHT and f"{short:g}" in (f"{long:g}"[1:], f"{long:g}"[:-1]):
                support[short] = support[long] = float(np.sqrt(support[short] * support[long]))
        total = 1 + sum(support.values()) - len(support)
        values = sorted(support, key=lambda value: -support[value])
        best = next(reading for reading in group if values[0] in reading.odds)
        unit = max(reading.unit for reading in group if values[0] in reading.odds)
        probabilities = {value: min(_MAX_CERTAINTY, (support[value] - 1) / total) for value in values}
        numbers.append(Number(probabilities, best.box, unit, all(reading.is_alone for reading in group)))
    return numbers
