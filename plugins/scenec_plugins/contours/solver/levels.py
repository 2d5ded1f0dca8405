"""Finds each piece's level and sign, so that a wrong link or label is outvoted."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from scenec.spatial.links import components
from scenec.spatial.rotation import Floats
from scenec_plugins.contours.arrays import Numbers
from scenec_plugins.contours.control.heights import Control
from scenec_plugins.contours.control.interval import Ladder
from scenec_plugins.contours.control.survey import Survey
from scenec_plugins.contours.drawing import Drawing
from scenec_plugins.contours.solver.bonds import against_bold_lines, bonds_of
from scenec_plugins.contours.solver.equations import Equations, equations_of
from scenec_plugins.contours.solver.signs import cheapest_signs, patches

# For each round, the miss in levels beyond which a link pulls no harder, and that beyond which a number is doubted.
_ROUNDS = ((np.inf, np.inf), (0.3, 4.0), (0.2, 2.0), (0.15, 1.0))
_LAST_OUTLIER = 0.25  # As many rounds follow with the signs fixed, in which a link that is missed by more lets go.
_SETTLED = 0.05  # levels
_PATCHES = (200, 1000)  # the fewest and the most
_MOST_WORK = 2.5e7  # patches times pieces, since each takes a solve
_IN_A_PATCH = 40  # pieces
_MOST_SAY = 10  # squares: of one link, in how well its pieces fit
_AT_ONCE = 32  # patches whose effect is solved for together

Solve = Callable[[Floats], Floats]


class Levels(NamedTuple):
    """Each piece's level and higher side, with how well they fit."""

    levels: Floats
    """By piece, as are the next three."""
    signs: Floats
    misses: Floats
    """By how many levels its links are missed, on average."""
    margins: Floats
    """The log odds of its sign, or 0 if no link leads to any control."""
    control_misses: Floats


def trial_levels(drawing: Drawing, leans: Floats) -> Floats:
    """By piece, as the lines alone give them: right but for an offset, and perhaps upside down."""
    equations = equations_of(drawing, [], Ladder(1, 0))
    return _solved(drawing, equations, leans, [], _ROUNDS[:2], lambda share: None).levels


def solve_levels(drawing: Drawing, survey: Survey, ladder: Ladder, advance: Callable[[float], None]) -> Levels:
    """`advance` hears shares of 1."""
    network = drawing.network
    equations = equations_of(drawing, survey.control, ladder)
    link_count = len(equations.trust) - len(survey.control)
    middle = np.round(np.median(equations.targets[link_count:]))
    equations.targets[link_count:] -= middle
    levels, signs, margins, misses = _solved(drawing, equations, survey.leans, survey.control, _ROUNDS, advance)

    levels += middle
    if not any(own.pick for own in survey.control):
        levels = _in_step(levels, drawing)
    links = abs(equations.on_levels[:link_count]).T
    trust = equations.trust[:link_count].clip(max=_MOST_SAY)
    groups = components(len(levels), *np.hstack([network.across.pieces, network.along[0]]))
    is_tied = np.isin(groups, groups[network.pieces[[own.point for own in survey.control]]])
    return Levels(
        _on_whole_levels(levels, network.sizes),
        signs,
        links @ (trust * misses[:link_count]) / (links @ trust + 1e-9),
        margins * is_tied,
        misses[link_count:],
    )


class _Solution(NamedTuple):
    levels: Floats
    signs: Floats
    margins: Floats
    """By how much each sign is the likelier."""
    misses: Floats
    """By equation."""


