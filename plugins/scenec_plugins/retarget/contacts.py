"""Keeps the hands out of the body, and in contact with it where the source's hands touch it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from scenec.arrays import Floats, Integers
from scenec.humanoid import Landmarks
from scenec_plugins.retarget.adjustments import SHIFT, HalfSpaces, hand_gradients, tilted
from scenec_plugins.retarget.capsule_proxy import Capsule, Clearance
from scenec_plugins.retarget.gaps import Collider, LinearGaps, MeasuredGaps
from scenec_plugins.retarget.wrists import CONSTRAINT_WEIGHT, TOUCH_WEIGHT, falloff

# Distances in metres
_TOUCH_DISTANCE = 0.022  # A source joint this close to its capsule proxy is touching it.
_CONTACT_RANGE = (0.025, 0.09)  # The source's gap is fully kept below the first, and ignored above the second.
_SKIN_GAP = 0.002
_OVERSHOOT = 1.15  # Normals are smoothed, so the path out along one is longer than the depth.


class Hands(NamedTuple):
    """A probe of points on each hand. Lengths are in metres."""

    offsets: Sequence[Floats]
    """The (frames, points, 3) offsets from each wrist."""
    starts: Floats
    """The (2, frames, 3) positions of the wrists before adjustment."""

    def points(self, arm: int, frames: Integers, adjustments: Floats) -> Floats:
        """Returns the positions of one hand's points after adjustment."""
        wrists = self.starts[arm, frames] + adjustments[:, SHIFT]
        return np.asarray(tilted(adjustments, self.offsets[arm][frames]) + wrists[:, None])

    def gradients(self, arm: int, frames: Integers, adjustments: Floats, chosen: Integers, normals: Floats) -> Floats:
        """Returns the gradient, with respect to the arm's adjustment, of each chosen point's motion along a normal."""
        offsets = tilted(adjustments, self.offsets[arm][frames, chosen, None])[:, 0]
        return hand_gradients(offsets, normals, adjustments.shape[-1])


class Contacts:
    """Computes the constraints that keep the hands out of the body, and touching it where the source's hands do."""

    def __init__(
        self,
        source: Landmarks,
        source_parts: Mapping[str, Capsule],
        parts: Mapping[str, Collider],
        face: Collider | None,
        hands: Hands,
        components: int,
    ) -> None:
        """Prepares to measure the hands against the `head` and `torso` colliders. `face` is None without a skin."""
        head, torso = (_hand_clearances(source_parts[name], source.extremities) for name in ("head", "torso"))
        self._at_head = falloff(head.gaps, _CONTACT_RANGE)
        # An arm that hangs beside the torso is not an intended contact.
        is_in_front = (2 * np.vecdot(torso.normals, source_parts["torso"].axes[..., 2])).clip(0, 1)
        self._at_torso = falloff(torso.gaps, _CONTACT_RANGE) * is_in_front
        self._wanted = np.stack([head.gaps, torso.gaps])
        self._body = MeasuredGaps(hands, [parts["head"], parts["torso"]], np.ones(head.gaps.shape, bool), components)
        self._face = MeasuredGaps(hands, [face], self._at_head > 0, components) if face else None
        if face:
            self._at_torso *= 1 - self._at_head  # The heel of a hand that is at the face must not cling to the chest.
            self._least = np.full_like(self._wanted, _SKIN_GAP)
            self._wanted = _SKIN_GAP + (self._wanted - _TOUCH_DISTANCE).clip(0)
        else:  # Both capsule proxies are estimates, so the target may penetrate as far as the source does.
            self._least = self._wanted.clip(max=0) - _TOUCH_DISTANCE / 3

    def constraints(self, adjustments: Floats) -> Iterator[HalfSpaces]:
        """Yields the constraints between the hands and the head, torso and face, linearised at `adjustments`."""
        head, torso = self._body.at(adjustments)
        yield _keep_out(head, self._least[0])
        yield _attract(_keep_out(torso, self._least[1]), self._wanted[1] - torso.offsets, self._at_torso)
        for _, gradients, offsets in self._face.at(adjustments) if self._face else ():
            yield _attract(HalfSpaces(gradients, -offsets, 0.0), self._wanted[0] - offsets, self._at_head)


def _keep_out(measured: LinearGaps, least: Floats) -> HalfSpaces:
    overshoot = (_OVERSHOOT - 1) * (least - measured.gaps).clip(0)
    return HalfSpaces(measured.gradients, least + overshoot - measured.offsets, CONSTRAINT_WEIGHT)


def _attract(constraint: HalfSpaces, wanted: Floats, weights: Floats) -> HalfSpaces:
    return constraint._replace(wanted=wanted, attraction=TOUCH_WEIGHT * weights)


def _hand_clearances(part: Capsule, hands: Floats) -> Clearance:
    frames = np.arange(hands.shape[1])
    return Clearance(*map(np.stack, zip(*(part.clearance(hand, frames) for hand in hands), strict=True)))
