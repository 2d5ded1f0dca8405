"""Keeps the JSON that scenec does not interpret, and replaces each index in it by a reference."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import Any, Literal
from urllib.parse import unquote

from scenec import images
from scenec.errors import InputError, quoted
from scenec.images import image_info, is_image, without_metadata
from scenec.scene import Texture
from scenec_plugins.gltf.native import (
    DRACO,
    EXTENSION_LISTS,
    LIGHTS,
    MESHOPT,
    PLAIN_SHADER,
    QUANTIZATION,
    VRM_0,
    VRM_1,
    VRM_ANIMATION,
    VRM_EXTENSIONS,
    EncodedImage,
    Json,
    Resource,
)
from scenec_plugins.gltf.reading.gltf_file import GltfFile

INSTANCING = "EXT_mesh_gpu_instancing"
_READ_ELSEWHERE = (LIGHTS, INSTANCING, QUANTIZATION, DRACO, *MESHOPT, *VRM_EXTENSIONS, VRM_ANIMATION)
_KNOWN_PREFIXES = (
    *("KHR_materials_", "EXT_materials_", "ADOBE_materials_", "KHR_node_", "KHR_xmp_json_ld", "KHR_texture_transform"),
    *("KHR_texture_basisu", "EXT_texture_webp", "EXT_texture_avif", "MSFT_texture_dds", "VRMC_materials_"),
)
_INDICES = {"source": "images", "material": "materials", "sampler": "samplers", "packet": "packets"}
_IMAGE_TYPES = ("image/png", "image/jpeg", "image/ktx2", "image/vnd-ms.dds", "image/webp", "image/avif")


class Resources:
    """Reads the images, samplers, textures and other resources that the file's preserved JSON refers to."""

    def __init__(self, file: GltfFile) -> None:
        self._file = file
        for name in file.document.get("extensionsRequired", []):
            if not (name.startswith(_KNOWN_PREFIXES) or name in _READ_ELSEWHERE):
                raise InputError(f"the file requires the unsupported extension {quoted(name)}", file.path)
        self.is_vrm = not {VRM_0, VRM_1}.isdisjoint(file.document.get("extensions", ()))
        self.dropped: Counter[str] = Counter()
        self._convert_image = cache(_as_gltf_image)  # Many images may use the same file or buffer view.
        self._decode_image = cache(image_info)
        self._view_bytes = cache(lambda index: bytes(file.view(index)[0]))
        self._created: set[Resource | None] = set()
        lists = {
            kind: file.document.get("extensions", {}).get(name, {}).get(kind, [])
            for kind, name in EXTENSION_LISTS.items()
        }
        self._counts = {kind: range(len(entries)) for kind, entries in lists.items()}
        self._counts |= {kind: file.count(kind) for kind in ("materials", "textures", "images", "samplers")}
        self.of = {
            kind: file.reader(kind, partial(self._read_resource, kind), lists.get(kind)) for kind in self._counts
        }

    def has_vrm_shader(self, material: int) -> bool:
        """Checks whether VRM 0 gives a material a shader of its own, such as MToon."""
        entries = self._file.document.get("extensions", {}).get(VRM_0, {}).get("materialProperties", [])
        return material < len(entries) and entries[material].get("shader", PLAIN_SHADER) != PLAIN_SHADER

    def unused(self) -> list[Resource]:
        """Returns the materials, textures, images and samplers that nothing has referred to so far.

        All variants and XMP packets are included, since their order matters.
        """
        found = []
        for kind, indices in self._counts.items():
            used = set() if kind in EXTENSION_LISTS else set(self._created)
            found += [resource for resource in map(self.of[kind], indices) if resource and resource not in used]
        return found

    def native_fields(self, entry: Json, *names: str) -> Json:
        """Returns a glTF object's extras, extensions and the properties in `names`, to be kept for writing back.

        Each index of a material, texture or other resource is replaced by a reference to that resource.
        """
        linked: Json = self._with_references(
            {name: entry[name] for name in (*names, "extras", "extensions") if name in entry}
        )
        return linked

    def _read_resource(self, kind: str, entry: Json) -> Resource | None:
        """Reads one resource. Returns None for a missing or invalid image, and for a texture that has no image left."""
        if not isinstance(entry, dict):
            raise ValueError(f"expected an object, not {quoted(entry)}")
        resource = (
            self._image(entry)
            if kind == "images"
            else Resource(kind, entry if kind == "packets" else self._with_references(entry))
        )
        if resource and kind == "textures":
            owners = (resource.entry, *resource.entry.get("extensions", {}).values())
            resource = resource if any("source" in owner for owner in owners) else None
        self._created.add(resource)
        return resource

    def _image(self, entry: Json) -> Resource | None:
        file = self._file
        uri = entry.get("uri")
        data = file.read_uri(uri) if uri else self._view_bytes(entry["bufferView"])
        if data is None:
            file.context.warn_of_missing(entry["uri"], file.path)
            return None
        image = self._convert_image(data)
        if image is None:
            file.context.warn(
                f"the image {quoted(uri or entry.get('name', ''))} is not in a known format, so it is left out",
                file.path,
            )
            return None
        # Only the file's name is kept, since its folders may reveal who made it.
        name = {"name": re.split(r"[/\\]", unquote(uri))[-1]} if uri and not uri.startswith("data:") else {}
        mime_type, content = image
        entry = name | self.native_fields(entry, "name") | {"mimeType": mime_type}
        if mime_type in ("image/webp", "image/avif"):
            with suppress(InputError):  # An image that cannot be decoded is only copied.
                texture = replace(self._decode_image(content).texture, name=str(entry.get("name", "")))
                return Resource("images", entry, texture, EncodedImage(content, texture))
        if mime_type not in ("image/png", "image/jpeg"):
            return Resource("images", entry, content)
        kind: Literal["png", "jpeg"] = "png" if mime_type == "image/png" else "jpeg"
        return Resource("images", entry, Texture(content, kind, str(entry.get("name", ""))))

    def _with_references(self, value: Any) -> Any:
        """Copies JSON, replacing each index of a resource by a link to that resource. Extras are left unchanged."""
        if isinstance(value, list):
            return [self._with_references(item) for item in value]
        if not isinstance(value, dict):
            return value
        linked = {}
        for name, item in value.items():
            if name == "extras":
                linked[name] = item
            elif (new := self._property(name, item)) is not None:
                linked[name] = new
        return linked

    def _property(self, name: str, item: Any) -> Any:
        if name == "extensions":
            return {
                key: kept for key, inner in item.items() if (kept := self._extension(key, inner)) is not None
            } or None
        if name.endswith("Texture") and isinstance(item, dict):
            texture = self.of["textures"](item["index"])
            return texture and self._with_references(item) | {"index": texture}
        if name == "variants":
            return [self.of[name](index) for index in item]
        return self.of[_INDICES[name]](item) if name in _INDICES else self._with_references(item)

    def _extension(self, name: str, value: Any) -> Any:
        """Returns the value to keep for an extension, or None if it is read elsewhere or must be dropped."""
        if name in _READ_ELSEWHERE:
            return None
        if name.startswith(_KNOWN_PREFIXES):
            return self._with_references(value) or (None if value else value)
        if _may_contain_index(value):
            self.dropped[name] += 1
            return None
        return value


def _as_gltf_image(data: bytes) -> tuple[str, bytes] | None:
    """Returns an image's media type and bytes, in a format that glTF supports, or None if it is not an image."""
    kind = found if (found := images.media_type(data)) in _IMAGE_TYPES else None
    if kind in (None, "image/png", "image/jpeg") and not is_image(data):
        return None
    if kind:
        return kind, without_metadata(data)
    return "image/png", image_info(data).texture.data


def _may_contain_index(value: Any) -> bool:
    """Checks whether a JSON value contains a non-negative integer outside its extras."""
    if isinstance(value, dict):
        return any(_may_contain_index(item) for name, item in value.items() if name != "extras")
    return any(map(_may_contain_index, value)) if isinstance(value, list) else type(value) is int and value >= 0
