"""Converts the picks, the labels and the colour key of a map to a common unit and sign."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scenec.arrays import Floats
from scenec.units import METRES, UnitName, is_a_depth, unit_named, words_of
from scenec_plugins.contours.evidence.observations import Pick
from scenec_plugins.contours.options import ContourOptions
from scenec_plugins.contours.sheet import Sheet
from scenec_plugins.contours.text.notes import DepthHint, parse_unit
from scenec_plugins.contours.text.numbers import Number


@dataclass(frozen=True)
class Conventions:
    """Describes how to convert the numbers printed on a map to the unit and sign of the heights the user gave."""

    given_unit: UnitName | None
    """The unit that the user gave or that their picks imply."""
    given_depths: bool | None
    may_be_depths: bool
    """Whether to interpret the contour lines so that greater numbers are lower."""
    label_factor: float = 1
    """The factor that converts the numbers printed on the map to the unit and the sign of the picks."""
    key_factor: float = 1
    """The factor that converts the values of the colour key to the unit and the sign of the picks."""


def find_conventions(sheet: Sheet, picks: Sequence[Pick], heading: str, options: ContourOptions) -> Conventions:
    """Determines how the map's printed numbers differ in unit and sign from the heights that the user gave (picks).

    `heading` is the heading of the height column in the picks file.
    """
    given_depths = stated_depths(heading, options)
    is_about_depth = given_depths or sheet.notes.depth_hint in (DepthHint.MENTIONED, DepthHint.STATED)
    numbers = [
        number
        for number in sheet.numbers
        if number.certainty > 0.8 and number.is_alone and len(f"{number.value:g}") > 1
    ]
    sources: tuple[list[float] | Floats, ...] = (
        [pick.height for pick in picks],
        sheet.key.values if sheet.key else [],
        [number.value for number in numbers],
    )
    signs = [_usual_sign(values) for values in sources]
    leading = next(filter(None, signs), 1)
    # A chart may print depths as positive numbers on its lines, and as negative ones in its key.
    is_flippable = is_about_depth and not (given_depths is False and leading > 0)
    key_sign, label_sign = (leading * sign if is_flippable and sign else 1 for sign in signs[1:])

    given_unit = options.height_unit or unit_named(heading)
    printed_unit = sheet.notes.unit or suffix_unit(numbers)
    factor = 1.0
    if picks and printed_unit and printed_unit != (given_unit or "m"):
        ratio = METRES[printed_unit] / METRES[given_unit or "m"]
        is_stated = sheet.notes.unit and unit_named(heading) and not options.height_unit
        if is_stated or _is_converted(picks, numbers, ratio * label_sign, options.interval):
            given_unit, factor = given_unit or "m", ratio
    may_be_depths = bool(given_depths is not False and is_about_depth and leading > 0)
    return Conventions(given_unit, given_depths, may_be_depths, label_sign * factor, key_sign * factor)


def stated_depths(heading: str, options: ContourOptions) -> bool | None:
    """Returns True if the user says that the numbers are depths, False if heights, and None if the user does not say.

    The `depths` option takes precedence over `heading`, which is the heading of the height column in the picks file.
    """
    if options.depths is not None:
        return options.depths
    if is_a_depth(heading):
        return True
    return False if any(word.startswith(("height", "elev", "alt")) for word in words_of(heading)) else None


def suffix_unit(numbers: Sequence[Number]) -> UnitName | None:
    """Returns the unit that is printed after a map's numbers, or None unless most of the printed units agree."""
    counts = Counter(number.unit for number in numbers if number.unit)
    # A speck is easily misread as an apostrophe, so a single apostrophe does not count.
    if counts["'"] < max(2, len(numbers) / 4):
        del counts["'"]
    votes = Counter(parse_unit(unit) for unit in counts.elements()).most_common(1)
    return votes[0][0] if votes and votes[0][1] > 0.75 * counts.total() else None


def _usual_sign(values: list[float] | Floats) -> int:
    return int(np.sign(np.sign(values).sum()))


def _is_converted(picks: Sequence[Pick], numbers: Sequence[Number], ratio: float, interval: float | None) -> bool:
    """Tests whether the user gave heights in another unit than the map's, instead of typing the numbers as printed."""
    if len(numbers) < 2:
        return bool(interval and not _is_round(interval) and _is_round(interval / abs(ratio)))
    centres = np.array([number.box.centre for number in numbers])
    distances = np.linalg.norm(np.array([(pick.y, pick.x) for pick in picks])[:, None] - centres, axis=2)
    nearest = np.array([number.value for number in numbers])[distances.argmin(axis=1)]
    heights = np.array([pick.height for pick in picks])

    def misfit(values: Floats) -> float:
        return float(np.median(abs(values - heights) / (abs(values) + abs(heights) + 1e-9)))

    return misfit(nearest * ratio) < min(0.2, misfit(nearest * np.sign(ratio)) / 2)


def _is_round(number: float) -> bool:
    leading = number / 10 ** np.floor(np.log10(number))
    return bool((abs(leading / np.array([1, 2, 2.5, 4, 5, 8, 10]) - 1) < 0.02).any())
