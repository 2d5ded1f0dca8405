"""Parses sequences of numbers whose decimal mark is either a point or a comma."""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from scenec.errors import InputError, quoted

LARGEST_NUMBER = 3.403e38
"""The largest single-precision number, as it is usually printed.

glTF and VRML use single precision, and products of larger numbers overflow.
"""

_PLAIN_NUMBER = r"[-+]?(?:(?:\d++\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan|inf(?:inity)?)"
_NOT_A_NUMBER = re.compile(rf"(?<!\S)(?!{_PLAIN_NUMBER}(?!\S))\S+", re.IGNORECASE | re.ASCII)
_COMMENT = re.compile(r"(?<![^\s\"])\"?#(?!N/A|[A-Z/0]+[!?]).*|^```.*", re.MULTILINE)


def without_comments(text: str) -> str:
    """Removes `#` comments and Markdown code fences. Spreadsheet error values such as `#N/A` and `#REF!` are kept."""
    return _COMMENT.sub("", text) if "#" in text or "`" in text else text


def parse_numbers(
    text: str, path: Path, line_of: Callable[[int], int], *, dots_may_group: bool = False
) -> NDArray[np.float64]:
    """Returns all the whitespace-separated numbers in `text`.

    `line_of` maps a zero-based line of `text` to its line number in the file, for errors. `dots_may_group` means that
    the file may use a point as its thousands separator, so that 1.200 can mean twelve hundred.
    """

    def error_at(within: str, found: re.Match[str], reason: str) -> InputError:
        return InputError(f"{quoted(found[0])} {reason}", path, line_of(within.count("\n", 0, found.start())))

    if "," in text or (dots_may_group and "." in text):
        marks = [mark for mark in ",." if _decimal_mark_pattern(mark).search(text)]
        if not marks and (found := re.search(r"(?<!\S)\S*[,.]\d{3}\S*", text)):
            raise error_at(
                text, found, "is ambiguous: its separator may mark thousands or decimals; write numbers as 1200 or 1.2"
            )
        decimal, grouping = (",", ".") if marks == [","] else (".", ",")
        badly_grouped = re.compile(
            rf"(?<!\S)(?![-+]?\d{{1,3}}(?:\{grouping}\d{{3}})+(?![^\s\{decimal}]))\S*\{grouping}\S*"
        )
        if grouping in text and (found := badly_grouped.search(text)):
            raise error_at(text, found, f"does not use {decimal!r} as its decimal mark, unlike the other numbers")
        text = text.replace(grouping, "").replace(decimal, ".")
    try:
        return np.fromstring(text.encode(errors="replace"), sep=" ") if text and not text.isspace() else np.empty(0)
    except ValueError:
        if found := _NOT_A_NUMBER.search(text):
            raise error_at(text, found, "is not a number") from None
        raise


def _decimal_mark_pattern(mark: str) -> re.Pattern[str]:
    """Returns a regex that matches a point or comma (`mark`) only where it cannot be a thousands separator."""
    escaped = re.escape(mark)
    return re.compile(
        rf"{escaped}(?:(?:\d{{1,2}}|\d{{4,}})(?!\d)|(?<=\d{{4}}{escaped})\d|(?<=0{escaped})(?<![\d,.]0{escaped})\d|(?<=[^\d{escaped}\s+-]\d{{3}}{escaped})\d)"
    )
