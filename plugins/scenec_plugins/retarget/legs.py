"""Moves the hips in proportion to the length of the legs, and keeps planted feet from sliding."""

import numpy as np
from scipy.linalg import solveh_banded
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from scenec.arrays import Floats
from scenec.humanoid import SIDES, Body, Limb, bend_axis, solve_two_bone_ik
from scenec.scene import Motion, Poses
from scenec.spatial import rotation
from scenec.spatial.rotation import NO_ROTATION

# Distances are in leg lengths.
_PLANTED_SPEEDS = (0.15, 0.7)  # Per second. An ankle is planted below the first speed, and free above the second.
_LIFTED_HEIGHT = 0.3
_LEVEL_TOLERANCE = 0.02
_FLOOR_TOLERANCE = 0.15
_MAX_ANKLE_HEIGHT = 0.3
_DRIFT_TIME = 10.0  # The time over which a planted foot may drift, in seconds
_CROUCH_TIME = 0.2  # The time over which the hips sink to let a foot reach, in seconds


def place_hips_and_feet(
    copied: Motion, source: Body, world: Poses, alignment: Floats, target: Body, method: str
) -> Motion:
    """Moves the target's hips and bends its legs in the motion `copied`, so that its feet follow the source's.

    `world` contains the source's poses, which have already been rotated by `alignment`.
    """
    source_legs, target_legs = ([leg for side in SIDES if (leg := body.leg(side))] for body in (source, target))
    if min(len(source_legs), len(target_legs)) < 2:
        hips = world.positions[source.spine[0]]
        return _translate_body(copied, target, (hips - hips[0]) * (target.arm_length / source.arm_length))
    ankles = world.positions[[leg[2] for leg in source_legs]]
    source_hips = world.positions[[leg[0] for leg in source_legs]].mean(axis=0)
    if source.is_cas and target.is_cas and not np.ptp(ankles, axis=1).any():
        return copied  # CAS avatars stand with their hips at the origin.
    up = target.world_direction((0, 1, 0))
    source_length = _leg_length(source, source_legs)
    scale = _leg_length(target, target_legs) / source_length
    target_origin = _stance_origin(target, target_legs)
    origin = rotation.rotate(alignment, _stance_origin(source, source_legs))
    heights = (ankles - origin) @ up / source_length
    planted = _planted_weights(ankles, copied.times, source_length)
    rests_on_the_ground = 0 <= origin @ up / source_length < _MAX_ANKLE_HEIGHT
    floor = _floor_height(heights, planted, rests_on_the_ground=bool(rests_on_the_ground))
    origin = origin + floor * source_length * up
    heights = heights - floor

    shift = (
        target_origin
        + scale * (source_hips - origin)
        - copied.world.positions[[leg[0] for leg in target_legs]].mean(axis=0)
    )
    scaled = target_origin + scale * (ankles - origin)
    # A swinging leg keeps its bend. A planted foot keeps the position and the height at which it landed.
    offsets = copied.world.positions[[leg[2] for leg in target_legs]] + shift - scaled
    offsets -= (offsets @ up * (1 - heights / _LIFTED_HEIGHT).clip(0, 1))[..., None] * up
    goals = scaled + np.stack([_hold_while_planted(*pair, copied.times) for pair in zip(offsets, planted, strict=True)])
    hips = copied.world.positions[[leg[0] for leg in target_legs]] + shift
    shift -= _hip_drop(goals - hips, target, target_legs, (heights < _LIFTED_HEIGHT / 3), copied.times)[:, None] * up

    moved = _translate_body(copied, target, shift)
    rotations = moved.local.rotations.copy()
    for leg, goal in zip(target_legs, goals, strict=True):
        axis = bend_axis(moved.world, leg, target.to_joint_frame(leg[0], target.world_direction((1, 0, 0))))
        solve_two_bone_ik(moved, leg, axis, goal, method, rotations)
    return moved.with_local(moved.local._replace(rotations=rotations))


