"""Evaluates the manual part of a sign into a track of hand poses."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from scenec.arrays import Floats
from scenec.spatial import rotation
from scenec_plugins.sigml import paths, tracks
from scenec_plugins.sigml.arms import slowed_near_shoulders
from scenec_plugins.sigml.directions import MIRROR_ROTATION, direction
from scenec_plugins.sigml.elements import Element
from scenec_plugins.sigml.hands import MILLIMETRE
from scenec_plugins.sigml.postures import Actor, Poser, Posture, each_hand, wrist_of
from scenec_plugins.sigml.skeleton import LEFT, RIGHT
from scenec_plugins.sigml.tables import Tables
from scenec_plugins.sigml.tracks import POSITION, ROTATION, SHAPE
from scenec_plugins.sigml.validation import GROUPS, LOCATIONS, MOVEMENTS, PATHS, positive_number

_REPEAT_COUNTS = {"fromstart": 2, "fromstart_several": 3, "manyrandom": 4, "continue": 2, "continue_several": 3}
_TOLERANCE = 1e-4


class Stroke(NamedTuple):
    """The result of one movement in a sign: the hands' poses in each frame, and the posture in which they end."""

    track: Floats
    end: Posture
    is_located: tuple[bool, ...] = (False, False)
    """For each hand, whether the movement ends at a named location, and not just at an offset from its start."""


class _Scope(NamedTuple):
    """The settings that a SiGML movement inherits from its enclosing elements, such as which hands perform it."""

    actors: Sequence[Actor]
    is_alternating: bool = False
    is_travelling: bool = False
    """Whether a simultaneous movement carries the hands. Otherwise a change of orientation leaves the wrists still."""
    distances: Floats | None = None
    """The distance of each hand from its target, if a straight movement has one."""
    is_in_group: bool = False


def retimed(track: Floats, element: Element, factor: float = 1) -> Floats:
    """Resamples hand poses to apply a SiGML element's `duration`, `timescale` and `speed`. `factor` scales the time."""
    seconds = positive_number(element, "duration", (track.shape[1] - 1) / tracks.FRAME_RATE)
    seconds *= factor * positive_number(element, "timescale") / positive_number(element, "speed")
    return tracks.stretched(track, round(seconds * tracks.FRAME_RATE) + 1)


