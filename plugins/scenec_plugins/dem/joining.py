"""Finds which grids are neighbours, and aligns each group on a common lattice."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from scenec import limits
from scenec.arrays import Floats, Integers
from scenec.geo import crs
from scenec.geo.raster import resample
from scenec.scene import Place
from scenec.spatial import affine
from scenec.terrain import ground_steps
from scenec_plugins.dem.grid import DemGrid, Values
from scenec_plugins.dem.mosaic import Mosaic, MosaicTile

_ALIGNMENT_TOLERANCE = 0.1  # cells, at every corner; headers give cell sizes with few digits
_CELLS_AT_ONCE = 2**22
_PROBES = 33  # along each side, because a straight edge becomes curved in another CRS
_MARGIN = 8  # cells, for interpolation
_MAX_OVERLAP = 0.75  # Grids that overlap by more than this fraction are two surfaces of the same area.
_MAX_CELL_RATIO = 6.5  # DTED's columns are six times as far apart near the poles.


def join(grids: Sequence[DemGrid]) -> list[Mosaic]:
    """Returns a mosaic for each group of neighbouring grids. A grid with no georeference gets its own mosaic."""
    placed = _unwrapped([grid for grid in grids if grid.place])
    mosaics = [_mosaic(group) for group in _group_neighbours(placed)]
    return mosaics + [Mosaic([MosaicTile(grid)], None) for grid in grids if not grid.place]


def _place(grid: DemGrid) -> Place:
    assert grid.place is not None
    return grid.place


def cell_size(grid: DemGrid) -> float:
    """Returns the size in metres of a georeferenced grid's cells, at its centre."""
    steps = ground_steps(_place(grid), (grid.shape[1] - 1) / 2, (grid.shape[0] - 1) / 2)
    return float(np.sqrt(abs(np.linalg.det(steps))))


def _corners(grid: DemGrid, lattice: Place, margin: float = 0) -> Floats:
    """Returns a DEM's corner samples, moved outward by `margin` cells, as columns and rows of the grid `lattice`."""
    right, bottom = grid.shape[1] - 1 + margin, grid.shape[0] - 1 + margin
    corners = [(-margin, -margin), (right, -margin), (-margin, bottom), (right, bottom)]
    return _transform_samples(lattice, (0, 0), corners, _place(grid))


def _transform_samples(target: Place, near: tuple[float, float], samples: ArrayLike, source: Place) -> Floats:
    """Converts columns and rows of the grid `source` to columns and rows of the grid `target`.

    The results are on the same side of the antimeridian as the target's sample `near`.
    """
    x, _, _ = target.matrix @ (*near, 1)
    on_map = crs.convert_near(affine.apply(source.matrix, samples), source.crs, target.crs, x)
    return affine.apply(np.linalg.inv(target.matrix), on_map)


def _unwrapped(grids: list[DemGrid]) -> list[DemGrid]:
    """Shifts tiles that lie on both sides of the ±180° or 0°/360° seam, so that their longitudes are continuous."""
    if len(grids) < 2 or not all(crs.is_geographic(_place(grid).crs) for grid in grids):
        return grids
    wests = np.array([_place(grid).matrix[0, 2] for grid in grids])
    renumbered = min(wests % 360, (wests + 180) % 360 - 180, key=np.ptp)
    if np.ptp(renumbered) > np.ptp(wests) - 90:
        return grids
    shifts = [np.outer((360 * revolutions, 0, 0), (0, 0, 1)) for revolutions in np.round((renumbered - wests) / 360)]
    return [replace(g, place=Place(_place(g).matrix + s, _place(g).crs)) for g, s in zip(grids, shifts, strict=True)]


def _group_neighbours(grids: list[DemGrid]) -> list[list[DemGrid]]:
    """Groups grids that have similar cell sizes, and that touch or are separated by at most one missing tile."""
    if len(grids) < 2:
        return [grids] if grids else []
    corners = np.array([_corners(grid, _place(grids[0]), 0.5) for grid in grids])
    groups = group_boxes(corners.min(axis=1), corners.max(axis=1), np.array([cell_size(grid) for grid in grids]))
    return [[grids[index] for index in group] for group in groups]


