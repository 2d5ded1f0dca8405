"""Writes triangles as 3MF, in millimetres with Z up."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from html import escape
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scenec.arrays import Floats, Integers, Rows
from scenec.errors import OutputError
from scenec.scene import Mesh, Node, Scene, world_meshes
from scenec.scene.geometry import concatenated
from scenec.stages import Context
from scenec.text import to_valid_unicode
from scenec_plugins.meshes.pieces import bounds_of, pieces_of
from scenec_plugins.meshes.shells import Shells, connect_shells

_MODEL = "3D/3dmodel.model"
_PARTS = "Metadata/Slic3r_PE_model.config"
_HEAD = '<?xml version="1.0" encoding="UTF-8"?>\n'
_PACKAGE = {
    "[Content_Types].xml": '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">'
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    '<Default Extension="config" ContentType="application/xml"/>'
    '<Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/></Types>',
    "_rels/.rels": '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
    f'<Relationship Target="/{_MODEL}" Id="rel0" '
    'Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>',
}
_NAMESPACE = "http://schemas.microsoft.com/3dmanufacturing/core/2015/02"
_MATERIALS_NAMESPACE = "http://schemas.microsoft.com/3dmanufacturing/material/2015/02"
# Up to this many vertices and triangles fit in an archive without ZIP64, which more slicers can read.
_MAX_ROWS_WITHOUT_ZIP64 = 15_000_000
_BATCH_SIZE = 2**15


class _Object(NamedTuple):
    """A 3MF object: a mesh that a slicer places on the print bed as one unit."""

    name: str
    points: Rows
    shells: Shells
    colors: Integers | None
    """The (m, 3) colours of the triangles' corners, as 0xRRGGBB."""
    parts: dict[str, range]
    """The triangles of each part by its name, or nothing if the object is not divided into solid parts."""


def write_3mf(scene: Scene, path: Path, context: Context) -> None:
    """Writes a 3MF file with one object, or one for each tile. The scene must already be in millimetres with Z up.

    Parts are not written as components, because slicers split those into objects and lower each onto the bed. Their
    names are written in the file in which PrusaSlicer lists the parts of an object.
    """
    shapes = list(world_meshes(scene))
    names = {node.name for node, _ in shapes}
    groups = {f"piece {name}": piece for name, piece in pieces_of(shapes).items()}
    groups = groups or {names.pop() if len(names) == 1 else path.stem: shapes}
    origin = bounds_of([mesh for _, mesh in shapes])[0].astype(float)  # A print bed has its corner at the origin.
    objects = [_object(name, group, origin) for name, group in groups.items()]
    objects = [item for item in objects if len(item.shells.faces)]
    if not objects:
        raise OutputError("the scene has no triangle with an area, so there is nothing to print", path)
    if open_edges := sum(item.shells.open_edges for item in objects):
        problem = f"the surface is not a closed solid: {open_edges:,} edges border a hole or a reversed face"
        context.warn(f"{problem}; repair the mesh before printing it, or use the `solid` pass for terrain", path)
    is_huge = sum(len(item.shells.faces) + len(item.points) for item in objects) > _MAX_ROWS_WITHOUT_ZIP64
    with context.create(path) as stream, zipfile.ZipFile(stream, "w") as package:
        for name, text in _PACKAGE.items():
            package.writestr(zipfile.ZipInfo(name), _HEAD + text)
        if any(item.parts for item in objects):
            package.writestr(zipfile.ZipInfo(_PARTS), "".join(_parts_list(objects)), zipfile.ZIP_DEFLATED)
        entry = zipfile.ZipInfo(_MODEL)
        entry.compress_type = zipfile.ZIP_DEFLATED
        with package.open(entry, "w", force_zip64=is_huge) as model:
            for text in _model(objects):
                model.write(text.encode())


def _object(name: str, shapes: list[tuple[Node, Mesh]], origin: Floats) -> _Object:
    """Merges meshes into one object, whose coordinates are relative to `origin`."""
    by_name = defaultdict(list)
    for node, mesh in shapes:
        by_name[node.name].append(mesh)
    meshes = [mesh for part in by_name.values() for mesh in part]
    whole = concatenated([Mesh(mesh.points - origin, mesh.indices) for mesh in meshes])
    shells = connect_shells(whole.points, whole.triangles)
    colors = None
    if any(mesh.colors is not None for mesh in meshes):
        colors = np.concatenate([_vertex_colors(mesh) for mesh in meshes])[whole.triangles[shells.faces]]
    points = whole.points[shells.vertices]
    counts = [sum(len(mesh.triangles) for mesh in part) for part in by_name.values()]
    starts = shells.faces.searchsorted(np.cumsum([0, *counts])).tolist()
    parts = {part: range(*ends) for part, ends in zip(by_name, pairwise(starts), strict=True) if ends[0] < ends[1]}
    is_divided = len(parts) > 1 and not shells.open_edges and _are_solids(points, shells.triangles, parts)
    return _Object(name, points, shells, colors, parts if is_divided else {})


