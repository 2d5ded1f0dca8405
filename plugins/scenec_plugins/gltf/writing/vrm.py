"""Adapts the extensions of VRM 0 and VRM 1 to the nodes, meshes and materials that are still in the scene."""

from collections.abc import Callable
from typing import Any

from scenec_plugins.gltf.native import (
    NODE_CONSTRAINT,
    SPRING_BONES,
    VRM_0,
    VRM_1,
    VRM_EXTENSIONS,
    Json,
    MeshLink,
    NodeLink,
    PerMaterialList,
    Resource,
)
from scenec_plugins.gltf.writing.builder import DocumentBuilder, named

_REMOVED = object()
_SUBJECTS = ("node", "mesh", "material", "materialName", "source")
"""The properties without which an object, such as a bind or a collider, has no meaning."""
_LISTS_OF_MESH_NODES = ("meshAnnotations", "morphTargetBinds")


class VrmWriter:
    """Removes the VRM entries that refer to nodes, meshes or materials which are not in the output.

    The glTF document's nodes and materials must already have been added.
    """

    def __init__(self, builder: DocumentBuilder, nodes: list[Json]) -> None:
        self._builder = builder
        self._nodes = nodes
        self._has_avatar = False

    def file_entry(self, entry: Json) -> Json:
        """Returns an input file's top-level JSON without the VRM entries that refer to removed objects."""
        extensions = entry.get("extensions", {})
        vrm = {name: extensions[name] for name in VRM_EXTENSIONS if name in extensions}
        if not vrm:
            return entry
        remaining = {name: value for name, value in extensions.items() if name not in vrm}
        bones = vrm.get(VRM_1, vrm.get(VRM_0, {})).get("humanoid", {}).get("humanBones")
        if not bones or self._remaining(bones):  # Otherwise, a pass has removed the whole avatar.
            if self._has_avatar:
                self._builder.left_out["VRM data of a second avatar"] += 1
            else:
                remaining |= {name: self._extension(name, value) for name, value in vrm.items()}
            self._has_avatar = True
        return _with_extensions(entry, remaining)

    def remove_broken_constraints(self) -> None:
        """Removes each node constraint whose source node is not in the document."""
        is_used = False
        for index, node in enumerate(self._nodes):
            if constraint := node.get("extensions", {}).get(NODE_CONSTRAINT):
                kinds = constraint.get("constraint", {}).values()
                if any(self._remaining(kind) is _REMOVED for kind in kinds):
                    del node["extensions"][NODE_CONSTRAINT]
                    self._nodes[index] = _with_extensions(node, node["extensions"])
                else:
                    is_used = True
        if not is_used:
            self._builder.extensions.discard(NODE_CONSTRAINT)

    def _extension(self, name: str, original: Json) -> Any:
        """Returns what remains of one of the document's VRM extensions."""

        def has_node(entry: Json) -> bool:
            return self._remaining(entry) is not _REMOVED

        value = original
        if name == SPRING_BONES:
            value = _filtered(value, "colliders", has_node, "colliderGroups")
            value = _filtered(value, "colliderGroups", lambda group: group.get("colliders") != [], "springs")
            value = _filtered(value, "springs", lambda spring: self._remaining(spring.get("joints")) != [])
        elif name == VRM_0 and "secondaryAnimation" in value:
            springs = _filtered(value["secondaryAnimation"], "colliderGroups", has_node, "boneGroups")
            value = value | {"secondaryAnimation": springs}
        value = self._remaining(value)
        return value if name == VRM_0 or value == original else _without_empty_lists(value)

    def _remaining(self, value: Any, name: str = "") -> Any:
        """Returns a JSON value without the parts that refer to removed objects, or `_REMOVED` if it is such a part.

        `name` is the property that contains the value, or that contains the object whose node the value is.
        """
        builder = self._builder
        if name == "extras":
            return value
        if isinstance(value, NodeLink):
            index = builder.node_of.get(value.data)
            is_missing = index is None or (name in _LISTS_OF_MESH_NODES and "mesh" not in self._nodes[index])
            return _REMOVED if is_missing else value
        if isinstance(value, MeshLink):
            users = (self._nodes[builder.node_of[user]] for user in value.users if user in builder.node_of)
            return next((user["mesh"] for user in users if "mesh" in user), _REMOVED)
        if isinstance(value, Resource) and value.kind == "materials":
            return value if builder.material_indices(value) else _REMOVED
        materials = builder.document.get("materials", [])
        if name == "materialName":
            return value if any(material.get("name", "") == value for material in materials) else _REMOVED
        if isinstance(value, PerMaterialList):
            entries = {
                index: entry
                for material, entry in value.entries.items()
                for index in builder.material_indices(material)
            }
            return [
                entries.get(index, value.default | named(material.get("name", "")))
                for index, material in enumerate(materials)
            ]
        if isinstance(value, list):
            return [new for item in value if (new := self._remaining(item, name)) is not _REMOVED]
        if not isinstance(value, dict):
            return value
        items = {key: self._remaining(item, name if key == "node" else key) for key, item in value.items()}
        if any(items.get(key) is _REMOVED for key in _SUBJECTS):
            return _REMOVED
        return {key: item for key, item in items.items() if item is not _REMOVED}


def _filtered(owner: Any, name: str, is_kept: Callable[[Json], bool], users: str = "") -> Any:
    """Filters the JSON list `owner[name]`, and renumbers the indices into it in the entries of `owner[users]`.

    The importer does not validate these lists, so one that is malformed is left as it was read.
    """
    entries = _list_of(dict, owner, name)
    kept = [index for index, entry in enumerate(entries) if is_kept(entry)]
    if len(kept) == len(entries):
        return owner
    numbers = {old: new for new, old in enumerate(kept)}
    result = owner | {name: [entries[index] for index in kept]}
    if user_entries := _list_of(dict, owner, users):
        result[users] = [
            user | {name: [numbers[index] for index in _list_of(int, user, name) if index in numbers]}
            for user in user_entries
        ]
    return result


def _list_of(kind: type, owner: Any, name: str) -> list[Any]:
    """Returns a property of a JSON object if it is a list of values of one type, and otherwise an empty list."""
    items = owner.get(name) if isinstance(owner, dict) else None
    return items if isinstance(items, list) and all(isinstance(item, kind) for item in items) else []


def _without_empty_lists(value: Any) -> Any:
    """Returns a JSON value without the properties that are empty lists, which the schemas of VRM 1 forbid."""
    if isinstance(value, list):
        return list(map(_without_empty_lists, value))
    if not isinstance(value, dict):
        return value
    return {
        key: item if key == "extras" else _without_empty_lists(item)
        for key, item in value.items()
        if item != [] or key == "extras"
    }


def _with_extensions(entry: Json, extensions: Json) -> Json:
    others = {name: value for name, value in entry.items() if name != "extensions"}
    return others | {"extensions": extensions} if extensions else others
