"""The binary half of a glTF file."""

from typing import Any

import numpy as np
import pygltflib as gltf
from numpy.typing import NDArray

from scenec.errors import OutputError

_COMPONENTS = {"|i1": gltf.BYTE, "|u1": gltf.UNSIGNED_BYTE, "<i2": gltf.SHORT, "<u2": gltf.UNSIGNED_SHORT}
_COMPONENTS |= {"<u4": gltf.UNSIGNED_INT, "<f4": gltf.FLOAT}
_TYPES = {1: gltf.SCALAR, 2: gltf.VEC2, 3: gltf.VEC3, 4: gltf.VEC4, 9: gltf.MAT3, 16: gltf.MAT4}
_TOO_LARGE = "cannot hold numbers this large: glTF has single precision"


class Buffer:
    """Arrays are kept as they are until they are written, never joined: they may be most of the memory in use."""

    def __init__(self, document: gltf.GLTF2) -> None:
        self._document = document
        self._accessors: dict[tuple[int, object], tuple[int, NDArray[Any]]] = {}
        self.parts: list[bytes | memoryview] = []
        self.length = 0

    def add_view(self, data: bytes | memoryview, target: int | None = None, stride: int | None = None) -> int:
        view = gltf.BufferView(buffer=0, byteOffset=self.length, byteLength=len(data), byteStride=stride, target=target)
        padding = bytes(-len(data) % 4)
        self.parts += [data, padding]
        self.length += len(data) + len(padding)
        return append(self._document.bufferViews, view)

    def add(
        self,
        rows: NDArray[Any],
        dtype: Any = "<f4",
        target: int | None = gltf.ARRAY_BUFFER,
        *,
        bounded: bool = False,
        normalised: bool = False,
    ) -> int:
        """An accessor. An array that is added again is stored once."""
        key = id(rows), (dtype, target, bounded)
        if key not in self._accessors:
            try:
                with np.errstate(over="raise"):
                    table = np.ascontiguousarray(rows, dtype)
            except FloatingPointError:
                raise OutputError(_TOO_LARGE) from None
            table = table.reshape(-1, 1 if target == gltf.ELEMENT_ARRAY_BUFFER else rows[0].size)
            accessor = gltf.Accessor(
                bufferView=self._add_table(table, target),
                byteOffset=None,
                componentType=_COMPONENTS[table.dtype.str],
                normalized=normalised or None,
                count=len(table),
                type=_TYPES[table.shape[1]],
            )
            if bounded:
                columns = np.ascontiguousarray(table.T)
                accessor.min, accessor.max = columns.min(axis=1).tolist(), columns.max(axis=1).tolist()
                if not np.isfinite(sum(accessor.min) + sum(accessor.max)):
                    raise OutputError(_TOO_LARGE)
            self._accessors[key] = append(self._document.accessors, accessor), rows
        return self._accessors[key][0]

    def add_indices(self, indices: NDArray[Any], point_count: int) -> int:
        # The largest value of a type is not allowed as an index.
        return self.add(indices, "<u2" if point_count < 2**16 else "<u4", gltf.ELEMENT_ARRAY_BUFFER)

    def _add_table(self, table: NDArray[Any], target: int | None) -> int:
        if target != gltf.ARRAY_BUFFER or not table[0].nbytes % 4:
            return self.add_view(table.data.cast("B"), target)
        padded = np.pad(
            table.view(np.uint8), ((0, 0), (0, -table[0].nbytes % 4))
        )  # Each point starts at a multiple of 4.
        return self.add_view(padded.data.cast("B"), target, padded.shape[1])


def append(items: list[Any], item: object) -> int:
    """Add to one of a document's lists, and return the index by which glTF refers to the item."""
    items.append(item)
    return len(items) - 1
