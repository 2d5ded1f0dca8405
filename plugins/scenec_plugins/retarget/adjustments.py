"""Defines the unknowns with which retargeting keeps contacts and avoids collisions.

An adjustment is a vector for one arm in one frame. Its first three components shift the wrist. On a character with a
skin, three more tilt the hand about the wrist, and the last swings the elbow about the line from the shoulder to the
wrist. Angles are multiplied by a typical lever, so that every component is a distance in metres.
"""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np

from scenec.arrays import Floats
from scenec.spatial import rotation

SHIFT, TILT, SWING = slice(0, 3), slice(3, 6), 6
COSTS = np.array([1, 1, 1, 50, 50, 50, 1.0])
"""The weight of each component's square. A hand's orientation carries meaning, so a tilt is the last resort."""
_LEVER = 0.15  # metres
MAX_TILT = np.radians(30) * _LEVER
"""The greatest length of a tilt. Orientations in sign notation are 45° apart, so a larger one would be another sign."""


class HalfSpaces(NamedTuple):
    """A lower bound, for each arm and frame, on the dot product of a gradient and the pose adjustment, in metres."""

    gradients: Floats
    """The (2, frames, components) vectors by which the adjustments are multiplied."""
    minimum: Floats
    """The smallest value that is allowed."""
    stiffness: Floats | float
    """The weight of the squared distance below `minimum`."""
    wanted: Floats | float = 0.0
    attraction: Floats | float = 0.0
    """The weight of the squared distance from the value `wanted`."""


class Constraints(Protocol):
    """Something that limits how the arms' poses can be adjusted, such as the body's surface or the arms' reach."""

    def constraints(self, adjustments: Floats) -> Iterator[HalfSpaces]:
        """Yields constraints on the arms' pose adjustments, linearised at the given (2, frames, components) values."""


def tilts_of(adjustments: Floats) -> Floats:
    """Returns the rotations of the hands, as quaternions in world axes."""
    return rotation.exp(adjustments[..., TILT] / (2 * _LEVER))


def tilt_angles(adjustments: Floats) -> Floats:
    """Returns the angles by which the hands tilt, in radians. They are 0 if the adjustments only shift the wrists."""
    return np.asarray(np.linalg.norm(adjustments[..., TILT], axis=-1) / _LEVER)


def swings_of(adjustments: Floats) -> Floats:
    """Returns the angles of the elbows' swings, in radians."""
    return adjustments[..., SWING] / _LEVER


def tilted(adjustments: Floats, offsets: Floats) -> Floats:
    """Rotates (..., points, 3) offsets from a wrist by the tilts of (..., components) adjustments."""
    if adjustments.shape[-1] == SHIFT.stop:
        return offsets
    return np.asarray(offsets @ rotation.to_matrix(tilts_of(adjustments)).mT.astype(offsets.dtype))


def hand_gradients(offsets: Floats, directions: Floats, components: int) -> Floats:
    """Returns the derivatives of hand points' positions along `directions` with respect to the arm's pose adjustment.

    `offsets` are the points' positions relative to the wrist.
    """
    gradients = np.zeros((*np.broadcast_shapes(offsets.shape, directions.shape)[:-1], components))
    gradients[..., SHIFT] = directions
    if components > SHIFT.stop:
        gradients[..., TILT] = np.cross(offsets, directions) / _LEVER
    return gradients


def forearm_gradients(by_shift: Floats, by_angle: Floats) -> Floats:
    """Combines derivatives with respect to the wrist's shift and the elbow's swing (in radians) into full gradients."""
    gradients = np.zeros((len(by_angle), len(COSTS)))
    gradients[:, SHIFT], gradients[:, SWING] = by_shift, by_angle / _LEVER
    return gradients
