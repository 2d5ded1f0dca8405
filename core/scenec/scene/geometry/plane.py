"""The reference surface of flat terrain."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from scenec.arrays import Floats, Integers
from scenec.scene.model.height_field import HeightField, HeightGrid, Heights, Surface
from scenec.spatial import affine


@dataclass(frozen=True, eq=False)
class Plane:
    """The `Surface` of terrain that lies on a plane rather than on a planet."""

    shape: tuple[int, int]
    matrix: Floats
    """The 4 x 4 matrix from (column, height, row, 1) to scene coordinates."""
    wraps: ClassVar = False
    poles: ClassVar = (False, False)
    first_row: ClassVar = 0

    @classmethod
    def of(cls, field: HeightField, world: Floats) -> "Plane":
        """Returns the plane of a height field that has the given 4 x 4 world matrix."""
        local = np.eye(4)
        local[np.ix_([0, 2, 3], [0, 2, 3])] = field.grid_to_ground
        return cls(field.shape, world @ local)

    @property
    def exaggeration(self) -> float:
        """The length in the scene of one metre of height."""
        return float(np.linalg.norm(self.matrix[:3, 1]))

    def points(self, rows: Integers, columns: Integers, heights: Heights | float) -> Floats:
        """Returns the (..., 3) positions of the given samples at the given heights."""
        return affine.apply(self.matrix, np.stack(np.broadcast_arrays(columns, heights, rows), axis=-1, dtype=float))

    def curvature_drop(self, rows: Integers, columns: Integers) -> Floats:
        """Returns zero as the drop below the tangent plane, since flat terrain has no curvature."""
        return np.zeros(1)

    def strip(self, grid: HeightGrid, start: int, stop: int) -> Heights:
        """Returns the heights of the rows from `start` up to `stop`."""
        return grid[start:stop, :]


def cell_size(surface: Surface) -> float:
    """Returns the length of the longer side of the cell at the centre of a surface."""
    row, column = ((count - 2) // 2 for count in surface.shape)
    corners = surface.points(np.add(row, (0, 1, 0)), np.add(column, (0, 0, 1)), 0)
    return float(np.linalg.norm(corners[1:] - corners[0], axis=1).max())
