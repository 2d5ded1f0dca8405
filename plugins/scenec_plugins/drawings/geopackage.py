"""Writes the contour lines of terrain as a layer of a GeoPackage."""

import shutil
import sqlite3
import warnings
from contextlib import closing
from pathlib import Path

import numpy as np

from scenec.errors import OutputError, quoted
from scenec.extras import require
from scenec.geo.features import JOURNAL_ENDINGS, is_database
from scenec.scene import Scene
from scenec.stages import Context
from scenec_plugins.drawings.collecting import contours_of
from scenec_plugins.drawings.grouping import LinesByHeight, in_map_coordinates
from scenec_plugins.drawings.options import GeoPackageOptions

_NO_DATE = "1970-01-01T00:00:00.000Z"
_COLUMNS = {"fid", "geom", "height"}


def write_gpkg(scene: Scene, path: Path, options: GeoPackageOptions, context: Context) -> None:
    """Writes contour lines as one layer, in the first terrain's coordinate system. Other layers and tables are kept.

    The layer is added to a copy of the database, which replaces the original only if the whole job succeeds.
    """
    require("pyogrio", "gis")
    levels, system = in_map_coordinates(contours_of(scene, options.interval, path, context), path, context)
    if _is_in_use(path):
        raise OutputError(
            "another program has the GeoPackage open, or left it unfinished; close it there, or choose another name",
            path,
        )
    copy = context.scratch_folder() / "contours.gpkg"
    try:
        tables = set()
        if path.is_file() and is_database(path):
            shutil.copyfile(path, copy)
            tables = _tables(copy)
            _check_replaceable(copy, tables, options.table, path)
        _add_layer(copy, options.table, levels, system)
        if not tables <= _tables(copy):  # pyogrio silently replaces a file that GDAL cannot open.
            raise OutputError("the GeoPackage cannot be updated without losing its tables; choose another name", path)
    except (OSError, RuntimeError, sqlite3.Error) as error:
        reason = str(error).replace(str(copy), path.name)[-160:]
        raise OutputError(f"cannot be written ({reason}); check the file and the free disk space", path) from error
    with context.create(path) as stream, copy.open("rb") as source:
        shutil.copyfileobj(source, stream)


def _is_in_use(path: Path) -> bool:
    """Returns whether a database has a journal, which SQLite would apply to any file that replaced the database."""
    log, journal = (Path(f"{path.resolve()}{ending}") for ending in JOURNAL_ENDINGS)
    return log.exists() or (journal.exists() and journal.stat().st_size > 0)


def _tables(file: Path) -> set[str]:
    """Returns the names of a database's tables and views, in lower case."""
    with closing(sqlite3.connect(file)) as database:
        rows = database.execute("SELECT name FROM sqlite_master WHERE type IN ('table', 'view')")
        return {name.lower() for (name,) in rows}


def _check_replaceable(copy: Path, tables: set[str], table: str, path: Path) -> None:
    """Raises an error unless the database is a GeoPackage in which `table` is absent or is an unedited output.

    An output is recognised by its fixed date, which a GIS updates when it saves an edit.
    """
    if "gpkg_contents" not in tables:
        raise OutputError("the file is a database but not a GeoPackage; choose another name", path)
    with closing(sqlite3.connect(copy)) as database:
        columns = {name for (name,) in database.execute("SELECT name FROM pragma_table_info(?)", [table])}
        query = "SELECT 1 FROM gpkg_contents WHERE table_name = ? COLLATE NOCASE AND last_change = ?"
        has_fixed_date = database.execute(query, [table, _NO_DATE]).fetchall()
    if columns and not (columns == _COLUMNS and has_fixed_date):
        message = f"the file has a table {quoted(table)} that scenec did not write, or that was edited since"
        raise OutputError(f"{message}; give another `table`", path)


def _add_layer(file: Path, table: str, levels: LinesByHeight, system: str | None) -> None:
    import pyogrio
    import shapely

    lines = shapely.to_wkb([shapely.LineString(run) for runs in levels.values() for run in runs])
    heights = np.repeat(list(levels), list(map(len, levels.values())))
    settings = {"driver": "GPKG", "geometry_type": "LineString", "dataset_options": {"VERSION": "1.2"}}
    pyogrio.set_gdal_config_options({"OGR_CURRENT_DATE": _NO_DATE})  # A fixed date makes the output reproducible.
    try:
        with warnings.catch_warnings(action="ignore"):
            pyogrio.raw.write(file, lines, [heights], ["height"], layer=table, crs=system, **settings)
            # GDAL reports no error if the disk fills while it closes the file, which is when it writes the index.
            written = pyogrio.read_info(file, layer=table)
    finally:
        pyogrio.set_gdal_config_options({"OGR_CURRENT_DATE": None})
    if written["features"] != len(lines) or not written["capabilities"]["fast_spatial_filter"]:
        raise OSError("the contour layer was only partly written")
