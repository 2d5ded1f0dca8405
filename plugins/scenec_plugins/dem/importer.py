"""Reads DEM files into terrain."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from scenec import limits
from scenec.errors import InputError
from scenec.scene import Extent, Node, Scene
from scenec.spatial import affine
from scenec.stages import Context
from scenec.terrain import stated_spacing, terrain_node
from scenec_plugins.dem import formats
from scenec_plugins.dem.archives import unpack
from scenec_plugins.dem.ascii_grid import open_ascii_grid
from scenec_plugins.dem.beside import with_sidecars
from scenec_plugins.dem.grid import Grid
from scenec_plugins.dem.heights import in_metres
from scenec_plugins.dem.joining import join
from scenec_plugins.dem.lidar import open_lidar
from scenec_plugins.dem.mosaic import Mosaic
from scenec_plugins.dem.netcdf import open_netcdf
from scenec_plugins.dem.options import DemOptions, Edges
from scenec_plugins.dem.position import guessed_places, stated_place
from scenec_plugins.dem.rasters import open_raster
from scenec_plugins.dem.xyz import open_xyz

_READ_AT_ONCE = 2**24  # cells. More stay in their files until a stage needs them.


class _StoredGrid:
    """Cells that stay in their files, for as long as the job lasts. They are read by window, or whole on first need."""

    def __init__(self, mosaic: Mosaic, rows: range, columns: range) -> None:
        self._mosaic = mosaic
        self._rows = rows
        self._columns = columns
        self.shape = len(rows), len(columns)

    def __getitem__(self, window: tuple[slice, slice]) -> NDArray[np.float32]:
        if window == np.s_[:, :]:
            return self._whole
        return self._mosaic.read(self._rows[window[0]], self._columns[window[1]]).astype(np.float32, copy=False)

    @cached_property
    def _whole(self) -> NDArray[np.float32]:
        path = self._mosaic.tiles[0].grid.path
        limits.CELLS.check(self.shape[0] * self.shape[1], path, "give a `window` or a `step`, or write tiles")
        heights = self[0:, 0:]
        if np.isnan(np.fmax.reduce(heights, axis=None)):
            raise InputError("every cell is empty", path)
        heights.flags.writeable = False
        return heights


def read_dems(paths: Sequence[Path], options: DemOptions, context: Context) -> Scene:
    """A node for each group of neighbouring tiles."""
    grids = [stated_place(_open(path, options, context), options) for path in dict.fromkeys(paths)]
    mosaics = join(guessed_places(in_metres(grids, options, context), options, context))
    nodes = [node for mosaic in mosaics if (node := _terrain(mosaic, options, context))]
    if not nodes:
        raise InputError(f"has no cell within `bounds`: it covers {_coverage(mosaics[0])}")
    return Scene(nodes)


def _open(path: Path, options: DemOptions, context: Context) -> Grid:
    kind = formats.format_of(path)
    if kind not in (formats.ZIP, formats.GZIP):
        return _open_plain(path, kind, options, context)
    inner = unpack(path, kind, context)
    return _open_plain(inner, formats.format_of(inner), options, context)


def _open_plain(path: Path, kind: str | None, options: DemOptions, context: Context) -> Grid:
    if kind in (formats.ZIP, formats.GZIP):
        raise InputError("is an archive within an archive; unpack it first", path)
    if kind == formats.ASCII_GRID:
        return with_sidecars(open_ascii_grid(path, context), context)
    if kind == formats.XYZ:
        return with_sidecars(open_xyz(path, options, context), context)
    if kind == formats.LIDAR:
        return open_lidar(path, options.resolution, context)
    if kind == formats.NETCDF:
        return open_netcdf(path, options)
    return open_raster(path, kind, options, context)


def _terrain(mosaic: Mosaic, options: DemOptions, context: Context) -> Node | None:
    path = mosaic.tiles[0].grid.path
    rows, columns = mosaic.rows, mosaic.columns
    if options.window:
        column, row, width, height = options.window
        if column + width > len(columns) or row + height > len(rows):
            raise InputError(f"`window` reaches past its {len(columns)} columns and {len(rows)} rows", path)
        rows, columns = range(row, row + height), range(column, column + width)
    elif options.bounds:
        rows, columns = _cells_within(mosaic, options.bounds)
        found = mosaic.repeated_round_the_globe().within(rows, columns)
        if found is None:
            return None
        mosaic = found
        rows = _overlap(rows, found.rows)
        columns = _overlap(columns, found.columns)
    across, down = options.step
    extent = Extent.of((len(rows), len(columns)), across, down)
    rows, columns = rows[::down], columns[::across]
    if min(len(rows), len(columns)) < 2:
        raise InputError(f"{len(columns)} x {len(rows)} cells make no surface; it takes at least 2 x 2", path)
    count = len(rows) * len(columns)
    limits.TILED_CELLS.check(count, path, "give a `window` or a `step`")
    stored = _StoredGrid(mosaic, rows, columns)
    heights = stored[:, :] if count <= _READ_AT_ONCE else stored
    if mosaic.place is None and options.cell_size is None:
        context.warn("states no cell size, so cells are taken as 1 m; give `cell_size`", path)
    place = mosaic.place and mosaic.place.sampled(columns[0], rows[0], across, down)
    spacing = stated_spacing(options.cell_size, options.ground_unit, options.step, place)
    return terrain_node(path.name.partition(".")[0] or "terrain", heights, place, spacing, extent)


def _cells_within(mosaic: Mosaic, bounds: Edges) -> tuple[range, range]:
    if mosaic.place is None:
        raise InputError("has no place on a map for `bounds` to refer to; give a `window`", mosaic.tiles[0].grid.path)
    west, south, east, north = bounds
    corners = affine.apply(
        np.linalg.inv(mosaic.place.matrix), [(west, south), (west, north), (east, south), (east, north)]
    )
    first = np.ceil(corners.min(axis=0) - 1e-4).clip(-1e15)
    last = np.floor(corners.max(axis=0) + 1e-4).clip(max=1e15)
    return range(int(first[1]), int(last[1]) + 1), range(int(first[0]), int(last[0]) + 1)


def _overlap(first: range, second: range) -> range:
    return range(max(first.start, second.start), min(first.stop, second.stop))


def _coverage(mosaic: Mosaic) -> str:
    assert mosaic.place is not None
    (west, north), (east, south) = affine.apply(mosaic.place.matrix, [(0, 0), (mosaic.columns[-1], mosaic.rows[-1])])
    return f"[{west:.10g}, {south:.10g}, {east:.10g}, {north:.10g}]"
