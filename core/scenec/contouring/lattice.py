"""Defines a regular grid of nodes over an image, and the sparse matrices for fitting a thin plate on it."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from scenec.arrays import Floats
from scenec.contouring.arrays import Positions, Singles


@dataclass(frozen=True)
class Lattice:
    """Represents the coarse regular grid of nodes on which a thin-plate surface is solved."""

    shape: tuple[int, int]
    spacing: float
    """The distance between nodes, in cells."""
    corner: tuple[float, float] = (0, 0)
    """The row and the column of the lattice's first node."""

    @classmethod
    def covering(cls, positions: Positions, rows: Floats, columns: Floats, spacing: float, max_nodes: int) -> "Lattice":
        """Returns a lattice of nodes that covers both the (row, column) `positions` and the grid `rows` x `columns`.

        The nodes are `spacing` apart, or further if there would otherwise be more than `max_nodes` of them.
        """
        first = np.minimum(positions.min(axis=0), (rows[0], columns[0]))
        sides = np.maximum(positions.max(axis=0), (rows[-1], columns[-1])) - first
        spacing = max(spacing, float(np.sqrt(sides.prod() / max_nodes)))
        down, across = (max(3, int(side / spacing) + 2) for side in sides)
        return cls((down, across), spacing, (first[0], first[1]))

    @property
    def axes(self) -> tuple[Floats, Floats]:
        """The image coordinates of the lattice's rows of nodes, and those of its columns of nodes."""
        rows, columns = (
            start + self.spacing * np.arange(count) for start, count in zip(self.corner, self.shape, strict=True)
        )
        return rows, columns

    def sampling(self, points: Positions) -> sparse.csr_array:
        """Returns the matrix that interpolates bilinearly from the nodes to (row, column) points."""
        positions = ((points - self.corner) / self.spacing).clip(0, np.subtract(self.shape, 1 + 1e-9))
        whole, fraction = np.divmod(positions, 1)
        down, across = fraction.T
        columns = self.shape[1]
        nodes = (whole @ (columns, 1)).astype(np.int32)[:, None] + np.array([0, 1, columns, columns + 1], np.int32)
        weights = np.column_stack([(1 - down) * (1 - across), (1 - down) * across, down * (1 - across), down * across])
        starts = np.arange(0, nodes.size + 1, 4, dtype=np.int32)
        return sparse.csr_array((weights.ravel(), nodes.ravel(), starts), shape=(len(points), self.shape[0] * columns))

    def bending(self, stiffness: Floats) -> sparse.csr_array:
        """Returns the matrix of the quadratic form that gives the bending energy of a thin plate with free edges.

        The energy is the integral of stiffness * (zxx^2 + 2 zxy^2 + zyy^2).
        """
        rows, columns = self.shape
        inside_cells = (stiffness[:-1, :-1] + stiffness[1:, :-1] + stiffness[:-1, 1:] + stiffness[1:, 1:]) / 4
        terms = (
            (np.s_[:, :-2], stiffness[:, 1:-1], {0: 1, 1: -2, 2: 1}),
            (np.s_[:-2], stiffness[1:-1], {0: 1, columns: -2, 2 * columns: 1}),
            (np.s_[:-1, :-1], 2 * inside_cells, {0: 1, 1: -1, columns: -1, columns + 1: 1}),
        )
        # Each term is a weighted square of differences, summed over the nodes where its stencil can start.
        size = rows * columns
        diagonals: dict[int, Floats] = {}
        for starts, weights, stencil in terms:
            at_start = np.zeros(self.shape)
            at_start[starts] = weights / self.spacing**2
            for column, first in stencil.items():
                for row, second in stencil.items():
                    diagonal = diagonals.setdefault(column - row, np.zeros(size))
                    diagonal[column:] += first * second * at_start.ravel()[: size - column]
        return sparse.dia_array((np.array(list(diagonals.values())), list(diagonals)), shape=(size, size)).tocsr()

    def upsample(self, nodes: Floats, rows: Floats, columns: Floats) -> Singles:
        """Interpolates the values at the lattice's nodes onto the finer grid `rows` x `columns`, in image cells.

        It uses cubic splines, because linear interpolation would leave visible facets.
        """
        down, across = self._cubic(rows - self.corner[0]), self._cubic(columns - self.corner[1])
        padded = np.pad(nodes, 1, mode="reflect", reflect_type="odd").astype(np.float32)
        return np.ascontiguousarray((across @ (down @ padded[: down.shape[1], : across.shape[1]]).T).T)

    def _cubic(self, positions: Floats) -> sparse.csr_array:
        """Returns the sparse matrix of Catmull-Rom weights that interpolates from nodes to `positions` on one axis.

        Its columns are for a padded array of nodes, which has one extra node before the first.
        """
        whole, t = np.divmod(positions / self.spacing, 1)
        weights = np.vander(t, 4) @ np.array([[-1, 3, -3, 1], [2, -5, 4, -1], [-1, 0, 1, 0], [0, 2, 0, 0]]) / 2
        nodes = whole.astype(int)[:, None] + np.arange(4)
        return sparse.csr_array((weights.ravel().astype(np.float32), nodes.ravel(), np.arange(0, nodes.size + 1, 4)))
