"""Measures a character's torso, head and hands from its meshes."""

from dataclasses import dataclass

import numpy as np

from scenec.arrays import Floats, Integers
from scenec.humanoid import FINGERS, SIDES, Body, unit_vectors
from scenec.scene import Poses
from scenec.spatial import rotation
from scenec_plugins.retarget.capsule_proxy import Clearance
from scenec_plugins.retarget.distance_field import DistanceField, distance_field
from scenec_plugins.retarget.surface import Surface

# Distances in arm lengths
_CELL_SIZE = 1 / 75
_MAX_TRUNK_RADIUS = 1.1  # Geometry further sideways from the spine, such as wings or a sword, is not an obstacle.
_MIN_TORSO_DEPTH = 0.07  # A torso with less depth than this belongs to a stick figure.
_SEARCH_MARGIN = 0.08
# Vertices further from the wrist belong to a held object, unless the joints extend that far.
_MAX_HAND_LENGTH = 0.6
_HAND_SAMPLES = 160  # The number of sample points on each hand
_FOREARM_QUANTILE = 0.9  # The furthest vertices of a forearm may belong to a cuff or a shield.
_MAX_PARTS = 32
_MAX_CELLS = 300  # along any axis of the distance field


@dataclass(frozen=True)
class MeasuredSkin:
    """The shape of a character's torso, head and hands, which is used to keep its hands out of its body."""

    body: Body
    field: DistanceField
    """The distance to the skin of the torso, head and legs, in the rest pose."""
    head_field: DistanceField | None
    """The distance to the head alone. In `field`, a chest that is nearer to a hand hides the face from it."""
    part_bones: list[int]
    """The bone that moves each rigid part of the distance field."""
    hand_samples: list[dict[int, Floats]]
    """Points on the skin of the left and the right hand, by bone and in that bone's frame."""
    finger_pads: dict[int, Floats]
    """The centre of each fingertip, by its last bone and in that bone's frame."""
    forearm_radii: Floats
    """For the left and the right forearm, the radius of its upper and its lower half."""

    def hands(self, world: Poses) -> list[Floats]:
        """Returns sample points on the skin of each hand relative to its wrist, as (frames, samples, 3)."""
        hands: list[np.ndarray] = []
        for side, samples in zip(SIDES, self.hand_samples, strict=True):
            wrist = world.positions[self.body.arm(side)[2]]
            parts = [
                (world.positions[row] - wrist)[:, None] + points @ rotation.to_matrix(world.rotations[row]).mT
                for row, points in samples.items()
            ]
            hands.append(np.concatenate(parts, axis=1, dtype=np.float32))
        return hands

    def parts(self, world: Poses, metres: float) -> dict[str, "SkinCollider"]:
        """Returns the colliders `head` and `torso` in the given poses. The torso includes the legs."""
        head = self.body.neck[-1:]
        groups: dict[str, list[tuple[int, int]]] = {"head": [], "torso": []}
        for part in self.field.boxes:
            groups["head" if self.part_bones[part] in head else "torso"].append((part, self.part_bones[part]))
        return {
            name: SkinCollider(self.field, self.body, parts, world, metres, _SEARCH_MARGIN)
            for name, parts in groups.items()
        }

    def face(self, world: Poses, metres: float) -> "SkinCollider":
        """Returns the surface of the head in the given poses, to which hands are drawn. It may be empty."""
        parts = [(0, self.body.neck[-1])] if self.head_field else []
        return SkinCollider(self.head_field or self.field, self.body, parts, world, metres, np.inf)


