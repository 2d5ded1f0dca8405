"""Writes meshes to a glTF document. Each array is stored once, however many meshes and materials it is used with."""

import re
from collections.abc import Callable, Hashable, Sequence
from functools import cache
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scenec.scene import Mesh, to_linear
from scenec.scene.geometry import geometry_key
from scenec.spatial.precision import local_origin
from scenec_plugins.gltf.native import Json, PrimitiveData
from scenec_plugins.gltf.writing.builder import DocumentBuilder, named
from scenec_plugins.gltf.writing.materials import MaterialWriter, baked_map

_MODES = {1: 0, 2: 1}  # The glTF mode for each number of indices per element. Triangles are the default.
_COLOR_TABLE_SIZE = 4096
_NO_NATIVE = PrimitiveData({})


class MeshWriter:
    """Converts the scene's meshes to glTF meshes, and adds them to the document that is being built."""

    def __init__(self, builder: DocumentBuilder, materials: MaterialWriter) -> None:
        self._builder = builder
        self._buffer = builder.buffer
        self._materials = materials
        self._indices: dict[Hashable, int] = {}
        self._derived: dict[tuple[int, Hashable], tuple[NDArray[Any], NDArray[Any]]] = {}

    def far_origin(self, meshes: Sequence[Mesh]) -> list[float] | None:
        """Returns a local origin for meshes that are too far from zero for single precision, or None for others."""
        if any(mesh.points.dtype != np.float64 for mesh in meshes):
            return None
        lows, highs = zip(*(self._buffer.bounds(mesh.points) for mesh in meshes), strict=True)
        return local_origin(list(map(min, zip(*lows, strict=True))), list(map(max, zip(*highs, strict=True))))

    def index_of(self, meshes: Sequence[Mesh], origin: list[float] | None = None) -> int:
        """Returns the index of a glTF mesh that has a primitive for each of these meshes, adding it if necessary."""
        key = tuple((geometry_key(mesh), mesh.material, mesh.name, mesh.native) for mesh in meshes), bool(origin)
        if key not in self._indices:
            entry = named(meshes[0].name) | {"primitives": [self._primitive(mesh, origin) for mesh in meshes]}
            if meshes[0].morph_names:
                entry["extras"] = {"targetNames": list(meshes[0].morph_names)}
            self._indices[key] = self._builder.add("meshes", self._builder.with_native(entry, _native(meshes[0]).mesh))
            self._builder.primitives.append(list(meshes))
        return self._indices[key]

    def _primitive(self, mesh: Mesh, origin: list[float] | None) -> Json:
        primitive: Json = {
            "attributes": self._attributes(mesh, origin),
            "indices": self._buffer.add_indices(mesh.indices, len(mesh.points)),
        }
        material = self._materials.index_of(mesh.material)
        if material is not None:
            primitive["material"] = material
        if mesh.indices.shape[1] in _MODES:
            primitive["mode"] = _MODES[mesh.indices.shape[1]]
        if mesh.morphs:
            primitive["targets"] = self._targets(mesh)
        return self._builder.with_native(primitive, mesh.native)

    def _attributes(self, mesh: Mesh, origin: list[float] | None) -> dict[str, int]:
        add = self._buffer.add
        native = _native(mesh)
        points = self._derive(mesh.points, tuple(origin), lambda rows: rows - origin) if origin else mesh.points
        uvs = mesh.texture_coordinates
        if uvs is not None and (baked := baked_map(mesh.material)):
            uvs = self._derive(uvs, baked.transform, baked.transformed)
        arrays = {"NORMAL": mesh.normals, "TANGENT": mesh.tangents, "TEXCOORD_0": uvs}
        arrays |= {f"TEXCOORD_{number}": rows for number, rows in enumerate(mesh.other_uv_sets, 1)}
        attributes = {"POSITION": add(points, bounded=True)}
        attributes |= {name: add(rows) for name, rows in arrays.items() if rows is not None}
        for name, (rows, is_normalised) in native.attributes.items():
            if len(rows) == len(points) and (name != "COLOR_0" or mesh.colors is native.colors):
                attributes[name] = add(rows, rows.dtype, normalised=is_normalised)
        if mesh.colors is not None and "COLOR_0" not in attributes:
            attributes["COLOR_0"] = add(self._derive(mesh.colors, "linear", _linear_colors), "<u2", normalised=True)
        if mesh.joints is not None and mesh.joint_weights is not None:
            for number in range(mesh.joints.shape[1] // 4):
                four_columns = itemgetter(np.s_[:, 4 * number : 4 * number + 4])
                attributes[f"JOINTS_{number}"] = add(self._derive(mesh.joints, number, four_columns), "<u2")
                attributes[f"WEIGHTS_{number}"] = add(self._derive(mesh.joint_weights, number, four_columns))
        for name, values in (mesh.point_data or {}).items():
            if _fits_single_precision(values):
                unique_name = "_" + re.sub(r"\W", "_", name, flags=re.ASCII).upper()
                while unique_name in attributes:
                    unique_name += "_"
                attributes[unique_name] = add(values)
            else:
                self._builder.left_out[f"vertex attribute {name}, which needs more than single precision"] += 1
        return attributes

    def _targets(self, mesh: Mesh) -> list[dict[str, int]]:
        native_targets = _native(mesh).targets
        targets = []
        for number, morph in enumerate(mesh.morphs):
            arrays = dict(zip(("POSITION", "NORMAL", "TANGENT"), morph, strict=True))
            arrays |= native_targets[number] if number < len(native_targets) else {}
            valid = {name: rows for name, rows in arrays.items() if rows is not None and len(rows) == len(mesh.points)}
            targets.append({name: self._buffer.add(rows, bounded=name == "POSITION") for name, rows in valid.items()})
        return targets

    def _derive(self, rows: NDArray[Any], key: Hashable, make: Callable[[NDArray[Any]], NDArray[Any]]) -> NDArray[Any]:
        """Returns `make(rows)`, cached under `key`, so that arrays derived from a shared array are shared too."""
        if (id(rows), key) not in self._derived:
            self._derived[id(rows), key] = make(rows), rows
        return self._derived[id(rows), key][0]


def _native(mesh: Mesh) -> PrimitiveData:
    return mesh.native if isinstance(mesh.native, PrimitiveData) else _NO_NATIVE


def _fits_single_precision(values: NDArray[Any]) -> bool:
    """Checks that values can be stored as 32-bit floats. Timestamps and identifiers would lose their last digits."""
    largest = np.abs(values, dtype=float).max()
    return bool(largest < 2**24 or (values.dtype == np.float32 and np.isfinite(largest)))


def _linear_colors(colors: NDArray[Any]) -> NDArray[np.uint16]:
    """Converts sRGB vertex colours to linear 16-bit RGBA. The alpha keeps each row a multiple of four bytes long."""
    table = _linear_table()
    linear = np.full((len(colors), 4), 65535, np.uint16)
    for channel in range(3):
        linear[:, channel] = table[np.rint(colors[:, channel].clip(0, 1) * (_COLOR_TABLE_SIZE - 1)).astype(np.uint16)]
    if colors.shape[1] == 4:
        linear[:, 3] = np.rint(colors[:, 3].clip(0, 1) * 65535)
    return linear


@cache
def _linear_table() -> NDArray[np.uint16]:
    return np.asarray(np.rint(to_linear(np.linspace(0, 1, _COLOR_TABLE_SIZE)) * 65535), np.uint16)
