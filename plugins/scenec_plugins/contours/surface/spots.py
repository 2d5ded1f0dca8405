"""Takes a surface through the picks that the lines alone would have it miss."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage
from scipy.spatial.distance import cdist

from scenec.spatial.rotation import Floats
from scenec_plugins.contours.arrays import Places, Singles
from scenec_plugins.contours.control.heights import Control
from scenec_plugins.contours.surface.bands import Contours
from scenec_plugins.contours.surface.lattice import Lattice

_REACH = 10  # spacings
_MISSED = 0.15  # of a step
_MOST_PICKS = 1500
_MOST_NODES = 15_000


def heights_at(surface: Singles, rows: Floats, columns: Floats, places: Places) -> Floats:
    """Of a surface on those rows and columns."""
    samples = [np.interp(at, axis, np.arange(len(axis))) for at, axis in zip(places.T, (rows, columns), strict=True)]
    return np.asarray(ndimage.map_coordinates(surface, samples, order=1))


def through_picks(
    surface: Singles, rows: Floats, columns: Floats, picks: Sequence[Control], contours: Contours
) -> Singles:
    """Lines that were not seen leave a whole area short. Made up at the picks alone, that would raise spikes."""
    places = np.array([pick.place for pick in picks]).reshape(-1, 2)
    misses = [pick.height for pick in picks] - heights_at(surface, rows, columns, places)
    if (abs(misses) < _MISSED * contours.step).all():
        return surface
    worst = np.argsort(-abs(misses), kind="stable")[:_MOST_PICKS]
    places = places[worst]
    misses = misses[worst]
    reach = _REACH * contours.network.spacing
    if np.sqrt(np.mean(misses**2)) > contours.step:  # Such misses are not noise, so they reach from pick to pick.
        reach = max(reach, np.sqrt(np.ptp(rows) * np.ptp(columns) / len(places)))
    lattice = Lattice.under(places, rows, columns, reach / 8, _MOST_NODES)
    nodes = np.stack(np.meshgrid(*lattice.axes, indexing="ij"), axis=2).reshape(-1, 2)
    bumps = np.exp(-((cdist(nodes, places).astype(np.float32) / reach) ** 1.5))
    at_picks = lattice.sampling(places) @ bumps
    sizes = np.linalg.solve(at_picks + 0.02 * np.eye(len(places)), misses).astype(np.float32)
    return surface + lattice.enlarged((bumps @ sizes).reshape(lattice.shape), rows, columns)
