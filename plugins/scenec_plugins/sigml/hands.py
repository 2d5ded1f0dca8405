"""The geometry of the standard signer's right hand, in metres. The left hand is its mirror image.

The origin is the wrist. X points toward the thumb, Y out of the back of the hand, and Z toward the fingers.
A hand's `shape` is 19 numbers: the spread and three flexion angles of each finger, and the position of the thumb's tip.
"""

import numpy as np

from scenec.arrays import Floats
from scenec.humanoid import unit_vectors
from scenec.spatial import rotation

MILLIMETRE = 0.001
BASES = MILLIMETRE * np.array([(16, -8, 22), (20, 7, 88), (0, 7, 91), (-19, 5, 87), (-37, 2, 80)])
"""The first joint of each digit, from the thumb to the little finger. The knuckles form an arch."""
BONE_LENGTHS = MILLIMETRE * np.array([(44, 33, 28), (42, 25, 22), (46, 28, 23), (43, 26, 22), (34, 20, 20)])
THUMB_LENGTH = float(BONE_LENGTHS[0].sum())
FINGER_RADIUS = 8 * MILLIMETRE
CENTRE = MILLIMETRE * np.array([0, 0, 48.0])
"""The middle of the palm, which is the point that follows a movement's path."""

_POINTS_PER_BONE = 4
_THUMB_FLEXIONS = np.linspace(1.5, 0, 32)
_THUMB_TIPS = np.exp(1j * np.outer(_THUMB_FLEXIONS, (0, 1, 2))) @ BONE_LENGTHS[0]
_THUMB_BULGE = np.array([1.0, -0.25, -0.45])  # The side to which the joints of a flexed thumb protrude


def finger_angles(shape: Floats) -> Floats:
    """Returns a view of the fingers' angles in (..., 19) shapes, as (..., 4, 4)."""
    return shape[..., :16].reshape(*shape.shape[:-1], 4, 4)


def finger_bones(angles: Floats) -> Floats:
    """Returns the directions of the fingers' bones, as (..., 4, 3, 3), from their (..., 4, 4) angles."""
    spread, flexion = angles[..., :1], angles[..., 1:].cumsum(axis=-1)
    return np.stack([np.sin(spread) * np.cos(flexion), -np.sin(flexion), np.cos(spread) * np.cos(flexion)], axis=-1)


def _thumb_bones(tip: Floats) -> Floats:
    """Returns the (..., 3, 3) bone directions that put the thumb's tip at a point, with both joints equally flexed."""
    reach = tip - BASES[0]
    distance = np.linalg.norm(reach, axis=-1, keepdims=True)
    flexion, lean = (np.interp(distance, np.abs(_THUMB_TIPS), of) for of in (_THUMB_FLEXIONS, np.angle(_THUMB_TIPS)))
    along = unit_vectors(reach)[..., None, :]
    outward = unit_vectors(_THUMB_BULGE - along * (along @ _THUMB_BULGE)[..., None])
    angles = (lean - flexion * (0, 1, 2))[..., None]
    return np.asarray(np.cos(angles) * along + np.sin(angles) * outward)


def joint_positions(shape: Floats) -> Floats:
    """Returns the base, the two other joints and the tip of each digit, as (..., 5, 4, 3)."""
    bones = np.concatenate([_thumb_bones(shape[..., 16:])[..., None, :, :], finger_bones(finger_angles(shape))], -3)
    ends = (bones * BONE_LENGTHS[..., None]).cumsum(axis=-2)
    return np.asarray(BASES[:, None] + np.concatenate([np.zeros_like(ends[..., :1, :]), ends], axis=-2))


def hand_points(shape: Floats) -> Floats:
    """Returns the wrist, the palm's centre and all joints of the digits, as (..., 22, 3)."""
    joints = joint_positions(shape).reshape(*shape.shape[:-1], -1, 3)
    return np.concatenate([np.broadcast_to([np.zeros(3), CENTRE], (*shape.shape[:-1], 2, 3)), joints], axis=-2)


def bone_points(shape: Floats) -> Floats:
    """Returns points along all bones of a hand, including those of the palm, as (points, 3).

    They end a finger's radius short of each tip, so that all are about equally far under the skin.
    """
    joints = np.pad(joint_positions(shape), ((0, 0), (1, 0), (0, 0)))
    joints[:, -1] -= FINGER_RADIUS * unit_vectors(joints[:, -1] - joints[:, -2])
    return np.linspace(joints[:, 1:], joints[:, :-1], _POINTS_PER_BONE, endpoint=False).reshape(-1, 3)


def joint_rotations(shape: Floats) -> Floats:
    """Returns the local rotations of the digits' bones, each of which points along its own Z, as (..., 5, 3, 4)."""
    angles = finger_angles(shape)
    fingers = rotation.from_axis_angle((1, 0, 0), angles[..., 1:])
    fingers[..., 0, :] = rotation.multiply(rotation.from_axis_angle((0, 1, 0), angles[..., 0]), fingers[..., 0, :])
    thumb = rotation.between((0, 0, 1), _thumb_bones(shape[..., 16:]))
    thumb[..., 1:, :] = rotation.multiply(rotation.invert(thumb[..., :-1, :]), thumb[..., 1:, :])
    return np.concatenate([thumb[..., None, :, :], fingers], axis=-3)


def digit_surface(shape: Floats, digit: int, along: float, side: str) -> tuple[Floats, Floats]:
    """Returns a point on a digit's skin and the outward normal there.

    Args:
        shape: The shape of the hand.
        digit: The digit's index, from 0 for the thumb.
        along: The number of bones from the digit's base.
        side: `end`, `dorsal`, `palmar`, `radial` or `ulnar`.
    """
    joints = joint_positions(shape)[digit]
    bone = min(int(along), 2)
    centre = joints[bone] + (along - bone) * (joints[bone + 1] - joints[bone])
    forward = unit_vectors(joints[bone + 1] - joints[bone])
    if side == "end":
        return centre, forward
    if along == bone > 0:
        forward = unit_vectors(forward + unit_vectors(joints[bone] - joints[bone - 1]))
    radial = np.cross(_THUMB_BULGE, joints[3] - joints[0]) if digit == 0 else np.array([1.0, 0, 0])
    dorsal = unit_vectors(np.cross(forward, radial))
    radial = np.cross(dorsal, forward)
    normal = {"dorsal": dorsal, "palmar": -dorsal, "radial": radial, "ulnar": -radial}[side]
    return centre + FINGER_RADIUS * normal, normal
