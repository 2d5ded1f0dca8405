"""Writes terrain's contour lines as GeoJSON."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from scenec import limits
from scenec.errors import OutputError
from scenec.geo import crs
from scenec.geo.isolines import isolines
from scenec.scene import HeightField, Polylines, Scene
from scenec.spatial import affine
from scenec.stages import Context


def write_geojson(scene: Scene, path: Path, interval: float | None, context: Context) -> None:
    features: list[dict[str, Any]] = []
    for node in scene.nodes():
        for field in (item for item in node.content if isinstance(item, HeightField)):
            found = [item for item in node.content if isinstance(item, Polylines)]
            if interval:
                low, high = np.divide(field.height_range, interval)
                limits.NODES.check(int(high - low), path, "give a larger `interval`")
                found = [isolines(field, np.arange(np.ceil(low), np.floor(high) + 1) * interval)]
            features += [feature for lines in found for feature in _features(field, lines)]
            if found and not (field.place and crs.is_on_earth(field.place.crs)):
                context.warn("the terrain has no place on Earth, so the lines are in its own coordinates", path)
    if not features:
        raise OutputError(
            "needs terrain with contour lines; give `interval`, or read the contours with `lines: true`", path
        )
    with context.create(path) as stream:
        stream.write(
            orjson.dumps({"type": "FeatureCollection", "features": features}, option=orjson.OPT_SERIALIZE_NUMPY)
        )


def _features(field: HeightField, lines: Polylines) -> Iterator[dict[str, Any]]:
    places = lines.points[:, ::2] * (1, -1)
    if place := field.place:
        places = affine.apply(place.matrix @ np.linalg.inv(field.grid_to_ground), lines.points[:, ::2])
        places = crs.in_degrees(places, place.crs) if crs.is_on_earth(place.crs) else places
    for run in np.split(lines.corners, np.flatnonzero(lines.corners < 0)):
        if len(corners := run[run >= 0]) > 1:
            geometry = {"type": "LineString", "coordinates": np.ascontiguousarray(places[corners].round(8))}
            yield {
                "type": "Feature",
                "properties": {"height": float(lines.points[corners[0], 1])},
                "geometry": geometry,
            }
