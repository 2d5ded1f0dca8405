"""Values as text. Each number has the fewest digits that read back as itself."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

_NUMBERS_AT_ONCE = 2**17
_ON_ONE_LINE = 12
_MOST_INDENTED = 3000  # numbers; a longer list starts at the margin, since it may have millions of lines
_SPACES = bytes.maketrans(b",", b" ")
_LINES = bytes.maketrans(b",]", b" \n")


def encoded(text: str) -> bytes:
    """Bytes that were not UTF-8 go out as they came in."""
    return re.sub("[\ud800-\udc7f\udd00-\udfff]", "?", text).encode(errors="surrogateescape")


def single(value: tuple[float, ...] | str | bool | float) -> bytes:
    """The text of an SF field's value."""
    if isinstance(value, str):
        return b'"%s"' % encoded(value.replace("\\", "\\\\").replace('"', '\\"'))
    if isinstance(value, bool):
        return b"TRUE" if value else b"FALSE"
    text = orjson.dumps(value if isinstance(value, tuple) else [value], option=orjson.OPT_SERIALIZE_NUMPY)
    return (text[1:-1] + b",").replace(b".0,", b",").replace(b",", b" ")[:-1]


def short_list(array: NDArray[Any]) -> bytes | None:
    """On one line, with a space after it. None if it does not fit."""
    if array.size > _ON_ONE_LINE:
        return None
    return _numbers(array).replace(b"],[", b", ").replace(b",-1,", b" -1, ").replace(b",", b" ").replace(b"  ", b", ")


def long_list(array: NDArray[Any], indent: bytes) -> Iterator[bytes]:
    """A line for each vector, for each face, or else for each ten numbers."""
    margin = indent + b"  " if array.size <= _MOST_INDENTED else b""
    is_faces = array.ndim == 1 and array.dtype.kind == "i" and array.min() < 0
    parts = [array]
    if array.ndim == 1 and not is_faces:
        whole = len(array) // 10 * 10
        parts = [array[:whole].reshape(-1, 10), array[None, whole:]]
    yield b"\n" + margin
    text = b""
    for part in (part for part in parts if part.size):
        count = max(1, _NUMBERS_AT_ONCE // part[0].size)
        for start in range(0, len(part), count):
            yield text
            text = _numbers(part[start : start + count])
            if is_faces:
                text = text.replace(b"-1,", b"-1\n" + margin).translate(_SPACES)
            elif margin:
                text = (text[:-1] + b"],[").replace(b"],[", b"\n" + margin).translate(_SPACES)
            else:  # One pass, which leaves a space before each line
                text = text.translate(_LINES, b"[")[:-1] + b"\n "
    yield text.rstrip()


def _numbers(array: NDArray[Any]) -> bytes:
    """JSON without its outer brackets, and with a comma at its end."""
    plain = np.ascontiguousarray(array, None if array.dtype.isnative else array.dtype.newbyteorder("="))
    text = (
        orjson.dumps(plain, option=orjson.OPT_SERIALIZE_NUMPY)[array.ndim : -array.ndim] + b"," if array.size else b""
    )
    if array.dtype.kind != "f":
        return text
    if array.size <= _ON_ONE_LINE:
        return text.replace(b".0,", b",").replace(b".0]", b"]")
    is_whole = array == np.rint(array)  # Looking here is quicker than searching the text.
    if is_whole.any():
        text = text.replace(b".0,", b",")
    return text.replace(b".0]", b"]") if is_whole[..., -1].any() else text


def image(numbers: NDArray[np.int64], indent: bytes) -> bytes:
    """The text of an SFImage: its size, and then its pixels in hexadecimal."""
    width, height, components = numbers[:3].tolist()
    size = max(1, components)
    pixels = numbers[3:].astype(">u4").view(np.uint8).reshape(-1, 4)[:, -size:]
    rows = (
        "0x" + row.tobytes().hex(" ", size).replace(" ", " 0x") for row in pixels.reshape(height, width * size) if width
    )
    return (b"\n  " + indent).join([b"%d %d %d" % (width, height, components), *map(str.encode, rows)])
