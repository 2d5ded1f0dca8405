"""Reads the materials of an OBJ file from its MTL files."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scenec.errors import InputError, quoted
from scenec.images import ImageInfo, brightness_texture, channel_texture, is_cut_out, normals_from_heights
from scenec.importing import LinkedImages
from scenec.scene import (
    BLACK,
    DEFAULT_MATERIAL,
    WHITE,
    Color,
    ImageChannel,
    Material,
    Phong,
    TextureMap,
    from_phong,
)
from scenec.stages import Context
from scenec.text import LARGEST_NUMBER, parse_numbers, read_text
from scenec_plugins.meshes.native import MtlData, Statement, field_values

MAP_KEYWORDS = {
    "color_map": ("map_kd",),
    "opacity_map": ("map_d",),
    "emission_map": ("map_ke",),
    "roughness_map": ("map_pr",),
    "metallic_map": ("map_pm",),
    "specular_map": ("map_ks",),
    "normal_map": ("norm", "map_kn", "bump", "map_bump"),
}
"""The MTL keywords for each of a material's maps, in order of preference."""
NUMBER_KEYWORDS = ("kd", "ks", "ke", "ns", "d", "tr", "pr", "pm")

_OTHER_MAP_KEYWORDS = ("bump", "norm", "disp", "decal", "refl")
_NUMBER = r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?(?!\S)"
_OPTION = re.compile(
    rf"(?<!\S)-(?:(blend[uv]|cc|clamp|imfchan|type|colorspace)\s+(\S+)|([a-z]+)((?:\s+{_NUMBER}){{1,3}}))",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"\s+#(?:\s.*)?$")
_CHANNELS: dict[str, ImageChannel] = {"r": "R", "g": "G", "b": "B", "m": "A"}
_DEFAULT_SPECULAR = (0.5, 0.5, 0.5)
_UNSUPPORTED_FORM = re.compile(r"spectral\b|xyz\b|-halo\b", re.IGNORECASE)
_NEUTRAL_VALUES = {"pc": 0, "ps": 0, "aniso": 0, "tf": 1}
"""The effects that the scene's `Material` lacks, each with the value at which it has no effect."""
_GLASS_MODELS = ("4", "6", "7", "9")
_NO_MATERIAL = ("", "none", "(null)", "default")

_Line = tuple[int, str, str]
"""A line of an MTL file, as its line number, its keyword and the remaining text."""


class _Map(NamedTuple):
    """A map statement's image and texture map, and whether the statement chose a channel with `-imfchan`."""

    image: ImageInfo
    texture_map: TextureMap
    has_channel_option: bool


def without_comment(text: str) -> str:
    """Returns the text after a keyword without its comment.

    Only a # between spaces starts a comment here, since names such as `Material #25` are common.
    """
    return _COMMENT.sub("", f" {text}").strip()


def before_first_hash(text: str) -> str:
    """Returns the text before the first # that follows a space.

    This is the fallback when the longer name from `without_comment` matches no file or material.
    """
    return re.split(r"\s#", text, maxsplit=1)[0].strip()


