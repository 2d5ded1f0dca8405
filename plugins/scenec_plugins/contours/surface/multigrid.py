"""Solves a plate's equations in time that grows with the number of nodes, and no faster."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg, splu

from scenec.spatial.rotation import Floats

_SOLVED_DIRECTLY = 2500  # nodes
_SWEEPS = 3
_SMOOTHED_SHARE = 1 / 12  # Sweeps damp the spectrum above this share of its top. The coarser grid takes the rest.
_MOST_ITERATIONS = 200


@dataclass(frozen=True)
class _Level:
    matrix: sparse.csr_array
    scale: Floats
    """The inverse of each row's absolute sum, which puts the scaled matrix's spectrum within 0 to 1."""
    prolong: sparse.csr_array
    restrict: sparse.csr_array


def solve(matrix: sparse.csr_array, loads: Floats, shape: tuple[int, int], start: Floats, tolerance: float) -> Floats:
    """Conjugate gradients, preconditioned by a V-cycle, for a positive definite matrix over a grid of nodes."""
    levels: list[_Level] = []
    coarse = matrix.astype(np.float32)  # A preconditioner need not be exact, and this halves the memory to be read.
    while coarse.shape[0] > _SOLVED_DIRECTLY:
        down, across = map(_prolongation, shape)
        prolong = sparse.kron(down, across, format="csr").astype(np.float32)
        levels.append(_Level(coarse, 1 / abs(coarse).sum(axis=1), prolong, prolong.T.tocsr()))
        coarse = levels[-1].restrict @ coarse @ prolong
        shape = (down.shape[1], across.shape[1])
    solve_directly = splu(coarse.tocsc().astype(float), permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0).solve

    def cycle(loads: Floats) -> Floats:
        visited = []
        loads = loads.astype(np.float32)
        for level in levels:
            guess = _smoothed(level, loads)
            visited.append((level, loads, guess))
            loads = level.restrict @ (loads - level.matrix @ guess)
        answer: Floats = solve_directly(loads).astype(np.float32)
        for level, loads, guess in reversed(visited):
            answer = guess + level.prolong @ answer
            answer += _smoothed(level, loads - level.matrix @ answer)
        return answer

    preconditioner = LinearOperator(matrix.shape, cycle, dtype=float)
    return np.asarray(cg(matrix, loads, start, rtol=0, atol=tolerance, maxiter=_MOST_ITERATIONS, M=preconditioner)[0])


def _smoothed(level: _Level, residual: Floats) -> Floats:
    """The correction that Chebyshev's iteration makes for this residual."""
    centre, radius = (1 + _SMOOTHED_SHARE) / 2, (1 - _SMOOTHED_SHARE) / 2
    ratio = radius / centre
    step = level.scale * residual / centre
    total = step.copy()
    for _ in range(_SWEEPS - 1):
        residual = residual - level.matrix @ step
        previous = ratio
        ratio = 1 / (2 * centre / radius - ratio)
        step *= ratio * previous
        step += (2 * ratio / radius) * level.scale * residual
        total += step
    return total


def _prolongation(count: int) -> sparse.csr_array:
    """Linear interpolation from every other node."""
    fine = np.arange(count)
    coarse = np.concatenate([fine // 2, (fine + 1) // 2])
    if count <= 4:
        return sparse.eye_array(count, format="csr")
    return sparse.csr_array((np.full(2 * count, 0.5), (np.tile(fine, 2), coarse)))
