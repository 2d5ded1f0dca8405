"""PLY. trimesh refuses binary files that mix triangles and quads, and takes a text file cut short for whole."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scenec.errors import InputError, quoted
from scenec.scene import WHITE, Attribute, Material, Mesh, Node, Polygons
from scenec.stages import Context
from scenec.text import LARGEST_NUMBER, parse_numbers
from scenec_plugins.meshes.mtl_reading import with_picture

_TYPES = {
    "char": "i1",
    "uchar": "u1",
    "short": "i2",
    "ushort": "u2",
    "int": "i4",
    "uint": "u4",
    "float": "f4",
    "double": "f8",
}
_TYPES |= {np.dtype(code).name: code for code in _TYPES.values()}
_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
_ON_PICTURE = (("s", "t"), ("u", "v"), ("texture_u", "texture_v"))
_COLORS = [prefix + name for prefix in ("", "diffuse_") for name in ("red", "green", "blue")]
_LISTS = ("vertex_indices", "vertex_index", "texcoord")
_USED = {
    "vertex": {"x", "y", "z", "nx", "ny", "nz", *_COLORS, *(name for pair in _ON_PICTURE for name in pair)},
    "face": {*_LISTS, *_COLORS},
}

Columns = dict[str, NDArray[Any]]
"""By property. A list's values are laid end to end, and its lengths stand under `#name`."""


class _Property(NamedTuple):
    name: str
    kind: np.dtype[Any]
    count_kind: np.dtype[Any] | None


def read_ply(path: Path, context: Context) -> list[Node]:
    data = path.read_bytes()
    if not (header := re.match(rb"(?s)(?:\xef\xbb\xbf)?ply\s.*?end_header[ \t]*\r?\n", data)):
        raise InputError("is not a PLY file, or is cut short", path)
    lines = [line.split() for line in header[0].decode(errors="replace").splitlines()]
    is_text, elements = _elements(lines, path)
    body = data[header.end() :]
    if is_text:  # As doubles, text has the layout of a binary file.
        body = parse_numbers(body.decode(errors="replace"), path, lambda line: len(lines) + 1 + line).tobytes()
    tables, offset = {}, 0
    for name, (count, properties) in elements.items():
        try:
            columns, offset = _table(body, offset, count, properties, is_text)
        except (ValueError, OverflowError):
            raise InputError(
                f"is cut short, or damaged: it does not hold the {count:,} of {quoted(name)} that it promises", path
            ) from None
        tables[name] = _used(columns, name, properties, path)
    if not {"x", "y", "z"} <= set(tables.get("vertex", ())):
        raise InputError("has no vertices with x, y and z", path)
    pictures = [" ".join(words[2:]) for words in lines if words[:2] == ["comment", "TextureFile"]]
    shape = _shape(tables["vertex"], tables.get("face", {}))
    if pictures and isinstance(shape, Polygons) and shape.texture_coordinates:
        shape.material = with_picture(shape.material, pictures[0], path, context)
    if (
        others := [name for name, (count, _) in elements.items() if count and name not in ("vertex", "face")]
        + pictures[1:]
    ):
        context.warn(f"these parts of it are left out: {', '.join(others[:9])}", path)
    return [Node(path.stem, content=[shape])]


def _elements(lines: list[list[str]], path: Path) -> tuple[bool, dict[str, tuple[int, list[_Property]]]]:
    order, elements, properties = "=", dict[str, tuple[int, list[_Property]]](), list[_Property]()
    for number, words in enumerate(lines, 1):
        try:
            if words[:1] == ["format"]:
                order = _ORDERS[words[1]]
            elif words[:1] == ["element"]:
                elements[words[1]] = abs(int(words[2])), (properties := [])
            elif words[:1] == ["property"]:
                count_kind = np.dtype(order + _TYPES[words[2]]) if words[1] == "list" else None
                properties.append(_Property(words[-1], np.dtype(order + _TYPES[words[-2]]), count_kind))
        except (LookupError, ValueError):
            raise InputError(f"cannot read {quoted(' '.join(words))}", path, number) from None
    return order == "=", elements


