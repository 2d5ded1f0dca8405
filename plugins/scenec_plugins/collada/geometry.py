"""Converts the primitives of COLLADA meshes to shapes."""

from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from scenec.arrays import Floats, Integers, Rows
from scenec.importing import Corners, Vertices, faces_shape, indexed_mesh
from scenec.scene import Mesh, Polygons
from scenec.scene.geometry import strip_triangles, triangulate_polygon
from scenec.spatial.runs import concatenated_ranges
from scenec_plugins.collada.document import Document

_PRIMITIVES = ("triangles", "polylist", "polygons", "tristrips", "trifans", "lines", "linestrips")


class Part(NamedTuple):
    """One primitive of a mesh, before a material is bound to it."""

    shape: Mesh | Polygons
    symbol: str
    """The name by which an instance binds a material."""
    uv_sets: tuple[int, ...]
    """The file's number for each of the shape's sets of texture coordinates."""


class _Input(NamedTuple):
    semantic: str
    source: Element
    offset: int
    number: int


def positions_of(document: Document, geometry: Element) -> Floats:
    """Returns the (n, 3) vertex positions of a <geometry>. One that is not a mesh has none."""
    mesh = geometry.find("mesh")
    if mesh is None or (source := document.inputs(mesh.find("vertices"), mesh).get("POSITION")) is None:
        return np.empty((0, 3))
    return document.finite(_columns(document.table(source), 3), source)


