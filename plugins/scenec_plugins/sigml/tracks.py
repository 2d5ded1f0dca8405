"""The poses of the two hands over time, and operations that combine them.

A pose is a row of numbers, whose columns the constants below name. A track is a (2, frames, columns) array of poses of
the right and left hand. Its first frame is the pose from which it starts. Positions are in the frame of the chest, from
the midpoint of the shoulders.
"""

import numpy as np

from scenec import limits
from scenec.arrays import Floats
from scenec.spatial import rotation
from scenec_plugins.sigml.directions import MIRROR_ROTATION, direction, orientation, roll

FRAME_RATE = 25

POSITION = np.s_[..., 0:3]
"""The position of the palm's centre."""
ROTATION = np.s_[..., 3:7]
SHAPE = np.s_[..., 7:26]
ON_HEAD = np.s_[..., 26]
"""A weight from 0 to 1 for how closely the hand follows the head's movements."""
PIVOT = np.s_[..., 27:30]
"""The point of the hand that was last put at a location, from the palm's centre and in the hand's own axes."""
WIDTH = 30

_SHAPE_TIME = 0.55  # Fingers are quicker than arms, so a new handshape is complete after this fraction of a movement.
_EASY_ROTATIONS = orientation(direction("uol"), roll("l")) * np.stack([np.ones(4), MIRROR_ROTATION])
_MIN_REVERSIBLE_TURN = np.radians(130)
_KEYS_PER_FRAME = 400  # A frame takes about as much memory during synthesis as this many keyframes.


def check_length(frames: float) -> None:
    """Raises InputError if a track of this length would exceed the limit on keyframes."""
    limits.KEYS.check(int(frames) * _KEYS_PER_FRAME)


def progress(seconds: float) -> Floats:
    """Returns evenly spaced values from 0 to 1, one for each frame of a movement and one for its start."""
    check_length(seconds * FRAME_RATE)
    return np.linspace(0, 1, max(round(seconds * FRAME_RATE), 1) + 1)


def eased(fractions: Floats) -> Floats:
    """Maps fractions of a movement's time to fractions of its path, so that it starts and stops smoothly."""
    return fractions * fractions * (3 - 2 * fractions)


def held(poses: Floats, seconds: float) -> Floats:
    """Returns frames in which the two hands hold the given poses for `seconds`."""
    return poses[:, None].repeat(len(progress(seconds)), axis=1)


def ending_at(track: Floats, poses: Floats) -> Floats:
    """Returns the hands' motion with a gradually increasing correction, so that it ends in the given poses."""
    fractions = eased(np.linspace(0, 1, track.shape[1]))
    result = track + (poses - track[:, -1])[:, None] * fractions[:, None]
    early = eased((np.linspace(0, 1, track.shape[1]) / _SHAPE_TIME).clip(max=1))
    result[SHAPE] = track[SHAPE] + (poses - track[:, -1])[:, None][SHAPE] * early[:, None]
    axes, angles = _natural_turns(track[:, -1][ROTATION], poses[ROTATION])
    turns = rotation.from_axis_angle(axes[:, None], np.outer(angles, fractions))
    result[ROTATION] = rotation.multiply(turns, track[ROTATION])
    result[:, -1] = poses
    return np.asarray(result)


def _natural_turns(start: Floats, end: Floats) -> tuple[Floats, Floats]:
    """Returns the axis and angle by which each hand rotates from one orientation to another.

    A hand takes the longer way if that is not much longer, and the shorter would twist the forearm past its limit.
    """
    axes, angles = rotation.to_axis_angle(rotation.multiply(end, rotation.invert(start)))
    # The shorter way passes an orientation 180 degrees from the easy one if this product is negative.
    is_blocked = np.vecdot(start, end) * np.vecdot(start, _EASY_ROTATIONS) * np.vecdot(end, _EASY_ROTATIONS) < 0
    return axes, np.where(is_blocked & (angles > _MIN_REVERSIBLE_TURN), angles - 2 * np.pi, angles)


def transition(start: Floats, end: Floats, seconds: float) -> Floats:
    """Returns a track that goes directly from one pair of poses to another."""
    return ending_at(held(start, seconds), end)


def joined(tracks: list[Floats]) -> Floats:
    """Concatenates tracks, each of which starts where the previous one ends."""
    check_length(sum(track.shape[1] for track in tracks))
    return np.concatenate([tracks[0], *(track[:, 1:] for track in tracks[1:])], axis=1)


def linked(tracks: list[Floats], seconds: float) -> Floats:
    """Concatenates tracks, with a transition wherever one does not start where the previous one ends."""
    parts = tracks[:1]
    for track in tracks[1:]:
        if not are_same(end := parts[-1][:, -1], track[:, 0]):
            parts.append(transition(end, track[:, 0], seconds))
        parts.append(track)
    return joined(parts)


def are_same(first: Floats, second: Floats) -> bool:
    """Returns whether two pairs of poses differ by no more than rounding errors."""
    differences = np.abs(first - second)
    differences[ROTATION] = 1 - np.abs(np.vecdot(first[ROTATION], second[ROTATION]))[:, None]
    return bool(differences.max() < 1e-6)


def sampled(track: Floats, fractions: Floats) -> Floats:
    """Interpolates a track at fractions of its duration."""
    frames = fractions * (track.shape[1] - 1)
    before = frames.astype(int)
    first, second = track[:, before], track[:, np.minimum(before + 1, track.shape[1] - 1)]
    result = first + (second - first) * (frames - before)[:, None]
    result[ROTATION] = rotation.slerp(first[ROTATION], second[ROTATION], frames - before)
    return np.asarray(result)


def stretched(track: Floats, frames: int) -> Floats:
    """Resamples the hands' motion to the given number of frames, which changes its speed."""
    check_length(frames)
    return track if frames == track.shape[1] else sampled(track, np.linspace(0, 1, max(frames, 2)))


def superposed(start: Floats, tracks: list[Floats]) -> Floats:
    """Sums simultaneous hand motions as changes from the poses `start`. All are stretched to the longest duration."""
    frames = max(track.shape[1] for track in tracks)
    total, *others = (stretched(track, frames) for track in tracks)
    for track in others:
        turns = rotation.multiply(rotation.invert(start[:, None][ROTATION]), track[ROTATION])
        rotations = rotation.multiply(total[ROTATION], turns)
        total = total + track - start[:, None]
        total[ROTATION] = rotations
    return total


def smoothed(values: Floats, radius: int) -> Floats:
    """Smooths (2, frames, ...) values over time with a triangular filter."""
    offsets = np.arange(-radius, radius + 1)
    weights = (radius + 1 - np.abs(offsets)) / (radius + 1) ** 2
    frames = (np.arange(values.shape[1]) + offsets[:, None]).clip(0, values.shape[1] - 1)
    return np.asarray(np.einsum("k,hk...->h...", weights, values[:, frames]))
