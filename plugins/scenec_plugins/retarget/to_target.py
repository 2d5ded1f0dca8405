"""Retargets one clip to a different skeleton."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from scenec.arrays import Floats
from scenec.humanoid import SIDES, Body, Landmarks, Reach, RotationTransfer, bend_axis, solve_two_bone_ik, unit_vectors
from scenec.scene import Motion, Poses
from scenec_plugins.retarget.capsule_proxy import capsule_proxy
from scenec_plugins.retarget.character import Character
from scenec_plugins.retarget.contacts import Collider, Contacts
from scenec_plugins.retarget.elbows import swing_elbows
from scenec_plugins.retarget.legs import place_hips_and_feet
from scenec_plugins.retarget.metrics import RetargetErrors
from scenec_plugins.retarget.pinching import close_pinches
from scenec_plugins.retarget.twist import distribute_twist
from scenec_plugins.retarget.wrists import HalfSpaces, scaled_wrists, solve_wrists

# The wrist's drop below the shoulder, in arm lengths. Beyond the second value, the arm keeps its bend instead of its
# wrist position.
_HANGING_DROP = (0.68, 0.9)
_SIMILAR_SIZES = (0.6, 1.5)  # A target's arm within these multiples of the source's is measured at its real size.
_CLASPED_RANGE = (0.2, 0.3)  # Wrists within the first of these distances in metres may belong to clasped hands.
_MIN_PUSH = 0.01  # The arms are not posed again for a smaller shift of a wrist, in metres.
_MIN_BEND = np.radians(14)  # An elbow keeps at least this bend, unless the source's is straighter.


class _ArmPoses(NamedTuple):
    """A solution for both arms. Except for the local rotations of all joints, each array has a row for each arm."""

    rotations: Floats
    wrists: Floats
    is_out_of_reach: np.ndarray
    pushes: Floats
    """The shifts of the wrists that would bring the forearms out of the body, where swinging the elbows does not."""


def retarget_to_target(
    motion: Motion, source: Body, character: Character, pairs: Mapping[int, int], method: str
) -> tuple[Motion, RetargetErrors, RetargetErrors]:
    """Returns the retargeted motion, its errors, and the errors that only copying rotations would give."""
    target, skin, _ = character
    if source.has_same_skeleton(target) and not pairs:
        marks = Landmarks.of(source, motion.world, source.metres_per_unit())
        errors = RetargetErrors.of(marks, marks, marks.wrists, np.zeros(marks.wrists.shape[:2]))
        return replace(motion, nodes=target.rest.nodes), errors, errors
    transfer = RotationTransfer(source, motion, target, pairs)
    source_marks = Landmarks.of(source, transfer.world, source.metres_per_unit())
    metres = target.metres_per_unit(source_marks.arm_length)
    if skin and not _SIMILAR_SIZES[0] < target.arm_length * metres / source_marks.arm_length < _SIMILAR_SIZES[1]:
        # A gap that counts as a touch on a person would be a wide opening on a doll.
        metres = source_marks.arm_length / target.arm_length
    copied = place_hips_and_feet(transfer.motion(), source, transfer.world, transfer.alignment, target, method)
    copied = close_pinches(copied, target, source_marks, metres)
    copied_marks = Landmarks.of(target, copied.world, metres)

    parts: Mapping[str, Collider] = (
        skin.parts(copied.world, metres) if skin else capsule_proxy(target, copied.world, copied_marks, metres)
    )
    hands = (
        [hand * metres for hand in skin.hands(copied.world)]
        if skin
        else list(copied_marks.extremities - copied_marks.wrists[:, :, None])
    )
    source_parts = capsule_proxy(source, transfer.world, source_marks, source.metres_per_unit())
    contacts = Contacts(source_marks, source_parts, parts, hands, has_skin=bool(skin))
    shoulders, max_reach = _reach_limits(target, copied.world, metres)

    def constraints_at(wrists: Floats) -> Iterator[HalfSpaces]:
        yield from contacts.constraints(wrists)
        inward = unit_vectors(shoulders - wrists)
        minimum = np.vecdot(inward, shoulders) - max_reach
        yield HalfSpaces(inward, minimum, minimum, np.zeros_like(minimum))

    goals = scaled_wrists(source_marks, copied_marks)
    hanging = _hanging_weights(source, transfer.world, target.world_direction((0, 1, 0)))[..., None]
    starts = goals + hanging * (copied_marks.wrists - goals)

    def pose_arms(wrists: Floats) -> _ArmPoses:
        distances = np.linalg.norm(wrists - shoulders, axis=-1)
        wrists = shoulders + unit_vectors(wrists - shoulders) * np.minimum(distances, max_reach)[..., None]
        bent = _bend_arms(copied, target, wrists / metres, method)
        if not skin:
            return _ArmPoses(bent.local.rotations, wrists, distances > max_reach, np.zeros_like(wrists))
        rotations, pushes = swing_elbows(bent, skin, parts.values(), metres)
        return _ArmPoses(rotations, wrists, distances > max_reach, pushes)

    arms = pose_arms(
        solve_wrists(source_marks, copied_marks, starts, motion.times, constraints_at, character.head_scale(metres))
    )
    # An arm that hangs is too straight for its elbow to swing clear, but the position of its wrist has no meaning.
    # Hands that may be touching each other stay where they are.
    apart = np.interp(np.linalg.norm(np.subtract(*source_marks.wrists), axis=-1), _CLASPED_RANGE, (0, 1))
    if np.abs(pushes := hanging * apart[:, None] * arms.pushes).max() > _MIN_PUSH:
        arms = pose_arms(arms.wrists + pushes)
    rotations, wrists, is_out_of_reach, _ = arms
    if not transfer.both_cas:
        for side in SIDES:
            distribute_twist(target, side, rotations)
    # The hands keep their world rotations.
    result_marks = copied_marks._replace(hands=copied_marks.hands + (wrists - copied_marks.wrists)[:, :, None])
    shortfalls = (np.linalg.norm(starts - shoulders, axis=-1) - max_reach).clip(0) * is_out_of_reach
    result = copied.with_local(copied.local._replace(rotations=rotations))
    return (
        result,
        RetargetErrors.of(source_marks, result_marks, goals, shortfalls),
        RetargetErrors.of(source_marks, copied_marks, goals, 0 * shortfalls),
    )


def _bend_arms(motion: Motion, body: Body, wrists: Floats, method: str) -> Motion:
    """Returns a motion whose arms reach the (2, frames, 3) wrist positions."""
    rotations = motion.local.rotations.copy()
    for side, wrist in zip(SIDES, wrists, strict=True):
        arm = body.arm(side)
        axis = bend_axis(motion.world, arm, body.to_joint_frame(arm[0], body.elbow_axis(side)))
        solve_two_bone_ik(motion, arm, axis, wrist, method, rotations)
    return motion.with_local(motion.local._replace(rotations=rotations))


def _reach_limits(body: Body, world: Poses, metres: float) -> tuple[Floats, Floats]:
    """Returns the shoulder positions and the greatest allowed distance from each to its wrist, in metres.

    The limit is less than the arm's length, because an elbow that locks straight is very noticeable.
    """
    reaches = [Reach.of(world, body.arm(side)) for side in SIDES]
    shoulders, upper, lower = (np.stack(parts) * metres for parts in zip(*reaches, strict=True))
    as_copied = np.linalg.norm(world.positions[[body.arm(side)[2] for side in SIDES]] * metres - shoulders, axis=-1)
    return shoulders, np.maximum(as_copied, np.sqrt(upper**2 + lower**2 + 2 * upper * lower * np.cos(_MIN_BEND)))


def _hanging_weights(body: Body, world: Poses, up: Floats) -> Floats:
    """Returns (2, frames) weights that range from 0 for a signing hand to 1 for an arm that hangs at the side."""
    shoulders, _, wrists = world.positions[np.transpose([body.arm(side) for side in SIDES])]
    drops = (shoulders - wrists) @ up / body.arm_length
    fraction = ((drops - _HANGING_DROP[0]) / (_HANGING_DROP[1] - _HANGING_DROP[0])).clip(0, 1)
    return np.asarray(fraction**2 * (3 - 2 * fraction))
