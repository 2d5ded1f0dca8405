"""Applies the handshapes, orientations and locations of a sign to the two hands."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from scenec.arrays import Floats
from scenec.humanoid import unit_vectors
from scenec.spatial import rotation
from scenec.text import Attributes
from scenec_plugins.sigml import tracks
from scenec_plugins.sigml.arms import overreach
from scenec_plugins.sigml.constellations import meeting, side_by_side_distance
from scenec_plugins.sigml.directions import MIRROR, direction, direction_of, orientation, roll, roll_of
from scenec_plugins.sigml.elements import Element
from scenec_plugins.sigml.hands import CENTRE, MILLIMETRE
from scenec_plugins.sigml.handshapes import SHAPE_ATTRIBUTES, build_shape, selected_fingers
from scenec_plugins.sigml.sites import HANDEDNESS, Site, body_site, hand_site, to_chest
from scenec_plugins.sigml.skeleton import LEFT, RIGHT
from scenec_plugins.sigml.tables import Tables
from scenec_plugins.sigml.tracks import ON_HEAD, PIVOT, POSITION, ROTATION, SHAPE
from scenec_plugins.sigml.validation import LOCATIONS

NEUTRAL_SPACE = Element("location_bodyarm", {"location": "neutralspace"})

_PALM = Element("location_hand", {"location": "palm"})
_REST_POSITION = np.array([-0.23, -0.36, 0.37])
_REST_DIRECTION = unit_vectors(np.array([0.3, -0.55, 0.75]))
_REST_SHAPE = {"handshape": "flat", "mainbend": "relaxed"}


class Configuration(NamedTuple):
    """A hand's current shape, orientation and location in the notation. A later posture may replace only some."""

    shape: Attributes
    direction: Floats
    roll: float
    location: Element | None = None
    """The `location_bodyarm` or `handconstellation` at which the hand was last put."""


class Posture(NamedTuple):
    """The numeric poses of the two hands, one row each, and the notation's values from which they were computed."""

    poses: Floats
    configurations: list[Configuration]


class Actor(NamedTuple):
    """A hand that performs a part of a sign."""

    hand: int
    reflection: Floats = np.ones(3)
    """The factors by which the symmetry of the sign reflects this hand's movements."""
    is_copy: bool = False
    """Whether the hand copies what was written for the other hand."""


def each_hand(split: Element) -> list[tuple[Element, Actor]]:
    """Pairs the two children of a SiGML element such as `split_handconfig` with the right and the left hand."""
    return [(child, Actor(hand)) for hand, child in enumerate(split.children)]


