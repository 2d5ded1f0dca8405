"""Writes materials and their texture maps to a glTF document."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

from scenec.images import packed_texture
from scenec.scene import (
    WHITE,
    Color,
    ImageChannel,
    Material,
    Texture,
    TextureFilter,
    TextureMap,
    UvTransform,
    Wrap,
    to_linear,
)
from scenec_plugins.gltf.native import SPECULAR, TEXTURE_TRANSFORM, UNLIT, VOLUME, Json, MaterialData, Resource
from scenec_plugins.gltf.writing.builder import DocumentBuilder, named

_WRAPS = {"repeat": 10497, "clamp": 33071, "mirror": 33648}
_FILTERS = {"linear": {"magFilter": 9729, "minFilter": 9987}, "nearest": {"magFilter": 9728, "minFilter": 9986}}
_PBR = "pbrMetallicRoughness"

_Properties = dict[tuple[str, ...], Any]
"""A material's JSON values, by their paths within its entry. None means that a property is omitted."""


def baked_map(material: Material) -> TextureMap | None:
    """Returns a texture map whose UV transform can be baked into the texture coordinates, or None.

    This is possible if all of the material's maps share the transform, and it avoids the need for an extension.
    """
    maps = list(material.maps.values())
    if not maps or not maps[0].transform or isinstance(material.native, MaterialData):
        return None
    return (
        maps[0]
        if all((texture_map.uv_set, texture_map.transform) == (0, maps[0].transform) for texture_map in maps)
        else None
    )


class MaterialWriter:
    """Adds materials, with their textures, samplers and images, to a document."""

    def __init__(self, builder: DocumentBuilder) -> None:
        self._builder = builder
        self._image = cache(_image)
        self._sampler = cache(_sampler)
        self._texture = cache(self._new_texture)
        self._metallic_roughness_map = cache(_metallic_roughness_map)
        self._resource = cache(self._new_resource)

    def index_of(self, material: Material) -> int | None:
        """Returns the index of a material, or None for glTF's default material."""
        resource = self._resource(material)
        return None if resource is None else self._builder.index_of(resource)

    def register_versions(self, materials: Iterable[Material]) -> None:
        """Records, for each material that was read from glTF, what it has become after the passes.

        Native references to a material, such as those of a VRM, then follow the changes that passes made.
        """
        for material in materials:
            if (
                isinstance(material.native, MaterialData)
                and material.native.resource
                and (resource := self._resource(material))
            ):
                self._builder.versions[material.native.resource].append(resource)

    def _new_resource(self, material: Material) -> Resource | None:
        """Returns the resource for a material. One that came from glTF keeps the JSON of its unchanged properties."""
        native = material.native if isinstance(material.native, MaterialData) else None
        original = native.as_read.material if native and native.as_read else None
        if native and replace(material, native=None) == original:
            return native.resource
        if baked_map(material):
            material = material.with_maps(
                {name: replace(texture_map, transform=None) for name, texture_map in material.maps.items()}
            )
        if material.metallic_map and not material.metallic_map.is_aligned_with(material.roughness_map):
            self._builder.left_out["separate wrapping, UV set or transform of a metallic map"] += 1
        entry = native.entry if native else {}
        as_read = self._properties(original) if original else {}
        for path, value in self._properties(material).items():
            if value != as_read.get(path):
                entry = _with_property(entry, path, value)
        return Resource("materials", entry)

    def _properties(self, material: Material) -> _Properties:
        is_masked = material.blending == "mask"
        return {
            ("name",): named(material.name).get("name"),
            (_PBR, "baseColorFactor"): [*_linear(material.color), _clamp_to_unit(material.opacity)],
            (_PBR, "metallicFactor"): _clamp_to_unit(material.metallic),
            (_PBR, "roughnessFactor"): _clamp_to_unit(material.roughness),
            (_PBR, "baseColorTexture"): self._texture_info(material.color_map),
            (_PBR, "metallicRoughnessTexture"): self._texture_info(
                self._metallic_roughness_map(material.roughness_map, material.metallic_map)
            ),
            ("emissiveFactor",): _linear(material.emission) if any(material.emission) else None,
            ("emissiveTexture",): self._texture_info(material.emission_map),
            ("normalTexture",): self._texture_info(material.normal_map, "scale"),
            ("occlusionTexture",): self._texture_info(_in_red_channel(material.occlusion_map), "strength"),
            ("doubleSided",): material.double_sided or None,
            ("alphaMode",): None if material.blending == "opaque" else material.blending.upper(),
            ("alphaCutoff",): material.alpha_cutoff if is_masked and material.alpha_cutoff != 0.5 else None,
            ("extensions", VOLUME, "thicknessFactor"): material.thickness or None,
            ("extensions", UNLIT): {} if material.unlit else None,
        } | self._specular(material)

    def _specular(self, material: Material) -> _Properties:
        # glTF does not allow the unlit and specular extensions together.
        is_plain = material.unlit or material.specular == WHITE
        return {
            ("extensions", SPECULAR, "specularColorFactor"): None if is_plain else _linear(material.specular),
            ("extensions", SPECULAR, "specularColorTexture"): None
            if material.unlit
            else self._texture_info(material.specular_map),
        }

    def _texture_info(self, texture_map: TextureMap | None, strength: str = "") -> Json | None:
        """Returns the JSON that refers to a map's texture. `strength` names the property for the map's strength."""
        if texture_map is None:
            return None
        info: Json = {"index": self._texture(texture_map.texture, texture_map.wrap, texture_map.filter)}
        if texture_map.uv_set:
            info["texCoord"] = texture_map.uv_set
        if strength and texture_map.strength != 1:
            info[strength] = texture_map.strength
        if texture_map.transform:
            info["extensions"] = {TEXTURE_TRANSFORM: _decompose_uv_transform(texture_map.transform)}
        return info

    def _new_texture(self, texture: Texture, wrap: tuple[Wrap, Wrap], sampling: TextureFilter) -> Resource:
        return Resource("textures", {"source": self._image(texture), "sampler": self._sampler(wrap, sampling)})