def _solved(
    drawing: Drawing,
    equations: Equations,
    leans: Floats,
    control: Sequence[Control],
    rounds: Sequence[tuple[float, float]],
    advance: Callable[[float], None],
) -> _Solution:
    """By reweighted least squares. Each round chooses the signs of some hundreds of patches together."""
    network = drawing.network
    count = len(network.sizes)
    strands = components(count, *network.along[0][:, drawing.is_sure_join])
    bonds = bonds_of(drawing, control)
    lines = network.lines
    samples = network.pieces[(lines.starts + lines.sizes // 2)[drawing.is_counted & (lines.sizes > network.spacing)]]
    most = int(np.clip(min(max(count / _IN_A_PATCH, drawing.is_counted.sum()), _MOST_WORK / count), *_PATCHES))
    random = np.random.default_rng(0)
    signs = np.ones(count)
    misses = np.zeros(len(equations.trust))
    known = np.s_[len(misses) - len(control) :]
    is_picked = np.array([bool(own.pick) for own in control])

    def weights_for(shares: Floats, doubted: float) -> Floats:
        ratios = misses[known] / doubted
        shares[known] = np.where(is_picked, 1 / np.hypot(1, ratios / 2), 1 / (1 + ratios**2))
        return equations.trust * shares

    for number, (outlier, doubted) in enumerate(rounds):
        members = sparse.csr_array((signs, (np.arange(count), strands)))
        members = patches(members, bonds, network.sizes.astype(float), most, random if number else None)
        weights = weights_for(1 / np.hypot(1, misses / outlier), doubted)
        solve = _factorised(equations, weights)
        costs, responses = _costs_of_signs(equations, weights, solve, members, bonds, leans, samples)
        chosen, margins = cheapest_signs(costs, random)
        if extra := against_bold_lines(responses, drawing.is_bold[samples], chosen):
            chosen, margins = cheapest_signs(costs, random, extra)
        signs = members @ chosen[:-1]
        levels, misses = _best_levels(equations, weights, solve, signs)
        advance(1 / len(rounds))
        if misses.max(initial=0) < _SETTLED and members.shape[1] > strands.max():
            break
    for _ in range(len(rounds) if misses.max(initial=0) > 1e-4 else 0):
        weights = weights_for(1 / (1 + (misses / _LAST_OUTLIER) ** 2), rounds[-1][1])
        levels, misses = _best_levels(equations, weights, _factorised(equations, weights), signs)
    return _Solution(levels, signs, abs(members) @ margins[:-1].clip(max=1e6), misses)


def _costs_of_signs(
    equations: Equations,
    weights: Floats,
    solve: Solve,
    members: sparse.csr_array,
    bonds: sparse.csr_array,
    leans: Floats,
    samples: Numbers,
) -> tuple[Floats, Floats]:
    """With the levels at their best for any signs, what is left is a quadratic cost of the patches' signs and a 1.

    Also the matrix that takes those signs to the levels of the `samples`, which are pieces.
    """
    loads = sparse.hstack([equations.on_signs @ members, sparse.csr_array(-equations.targets[:, None])], format="csc")
    weighted = sparse.diags_array(weights) @ loads
    forces = (equations.on_levels.T @ weighted).tocsc()
    costs = (loads.T @ weighted).toarray()
    responses = []
    for start in range(0, len(costs), _AT_ONCE):
        levels = -solve(forces[:, start : start + _AT_ONCE].toarray(order="F"))
        costs[:, start : start + _AT_ONCE] += forces.T @ levels
        responses.append(levels[samples])
    costs[:-1, :-1] -= (members.T @ bonds @ members).toarray()
    costs[:-1, -1] -= leans @ members / 4
    costs[-1] = costs[:, -1]
    return costs, np.hstack(responses)


def _best_levels(equations: Equations, weights: Floats, solve: Solve, signs: Floats) -> tuple[Floats, Floats]:
    """And by how much each equation is missed."""
    wanted = equations.targets - equations.on_signs @ signs
    levels = solve(equations.on_levels.T @ (weights * wanted))
    return levels, abs(equations.on_levels @ levels - wanted)


def _factorised(equations: Equations, weights: Floats) -> Solve:
    stiffness = equations.on_levels.T @ sparse.diags_array(weights) @ equations.on_levels
    stiffness = (stiffness + 1e-8 * sparse.eye_array(stiffness.shape[0])).tocsc()
    return splu(stiffness, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}).solve  # type: ignore[no-any-return]


def _in_step(levels: Floats, drawing: Drawing) -> Floats:
    """Among crowded lines a label may be given to the wrong one, but index lines are at round heights."""
    if not drawing.index_lines or drawing.is_mostly_whole:
        return levels
    is_bold = drawing.is_bold
    period = drawing.index_lines.period
    phase = np.average(np.exp(2j * np.pi * levels[is_bold] / period), weights=drawing.network.sizes[is_bold])
    return np.asarray(levels - (abs(phase) > 0.5) * np.angle(phase) * period / (2 * np.pi))


def _on_whole_levels(levels: Floats, sizes: Numbers) -> Floats:
    """Where nearly all levels are close to whole numbers, they are drawn on to them, with no jump."""
    if np.average(np.cos(2 * np.pi * levels), weights=sizes) > 0.5:
        for _ in range(2):
            levels = levels - np.sin(2 * np.pi * levels) / (2 * np.pi)
    return levels
