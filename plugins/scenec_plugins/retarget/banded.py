"""Solves for the adjustments of both arms over a whole clip, by linear least squares.

Each term couples at most three consecutive frames, so the system is banded and the time is linear in the clip's length.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.linalg import solveh_banded

from scenec.arrays import Floats, Integers
from scenec_plugins.retarget.adjustments import COSTS, SHIFT, TILT

_FADE_TIME = 0.12  # The time over which an adjustment fades, in seconds
_EASING_TIME = 0.08  # The time over which an adjustment gathers or loses speed, in seconds
_MAX_STIFFENING = 150  # The largest factor by which the smoothing between frames may be increased


class Springs(NamedTuple):
    """Least-squares terms `stiffness * |gradients @ adjustment - goals|²`, at most one for each arm and frame."""

    arms: Integers | int
    frames: Integers
    gradients: Floats
    """The (terms, equations, components) coefficients. A term on both arms has arm 0 and twice the components."""
    goals: Floats
    stiffness: Floats


class BandedSystem:
    """The normal equations that keep the arms' pose adjustments small and smooth, ordered by frame and then by arm."""

    def __init__(self, seconds: Floats, axes: Floats, components: int) -> None:
        """Prepares to smooth the adjustments, given the `seconds` from each frame to the next.

        They are smoothed in the torso's (frames, 3, 3) `axes`, so that they turn freely with the body.
        """
        self._shape = len(axes), 2, components
        self._axes = axes
        self._seconds = seconds
        self._smooth = np.tile((_FADE_TIME / self._seconds) ** 2, (2, 1))
        self._stiffest = self._smooth * _MAX_STIFFENING
        before, after = self._seconds[:-1], self._seconds[1:]
        rates = np.stack([1 / before, -1 / before - 1 / after, 1 / after])
        self._accelerations = rates * _EASING_TIME**2 * 2 / (before + after)

    def limit_speed(self, adjustments: Floats, fastest: float) -> None:
        """Increases the smoothing where an arm's pose adjustment changes too fast, so that it starts earlier."""
        excess = np.linalg.norm(np.diff(_rotated(adjustments, self._axes), axis=1), axis=-1) / (self._seconds * fastest)
        self._smooth = np.minimum(self._smooth * np.where(excess > 1, 1.2 * excess**2, 1), self._stiffest)

    def solve(self, terms: Iterable[Springs], previous: Floats, damping: Floats) -> Floats:
        """Solves for the arms' (2, frames, components) pose adjustments, minimising their size, roughness and `terms`.

        `damping` has the (2, frames) weights of their squared distances from `previous`.
        """
        components = self._shape[-1]
        bands = np.zeros((*self._shape, 4 * components + 1))  # LAPACK can use this layout without a copy.
        bands[..., :: 2 * components] = self._couplings()[:, :, None] * COSTS[:components, None]
        bands[..., 0] += damping.T[..., None]
        loads = (damping[..., None] * _rotated(previous, self._axes)).swapaxes(0, 1).ravel()
        rows = bands.reshape(loads.size, -1).T
        for arms, frames, in_world, goals, stiffness in terms:
            _, equations, width = in_world.shape
            by_arm = in_world.reshape(len(frames), equations * width // components, components)
            gradients = _rotated(by_arm, self._axes[frames, None]).reshape(in_world.shape)
            columns = ((2 * frames + arms) * components)[:, None] + np.arange(width)
            weighted = gradients * stiffness[:, None, None]
            loads[columns] += np.vecmat(goals, weighted)
            below, column = np.tril_indices(width)
            rows[below - column, columns[:, column]] += (weighted.mT @ gradients)[:, below, column]
        solution = solveh_banded(rows[: loads.size], loads, overwrite_ab=True, lower=True, check_finite=False)
        return _rotated(solution.reshape(self._shape).swapaxes(0, 1), self._axes.mT)

    def _couplings(self) -> Floats:
        """Returns the (frames, 2, 3) weights that couple each adjustment to itself and to the two that follow it."""
        couplings = np.zeros((*self._shape[:2], 3))
        couplings[..., 0] = 1
        couplings[:-1, :, 0] += self._smooth.T
        couplings[1:, :, 0] += self._smooth.T
        couplings[:-1, :, 1] = -self._smooth.T
        for later, earlier in zip(*np.tril_indices(3), strict=True):
            products = self._accelerations[later] * self._accelerations[earlier]
            couplings[earlier : earlier + len(products), :, later - earlier] += products[:, None]
        return couplings


def _rotated(adjustments: Floats, axes: Floats) -> Floats:
    """Returns adjustments, or gradients by them, with their shifts and tilts expressed in other axes."""
    result = adjustments.copy()
    for part in (SHIFT, TILT) if adjustments.shape[-1] > SHIFT.stop else (SHIFT,):
        result[..., part] = np.vecmat(adjustments[..., part], axes)
    return result
