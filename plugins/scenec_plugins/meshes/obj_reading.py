"""Reads Wavefront OBJ."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scenec.arrays import Floats, Integers
from scenec.errors import InputError, quoted
from scenec.scene import DEFAULT_MATERIAL, WHITE, Attribute, Material, Mesh, Node, Polygons, Polylines
from scenec.scene.geometry import corner_normals
from scenec.spatial.vectors import normalize
from scenec.stages import Context
from scenec_plugins.meshes.mtl_reading import MaterialLibrary, before_first_hash, without_comment
from scenec_plugins.meshes.native import adapted_to_shape, without_maps
from scenec_plugins.meshes.obj_text import RUN, Statements, read_statements, zbrush_colors

_LISTS = ("v", "vt", "vn")
_ELEMENT_KEYWORDS = {"f": "f", "fo": "f", "l": "l", "p": "p"}
# These keywords describe free-form geometry or give hints to Wavefront's programs, and are skipped silently.
_IGNORED_KEYWORDS = {
    *("vp", "cstype", "deg", "bmat", "step", "curv2", "parm", "trim", "hole", "scrv", "sp", "end", "con", "mg"),
    *("bevel", "c_interp", "d_interp", "lod", "shadow_obj", "trace_obj", "ctech", "stech"),
}
_MISSING_SPACE = re.compile(r"(?:v[tn]?|f)[-+.,;\d]")


class _ShapeKey(NamedTuple):
    """The properties that the faces, lines or points of one shape have in common."""

    name: str
    group: str = ""
    """The group's name, if the file has groups within objects."""
    material: str = ""
    kind: str = ""
    """The keyword of the shape's elements: `f`, `l` or `p`."""
    has_uvs: bool = False
    has_normals: bool = False
    is_smooth: bool = False


class _Elements(NamedTuple):
    """A run of faces, lines or points that are in the same smoothing group."""

    rows: Integers
    """The indices of positions, texture coordinates and normals, as `Statements.indices` returns them."""
    smoothing_group: int


def read_obj(path: Path, context: Context) -> list[Node]:
    """Reads an OBJ file, and returns a node for each object or group. The groups of an object are its children."""
    file = _ObjFile(path, context)
    elements = file.elements()
    nodes: dict[str, Node] = {}
    groups: dict[tuple[str, str], Node] = {}
    for shape_key, shape in _ShapeBuilder(file, path, context).build(elements):
        node = nodes.get(shape_key.name) or nodes.setdefault(shape_key.name, Node(shape_key.name))
        if shape_key.group and (shape_key.name, shape_key.group) not in groups:
            node.children.append(groups.setdefault((shape_key.name, shape_key.group), Node(shape_key.group)))
        groups.get((shape_key.name, shape_key.group), node).content.append(shape)
    return list(nodes.values())


