"""Assembles a glTF document, and converts the references in native data back to indices."""

from collections import Counter, defaultdict
from functools import cache
from typing import Any

from scenec.images import encoded_like
from scenec.scene import Mesh, Native, Texture
from scenec.text import to_valid_unicode
from scenec_plugins.gltf.native import EXTENSION_LISTS, GltfData, Json, NodeData, NodeLink, Resource
from scenec_plugins.gltf.writing.buffer import Buffer, append


class DocumentBuilder:
    """A glTF document that is being built. `index_of` adds a `Resource` once, and returns its index."""

    def __init__(self) -> None:
        self.document: Json = {"asset": {"version": "2.0", "generator": "scenec"}, "scene": 0, "scenes": [{}]}
        self.buffer = Buffer(self.document)
        self.extra_buffers: list[Json] = []
        self.extensions: set[str] = set()
        self.left_out: Counter[str] = Counter()
        self.node_of: dict[NodeData, int] = {}
        self.versions: defaultdict[Resource, list[Resource]] = defaultdict(list)
        """For each material of an input file, the versions of it that the scene's meshes use."""
        self.primitives: list[list[Mesh]] = []
        """For each of the document's meshes, the scene's mesh that each of its primitives was made from."""
        self._resource_indices: dict[Resource, int] = {}
        self.index_of = cache(self._add_resource)
        self._view_of = cache(self.buffer.add_view)

    def add(self, kind: str, entry: Json, extension: str | None = None) -> int:
        """Appends an entry to a list of the document or of one of its extensions, and returns the entry's index."""
        if extension is None:
            return append(self.document, kind, entry)
        self.extensions.add(extension)
        return append(self.document.setdefault("extensions", {}).setdefault(extension, {}), kind, entry)

    def with_native(self, entry: Json, native: Native | Json | None) -> Json:
        """Adds to a JSON entry the extras and extensions that its object was read with, and returns the entry."""
        fields = native.entry if isinstance(native, GltfData) else native if isinstance(native, dict) else {}
        for name, value in self.indexed(fields).items() if fields else ():
            if name == "extensions":
                entry[name] = value | entry.get(name, {})
            elif name == "extras" or not isinstance(value, dict):
                entry[name] = value
            elif name in entry:
                self.with_native(entry[name], value)
        return entry

    def indexed(self, value: Any) -> Any:
        """Returns a copy of a JSON value with each `Resource` replaced by its index in the glTF document.

        A resource that is not in the document yet is added.
        """
        if isinstance(value, Resource):
            versions = self.versions.get(value, [value])
            return self.index_of(value if value in versions else versions[0])
        if isinstance(value, list):
            return list(map(self.indexed, value))
        if not isinstance(value, dict):
            return value
        self.extensions.update(value["extensions"] if isinstance(value.get("extensions"), dict) else ())
        return {name: item if name == "extras" else self.indexed(item) for name, item in value.items()}

    def material_indices(self, material: Resource) -> list[int]:
        """Returns the output's indices of an input material, and of the edited copies that passes made of it."""
        versions = (material, *self.versions.get(material, ()))
        return [self._resource_indices[version] for version in versions if version in self._resource_indices]

    def resolved(self, link: object) -> int:
        """Returns the index that replaces a `NodeLink` in the finished document. Raises TypeError for other values."""
        if not isinstance(link, NodeLink) or link.data not in self.node_of:
            raise TypeError
        return self.node_of[link.data]

    def _add_resource(self, resource: Resource) -> int:
        entry = self.indexed(resource.entry)
        if isinstance(resource.data, Texture) and (original := resource.encoded):
            is_unchanged = resource.data.data == original.decoded.data
            data = original.data if is_unchanged else encoded_like(resource.data, original.data)
            entry["bufferView"] = self._view_of(data)
        elif isinstance(resource.data, Texture):
            entry |= {"mimeType": f"image/{resource.data.format}", "bufferView": self._view_of(resource.data.data)}
        elif resource.data:
            entry["bufferView"] = self._view_of(resource.data)
        self._resource_indices[resource] = self.add(resource.kind, entry, EXTENSION_LISTS.get(resource.kind))
        return self._resource_indices[resource]


def named(name: str) -> Json:
    """Returns a new JSON entry with this name, or an empty entry if the name is empty."""
    return {"name": to_valid_unicode(name)} if name else {}
