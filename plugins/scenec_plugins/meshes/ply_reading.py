"""Reads a PLY file as a mesh or a point cloud."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from scenec.arrays import Integers, Rows
from scenec.errors import InputError
from scenec.images import ImageInfo
from scenec.importing import LinkedImages
from scenec.scene import DEFAULT_MATERIAL, WHITE, Attribute, Material, Mesh, Node, Polygons, TextureMap
from scenec.scene.geometry import strip_triangles, without_unused_points
from scenec.spatial.rows import has_distinct_indices
from scenec.spatial.vectors import normalize
from scenec.stages import Context
from scenec_plugins.meshes.native import PlyData
from scenec_plugins.meshes.ply_tables import ElementTable, read_tables

_UV_NAMES = (("s", "t"), ("u", "v"), ("texture_u", "texture_v"))
_COLOR_NAMES = (
    ("red", "green", "blue", "alpha"),
    ("diffuse_red", "diffuse_green", "diffuse_blue", "diffuse_alpha"),
    ("r", "g", "b", "a"),
)
_INDEX_PROPERTIES = ("vertex_indices", "vertex_index")
_SPLAT_NAMES = {"scale_0", "rot_0"}
_MAX_NAMES_SHOWN = 9


class _Element:
    """A PLY element's table, which tracks the properties that have not been read yet."""

    def __init__(self, table: ElementTable) -> None:
        self.table = table
        self.unread = dict.fromkeys(table.properties)

    def take(self, *names: str, is_index: bool = False) -> np.ndarray | None:
        """Marks properties as read and returns them as the columns of an array, or returns None if any is missing."""
        if not self.unread.keys() >= set(names):
            return None
        return np.column_stack([self.take_one(name, is_index=is_index) for name in names])

    def take_one(self, name: str, *, is_list: bool = False, is_index: bool = False) -> np.ndarray:
        del self.unread[name]
        return self.table.column(name, is_list=is_list, is_index=is_index)

    def take_colors(self) -> Rows | None:
        """Marks the colour properties as read, in any letter case, and returns their values from 0 to 1."""
        spellings = {name.lower(): name for name in self.unread if self.table.properties[name].count_kind is None}
        for names in _COLOR_NAMES:
            *color_names, alpha_name = (spellings.get(name, "") for name in names)
            colors = self.take(*color_names)
            if colors is not None:
                alpha = self.take(alpha_name)
                # Some programs write an alpha of 0 everywhere, which cannot be meant to hide the shape.
                if alpha is None or not alpha.any() or _as_fractions(alpha).min() == 1:
                    return _as_fractions(colors)
                return np.hstack([_as_fractions(colors), _as_fractions(alpha)])
        return None


def read_ply(path: Path, context: Context) -> list[Node]:
    """Reads a PLY file as one node. Vertex properties that `Mesh` has no field for become its `point_data`."""
    tables, comments = read_tables(path, context)
    elements = {name: _Element(table) for name, table in tables.items()}
    vertices = elements.pop("vertex", None)
    points = vertices.take("x", "y", "z") if vertices else None
    if vertices is None or points is None:
        raise InputError("the file has no vertices with the properties x, y and z", path)
    cloud = _cloud(points * 1.0, vertices, _substitute_indices(elements, len(points)))
    image_names = [comment.split(maxsplit=1)[-1] for comment in comments if comment.lower().startswith("texturefile ")]
    numbered = list(_faces(cloud, elements["face"], len(image_names))) if "face" in elements else []
    if "tristrips" in elements:
        numbered += _strips(cloud, elements["tristrips"])
    used_images = set()
    library = LinkedImages(context)
    for number, shape in numbered:
        if 0 <= number < len(image_names) and shape.texture_coordinates is not None:
            _set_texture(shape, library.load(image_names[number], path))
            used_images.add(number)
    image_names = [name for number, name in enumerate(image_names) if number not in used_images]
    shapes = [shape for _, shape in numbered]
    if "edge" in elements and (edges := elements["edge"].take("vertex1", "vertex2", is_index=True)) is not None:
        shapes.append(replace(cloud, indices=edges, material=replace(cloud.material, unlit=True)))
    unread = [
        f"{name} of a {element.table.element}" for element in (vertices, *elements.values()) for name in element.unread
    ]
    if unread or image_names:
        names = ", ".join([*unread, *image_names][:_MAX_NAMES_SHOWN])
        context.warn(f"these properties or images cannot be used, so they are left out: {names}", path)
    return [Node(path.stem, content=[*shapes] or [_visible_points(cloud)])]


