"""The steps that the Draco and meshopt compressors share."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache

import numpy as np

from scenec_plugins.gltf.compression.precision import Array, longest_side, position_exponents, uv_exponent
from scenec_plugins.gltf.compression.seams import Patch, close_seams, mesh_matrices
from scenec_plugins.gltf.native import Json
from scenec_plugins.gltf.writing.buffer import Buffer
from scenec_plugins.gltf.writing.builder import DocumentBuilder

NORMAL_BITS = 8

_LARGE_VALUE = 1000


@dataclass(eq=False)
class Steps:
    """The quantisation step sizes of a glTF primitive, as exponents of two.

    Primitives that have the same geometry share one `Steps` object.
    """

    positions: Array
    """The step of each vertex."""
    uvs: int


class Compressor(ABC):
    """The base class for moving a glTF document's binary data through a codec into a new buffer."""

    def __init__(self, builder: DocumentBuilder, position_bits: int) -> None:
        self._builder = builder
        self._document = builder.document
        self._position_bits = position_bits
        self._old = builder.buffer
        self._entries: list[Json] = self._document.pop("accessors", [])
        self._document.pop("bufferViews", None)
        self._buffer = builder.buffer = Buffer(self._document)

    def run(self) -> None:
        """Compresses the document in place."""
        document = self._document
        for primitive, steps in self._choose_steps():
            self._compress_primitive(primitive, steps)
        compressed = cache(self._compress_accessor)
        for skin in document.get("skins", ()):
            skin["inverseBindMatrices"] = compressed(skin["inverseBindMatrices"], "matrices")
        for animation in document.get("animations", ()):
            paths = {channel["sampler"]: channel["target"]["path"] for channel in animation["channels"]}
            for index, sampler in enumerate(animation["samplers"]):
                is_cubic = sampler.get("interpolation") == "CUBICSPLINE"
                sampler["input"] = compressed(sampler["input"], "times")
                sampler["output"] = compressed(sampler["output"], "slopes" if is_cubic else paths[index])
        view_of = cache(lambda index: self._buffer.add_view(self._old.views[index]))
        for image in document.get("images", ()):
            image["bufferView"] = view_of(image["bufferView"])
        self._finish()
        self._shorten_transforms()

    def _choose_steps(self) -> list[tuple[Json, Steps]]:
        """Returns each primitive of the glTF document with the step sizes that quantise its positions and UVs."""
        matrices = mesh_matrices(self._document)
        materials = self._document.get("materials", [])
        size_of = cache(longest_side)
        shared: dict[tuple[int, int], tuple[Patch, Steps]] = {}
        chosen = []
        for number, (entry, meshes) in enumerate(
            zip(self._document.get("meshes", ()), self._builder.primitives, strict=True)
        ):
            usual = self._usual_exponent(entry)
            for primitive, mesh in zip(entry["primitives"], meshes, strict=True):
                key = primitive["attributes"]["POSITION"], primitive["indices"]
                points, indices = self._old.tables[key[0]], mesh.indices
                exponents = position_exponents(points, indices, usual, mesh.max_error)
                side = max((size_of(texture_map.texture) for texture_map in mesh.material.maps.values()), default=1)
                uvs = uv_exponent(side, materials[primitive["material"]] if "material" in primitive else {})
                patch, steps = shared.setdefault(key, (Patch(points, indices, exponents, []), Steps(exponents, uvs)))
                patch.matrices.extend(matrices[number])
                np.minimum(steps.positions, exponents, out=steps.positions)
                steps.uvs = min(steps.uvs, uvs)
                chosen.append((primitive, steps))
        close_seams([patch for patch, _ in shared.values()])
        return chosen

    def _usual_exponent(self, mesh: Json) -> int:
        """Returns the step that `position_bits` gives for a mesh of this size."""
        positions = [self._entries[primitive["attributes"]["POSITION"]] for primitive in mesh["primitives"]]
        low = np.min([accessor["min"] for accessor in positions], axis=0)
        high = np.max([accessor["max"] for accessor in positions], axis=0)
        return math.ceil(math.log2(float(np.max(high - low)) or 1.0)) - self._position_bits

    @abstractmethod
    def _compress_primitive(self, primitive: Json, steps: Steps) -> None:
        """Compresses a primitive's data, and updates its accessor indices in place."""

    @abstractmethod
    def _compress_accessor(self, index: int, kind: str) -> int:
        """Moves a skin's or an animation's accessor to the new buffer, and returns its new index.

        `kind` is `matrices`, `times`, `slopes` for cubic keyframes, or the path of the channel whose values these are.
        """

    @abstractmethod
    def _finish(self) -> None:
        """Writes any data that the codec has held back until all accessors were added."""

    def _shorten_transforms(self) -> None:
        """Rounds node transforms to single precision, to shorten the JSON. Large values keep all their digits."""
        for node in self._document.get("nodes", ()):
            for name in {"translation", "rotation", "scale", "matrix"} & node.keys():
                if max(map(abs, node[name])) < _LARGE_VALUE:
                    node[name] = np.array(node[name], np.float32)

    def _require(self, extension: str) -> None:
        for name in ("extensionsUsed", "extensionsRequired"):
            self._document[name] = sorted({*self._document.get(name, ()), extension})
