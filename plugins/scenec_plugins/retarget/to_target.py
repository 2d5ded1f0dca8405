"""Retargeting to another skeleton."""

from collections.abc import Mapping

import numpy as np

from scenec.scene import Motion
from scenec.spatial.rotation import Floats
from scenec_plugins.retarget.arms import Reach, bend, elbow_axis
from scenec_plugins.retarget.body import Body
from scenec_plugins.retarget.copying import RotationTransfer, share_the_twist
from scenec_plugins.retarget.errors import Errors
from scenec_plugins.retarget.landmarks import Landmarks
from scenec_plugins.retarget.names import SIDES
from scenec_plugins.retarget.placing import placed_wrists, usual_places


def to_target(
    motion: Motion, source: Body, target: Body, pairs: Mapping[int, int], method: str
) -> tuple[Motion, Errors, Errors]:
    """The target's motion, its errors, and those of copied rotations."""
    copy = RotationTransfer(source, motion, target, pairs)
    copied = copy.motion()
    before = Landmarks.of(source, copy.world, source.metres())
    metres = target.metres(before.arm_length)
    kept = Landmarks.of(target, copied.world, metres)
    arms = [target.arm(side) for side in SIDES]
    reaches = [Reach.of(copied.world, arm) for arm in arms]

    def nearest(wrists: Floats) -> Floats:
        return np.stack([reach.nearest(own / metres) for reach, own in zip(reaches, wrists, strict=True)]) * metres

    wrists = placed_wrists(before, kept, motion.times, nearest)
    rotations = copied.local.rotations.copy()
    for side, arm, own in zip(SIDES, arms, wrists, strict=True):
        bend(
            copied,
            arm,
            elbow_axis(copied.world, arm, target.local(arm[0], target.hinge(side))),
            own / metres,
            method,
            rotations,
        )
        if not copy.is_alike:
            share_the_twist(target, side, rotations)
    result = copied.with_local(copied.local._replace(rotations=rotations))
    after = Landmarks.of(target, result.world, metres)
    places = usual_places(before, kept)
    short = np.linalg.norm(nearest(wrists) - wrists, axis=-1)
    return result, Errors.of(before, after, places, short), Errors.of(before, kept, places, 0 * short)
