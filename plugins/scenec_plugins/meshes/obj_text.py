"""Splits an OBJ file into statements, and parses the numbers in them."""

import re
from bisect import bisect_right
from itertools import accumulate
from pathlib import Path

import numpy as np

from scenec.arrays import Floats, Integers
from scenec.errors import InputError, quoted
from scenec.text import LARGEST_NUMBER, parse_numbers, read_text
from scenec_plugins.meshes.obj_blocks import Spans, regular_indices, regular_numbers

RUN = re.compile(r"^[ \t]*+([^\s#]++)[^\n]*+(?:\n[ \t]*+\1[ \t][^\n]*+)*+", re.MULTILINE)
"""Matches consecutive lines that start with the same keyword."""

# A backslash continues a line, unless the next line is a statement: then it is the end of a Windows path.
_BREAK = r"\\[ \t]*+\n(?![ \t]*+(?:v[tn]?|[flpogs]|usemtl|mtllib)[ \t])"
_CONTINUED = re.compile(rf"{_BREAK}(?:{_BREAK}|.)*+")
_COMMENT = re.compile(r"#.*")
_NAN = re.compile(r"[-+]?(?:1\.#[A-Z]+\d*(?:e[-+]\d+)?|\bnan(?:\(ind\))?)", re.IGNORECASE)
_TWO_SLASHES = re.compile(r"/[^\s/]*+/")
_ZBRUSH_COLORS = re.compile(r"#MRGB ((?:[0-9a-fA-F]{8})+)")
_MAX_NUMBERS = 7


def read_statements(path: Path) -> str:
    """Returns an OBJ file's text with continued lines joined. The other lines keep their line numbers."""
    text = read_text(path).replace("\ufeff", "")  # Concatenated files have a byte order mark at the start of each part.
    if "\\" not in text:
        return text
    return _CONTINUED.sub(lambda found: re.sub(_BREAK, " ", found[0]) + "\n" * found[0].count("\n"), text)


def zbrush_colors(text: str) -> Floats:
    """Returns the vertex colours that ZBrush writes in `#MRGB` comments."""
    comments = _ZBRUSH_COLORS.findall(text) if "M" in text else []  # Searching for one character is much faster.
    paint = np.frombuffer(bytes.fromhex("".join(comments)), np.uint8)
    return paint.reshape(-1, 4)[:, 1:] / 255


