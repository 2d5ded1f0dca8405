"""The materials of an OBJ file."""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scenec.errors import InputError
from scenec.images import ImageInfo, is_cut_out, normals_from_heights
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
from scenec_plugins.meshes.native import MtlData, Statement
from scenec_plugins.meshes.pictures import Pictures

MAP_WORDS = {
    "color_map": ("map_kd",),
    "opacity_map": ("map_d",),
    "emission_map": ("map_ke",),
    "roughness_map": ("map_pr",),
    "metallic_map": ("map_pm",),
    "specular_map": ("map_ks",),
    "normal_map": ("norm", "map_kn", "bump", "map_bump"),
}
"""The statements for each of a material's maps. The first that it has counts."""
NUMBER_WORDS = ("kd", "ks", "ke", "ns", "d", "tr", "pr", "pm")

_OTHER_MAP_WORDS = ("bump", "norm", "disp", "decal", "refl")
_NUMBER = r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?(?!\S)"
_OPTION = re.compile(
    rf"(?<!\S)-(?:(blend[uv]|cc|clamp|imfchan|type|colorspace)\s+(\S+)|([a-z]+)((?:\s+{_NUMBER}){{1,3}}))",
    re.IGNORECASE,
)
_REMARK = re.compile(r"\s+#(?:\s.*)?$")
_CHANNELS: dict[str, ImageChannel] = {"r": "R", "g": "G", "b": "B", "m": "A"}
_USUAL_HIGHLIGHT = (0.5, 0.5, 0.5)


class _Map(NamedTuple):
    image: ImageInfo
    texture_map: TextureMap


def name_in(text: str) -> str:
    """The name in what follows a statement's word. A # starts a remark only where it stands alone: `Material #25`."""
    return _REMARK.sub("", f" {text}").strip()


def words_before_a_remark(text: str) -> str:
    """As `name_in`, for a remark with no space after its #. It is tried when the whole name means nothing."""
    return re.split(r"\s#", text, maxsplit=1)[0].strip()


