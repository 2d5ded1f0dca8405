"""Reads the coordinates along a map's edges: numbered axes, a graticule, or a sheet's corner coordinates."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from scenec.arrays import Floats
from scenec.geo import crs
from scenec.scene import Place
from scenec.terrain import ground_steps
from scenec.units import METRES, UnitName
from scenec_plugins.contours.boxes import Text
from scenec_plugins.contours.text.notes import UNIT, parse_unit
from scenec_plugins.contours.text.numbers import Number
from scenec_plugins.contours.text.ticks import Ticks, find_ticks, fitted_line, scaled_values

_DEGREES = re.compile(
    r"(?<![\d.])(-)?(\d{1,3}(?:[.,]\d+)?) ?"
    r"(?:° ?(?:([0-5]?\d(?:\.\d+)?)' ?(?:([0-5]\d(?:\.\d+)?)(?:\"|''))?)?|(?=[NSEW]\b))"
    r" ?([NSEWO]\b)?(?![\dCF])"
)
_DEGREE_TITLES = (re.compile(r"(?i)\blat(?:itude?)?\b"), re.compile(r"(?i)\blong?(?:itude?)?\b"))
_OTHER_QUANTITY = re.compile(r"(?i)elev|height|altit|depth|10|thousand")  # This also matches a multiple of the unit.
_GRID_COORDINATES = 1e5  # Numbers this large with no unit are the eastings and northings of a grid in metres.
_METRES_PER_DEGREE = 111_130  # The length of a degree of latitude, to within 0.6% anywhere.
_MIN_SPAN = 0.3  # A fraction of the map's side.
_MAX_STRETCH = 4

_Unit = UnitName | Literal["degree"]


class Coordinates(NamedTuple):
    """Stores the scale and the georeference that were read from the coordinates along a map's edges."""

    pixel_size: tuple[float, float]
    """The width and the height of a pixel on the ground, in metres."""
    place: Place | None
    """The georeference of the image's pixels. It is known only if both axes were read."""


class _Axis(NamedTuple):
    ends: Floats
    """The coordinate at the map's two edges: top and bottom, or left and right."""
    unit: _Unit | None


def read_coordinates(
    texts: Sequence[Text], rows: Sequence[Ticks], corners: Floats, grid_unit: UnitName | None
) -> Coordinates | None:
    """Reads the coordinates along the edges of a map, and returns its scale and georeference if they can be found.

    `corners` contains the pixels of the map's top left, bottom left, bottom right and top right corners. `grid_unit` is
    assumed for large coordinates that state no unit.
    """
    degrees = [number for text in texts for number in _degrees_in(text)]
    rows = [ticks for ticks in rows if ticks.is_linear and len(ticks.numbers) > 2]
    size = _size_from_latitudes(degrees)
    if size and _is_slanted(degrees):  # No affine georeference fits a conic projection.
        return Coordinates((size, size), None)
    north, east = (
        _degree_axis(degrees, axis, corners) or _numbered_axis(rows, texts, axis, corners, grid_unit) for axis in (0, 1)
    )
    if north and east and (unit := north.unit or east.unit) and {north.unit, east.unit} <= {unit, None}:
        # An axis that states no unit is assumed to have the other axis's unit only if that makes the pixels square.
        stretch = _MAX_STRETCH if north.unit == east.unit or unit == "degree" else 1.05
        coordinates = _georeference(north, east, unit, corners)
        if coordinates and max(coordinates.pixel_size) < stretch * min(coordinates.pixel_size):
            return coordinates
        return None
    sides = np.hypot(*(corners[[1, 3]] - corners[0]).T)
    # A plot may be stretched, but one that shows latitudes or grid coordinates is a map, and its pixels are square.
    for map_axis, side in zip((north, east), sides, strict=True):
        if map_axis and map_axis.unit == "degree":
            size = float(np.ptp(map_axis.ends)) * _METRES_PER_DEGREE / side if map_axis is north else size
        elif map_axis and map_axis.unit and map_axis.unit != "degree" and abs(map_axis.ends).min() >= _GRID_COORDINATES:
            size = float(np.ptp(map_axis.ends)) * METRES[map_axis.unit] / side
    return Coordinates((size, size), None) if size else None


def _georeference(north: _Axis, east: _Axis, unit: _Unit, corners: Floats) -> Coordinates | None:
    if unit == "degree" and abs(north.ends).max() > 90.5:
        return None
    on_map = np.column_stack([east.ends[[0, 0, 1, 1]], north.ends[[0, 1, 1, 0]]])
    fit = np.linalg.lstsq(np.column_stack([corners[:, ::-1], np.ones(4)]), on_map)[0].T
    fit[:, :2][abs(fit[:, :2]) < 0.002 * abs(fit[:, :2]).max(axis=1, keepdims=True)] = 0
    fit[:, 2] = on_map.mean(axis=0) - fit[:, :2] @ corners.mean(axis=0)[::-1]
    place = Place(np.vstack([fit, (0, 0, 1)]), crs.to_wkt("EPSG:4326") if unit == "degree" else crs.plane_in(unit))
    across, down = np.linalg.norm(ground_steps(place, *corners.mean(axis=0)[::-1]), axis=0).tolist()
    # Axes that run backward are offsets within a plot, and not the coordinates of a map.
    return Coordinates((across, down), place if fit[0, 0] > 0 > fit[1, 1] else None)


