"""Pairs the left and right joints of a skeleton, and finds how their local axes correspond.

If M is the reflection in the body's midplane, a joint's mirrored world matrix is M W C, where W is its counterpart's
world matrix and C is a fixed reflection from the joint's axes to the counterpart's. Each local rotation and translation
is therefore an affine function of the counterpart's, and keyframes can be converted without resampling.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from scenec.arrays import Floats
from scenec.errors import InputError
from scenec.humanoid import SIDES, Body, unit_vectors
from scenec.scene import IDENTITY, Clip, Motion, Node, Scene
from scenec.scene.operations import world_matrices
from scenec.spatial import affine, rotation
from scenec_plugins.mirror.names import opposite_name

_PRIOR_WEIGHT = 1e-3  # The rest pose decides only what the directions of a joint's children leave open.
_PLACEMENT_TOLERANCE = 0.05  # Opposite joints of a symmetric pose may differ by this fraction of the arm's length.
_AXIS_TOLERANCE = np.cos(np.radians(5))
# Unnamed joints are counterparts if their offsets differ by less than this fraction of the offset plus that of the arm.
_OFFSET_TOLERANCE = (0.25, 0.01)


class JointMirror(NamedTuple):
    """Converts the local pose of one joint to the mirrored local pose of its counterpart, `node`."""

    node: Node
    parent_axes: Floats
    """The reflection from the axes of the counterpart's parent to those of the joint's parent."""
    axes: Floats
    """The reflection from the counterpart's axes to the joint's."""
    unit: float
    """The factor for translations, if the two parents are scaled differently."""
    shift: Floats
    scale: float
    """The counterpart's scale at rest, relative to the joint's."""

    def convert(self, property: str, values: np.ndarray, *, is_tangent: bool = False) -> Floats:
        """Converts values of a `translation`, `rotation` or `scale`, or the tangents of a curve of them."""
        if property == "translation":
            return np.asarray(self.unit * values @ self.parent_axes + (0 if is_tangent else self.shift))
        if property == "scale":
            return np.asarray(self.scale * values @ self.axes**2)
        # The negative of a reflection is a rotation, and the two signs cancel.
        before, after = rotation.from_matrix([-self.parent_axes.T, -self.axes])
        return rotation.multiply(before, rotation.multiply(values, after))


def joint_mirrors(scene: Scene, body: Body, *, has_shapes: bool) -> dict[Node, JointMirror]:
    """Returns how to mirror each joint's pose onto the opposite joint. A joint on the midline is its own opposite."""
    rest = Motion.of(scene)
    animated = {channel.node for clip in scene.clips for channel in clip.channels}
    top = [row for row in body.path_up(body.spine[0]) if rest.is_bone[row] or rest.nodes[row] in animated][-1]
    plane = _midplane(scene, body, rest.parents[top])
    symmetry = _Symmetry(scene, body, rest, has_shapes)
    # A joint is located at its transform's centre, so its translation is not its whole offset.
    centres = symmetry.offsets - [(node.transform or IDENTITY).translation for node in rest.nodes]
    # The IK handles of a rig are often siblings of its top bone.
    siblings = [row for row, parent in enumerate(rest.parents) if parent == rest.parents[top]]
    tops = dict(symmetry.known_pairs(siblings, siblings)) | {top: top}
    centres[list(tops)] = [(rest.nodes[row].transform or IDENTITY).center for row in tops]
    mirrors = {}
    pending = [(row, other, plane[:3, :3]) for row, other in tops.items()]
    for row, other, parent_axes in pending:
        children = dict(symmetry.known_pairs(body.children[row], body.children[other]))
        axes = symmetry.axes(row, other, parent_axes, children)
        children |= symmetry.similar_children(row, other, axes, children)
        pending += [(child, opposite, axes) for child, opposite in children.items()]
        unit = rest.scales[other] / rest.scales[row]
        shift = unit * centres[other] @ parent_axes - centres[row] + (plane[:3, 3] if row in tops else 0)
        own, theirs = (sum((rest.nodes[joint].transform or IDENTITY).scale) for joint in (row, other))
        scale = own / theirs if theirs else 1
        mirrors[rest.nodes[other]] = JointMirror(rest.nodes[row], parent_axes, axes, unit, shift, scale)
    return mirrors


