"""The formats that GDAL reads for us."""

import re
import struct
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.io import DatasetReader
from rasterio.windows import Window

from scenec import limits
from scenec.errors import InputError
from scenec.geo.raster import RasterFile, height_unit_in_prj
from scenec.stages import Context
from scenec.text import read_text
from scenec_plugins.dem.bands import Bands, choose_bands
from scenec_plugins.dem.formats import drivers_for
from scenec_plugins.dem.grid import Grid, Values
from scenec_plugins.dem.options import DemOptions

_CELLS_AT_ONCE = 2**21
_FAR_ROWS = 16  # Rows this far apart are read one by one, without those between.
_FURTHEST_GROUND = 12_000  # metres, up or down
_WHITE = {"uint8": 255, "uint16": 65535}


def open_raster(path: Path, kind: str | None, options: DemOptions, context: Context) -> Grid:
    """A file in one of GDAL's formats. `kind` is what `format_of` has found."""
    tile = re.search(r"[ns]\d\d[ew]\d{3}", path.name.lower())
    nameless_tile = kind == "SRTMHGT" and not tile
    if nameless_tile and not (options.extent or options.cell_size):
        raise InputError(
            "an SRTM tile has its place only in its name; name it like N44W072.hgt, or give `extent`", path
        )
    name = f"{tile[0] if tile else 'n00e000'}.hgt" if kind == "SRTMHGT" else None
    raster = RasterFile(path, drivers_for(kind), context, name)
    with raster.open() as dataset:
        _check_whole(dataset, raster)
        bands = choose_bands(dataset, options, path)
        index = bands.indexes[0]
        tags = dataset.tags(index)  # A grid that was once NetCDF has its attributes here.
        positive = tags.get("positive", "").lower()
        label = dataset.descriptions[index - 1] or tags.get("standard_name") or tags.get("long_name", "")
        grid = Grid(
            path,
            dataset.shape,
            None if nameless_tile else raster.place(dataset),
            _reader(raster, bands, context),
            dataset.scales[index - 1],
            dataset.offsets[index - 1],
            dataset.units[index - 1] or tags.get("units") or height_unit_in_prj(raster.sidecars.get(".prj")),
            holds_depths=positive == "down",
            label="" if positive else label,
            white=_WHITE.get(dataset.dtypes[index - 1]),
        )
        may_be_signed = dataset.driver == "EHdr" and dataset.dtypes[index - 1] == "uint16" and not options.height_range
    if may_be_signed and "pixeltype" not in read_text(raster.sidecars[".hdr"]).lower():
        return _signed_if_need_be(grid)
    if kind == "BT" and not grid.unit:
        return replace(grid, scale=_vertical_scale(path), unit="m")
    if kind == "Terragen" and grid.place:  # GDAL gives its rows from the north, and a place as if from the south.
        return replace(grid, place=grid.place.sampled(0, grid.shape[0] - 1, 1, -1))
    return grid


def _signed_if_need_be(grid: Grid) -> Grid:
    """The USGS's older headers do not say that heights have a sign, so that -1 would stand 65,535 m high."""
    sample = grid.sample_rows()
    is_void = np.abs(sample - 2**15) <= 1
    if ((sample > _FURTHEST_GROUND) & (sample < 2**16 - _FURTHEST_GROUND) & ~is_void).any():
        return grid

    def read(rows: range, columns: range) -> Values:
        values = grid.read(rows, columns)
        values[values >= 2**15] -= 2**16
        return values

    return replace(grid, read=read)


def _vertical_scale(path: Path) -> float:
    """A .bt file's metres for each unit of height. GDAL passes it on only for metres and feet."""
    with path.open("rb") as stream:
        (scale,) = struct.unpack_from("<f", stream.read(66), 62)
    return float(f"{scale:.7g}") or 1.0


def _check_whole(dataset: DatasetReader, raster: RasterFile) -> None:
    """These formats are never compressed, and GDAL makes up zeros for what is cut off."""
    if dataset.driver not in ("ENVI", "EHdr"):
        return
    skipped = re.search(r"(?im)^\s*(?:header offset|skipbytes)[\s=]+(\d+)", read_text(raster.sidecars[".hdr"]))
    needed = dataset.width * dataset.height * sum(np.dtype(kind).itemsize for kind in dataset.dtypes)
    needed += int(skipped[1]) if skipped else 0
    if raster.path.stat().st_size < needed:
        raise InputError(
            f"is cut short: its {dataset.width} x {dataset.height} cells need {needed:,} bytes", raster.path
        )


def _reader(raster: RasterFile, bands: Bands, context: Context) -> Callable[[range, range], Values]:
    def read(rows: range, columns: range) -> Values:
        values = np.empty((len(rows), len(columns)), bands.dtype)
        with raster.open() as dataset, context.progress(raster.path.name, len(rows)) as advance:
            block_rows, block_columns = dataset.block_shapes[0]
            limits.CELLS.check(block_rows * block_columns, raster.path)
            width = columns[-1] + 1 - columns[0]
            # Formats stored by column, such as DTED, would be read through again for every strip.
            by_column = block_columns < block_rows == dataset.height
            count = len(rows) if by_column else max(1, max(_CELLS_AT_ONCE // width, block_rows) // rows.step)
            if not by_column and rows.step >= max(block_rows, _FAR_ROWS):
                count = 1
            for start in range(0, len(rows), count):
                strip = rows[start : start + count]
                window = Window(columns[0], strip[0], width, strip[-1] + 1 - strip[0])
                values[start : start + count] = _read_window(dataset, bands, window, (rows.step, columns.step))
                advance(len(strip))
        return values

    return read


def _read_window(dataset: DatasetReader, bands: Bands, window: Window, steps: tuple[int, int]) -> Values:
    # GDAL's own decimation would answer from overviews, which are averages or worse.
    kept = np.s_[..., :: steps[0], :: steps[1]]
    values = bands.decode(dataset.read(bands.indexes, window=window)[kept])
    if MaskFlags.all_valid not in dataset.mask_flag_enums[bands.indexes[0] - 1]:
        values[~dataset.read_masks(bands.indexes, window=window)[kept].any(axis=0)] = np.nan
    # GDAL makes a mask of an alpha band only if that holds small whole numbers, and no value is declared empty.
    for index, kind in enumerate(dataset.colorinterp, 1):
        if kind == ColorInterp.alpha and index not in bands.indexes:
            values[dataset.read(index, window=window)[kept] == 0] = np.nan
    return values