class Statements:
    """Collects the OBJ statements that have one keyword, and parses them together.

    This is much faster for the many files in which vertices alternate with other statements.
    """

    def __init__(self, keyword: str, text: str, path: Path) -> None:
        self._keyword = keyword
        self._min_numbers = 1 if keyword == "vt" else 3
        self._text = text
        self._path = path
        self._runs: list[re.Match[str]] = []
        self._sizes: list[int] = []
        self.count = 0

    def add(self, run: re.Match[str]) -> None:
        """Adds consecutive lines that start with this keyword, as matched by the pattern `RUN`."""
        size = self._text.count("\n", *run.span()) + 1
        self._runs.append(run)
        self._sizes.append(size)
        self.count += size

    def line_of(self, statement: int) -> int:
        """Returns the line number in the file of the statement at this zero-based index."""
        starts = [0, *accumulate(self._sizes[:-1])]
        run = bisect_right(starts, statement) - 1
        return self._text.count("\n", 0, self._runs[run].start()) + 1 + statement - starts[run]

    def rows(self) -> tuple[Floats, Integers]:
        """Returns a row of at least 3 numbers for each statement, padded with 0, and how many numbers each had."""
        keyword = self._keyword
        if not self.count:
            return np.empty((0, 3)), np.empty(0, np.int64)
        rows = regular_numbers(self._text, self._spans(), keyword.encode(), self.count)
        if rows is not None and (width := rows.shape[1]) >= self._min_numbers:
            return rows if width >= 3 else np.pad(rows, [(0, 0), (0, 3 - width)]), np.full(self.count, width)
        text = self._joined()
        # Each line's keyword is parsed as infinity, which then separates the statements.
        numbers = parse_numbers(text.replace(keyword, "inf"), self._path, self.line_of)
        starts = np.flatnonzero(np.isinf(numbers))
        sizes = np.diff(starts, append=len(numbers)) - 1
        numbers[starts] = 0
        is_out_of_range = ~np.logical_and.reduceat(np.abs(numbers) < LARGEST_NUMBER, starts)
        is_wrong = (sizes < self._min_numbers) | is_out_of_range
        if len(starts) != self.count:  # The file itself contains an infinite number.
            given = np.array([len(line.split()) - 1 for line in text.split("\n")])
            is_wrong = given != sizes[: self.count]
        if is_wrong.any():
            message = f"this `{keyword}` has too few numbers, or one that is not finite or is too large"
            raise InputError(message, self._path, self.line_of(int(is_wrong.argmax())))
        columns = np.arange(sizes.max().clip(3, _MAX_NUMBERS))
        return np.where(columns < sizes[:, None], numbers.take(starts[:, None] + 1 + columns, mode="clip"), 0), sizes

    def indices(self, counts: list[tuple[int, int, int]]) -> Integers:
        """Returns an (n, 3) array of the zero-based indices of positions, texture coordinates and normals.

        A row of -1 starts each face, line or point statement. `counts` gives the lengths of the three lists at each run
        of statements, which relative indices need.
        """
        rows = regular_indices(self._text, self._spans(), self._keyword.encode())
        if rows is None:
            rows = self._irregular_indices()
        if rows.min() >= 0:
            rows -= 1
            return rows
        statements = (rows[:, 0] == 0).cumsum() - 1
        before = np.repeat(counts, self._sizes, axis=0)[statements]
        if (is_wrong := (rows < -before).any(axis=1)).any():
            line = self.line_of(int(statements[is_wrong.argmax()]))
            raise InputError("a relative index refers to a vertex before the first one", self._path, line)
        return np.where(rows < 0, rows + before, rows - 1)

    def _spans(self) -> Spans:
        return [run.span() for run in self._runs]

    def _irregular_indices(self) -> Integers:
        """Parses face, line or point indices in any form, such as a mix of `v` and `v/vt`, and reports errors.

        This is the slow path. Its result has the same layout as that of `regular_indices`.
        """
        text, width = _with_uniform_indices(self._joined(), self._keyword)
        numbers = parse_numbers(text.replace(self._keyword, " 0" * width).replace("/", " "), self._path, self.line_of)
        if width > 3 or len(numbers) % width or not ((np.abs(numbers) < 2**31) & (numbers == numbers.round())).all():
            invalid = re.search(r"(?<!\S)\S*(?:[.,a-z]\S|\d{10}|/\d*/\d*/)\S*", text, re.IGNORECASE)
            line = self.line_of(text.count("\n", 0, invalid.start()) if invalid else 0)
            raise InputError(
                f"cannot read the indices in {quoted(invalid[0] if invalid else text[:40])}", self._path, line
            )
        rows = np.zeros((len(numbers) // width, 3), np.int64)
        rows[:, :width] = numbers.reshape(-1, width)
        starts = np.flatnonzero(rows[:, 0] == 0)
        if len(starts) != self.count:
            zero = re.search(r"[ \t][-+]?0", text)
            line = self.line_of(text.count("\n", 0, zero.start()) if zero else 0)
            raise InputError("an index is 0, but OBJ indices start at 1", self._path, line)
        return rows

    def _joined(self) -> str:
        """Returns the text of all the statements without comments, and with 0 for NaN in `vn` and `vt`.

        Programs write NaN for the normal of a face with no area. On Windows it contains a #, as in `-1.#IND00`.
        """
        keyword = self._keyword
        text = "\n".join([run[0] if run[1] == keyword else run[0].replace(run[1], keyword) for run in self._runs])
        if keyword in ("vn", "vt") and ("#" in text or "a" in text or "A" in text):
            text = _NAN.sub("0", text)
        return _COMMENT.sub("", text) if "#" in text else text


def _with_uniform_indices(text: str, keyword: str) -> tuple[str, int]:
    """Rewrites statements so that every vertex has the same number of indices, with 0 for a missing one.

    Returns the new text and that number.
    """
    text = text.replace("//", "/0/")
    words = text.split()
    width = words[min(1, len(words) - 1)].count("/") + 1
    has_all = text.count("/") == (width - 1) * (len(words) - text.count(keyword))
    has_gaps = "/ " in text or "/\n" in text or text.endswith("/")
    if has_all and not has_gaps and not (width == 2 and _TWO_SLASHES.search(text)):
        return text, width
    text = re.sub(r"/(?!\S)", "", text)
    text = re.sub(r"(?<=[ \t])[-+]?\d++(?!\S)", r"\g<0>/0", text)
    return re.sub(r"(?<=[ \t])[^\s/]++/[^\s/]++(?!\S)", r"\g<0>/0", text), 3
