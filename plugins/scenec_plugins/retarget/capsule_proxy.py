"""Approximates the head and torso of a skeleton that has no mesh by capsules, using typical proportions."""

from typing import NamedTuple

import numpy as np

from scenec.arrays import Floats, Integers
from scenec.humanoid import SIDES, Body, Landmarks, unit_vectors
from scenec.scene import Poses
from scenec.spatial import rotation

TYPICAL_HEAD_HEIGHT = 0.235
"""The height of a typical head from chin to crown, in metres."""
_HEAD_FROM_EYES = (0.0, -0.005, -0.075)
_HEAD_RADII = (0.085, 0.065, 0.11)
_TORSO_WIDTH = 0.4  # The sideways radius, as a fraction of the distance between the shoulders
_TORSO_DEPTH = 0.23  # The front-to-back radius, as a fraction of the arm's length


class Clearance(NamedTuple):
    """The distance and direction from a body part to a hand, in each frame."""

    gaps: Floats
    """The distances in metres. They are negative inside the part, and infinite if the hand is far away."""
    normals: Floats
    """The (frames, 3) outward directions."""
    nearest: Integers
    """The index of the hand's point that is nearest to the part, or deepest in it."""


class Capsule(NamedTuple):
    """An upright capsule with an elliptical cross-section, posed in each frame. Lengths are in metres."""

    centers: Floats
    axes: Floats
    """The (frames, 3, 3) matrices whose columns are the left, up and forward axes."""
    radii: Floats
    half_length: float

    def clearance(self, points: Floats, frames: np.ndarray) -> Clearance:
        """Returns the clearance of a hand, given as (frames, points, 3). It is exact only near the surface."""
        axes = self.axes[frames]
        offsets = (points - self.centers[frames, None]) @ axes
        offsets[..., 1] -= offsets[..., 1].clip(-self.half_length, self.half_length)
        squares = offsets * offsets @ self.radii**-2
        nearest = np.arange(len(frames)), squares.argmin(axis=1)
        outward = offsets[nearest] / self.radii**2 + (0, 0, 1e-9)
        radius = np.sqrt(squares[nearest]) + 1e-9
        gaps = (radius - 1) * radius / np.linalg.norm(outward, axis=1)
        return Clearance(gaps, np.matvec(axes, unit_vectors(outward)), nearest[1])


def capsule_proxy(body: Body, world: Poses, marks: Landmarks, metres: float) -> dict[str, Capsule]:
    """Returns capsules that approximate a body's `head` and `torso` in each frame."""
    head_axes = rotation.to_matrix(body.body_axes((body.neck or [body.chest])[-1], world))
    head_half_length = TYPICAL_HEAD_HEIGHT / 2 - _HEAD_RADII[1]
    head = Capsule(marks.eyes + head_axes @ _HEAD_FROM_EYES, head_axes, np.array(_HEAD_RADII), head_half_length)
    left, right = (body.rest_positions[body.arm(side)[0]] for side in SIDES)
    height = float(np.linalg.norm((left + right) / 2 - body.rest_positions[body.spine[0]])) * metres
    width = _TORSO_WIDTH * float(np.linalg.norm(left - right)) * metres
    radii = np.array([width, _TORSO_DEPTH * marks.arm_length / 2, _TORSO_DEPTH * marks.arm_length]).clip(1e-3)
    centers = (marks.shoulders + world.positions[body.spine[0]] * metres) / 2
    axes = rotation.to_matrix(body.body_axes(body.spine[len(body.spine) // 2], world))
    return {"head": head, "torso": Capsule(centers, axes, radii, max(height / 2 - radii[1] / 2, 0))}
