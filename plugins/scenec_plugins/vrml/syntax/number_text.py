"""Formats field values as text. Each number gets the fewest digits that parse back to the same value."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

_NUMBERS_PER_CHUNK = 2**17
_MAX_ON_ONE_LINE = 12
_MAX_INDENTED = 3000  # A list of more numbers than this is not indented, because it may have millions of lines.
_SPACES = bytes.maketrans(b",", b" ")
_LINES = bytes.maketrans(b",]", b" \n")


def encoded(text: str) -> bytes:
    """Encodes text as UTF-8, and restores any bytes that were not valid UTF-8 in the input."""
    return re.sub("[\ud800-\udc7f\udd00-\udfff]", "?", text).encode(errors="surrogateescape")


def single(value: tuple[float, ...] | str | bool | float) -> bytes:
    """Returns the text of a single-valued (SF) field."""
    if isinstance(value, str):
        return b'"%s"' % encoded(value.replace("\\", "\\\\").replace('"', '\\"'))
    if isinstance(value, bool):
        return b"TRUE" if value else b"FALSE"
    text = orjson.dumps(value if isinstance(value, tuple) else [value], option=orjson.OPT_SERIALIZE_NUMPY)
    return (text[1:-1] + b",").replace(b".0,", b",").replace(b",", b" ")[:-1]


def short_list(array: NDArray[Any]) -> bytes | None:
    """Formats an array of numbers as one line that ends with a space, or returns None if it has too many numbers."""
    if array.size > _MAX_ON_ONE_LINE:
        return None
    text = _numbers(array)
    if array.ndim > 1:  # X3D's schema allows a comma only between whole vectors.
        return text.translate(_SPACES).replace(b"] [", b", ")
    text = text.translate(_SPACES)
    return text.replace(b" -1 ", b" -1, ") if array.dtype.kind == "i" else text


def long_list(array: NDArray[Any], indent: bytes) -> Iterator[bytes]:
    """Yields the text of an array, with one line for each vector, for each face, or otherwise for ten numbers."""
    margin = indent + b"  " if array.size <= _MAX_INDENTED else b""
    is_faces = array.ndim == 1 and array.dtype.kind == "i" and array.min() < 0
    parts = [array]
    if array.ndim == 1 and not is_faces:
        whole = len(array) // 10 * 10
        parts = [array[:whole].reshape(-1, 10), array[None, whole:]]
    yield b"\n" + margin
    text = b""
    for part in (part for part in parts if part.size):
        count = max(1, _NUMBERS_PER_CHUNK // part[0].size)
        for start in range(0, len(part), count):
            yield text
            text = _numbers(part[start : start + count])
            if is_faces:
                text = text.replace(b"-1,", b"-1\n" + margin).translate(_SPACES)
            elif margin:
                text = (text[:-1] + b"],[").replace(b"],[", b"\n" + margin).translate(_SPACES)
            else:  # This takes a single pass over the text, but leaves a space at the start of each line.
                text = text.translate(_LINES, b"[")[:-1] + b"\n "
    yield text.rstrip()


def _numbers(array: NDArray[Any]) -> bytes:
    """Returns an array as JSON without the outer brackets, and with a trailing comma."""
    plain = np.ascontiguousarray(array, None if array.dtype.isnative else array.dtype.newbyteorder("="))
    text = (
        orjson.dumps(plain, option=orjson.OPT_SERIALIZE_NUMPY)[array.ndim : -array.ndim] + b"," if array.size else b""
    )
    if array.dtype.kind != "f":
        return text
    if array.size <= _MAX_ON_ONE_LINE:
        return text.replace(b".0,", b",").replace(b".0]", b"]")
    is_whole = array == np.rint(array)  # Testing the array is faster than searching the text.
    if is_whole.any():
        text = text.replace(b".0,", b",")
    return text.replace(b".0]", b"]") if is_whole[..., -1].any() else text


def image(numbers: NDArray[np.int64], indent: bytes) -> bytes:
    """Returns the text of an SFImage: its dimensions, and then its pixels in hexadecimal."""
    width, height, components = numbers[:3].tolist()
    size = max(1, components)
    pixels = numbers[3:].astype(">u4").view(np.uint8).reshape(-1, 4)[:, -size:]
    rows = (
        "0x" + row.tobytes().hex(" ", size).replace(" ", " 0x") for row in pixels.reshape(height, width * size) if width
    )
    return (b"\n  " + indent).join([b"%d %d %d" % (width, height, components), *map(str.encode, rows)])
