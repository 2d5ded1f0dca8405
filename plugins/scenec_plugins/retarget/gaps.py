"""Measures the gaps between parts of a body and points on the arms, and linearises them in the adjustments."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from scenec.arrays import Floats, Integers
from scenec_plugins.retarget.capsule_proxy import Clearance

_REMEASURE_DISTANCE = 0.0005  # An arm that has moved less than this many metres is not measured again.
_BATCH_FRAMES = 1024


class Collider(Protocol):
    """A part of a body, such as the head, that the arms must not enter."""

    def clearance(self, points: Floats, frames: np.ndarray) -> Clearance:
        """Returns the clearance of (frames, points, 3) positions in metres, in the frames with these indices."""


class Probe(Protocol):
    """Sample points on each arm, at which its distance from the body is measured.

    The methods take the index of an arm, some frame indices, and the arm's pose adjustment in each of those frames.
    """

    def points(self, arm: int, frames: Integers, adjustments: Floats) -> Floats:
        """Returns the (frames, points, 3) positions in metres."""

    def gradients(self, arm: int, frames: Integers, adjustments: Floats, chosen: Integers, normals: Floats) -> Floats:
        """Returns the gradient, with respect to the adjustment, of each frame's chosen point along a normal."""


class LinearGaps(NamedTuple):
    """The distance from each arm to one body part in each frame, linearised as `offsets + gradients · adjustment`."""

    gaps: Floats
    gradients: Floats
    offsets: Floats


class MeasuredGaps:
    """The distances from sample points on the arms to body parts. A distant part counts as 1 m, with no gradient."""

    def __init__(self, probe: Probe, parts: Sequence[Collider], is_needed: np.ndarray, components: int) -> None:
        """Prepares to measure each arm in the frames that the (2, frames) mask `is_needed` selects."""
        self._probe = probe
        self._parts = parts
        self._measured_at = np.where(is_needed[..., None], np.inf, np.zeros(components))
        self._is_needed = is_needed
        self._gaps = np.ones((len(parts), *is_needed.shape))
        self._gradients = np.zeros((len(parts), *is_needed.shape, components))

    def at(self, adjustments: Floats) -> Iterator[LinearGaps]:
        """Yields the arms' distances to each body part, linearised at the (2, frames, components) pose adjustments."""
        has_moved = self._is_needed & (np.abs(adjustments - self._measured_at).max(axis=-1) > _REMEASURE_DISTANCE)
        self._measured_at[has_moved] = adjustments[has_moved]
        for arm, moved in enumerate(map(np.flatnonzero, has_moved)):
            for start in range(0, len(moved), _BATCH_FRAMES):
                self._measure(arm, moved[start : start + _BATCH_FRAMES])
        for gaps, gradients in zip(self._gaps, self._gradients, strict=True):
            yield LinearGaps(gaps.copy(), gradients.copy(), gaps - np.vecdot(gradients, self._measured_at))

    def _measure(self, arm: int, frames: Integers) -> None:
        adjustments = self._measured_at[arm, frames]
        points = self._probe.points(arm, frames, adjustments)
        for part, gaps, gradients in zip(self._parts, self._gaps[:, arm], self._gradients[:, arm], strict=True):
            clearance = part.clearance(points, frames)
            near = np.flatnonzero(clearance.gaps < 1)
            gaps[frames], gradients[frames] = clearance.gaps.clip(max=1), 0
            gradients[frames[near]] = self._probe.gradients(
                arm, frames[near], adjustments[near], clearance.nearest[near], clearance.normals[near]
            )