class _ObjFile:
    """The statements of an OBJ file, sorted into vertex lists and each shape's faces, lines and points."""

    def __init__(self, path: Path, context: Context) -> None:
        self._path = path
        self.text = read_statements(path)
        self.library = MaterialLibrary(context)
        self.lists = {keyword: Statements(keyword, self.text, path) for keyword in _LISTS}
        self._elements: dict[tuple[_ShapeKey, str, int], tuple[Statements, list[tuple[int, int, int]]]] = {}
        self._shape_key = _ShapeKey(path.stem)
        self._has_object = False
        self._smoothing_groups = {"off": 0, "0": 0}
        self._smoothing_group = 0
        self._left_out: dict[bool, re.Match[str]] = {}
        """The first free-form statement, under the key True, and the first unknown statement, under False."""
        for run in RUN.finditer(self.text):
            keyword = run[1].lower()
            if keyword in self.lists:
                self.lists[keyword].add(run)
            elif keyword in _ELEMENT_KEYWORDS:
                self._add_elements(_ELEMENT_KEYWORDS[keyword], run)
            elif keyword in ("o", "g", "usemtl", "s"):
                self._set_state(keyword, without_comment(run[0].rpartition("\n")[2].strip()[len(keyword) :]))
            elif keyword == "mtllib":
                for statement in run[0].split("\n"):
                    self.library.load(without_comment(statement.strip()[len(keyword) :]), path)
            elif keyword not in _IGNORED_KEYWORDS:
                self._leave_out(keyword, run)
        if self.lists["v"].count:  # Without vertices it is not an OBJ file, and an error follows.
            self._warn(context)

    def elements(self) -> dict[_ShapeKey, list[_Elements]]:
        """Returns the faces, lines and points of each shape. A file that has only vertices gives a point cloud."""
        elements = defaultdict[_ShapeKey, list[_Elements]](list)
        for (shape_key, keyword, group), (statements, counts) in self._elements.items():
            for kind, rows in _by_attributes(statements.indices(counts)):
                elements[_ShapeKey(*shape_key[:3], keyword, *kind, group > 0 and not kind[1])].append(
                    _Elements(rows, group)
                )
        count = self.lists["v"].count
        if not elements and count:  # The file is a point cloud.
            has_normals = self.lists["vn"].count == count
            point_rows = np.full((count, 3), -1)
            point_rows[:, [0, 2] if has_normals else [0]] = np.arange(count)[:, None]
            elements[self._shape_key._replace(kind="p", has_normals=has_normals)].append(_Elements(point_rows, 0))
        return elements

    def _add_elements(self, keyword: str, run: re.Match[str]) -> None:
        key = self._shape_key, keyword, self._smoothing_group
        if key not in self._elements:
            self._elements[key] = Statements(keyword, self.text, self._path), []
        statements, counts = self._elements[key]
        statements.add(run)
        counts.append((self.lists["v"].count, self.lists["vt"].count, self.lists["vn"].count))

    def _set_state(self, keyword: str, name: str) -> None:
        """Applies an `o`, `g`, `s` or `usemtl` statement to the elements that follow it."""
        shape_key = self._shape_key
        if keyword == "s":
            groups = self._smoothing_groups
            self._smoothing_group = groups.setdefault(before_first_hash(name).lower(), len(groups))
        elif keyword == "usemtl":
            self._shape_key = _ShapeKey(shape_key.name, shape_key.group, name)
        elif keyword == "g" and self._has_object:
            self._shape_key = _ShapeKey(
                shape_key.name, "" if name in (shape_key.name, "default") else name, shape_key.material
            )
        elif name or keyword == "g":
            self._has_object = keyword == "o"
            self._shape_key = _ShapeKey(name or self._path.stem, "", shape_key.material)

    def _leave_out(self, keyword: str, run: re.Match[str]) -> None:
        if _MISSING_SPACE.match(keyword):  # Skipping a vertex would shift every later index.
            message = f"cannot read {quoted(run[1])}; a keyword and its values must be separated by spaces"
            raise InputError(message, self._path, self._line_of(run))
        self._left_out.setdefault(keyword in ("curv", "surf"), run)

    def _warn(self, context: Context) -> None:
        for is_free_form, run in self._left_out.items():
            unknown = f"unknown statements, such as {quoted(run[1])},"
            what = "free-form curves and surfaces" if is_free_form else unknown
            context.warn(f"{what} are not supported and are left out", self._path, self._line_of(run))

    def _line_of(self, run: re.Match[str]) -> int:
        return self.text.count("\n", 0, run.start()) + 1


def _colors(rows: Floats, has_color: np.ndarray, has_alpha: np.ndarray) -> Floats:
    """Returns the vertex colours in the rows of `v` statements. A vertex without a colour is white."""
    colors = rows[:, 3:] / (255 if rows[has_color, 3:].max() > 2 else 1)  # Some programs write colours from 0 to 255.
    colors[~has_color] = 1
    alphas = colors[has_alpha, 3:]
    if not alphas.any() or alphas.min() >= 1:  # An alpha of 0 everywhere cannot be meant to hide the shape.
        return colors[:, :3].copy()
    colors[~has_alpha, 3] = 1
    return colors


def _by_attributes(rows: Integers) -> Iterator[tuple[tuple[bool, bool], Integers]]:
    """Splits elements by whether all their vertices have texture coordinates, and whether all have normals."""
    vertices, uvs, normals = (np.count_nonzero(column >= 0) for column in rows.T)
    is_start = rows[:, 0] < 0
    has_empty_element = is_start[-1] or (is_start[1:] & is_start[:-1]).any()
    if {uvs, normals} <= {0, vertices} and not has_empty_element:
        yield (bool(uvs), bool(normals)), rows
        return
    is_given = (rows[:, 1:] >= 0) | is_start[:, None]
    is_complete = np.logical_and.reduceat(is_given, np.flatnonzero(is_start))
    kinds = (is_complete @ (2, 1))[is_start.cumsum() - 1]
    for kind in np.flatnonzero(np.bincount(kinds)).tolist():
        yield (kind >= 2, kind % 2 == 1), rows[kinds == kind]


