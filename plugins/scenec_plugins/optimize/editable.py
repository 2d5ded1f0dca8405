"""Determines which nodes and shapes the optimisation passes may edit, and applies an edit to those shapes."""

import sys
from collections.abc import Callable, Hashable, Sequence

from scenec.scene import (
    Content,
    HeightField,
    Material,
    Mesh,
    Node,
    Primitive,
    Scene,
    Shape,
    node_constraints,
    replace_everywhere,
    tessellate,
)
from scenec.scene.geometry import geometry_key
from scenec.scene.operations import copy_of
from scenec.stages import Context, nodes_named
from scenec_plugins.optimize.stats import PassStats

NATIVE_DATA = "with format-specific data or behaviour"


def has_native_data(owner: Node | Shape | Material) -> bool:
    """Checks whether a node, shape or material has format-specific features, such as a glTF extension."""
    return bool(owner.native and owner.native.features)


def is_pinned(node: Node) -> bool:
    """Checks whether format-specific behaviour would break if the node changed."""
    return bool(node.pinned) or node.locks_content


def settings_of(owner: Shape | Material) -> Hashable:
    """Returns the format-specific settings that distinguish otherwise equal shapes or materials, or None."""
    return owner.native and owner.native.settings


def has_fixed_shapes(node: Node) -> bool:
    """Checks whether a node's shapes must not change.

    A skinned node is pinned only because of its joints, so its shapes may change.
    """
    return is_pinned(node) and not node.skin


def needed_nodes(scene: Scene, keep: Sequence[str], context: Context) -> dict[Node, str]:
    """Returns the nodes that must stay, including those that the patterns in `keep` match, each with the reason."""
    return node_constraints(scene, nodes_named(list(scene.nodes()), keep, "keep", context)).required


def reason_to_skip(shape: Shape) -> str:
    """Returns why the optimisation passes must not replace a shape by a mesh, or an empty string if they may."""
    if isinstance(shape, HeightField) and not shape.shading:
        return "terrain, which needs simplify-terrain"
    return "text" if isinstance(shape, Primitive) and not shape.form.is_only_geometry else ""


def mesh_of(shape: Shape) -> Mesh:
    """Tessellates a shape, and returns a new mesh whose fields the caller may replace."""
    mesh = copy_of(tessellate(shape))
    mesh.native = shape.native
    if isinstance(shape, Primitive) and not shape.material.maps:
        mesh.texture_coordinates = None
    return mesh


def change_meshes(
    scene: Scene, change: Callable[[Mesh], Mesh | None], stats: PassStats, kinds: tuple[type, ...] = (object,)
) -> None:
    """Calls `change` on each shape as a mesh, and replaces the shape by the result unless that is None.

    Text, terrain, and shapes that format-specific behaviour refers to are skipped. Shapes that shared their geometry
    continue to share it.
    """
    fixed = {item for node in scene.nodes() if has_fixed_shapes(node) for item in node.content}
    results: dict[Hashable, Mesh | None] = {}
    changed: dict[Content, Content] = {}
    for shape in (item for item in scene.content() if isinstance(item, Shape) and isinstance(item, kinds)):
        reason = NATIVE_DATA if shape in fixed else reason_to_skip(shape)
        if reason:
            stats.skip(shape, reason)
            continue
        native_key = shape.native if has_native_data(shape) else settings_of(shape)
        key = geometry_key(shape), required_attributes(shape), shape.material.unlit, native_key
        if key not in results:
            results[key] = change(mesh_of(shape))
        if mesh := results[key]:
            mesh = changed[shape] = copy_of(mesh)
            mesh.material = shape.material
            mesh.name = shape.name
    if changed:
        replace_everywhere(scene, Shape, lambda shape: changed.get(shape, shape))


def required_attributes(shape: Shape) -> tuple[int, bool]:
    """Returns the number of UV sets that a shape's material needs, and whether it needs tangents."""
    material = shape.material
    if has_native_data(material) or has_native_data(shape):  # An extension or a material variant may use any attribute.
        return sys.maxsize, True
    return max((texture_map.uv_set + 1 for texture_map in material.maps.values()), default=0), bool(material.normal_map)
