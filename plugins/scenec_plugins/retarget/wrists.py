"""Finds the adjustments of the arms that keep a clip's contacts, by the damped Gauss-Newton method.

The body and the arm's reach are half-space constraints, which are linearised again after each solution.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scenec.arrays import Floats
from scenec.humanoid import FINGER_COUNT, Landmarks
from scenec_plugins.retarget.adjustments import SHIFT, Constraints, HalfSpaces, hand_gradients, tilted
from scenec_plugins.retarget.banded import BandedSystem, Springs

# Weights, relative to a weight of 1 for staying at the position that is scaled from the shoulders
TOUCH_WEIGHT = 400.0
_FACE_WEIGHT = 60.0
CONSTRAINT_WEIGHT = 5000.0
_MAX_SPEED = 0.7  # The speed at which an adjustment may grow or fade, in arm lengths per second
_CUT_SPEED = 12  # arm lengths per second
_ITERATIONS = 12
_DAMPING_GROWTH = 4  # An arm whose step reverses has conflicting goals. Its damping grows by this factor.
# These iterations keep earlier constraints, so that a hand cannot oscillate between two of them.
_FINAL_ITERATIONS = 3
_TOLERANCE = 0.0005  # metres
# Distances in metres. A term has its full weight below the first, and none above the second.
_TOUCH_RANGE = (0.02, 0.10)
_FACE_RANGE = (0.11, 0.28)
# A point still has influence if it is about this much further away than the nearest, in metres.
_PAIR_SOFTNESS = 0.003
_FINGERTIP_SOFTNESS = 0.01
_JOINT_DEPTH = 0.008  # A joint lies this much deeper under the skin than a fingertip does.
_BATCH_FRAMES = 2048


class _Anchors(NamedTuple):
    """A point on each hand in each frame, with the displacement that is wanted for it."""

    offsets: Floats
    """The (2, frames, 3) offsets of the points from the wrists."""
    goals: Floats
    weights: Floats


def solve_adjustments(
    source: Landmarks,
    start: Landmarks,
    times: Floats,
    axes: Floats,
    limits: Sequence[Constraints],
    head_scale: float,
    components: int,
) -> Floats:
    """Returns the (2, frames, components) changes to the arms' poses that keep the source's contacts within `limits`.

    `start` has the target's hands before adjustment, and `axes` are those of the torso in each frame.
    """
    touch, face = _touch_anchors(source.hands, start.hands), _face_anchors(source, start, head_scale)
    system = BandedSystem(_intervals(start, times, axes), axes, components)
    adjustments = step = np.zeros((2, len(times), components))
    damping = np.zeros((2, len(times)))
    adjustments = system.solve(_anchor_springs(touch, face, adjustments), adjustments, damping)
    kept: list[HalfSpaces] = []
    for number in range(_ITERATIONS):
        constraints = [constraint for limit in limits for constraint in limit.constraints(adjustments)]
        anchors = _anchor_springs(touch, face, adjustments)
        previous = adjustments
        system.limit_speed(adjustments, _MAX_SPEED * start.arm_length)
        for _ in range(2):  # Satisfying one constraint may violate another.
            springs = anchors + [_as_springs(each, adjustments) for each in constraints + kept]
            adjustments = system.solve(springs, previous, damping)
            if np.abs(adjustments - previous).max() < _TOLERANCE:
                return adjustments
        damping = np.where(np.vecdot(adjustments - previous, step) < 0, _DAMPING_GROWTH * damping + 1, damping)
        step = adjustments - previous
        if number >= _ITERATIONS - _FINAL_ITERATIONS - 1:
            kept += [constraint._replace(attraction=0.0) for constraint in constraints]
    return adjustments


def _intervals(marks: Landmarks, times: Floats, axes: Floats) -> Floats:
    """Returns the seconds between frames, lengthened at cuts so that no adjustment is smoothed across one.

    A cut, such as the end of a capture's opening T-pose, shows as a wrist that moves faster than a person's can.
    """
    seconds = np.diff(times).clip(1e-3)
    steps = np.linalg.norm(np.diff(np.vecmat(marks.wrists - marks.shoulders, axes), axis=1), axis=-1).max(axis=0)
    return np.asarray(seconds * (steps / (seconds * _CUT_SPEED * marks.arm_length)).clip(1) ** 2)


def _as_springs(constraints: HalfSpaces, adjustments: Floats) -> Springs:
    """Converts each constraint that is violated, or that pulls toward a wanted value, to a least-squares term."""
    gradients, minimum, stiffness, wanted, attraction = constraints
    pushing = stiffness * (np.vecdot(gradients, adjustments) < minimum + _TOLERANCE / 10)
    total = pushing + attraction
    active = arms, frames = np.nonzero(total)
    goals = (pushing * minimum + attraction * wanted)[active] / total[active]
    return Springs(arms, frames, gradients[active][:, None], goals[:, None], total[active])


def _anchor_springs(touch: _Anchors, face: _Anchors, adjustments: Floats) -> list[Springs]:
    """Returns least-squares terms that pull the hands to each other and to the face, linearised at `adjustments`."""
    (frames,) = np.nonzero(touch.weights)
    (left, right), goals = _linearise(touch.offsets[:, frames], touch.goals[:, frames], adjustments[:, frames])
    together = Springs(0, frames, np.concatenate([left, -right], axis=-1), goals[0] - goals[1], touch.weights[frames])
    near = arms, frames = np.nonzero(face.weights)
    gradients, goals = _linearise(face.offsets[near], face.goals[near], adjustments[near])
    return [together, Springs(arms, frames, gradients, goals, face.weights[near])]


def _linearise(offsets: Floats, displacements: Floats, adjustments: Floats) -> tuple[Floats, Floats]:
    """Returns the coefficients and right-hand sides of linear equations that move hand points by `displacements`."""
    now = tilted(adjustments, offsets[..., None, :])
    gradients = hand_gradients(now, np.eye(3), adjustments.shape[-1])
    remaining = displacements - (adjustments[..., SHIFT] + now[..., 0, :] - offsets)
    return gradients, np.matvec(gradients, adjustments) + remaining


def scaled_wrists(source: Landmarks, target: Landmarks) -> Floats:
    """Returns the source's wrist positions relative to the shoulders' midpoint, scaled to the target's arm length."""
    return np.asarray(target.shoulders + (source.wrists - source.shoulders) * (target.arm_length / source.arm_length))