def _midplane(scene: Scene, body: Body, frame: int) -> Floats:
    """Returns the 4 x 4 reflection in a body's midplane, in the frame of a joint or, for -1, of the world."""
    normal = body.world_direction((1, 0, 0))
    plane = np.eye(4)
    plane[:3, :3] = _reflection(normal)
    plane[:3, 3] = 2 * normal * (normal @ body.rest_positions[body.spine[0]])
    if frame < 0:
        return plane
    world = world_matrices(scene, [body.rest.nodes[frame]], Clip(), np.zeros(1))[0, 0]
    local = np.linalg.solve(world, plane @ world)
    local[:3, :3] = _nearest_reflection(local[:3, :3])
    return local


class _Symmetry:
    """The evidence for a skeleton's symmetry: the roles, names and offsets of its joints, and its bind pose."""

    def __init__(self, scene: Scene, body: Body, rest: Motion, has_shapes: bool) -> None:
        self._body = body
        self._rest = rest
        self._names = rest.names
        self._has_shapes = has_shapes
        self._by_role = _pairs_by_role(body)
        self._arms = {row for side in SIDES for row in body.arm(side)}
        self._bind_axes, self._bind_plane = _bind_pose(scene, body)
        self.offsets = rest.local.positions[:, 0]
        self._scaled_offsets = self.offsets * rest.scales[:, None]

    def known_pairs(self, own: list[int], theirs: list[int]) -> Iterator[tuple[int, int]]:
        """Yields the pairs of joints, one from each list, that are opposites by their roles or by their names."""
        yield from ((child, self._by_role[child]) for child in own if self._by_role.get(child) in theirs)
        own_names, their_names = ([self._names[child] for child in rows] for rows in (own, theirs))
        for child, name in zip(own, own_names, strict=True):
            opposite = opposite_name(name)
            if opposite != name and own_names.count(name) == their_names.count(opposite) == 1:
                pair = child, theirs[their_names.index(opposite)]
                if self._by_role.keys().isdisjoint(pair):
                    yield pair

    def similar_children(self, row: int, other: int, axes: Floats, known: dict[int, int]) -> dict[int, int]:
        """Pairs the remaining children of two opposite joints by their positions."""
        own = [child for child in self._body.children[row] if child not in known]
        theirs = [child for child in self._body.children[other] if child not in known.values()]
        first, second = self._scaled_offsets[own, None], self._scaled_offsets[theirs] @ axes
        lengths = np.maximum(np.linalg.norm(first, axis=-1), np.linalg.norm(second, axis=-1))
        tolerances = _OFFSET_TOLERANCE[0] * lengths + _OFFSET_TOLERANCE[1] * self._body.arm_length
        costs = (np.linalg.norm(first - second, axis=-1) / tolerances).clip(max=1)
        # Joints at the same position are paired in order.
        pairs = zip(*linear_sum_assignment(costs - 1e-6 * np.eye(*costs.shape)), strict=True)
        return {own[i]: theirs[j] for i, j in pairs if costs[i, j] < 1}

    def axes(self, row: int, other: int, parent_axes: Floats, children: dict[int, int]) -> Floats:
        """Returns the reflection from a joint's local axes to the opposite joint's, given that of their parents."""
        if row in self._bind_axes and other in self._bind_axes:
            prior = self._bind_axes[other].T @ self._bind_plane @ self._bind_axes[row]
        else:
            own, theirs = rotation.to_matrix(self._rest.local.rotations[[row, other], 0])
            prior = theirs.T @ parent_axes @ own
        if not (self._has_shapes or self._body.is_cas):  # The rest pose of a bare skeleton is mirrored too.
            return np.asarray(prior)
        if self._body.is_cas and row in self._arms:  # The first frame is no guide, since an arm can twist by 180°.
            prior = np.diag([1.0, -1, 1])
        own, theirs = self._scaled_offsets[list(children)], self._scaled_offsets[list(children.values())]
        # Joints are often placed by hand inside a symmetric mesh. Fitting the axes to them would twist that mesh.
        misses = np.linalg.norm(own - theirs @ prior, axis=1)
        if not self._body.is_cas and (misses < _PLACEMENT_TOLERANCE * self._body.arm_length).all():
            return _nearest_reflection(prior)
        fit = theirs.T @ own
        size = max(float(np.linalg.norm(fit)), (_OFFSET_TOLERANCE[1] * self._body.arm_length) ** 2)
        axes = _nearest_reflection(fit / size + _PRIOR_WEIGHT * prior)
        if self._body.is_cas and self._rest.is_bone[row]:  # Every CAS bone points along its own X axis.
            return np.diag([1.0, 1, -1] if axes[1, 1] > axes[2, 2] else [1.0, -1, 1])
        return axes


