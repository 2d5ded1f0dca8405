"""Reads Wavefront OBJ."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scenec.errors import InputError, quoted
from scenec.scene import DEFAULT_MATERIAL, WHITE, Attribute, Material, Mesh, Node, Polygons, Polylines, corner_normals
from scenec.spatial.rotation import Floats
from scenec.spatial.vectors import normalize
from scenec.stages import Context
from scenec.text import LARGEST_NUMBER, parse_numbers, read_text
from scenec_plugins.meshes.mtl_reading import MaterialLibrary, name_in, words_before_a_remark
from scenec_plugins.meshes.native import as_shown_on

# A run of lines that start with one word
_RUN = re.compile(r"^[ \t]*+([^\s#]++)[^\n]*+(?:\n[ \t]*+\1[ \t][^\n]*+)*+", re.MULTILINE)
_REMARK = re.compile(r"#.*")
_NO_NUMBER = re.compile(r"[-+]?(?:1\.#[A-Z]+\d*(?:e[-+]\d+)?|\bnan(?:\(ind\))?)", re.IGNORECASE)
_LISTS = ("v", "vt", "vn")

Integers = NDArray[np.int64]


class _Part(NamedTuple):
    """The cells that make one shape."""

    name: str
    material: str
    kind: str = ""
    has_uvs: bool = False
    has_normals: bool = False
    is_smooth: bool = False


class _Cells(NamedTuple):
    rows: Integers
    """See `_corners`."""
    smoothing_group: int


def read_obj(path: Path, context: Context) -> list[Node]:
    """A node for each object or group."""
    text = read_text(path).replace("\\\n", " ")
    library = MaterialLibrary(context)
    lists: dict[str, list[Floats]] = {word: [] for word in _LISTS}
    counts = np.zeros(3, np.int64)
    cells = defaultdict[_Part, list[_Cells]](list)
    groups = {"off": 0, "0": 0}
    group = 0
    part = _Part(path.stem, "")
    line, counted = 1, 0
    for run in _RUN.finditer(text):
        line += text.count("\n", counted, run.start())
        counted = run.start()
        word = run[1]
        if word in _LISTS:
            rows = _rows(_without_remarks(run[0], word), word, path, line)
            lists[word].append(rows)
            counts[_LISTS.index(word)] += len(rows)
        elif word in ("f", "l", "p"):
            for kind, own in _by_attributes(_corners(_without_remarks(run[0], word), word, counts, path, line)):
                cells[_Part(part.name, part.material, word, *kind, group > 0 and not kind[1])].append(
                    _Cells(own, group)
                )
        elif word == "mtllib":
            for statement in run[0].split("\n"):
                library.load(name_in(statement.strip().removeprefix(word)), path)
        elif word in ("o", "g", "usemtl", "s"):
            name = name_in(run[0].rpartition("\n")[2].strip().removeprefix(word))
            if word == "s":
                group = groups.setdefault(words_before_a_remark(name).lower(), len(groups))
            else:
                part = part._replace(material=name) if word == "usemtl" else part._replace(name=name or part.name)
        elif word in ("curv", "surf"):
            context.warn("its free-form curves and surfaces are left out", path, line)
    if not cells and counts[0]:  # A cloud of points
        has_normals = bool(counts[2] == counts[0])
        dots = np.full((counts[0], 3), -1)
        dots[:, [0, 2] if has_normals else [0]] = np.arange(counts[0])[:, None]
        cells[part._replace(kind="p", has_normals=has_normals)].append(_Cells(dots, 0))
    shapes = _Shapes([np.concatenate(lists[word] or [np.empty((0, 6))]) for word in _LISTS], library, path)
    nodes: dict[str, Node] = {}
    for own_part, shape in shapes.of(cells):
        nodes.setdefault(own_part.name, Node(own_part.name)).content.append(shape)
    return list(nodes.values())


def _without_remarks(run: str, word: str) -> str:
    """Programs write NaN for the normal of a face that has no area, and on Windows that has a # in it."""
    if word in ("vn", "vt") and ("#" in run or "a" in run.lower()):
        run = _NO_NUMBER.sub("0", run)
    return _REMARK.sub("", run) if "#" in run else run


def _rows(run: str, word: str, path: Path, line: int) -> NDArray[np.float64]:
    """(n, 6), filled out with NaN. The word at the start of each line becomes the mark that parts them."""
    numbers = parse_numbers(run.replace(word, "inf"), path, lambda offset: line + offset)
    starts = np.flatnonzero(np.isinf(numbers))
    sizes = np.diff(starts, append=len(numbers)) - 1
    numbers[starts] = 0
    is_unreal = ~np.logical_and.reduceat(np.abs(numbers) < LARGEST_NUMBER, starts)
    wrong = np.flatnonzero((sizes < (1 if word == "vt" else 3)) | is_unreal)
    if wrong.size:
        raise InputError(
            f"this `{word}` has too few numbers, or one that is not finite or is too large", path, line + int(wrong[0])
        )
    columns = np.arange(6)
    rows = np.where(columns < sizes[:, None], numbers.take(starts[:, None] + 1 + columns, mode="clip"), np.nan)
    return np.nan_to_num(rows) if word == "vt" else np.where((sizes < 6)[:, None] & (columns > 2), np.nan, rows)


