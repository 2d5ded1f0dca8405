"""Solves for the adjustments of both arms over a whole clip, by linear least squares.

Each term couples only neighbouring frames, so the system is banded and the time is linear in the clip's length.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.linalg import solveh_banded

from scenec.arrays import Floats, Integers
from scenec_plugins.retarget.adjustments import COSTS

_FADE_TIME = 0.12  # The time over which an adjustment fades, in seconds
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

    def __init__(self, times: Floats, components: int) -> None:
        self._shape = len(times), 2, components
        self._seconds = np.diff(times).clip(1e-3)
        self._smooth = np.tile((_FADE_TIME / self._seconds) ** 2, (2, 1))
        self._stiffest = self._smooth * _MAX_STIFFENING

    def limit_speed(self, adjustments: Floats, fastest: float) -> None:
        """Increases the smoothing where an arm's pose adjustment changes too fast, so that it starts earlier."""
        excess = np.linalg.norm(np.diff(adjustments, axis=1), axis=-1) / (self._seconds * fastest)
        self._smooth = np.minimum(self._smooth * np.where(excess > 1, 1.2 * excess**2, 1), self._stiffest)

    def solve(self, terms: Iterable[Springs], previous: Floats, damping: Floats) -> Floats:
        """Solves for the arms' (2, frames, components) pose adjustments, minimising their size, roughness and `terms`.

        `damping` has the (2, frames) weights of their squared distances from `previous`.
        """
        components = self._shape[-1]
        bands = np.zeros((2 * components + 1, *self._shape))
        smooth = self._smooth.T[..., None] * COSTS[:components]
        bands[0] = COSTS[:components] + damping.T[..., None]
        bands[0, :-1] += smooth
        bands[0, 1:] += smooth
        bands[-1, :-1] = -smooth
        loads = (damping[..., None] * previous).swapaxes(0, 1).ravel()
        rows = bands.reshape(len(bands), -1)
        for arms, frames, gradients, goals, stiffness in terms:
            width = gradients.shape[-1]
            columns = ((2 * frames + arms) * components)[:, None] + np.arange(width)
            weighted = gradients * stiffness[:, None, None]
            loads[columns] += np.vecmat(goals, weighted)
            below, column = np.tril_indices(width)
            rows[below - column, columns[:, column]] += (weighted.mT @ gradients)[:, below, column]
        solution = solveh_banded(rows[: loads.size], loads, overwrite_ab=True, lower=True, check_finite=False)
        return np.asarray(solution.reshape(self._shape).swapaxes(0, 1))