def _pairs_by_role(body: Body) -> dict[int, int]:
    """Maps each recognised joint, such as a hand, and each of its ancestors to the joint on the body's other side."""
    pairs = {row: row for row in body.path_up((body.neck or [body.chest])[-1])}
    for role, row in body.roles.items():
        if role.startswith("left") and (other := body.roles.get(opposite_name(role))) is not None:
            left, right = body.path_up(row), body.path_up(other)
            if len(left) == len(right):
                pairs |= dict(zip(left + right, right + left, strict=True))
            elif role.endswith(("hand", "foot")):
                names = " and ".join(repr(body.rest.names[end]) for end in (row, other))
                raise InputError(
                    f"the skeleton cannot be mirrored, because {names} have different numbers of bones above them; "
                    "mirror the motion on a symmetric skeleton, and then use `retarget`"
                )
    return pairs


def _bind_pose(scene: Scene, body: Body) -> tuple[dict[int, Floats], Floats]:
    """Returns the axes of each joint as the skin was bound, and the reflection that swaps the shoulders in that pose.

    A character may be saved in any pose, but is almost always bound in a symmetric one.
    """
    shoulders = [body.rest.nodes[body.arm(side)[0]] for side in SIDES]
    skins = (node.skin for node in scene.nodes() if node.skin and set(shoulders).issubset(node.skin.joints))
    if (skin := max(skins, key=lambda skin: len(skin.joints), default=None)) is None:
        return {}, np.eye(3)
    binds = dict(zip(skin.joints, np.linalg.pinv(skin.inverse_binds.astype(float)), strict=True))
    left, right = (affine.apply(binds[node], np.array([(node.transform or IDENTITY).center]))[0] for node in shoulders)
    if np.array_equal(left, right):
        return {}, np.eye(3)
    axes = {row: unit_vectors(binds[node][:3, :3].T).T for row, node in enumerate(body.rest.nodes) if node in binds}
    normal = unit_vectors(left - right)
    # A mesh is modelled symmetrically about one of its axes, even if its shoulder joints are not quite level.
    return axes, _reflection(np.rint(normal) if np.abs(normal).max() > _AXIS_TOLERANCE else normal)


def _reflection(normal: Floats) -> Floats:
    return np.asarray(np.eye(3) - 2 * np.outer(normal, normal))


def _nearest_reflection(matrix: Floats) -> Floats:
    """Returns the orthogonal matrix with determinant -1 that is nearest to a matrix, by Kabsch's method."""
    u, _, vt = np.linalg.svd(matrix)
    return np.asarray(u * (1, 1, -np.sign(np.linalg.det(u @ vt))) @ vt)
