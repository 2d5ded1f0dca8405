"""Writes triangles as 3MF, in millimetres with Z up."""

import re
import zipfile
from collections.abc import Iterator
from html import escape
from pathlib import Path

import numpy as np

from scenec.scene import Mesh, Scene, world_meshes
from scenec.spatial.rows import distinct_rows, have_three_corners
from scenec.stages import Context
from scenec.text import readable

_MODEL = "3D/3dmodel.model"
_HEAD = '<?xml version="1.0" encoding="UTF-8"?>\n'
_PACKAGE = {
    "[Content_Types].xml": '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">'
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    '<Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/></Types>',
    "_rels/.rels": '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
    f'<Relationship Target="/{_MODEL}" Id="rel0" '
    'Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>',
}
_NAMESPACE = "http://schemas.microsoft.com/3dmanufacturing/core/2015/02"
_MOST_ROWS = 30_000_000  # that fit a plain archive, which more slicers read
_ROWS_AT_ONCE = 2**15


def write_3mf(scene: Scene, path: Path, context: Context) -> None:
    """An object for each shape. The scene is in the file's terms already."""
    shapes = [(node.name, mesh) for node, mesh in world_meshes(scene)]
    is_huge = sum(len(mesh.triangles) + len(mesh.points) for _, mesh in shapes) > _MOST_ROWS
    with context.create(path) as stream, zipfile.ZipFile(stream, "w") as package:
        for name, text in _PACKAGE.items():
            package.writestr(zipfile.ZipInfo(name), _HEAD + text)
        entry = zipfile.ZipInfo(_MODEL)
        entry.compress_type = zipfile.ZIP_DEFLATED
        with package.open(entry, "w", force_zip64=is_huge) as model:
            for text in _model(shapes):
                model.write(text.encode())


def _model(shapes: list[tuple[str, Mesh]]) -> Iterator[str]:
    yield f'{_HEAD}<model unit="millimeter" xmlns="{_NAMESPACE}"><resources>\n'
    low = np.min([mesh.points.min(axis=0) for _, mesh in shapes], axis=0)  # A bed starts at the origin.
    for number, (name, mesh) in enumerate(shapes, 1):
        points, triangles = _welded(mesh)
        plain = escape(re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", readable(name)))
        yield f'<object id="{number}" type="model" name="{plain}"><mesh><vertices>\n'
        yield from _rows('<vertex x="%.8g" y="%.8g" z="%.8g"/>\n', points - low)
        yield "</vertices><triangles>\n"
        yield from _rows('<triangle v1="%d" v2="%d" v3="%d"/>\n', triangles)
        yield "</triangles></mesh></object>\n"
    items = "".join(f'<item objectid="{number}"/>' for number in range(1, len(shapes) + 1))
    yield f"</resources><build>{items}</build></model>\n"


def _welded(mesh: Mesh) -> tuple[np.ndarray, np.ndarray]:
    """In 3MF, triangles meet only where they name the same points, and none may name one twice."""
    firsts, numbers = distinct_rows([mesh.points])
    triangles = numbers[mesh.triangles]
    return mesh.points[firsts], triangles[have_three_corners(triangles)]


def _rows(form: str, rows: np.ndarray) -> Iterator[str]:
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        some = rows[start : start + _ROWS_AT_ONCE]
        yield form * len(some) % tuple(some.ravel().tolist())
