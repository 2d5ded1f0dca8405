"""Interprets what a map states about its numbers: the contour interval, the unit, and whether they are depths."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from scenec.geo.units import UnitName
from scenec_plugins.contours.boxes import Box, Text
from scenec_plugins.contours.text.numbers import DECIMAL, decimal_value

_SPELLINGS: dict[UnitName, str] = {
    "km": r"km|kms|[kq]u?il[oóô]m[eè]t\w*",
    "m": r"m|m\.?a\.?s\.?l\.?|msnm|m[eè]t(?:re|er|ro|ri)[sn]?",
    "ft": r"ft|feet|foot|pieds|pies|fu(?:ss|ß)",
    "fathom": r"fathoms?|fms",
}
UNIT = rf"(?<![^\W\d_])(?:{'|'.join(_SPELLINGS.values())})(?![^\W_]|/|\^|²)"
"""A regular expression for a unit of length, in the main European languages."""

_DEPTH = r"depths?|soundings?|tiefen?|profondeurs?|profundidad\w*|profondit\w|diepte|djup|dybde|syvyys|isobath\w*"
_BATHYMETRY = r"bath?[yi]m[eé]tr\w*"
_HEIGHT = r"elev\w*|[eé]l[eé]vation|alti?t\w*|altura|heights?|h[oö]e?hen?|hauteur|hoogte|cotas?|quot[ae]|topo\w*"
_QUANTITY = rf"\b(?:{_DEPTH}|{_BATHYMETRY}|{_HEIGHT}|levels?|relief|contours?|curvas|courbes|dem|dtm|z)(?![^\W_])"
_INTERVAL_WORD = r"interval\w*|[eéä]quidistan\w*|contours? (?:lines )?(?:every|at)|curvas (?:de n[ií]vel )?(?:a )?cada"
_AMOUNT = rf"(?P<number>{DECIMAL})[ -]?(?P<unit>{UNIT}|')?"
_INTERVALS = (
    re.compile(rf"(?:{_INTERVAL_WORD}|\bc\.? ?i\b\.?)[^\d\n]{{0,28}}\n?[^\d\n]{{0,3}}{_AMOUNT}(?!\d|%)", re.IGNORECASE),
    re.compile(rf"\b{_AMOUNT}(?<![\d ]) (?:depth |elevation )?(?:contours?|intervals?)\b", re.IGNORECASE),
)
_OTHER_INTERVAL = re.compile(r"supp?lement|index|grid|confiden|maestras|mestras|ma[iî]tresses", re.IGNORECASE)
_STATED_UNIT = re.compile(rf"{_QUANTITY}(?:(?!scale|escala)[^\d\n]){{0,24}}?\n?\W?(?P<unit>{UNIT})", re.IGNORECASE)
_LAND = re.compile(rf"\b(?:{_HEIGHT}|vertical datum|sea level)", re.IGNORECASE)
_LAKE = re.compile(r"\b(?:lake|pond|reservoir|loch|lough|lac|lago|laguna|lagoa)\b", re.IGNORECASE)
_NEAR_A_KEY = 4  # text heights


class DepthHint(Enum):
    """How strongly a map's text suggests that its numbers are depths."""

    NONE = auto()
    POSSIBLE = auto()
    """Its title names a lake, or it mentions both depths and heights."""
    MENTIONED = auto()
    STATED = auto()
    """The word is in the title of its key, or is followed by a unit."""


@dataclass(frozen=True)
class Notes:
    """What the map's text states."""

    interval: float | None = None
    unit: UnitName | None = None
    depth_hint: DepthHint = DepthHint.NONE
    mentions_only_feet: bool = False
    """Whether it mentions feet somewhere, such as on a scale bar, and never a metric unit."""
    texts: tuple[Text, ...] = ()
    """The texts that are notes, whose numbers are therefore not heights."""


def unit_spelled(word: str) -> UnitName | None:
    """Returns the unit that a word names. An apostrophe stands for feet."""
    matches = (unit for unit, spelling in _SPELLINGS.items() if re.fullmatch(spelling, word, re.IGNORECASE))
    return "ft" if word == "'" else next(matches, None)


