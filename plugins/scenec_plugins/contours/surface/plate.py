"""The default surface: a thin plate through the lines, held inside its bands. docs/contours.md gives the method."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import ndimage, sparse

from scenec.spatial.rotation import Floats
from scenec_plugins.contours.arrays import Mask, Singles
from scenec_plugins.contours.control.heights import Control
from scenec_plugins.contours.surface import multigrid
from scenec_plugins.contours.surface.bands import Contours, Nearby
from scenec_plugins.contours.surface.lattice import Lattice

# Lengths are shares of the mean distance between lines, so that a picture's resolution does not change its terrain.
_NODE_SPACING = 1 / 7
_PULL_LENGTH = 1 / 2
_SLOPE_BLUR = 1 / 6
_GIVE_LENGTH = 1 / 30
_PLAIN = 2
_NODE_CELLS = (2.5, 3.5)  # The mean distance says little of a cliff beside a plain, so nodes stay close.
_EVEN_STIFFNESS = 0.3
_STIFFNESS_POWER = 1.5
_MARGIN = 0.25  # of a step
_CLASH = 0.3  # of a step
_TOLERANCES = np.array([0.3, 0.03])  # In each round, a node may be out of balance by the pull of this share of a step.
_LOOSE_PULL = 0.03
_STRIP = 1_000_000  # samples that are finished at once

MOST_NODES = 500_000  # Each takes about a kilobyte.


def plate_surface(
    contours: Contours,
    spots: Sequence[Control],
    rows: Floats,
    columns: Floats,
    advance: Callable[[float], None],
    most_nodes: int = MOST_NODES,
    spot_trust: float = 1,
) -> Singles:
    """Heights on a grid of those rows and columns, in cells. `advance` hears shares of 1."""
    network = contours.network
    spacing = network.spacing
    lattice = Lattice.under(
        network.lines.points, rows, columns, float(np.clip(spacing * _NODE_SPACING, *_NODE_CELLS)), most_nodes
    )
    # Solved in steps about the mean, so that the tolerance means the same for every map.
    base = float(contours.heights.mean())
    own = ((contours.heights - base) / contours.step).repeat(2)
    beyond = (contours.beyond.ravel() - base) / contours.step
    near = contours.nearby(*lattice.axes)
    middles = ((own + beyond) / 2)[near.sides]
    firmness = _firmness(middles, near, contours, lattice.spacing) * (own != beyond)[near.sides]

    # The squared miss along the lines, and the pull toward each band's middle, against a plate of stiffness 1.
    stride = max(1, int(lattice.spacing / 1.8))
    pieces = network.pieces[::stride]
    places = np.vstack([network.lines.points[::stride], *(spot.place for spot in spots)])
    targets = np.append(own[2 * pieces], [(spot.height - base) / contours.step for spot in spots])
    weights = np.append(
        stride * contours.trust[pieces] * network.lines.certainty[::stride] ** 2, np.full(len(spots), 3 * spot_trust)
    )
    weights /= max(spacing * _GIVE_LENGTH, lattice.spacing / 6) ** 3
    sampling = lattice.sampling(places)
    weighted = sampling.T @ sparse.diags_array(weights)
    full_pull = lattice.spacing**2 / max(spacing * _PULL_LENGTH, lattice.spacing) ** 4
    pull = full_pull * (_LOOSE_PULL + firmness.ravel() ** 2)
    holding = weighted @ sampling + sparse.diags_array(pull)
    loads = weighted @ targets + pull * middles.ravel()
    del places, sampling, weighted  # On a large sheet, the solve needs the room.

    nodes = middles
    stiffness = np.ones(lattice.shape)
    is_mapped = near.distances < max(_PLAIN * spacing, lattice.spacing)  # Blank sheet must not change a hill.
    tolerances = _TOLERANCES * np.sqrt(is_mapped.sum()) * full_pull
    for tolerance in tolerances:
        matrix = (lattice.bending(stiffness) + holding).tocsr()
        nodes = multigrid.solve(matrix, loads, lattice.shape, nodes.ravel(), tolerance).reshape(lattice.shape)
        del matrix
        stiffness = _stiffness(nodes, spacing * _SLOPE_BLUR / lattice.spacing, is_mapped)
        advance(1 / len(tolerances))

    beyond = np.where(_is_a_plain(contours, near), (own + beyond) / 2, beyond)
    floors, ceilings = np.sort([own, beyond], axis=0).astype(np.float32)
    strips = []
    for part in np.array_split(rows, 1 + len(rows) * len(columns) // _STRIP):
        surface = lattice.enlarged(nodes, part, columns)
        sides, distances = contours.nearby(part, columns)
        away = (distances - lattice.spacing).clip(0)
        held = _held_within(surface, floors[sides], ceilings[sides], _MARGIN * away / (away + spacing / 2))
        strips.append(surface + (held - surface) * lattice.enlarged(firmness, part, columns) * distances.clip(0, 1))
    return np.asarray(np.vstack(strips) * contours.step + base, np.float32)


def _firmness(middles: Floats, near: Nearby, contours: Contours, node_spacing: float) -> Floats:
    """By node, from 0 to 1, how surely its band is known. Where a line is lost, a pull would make terraces."""
    is_doubtful = contours.trust[near.sides // 2] < 0.5
    for axis in (0, 1):
        is_parted = np.delete(near.distances, 0, axis) + np.delete(near.distances, -1, axis) < node_spacing + 1.5
        clashes = (abs(np.diff(middles, axis=axis)) > _CLASH) & ~is_parted
        is_doubtful |= np.insert(clashes, 0, False, axis)
    if not is_doubtful.any():
        return np.ones(middles.shape)
    room = ndimage.distance_transform_edt(~is_doubtful).clip(1) - 1
    return np.asarray((room * node_spacing / (2 * near.distances + 2 * node_spacing)).clip(0, 1))


def _stiffness(nodes: Floats, blur: float, is_mapped: Mask) -> Floats:
    """Stiff on slopes and supple where the ground is level, so that the plate bends at crests and valley floors."""
    slope = ndimage.gaussian_filter(np.hypot(*np.gradient(nodes)), blur)
    logarithm = _STIFFNESS_POWER * np.log(slope / (slope[is_mapped].mean() or 1) + _EVEN_STIFFNESS)
    return np.asarray(np.exp(logarithm - logarithm[is_mapped].mean()))


def _is_a_plain(contours: Contours, near: Nearby) -> Mask:
    """By side. A plain round a hill ends at its middle height, or the plate would dig a moat at the hill's foot."""
    network = contours.network
    bands = network.bands[network.owners].ravel()
    count = bands.max() + 1
    lowest, highest = np.full(count, np.inf), np.full(count, -np.inf)
    np.minimum.at(lowest, bands, contours.heights.repeat(2))
    np.maximum.at(highest, bands, contours.heights.repeat(2))
    at_nodes = bands[near.sides].ravel()
    far = np.bincount(at_nodes, near.distances.ravel() > _PLAIN * network.spacing, count)
    return np.asarray(
        ((highest - lowest < _CLASH * contours.step) & (4 * far > np.bincount(at_nodes, minlength=count)))[bands]
    )


def _held_within(surface: Singles, floor: Singles, ceiling: Singles, share: Singles) -> Singles:
    """Eases heights that come within a margin of a limit, so that they never reach it. Clipping would leave flats."""
    surface = surface.copy()
    margin = share * np.minimum(ceiling - floor, 1)
    for limit, inward in ((floor, 1), (ceiling, -1)):
        is_near = inward * (surface - limit) < margin
        width = margin[is_near]
        room = inward * (surface[is_near] - limit[is_near])
        surface[is_near] = limit[is_near] + inward * width**2 / (2 * width - room)
    return surface
