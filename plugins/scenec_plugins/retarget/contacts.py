"""Keeps the hands out of the body, and in contact with it where the source's hands touch it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol

import numpy as np

from scenec.arrays import Floats
from scenec.humanoid import Landmarks
from scenec_plugins.retarget.capsule_proxy import Capsule, Clearance
from scenec_plugins.retarget.wrists import HalfSpaces, falloff

# Distances in metres
_TOUCH_DISTANCE = 0.022  # A source joint this close to its capsule proxy is touching it.
_CONTACT_RANGE = (0.025, 0.09)  # The source's gap is fully kept below the first, and ignored above the second.
_SKIN_GAP = 0.002
_REMEASURE_DISTANCE = 0.0005  # A hand that has moved less than this is not measured again.
_OVERSHOOT = 1.15  # Normals are smoothed, so the path out along one is longer than the depth.
_BATCH_FRAMES = 1024


class Collider(Protocol):
    """A part of a body, such as the head, that the hands must not enter."""

    def clearance(self, points: Floats, frames: np.ndarray) -> Clearance:
        """Returns the clearance of a hand, given as (frames, points, 3) in metres, in the frames with these indices."""


class Contacts:
    """Computes constraints on the wrists from the distances between the hands and the body.

    `hands` contains points on each hand relative to its wrist, as (frames, points, 3) in metres.
    """

    def __init__(
        self,
        source: Landmarks,
        source_parts: Mapping[str, Capsule],
        parts: Mapping[str, Collider],
        hands: Sequence[Floats],
        *,
        has_skin: bool,
    ) -> None:
        self._parts = parts
        self._hands = hands
        shape = source.wrists.shape[:2]
        self._measured_at = np.full((*shape, 3), np.inf)
        self._clearances = {name: Clearance(np.full(shape, np.inf), np.zeros((*shape, 3))) for name in parts}
        self._goals = {}
        extremities = source.extremities
        for name in parts:
            gaps, normals = _hand_clearances(source_parts[name], extremities)
            weights = falloff(gaps, _CONTACT_RANGE)
            if name == "torso":  # An arm that hangs beside the torso is not an intended contact.
                weights *= (2 * np.vecdot(normals, source_parts[name].axes[..., 2])).clip(0, 1)
            if has_skin:
                self._goals[name] = np.full(shape, _SKIN_GAP), _SKIN_GAP + (gaps - _TOUCH_DISTANCE).clip(0), weights
            else:  # Both capsule proxies are estimates, so the target may penetrate as far as the source does.
                self._goals[name] = gaps.clip(max=0) - _TOUCH_DISTANCE / 3, gaps, weights * (name == "torso")

    def constraints(self, wrists: Floats) -> Iterator[HalfSpaces]:
        """Yields a half-space constraint for each body part, linearised at the (2, frames, 3) positions `wrists`."""
        self._measure(wrists)
        for name, (gaps, normals) in self._clearances.items():
            min_gap, wanted, weights = self._goals[name]
            is_near = np.isfinite(gaps)
            gaps = np.where(is_near, gaps, 1)
            measured = np.vecdot(normals, self._measured_at)
            shortfall = min_gap - gaps
            yield HalfSpaces(
                normals.copy(),
                measured + np.maximum(shortfall, shortfall * _OVERSHOOT),
                measured + wanted - gaps,
                weights * is_near,
            )

    def _measure(self, wrists: Floats) -> None:
        """Updates the clearances in the frames where a wrist has moved since it was last measured."""
        for hand, points in enumerate(self._hands):
            moved = np.flatnonzero(np.abs(wrists[hand] - self._measured_at[hand]).max(axis=1) > _REMEASURE_DISTANCE)
            self._measured_at[hand, moved] = wrists[hand, moved]
            for frames in batches(moved):
                placed = points[frames] + wrists[hand, frames, None]
                for name, part in self._parts.items():
                    clearance = part.clearance(placed, frames)
                    self._clearances[name].gaps[hand, frames] = clearance.gaps
                    self._clearances[name].normals[hand, frames] = clearance.normals


def _hand_clearances(part: Capsule, hands: Floats) -> Clearance:
    frames = np.arange(hands.shape[1])
    return Clearance(*map(np.stack, zip(*(part.clearance(hand, frames) for hand in hands), strict=True)))


def batches(frames: np.ndarray) -> Iterator[np.ndarray]:
    """Splits frame indices into batches, to limit memory."""
    return (frames[start : start + _BATCH_FRAMES] for start in range(0, len(frames), _BATCH_FRAMES))