def read_notes(texts: Sequence[Text], key: Box | None) -> Notes:
    """Interprets the texts of a map. `key` is the box of its colour key, if it has one."""
    legible = [text for text in texts if text.confidence > 0.6]
    intervals = []
    units = []
    notes = []
    for text in filter(lambda text: any(map(str.isalpha, text.string)), legible):
        parts = _with_continuation(text, legible)
        phrase = _joined(parts)
        starts_here = range(len(text.string))
        match = next(filter(None, (pattern.search(phrase) for pattern in _INTERVALS)), None)
        if match and match.start() in starts_here and not _OTHER_INTERVAL.search(phrase[: match.end()]):
            intervals.append(decimal_value(match["number"]))
            units.append(unit_spelled(match["unit"] or ""))
            notes += parts if "\n" in match[0] else parts[:1]
        elif (match := _STATED_UNIT.search(phrase)) and match.start() in starts_here:
            units.append(unit_spelled(match["unit"]))
    captions = [text for text in legible if key and _is_near(text, key)]
    caption_units = [unit_spelled(word) for text in captions for word in re.findall(UNIT, text.string, re.IGNORECASE)]
    mentioned = {unit_spelled(word) for text in legible for word in _units_in_wording(text)}
    return Notes(
        intervals[0] if len(set(intervals)) == 1 and intervals[0] > 0 else None,
        _only(units) or _only(caption_units),
        _depth_hint([text for text in legible if text.is_wording], captions),
        "ft" in mentioned and not mentioned & {"m", "km"},
        tuple(notes),
    )


def _only(units: Sequence[UnitName | None]) -> UnitName | None:
    distinct = set(filter(None, units))
    return distinct.pop() if len(distinct) == 1 else None


def _units_in_wording(text: Text) -> list[str]:
    is_deliberate = text.is_wording or (text.confidence > 0.9 and len(text.string) > 2)
    return re.findall(UNIT, text.string, re.IGNORECASE) if is_deliberate else []


def _with_continuation(text: Text, texts: Sequence[Text]) -> list[Text]:
    """Returns the text, the one that continues its line, and the one on the next line, as far as those exist."""
    box = text.box
    parts = [text]
    for lines_down in ((-0.5, 0.5), (0.7, 2.8)):
        for other in texts:
            offset = other.box.centre - box.centre
            along = offset @ box.direction
            gap = abs(along) - (box.length + other.box.length) / 2
            is_next = gap < 0 if lines_down[0] > 0 else along > box.length / 4 and gap < 2 * box.height
            if is_next and lines_down[0] < -offset @ box.up / box.height < lines_down[1]:
                parts.append(other)
                break
    return parts


def _joined(parts: Sequence[Text]) -> str:
    first = parts[0].box
    separators = (
        "\n" if abs((part.box.centre - first.centre) @ first.up) > first.height / 2 else " " for part in parts
    )
    return "".join(separator + part.string for separator, part in zip(separators, parts, strict=True))[1:]


def _is_near(text: Text, box: Box) -> bool:
    gaps = abs(text.box.centre - box.centre) - text.box.half_size - box.half_size
    return bool(gaps.max() < _NEAR_A_KEY * text.box.height / 2)


def _depth_hint(wording: Sequence[Text], captions: Sequence[Text]) -> DepthHint:
    # A topographic sheet notes the unit of the "depth curves" in its lakes, but its contours are heights.
    strings = [text.string.replace("_", " ") for text in wording if not re.search("(?i)depth curves", text.string)]
    about_depth = [string for string in strings if re.search(rf"(?i)\b(?:{_DEPTH}|{_BATHYMETRY})\b", string)]
    about_land = [string for string in strings if _LAND.search(string)]
    is_caption = any(re.search(rf"(?i)\b(?:{_DEPTH})\b", text.string.replace("_", " ")) for text in captions)
    has_unit = any(re.search(rf"(?i)\b(?:{_DEPTH})\b\D{{0,24}}{UNIT}", string) for string in about_depth)
    if is_caption or (has_unit and not any(map(_STATED_UNIT.search, about_land))):
        return DepthHint.STATED
    if about_depth:
        return DepthHint.POSSIBLE if about_land else DepthHint.MENTIONED
    heights = np.array([text.box.height for text in wording])
    titles = [text for text in wording if text.box.height > 0.75 * heights.max()]
    return (
        DepthHint.POSSIBLE if not about_land and any(_LAKE.search(text.string) for text in titles) else DepthHint.NONE
    )
