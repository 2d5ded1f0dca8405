"""ESRI ASCII grids. GDAL's reader is not used, since it takes a mistyped number for 0 and says nothing."""

import re
from pathlib import Path

import numpy as np

from scenec import limits
from scenec.errors import InputError, quoted, suggestion
from scenec.geo.raster import checked_place, read_prj
from scenec.geo.sidecars import find_sidecars
from scenec.scene import Place
from scenec.stages import Context
from scenec.text import parse_numbers, read_text, without_comments
from scenec_plugins.dem.grid import FURTHEST, Grid

_KEYS = ("ncols", "nrows", "xllcorner", "xllcenter", "yllcorner", "yllcenter", "cellsize", "dx", "dy", "nodata_value")
_SPELLINGS = {"xllcentre": "xllcenter", "yllcentre": "yllcenter", "nodata": "nodata_value", "cell_size": "cellsize"}
_HEADER_LINE = re.compile(r"\s*([a-z_]+)[\s:=,;]++(\S*[^\s,;])[\s,;]*+", re.IGNORECASE)
_DATA_LINE = re.compile(r"[\s,;]*(?:[-+.]*\d|-?nan\b)", re.IGNORECASE)
_FORMATS_NODATA = -9999


def open_ascii_grid(path: Path, context: Context) -> Grid:
    """An ESRI `.asc` file, read whole."""
    text = read_text(path).replace('"', "")
    words, first_line, start = _split_header(text, path)
    body = without_comments(text[start:]).replace(";", " ")
    del text
    empty = words.pop("nodata_value", None)
    header = _header_numbers(words, path)
    rows, columns = (_count(header, key, path) for key in ("nrows", "ncols"))
    limits.CELLS.check(rows * columns, path)
    if ("," in body and len(body.split()) != rows * columns) or re.search(r",\s", body):
        body = body.replace(",", " ")  # These commas part numbers, and are no decimal marks.
    nodata = float(_FORMATS_NODATA)
    if empty and re.search(r"\d", empty[0]):
        nodata = parse_numbers(empty[0].replace(",", "."), path, lambda _: empty[1])[0]
    elif empty:
        body = re.sub(rf"(?<!\S){re.escape(empty[0])}(?!\S)", "nan", body)
    values = parse_numbers(body, path, lambda line: first_line + line)
    if len(values) != rows * columns:
        raise _miscounted(body, len(values), (rows, columns), path, first_line)
    values[values == nodata] = np.nan
    return Grid.of(path, values.reshape(rows, columns), _place(header, rows, path, context))


def _split_header(text: str, path: Path) -> tuple[dict[str, tuple[str, int]], int, int]:
    """Each key's text and line; then the line and the character at which the heights start."""
    words: dict[str, tuple[str, int]] = {}
    for number, line in enumerate(re.finditer(r"^.*$", text, re.MULTILINE), 1):
        if words and _DATA_LINE.match(line[0]):
            return words, number, line.start()
        content = without_comments(line[0])
        pair = _HEADER_LINE.fullmatch(content)
        key = _SPELLINGS.get(pair[1].lower(), pair[1].lower()) if pair else None
        if pair and key in _KEYS:
            if key in words:
                raise InputError(f"{key} is given twice", path, number)
            words[key] = pair[2], number
        elif words and content.strip(" \t,;"):  # Before the first key, it would be a title.
            if "nodata_value" in words and content.split()[0] == words["nodata_value"][0]:
                return words, number, line.start()
            hint = suggestion(content.split()[0], _KEYS) if pair else "expected a key and one number"
            raise InputError(f"cannot read {quoted(content.strip())}; {hint}", path, number)
    raise InputError("has no heights after its header" if words else "has no header (ncols, nrows, ...)", path)


def _header_numbers(words: dict[str, tuple[str, int]], path: Path) -> dict[str, float]:
    texts, lines = zip(*words.values(), strict=True) if words else ((), ())
    header = dict(zip(words, parse_numbers("\n".join(texts), path, lines.__getitem__).tolist(), strict=True))
    for key, number in header.items():
        if not abs(number) < FURTHEST:
            raise InputError(f"{key} cannot be {number:g}", path, words[key][1])
    return header


def _count(header: dict[str, float], key: str, path: Path) -> int:
    if not (header.get(key, 0.0) >= 1 and header[key].is_integer()):
        raise InputError(f"its header needs {key}, a positive whole number", path)
    return int(header[key])


def _miscounted(body: str, found: int, shape: tuple[int, int], path: Path, first_line: int) -> InputError:
    rows, columns = shape
    message = f"holds {found:,} heights, but its header promises {columns:,} x {rows:,}"
    counts = {number: len(line.split()) for number, line in enumerate(body.split("\n"), first_line) if line.strip()}
    odd = [number for number, count in counts.items() if count != columns]
    if odd and len(counts) == rows:
        return InputError(f"{message}: this row has {counts[odd[0]]:,}", path, odd[0])
    return InputError(message, path)


def _place(header: dict[str, float], rows: int, path: Path, context: Context) -> Place:
    across, down = (header.get(key, header.get("cellsize", 0)) for key in ("dx", "dy"))
    if not (across > 0 and down > 0):
        raise InputError("its header needs a positive cellsize", path)
    first = []
    for axis, size in (("x", across), ("y", down)):
        if f"{axis}llcenter" not in header and f"{axis}llcorner" not in header:
            raise InputError(f"its header needs {axis}llcorner or {axis}llcenter", path)
        first.append(header.get(f"{axis}llcenter", header.get(f"{axis}llcorner", 0) + size / 2))
    projection = find_sidecars(path, context).get(".prj")
    system, factor = read_prj(projection, context) if projection else (None, 1.0)
    matrix = np.array([[across, 0, first[0]], [0, -down, first[1] + (rows - 1) * down], [0, 0, 1]])
    return checked_place(Place(np.diag([factor, factor, 1]) @ matrix, system), path)
