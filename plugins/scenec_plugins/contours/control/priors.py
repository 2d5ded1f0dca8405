"""What tells a line's higher side: ticks, water, the tops of labels, and that most rings are hills.

Each gives a *lean* for every piece: the log odds that its front is the higher.
"""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from scenec.spatial.rotation import Floats
from scenec_plugins.contours.control.heights import Control, Source
from scenec_plugins.contours.linking import LinkedLines
from scenec_plugins.contours.pieces.network import Network

# Someone who picks lines is asked to pick the hollows.
_HILL = 1.2
_UNPICKED_HILL = 3.2
_TICK = 1.0  # for a sample of tick
_WATER = 0.8  # a spacing of bank
_LABEL_TOP = 3.0  # a label
_FEWEST_TICKS = 6  # samples on a line
# a sine, and a share of the labels
_UPSIDE_DOWN = 0.3
_SOME = 0.12


def rings_are_hills(network: Network, *, has_picked_lines: bool) -> Floats:
    """Spread over each ring's pieces."""
    lines = network.lines
    places = lines.points.astype(float) @ (1, 1j)
    inward = np.bincount(
        lines.owners, (places.conj() * places[lines.along(1)]).imag, len(lines.sizes)
    )  # twice the area
    odds = _UNPICKED_HILL if has_picked_lines else _HILL
    return np.asarray((odds * np.sign(inward) * lines.is_ring / lines.sizes)[network.owners] * network.sizes)


def ticks_point_down(linked: LinkedLines) -> Floats:
    """A line with one or two is not believed."""
    network = linked.network
    places = linked.marked(linked.sheet.marks.tick)
    points = network.points_near(places)
    sides = network.lines.sides_of(places, points)
    by_line = np.bincount(network.lines.owners[points], sides, len(network.lines.sizes))
    leans = -_TICK * np.bincount(network.pieces[points], sides, len(network.sizes))
    return np.asarray(leans * (abs(by_line) >= _FEWEST_TICKS)[network.owners])


def water_lies_low(linked: LinkedLines) -> Floats:
    """Ground rises away from streams and lakes."""
    network = linked.network
    lines = linked.network.lines
    water = linked.marked(linked.sheet.marks.water)
    stride = max(2, int(network.spacing / 2))
    distances, nearest = KDTree(water).query(lines.points[::stride], distance_upper_bound=3 * network.spacing)
    is_near = nearest < len(water)
    points = np.flatnonzero(is_near) * stride
    distances = distances[is_near]
    away = np.vecdot(lines.points[points] - water[nearest[is_near]], lines.normals[points]) / distances.clip(2)
    leans = _WATER * away * np.exp(-distances / network.spacing) * stride / network.spacing
    return np.bincount(network.pieces[points], leans, len(network.sizes)).astype(float)


def label_tops_point_up(control: Sequence[Control], network: Network) -> Floats:
    """A map that prints some labels upside down does so to make their tops point uphill. A plot never does."""
    priors = np.zeros(len(network.sizes))
    ups = {own.point: own.number.box.up for own in control if own.number and own.source == Source.LABEL}
    if sum(up[0] > _UPSIDE_DOWN for up in ups.values()) > max(1, _SOME * len(ups)):
        for point, up in ups.items():
            priors[network.pieces[point]] += _LABEL_TOP * np.sign(up @ network.lines.normals[point])
    return priors
