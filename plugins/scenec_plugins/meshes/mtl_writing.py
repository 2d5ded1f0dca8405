"""Writes the MTL file and the images that accompany an OBJ output."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path, PurePath

from scenec.images import channel_texture, image_info, tinted, with_opacity
from scenec.scene import WHITE, Color, Material, Texture, TextureMap, to_phong
from scenec.stages import Context, safe_file_name
from scenec_plugins.meshes.mtl_reading import MAP_KEYWORDS, NUMBER_KEYWORDS
from scenec_plugins.meshes.native import MtlData, Statement, field_values

_IN_THE_MODEL = {*NUMBER_KEYWORDS, *(keyword for words in MAP_KEYWORDS.values() for keyword in words)}
_MAX_EXPONENT = 1000


def escape_name(name: str) -> str:
    """Replaces the characters that would end a name or start a comment, since OBJ has no quoting."""
    return re.sub(r"[\s#\\\x00-\x1f\x7f\ud800-\udc7f\udd00-\udfff]", "_", name)[:200]


def baked_map(material: Material) -> TextureMap | None:
    """Returns a texture map whose UV transform can be baked into the texture coordinates, or None.

    This is possible if all of the material's maps share the transform. Few readers support MTL's transform options.
    """
    maps = list(material.maps.values())
    if not maps or _statements_as_read(material) is not None:
        return None
    return maps[0] if all(texture_map.transform == maps[0].transform for texture_map in maps) else None


class MtlFile:
    """Collects and writes the materials of one OBJ output."""

    def __init__(self, output: Path, context: Context) -> None:
        self.path = output.with_name(f"{safe_file_name(output.name)}.mtl")
        self._output = output
        self._context = context
        self._names: dict[Hashable, str] = {}
        self._uses: Counter[str] = Counter()
        self._lines: list[str] = []
        self._file_of = cache(self._write_image)
        self._tinted = cache(tinted)
        self._channel = cache(channel_texture)
        self._has_alpha = cache(lambda texture: image_info(texture.data).blending != "opaque")

    def name_of(self, material: Material, *, exceeds_image: bool = False) -> str:
        """Adds a material if it is new, and returns its name for `usemtl`, with a number if the name is taken.

        `exceeds_image` means that the shape has texture coordinates outside 0 to 1, so that the wrap mode matters.
        """
        as_read = _statements_as_read(material)
        clamps = exceeds_image and any("clamp" in texture_map.wrap for texture_map in material.maps.values())
        key = (material, clamps) if as_read is None else (material.name, as_read)
        if key not in self._names:
            name = base = escape_name(material.name) or "material"
            while name in self._uses:
                self._uses[base] += 1
                name = f"{base}_{self._uses[base]}"
            self._uses[name] = 1
            self._names[key] = name
            self._lines += "", f"newmtl {name}"
            for keyword, text, texture in self._new_statements(material, clamps) if as_read is None else as_read:
                self._lines.append(" ".join(filter(None, (keyword, text, self._file_of(texture) if texture else ""))))
        return self._names[key]

    def write(self) -> None:
        """Writes the MTL file, with every material that was passed to `name_of`."""
        with self._context.create(self.path) as stream:
            stream.write("\n".join(["# scenec", *self._lines, ""]).encode(errors="surrogateescape"))

    def _write_image(self, texture: Texture) -> str:
        """Writes a texture beside the MTL file, and returns its file name."""
        stem = re.sub(r"[^\w.-]", "_", PurePath(texture.name).stem, flags=re.ASCII)[-60:]
        parts = self.path.stem, str(self._file_of.cache_info().currsize + 1), stem
        name = "-".join(filter(None, parts)) + (".jpg" if texture.format == "jpeg" else ".png")
        with self._context.create(self.path.with_name(name)) as stream:
            stream.write(texture.data)
        return name

    def _new_statements(self, material: Material, clamps: bool) -> Iterator[Statement]:
        if isinstance(material.native, MtlData):
            yield from (
                statement for statement in material.native.statements if statement.keyword.lower() not in _IN_THE_MODEL
            )
        phong = to_phong(material)
        yield Statement("Kd", _text(WHITE if material.color_map else phong.diffuse))
        yield Statement("Ks", _text(phong.specular))
        yield Statement("Ns", _text((min(phong.exponent, _MAX_EXPONENT),)))
        if any(phong.emission):
            yield Statement("Ke", _text(phong.emission))
        if phong.opacity < 1:
            yield Statement("d", _text((phong.opacity,)))
        if material.roughness < 1 or material.metallic > 0:
            yield from (Statement("Pr", _text((material.roughness,))), Statement("Pm", _text((material.metallic,))))
        is_baked = baked_map(material) is not None
        for keyword, texture_map, texture in self._maps(material):
            options = self._options(replace(texture_map, transform=None) if is_baked else texture_map, clamps)
            yield Statement(keyword, options, texture)

    def _maps(self, material: Material) -> Iterator[tuple[str, TextureMap, Texture]]:
        """Yields the keyword, map and image for each of a material's maps.

        Readers disagree on whether `Kd` multiplies its map, and on which channel to use. So the colour is multiplied
        into the image, and each scalar map gets a greyscale image.
        """
        color = material.color_map
        opacity = material.opacity_map
        if color:
            yield "map_Kd", color, self._tinted(color.texture, material.color, None)
        if material.blending != "opaque":
            if color and self._has_alpha(color.texture):
                both = with_opacity(color.texture, (opacity.texture, opacity.channel)) if opacity else color.texture
                opacity = replace(color, texture=both, channel="A")
            if opacity:
                yield "map_d", opacity, self._channel(opacity.texture, opacity.channel)
        for keyword, texture_map in (("map_Pr", material.roughness_map), ("map_Pm", material.metallic_map)):
            if texture_map:
                yield keyword, texture_map, self._channel(texture_map.texture, texture_map.channel)
        for keyword, texture_map in (
            ("map_Ke", material.emission_map),
            ("map_Ks", material.specular_map),
            ("norm", material.normal_map),
        ):
            if texture_map:
                yield keyword, texture_map, texture_map.texture

    def _options(self, texture_map: TextureMap, clamps: bool) -> str:
        options = [] if texture_map.strength == 1 else [f"-bm {texture_map.strength:g}"]
        if clamps and texture_map.wrap == ("clamp", "clamp"):
            options.append("-clamp on")
        elif clamps and "clamp" in texture_map.wrap:
            self._context.warn_of_left_out({"clamping of a texture in one direction": 1}, self._output)
        if texture_map.transform:
            (scale_u, skew, x), (other_skew, scale_v, y), _ = texture_map.transform
            options.append(f"-s {scale_u:g} {scale_v:g} 1 -o {x:g} {1 - scale_v - y:g} 0")
            self._context.warn_of_left_out({"rotation of a texture": bool(skew or other_skew)}, self._output)
        self._context.warn_of_left_out({"mirrored wrapping of a texture": "mirror" in texture_map.wrap}, self._output)
        return " ".join(options)


def _statements_as_read(material: Material) -> tuple[Statement, ...] | None:
    """Returns a material's original MTL statements, or None if it has changed or did not come from an MTL file."""
    native = material.native
    return native.statements if isinstance(native, MtlData) and field_values(material) == native.as_read else None


def _text(numbers: Color) -> str:
    return " ".join(f"{number:.6g}" for number in numbers)