class MaterialLibrary:
    """The `materials` of all the MTL files that one OBJ file names."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._pictures = Pictures(context)
        self._normals = cache(normals_from_heights)
        self._is_cut_out = cache(is_cut_out)
        self._loaded: set[Path] = set()
        self.materials: dict[str, Material] = {}

    def load(self, names: str, origin: Path) -> None:
        """`names` is one file, or several with spaces between them."""
        whole = self._context.find_file(names, origin)
        several = re.findall(r'"[^"]+"|\S+', words_before_a_remark(names))
        for path in [whole] if whole else filter(None, (self._context.linked_file(name, origin) for name in several)):
            if path not in self._loaded:
                self._loaded.add(path)
                self._read(path)

    def _read(self, path: Path) -> None:
        blocks: dict[str, list[tuple[int, str, str]]] = {}
        lines: list[tuple[int, str, str]] = []
        for number, line in enumerate(read_text(path).split("\n"), 1):
            word, text = [*line.split(maxsplit=1), "", ""][:2]
            if word.lower() == "newmtl":
                lines = blocks[name_in(text)] = []
            elif word and word[0] != "#":
                lines.append((number, word, name_in(text)))
        self.materials |= {name: self._material(name, lines, path) for name, lines in blocks.items()}

    def _material(self, name: str, lines: list[tuple[int, str, str]], path: Path) -> Material:
        statements = []
        numbers: dict[str, list[float]] = {}
        maps: dict[str, _Map] = {}
        for line, word, text in lines:
            key = word.lower()
            if key.startswith("map_") or key in _OTHER_MAP_WORDS:
                if found := self._map(text, path, line):
                    maps[key] = found
                    options = " ".join(option[0] for option in _OPTION.finditer(text))
                    statements.append(Statement(word, options, found.image.texture))
                continue
            statements.append(Statement(word, text))
            if key in NUMBER_WORDS and re.match(r"[-+.\d]", text):  # A colour may also be given as a spectrum.
                numbers[key] = _numbers(text.partition("#")[0], path, line)
        material = self._with_maps(replace(_plain_material(numbers), name=name), numbers, maps)
        taken = {found.image.texture for word, found in maps.items() if any(word in own for own in MAP_WORDS.values())}
        unread = tuple(f"MTL's {word}" for word, found in maps.items() if found.image.texture not in taken)
        return replace(material, native=MtlData(tuple(statements), material, unread))

    def _map(self, text: str, path: Path, line: int) -> _Map | None:
        options = {(found[1] or found[3]).lower(): found[2] or found[4] for found in _OPTION.finditer(text)}
        name = _OPTION.sub("", text).strip()
        if not name:
            return None
        image = self._pictures.named(name if self._context.find_file(name, path) else words_before_a_remark(name), path)
        if image is None:
            return None
        x, y = [*_numbers(options.get("o", ""), path, line), 0, 0][:2]
        across, up = [*_numbers(options.get("s", ""), path, line), 1, 1][:2]
        is_moved = (x, y, across, up) != (0, 0, 1, 1)
        texture_map = TextureMap(
            image.texture,
            ("clamp", "clamp") if options.get("clamp", "").lower() == "on" else ("repeat", "repeat"),
            transform=((across, 0, x), (0, up, 1 - up - y), (0, 0, 1)) if is_moved else None,
            channel=_CHANNELS.get(options.get("imfchan", "").lower(), "R"),
            strength=[*_numbers(options.get("bm", ""), path, line), 1.0][0],
        )
        return _Map(image, texture_map)

    def _with_maps(self, material: Material, numbers: dict[str, list[float]], found: dict[str, _Map]) -> Material:
        """Programs give Kd beside its map as a stand-in, and other factors only where they mean one."""
        chosen = {name: next(filter(None, map(found.get, words)), None) for name, words in MAP_WORDS.items()}
        maps = {name: own.texture_map for name, own in chosen.items() if own}
        if color := chosen["color_map"]:
            blending = color.image.blending if material.blending == "opaque" else material.blending
            material = replace(material, color=WHITE, blending=blending)
        if opacity := chosen["opacity_map"]:
            has_alpha = opacity.image.blending != "opaque"
            mask = maps["opacity_map"] = replace(opacity.texture_map, channel="A") if has_alpha else opacity.texture_map
            if color and color.image.texture == mask.texture and not opacity.image.is_grey:
                del maps["opacity_map"]  # It says only that the colour map's alpha counts.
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
        if bump := maps.get("normal_map"):
            maps["normal_map"] = replace(bump, texture=self._normals(bump.texture))
        return material.with_maps(maps)


def _plain_material(numbers: dict[str, list[float]]) -> Material:
    def color(word: str, default: Color) -> Color:
        return tuple(np.resize(numbers[word], 3).clip(0, 1).tolist()) if word in numbers else default

    def share(word: str, default: float) -> float:
        return min(max(numbers[word][0], 0), 1) if word in numbers else default

    # Some programs write `Tr 1` for solid, and nobody means a surface that cannot be seen.
    opacity = share("d", 1 - share("tr", 0)) or 1.0
    specular = color("ks", _USUAL_HIGHLIGHT if "ns" in numbers else BLACK)
    exponent = numbers.get("ns", [0])[0]
    material = from_phong(Phong(color("kd", DEFAULT_MATERIAL.color), specular, exponent, color("ke", BLACK), opacity))
    return replace(material, roughness=share("pr", material.roughness), metallic=share("pm", 0.0))


def _numbers(text: str, path: Path, line: int) -> list[float]:
    numbers = parse_numbers(text, path, lambda _: line)
    if not (np.abs(numbers) < LARGEST_NUMBER).all():
        raise InputError("a number is not finite, or is too large for single precision", path, line)
    return list(numbers.tolist())
