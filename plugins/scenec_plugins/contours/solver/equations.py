"""Builds the linear equations for the levels h and the signs s of the contour segments.

A level is a height in intervals. A sign is 1 if the segment's normal points uphill. A band is the ground between
adjacent contours, and the middle of the band on side f (±1) of a segment has the level h + s f / 2. Two segments that
face one band agree on that, both on a slope and over a crest.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from scenec.arrays import Floats
from scenec.contouring import Links
from scenec.contouring.arrays import Ints
from scenec_plugins.contours.evidence.interval import ContourLevels
from scenec_plugins.contours.evidence.observations import ON_LINE_DISTANCE, HeightSource, Observation
from scenec_plugins.contours.linking import LinkedLines

# The weight of each kind of equation, relative to that of one square of band
_ALONG_LINE_WEIGHT = 6.0
_ON_LINE_WEIGHTS = {HeightSource.PICK: 100.0, HeightSource.LABEL: 30.0, HeightSource.COLOR: 30.0}
_IN_BAND_WEIGHT = 30.0  # A picked spot height on a clean drawing.
_SPOT_WEIGHT = 1.0  # Any other spot height.
_WHOLE_LINE_FACTOR = 20.0  # The factor by which the weight rises between whole lines, on a clean drawing.
_CLIFF_FACTOR = 30  # The factor by which the weight falls on a cliff.

_LABEL_REACH = 45  # cells
_CLIFF_SPACING = 1.2  # The distance in cells between lines that have run together.
_HALVES = np.array([[0.5], [-0.5]])


class Equations(NamedTuple):
    """Stores the linear system `on_levels @ h + on_signs @ s = targets` for the levels h and signs s of the lines.

    Each row has a weight. The rows for the known heights come last.
    """

    on_levels: sparse.csr_array
    on_signs: sparse.csr_array
    targets: Floats
    base_weights: Floats


class _Rows(NamedTuple):
    pieces: Ints
    """The two contour segments of each equation, with the shape (2, rows)."""
    on_signs: Floats
    base_weights: Floats


def equations_of(linked: LinkedLines, observations: Sequence[Observation], levels: ContourLevels) -> Equations:
    """Returns the solver's equations for adjacent contours, for consecutive segments, and for the known heights."""
    network = linked.network
    is_unbroken = linked.is_unbroken[network.owners]
    is_skipped = linked.index_lines.is_skipped if linked.index_lines else False
    along, certainty = network.along
    links = [
        _band_equations(network.across, linked.cliff_fractions, 1, np.where(is_skipped, 0.01, 1), linked),
        _Rows(
            along,
            np.zeros(along.shape),
            _ALONG_LINE_WEIGHT
            * (certainty**3 + 3 * _stiffening(linked) * is_unbroken[along[0]] * linked.is_certain_join),
        ),
    ]
    if index := linked.index_lines:
        links.append(_band_equations(index.across, linked.index_cliff_fractions, index.period, 1, linked))
    pieces, on_signs, base_weights = map(np.hstack, zip(*links, strict=True))

    offsets, targets, known_weights = (
        np.array([_observation_equation(item, linked, levels) for item in observations]).reshape(-1, 3).T
    )
    count = len(network.sizes)
    # A label lies in a gap of its line, so its height goes to the best linked segment at or beside the gap.
    reach = np.array(
        [min(_LABEL_REACH, 2 * network.spacing) * (item.source == HeightSource.LABEL) for item in observations], int
    )
    points = np.array([item.point for item in observations], int)
    nearby = network.pieces[np.stack([network.lines.along(direction * reach, points) for direction in (0, -1, 1)])]
    linkage = np.bincount(links[0].pieces.ravel(), np.tile(links[0].base_weights, 2), count)[nearby].clip(
        max=_ALONG_LINE_WEIGHT
    )
    known = np.take_along_axis(nearby, linkage.argmax(axis=0)[None], axis=0)
    on_levels = np.broadcast_to(2 * _HALVES, pieces.shape)
    return Equations(
        sparse.vstack([_matrix(pieces, on_levels, count), _matrix(known, np.ones(known.shape), count)], "csr"),
        sparse.vstack([_matrix(pieces, on_signs, count), _matrix(known, offsets, count)], "csr"),
        np.append(np.zeros(len(base_weights)), targets),
        np.append(base_weights, known_weights),
    )


def _stiffening(linked: LinkedLines) -> float:
    return _WHOLE_LINE_FACTOR * linked.noise.exactness


def _band_equations(
    links: Links, cliff: Floats, period: int, base_weights: Floats | float, linked: LinkedLines
) -> _Rows:
    """Returns the equations that relate the levels of two contour segments that face each other.

    On a cliff the lines have merged, so the number of lines is estimated from the width of the cliff.
    """
    network = linked.network
    steps = np.maximum(period, cliff * links.widths / _CLIFF_SPACING)
    certainty = (network.certainty[links.pieces].min(axis=0) * links.straightness) ** 4 / (1 + _CLIFF_FACTOR * cliff)
    certainty *= 1 + _stiffening(linked) * linked.is_unbroken[network.owners[links.pieces]].all(axis=0)
    return _Rows(links.pieces, _HALVES * steps * links.sides, base_weights * links.squares * certainty)


def _observation_equation(item: Observation, linked: LinkedLines, levels: ContourLevels) -> tuple[float, float, float]:
    """Returns the offset, the target level and the weight of the least-squares equation for one known height.

    The offset is how far the height lies from its nearest line toward the next line in front, as a fraction.
    """
    level = float(levels.levels(item.height))
    if item.is_on_line:
        return 0, round(level), _ON_LINE_WEIGHTS[item.source]
    network = linked.network
    side = float(network.lines.sides_of(item.position, np.array(item.point)))
    if item.distance > ON_LINE_DISTANCE + item.blur and not levels.contains(item.height):
        return (
            side / 2,
            np.floor(level) + 0.5,
            _SPOT_WEIGHT + _IN_BAND_WEIGHT * linked.noise.exactness * bool(item.pick),
        )
    width = network.widths[network.pieces[item.point]]
    return side * min(0.5, item.distance / width), level, _SPOT_WEIGHT


def _matrix(pieces: Ints, factors: ArrayLike, count: int) -> sparse.csr_array:
    rows = np.tile(np.arange(pieces.shape[1]), len(pieces))
    return sparse.csr_array((np.ravel(factors), (rows, pieces.ravel())), shape=(pieces.shape[1], count))