class MaterialLibrary:
    """The materials of all the MTL files that one OBJ file refers to."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._images = LinkedImages(context)
        self._normals = cache(normals_from_heights)
        self._is_cut_out = cache(is_cut_out)
        self._brightness = cache(brightness_texture)
        self._channel = cache(channel_texture)
        self._loaded: set[Path] = set()
        self._materials: dict[str, Material] = {}
        self._by_lower_case_name: dict[str, Material] = {}

    def load(self, names: str, origin: Path) -> None:
        """Reads the MTL files of an `mtllib` statement. `names` is one file name, or several separated by spaces."""
        file_names = [names]
        if not self._context.find_file(names, origin):
            names = before_first_hash(names)
            file_names = re.findall(r'"[^"]+"|\S+', names)
            if file_names and names.lower().count(".mtl") < 2:
                is_list = any(self._context.find_file(name, origin) for name in file_names)
                file_names = file_names if is_list and not self._context.find_file(names, origin) else [names]
        for path in filter(None, (self._context.linked_file(name, origin) for name in file_names)):
            if path not in self._loaded:
                self._loaded.add(path)
                self._read(path)

    def named(self, name: str, origin: Path) -> Material | None:
        """Returns the material that a `usemtl` statement names, or None.

        It warns about an unknown name if any MTL file was read.
        """
        plain = before_first_hash(name)
        found = self._materials.get(name) or self._materials.get(plain) or self._by_lower_case_name.get(plain.lower())
        if not found and self._loaded and plain.lower() not in _NO_MATERIAL:
            self._context.warn(f"the material {quoted(name)} is not defined in any of the MTL files", origin)
        return found

    def _read(self, path: Path) -> None:
        blocks: dict[str, list[_Line]] = {}
        lines: list[_Line] = []
        for number, line in enumerate(read_text(path).replace("\ufeff", "").split("\n"), 1):
            keyword, text = [*line.split(maxsplit=1), "", ""][:2]
            if keyword.lower() == "newmtl":
                lines = blocks[without_comment(text)] = []
            elif keyword and keyword[0] != "#":
                lines.append((number, keyword, without_comment(text)))
        numbers = {name: _numbers_by_keyword(lines, path) for name, lines in blocks.items()}
        # Some programs write `d 0` for every material, which cannot mean that the whole model is invisible.
        allow_invisible = any(values.get("d", [1])[0] > 0 for values in numbers.values())
        for name, lines in blocks.items():
            if name not in self._materials:  # The first MTL file that defines a name takes precedence.
                self._materials[name] = self._material(
                    name, lines, numbers[name], path, allow_invisible=allow_invisible
                )
                self._by_lower_case_name.setdefault(before_first_hash(name).lower(), self._materials[name])

    def _material(
        self, name: str, lines: list[_Line], numbers: dict[str, list[float]], path: Path, *, allow_invisible: bool
    ) -> Material:
        statements = []
        maps: dict[str, _Map] = {}
        for line, keyword, text in lines:
            key = keyword.lower()
            if (key.startswith("map_") and key != "map_aat") or key in _OTHER_MAP_KEYWORDS:
                if found := self._map(text, path, line):
                    maps[key] = found
                    options = " ".join(option[0] for option in _OPTION.finditer(text))
                    statements.append(Statement(keyword, options, found.image.texture))
            else:
                statements.append(Statement(keyword, text))
        texts = {keyword.lower(): before_first_hash(text) for keyword, text, _ in statements}
        is_matt = texts.get("illum") in ("0", "1")
        bare = replace(
            _plain_material(numbers, is_matt=is_matt, allow_invisible=allow_invisible and "map_d" not in maps),
            name=name,
        )
        material = self._with_maps(bare, numbers, maps)
        used_textures = {
            found.image.texture
            for keyword, found in maps.items()
            if any(keyword in keywords for keywords in MAP_KEYWORDS.values())
        }
        unread = [
            *(keyword for keyword, found in maps.items() if found.image.texture not in used_textures),
            *_unsupported_effects(texts),
        ]
        native = MtlData(
            tuple(statements), field_values(material), tuple(f"MTL's {keyword}" for keyword in unread), bare
        )
        return replace(material, native=native)

    def _map(self, text: str, path: Path, line: int) -> _Map | None:
        """Parses a map statement's options and loads its image. Returns None if there is no usable image."""
        options = {(found[1] or found[3]).lower(): found[2] or found[4] for found in _OPTION.finditer(text)}
        name = _OPTION.sub("", text).strip()
        if not name:
            return None
        image = self._images.load(name if self._context.find_file(name, path) else before_first_hash(name), path)
        if image is None:
            return None
        x, y = [*_numbers(options.get("o", ""), path, line), 0, 0][:2]
        scale_u, scale_v = [*_numbers(options.get("s", ""), path, line), 1, 1][:2]
        has_transform = (x, y, scale_u, scale_v) != (0, 0, 1, 1)
        channel = _CHANNELS.get(options.get("imfchan", "").lower())
        texture_map = TextureMap(
            image.texture,
            ("clamp", "clamp") if options.get("clamp", "").lower() == "on" else ("repeat", "repeat"),
            transform=((scale_u, 0, x), (0, scale_v, 1 - scale_v - y), (0, 0, 1)) if has_transform else None,
            channel=channel or "R",
            strength=[*_numbers(options.get("bm", ""), path, line), 1.0][0],
        )
        return _Map(image, texture_map, has_channel_option=bool(channel))

    def _scalar_map(self, parsed: _Map) -> TextureMap:
        """Returns a map of scalar values. A colour image gives its brightness, unless the map chooses a channel."""
        if parsed.has_channel_option or parsed.image.is_grey:
            return parsed.texture_map
        return replace(parsed.texture_map, texture=self._brightness(parsed.image.texture))

    def _with_maps(self, material: Material, numbers: dict[str, list[float]], found: dict[str, _Map]) -> Material:
        """Returns a material with the texture maps of its MTL statements, and its factors adjusted for those maps.

        Programs write `Kd` beside `map_Kd` only as a fallback, so it is ignored. Other factors multiply their maps.
        """
        chosen = {name: next(filter(None, map(found.get, words)), None) for name, words in MAP_KEYWORDS.items()}
        maps = {name: parsed.texture_map for name, parsed in chosen.items() if parsed}
        maps |= {
            name: self._scalar_map(parsed) for name in ("roughness_map", "metallic_map") if (parsed := chosen[name])
        }
        if color := chosen["color_map"]:
            blending = color.image.blending if material.blending == "opaque" else material.blending
            material = replace(material, color=WHITE, blending=blending)
        if opacity := chosen["opacity_map"]:
            shares_color_image = color is not None and color.image.texture == opacity.image.texture
            by_alpha = opacity.image.blending != "opaque" and not opacity.has_channel_option
            mask = replace(opacity.texture_map, channel="A") if by_alpha else self._scalar_map(opacity)
            maps["opacity_map"] = mask
            if (
                shares_color_image
                and not opacity.image.is_grey
                and (mask.channel == "A" or not opacity.has_channel_option)
            ):
                del maps["opacity_map"]  # The statement only means that the colour map's alpha is used.
            elif material.blending == "opaque":
                material = replace(
                    material, blending="mask" if self._is_cut_out(mask.texture, mask.channel) else "blend"
                )
        if "emission_map" in maps and not any(material.emission):
            material = replace(material, emission=WHITE)
        if "roughness_map" in maps and "pr" not in numbers:
            material = replace(material, roughness=1.0)
        if "metallic_map" in maps and "pm" not in numbers:
            material = replace(material, metallic=1.0)
        if bump := chosen["normal_map"]:
            heights = bump.image.texture
            if bump.has_channel_option:
                heights = self._channel(heights, bump.texture_map.channel)
            maps["normal_map"] = replace(bump.texture_map, texture=self._normals(heights), channel="R")
        return material.with_maps(maps)


