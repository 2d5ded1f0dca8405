"""Reads lines and their heights from a vector file."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from scenec.arrays import Floats
from scenec.errors import InputError, quoted, suggestion
from scenec.geo.features import errors_in_feature, parts_of, read_layer
from scenec.stages import Context
from scenec.units import UnitName, unit_named, words_of
from scenec_plugins.contour_lines.parts import Part, symbols_as_points, without_2d_lines, without_flat_layers
from scenec_plugins.contour_lines.surveys import find_breaklines, point_triangles, preferred_source, surveyed_points

_HEIGHTS = (
    *("height", "elevation", "elev", "ele", "contour", "contourele", "contourelevation"),
    *("altitude", "alt", "level", "z"),
)
_DEPTHS = ("depth", "valdco")
_UNIT_WORDS = {"m", "ft", "feet", "meters", "metres"}
_UNIT_ATTRIBUTE = re.compile(r"(?:contour|elev|elevation|height|depth|vert|z)?_?(?:uni|units?|uom)", re.IGNORECASE)
_USGS_UNITS = {"1": "ft", "2": "m"}  # The codes of the USGS attribute ContourUnits.
_MAX_SLOPE = 0.02  # The greatest range of Z along a level line, as a fraction of the whole file's range.


class FileContours(NamedTuple):
    """Stores the contour lines of a vector file, with their heights in the file's unit.

    A spot height is stored as a line with one point.
    """

    points: list[Floats]
    heights: list[float]
    crs: str | None
    labels: list[str]
    """For each line, the name of its height attribute, followed by the unit if another attribute gives one."""
    unit: UnitName | None
    """The unit of the heights, if the `.prj` file names one separately from its coordinate system."""
    is_drawing: bool
    """Whether the file is a CAD drawing, which has one unit on all three axes."""
    triangles: Floats | None = None
    """The (n, 3, 3) triangles of a survey. If there are any, they describe the ground, and there are no lines."""


def read_lines(path: Path, attribute: str | None, layer: str | None, context: Context) -> FileContours:
    """Reads the contour lines and the spot heights of a vector file.

    Without `attribute`, heights are taken from an attribute with a common name, or else from the Z coordinate.
    """
    features, system, unit, faces, is_drawing = read_layer(path, layer, context)
    parts = []
    for number, feature in enumerate(features, 1):
        with errors_in_feature(number, path):
            properties = dict(feature.get("properties") or {})
            parts += [Part(number, *found, properties) for found in _geometries(feature.get("geometry") or {})]
    if is_drawing:
        parts = without_2d_lines(without_flat_layers(parts) if layer is None else parts)
        parts = symbols_as_points(parts)
    line_parts = [part for part in parts if part.kind == "LineString"]
    z_range = _z_range(line_parts)
    ignored = frozenset() if attribute else _ignored_attributes(line_parts, z_range)
    lines = FileContours([], [], system, [], unit, is_drawing)
    used = {}
    names = set()
    contours = []
    # Polygons and points count only if their heights have the same source as the lines', since buildings have one too.
    for part in line_parts + [part for part in parts if part.kind != "LineString"]:
        with errors_in_feature(part.feature, path):
            name, height = _height(part, attribute, ignored, z_range)
            if part.kind == "LineString":
                names.add(name)
            if height is None or name not in names:
                continue
            if not ((np.abs(part.points[:, :2]) < 1e9).all() and abs(height) < 1e9):
                raise ValueError("a coordinate or the height is not finite, or is too large")
        used[part.feature] = part.feature_count
        contours += [(part, height)] if len(part.points) > 1 else []
        lines.points.append(part.points[:, :2])
        lines.heights.append(height)
        lines.labels.append(name if unit_named(name) else f"{name} {_stated_unit(part.properties)}")
    has_levels = len({height for _, height in contours}) > 1
    if is_drawing:
        level_parts = [part for part, _ in contours if has_levels]
        if (triangles := _survey(faces, parts, level_parts, len(features), path, context)) is not None:
            return FileContours([], [], system, [""], unit, is_drawing, triangles)
    if not has_levels:
        attributes = list(line_parts[0].properties) if line_parts and not (attribute or is_drawing) else []
        advice = (
            f"; if an attribute contains the heights, name it with `attribute`: {quoted(attributes)}"
            if attributes
            else ""
        )
        advice = ", or a survey of 3D faces or of points with heights" if is_drawing else advice
        raise InputError(f"the file needs contour lines at two or more heights{advice}", path)
    if others := len(features) - sum(used.values()):
        context.warn(f"{others:,} features are neither level lines nor spot heights, and are not used", path)
    return lines


def _survey(
    faces: Floats | None, parts: list[Part], contours: list[Part], feature_count: int, path: Path, context: Context
) -> Floats | None:
    """Returns (n, 3, 3) ground triangles from a CAD drawing's faces or points, or None if its contours are better."""
    points = surveyed_points(parts)
    breaklines = find_breaklines(parts, points)
    # A short piece of a breakline is nearly level, but is not a contour.
    sloping = {part.feature for part in breaklines if np.ptp(part.points[:, 2])}
    source = preferred_source(faces, [part.points for part in contours if part.feature not in sloping], points)
    if faces is not None and source != "3D faces":
        context.warn(f"{len(faces):,} 3D faces are not used; if they are the ground, give their `layer`", path)
    if source == "contours":
        return None
    used = [*breaklines, *(part for part in parts if part.kind == "Point")] if source == "points" else []
    if others := feature_count - sum(part.feature_count for part in used):
        advice = "to use those, give their `layer`"
        context.warn(f"the terrain is made from {source}, and not from {others:,} other features; {advice}", path)
    return point_triangles(points, breaklines, path) if source == "points" else faces


