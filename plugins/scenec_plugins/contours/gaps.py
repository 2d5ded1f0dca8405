"""Bridges the gaps that labels, roads and other things have left in the lines."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.cluster.hierarchy import DisjointSet
from scipy.spatial import KDTree

from scenec.spatial.rotation import Floats
from scenec_plugins.contours.drawing import Labels
from scenec_plugins.contours.lettering import Mask, middles_of, neighbours_of

_LONGEST_GAP, _LONGEST_BARE_GAP = 80, 12  # pixels, where something covers the line and where nothing does
_BACK = 6  # pixels along a line that give the way that its end points
_DETOUR = 8  # pixels that a bridge may swing out, to pass another line
_PLAIN, _DEAREST = 60, 900  # costs: of a gap that needs no cover to explain it, and the most
_EIGHT = np.ones((3, 3), bool)


class Bridge(NamedTuple):
    start: Floats
    end: Floats
    """Row and column."""


class Ends(NamedTuple):
    """Where lines stop short of the picture's edge."""

    places: NDArray[np.int64]
    ways: Floats
    """The way that each points."""
    widths: Floats
    """Of their lines."""


def bridged(lines: Labels, loose: Ends, covered: Mask, heights: Mapping[int, float]) -> tuple[Labels, list[Bridge]]:
    """The lines with their bridges. No bridge touches another line, or joins two that have different `heights`."""
    ends, ways, widths = loose
    drawn, bridges, used = lines.copy(), [], set[int]()
    joined, known = DisjointSet(range(lines.max() + 1)), dict(heights)
    near_cover, owners = ndimage.maximum_filter(covered, 9), lines[tuple(ends.T)].tolist()
    for first, second, goal, cost in _likeliest(ends, ways, widths, lines.shape):
        a, b = joined[owners[first]], joined[owners[second]]
        if first in used or second in used or (a in known and b in known and known[a] != known[b]):
            continue
        path = _route(drawn, ends[first], goal, (owners[first], owners[second]))
        if path and (cost < _PLAIN or np.count_nonzero(~near_cover[path] & (drawn[path] == 0)) <= _LONGEST_BARE_GAP):
            drawn[path] = np.where(drawn[path] > 0, drawn[path], owners[first])
            used |= {first, second}
            bridges.append(Bridge(ends[first].astype(float), goal.astype(float)))
            joined.merge(a, b)
            if a in known or b in known:
                known[joined[a]] = known[a if a in known else b]
    return drawn, bridges


def _route(
    lines: Labels, start: NDArray[np.int64], goal: NDArray[np.int64], owners: tuple[int, int]
) -> tuple[NDArray[np.int64], ...] | None:
    """The straightest way that touches only its own two lines, and those only at its ends."""
    from skimage.graph import MCP_Geometric

    corner = (np.minimum(start, goal) - _DETOUR).clip(0)
    window = tuple(map(slice, corner, np.maximum(start, goal) + _DETOUR + 1))
    places, own = np.moveaxis(np.indices(lines[window].shape), 0, -1) + corner, np.isin(lines[window], owners)
    to_ends = np.linalg.norm(places[:, :, None] - np.array([start, goal]), axis=3)
    is_blocked = ndimage.maximum_filter((lines[window] > 0) & ~(own & (to_ends.min(axis=2) <= _BACK)), 3)
    costs = np.where(
        is_blocked & (to_ends.min(axis=2) > 0), np.inf, 1 + to_ends.sum(axis=2) - np.linalg.norm(goal - start)
    )
    totals, _ = (search := MCP_Geometric(costs)).find_costs([start - corner], [goal - corner])
    if not np.isfinite(totals[tuple(goal - corner)]):
        return None
    return tuple((np.array(search.traceback(goal - corner)) + corner).T)


def ends_of(lines: Labels) -> Ends:
    middle, ends, ways = middles_of(lines), [], []
    for row, column in (np.argwhere(neighbours_of(middle)[1:-1, 1:-1] == 1) + 1).tolist():
        top, left = max(row - _BACK, 0), max(column - _BACK, 0)
        window = np.s_[top : row + _BACK + 1, left : column + _BACK + 1]
        pieces = ndimage.label(middle[window], _EIGHT)[0]
        own = pieces == pieces[row - top, column - left]
        exits = ndimage.label(own & ~np.pad(np.ones(np.subtract(own.shape, 2).clip(0), bool), 1)[: len(own)], _EIGHT)[1]
        if exits <= 1 and (way := (row - top, column - left) - np.argwhere(own).mean(axis=0)).any():  # or it is a spur
            ends.append((row, column))
            ways.append(way / np.linalg.norm(way))
    places, widths = np.array(ends, int).reshape(-1, 2), np.bincount(lines.ravel())
    widths = widths / np.bincount(lines[middle], minlength=len(widths)).clip(1)
    return Ends(places, np.array(ways).reshape(-1, 2), widths[lines[tuple(places.T)]])


def _likeliest(
    ends: NDArray[np.int64], ways: Floats, widths: Floats, shape: tuple[int, ...]
) -> Iterator[tuple[int, int, NDArray[np.int64], float]]:
    """Two ends and the second's place; or one end twice, and a place on the picture's edge. Short gaps come first,
    and those between ends of one width that point at each other."""
    pairs = KDTree(ends).query_pairs(_LONGEST_GAP, output_type="ndarray")
    edges = np.repeat(ends[None], 4, axis=0)
    edges[0, :, 0], edges[1, :, 1], edges[2, :, 0], edges[3, :, 1] = 0, 0, shape[0] - 1, shape[1] - 1
    goals = np.concatenate([ends[pairs[:, 1]], *edges])
    pairs = np.concatenate([pairs, np.tile(np.arange(len(ends)), 4)[:, None].repeat(2, axis=1)])
    lengths, to_the_edge = np.linalg.norm(gaps := goals - ends[pairs[:, 0]], axis=1), pairs[:, 0] == pairs[:, 1]
    signs = np.column_stack([np.ones(len(pairs)), np.where(to_the_edge, 1, -1)])
    turns = np.arccos((np.vecdot(ways[pairs], gaps[:, None]) * signs / lengths[:, None]).clip(-1, 1))
    costs = (lengths + 4) * (1 + (turns**2).sum(axis=1)) * np.where(to_the_edge, 2, 1)
    costs *= np.divide(*np.sort(widths[pairs]).T) ** -3
    order = np.lexsort((*pairs.T, costs))
    order = order[(costs[order] < _DEAREST) & (lengths[order] <= _LONGEST_GAP)]
    return zip(*pairs[order].T.tolist(), goals[order], costs[order].tolist(), strict=True)
