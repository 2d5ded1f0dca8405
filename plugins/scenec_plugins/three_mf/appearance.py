"""Resolves the property groups of a 3MF model to colours and textures."""

from collections import Counter
from functools import cache
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from scenec.arrays import Floats
from scenec.errors import InputError, quoted
from scenec.images import image_info
from scenec.scene import TextureMap, Wrap
from scenec.stages import Context
from scenec_plugins.three_mf.model import Group, Model
from scenec_plugins.three_mf.package import Package

_WRAPS: dict[str, Wrap] = {"wrap": "repeat", "mirror": "mirror", "clamp": "clamp", "none": "clamp"}


class Palette(NamedTuple):
    """The values of a property group, which triangles refer to by index."""

    values: Floats
    """The (n, 4) colours, or the (n, 2) texture coordinates if there is a `texture`."""
    texture: TextureMap | None = None
    names: tuple[str, ...] = ()
    """The name of each material, if they have names."""


class Palettes:
    """Resolves the property groups of one model file, each once."""

    def __init__(self, model: Model, package: Package, context: Context, left_out: Counter[str]) -> None:
        self._model = model
        self._package = package
        self._context = context
        self._left_out = left_out
        self._texture = cache(self._read_texture)
        self.of = cache(self._palette)

    def _palette(self, group_id: int) -> Palette | None:
        """Returns the colours or texture coordinates of a 3MF property group.

        Warns and returns None if the group or its image is not available.
        """
        group = self._model.groups.get(group_id)
        if group is None or group.kind == "texture2d":
            message = f"the property group {group_id} is missing or unsupported, so its triangles have no colour"
            self._context.warn(message, self._model.path)
            return None
        try:
            return self._layered(group) if group.kind == "multiproperties" else self._single(group)
        except (KeyError, IndexError, ValueError):
            message = f"this <{group.kind}> refers to a resource or an index that does not exist"
            raise InputError(message, self._model.path, group.line) from None

    def _single(self, group: Group) -> Palette | None:
        if group.kind == "texture2dgroup":
            texture = self._texture(self._model.groups[int(group.attributes["texid"])])
            return Palette(np.reshape(group.rows, (-1, 2)) * (1, -1) + (0, 1), texture) if texture else None
        colors = self._colors(group)
        if group.kind == "colorgroup":
            colors[:, 3] = 1  # This alpha only blends the layers of a multiproperties group.
        return Palette(colors, names=tuple(group.names))

    def _colors(self, group: Group) -> Floats:
        if group.kind != "compositematerials":
            return _listed_colors(group)
        materials = _listed_colors(self._model.groups[int(group.attributes["matid"])])
        materials = materials[list(map(int, group.attributes["matindices"].split()))]
        weights = _table(group, len(materials)).clip(0)
        weights[~weights.any(axis=1)] = 1
        return np.asarray(weights @ materials / weights.sum(axis=1, keepdims=True))

    def _layered(self, group: Group) -> Palette | None:
        """Blends layers of colours. If a layer is a texture, only the uppermost texture is kept."""
        layers = [self._model.groups[int(word)] for word in group.attributes["pids"].split()]
        indices = _table(group, len(layers)).astype(int).T
        for layer, rows in zip(layers[::-1], indices[::-1], strict=True):
            if layer.kind == "texture2dgroup":
                self._left_out["material layer that is blended with a texture"] += len(layers) - 1
                palette = self._single(layer)
                return palette and palette._replace(values=palette.values[rows])
        colors = self._colors(layers[0])[indices[0]]
        colors[:, 3] = 1
        methods = dict(enumerate(group.attributes.get("blendmethods", "").split(), 1))
        for number in range(1, len(layers)):
            upper, alpha = np.hsplit(self._colors(layers[number])[indices[number]], [3])
            lower = colors[:, :3]
            colors[:, :3] = lower * upper if methods.get(number) == "multiply" else lower + (upper - lower) * alpha
        return Palette(colors)

    def _read_texture(self, resource: Group) -> TextureMap | None:
        attributes = resource.attributes
        name = attributes["path"]
        try:
            texture = image_info(self._package.read(name), PurePosixPath(name).name).texture
        except InputError as error:
            message = f"the texture {quoted(name)} is left out: {error.message}"
            self._context.warn(message, self._model.path, resource.line)
            return None
        u, v = (_WRAPS.get(attributes.get(key, ""), "repeat") for key in ("tilestyleu", "tilestylev"))
        return TextureMap(texture, (u, v), filter="nearest" if attributes.get("filter") == "nearest" else "linear")


def _listed_colors(group: Group) -> Floats:
    """Returns the (n, 4) colours of a list of base materials or of colours."""
    if group.kind not in ("basematerials", "colorgroup"):
        raise ValueError(group.kind)
    colors = np.array(group.rows, float).reshape(-1, 4)
    if group.kind == "basematerials":
        colors[colors[:, 3] == 0, 3] = 1  # Some CAD programs write an alpha of 0 for opaque materials.
    return colors


def _table(group: Group, width: int) -> Floats:
    """Returns a 3MF property group's values with `width` columns. Missing numbers are 0, as the specification says."""
    return np.array([(*row, *[0] * width)[:width] for row in group.rows], float).reshape(-1, width)
