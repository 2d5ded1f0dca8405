"""Estimates which side of a contour line is higher, from closed rings, depression ticks, water and labels.

Each function returns a prior for every piece, which is the log odds that its front is the higher side.
"""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from scenec.arrays import Floats
from scenec.contouring import LineNetwork
from scenec_plugins.contours.evidence.observations import HeightSource, Observation
from scenec_plugins.contours.linking import LinkedLines

# Log odds
_HILL_ODDS = 1.2
_UNPICKED_HILL_ODDS = 3.2  # This is higher because users who pick lines are asked to pick every depression.
_TICK_ODDS = 1.0  # For each marked sample of a tick.
_WATER_ODDS = 0.8  # For each length of bank that equals the distance between lines.
_LABEL_TOP_ODDS = 3.0

_MIN_TICKS = 6  # The number of marked samples that a line needs for its ticks to count.
_UPSIDE_DOWN_SINE = 0.3  # The sine of the angle by which the top of a label points down the page.
_MIN_UPSIDE_DOWN_FRACTION = 0.12  # The fraction of the labels that must be upside down.


def ring_prior(network: LineNetwork, *, has_picked_lines: bool) -> Floats:
    """Returns the log odds that each segment's normal points uphill, assuming that closed contours are hills.

    The odds of each closed contour are divided among its segments.
    """
    lines = network.lines
    points = lines.points.astype(float) @ (1, 1j)
    signed_areas = np.bincount(lines.owners, (points.conj() * points[lines.along(1)]).imag, len(lines.sizes))
    odds = _UNPICKED_HILL_ODDS if has_picked_lines else _HILL_ODDS
    return np.asarray((odds * np.sign(signed_areas) * lines.is_ring / lines.sizes)[network.owners] * network.sizes)


def tick_prior(linked: LinkedLines) -> Floats:
    """Returns the log odds that each segment's normal points uphill, given that depression ticks point down.

    One or two ticks on a line are ignored.
    """
    network = linked.network
    positions = linked.marked(linked.sheet.marks.tick)
    points = network.points_near(positions)
    sides = network.lines.sides_of(positions, points)
    by_line = np.bincount(network.lines.owners[points], sides, len(network.lines.sizes))
    priors = -_TICK_ODDS * np.bincount(network.pieces[points], sides, len(network.sizes))
    return np.asarray(priors * (abs(by_line) >= _MIN_TICKS)[network.owners])


def water_prior(linked: LinkedLines) -> Floats:
    """Returns the log odds that each segment's normal points uphill, given that ground rises away from water."""
    network = linked.network
    lines = network.lines
    water = linked.marked(linked.sheet.marks.water)
    stride = max(2, int(network.spacing / 2))
    distances, nearest = KDTree(water).query(lines.points[::stride], distance_upper_bound=3 * network.spacing)
    is_near = nearest < len(water)
    points = np.flatnonzero(is_near) * stride
    distances = distances[is_near]
    away = np.vecdot(lines.points[points] - water[nearest[is_near]], lines.normals[points]) / distances.clip(2)
    priors = _WATER_ODDS * away * np.exp(-distances / network.spacing) * stride / network.spacing
    return np.bincount(network.pieces[points], priors, len(network.sizes)).astype(float)


def label_prior(observations: Sequence[Observation], network: LineNetwork) -> Floats:
    """Returns the log odds that each segment's normal points uphill, given that the tops of labels face uphill.

    This convention is assumed only if the map prints some of its labels upside down.
    """
    priors = np.zeros(len(network.sizes))
    ups = {item.point: item.number.box.up for item in observations if item.number and item.source == HeightSource.LABEL}
    if sum(up[0] > _UPSIDE_DOWN_SINE for up in ups.values()) > max(1, _MIN_UPSIDE_DOWN_FRACTION * len(ups)):
        for point, up in ups.items():
            priors[network.pieces[point]] += _LABEL_TOP_ODDS * np.sign(up @ network.lines.normals[point])
    return priors
