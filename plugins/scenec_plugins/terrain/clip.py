"""Crops terrain to a bounding box or a polygon."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scenec import limits
from scenec.arrays import Floats
from scenec.errors import InputError, quoted
from scenec.geo import crs
from scenec.scene import HeightField, Polylines, Scene, Shape
from scenec.scene.geometry import without_unused_points
from scenec.spatial import affine
from scenec.stages import Context
from scenec.terrain import (
    GridWindow,
    PlacedTerrain,
    crop_texture,
    cropped,
    ground_steps,
    longitude_period,
    placed_terrain,
)
from scenec_plugins.terrain.options import ClipTerrainOptions
from scenec_plugins.terrain.outlines import Area, outline_of, outline_on_grid
from scenec_plugins.terrain.vectors import georeference_of, read_shapes


class _ClippedField(NamedTuple):
    """The part of a height field that remains after clipping."""

    field: HeightField
    corner: tuple[int, int]
    """The column and row of the original field at which the clipped field starts."""


def clip_terrain(scene: Scene, options: ClipTerrainOptions, context: Context) -> Scene:
    """Keeps the samples whose centres are inside the outline, and cuts the lines on the terrain to match.

    A height field that has no samples inside the outline is removed.
    """
    terrains = list({terrain.field: terrain for terrain in placed_terrain(scene)}.values())
    if not terrains:
        raise InputError("`clip` found no terrain; it must come before `solid`")
    outline, system = _outline(options, context)
    parts = [_clip_field(terrain, outline, options.crs or system, options.polygon) for terrain in terrains]
    if not any(parts):
        raise _no_overlap_error(terrains[0], options)
    lines = {terrain.field: _lines_on(terrain) for terrain in terrains}
    shapes = {item for item in scene.content() if isinstance(item, Shape)}
    is_alone = len(terrains) == 1 and shapes == {terrains[0].field, *lines[terrains[0].field]}
    changed: dict[object, Shape | None] = {}
    for terrain, part in zip(terrains, parts, strict=True):
        whole = terrain.field
        if part and is_alone and not whole.shading:
            part = part._replace(field=_centred(part.field, whole))
        changed[whole] = part.field if part else None
        changed |= {line: _clip_lines(line, whole, part) if part else None for line in lines[whole]}
    for node in scene.nodes():
        node.content = list(filter(None, (changed.get(item, item) for item in node.content)))
    return scene


def _outline(options: ClipTerrainOptions, context: Context) -> tuple[list[Area], str | None]:
    if options.bounds:
        west, south, east, north = options.bounds
        return [Area([np.array([(west, south), (east, south), (east, north), (west, north), (west, south)])])], None
    assert options.polygon
    shapes = read_shapes(options.polygon, options.layer, context)
    outline, open_lines = outline_of(shapes)
    if not outline:
        raise InputError("the file contains no polygon or closed line", options.polygon)
    if options.layer is None and len(shapes.drawing_layers) > 1 and len(outline) > 1:
        message = f"`clip` combines {len(outline):,} outlines, and the drawing has several layers"
        advice = f"to use only the boundary, give `layer`, one of {quoted(shapes.drawing_layers)}"
        context.warn(f"{message}; {advice}", options.polygon)
    if open_lines:
        context.warn(f"{open_lines:,} lines are not closed, so `clip` does not use them", options.polygon)
    return outline, shapes.crs


def _clip_field(
    terrain: PlacedTerrain, outline: list[Area], system: str | None, file: Path | None
) -> _ClippedField | None:
    """Clips one height field to the outline, or returns None if too little of it is inside."""
    in_grid = outline_on_grid(outline, system, terrain, file)
    if not in_grid:
        return None
    points = np.concatenate([ring for area in in_grid for ring in area.rings])
    period = longitude_period(georeference_of(terrain))
    is_global = period <= terrain.field.shape[1]
    window = GridWindow.around(terrain.field.grid, points, period if is_global else 0)
    if window is None or min(window.shape) < 2:
        return None
    limits.CELLS.check(window.shape[0] * window.shape[1], file, "clip to a smaller area")
    field = cropped(terrain.field, window.rows, window.columns, window.period)
    part = _ClippedField(field, (window.columns.start, window.rows.start))
    # `bounds` keeps the whole enclosing window, even if its CRS is rotated relative to the terrain's.
    removed = _is_outside(part, in_grid) if file else np.zeros(field.shape, bool)
    field.clipped = removed if field.clipped is None else removed | field.clipped
    field.heights = np.where(removed, np.float32(np.nan), field.heights) if file else field.heights
    if np.count_nonzero(~np.isnan(field.heights)) <= 2:
        return None
    crop_texture(field, window.period)
    return part


def _is_outside(part: _ClippedField, outline: list[Area]) -> np.ndarray:
    from rasterio import Affine
    from rasterio.features import rasterize

    shapes = [
        ({"type": "Polygon", "coordinates": [(ring - part.corner).tolist() for ring in area.rings]}, int(area.is_kept))
        for area in outline
    ]
    return np.asarray(rasterize(shapes, part.field.shape, transform=Affine.translation(-0.5, -0.5), dtype="uint8") == 0)


def _lines_on(terrain: PlacedTerrain) -> list[Polylines]:
    """Returns the polylines that belong to a terrain: its contours, and any tracks that were draped on it."""
    nodes = [terrain.node, *(child for child in terrain.node.children if child.transform is None)]
    return [item for node in nodes for item in node.content if isinstance(item, Polylines)]


def _clip_lines(lines: Polylines, whole: HeightField, part: _ClippedField) -> Shape | None:
    """Cuts the polylines on a terrain to its clipped height field, or returns None if no segment remains.

    The vertices are converted to the coordinates of the clipped height field.
    """
    samples = affine.apply(np.linalg.inv(whole.grid_to_ground), lines.points[:, ::2]) - part.corner
    last = np.subtract(part.field.shape[::-1], 1)
    columns, rows = np.rint(samples).clip(0, last).astype(int).T
    is_over = ((samples >= 0) & (samples <= last)).all(axis=1) & ~np.isnan(part.field.heights[rows, columns])
    is_kept = np.append(is_over, False)[lines.corners]
    is_kept &= np.append(is_kept[1:], False) | np.append(False, is_kept[:-1])
    if not is_kept.any():
        return None
    is_needed = is_kept | np.append(False, is_kept[:-1])  # One index of -1 ends each polyline.
    points = np.insert(affine.apply(part.field.grid_to_ground, samples), 1, lines.points[:, 1], axis=1)
    corners = np.where(is_kept, lines.corners, -1)
    if lines.colors:  # Colours may depend on the order of vertices and indices, so that order must not change.
        return replace(lines, points=points, corners=corners)
    return without_unused_points(replace(lines, points=points, corners=corners[is_needed]))


def _centred(part: HeightField, whole: HeightField) -> HeightField:
    """Moves a clipped field to the original's centre, and corrects its spacing for the map scale at its own centre."""
    across, down = (part.spacing * _true_cell_size(part) / _true_cell_size(whole)).tolist()
    return replace(part, center=whole.center, spacing=(across, down))


def _true_cell_size(field: HeightField) -> Floats:
    if field.place is None:
        return np.ones(2)
    steps = ground_steps(field.place, (field.shape[1] - 1) / 2, (field.shape[0] - 1) / 2)
    return np.asarray(np.linalg.norm(steps, axis=0))


def _no_overlap_error(terrain: PlacedTerrain, options: ClipTerrainOptions) -> InputError:
    """Returns the error for an outline that does not overlap the terrain, which states the terrain's extent."""
    place = georeference_of(terrain)
    rows, columns = terrain.field.shape
    (west, east), (north, south), _ = place.matrix @ [[0, columns - 1], [0, rows - 1], [1, 1]]
    where = f"which covers [{west:.10g}, {south:.10g}, {east:.10g}, {north:.10g}]"
    where += f" in {crs.name_of(place.crs)}" if place.crs else ""
    if options.polygon:
        return InputError(f"the polygon does not overlap the terrain, {where}", options.polygon)
    advice = "" if options.crs else "; if they are in another coordinate system, give their `crs`"
    return InputError(f"the `bounds` of `clip` do not overlap the terrain, {where}{advice}")