class Poser:
    """Turns the posture elements of a sign into poses."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._shapes: dict[tuple[tuple[str, str], ...], Floats] = {}
        poses = np.zeros((2, tracks.WIDTH))
        poses[POSITION] = _REST_POSITION * HANDEDNESS
        configurations = [
            Configuration(_REST_SHAPE, _REST_DIRECTION * HANDEDNESS[hand], roll(palm)) for hand, palm in enumerate("lr")
        ]
        for pose, configuration in zip(poses, configurations, strict=True):
            self._configure(pose, configuration)
        self.rest = Posture(poses, configurations)
        """The posture of hands that are not signing."""

    def initial(self, elements: Sequence[Element], actors: Sequence[Actor]) -> Posture:
        """Returns the first posture of a sign. A hand that the sign does not mention is at rest."""
        used = {actor.hand for actor in actors}
        if any(e.tag.startswith(("split_", "handconstellation", "location_hand")) for e in elements):
            used = {RIGHT, LEFT}
        configurations = [
            Configuration({"handshape": "flat"}, direction("o"), roll("lr"[hand])) if hand in used else configuration
            for hand, configuration in enumerate(self.rest.configurations)
        ]
        # An unsplit handshape or orientation applies to the other hand too, if only a later element mentions that hand.
        copies = [Actor(hand, MIRROR, True) for hand in used if all(hand != actor.hand for actor in actors)]
        posture = self.configured(Posture(self.rest.poses, configurations), elements, [*actors, *copies])
        for hand in used:
            self._configure(posture.poses[hand], posture.configurations[hand])
        has_location = any(element.tag in LOCATIONS for element in elements)
        for group in (actors, copies) if has_location else ([*actors, *copies],):
            self._place_on_body(posture, NEUTRAL_SPACE, group)
        return self.located(posture, elements, actors, [hand in used for hand in (RIGHT, LEFT)], NEUTRAL_SPACE)

    def configured(self, posture: Posture, elements: Sequence[Element], actors: Sequence[Actor]) -> Posture:
        """Applies the handshapes and orientations of SiGML elements to a posture, without moving the palms."""
        configurations = list(posture.configurations)
        for element in elements:
            if element.tag in ("handconfig", "split_handconfig"):
                pairs = (
                    each_hand(element) if element.tag == "split_handconfig" else [(element, actor) for actor in actors]
                )
                for part, actor in pairs:
                    configurations[actor.hand] = _updated(configurations[actor.hand], part, actor)
        poses = posture.poses.copy()
        for pose, old, new in zip(poses, posture.configurations, configurations, strict=True):
            if new is not old:
                self._configure(pose, new)
        return Posture(poses, configurations)

    def located(
        self,
        posture: Posture,
        elements: Sequence[Element],
        actors: Sequence[Actor],
        is_free: Sequence[bool],
        default: Element | None = None,
        *,
        is_replacement: bool = False,
    ) -> Posture:
        """Returns a posture with the hands at the locations of the elements.

        Args:
            posture: The posture with its final handshapes and orientations.
            elements: Any elements, of which the locations are used.
            actors: The hands to which an unsplit location applies.
            is_free: For each hand, whether it may move to meet the other.
            default: Where a hand constellation is if it does not say. None leaves it where the hands are.
            is_replacement: Whether the hands have no path. Two hands then meet where both were last put.
        """
        posture = Posture(posture.poses.copy(), posture.configurations.copy())
        for element in elements:
            element = _as_constellation(element)
            last = posture.configurations[actors[0].hand].location
            element = element if default else _in_context(element, last, len(actors), posture.configurations)
            if element.tag == "handconstellation":
                if is_replacement and len(actors) == 2 and last and not element.tagged("location_bodyarm"):
                    element = replace(element, children=element.children + _shared_location(last))
                self._bring_together(posture, element, is_free, default)
            elif element.tag == "split_location":
                # The dominant hand goes last, because its location may be on the other arm.
                for part, actor in reversed(each_hand(element)):
                    self._place(posture, part, [actor])
            elif element.tag in ("location_bodyarm", "location_hand"):
                self._place(posture, element, actors)
        return posture

    def _configure(self, pose: Floats, configuration: Configuration) -> None:
        if (key := tuple(configuration.shape.items())) not in self._shapes:
            self._shapes[key] = build_shape(configuration.shape, self._tables)
        pose[SHAPE] = self._shapes[key]
        pose[ROTATION] = orientation(configuration.direction, configuration.roll)

    def _gap(self, element: Element) -> float:
        return MILLIMETRE * self._tables.distances["hands"].of(element.get("contact"))

    def _is_on_head(self, location: Element) -> bool:
        found = self._tables.locations.get(location.get("location"))
        return bool(found and found.distances == "face")

    def _is_near(self, location: Element) -> bool:
        """Returns whether a location puts the hand against the body or the face, and not in the space before it."""
        contact = location.get("contact")
        return contact == "touch" or (contact in ("", "close") and self._is_on_head(location))

    def _active_site(self, posture: Posture, location: Element, actor: Actor) -> Site:
        """Returns the part of a hand that is put at a location: the named part, a pointing fingertip or the palm."""
        part = next(iter(location.tagged("location_hand")), _PALM)
        shape = posture.configurations[actor.hand].shape
        basic = self._tables.handshapes[shape["handshape"]]
        points = basic.points and (location is NEUTRAL_SPACE or self._is_near(location))
        if part is _PALM and points and (fingers := selected_fingers(shape, self._tables)):
            thumb = "" if basic.opening is None else "1"
            part = Element("location_hand", {"location": "tip", "digits": f"{thumb}{fingers[0] + 1}"})
        written_for = RIGHT if actor.is_copy else actor.hand
        pose = posture.poses[actor.hand]
        return hand_site(part, pose, actor.hand, self._tables, location.get("contact"), written_for)

    def _place(self, posture: Posture, location: Element, actors: Sequence[Actor]) -> None:
        if location.tag == "location_bodyarm":
            self._place_on_body(posture, location, actors)
            return
        poses, hand = posture.poses, actors[0].hand
        point, normal = hand_site(location, poses[1 - hand], 1 - hand, self._tables, location.get("contact"), 1 - hand)
        own = self._active_site(posture, location, actors[0])
        _move(poses[hand], own.point, point + normal * self._gap(location))

    def _place_on_body(self, posture: Posture, location: Element, actors: Sequence[Actor]) -> None:
        poses = posture.poses
        for actor in actors:
            pose = poses[actor.hand]
            point, _ = body_site(location, poses, actor.hand, self._tables, is_mirrored=actor.is_copy)
            _move(pose, self._active_site(posture, location, actor).point, point)
            pose[ON_HEAD] = self._is_on_head(location)
            posture.configurations[actor.hand] = posture.configurations[actor.hand]._replace(location=location)
        sides = location.get("side") + location.get("second_side")
        if len(actors) == 2 and "left" not in sides:
            # Two hands at one location are side by side. They cross only if the sign puts them on the far side.
            is_touching = self._is_on_head(location) and not location.get("contact")
            gap = 0 if sides or is_touching else min(self._gap(location), self._gap(NEUTRAL_SPACE))
            overlap = side_by_side_distance(poses, gap) + poses[RIGHT, 0] - poses[LEFT, 0]
            poses[:, 0] += np.array([-0.5, 0.5]) * max(overlap, 0)

    def _bring_together(
        self, posture: Posture, constellation: Element, is_free: Sequence[bool], default: Element | None
    ) -> None:
        """Moves the hands so that the sites of a `handconstellation` meet, or are as far apart as its contact says."""
        poses = posture.poses
        gap = self._gap(constellation)
        middle, error = meeting(constellation, poses, gap, self._tables)
        share = 0.5 if is_free[RIGHT] == is_free[LEFT] else float(is_free[RIGHT])
        shifts = np.outer((share, share - 1), error)
        if location := next(iter(constellation.tagged("location_bodyarm")), default):
            goal, _ = body_site(location, poses, RIGHT, self._tables, is_shared=True)
            shifts += goal - middle - shifts.mean(axis=0)
            poses[ON_HEAD] = self._is_on_head(location)
        for pose, point, shift in zip(poses, (middle - error / 2, middle + error / 2), shifts, strict=True):
            _move(pose, point, point + shift)
        # If one arm is too short, both hands come nearer, so that they still meet.
        for hand in (RIGHT, LEFT):
            poses[POSITION] -= overreach(wrist_of(poses[hand], hand) * HANDEDNESS[hand]) * HANDEDNESS[hand]
        # A site on an arm has not moved as far as its hand, so the other hand follows it.
        for part, hand, sign in zip(constellation.tagged("location_hand"), (RIGHT, LEFT), (1, -1), strict=False):
            if part.get("location") in self._tables.arm_sites:
                poses[hand][POSITION] += sign * meeting(constellation, poses, gap, self._tables).shift
                poses[1 - hand][PIVOT] = -CENTRE  # The arm stays still only if its wrist does.
        posture.configurations[:] = [known._replace(location=constellation) for known in posture.configurations]


def _move(pose: Floats, point: Floats, goal: Floats) -> None:
    """Translates a hand so that `point` on it reaches `goal`, and stores that point as the pivot for rotations."""
    pose[PIVOT] = rotation.rotate(rotation.invert(pose[ROTATION]), point - pose[POSITION])
    pose[POSITION] += goal - point


def wrist_of(pose: Floats, hand: int) -> Floats:
    """Returns the position of the wrist in a pose."""
    return to_chest(pose, hand, np.zeros(3))


def _as_constellation(element: Element) -> Element:
    """Converts a SiGML element that locates each hand on the other to a `handconstellation`.

    Its `contact` is the element's own, or else that of either location.
    """
    if element.tag not in ("split_location", "handconstellation") or len(sites := element.tagged("location_hand")) < 2:
        return element
    contact = element.get("contact") or sites[0].get("contact") or sites[1].get("contact")
    return replace(element, tag="handconstellation", attributes={"contact": contact})


def _shared_location(last: Element) -> list[Element]:
    """Returns the body location that a SiGML element gives to both hands together, as a list of at most one."""
    if last.tag == "handconstellation":
        return last.tagged("location_bodyarm")
    return [] if last.get("side") or last.get("second_side") else [last]


def _in_context(element: Element, last: Element | None, actors: int, known: Sequence[Configuration]) -> Element:
    """Fills in what a movement's target location omits, from `last`, the hand's previous location."""
    if last is None:
        return element
    if last.tag == "handconstellation":
        sites = last.tagged("location_hand")
        if element.tag == "handconstellation" and not element.children:
            return replace(element, children=sites)
        if element.tag == "location_bodyarm" and actors == 2 and not (element.children or element.get("side")):
            return replace(last, children=[*sites, element])
    elif element.tag == "handconstellation" and not (element.children or all(hand.location for hand in known)):
        # The other hand is at rest, so a contact by itself can only be with the body.
        return replace(last, attributes=last.attributes | element.attributes)
    return element


def _updated(configuration: Configuration, element: Element, actor: Actor) -> Configuration:
    """Returns a configuration with the values of a `handconfig`."""
    shape, forward, angle, location = configuration
    given = {k: v for k, v in element.attributes.items() if k.removeprefix("second_") in SHAPE_ATTRIBUTES}
    shape = given if "handshape" in given else shape | given
    if element.get("extfidir"):
        forward = direction_of(element, "extfidir") * (actor.reflection[0], 1, 1)
    if element.get("palmor"):
        angle = roll_of(element, "palmor") * (-1 if actor.is_copy else 1)
    return Configuration(shape, forward, angle, location)
