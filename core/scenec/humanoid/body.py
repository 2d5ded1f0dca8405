"""A humanoid skeleton in its rest pose: the role of each joint, its size and the direction that it faces."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property
from itertools import islice
from typing import Self

import numpy as np

from scenec.arrays import Floats
from scenec.errors import InputError, UsageError, quoted
from scenec.humanoid.bind_pose import in_bind_pose
from scenec.humanoid.matching import find_roles
from scenec.humanoid.names import FINGERS, SIDES, normalized_name
from scenec.humanoid.tree import JointTree
from scenec.humanoid.vectors import rotation_from_axes, unit_vectors
from scenec.scene import Motion, Poses, Scene
from scenec.spatial import rotation
from scenec.spatial.rotation import NO_ROTATION

_TYPICAL_ARM_METRES = 0.6
_PLAUSIBLE_ARM_METRES = (0.15, 1.5)
_NEARLY_AN_AXIS = 0.9  # The cosine above which a direction is snapped to a coordinate axis
_PARALLEL = 0.9998  # The cosine above which two directions count as parallel
_CAS_TORSO = ("SPI1", "SPI2", "SPI3", "NEC1", "HEAD")


def find_joint(motion: Motion, name: str, *, label: str) -> int:
    """Returns the index of the joint with a given name.

    If no name matches exactly, letter case, punctuation and rig prefixes are ignored. If there is still no match, it
    raises a `UsageError` that refers to the skeleton as `label`.
    """
    found = [row for row, candidate in enumerate(motion.names) if candidate == name]
    found = found or [
        row
        for row, candidate in enumerate(motion.names)
        if normalized_name(candidate) == normalized_name(name) and normalized_name(candidate)
    ]
    if not found:
        spellings = {candidate.lower(): candidate for candidate in motion.names if candidate}
        near = get_close_matches(name.lower(), spellings, 1, 0.6)
        hint = f"; did you mean {spellings[near[0]]!r}?" if near else ""
        raise UsageError(f"{label} has no bone {quoted(name)}{hint}")
    return found[0]


class Body(JointTree):
    """A humanoid skeleton in its rest pose, with a role for each recognised bone.

    Joints are identified by their indices in the `Motion`. Methods that need an arm raise `InputError` if it was not
    found.
    """

    def __init__(self, rest: Motion, label: str, given: Mapping[str, int] | None = None) -> None:
        """Matches the bones of a skeleton to roles.

        Args:
            rest: The skeleton in its rest pose, as one frame.
            label: What error messages call the skeleton, such as "the source".
            given: Joint indices by role, for bones that have no standard name.
        """
        super().__init__(rest.parents)
        self.roles = find_roles(rest, self, given or {})
        """The joint index for each role that was found, such as "left hand"."""
        self.finger_pads: dict[int, Floats] = {}
        """The centre of each finger's pad, by the finger's last bone and in its frame. Empty until it is measured."""
        self.eye_offset: Floats | None = None
        """The point between the eyes, in the head's frame. None until it is measured."""
        self.is_cas = _has_cas_axes(rest)
        """Whether the skeleton has the bone names and axes of a CAS signing avatar."""
        self.rest = _straighten_torso(rest) if self.is_cas else rest
        self._label = label

    def with_measurements(self, finger_pads: Mapping[int, Floats], eye_offset: Floats | None) -> Self:
        """Returns a copy of this body with the finger pads and the eye position that were measured on its meshes."""
        body = copy(self)
        body.finger_pads = dict(finger_pads)
        body.eye_offset = eye_offset
        return body

    @property
    def is_standing(self) -> bool:
        """Whether the rest pose is a standing body. In many BVH files, all bones point the same way at rest."""
        left, right = (self.rest_positions[self.arm(side)[0]] for side in SIDES)
        up = (left + right) / 2 - self.rest_positions[self.spine[0]]
        thighs = [(self.roles.get(f"{side} thigh"), self.roles.get(f"{side} shin")) for side in SIDES]
        legs = [self.rest_positions[b] - self.rest_positions[a] for a, b in thighs if a is not None and b is not None]
        return bool(np.linalg.norm(left - right) > 0.2 * self.arm_length) and all(leg @ up <= 0 for leg in legs)

    def leg(self, side: str) -> tuple[int, int, int] | None:
        """Returns the hip, knee and ankle joints of one side, or None if that leg is incomplete."""
        hip, knee, ankle = (self.roles.get(f"{side} {part}", -1) for part in ("thigh", "shin", "foot"))
        is_whole = min(hip, knee, ankle) >= 0 and knee in self.path_up(ankle)[1:] and hip in self.path_up(knee)[1:]
        return (hip, knee, ankle) if is_whole and self.length(hip, knee) and self.length(knee, ankle) else None

    def has_same_skeleton(self, other: "Body") -> bool:
        """Returns whether another body has the same joints, roles and rest pose."""
        return (
            (self.rest.names, self.parents, self.roles) == (other.rest.names, other.parents, other.roles)
            and np.allclose(self.rest_positions, other.rest_positions, rtol=0, atol=1e-6 * self.arm_length)
            and bool(rotation.distance(self.rest_rotations, other.rest_rotations).max() < 1e-6)
        )

    def has_arm(self, side: str) -> bool:
        """Returns whether the `left` or `right` hand was found."""
        return f"{side} hand" in self.roles

    def arm(self, side: str) -> tuple[int, int, int]:
        """Returns the shoulder, elbow and wrist joints of one side. The wrist's ancestors replace unmatched joints."""
        if not self.has_arm(side):
            raise InputError(f"no bone of {self._label} was recognised as the {side} hand; name it in `bones`")
        joints = [self.roles[f"{side} hand"]]
        for part in ("forearm", "upper arm"):
            above = self.path_up(joints[0])[1:]
            if not above:
                raise InputError(f"the {side} hand of {self._label} has no forearm and upper arm above it")
            named = self.roles.get(f"{side} {part}")
            joints.insert(0, named if named in above else above[0])
        if not np.linalg.norm(np.diff(self.rest_positions[joints], axis=0), axis=1).all():
            raise InputError(f"a bone in the {side} arm of {self._label} has zero length")
        return joints[0], joints[1], joints[2]

    @cached_property
    def rest_positions(self) -> Floats:
        """The world position of each joint in the rest pose, as a (joints, 3) array."""
        return self.rest.world.positions[:, 0]

    @cached_property
    def rest_rotations(self) -> Floats:
        """The world rotation of each joint in the rest pose, as a (joints, 4) array."""
        return self.rest.world.rotations[:, 0]

    @cached_property
    def chest(self) -> int:
        """The nearest common ancestor of the two arms."""
        if not set(self.arm("left")).isdisjoint(self.arm("right")):
            raise InputError(f"the two arms of {self._label} have a bone in common; check `bones`")
        left, right = (self.path_up(self.arm(side)[0])[1:] for side in SIDES)
        if (found := next((row for row in left if row in right), None)) is None:
            raise InputError(f"the two arms of {self._label} have no common ancestor bone")
        return found

    @cached_property
    def spine(self) -> list[int]:
        """The joints from the hips up to the chest, including both."""
        path = [row for row in self.path_up(self.chest) if self.rest.is_bone[row]]
        thigh = self.path_up(self.roles["left thigh"]) if "left thigh" in self.roles else []
        hips = self.roles["hips"] if self.roles.get("hips") in path else next((r for r in path if r in thigh), path[-1])
        return path[path.index(hips) :: -1]

    @cached_property
    def neck(self) -> list[int]:
        """The joints above the chest, up to and including the head. Empty if there is no head."""
        path = self.path_up(self.roles["head"]) if "head" in self.roles else []
        return path[: path.index(self.chest)][::-1] if self.chest in path else []

    def clavicle(self, side: str) -> int | None:
        """Returns the bone between the chest and the upper arm of one side, or None if there is none."""
        parent = self.parents[self.arm(side)[0]]
        return parent if parent != self.chest else None

    def finger(self, side: str, name: str) -> list[int]:
        """Returns the joints of a finger from its base: up to three and the tip. Empty if the finger is missing."""
        chain = [self.roles[f"{side} {name}"]] if f"{side} {name}" in self.roles else []
        while 0 < len(chain) < 4 and self.children[chain[-1]]:
            # An attachment point for a prop may be a child too, but it has no descendants.
            children = self.children[chain[-1]]
            chain.append(max(children, key=lambda child: (len(self.subtree(child)), self.length(chain[-1], child))))
        return chain[:-1] if len(chain) > 1 and self.length(*chain[-2:]) < 1e-4 * self.arm_length else chain

    def phalanx(self, finger: list[int], number: int) -> Floats:
        """Returns the vector along one bone of a finger, in that bone's frame.

        Args:
            finger: The joints of the finger, from `Body.finger`.
            number: The index of the bone in the finger. A bone with no joint at its end continues the previous bone.
        """
        row = finger[number]
        if number + 1 < len(finger):
            return self.to_joint_frame(row, self.rest_positions[finger[number + 1]] - self.rest_positions[row])
        parent = self.parents[row]
        return 0.8 * self.to_joint_frame(
            parent if number else row, self.rest_positions[row] - self.rest_positions[parent]
        )

    def fingertip(self, finger: list[int]) -> Floats:
        """Returns the position of a finger's tip in the frame of its last bone.

        If the fleshy pad of the finger was located on a character's mesh, that point is returned.
        """
        last = len(finger[:3]) - 1
        return self.finger_pads[finger[last]] if finger[last] in self.finger_pads else self.phalanx(finger, last)

    def length(self, first: int, second: int) -> float:
        """Returns the distance between two joints in the rest pose, in the skeleton's unit."""
        return float(np.linalg.norm(self.rest_positions[first] - self.rest_positions[second]))

    @cached_property
    def arm_length(self) -> float:
        """The length of the upper arm plus the forearm, averaged over both arms, in the skeleton's unit."""
        arms = [self.arm(side) for side in SIDES if self.has_arm(side)] or [self.arm(SIDES[0])]
        return float(np.mean([self.length(a, b) + self.length(b, c) for a, b, c in arms]))

    def metres_per_unit(self, assumed_arm: float = _TYPICAL_ARM_METRES) -> float:
        """Returns the length of the skeleton's unit in metres.

        If the arm's length is implausible in metres, as in many BVH files, the arm is assumed to be `assumed_arm`
        metres long.
        """
        return (
            1.0
            if _PLAUSIBLE_ARM_METRES[0] < self.arm_length < _PLAUSIBLE_ARM_METRES[1]
            else assumed_arm / self.arm_length
        )

    @cached_property
    def facing(self) -> Floats:
        """The rotation that maps X, Y and Z to the body's left, up and forward directions in the rest pose."""
        left, right = (self.rest_positions[self.arm(side)[0]] for side in SIDES)
        up = (left + right) / 2 - self.rest_positions[self.spine[0]]
        # Skewed shoulders are only a pose, unless the hips are skewed equally. Then the whole body is rotated.
        thighs = [self.roles[f"{side} thigh"] for side in SIDES if f"{side} thigh" in self.roles]
        across = unit_vectors(left - right)
        hips_agree = len(thighs) == 2 and unit_vectors(np.subtract(*self.rest_positions[thighs])) @ across > _PARALLEL
        return rotation_from_axes(
            across if hips_agree and np.abs(across).max() < _PARALLEL else _snap_to_axis(across),
            _snap_to_axis(up if np.linalg.norm(up) > 0.2 * self.arm_length else np.array([0, 1.0, 0])),
        )

    def world_direction(self, axis: tuple[float, float, float]) -> Floats:
        """Converts a direction in the body's axes, such as (0, 0, 1) for forward, to world axes in the rest pose."""
        return rotation.rotate(self.facing, axis)

    def to_joint_frame(self, row: int, vector: Floats) -> Floats:
        """Converts a vector from world axes in the rest pose to the frame of a joint."""
        return rotation.rotate(rotation.invert(self.rest_rotations[row]), vector)

    def body_axes(self, row: int, world: Poses) -> Floats:
        """Returns the body's left, up and forward axes as they move with one bone, as (frames, 4) rotations."""
        return rotation.multiply(
            world.rotations[row], rotation.multiply(rotation.invert(self.rest_rotations[row]), self.facing)
        )

    def elbow_axis(self, side: str) -> Floats:
        """Returns the world axis of an elbow in the rest pose. A straight arm is assumed to bend forward."""
        upper, lower = unit_vectors(np.diff(self.rest_positions[list(self.arm(side))], axis=0))
        candidates = (
            np.cross(upper, other)
            for other in (lower, self.world_direction((0, 0, 1)), self.world_direction((0, 1, 0)))
        )
        return unit_vectors(next(axis for axis in candidates if np.linalg.norm(axis) > 0.5))

    def hand_frame(self, side: str, fingers: list[str]) -> Floats:
        """Returns the orientation of a hand in the rest pose, estimated from the knuckles of the named fingers.

        X points along the hand, and Y points across it toward the thumb.
        """
        _, elbow, wrist = self.arm(side)
        knuckles = self.rest_positions[[self.roles[f"{side} {name}"] for name in fingers]] - self.rest_positions[wrist]
        along = knuckles[[0, -1]].mean(axis=0) if fingers else self.rest_positions[wrist] - self.rest_positions[elbow]
        candidates = [unit_vectors(knuckles[0] - knuckles[-1])] if len(fingers) > 1 else []
        # In a rest pose, the palms face down or inward.
        candidates += self.world_direction((0, 0, 1)), self.world_direction((0, 1, 0))
        return rotation_from_axes(
            along, next(axis for axis in candidates if np.linalg.norm(np.cross(unit_vectors(along), axis)) > 0.5)
        )

    def finger_names(self, side: str) -> list[str]:
        """Returns the names of the fingers that one hand has, excluding the thumb."""
        return [name for name in islice(FINGERS, 1, None) if f"{side} {name}" in self.roles]


