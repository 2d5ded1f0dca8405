"""Compresses a document with EXT_meshopt_compression.

Positions stay floats, rounded to a step that is a power of two. So no node, skin or texture needs a transform to undo
the quantisation.
"""

import math
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np

from scenec import meshopt
from scenec.scene import to_srgb
from scenec.spatial.rows import distinct_rows, has_distinct_indices
from scenec_plugins.gltf.compression.compressor import NORMAL_BITS, Compressor, Steps
from scenec_plugins.gltf.compression.precision import EXACT, Array, finest_exponent
from scenec_plugins.gltf.native import MESHOPT, QUANTIZATION, Json
from scenec_plugins.gltf.writing.buffer import ATTRIBUTES, COMPONENTS, INDICES, TYPES, append
from scenec_plugins.gltf.writing.builder import DocumentBuilder

_KEYFRAME_BITS = {"rotation": 12, "translation": 16, "scale": 16, "weights": 12}
_COLOR_BITS = 12
_MAX_RANGE_IN_CHANGES = 1024  # With 16 bits, a typical change between two keyframes is then 64 steps.
_TRIANGLES = 4


def compress_with_meshopt(builder: DocumentBuilder, position_bits: int) -> None:
    """Compresses the meshes, skins and animations of a finished document with meshopt, in place."""
    _MeshoptCompressor(builder, position_bits).run()


class _AccessorData(NamedTuple):
    """An accessor's data, prepared for the meshopt encoder."""

    rows: Array
    """The data, in which each row is a multiple of four bytes long."""
    fields: Json
    """The accessor's JSON properties, such as its type."""
    filter: meshopt.Filter = "NONE"


@dataclass
class _Stream:
    """A compressed buffer view that collects all rows with the same stride and filter.

    Accessors share views because each view adds about 200 bytes of JSON.
    """

    view: Json
    index: int
    chunks: list[Array] = field(default_factory=list)
    size: int = 0


