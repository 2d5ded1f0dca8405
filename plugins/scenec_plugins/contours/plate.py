"""The default surface: a thin plate through the lines, held inside its bands. docs/contours.md gives the method."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, sparse

from scenec.spatial.rotation import Floats
from scenec_plugins.contours import multigrid
from scenec_plugins.contours.bands import Limits, heights_on_shores
from scenec_plugins.contours.drawing import Drawing, Labels
from scenec_plugins.contours.lattice import Lattice

# Lengths are shares of the mean distance between lines, so that a picture's resolution does not change its terrain.
_NODE_SPACING = 1 / 7
_PULL_LENGTH = 1 / 2
_SLOPE_BLUR = 1 / 6
_GIVE_LENGTH = 1 / 30
_NODE_PIXELS = (1.5, 3.5)  # The mean distance says little of a cliff beside a plain, so nodes stay close.
_EVEN_STIFFNESS, _STIFFNESS_POWER = 0.3, 1.5
_MARGIN = 0.25  # of an interval
_TOLERANCE = 0.03  # A node may be out of balance by the pull of this share of an interval.
_LOOSE_PULL = 1e-4
_PLAIN = 2

ROUNDS = 2
MOST_NODES = 2_500_000  # Each takes about a kilobyte.


def plate_surface(
    drawing: Drawing,
    heights: Floats,
    limits: Limits,
    interval: float,
    step: tuple[int, int],
    advance: Callable[[float], None],
    most_nodes: int = MOST_NODES,
) -> NDArray[np.float32]:
    """Heights at every `step` (across, down) pixels. `advance` hears of each of the `ROUNDS`."""
    spacing = drawing.line_spacing
    apart = max(np.clip(spacing * _NODE_SPACING, *_NODE_PIXELS), np.sqrt(drawing.lines.size / most_nodes))
    lattice = Lattice(drawing.lines.shape, float(apart))
    # Solved in intervals about the mean, so that the tolerance means the same for every map.
    base = float(np.nanmean(heights))
    levels, low, high = ((values - base) / interval for values in (heights, *limits))
    points, targets = drawing.points, levels[drawing.point_lines]

    # The squared miss along the lines, and the pull toward each band's middle, against a plate of stiffness 1.
    sampling = lattice.sampling(points)
    weight = spacing * len(drawing.points) / drawing.lines.size
    weight = 1 / (weight * (spacing * _GIVE_LENGTH) ** 3)
    at_nodes = lattice.nearest_pixels()
    middles = np.where(
        drawing.bands[at_nodes] > 0, ((low + high) / 2)[drawing.bands[at_nodes]], levels[drawing.lines[at_nodes]]
    ).ravel()
    # A band that spans several steps has a line missing or broken, and a pull to its middle would make terraces.
    is_wide = (high - low > 1.5)[drawing.bands[at_nodes]].ravel()
    full_pull = lattice.spacing**2 / (spacing * _PULL_LENGTH) ** 4
    pull = np.where(np.isnan(middles) | is_wide, _LOOSE_PULL, 1) * full_pull
    holding = weight * (sampling.T @ sampling) + sparse.diags_array(pull)
    loads = weight * (sampling.T @ targets) + pull * np.nan_to_num(middles)

    nodes, stiffness = None, np.ones(lattice.shape)
    tolerance = _TOLERANCE * np.sqrt(len(loads)) * full_pull
    for _ in range(ROUNDS):
        nodes = multigrid.solve((lattice.bending(stiffness) + holding).tocsr(), loads, lattice.shape, nodes, tolerance)
        stiffness = _stiffness(nodes.reshape(lattice.shape), spacing * _SLOPE_BLUR / lattice.spacing)
        advance(1)
    assert nodes is not None

    surface = lattice.enlarged(nodes.reshape(lattice.shape), step)
    distances = _distance_from(points, lattice)
    away = lattice.enlarged(distances, step).clip(0)
    low, high = _without_moats(
        drawing, levels, Limits(low, high), drawing.bands[at_nodes], distances > _PLAIN * spacing
    )
    samples = np.s_[:: step[1], :: step[0]]
    bands, on_line = drawing.bands[samples], levels.astype(np.float32)[drawing.lines[samples]]
    floor = np.where(bands > 0, low.astype(np.float32)[bands], on_line - 0.5)
    ceiling = np.where(bands > 0, high.astype(np.float32)[bands], on_line + 0.5)
    _hold_within(surface, floor, ceiling, _MARGIN * away / (away + spacing / 2))
    return np.asarray(surface * interval + base, np.float32)


def _stiffness(nodes: Floats, blur: float) -> Floats:
    """Stiff on slopes and supple where the ground is level, so that the plate bends at crests and valley floors."""
    slope = ndimage.gaussian_filter(np.hypot(*np.gradient(nodes)), blur)
    logarithm = _STIFFNESS_POWER * np.log(slope / (slope.mean() or 1) + _EVEN_STIFFNESS)
    return np.asarray(np.exp(logarithm - logarithm.mean()))


def _without_moats(
    drawing: Drawing, levels: Floats, limits: Limits, bands: Labels, is_far: NDArray[np.bool_]
) -> Limits:
    """A plain round a hill ends at its middle height. The plate would swing past that at the hill's foot."""
    count, middles = len(limits.low), (limits.low + limits.high) / 2
    lowest, highest = heights_on_shores(drawing, levels)
    is_plain = (lowest == highest) & (
        4 * np.bincount(bands[is_far], minlength=count) > np.bincount(bands.ravel(), minlength=count)
    )
    low = np.where(is_plain & (lowest == limits.high), middles, limits.low)
    return Limits(low, np.where(is_plain & (lowest == limits.low), middles, limits.high))


def _distance_from(points: Floats, lattice: Lattice) -> Floats:
    """Pixels from each node to the lines, and 0 within a node's spacing of them."""
    clear = np.ones(lattice.shape, bool)
    clear[tuple(np.rint(points / lattice.spacing).astype(int).T)] = False
    return np.asarray((ndimage.distance_transform_edt(clear) - 1).clip(0) * lattice.spacing)


def _hold_within(
    surface: NDArray[np.float32], floor: NDArray[np.float32], ceiling: NDArray[np.float32], share: NDArray[np.float32]
) -> None:
    """Eases heights that come within a margin of a limit, so that they never reach it. Clipping would leave flats."""
    margin = share * np.minimum(ceiling - floor, 1)
    for limit, inward in ((floor, 1), (ceiling, -1)):
        near = inward * (surface - limit) < margin
        width, room = margin[near], inward * (surface[near] - limit[near])
        surface[near] = limit[near] + inward * width**2 / (2 * width - room)