def standing_body(
    scene: Scene, label: str, given: Mapping[str, int] | None = None, *, rest: Motion | None = None
) -> Body:
    """Returns the humanoid in a scene, in a standing rest pose.

    A character that was saved in another pose gets its skin's bind pose. If a skeleton still does not stand upright,
    its first frame is used.

    Args:
        scene: A scene with one skeleton.
        label: What error messages call the skeleton, such as "the source".
        given: Joint indices by role, which override the automatic matching.
        rest: `Motion.of(scene)`, if the caller already has it.
    """
    body = Body(rest or Motion.of(scene), label, given)
    legs = [leg for side in SIDES if (leg := body.leg(side))]
    if len(legs) == len(SIDES) and not body.is_cas:
        ends = [body.chest, *(body.roles[role] for role in ("head", "left toes", "right toes") if role in body.roles)]
        if (bound := in_bind_pose(scene, body.rest, legs, ends)) is not body.rest:
            body = Body(bound, label, given)
    if body.is_standing:
        return body
    motion = Motion.of(scene, next(iter(scene.clips), None))
    first_pose = Poses(*(part[:, :1] for part in motion.local))
    return Body(replace(motion, times=motion.times[:1], local=first_pose), label, given)


def _has_cas_axes(rest: Motion) -> bool:
    """Returns whether a skeleton has CAS bone names, and bones that point along their own X axes as in CAS.

    A skeleton that was converted to BVH keeps the names but loses the axes.
    """
    offsets = dict(zip(rest.names, rest.local.positions[:, 0], strict=True))
    bones = [
        offsets.get(name) for name in ("SPI2", "LLRA", "LWRI", "RLRA", "RWRI") if name[0] != "S" or name in offsets
    ]
    return all(offset is not None and unit_vectors(offset)[0] > _NEARLY_AN_AXIS for offset in bones)


def _straighten_torso(rest: Motion) -> Motion:
    """Returns the pose of a skeleton from a CAS sign-language file, with the rotations of its torso bones removed.

    A CAS file has no rest pose, and the signer may nod or lean in the first frame.
    """
    rotations = rest.local.rotations.copy()
    rotations[[row for row, name in enumerate(rest.names) if name in _CAS_TORSO]] = NO_ROTATION
    return rest.with_local(rest.local._replace(rotations=rotations))


def _snap_to_axis(vector: Floats) -> Floats:
    """Returns a vector's direction, snapped to a coordinate axis if it is close to one."""
    vector = unit_vectors(vector)
    axis = int(np.abs(vector).argmax())
    return np.asarray(np.eye(3)[axis] * np.sign(vector[axis]) if abs(vector[axis]) > _NEARLY_AN_AXIS else vector)
