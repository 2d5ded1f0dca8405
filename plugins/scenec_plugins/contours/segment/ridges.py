"""Traces the ridges of the segmenter's output, which are the centre lines of the contours."""

from dataclasses import replace

import numpy as np
from scipy import ndimage
from scipy.special import expit

from scenec.contouring import LineSet
from scenec.contouring.arrays import Ints, Mask, Singles
from scenec_plugins.contours.chains import order_chains
from scenec_plugins.contours.segment.thinning import skeletonise

OVERSAMPLING = 2  # The number of output samples along each side of a cell.

_MIN_LOG_ODDS = -1.4  # The lowest log odds at which a sample can be part of a line.
_MIN_LENGTH = 5  # A line with fewer samples than this is a spur left by skeletonisation.


def trace_ridges(log_odds: Singles, core: tuple[slice, ...]) -> LineSet:
    """Traces the centre lines of contours in the neural network's output, and splits them at every junction.

    Only the window `core` is traced. `log_odds` has `OVERSAMPLING` samples along each side of a cell.
    """
    lines = skeleton_lines(_is_ridge(log_odds), core)
    lines = replace(lines, certainty=expit(log_odds[lines.cells(log_odds.shape)]))
    lines = lines.select((lines.sizes >= _MIN_LENGTH)[lines.owners]).smoothed().thinned(OVERSAMPLING)
    points = (_centred_on_ridges(lines, log_odds) + 0.5) / OVERSAMPLING - 0.5
    return replace(lines, points=points).smoothed()


def _is_ridge(log_odds: Singles) -> Mask:
    """Returns a mask of the ridges in the neural network's log odds that each sample is on a contour line.

    A ridge sample has high odds, which are not lower than those around it. Between dense lines the odds stay high, but
    they are still lower than on the lines to either side.
    """
    is_ridge = log_odds > _MIN_LOG_ODDS
    padded = np.pad(log_odds.clip(-3, 1), 2, "edge")
    width = padded.shape[1]
    at = np.flatnonzero(np.pad(is_ridge, 2))
    ring = (2, 2 * width, width + 1, width - 1)
    around = sum(padded.ravel()[at + sign * step] for step in ring for sign in (1, -1)) / (2 * len(ring))
    is_ridge[is_ridge] = padded.ravel()[at] > around - 0.05
    return is_ridge


def skeleton_lines(mask: Mask, core: tuple[slice, ...] = np.s_[:, :]) -> LineSet:
    """Thins a mask to its skeleton, and returns the part in the window `core` as lines that are split at junctions.

    Each pixel of the skeleton becomes one point.
    """
    skeleton = np.zeros(mask.shape, bool)
    skeleton[core] = skeletonise(mask)[core]
    samples, first, second = _neighbours(skeleton)
    is_junction = np.bincount(np.concatenate([first, second]), minlength=len(samples)) > 2
    is_plain = ~is_junction[first] & ~is_junction[second]
    order, sizes, is_ring = order_chains(len(samples), first[is_plain], second[is_plain])
    return LineSet(samples[order].astype(np.float32), np.ones(len(order), np.float32), sizes, is_ring)


def _neighbours(skeleton: Mask) -> tuple[Ints, Ints, Ints]:
    """Returns the positions of the skeleton's samples, and two arrays of indices for the adjacent pairs.

    Diagonal neighbours do not count if they are also connected through a horizontal or vertical neighbour.
    """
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


def _centred_on_ridges(lines: LineSet, log_odds: Singles) -> Singles:
    """Returns the traced points, each moved along its normal to the centre of the contour line.

    The centre is the centroid of the probabilities that the neural network gives across the line.
    """
    offsets = np.arange(-2, 3, dtype=np.float32)
    across = lines.points[:, None] + offsets[:, None] * lines.normals[:, None]
    weights = expit(ndimage.map_coordinates(log_odds, across.transpose(2, 0, 1), order=1, mode="nearest"))
    return np.asarray(lines.points + lines.normals * (weights @ offsets / weights.sum(axis=1))[:, None])