class _MeshoptCompressor(Compressor):
    """Quantises attributes, merges the vertices that become identical, and reorders them to compress well."""

    def __init__(self, builder: DocumentBuilder, position_bits: int) -> None:
        super().__init__(builder, position_bits)
        self._streams: dict[tuple[int | None, meshopt.Mode, meshopt.Filter, int], _Stream] = {}
        self._geometry = cache(self._compress_geometry)

    def _compress_primitive(self, primitive: Json, steps: Steps) -> None:
        attribute_sets = [primitive["attributes"], *primitive.get("targets", ())]
        attributes = tuple(
            (name, index, number > 0)
            for number, accessors in enumerate(attribute_sets)
            for name, index in accessors.items()
        )
        primitive["indices"], *indices = self._geometry(
            attributes, primitive["indices"], primitive.get("mode", _TRIANGLES), steps
        )
        new_indices = iter(indices)
        for accessors in attribute_sets:
            accessors |= {name: next(new_indices) for name in accessors}

    def _compress_geometry(
        self, attributes: tuple[tuple[str, int, bool], ...], indices: int, mode: int, steps: Steps
    ) -> list[int]:
        """Compresses a primitive, and returns the new accessor of its indices and then one for each attribute.

        Each item of `attributes` is a name, an accessor index, and whether it belongs to a morph target.
        """
        weight_sets = sum(name.startswith("WEIGHTS_") for name, *_ in attributes)
        arrays = [
            self._quantise_attribute(*attribute, steps, has_one_weight_set=weight_sets == 1) for attribute in attributes
        ]
        kept_vertices, new_index_of = distinct_rows([array.rows for array in arrays])
        elements = new_index_of[self._old.tables[indices].ravel()]
        if mode == _TRIANGLES:
            order, elements = meshopt.ordered_for_size(
                _without_degenerate_triangles(elements.reshape(-1, 3)), len(kept_vertices)
            )
            kept_vertices = kept_vertices[order]
        elements = elements.ravel().astype("<u2" if len(kept_vertices) < 2**16 else "<u4")
        fields = {"componentType": COMPONENTS[elements.dtype.str], "type": "SCALAR"}
        accessors = [
            self._add(INDICES, _AccessorData(elements, fields), "TRIANGLES" if mode == _TRIANGLES else "INDICES")
        ]
        for (name, *_), array in zip(attributes, arrays, strict=True):
            accessors.append(
                self._add(ATTRIBUTES, array._replace(rows=array.rows[kept_vertices]), is_bounded=name == "POSITION")
            )
        return accessors

    def _quantise_attribute(
        self, name: str, index: int, is_morph_target: bool, steps: Steps, *, has_one_weight_set: bool
    ) -> _AccessorData:
        """Quantises one vertex attribute in the way that suits its kind."""
        table = self._old.tables[index]
        fields = {
            key: value for key, value in self._entries[index].items() if key in ("componentType", "type", "normalized")
        }
        kind = name.partition("_")[0]
        is_float = table.dtype.kind == "f"
        if kind == "POSITION":
            is_exact = (steps.positions == EXACT).any()
            return _AccessorData(table, fields) if is_exact else _quantise(table, steps.positions[:, None])
        if kind == "TEXCOORD" and is_float:
            return _quantise(table, steps.uvs)
        if kind in ("NORMAL", "TANGENT") and is_morph_target:
            return _quantise(table, -NORMAL_BITS)
        if kind in ("NORMAL", "TANGENT"):
            self._require(QUANTIZATION)
            rows = meshopt.filtered(np.pad(table, ((0, 0), (0, 4 - table.shape[1]))), "OCTAHEDRAL", NORMAL_BITS)
            return _AccessorData(rows, fields | {"componentType": COMPONENTS["|i1"], "normalized": True}, "OCTAHEDRAL")
        if name == "COLOR_0" and not is_morph_target:
            table = _quantise_colors(table)
            fields = {"type": fields["type"], "normalized": True}
        elif kind == "WEIGHTS" and has_one_weight_set:
            table = _quantise_weights(table)
            fields["normalized"] = True
        elif kind == "JOINTS" and table.max() < 256:
            table = table.astype(np.uint8)
        padded = np.pad(table, ((0, 0), (0, -table[0].nbytes % 4 // table.itemsize)))
        return _AccessorData(padded, fields | {"componentType": COMPONENTS[table.dtype.str]})

    def _compress_accessor(self, index: int, kind: str) -> int:
        table = self._old.tables[index]
        array = _AccessorData(table, {key: value for key, value in self._entries[index].items() if key != "bufferView"})
        if kind == "rotation":
            fields = {"componentType": COMPONENTS["<i2"], "normalized": True, "type": "VEC4"}
            array = _AccessorData(meshopt.filtered(table, "QUATERNION", _KEYFRAME_BITS[kind]), fields, "QUATERNION")
        elif kind in _KEYFRAME_BITS:
            # A scale needs its precision where it is smallest.
            size = float(np.abs(table[table != 0]).min(initial=np.inf)) if kind == "scale" else _keyframe_range(table)
            array = _quantise(table, math.ceil(math.log2(size)) - _KEYFRAME_BITS[kind]) if 0 < size < np.inf else array
        return self._add(None, array)

    def _add(
        self, target: int | None, array: _AccessorData, mode: meshopt.Mode = "ATTRIBUTES", *, is_bounded: bool = False
    ) -> int:
        """Appends data to the buffer view for its target, mode, filter and stride. Returns its new accessor's index."""
        rows = array.rows
        accessor = array.fields | {"count": len(rows)}
        if is_bounded:
            values = np.ldexp(rows << 8 >> 8, rows >> 24) if array.filter == "EXPONENTIAL" else rows
            columns = np.ascontiguousarray(values.T, np.float32)
            accessor["min"], accessor["max"] = columns.min(axis=1), columns.max(axis=1)
        key = target, mode, array.filter, rows[0].nbytes
        if key not in self._streams:
            view: Json = {"buffer": 1}
            if target:
                view |= {"byteStride": key[3], "target": target} if target == ATTRIBUTES else {"target": target}
            self._streams[key] = _Stream(view, append(self._document, "bufferViews", view))
        stream = self._streams[key]
        accessor["bufferView"] = stream.index
        if stream.size:
            accessor["byteOffset"] = stream.size
        stream.chunks.append(rows.view(np.uint8) if mode == "ATTRIBUTES" else rows)
        stream.size += rows.nbytes
        return append(self._document, "accessors", accessor)

    def _finish(self) -> None:
        decoded_length = 0
        for (_, mode, filter_name, stride), stream in self._streams.items():
            rows = np.concatenate(stream.chunks)
            data = meshopt.encode(rows, mode)
            location = {"buffer": 0, "byteOffset": self._buffer.add_bytes(data), "byteLength": len(data)}
            settings = {"byteStride": stride, "mode": mode, "count": len(rows)}
            extension = location | settings | ({} if filter_name == "NONE" else {"filter": filter_name})
            stream.view |= {
                "byteOffset": decoded_length,
                "byteLength": stream.size,
                "extensions": {MESHOPT[0]: extension},
            }
            decoded_length += stream.size + -stream.size % 4
        if self._streams:
            self._builder.extra_buffers.append(
                {"byteLength": decoded_length, "extensions": {MESHOPT[0]: {"fallback": True}}}
            )
            self._require(MESHOPT[0])


def _keyframe_range(values: Array) -> float:
    """Returns the range of keyframe values that sets their quantisation step.

    The range is capped, so that one huge jump does not make all the other keyframes coarse.
    """
    changes = np.abs(np.diff(values, axis=0)).max(axis=1)
    typical = np.quantile(changes[changes > 0], 0.5, method="lower") if changes.any() else 0
    return float(min(np.ptp(values, axis=0).max(), _MAX_RANGE_IN_CHANGES * typical))


def _quantise(table: Array, exponents: Array | int) -> _AccessorData:
    """Quantises values to multiples of 2 to the power of `exponents`, and encodes them for the exponential filter.

    A value that is too large for its step gets a larger one, which does not affect the other values.
    """
    exponents = np.maximum(exponents, finest_exponent(np.abs(table).clip(2.0**EXACT))).astype(np.int32)
    mantissas = np.rint(np.ldexp(table, -exponents)).astype(np.int32)
    fields = {"componentType": COMPONENTS["<f4"], "type": TYPES[table.shape[1]]}
    return _AccessorData(mantissas & 0xFFFFFF | exponents << 24, fields, "EXPONENTIAL")


def _without_degenerate_triangles(triangles: Array) -> Array:
    """Removes the triangles that quantisation has collapsed. One is always kept, since a primitive cannot be empty."""
    has_area = has_distinct_indices(triangles)
    return triangles if has_area.all() else triangles[has_area] if has_area.any() else triangles[:1]


def _quantise_colors(table: Array) -> Array:
    """Quantises vertex colours to 8 bits, or to 12 bits if they are so dark that 8 would show banding.

    12-bit colours are stored in 16 bits, with their highest bits repeated in the unused ones.
    """
    if table.dtype == np.uint8:
        return table
    in_16_bits = table if table.dtype == np.uint16 else np.rint(table.clip(0, 1) * 65535).astype(np.uint16)
    in_bytes = np.rint(in_16_bits / 257).astype(np.uint8)
    sample = np.s_[:: 1 + len(table) // 10_000, :3]
    if np.abs(to_srgb(in_bytes[sample] / 255) - to_srgb(in_16_bits[sample] / 65535)).mean() < 1 / 255:
        return in_bytes
    return np.asarray(in_16_bits >> (16 - _COLOR_BITS) << (16 - _COLOR_BITS) | in_16_bits >> _COLOR_BITS)


def _quantise_weights(weights: Array) -> Array:
    """Quantises joint weights to bytes, so that each vertex's weights sum to 255."""
    sums = np.cumsum(weights, axis=1, dtype=float)
    return np.asarray(np.diff(np.rint(sums / sums[:, -1:].clip(1e-30) * 255), axis=1, prepend=0), np.uint8)
