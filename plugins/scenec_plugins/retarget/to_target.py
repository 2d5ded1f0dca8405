"""Retargets one clip to a different skeleton."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from scenec.arrays import Floats
from scenec.humanoid import SIDES, Body, Landmarks, RotationTransfer
from scenec.scene import Motion, Poses
from scenec_plugins.retarget.adjustments import COSTS, SHIFT, Constraints, tilt_angles, tilted
from scenec_plugins.retarget.arms import Arms
from scenec_plugins.retarget.capsule_proxy import capsule_proxy
from scenec_plugins.retarget.character import Character
from scenec_plugins.retarget.contacts import Contacts, Hands
from scenec_plugins.retarget.forearms import Forearms
from scenec_plugins.retarget.legs import place_hips_and_feet
from scenec_plugins.retarget.metrics import RetargetErrors
from scenec_plugins.retarget.pinching import close_pinches
from scenec_plugins.retarget.twist import distribute_twist
from scenec_plugins.retarget.wrists import scaled_wrists, solve_adjustments

# The wrist's drop below the shoulder, in arm lengths. Beyond the second value, the arm keeps its bend instead of its
# wrist position.
_HANGING_DROP = (0.68, 0.9)
_SIMILAR_SIZES = (0.6, 1.5)  # A target's arm within these multiples of the source's is measured at its real size.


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

    goals = scaled_wrists(source_marks, copied_marks)
    hanging = _hanging_weights(source, transfer.world, target.world_direction((0, 1, 0)))[..., None]
    starts = goals + hanging * (copied_marks.wrists - goals)
    arms = Arms(target, copied, starts, metres)
    source_parts = capsule_proxy(source, transfer.world, source_marks, source.metres_per_unit())
    limits: list[Constraints] = [arms]
    components = len(COSTS) if skin else SHIFT.stop
    if skin:
        parts = skin.parts(copied.world, metres)
        hands = Hands([hand * metres for hand in skin.hands(copied.world)], starts)
        limits.append(Contacts(source_marks, source_parts, parts, skin.face(copied.world, metres), hands, components))
        limits.append(Forearms(arms, skin.forearm_radii * metres, list(parts.values())))
    else:
        capsules = capsule_proxy(target, copied.world, copied_marks, metres)
        hands = Hands(list(copied_marks.extremities - copied_marks.wrists[:, :, None]), starts)
        limits.append(Contacts(source_marks, source_parts, capsules, None, hands, components))
    offsets = copied_marks.hands - copied_marks.wrists[:, :, None]
    start_marks = copied_marks._replace(hands=starts[:, :, None] + offsets)
    head_scale = character.head_scale(metres)
    adjustments = solve_adjustments(source_marks, start_marks, motion.times, limits, head_scale, components)

    rotations = arms.rotations(adjustments, method)
    if not transfer.both_cas:
        for side in SIDES:
            distribute_twist(target, side, rotations)
    result_marks = copied_marks._replace(hands=arms.wrists(adjustments)[:, :, None] + tilted(adjustments, offsets))
    shortfalls = arms.shortfalls(adjustments)
    result = copied.with_local(copied.local._replace(rotations=rotations))
    return (
        result,
        RetargetErrors.of(source_marks, result_marks, goals, shortfalls, tilt_angles(adjustments).max()),
        RetargetErrors.of(source_marks, copied_marks, goals, 0 * shortfalls),
    )


def _hanging_weights(body: Body, world: Poses, up: Floats) -> Floats:
    """Returns (2, frames) weights that range from 0 for a signing hand to 1 for an arm that hangs at the side."""
    shoulders, _, wrists = world.positions[np.transpose([body.arm(side) for side in SIDES])]
    drops = (shoulders - wrists) @ up / body.arm_length
    fraction = ((drops - _HANGING_DROP[0]) / (_HANGING_DROP[1] - _HANGING_DROP[0])).clip(0, 1)
    return np.asarray(fraction**2 * (3 - 2 * fraction))
