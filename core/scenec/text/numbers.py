"""Runs of numbers with either decimal mark."""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from scenec.errors import InputError, quoted

LARGEST_NUMBER = 3.403e38
"""That of single precision, which glTF and VRML have, as it is printed. Products of larger numbers overflow."""

_PLAIN_NUMBER = r"[-+]?(?:(?:\d++\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan|inf(?:inity)?)"
_NOT_A_NUMBER = re.compile(rf"(?<!\S)(?!{_PLAIN_NUMBER}(?!\S))\S+", re.IGNORECASE | re.ASCII)
_COMMENT = re.compile(r"(?<![^\s\"])\"?#(?!N/A|[A-Z/0]+[!?]).*|^```.*", re.MULTILINE)


def without_comments(text: str) -> str:
    """Drops `# remarks` and Markdown's fences, but not a spreadsheet's `#N/A` or `#REF!`, which stand for a value."""
    return _COMMENT.sub("", text) if "#" in text or "`" in text else text


def parse_numbers(
    text: str, path: Path, line_of: Callable[[int], int], *, dots_may_group: bool = False
) -> NDArray[np.float64]:
    """All the numbers in `text`, where white space parts them.

    `line_of` gives the file's line for a line of `text`, counted from 0. With `dots_may_group`, the file
    comes from a country where 1.200 may mean twelve hundred.
    """

    def refuse(within: str, found: re.Match[str], why: str) -> InputError:
        return InputError(f"{quoted(found[0])} {why}", path, line_of(within.count("\n", 0, found.start())))

    if "," in text or (dots_may_group and "." in text):
        marks = [mark for mark in ",." if _shows_decimals(mark).search(text)]
        if not marks and (found := re.search(r"(?<!\S)\S*[,.]\d{3}\S*", text)):
            raise refuse(text, found, "may hold thousands or decimals; write numbers as 1200 or 1.2")
        decimal, grouping = (",", ".") if marks == [","] else (".", ",")
        ungrouped = re.compile(rf"(?<!\S)(?![-+]?\d{{1,3}}(?:\{grouping}\d{{3}})+(?![^\s\{decimal}]))\S*\{grouping}\S*")
        if grouping in text and (found := ungrouped.search(text)):
            raise refuse(text, found, f"is not a number with {decimal!r} as its decimal mark, as the others are")
        text = text.replace(grouping, "").replace(decimal, ".")
    try:
        return np.fromstring(text.encode(errors="replace"), sep=" ") if text and not text.isspace() else np.empty(0)
    except ValueError:
        if found := _NOT_A_NUMBER.search(text):
            raise refuse(text, found, "is not a number") from None
        raise


def _shows_decimals(mark: str) -> re.Pattern[str]:
    """Matches where `mark` cannot be a thousands separator."""
    m = re.escape(mark)
    return re.compile(
        rf"{m}(?:(?:\d{{1,2}}|\d{{4,}})(?!\d)|(?<=\d{{4}}{m})\d|(?<=0{m})(?<![\d,.]0{m})\d|(?<=[^\d{m}\s+-]\d{{3}}{m})\d)"
    )