class Performer:
    """Evaluates `sign_manual` elements."""

    def __init__(self, tables: Tables) -> None:
        self._sizes = tables.movements
        self._durations = tables.durations
        self._poser = Poser(tables)
        self.rest = self._poser.rest

    def perform(self, manual: Element) -> Stroke:
        """Returns the hands' motion for a SiGML `sign_manual` element, starting from the sign's first posture."""
        actors = _actors(manual)
        parts = manual.tagged("sign_manual")
        stroke = None
        if len(parts) < len(manual.children) or not parts:
            posture = [child for child in manual.children if child.tag not in MOVEMENTS]
            start = self._poser.initial(posture, actors)
            # If the symmetry already reverses the other hand's movements, that is how the hands alternate.
            is_alternating = manual.flag("outofphase") and not (manual.flag("ud_symm") or manual.flag("oi_symm"))
            stroke = self._sequence(manual.tagged(*MOVEMENTS), start, _Scope(actors, is_alternating))
        symmetry = {name: value for name, value in manual.attributes.items() if value == "true"}
        for part in parts:
            following = self.perform(replace(part, attributes=symmetry | part.attributes))
            if stroke:
                track = tracks.linked([stroke.track, following.track], self._durations.transition)
                following = following._replace(track=track)
            stroke = following
        assert stroke
        return stroke._replace(track=retimed(slowed_near_shoulders(stroke.track), manual))

    def _movement(self, element: Element, start: Posture, scope: _Scope) -> Stroke:
        if element.tag in GROUPS:
            scope = scope._replace(is_in_group=True)
        match element.tag:
            case "seq_motion":
                stroke = self._sequence(element.children, start, scope)
                if element.flag("fused"):
                    stroke = stroke._replace(track=_fused(stroke.track))
            case "par_motion":
                if any(part.tag in PATHS for part in element.walk()):
                    scope = scope._replace(is_travelling=True)
                stroke = self._together([(child, scope) for child in element.children], start)
            case "split_motion":
                parts = [(child, scope._replace(actors=[actor])) for child, actor in each_hand(element)]
                stroke = self._together(parts, start)
            case "tgt_motion":
                stroke = self._targeted(element, start, scope)
            case "rpt_motion":
                stroke = self._repeated(element, start, scope)
            case _:
                track = self._simple(element, start.poses, scope)
                stroke = Stroke(track, start._replace(poses=track[:, -1]))
                if element.tag == "directedmotion" and scope.is_alternating and not scope.is_in_group:
                    # With no repetition in which to take turns, the other hand follows its path backward.
                    stroke = stroke._replace(track=np.stack([track[RIGHT], track[LEFT, ::-1]]))
        factors = [getattr(self._durations, manner) for manner in ("fast", "slow", "tense") if element.flag(manner)]
        track = retimed(stroke.track, element, float(np.prod(factors)))
        if element.flag("rest"):
            track = tracks.joined([track, tracks.held(track[:, -1], self._durations.hold)])
        return stroke._replace(track=track)

    def _sequence(self, elements: Sequence[Element], start: Posture, scope: _Scope) -> Stroke:
        scope = scope._replace(distances=None) if len(elements) > 1 else scope
        strokes = [Stroke(start.poses[:, None], start)]
        for element in elements:
            strokes.append(self._movement(element, strokes[-1].end, scope))
        parts = [stroke.track for stroke in strokes[1:] or strokes]
        return strokes[-1]._replace(track=tracks.linked(parts, self._durations.back))

    def _together(self, parts: Sequence[tuple[Element, _Scope]], start: Posture) -> Stroke:
        """Combines simultaneous movements. If one ends at a named location, such as the chin, the hand ends there."""
        strokes = [Stroke(start.poses[:, None], start), *(self._movement(part, start, scope) for part, scope in parts)]
        track = tracks.superposed(start.poses, [stroke.track for stroke in strokes[1:] or strokes])
        poses, configurations, is_located = track[:, -1].copy(), list(start.configurations), [False, False]
        for stroke in strokes:
            for hand in (RIGHT, LEFT):
                if stroke.end.configurations[hand] is not start.configurations[hand]:
                    configurations[hand] = stroke.end.configurations[hand]
                if stroke.is_located[hand]:
                    poses[hand][POSITION], is_located[hand] = stroke.end.poses[hand][POSITION], True
        track = tracks.ending_at(track, poses) if any(is_located) else track
        return Stroke(track, Posture(poses, configurations), tuple(is_located))

    def _targeted(self, element: Element, start: Posture, scope: _Scope) -> Stroke:
        """Synthesises a SiGML `tgt_motion`: a movement that is gradually corrected to end in a given posture."""
        movements = element.tagged(*MOVEMENTS) or [Element("changeposture")]
        stroke = self._sequence(movements, start, scope)
        end = self._poser.configured(stroke.end, element.children, scope.actors)
        has_moved = np.ptp(stroke.track[POSITION], axis=1).max(axis=1) > _TOLERANCE
        if not element.tagged(*LOCATIONS):
            for hand in (RIGHT, LEFT):
                if not (scope.is_travelling or has_moved[hand]):
                    end.poses[hand][POSITION] += wrist_of(start.poses[hand], hand) - wrist_of(end.poses[hand], hand)
            return Stroke(tracks.ending_at(stroke.track, end.poses), end, stroke.is_located)
        is_acting = [any(actor.hand == hand for actor in scope.actors) for hand in (RIGHT, LEFT)]
        is_free = has_moved.tolist() if has_moved.any() else is_acting
        has_path = scope.is_travelling or any(part.tag in PATHS for part in element.walk())
        located = self._poser.located(end, element.children, scope.actors, is_free, is_replacement=not has_path)
        is_located = np.abs(located.poses - end.poses).max(axis=1) > 0
        parts = [part for movement in movements for part in (movement, *movement.children)]
        if scope.distances is None and any(part.get("curve") for part in parts):
            # An arc's height depends on its length, which is only known now.
            distances = np.linalg.norm((located.poses - start.poses)[POSITION], axis=1)
            stroke = self._sequence(movements, start, scope._replace(distances=distances))
        return Stroke(tracks.ending_at(stroke.track, located.poses), located, tuple(is_located))

    def _repeated(self, element: Element, start: Posture, scope: _Scope) -> Stroke:
        scope = scope._replace(distances=None, is_alternating=scope.is_alternating or element.flag("alternating"))
        stroke = self._sequence(element.children, start, scope)
        track = stroke.track
        kind, second = element.get("repetition"), element.get("second_repetition")
        count, second_count = (_REPEAT_COUNTS.get(name, 2) for name in (kind, second))
        if second.partition("_")[0] == kind.partition("_")[0]:
            count, second = count + second_count - 1, ""
        track = self._repeat(track, kind, count, scope)
        track = self._repeat(track, second, second_count, scope) if second else track
        fractions = np.linspace(0, 1, track.shape[1])
        if growth := element.get("repetition_incrdecr"):
            origin = track[:, :1][POSITION]
            track[POSITION] = origin + (track[POSITION] - origin) * paths.growth(growth, fractions)[:, None]
        if shift := element.get("repetition_baseshift"):
            length = MILLIMETRE * self._sizes.straight.of(element.get("baseshift_size"))
            for actor in scope.actors:
                track[actor.hand][POSITION] += np.outer(fractions * length, direction(shift) * actor.reflection)
        is_back = "reverse" in (kind, second)
        return Stroke(track, (start if is_back else stroke.end)._replace(poses=track[:, -1]), stroke.is_located)

    def _repeat(self, track: Floats, kind: str, count: int, scope: _Scope) -> Floats:
        if kind in ("reverse", "tofroto"):
            return tracks.joined([track, track[:, ::-1], track][: 2 if kind == "reverse" else 3])
        first, last = track[:, 0], track[:, -1]
        is_closed = tracks.are_same(first, last)
        if not is_closed and len(scope.actors) == 2 and (scope.is_alternating or kind == "swap"):
            # One hand goes back while the other goes forward.
            forward, backward = np.stack([track[0], track[1, ::-1]]), np.stack([track[0, ::-1], track[1]])
            return tracks.joined(([forward, backward] * count)[:-1])
        parts = [track]
        for _ in range(count - 1):
            again = track.copy()
            if kind.startswith("continue"):
                again[POSITION] += (parts[-1][:, -1] - first)[POSITION][:, None]
            parts.append(again)
        return tracks.linked(parts, self._durations.back)

    def _seconds(self, element: Element) -> float:
        """Returns the normal duration of a simple movement."""
        if element.tag == "circularmotion":
            return self._durations.circle * paths.circle_turns(element) * (2 if element.get("zigzag_style") else 1)
        if element.tag in ("wristmotion", "fingerplay"):
            return self._durations.oscillation
        return self._durations.movement * (3 if element.tag == "crossmotion" or element.get("zigzag_style") else 1)

    def _simple(self, element: Element, poses: Floats, scope: _Scope) -> Floats:
        """Returns the track of a movement that has no children. Some, such as `nomotion`, only take time."""
        track = tracks.held(poses, self._seconds(element))
        fractions = np.linspace(0, 1, track.shape[1])
        for hand, reflection, is_copy in scope.actors:
            own, is_opposite = track[hand], is_copy and scope.is_alternating
            match element.tag:
                case "directedmotion":
                    distance = None if scope.distances is None else scope.distances[hand]
                    own[POSITION] += paths.straight_path(element, fractions, self._sizes, distance) * reflection
                case "circularmotion":
                    offsets = paths.circular_path(element, fractions, self._sizes, is_opposite=is_opposite)
                    own[POSITION] += offsets * reflection
                case "crossmotion":
                    own[POSITION] += paths.cross_path(element, fractions, self._sizes) * reflection
                case "wristmotion":
                    turns = paths.wrist_rotations(element, fractions, self._sizes, is_opposite=is_opposite)
                    own[ROTATION] = rotation.multiply(own[ROTATION], turns * (MIRROR_ROTATION if hand == LEFT else 1))
                    own[POSITION] += wrist_of(poses[hand], hand) - wrist_of(own, hand)
                case "fingerplay":
                    own[SHAPE][:, 1:16:4] += paths.finger_flutter(element, fractions, self._sizes)
        return track


def _actors(manual: Element) -> list[Actor]:
    """Returns the hands that perform a sign, except in `split_` elements, which describe each hand separately."""
    flips = [manual.flag(name) for name in ("lr_symm", "ud_symm", "oi_symm")]
    if manual.flag("both_hands") or any(flips):
        return [Actor(RIGHT), Actor(LEFT, np.where(flips, -1.0, 1.0), is_copy=True)]
    return [Actor(LEFT if manual.flag("nondominant") else RIGHT)]


def _fused(track: Floats) -> Floats:
    """Rounds the corners of a sequence of movements, so that the hands do not stop between them."""
    result = track.copy()
    result[:, 1:-1][POSITION] = tracks.smoothed(track[POSITION], 2)[:, 1:-1]
    return result
