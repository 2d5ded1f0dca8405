"""Solves for the level and the uphill side of every contour segment, tolerating wrong adjacencies and labels."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu
from scipy.spatial import KDTree

from scenec.arrays import Floats
from scenec.contouring import LineNetwork
from scenec.contouring.arrays import Ints, Mask, Singles
from scenec.spatial.links import components
from scenec_plugins.contours.evidence.interval import ContourLevels
from scenec_plugins.contours.evidence.observations import Observation
from scenec_plugins.contours.linking import LinkedLines
from scenec_plugins.contours.solver.couplings import couplings_of, index_line_cost
from scenec_plugins.contours.solver.equations import Equations, equations_of
from scenec_plugins.contours.solver.signs import cheapest_signs, merge_patches

# For each round: the residuals in levels beyond which a link and a known height lose weight.
_ROUNDS = ((np.inf, np.inf), (0.3, 4.0), (0.2, 2.0), (0.15, 1.0))
# The same number of rounds follows with fixed signs, in which a link with a larger residual loses its weight.
_FINAL_OUTLIER = 0.25
_CONVERGED = 0.05  # levels
_PATCHES = (200, 1000)  # The fewest and the most.
_MAX_WORK = 2.5e7  # The limit on patches times contour segments, since each patch takes one linear solve.
_PATCH_SIZE = 40  # The number of contour segments in a patch, which is a group whose signs flip together.
_NEIGHBOURS = 21
_BATCH_SIZE = 32  # The number of right-hand sides in one solve.

Solve = Callable[[Floats], Floats]


class Solution(NamedTuple):
    """Stores the solved level and uphill direction of each contour segment, with data for estimating the error."""

    levels: Floats
    """The contour level of each contour segment, in intervals."""
    signs: Floats
    margins: Floats
    """The log odds that the higher side of each contour segment was chosen correctly."""
    equations: Equations
    weights: Floats
    """The final weight of each equation."""
    residuals: Floats
    solve: Solve
    """A function that applies the inverse of the least-squares normal matrix."""
    gain: float
    """The log probability that the signs gain from the couplings and the priors."""
    alternative_shifts: Singles
    """The change in the level at each probe that each alternative choice of signs would cause."""
    added_costs: Floats
    """The additional cost of each alternative choice of signs."""
    conflicts: Floats
    """The part of each alternative's additional cost that comes from residuals and priors, and not from line shapes."""


class Probes(NamedTuple):
    """Lists the contour segments, spread over the map, at which the solver compares its alternative solutions."""

    pieces: Ints
    neighbours: Ints
    """For each probe, the indices of the nearest probes."""

    @classmethod
    def at(cls, positions: Floats, network: LineNetwork) -> "Probes":
        """Creates probes, at which solutions are compared, on the contour segments nearest to the given positions."""
        points = network.points_near(positions)
        neighbours = KDTree(positions).query(positions, range(1, min(_NEIGHBOURS, len(positions)) + 1))[1]
        return cls(network.pieces[points], neighbours)


def trial_levels(linked: LinkedLines, priors: Floats) -> Floats:
    """Returns the height of each contour segment in intervals, solved from the lines alone, without known heights.

    The result has an unknown offset, and may be inverted.
    """
    if (key := priors.tobytes()) not in linked.trials:
        equations = equations_of(linked, [], ContourLevels(1))
        no_probes = Probes(*np.empty((2, 0), int))
        solution = _solve_reweighted(linked, equations, priors, [], np.empty(0, bool), _ROUNDS[:2], no_probes)
        linked.trials[key] = solution.levels
    return linked.trials[key]


def solve_levels(
    linked: LinkedLines,
    observations: Sequence[Observation],
    is_used: Mask,
    levels: ContourLevels,
    priors: Floats,
    probes: Probes,
) -> Solution:
    """Solves for the height of each contour segment in intervals, given the known heights that `is_used` selects.

    The other known heights get a residual, but have no weight.
    """
    equations = equations_of(linked, observations, levels)
    known = np.s_[len(equations.base_weights) - len(observations) :]
    middle = np.round(np.median(equations.targets[known][is_used]))
    equations.targets[known] -= middle
    solution = _solve_reweighted(
        linked, equations, priors, observations, is_used, _ROUNDS, probes, None if levels.base else -middle
    )
    found = solution.levels + middle
    if not any(item.pick for item in observations):
        found = _aligned_with_index_lines(found, linked)
    return solution._replace(levels=_toward_whole_levels(found, linked.network.sizes))