def measure_skin(surface: Surface, body: Body, head: Integers) -> MeasuredSkin | None:
    """Measures a character's meshes. Returns None if they do not form a solid torso and two hands.

    `head` has the indices of the head's vertices.
    """
    wrists = [body.arm(side)[2] for side in SIDES]
    has_hands = all(np.isin(surface.owners, body.subtree(wrist)).sum() > 6 for wrist in wrists)
    part_bones, part_of_bone = _rigid_parts(body)
    parts = part_of_bone[surface.owners]
    trunk = surface.triangles[_is_near_trunk(body, surface, head)[surface.triangles].all(axis=1)]
    trunk = trunk[(parts[trunk] >= 0).any(axis=1)]
    if not len(trunk) or not has_hands:
        return None
    corners = surface.points[trunk]
    cell = max(_CELL_SIZE * body.arm_length, np.ptp(corners, axis=(0, 1)).max() / _MAX_CELLS)
    front = body.world_direction((0, 0, 1))
    field = distance_field(corners, parts[trunk], cell, front)
    if not _torso_depth(body, field) > _MIN_TORSO_DEPTH * body.arm_length:
        return None
    hand_samples = [_sample_hand(body, surface, wrist) for wrist in wrists]
    pads = {row: pad for side in SIDES for row, pad in _finger_pads(body, surface, side).items()}
    radii = np.array([_forearm_radii(body, surface, side) for side in SIDES])
    is_head = np.isin(parts[trunk], [part_bones.index(row) for row in body.neck[-1:]])
    rows = is_head.any(axis=1)
    head_field = distance_field(corners[rows], np.where(is_head[rows], 0, -1), cell, front) if rows.any() else None
    return MeasuredSkin(body, field, head_field, part_bones, hand_samples, pads, radii)


def _is_near_trunk(body: Body, surface: Surface, head: Integers) -> np.ndarray:
    """Returns which vertices are near enough to the spine to be obstacles. A head is included, however large."""
    from_hips = rotation.rotate(rotation.invert(body.facing), surface.points - body.rest_positions[body.spine[0]])
    extent = body.arm_length * np.array([1, 3, 1]) * _MAX_TRUNK_RADIUS
    extent = np.maximum(extent, np.abs(from_hips[head]).max(axis=0, initial=0))
    return np.asarray((np.abs(from_hips) <= extent).all(axis=1))


def _forearm_radii(body: Body, surface: Surface, side: str) -> list[float]:
    """Returns the radii of the upper and the lower half of a forearm. A forearm without a skin has none."""
    _, elbow, wrist = body.arm(side)
    is_forearm = np.isin(surface.owners, list(set(body.subtree(elbow)) - set(body.subtree(wrist))))
    start, end = body.rest_positions[[elbow, wrist]]
    offsets = surface.points[is_forearm] - (start + end) / 2
    radii = np.linalg.norm(np.cross(offsets, unit_vectors(end - start)), axis=1)
    is_lower = offsets @ (end - start) > 0
    halves = (radii[half] if half.any() else radii for half in (~is_lower, is_lower))
    return [float(np.quantile(half, _FOREARM_QUANTILE)) if len(half) else 0.0 for half in halves]


def _torso_depth(body: Body, field: DistanceField) -> float:
    """Returns the greatest depth below the skin at any height between the hips and the chest."""
    layers = np.rint((body.rest_positions[body.spine] - field.origin) / field.cell).astype(int)[:, 1]
    return float(-field.distances[:, layers.min().clip(0) : max(layers.max(), 0) + 1].min(initial=0))


class SkinCollider:
    """A collider made of regions of a distance field, each of which moves rigidly with its bone."""

    def __init__(
        self, field: DistanceField, body: Body, parts: list[tuple[int, int]], world: Poses, metres: float, margin: float
    ) -> None:
        """Poses each body part with its bone. Points are measured within `margin` arm lengths of its bounding box."""
        self._field = field
        self._metres = metres
        self._near = margin * body.arm_length / field.cell
        self._to_field = {}
        for part, row in parts:
            matrices = rotation.to_matrix(
                rotation.multiply(world.rotations[row], rotation.invert(body.rest_rotations[row]))
            )
            starts = (body.rest_positions[row] - field.origin - np.vecmat(world.positions[row], matrices)) / field.cell
            self._to_field[part] = matrices, starts

    def clearance(self, points: Floats, frames: np.ndarray) -> Clearance:
        """Returns the clearance of a hand, given as (frames, points, 3) in metres, in the frames with these indices."""
        field = self._field
        gaps = np.full(len(frames), np.inf)
        normals = np.zeros((len(frames), 3))
        nearest = np.zeros(len(frames), np.intp)
        low, high = points.min(axis=1), points.max(axis=1)
        middles = (low + high) / 2
        scale = 1 / (self._metres * field.cell)
        reaches = np.linalg.norm(high - low, axis=1) / 2 * scale + self._near
        for part, (all_matrices, starts) in self._to_field.items():
            matrices = all_matrices[frames]
            centers = np.vecmat(middles * scale, matrices) + starts[frames]
            near = np.flatnonzero(np.linalg.norm(centers - centers.clip(*field.boxes[part]), axis=1) < reaches)
            if not len(near):
                continue
            offsets = (points[near] - middles[near, None]).astype(np.float32) @ (matrices[near] * scale).astype(
                np.float32
            )
            positions = offsets + centers[near, None].astype(np.float32)
            distances, indices = field.nearest(positions, part)
            is_nearer = distances * self._metres < gaps[near]
            near = near[is_nearer]
            gaps[near] = distances[is_nearer] * self._metres
            nearest[near] = indices[is_nearer]
            # Deep inside the body the gradient is unreliable, but the hand's centre shows which side it entered from.
            outward = field.outward(positions[is_nearer, nearest[near]]) + 0.6 * field.outward(centers[near])
            normals[near] = np.matvec(matrices[near], unit_vectors(outward))
        return Clearance(gaps, normals, nearest)