def _degrees_in(text: Text) -> Iterator[Number]:
    """Yields each latitude or longitude in a text.

    The `unit` of each is the letter of its hemisphere, followed by an apostrophe if the angle has minutes.
    """
    for match in _DEGREES.finditer(text.string):
        minus, whole, minutes, seconds, letter = match.groups("")
        value = float(whole.replace(",", ".")) + float(minutes or 0) / 60 + float(seconds or 0) / 3600
        part = text.part(*match.span())
        if value <= 360 and part.confidence > 0.7:
            sign = -1 if minus or letter in ("S", "W", "O") else 1
            yield Number({sign * value: part.confidence}, part.box, letter + "'" * bool(minutes))


def _degree_axis(degrees: Sequence[Number], axis: int, corners: Floats) -> _Axis | None:
    suitable = [number for number in degrees if not set(number.unit) & set("NS" if axis else "EWO")]
    for ticks in find_ticks(suitable):
        if ticks.axis != axis or not ticks.is_linear or (ends := _map_edges(ticks, corners)) is None:
            continue
        positions = ticks.positions
        at_corners = abs(positions[[0, -1]] - ends) < [2 * ticks.numbers[end].box.length for end in (0, -1)]
        if len(positions) == 2 and at_corners.all() and all("'" in number.unit for number in ticks.numbers):
            positions = ends  # A sheet prints the coordinates of its corners beside them.
        values = fitted_line(positions, ticks.values, ends)
        if not any(set(number.unit) & set("NSEWO") for number in ticks.numbers) and (ticks.values > 0).all():
            values *= np.sign(values[1] - values[0]) * (1 if axis else -1)  # The direction shows the hemisphere.
        return _Axis(values, "degree")
    return None


def _numbered_axis(
    rows: Sequence[Ticks], texts: Sequence[Text], axis: int, corners: Floats, grid_unit: UnitName | None
) -> _Axis | None:
    for ticks in rows:
        if ticks.axis != axis or (ends := _map_edges(ticks, corners)) is None:
            continue
        values = scaled_values(ticks, ends, texts)
        title = _title(ticks, ends, texts)
        if values is None or _OTHER_QUANTITY.search(title):
            return None
        named = re.search(UNIT, title, re.IGNORECASE)
        units = {number.unit for number in ticks.numbers}
        unit: _Unit | None = parse_unit(named[0] if named else units.pop() if len(units) == 1 else "")
        if _DEGREE_TITLES[axis].search(title) and not unit and abs(values).max() <= 360:
            unit = "degree"
        elif abs(values).min() >= _GRID_COORDINATES:
            unit = unit or grid_unit
        return _Axis(fitted_line(ticks.positions, values, ends), unit)
    return None


def _map_edges(ticks: Ticks, corners: Floats) -> Floats | None:
    """Returns the pixel coordinates at which the map begins and ends along a numbered axis.

    Returns None unless the axis labels lie beside the map.
    """
    across = corners[:, 1 - ticks.axis]
    low, high = ticks.span
    gap = max(across.min() - high, low - across.max())
    sides = corners[[[0, 3], [1, 2]] if ticks.axis else [[0, 1], [3, 2]]]
    ends = sides[int(low > across.mean()), :, ticks.axis]
    is_beside = -2 * ticks.height - 0.02 * np.ptp(across) < gap < 4 * ticks.height + 0.25 * np.ptp(across)
    overlap = min(ticks.positions[-1], ends[1]) - max(ticks.positions[0], ends[0])
    return ends if is_beside and overlap > _MIN_SPAN * np.ptp(ends) else None


def _title(ticks: Ticks, ends: Floats, texts: Sequence[Text]) -> str:
    """Returns the title of an axis, which is the text that runs along the axis near its middle."""
    low, high = ticks.span
    return " ".join(
        text.string
        for text in texts
        if abs(text.box.direction[ticks.axis]) > 0.9
        and abs(text.box.centre[ticks.axis] - ends.mean()) < 0.3 * np.ptp(ends)
        and 0 < max(low - text.box.centre[1 - ticks.axis], text.box.centre[1 - ticks.axis] - high) < 4 * ticks.height
    )


def _latitudes(degrees: Sequence[Number]) -> list[Number]:
    return sorted((number for number in degrees if set(number.unit) & set("NS")), key=lambda number: number.value)


def _is_slanted(degrees: Sequence[Number]) -> bool:
    boxes = [number.box for number in _latitudes(degrees)]
    return bool(abs(boxes[-1].centre[1] - boxes[0].centre[1]) > max(box.length for box in boxes))


def _size_from_latitudes(degrees: Sequence[Number]) -> float | None:
    """Returns the pixel size in metres from evenly spaced latitude labels, or None if there are no such labels."""
    latitudes = _latitudes(degrees)
    if len(latitudes) < 3 or len({number.value for number in latitudes}) < len(latitudes):
        return None
    distances = np.hypot(*np.diff([number.box.centre for number in latitudes], axis=0).T)
    sizes = np.diff([number.value for number in latitudes]) * _METRES_PER_DEGREE / distances
    return float(np.average(sizes, weights=distances)) if sizes.max() < 1.2 * sizes.min() else None
