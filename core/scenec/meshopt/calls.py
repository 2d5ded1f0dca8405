"""Wraps meshoptimizer's functions for NumPy arrays. Each raises MemoryError beyond WebAssembly's limit of 2 GB."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from scenec.meshopt.wasm import WasmInstance

Mode = Literal["ATTRIBUTES", "TRIANGLES", "INDICES"]
Filter = Literal["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"]

_CODECS = {"ATTRIBUTES": "VertexBuffer", "TRIANGLES": "IndexBuffer", "INDICES": "IndexSequence"}
_FILTERS = {"OCTAHEDRAL": "Oct", "QUATERNION": "Quat", "EXPONENTIAL": "Exp", "COLOR": "Color"}
_STRIDES = {"OCTAHEDRAL": (4, 8), "QUATERNION": (8,), "COLOR": (4, 8)}
_MAX_COMPRESSION_RATIO = 1100  # No codec exceeds this, even on identical bytes.
_LOCK_BORDER = 1
_PERMISSIVE = 32
_PROTECT = 2


def decode(data: memoryview, count: int, stride: int, mode: Mode, filter: Filter = "NONE") -> NDArray[np.uint8]:
    """Decompresses `count` elements of `stride` bytes each, and returns their bytes.

    Raises ValueError for invalid data. The declared size is checked before any memory is allocated.
    """
    strides = _STRIDES.get(filter, range(4, 257, 4)) if mode == "ATTRIBUTES" else (2, 4) if filter == "NONE" else ()
    if stride not in strides or count < 1 or (mode == "TRIANGLES" and count % 3):
        raise ValueError("the compressed data has an invalid combination of count, stride and filter")
    if count * stride > _MAX_COMPRESSION_RATIO * len(data):
        raise ValueError(
            f"{len(data):,} compressed bytes are too few for the declared size of {count * stride:,} bytes"
        )
    wasm = WasmInstance("decoder")
    padded_count = count + -count % 4  # The filters take four rows at a time.
    target = wasm.reserve(padded_count * stride)
    if wasm.call(f"decode{_CODECS[mode]}", target, count, stride, wasm.put(data), len(data)):
        raise ValueError("the compressed data is damaged")
    if filter != "NONE":
        wasm.call(f"decodeFilter{_FILTERS[filter]}", target, padded_count, stride)
    return wasm.get(target, count * stride, np.uint8)


def encode(rows: NDArray[Any], mode: Mode) -> bytes:
    """Compresses vertex attributes or indices for EXT_meshopt_compression. A vertex must be a multiple of 4 bytes."""
    wasm = WasmInstance("encoder")
    count = len(rows)
    if mode == "ATTRIBUTES":
        bound = wasm.call("encodeVertexBufferBound", count, rows[0].nbytes)
        arguments = [wasm.put(rows), count, rows[0].nbytes]
    else:
        bound = wasm.call(f"encode{_CODECS[mode]}Bound", count, int(rows.max()) + 1)
        arguments = [wasm.put(rows, np.uint32), count]
    wasm.call("encodeVertexVersion", 0)
    wasm.call("encodeIndexVersion", 1)
    target = wasm.reserve(bound)
    size = wasm.call(f"encode{_CODECS[mode]}", target, bound, *arguments)
    return wasm.get(target, size, np.uint8).tobytes()


def filtered(vectors: NDArray[np.floating], filter: Literal["OCTAHEDRAL", "QUATERNION"], bits: int) -> NDArray[Any]:
    """Quantises (n, 4) vectors to (n, 4) integers with one of the filters of EXT_meshopt_compression.

    `OCTAHEDRAL` takes unit vectors with a sign as the fourth component, and `QUATERNION` takes quaternions.
    """
    wasm = WasmInstance("encoder")
    kind = np.dtype(np.int8 if bits <= 8 and filter == "OCTAHEDRAL" else np.int16)
    target = wasm.reserve(vectors.size * kind.itemsize)
    source = wasm.put(vectors, np.float32)
    wasm.call(f"encodeFilter{_FILTERS[filter]}", target, len(vectors), 4 * kind.itemsize, bits, source)
    return wasm.get(target, vectors.size, kind).reshape(-1, 4)


def ordered_for_size(triangles: NDArray[np.integer], point_count: int) -> tuple[NDArray[np.intp], NDArray[np.uint32]]:
    """Reorders a mesh's vertices and triangles so that they compress well.

    Returns the indices of the used vertices in their new order, and the reordered triangles, which index that order.
    """
    wasm = WasmInstance("encoder")
    indices = wasm.put(triangles, np.uint32)
    remap = wasm.reserve(4 * point_count)
    wasm.call("optimizeVertexCacheStrip", indices, indices, triangles.size, point_count)
    used_count = wasm.call("optimizeVertexFetchRemap", remap, indices, triangles.size, point_count)
    new_indices = wasm.get(remap, point_count, np.uint32)
    used = np.flatnonzero(new_indices < used_count)
    order = np.empty(used_count, np.intp)
    order[new_indices[used]] = used
    return order, new_indices[wasm.get(indices, triangles.size, np.uint32)].reshape(-1, 3)


def simplify(
    points: NDArray[np.floating],
    triangles: NDArray[np.integer],
    attributes: NDArray[np.floating],
    is_on_a_seam: NDArray[np.bool_],
    *,
    count: int,
    error: float,
    keep_borders: bool,
) -> tuple[NDArray[np.uint32], float]:
    """Reduces a mesh towards `count` triangles, using only its existing vertices and keeping its seams in place.

    Returns the new triangles, and their error as a fraction of the mesh's size. The (vertices, k) `attributes` also
    contribute to the error: a difference of 1 counts as much as the size of the mesh.
    """
    wasm = WasmInstance("simplifier")
    target = wasm.reserve(4 * triangles.size)
    result_error = wasm.reserve(4)
    width = attributes.shape[1]
    index_arguments = wasm.put(triangles, np.uint32), triangles.size
    position_arguments = wasm.put(points - points.min(axis=0), np.float32), len(points), 12
    attribute_arguments = wasm.put(attributes, np.float32), 4 * width, wasm.put(np.ones(width, np.float32)), width
    locks = wasm.put(is_on_a_seam * _PROTECT, np.uint8)
    options = _PERMISSIVE | (_LOCK_BORDER if keep_borders else 0)
    target_arguments = 3 * count, float(error), options
    size = wasm.call(
        "simplifyWithAttributes",
        target,
        *index_arguments,
        *position_arguments,
        *attribute_arguments,
        locks,
        *target_arguments,
        result_error,
    )
    return wasm.get(target, size, np.uint32).reshape(-1, 3), float(wasm.get(result_error, 1, np.float32)[0])
