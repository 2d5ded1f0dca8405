"""glTF's materials as ours."""

import math
from dataclasses import replace
from functools import cache

from scenec.errors import InputError
from scenec.scene import WHITE, Material, Texture, to_srgb
from scenec.textures import look_of
from scenec_plugins.gltf.reading.parts import Parts
from scenec_plugins.gltf.reading.source import number
from scenec_plugins.gltf.riders import Json, MaterialRest, Part

DEFAULT = Material(WHITE, metallic=1.0, native=MaterialRest({}, None, Material(WHITE, metallic=1.0)))

_WRAPS = {10497: "repeat", 33071: "clamp", 33648: "mirror"}
_BLENDINGS = {"OPAQUE": "opaque", "MASK": "mask", "BLEND": "blend"}


class Materials:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self.of, self._texture = cache(self._new_material), cache(_texture)

    def _new_material(self, index: int) -> tuple[Material, int]:
        """And the set of texture coordinates that its colour texture takes."""
        part = self._parts.of["materials"](index)
        assert part is not None
        entry, extensions = part.entry, part.entry.get("extensions", {})
        surface = entry.get("pbrMetallicRoughness", {})
        older = extensions.get("KHR_materials_pbrSpecularGlossiness", {})
        *color, opacity = map(number, older.get("diffuseFactor") or surface.get("baseColorFactor", (1, 1, 1, 1)))
        use = older.get("diffuseTexture") or surface.get("baseColorTexture") or {}
        mapping = use.get("extensions", {}).get("KHR_texture_transform", {})
        # A factor that a texture multiplies is an upper bound, and would be wrong for the surface as a whole.
        is_mapped = "metallicRoughnessTexture" in surface
        emission = (0, 0, 0) if "emissiveTexture" in entry else entry.get("emissiveFactor", (0, 0, 0))
        material = Material(
            tuple(to_srgb(color).reshape(3).tolist()),
            self._texture(use["index"]) if use else None,
            bool(entry.get("doubleSided")),
            opacity,
            _BLENDINGS[entry.get("alphaMode", "OPAQUE")],  # type: ignore[arg-type]
            tuple(to_srgb(list(map(number, emission))).reshape(3).tolist()),
            number(surface.get("roughnessFactor", 1)) * (0.7 if is_mapped else 1),
            0.0 if is_mapped or older else number(surface.get("metallicFactor", 1)),
            "KHR_materials_unlit" in extensions,
            _matrix(mapping) if mapping else None,
            str(entry.get("name", "")),
        )
        return replace(material, native=MaterialRest(entry, part, material)), mapping.get(
            "texCoord", use.get("texCoord", 0)
        )


def _texture(part: Part) -> Texture | None:
    sampler = part.entry["sampler"].entry if "sampler" in part.entry else {}
    across, down = (_WRAPS[sampler.get(name, 10497)] for name in ("wrapS", "wrapT"))
    for holder in (part.entry, *part.entry.get("extensions", {}).values()):
        if isinstance(image := holder.get("source"), Part) and image.data:
            try:
                kind = image.entry["mimeType"].removeprefix("image/")
                texture = Texture(image.data, kind) if kind in ("png", "jpeg") else look_of(image.data).texture
            except InputError:  # Such as KTX2, which only glTF will carry.
                continue
            return replace(texture, wrap=(across, down), name=str(image.entry.get("name", "")))  # type: ignore[arg-type]
    return None


def _matrix(mapping: Json) -> tuple[tuple[float, ...], ...]:
    (x, y), (across, down) = map(number, mapping.get("offset", (0, 0))), map(number, mapping.get("scale", (1, 1)))
    cosine, sine = math.cos(mapping.get("rotation", 0)), math.sin(mapping.get("rotation", 0))
    return (cosine * across, sine * down, x), (-sine * across, cosine * down, y), (0, 0, 1)
