"""Evaluates the non-manual tiers of a sign into curves: face weights, and angles of the head, eyes and body."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from scenec.arrays import Floats
from scenec.errors import quoted
from scenec_plugins.sigml.elements import Element
from scenec_plugins.sigml.tables import Tables
from scenec_plugins.sigml.tracks import eased
from scenec_plugins.sigml.validation import positive_number

_SECONDS_PER_KEYFRAME = 0.16
_FADE_SECONDS = 0.2
_ATTRIBUTES = ("movement", "direction", "picture", "amount", "speed")
_LENGTH_MARK = ":"
_SILENT_MARKS = "_-'\"%.,~=^`\\ "  # Stress, ties, boundaries and diacritics do not show on the lips.


class Gesture(NamedTuple):
    """A list of keyframes for one non-manual item, and its natural duration in seconds."""

    keyframes: Sequence[Mapping[str, float]]
    seconds: float


Tier = list[list[Gesture]]
"""A sequence of groups. The gestures of a group are simultaneous."""


def tier_seconds(tier: Tier) -> float:
    """Returns the natural duration of a tier (a sequence of non-manual gestures, such as of the mouth), in seconds."""
    return sum(max(gesture.seconds for gesture in group) for group in tier)


class TierReader:
    """Looks up the items of `sign_nonmanual` elements, and counts those that the tables lack."""

    def __init__(self, tables: Tables, unsupported: Counter[str]) -> None:
        self._tables = tables
        self._unsupported = unsupported
        by_length = sorted(tables.visemes, key=len, reverse=True)
        self._visemes = {symbol: tables.visemes[symbols] for symbols in by_length for symbol in symbols}

    def tiers(self, nonmanual: Element) -> Iterator[Tier]:
        """Yields the tiers that have any gestures."""
        for element in nonmanual.walk():
            known = () if element is nonmanual or element.tag.endswith(("_tier", "_par")) else _ATTRIBUTES
            self._unsupported.update(f"{name} in <{element.tag}>" for name in element.attributes if name not in known)
        for tier in nonmanual.children:
            items = tier.children if tier.tag.endswith("_tier") else [tier]
            groups = [[self._gesture(part) for part in item.walk() if not part.tag.endswith("_par")] for item in items]
            if groups := [group for group in groups if group]:
                yield groups

    def _gesture(self, item: Element) -> Gesture:
        if item.tag == "mouth_picture":
            keyframes, step = self._mouthing(item.get("picture")), self._tables.durations.phoneme
        else:
            keyframes, step = self._coded(item), _SECONDS_PER_KEYFRAME
        amount = 0 if re.fullmatch("0+[.]?0*", item.get("amount")) else positive_number(item, "amount")
        scaled = [{name: value * amount for name, value in keyframe.items()} for keyframe in keyframes or [{}]]
        return Gesture(scaled, step * len(scaled) / positive_number(item, "speed"))

    def _mouthing(self, picture: str) -> Sequence[Mapping[str, float]]:
        keyframes: list[Mapping[str, float]] = []
        for symbol in picture:
            if symbol in self._visemes:
                keyframes.append(self._visemes[symbol])
            elif symbol == _LENGTH_MARK:
                keyframes += keyframes[-1:]
            elif symbol not in _SILENT_MARKS:
                self._unsupported[f"SAMPA symbol {quoted(symbol)}"] += 1
        return keyframes

    def _coded(self, item: Element) -> Sequence[Mapping[str, float]]:
        if item.tag == "neutral":
            return []
        if (codes := self._tables.nonmanuals.get(item.tag)) is None:
            self._unsupported[f"<{item.tag}>"] += 1
            return []
        code = item.get("movement") or item.get("direction")
        if code and code not in codes:
            detail = "details of " if code[:1] in codes else ""
            self._unsupported[f"{detail}{item.tag} {quoted(code)}"] += 1
        return codes.get(code) or codes.get(code[:1], [])


def add_curves(curves: dict[str, Floats], times: Floats, tier: Tier, start: float, end: float) -> None:
    """Adds a sequence of non-manual gestures, timed from `start` to `end`, to animation curves sampled at `times`."""
    scale = (end - start) / tier_seconds(tier)
    for group in tier:
        seconds = scale * max(gesture.seconds for gesture in group)
        for keyframes, _ in group:
            # Each keyframe is reached in the middle of its share of the time, but a single one is held throughout.
            if len(keyframes) == 1:
                keyframes, inset = [*keyframes] * 2, min(_FADE_SECONDS, seconds) / 2
            else:
                inset = seconds / len(keyframes) / 2
            inner = np.linspace(start + inset, start + seconds - inset, len(keyframes))
            fade = min(2 * inset, _FADE_SECONDS)
            keys = np.concatenate([[start + inset - max(fade, inset)], inner, [inner[-1] + max(fade, inset)]])
            span = slice(*times.searchsorted(keys[[0, -1]]))
            steps = np.interp(times[span], keys, np.arange(len(keys)))
            steps = np.floor(steps) + eased(steps % 1)
            for name in dict.fromkeys(name for keyframe in keyframes for name in keyframe):
                values = [0, *(keyframe.get(name, 0) for keyframe in keyframes), 0]
                if name not in curves:
                    curves[name] = np.zeros(len(times))
                curves[name][span] += np.interp(steps, np.arange(len(keys)), values)
        start += seconds
