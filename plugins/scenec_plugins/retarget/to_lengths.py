"""The paper's retargeting: the same skeleton with other lengths."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from scenec.errors import InputError
from scenec.scene import Motion
from scenec_plugins.retarget.arms import Reach, bend, elbow_axis
from scenec_plugins.retarget.body import Body
from scenec_plugins.retarget.errors import Errors
from scenec_plugins.retarget.landmarks import Landmarks
from scenec_plugins.retarget.names import SIDES

_MOST_CHANGE = 15  # Beyond it, the two lengths are in different units.


def stretched(motion: Motion, body: Body, lengths: Mapping[int, float]) -> Motion:
    """A bone's length is the way to its child: to the next joint of an arm, or else to its furthest."""
    positions = motion.local.positions.copy()
    arms = [body.arm(side) for side in SIDES if body.has_arm(side)]
    next_joints = {bone: joint for arm in arms for bone, joint in pairwise(arm)}
    for bone, length in lengths.items():
        children = body.children[bone]
        end = next_joints.get(bone, max(children, key=lambda child: body.length(bone, child), default=bone))
        between = body.path_up(end)[: body.path_up(end).index(bone)]
        if len(between) == 1:
            now = np.linalg.norm(positions[end], axis=1) * motion.scales[end]
        else:
            now = np.linalg.norm(motion.world.positions[end] - motion.world.positions[bone], axis=1)
        if not now.all():
            raise InputError(f"the bone {motion.names[bone]!r} has no length to change")
        if not 1 / _MOST_CHANGE < length / now[0] < _MOST_CHANGE:
            advice = "lengths are in metres, and a file in another unit needs its `unit`"
            raise InputError(f"the bone {motion.names[bone]!r} is {now[0]:.4g} long, far from {length:g}; {advice}")
        positions[list({*children, *between})] *= (length / now)[:, None]
    return motion.with_local(motion.local._replace(positions=positions))


def to_lengths(motion: Motion, body: Body, lengths: Mapping[int, float], method: str) -> tuple[Motion, Errors, Errors]:
    """The motion, its errors, and those of keeping the rotations."""
    copied = stretched(motion, body, lengths)
    rotations = copied.local.rotations.copy()
    short = []
    for side in SIDES:
        arm = body.arm(side)
        wrists = motion.world.positions[arm[2]]
        short.append(np.linalg.norm(Reach.of(copied.world, arm).nearest(wrists) - wrists, axis=1))
        if not lengths.keys().isdisjoint(body.path_up(arm[2])[1:]):
            bend(
                copied,
                arm,
                elbow_axis(motion.world, arm, body.local(arm[0], body.hinge(side))),
                wrists,
                method,
                rotations,
            )
    result = copied.with_local(copied.local._replace(rotations=rotations))
    metres = body.metres()
    before, after, kept = (Landmarks.of(body, each.world, metres) for each in (motion, result, copied))
    lack = np.array(short) * metres
    return result, Errors.of(before, after, before.wrists, lack), Errors.of(before, kept, before.wrists, 0 * lack)
