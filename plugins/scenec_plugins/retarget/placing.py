"""Finds where the wrists should go: one least-squares solve over the clip for a shift of each.

Every term acts alike on X, Y and Z, and joins only neighbouring frames. So it is one banded system, solved in time
that is linear in the clip's length.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import solveh_banded

from scenec.spatial.rotation import Floats
from scenec_plugins.retarget.landmarks import TIPS, Landmarks

# Weights, against 1 for staying in the place that the shoulders give
_TOUCH = 400.0
_FACE = 60.0
_REACH = 1000.0
_SETTLING = 0.12  # seconds over which a shift fades
# Metres: a term has its full weight up to the first, and none from the second.
_TOUCHING = (0.02, 0.10)
_AT_THE_FACE = (0.11, 0.28)
# How much further than the nearest a point can be, and still count.
_RIVAL_PAIRS = 0.003
_RIVAL_TIPS = 0.01
_FLESH = 0.008  # A joint lies this much deeper in the hand than a fingertip does.
_FRAMES_AT_ONCE = 2048


def placed_wrists(source: Landmarks, copied: Landmarks, times: Floats, nearest: Callable[[Floats], Floats]) -> Floats:
    """(2, frames, 3). `copied` has the hands' shapes and turns, and `nearest` takes wrists to where they can reach."""
    places = usual_places(source, copied)
    hands = copied.hands + (places - copied.wrists)[:, :, None]
    parts = (np.s_[:, start : start + _FRAMES_AT_ONCE] for start in range(0, len(times), _FRAMES_AT_ONCE))
    touch, apart = map(np.concatenate, zip(*(_touches(source.hands[part], hands[part]) for part in parts), strict=True))
    face, to_face = _faces(source, copied.eyes, hands)
    shifts = _solve(times, touch, apart, face, face[..., None] * to_face)
    short = nearest(places + shifts) - places - shifts
    if (is_short := np.linalg.norm(short, axis=-1) > 1e-3).any():  # The other hand can then make up for it.
        pulls = face[..., None] * to_face + (_REACH * is_short)[..., None] * (shifts + short)
        return np.asarray(places + _solve(times, touch, apart, face + _REACH * is_short, pulls) - short)
    return np.asarray(places + shifts)


def usual_places(source: Landmarks, target: Landmarks) -> Floats:
    """From the shoulders' midpoint, scaled by the arms' length."""
    return np.asarray(target.shoulders + (source.wrists - source.shoulders) * (target.arm_length / source.arm_length))


def _fade(distances: Floats, span: tuple[float, float]) -> Floats:
    """The weights are large, so they must fall steeply for their effect to fall evenly."""
    return np.asarray(((span[1] - distances) / (span[1] - span[0])).clip(0, 1) ** 4)


def _shares(distances: Floats, scale: float, axes: tuple[int, ...]) -> Floats:
    """Nearly all to the nearest. Shared with its rivals, so that nothing jumps when another takes over."""
    weights = np.exp((distances.min(axis=axes, keepdims=True) - distances) / scale)
    return np.asarray(weights / weights.sum(axis=axes, keepdims=True))


def _touches(source: Floats, target: Floats) -> tuple[Floats, Floats]:
    """Each frame's weight; and the left wrist's shift less the right's that leaves the nearest points as they were."""
    left, right = source - source[0, :, :1]
    squares = np.vecdot(left, left)[:, :, None] + np.vecdot(right, right)[:, None] - 2 * left @ right.mT
    depths = _FLESH * (np.arange(left.shape[1]) >= TIPS)
    distances = np.sqrt(squares.clip(0))
    shares = _shares(distances + depths[:, None] + depths, _RIVAL_PAIRS, (1, 2))
    errors = source - target
    apart = np.vecmat(shares.sum(axis=2), errors[0]) - np.vecmat(shares.sum(axis=1), errors[1])
    return _TOUCH * _fade(distances.min(axis=(1, 2)), _TOUCHING), apart


def _faces(source: Landmarks, eyes: Floats, hands: Floats) -> tuple[Floats, Floats]:
    """Each hand's weight, and the shift that leaves its nearest fingertips where they were from the eyes."""
    was = source.hands[:, :, :TIPS] - source.eyes[:, None]
    now = hands[:, :, :TIPS] - eyes[:, None]
    distances = np.linalg.norm(was, axis=-1)
    return _FACE * _fade(distances.min(axis=2), _AT_THE_FACE), np.vecmat(
        _shares(distances, _RIVAL_TIPS, (2,)), was - now
    )


def _solve(times: Floats, touch: Floats, apart: Floats, weights: Floats, pulls: Floats) -> Floats:
    """The unknowns run left, right, left, right through the frames."""
    smooth = ((_SETTLING / np.diff(times).clip(1e-3)) ** 2).repeat(2)
    bands = np.zeros((3, 2 * len(times)))
    bands[0] = 1 + (weights + touch).T.ravel()
    bands[0, :-2] += smooth
    bands[0, 2:] += smooth
    bands[1, ::2], bands[2, :-2] = -touch, -smooth
    loads = pulls + np.multiply.outer((1, -1), touch[:, None] * apart)
    shifts = solveh_banded(bands[: len(times) + 1], loads.swapaxes(0, 1).reshape(-1, 3), lower=True)
    return np.asarray(shifts.reshape(-1, 2, 3).swapaxes(0, 1))
