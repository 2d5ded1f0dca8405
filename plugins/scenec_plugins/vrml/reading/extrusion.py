"""Builds the surface of an Extrusion (VRML 97, clause 6.18)."""

from dataclasses import dataclass

import numpy as np

from scenec.arrays import Floats
from scenec.scene import Attribute, Form, Polygons
from scenec.scene.geometry import corners_of, quads_of
from scenec.spatial import rotation
from scenec.spatial.vectors import normalize
from scenec_plugins.vrml.syntax.elements import Element

_EMPTY = Polygons(np.empty((0, 3)), np.empty(0, np.int32), texture_coordinates=Attribute(np.empty((0, 2))))
_STRAIGHT = 1e-6  # A bend whose sine is below this is treated as rounding error.


@dataclass(frozen=True, eq=False)
class Extrusion(Form):
    """A surface that is made by sweeping a cross-section along a spine."""

    element: Element

    def surface(self) -> Polygons:
        """Returns the Extrusion's side faces and end caps, as VRML 97, clause 6.18 defines them."""
        node = self.element
        spine = node["spine"]
        section = node["crossSection"]
        if len(spine) < 2 or len(section) < 2:
            return _EMPTY
        scales = _per_spine_point(node["scale"], spine, (1, 1))
        orientations = _per_spine_point(node["orientation"], spine, (0, 0, 1, 0))
        frames = _spine_frames(spine) @ rotation.to_matrix(
            rotation.from_axis_angle(orientations[:, :3], orientations[:, 3])
        )
        rings = (section * scales[:, None]) @ frames[:, :, ::2].mT + spine[:, None]

        grid = np.arange(len(spine) * len(section)).reshape(len(spine), len(section))
        welded = grid.copy()  # Seam vertices are shared, so that a closed surface is shaded smoothly.
        is_ring = bool((section[0] == section[-1]).all())
        if is_ring:
            welded[:, -1] = welded[:, 0]
        if np.array_equal(rings[0], rings[-1]):
            welded[-1] = welded[0]
        sides = quads_of(*grid.shape)[:, [0, 3, 2, 1]]
        sides = sides[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3) if not node["convex"] else sides
        vertex_indices = [corners_of(welded.ravel()[sides])]
        uv_indices = [corners_of(sides)]
        outline = np.arange(len(section) - is_ring)
        for field, ring, order in (("beginCap", 0, outline[::-1]), ("endCap", -1, outline)):
            if node[field]:
                vertex_indices.append(corners_of(grid[ring, order][None]))
                uv_indices.append(corners_of(grid.size + order[None]))
        uvs = Attribute(_texture_coordinates(spine, section), np.concatenate(uv_indices))
        return Polygons(
            rings.reshape(-1, 3),
            np.concatenate(vertex_indices),
            None,
            None,
            uvs,
            node["creaseAngle"],
            node["ccw"],
            node["convex"],
        )


def _per_spine_point(values: Floats, spine: Floats, default: tuple[float, ...]) -> Floats:
    """Returns one value for each point of an Extrusion's spine. If there are too few values, the last is repeated."""
    return values[np.arange(len(spine)).clip(max=len(values) - 1)] if len(values) else np.tile(default, (len(spine), 1))


def _spine_frames(spine: Floats) -> Floats:
    """Returns the spine-aligned frame at each spine point, as (n, 3, 3) matrices with columns X, Y and Z.

    Coincident points share a frame.
    """
    is_new = np.concatenate([[True], np.diff(spine, axis=0).any(axis=1)])
    points = spine[is_new]
    if len(points) < 2:
        return np.tile(np.eye(3), (len(spine), 1, 1))
    is_closed = len(points) > 2 and (points[0] == points[-1]).all()
    before = np.vstack([points[-2 if is_closed else 0], points[:-1]]) - points
    after = np.vstack([points[1:], points[1 if is_closed else -1]]) - points
    y = normalize(np.where((after - before).any(axis=1, keepdims=True), after - before, after))
    z = np.cross(after, before)
    bends = np.linalg.norm(z, axis=1) > _STRAIGHT * np.linalg.norm(after, axis=1) * np.linalg.norm(before, axis=1)
    # Use the shortest rotation from +Y to the spine. For a spine along -Y, other readers rotate about Z.
    if not bends.any():
        axis = np.cross((0, 1, 0), y[0])
        quaternion = rotation.from_axis_angle(
            axis if axis.any() else (0, 0, 1), np.arctan2(np.linalg.norm(axis), y[0, 1])
        )
        return np.tile(rotation.to_matrix(quaternion), (len(spine), 1, 1))
    z = normalize(z[bends]).astype(float)
    z[1:] *= np.cumprod(np.where(np.vecdot(z[1:], z[:-1]) < 0, -1, 1))[:, None]
    z = z[(np.cumsum(bends) - 1).clip(0)]
    x = normalize(np.cross(y, z))
    planes = np.stack([x, y, np.cross(x, y)], axis=-1)
    return np.asarray(planes[np.cumsum(is_new) - 1])


def _texture_coordinates(spine: Floats, section: Floats) -> Floats:
    """Returns the texture coordinates of the sides, followed by those of the caps.

    The sides are mapped by length along the cross-section and the spine, and the caps by the section's bounding box.
    """
    across, up = (
        np.concatenate([[0], np.linalg.norm(np.diff(line, axis=0), axis=1).cumsum()]) for line in (section, spine)
    )
    sides = np.stack(np.meshgrid(across / (across[-1] or 1), up / (up[-1] or 1)), axis=-1).reshape(-1, 2)
    sizes = np.ptp(section, axis=0)
    caps = ((section - section.min(axis=0)) / (sizes.max() or 1))[:, :: 1 if sizes[0] >= sizes[1] else -1]
    return np.asarray(np.vstack([sides, caps]) * (1, -1) + (0, 1))
