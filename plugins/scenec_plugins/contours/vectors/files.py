"""Lines with heights, from GeoJSON and Shapefiles."""

import struct
import warnings
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson

from scenec import limits
from scenec.errors import InputError, quoted, suggestion
from scenec.geo import crs
from scenec.geo.units import words_of
from scenec.spatial.rotation import Floats
from scenec.stages import Context
from scenec.text import read_text, readable

_HEIGHTS = ("height", "elevation", "elev", "ele", "contour", "contourele", "altitude", "alt", "level", "z")
_DEPTHS = ("depth", "valdco")
_UNIT_WORDS = {"m", "ft", "feet", "meters", "metres"}


class Lines(NamedTuple):
    """A file's lines, with their heights as it gives them."""

    points: list[Floats]
    heights: list[float]
    crs: str | None
    labels: list[str]
    """For each, the name of the attribute that gave its height."""


def read_lines(path: Path, attribute: str | None, context: Context) -> Lines:
    """The lines of a GeoJSON file or a Shapefile. With no `attribute`, heights are looked for under the usual names."""
    limits.BYTES.check(path.stat().st_size, path)
    features, system = _shapefile(path, context) if path.suffix.lower() == ".shp" else _geojson(path)
    lines = Lines([], [], system, [])
    others = 0
    for number, feature in enumerate(features, 1):
        try:
            geometry = feature.get("geometry") or {}
            kind = geometry.get("type")
            if kind not in ("LineString", "MultiLineString"):
                others += 1
                continue
            for part in geometry["coordinates"] if kind == "MultiLineString" else [geometry["coordinates"]]:
                points = np.array(part, float)
                if points.ndim != 2 or points.shape[1] < 2:
                    raise ValueError("a line must be a list of points, each with x and y")
                label, height = _height(feature.get("properties") or {}, attribute, points)
                if not ((np.abs(points[:, :2]) < 1e9).all() and abs(height) < 1e9):
                    raise ValueError("its points or its height are not finite, or are too large")
                lines.points.append(points[:, :2])
                lines.heights.append(height)
                lines.labels.append(label)
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise InputError(f"in feature {number}, {str(error)[:200]}", path) from None
    if len(set(lines.heights)) < 2:
        raise InputError("needs lines at two heights or more", path)
    if others:
        context.warn(f"{others:,} features are no lines, and are not used", path)
    return lines


def _height(properties: dict[str, Any], attribute: str | None, points: Floats) -> tuple[str, float]:
    """And the name that it goes by."""
    given = tuple(name for name, value in properties.items() if value is not None)
    if name := _height_attribute(given, attribute):
        return name, float(properties[name])
    if attribute:
        raise ValueError(f"there is no {quoted(attribute)}; {suggestion(attribute, properties)}")
    if points.shape[1] < 3:
        raise ValueError(f"no height is found; give its `attribute`, one of {quoted(list(properties))}")
    return "", float(points[0, 2])


@lru_cache(maxsize=16)
def _height_attribute(names: tuple[str, ...], wanted: str | None) -> str | None:
    """A usual name may have its unit after it, as in ELEV_FT."""
    if wanted:
        return next((name for name in names if name.lower() == wanted.lower()), None)
    plain = {"".join(word for word in words_of(name) if word not in _UNIT_WORDS): name for name in reversed(names)}
    return next((plain[usual] for usual in (*_HEIGHTS, *_DEPTHS) if usual in plain), None)


def _geojson(path: Path) -> tuple[list[Any], str | None]:
    try:
        document = orjson.loads(readable(read_text(path)))
        name = (document.get("crs") or {}).get("properties", {}).get("name")  # before RFC 7946
        return list(document["features"]), crs.to_wkt(name or "EPSG:4326")
    except orjson.JSONDecodeError as error:
        raise InputError(f"is not valid JSON: {error.msg}", path, error.lineno, error.colno) from None
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise InputError(f"is no FeatureCollection of GeoJSON ({str(error)[:200]})", path) from None


def _shapefile(path: Path, context: Context) -> tuple[list[Any], str | None]:
    import shapefile

    from scenec.geo.raster import read_prj

    table, projection = (context.find_file(path.with_suffix(suffix).name, path) for suffix in (".dbf", ".prj"))
    if not table:
        raise InputError("has no .dbf beside it, which would hold its heights", path)
    try:
        with path.open("rb") as shapes, table.open("rb") as records, warnings.catch_warnings(action="ignore"):
            reader = shapefile.Reader(shp=shapes, dbf=records, encodingErrors="replace")
            features = list(filter(None, (_feature(shape, reader.record(shape.oid)) for shape in reader.iterShapes())))
    except (shapefile.ShapefileException, struct.error, ValueError, LookupError, OverflowError) as error:
        raise InputError(f"is damaged or cut short ({str(error)[:120]})", path) from error
    return features, read_prj(projection, context)[0] if projection else None


def _feature(shape: Any, record: Any) -> dict[str, Any] | None:
    """None if it is deleted. pyshp's own pairing then goes out of step, and its GeoJSON has no third coordinate."""
    if record is None:
        return None
    geometry = shape.__geo_interface__ if shape.points else None
    if len(heights := getattr(shape, "z", ())) and len(shape.parts):
        parts = np.split(np.column_stack([np.array(shape.points)[:, :2], heights]), list(shape.parts)[1:])
        geometry = {"type": "MultiLineString", "coordinates": [part.tolist() for part in parts]}
    return {"type": "Feature", "properties": record.as_dict(), "geometry": geometry}