def _substitute_indices(elements: dict[str, _Element], count: int) -> Integers:
    """Returns indices that map each vertex that a face uses to itself, and every other vertex to a used one.

    Programs leave NaN positions and zero normals on unused vertices, so these are replaced.
    """
    indices = np.arange(count)
    columns = elements["face"].table.columns if elements.keys() == {"face"} else {}
    corners = next((columns[name] for name in _INDEX_PROPERTIES if name in columns), indices)
    is_used = np.isin(indices, corners)
    return np.where(is_used, indices, is_used.argmax()) if is_used.any() else indices


def _cloud(points: Rows, vertices: _Element, substitutes: Integers) -> Mesh:
    """Converts a PLY file's `vertex` element to a point cloud that keeps its colours, normals and other properties."""
    if not np.isfinite(points).all():
        points = points[substitutes]
    cloud = Mesh(points, np.arange(len(points))[:, None], colors=vertices.take_colors())
    cloud.material = _material(cloud.colors)
    properties = vertices.table.properties
    normals = vertices.take("nx", "ny", "nz")
    if normals is not None:
        normals = np.nan_to_num(normals * 1.0)[substitutes]
        if normals.any(axis=1).all():
            cloud.normals = normalize(normals)
        else:  # Missing normals cannot be computed for points, so all normals are kept as plain properties.
            vertices.unread = dict.fromkeys(("nx", "ny", "nz")) | vertices.unread
    uvs = next((rows for names in _UV_NAMES if (rows := vertices.take(*names)) is not None), None)
    cloud.texture_coordinates = None if uvs is None else _with_v_down(uvs)
    scalars = [name for name in vertices.unread if properties[name].count_kind is None]
    cloud.point_data = {name: vertices.table.as_declared(name) for name in scalars} or None
    vertices.unread = dict.fromkeys(name for name in vertices.unread if name not in scalars)
    cloud.native = PlyData(properties["x"].kind.itemsize == 8, points if set(scalars) >= _SPLAT_NAMES else None)
    return cloud


def _visible_points(cloud: Mesh) -> Mesh:
    """Returns an unlit point cloud without its NaN points, which scanners write for rays that hit nothing."""
    seen = np.flatnonzero(np.isfinite(cloud.points).all(axis=1))
    material = replace(cloud.material, color=WHITE, unlit=True)
    return without_unused_points(replace(cloud, indices=seen[:, None], material=material)) if len(seen) else cloud


def _corner_lists(element: _Element) -> tuple[Integers, Integers] | None:
    """Returns the concatenated vertex indices of faces or strips, and the number of indices in each."""
    name = next((name for name in _INDEX_PROPERTIES if name in element.unread), None)
    if name is None:
        return None
    corners = element.take_one(name, is_list=True, is_index=True).astype(np.int64)
    return corners, element.table.columns[f"#{name}"].astype(np.int64)


def _strips(cloud: Mesh, strips: _Element) -> Iterator[tuple[int, Mesh]]:
    """Yields the triangles of a `tristrips` element. -1 starts a new strip, and a repeated index joins two strips."""
    if lists := _corner_lists(strips):
        indices = np.insert(lists[0], lists[1].cumsum(), -1)
        lengths = np.diff(np.flatnonzero(indices < 0), prepend=-1) - 1
        triangles = indices[indices >= 0][strip_triangles(lengths)]
        yield 0, replace(cloud, indices=triangles[has_distinct_indices(triangles)])


