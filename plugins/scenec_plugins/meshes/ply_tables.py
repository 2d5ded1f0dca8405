"""Parses a PLY file into a table for each of its elements."""

import codecs
import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scenec.errors import InputError, quoted
from scenec.stages import Context
from scenec.text import LARGEST_NUMBER, NOT_UTF_8, decode_text, parse_numbers

TYPES = {
    "char": "i1",
    "uchar": "u1",
    "short": "i2",
    "ushort": "u2",
    "int": "i4",
    "uint": "u4",
    "float": "f4",
    "double": "f8",
}
_ALL_TYPES = TYPES | {np.dtype(code).name: code for code in TYPES.values()}
_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
# A single CR ends the header only if the first line ends with one too, since binary data may start with LF.
_HEADER = re.compile(
    rb"(?s)(?:\xef\xbb\xbf)?ply(?:(?=\r(?!\n)).*?\r[ \t]*end_header[ \t]*\r|(?=\s).*?\n[ \t]*end_header[ \t]*\r?\n)"
)

Columns = dict[str, NDArray[Any]]
"""The values of each property, by name. A list's values are concatenated, and its lengths are under `#name`."""


class Property(NamedTuple):
    """A property of a PLY element, as the header declares it."""

    name: str
    kind: np.dtype[Any]
    count_kind: np.dtype[Any] | None
    """The type of a list property's length, or None for a scalar property."""


class ElementTable(NamedTuple):
    """The rows of one PLY element. All the values from a text file are doubles."""

    element: str
    properties: dict[str, Property]
    columns: Columns
    path: Path

    def column(self, name: str, *, is_list: bool = False, is_index: bool = False) -> NDArray[Any]:
        """Returns the values of a PLY property. Raises InputError if any is out of range for its type.

        Floats keep all the precision that the file gives, and integers get the type that the header declares.
        """
        _, kind, count_kind = self.properties[name]
        if (count_kind is not None) != is_list:
            raise InputError(
                f"the {name} of a {self.element} must be {'a list' if is_list else 'one number'}", self.path
            )
        values = self.columns[name]
        with np.errstate(invalid="ignore"):  # A binary file may contain any bits, even a signalling NaN.
            if not is_index and (kind.kind == "f" or _has_fractions(values)):
                values = values * 1.0
                # NaN is allowed, since point clouds use it.
                fits = not (np.abs(values) > np.float64(LARGEST_NUMBER)).any()
            else:
                bounds = np.iinfo(np.int32 if kind.kind == "f" else kind)
                fits = bool(((values >= bounds.min) & (values <= bounds.max)).all()) and not _has_fractions(values)
                values = values.astype(bounds.dtype.newbyteorder("="))
        if not fits:
            raise InputError(f"the {name} of a {self.element} is out of range", self.path)
        return values

    def as_declared(self, name: str) -> NDArray[Any]:
        """Returns a property's values in the declared type, or as doubles if a text file's values do not fit it."""
        values = self.columns[name]
        with np.errstate(invalid="ignore", over="ignore"):
            declared = values.astype(self.properties[name].kind.newbyteorder("="))
            return declared if declared.dtype.kind == "f" or (declared == values).all() else values


def _has_fractions(values: NDArray[Any]) -> bool:
    return values.dtype.kind == "f" and bool((values % 1 > 0).any())


def read_tables(path: Path, context: Context) -> tuple[dict[str, ElementTable], list[str]]:
    """Returns a table for each element of a PLY file that has rows, and the comments in the header."""
    data = path.read_bytes()
    header = _HEADER.match(data)
    if not header:
        is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        raise InputError(NOT_UTF_8 if is_wide else "the file is not a PLY file, or is cut short", path)
    lines = [line.split() for line in decode_text(header[0].replace(b"\0", b" "), path).rstrip("\n").split("\n")]
    is_text, elements = _elements(lines, path)
    body = data[header.end() :]
    if is_text:  # Converting the text to doubles lets the same code read it as a binary file.
        body = parse_numbers(decode_text(body, path), path, lambda line: len(lines) + 1 + line).tobytes()
    tables = {}
    offset = 0
    for name, (count, properties) in elements.items():
        try:
            columns, offset = _columns(body, offset, count, properties, is_text)
        except (ValueError, OverflowError):
            reason = f"it does not contain the {count:,} {quoted(name)} elements that its header declares"
            raise InputError(f"the file is cut short or damaged: {reason}", path) from None
        if columns:
            tables[name] = ElementTable(name, {column.name: column for column in properties}, columns, path)
    if is_text and offset < len(body):  # If a column is undeclared, every row would be misread.
        raise InputError("the file has more numbers than its header declares; check the counts and properties", path)
    if body[offset:].strip(b"\0 \r\n\x1a"):
        context.warn(f"the header does not describe the last {len(body) - offset:,} bytes, so they are ignored", path)
    return tables, [" ".join(words[1:]) for words in lines if words[:1] == ["comment"]]


def _elements(lines: list[list[str]], path: Path) -> tuple[bool, dict[str, tuple[int, list[Property]]]]:
    """Parses a PLY header. Returns whether the file is text, and each element's row count and properties."""
    order = "="
    elements: dict[str, tuple[int, list[Property]]] = {}
    properties: list[Property] = []
    for number, words in enumerate(lines, 1):
        try:
            if words[:1] == ["format"]:
                order = _ORDERS[words[1]]
            elif words[:1] == ["element"]:
                properties = []
                elements[words[1]] = abs(int(words[2])), properties
            elif words[:1] == ["property"]:
                count_kind = np.dtype(order + _ALL_TYPES[words[2]]) if words[1] == "list" else None
                properties.append(Property(words[-1], np.dtype(order + _ALL_TYPES[words[-2]]), count_kind))
        except (LookupError, ValueError):
            raise InputError(f"cannot read the header line {quoted(' '.join(words))}", path, number) from None
    return order == "=", elements


def _columns(body: bytes, offset: int, count: int, properties: list[Property], is_text: bool) -> tuple[Columns, int]:
    """Reads the rows of one element, and returns its columns and the offset after them.

    Rows are read in runs whose lists have equal lengths, so a file of triangles needs only one step.
    """
    parts: dict[str, list[NDArray[Any]]] = {}
    batch_size = count
    while count and properties:
        fields: list[tuple[Any, ...]] = []
        for name, kind, count_kind in properties:
            if count_kind:
                size = np.frombuffer(body, float if is_text else count_kind, 1, offset + np.dtype(fields).itemsize)
                fields += (f"#{name}", size.dtype), (name, float if is_text else kind, (int(size[0]),))
            else:
                fields.append((name, float if is_text else kind))
        layout = np.dtype(fields)
        rows = np.frombuffer(
            body, layout, max(1, min(count, batch_size, (len(body) - offset) // layout.itemsize)), offset
        )
        for sizes in (rows[f"#{column.name}"] for column in properties if column.count_kind):
            rows = rows[: np.append(sizes != sizes[0], True).argmax()]
        for name, *_ in fields:
            parts.setdefault(name, []).append(rows[name].ravel())
        count -= len(rows)
        offset += rows.nbytes
        batch_size = 2 * len(rows) + 8
    return {name: np.concatenate(runs) for name, runs in parts.items()}, offset
