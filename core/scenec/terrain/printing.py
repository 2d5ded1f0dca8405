"""Terrain as a print: closed solids at a scale."""

from dataclasses import replace
from itertools import pairwise, product

import numpy as np

from scenec.errors import UsageError
from scenec.scene import (
    DEFAULT_LOOK,
    HeightField,
    Mesh,
    Native,
    Node,
    Polylines,
    Scene,
    Shape,
    Transform,
    height_range,
    natural_colors,
)
from scenec.terrain.pictures import without_own_look
from scenec.terrain.solids import solid_of

USUAL_WIDTH = 180.0
"""Millimetres. It fits the bed of a small printer."""

_USUAL_BASE = 0.02  # of the longer side
_FINEST = 0.02  # millimetres of height that a printer could show
_WIDEST = 1.0  # metres for each piece. Anything wider is still at the size of its ground.


class Piece(Native):
    """On the node of a solid that was terrain. Its name is `piece ROW-COLUMN` where there are several."""

    format = ""


def close_terrain(
    scene: Scene,
    *,
    base: float | None = None,
    width: float | None = None,
    base_mm: float | None = None,
    tiles: tuple[int, int] = (1, 1),
) -> str:
    """Makes each height field a solid, with all floors at one height. With a `width` in mm, scales and describes it."""
    fields = scene.find(HeightField)
    if any(field.surface for field in fields):
        raise UsageError("solid needs flat terrain, and `globe` has put it on a planet")
    for field in fields:
        without_own_look(field)  # It would split points that a watertight mesh must share.
        field.shading = None
    low, high = height_range(fields)
    scale = _scale_for(scene, width) if width else 1.0
    stretch = next(np.linalg.norm(world[:3, 1]) for node, world in scene.walk() if fields[0] in node.content)
    millimetre = float(0.001 / scale / stretch)  # of the print's height, in true metres
    floor = low - (
        base_mm * millimetre
        if base_mm
        else base or _USUAL_BASE * max(max(f.size) for f in fields) / (stretch if width else 1)
    )
    for node in list(scene.nodes()):
        for field in [item for item in node.content if isinstance(item, HeightField)]:
            error = field.max_error or (_FINEST * millimetre if width else None)
            tinted = replace(field, colors=field.colors or natural_colors(low, high), max_error=error)
            node.content.remove(field)
            for name, solid in _pieces(tinted, floor, tiles):
                solid.native = None if field.colors else DEFAULT_LOOK
                node.children.append(Node(name, content=[solid], native=Piece()))
    return _scaled(scene, scale) if width else ""


def as_a_print(scene: Scene) -> tuple[Scene, str] | None:
    """At a size to print, in metres, with a line on that if it is new. None unless all its surfaces are terrain."""
    shapes = [(node, item) for node in scene.nodes() for item in node.content if isinstance(item, Shape)]
    surfaces = [(node, item) for node, item in shapes if not isinstance(item, Polylines)]
    if surfaces and all(isinstance(item, HeightField) and not item.surface for _, item in surfaces):
        scene = scene.copy()
        return scene, close_terrain(scene, width=USUAL_WIDTH)
    if not surfaces or not all(isinstance(node.native, Piece) for node, _ in surfaces):
        return None
    if _scale_for(scene, 1000 * _WIDEST * len(surfaces)) >= 1:
        return scene, ""
    scene = scene.copy()
    return scene, _scaled(scene, _scale_for(scene, USUAL_WIDTH))


def _scale_for(scene: Scene, millimetres: float) -> float:
    bounds = scene.bounds()
    assert bounds is not None
    return millimetres / 1000 / float(np.ptp(bounds, axis=0)[::2].max())


def _scaled(scene: Scene, scale: float) -> str:
    """It comes to stand on Y = 0."""
    bounds = scene.bounds()
    assert bounds is not None
    scene.roots = [Node("print", Transform((0.0, -scale * float(bounds[0, 1]), 0.0), scale=(scale,) * 3), scene.roots)]
    width, height, depth = np.ptp(bounds, axis=0) * scale * 1000
    return f"a print of {width:.0f} x {depth:.0f} x {height:.1f} mm, at 1:{1 / scale:,.{0 if scale < 0.1 else 2}f}"


def _pieces(field: HeightField, floor: float, tiles: tuple[int, int]) -> list[tuple[str, Mesh]]:
    """They are cut along rows and columns of samples, and neighbours share those."""
    if any(count >= samples for count, samples in zip(tiles[::-1], field.shape, strict=True)):
        raise UsageError(f"the terrain has too few cells for {tiles[0]} x {tiles[1]} `tiles`")
    cuts = (
        np.linspace(0, samples - 1, count + 1).round().astype(int).tolist()
        for count, samples in zip(tiles[::-1], field.shape, strict=True)
    )
    spans = (list(enumerate((range(start, stop + 1) for start, stop in pairwise(own)), 1)) for own in cuts)
    pieces = []
    for (row, rows), (column, columns) in product(*spans):
        if solid := solid_of(field, floor, (rows, columns) if tiles != (1, 1) else None):
            pieces.append((f"piece {row}-{column}" if tiles != (1, 1) else "", solid))
    return pieces