def parts_of(document: Document, geometry: Element, vertices: Vertices) -> Iterator[Part]:
    """Converts each non-empty primitive of a <geometry>, such as <triangles>, to a shape with its material symbol."""
    mesh = geometry.find("mesh")
    if mesh is None:
        document.left_out.update(f"<{part.tag}> geometry" for part in geometry if part.tag not in ("asset", "extra"))
        return
    for primitive in mesh:
        lists = [part for part in primitive.iter() if part.tag in ("p", "h") and part.text and not part.text.isspace()]
        if primitive.tag not in _PRIMITIVES or not lists:
            continue
        inputs = list(_inputs(document, primitive, mesh))
        stride = 1 + max((document.count(entry, "offset", 0) for entry in primitive.findall("input")), default=0)
        indices = document.integers(primitive, " ".join(part.text or "" for part in lists))
        lengths = np.array([len((part.text or "").split()) for part in lists] if lists[1:] else [len(indices)])
        if (lengths % stride).any():
            raise document.error(f"<{primitive.tag}> does not have {stride} indices for each vertex", primitive)
        corners = _corners(document, primitive, inputs, indices.reshape(-1, stride), len(vertices.points))
        shape = _shape(document, primitive, vertices, corners, lists, lengths // stride)
        if shape is not None:
            uv_sets = tuple(entry.number for entry in inputs if entry.semantic == "TEXCOORD")
            yield Part(shape, primitive.get("material", ""), uv_sets)
    if len(vertices.points) and not any(primitive.tag in _PRIMITIVES for primitive in mesh):
        cells = np.arange(len(vertices.points))
        inputs = [_Input(name, source, 0, 0) for name, source in document.inputs(mesh.find("vertices"), mesh).items()]
        corners = _corners(document, mesh, inputs, cells[:, None], len(cells))
        yield Part(indexed_mesh(vertices, corners, cells[:, None]), "", ())


def _inputs(document: Document, primitive: Element, mesh: Element) -> Iterator[_Input]:
    """Yields a primitive's inputs, with those of the mesh's <vertices> in place of VERTEX."""
    for entry in primitive.findall("input"):
        offset = document.count(entry, "offset", 0)
        for part in mesh.findall("vertices/input") if entry.get("semantic") == "VERTEX" else [entry]:
            number = int(text) if (text := part.get("set", "")[:9]).isdecimal() else 0
            yield _Input(part.get("semantic", ""), document.source(part, "source", within=mesh), offset, number)


def _corners(document: Document, primitive: Element, inputs: list[_Input], indices: Integers, count: int) -> Corners:
    def values(semantic: str, width: int | None = None) -> Iterator[Rows]:
        for entry in inputs:
            if entry.semantic == semantic:
                table, rows = document.table(entry.source), indices[:, entry.offset]
                if rows.min() < -1 or rows.max() >= max(len(table), 1):
                    raise document.error(f"a {semantic} index is out of range for its <source>", primitive)
                table = _columns(table, width or (4 if table.shape[1] > 3 else 3))
                with np.errstate(over="ignore"):  # The added row is for the index -1, which means no value.
                    table = np.concatenate([table, np.zeros((1, table.shape[1]))], dtype=np.float32)
                yield table.take(rows, 0)

    position = next((entry for entry in inputs if entry.semantic == "POSITION"), None)
    if position is None:
        raise document.error(f"<{primitive.tag}> has no vertex positions", primitive)
    vertices = np.ascontiguousarray(indices[:, position.offset])
    if vertices.min() < 0 or vertices.max() >= count:
        raise document.error(f"an index refers to a vertex that the mesh does not have; it has {count:,}", primitive)
    document.left_out["additional set of vertex colours"] += max(sum(e.semantic == "COLOR" for e in inputs) - 1, 0)
    return Corners(vertices, next(values("NORMAL", 3), None), next(values("COLOR"), None), tuple(values("TEXCOORD", 2)))


def _columns(table: Floats, width: int) -> Floats:
    """Returns a table with exactly `width` columns, adding zeros if necessary."""
    return table[:, :width] if table.shape[1] >= width else np.pad(table, ((0, 0), (0, width - table.shape[1])))


def _shape(
    document: Document, primitive: Element, vertices: Vertices, corners: Corners, lists: list[Element], sizes: Integers
) -> Mesh | Polygons | None:
    """Builds a primitive's shape, or returns None if it has no whole face or line.

    `sizes` has the number of vertices in each of `lists`, which are the primitive's <p> and <h> elements.
    """
    rows: Integers = np.arange(len(corners.vertices))
    match primitive.tag:
        case "triangles" | "lines":
            width = 3 if primitive.tag == "triangles" else 2
            if len(rows) % width:
                raise document.error(f"the last of the {primitive.tag} does not have {width} vertices", primitive)
            cells = rows.reshape(-1, width)
        case "linestrips":
            firsts = np.delete(rows, sizes.cumsum() - 1)
            cells = np.column_stack([firsts, firsts + 1])
        case "tristrips":
            cells = strip_triangles(sizes)
        case "trifans":
            counts = (sizes - 2).clip(0)
            hubs, steps = (sizes.cumsum() - sizes).repeat(counts), concatenated_ranges(counts)
            cells = np.column_stack([hubs, hubs + steps + 1, hubs + steps + 2])
        case _:
            if (vcount := primitive.find("vcount")) is not None:
                sizes = document.integers(vcount)
                if sizes.sum() != len(rows) or sizes.min() < 0 or sizes.max() > len(rows):
                    raise document.error("<vcount> does not match the number of indices in <p>", vcount)
            elif any(part.tag == "h" for part in lists):
                rows, sizes = _without_holes(vertices.points[corners.vertices], lists, sizes)
            rows = rows[(sizes >= 3).repeat(sizes)]
            return faces_shape(vertices, corners.take(rows), sizes[sizes >= 3]) if len(rows) else None
    return indexed_mesh(vertices, corners, cells) if len(cells) else None


def _without_holes(points: Rows, lists: list[Element], sizes: Integers) -> tuple[Integers, Integers]:
    """Triangulates the polygons that have holes. Returns the rows of `points` that form the faces, and their sizes."""
    starts = sizes.cumsum() - sizes
    outlines = [number for number, part in enumerate(lists) if part.tag == "p"]
    rows, new_sizes = [np.empty(0, int)], []
    for first, last in zip(outlines, [*outlines[1:], len(lists)], strict=True):
        rings = starts[first] + np.arange(sizes[first:last].sum())
        if last - first == 1:
            rows.append(rings)
            new_sizes.append(len(rings))
            continue
        outline = points[rings[: sizes[first]]] - points[rings[0]]
        normal = np.cross(outline, np.roll(outline, -1, axis=0)).sum(axis=0)
        axis = int(np.abs(normal).argmax())
        plane = [(axis + 1) % 3, (axis + 2) % 3][:: 1 if normal[axis] > 0 else -1]
        triangles = triangulate_polygon(points[rings][:, plane], sizes[first:last].cumsum().tolist())
        rows.append(rings[triangles].ravel())
        new_sizes += [3] * len(triangles)
    return np.concatenate(rows), np.array(new_sizes, int)