def _leg_length(body: Body, legs: list[Limb]) -> float:
    return float(np.mean([body.length(hip, knee) + body.length(knee, ankle) for hip, knee, ankle in legs]))


def _stance_origin(body: Body, legs: list[Limb]) -> Floats:
    """Returns the point below the middle of the hips at the height of the lower ankle, in the rest pose."""
    up = body.world_direction((0, 1, 0))
    hips, _, ankles = body.rest_positions[np.transpose(legs)]
    middle = hips.mean(axis=0)
    return np.asarray(middle + ((ankles - middle) @ up).min() * up)


def _planted_weights(ankles: Floats, times: Floats, length: float) -> Floats:
    """Returns how firmly each foot is planted between consecutive frames, from 0 to 1, as (2, frames - 1)."""
    speeds = np.linalg.norm(np.diff(ankles, axis=1), axis=-1) / np.diff(times).clip(1e-3) / length
    return np.asarray(((_PLANTED_SPEEDS[1] - speeds) / (_PLANTED_SPEEDS[1] - _PLANTED_SPEEDS[0])).clip(0, 1) ** 4)


def _floor_height(heights: Floats, planted: Floats, *, rests_on_the_ground: bool) -> float:
    """Returns the height of the standing ankles above their rest height.

    A clip's floor may differ from the rest pose's.
    """
    # When walking on the spot, the slower foot is the lifted one.
    is_low = heights < heights.min(axis=0) + _LEVEL_TOLERANCE
    standing = heights[:, 1:][(planted > 0.5) & is_low[:, 1:]]
    found = float(np.quantile(standing, 0.25) if standing.size else heights.min())
    if rests_on_the_ground:  # The character may be kneeling, jumping or swimming.
        return found if found < -_FLOOR_TOLERANCE else 0.0
    return found if standing.size or abs(found) > _FLOOR_TOLERANCE else 0.0


def _hold_while_planted(values: Floats, planted: Floats, times: Floats) -> Floats:
    """Returns the least-squares fit to (frames, 3) values that stays constant while the foot is planted."""
    stiffness = planted * (_DRIFT_TIME / np.diff(times).clip(1e-3)) ** 2
    bands = np.stack([1 + np.append(stiffness, 0) + np.append(0, stiffness), -np.append(stiffness, 0)])
    return np.asarray(solveh_banded(bands[: len(times)], values, lower=True))


def _hip_drop(reaches: Floats, body: Body, legs: list[Limb], is_down: np.ndarray, times: Floats) -> Floats:
    """Returns how far the hips must sink in each frame so that every grounded foot reaches its goal."""
    up = body.world_direction((0, 1, 0))
    lengths = np.array([[_leg_length(body, [leg])] for leg in legs])
    depths = -reaches @ up
    aside = np.vecdot(reaches, reaches) - depths**2
    needed = (
        ((depths - np.sqrt((lengths**2 - aside).clip(0))) * is_down).max(axis=0).clip(0, _LIFTED_HEIGHT * lengths.min())
    )
    frames = 1 + 2 * int(_CROUCH_TIME / 2 / max(float(np.median(np.diff(times, append=np.inf))), 1e-3))
    return np.asarray(uniform_filter1d(maximum_filter1d(needed, frames), frames))


def _translate_body(motion: Motion, body: Body, shift: Floats) -> Motion:
    """Returns a motion with the whole body translated by (frames, 3) offsets in world axes."""
    ends = [body.spine[0], *(leg[0] for side in SIDES if (leg := body.leg(side)))]
    root = next(
        row for row in body.path_up(ends[0]) if all(row in body.path_up(end) for end in ends) or body.parents[row] < 0
    )
    above = motion.world.rotations[body.parents[root]] if body.parents[root] >= 0 else NO_ROTATION
    positions = motion.local.positions.copy()
    positions[root] += rotation.rotate(rotation.invert(above), shift) / motion.scales[root]
    return motion.with_local(motion.local._replace(positions=positions))