def _with_property(entry: Json, path: tuple[str, ...], value: Any) -> Json:
    """Returns a copy of a JSON entry with the value at `path` set, or removed for None. Emptied objects are removed."""
    name, *inner = path
    if inner:
        value = _with_property(entry.get(name, {}), tuple(inner), value) or None
    others = {key: item for key, item in entry.items() if key != name}
    return others if value is None else others | {name: value}


def _metallic_roughness_map(roughness: TextureMap | None, metallic: TextureMap | None) -> TextureMap | None:
    """Packs roughness and metalness maps into the green and blue channels of one image, as glTF requires."""
    if roughness and metallic and (roughness.channel, replace(roughness, channel="B")) == ("G", metallic):
        return roughness
    maps: dict[ImageChannel, TextureMap | None] = {"G": roughness, "B": metallic}
    bands = {
        channel: (texture_map.texture, texture_map.channel) for channel, texture_map in maps.items() if texture_map
    }
    first = roughness or metallic
    return first and replace(first, texture=packed_texture(bands))


def _in_red_channel(texture_map: TextureMap | None) -> TextureMap | None:
    """Returns a map with its values in the red channel, where glTF expects occlusion."""
    if texture_map is None or texture_map.channel == "R":
        return texture_map
    return replace(texture_map, texture=packed_texture({"R": (texture_map.texture, texture_map.channel)}))


def _decompose_uv_transform(matrix: UvTransform) -> Json:
    """Decomposes a texture matrix into the offset, rotation and scale of KHR_texture_transform."""
    (a, b, x), (c, d, y), _ = matrix
    angle = math.atan2(-c, a)
    return {"offset": [x, y], "rotation": angle, "scale": [math.hypot(a, c), b * math.sin(angle) + d * math.cos(angle)]}


def _clamp_to_unit(value: float) -> float:
    return min(max(value, 0), 1)


@lru_cache(maxsize=256)  # The files of a batch often use the same few colours.
def _linear(color: Color) -> list[float]:
    values: list[float] = to_linear(color).round(7).tolist()
    return values


def _image(texture: Texture) -> Resource:
    return Resource("images", named(texture.name), texture)


def _sampler(wrap: tuple[Wrap, Wrap], sampling: TextureFilter) -> Resource:
    return Resource("samplers", _FILTERS[sampling] | {"wrapS": _WRAPS[wrap[0]], "wrapT": _WRAPS[wrap[1]]})
