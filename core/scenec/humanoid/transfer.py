"""Transfers rotations between humanoids that have different bone axes and rest poses."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import pairwise

import numpy as np

from scenec.arrays import Floats
from scenec.humanoid.body import Body
from scenec.humanoid.ik import bend_axis, plane_normals
from scenec.humanoid.names import FINGERS, SIDES
from scenec.humanoid.vectors import rotation_from_axes
from scenec.scene import Motion, Poses
from scenec.spatial import rotation
from scenec.spatial.rotation import NO_ROTATION

_WIDE_STANCE = np.radians(14)

_RotationRule = Callable[[Floats], Floats]
"""Maps the world rotations that a joint inherits from its parent to the world rotations that it should have."""


class RotationTransfer:
    """Rotates each bone of a target to point as the source's does, regardless of bone axes and rest poses.

    The attribute `world` contains the source's world poses, rotated by `alignment` to face the same way as the target.
    """

    def __init__(self, source: Body, motion: Motion, target: Body, pairs: Mapping[int, int]) -> None:
        """Prepares to transfer `motion` from the body `source` to the body `target`.

        `pairs` maps additional target joints, which have no role, to the source joints that they follow.
        """
        self._source = source
        self._target = target
        self._times = motion.times
        self.alignment = rotation.multiply(target.facing, rotation.invert(source.facing))
        self.world = motion.world
        if rotation.distance(self.alignment, NO_ROTATION) > 1e-12:
            positions, rotations = motion.world
            self.world = Poses(rotation.rotate(self.alignment, positions), rotation.multiply(self.alignment, rotations))
        self.both_cas = source.is_cas and target.is_cas
        self._rules: dict[int, _RotationRule] = {}
        self._transfer_from_rest(pairs)
        self._transfer_torso()
        for side in SIDES:
            self._transfer_arm(side)
            self._transfer_hand(side)
            self._transfer_leg(side)

    def motion(self) -> Motion:
        """Returns the target skeleton's motion. Only rotations are transferred, so the hips stay where they rest."""
        rest = self._target.rest
        local = Poses(*(part.repeat(len(self._times), axis=1) for part in rest.local))
        worlds: dict[int, Floats] = {-1: np.array(NO_ROTATION)}
        for row in sorted({ancestor for driven in self._rules for ancestor in self._target.path_up(driven)}):
            ancestor = worlds[rest.parents[row]]
            worlds[row] = rotation.multiply(ancestor, rest.local.rotations[row])
            if rule := self._rules.get(row):
                worlds[row] = rule(worlds[row])
                local.rotations[row] = rotation.multiply(rotation.invert(ancestor), worlds[row])
        return Motion(rest.nodes, rest.parents, rest.is_bone, self._times, local, rest.scales)

    def _set_world_rotation(self, row: int, worlds: Floats) -> None:
        """Sets the world rotations of a target joint, regardless of its parent."""
        self._rules[row] = lambda _: worlds

    def _align_frames(self, row: int, target_frame: Floats, joint: int, source_frame: Floats) -> None:
        """Rotates a target joint so that a set of axes fixed to it stays aligned with a set fixed to a source joint.

        Each frame is given in the world axes of its own body's rest pose.
        """
        into_source = rotation.multiply(rotation.invert(self._source.rest_rotations[joint]), source_frame)
        out_of_target = rotation.multiply(rotation.invert(target_frame), self._target.rest_rotations[row])
        self._set_world_rotation(
            row, rotation.multiply(self.world.rotations[joint], rotation.multiply(into_source, out_of_target))
        )

    def _aim(self, row: int, child: int, wanted: Floats) -> None:
        """Points a target bone along the directions `wanted`, by the smallest rotation from its inherited pose."""
        bone = self._target.to_joint_frame(row, self._target.rest_positions[child] - self._target.rest_positions[row])
        self._rules[row] = partial(_aim_bone, bone, wanted)

    def _transfer_from_rest(self, pairs: Mapping[int, int]) -> None:
        """Gives each paired target joint the same change from the rest pose as its source joint has."""
        for row, joint in pairs.items():
            self._align_frames(row, self._target.facing, joint, self._source.facing)

    def _transfer_torso(self) -> None:
        """Transfers the spine, neck, eyes and legs as changes from the rest pose, which is upright in all rigs."""
        source = self._source
        target = self._target
        parts = [f"{side} {part}" for side in SIDES for part in ("eye", "thigh", "shin", "foot", "toes")]
        pairs = {
            target.roles[part]: source.roles[part] for part in parts if part in source.roles and part in target.roles
        }
        for target_chain, source_chain in ((target.spine, source.spine), (target.neck, source.neck)):
            indices = np.rint(np.linspace(len(source_chain) - 1, 0, len(target_chain))).astype(int)
            pairs |= {
                row: source_chain[index] for row, index in zip(target_chain[::-1], indices, strict=True) if source_chain
            }
        self._transfer_from_rest(pairs)
        if self.both_cas:
            for eye in (f"{side} eye" for side in SIDES):
                if target.roles.get(eye) in pairs:
                    self._set_world_rotation(target.roles[eye], self.world.rotations[source.roles[eye]])

    def _transfer_leg(self, side: str) -> None:
        """Points a leg's bones along the source's.

        A change from rest is not enough, as some rigs rest with legs apart.
        """
        source = self._source
        target = self._target
        source_leg = source.leg(side)
        target_leg = target.leg(side)
        if self.both_cas or not source_leg or not target_leg:
            return
        for role in (f"{side} foot", f"{side} toes"):
            if role in source.roles and role in target.roles:
                self._align_frames(
                    target.roles[role],
                    _foot_axes(target, target_leg),
                    source.roles[role],
                    _foot_axes(source, source_leg),
                )
        for (row, child), wanted in zip(
            pairwise(target_leg), np.diff(self.world.positions[list(source_leg)], axis=0), strict=True
        ):
            bone = target.to_joint_frame(row, target.rest_positions[child] - target.rest_positions[row])
            self._set_world_rotation(row, _aim_bone(bone, wanted, self._rules[row](np.array(NO_ROTATION))))

    def _transfer_arm(self, side: str) -> None:
        """Points an arm's bones along the source's, with the elbow bending in the same plane."""
        source = self._source
        target = self._target
        positions = self.world.positions
        arm = source.arm(side)
        shoulder, elbow, wrist = target.arm(side)
        self._transfer_clavicle(side)
        upper, lower = np.diff(positions[list(arm)], axis=0)
        if self.both_cas:  # CAS avatars have the same arm axes, and twist the forearm in the same way.
            for row, child, joint, wanted in ((shoulder, elbow, arm[0], upper), (elbow, wrist, arm[1], lower)):
                bone = target.to_joint_frame(row, target.rest_positions[child] - target.rest_positions[row])
                self._set_world_rotation(row, _aim_bone(bone, wanted, self.world.rotations[joint]))
            return
        normals = plane_normals(
            self.world, arm, bend_axis(self.world, arm, source.to_joint_frame(arm[0], source.elbow_axis(side)))
        )
        at_rest = rotation_from_axes(
            target.rest_positions[elbow] - target.rest_positions[shoulder], target.elbow_axis(side)
        )
        from_rest = rotation.multiply(rotation.invert(at_rest), target.rest_rotations[shoulder])
        self._set_world_rotation(shoulder, rotation.multiply(rotation_from_axes(upper, normals), from_rest))
        self._aim(elbow, wrist, lower)

    def _transfer_clavicle(self, side: str) -> None:
        """Raises and swings a clavicle from its own rest direction, by the same angle as the source's."""
        source = self._source
        target = self._target
        if (source_clavicle := source.clavicle(side)) is None or (target_clavicle := target.clavicle(side)) is None:
            return
        shoulder = target.arm(side)[0]
        now = self.world.positions[source.arm(side)[0]] - self.world.positions[source_clavicle]
        if self.both_cas:  # Their clavicles have the same slope, and a CAS file's first frame may be a shrug.
            self._aim(target_clavicle, shoulder, now)
            return

        def at_rest(body: Body, collar: int) -> Floats:
            along = body.rest_positions[body.arm(side)[0]] - body.rest_positions[collar]
            return rotation.rotate(rotation.invert(body.facing), along)

        chest = source.body_axes(source.chest, self.world)
        change = rotation.between(at_rest(source, source_clavicle), rotation.rotate(rotation.invert(chest), now))
        swung = rotation.rotate(change, at_rest(target, target_clavicle))
        self._aim(target_clavicle, shoulder, rotation.rotate(chest, swung))

    def _transfer_hand(self, side: str) -> None:
        """Aligns a hand with the source's, and points each finger bone along the corresponding one."""
        source = self._source
        target = self._target
        shared = [name for name in source.finger_names(side) if name in target.finger_names(side)]
        target_frame, source_frame = (
            body.hand_frame(side, shared if len(shared) > 1 else body.finger_names(side)) for body in (target, source)
        )
        self._align_frames(target.arm(side)[2], target_frame, source.arm(side)[2], source_frame)
        for name in FINGERS:
            target_finger = target.finger(side, name)
            source_finger = source.finger(side, name)
            for number in range(min(len(target_finger), len(source_finger), 3)):
                wanted = rotation.rotate(
                    self.world.rotations[source_finger[number]], source.phalanx(source_finger, number)
                )
                bone = target.phalanx(target_finger, number)
                self._rules[target_finger[number]] = partial(_aim_bone, bone, wanted)
                if self.both_cas:  # With the same bone axes, the roll can be kept too.
                    self._set_world_rotation(
                        target_finger[number], _aim_bone(bone, wanted, self.world.rotations[source_finger[number]])
                    )


def _foot_axes(body: Body, leg: tuple[int, int, int]) -> Floats:
    """Returns the left, up and forward axes of a foot at rest.

    If the legs are spread, as in CMU's rig, feet tilt too.
    """
    spread = rotation.between(
        body.world_direction((0, -1, 0)), body.rest_positions[leg[2]] - body.rest_positions[leg[0]]
    )
    return (
        rotation.multiply(spread, body.facing) if rotation.distance(spread, NO_ROTATION) > _WIDE_STANCE else body.facing
    )


def _aim_bone(bone: Floats, wanted: Floats, inherited: Floats) -> Floats:
    """Returns the world rotations nearest to `inherited` that point the local vector `bone` along `wanted`."""
    return rotation.multiply(rotation.between(rotation.rotate(inherited, bone), wanted), inherited)
