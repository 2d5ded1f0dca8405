"""Wavefront OBJ. trimesh's reader misplaces relative indices, fills concave faces wrongly, and drops lines."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scenec.errors import InputError, quoted
from scenec.scene import WHITE, Attribute, Material, Mesh, Node, Polygons, Polylines
from scenec.stages import Context
from scenec.text import LARGEST_NUMBER, parse_numbers, read_text
from scenec_plugins.meshes.mtl_reading import read_materials

# A run of lines that start with one word
_RUN = re.compile(r"^[ \t]*+(\S++)[^\n]*+(?:\n[ \t]*+\1[ \t][^\n]*+)*+", re.MULTILINE)
_LISTS = ("v", "vt", "vn")
_SMOOTH = 3.15

Integers = NDArray[np.int64]


class _Part(NamedTuple):
    name: str
    material: str
    kind: str
    is_smooth: bool


def read_obj(path: Path, context: Context) -> list[Node]:
    text = re.sub(r"#.*", "", read_text(path)).replace("\\\n", " ")
    lists: dict[str, list[NDArray[np.float64]]] = {word: [] for word in _LISTS}
    counts, corners = np.zeros(3, np.int64), defaultdict[_Part, list[Integers]](list)
    part, materials, line, counted = _Part(path.stem, "", "", False), dict[str, Material](), 1, 0
    for run in _RUN.finditer(text):
        line, counted, word = line + text.count("\n", counted, run.start()), run.start(), run[1]
        rest = run[0].rpartition("\n")[2].strip().removeprefix(word).strip()
        if word in _LISTS:
            lists[word].append(rows := _rows(run[0], word, path, line))
            counts[_LISTS.index(word)] += len(rows)
        elif word in ("f", "l", "p"):
            corners[part._replace(kind=word)].append(_corners(run[0], word, counts, path, line))
        elif word == "mtllib":
            for names in run[0].split("\n"):
                materials |= read_materials(names.strip().removeprefix(word).strip(), path, context)
        elif word in ("o", "g", "usemtl", "s"):
            changes = {"usemtl": {"material": rest}, "s": {"is_smooth": rest not in ("off", "0")}}
            part = part._replace(**changes.get(word, {"name": rest or part.name}))  # type: ignore[arg-type]
        elif word in ("curv", "surf"):
            context.warn("its free-form curves and surfaces are left out", path, line)
    points, on_picture, normals = (np.concatenate(lists[word] or [np.empty((0, 6))]) for word in _LISTS)
    values = points[:, :3].copy(), on_picture[:, :2] * (1, -1) + (0, 1), normals[:, :3].copy()
    colors = np.nan_to_num(points[:, 3:], nan=1) if np.isfinite(points[:, 5]).any() else None
    nodes: dict[str, Node] = {}
    if not corners and len(points):
        corners[part._replace(kind="p")].append(np.arange(len(points))[:, None])
    for key, runs in corners.items():
        shapes = _shapes(key, np.concatenate(runs), values, colors, materials.get(key.material), path)
        nodes.setdefault(key.name, Node(key.name)).content.extend(shapes)
    return list(nodes.values())


def _rows(run: str, word: str, path: Path, line: int) -> NDArray[np.float64]:
    """(n, 6), filled out with NaN. The word at the start of each line becomes the mark that parts them."""
    numbers = parse_numbers(run.replace(word, "inf"), path, lambda offset: line + offset)
    starts = np.flatnonzero(np.isinf(numbers))
    sizes = np.diff(starts, append=len(numbers)) - 1
    numbers[starts] = 0
    is_unreal = ~np.logical_and.reduceat(np.abs(numbers) < LARGEST_NUMBER, starts)
    if (wrong := np.flatnonzero((sizes < (1 if word == "vt" else 3)) | is_unreal)).size:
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
        text, width = (
            " ".join(w if w == word else "/".join([*w.rstrip("/").split("/"), "0", "0"][:3]) for w in words),
            3,
        )
    numbers = parse_numbers(text.replace(word, " 0" * width).replace("/", " "), path, lambda offset: line + offset)
    if width > 3 or len(numbers) % width or not (np.abs(numbers) < 2**31).all():
        raise InputError(f"cannot read the indices in {quoted(run.strip()[:40])}", path, line)
    rows = np.pad(numbers.astype(np.int64).reshape(-1, width), ((0, 0), (0, 3 - width)))
    if (rows < -counts).any():
        raise InputError("a relative index reaches back past the first vertex", path, line)
    return np.where(rows < 0, rows + counts, rows - 1)


def _shapes(
    part: _Part,
    rows: Integers,
    values: tuple[NDArray[np.float64], ...],
    colors: NDArray[np.float64] | None,
    material: Material | None,
    path: Path,
) -> Iterator[Mesh | Polygons | Polylines]:
    """All share the file's one list of points."""
    for word, column, listed in zip(_LISTS, rows.T, values, strict=False):
        if column.max() >= len(listed):
            raise InputError(f"an index names `{word}` {column.max() + 1}, but there are only {len(listed)}", path)
    points, corners, material = values[0], rows[:, 0].copy(), material or Material()
    material = material if colors is None else replace(material, color=WHITE)
    own_colors = None if colors is None else Attribute(colors)
    if part.kind == "f":
        is_whole = np.asarray((rows[corners >= 0] >= 0).all(axis=0))
        on_picture, normals = (Attribute(values[n], rows[:, n].copy()) if is_whole[n] else None for n in (1, 2))
        material = material if on_picture else replace(material, texture=None)
        yield Polygons(
            points, corners, own_colors, normals, on_picture, _SMOOTH * part.is_smooth, convex=False, material=material
        )
    elif part.kind == "l":
        yield Polylines(points, corners, own_colors, replace(material, texture=None, unlit=True))
    else:
        dots = corners[corners >= 0]
        plain = replace(material, texture=None, unlit=True)
        yield Mesh(
            points[dots], np.arange(len(dots))[:, None], colors=None if colors is None else colors[dots], material=plain
        )