def falloff(distances: Floats, span: tuple[float, float]) -> Floats:
    """Returns weights that fall from 1 to 0 as the distances cross the range `span`.

    They multiply large stiffnesses, so they must fall steeply for their effect to fade evenly.
    """
    return np.asarray(((span[1] - distances) / (span[1] - span[0])).clip(0, 1) ** 4)


def _softmin(distances: Floats, scale: float, axes: tuple[int, ...]) -> Floats:
    """Returns weights that sum to 1 and strongly favour the least distance.

    Points that are almost as near get some weight, so that nothing jumps when another becomes the nearest.
    """
    weights = np.exp((distances.min(axis=axes, keepdims=True) - distances) / scale)
    return np.asarray(weights / weights.sum(axis=axes, keepdims=True))


def _touch_anchors(source: Floats, target: Floats) -> _Anchors:
    """Returns the point on each target hand where the source's hands are closest, and the displacement that it needs.

    Only the difference between the two hands' displacements matters.
    """
    offsets, goals = np.zeros((2, *source.shape[:2], 3))
    weights = np.zeros(source.shape[1])
    depths = _JOINT_DEPTH * (np.arange(source.shape[2]) >= FINGER_COUNT)
    for start in range(0, len(weights), _BATCH_FRAMES):
        batch = slice(start, start + _BATCH_FRAMES)
        left, right = source[:, batch] - source[0, batch, :1]
        squares = np.vecdot(left, left)[:, :, None] + np.vecdot(right, right)[:, None] - 2 * left @ right.mT
        weights[batch] = TOUCH_WEIGHT * falloff(np.sqrt(squares.min(axis=(1, 2)).clip(0)), _TOUCH_RANGE)
        near = np.flatnonzero(weights[batch])
        pairs = _softmin(np.sqrt(squares[near].clip(0)) + (depths[:, None] + depths), _PAIR_SOFTNESS, (1, 2))
        blend = np.stack([pairs.sum(axis=2), pairs.sum(axis=1)])
        hands = target[:, start + near]
        offsets[:, start + near] = np.vecmat(blend, hands) - hands[:, :, -1]
        goals[:, start + near] = np.vecmat(blend, source[:, start + near] - hands)
    return _Anchors(offsets, goals, weights)


def _face_anchors(source: Landmarks, target: Landmarks, head_scale: float) -> _Anchors:
    """Returns each hand's fingertip that is nearest to the eyes, and the displacement that puts it back on the face."""
    source_offsets = source.hands[:, :, :FINGER_COUNT] - source.eyes[:, None]
    distances = np.linalg.norm(source_offsets, axis=-1)
    # Positions on the face scale with the head, but distances beyond the face do not.
    wanted = source_offsets * (1 + (head_scale - 1) * _FACE_RANGE[0] / distances.clip(_FACE_RANGE[0]))[..., None]
    blend = _softmin(distances, _FINGERTIP_SOFTNESS, (2,))
    tips = np.vecmat(blend, target.hands[:, :, :FINGER_COUNT])
    weights = _FACE_WEIGHT * falloff(distances.min(axis=2), _FACE_RANGE)
    return _Anchors(tips - target.wrists, target.eyes + np.vecmat(blend, wanted) - tips, weights)
