"""Converts a scene, already reduced to the features that trimesh supports, to a `trimesh.Scene`."""

from functools import cache
from typing import Any

import numpy as np
import trimesh
from trimesh.path.entities import Line

from scenec.scene import (
    BLACK,
    DEFAULT_MATERIAL,
    WHITE,
    Material,
    Mesh,
    Node,
    PhysicalSize,
    Polygons,
    Scene,
    Shape,
    tessellate,
)
from scenec.stages import Context
from scenec_plugins.trimesh_objects.materials import TrimeshMaterialWriter, to_bytes


class _UniqueNames:
    """Adds a number to each repeated name, since trimesh identifies nodes and geometry by name."""

    def __init__(self, reserved: set[str]) -> None:
        self._unused = set(reserved)
        self._taken = set(reserved)
        self._counts: dict[str | None, int] = {}

    def own(self, name: str, default: str) -> str:
        """Returns `name` if it is reserved and not yet used, or else a unique name made from it or `default`."""
        if name in self._unused:
            self._unused.remove(name)
            return name
        return self.new(name or default)

    def new(self, stem: str) -> str:
        """Returns a name that is neither reserved nor in use."""
        name: str = trimesh.util.unique_name(stem, self._taken, self._counts)
        self._taken.add(name)
        return name


def to_trimesh(scene: Scene, context: Context) -> trimesh.Scene:
    """Returns a `trimesh.Scene` with a frame for each instance of a node. Instances share their geometry."""
    frames = _UniqueNames({node.name for node in scene.nodes() if node.name})
    names = _UniqueNames(set())
    result = trimesh.Scene(base_frame=frames.new("world"))
    materials = TrimeshMaterialWriter()

    @cache
    def geometry_name(shape: Shape) -> str:
        name = names.new(shape.name or owners[shape].name or "geometry")
        geometry = result.geometry[name] = _geometry(_as_mesh(shape), materials, context)
        geometry.metadata["name"] = name
        if scene.size is not PhysicalSize.UNKNOWN:
            geometry.units = "meters"
        return name

    owners = {item: node for node in scene.nodes() for item in node.content}
    stack = [(root, result.graph.base_frame) for root in reversed(scene.roots)]
    while stack:
        node, parent = stack.pop()
        frame = frames.own(node.name, "node")
        shapes = [item for item in node.content if isinstance(item, Shape)]
        if len(shapes) == 1:
            result.graph.update(frame, parent, matrix=node.matrix, geometry=geometry_name(shapes[0]))
        else:  # A frame has at most one geometry.
            result.graph.update(frame, parent, matrix=node.matrix)
            stack += [(Node(content=[shape]), frame) for shape in reversed(shapes)]
        stack += [(child, frame) for child in reversed(node.children)]
    return result


def _as_mesh(shape: Shape) -> Mesh:
    """Tessellates a shape. Plain, flat-shaded polygons get no normals, so that their faces stay connected."""
    is_plain = isinstance(shape, Polygons) and not (
        shape.crease_angle or shape.normals or shape.colors or shape.texture_coordinates
    )
    return tessellate(shape, shaded=not is_plain)


def _geometry(mesh: Mesh, materials: TrimeshMaterialWriter, context: Context) -> Any:
    points = np.array(mesh.points, float)
    if mesh.indices.shape[1] == 3:
        context.warn_of_left_out(_material_losses(mesh))
        return trimesh.Trimesh(
            points,
            np.array(mesh.indices, np.int64),
            vertex_normals=None if mesh.normals is None else np.array(mesh.normals, float),
            vertex_attributes={name: np.array(values) for name, values in (mesh.point_data or {}).items()},
            visual=_visual(mesh, materials),
            process=False,
        )
    lost = {"custom vertex attribute": len(mesh.point_data or ()), "texture": len(mesh.material.maps)}
    context.warn_of_left_out(lost | {"normals of points or lines": int(mesh.normals is not None)})
    colors = _shown_colors(mesh)
    if mesh.indices.shape[1] == 1:
        return trimesh.PointCloud(points[mesh.indices[:, 0]], colors[mesh.indices[:, 0]])
    starts, ends = mesh.indices.astype(np.int64).T
    context.warn_of_left_out({"colour gradient along a line": int((colors[starts] != colors[ends]).any())})
    is_break = (starts[1:] != ends[:-1]) | (colors[starts[1:]] != colors[starts[:-1]]).any(axis=1)
    runs = np.split(np.arange(len(starts)), np.flatnonzero(is_break) + 1) if len(starts) else []
    lines = [Line(np.append(starts[run], ends[run[-1]]), color=colors[starts[run[0]]]) for run in runs]
    return trimesh.path.Path3D(lines, points, process=False)


def _visual(mesh: Mesh, materials: TrimeshMaterialWriter) -> Any:
    """Returns `ColorVisuals` if vertex colours describe a mesh's appearance, and otherwise `TextureVisuals`."""
    material = mesh.material
    uvs = mesh.texture_coordinates
    if uvs is None and mesh.colors is None and material == DEFAULT_MATERIAL:
        return None
    if uvs is None and mesh.colors is not None and _is_matt(material):
        return trimesh.visual.ColorVisuals(vertex_colors=_shown_colors(mesh))
    flipped = None if uvs is None else uvs * (1, -1) + (0, 1)
    visual = trimesh.visual.TextureVisuals(flipped, materials.write(material))
    if mesh.colors is not None:
        visual.vertex_attributes["color"] = trimesh.visual.color.to_rgba(to_bytes(mesh.colors))
    return visual


def _is_matt(material: Material) -> bool:
    return (material.roughness, material.metallic, material.emission) == (1, 0, BLACK)


def _shown_colors(mesh: Mesh) -> np.ndarray:
    """Returns the RGBA bytes of each vertex: its own colour, multiplied by the material's."""
    colors = np.tile(np.array([*mesh.material.color, mesh.material.opacity], float), (len(mesh.points), 1))
    if mesh.colors is not None:
        colors[:, : mesh.colors.shape[1]] *= mesh.colors
    if mesh.material.blending == "opaque":
        colors[:, 3] = 1
    return to_bytes(colors)


def _material_losses(mesh: Mesh) -> dict[str, int]:
    """Counts the properties of a mesh's material that a `PBRMaterial` lacks. Its textures always repeat."""
    material = mesh.material
    maps = material.maps.values()
    uvs = mesh.texture_coordinates
    leaves_image = uvs is not None and bool((np.abs(uvs - 0.5) > 0.501).any())
    return {
        "unlit material": int(material.unlit),
        "specular colour": int(material.specular not in (WHITE, BLACK) or material.specular_map is not None),
        "texture strength": sum(texture_map.strength != 1 for texture_map in maps),
        "texture wrapping": sum(leaves_image and texture_map.wrap != ("repeat", "repeat") for texture_map in maps),
    }
