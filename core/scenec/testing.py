"""Helpers for a plugin's tests: small scenes, a comparison of geometry, and a round trip through a format.

Example:
    ```python
    from scenec.testing import assert_round_trip, cube, nested

    assert_round_trip(nested(cube()), ".glb")
    ```
"""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from scenec import api
from scenec.arrays import Floats
from scenec.scene import Channel, Clip, Content, HeightField, Mesh, Node, Polygons, Scene, Transform, world_meshes
from scenec.scene.geometry import corners_of
from scenec.scene.operations import freeze_arrays

__all__ = [
    "assert_round_trip",
    "assert_same_geometry",
    "cube",
    "hill",
    "moving",
    "nested",
    "round_trip",
    "scene_of",
    "triangle",
]

_KINDS = {3: "triangles", 2: "lines", 1: "points"}


def triangle() -> Mesh:
    """Returns a mesh of one triangle, with the vertices (1, 0, 0), (0, 1, 0) and (0, 0, 1)."""
    return Mesh(np.eye(3), np.array([[0, 1, 2]]))


def cube() -> Polygons:
    """Returns a cube of six quads, which extends from 0 to 1 along each axis."""
    faces = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
    return Polygons(np.array(list(product((0.0, 1.0), repeat=3))), corners_of(np.array(faces)))


def hill() -> HeightField:
    """Returns an asymmetric hill of 9 rows and 13 columns, 10 m apart, with heights from about 100 m to 150 m."""
    rows, columns = np.mgrid[:9, :13]
    return HeightField((100 + 50 * np.exp(-((rows - 3) ** 2 + (columns - 8) ** 2) / 12)).astype(np.float32), (10, 10))


def scene_of(*content: Content, name: str = "Part") -> Scene:
    """Builds a scene with a single node.

    Args:
        *content: The node's shapes, cameras and lights.
        name: The node's name.

    Returns:
        The scene.
    """
    return Scene([Node(name, content=list(content))])


def nested(*content: Content) -> Scene:
    """Builds a scene in which one node has two parents, one of which rotates, stretches and mirrors it.

    This is the case that exporters most often get wrong.

    Args:
        *content: The shared node's shapes, cameras and lights.

    Returns:
        The scene.
    """
    leaf = Node("Part", Transform(translation=(0, 0, 2)), content=list(content))
    awkward = Transform(translation=(5, 1, 0), rotation=(0, 0.6, 0, 0.8), scale=(2, 1, -3))
    return Scene([Node("Plain", children=[leaf]), Node("Awkward", awkward, [leaf])])


def moving(*content: Content) -> Scene:
    """Builds a scene with a single node, and a clip that raises the node by 2 m in one second.

    Args:
        *content: The node's shapes, cameras and lights.

    Returns:
        The scene.
    """
    node = Node("Part", Transform(), content=list(content))
    rise = Channel(node, "translation", np.array([0.0, 1]), np.array([[0.0, 0, 0], [0, 2, 0]]))
    return Scene([node], [Clip("rise", [rise])])


def assert_same_geometry(found: Scene, expected: Scene, tolerance: float = 1e-5) -> None:
    """Asserts that two scenes show the same triangles, lines and points in world coordinates, with the same winding.

    The hierarchy, the order of elements, colours, names and animation are not compared.

    Args:
        found: The scene to check.
        expected: The reference scene.
        tolerance: The allowed difference in each coordinate, as a fraction of the size of `expected`.

    Raises:
        AssertionError: The geometry differs. The message describes the first difference.
    """
    __tracebackhide__ = True
    elements = [(_KINDS[width], _world_elements(found, width), _world_elements(expected, width)) for width in _KINDS]
    for kind, actual, wanted in elements:
        if len(actual) != len(wanted):
            raise AssertionError(f"found {len(actual):,} {kind}, and expected {len(wanted):,}")
    bounds = expected.bounds()
    max_distance = tolerance * (0 if bounds is None else np.ptp(bounds, axis=0).max()) or tolerance
    for kind, actual, wanted in elements:
        for candidates, others, problem in ((wanted, actual, "missing"), (actual, wanted, "not expected")):
            if len(candidates) and (is_unmatched := _nearest_distances(candidates, others) > max_distance).any():
                first = candidates[is_unmatched][:1]
                hint = (
                    "; it faces the other way" if _nearest_distances(first[:, ::-1], others)[0] <= max_distance else ""
                )
                raise AssertionError(
                    f"{is_unmatched.sum():,} {kind} are {problem}, such as {first[0].round(6).tolist()}{hint}"
                )


def round_trip(
    scene: Scene, suffix: str, *, writing: dict[str, Any] | None = None, reading: dict[str, Any] | None = None
) -> Scene:
    """Writes a scene to a temporary file, and reads it back.

    Args:
        scene: The scene to write.
        suffix: The suffix that selects the format, such as `.glb`.
        writing: The exporter's options.
        reading: The importer's options.

    Returns:
        The scene that was read.
    """
    with TemporaryDirectory() as folder:
        path = Path(folder, f"scene{suffix}")
        api.write(scene, path, **writing or {})
        return api.read(path, **reading or {})


def assert_round_trip(scene: Scene, suffix: str, tolerance: float = 1e-5, **options: dict[str, Any]) -> None:
    """Asserts that a scene has the same geometry after it is written to a format and read back.

    Args:
        scene: The scene to write.
        suffix: The suffix that selects the format, such as `.glb`.
        tolerance: The allowed difference in each coordinate, as a fraction of the scene's size.
        **options: `writing` and `reading`, as for `round_trip`.

    Raises:
        AssertionError: The geometry differs.
    """
    __tracebackhide__ = True
    assert_same_geometry(round_trip(scene, suffix, **options), scene, tolerance)


def _world_elements(scene: Scene, width: int) -> Floats:
    """Returns the (count, width, 3) world positions of all triangles, lines or points, for a `width` of 3, 2 or 1."""
    scene = scene.copy()
    freeze_arrays(scene)
    meshes = (mesh for _, mesh in world_meshes(scene) if mesh.indices.shape[1] == width)
    return np.concatenate([np.empty((0, width, 3)), *(mesh.points[mesh.indices] for mesh in meshes)])


def _nearest_distances(elements: Floats, others: Floats) -> Floats:
    """Returns the distance from each triangle, line or point in `elements` to the most similar one in `others`.

    The distance is the largest difference in any coordinate, for the best cyclic order of the vertices.
    """

    def shifted() -> Iterator[Floats]:
        for shift in range(others.shape[1]):
            yield np.roll(others, shift, axis=1).reshape(len(others), -1)

    return np.asarray(KDTree(np.concatenate(list(shifted()))).query(elements.reshape(len(elements), -1), p=np.inf)[0])
