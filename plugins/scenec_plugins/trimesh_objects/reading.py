"""Converts trimesh's meshes, point clouds, paths and scenes to scenes."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import trimesh

from scenec.arrays import Rows
from scenec.errors import InputError, quoted
from scenec.scene import (
    DEFAULT_MATERIAL,
    WHITE,
    Attribute,
    Content,
    Material,
    Mesh,
    Node,
    PhysicalSize,
    Polygons,
    Polylines,
    Scene,
    Transform,
)
from scenec.scene.geometry import corners_of, without_unused_points
from scenec.scene.operations import find_error
from scenec.stages import Context, FrameOptions
from scenec_plugins.trimesh_objects.materials import TrimeshMaterialReader


def from_trimesh(source: Any, origin: Path, options: FrameOptions, context: Context) -> Scene:
    """Converts an object of trimesh to a scene. Its `units` apply unless the option `unit` is given."""
    shapes = _ShapeReader(context)
    if isinstance(source, trimesh.Scene):
        roots = _nodes(source, {name: shapes.read(item, str(name)) for name, item in source.geometry.items()})
        lights = getattr(source, "_lights", None) or ()  # The public property would add default lights.
        context.warn_of_left_out({"camera": int(source.has_camera), "light": len(lights)})
    else:
        name = str(source.metadata.get("name") or "")
        roots = [Node(name, content=shapes.read(source, name))]
    scene = Scene(roots, size=PhysicalSize.UNKNOWN, up="unknown")
    if error := find_error(scene):
        raise InputError(f"the object is not a valid mesh: {error}", origin)
    if "unit" not in options.model_fields_set and (metres := _stated_unit(source)):
        options = options.model_copy(update={"unit": metres})
    return options.from_file(scene)


def _stated_unit(source: Any) -> float | None:
    """Returns the length in metres of a trimesh object's `units`, or None if it states none.

    In a `trimesh.Scene`, geometry that has no unit takes that of the other geometry.
    """
    items = source.geometry.values() if isinstance(source, trimesh.Scene) else [source]
    names = sorted({str(item.units) for item in items if item.units})
    lengths = set()
    for name in names:
        try:
            lengths.add(float(trimesh.units.unit_conversion(name, "meters")))
        except (KeyError, ValueError):
            raise InputError(f"the unit {quoted(name)} is unknown; give `unit`") from None
    if len(lengths) > 1:
        advice = "call `convert_units` on each geometry, or give `unit` to use one for them all"
        raise InputError(f"the scene's geometry has different units ({', '.join(names)}); {advice}")
    return next(iter(lengths), None)


def _nodes(scene: Any, shapes: dict[object, list[Content]]) -> list[Node]:
    """Converts a scene's graph to nodes, and returns the roots. The base frame is omitted if it is only a container."""
    graph = scene.graph
    forest = graph.transforms
    nodes = {
        frame: Node(str(frame), content=list(shapes.get(data.get("geometry"), ())))
        for frame, data in forest.node_data.items()
    }
    for frame, parent in forest.parents.items():
        nodes[frame].transform = _transform(forest.edge_data[parent, frame].get("matrix", np.eye(4)), frame)
        nodes[parent].children.append(nodes[frame])
    roots = []
    for frame, node in nodes.items():
        if frame in forest.parents:
            continue
        if frame != graph.base_frame and graph.base_frame in forest.successors(frame):
            node.transform = _transform(graph[frame][0], frame)
        roots += node.children if frame == graph.base_frame and not node.content else [node]
    return roots


def _transform(matrix: Rows, frame: object) -> Transform:
    if not (np.isfinite(matrix).all() and np.allclose(matrix[3], (0, 0, 0, 1))):
        raise InputError(f"the matrix of the node {quoted(frame)} is not finite, or is not affine")
    return Transform.from_matrix(matrix)


