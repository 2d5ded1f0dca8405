"""Finds a LAS file's coordinate system and height unit, in its WKT, in its GeoTIFF keys or in a `.prj` file."""

import struct
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pyproj.database import get_units_map
from pyproj.exceptions import ProjError

from scenec.errors import InputError
from scenec.geo import crs
from scenec.geo.raster import read_geotiff_keys, read_prj
from scenec.geo.sidecars import find_sidecars
from scenec.stages import Context
from scenec_plugins.dem.options import DemOptions

_OWNERS = ("liblas", "LASF_Projection")  # The later one's records take precedence.
# Record IDs
_WKT = 2112
_KEYS = 34735
_DOUBLES = 34736
_TEXT = 34737
# GeoTIFF keys and codes
_MODEL = 1024
_PROJECTED_SYSTEM = 3072
_PROJECTION = 3074
_PROJECTION_METHOD = 3075
_LINEAR_UNIT = 3076
_VERTICAL_SYSTEM = 4096
_VERTICAL_UNIT = 4099
_PROJECTED = 1
_USER_DEFINED = 32767


class LidarSystem(NamedTuple):
    """Describes the coordinate system and the units of a lidar file."""

    wkt: str | None = None
    factor: float = 1.0
    """The factor from the file's coordinates to the unit of the CRS."""
    height_unit: str | None = None


def find_system(header: Any, path: Path, options: DemOptions, context: Context) -> LidarSystem:
    """Returns a LAS file's coordinate system, from its WKT record, its GeoTIFF keys or else its `.prj` file.

    The first that places the file on the Earth is used, and the header says which of the two records to try first. A
    record that cannot be interpreted is skipped with a warning.
    """
    stored = [*header.vlrs, *(header.evlrs or ())]
    records = {r.record_id: bytes(r.record_data_bytes()) for owner in _OWNERS for r in stored if r.user_id == owner}
    if any(crs.names_a_file(records.get(number, b"").decode("latin-1")) for number in (_WKT, _TEXT)):
        raise InputError("the coordinate system refers to another file, which scenec does not follow", path)
    sources = [(_KEYS, "GeoTIFF keys", _from_keys), (_WKT, "WKT record", _from_wkt)]
    found = []
    for number, name, interpret in reversed(sources) if header.global_encoding.wkt else sources:
        if not records.get(number, b"").strip(b"\0 '\""):
            continue
        try:
            found.append(interpret(records))
        except (ValueError, struct.error):
            is_replaced = options.crs and (options.height_unit or crs.metres_up(options.crs))
            if not (is_replaced or any(crs.is_on_earth(system.wkt) for system in found)):
                advice = "give `crs` and `height_unit`"
                context.warn(f"the coordinate system in the {name} cannot be read, so it is ignored; {advice}", path)
    if not any(crs.is_on_earth(system.wkt) for system in found):
        if projection := find_sidecars(path, context).get(".prj"):
            unit = next((system.height_unit for system in found if system.height_unit), None)
            return LidarSystem(*read_prj(projection, context), unit)
        if not options.crs and _states_a_projection(records):
            context.warn("the GeoTIFF keys do not define a known projection; give `crs` to georeference the file", path)
    best, *others = sorted(found, key=lambda system: not crs.is_on_earth(system.wkt)) or [LidarSystem()]
    # Often only one of two records for the same system has the vertical part.
    if others and not best.height_unit and crs.are_equivalent(best.wkt, others[0].wkt):
        return best._replace(height_unit=others[0].height_unit)
    return best


def _from_wkt(records: Mapping[int, bytes]) -> LidarSystem:
    wkt = crs.to_wkt(records[_WKT].partition(b"\0")[0].decode(errors="replace").strip())
    return LidarSystem(wkt, height_unit=_as_unit(crs.metres_up(wkt)))


def _from_keys(records: Mapping[int, bytes]) -> LidarSystem:
    if len(records[_KEYS]) < 8 or not records[_KEYS].startswith(b"\1\0"):
        raise ValueError("the GeoTIFF key directory has no valid header")
    keys = _keys(records)
    if _states_a_projection(records):
        keys.setdefault(_PROJECTED_SYSTEM, (_PROJECTED_SYSTEM, 0, 1, _USER_DEFINED))
        keys[_MODEL] = (_MODEL, 0, 1, _PROJECTED)
    codes = {key: value for key, location, _, value in keys.values() if not location}
    directory = np.array([(1, 1, 0, len(keys)), *sorted(keys.values())], "<u2").tobytes()
    wkt = read_geotiff_keys(directory, records.get(_DOUBLES, b""), records.get(_TEXT, b""))
    across = _metres_in_unit(codes.get(_LINEAR_UNIT))
    if not crs.is_on_earth(wkt) or (crs.is_geographic(wkt) and codes.get(_MODEL) == _PROJECTED):
        wkt = f'LOCAL_CS["plane",UNIT["unit",{across!r}]]' if across else None
    # In lidar, the keys for units override the units that the EPSG codes imply.
    up = _metres_in_unit(codes.get(_VERTICAL_UNIT))
    with suppress(ProjError, KeyError):
        up = up or crs.metres_up(f"EPSG:{codes[_VERTICAL_SYSTEM]}")
    implied = crs.metres_across(wkt)
    return LidarSystem(wkt, round(across / implied, 12) if across and implied else 1.0, _as_unit(up))


def _keys(records: Mapping[int, bytes]) -> dict[int, tuple[int, ...]]:
    """Returns the entries of the key directory by key, without the empty ones that some writers add as padding."""
    data = records.get(_KEYS, b"")
    return {entry[0]: entry for entry in struct.iter_unpack("<4H", data[8 : len(data) // 8 * 8]) if entry[0]}


def _states_a_projection(records: Mapping[int, bytes]) -> bool:
    return not _keys(records).keys().isdisjoint((_PROJECTED_SYSTEM, _PROJECTION, _PROJECTION_METHOD))


def _metres_in_unit(code: int | None) -> float | None:
    units = get_units_map("EPSG", "linear").values() if code else ()
    return next((unit.conv_factor for unit in units if unit.code == str(code)), None)


def _as_unit(metres: float | None) -> str | None:
    return f"{abs(metres):.12g} m" if metres else None
