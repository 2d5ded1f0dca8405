"""Operations on coordinate reference systems (CRS), which scenec passes around as WKT.

A CRS of None stands for a local plane in metres.
"""

import math
import re
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pyproj import CRS, Transformer
from pyproj.exceptions import ProjError

from scenec.arrays import Floats
from scenec.errors import InputError, quoted
from scenec.units import METRES, UnitName

# Survey grids such as UTM have a scale error below this fraction, and their users expect a 30 m cell to stay 30 m.
_SCALE_TOLERANCE = 1e-3
_EARTH_RADIUS = 6378137
_FALSE_ORIGIN = ("false_easting", "false_northing")
_MAX_FALSE_ORIGIN = 7e7  # metres, allowing for a zone number as a prefix


_FILE_REFERENCE = re.compile(
    r"""init\s*=\s*(?!\s|(?:epsg|esri|ignf):)|(?:grids|file|model)\s*=\s*\S*[/\\]|PARAMETERFILE\[[^\]]*[/\\]""",
    re.IGNORECASE,
)
_COMPASS = {"east": (1, 0), "north": (0, 1), "west": (-1, 0), "south": (0, -1)}


def names_a_file(text: str) -> bool:
    """Returns whether PROJ would open a file that is named in this CRS definition."""
    return bool(_FILE_REFERENCE.search(text))


@lru_cache(maxsize=64)
def _parsed(crs: str) -> CRS:
    return CRS.from_user_input(crs)


def _unbound(system: CRS) -> CRS:
    """Returns the CRS without any attached datum transformation to WGS 84 (`TOWGS84`, which PROJ calls a bound CRS)."""
    return system.source_crs if system.is_bound and system.source_crs else system


@lru_cache(maxsize=64)
def _bound_horizontal(crs: str) -> CRS:
    """Returns the horizontal part of the CRS, including any datum shift to WGS 84."""
    system = _parsed(crs)
    return system.sub_crs_list[0] if system.is_compound and not system.is_bound else system


@lru_cache(maxsize=64)
def _horizontal(crs: str) -> CRS:
    """Returns the horizontal part of the CRS, without any datum shift."""
    system = _unbound(_bound_horizontal(crs))
    return _unbound(system.sub_crs_list[0]) if system.is_compound else system


def to_wkt(name: str) -> str:
    """Converts an EPSG code, a PROJ string or WKT to WKT. Raises ValueError for any other text."""
    if names_a_file(name):
        raise ValueError(f"{quoted(name)} refers to another file, which scenec does not follow")
    try:
        system = _horizontal(name)
    except ProjError:
        raise ValueError(f"{quoted(name)} is not a known coordinate system; give a code like EPSG:32633") from None
    if not (system.is_geographic or system.is_projected or system.is_engineering):
        raise ValueError(f"{quoted(name)} is not a geographic, projected or local coordinate system")
    return _parsed(name).to_wkt()


def from_cf(attributes: dict[str, Any], axis_metres: float = 1) -> str | None:
    """Converts the attributes of a NetCDF grid mapping to WKT, or returns None if they do not define a usable CRS.

    `axis_metres` is the length of the axes' unit in metres.
    """
    if names_a_file(str(attributes)):
        return None
    try:
        # CF gives the false origin in the axes' unit, but pyproj expects metres. Some files use metres anyway, which
        # shows as an implausibly large origin after conversion.
        origin = {key: float(attributes[key]) * axis_metres for key in _FALSE_ORIGIN if key in attributes}
        is_plausible = all(abs(metres) < _MAX_FALSE_ORIGIN for metres in origin.values())
        return to_wkt(CRS.from_cf(attributes | origin if is_plausible else attributes).to_wkt())
    except (ProjError, KeyError, ValueError, TypeError):
        return None


def plane_in(unit: UnitName) -> str:
    """Returns the WKT of a local plane with the given unit, which is not tied to the Earth."""
    return f'LOCAL_CS["plane",UNIT["{"metre" if unit == "m" else unit}",{METRES[unit]!r}]]'


def name_of(crs: str) -> str:
    """Returns the human-readable name of the CRS."""
    return _unbound(_parsed(crs)).name


def is_on_earth(crs: str | None) -> bool:
    """Returns whether the CRS is geographic or projected (on any planet), as opposed to a local plane."""
    return crs is not None and (_horizontal(crs).is_geographic or _horizontal(crs).is_projected)


def is_geographic(crs: str | None) -> bool:
    """Returns whether the CRS has longitude and latitude as its coordinates."""
    return crs is not None and _horizontal(crs).is_geographic


def is_left_handed(crs: str | None) -> bool:
    """Returns whether drawing x to the right and y upward would mirror the ground.

    For example, the Krovak projection's x axis points south and its y axis points west.
    """
    return crs is not None and [axis.direction for axis in _horizontal(crs).axis_info[:2]] == ["south", "west"]


def metres_across(crs: str | None) -> float | None:
    """Returns the length of the CRS's horizontal unit in metres, or None if the unit is an angle."""
    if crs is None:
        return 1.0
    return None if is_geographic(crs) else _horizontal(crs).axis_info[0].unit_conversion_factor


def metres_up(crs: str | None) -> float | None:
    """Returns the length of the CRS's vertical unit in metres, or None if it has no vertical axis.

    The result is negative if the axis measures depth.
    """
    for axis in _unbound(_parsed(crs)).axis_info if crs else ():
        if axis.direction in ("up", "down"):
            return axis.unit_conversion_factor * (1 if axis.direction == "up" else -1)
    return None


def for_heights_in_metres(crs: str | None) -> str | None:
    """Returns the CRS, with its vertical part removed unless that part measures height upward in metres."""
    return crs if crs is None or metres_up(crs) in (None, 1) else _bound_horizontal(crs).to_2d().to_wkt()