class _ShapeReader:
    """Converts trimesh's geometry to shapes. Every array is copied, since the caller may modify it afterwards."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._materials = TrimeshMaterialReader()

    def read(self, geometry: Any, name: str) -> list[Content]:
        if not isinstance(geometry, trimesh.Trimesh | trimesh.PointCloud | trimesh.path.path.Path):
            self._context.warn_of_left_out({type(geometry).__name__: 1})
            return []
        if not len(geometry.vertices):
            return []
        if isinstance(geometry, trimesh.Trimesh):
            return self._surfaces(geometry, name)
        if isinstance(geometry, trimesh.PointCloud):
            return [_cloud(geometry, name)]
        labels = sum(isinstance(entity, trimesh.path.entities.Text) for entity in geometry.entities)
        self._context.warn_of_left_out({"text": labels})
        return _lines(geometry, name)

    def _surfaces(self, source: Any, name: str) -> list[Content]:
        """Returns a shape for each material of a `Trimesh`."""
        mesh = Mesh(np.array(source.vertices), np.array(source.faces).reshape(-1, 3), name=name)
        if "vertex_normals" in source._cache:  # Otherwise trimesh would compute smooth normals for a faceted mesh.
            mesh.normals = np.array(source.vertex_normals)
        visual = source.visual
        attributes = {**source.vertex_attributes, **getattr(visual, "vertex_attributes", {})}
        if visual.kind == "texture":
            attributes.pop("uv", None)
        colors = attributes.pop("color", None)
        mesh.colors = _colors(visual.vertex_colors if visual.kind == "vertex" else colors)
        data = {str(key): np.array(values) for key, values in attributes.items()}
        mesh.point_data = {
            key: values
            for key, values in data.items()
            if values.shape == (len(mesh.points),) and values.dtype.kind in "fiu"
        } or None
        lost = {  # trimesh keeps a binary STL file's padding as a face attribute.
            "vertex attribute": len(data) - len(mesh.point_data or ()),
            "face attribute": sum(key != "stl" or bool(np.any(row)) for key, row in source.face_attributes.items()),
        }
        self._context.warn_of_left_out(lost)
        if visual.kind == "face":
            return [_with_face_colors(mesh, visual.face_colors)]
        if visual.kind != "texture":
            mesh.material = _material_for(mesh.colors)
            return [mesh]
        if visual.uv is not None:
            mesh.texture_coordinates = np.array(visual.uv)[:, :2] * (1, -1) + (0, 1)
        materials = getattr(visual.material, "materials", [visual.material])
        if visual.face_materials is None or len(materials) < 2:
            return [self._with_material(mesh, materials[0]) if materials else mesh]
        numbers = np.asarray(visual.face_materials)
        if numbers.shape != (len(mesh.indices),) or not np.isin(numbers, range(len(materials))).all():
            raise InputError("`face_materials` does not give one of the mesh's materials for each face")
        parts = {number: replace(mesh, indices=mesh.indices[numbers == number]) for number in np.unique(numbers)}
        return [self._with_material(without_unused_points(part), materials[number]) for number, part in parts.items()]

    def _with_material(self, mesh: Mesh, source: Any) -> Mesh:
        material = self._materials.read(source)
        if mesh.texture_coordinates is None and material.maps:
            self._context.warn_of_left_out({"texture without texture coordinates": len(material.maps)})
            material = material.with_maps({})
        return replace(mesh, material=material)


def _colors(colors: Any) -> Rows | None:
    """Converts trimesh's colours to the range from 0 to 1. Alpha is omitted if they are all opaque."""
    if colors is None or not len(colors):
        return None
    rgba: Rows = np.asarray(trimesh.visual.color.to_rgba(colors)) / 255
    return rgba if rgba[:, 3].min() < 1 else rgba[:, :3].copy()


def _material_for(colors: Rows | None, *, unlit: bool = False) -> Material:
    """Returns the material that shows a shape's own colours unchanged."""
    if colors is None:
        return replace(DEFAULT_MATERIAL, unlit=unlit)
    return Material(WHITE, blending="blend" if colors.shape[1] == 4 else "opaque", unlit=unlit)


def _with_face_colors(mesh: Mesh, face_colors: Any) -> Polygons:
    colors = _colors(face_colors)
    return Polygons(
        mesh.points,
        corners_of(mesh.indices),
        None if colors is None else Attribute(colors, by_face=True),
        None if mesh.normals is None else Attribute(mesh.normals),
        material=_material_for(colors),
        name=mesh.name,
        point_data=mesh.point_data,
    )


def _cloud(cloud: Any, name: str) -> Mesh:
    colors = _colors(cloud.colors)
    indices = np.arange(len(cloud.vertices))[:, None]
    return Mesh(np.array(cloud.vertices), indices, colors=colors, material=_material_for(colors, unlit=True), name=name)


def _lines(path: Any, name: str) -> list[Content]:
    """Converts a path to polylines. trimesh divides its arcs and splines into segments."""
    lines = [np.reshape(entity.discrete(path.vertices), (-1, path.vertices.shape[1])) for entity in path.entities]
    if not lines:
        return []
    points = np.pad(np.concatenate(lines), [(0, 0), (0, 3 - path.vertices.shape[1])])
    corners = np.insert(np.arange(len(points)), np.cumsum([len(line) for line in lines]), -1)
    colors = _colors(path.colors)
    by_line = None if colors is None else Attribute(colors, by_face=True)
    return [Polylines(points, corners, by_line, _material_for(colors, unlit=True), name=name)]
