"""Finds how the two hands must be placed relative to each other in a `handconstellation`."""

from itertools import product
from typing import NamedTuple

import numpy as np

from scenec.arrays import Floats
from scenec.humanoid import unit_vectors
from scenec.spatial import rotation
from scenec_plugins.sigml import hands
from scenec_plugins.sigml.elements import Element
from scenec_plugins.sigml.hands import FINGER_RADIUS, MILLIMETRE
from scenec_plugins.sigml.sites import Site, hand_site, points_of, to_chest
from scenec_plugins.sigml.skeleton import LEFT, RIGHT
from scenec_plugins.sigml.tables import Constellations, Tables
from scenec_plugins.sigml.tracks import POSITION, ROTATION, SHAPE

_FACING = 0.2  # Two normals face each other if the cosine of their angle is less than this.
_SIDE_BY_SIDE = np.array([-1.0, 0, 0])
# How near each of a hand's points lets the other hand come. A fingertip is on the skin, and pressed flesh gives.
_JOINT_DEPTHS = FINGER_RADIUS / 2 * np.array([1, 1, *[1, 1, 1, 0] * 5])
# These are all of a hand's points except the tips of its four fingers.
_IS_JOINT = np.array([True] * 6 + [True, True, True, False] * 4)
# The directions in which two overlapping hands may be moved apart, and the number of distances that are tried
_DIRECTIONS = unit_vectors(np.array([vector for vector in product((0.0, 1, -1), repeat=3) if any(vector)]))
_SHIFT_STEPS = 12


class Meeting(NamedTuple):
    """The way in which two hands come together."""

    middle: Floats
    """The point between the hands, before they move, that goes to the constellation's location."""
    shift: Floats
    """How far the right hand moves relative to the left."""


def meeting(constellation: Element, poses: Floats, gap: float, tables: Tables) -> Meeting:
    """Returns how to move two hands so that the points named by a SiGML `handconstellation` are `gap` apart."""
    if not (parts := constellation.tagged("location_hand")):
        shift = poses[LEFT][POSITION] - poses[RIGHT][POSITION] + side_by_side_distance(poses, gap) * _SIDE_BY_SIDE
        return Meeting(poses[POSITION].mean(axis=0), shift)
    # Each child says where one hand is, so it names a site on the other hand.
    left, right = (
        hand_site(part, poses[hand], hand, tables, constellation.get("contact"), hand)
        for part, hand in zip(parts, (LEFT, RIGHT), strict=True)
    )
    if tables.constellations.swap_edges and _names_edge(parts[0], tables):
        across = rotation.rotate(poses[LEFT][ROTATION], (1, 0, 0))
        opposite = left.point - 2 * across * (across @ (left.point - poses[LEFT][POSITION]))
        shift = _separating(poses, opposite + gap * left.normal - right.point, tables.constellations)
        if shift is not None:
            return Meeting((opposite + right.point) / 2, shift)
    return Meeting((left.point + right.point) / 2, left.point - right.point + gap * _gap_direction(right, left, poses))


def _names_edge(site: Element, tables: Tables) -> bool:
    """Returns whether a `location_hand` names the thumb side of the hand, or the left or right of a finger."""
    is_edge = site.get("location") == "thumbside" or site.get("side").startswith(("left", "right"))
    return is_edge and "1" not in site.get("digits") and site.get("location") not in tables.arm_sites


def _gap_direction(right: Site, left: Site, poses: Floats) -> Floats:
    """Returns the direction in which to move the right hand to open a gap between two touching points of the hands."""
    apart = (poses[RIGHT][POSITION] - right.point) - (poses[LEFT][POSITION] - left.point)
    # It is along both normals if the surfaces face each other, and otherwise along the left hand's.
    normal = left.normal - right.normal if left.normal @ right.normal < _FACING else left.normal
    brings_palms_closer = apart @ normal < 0
    return unit_vectors((apart if brings_palms_closer else normal) + 1e-3 * _SIDE_BY_SIDE)


def _separating(poses: Floats, shift: Floats, rules: Constellations) -> Floats | None:
    """Returns the right hand's translation nearest to `shift` that keeps the hands apart, or None if none is near."""
    right, left = (to_chest(poses[hand], hand, hands.bone_points(poses[hand][SHAPE])) for hand in (RIGHT, LEFT))
    offsets = (right[:, None] + shift - left).reshape(-1, 3)
    directions = rotation.rotate(poses[LEFT][ROTATION], _DIRECTIONS)
    squares, projections = np.vecdot(offsets, offsets), directions @ offsets.T
    for length in MILLIMETRE * np.linspace(0, rules.max_shift, _SHIFT_STEPS):
        distances = np.sqrt((squares + 2 * length * projections + length**2).min(axis=1).clip(0))
        if distances.max() >= MILLIMETRE * rules.clearance:
            return np.asarray(shift + length * directions[distances.argmax()])
    return None


def side_by_side_distance(poses: Floats, gap: float) -> float:
    """Returns the distance between the palms of two hands that are level, and have a gap between them or touch."""
    right, left = (points_of(poses[hand], hand) - poses[hand][POSITION] for hand in (RIGHT, LEFT))
    offsets = right[:, None] - left
    if gap:
        # As in Animgen's output, a gap is measured to the last joints of the fingers, and not to their tips.
        return float(max(gap + offsets[_IS_JOINT][:, _IS_JOINT, 0].max(), offsets[..., 0].max()))
    # This is how far apart the palms must be for each pair of points to clear each other.
    clearances = (_JOINT_DEPTHS[:, None] + _JOINT_DEPTHS) ** 2 - offsets[..., 1] ** 2 - offsets[..., 2] ** 2
    return float((offsets[..., 0] + np.sign(clearances) * np.sqrt(np.abs(clearances))).max())
