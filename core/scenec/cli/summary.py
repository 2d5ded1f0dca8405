"""The facts about a scene that `scenec info` shows."""

from typing import Any

import numpy as np

from scenec.scene import Camera, Content, HeightField, Light, Node, Primitive, Scene, Shape, tessellate
from scenec.spatial import affine


def summarise(scene: Scene) -> dict[str, Any]:
    """Its counts, bounds, clips and tree, as plain data."""
    bounds = scene.bounds()
    fields = scene.find(HeightField)
    nodes = list(scene.nodes())
    shapes = {item: _facts(item) for node in nodes for item in node.content}
    meshes = [facts for facts in shapes.values() if "triangles" in facts]
    return {
        "counts": {
            "nodes": len(nodes),
            "transforms": sum(node.transform is not None for node in nodes),
            "height_fields": len(fields),
            "samples": sum(field.heights.size for field in fields),
            "meshes": len(meshes),
            "triangles": sum(facts["triangles"] for facts in meshes),
            "materials": len({item.material for item in shapes if isinstance(item, Shape)}),
            "skins": len({node.skin for node in nodes if node.skin}),
            "cameras": len(scene.find(Camera)),
            "lights": len(scene.find(Light)),
        },
        "bounds": None if bounds is None else {"min": bounds[0].tolist(), "max": bounds[1].tolist()},
        "clips": [
            {
                "name": clip.name,
                "seconds": clip.duration,
                "channels": len(clip.channels),
                "markers": [marker._asdict() for marker in clip.markers],
            }
            for clip in scene.clips
        ],
        "tree": _tree(scene, shapes),
    }


def _tree(scene: Scene, facts: dict[Content, dict[str, Any]]) -> list[dict[str, Any]]:
    """A flat list with depths, since JSON readers are recursive. A shared node is opened only once."""
    rows = []
    seen: set[Node] = set()
    stack = [(root, 0) for root in reversed(scene.roots)]
    while stack:
        node, depth = stack.pop()
        repeated = node in seen
        content = [] if repeated else [facts[item] for item in node.content]
        rows.append({"name": node.name, "kind": _kind(node), "depth": depth, "repeated": repeated, "content": content})
        stack += [] if repeated else [(child, depth + 1) for child in reversed(node.children)]
        seen.add(node)
    return rows


def _kind(node: Node) -> str:
    if node.native and node.native.features and not (node.children or node.content):
        return node.native.features[0]
    return type(node.rule).__name__ if node.rule else "Transform" if node.transform else "Group"


def _facts(item: Content) -> dict[str, Any]:
    if isinstance(item, HeightField):
        return _field_facts(item)
    if isinstance(item, Shape):
        mesh = tessellate(item, shaded=False)
        kind = type(item.form if isinstance(item, Primitive) else item)
        return {"kind": kind.__name__.lower(), "points": len(mesh.points), "triangles": len(mesh.triangles)}
    return {"kind": "camera" if isinstance(item, Camera) else "light"}


def _field_facts(field: HeightField) -> dict[str, Any]:
    from scenec.geo.crs import name_of

    rows, columns = field.heights.shape
    facts = {
        "kind": "height_field",
        "columns": columns,
        "rows": rows,
        "spacing": field.spacing,
        "heights": [float(str(np.float32(height))) for height in field.height_range],
        "holes": int(np.isnan(field.heights).sum()),
        "crs": name_of(field.place.crs) if field.place and field.place.crs else None,
        "map_bounds": None,
    }
    if field.place:
        corners = affine.apply(field.place.matrix, [(0, 0), (columns - 1, 0), (0, rows - 1), (columns - 1, rows - 1)])
        facts["map_bounds"] = [*corners.min(axis=0).tolist(), *corners.max(axis=0).tolist()]
    return facts
