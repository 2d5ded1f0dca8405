"""Compresses a document's triangle meshes with KHR_draco_mesh_compression. All other data stays uncompressed."""

import math
from functools import cache

import DracoPy
import numpy as np

from scenec_plugins.gltf.compression.compressor import NORMAL_BITS, Compressor, Steps
from scenec_plugins.gltf.compression.precision import EXACT, Array, rounded
from scenec_plugins.gltf.native import DRACO, Json
from scenec_plugins.gltf.writing.buffer import ATTRIBUTES, INDICES, append
from scenec_plugins.gltf.writing.builder import DocumentBuilder

_STANDARD_ATTRIBUTES = {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 3}
"""The attributes that Draco quantises and predicts, each with Draco's number for its type."""
_FIRST_FREE_ID = 8
_COMPRESSION_LEVEL = 7
_MAX_BITS = 23  # Draco quantises in single precision.


def compress_with_draco(builder: DocumentBuilder, position_bits: int) -> None:
    """Compresses the triangle meshes of a finished document with Draco, in place."""
    _DracoCompressor(builder, position_bits).run()


class _DracoCompressor(Compressor):
    """Compresses triangle meshes with Draco, which reorders the vertices unless a mesh has morph targets."""

    def __init__(self, builder: DocumentBuilder, position_bits: int) -> None:
        super().__init__(builder, position_bits)
        self._encoded = cache(self._encode)

    def _compress_primitive(self, primitive: Json, steps: Steps) -> None:
        targets = primitive.get("targets", ())
        for target in targets:
            target |= {name: self._copy(index, ATTRIBUTES) for name, index in target.items()}
        attributes = primitive["attributes"]
        encoded = "mode" not in primitive and self._encoded(
            tuple(attributes.items()), primitive["indices"], steps, bool(targets)
        )
        if encoded:
            extension, accessors = encoded
            primitive.setdefault("extensions", {})[DRACO] = extension
            primitive |= accessors
            self._require(DRACO)
        else:
            primitive["attributes"] = {name: self._copy(index, ATTRIBUTES) for name, index in attributes.items()}
            primitive["indices"] = self._copy(primitive["indices"], INDICES)

    def _encode(
        self,
        accessors: tuple[tuple[str, int], ...],
        indices: int,
        steps: Steps,
        keeps_order: bool,
    ) -> tuple[Json, Json] | None:
        """Encodes a primitive, and returns its Draco extension and its new accessor indices.

        Returns None if Draco fails, or if decoding does not restore the vertices that the morph targets need.
        """
        tables = {name: self._old.tables[index] for name, index in accessors}
        standard = {name: tables[name].astype(float) for name in _STANDARD_ATTRIBUTES if name in tables}
        ids = {name: number for number, name in enumerate(tables, _FIRST_FREE_ID) if name not in standard}
        points = rounded(standard["POSITION"], steps.positions[:, None])
        # Draco's grid is made to coincide with the multiples of the finest step, so it restores these points exactly.
        exponent = int(steps.positions.min())
        bits = _bits_for(points, exponent)
        # Draco merges equal vertices before it quantises them, so each keeps an offset that will be rounded away.
        offsets = np.ldexp(standard["POSITION"] - points, exponent - steps.positions[:, None]) / 4
        try:
            data = DracoPy.encode(
                points + offsets,
                self._old.tables[indices].reshape(-1, 3),
                bits or 0,
                _COMPRESSION_LEVEL,
                quantization_range=math.ldexp(2**bits - 1, exponent) if bits else 1,
                quantization_origin=points.min(axis=0).tolist(),
                preserve_order=keeps_order,
                tex_coord=standard.get("TEXCOORD_0"),
                normals=standard.get("NORMAL"),
                generic_attributes={number: tables[name] for name, number in ids.items()},
                tex_coord_quantization_bits=_bits_for(standard["TEXCOORD_0"], steps.uvs)
                if "TEXCOORD_0" in standard
                else None,
                normal_quantization_bits=NORMAL_BITS + 2,
            )
            # Draco merges and splits vertices, and assigns the ids of the standard attributes.
            mesh = DracoPy.decode(data)
        except (DracoPy.EncodingFailedException, DracoPy.FileTypeException, ValueError, RuntimeError):
            return None
        count = len(mesh.points)
        if not len(mesh.faces) or (keeps_order and count != len(tables["POSITION"])):
            return None
        ids |= {name: mesh.get_attribute_by_type(_STANDARD_ATTRIBUTES[name])["unique_id"] for name in standard}
        attributes = {name: self._add_accessor_without_view(self._entries[index], count) for name, index in accessors}
        position = self._document["accessors"][attributes["POSITION"]]
        position["min"], position["max"] = np.array([mesh.points.min(axis=0), mesh.points.max(axis=0)], np.float32)
        new_indices = self._add_accessor_without_view(
            {"componentType": 5123 if count < 2**16 else 5125, "type": "SCALAR"}, mesh.faces.size
        )
        extension = {"bufferView": self._buffer.add_view(data), "attributes": ids}
        return extension, {"attributes": attributes, "indices": new_indices}

    def _add_accessor_without_view(self, entry: Json, count: int) -> int:
        """Adds a copy of a glTF accessor that has the given `count` and no buffer view, and returns its index."""
        fields = {key: value for key, value in entry.items() if key != "bufferView"}
        return append(self._document, "accessors", fields | {"count": count})

    def _copy(self, index: int, target: int | None) -> int:
        """Copies an accessor to the new buffer without compression, and returns its new index."""
        table = self._old.tables[index]
        entry = self._entries[index]
        return self._buffer.add(table, table.dtype, target, bounded="min" in entry, normalised="normalized" in entry)

    def _compress_accessor(self, index: int, kind: str) -> int:
        return self._copy(index, None)

    def _finish(self) -> None:
        pass


def _bits_for(values: Array, exponent: int) -> int | None:
    """Returns the number of bits with which Draco covers the values in steps of 2 to the power of `exponent`.

    Returns None if Draco cannot resolve so many steps, in which case the values must be stored without quantisation.
    """
    bits = max(math.ceil(math.ldexp(np.ptp(values, axis=0).max(), -exponent)).bit_length(), 1)
    return bits if bits <= _MAX_BITS and exponent > EXACT else None
