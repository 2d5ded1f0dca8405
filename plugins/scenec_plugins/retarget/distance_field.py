"""A signed distance field of a body's skin in the rest pose, which also records the nearest body part."""

from functools import lru_cache

import numpy as np
from scipy import ndimage

from scenec.arrays import Floats, Integers
from scenec.humanoid import unit_vectors

_MARGIN = 6  # cells
_OVERLAP = 2  # Each part extends this many cells into its neighbours, so that bending opens no gap.
_COARSE = 3  # cells
_BLUR = 1.3  # coarse cells
# Multiples of these numbers cover the unit square evenly.
_R2_STEPS = (0.7548776662466927, 0.5698402909980532)


class DistanceField:
    """A grid of signed distances to a surface. Positions are in cells, and distances are in the triangles' unit."""

    def __init__(self, triangles: Floats, parts: Integers, cell: float, front: Floats) -> None:
        """Builds the field from (n, 3, 3) triangles, which may intersect and need not form a closed surface.

        `parts` gives the part of each corner, from 0 to 31. The surface around a corner of part -1 is left out. `front`
        is the direction that the body faces.
        """
        self.cell = cell
        self.origin = triangles.min(axis=(0, 1)) - _MARGIN * cell
        samples, corners = _sample_triangles((triangles - self.origin) / cell)
        parts = parts.ravel()[corners]
        samples, parts = samples[parts >= 0], parts[parts >= 0]
        cells = np.rint(samples).astype(np.intp)
        shell = np.zeros(cells.max(axis=0) + _MARGIN + 1, np.uint32)
        shell[*cells.T] = np.uint32(1) << parts.astype(np.uint32)
        outside, nearest = ndimage.distance_transform_edt(shell == 0, return_indices=True)
        depths = ndimage.distance_transform_edt(_interior_cells(shell != 0, front))
        self.distances = (np.where(depths > 0, 1 - depths, outside) * cell).astype(np.float32)
        self._parts = _dilate_parts(shell[*nearest])
        self.boxes = {int(part): _bounding_box(samples[parts == part]) for part in np.unique(parts)}
        blurred = ndimage.gaussian_filter(self.distances[::_COARSE, ::_COARSE, ::_COARSE], _BLUR, mode="nearest")
        self._gradients = np.gradient(blurred)

    def nearest(self, positions: Floats, part: int) -> tuple[Floats, Integers]:
        """Returns the least distance to a part for each row of (rows, points, 3) positions, and that point's index."""
        inside = positions.clip(0, np.array(self.distances.shape, positions.dtype) - 1)
        beyond = np.abs(positions - inside) @ np.full(3, self.cell, positions.dtype)
        cells = (inside + 0.5).astype(np.int32) @ (np.array(self.distances.strides, np.int32) // 4)
        beyond[self._parts.take(cells) & np.uint32(1 << part) == 0] = np.inf
        # Interpolate only the few points whose cells are nearest.
        candidates = np.argpartition(self.distances.take(cells) + beyond, 5, axis=1)[:, :6]
        rows = np.arange(len(positions))[:, None]
        exact = _interpolate(self.distances, inside[rows, candidates]) + beyond[rows, candidates]
        best = rows[:, 0], exact.argmin(axis=1)
        return exact[best], candidates[best]

    def outward(self, positions: Floats) -> Floats:
        """Returns the outward direction at each position, smoothed to ignore small features of the body."""
        return unit_vectors(
            np.stack([_interpolate(gradient, positions / _COARSE) for gradient in self._gradients], axis=-1).astype(
                float
            )
        )


def distance_field(triangles: Floats, parts: Integers, cell: float, front: Floats) -> DistanceField:
    """Returns a `DistanceField`. Those of the last character are reused, since a batch gives it one sign at a time."""
    return _field_of_bytes(triangles.astype(float).tobytes(), parts.astype(np.int8).tobytes(), cell, tuple(front))


@lru_cache(maxsize=2)
def _field_of_bytes(triangles: bytes, parts: bytes, cell: float, front: tuple[float, ...]) -> DistanceField:
    corners = np.frombuffer(triangles).reshape(-1, 3, 3)
    return DistanceField(corners, np.frombuffer(parts, np.int8).astype(np.intp), cell, np.array(front))


def _interpolate(values: np.ndarray, positions: Floats) -> Floats:
    return np.asarray(ndimage.map_coordinates(values, np.moveaxis(positions, -1, 0), order=1, mode="nearest"))


def _sample_triangles(triangles: Floats) -> tuple[Floats, Integers]:
    """Returns points on the triangles, about half a cell apart, and the flat index of each one's nearest corner."""
    first, sides = triangles[:, 0], triangles[:, 1:] - triangles[:, :1]
    areas = np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1) / 2
    counts = (1 + 4 * areas + np.linalg.norm(sides, axis=2).max(axis=1)).astype(int)
    triangle_of = np.arange(len(counts)).repeat(counts)
    barycentric = np.outer(np.arange(len(triangle_of)), _R2_STEPS) % 1
    barycentric = np.where(barycentric.sum(axis=1, keepdims=True) > 1, 1 - barycentric, barycentric)
    corners = 3 * triangle_of + np.column_stack([1 - barycentric.sum(axis=1), barycentric]).argmax(axis=1)
    return first[triangle_of] + np.vecmat(barycentric, sides[triangle_of]), corners


def _interior_cells(shell: np.ndarray, front: Floats) -> np.ndarray:
    """Returns which cells are inside the body: those with skin in front, and on both sides along two axes.

    A flood fill would leak through any hole in the mesh. A hollow that is open to the front, such as the opening of a
    helmet or a hood, is outside.
    """
    votes = np.zeros(shell.shape, np.uint8)
    for axis in range(3):
        behind = np.logical_or.accumulate(shell, axis)
        votes += behind & np.flip(np.logical_or.accumulate(np.flip(shell, axis), axis), axis)
    axis = int(np.abs(front).argmax())
    flipped = (axis,) if front[axis] > 0 else ()
    return np.asarray((votes >= 2) & np.flip(np.logical_or.accumulate(np.flip(shell, flipped), axis), flipped))


def _dilate_parts(parts: np.ndarray) -> np.ndarray:
    """Dilates a grid of part bit masks in place, so that neighbouring parts overlap."""
    for axis in list(range(3)) * _OVERLAP:
        along = np.moveaxis(parts, axis, 0)
        before = along.copy()
        along[1:] |= before[:-1]
        along[:-1] |= before[1:]
    return parts


def _bounding_box(samples: Floats) -> Floats:
    return np.array([samples.min(axis=0), samples.max(axis=0)])
