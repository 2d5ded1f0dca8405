"""Converts FBX meshes, with their skins and blend shapes."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from scenec import limits
from scenec.arrays import Floats, Integers, Rows
from scenec.errors import InputError, quoted
from scenec.importing import Corners, Influences, Vertices, faces_shape, indexed_mesh, influences_of, skin_of
from scenec.scene import Mesh, Morph, Node, Polygons
from scenec.spatial.runs import concatenated_ranges
from scenec.text import LARGEST_NUMBER
from scenec_plugins.fbx.materials import Materials
from scenec_plugins.fbx.parsing import Record, floats, integers


def add_mesh(
    mesh: Record, file: Record, nodes: list[Node], materials: Materials, path: Path, left_out: Counter[str]
) -> None:
    """Adds a mesh to each node that uses it, as a shape for each material. The nodes share the shapes' arrays."""
    points = checked_points(mesh["vertices"], mesh["name"], path)
    if not len(points):
        return
    skins = [skin for skin in mesh["skins"] if skin["clusters"]]
    clusters = skins[0]["clusters"] if skins else []
    left_out["additional skin of a mesh"] += len(skins[1:])
    left_out["dual-quaternion skinning"] += bool(skins) and skins[0]["has_dual_quaternions"]
    left_out["additional set of vertex colours"] += len(mesh["colors"][1:])
    influences = _influences(clusters, len(points)) if clusters else None
    channels = [file["channels"][channel] for channel in mesh["channels"]]
    targets = [(channel, shape) for channel in channels for shape in channel["shapes"]]
    limits.GENERATED.check(len(points) * len(targets), path)
    names = tuple(channel["name"] if shape is channel["shapes"][-1] else shape["name"] for channel, shape in targets)
    morphs = tuple(_morph(shape, len(points), path) for _, shape in targets)
    parts = list(_parts(mesh, Vertices(points, influences, morphs, names)))
    weights = [shape_weights(channel, np.array([channel["weight"]]))[0] for channel in channels]
    uv_names = tuple(name for name, _ in mesh["uv_sets"])
    shapes: dict[tuple[int, int | None], Mesh | Polygons] = {}
    for index in mesh["nodes"]:
        node, slots = nodes[index], file["nodes"][index]["materials"]
        for number, (slot, shape) in enumerate(parts):
            material = slots[slot if 0 <= slot < len(slots) else 0] if slots else None
            if (number, material) not in shapes:
                shapes[number, material] = replace(shape, material=materials.get(material, uv_names), name=mesh["name"])
            node.content.append(shapes[number, material])
        node.weights = tuple(weight for row in weights for weight in row.tolist())
        if influences:
            binds = np.tile(np.eye(4), (len(clusters) + 1, 1, 1))
            binds[:-1, :3] = np.array([cluster["inverse_bind"] for cluster in clusters]).mT
            if not np.isfinite(binds).all():
                raise InputError(f"the bind pose of the mesh {quoted(node.name)} is not finite", path)
            joints = [nodes[cluster["node"]] for cluster in clusters]
            node.skin = skin_of(node, joints, binds, influences, skins[0]["name"])


def checked_points(data: bytes, name: str, path: Path) -> Floats:
    """Converts the bytes of vertex positions to an (n, 3) array. Raises InputError for a non-finite or huge value."""
    points = floats(data, 3)
    if not (np.abs(points) < LARGEST_NUMBER).all():
        raise InputError(f"a vertex of the geometry {quoted(name)} is not finite, or is too large", path)
    return points


def shape_weights(channel: Record, values: Floats) -> Floats:
    """Returns the weight of each shape of an FBX blend channel at each of `values`, as (values, shapes).

    A channel with in-between shapes passes through each in turn. Beyond the first and last, it is extrapolated.
    """
    stops, owners = np.unique([0.0, *(shape["full_weight"] for shape in channel["shapes"])], return_index=True)
    weights = np.zeros((len(values), 1 + len(channel["shapes"])))
    if len(stops) > 1:
        before = (np.searchsorted(stops, values) - 1).clip(0, len(stops) - 2)
        fraction = (values - stops[before]) / np.diff(stops)[before]
        rows = np.arange(len(values))
        weights[rows, owners[before]], weights[rows, owners[before + 1]] = 1 - fraction, fraction
    return weights[:, 1:]


def _parts(mesh: Record, vertices: Vertices) -> Iterator[tuple[int, Mesh | Polygons]]:
    """Yields the faces, lines and points of each material slot, with the slot's index."""
    corners = Corners(
        integers(mesh["vertex_indices"]),
        _expanded(mesh["normals"], 3) if mesh["normals"] else None,
        _expanded(mesh["colors"][0], 4) if mesh["colors"] and mesh["colors"][0] else None,
        tuple(_expanded(uvs, 2) for _, uvs in mesh["uv_sets"]),
    )
    starts, sizes = integers(mesh["faces"]).reshape(-1, 2).T
    slots = integers(mesh["face_material"]) if mesh["face_material"] else np.zeros(len(sizes), np.int32)
    groups = slots.astype(np.int64) * 4 + sizes.clip(max=3)
    for group in sorted(set(groups[sizes > 0].tolist())):
        slot, size = divmod(group, 4)
        chosen = sizes[groups == group]
        rows = starts[groups == group].repeat(chosen) + concatenated_ranges(chosen)
        part = corners if len(rows) == len(corners.vertices) else corners.take(rows)
        cells = np.arange(len(rows))
        yield (
            slot,
            faces_shape(vertices, part, chosen) if size == 3 else indexed_mesh(vertices, part, cells.reshape(-1, size)),
        )
    if not len(sizes):
        cells = np.arange(len(vertices.points))
        uv_sets = tuple(np.zeros((len(cells), 2)) for _ in mesh["uv_sets"])
        yield 0, indexed_mesh(vertices, Corners(cells, uv_sets=uv_sets), cells[:, None])


def _expanded(attribute: tuple[bytes, bytes], width: int) -> Rows:
    """Returns an indexed attribute's value for each use of a vertex. A missing value is zero."""
    values, indices = floats(attribute[0], width), integers(attribute[1])
    with np.errstate(over="ignore"):
        table = np.concatenate([values, np.zeros((1, width))], dtype=np.float32)
    return table.take(indices, 0, mode="wrap")


def _influences(clusters: list[Record], count: int) -> Influences:
    lists = [integers(cluster["vertices"]) for cluster in clusters]
    vertices = np.concatenate(lists)
    joints = np.arange(len(clusters)).repeat(list(map(len, lists)))
    weights = np.concatenate([np.frombuffer(cluster["weights"]) for cluster in clusters])
    exists = _exists(vertices, count)
    return influences_of(vertices[exists], joints[exists], weights[exists], count, len(clusters))


def _morph(shape: Record, count: int, path: Path) -> Morph:
    vertices = integers(shape["offset_vertices"])
    exists = _exists(vertices, count)

    def dense(offsets: Floats) -> Rows:
        table = np.zeros((count, 3), np.float32)
        table[vertices[exists]] = offsets[exists]
        return table

    points, normals = (checked_points(shape[f"{kind}_offsets"], shape["name"], path) for kind in ("position", "normal"))
    return Morph(dense(points), dense(normals) if len(normals) == len(vertices) and normals.any() else None)


def _exists(vertices: Integers, count: int) -> np.ndarray:
    """Returns which indices are in range. A deformer may still list vertices that were deleted from its mesh."""
    return (vertices >= 0) & (vertices < count)