def _numbers_by_keyword(lines: list[_Line], path: Path) -> dict[str, list[float]]:
    """Parses a material's numeric statements, and returns their values by lower-case keyword."""
    numbers = {}
    for line, keyword, text in lines:
        key = keyword.lower()
        values = text.partition("#")[0].removeprefix("-halo")
        if key in NUMBER_KEYWORDS and values.strip() and not _UNSUPPORTED_FORM.match(values):
            numbers[key] = _numbers(values, path, line)
            if key.startswith("k") and len(numbers[key]) == 2:
                raise InputError(f"`{keyword}` must have three numbers, or one for grey", path, line)
    return numbers


def _unsupported_effects(texts: dict[str, str]) -> Iterator[str]:
    """Yields the name of each effect that a material uses and the scene model does not support."""
    for keyword, text in texts.items():
        if keyword in NUMBER_KEYWORDS and (form := _UNSUPPORTED_FORM.match(text)):
            yield f"{keyword} {form[0]}"
        elif keyword in _NEUTRAL_VALUES and (keyword != "tf" or texts.get("illum") in _GLASS_MODELS):
            if not re.fullmatch(rf"(?:{_NEUTRAL_VALUES[keyword]}(?:[.,]0*)?\s*)*+", text):
                yield keyword
        elif "-mm" in text and not re.search(r"-mm\s+0(?:\.0*)?\s+1(?:\.0*)?(?!\S)", text):
            yield f"{keyword} -mm"


def _plain_material(numbers: dict[str, list[float]], *, is_matt: bool, allow_invisible: bool) -> Material:
    """Converts an MTL material's numeric statements to a `Material` without maps."""

    def color(keyword: str, default: Color) -> Color:
        if keyword not in numbers:
            return default
        components = np.resize(numbers[keyword], 3)
        is_bytes = (
            keyword != "ke" and components.max() > 2 and not (components % 1).any()
        )  # Emission may really exceed 2.
        brightest = (
            max(components.max(), 1) if keyword == "ke" else 1
        )  # Clipping would turn a bright orange lamp white.
        return tuple((components / (255 if is_bytes else brightest)).clip(0, 1).tolist())

    def fraction(keyword: str, default: float) -> float:
        return min(max(numbers[keyword][0], 0), 1) if keyword in numbers else default

    # Some programs write `Tr 1` for opaque, so only `d 0` hides a surface, unless `Tr 0` contradicts it.
    is_hidden = allow_invisible and fraction("d", 1) == 0 and fraction("tr", 1) == 1
    opacity = 0.0 if is_hidden else fraction("d", 1 - fraction("tr", 0)) or 1.0
    specular = BLACK if is_matt else color("ks", _DEFAULT_SPECULAR if "ns" in numbers else BLACK)
    exponent = numbers.get("ns", [0])[0]
    material = from_phong(Phong(color("kd", DEFAULT_MATERIAL.color), specular, exponent, color("ke", BLACK), opacity))
    return replace(material, roughness=fraction("pr", material.roughness), metallic=fraction("pm", 0.0))


def _numbers(text: str, path: Path, line: int) -> list[float]:
    numbers = parse_numbers(text, path, lambda _: line)
    if not (np.abs(numbers) < LARGEST_NUMBER).all():
        raise InputError("a number is not finite, or is too large for single precision", path, line)
    return list(numbers.tolist())
