"""Makes a grid of scattered points."""

from pathlib import Path

import numpy as np

from scenec import limits
from scenec.errors import InputError
from scenec.scene import Place
from scenec.spatial.rotation import Floats
from scenec.terrain import filled
from scenec_plugins.dem.grid import Grid

_SAMPLED = 30_000  # points, to find how far apart they lie
_NEIGHBOURS = 8
_WIDEST_GAP = 5  # spacings from its middle. A wider one is a hole.
_BEYOND = 1.5  # spacings by which the ground reaches past the outermost points
_ROUNDS = 4
_LEAST_WEIGHT = 0.05


def gridded(points: Floats, cell: float | None, path: Path) -> Grid:
    """Of (n, 3) points. With no `cell`, it is a round number near their spacing, so that neighbouring files join."""
    from scipy import ndimage

    usual, wide = _spacings(points[:, :2], path)
    cell = cell or _round_number(usual)
    low, high = (np.array([extreme(points[:, axis]) for axis in (0, 1)]) / cell for extreme in (np.min, np.max))
    west, south = np.floor(low).tolist()
    east, north = np.ceil(high).tolist()
    shape = int(north - south) + 1, int(east - west) + 1
    limits.CELLS.check(shape[0] * shape[1], path, "check it for a stray point, or give a larger `resolution`")
    rows, columns = north - points[:, 1] / cell, points[:, 0] / cell - west
    heights = _fitted(rows, columns, points[:, 2], shape)

    # Closing the points' cells fills the gaps among them, and leaves their outline where it is.
    reach = max(_WIDEST_GAP * wide / cell, 3)
    is_empty = np.ones(shape, bool)
    is_empty[np.rint(rows).astype(np.intp), np.rint(columns).astype(np.intp)] = False
    is_near = ndimage.distance_transform_edt(is_empty) <= reach
    if not is_near.all():
        heights[ndimage.distance_transform_edt(is_near) < reach - max(_BEYOND * usual / cell, 1)] = np.nan
    return Grid.of(path, heights, Place(np.array([[cell, 0, west * cell], [0, -cell, north * cell], [0, 0, 1]])))


def _spacings(places: Floats, path: Path) -> tuple[float, float]:
    """The side of the square that a point has to itself: usually, and where they are sparse."""
    from scipy.spatial import KDTree

    some = np.unique(
        places[np.random.default_rng(0).choice(len(places), min(len(places), _SAMPLED), replace=False)], axis=0
    )
    if len(some) < 3 or np.linalg.matrix_rank(some - some[0]) < 2:
        raise InputError("its points lie on one line, and make no surface", path)
    count = min(_NEIGHBOURS, len(some) - 1)
    radii = KDTree(some).query(some, count + 1)[0][:, -1]
    usual, wide = np.quantile(radii, (0.5, 0.9)) * np.sqrt(np.pi / count * min(_SAMPLED / len(places), 1))
    return float(usual), float(wide)


def _round_number(size: float) -> float:
    """The nearest of 1, 2 and 5 times a power of ten."""
    choices = np.array([1, 2, 5, 10]) * 10.0 ** np.floor(np.log10(size))
    return float(f"{choices[np.abs(np.log(choices / size)).argmin()]:.1g}")


def _fitted(rows: Floats, columns: Floats, heights: Floats, shape: tuple[int, int]) -> np.ndarray:
    """Each point is shared among the four samples round it. Then, round by round, so is what the grid misses it by."""
    from scipy.sparse import csr_array

    top, left = np.minimum(rows.astype(np.int32), shape[0] - 2), np.minimum(columns.astype(np.int32), shape[1] - 2)
    down, across = (rows - top).astype(np.float32), (columns - left).astype(np.float32)
    shares = np.stack([(1 - down) * (1 - across), (1 - down) * across, down * (1 - across), down * across], axis=1)
    corners = (top * shape[1] + left)[:, None] + np.array([0, 1, shape[1], shape[1] + 1], np.int32)
    starts = np.arange(0, shares.size + 1, 4, dtype=np.int32)
    blend = csr_array((shares.ravel(), corners.ravel(), starts), (len(heights), shape[0] * shape[1]))
    mean = heights.mean()
    wanted = (heights - mean).astype(np.float32)
    weights = blend.T @ np.ones(len(heights), np.float32)
    is_known = weights > min(_LEAST_WEIGHT, weights.max() / 2)
    grid = np.zeros(len(weights), np.float32)
    for number in range(_ROUNDS):
        grid += blend.T @ (wanted - blend @ grid) / np.where(is_known, weights, np.inf)
        if number in (0, _ROUNDS - 1):
            grid = filled(np.where(is_known, grid, np.nan).reshape(shape)).ravel()
    return np.asarray(grid.reshape(shape) + mean)