def _geometries(geometry: dict[str, Any]) -> Iterator[tuple[str, Floats]]:
    """Yields the geometry type and the points of each line, point and polygon without holes.

    A polygon with holes is skipped, because it is a band between two levels.
    """
    return ((kind, runs[0]) for kind, runs in parts_of(geometry) if len(runs) == 1)


def _z_range(line_parts: list[Part]) -> float:
    """Returns the range of the lines' Z coordinates."""
    levels = np.concatenate([np.empty(0), *(part.points[:, 2:3].ravel() for part in line_parts)])
    levels = levels[np.abs(levels) < 1e9]
    return float(np.ptp(levels)) if len(levels) else 0


def _ignored_attributes(line_parts: list[Part], z_range: float) -> frozenset[str]:
    """Returns the feature attributes to skip when looking for heights, unless nothing else could give the heights.

    These are the attributes that are the same for every line. If the Z coordinates vary they include `Level`, which is
    the name for a layer in CAD.
    """
    first = line_parts[0].properties if line_parts else {}
    constant = {name for name, value in first.items() if all(part.properties.get(name) == value for part in line_parts)}
    has_another = z_range or _height_attribute(tuple(name for name in first if name not in constant), None)
    layers = {name for name in first if z_range and name.lower() == "level"}
    return frozenset(constant | layers if has_another else ())


def _height(part: Part, attribute: str | None, ignored: frozenset[str], z_range: float) -> tuple[str, float | None]:
    """Returns the name of the attribute that gives a geometry's height, or "" for Z, and the height itself.

    The height is None if the attribute is empty, or if the line is not level.
    """
    properties = part.properties
    names = tuple(name for name in properties if name not in ignored)
    if found := _height_attribute(tuple(name for name in names if properties[name] not in (None, "")), attribute):
        return found, float(properties[found])
    if not attribute and part.points.shape[1] > 2:
        levels = part.points[:, 2]
        is_sloping = levels.max() > levels.min() + _MAX_SLOPE * z_range
        return "", None if is_sloping else float(np.median(levels))
    if empty := _height_attribute(names, attribute):
        return empty, None
    if part.kind != "LineString":
        return "", None
    if attribute:
        raise ValueError(f"there is no attribute {quoted(attribute)}; {suggestion(attribute, properties)}")
    raise ValueError(f"no height was found; set `attribute` to one of {quoted(list(properties))}")


@lru_cache(maxsize=16)
def _height_attribute(names: tuple[str, ...], wanted: str | None) -> str | None:
    """Returns the attribute name that matches `wanted`, or by default the first common name for a height.

    A common name may be followed by a unit, as in ELEV_FT.
    """
    if wanted:
        return next((name for name in names if name.lower() == wanted.lower()), None)
    plain = {"".join(word for word in words_of(name) if word not in _UNIT_WORDS): name for name in reversed(names)}
    return next((plain[usual] for usual in (*_HEIGHTS, *_DEPTHS) if usual in plain), None)


def _stated_unit(properties: dict[str, Any]) -> str:
    """Returns the unit of the heights if a separate attribute gives it, and otherwise an empty string."""
    name = next(filter(_UNIT_ATTRIBUTE.fullmatch, properties), "")
    text = str(properties.get(name, ""))
    if name.lower().startswith("contour"):
        text = _USGS_UNITS.get(text.removesuffix(".0"), text)
    return unit_named(text) or ""