class _ShapeBuilder:
    """Builds the shapes of an OBJ file, which all share the file's list of vertices."""

    def __init__(self, file: _ObjFile, path: Path, context: Context) -> None:
        points, sizes = file.lists["v"].rows()
        self._points = np.ascontiguousarray(points[:, :3])
        self._uvs = file.lists["vt"].rows()[0][:, :2] * (1, -1) + (0, 1)
        self._normals = np.ascontiguousarray(file.lists["vn"].rows()[0][:, :3])
        self._has_color = sizes >= 6
        self._colors = _colors(points, self._has_color, sizes == 7) if self._has_color.any() else None
        if self._colors is None and len(zbrush := zbrush_colors(file.text)) == len(points):
            self._colors = zbrush
            self._has_color[:] = True
        if (has_extra_numbers := (sizes == 5) | (sizes > 7)).any():
            line = file.lists["v"].line_of(int(has_extra_numbers.argmax()))
            message = "this `v` has extra numbers that are not a position, weight or colour, so they are left out"
            context.warn(message, path, line)
        self._library = file.library
        self._material = cache(self._new_material)
        self._path = path

    @cached_property
    def _has_every_normal(self) -> bool:
        return bool(self._normals.any(axis=1).all())

    def build(
        self, elements: dict[_ShapeKey, list[_Elements]]
    ) -> Iterator[tuple[_ShapeKey, Mesh | Polygons | Polylines]]:
        rows = {
            shape_key: np.concatenate([run.rows for run in runs]) if len(runs) > 1 else runs[0].rows
            for shape_key, runs in elements.items()
        }
        for shape_rows in rows.values():
            self._check(shape_rows)
        smoothed = self._smooth_normals(
            {shape_key: runs for shape_key, runs in elements.items() if shape_key.is_smooth and shape_key.kind == "f"}
        )
        for shape_key, shape_rows in rows.items():
            yield shape_key, self._shape(shape_key, shape_rows, smoothed.get(shape_key))

    def _check(self, rows: Integers) -> None:
        for keyword, last, listed in zip(
            _LISTS, rows.max(axis=0), (self._points, self._uvs, self._normals), strict=True
        ):
            if last >= len(listed):
                raise InputError(
                    f"an index refers to `{keyword}` {last + 1}, but the file has only {len(listed)}", self._path
                )

    def _smooth_normals(self, elements: dict[_ShapeKey, list[_Elements]]) -> dict[_ShapeKey, Attribute]:
        """Computes normals that are smooth across faces that share a vertex and a smoothing group.

        The faces may have different materials and belong to different objects.
        """
        runs = [run for shape_runs in elements.values() for run in shape_runs]
        if not runs:
            return {}
        points = np.concatenate([run.rows[:, 0] for run in runs])
        groups = np.repeat([run.smoothing_group for run in runs], [len(run.rows) for run in runs])
        pairs, corners = np.unique(groups * len(self._points) + points.clip(0), return_inverse=True)
        by_group = Polygons(
            self._points[pairs % len(self._points)], np.where(points < 0, -1, corners), crease_angle=np.pi
        )
        normals = corner_normals(by_group)
        if normals is None or normals.indices is None:
            return {}
        ends = np.cumsum([sum(len(run.rows) for run in shape_runs) for shape_runs in elements.values()])
        return {
            shape_key: Attribute(normals.values, normal_indices)
            for shape_key, normal_indices in zip(elements, np.split(normals.indices, ends), strict=False)
        }

    def _shape(self, shape_key: _ShapeKey, rows: Integers, normals: Attribute | None) -> Mesh | Polygons | Polylines:
        corners = rows[:, 0].copy()
        colors = self._colors if self._colors is not None and self._has_color[corners[corners >= 0]].any() else None
        material = self._material(shape_key.material, shape_key.kind == "f", shape_key.has_uvs, colors is not None)
        if shape_key.kind == "p":
            used = corners[corners >= 0]
            cloud = Mesh(self._points[used], np.arange(len(used))[:, None], material=material)
            cloud.colors = None if colors is None else colors[used]
            if shape_key.has_normals and self._has_every_normal:
                cloud.normals = np.asarray(normalize(self._normals[rows[corners >= 0, 2]]))
            elif len(self._normals) == len(self._points) and self._has_every_normal:
                cloud.normals = np.asarray(normalize(self._normals[used]))
            return cloud
        color_attribute = None if colors is None else Attribute(colors)
        if shape_key.kind == "l":
            return Polylines(self._points, corners, color_attribute, material)
        uvs = Attribute(self._uvs, rows[:, 1].copy()) if shape_key.has_uvs else None
        normals = Attribute(self._normals, rows[:, 2].copy()) if shape_key.has_normals else normals
        return Polygons(self._points, corners, color_attribute, normals, uvs, convex=False, material=material)

    def _new_material(self, name: str, is_face: bool, has_uvs: bool, has_colors: bool) -> Material:
        material = self._library.named(name, self._path) or replace(DEFAULT_MATERIAL, name=name)
        if not (is_face and has_uvs):
            material = without_maps(material)
        changes: dict[str, object] = {}
        if has_colors:
            changes["color"] = WHITE
            if self._colors is not None and self._colors.shape[1] == 4:
                changes["blending"] = "blend"
        if not is_face:
            changes["unlit"] = True
        return adapted_to_shape(material, **changes) if changes else material
