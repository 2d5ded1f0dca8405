"""The pose of a skeleton in every frame of a clip, stored as arrays."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scenec import limits
from scenec.arrays import Floats
from scenec.errors import InputError
from scenec.scene.graph import Scene
from scenec.scene.model.animation import Channel, Clip
from scenec.scene.model.node import Node
from scenec.scene.model.transform import IDENTITY, Transform
from scenec.spatial import rotation

_SCALE_TOLERANCE = 0.02
_SAMPLES_PER_CUBIC_SEGMENT = 8


class Poses(NamedTuple):
    """The position and rotation of each joint of a skeleton in each frame."""

    positions: Floats
    """The positions, as (joints, frames, 3)."""
    rotations: Floats
    """The rotations as x, y, z, w quaternions, as (joints, frames, 4)."""


@dataclass(frozen=True, eq=False)
class Motion:
    """The pose of a skeleton in every frame.

    Its joints are a scene's bones and their ancestors, in depth-first order.
    """

    nodes: list[Node]
    parents: list[int]
    """The index of each joint's parent, or -1 for a root."""
    is_bone: list[bool]
    times: Floats
    local: Poses
    scales: Floats
    """The product of the scales of each joint's ancestors, which multiplies that joint's translation."""

    @classmethod
    def of(cls, scene: Scene, clip: Clip | None = None) -> "Motion":
        """Samples the skeleton of a scene at every keyframe of a clip.

        Args:
            scene: The scene. If it has no bones and no skins, its animated nodes are used as bones.
            clip: The clip to sample. If it is None, the result is a single frame of the rest pose.
        """
        nodes, parents, is_bone = _find_skeleton(scene)
        rows = {node: row for row, node in enumerate(nodes)}
        channels = [
            c for c in (clip.channels if clip else ()) if c.node in rows and c.property in ("translation", "rotation")
        ]
        times = keyframe_times(channels)
        rests = [node.transform or IDENTITY for node in nodes]
        local = Poses(
            *(np.array([rest[part] for rest in rests], float)[:, None].repeat(len(times), axis=1) for part in (0, 1))
        )
        for channel in channels:
            local[channel.property == "rotation"][rows[channel.node]] = sample_channel(channel, times)
        lengths = np.sqrt(np.einsum("jfi,jfi->jf", local.rotations, local.rotations))
        local.rotations[:] /= lengths.clip(1e-300)[..., None]
        scales = np.ones(len(nodes))
        for row, parent in enumerate(parents):
            scales[row] = scales[parent] * _uniform_scale(nodes[parent]) if parent >= 0 else 1
            # A joint is located at its transform's centre, and its children are relative to that.
            if any(rests[row].center):
                local.positions[row] += rests[row].center
            if parent >= 0 and any(rests[parent].center):
                local.positions[row] -= rests[parent].center
        return cls(nodes, parents, is_bone, times, local, scales)

    @property
    def names(self) -> list[str]:
        """The names of the joints."""
        return [node.name for node in self.nodes]

    @cached_property
    def world(self) -> Poses:
        """The poses of the joints in world coordinates. In `local`, each is relative to its parent."""
        positions = self.local.positions * self.scales[:, None, None]
        rotations = self.local.rotations.copy()
        for row, parent in enumerate(self.parents):
            if parent >= 0:
                positions[row] = positions[parent] + rotation.rotate(rotations[parent], positions[row])
                rotations[row] = rotation.multiply(rotations[parent], rotations[row])
        return Poses(positions, rotations)

    def bones_alone(self) -> "Motion":
        """Returns this motion for the bones only, with all scales and ancestor transforms baked into their poses."""
        rows = [row for row, is_bone in enumerate(self.is_bone) if is_bone]
        numbers = {row: number for number, row in enumerate(rows)}
        parents = [numbers.get(self.parents[row], -1) for row in rows]
        local = Poses(self.local.positions[rows] * self.scales[rows, None, None], self.local.rotations[rows])
        for number, row in enumerate(rows):
            if parents[number] < 0 <= self.parents[row]:
                local.positions[number], local.rotations[number] = (part[row] for part in self.world)
        return Motion(
            [self.nodes[row] for row in rows], parents, [True] * len(rows), self.times, local, np.ones(len(rows))
        )

    def with_local(self, local: Poses) -> "Motion":
        """Returns a motion of the same skeleton with different local poses."""
        return replace(self, local=local)

    def channels(self, rows: Iterable[int] | None = None) -> list[Channel]:
        """Returns animation channels for the translations and rotations that differ from their nodes' transforms.

        At least one channel is returned, so that the frame times are kept.

        Args:
            rows: The indices of the joints to include. The default is all joints.
        """
        channels = []
        for row in range(len(self.nodes)) if rows is None else rows:
            node = self.nodes[row]
            parent = self.parents[row]
            rest = node.transform or IDENTITY
            parent_rest = (parent >= 0 and self.nodes[parent].transform) or IDENTITY
            positions = self.local.positions[row] + np.subtract(parent_rest.center, rest.center)
            rotations = self.local.rotations[row]
            if np.abs(positions - rest.translation).max() > 1e-9:
                channels.append(Channel(node, "translation", self.times, positions))
            if np.abs(rotations - rest.rotation).max() > 1e-9 or (self.is_bone[row] and not channels):
                channels.append(Channel(node, "rotation", self.times, rotations))
        return channels


