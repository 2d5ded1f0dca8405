"""Writes terrain's contour lines as GeoJSON."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from scenec import limits
from scenec.errors import OutputError
from scenec.geo import crs
from scenec.scene import Polylines, Scene
from scenec.spatial import affine
from scenec.spatial.rotation import Floats
from scenec.stages import Context
from scenec.terrain import PlacedTerrain, isolines, placed_terrain

_DECIMALS = 8


def write_geojson(scene: Scene, path: Path, interval: float | None, context: Context) -> None:
    """Writes the lines that each terrain has, or with `interval` new ones, at their heights in the scene."""
    features: list[dict[str, Any]] = []
    planes: set[str | None] = set()
    others = set(scene.find(Polylines))
    for terrain in placed_terrain(scene):
        own = [item for item in terrain.node.content if isinstance(item, Polylines)]
        others.difference_update(own)
        found = [_new_lines(terrain, interval, path)] if interval else own
        features += [feature for lines in found for feature in _features(terrain, lines)]
        if found:
            planes.add(_plane(terrain))
        if found and terrain.is_on_earth and terrain.is_resized_or_turned:
            context.warn("has the scene's coordinates and not the map's, since the terrain was resized or turned", path)
        elif found and not terrain.is_on_earth:
            context.warn("the terrain has no place on Earth, so the lines are in its own coordinates", path)
    if not features:
        advice = "give `interval`, or read the contours with `lines: true`"
        raise OutputError(f"needs terrain with contour lines; {advice}", path)
    collection: dict[str, Any] = {"type": "FeatureCollection"}
    if len(planes) == 1 and (plane := planes.pop()):  # Without this older member, readers take them for degrees.
        collection["crs"] = {"type": "name", "properties": {"name": plane}}
    with context.create(path) as stream:
        stream.write(orjson.dumps(collection | {"features": features}, option=orjson.OPT_SERIALIZE_NUMPY))
    context.warn_of_left_out({"shape of lines": len(others)}, path)


def _plane(terrain: PlacedTerrain) -> str | None:
    """The system of its lines, unless they are in longitude and latitude."""
    place = None if terrain.is_resized_or_turned else terrain.place
    if place and terrain.is_on_earth:
        return None
    return (place and place.crs) or crs.plane_in("m")


def _new_lines(terrain: PlacedTerrain, interval: float, path: Path) -> Polylines:
    heights = terrain.heights
    # A line has a point wherever it crosses from one sample to the next.
    crossings = sum(np.nansum(np.abs(np.diff(heights, axis=axis)), dtype=float) for axis in (0, 1)) / interval
    low, high = np.divide([np.nanmin(heights), np.nanmax(heights)], interval, dtype=float)
    limits.GENERATED.check(int(min(crossings, 1e18)), path, "give a larger `interval`")
    limits.NODES.check(int(high - low), path, "give a larger `interval`")
    factor, offset = terrain.height_map
    return isolines(terrain.field, (np.arange(np.ceil(low), np.floor(high) + 1) * interval - offset) / factor)


def _features(terrain: PlacedTerrain, lines: Polylines) -> Iterator[dict[str, Any]]:
    place = None if terrain.is_resized_or_turned else terrain.place
    is_in_degrees = place is not None and terrain.is_on_earth
    if place:
        places = affine.apply(place.matrix @ np.linalg.inv(terrain.field.grid_to_ground), lines.points[:, ::2])
        places = crs.in_degrees(places, place.crs) if is_in_degrees else places
    else:
        places = affine.apply(terrain.ground, lines.points[:, ::2]) * (1, -1)
    factor, offset = terrain.height_map
    is_on_the_map = np.append(np.isfinite(places).all(axis=1), False)  # The corners of a world map may not be.
    indices = np.where(is_on_the_map[lines.corners], lines.corners, -1)
    for run in np.split(indices, np.flatnonzero(indices < 0)):
        corners = run[run >= 0]
        if len(corners) > 1:
            parts = _cut_at_the_antimeridian(places[corners]) if is_in_degrees else [places[corners]]
            parts = [np.ascontiguousarray(part.round(_DECIMALS)) for part in parts]
            parts = [part for part in parts if np.ptp(part, axis=0).any()] or parts[
                :1
            ]  # It may just touch 180 degrees.
            geometry: dict[str, Any] = {"type": "LineString", "coordinates": parts[0]}
            if len(parts) > 1:
                geometry = {"type": "MultiLineString", "coordinates": parts}
            height = _tidy(lines.points[corners[0], 1] * factor + offset, factor)
            yield {"type": "Feature", "properties": {"height": height}, "geometry": geometry}


def _tidy(height: float, factor: float) -> float:
    """Lines have four decimals before they are scaled."""
    return round(float(height), 4 - int(np.ceil(np.log10(factor)))) + 0.0


def _cut_at_the_antimeridian(line: Floats) -> list[Floats]:
    """Its parts, each with longitudes from -180 to 180 (RFC 7946, 3.1.9)."""
    line = np.column_stack([np.unwrap(line[:, 0], period=360), line[:, 1]])
    turns = np.floor((line[:, 0] + 180) / 360)
    starts = np.flatnonzero(np.diff(turns)) + 1
    before, after = line[starts - 1], line[starts]
    meridians = 360 * np.maximum(turns[starts - 1], turns[starts]) - 180
    shares = (meridians - before[:, 0]) / (after[:, 0] - before[:, 0])
    cuts = np.column_stack([meridians, before[:, 1] + shares * (after[:, 1] - before[:, 1])])
    return [
        np.concatenate([cuts[max(number - 1, 0) : number], part, cuts[number : number + 1]]) - (360 * turn, 0)
        for number, (part, turn) in enumerate(zip(np.split(line, starts), turns[[0, *starts]], strict=True))
    ]
