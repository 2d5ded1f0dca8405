"""Keeps the terrain within bounds or a polygon."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from scenec import limits
from scenec.errors import InputError
from scenec.geo import crs
from scenec.scene import HeightField, Place, Scene, Shape
from scenec.spatial.rotation import Floats
from scenec.stages import Context
from scenec.terrain import PlacedTerrain, cropped, ground_steps, placed_terrain
from scenec_plugins.terrain.options import ClipTerrainOptions
from scenec_plugins.terrain.vectors import in_samples, outlines, place_of, read_shapes

_ON_THE_EDGE = 1e-4  # cells


def clip(scene: Scene, options: ClipTerrainOptions, context: Context) -> Scene:
    """The pass. A sample stays if its centre is within, and a field with none goes."""
    terrains = list({terrain.field: terrain for terrain in placed_terrain(scene)}.values())
    if not terrains:
        raise InputError("clip found no terrain")
    polygons, system = _polygons(options, context)
    parts = {terrain.field: _within(terrain, polygons, options.crs or system, options.polygon) for terrain in terrains}
    kept = [part for part in parts.values() if part]
    if not kept:
        where = _coverage(terrains[0])
        advice = "" if options.polygon or options.crs else "; if `bounds` are on another map, give their `crs`"
        raise InputError(
            f"{'' if options.polygon else 'the clip '}misses the terrain, {where}{advice}", options.polygon
        )
    is_alone = sum(isinstance(item, Shape) for item in scene.content()) == len(parts) == 1
    if is_alone and not kept[0].shading:
        parts[terrains[0].field] = _centred(kept[0], terrains[0].field)
    for node in scene.nodes():
        node.content = [
            new
            for item in node.content
            if (new := parts[item] if isinstance(item, HeightField) and item in parts else item)
        ]
    return scene


def _polygons(options: ClipTerrainOptions, context: Context) -> tuple[list[list[Floats]], str | None]:
    if options.bounds:
        west, south, east, north = options.bounds
        return [[np.array([(west, south), (east, south), (east, north), (west, north), (west, south)])]], None
    assert options.polygon
    shapes, system = read_shapes(options.polygon, options.layer, context)
    polygons = [rings for rings in shapes if len(rings[0]) > 3 and np.array_equal(rings[0][0], rings[0][-1])]
    if not polygons:
        raise InputError("holds no polygon, and no closed line", options.polygon)
    return polygons, system


def _within(
    terrain: PlacedTerrain, polygons: list[list[Floats]], system: str | None, file: Path | None
) -> HeightField | None:
    from rasterio import Affine
    from rasterio.features import geometry_mask

    place = place_of(terrain, "`clip`")
    placed = [[in_samples(ring, system, terrain, place) for ring in outlines(rings)] for rings in polygons]
    placed = [rings for rings in placed if all(np.isfinite(ring).all() for ring in rings)]
    if not placed:
        return None
    points = np.concatenate([rings[0] for rings in placed])
    first = np.ceil(points.min(axis=0) - _ON_THE_EDGE).clip(0, 1e15)
    last = np.minimum(np.floor(points.max(axis=0) + _ON_THE_EDGE).clip(-1), np.subtract(terrain.field.shape[::-1], 1))
    columns, rows = (range(int(start), int(stop) + 1) for start, stop in zip(first, last, strict=True))
    if min(len(rows), len(columns)) < 2:
        return None
    limits.CELLS.check(len(rows) * len(columns), file, "clip less")
    part = cropped(terrain.field, rows, columns)
    if file:  # Bounds keep the whole window round them, even where the two maps are turned against each other.
        shapes = [{"type": "Polygon", "coordinates": [ring.tolist() for ring in rings]} for rings in placed]
        corner = Affine.translation(columns.start - 0.5, rows.start - 0.5)
        part.grid = np.where(geometry_mask(shapes, part.shape, corner), np.float32(np.nan), part.heights)
    return part if np.count_nonzero(~np.isnan(part.heights)) > 2 else None


def _centred(part: HeightField, whole: HeightField) -> HeightField:
    """At the origin, with the size that its cells have at its own middle."""

    def cell_size(field: HeightField) -> Floats:
        assert field.place is not None
        steps = ground_steps(field.place, (field.shape[1] - 1) / 2, (field.shape[0] - 1) / 2)
        return np.asarray(np.linalg.norm(steps, axis=0))

    across, down = (part.spacing * cell_size(part) / cell_size(whole)).tolist()
    return replace(part, center=whole.center, spacing=(across, down))


def _coverage(terrain: PlacedTerrain) -> str:
    place: Place = place_of(terrain, "`clip`")
    rows, columns = terrain.field.shape
    (west, east), (north, south), _ = place.matrix @ [[0, columns - 1], [0, rows - 1], [1, 1]]
    name = f" in {crs.name_of(place.crs)}" if place.crs else ""
    return f"which covers [{west:.10g}, {south:.10g}, {east:.10g}, {north:.10g}]{name}"