def make_bone_nodes(names: Sequence[str], parents: Sequence[int], poses: Poses) -> list[Node]:
    """Creates a hierarchy of bone nodes in the first frame of `poses`, and returns all the nodes."""
    rests = zip(names, *(map(tuple, part[:, 0].tolist()) for part in poses), strict=True)
    nodes = [Node(name, Transform(translation, quaternion), is_bone=True) for name, translation, quaternion in rests]
    for node, parent in zip(nodes, parents, strict=True):
        if parent >= 0:
            nodes[parent].children.append(node)
    return nodes


def keyframe_times(channels: Sequence[Channel]) -> Floats:
    """Returns the sorted times of all keyframes in the channels. A time at which a channel jumps occurs twice."""
    arrays = list({id(channel.times): channel.times for channel in channels}.values()) or [np.zeros(1)]
    distinct = list(map(_as_decimals, {times.tobytes(): times for times in arrays}.values()))
    if len(distinct) == 1:
        return distinct[0]
    jumps = np.unique(np.concatenate([times[1:][np.diff(times) == 0] for times in distinct]))
    return np.sort(np.append(np.unique(np.concatenate(distinct)), jumps))


def linearised(channel: Channel, rate: float = 0) -> Channel:
    """Converts an animation channel to linear interpolation. A step becomes two keyframes at the same time.

    Each segment of a cubic curve gets at least 8 samples, and at least `rate` samples per second.
    """
    if channel.interpolation == "linear":
        return channel
    if channel.interpolation == "step":
        times = channel.times.repeat(2)[1:]
        values = channel.values.repeat(2, axis=0)[:-1]
    else:
        spans = np.diff(channel.times.astype(float))
        counts = np.maximum(np.ceil(spans * rate), _SAMPLES_PER_CUBIC_SEGMENT)
        limits.KEYS.check(int(counts.sum()))
        keys = np.append(0, counts.cumsum())
        times = np.interp(np.arange(keys[-1] + 1), keys, channel.times)
        values = channel.at(times)
    return replace(channel, times=times, values=values, interpolation="linear")


def _as_decimals(times: NDArray[np.floating]) -> Floats:
    """Converts times to double precision. Single-precision values become the shortest decimals that match them."""
    return np.asarray(times.astype(str) if times.dtype == np.float32 else times).astype(float)


def sample_channel(channel: Channel, times: Floats) -> NDArray[np.floating]:
    """Evaluates a channel at the given times. If a time occurs twice, the first gets the value before the jump."""
    key_precision_times = times.astype(channel.times.dtype)
    if channel.interpolation != "cubic" and np.array_equal(key_precision_times, channel.times):
        return channel.values
    is_before_a_jump = np.append(np.diff(times) == 0, False)
    return channel.at(
        np.where(is_before_a_jump, np.nextafter(key_precision_times.astype(float), -np.inf), key_precision_times)
    )


def _find_skeleton(scene: Scene) -> tuple[list[Node], list[int], list[bool]]:
    """Returns the nodes of a scene's skeleton, the index of each one's parent, and whether each is a bone.

    The nodes that are not bones are ancestors of bones. If no node is marked as a bone or used by a skin, the animated
    nodes are the bones.
    """
    all_nodes = list(scene.nodes())
    marked = {node for node in all_nodes if node.is_bone} | {
        j for node in all_nodes if node.skin for j in node.skin.joints
    }
    marked = marked or {c.node for clip in scene.clips for c in clip.channels if c.property != "weights"}
    parent_of: dict[Node, Node | None] = dict.fromkeys(scene.roots)
    in_skeleton = set(marked)
    for node in all_nodes:
        parent_of |= {child: node for child in node.children if child not in parent_of}
        # The children of a non-uniformly scaled prop, such as a hat, are not bones.
        if node in in_skeleton and (node in marked or _has_uniform_scale(node)):
            in_skeleton.update(node.children)
    wanted = marked | {node for node in in_skeleton if node.name and node.transform and not node.skin}
    for node in reversed(all_nodes):
        if node in wanted and (parent := parent_of.get(node)):
            wanted.add(parent)
    nodes = [node for node in all_nodes if node in wanted]
    if not nodes:
        raise InputError("the scene has no skeleton: it contains no bones, skins or animated nodes")
    rows: dict[Node | None, int] = {node: row for row, node in enumerate(nodes)}
    return nodes, [rows.get(parent_of.get(node), -1) for node in nodes], [node in in_skeleton for node in nodes]


def _has_uniform_scale(node: Node) -> bool:
    scale = (node.transform or IDENTITY).scale
    return min(scale) > 0 and max(scale) - min(scale) <= _SCALE_TOLERANCE * max(scale)


def _uniform_scale(node: Node) -> float:
    if not _has_uniform_scale(node):
        raise InputError(f"node {node.name!r} has a non-uniform or negative scale, which a skeleton does not support")
    return sum((node.transform or IDENTITY).scale) / 3
