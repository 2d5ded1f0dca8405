"""A surface through pieces whose levels are only nearly right, and exactly through the clicks."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, sparse
from scipy.interpolate import RBFInterpolator
from scipy.spatial import KDTree

from scenec.spatial.rotation import Floats
from scenec_plugins.contours import multigrid
from scenec_plugins.contours.fringes.levels import fitted_levels
from scenec_plugins.contours.fringes.pieces import Pieces
from scenec_plugins.contours.lattice import Lattice

_NODE_PIXELS, _MOST_NODES = 3.0, 1_500_000
_SMOOTHING = 0.45  # of the distance between lines
_DOUBTFUL = 0.4  # levels by which a piece's links are missed
_CORRECTION_NODES = 150  # along the longer side
_TOLERANCE = 0.003


class Fit(NamedTuple):
    surface: NDArray[np.float32]
    is_doubtful: NDArray[np.bool_]
    """By piece."""
    unaided: Floats
    """By click, its level as the lines alone give it."""


def fitted_surface(
    pieces: Pieces, clicks: Floats, levels: Floats, shape: tuple[int, ...], step: tuple[int, int]
) -> Fit:
    """In levels, at every `step` (across, down) pixels. `clicks` are rows and columns."""
    lattice = Lattice(shape, max(_NODE_PIXELS, min(step), float(np.sqrt(np.prod(shape) / _MOST_NODES))))
    every = np.s_[:: int(lattice.spacing)]
    places, numbers = pieces.places[every].clip(0, np.subtract(shape, 1)), pieces.numbers[every]
    clicked = numbers[KDTree(places, balanced_tree=False).query(clicks)[1]]
    found, misses, unaided = fitted_levels(pieces.network, clicked, levels)

    weights = 1 / (1 + (misses[numbers] / _DOUBTFUL) ** 4)
    weights *= np.prod(shape) / len(places) / (_SMOOTHING * pieces.network.spacing) ** 4
    sampling, base = lattice.sampling(places), levels.mean()
    weighted, usual = sampling.T @ sparse.diags_array(weights), weights.sum() / np.prod(lattice.shape)
    holding = weighted @ sampling + 1e-6 * usual * sparse.eye_array(sampling.shape[1])
    matrix, loads = (lattice.bending(np.ones(lattice.shape)) + holding).tocsr(), weighted @ (found[numbers] - base)
    nodes = multigrid.solve(matrix, loads, lattice.shape, None, _TOLERANCE * usual * np.sqrt(len(loads)))
    left = levels - base - lattice.sampling(clicks) @ nodes
    nodes = nodes.reshape(lattice.shape) + _spread(left, clicks / lattice.spacing, lattice.shape) + base
    return Fit(lattice.enlarged(nodes, step), misses > _DOUBTFUL, unaided[clicked])


def _spread(values: Floats, places: Floats, shape: tuple[int, int]) -> Floats:
    """Lines that were not seen leave heights short. Made up at the clicks alone, that would raise spikes."""
    coarse = np.ceil(np.multiply(shape, min(1, _CORRECTION_NODES / max(shape)))).astype(int).clip(2)
    grid = np.stack(np.meshgrid(*map(np.linspace, (0, 0), np.subtract(shape, 1), coarse), indexing="ij"), axis=2)
    between = RBFInterpolator(places, values, kernel="linear", smoothing=0.5)
    return np.asarray(ndimage.zoom(between(grid.reshape(-1, 2)).reshape(coarse), shape / coarse, order=1))