@lru_cache(maxsize=64)
def are_equivalent(first: str | None, second: str | None) -> bool:
    """Returns whether coordinates mean the same in both systems. An unknown CRS (None) matches any other."""
    if first is None or second is None or first == second:
        return True
    both_state_a_shift = _bound_horizontal(first).is_bound and _bound_horizontal(second).is_bound
    system_of = _bound_horizontal if both_state_a_shift else _horizontal
    return system_of(first).equals(system_of(second), ignore_axis_order=True)


def convert(points: ArrayLike, source: str | None, target: str | None) -> Floats:
    """Transforms (n, 2) points from one CRS to another. Points that cannot be transformed become infinite."""
    points = np.asarray(points, float)
    if source is None or target is None or are_equivalent(source, target):
        return points
    try:
        transformer = _transformer(source, target)
    except ProjError:
        return np.full_like(points, np.inf)
    return np.column_stack(transformer.transform(*points.T))


@lru_cache(maxsize=16)
def _transformer(source: str, target: str) -> Transformer:
    return Transformer.from_crs(_bound_horizontal(source), _bound_horizontal(target), always_xy=True)


def other_planet(crs: str | None) -> tuple[float, float] | None:
    """Returns the equatorial and polar radii of the body that the CRS refers to, or None for the Earth."""
    shape = _horizontal(crs).ellipsoid if crs else None
    if shape is None or abs(shape.semi_major_metre / _EARTH_RADIUS - 1) < 0.01:
        return None
    return shape.semi_major_metre, shape.semi_minor_metre


@lru_cache(maxsize=16)
def degrees_of(crs: str | None) -> str:
    """Returns the geographic CRS (longitude east, latitude north) of the body that `crs` refers to."""
    radii = other_planet(crs)
    return to_wkt("+proj=longlat +a={} +b={}".format(*radii) if radii else "EPSG:4326")


def in_degrees(points: ArrayLike, crs: str | None) -> Floats:
    """Transforms (n, 2) points from `crs` to longitude and latitude."""
    return convert(points, crs, degrees_of(crs))


def across_the_antimeridian(longitudes: Floats) -> Floats:
    """Renumbers longitudes that cluster on both sides of the ±180° or 0°/360° seam, so that they are continuous."""
    for start, new_start in ((-180, 0), (0, -180)):
        is_at_both_ends = 0 <= longitudes.min() - start < 30 and 330 < longitudes.max() - start <= 360
        renumbered = (longitudes - new_start) % 360 + new_start
        if is_at_both_ends and np.ptp(renumbered) <= 180:
            return renumbered
    return longitudes


def convert_near(points: ArrayLike, source: str | None, target: str | None, x: float) -> Floats:
    """Transforms (n, 2) points from one CRS to another, giving NaN for those that cannot be transformed.

    Computed longitudes are shifted by multiples of 360° to lie nearest to the longitude `x`.
    """
    converted = convert(points, source, target)
    converted = np.where(np.isfinite(converted), converted, np.nan)
    if is_geographic(target) and not are_equivalent(source, target):
        converted[:, 0] -= 360 * np.round((converted[:, 0] - x) / 360)
    return converted


def ground_scale(crs: str | None, x: float, y: float) -> Floats:
    """Returns the 2 x 2 matrix that converts a small step in map coordinates at (x, y) to metres on the ground.

    The direction of grid north is preserved.
    """
    unit = metres_across(crs)
    if crs is None or not is_on_earth(crs):
        return np.eye(2) * (unit or 1)
    system = _horizontal(crs)
    geodetic = system.geodetic_crs
    ellipsoid = system.get_geod()
    assert geodetic is not None
    assert ellipsoid is not None
    radians = geodetic.axis_info[0].unit_conversion_factor
    step = 1 / unit if unit else 1e-7 / radians
    around = np.array([x, y]) + step * np.array([(1, 0), (-1, 0), (0, 1), (0, -1)])
    longitudes, latitudes = convert(around, crs, geodetic.to_wkt()).T * radians
    outside_projection = InputError(
        f"the grid's centre, ({x:.10g}, {y:.10g}), is outside the area of {name_of(crs)}; give the correct `crs`"
    )
    if not np.all(np.abs(latitudes) < math.pi / 2):
        raise outside_projection
    # Earth-centred coordinates have no discontinuity at a pole or at the antimeridian.
    normal_radius = ellipsoid.a / np.sqrt(1 - ellipsoid.es * np.sin(latitudes) ** 2)
    axis_distance = normal_radius * np.cos(latitudes)
    up = normal_radius * (1 - ellipsoid.es) * np.sin(latitudes)
    ends = np.column_stack([axis_distance * np.cos(longitudes), axis_distance * np.sin(longitudes), up])
    steps = (ends[::2] - ends[1::2]) / (2 * step)
    try:
        scale: Floats = np.linalg.cholesky(steps @ steps.T, upper=True).astype(float)
    except np.linalg.LinAlgError:  # Far outside the projection's area, all points map to the same location.
        raise outside_projection from None
    if abs(scale[0, 1]) < _SCALE_TOLERANCE * scale[0, 0]:
        scale[0, 1] = 0
    if unit and np.abs(scale / unit - np.eye(2)).max() < _SCALE_TOLERANCE:
        scale = np.eye(2) * unit
    directions = [axis.direction for axis in system.axis_info[:2]]
    # The axes of South Africa's grids point west and south, and Krovak's point south and west.
    if unit and "west" in directions:
        return np.asarray(np.transpose([_COMPASS[direction] for direction in directions]) @ scale)
    return scale
