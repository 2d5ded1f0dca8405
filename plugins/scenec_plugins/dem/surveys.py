"""Merges the scattered points of neighbouring files, so that they are gridded as one survey."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import numpy as np

from scenec.arrays import Floats, Integers
from scenec.errors import InputError
from scenec.geo import crs
from scenec.scene import Place
from scenec.spatial.boxes import bounding_box
from scenec.stages import Context
from scenec.units import is_a_depth
from scenec_plugins.dem.grid import DemGrid
from scenec_plugins.dem.joining import group_boxes
from scenec_plugins.dem.sidecars import apply_sidecars

_MAX_STRAYS = 10
_STRAY_DISTANCE = 8  # from the survey's centre, in multiples of the distance of the furthest point that is kept
_SAMPLE_SIZE = 30_000
_PROBES = 400
_NEIGHBOURS = 8  # A survey covers the ground that is no further from one of its points than this many others are.


@dataclass(frozen=True, eq=False)
class Survey:
    """The scattered points in one file, and what their coordinates mean."""

    path: Path
    points: Floats
    """The (n, 3) points on the ground."""
    covered: Floats = field(default_factory=lambda: np.empty((0, 2)))
    """The (m, 2) positions that have ground which the survey could not see, for example under a roof."""
    system: str | None = None
    factor: float = 1.0
    """The factor from the points' x and y to the unit of `system`."""
    unit: str | None = None
    """The unit of heights."""
    label: str = ""
    """The file's name for its heights."""
    is_unclassified: bool = False
    """Whether `points` are unclassified lidar returns, because the file has none that are classified as ground."""


def find_strays(positions: Floats, path: Path, context: Context) -> Integers:
    """Returns the indices of the few (n, 2) positions that are far from all the rest, and warns of them.

    A single mistyped or empty row would otherwise make the survey a speck in a vast grid.
    """
    most = min(_MAX_STRAYS, len(positions) // 10)
    if not most:
        return np.empty(0, np.intp)
    x, y = np.median(positions[:: 1 + len(positions) // _SAMPLE_SIZE], axis=0)
    distances = np.maximum(np.abs(positions[:, 0] - x), np.abs(positions[:, 1] - y))
    furthest = np.sort(np.partition(distances, -most - 1)[-most - 1 :])
    jumps = np.flatnonzero((furthest[1:] > _STRAY_DISTANCE * furthest[:-1]) & (furthest[:-1] > 0))
    if not len(jumps):
        return np.empty(0, np.intp)
    strays = np.flatnonzero(distances > furthest[jumps[0]])
    x, y = positions[strays[0]]
    more = f", as are {len(strays) - 1} more" if len(strays) > 1 else ""
    context.warn(f"the stray point at ({x:.10g}, {y:.10g}) is far from the survey, so it is left out{more}", path)
    return strays


def grid_surveys(files: Sequence[DemGrid | Survey], cell: float | None, context: Context) -> list[DemGrid]:
    """Returns the files' grids in order, with one grid in place of each group of neighbouring surveys."""
    surveys = [file for file in files if isinstance(file, Survey)]
    if surveys and not any(len(survey.points) for survey in surveys):
        raise InputError("the file has no ground points", surveys[0].path)
    grids: dict[DemGrid | Survey, DemGrid] = {file: file for file in files if isinstance(file, DemGrid)}
    for group in _neighbours(surveys):
        if any(len(survey.points) for survey in group):
            grids[group[0]] = apply_sidecars(_grid(group, cell, context), context)
        else:
            context.warn("the file has no ground points, so it is left out", group[0].path)
    return [grids[file] for file in files if file in grids]


def _neighbours(surveys: list[Survey]) -> Iterator[list[Survey]]:
    """Yields groups of point files that lie beside each other, and have the same coordinate system and height unit."""
    while surveys:
        alike = [survey for survey in surveys if _are_alike(survey, surveys[0])]
        surveys = [survey for survey in surveys if survey not in alike]
        yield from _groups(alike) if len(alike) > 1 else [alike]


def _groups(surveys: list[Survey]) -> list[list[Survey]]:
    coverage = cache(_Coverage)

    def overlap(a: int, b: int) -> float:
        if min(len(surveys[a].points), len(surveys[b].points)) < 2:
            return 0
        first, second = coverage(surveys[a]), coverage(surveys[b])
        return max(first.fraction_of(second), second.fraction_of(first))

    low, high = np.stack([_box(survey) for survey in surveys], axis=1)
    return [[surveys[index] for index in group] for group in group_boxes(low, high, np.ones(len(surveys)), overlap)]


class _Coverage:
    """The ground that a survey covers, which is estimated from a random sample of its points."""

    def __init__(self, survey: Survey) -> None:
        from scipy.spatial import KDTree

        count = min(len(survey.points), _SAMPLE_SIZE)
        self._tree = KDTree(np.random.default_rng(0).choice(survey.points, count, replace=False)[:, :2])

    def fraction_of(self, other: "_Coverage") -> float:
        """Returns the fraction of another survey's points that lie within the area that this survey covers."""
        distances, nearest = self._tree.query(other._tree.data[:_PROBES])
        reach, _ = self._tree.query(self._tree.data[nearest], [min(_NEIGHBOURS + 1, self._tree.n)])
        return float(np.mean(distances <= reach[:, 0]))


def _are_alike(first: Survey, second: Survey) -> bool:
    def meaning(survey: Survey) -> tuple[object, ...]:
        return survey.system is None, crs.metres_up(survey.system), survey.factor, survey.unit, is_a_depth(survey.label)

    return meaning(first) == meaning(second) and crs.are_equivalent(first.system, second.system)


def _box(survey: Survey) -> Floats:
    positions = np.concatenate([survey.points[:, :2], survey.covered])
    return bounding_box(positions) if len(positions) else np.full((2, 2), np.nan)


def _grid(group: list[Survey], cell: float | None, context: Context) -> DemGrid:
    from scenec_plugins.dem.scattered import grid_points  # It loads SciPy, which rasters do not need.

    has_ground = not all(survey.is_unclassified for survey in group)
    points, covered = [], [survey.covered for survey in group]
    for survey in group:
        # In a tile that was classified and found to have no ground, the remaining points are not ground either.
        if survey.is_unclassified and has_ground and len(survey.covered):
            covered.append(survey.points[:, :2])
            continue
        if survey.is_unclassified and len(survey.points):
            message = "no points are classified as ground, so any trees and roofs are part of the terrain"
            context.warn(message, survey.path)
        points.append(survey.points)
    first = group[0]
    ground = np.concatenate(points) if len(points) > 1 else points[0]
    grid = grid_points(ground, np.concatenate(covered), cell, first.path, context)
    assert grid.place is not None
    place = Place(np.diag([first.factor, first.factor, 1]) @ grid.place.matrix, first.system)
    return replace(grid, place=place, unit=first.unit, label=first.label)
