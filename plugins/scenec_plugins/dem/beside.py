"""What the files beside a grid say of it, for the formats that GDAL does not read for us."""

from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree as ET

import numpy as np

from scenec.errors import InputError
from scenec.geo import crs
from scenec.geo.raster import height_unit_in_prj
from scenec.geo.sidecars import find_sidecars
from scenec.stages import Context
from scenec.text import read_text, readable
from scenec_plugins.dem.grid import Grid, Values


def with_sidecars(grid: Grid, context: Context) -> Grid:
    """The grid with the unit in its `.prj`, and with what its `.aux.xml` adds."""
    sidecars = find_sidecars(grid.path, context)
    grid = replace(grid, unit=grid.unit or height_unit_in_prj(sidecars.get(".prj")))
    if ".aux.xml" not in sidecars:
        return grid
    try:
        return _with_notes(grid, sidecars[".aux.xml"])
    except (ET.ParseError, ValueError) as error:
        raise InputError(f"cannot be read ({str(error)[:120]}); mend it or remove it", sidecars[".aux.xml"]) from None


def _with_notes(grid: Grid, path: Path) -> Grid:
    """GDAL and ArcGIS put there whatever a format has no room for."""
    notes = ET.fromstring(readable(read_text(path)).strip())

    def of_band(name: str) -> str:
        return notes.findtext(f"PAMRasterBand/{name}", "").strip()

    nodata = float(of_band("NoDataValue") or "nan")

    def read(rows: range, columns: range) -> Values:
        values = grid.read(rows, columns)
        values[values == nodata] = np.nan
        return values

    place = grid.place
    if place and not crs.is_on_earth(place.crs) and (system := notes.findtext("SRS", "").strip()):
        place = replace(place, crs=crs.to_wkt(system))
    return replace(
        grid,
        place=place,
        read=read,
        scale=float(of_band("Scale") or grid.scale),
        offset=float(of_band("Offset") or grid.offset),
        unit=of_band("UnitType") or grid.unit,
        label=grid.label or of_band("Description"),
    )