def _solve_reweighted(
    linked: LinkedLines,
    equations: Equations,
    priors: Floats,
    observations: Sequence[Observation],
    is_used: Mask,
    rounds: Sequence[tuple[float, float]],
    probes: Probes,
    zero: float | None = None,
) -> Solution:
    """Solves for the levels and uphill directions of the contour segments by iteratively reweighted least squares.

    Each round groups the segments into a few hundred patches, and chooses the signs of all the patches together.
    """
    network = linked.network
    count = len(network.sizes)
    chains = components(count, *network.along[0][:, linked.is_certain_join])
    couplings = couplings_of(linked, [item for item, used in zip(observations, is_used, strict=True) if used])
    lines = network.lines
    is_counted = linked.is_unbroken & (linked.noise.wholeness > 0.5)
    whole = network.pieces[(lines.starts + lines.sizes // 2)[is_counted & (lines.sizes > network.spacing)]]
    max_patches = int(np.clip(min(max(count / _PATCH_SIZE, is_counted.sum()), _MAX_WORK / count), *_PATCHES))
    random = np.random.default_rng(0)
    signs = np.ones(count)
    residuals = np.zeros(len(equations.base_weights))
    known = np.s_[len(residuals) - len(observations) :]
    is_picked = np.array([bool(item.pick) for item in observations])

    def weights_for(fractions: Floats, height_outlier: float) -> Floats:
        ratios = residuals[known] / height_outlier
        fractions[known] = is_used * np.where(is_picked, 1 / np.hypot(1, ratios / 2), 1 / (1 + ratios**2))
        return equations.base_weights * fractions

    for number, (outlier, height_outlier) in enumerate(rounds):
        members = sparse.csr_array((signs, (np.arange(count), chains)))
        members = merge_patches(
            members, couplings, network.sizes.astype(float), max_patches, random if number else None
        )
        weights = weights_for(1 / np.hypot(1, residuals / outlier), height_outlier)
        solve = _factorised(equations, weights)
        samples = np.append(whole, probes.pieces)
        misfits, responses = _sign_costs(equations, weights, solve, members, samples)
        misfits[:-1, -1] -= priors @ members / 4
        misfits[-1] = misfits[:, -1]
        costs = misfits - np.pad((members.T @ couplings @ members).toarray(), (0, 1))
        chosen = cheapest_signs(costs, random)
        if extra := index_line_cost(responses[: len(whole)], linked.is_bold[whole], chosen.best, zero):
            chosen = cheapest_signs(costs, random, extra)
        signs = members @ chosen.best[:-1]
        levels, residuals = _best_levels(equations, weights, solve, signs)
        if abs(residuals[weights > 0]).max(initial=0) < _CONVERGED and members.shape[1] > chains.max():
            break
    for _ in range(len(rounds) if abs(residuals[weights > 0]).max(initial=0) > 1e-4 else 0):
        weights = weights_for(1 / (1 + (residuals / _FINAL_OUTLIER) ** 2), rounds[-1][1])
        solve = _factorised(equations, weights)
        levels, residuals = _best_levels(equations, weights, solve, signs)
    margins = abs(members) @ chosen.margins[:-1].clip(max=1e6)
    gain = float(signs @ couplings @ signs + priors @ signs / 2)
    shifts = (chosen.alternatives - chosen.best).astype(np.float32) @ responses[len(whole) :].T.astype(np.float32)
    conflicts = np.vecdot(chosen.alternatives @ misfits, chosen.alternatives) - chosen.best @ misfits @ chosen.best
    return Solution(
        levels, signs, margins, equations, weights, residuals, solve, gain, shifts, chosen.added_costs, conflicts
    )


def _sign_costs(
    equations: Equations, weights: Floats, solve: Solve, members: sparse.csr_array, samples: Ints
) -> tuple[Floats, Floats]:
    """Reduces the least-squares problem to a quadratic cost in the uphill directions, by eliminating the heights.

    There is one direction, or sign, for each patch of contour segments. The cost applies to the signs followed by a
    constant 1. Also returns the matrix from those signs to the levels of the segments in `samples`.
    """
    loads = sparse.hstack([equations.on_signs @ members, sparse.csr_array(-equations.targets[:, None])], format="csc")
    weighted = sparse.diags_array(weights) @ loads
    forces = (equations.on_levels.T @ weighted).tocsc()
    costs = (loads.T @ weighted).toarray()
    responses = []
    for start in range(0, len(costs), _BATCH_SIZE):
        levels = -solve(forces[:, start : start + _BATCH_SIZE].toarray(order="F"))
        costs[:, start : start + _BATCH_SIZE] += forces.T @ levels
        responses.append(levels[samples])
    return costs, np.hstack(responses)


def _best_levels(equations: Equations, weights: Floats, solve: Solve, signs: Floats) -> tuple[Floats, Floats]:
    """Returns the least-squares contour levels for the given uphill directions, and each equation's residual."""
    wanted = equations.targets - equations.on_signs @ signs
    levels = solve(equations.on_levels.T @ (weights * wanted))
    return levels, equations.on_levels @ levels - wanted


def _factorised(equations: Equations, weights: Floats) -> Solve:
    stiffness = equations.on_levels.T @ sparse.diags_array(weights) @ equations.on_levels
    stiffness = (stiffness + 1e-8 * sparse.eye_array(stiffness.shape[0])).tocsc()
    return splu(stiffness, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}).solve  # type: ignore[no-any-return]


def _aligned_with_index_lines(levels: Floats, linked: LinkedLines) -> Floats:
    """Shifts the solved contour levels so that the bold index contours fall on round ones, such as every fifth.

    Among crowded lines a label may be assigned to the wrong line, but index contours are always at round heights.
    """
    if not linked.index_lines:
        return levels
    period = linked.index_lines.period
    weights = linked.network.sizes[linked.is_bold]
    phase = np.average(np.exp(2j * np.pi * levels[linked.is_bold] / period), weights=weights)
    shift = (abs(phase) > 0.5) * np.angle(phase) * period / (2 * np.pi)
    return np.asarray(levels - shift * (1 - linked.noise.wholeness))


def _toward_whole_levels(levels: Floats, sizes: Ints) -> Floats:
    """Moves solved contour levels, in intervals, smoothly toward whole numbers if nearly all are already close."""
    if np.average(np.cos(2 * np.pi * levels), weights=sizes) > 0.5:
        for _ in range(2):
            levels = levels - np.sin(2 * np.pi * levels) / (2 * np.pi)
    return levels
