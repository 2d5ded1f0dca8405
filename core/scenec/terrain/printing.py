"""Turns terrain into closed solids at a size that can be printed."""

from dataclasses import replace
from itertools import pairwise, product

import numpy as np

from scenec.arrays import Floats
from scenec.errors import InputError, UsageError
from scenec.scene import ADDED_BY_DEFAULT, HeightField, Mesh, Node, PhysicalSize, Polylines, Scene, Shape, Transform
from scenec.scene.geometry import height_range, hypsometric_tints
from scenec.terrain.appearance import remove_appearance
from scenec.terrain.placed import placed_terrain
from scenec.terrain.solids import solid_of

USUAL_WIDTH = 180.0
"""The default width of a print, in millimetres. It fits the bed of a small printer."""

_USUAL_BASE = 0.02  # as a fraction of the longer side
_FINEST = 0.02  # The smallest step in height that a printer could show, in millimetres.
_LARGEST_BED = 1.0  # metres. A smaller solid has already been scaled down.


def close_terrain(
    scene: Scene,
    *,
    base: float | None = None,
    width: float | None = None,
    base_mm: float | None = None,
    tiles: tuple[int, int] = (1, 1),
) -> str:
    """Replaces each height field by a closed solid, with all floors at the same height.

    With a `width` in millimetres, it scales the scene to a print and returns a line that gives the print's size.
    With several `tiles`, each piece gets a node named `piece ROW-COLUMN`.
    """
    is_only_terrain = _is_only_terrain(scene)
    fields = scene.find(HeightField)
    if any(field.surface for field in fields):
        raise UsageError("solid needs flat terrain, and `globe` has put it on a planet")
    for field in fields:
        remove_appearance(field)  # It would split vertices that a watertight mesh must share.
        field.shading = None
    low, high = height_range(fields)
    thickness = base or _USUAL_BASE * max(max(field.size) for field in fields)
    finest = None
    if width:
        scale = width / 1000 / _width(scene)
        stretch = next((float(np.linalg.norm(terrain.world[:3, 1])) for terrain in placed_terrain(scene)), 1)
        millimetre = 0.001 / scale / stretch  # The metres of true height in 1 mm of the print.
        thickness = base or (base_mm or _USUAL_BASE * width) * millimetre
        finest = _FINEST * millimetre
    for node in list(scene.nodes()):
        for field in [item for item in node.content if isinstance(item, HeightField)]:
            tinted = replace(
                field, colors=field.colors or hypsometric_tints(low, high), max_error=field.max_error or finest
            )
            node.content.remove(field)
            for name, solid in _pieces(tinted, low - thickness, tiles):
                solid.native = None if field.colors else ADDED_BY_DEFAULT
                node.children.append(Node(name, content=[solid], pinned="pieces of a print" if name else ""))
    if is_only_terrain or width:
        has_scale = all(field.has_scale for field in fields)
        scene.size = PhysicalSize.GROUND if has_scale else PhysicalSize.UNSCALED_GROUND
    return _scale_to(scene, width) if width else ""


def as_print(scene: Scene) -> tuple[Scene, str]:
    """Returns terrain as a solid that fits a printer, and a line that gives its size. Other scenes are unchanged."""
    if _is_only_terrain(scene):
        scene = scene.copy()
        return scene, close_terrain(scene, width=USUAL_WIDTH)
    if scene.size not in (PhysicalSize.GROUND, PhysicalSize.UNSCALED_GROUND):
        return scene, ""
    if _width(scene) <= _LARGEST_BED:
        return replace(scene, size=PhysicalSize.PRINT), ""
    scene = replace(scene)
    return scene, _scale_to(scene, USUAL_WIDTH)


def _is_only_terrain(scene: Scene) -> bool:
    """Checks that all of a scene's visible surfaces are flat height fields. Lines, such as tracks, do not count."""
    shapes = (item for node, _ in scene.walk() for item in node.content if isinstance(item, Shape))
    surfaces = [shape for shape in shapes if not isinstance(shape, Polylines)]
    return bool(surfaces) and all(isinstance(shape, HeightField) and not shape.surface for shape in surfaces)


def _bounds(scene: Scene) -> Floats:
    bounds = scene.bounds()
    if bounds is None:
        raise UsageError("the terrain cannot be made into a solid: it has no 2 x 2 visible cells that all have heights")
    return bounds


def _width(scene: Scene) -> float:
    """Returns the length of the scene's longer horizontal side."""
    return float(np.ptp(_bounds(scene), axis=0)[::2].max())


def _scale_to(scene: Scene, millimetres: float) -> str:
    """Scales solid terrain so that its longer side is `millimetres` long, and puts its base at Y = 0.

    Returns a line of text that gives the size and the scale of the 3D print.
    """
    if scene.size is PhysicalSize.UNSCALED_GROUND:
        raise InputError(
            "the terrain cannot be printed, since the map's scale is unknown and its proportions are arbitrary; "
            "give the input's `pixel_size`, which is the metres of ground in one pixel"
        )
    bounds = _bounds(scene)
    size = np.ptp(bounds, axis=0)
    scale = millimetres / 1000 / float(size[::2].max())
    scene.roots = [Node("print", Transform((0.0, -scale * float(bounds[0, 1]), 0.0), scale=(scale,) * 3), scene.roots)]
    scene.size = PhysicalSize.PRINT
    width, height, depth = size * scale * 1000
    decimals = 0 if scale < 0.1 else 2
    return f"a print of {width:.0f} x {depth:.0f} x {height:.1f} mm, at 1:{1 / scale:,.{decimals}f}"


def _pieces(field: HeightField, floor: float, tiles: tuple[int, int]) -> list[tuple[str, Mesh]]:
    """Cuts a height field into tiles for 3D printing, and returns the name and the closed mesh of each."""
    if tiles == (1, 1):
        return [("", solid) for solid in filter(None, [solid_of(field, floor)])]
    across, down = tiles
    if down >= field.shape[0] or across >= field.shape[1]:
        raise UsageError(f"the terrain has too few cells for {across} x {down} `tiles`")
    windows = product(enumerate(_spans(field.shape[0], down), 1), enumerate(_spans(field.shape[1], across), 1))
    return [
        (f"piece {row}-{column}", solid)
        for (row, rows), (column, columns) in windows
        if (solid := solid_of(field, floor, (rows, columns)))
    ]


def _spans(samples: int, count: int) -> list[range]:
    """Splits a grid axis into `count` equal ranges. Adjacent ranges share a sample, so that their tiles meet."""
    cuts = np.linspace(0, samples - 1, count + 1).round().astype(int).tolist()
    return [range(start, stop + 1) for start, stop in pairwise(cuts)]
