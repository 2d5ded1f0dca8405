"""From bytes to text."""

import io
import re
from pathlib import Path

from scenec import limits
from scenec.errors import InputError

NOT_UTF_8 = 'is not UTF-8 text; if it is UTF-16 ("Unicode text"), save it as UTF-8'

_STRAY_BYTE = re.compile("[\ud800-\udfff]")


def read_text(path: Path) -> str:
    """A file's text, as `decode_text` gives it."""
    limits.BYTES.check(path.stat().st_size, path)
    return decode_text(path.read_bytes(), path)


def decode_text(data: bytes, path: Path, *, is_typed: bool = True) -> str:
    """UTF-8 as text with plain line ends; and if people may have typed it, with plain spaces and minus signs.

    Other bytes become surrogates, as in Python's file names, so names in an older encoding stay different.
    """
    text = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", "surrogateescape").read().rstrip("\0\x1a")
    if "\0" in text:
        raise InputError(NOT_UTF_8, path)
    return text.replace("\N{NO-BREAK SPACE}", " ").replace("\N{MINUS SIGN}", "-") if is_typed else text


def readable(text: str) -> str:
    """The text with each byte that was not UTF-8 taken as Latin-1, for formats that hold only Unicode."""
    return text if text.isascii() else _STRAY_BYTE.sub(lambda found: chr(ord(found[0]) & 0xFF), text)
