"""Finds the contour segments that face each other with no contour between them, as neighbours in a Voronoi diagram."""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from scenec.arrays import Floats
from scenec.contouring.arrays import Ints, Mask, Singles
from scenec.contouring.lines import LineSet
from scenec.stages import in_threads

# The least cosine between a line's normal and the direction to its neighbour. This excludes what lies beyond its ends.
_FACING_COSINE = 0.6
# Sizes in cells, for the distance transform
_TILE = 1024
_BLOCK = 16
_STRIP = 1_000_000  # The number of cells that are processed at once.


class Links(NamedTuple):
    """Lists the pairs of contour segments (`pieces`) that face each other, with no other contour between them.

    Each pair is a *link*, and the ground between its two contours is a *band*.
    """

    pieces: Ints
    """The indices of the two contour segments in each link, with the shape (2, links)."""
    sides: Ints
    """For each of the two segments, 1 if the band is on its front side and -1 otherwise, with the shape (2, links)."""
    squares: Floats
    """The length over which the two contour segments face each other, divided by the width of the band between them."""
    widths: Floats
    """The width of the band between the two contour segments, in cells."""
    straightness: Floats
    """A measure that is 1 where the two contour segments are parallel, and less where they diverge."""
    points: Ints
    """The indices of two points that face each other, with the shape (2, links)."""

    def select(self, is_kept: Mask) -> "Links":
        """Returns the adjacent pairs of contour segments that a boolean mask selects."""
        return Links._make(values[..., is_kept] for values in self)


def nearest_points(rows: Ints, columns: Ints, shape: tuple[int, ...]) -> Ints:
    """Returns the index of the nearest point for every cell of a grid, given the row and the column of each point."""
    points = np.full(shape[:2], -1, np.int32)
    points[rows, columns] = np.arange(len(rows), dtype=np.int32)
    # The transform is much faster on tiles that fit in the cache. A coarse transform gives the margin each needs.
    is_empty = np.ones([-(-side // _BLOCK) for side in shape[:2]], bool)
    is_empty[rows // _BLOCK, columns // _BLOCK] = False
    reaches = (ndimage.distance_transform_edt(is_empty) + 2) * _BLOCK
    nearest = np.empty_like(points)

    def fill_tile(corner: tuple[int, ...]) -> None:
        reach = int(reaches[*(slice(at // _BLOCK, (at + _TILE) // _BLOCK) for at in corner)].max())
        window = points[*(slice(max(0, at - reach), at + _TILE + reach) for at in corner)]
        found = ndimage.distance_transform_edt(window < 0, return_distances=False, return_indices=True)
        inner = (slice(min(at, reach), min(at, reach) + _TILE) for at in corner)
        nearest[*(slice(at, at + _TILE) for at in corner)] = window[*found[:, *inner]]

    list(in_threads(fill_tile, product(*(range(0, side, _TILE) for side in shape[:2]))))
    return nearest


def facing_links(lines: LineSet, pieces: Ints, nearest: Ints, cell: int = 1) -> Links:
    """Finds the pairs of contour segments that face each other with no other contour between them.

    `pieces` gives each point's segment. `nearest` is a grid of nearest points, with one sample for every `cell` cells.
    """
    parts = [_links_in_strip(lines, pieces, nearest, strip, cell) for strip in _strips(nearest.shape)]
    return _merge_links(Links(*map(np.hstack, zip(*parts, strict=True))))


def _strips(shape: tuple[int, ...]) -> list[slice]:
    height = max(1, _STRIP // shape[1])
    return [slice(top, top + height) for top in range(0, shape[0], height)]


def _links_in_strip(lines: LineSet, pieces: Ints, nearest: Ints, strip: slice, cell: int) -> Links:
    """Finds the adjacent pairs of contour segments in one horizontal strip of the map."""
    points = nearest[strip.start : strip.stop + 1]
    owners = pieces[points]
    pairs, borders = [], []
    for down, across in ((1, 0), (0, 1)):
        rows, columns = np.nonzero(owners[:-1, :-1] != (owners[1:, :-1] if down else owners[:-1, 1:]))
        pairs.append([points[rows, columns], points[rows + down, columns + across]])
        borders.append(np.column_stack([rows + strip.start + down / 2, columns + across / 2]))
    pair = np.sort(np.hstack(pairs), axis=0)
    is_apart = pair[1] - pair[0] > 2  # Consecutive segments of a line also share a border, but do not face each other.
    pair = pair[:, is_apart]
    border = ((np.vstack(borders)[is_apart] + 0.5) * cell - 0.5).astype(np.float32)
    ends = lines.points[pair]
    chords = ends[1] - ends[0]
    distances = _lengths(chords).clip(1)
    # In a narrow band the border's position is imprecise, so the direction to the other line is given more weight.
    directions = border - ends + np.stack([chords, -chords]) * (2 * cell / distances)[:, None]
    facing = np.einsum("ijk,ijk->ij", directions, lines.normals[pair]) / _lengths(directions).clip(1e-6)
    widths = np.maximum(distances, _lengths(border - ends).sum(axis=0) - 0.3 * cell)
    straightness = distances / widths
    border_lengths = cell * distances / abs(chords).sum(axis=1).clip(1)  # Corrects for the steps of a diagonal border.
    squares = border_lengths * straightness / widths
    found = Links(pieces[pair], np.where(facing > 0, 1, -1), squares, widths, straightness, pair)
    is_facing = abs(facing).min(axis=0) > _FACING_COSINE
    return _merge_links(found.select(is_facing))


def _lengths(vectors: Singles) -> Singles:
    return np.asarray(np.sqrt(vectors[..., 0] ** 2 + vectors[..., 1] ** 2))


def _merge_links(links: Links) -> Links:
    """Merges duplicate records of adjacency between two contour segments that face each other."""
    first, second = 2 * links.pieces.astype(np.int64) + (links.sides > 0)
    _, firsts, numbers = np.unique(first << 32 | second, return_index=True, return_inverse=True)
    squares = np.bincount(numbers, links.squares).astype(float)
    widths, straightness = (
        np.bincount(numbers, links.squares * values) / squares for values in (links.widths, links.straightness)
    )
    return Links(
        links.pieces[:, firsts], links.sides[:, firsts], squares, widths, straightness, links.points[:, firsts]
    )
