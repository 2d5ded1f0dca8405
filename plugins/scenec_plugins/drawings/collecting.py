"""Collects or generates the contour lines of a scene for the exporters."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from scenec import limits
from scenec.arrays import Floats
from scenec.errors import OutputError
from scenec.scene import Place, Polylines, Scene
from scenec.spatial import affine
from scenec.stages import Context
from scenec.terrain import PlacedTerrain, isolines, placed_terrain

RESIZED_WARNING = (
    "the lines are written in scene coordinates, not map coordinates, because the terrain was resized or rotated"
)


def contours_of(
    scene: Scene, interval: float | None, path: Path, context: Context, *, closed: bool = False
) -> list[tuple[PlacedTerrain, Polylines]]:
    """Returns each terrain with its existing contour lines, or with new ones if `interval` is given.

    New lines are closed if `closed` is set. Lines that belong to no terrain are reported as omitted from the output.
    """
    found = []
    others = set(scene.find(Polylines))
    for terrain in placed_terrain(scene):
        existing = [item for item in terrain.node.content if isinstance(item, Polylines)]
        others.difference_update(existing)
        found += [
            (terrain, lines) for lines in ([_new_lines(terrain, interval, closed, path)] if interval else existing)
        ]
    if not any(len(lines.points) for _, lines in found):
        advice = "give a smaller `interval`" if interval else "give `interval`, or read the contours with `lines: true`"
        raise OutputError(f"the scene has no terrain with contour lines; {advice}", path)
    context.warn_of_left_out({"line set": len(others)}, path)
    return found


def valid_georeference(terrain: PlacedTerrain) -> Place | None:
    """Returns a terrain's georeference, or None if the terrain was resized or rotated and no longer matches it."""
    return None if terrain.is_scaled_or_rotated else terrain.place


def vertex_positions(terrain: PlacedTerrain, lines: Polylines, place: Place | None) -> Floats:
    """Returns the horizontal positions of the vertices of a terrain's contour lines, with the shape (vertices, 2).

    They are in the map coordinates of `place`, or in metres east and north in the scene if `place` is None.
    """
    if place:
        return affine.apply(place.matrix @ np.linalg.inv(terrain.field.grid_to_ground), lines.points[:, ::2])
    return np.asarray(affine.apply(terrain.ground, lines.points[:, ::2]) * (1, -1))


def split_lines(terrain: PlacedTerrain, lines: Polylines, positions: Floats) -> Iterator[tuple[float, Floats]]:
    """Yields the height and the positions of each contour line. A line is split at any position that is not finite."""
    factor, offset = terrain.height_map
    # The corners of a world map may lie outside its projection.
    is_on_the_map = np.append(np.isfinite(positions).all(axis=1), False)
    indices = np.where(is_on_the_map[lines.corners], lines.corners, -1)
    for run in np.split(indices, np.flatnonzero(indices < 0)):
        point_indices = run[run >= 0]
        if len(point_indices) > 1:
            yield _rounded_height(lines.points[point_indices[0], 1] * factor + offset, factor), positions[point_indices]


def _new_lines(terrain: PlacedTerrain, interval: float, closed: bool, path: Path) -> Polylines:
    heights = terrain.heights
    # A line has a vertex wherever it passes between two adjacent samples.
    crossings = sum(np.nansum(np.abs(np.diff(heights, axis=axis)), dtype=float) for axis in (0, 1)) / interval
    low, high = np.divide([np.nanmin(heights), np.nanmax(heights)], interval, dtype=float)
    limits.GENERATED.check(int(min(crossings, 1e18)), path, "give a larger `interval`")
    limits.NODES.check(int(high - low), path, "give a larger `interval`")
    factor, offset = terrain.height_map
    levels = np.arange(np.ceil(low), np.floor(high) + 1) * interval
    return isolines(terrain.field, (levels - offset) / factor, closed=closed)


def _rounded_height(height: float, factor: float) -> float:
    """Rounds a contour's height to the equivalent of four decimal places before it was multiplied by `factor`."""
    return round(float(height), 4 - int(np.ceil(np.log10(factor)))) + 0.0