def _are_solids(points: Rows, triangles: Integers, parts: dict[str, range]) -> bool:
    """Checks whether each part of a closed surface is a solid by itself, and not a cavity or a patch of another."""
    owners = np.arange(len(parts)).repeat(list(map(len, parts.values())))
    owner_of_vertex = np.empty(len(points), np.intp)
    owner_of_vertex[triangles] = owners[:, None]
    volumes = np.bincount(owners, np.linalg.det(points[triangles]))
    return bool((owner_of_vertex[triangles] == owners[:, None]).all() and (volumes > 0).all())


def _parts_list(objects: list[_Object]) -> Iterator[str]:
    """Yields the XML of PrusaSlicer's settings file, which gives the name and triangle range of each object's parts."""
    yield f"{_HEAD}<config>\n"
    for number, item in enumerate(objects, 1):
        if item.parts:
            yield f'<object id="{number}"><metadata type="object" key="name" value="{_escaped(item.name)}"/>\n'
            for name, rows in item.parts.items():
                yield f'<volume firstid="{rows[0]}" lastid="{rows[-1]}">'
                yield f'<metadata type="volume" key="name" value="{_escaped(name)}"/></volume>\n'
            yield "</object>\n"
    yield "</config>\n"


def _escaped(name: str) -> str:
    return escape(re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", to_valid_unicode(name)))


def _vertex_colors(mesh: Mesh) -> Integers:
    """Returns the colour of each vertex as 0xRRGGBB."""
    colors = np.broadcast_to(mesh.material.color, mesh.points.shape) if mesh.colors is None else mesh.colors[:, :3]
    return np.asarray(np.rint(colors.clip(0, 1) * 255).astype(np.intp) @ (2**16, 2**8, 1))


def _model(objects: list[_Object]) -> Iterator[str]:
    """Yields the XML text of a 3MF model, in chunks."""
    yield f'{_HEAD}<model unit="millimeter" xmlns="{_NAMESPACE}" xmlns:m="{_MATERIALS_NAMESPACE}"><resources>\n'
    for number, item in enumerate(objects, 1):
        yield from _resources(item, number, palette_id=len(objects) + number)
    items = "".join(f'<item objectid="{number}"/>' for number in range(1, len(objects) + 1))
    yield f"</resources><build>{items}</build></model>\n"


def _resources(item: _Object, object_id: int, palette_id: int) -> Iterator[str]:
    """Yields the XML text of an object, after that of its colours."""
    rows = item.shells.triangles
    defaults = properties = ""
    if item.colors is not None:
        palette, corners = np.unique(item.colors, return_inverse=True)
        defaults = f' pid="{palette_id}" pindex="0"'
        if (corners == corners[:, :1]).all():  # Every reader knows base materials, but they cannot be interpolated.
            tag, entry, corners = "basematerials", '<base name="%06X" displaycolor="#%06X"/>\n', corners[:, :1]
        else:
            tag, entry = "m:colorgroup", '<m:color color="#%06X"/>\n'
        yield f'<{tag} id="{palette_id}">\n'
        yield from _rows(entry, palette[:, None].repeat(entry.count("%"), axis=1))
        yield f"</{tag}>\n"
        properties = f' pid="{palette_id}"' + "".join(f' p{corner + 1}="%d"' for corner in range(corners.shape[1]))
        rows = np.hstack([rows, corners])
    yield f'<object id="{object_id}" type="model" name="{_escaped(item.name)}"{defaults}><mesh><vertices>\n'
    yield from _rows('<vertex x="%.8g" y="%.8g" z="%.8g"/>\n', item.points)
    yield "</vertices><triangles>\n"
    yield from _rows(f'<triangle v1="%d" v2="%d" v3="%d"{properties}/>\n', rows)
    yield "</triangles></mesh></object>\n"


def _rows(template: str, rows: np.ndarray) -> Iterator[str]:
    for start in range(0, len(rows), _BATCH_SIZE):
        batch = rows[start : start + _BATCH_SIZE]
        yield template * len(batch) % tuple(batch.ravel().tolist())