def group_boxes(
    low: Floats, high: Floats, cells: Floats, overlap: Callable[[int, int], float] | None = None
) -> list[Integers]:
    """Returns the indices of each group of neighbouring tiles, given their (n, 2) corners and their cell sizes.

    For tiles that may not fill their boxes, `overlap` returns the fraction of one of two tiles that the other covers.
    """
    from scipy import spatial

    from scenec.spatial.links import components

    size = high - low
    placed = np.flatnonzero(np.isfinite(size).all(axis=1))
    centres = (low + high)[placed] / 2 / size[placed].max(axis=0, initial=1e-12)
    a, b = placed[spatial.KDTree(centres).query_pairs(2.02, p=np.inf, output_type="ndarray").T]
    common = np.minimum(high[a], high[b]) - np.maximum(low[a], low[b])
    near = (common >= -1.01 * np.maximum(size[a], size[b])).all(axis=1)
    is_duplicate = common.clip(0).prod(axis=1) > _MAX_OVERLAP * np.minimum(size[a].prod(axis=1), size[b].prod(axis=1))
    if overlap:
        pairs = zip(a[is_duplicate], b[is_duplicate], strict=True)
        is_duplicate[is_duplicate] = [overlap(*pair) > _MAX_OVERLAP for pair in pairs]
    is_similar = np.abs(np.log(cells[a] / cells[b])) < np.log(_MAX_CELL_RATIO)
    # A second surface of the same area must not be grouped with the first through a common neighbour.
    layer = np.bincount(b[is_duplicate & is_similar], minlength=len(low))
    joined = near & is_similar & ~is_duplicate & (layer[a] == layer[b])
    labels = components(len(low), a[joined], b[joined])
    return [np.flatnonzero(labels == label) for label in np.unique(labels)]


def _mosaic(grids: list[DemGrid]) -> Mosaic:
    if len(grids) == 1:
        return Mosaic([MosaicTile(grids[0])], grids[0].place)
    finest = 1.25 * min(map(cell_size, grids))  # Cells in degrees differ slightly between tiles.
    lattice = next(_place(grid) for grid in grids if cell_size(grid) <= finest)
    tiles = [_on_lattice(grid, lattice) for grid in grids]
    row, column = min(tile.row for tile in tiles), min(tile.column for tile in tiles)
    return Mosaic([MosaicTile(t.grid, t.row - row, t.column - column) for t in tiles], lattice.sampled(column, row))


def _on_lattice(grid: DemGrid, lattice: Place) -> MosaicTile:
    """Positions a grid on the lattice, resampling it if its samples do not coincide with the lattice's."""
    corners = _corners(grid, lattice)
    first = np.rint(corners[0])
    if np.abs(corners - first - _corners(grid, _place(grid))).max() < _ALIGNMENT_TOLERANCE:
        return MosaicTile(grid, int(first[1]), int(first[0]))
    edges = _corners(grid, lattice, 0.5)
    column, row = np.ceil(edges.min(axis=0) - 1e-6)
    right, bottom = np.floor(edges.max(axis=0) + 1e-6)
    shape = (int(bottom - row) + 1, int(right - column) + 1)
    place = lattice.sampled(column, row)

    def read(rows: range, columns: range) -> Values:
        width = columns[-1] + 1 - columns[0]
        count = max(1, _CELLS_AT_ONCE // width // rows.step)
        values = np.empty((len(rows), len(columns)), np.float32)
        for start in range(0, len(rows), count):
            strip = rows[start : start + count]
            whole = _resampled(grid, place.sampled(columns[0], strip[0]), (strip[-1] + 1 - strip[0], width))
            values[start : start + count] = whole[:: rows.step, :: columns.step]
        return values

    return MosaicTile(DemGrid(grid.path, shape, place, read), int(row), int(column))


def _resampled(grid: DemGrid, place: Place, shape: tuple[int, int]) -> Values:
    """Resamples a grid onto another lattice, reading only the cells that this needs."""
    last = np.subtract(grid.shape[::-1], 1)
    spread = np.meshgrid(np.linspace(0, shape[1] - 1, _PROBES), np.linspace(0, shape[0] - 1, _PROBES))
    footprint = _transform_samples(_place(grid), (last[0] / 2, last[1] / 2), np.stack(spread, -1).reshape(-1, 2), place)
    if np.isnan(footprint).any():
        footprint = np.array([(0, 0), last])
    left, top = (footprint.min(axis=0) - _MARGIN).clip(0, last).astype(int).tolist()
    right, bottom = (footprint.max(axis=0) + _MARGIN).clip(0, last).astype(int).tolist()
    limits.CELLS.check((right + 1 - left) * (bottom + 1 - top), grid.path)
    values = grid.read(range(top, bottom + 1), range(left, right + 1))
    return resample(values, _place(grid).sampled(left, top), place, shape, nodata=np.nan)
