"""Which pieces of line face each other over a band, and which run on from each other."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from scenec.spatial.rotation import Floats
from scenec_plugins.contours.fringes.chains import TOUCHING, Numbers
from scenec_plugins.contours.fringes.ridges import FINE, Singles

_FACING, _IN_LINE, _PARALLEL = 0.7, 0.4, 0.7  # cosines
_SHORT_GAP = 3  # pixels
_SOLID = 0.3  # of a line's darkness. Where a band is darker than this, lines have run together in it.
_CLOSEST = 2.0  # pixels between such lines


class Links(NamedTuple):
    pieces: Numbers
    """(2, links)"""
    sides: NDArray[np.int8]
    """(2, links). 1 where the band lies in front of the piece, else -1. Along a line: equal if they face alike."""
    weights: Floats
    gaps: Floats
    """In pixels."""
    hidden: Floats
    """The number of lines between the two that have run together."""


class Network(NamedTuple):
    across: Links
    along: Links
    sizes: Floats
    """Of the pieces."""
    from_water: Floats
    """For each piece, how much of it has water close behind, less how much has water close in front."""
    spacing: float
    """Pixels between lines."""


def find_links(
    points: NDArray[np.int32], normals: Singles, pieces: Numbers, darkness: Singles, core: tuple[slice, slice]
) -> tuple[Links, Links]:
    """Those over bands, and those along lines, that meet within `core`. Neighbours are as in a Voronoi diagram."""
    numbers = np.full(np.multiply(darkness.shape, FINE), -1, np.int32)
    numbers[tuple(points.T)] = np.arange(len(points))
    nearest = ndimage.distance_transform_edt(numbers < 0, return_distances=False, return_indices=True)
    nearest = numbers[tuple(nearest[:, core[0].start : core[0].stop + 1, core[1].start : core[1].stop + 1])]
    owners = pieces[nearest]
    pairs = np.hstack(
        [
            np.stack([nearest[one][is_border := owners[one] != owners[other]], nearest[other][is_border]])
            for one, other in ((np.s_[:-1, :-1], np.s_[1:, :-1]), (np.s_[:-1, :-1], np.s_[:-1, 1:]))
        ]
    )
    first, second = pairs = np.where(pieces[pairs[0]] < pieces[pairs[1]], pairs, pairs[::-1])
    lengths = np.linalg.norm(ways := points[second] - points[first], axis=1)
    facing = np.stack([np.vecdot(ways, normals[first]), -np.vecdot(ways, normals[second])]) / lengths
    cosines, aside = np.vecdot(normals[first], normals[second]), np.abs(facing).max(axis=0)

    over = (np.abs(facing).min(axis=0) > _FACING) & (lengths > TOUCHING)
    between = darkness[tuple((points[first[over]] + points[second[over]]).T // (2 * FINE))]
    hidden = ((between - _SOLID) / (1 - _SOLID)).clip(0, 1) * (lengths[over] / FINE / _CLOSEST - 1).clip(0)
    weights = facing[:, over].prod(axis=0) ** 2 / FINE
    across = summed(pieces[pairs[:, over]], facing[:, over] > 0, weights, lengths[over] / FINE, hidden)

    is_in_line = (aside < _IN_LINE) & (lengths * aside < 2 + lengths / 10)
    on = (np.abs(cosines) > _PARALLEL) & (is_in_line | (lengths < TOUCHING))
    sides = np.stack([np.ones(on.sum(), bool), cosines[on] > 0])
    along = summed(pieces[pairs[:, on]], sides, lengths[on] ** -4, lengths[on] / FINE, np.zeros(on.sum()))
    return across, along._replace(weights=1 / (1 + (along.gaps / _SHORT_GAP) ** 2))


def summed(pieces: Numbers, in_front: NDArray[np.bool_], weights: Floats, *values: Floats) -> Links:
    """One link for each pair of sides, with the mean of its `values`."""
    keys = (2 * pieces.astype(np.int64) + in_front).T @ (2**32, 1)
    _, firsts, numbers = np.unique(keys, return_index=True, return_inverse=True)
    totals = np.bincount(numbers, weights).astype(float)
    means = (np.bincount(numbers, weights * each) / totals for each in values)
    return Links(pieces[:, firsts], np.where(in_front[:, firsts], 1, -1).astype(np.int8), totals, *means)
