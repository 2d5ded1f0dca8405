"""Reads STL, as text or binary."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from scenec.errors import InputError
from scenec.scene import Mesh, Node, Rows
from scenec.stages import Context
from scenec.text import LARGEST_NUMBER, NOT_UTF_8, decode_text, parse_numbers

FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
HEADER_BYTES = 80

_SOLID = re.compile(r"\bsolid\b[ \t]*(.*?)(?=\s*(?:\n|\bfacet\s+normal\b))", re.IGNORECASE)
_END = re.compile(r"end\s?solid.*", re.IGNORECASE)
# Normals go too. They say no more than the corners do, and are often no numbers, such as -1.#IND00.
_KEYWORDS = re.compile(
    r"facet(?:\s+normal(?:[ \t]+(?!outer)\S+){0,3})?|outer\s+loop|vertex|end\s?(?:loop|facet)", re.IGNORECASE
)


def read_stl(path: Path, context: Context) -> list[Node]:
    """A node for each solid."""
    data = path.read_bytes()
    count = int.from_bytes(data[HEADER_BYTES : HEADER_BYTES + 4], "little")
    # Text there would mean billions of triangles. Some programs pad the end.
    if count and HEADER_BYTES + 4 + count * FACET.itemsize <= len(data):
        facets = np.frombuffer(data, FACET, count, HEADER_BYTES + 4)
        if b"COLOR=" in data[:HEADER_BYTES] or (np.ptp(facets["spare"]) and (facets["spare"] >= 2**15).all()):
            context.warn("its colours, which are no part of STL, are left out", path)
        return [_node(path.stem, facets["corners"].reshape(-1, 3), path)]
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError(NOT_UTF_8, path)
    if not re.search(rb"(?i)end\s?solid", data[-1000:]):
        raise InputError("is not an STL file, or is cut short", path)
    return list(_solids(decode_text(data, path), path))


def _solids(text: str, path: Path) -> Iterator[Node]:
    position = counted = 0
    line = 1
    while (start := _SOLID.search(text, position)) and (end := _END.search(text, start.end())):
        line += text.count("\n", counted, start.end())
        counted, position = start.end(), end.end()
        numbers = parse_numbers(_KEYWORDS.sub(" ", text[start.end() : end.start()]), path, line.__add__)
        if len(numbers) % 9:
            raise InputError("in this solid, a facet does not have three corners of three numbers", path, line)
        if len(numbers):
            yield _node(start[1].strip() or path.stem, numbers.reshape(-1, 3), path)


def _node(name: str, corners: Rows, path: Path) -> Node:
    with np.errstate(invalid="ignore"):  # Any bits may stand in a binary file, even a signalling NaN.
        if not (np.abs(corners) < np.float64(LARGEST_NUMBER)).all():
            raise InputError("a vertex is not finite, or is too large for single precision", path)
    return Node(name, content=[Mesh(corners, np.arange(len(corners)).reshape(-1, 3))])
