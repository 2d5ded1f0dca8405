"""Refines the quantisation of vertices where meshes meet, so that no cracks open between them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scenec.arrays import Floats
from scenec.scene import Transform
from scenec.spatial.rows import distinct_rows
from scenec_plugins.gltf.compression.precision import Array, finest_exponent, rounded
from scenec_plugins.gltf.native import Json

_CELL_SIZE = 2.0**-19  # Vertices this close, as a fraction of the largest coordinate, are taken to coincide.
_TOLERATED_GAP = 2.0**-24  # As such a fraction, this is the rounding error of single precision.
_MAX_COMPARED = 2_000_000  # With more instanced vertices, every border is treated as a seam, to bound the memory used.


class Patch(NamedTuple):
    """A glTF primitive's geometry, with each vertex's quantisation exponent and each instance's world matrix."""

    points: Array
    indices: Array
    exponents: Array
    matrices: list[Floats]


def mesh_matrices(document: Json) -> dict[int, list[Floats]]:
    """Returns the world matrices of each mesh's instances, by the mesh's index."""
    nodes = document.get("nodes", [])
    children = {child for node in nodes for child in node.get("children", ())}
    stack = [(node, np.eye(4)) for index, node in enumerate(nodes) if index not in children]
    matrices = defaultdict(list)
    while stack:
        node, world = stack.pop()
        if "matrix" in node:
            world = world @ np.reshape(node["matrix"], (4, 4)).T
        elif parts := {name: tuple(node[name]) for name in ("translation", "rotation", "scale") if name in node}:
            world = world @ Transform(**parts).matrix
        if "mesh" in node:
            matrices[node["mesh"]].append(np.eye(4) if "skin" in node else world)
        stack += [(nodes[child], world) for child in node.get("children", ())]
    return matrices


def close_seams(patches: Sequence[Patch]) -> None:
    """Reduces quantisation steps in place, wherever rounding would open a crack between primitives that meet.

    Vertices that coincide first take the smallest of their steps, which keeps them equal if their meshes have the same
    transform. Those that would still separate get the finest step that there is.
    """
    patches = [patch for patch in patches if patch.matrices and patch.indices.shape[1] > 1]
    if sum(len(patch.matrices) for patch in patches) < 2:
        return
    borders = [_border(patch) for patch in patches]
    pairs = list(zip(patches, borders, strict=True))
    sizes = [len(border) for border in borders]
    if not any(sizes):
        return
    exponents = np.concatenate([patch.exponents[border] for patch, border in pairs])
    finest = np.repeat([finest_exponent(np.abs(patch.points).max()) for patch in patches], sizes)
    if sum(len(patch.matrices) * len(border) for patch, border in pairs) > _MAX_COMPARED:
        exponents = np.minimum(exponents, finest)
    else:
        _Seams(pairs).refine(exponents, np.minimum(exponents, finest))
    for (patch, border), refined in zip(pairs, np.split(exponents, np.cumsum(sizes)[:-1]), strict=True):
        patch.exponents[border] = refined


def _border(patch: Patch) -> Array:
    """Returns the indices of the vertices on a primitive's open edges, or of all its vertices if it has lines."""
    if patch.indices.shape[1] == 2:
        return np.arange(len(patch.points))
    count = len(patch.points)
    _, positions = distinct_rows([patch.points])
    starts = positions[patch.indices]
    ends = np.roll(starts, 1, axis=1)
    edges, uses = np.unique(np.minimum(starts, ends) * count + np.maximum(starts, ends), return_counts=True)
    return np.flatnonzero(np.isin(positions, np.divmod(edges[uses % 2 == 1], count)))


class _Seams:
    """The pairs of vertices, on the open edges of different mesh instances, that coincide in world space."""

    def __init__(self, borders: Sequence[tuple[Patch, Array]]) -> None:
        self._points = np.concatenate([patch.points[border] for patch, border in borders])
        self._matrices = np.concatenate([patch.matrices for patch, _ in borders])
        copies = [len(patch.matrices) for patch, _ in borders]
        sizes = np.array([len(border) for _, border in borders])
        starts, counts = (np.cumsum(sizes) - sizes).repeat(copies), sizes.repeat(copies)
        instances = np.arange(len(counts)).repeat(counts)
        vertices = np.arange(len(instances)) + (starts - np.cumsum(counts) + counts)[instances]
        extents = np.repeat([np.abs(patch.points).max() for patch, _ in borders], copies)
        extents = extents * np.abs(self._matrices[:, :3, :3]).max(axis=(1, 2))
        world = self._to_world(self._points[vertices], instances) + self._matrices[instances, :3, 3]
        cells = world / (extents.max() * _CELL_SIZE or 1)
        # Two points that are near each other share a cell in at least one of four staggered grids.
        links = []
        for shift in (0.125, 0.375, 0.625, 0.875):
            firsts, groups = distinct_rows([np.floor(cells + shift)])
            others = np.flatnonzero(instances[firsts[groups]] != instances)
            links.append(firsts[groups[others]] * len(instances) + others)
        pairs = np.array(np.divmod(np.unique(np.concatenate(links)), len(instances)))
        self._vertices, self._instances = vertices[pairs], instances[pairs]
        self._tolerances = extents[self._instances].max(axis=0) * _TOLERATED_GAP
        self._gaps = world[pairs[0]] - world[pairs[1]]

    def refine(self, exponents: Array, finest: Array) -> None:
        """Reduces quantisation exponents in place until rounding separates no pair, or they have reached `finest`."""
        while True:
            pairs = self._vertices[:, self._separates(exponents)]
            current = exponents[pairs]
            wanted = np.where(current[0] == current[1], finest[pairs], current.min(axis=0)).clip(finest[pairs])
            if not (wanted < current).any():
                return
            np.minimum.at(exponents, pairs.ravel(), wanted.ravel())

    def _separates(self, exponents: Array) -> Array:
        """Returns, for each pair of coincident vertices, whether quantising with these exponents separates them."""
        shifts = rounded(self._points, exponents[:, None]) - self._points
        first, second = map(self._to_world, shifts[self._vertices], self._instances)
        before, after = (np.abs(gaps).max(axis=1) for gaps in (self._gaps, self._gaps + first - second))
        return np.asarray(after > before + self._tolerances)

    def _to_world(self, vectors: Array, instances: Array) -> Array:
        return np.asarray(np.einsum("nij,nj->ni", self._matrices[instances, :3, :3], vectors))
