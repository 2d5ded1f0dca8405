"""Groups the contour lines of several terrains by height, in one coordinate system."""

from collections import defaultdict
from pathlib import Path

from scenec.arrays import Floats
from scenec.geo import crs
from scenec.scene import Polylines
from scenec.stages import Context
from scenec.terrain import PlacedTerrain
from scenec_plugins.drawings.collecting import (
    RESIZED_WARNING,
    split_lines,
    valid_georeference,
    vertex_positions,
)

LinesByHeight = dict[float, list[Floats]]
TerrainLines = list[tuple[PlacedTerrain, Polylines]]


def in_scene_coordinates(contours: TerrainLines) -> LinesByHeight:
    """Returns the contour lines grouped by height, in metres east and north in the scene."""
    return _by_height(contours, [vertex_positions(terrain, lines, None) for terrain, lines in contours])


def in_map_coordinates(contours: TerrainLines, path: Path, context: Context) -> tuple[LinesByHeight, str | None]:
    """Returns the contour lines grouped by height, in the first terrain's coordinate system, and that system.

    If any terrain has no georeference, all the lines are in scene coordinates in metres, and the system is None.
    """
    georeferences = [place for terrain, _ in contours if (place := valid_georeference(terrain))]
    if len(georeferences) < len(contours):
        if any(terrain.is_on_earth for terrain, _ in contours):
            context.warn(RESIZED_WARNING, path)
        return in_scene_coordinates(contours), None
    system = georeferences[0].crs
    pairs = zip(contours, georeferences, strict=True)
    on_one_map = [crs.convert(vertex_positions(*item, place), place.crs, system) for item, place in pairs]
    return _by_height(contours, on_one_map), system


def _by_height(contours: TerrainLines, positions: list[Floats]) -> LinesByHeight:
    levels = defaultdict(list)
    for (terrain, lines), points in zip(contours, positions, strict=True):
        for height, run in split_lines(terrain, lines, points):
            levels[height].append(run)
    return dict(sorted(levels.items()))
