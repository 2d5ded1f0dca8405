"""Follows the ridges of the segmenter's answer, which are the middles of the contours."""

from dataclasses import replace

import numpy as np
from scipy import ndimage
from scipy.special import expit
from skimage.morphology import skeletonize

from scenec_plugins.contours.arrays import Mask, Numbers, Singles
from scenec_plugins.contours.chains import chained
from scenec_plugins.contours.lines import Lines

FINE = 2  # samples in a cell

_FAINTEST = -1.4  # log odds
_SHORTEST = 5  # samples. Anything shorter is a whisker of the thinning.


def trace_ridges(log_odds: Singles, core: tuple[slice, ...]) -> Lines:
    """Those within `core`, cut at every fork. `log_odds` has `FINE` samples in a cell."""
    lines = middles_of(_is_ridge(log_odds), core)
    lines = replace(lines, certainty=expit(log_odds[lines.cells(log_odds.shape)]))
    lines = lines.only((lines.sizes >= _SHORTEST)[lines.owners]).smoothed().thinned(FINE)
    points = (_on_the_crest(lines, log_odds) + 0.5) / FINE - 0.5
    return replace(lines, points=points).smoothed()


def _is_ridge(log_odds: Singles) -> Mask:
    """Where lines crowd, the odds stay high between them, but are still less than on either side."""
    is_ridge = log_odds > _FAINTEST
    padded = np.pad(log_odds.clip(-3, 1), 2, "edge")
    width = padded.shape[1]
    at = np.flatnonzero(np.pad(is_ridge, 2))
    ring = (2, 2 * width, width + 1, width - 1)
    around = sum(padded.ravel()[at + way * step] for step in ring for way in (1, -1)) / (2 * len(ring))
    is_ridge[is_ridge] = padded.ravel()[at] > around - 0.05
    return is_ridge


def middles_of(mask: Mask, core: tuple[slice, ...] = np.s_[:, :]) -> Lines:
    """The mask's skeleton within `core`, cut at every fork, with a point in each sample."""
    skeleton = np.zeros(mask.shape, bool)
    skeleton[core] = skeletonize(mask)[core]
    samples, first, second = _neighbours(skeleton)
    is_fork = np.bincount(np.concatenate([first, second]), minlength=len(samples)) > 2
    is_plain = ~is_fork[first] & ~is_fork[second]
    order, sizes, is_ring = chained(len(samples), first[is_plain], second[is_plain])
    return Lines(samples[order].astype(np.float32), np.ones(len(order), np.float32), sizes, is_ring)


def _neighbours(skeleton: Mask) -> tuple[Numbers, Numbers, Numbers]:
    """The samples, and the pairs that touch. A corner does not count where there is a way round it."""
    padded = np.pad(skeleton, 1)
    width = padded.shape[1]
    flat = padded.ravel()
    at = np.flatnonzero(flat)
    left, right, below = flat[at - 1], flat[at + 1], flat[at + width]
    touches = {
        1: right,
        width: below,
        width + 1: flat[at + width + 1] & ~right & ~below,
        width - 1: flat[at + width - 1] & ~left & ~below,
    }
    first = np.concatenate([np.flatnonzero(found) for found in touches.values()])
    second = np.concatenate([np.searchsorted(at, at[found] + step) for step, found in touches.items()])
    return np.column_stack(np.divmod(at, width)) - 1, first, second


def _on_the_crest(lines: Lines, log_odds: Singles) -> Singles:
    """Each point, moved across its line to the centre of the probability."""
    offsets = np.arange(-2, 3, dtype=np.float32)
    across = lines.points[:, None] + offsets[:, None] * lines.normals[:, None]
    weights = expit(ndimage.map_coordinates(log_odds, across.transpose(2, 0, 1), order=1, mode="nearest"))
    return np.asarray(lines.points + lines.normals * (weights @ offsets / weights.sum(axis=1))[:, None])
