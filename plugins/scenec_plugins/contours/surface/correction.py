"""Corrects an interpolated surface so that it passes through known heights that lie between or off its contours."""

import numpy as np
from scipy import ndimage
from scipy.spatial.distance import cdist

from scenec.arrays import Floats
from scenec.contouring import Lattice
from scenec.contouring.arrays import Positions, Singles

_MIN_RESIDUAL = 0.15  # No correction is made if every residual is below this fraction of a step.
_MAX_HEIGHTS = 1500
_MAX_NODES = 15_000


def heights_at(surface: Singles, rows: Floats, columns: Floats, positions: Positions) -> Floats:
    """Returns the bilinearly interpolated heights at some positions, from a surface sampled on `rows` and `columns`."""
    samples = [np.interp(at, axis, np.arange(len(axis))) for at, axis in zip(positions.T, (rows, columns), strict=True)]
    return np.asarray(ndimage.map_coordinates(surface, samples, order=1))


def kriging_corrected(
    surface: Singles,
    axes: tuple[Floats, Floats],
    positions: Floats,
    misses: Floats,
    slack: Floats,
    reach: float,
    step: float,
    *,
    spread: bool = True,
) -> Singles:
    """Returns the surface plus a smooth correction, found by kriging the height residuals `misses` at `positions`.

    A missing contour line leaves a whole area too low or too high, so the correction spreads over `reach` cells.
    `slack` is the variance of each height relative to that of the correction, and is near 0 for a height that must be
    matched.
    """
    if (abs(misses) < _MIN_RESIDUAL * step).all():
        return surface
    worst = np.argsort(-abs(misses) / (1 + slack), kind="stable")[:_MAX_HEIGHTS]
    positions, misses, slack = positions[worst], misses[worst], slack[worst]
    rows, columns = axes
    # Residuals this large are not noise, so the correction reaches from one known height to the next.
    if spread and np.sqrt(np.mean(misses**2)) > step:
        reach = max(reach, np.sqrt(np.ptp(rows) * np.ptp(columns) / len(positions)))
    lattice = Lattice.covering(positions, rows, columns, reach / 8, _MAX_NODES)
    nodes = np.stack(np.meshgrid(*lattice.axes, indexing="ij"), axis=2).reshape(-1, 2)
    bumps = np.exp(-((cdist(nodes, positions).astype(np.float32) / reach) ** 1.5))
    sizes = np.linalg.solve(lattice.sampling(positions) @ bumps + np.diag(slack), misses).astype(np.float32)
    return surface + lattice.upsample((bumps @ sizes).reshape(lattice.shape), rows, columns)
