"""Converts the notation's direction letters to vectors and rotations. X is the signer's left, Y is up and Z is out."""

import math
from functools import lru_cache

import numpy as np

from scenec.arrays import Floats
from scenec.humanoid import unit_vectors
from scenec.spatial import rotation
from scenec_plugins.sigml.elements import Element

MIRROR = np.array([-1.0, 1, 1])
"""The factors that reflect a vector from right to left."""
MIRROR_ROTATION = np.array([1.0, -1, -1, 1])
"""The factors that reflect a quaternion from right to left."""

_TINY = 1e-6


def direction(letters: str) -> Floats:
    """Returns the unit vector of a direction such as `ul`."""
    return unit_vectors(np.array([(plus in letters) - (minus in letters) for plus, minus in ("lr", "ud", "oi")], float))


def direction_of(element: Element, name: str) -> Floats:
    """Returns the direction in an attribute, or halfway to its `second_` attribute if there is one."""
    first = direction(element.get(name))
    total = first + direction(element.get(f"second_{name}"))
    return unit_vectors(total) if np.abs(total).max() > _TINY else first


def roll(letters: str) -> float:
    """Returns the angle of a palm orientation or a clock position, from down (0) toward the left."""
    return math.atan2(("l" in letters) - ("r" in letters), ("d" in letters) - ("u" in letters))


def roll_of(element: Element, name: str) -> float:
    """Returns the roll angle that a SiGML attribute names, averaged with that of its `second_` attribute if present."""
    first = roll(element.get(name))
    return first + math.remainder(roll(element.get(f"second_{name}", element.get(name))) - first, math.tau) / 2


def orientation(forward: Floats, angle: float) -> Floats:
    """Returns the rotation that points Z along `forward`, and -Y (the palm) in the direction of a roll angle.

    The notation names a roll as if `forward` were out. If it points toward the signer, left still means left.
    """
    x, y, z = forward.tolist()
    yaw = math.atan2(x, z) if math.hypot(x, z) > _TINY else 0
    pitch = -math.atan2(y, math.hypot(x, z))
    return np.array(_from_turns(-angle if z < -_TINY else angle, pitch, yaw))


@lru_cache(maxsize=4096)  # The notation has few orientations, and a lexicon repeats them.
def _from_turns(*angles: float) -> tuple[float, ...]:
    return tuple(rotation.from_turns(angles, "zxy").tolist())


def across(forward: Floats, angle: float) -> Floats:
    """Returns the unit vector perpendicular to `forward` at a roll angle about it, such as where an arc bulges."""
    return rotation.rotate(orientation(forward, angle), (0, -1, 0))
