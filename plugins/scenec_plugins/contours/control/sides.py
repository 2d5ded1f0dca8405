"""What tells a line's higher side: ticks, water, the tops of labels, and that most rings are hills.

Each gives a *lean* for every piece: the log odds that its front is the higher.
"""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from scenec.spatial.rotation import Floats
from scenec_plugins.contours.control.labels import Label
from scenec_plugins.contours.drawing import Drawing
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


def ticks_point_down(drawing: Drawing) -> Floats:
    """A line with one or two is not believed."""
    network = drawing.network
    places = drawing.marked(drawing.marks.tick)
    points = network.points_near(places)
    sides = network.lines.sides_of(places, points)
    by_line = np.bincount(network.lines.owners[points], sides, len(network.lines.sizes))
    leans = -_TICK * np.bincount(network.pieces[points], sides, len(network.sizes))
    return np.asarray(leans * (abs(by_line) >= _FEWEST_TICKS)[network.owners])


def water_lies_low(drawing: Drawing) -> Floats:
    """Ground rises away from streams and lakes."""
    network = drawing.network
    lines = drawing.network.lines
    water = drawing.marked(drawing.marks.water)
    stride = max(2, int(network.spacing / 2))
    distances, nearest = KDTree(water).query(lines.points[::stride], distance_upper_bound=3 * network.spacing)
    is_near = nearest < len(water)
    points = np.flatnonzero(is_near) * stride
    distances = distances[is_near]
    away = np.vecdot(lines.points[points] - water[nearest[is_near]], lines.normals[points]) / distances.clip(2)
    leans = _WATER * away * np.exp(-distances / network.spacing) * stride / network.spacing
    return np.bincount(network.pieces[points], leans, len(network.sizes)).astype(float)


def label_tops_point_up(labels: Sequence[Label], network: Network) -> Floats:
    """A map that prints some labels upside down does so for this reason. A plot keeps them all readable."""
    leans = np.zeros(len(network.sizes))
    if sum(label.number.up[0] > _UPSIDE_DOWN for label in labels) > max(1, _SOME * len(labels)):
        for label in labels:
            leans[network.pieces[label.point]] += _LABEL_TOP * np.sign(
                label.number.up @ network.lines.normals[label.point]
            )
    return leans