def _rigid_parts(body: Body) -> tuple[list[int], Integers]:
    """Divides a body into rigid parts. Returns the bone of each part, and each bone's part or -1 for an arm."""
    legs = [row for side in SIDES for row in (body.leg(side) or ())]
    collars = [row for side in SIDES if (row := body.clavicle(side)) is not None]
    bones = list(dict.fromkeys([body.spine[0], *body.neck[::-1], *collars, *legs, *body.spine]))[:_MAX_PARTS]
    parts = np.zeros(len(body.parents), np.intp)
    for row, parent in enumerate(body.parents):
        parts[row] = bones.index(row) if row in bones else parts[parent] if parent >= 0 else 0
    parts[[row for side in SIDES for row in body.subtree(body.arm(side)[0])]] = -1
    return bones, parts


def _sample_hand(body: Body, surface: Surface, wrist: int) -> dict[int, Floats]:
    """Returns evenly spread points on a hand, by bone and in that bone's frame. It uses farthest-point sampling."""
    vertices = np.flatnonzero(np.isin(surface.owners, body.subtree(wrist)))
    from_wrist = np.linalg.norm(surface.points[vertices] - body.rest_positions[wrist], axis=1)
    joint_extent = max(body.length(wrist, row) for row in body.subtree(wrist))
    is_hand = from_wrist <= max(
        _MAX_HAND_LENGTH * body.arm_length, 1.5 * joint_extent, float(np.quantile(from_wrist, 0.75))
    )
    vertices = vertices[is_hand]
    points = surface.points[vertices]
    distances = from_wrist[is_hand]
    chosen = []
    for _ in range(_HAND_SAMPLES):
        chosen.append(int(distances.argmax()))
        distances = np.minimum(distances, np.linalg.norm(points - points[chosen[-1]], axis=1))
    owners = surface.owners[vertices[chosen]]
    return {
        row: body.to_joint_frame(row, points[chosen][owners == row] - body.rest_positions[row])
        for row in np.unique(owners).tolist()
    }


def _finger_pads(body: Body, surface: Surface, side: str) -> dict[int, Floats]:
    """Returns the centre of each fingertip in one hand, by its last bone and in that bone's frame.

    The entry for the wrist is the far end of the skin that the wrist itself moves.
    """
    _, elbow, wrist = body.arm(side)
    ends = {wrist: ([wrist], body.to_joint_frame(wrist, body.rest_positions[wrist] - body.rest_positions[elbow]))}
    for name in FINGERS:
        if finger := body.finger(side, name):
            number = len(finger[:3]) - 1
            with_skin = [row for row in finger[: number + 1] if (surface.owners == row).any()]
            ends[finger[number]] = body.subtree((with_skin or finger)[-1]), body.phalanx(finger, number)
    pads = {}
    for row, (owners, bone) in ends.items():
        points = body.to_joint_frame(row, surface.points[np.isin(surface.owners, owners)] - body.rest_positions[row])
        if len(points):
            along = points @ unit_vectors(bone)
            end = points[along >= along.max() - 0.025 * body.arm_length]
            pads[row] = (end.min(axis=0) + end.max(axis=0)) / 2
    return pads
