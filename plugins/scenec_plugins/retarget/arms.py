"""Poses the target's arms for given adjustments."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from scenec.arrays import Floats, Integers
from scenec.humanoid import SIDES, Body, Reach, bend_axis, plane_normals, solve_two_bone_ik, unit_vectors
from scenec.scene import Motion
from scenec.spatial import rotation
from scenec_plugins.retarget.adjustments import MAX_TILT, SHIFT, TILT, HalfSpaces, hand_gradients, swings_of, tilts_of
from scenec_plugins.retarget.wrists import CONSTRAINT_WEIGHT

_MIN_BEND = np.radians(14)  # An elbow keeps at least this bend, unless the source's is straighter.
_EASY_BEND = np.radians(35)  # An elbow resists being made straighter than this, so that it never stops abruptly.
_BEND_WEIGHT = 15.0  # The stiffness with which an elbow keeps a bend of 60°. It falls to 0 at a right angle.
# Beyond this change of reach in metres, an elbow resists no harder, so that it still bends to keep a contact.
_BEND_SATURATION = 0.005
_TILT_LIMIT_WEIGHT = 10 * CONSTRAINT_WEIGHT


class Arms:
    """Both arms of a body in each frame of a motion. Lengths are in metres, and arrays have a row for each arm."""

    def __init__(self, body: Body, motion: Motion, goals: Floats, metres: float) -> None:
        """Measures the arms. `goals` are the wanted wrist positions, and `metres` is metres per skeleton unit."""
        self._motion = motion
        self._metres = metres
        self._limbs = [body.arm(side) for side in SIDES]
        world = motion.world
        self._axes = [
            bend_axis(world, limb, body.to_joint_frame(limb[0], body.elbow_axis(side)))
            for side, limb in zip(SIDES, self._limbs, strict=True)
        ]
        reaches = zip(*(Reach.of(world, limb) for limb in self._limbs), strict=True)
        self._shoulders, self._upper, self._lower = _, upper, lower = [np.stack(part) * metres for part in reaches]
        self._copied = world.positions[[wrist for *_, wrist in self._limbs]] * metres - self._shoulders
        # An elbow that locks straight is very noticeable.
        easy_reach, self._max_reach = (
            np.maximum(np.linalg.norm(self._copied, axis=-1), np.sqrt(upper**2 + lower**2 + 2 * upper * lower * cosine))
            for cosine in np.cos([_EASY_BEND, _MIN_BEND])
        )
        self._goal_reach = np.linalg.norm(goals - self._shoulders, axis=-1)
        excess = (self._goal_reach - easy_reach).clip(0)
        room = (self._max_reach - easy_reach).clip(1e-9)
        self._start_reach = self._goal_reach - excess + room * np.tanh(excess / room)
        self.starts = self._shoulders + unit_vectors(goals - self._shoulders) * self._start_reach[..., None]
        """The positions of the wrists before adjustment, which are within reach."""
        # The straighter an arm is, the further its elbow moves when its wrist comes a little nearer.
        cosines = ((self._start_reach**2 - upper**2 - lower**2) / (2 * upper * lower)).clip(0, np.cos(_MIN_BEND))
        self._bend_weights = _BEND_WEIGHT * cosines / (1 - cosines)

    def constraints(self, adjustments: Floats) -> Iterator[HalfSpaces]:
        """Yields the constraints that limit reach and tilt and keep each elbow's bend, linearised at `adjustments`."""
        inward = unit_vectors(self._shoulders - self.starts - adjustments[..., SHIFT])
        at_shoulder = np.vecdot(inward, self._shoulders - self.starts)
        minimum = at_shoulder - self._max_reach
        gradients = hand_gradients(np.zeros(3), inward, adjustments.shape[-1])
        changes = np.abs(self._reach(adjustments) - self._start_reach)
        attraction = self._bend_weights * _BEND_SATURATION / changes.clip(_BEND_SATURATION)
        yield HalfSpaces(gradients, minimum, CONSTRAINT_WEIGHT, at_shoulder - self._start_reach, attraction)
        if adjustments.shape[-1] > SHIFT.stop:
            upright = np.zeros_like(adjustments)
            upright[..., TILT] = -unit_vectors(adjustments[..., TILT])
            yield HalfSpaces(upright, np.full_like(minimum, -MAX_TILT), _TILT_LIMIT_WEIGHT)

    def shortfalls(self, adjustments: Floats) -> Floats:
        """Returns how far out of reach each wrist's goal is, in the frames where no contact draws the wrist back."""
        is_extended = self._reach(adjustments) > self._start_reach - _BEND_SATURATION
        return np.asarray((self._goal_reach - self._max_reach).clip(0) * is_extended)

    def _reach(self, adjustments: Floats) -> Floats:
        return np.asarray(np.linalg.norm(self.starts + adjustments[..., SHIFT] - self._shoulders, axis=-1))

    def wrists(self, adjustments: Floats) -> Floats:
        """Returns the positions of the wrists after adjustment, within reach."""
        away = self.starts + adjustments[..., SHIFT] - self._shoulders
        distances = np.minimum(np.linalg.norm(away, axis=-1), self._max_reach)
        return np.asarray(self._shoulders + unit_vectors(away) * distances[..., None])

    def joints(self, arm: int, frames: Integers, adjustments: Floats) -> tuple[Floats, Floats, Floats]:
        """Returns the positions of one arm's shoulder, elbow and wrist after each frame's adjustment is applied."""
        shoulders, upper, lower = (values[arm, frames] for values in (self._shoulders, self._upper, self._lower))
        away = self.starts[arm, frames] + adjustments[..., SHIFT] - shoulders
        along = unit_vectors(away)
        distances = np.vecdot(away, along).clip(np.abs(upper - lower) + 1e-9, upper + lower)
        normals = rotation.rotate(rotation.between(self._copied[arm, frames], along), self._normals[arm, frames])
        angles = swings_of(adjustments)[..., None]
        outward = np.cos(angles) * np.cross(along, normals) - np.sin(angles) * normals
        x = (distances**2 + upper**2 - lower**2) / (2 * distances)
        elbows = along * x[..., None] + outward * np.sqrt((upper**2 - x**2).clip(0))[..., None]
        return shoulders, shoulders + elbows, shoulders + along * distances[..., None]

    @cached_property
    def _normals(self) -> Floats:
        return np.stack([plane_normals(self._motion.world, *arm) for arm in zip(self._limbs, self._axes, strict=True)])

    def rotations(self, adjustments: Floats, method: str) -> Floats:
        """Returns the local rotations of all the body's joints, with the arms adjusted."""
        motion = self._motion
        rotations = motion.local.rotations.copy()
        for limb, axis, wrists in zip(self._limbs, self._axes, self.wrists(adjustments), strict=True):
            solve_two_bone_ik(motion, limb, axis, wrists / self._metres, method, rotations)
        if adjustments.shape[-1] == SHIFT.stop:
            return rotations
        world = motion.with_local(motion.local._replace(rotations=rotations.copy())).world
        for (shoulder, _, wrist), own in zip(self._limbs, adjustments, strict=True):
            axes = unit_vectors(world.positions[wrist] - world.positions[shoulder])
            swings = rotation.from_axis_angle(axes, swings_of(own))
            for joint, turn in ((shoulder, swings), (wrist, rotation.multiply(rotation.invert(swings), tilts_of(own)))):
                turned = rotation.multiply(turn, world.rotations[joint])
                in_joint = rotation.multiply(rotation.invert(world.rotations[joint]), turned)
                rotations[joint] = rotation.multiply(rotations[joint], in_joint)
        return rotations
