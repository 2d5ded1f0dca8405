"""Finds where a sign itself starts and ends, between its way from the rest pose and its way back."""

import numpy as np

from scenec.scene import Motion
from scenec.spatial.rotation import Floats

_AT_REST = 0.02  # of the skeleton's size, by which a joint may differ between two poses that are the same
_MOVING = 0.25  # of the clip's greatest speed
_SLOWED = 0.5  # of the speed so far
_STOPPED = 0.1  # likewise


def strokes(motions: list[Motion]) -> list[tuple[float, float]]:
    """The times at which each starts and ends. The rest pose is one that a clip starts in, and that comes again."""
    poses = [motion.world.positions - motion.world.positions[motion.is_bone.index(True)] for motion in motions]
    tolerance = _AT_REST * np.ptp(poses[0][:, 0], axis=0).max()
    firsts, lasts = (np.array([own[:, frame] for own in poses]) for frame in (0, -1))

    def matches(pose: Floats, others: Floats) -> int:
        return int(np.count_nonzero(np.abs(others - pose).max(axis=(1, 2)) < tolerance))

    spans = []
    for motion, own, first, last in zip(motions, poses, firsts, lasts, strict=True):
        times = motion.times
        speeds = np.linalg.norm(np.diff(own, axis=1), axis=-1).mean(axis=0) / np.diff(times).clip(1e-9)
        start = _arrival(speeds) if matches(first, firsts) + matches(first, lasts) > 1 else 0
        end = len(speeds) - (_arrival(speeds[::-1]) if matches(last, firsts) else 0)
        spans.append((float(times[min(start, end)]), float(times[max(start, end)])))
    return spans


def _arrival(speeds: Floats) -> int:
    """The frame at which its first movement stops, or slows before the next. 0 if it never does."""
    fastest = np.maximum.accumulate(speeds)
    has_moved = fastest > _MOVING * speeds.max(initial=0)
    is_a_dip = (speeds < _SLOWED * fastest) & (np.append(np.diff(speeds), 0) >= 0)
    return int(np.argmax(has_moved & (is_a_dip | (speeds < _STOPPED * fastest)))) if len(speeds) else 0
