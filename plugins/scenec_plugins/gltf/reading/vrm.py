"""Reads the extensions of VRM 0 and VRM 1. They are kept complete, with each index replaced by a reference."""

from collections.abc import Callable
from typing import Any

from scenec.scene import Node
from scenec_plugins.gltf.native import (
    PLAIN_SHADER,
    VRM_0,
    VRM_1,
    VRM_EXTENSIONS,
    Json,
    MeshLink,
    NodeData,
    NodeLink,
    PerMaterialList,
)
from scenec_plugins.gltf.reading.resources import Resources

_NODE_PROPERTIES = ("node", "center", "source", "firstPersonBone", "bones")
_RESOURCE_PROPERTIES = {
    "material": "materials",
    "texture": "textures",
    "thumbnailImage": "images",
    "textureProperties": "textures",
}
_PLAIN_MATERIAL = {"shader": PLAIN_SHADER}
# These two tables map VRM 0's names of bones and expressions to VRM 1's.
_THUMB = {"ThumbProximal": "ThumbMetacarpal", "ThumbIntermediate": "ThumbProximal"}
_PRESETS = {
    "a": "aa",
    "i": "ih",
    "u": "ou",
    "e": "ee",
    "o": "oh",
    "joy": "happy",
    "sorrow": "sad",
    "fun": "relaxed",
    "blink_l": "blinkLeft",
    "blink_r": "blinkRight",
    **{f"look{direction.lower()}": f"look{direction}" for direction in ("Up", "Down", "Left", "Right")},
}


class VrmReader:
    """Reads the VRM extensions of one document."""

    def __init__(self, document: Json, node_of: Callable[[int], Node], resources: Resources) -> None:
        self._document = document
        self._node = node_of
        self._resources = resources

    def root_extensions(self) -> Json:
        """Returns the document's VRM extensions, and sets the nodes' constraints, humanoid bones and expressions."""
        for index, entry in enumerate(self._document.get("nodes", [])):
            if node_extensions := self._extensions_of(entry):
                data = self._node_data(index)
                data.entry["extensions"] = data.entry.get("extensions", {}) | node_extensions
        extensions = self._document.get("extensions", {})
        if VRM_1 in extensions:
            self._read_version_1(extensions[VRM_1])
        elif VRM_0 in extensions:
            self._read_version_0(extensions[VRM_0])
        return self._extensions_of(self._document)

    def _extensions_of(self, entry: Json) -> Json:
        extensions = entry.get("extensions", {})
        return {name: self._with_references(extensions[name]) for name in VRM_EXTENSIONS if name in extensions}

    def _pin(self, index: int) -> Node:
        """Returns the scene node for a glTF node index, and marks it as one that passes must not change."""
        node = self._node(index)
        node.pinned = "named by a VRM"
        return node

    def _node_data(self, index: int) -> NodeData:
        """Returns the `NodeData` by which a `NodeLink` refers to a glTF node, and stops passes from changing it."""
        node = self._pin(index)
        if not isinstance(node.native, NodeData):
            node.native = NodeData({})
        return node.native

    def _users_of(self, mesh: int) -> list[int]:
        return [index for index, entry in enumerate(self._document["nodes"]) if entry.get("mesh") == mesh]

    def _with_references(self, value: Any, name: str = "") -> Any:
        """Copies VRM JSON, replacing each index of a node, mesh or material by a link to that object.

        `name` is the property that contains the value. A negative index is kept, since VRM 0 writes -1 for none.
        """
        if name == "extras":
            return value
        if name == "materialProperties":
            materials = map(self._resources.of["materials"], range(len(self._document.get("materials", []))))
            entries = zip(materials, map(self._with_references, value), strict=False)
            return PerMaterialList({resource: entry for resource, entry in entries if resource}, _PLAIN_MATERIAL)
        if isinstance(value, list):
            return [self._with_references(item, name) for item in value]
        if isinstance(value, dict):
            is_texture_table = name == "textureProperties"
            linked = {
                key: self._with_references(item, name if is_texture_table else key) for key, item in value.items()
            }
            return {key: item for key, item in linked.items() if item is not None}
        if type(value) is not int or value < 0:
            return value
        if name in _NODE_PROPERTIES:
            return NodeLink(self._node_data(value))
        if name == "mesh":
            return MeshLink(tuple(map(self._node_data, self._users_of(value))))
        return self._resources.of[_RESOURCE_PROPERTIES[name]](value) if name in _RESOURCE_PROPERTIES else value

    def _read_version_1(self, vrm: Json) -> None:
        for bone, entry in vrm.get("humanoid", {}).get("humanBones", {}).items():
            self._pin(entry["node"]).human_bone = bone
        groups = vrm.get("expressions", {})
        for name, expression in (groups.get("custom", {}) | groups.get("preset", {})).items():
            for bind in expression.get("morphTargetBinds", []):
                self._bind(bind["node"], name, bind["index"], bind["weight"])

    def _read_version_0(self, vrm: Json) -> None:
        for entry in vrm.get("humanoid", {}).get("humanBones", []):
            side = "left" if entry["bone"].startswith("left") else "right"
            bone = entry["bone"].removeprefix(side)
            if entry.get("node", -1) >= 0:
                self._pin(entry["node"]).human_bone = side + _THUMB[bone] if bone in _THUMB else entry["bone"]
        for group in vrm.get("blendShapeMaster", {}).get("blendShapeGroups", []):
            preset = group.get("presetName", "unknown")
            name = group.get("name", "") if preset == "unknown" else _PRESETS.get(preset, preset)
            for bind in group.get("binds", []):
                for user in self._users_of(bind["mesh"]):
                    self._bind(user, name, bind["index"], bind.get("weight", 100) / 100)

    def _bind(self, index: int, expression: str, morph: int, weight: float) -> None:
        """Records the weight that an expression gives to one morph target of a node."""
        node = self._pin(index)
        known = node.expressions or {}
        node.expressions = {**known, str(expression): {**known.get(str(expression), {}), int(morph): float(weight)}}
