"""The materials of an OBJ file, and the pictures that a mesh file names."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from scenec import limits
from scenec.errors import InputError, quoted
from scenec.scene import WHITE, Material
from scenec.spatial.rotation import Floats
from scenec.stages import Context
from scenec.text import LARGEST_NUMBER, parse_numbers, read_text
from scenec.textures import look_of

_OPTION = re.compile(r"-(\w+)((?:\s+(?:[-+]?[\d.]+|on|off)(?=\s))*)\s+")


def read_materials(names: str, origin: Path, context: Context) -> dict[str, Material]:
    """`names` is one file, or several with spaces between them."""
    whole = context.find_file(names, origin)
    materials: dict[str, Material] = {}
    for path in [whole] if whole else filter(None, (context.linked_file(name, origin) for name in names.split())):
        material = None
        for number, line in enumerate(read_text(path).split("\n"), 1):
            word, rest = [*line.partition("#")[0].strip().split(maxsplit=1), "", ""][:2]
            if word == "newmtl":
                material = Material(name=rest)
            if material:
                material = materials[material.name] = _after(material, word.lower(), rest, path, number, context)
    return materials


def _after(material: Material, word: str, rest: str, path: Path, line: int, context: Context) -> Material:
    if word == "map_kd":
        options = {}
        while option := _OPTION.match(rest):
            options[option[1]], rest = option[2], rest[option.end() :]
        (x, y), (across, up) = (
            [*_numbers(options.get(key, ""), path, line).tolist(), usual, usual][:2]
            for key, usual in (("o", 0), ("s", 1))
        )
        matrix = ((across, 0, x), (0, up, 1 - up - y), (0, 0, 1)) if {"o", "s"} & set(options) else None
        return with_picture(replace(material, texture_matrix=matrix), rest, path, context)
    if word not in ("kd", "ke", "d", "tr", "ns") or not re.match(r"[-+.\d]", rest):
        return material
    numbers = (_numbers(rest, path, line).clip(0, 1000 if word == "ns" else 1).tolist() * 3)[:3]
    if word == "kd":
        return material if material.texture else replace(material, color=tuple(numbers))
    if word == "ke":
        return replace(material, emission=tuple(numbers))
    if word == "ns":
        return replace(material, roughness=round((2 / (numbers[0] + 2)) ** 0.25, 3))
    opacity = numbers[0] if word == "d" else 1 - numbers[0]
    # Some programs write `Tr 1` for solid, and nobody means a surface that cannot be seen.
    return replace(material, opacity=opacity, blending="blend") if 0 < opacity < 1 else material


def _numbers(text: str, path: Path, line: int) -> Floats:
    numbers = parse_numbers(text, path, lambda _: line)
    if not (np.abs(numbers) < LARGEST_NUMBER).all():
        raise InputError("a number is not finite, or is too large for single precision", path, line)
    return numbers


def with_picture(material: Material, name: str, origin: Path, context: Context) -> Material:
    if not (path := context.linked_file(name, origin)):
        return material
    limits.BYTES.check(path.stat().st_size, path)
    try:
        look = look_of(path.read_bytes())
    except InputError:
        context.warn(f"{quoted(name)} is not a picture that scenec knows, and is left out", origin)
        return material
    texture = replace(look.texture, wrap=("repeat", "repeat"), name=path.name)
    return replace(
        material,
        color=WHITE,
        texture=texture,
        blending=material.blending if look.blending == "opaque" else look.blending,
    )