def _corners(run: str, word: str, counts: Integers, path: Path, line: int) -> Integers:
    """(n, 3) indices of points, texture coordinates and normals, from 0. A row of -1 starts each face."""
    text = run.replace("//", "/0/")
    words = text.split()
    width = words[min(1, len(words) - 1)].count("/") + 1
    if text.count("/") != (width - 1) * (len(words) - text.count(word)) or "/ " in text or text.endswith("/"):
        text = " ".join(w if w == word else "/".join([*w.rstrip("/").split("/"), "0", "0"][:3]) for w in words)
        width = 3
    numbers = parse_numbers(text.replace(word, " 0" * width).replace("/", " "), path, lambda offset: line + offset)
    if width > 3 or len(numbers) % width or not (np.abs(numbers) < 2**31).all():
        raise InputError(f"cannot read the indices in {quoted(run.strip()[:40])}", path, line)
    rows = np.pad(numbers.astype(np.int64).reshape(-1, width), ((0, 0), (0, 3 - width)))
    if (rows < -counts).any():
        raise InputError("a relative index reaches back past the first vertex", path, line)
    return np.where(rows < 0, rows + counts, rows - 1)


def _by_attributes(rows: Integers) -> Iterator[tuple[tuple[bool, bool], Integers]]:
    """The cells that have texture coordinates and normals at every corner, those that have one, and so on."""
    is_start = rows[:, 0] < 0
    is_given = (rows[:, 1:] >= 0) | is_start[:, None]
    whole = np.logical_and.reduceat(is_given, np.flatnonzero(is_start))
    kinds = (whole @ (2, 1))[is_start.cumsum() - 1]
    for kind in np.flatnonzero(np.bincount(kinds)).tolist():
        yield (kind >= 2, kind % 2 == 1), rows[kinds == kind]


class _Shapes:
    """All share the file's one list of points."""

    def __init__(self, lists: list[Floats], library: MaterialLibrary, path: Path) -> None:
        points, uvs, normals = lists
        self._points = points[:, :3].copy()
        self._uvs = uvs[:, :2] * (1, -1) + (0, 1)
        self._normals = normals[:, :3].copy()
        self._has_color = np.isfinite(points[:, 5])
        self._colors = np.nan_to_num(points[:, 3:], nan=1) if self._has_color.any() else None
        if self._colors is not None and self._colors.max() > 2:  # Some programs write them from 0 to 255.
            self._colors[self._has_color] /= 255
        self._materials = {words_before_a_remark(name): own for name, own in library.materials.items()}
        self._materials |= library.materials
        self._material = cache(self._new_material)
        self._path = path

    def of(self, cells: dict[_Part, list[_Cells]]) -> Iterator[tuple[_Part, Mesh | Polygons | Polylines]]:
        rows = {part: np.concatenate([run.rows for run in runs]) for part, runs in cells.items()}
        for own in rows.values():
            self._check(own)
        smoothed = self._smooth_normals(
            {part: runs for part, runs in cells.items() if part.is_smooth and part.kind == "f"}
        )
        for part, own in rows.items():
            yield part, self._shape(part, own, smoothed.get(part))

    def _check(self, rows: Integers) -> None:
        for word, last, listed in zip(_LISTS, rows.max(axis=0), (self._points, self._uvs, self._normals), strict=True):
            if last >= len(listed):
                raise InputError(f"an index names `{word}` {last + 1}, but there are only {len(listed)}", self._path)

    def _smooth_normals(self, cells: dict[_Part, list[_Cells]]) -> dict[_Part, Attribute]:
        """Faces are smooth with those of their own group that share a point, whatever their materials and objects."""
        runs = [run for own in cells.values() for run in own]
        if not runs:
            return {}
        points = np.concatenate([run.rows[:, 0] for run in runs])
        groups = np.repeat([run.smoothing_group for run in runs], [len(run.rows) for run in runs])
        pairs, corners = np.unique(groups * len(self._points) + points.clip(0), return_inverse=True)
        apart = Polygons(self._points[pairs % len(self._points)], np.where(points < 0, -1, corners), crease_angle=np.pi)
        normals = corner_normals(apart)
        if normals is None or normals.indices is None:
            return {}
        ends = np.cumsum([sum(len(run.rows) for run in own) for own in cells.values()])
        return {
            part: Attribute(normals.values, own)
            for part, own in zip(cells, np.split(normals.indices, ends), strict=False)
        }

    def _shape(self, part: _Part, rows: Integers, normals: Attribute | None) -> Mesh | Polygons | Polylines:
        corners = rows[:, 0].copy()
        used = corners[corners >= 0]
        colors = self._colors if self._has_color[used].any() else None
        material = self._material(part.material, part.kind == "f", part.has_uvs, colors is not None)
        if part.kind == "p":
            dots = Mesh(self._points[used], np.arange(len(used))[:, None], material=material)
            dots.colors = None if colors is None else colors[used]
            if part.has_normals and self._normals.any(axis=1).all():
                dots.normals = np.asarray(normalize(self._normals[rows[corners >= 0, 2]]))
            return dots
        own_colors = None if colors is None else Attribute(colors)
        if part.kind == "l":
            return Polylines(self._points, corners, own_colors, material)
        uvs = Attribute(self._uvs, rows[:, 1].copy()) if part.has_uvs else None
        normals = Attribute(self._normals, rows[:, 2].copy()) if part.has_normals else normals
        return Polygons(self._points, corners, own_colors, normals, uvs, convex=False, material=material)

    def _new_material(self, name: str, is_flat: bool, has_uvs: bool, has_colors: bool) -> Material:
        material = self._materials.get(name) or self._materials.get(words_before_a_remark(name))
        material = material or replace(DEFAULT_MATERIAL, name=name)
        changes: dict[str, object] = {} if is_flat and has_uvs else dict.fromkeys(material.maps)
        if has_colors:
            changes["color"] = WHITE
        if not is_flat:
            changes["unlit"] = True
        return as_shown_on(material, **changes) if changes else material
