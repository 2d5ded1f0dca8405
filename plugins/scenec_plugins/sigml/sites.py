"""Finds the points on the hands, arms and body that a sign's locations name."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from scenec.arrays import Floats
from scenec.humanoid import unit_vectors
from scenec.spatial import rotation
from scenec.text import Attributes
from scenec_plugins.sigml import arms, hands
from scenec_plugins.sigml.directions import MIRROR, MIRROR_ROTATION
from scenec_plugins.sigml.elements import Element
from scenec_plugins.sigml.hands import MILLIMETRE
from scenec_plugins.sigml.skeleton import LEFT, RIGHT, standard_skeleton
from scenec_plugins.sigml.tables import Distances, Location, Tables
from scenec_plugins.sigml.tracks import POSITION, ROTATION, SHAPE

HANDEDNESS = np.stack([np.ones(3), MIRROR])
"""For each hand, the factors that convert a vector of the right hand or arm into its own."""

_ARM_RADIUS = 0.04
_CLOSED_DISTANCE = 0.035  # A finger whose tip is this close to the middle of the palm covers it.
_SIDE_NORMALS = {"dorsal": (0, 1, 0), "palmar": (0, -1, 0), "radial": (1, 0, 0), "ulnar": (-1, 0, 0)}
_HAND_RADII = MILLIMETRE * np.array([36, 18, 0])


class Site(NamedTuple):
    """A point on a surface, and the outward normal there."""

    point: Floats
    normal: Floats


def to_chest(pose: Floats, hand: int, points: Floats) -> Floats:
    """Converts points from the frame of a right hand to the frame of the chest, for either hand in a pose."""
    return np.asarray(pose[POSITION] + rotation.rotate(pose[ROTATION], (points - hands.CENTRE) * HANDEDNESS[hand]))


def points_of(pose: Floats, hand: int) -> Floats:
    """Returns the positions of the joints of a hand in a pose."""
    return to_chest(pose, hand, hands.hand_points(pose[SHAPE]))


def _descriptions(element: Element) -> list[Attributes]:
    """Returns the attributes of a location, and those of its second location if it lies between two."""
    second = {name.removeprefix("second_"): value for name, value in element.attributes.items() if "second_" in name}
    inherited = {name: element.get(name) for name in ("location", "digits") if element.get(name)}
    return [element.attributes, inherited | second] if second else [element.attributes]


def _mean_site(element: Element, find: Callable[[Attributes], Site]) -> Site:
    point, normal = np.mean([find(attributes) for attributes in _descriptions(element)], axis=0)
    return Site(point, unit_vectors(normal))


def _surface(attributes: Attributes, hand: int, default: str) -> str:
    """Returns the side of a hand (such as radial or palmar) that a location names. Left and right assume palm down."""
    side = attributes.get("side", default)
    if side.startswith(("left", "right")):
        return "radial" if side.startswith("left") == (hand == RIGHT) else "ulnar"
    return {"front": "palmar", "back": "dorsal"}.get(side, side)


def hand_site(element: Element, pose: Floats, hand: int, tables: Tables, contact: str, written_for: int) -> Site:
    """Returns the site that a `location_hand` names on a hand, for a kind of contact.

    The element's left and right refer to the hand `written_for`, which differs if `hand` is its mirror image.
    """

    def find(attributes: Attributes) -> Site:
        if attributes.get("location") in tables.arm_sites:
            return _arm_site(attributes, pose, hand, tables)
        point, normal = np.mean(_sites_on_hand(attributes, pose[SHAPE], tables, contact, written_for), axis=0)
        return Site(to_chest(pose, hand, point), rotation.rotate(pose[ROTATION], normal * HANDEDNESS[hand]))

    return _mean_site(element, find)


def _sites_on_hand(attributes: Attributes, shape: Floats, tables: Tables, contact: str, hand: int) -> list[Site]:
    """Returns the site on the hand, or one on each named digit, in the frame of a right hand."""
    name = attributes.get("location", "side")
    if site := tables.hand_sites.get(name):
        point, normal = MILLIMETRE * np.array(site.position), np.array(site.normal, float)
        if side := _surface(attributes, hand, ""):
            normal = np.array(_SIDE_NORMALS[side], float)
            point = point * (0, 0, 1) + normal * _HAND_RADII
        return [Site(_beyond_fingers(point, shape) if (name, contact) == ("palm", "touch") else point, normal)]
    part = tables.finger_sites[name]
    side = _surface(attributes, hand, part.side)
    digits = [int(digit) - 1 for digit in attributes.get("digits", "2").replace(" ", "")]
    # The thumb's visible base is its second joint.
    return [
        Site(*hands.digit_surface(shape, digit, part.along if digit else 1 + part.along * 2 / 3, side))
        for digit in digits
    ]


def _beyond_fingers(palm: Floats, shape: Floats) -> Floats:
    """Moves a point on the palm out to the backs of any fingers that are closed over it."""
    joints = hands.joint_positions(shape)[1:]
    is_closed = np.linalg.norm(joints[:, 3] - palm, axis=1) < _CLOSED_DISTANCE
    return np.array([palm[0], joints[is_closed, :, 1].min(initial=palm[1]), palm[2]])


def body_site(
    element: Element, poses: Floats, hand: int, tables: Tables, *, is_mirrored: bool = False, is_shared: bool = False
) -> Site:
    """Returns the point at which a `location_bodyarm` puts a hand, including the gap that its contact leaves.

    `is_mirrored` exchanges left and right. `is_shared` means that both hands go there, as a constellation.
    """
    contact = element.get("contact")

    def find(attributes: Attributes) -> Site:
        side, _, kind = attributes.get("side", "").partition("_")
        if location := tables.locations.get(attributes["location"]):
            is_behind = element.flag("behind") or side == "back"
            distances = tables.distances["arm" if is_behind else location.distances]
            default = "at" if location.paired and not is_shared else "centre"
            point, normal = _left_site(location, kind or default, distances, contact)
            is_left = (side == "left") != is_mirrored if kind else hand == LEFT
            reflection = np.array([1 if is_left else -1, 1, -1 if is_behind else 1])
            middle = _middle(location)
            return Site(middle + (point - middle) * reflection, normal * reflection)
        point, normal = _arm_site(attributes, poses[1 - hand], 1 - hand, tables)
        return Site(point + normal * MILLIMETRE * tables.distances["arm"].of(contact), normal)

    return _mean_site(element, find)


def _middle(location: Location) -> Floats:
    """Returns a point on the upright axis of the head or the torso, whichever a location is on."""
    return standard_skeleton().anchors["head" if location.anchor == "eyes" else "shoulders"]


def _left_site(location: Location, kind: str, distances: Distances, contact: str) -> Site:
    """Returns the point and normal for a body location. `kind` is `centre`, or `at` or `beside` for its left side."""
    point = standard_skeleton().anchors[location.anchor] + MILLIMETRE * np.array(getattr(location, kind))
    gap = MILLIMETRE * distances.of(contact)
    if gap and distances.sideways:
        return Site(np.array([MILLIMETRE * getattr(distances.sideways, kind), point[1], gap]), np.array([0, 0, 1.0]))
    normal = unit_vectors(np.array(location.normal or (point - _middle(location)) * (1, 0, 1), float))
    return Site(point + normal * gap, normal)


def _arm_site(attributes: Attributes, pose: Floats, hand: int, tables: Tables) -> Site:
    """Returns a site on the arm of a hand in a pose."""
    site = tables.arm_sites[attributes["location"]]
    wrist = to_chest(pose, hand, np.zeros(3)) * HANDEDNESS[hand]
    turn = pose[ROTATION] * (MIRROR_ROTATION if hand == LEFT else 1)
    joints, pole = arms.arm_joints(wrist, turn)
    bone = int(site.along > 1)
    along = joints[bone + 1] - joints[bone]
    side = _surface(attributes, hand, site.side)
    # The forearm's sides rotate with the hand. On the upper arm, the radial side is the one toward which it bends.
    if bone and side != "end":
        normal = rotation.rotate(turn, _SIDE_NORMALS[side])
    else:
        normal = pole if side in ("end", "dorsal", "ulnar") else -pole
    normal = unit_vectors(normal - along * (normal @ along) / (along @ along))
    point = joints[bone] + (site.along - bone) * along + _ARM_RADIUS * normal
    return Site(point * HANDEDNESS[hand], normal * HANDEDNESS[hand])
