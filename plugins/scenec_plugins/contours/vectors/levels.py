"""A scene's contour lines, for the exporters."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from scenec import limits
from scenec.errors import OutputError
from scenec.scene import Place, Polylines, Scene
from scenec.spatial import affine
from scenec.spatial.rotation import Floats
from scenec.stages import Context
from scenec.terrain import PlacedTerrain, isolines, placed_terrain

RESIZED = "has the scene's coordinates and not the map's, since the terrain was resized or turned"


def contours_of(
    scene: Scene, interval: float | None, path: Path, context: Context, *, closed: bool = False
) -> list[tuple[PlacedTerrain, Polylines]]:
    """The lines that each terrain has, or with `interval` new ones, perhaps `closed`. Other lines count as left out."""
    found = []
    others = set(scene.find(Polylines))
    for terrain in placed_terrain(scene):
        own = [item for item in terrain.node.content if isinstance(item, Polylines)]
        others.difference_update(own)
        found += [(terrain, lines) for lines in ([_new_lines(terrain, interval, closed, path)] if interval else own)]
    if not any(len(lines.points) for _, lines in found):
        advice = "give a smaller `interval`" if interval else "give `interval`, or read the contours with `lines: true`"
        raise OutputError(f"needs terrain with contour lines; {advice}", path)
    context.warn_of_left_out({"shape of lines": len(others)}, path)
    return found


def map_place(terrain: PlacedTerrain) -> Place | None:
    """None once it no longer fits its map."""
    return None if terrain.is_resized_or_turned else terrain.place


def places_of(terrain: PlacedTerrain, lines: Polylines, place: Place | None) -> Floats:
    """(points, 2): on that place's map; or with none, metres east and north in the scene."""
    if place:
        return affine.apply(place.matrix @ np.linalg.inv(terrain.field.grid_to_ground), lines.points[:, ::2])
    return np.asarray(affine.apply(terrain.ground, lines.points[:, ::2]) * (1, -1))


def runs_of(terrain: PlacedTerrain, lines: Polylines, places: Floats) -> Iterator[tuple[float, Floats]]:
    """Each line's height in the scene, and its `places`. One that is not finite parts its line."""
    factor, offset = terrain.height_map
    is_on_the_map = np.append(np.isfinite(places).all(axis=1), False)  # The corners of a world map may not be.
    indices = np.where(is_on_the_map[lines.corners], lines.corners, -1)
    for run in np.split(indices, np.flatnonzero(indices < 0)):
        corners = run[run >= 0]
        if len(corners) > 1:
            yield _tidy(lines.points[corners[0], 1] * factor + offset, factor), places[corners]


def _new_lines(terrain: PlacedTerrain, interval: float, closed: bool, path: Path) -> Polylines:
    heights = terrain.heights
    # A line has a point wherever it crosses from one sample to the next.
    crossings = sum(np.nansum(np.abs(np.diff(heights, axis=axis)), dtype=float) for axis in (0, 1)) / interval
    low, high = np.divide([np.nanmin(heights), np.nanmax(heights)], interval, dtype=float)
    limits.GENERATED.check(int(min(crossings, 1e18)), path, "give a larger `interval`")
    limits.NODES.check(int(high - low), path, "give a larger `interval`")
    factor, offset = terrain.height_map
    levels = np.arange(np.ceil(low), np.floor(high) + 1) * interval
    return isolines(terrain.field, (levels - offset) / factor, closed=closed)


def _tidy(height: float, factor: float) -> float:
    """Lines have four decimals before they are scaled."""
    return round(float(height), 4 - int(np.ceil(np.log10(factor)))) + 0.0