def _faces(cloud: Mesh, faces: _Element, image_count: int) -> Iterator[tuple[int, Mesh | Polygons]]:
    """Splits a PLY file's faces by texture, and yields each texture's number with the shape that uses it.

    If only some faces have texture coordinates, the others get the number -1.
    """
    lists = _corner_lists(faces)
    if lists is None:
        return
    corners, sizes = lists
    if corners.min(initial=0) < 0:
        raise InputError("a face has a negative vertex index", faces.table.path)
    colors = faces.take_colors() if cloud.colors is None else None
    numbers = np.zeros(len(sizes), np.int32)
    if "texnumber" in faces.unread:
        numbers = faces.take_one("texnumber", is_index=True).astype(np.int32).clip(-1, image_count)
    uvs = None
    if "texcoord" in faces.unread:
        uvs = faces.take_one("texcoord", is_list=True)
        uv_sizes = faces.table.columns["#texcoord"].astype(np.int64)
        has_uvs = uv_sizes == 2 * sizes
        uvs = uvs[has_uvs.repeat(uv_sizes)].reshape(-1, 2) if has_uvs.any() else None
        numbers = numbers if uvs is None else np.where(has_uvs, numbers.clip(0), -1)
        if uv_sizes[~has_uvs].any():
            faces.unread["texcoord"] = None
    if not np.ptp(numbers):
        yield int(numbers[0]), _shape(cloud, corners, sizes, colors, uvs)
        return
    by_corner = numbers.repeat(sizes)
    for number in np.unique(numbers).tolist():
        is_selected = numbers == number
        selected_colors = None if colors is None else colors[is_selected]
        selected_uvs = None if uvs is None or number < 0 else uvs[by_corner[by_corner >= 0] == number]
        yield number, _shape(cloud, corners[by_corner == number], sizes[is_selected], selected_colors, selected_uvs)


def _shape(cloud: Mesh, corners: Integers, sizes: Integers, colors: Rows | None, uvs: Rows | None) -> Mesh | Polygons:
    if (sizes == 3).all() and colors is None and uvs is None:
        return replace(cloud, indices=corners.reshape(-1, 3))
    ends = sizes.cumsum()
    shape = Polygons(cloud.points, np.insert(corners, ends, -1), convex=False, material=cloud.material)
    shape.native = cloud.native
    shape.point_data = cloud.point_data
    by_point = cloud.colors, cloud.normals, cloud.texture_coordinates
    shape.colors, shape.normals, shape.texture_coordinates = (
        None if values is None else Attribute(values) for values in by_point
    )
    if colors is not None:
        shape.colors = Attribute(colors, by_face=True)
        shape.material = _material(colors)
    if uvs is not None:
        shape.texture_coordinates = Attribute(_with_v_down(uvs), np.insert(np.arange(ends[-1]), ends, -1))
    return shape


def _set_texture(shape: Mesh | Polygons, image: ImageInfo | None) -> None:
    if image:
        blending = shape.material.blending if image.blending == "opaque" else image.blending
        color_map = TextureMap(image.texture, ("repeat", "repeat"))
        shape.material = replace(shape.material, color=WHITE, color_map=color_map, blending=blending)


def _material(colors: Rows | None) -> Material:
    if colors is None:
        return DEFAULT_MATERIAL
    return Material(WHITE, blending="blend" if colors.shape[1] == 4 else "opaque")


def _as_fractions(values: np.ndarray) -> Rows:
    """Scales colour values to the range 0 to 1. Some programs write 0 to 255 whatever the declared type."""
    if values.dtype.kind == "f":
        return np.asarray(values / 255 if values.max() > 2 else values, float)
    return np.asarray(values / (65535 if values.max() > 255 else 255), float).clip(0, 1)


def _with_v_down(uvs: Rows) -> Rows:
    """Flips texture coordinates, since V points up in PLY and down in the scene model."""
    return np.asarray(np.nan_to_num(uvs) * (1.0, -1.0) + (0, 1))