def _table(body: bytes, offset: int, count: int, properties: list[_Property], is_text: bool) -> tuple[Columns, int]:
    """Rows are read in runs whose lists are equally long, so a file of triangles takes one step."""
    parts: dict[str, list[NDArray[Any]]] = {}
    at_once = count
    while count and properties:
        fields: list[tuple[Any, ...]] = []
        for name, kind, count_kind in properties:
            if count_kind:
                size = np.frombuffer(body, float if is_text else count_kind, 1, offset + np.dtype(fields).itemsize)
                fields += (f"#{name}", size.dtype), (name, float if is_text else kind, (int(size[0]),))
            else:
                fields.append((name, float if is_text else kind))
        layout = np.dtype(fields)
        rows = np.frombuffer(body, layout, max(1, min(count, at_once, (len(body) - offset) // layout.itemsize)), offset)
        for sizes in (rows[field[0]] for field in fields if field[0].startswith("#")):
            rows = rows[: np.append(sizes != sizes[0], True).argmax()]
        for name, *_ in fields:
            parts.setdefault(name, []).append(rows[name].ravel())
        count, offset, at_once = count - len(rows), offset + rows.nbytes, 2 * len(rows) + 8
    return {name: np.concatenate(runs) for name, runs in parts.items()}, offset


def _used(columns: Columns, element: str, properties: list[_Property], path: Path) -> Columns:
    """The columns that make the shape, in the types that the header gives. Those of text come as doubles."""
    used: Columns = {}
    for name, kind, count_kind in properties if columns else ():
        if name not in _USED.get(element, ()):
            continue
        if bool(count_kind) != (name in _LISTS):
            raise InputError(f"the {name} of a {element} must be {'one number' if count_kind else 'a list'}", path)
        values, is_index = columns[name], name.startswith("vertex_")
        with np.errstate(invalid="ignore"):  # Any bits may stand in a binary file, even a signalling NaN.
            if kind.kind == "f" and not is_index:
                values = values * 1.0
                fits = not (np.abs(values) > np.float64(LARGEST_NUMBER)).any()  # A cloud's normals may be NaN.
            else:
                bounds = np.iinfo(np.int32 if kind.kind == "f" else kind)
                fits = bool(((values >= bounds.min) & (values <= bounds.max)).all())
                values = values.astype(bounds.dtype.newbyteorder("="))
        if not fits:
            raise InputError(f"the {name} of a {element} is out of range", path)
        used |= {name: values} | ({f"#{name}": columns[f"#{name}"]} if count_kind else {})
    return used


def _stacked(table: Columns, *names: str) -> NDArray[Any] | None:
    return np.column_stack([table[name] for name in names]) if set(names) <= set(table) else None


def _colors(table: Columns) -> NDArray[np.float64] | None:
    for prefix in ("", "diffuse_"):
        if (colors := _stacked(table, *(prefix + name for name in ("red", "green", "blue")))) is not None:
            return np.asarray(
                colors / (1.0 if colors.dtype.kind == "f" else 65535 if colors.dtype.itemsize == 2 else 255), float
            )
    return None


def _shape(vertices: Columns, faces: Columns) -> Mesh | Polygons:
    points, colors = np.column_stack([vertices[name] for name in "xyz"]) * 1.0, _colors(vertices)
    key = next((name for name in ("vertex_indices", "vertex_index") if f"#{name}" in faces), None)
    if key is None:
        return Mesh(points, np.arange(len(points))[:, None], colors=colors, material=Material(WHITE, unlit=True))
    ends = np.cumsum(faces[f"#{key}"], dtype=np.int64)
    shape = Polygons(points, np.insert(faces[key].astype(np.int64), ends, -1), convex=False)
    if colors is not None or (colors := _colors(faces)) is not None:
        shape.colors, shape.material = Attribute(colors, by_face=_colors(vertices) is None), Material(WHITE)
    if (normals := _stacked(vertices, "nx", "ny", "nz")) is not None:
        shape.normals = Attribute(normals * 1.0)
    given = [rows for names in _ON_PICTURE if (rows := _stacked(vertices, *names)) is not None]
    by_corner = "texcoord" in faces and len(faces["texcoord"]) == 2 * ends[-1]
    if given or by_corner:
        values, indices = (
            (faces["texcoord"].reshape(-1, 2), np.insert(np.arange(ends[-1]), ends, -1))
            if by_corner
            else (given[0], None)
        )
        shape.texture_coordinates = Attribute(values * (1.0, -1.0) + (0, 1), indices)
    return shape
