"""Keeps the forearms out of the body, by swinging each elbow outward about the line from its shoulder to its wrist."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from scenec.arrays import Floats, Integers
from scenec.humanoid import SIDES, unit_vectors
from scenec.scene import Motion
from scenec.spatial import rotation
from scenec_plugins.retarget.capsule_proxy import Clearance
from scenec_plugins.retarget.contacts import Collider, batches
from scenec_plugins.retarget.skin import MeasuredSkin

_ALONG = np.linspace(0, 0.9, 7)[:, None]  # The forearm is tested at these fractions of the way to the wrist.
_SWINGS = np.radians(np.arange(10, 91, 10))
_TOLERANCE = 0.003  # A forearm may press this far into the body, in metres.
_SWING_COST = 0.02  # A swing must reduce the depth by this many metres for each radian.
_LEVER = 2  # The middle of a forearm moves about half as far as its wrist.
_EASE_TIME = 0.1  # seconds


def swing_elbows(
    motion: Motion, skin: MeasuredSkin, parts: Collection[Collider], metres: float
) -> tuple[Floats, Floats]:
    """Returns the local rotations of a motion with its elbows swung clear of the body. The hands do not move.

    It also returns (2, frames, 3) shifts of the wrists in metres, for the frames in which no swing is enough.
    """
    rotations = motion.local.rotations.copy()
    positions, world_rotations = motion.world
    pushes = np.zeros((len(SIDES), len(motion.times), 3))
    for side, radius, push in zip(SIDES, skin.forearm_radii, pushes, strict=True):
        shoulder, elbow, wrist = skin.body.arm(side)
        joints = positions[[shoulder, elbow, wrist]] * metres
        axes = unit_vectors(joints[2] - joints[0]) * (1 if side == "left" else -1)
        angles, depths, normals = _Forearm(parts, radius * metres).swings(joints, axes)
        angles = _envelope(angles, motion.times)
        for joint, sign in ((shoulder, 1), (wrist, -1)):
            local_axes = rotation.rotate(rotation.invert(world_rotations[joint]), axes)
            rotations[joint] = rotation.multiply(rotations[joint], rotation.from_axis_angle(local_axes, sign * angles))
        shifts = normals * (_LEVER * depths)[:, None]
        push[:] = _envelope(shifts.clip(0), motion.times) - _envelope((-shifts).clip(0), motion.times)
    return rotations, pushes


@dataclass(frozen=True)
class _Forearm:
    """A forearm as a capsule, with the body parts that it must not enter. Lengths are in metres."""

    parts: Collection[Collider]
    radius: float

    def clearance(self, elbows: Floats, wrists: Floats, frames: Integers) -> Clearance:
        """Returns the clearance from the nearest part, given one elbow and wrist position for each of `frames`."""
        nearest = Clearance(np.full(len(frames), np.inf), np.zeros((len(frames), 3)))
        for rows in batches(np.arange(len(frames))):
            points = elbows[rows, None] + _ALONG * (wrists - elbows)[rows, None]
            for part in self.parts:
                gaps, normals = part.clearance(points, frames[rows])
                is_nearer = gaps < nearest.gaps[rows]
                nearest.gaps[rows[is_nearer]] = gaps[is_nearer]
                nearest.normals[rows[is_nearer]] = normals[is_nearer]
        return Clearance(nearest.gaps - self.radius, nearest.normals)

    def swings(self, joints: Floats, axes: Floats) -> tuple[Floats, Floats, Floats]:
        """Returns the best angle of swing about `axes` in each frame, and the depth and outward direction that remain.

        `joints` are the (3, frames, 3) positions of the shoulder, elbow and wrist.
        """
        shoulders, elbows, wrists = joints
        gaps, normals = self.clearance(elbows, wrists, np.arange(len(axes)))
        depths = (-gaps - _TOLERANCE).clip(0)
        angles = np.zeros(len(axes))
        for angle in _SWINGS:
            frames = np.flatnonzero(depths > _SWING_COST * (angle - angles))
            swung = rotation.rotate(rotation.from_axis_angle(axes[frames], angle), (elbows - shoulders)[frames])
            gaps, outward = self.clearance(shoulders[frames] + swung, wrists[frames], frames)
            new_depths = (-gaps - _TOLERANCE).clip(0)
            is_better = depths[frames] - new_depths > _SWING_COST * (angle - angles[frames])
            frames = frames[is_better]
            angles[frames], depths[frames], normals[frames] = angle, new_depths[is_better], outward[is_better]
        return angles, depths, normals


def _envelope(values: Floats, times: Floats) -> Floats:
    """Returns a smooth curve that is nowhere below the (frames, ...) values, and that rises shortly before they do."""
    step = float(np.median(np.diff(times))) if len(times) > 1 else 0
    radius = min(int(np.ceil(_EASE_TIME / step)), len(times)) if step else 0
    widened = ndimage.maximum_filter1d(values, 4 * radius + 1, axis=0, mode="nearest")
    for _ in range(2):
        widened = ndimage.uniform_filter1d(widened, 2 * radius + 1, axis=0, mode="nearest")
    return np.asarray(widened)
