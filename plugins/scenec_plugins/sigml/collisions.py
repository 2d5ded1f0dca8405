"""Keeps the hands out of the standard signer's head and torso."""

import numpy as np

from scenec.arrays import Floats
from scenec.humanoid import unit_vectors
from scenec.spatial import rotation
from scenec_plugins.sigml import hands
from scenec_plugins.sigml.sites import HANDEDNESS
from scenec_plugins.sigml.skeleton import standard_skeleton
from scenec_plugins.sigml.tracks import FRAME_RATE, POSITION, ROTATION, SHAPE

_MAX_PUSH_SPEED = 0.75  # metres per second
_LEVEL_PART = 0.75  # The fraction of the height of a capsule's cap from which a hand leaves horizontally
# The head and torso are upright capsules: an anchor, the centre's offset from it, the radii and half the axis's length.
_CAPSULES = (
    ("eyes", (0, -0.005, -0.075), np.array([0.072, 0.06, 0.094]), 0.05),
    ("shoulders", (0, -0.25, 0), np.array([0.16, 0.1, 0.13]), 0.19),
)


def outside_body(track: Floats) -> Floats:
    """Returns the poses with each hand pushed out of the head and the torso, until its deepest joint is outside."""
    track = track.copy()
    points = (hands.hand_points(track[SHAPE]) - hands.CENTRE) * HANDEDNESS[:, None, None]
    points = points @ rotation.to_matrix(track[ROTATION]).mT
    for anchor, offset, radii, half_length in _CAPSULES:
        centres = track[POSITION] - standard_skeleton().anchors[anchor] - offset
        # A hand leaves in the direction of its centre, and horizontally unless it is near the top or the bottom.
        outward = _from_axis(centres, half_length + radii[1] * _LEVEL_PART)
        # Unless it is already behind, it never leaves through the back. Near the axis, it leaves through the front.
        forward = np.maximum(np.abs(outward[..., 2]), radii[0] / 2 - np.linalg.norm(outward[..., :2], axis=-1))
        outward[..., 2] = np.where(outward[..., 2] > -radii[2], forward, outward[..., 2])
        outward = unit_vectors(outward / radii**2)
        # Each joint leaves the capsule at the greater root of a quadratic equation.
        inside, step = _from_axis(centres[:, :, None] + points, half_length) / radii, outward[:, :, None] / radii
        a, b, c = np.vecdot(step, step).clip(1e-9), np.vecdot(inside, step), np.vecdot(inside, inside) - 1
        discriminants = b * b - a * c
        is_in_the_way = (discriminants > 0) & (c < 0).any(axis=2, keepdims=True)
        depths = np.where(is_in_the_way, (np.sqrt(discriminants.clip(0)) - b) / a, 0)
        track[POSITION] += outward * _faded(depths.max(axis=2).clip(0))[..., None]
    return track


def _faded(pushes: Floats) -> Floats:
    """Raises (2, frames) pushes to start early and end late, so that a hand does not jump as it clears the body."""
    ramp = _MAX_PUSH_SPEED / FRAME_RATE * np.arange(pushes.shape[1])
    ending = np.maximum.accumulate(pushes + ramp, axis=1) - ramp
    starting = np.maximum.accumulate(pushes[:, ::-1] + ramp, axis=1) - ramp
    return np.asarray(np.maximum(ending, starting[:, ::-1]))


def _from_axis(offsets: Floats, half_length: float) -> Floats:
    """Converts offsets from a capsule's centre to offsets from the nearest point of its axis."""
    return np.asarray(offsets - offsets[..., 1:2].clip(-half_length, half_length) * (0, 1, 0))
