"""Keeps the forearms out of the body, by constraints that swing the elbows and shift the wrists."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from scenec.arrays import Floats, Integers
from scenec.humanoid import unit_vectors
from scenec_plugins.retarget.adjustments import COSTS, HalfSpaces, forearm_gradients
from scenec_plugins.retarget.arms import Arms
from scenec_plugins.retarget.gaps import Collider, MeasuredGaps

# The upper and the lower half of a forearm are each tested at these fractions of the way from the elbow to the wrist.
_HALVES = np.linspace((0, 0.5), (0.45, 0.9), 6).T
_WEIGHT = 300.0
# Beyond these depths in metres, the body pushes each half no harder. An elbow cannot always be freed, and it must not
# then drag its hand away.
_SATURATION_DEPTHS = (0.003, 0.012)
_BEND_DAMPING = 0.5  # An arm counts as nearly straight below this tangent of half its bend.


class Forearms:
    """Computes the constraints on the arms' poses that keep the forearms out of the body."""

    def __init__(self, arms: Arms, radii: Floats, parts: Sequence[Collider]) -> None:
        """Prepares a capsule for each half of each forearm. `radii` has a row for each arm, in metres."""
        always = np.ones(arms.starts.shape[:2], bool)
        self._halves = [MeasuredGaps(_Axis(arms, fractions), parts, always, len(COSTS)) for fractions in _HALVES]
        self._radii = radii.T[..., None]

    def constraints(self, adjustments: Floats) -> Iterator[HalfSpaces]:
        """Yields the constraints that keep each half of each forearm out of the body, linearised at `adjustments`."""
        for half, radii, saturation in zip(self._halves, self._radii, _SATURATION_DEPTHS, strict=True):
            for gaps, gradients, offsets in half.at(adjustments):
                yield HalfSpaces(gradients, radii - offsets, _WEIGHT * saturation / (radii - gaps).clip(saturation))


class _Axis(NamedTuple):
    """Sample points along each forearm's bone, at which its distance from the body is measured."""

    arms: Arms
    fractions: Floats

    def points(self, arm: int, frames: Integers, adjustments: Floats) -> Floats:
        """Returns the positions of one forearm's points after adjustment."""
        _, elbows, wrists = self.arms.joints(arm, frames, adjustments)
        return np.asarray(elbows[:, None] + self.fractions[:, None] * (wrists - elbows)[:, None])

    def gradients(self, arm: int, frames: Integers, adjustments: Floats, chosen: Integers, normals: Floats) -> Floats:
        """Returns the gradient, with respect to the arm's adjustment, of each chosen point's motion along a normal."""
        shoulders, elbows, wrists = self.arms.joints(arm, frames, adjustments)
        fractions = self.fractions[chosen, None]
        along = unit_vectors(wrists - shoulders)
        middles = (shoulders + wrists) / 2
        outward = elbows - middles - along * np.vecdot(elbows - middles, along)[:, None]
        # The elbow moves half as far as the wrist, and moves outward as the arm bends. That second motion is damped,
        # because a tiny shift of the wrist would make the elbow of a nearly straight arm jump.
        halves = np.vecdot(wrists - middles, along)
        bending = halves / 2 / (np.vecdot(outward, outward) + (_BEND_DAMPING * halves) ** 2)
        by_elbow = normals / 2 - along * (bending * np.vecdot(outward, normals))[:, None]
        sweeps = (1 - fractions) * np.cross(along, outward)
        return forearm_gradients(fractions * normals + (1 - fractions) * by_elbow, np.vecdot(sweeps, normals))
