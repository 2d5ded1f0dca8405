"""Parses regular OBJ statements quickly, in blocks that are small enough to stay in the processor's cache.

A block is regular if it contains only plain numbers, which are laid out as in its first statement. This is checked by
deleting the numbers and comparing what remains. The functions return None for anything else, including every error,
and the general parser then reads those statements.
"""

from collections.abc import Iterator

import numpy as np
import orjson

from scenec.arrays import Floats, Integers
from scenec.stages import in_threads
from scenec.text import LARGEST_NUMBER

Spans = list[tuple[int, int]]
"""The start and end offsets of runs of whole lines."""

_BLOCK_SIZE = 2**18
_SPACES_TO_COMMAS = bytes.maketrans(b" ", b",")
_SLASHES_TO_SPACES = bytes.maketrans(b"/", b" ")


def _divided(text: str, spans: Spans) -> Iterator[Spans]:
    """Divides some spans of a text, at the ends of lines, into groups of similar total size."""
    group: Spans = []
    size = 0
    for start, end in spans:
        while start < end:
            cut = text.find("\n", start + _BLOCK_SIZE - size, end)
            cut = end if cut < 0 else cut
            group.append((start, cut))
            size += cut - start
            start = cut + 1
            if size >= _BLOCK_SIZE:
                yield group
                group, size = [], 0
    if group:
        yield group


def _block(text: str, spans: Spans) -> bytes:
    """Joins the lines in some spans, and removes the padding that programs such as 3ds Max write on every line."""
    block = "\n".join([*(text[start:end] for start, end in spans), ""]).encode(errors="replace")
    first_line = block[: block.index(b"\n") + 1]
    for padded in (b"  ", b" \n"):
        if padded in first_line:
            block = block.replace(padded, padded[1:])
    return block


def regular_numbers(text: str, spans: Spans, keyword: bytes, count: int) -> Floats | None:
    """Parses `count` OBJ statements, such as `v`, into rows. Returns None unless all have equally many numbers.

    The numbers must also be plain decimals.
    """
    rows = None
    done = 0
    for group in _divided(text, spans):
        block = _block(text, group)
        layout = block.translate(None, b"0123456789+-.eE")
        if rows is None:
            width = layout.index(b"\n") - len(keyword)
            if not 0 < width < 8:
                return None
            rows = np.empty((count, width))
        lines = len(layout) // (len(keyword) + width + 1)
        if layout != (keyword + b" " * width + b"\n") * lines:
            return None
        try:  # orjson parses decimals twice as fast as NumPy, and rounds them in the same way.
            numbers = orjson.loads(b"[%b]" % block.translate(_SPACES_TO_COMMAS, keyword + b"\n")[1:])
        except orjson.JSONDecodeError:
            return None
        if len(numbers) != lines * width:
            return None
        rows[done : done + lines] = np.fromiter(numbers, float, len(numbers)).reshape(lines, width)
        done += lines
    return rows if rows is not None and max(rows.max(), -rows.min()) < LARGEST_NUMBER else None


def regular_indices(text: str, spans: Spans, keyword: bytes) -> Integers | None:
    """Parses the indices of `f`, `l` or `p` statements as written, or returns None if they need the general parser.

    The result has a row for each vertex, with 0 for a missing index, and a row of zeros before each statement.
    """
    groups = list(_divided(text, spans))
    run = in_threads if len(groups) > 1 else map  # NumPy releases the GIL while it parses integers.
    parts = []
    for part in run(lambda group: _block_indices(_block(text, group), keyword), groups):
        if part is None:
            return None
        parts.append(part)
    return np.concatenate(parts, axis=1).T


def _block_indices(block: bytes, keyword: bytes) -> Integers | None:
    """Parses a block of OBJ statements into (3, n) position, UV and normal indices.

    Returns None unless all its vertices have the same form, such as `v/vt` or `v//vn`.
    """
    words = block[: block.index(b"\n")].split(maxsplit=2)
    slots = words[1].split(b"/") if len(words) > 1 else []
    columns = [column for column, slot in enumerate(slots) if slot]
    if columns not in ([0], [0, 1], [0, 2], [0, 1, 2]) or not slots[-1]:
        return None
    layout = block.translate(None, b"0123456789-")
    marks = np.frombuffer(layout, np.uint8)
    vertices, statements = (int(np.count_nonzero(marks == ord(mark))) for mark in " \n")
    if len(layout) != 2 * statements + len(slots) * vertices:
        return None
    # Usually all the faces have equally many vertices, and are then checked by checking the first.
    first = layout[: layout.index(b"\n") + 1]
    sample = first if len(first) * statements == len(layout) and first * statements == layout else layout
    if sample.replace(b" " + b"/" * columns[-1], b"") != (keyword + b"\n") * sample.count(b"\n"):
        return None
    if columns == [0, 2]:
        is_slash = np.frombuffer(block, np.uint8) == ord("/")
        if np.count_nonzero(is_slash[1:] & is_slash[:-1]) != vertices:
            return None
    text = block.translate(_SLASHES_TO_SPACES).replace(keyword, b" 0" * len(columns))
    try:
        numbers = np.fromstring(text, np.int64, sep=" ")
    except ValueError:
        return None
    if len(numbers) != (statements + vertices) * len(columns) or np.count_nonzero(numbers) != vertices * len(columns):
        return None
    if max(numbers.max(), -int(numbers.min())) >= 2**31:
        return None
    if b"-" in block and not block.count(b"-") == text.count(b" -") == np.count_nonzero(numbers < 0):
        return None
    indices = np.zeros((3, statements + vertices), np.int32)
    indices[columns] = numbers.reshape(-1, len(columns)).T
    return indices
