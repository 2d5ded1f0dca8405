"""Moves a document's data to a new buffer, by way of a codec."""

from abc import ABC, abstractmethod
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scenec_plugins.gltf.native import Json
from scenec_plugins.gltf.writing.buffer import Buffer
from scenec_plugins.gltf.writing.builder import DocumentBuilder

Table = NDArray[Any]

NORMAL_BITS = 8
UV_BITS = 12

_FAR = 1000


class Repacker(ABC):
    """Each method gives new indices for what it is handed."""

    def __init__(self, builder: DocumentBuilder, position_bits: int) -> None:
        self._builder = builder
        self._document = builder.document
        self._position_bits = position_bits
        self._old = builder.buffer
        self._entries: list[Json] = self._document.pop("accessors", [])
        self._document.pop("bufferViews", None)
        self._buffer = builder.buffer = Buffer(self._document)

    def run(self) -> None:
        """In place."""
        document = self._document
        for mesh in document.get("meshes", ()):
            positions = [self._entries[own["attributes"]["POSITION"]] for own in mesh["primitives"]]
            box = np.min([own["min"] for own in positions], axis=0), np.max([own["max"] for own in positions], axis=0)
            for primitive in mesh["primitives"]:  # They share a grid, so that no crack opens between them.
                self._primitive(primitive, tuple(box[0].tolist()), float(np.max(box[1] - box[0])) or 1.0)
        numbers = cache(self._numbers)
        for skin in document.get("skins", ()):
            skin["inverseBindMatrices"] = numbers(skin["inverseBindMatrices"], "matrices")
        for animation in document.get("animations", ()):
            paths = {channel["sampler"]: channel["target"]["path"] for channel in animation["channels"]}
            for index, sampler in enumerate(animation["samplers"]):
                is_cubic = sampler.get("interpolation") == "CUBICSPLINE"
                sampler["input"] = numbers(sampler["input"], "times")
                sampler["output"] = numbers(sampler["output"], "slopes" if is_cubic else paths[index])
        view_of = cache(lambda index: self._buffer.add_view(self._old.views[index]))
        for image in document.get("images", ()):
            image["bufferView"] = view_of(image["bufferView"])
        self._finish()
        self._shorten_transforms()

    @abstractmethod
    def _primitive(self, primitive: Json, corner: tuple[float, ...], size: float) -> None:
        """In place. The cube of this lowest `corner` and `size` holds its whole mesh."""

    @abstractmethod
    def _numbers(self, index: int, kind: str) -> int:
        """For `matrices`, `times`, `slopes`, or the values of a channel's path."""

    @abstractmethod
    def _finish(self) -> None: ...

    def _shorten_transforms(self) -> None:
        """To the digits that single precision has. A far translation keeps all its own."""
        for node in self._document.get("nodes", ()):
            for name in {"translation", "rotation", "scale", "matrix"} & node.keys():
                if max(map(abs, node[name])) < _FAR:
                    node[name] = np.array(node[name], np.float32)

    def _require(self, extension: str) -> None:
        for name in ("extensionsUsed", "extensionsRequired"):
            self._document[name] = sorted({*self._document.get(name, ()), extension})
