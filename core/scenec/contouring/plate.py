"""Fits a thin-plate surface that passes through contour lines and stays between the heights of adjacent lines.

The method is described in docs/contours-method.md.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import ndimage, sparse

from scenec.arrays import Floats
from scenec.contouring.arrays import Mask, Singles
from scenec.contouring.bands import ContourLines, NearestLines, SpotHeight
from scenec.contouring.lattice import Lattice
from scenec.contouring.multigrid import solve_multigrid

# These lengths are multiples of the mean distance between lines, so that the terrain does not depend on resolution.
_NODE_SPACING = 1 / 7
_PULL_LENGTH = 1 / 2  # The scale at which the pull toward a band's middle height balances the bending.
_SLOPE_BLUR = 1 / 6  # The blur of the slope from which the stiffness is computed.
_SMOOTHING_LENGTH = 1 / 30  # The scale below which the plate smooths the lines instead of following them.
_PLAIN_DISTANCE = 2  # Ground that is further than this from every line is a plain, or is unmapped.
# The limits of the node spacing in cells. It stays small, as the mean distance is misleading for a cliff by a plain.
_NODE_CELLS = (2.5, 3.5)
# The stiffness is proportional to (slope / mean slope + _EVEN_STIFFNESS) ** _STIFFNESS_POWER.
_EVEN_STIFFNESS = 0.3
_STIFFNESS_POWER = 1.5
_MARGIN = 0.25  # Heights within this fraction of an interval from a band's limit are eased away from it.
_BAND_MISMATCH = 0.3  # Heights that differ by more than this fraction of an interval belong to different bands.
# In each round, the residual force on a node may equal the pull that this fraction of an interval causes.
_TOLERANCES = np.array([0.3, 0.03])
_LOOSE_PULL = 0.03  # The fraction of the pull that remains where a node's band is uncertain.
_STRIP = 1_000_000  # The number of output samples that are computed at once.

MAX_NODES = 500_000  # Each node needs about a kilobyte of memory.


def plate_surface(
    contours: ContourLines,
    spots: Sequence[SpotHeight],
    rows: Floats,
    columns: Floats,
    advance: Callable[[float], None],
    max_nodes: int = MAX_NODES,
    spot_weight: float = 1,
) -> Singles:
    """Fits a thin-plate spline to contour lines and spot heights, and samples it on the grid `rows` x `columns`.

    The rows and the columns are in cells. Calls `advance` with progress increments that sum to 1.
    """
    network = contours.network
    spacing = network.spacing
    lattice = Lattice.covering(
        network.lines.points, rows, columns, float(np.clip(spacing * _NODE_SPACING, *_NODE_CELLS)), max_nodes
    )
    # Heights are solved in intervals relative to their mean, so that the tolerance means the same for every map.
    base = float(contours.heights.mean())
    levels = ((contours.heights - base) / contours.step).repeat(2)
    beyond = (contours.beyond.ravel() - base) / contours.step
    near = contours.nearby(*lattice.axes)
    middles = ((levels + beyond) / 2)[near.sides]
    band_confidence = _band_confidence(middles, near, contours, lattice.spacing) * (levels != beyond)[near.sides]

    # The squared error along the lines and the pull toward each band's middle are weighted for a stiffness of 1.
    stride = max(1, int(lattice.spacing / 1.8))
    pieces = network.pieces[::stride]
    positions = np.vstack([network.lines.points[::stride], *(spot.position for spot in spots)])
    targets = np.append(levels[2 * pieces], [(spot.height - base) / contours.step for spot in spots])
    weights = np.append(
        stride * contours.confidence[pieces] * network.lines.certainty[::stride] ** 2,
        np.full(len(spots), 3 * spot_weight),
    )
    weights /= max(spacing * _SMOOTHING_LENGTH, lattice.spacing / 6) ** 3
    sampling = lattice.sampling(positions)
    weighted = sampling.T @ sparse.diags_array(weights)
    full_pull = lattice.spacing**2 / max(spacing * _PULL_LENGTH, lattice.spacing) ** 4
    pull = full_pull * (_LOOSE_PULL + band_confidence.ravel() ** 2)
    constraints = weighted @ sampling + sparse.diags_array(pull)
    loads = weighted @ targets + pull * middles.ravel()
    del positions, sampling, weighted  # On a large sheet, the solver needs the memory.

    nodes = middles
    stiffness = np.ones(lattice.shape)
    is_mapped = near.distances < max(_PLAIN_DISTANCE * spacing, lattice.spacing)  # Blank areas must not affect a hill.
    tolerances = _TOLERANCES * np.sqrt(is_mapped.sum()) * full_pull
    for tolerance in tolerances:
        matrix = (lattice.bending(stiffness) + constraints).tocsr()
        nodes = solve_multigrid(matrix, loads, lattice.shape, nodes.ravel(), tolerance).reshape(lattice.shape)
        del matrix
        stiffness = _stiffness(nodes, spacing * _SLOPE_BLUR / lattice.spacing, is_mapped)
        advance(1 / len(tolerances))

    beyond = np.where(_is_a_plain(contours, near), (levels + beyond) / 2, beyond)
    floors, ceilings = np.sort([levels, beyond], axis=0).astype(np.float32)
    strips = []
    for part in np.array_split(rows, 1 + len(rows) * len(columns) // _STRIP):
        surface = lattice.upsample(nodes, part, columns)
        sides, distances = contours.nearby(part, columns)
        away = (distances - lattice.spacing).clip(0)
        limited = _soft_clipped(surface, floors[sides], ceilings[sides], _MARGIN * away / (away + spacing / 2))
        strips.append(
            surface + (limited - surface) * lattice.upsample(band_confidence, part, columns) * distances.clip(0, 1)
        )
    return np.asarray(np.vstack(strips) * contours.step + base, np.float32)


def _band_confidence(middles: Floats, near: NearestLines, contours: ContourLines, node_spacing: float) -> Floats:
    """Returns the confidence, from 0 to 1, that each lattice node was placed between the correct contour heights.

    Where a line is missing, a pull toward the middle of the band would create terraces.
    """
    is_uncertain = contours.confidence[near.sides // 2] < 0.5
    for axis in (0, 1):
        is_separated = np.delete(near.distances, 0, axis) + np.delete(near.distances, -1, axis) < node_spacing + 1.5
        clashes = (abs(np.diff(middles, axis=axis)) > _BAND_MISMATCH) & ~is_separated
        is_uncertain |= np.insert(clashes, 0, False, axis)
    if not is_uncertain.any():
        return np.ones(middles.shape)
    clearance = ndimage.distance_transform_edt(~is_uncertain).clip(1) - 1
    return np.asarray((clearance * node_spacing / (2 * near.distances + 2 * node_spacing)).clip(0, 1))


def _stiffness(nodes: Floats, blur: float, is_mapped: Mask) -> Floats:
    """Returns the thin-plate spline's stiffness at each node, which is high on slopes and low on level ground.

    The surface therefore bends at crests and in valleys.
    """
    slope = ndimage.gaussian_filter(np.hypot(*np.gradient(nodes)), blur)
    logarithm = _STIFFNESS_POWER * np.log(slope / (slope[is_mapped].mean() or 1) + _EVEN_STIFFNESS)
    return np.asarray(np.exp(logarithm - logarithm[is_mapped].mean()))


def _is_a_plain(contours: ContourLines, near: NearestLines) -> Mask:
    """Returns whether a wide plain lies on each of the two sides of each contour segment.

    A plain around a hill is limited at its band's middle height, or the plate would dip into a moat at the hill's foot.
    """
    network = contours.network
    bands = network.bands[network.owners].ravel()
    count = bands.max() + 1
    lowest, highest = np.full(count, np.inf), np.full(count, -np.inf)
    np.minimum.at(lowest, bands, contours.heights.repeat(2))
    np.maximum.at(highest, bands, contours.heights.repeat(2))
    at_nodes = bands[near.sides].ravel()
    far = np.bincount(at_nodes, near.distances.ravel() > _PLAIN_DISTANCE * network.spacing, count)
    return np.asarray(
        ((highest - lowest < _BAND_MISMATCH * contours.step) & (4 * far > np.bincount(at_nodes, minlength=count)))[
            bands
        ]
    )


def _soft_clipped(surface: Singles, floor: Singles, ceiling: Singles, fraction: Singles) -> Singles:
    """Smoothly compresses the heights that are near a floor or a ceiling, so that they never reach the limit.

    Clipping them would leave flat areas.
    """
    surface = surface.copy()
    margin = fraction * np.minimum(ceiling - floor, 1)
    for limit, inward in ((floor, 1), (ceiling, -1)):
        is_near = inward * (surface - limit) < margin
        width = margin[is_near]
        clearance = inward * (surface[is_near] - limit[is_near])
        surface[is_near] = limit[is_near] + inward * width**2 / (2 * width - clearance)
    return surface
