"""Which pieces of line face each other over a band. Neighbours are as in a Voronoi diagram."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from scenec.spatial.rotation import Floats
from scenec_plugins.contours.arrays import Mask, Numbers, Singles
from scenec_plugins.contours.lines import Lines

_FACING = 0.6  # a cosine. Beyond the end of a line, nothing faces it.
_STRIP = 1_000_000  # cells that are looked through at once


class Links(NamedTuple):
    """Pairs of pieces that face each other across a band."""

    pieces: Numbers
    """(2, links)"""
    sides: Numbers
    """(2, links). 1 where the band lies in front of the piece, and else -1."""
    squares: Floats
    """The length over which the two face each other, in widths of the band."""
    widths: Floats
    """In cells."""
    straightness: Floats
    """1 where the two are parallel, and less where the band flares."""
    points: Numbers
    """(2, links): two points that face each other."""

    def only(self, is_kept: Mask) -> "Links":
        """Just those."""
        return Links._make(values[..., is_kept] for values in self)


def nearest_points(rows: Numbers, columns: Numbers, shape: tuple[int, ...]) -> Numbers:
    """For every cell, the nearest of the points that lie in those cells."""
    points = np.full(shape[:2], -1, np.int32)
    points[rows, columns] = np.arange(len(rows), dtype=np.int32)
    nearest = ndimage.distance_transform_edt(points < 0, return_distances=False, return_indices=True)
    for strip in _strips(shape):  # A cell that holds a point keeps it, so this can be done in place.
        points[strip] = points[*nearest[:, strip]]
    return points


def facing_links(lines: Lines, pieces: Numbers, nearest: Numbers, cell: int = 1) -> Links:
    """`pieces` is by point. `nearest` has a point for every `cell` cells."""
    parts = [_in_strip(lines, pieces, nearest, strip, cell) for strip in _strips(nearest.shape)]
    return _summed(Links(*map(np.hstack, zip(*parts, strict=True))))


def _strips(shape: tuple[int, ...]) -> list[slice]:
    height = max(1, _STRIP // shape[1])
    return [slice(top, top + height) for top in range(0, shape[0], height)]


def _in_strip(lines: Lines, pieces: Numbers, nearest: Numbers, strip: slice, cell: int) -> Links:
    points = nearest[strip.start : strip.stop + 1]
    owners = pieces[points]
    pairs, borders = [], []
    for down, across in ((1, 0), (0, 1)):
        rows, columns = np.nonzero(owners[:-1, :-1] != (owners[1:, :-1] if down else owners[:-1, 1:]))
        pairs.append([points[rows, columns], points[rows + down, columns + across]])
        borders.append(np.column_stack([rows + strip.start + down / 2, columns + across / 2]))
    pair = np.sort(np.hstack(pairs), axis=0)
    is_apart = pair[1] - pair[0] > 2  # Pieces that run on from each other also meet.
    pair = pair[:, is_apart]
    border = ((np.vstack(borders)[is_apart] + 0.5) * cell - 0.5).astype(np.float32)
    ends = lines.points[pair]
    chords = ends[1] - ends[0]
    distances = _lengths(chords).clip(1)
    # In a narrow band the border's place is rough, and the way to the other line is the better guide.
    ways = border - ends + np.stack([chords, -chords]) * (2 * cell / distances)[:, None]
    facing = np.einsum("ijk,ijk->ij", ways, lines.normals[pair]) / _lengths(ways).clip(1e-6)
    widths = np.maximum(distances, _lengths(border - ends).sum(axis=0) - 0.3 * cell)
    straightness = distances / widths
    border_lengths = cell * distances / abs(chords).sum(axis=1).clip(1)  # A slanting border is a staircase.
    squares = border_lengths * straightness / widths
    found = Links(pieces[pair], np.where(facing > 0, 1, -1), squares, widths, straightness, pair)
    is_facing = abs(facing).min(axis=0) > _FACING
    return _summed(found.only(is_facing))


def _lengths(vectors: Singles) -> Singles:
    return np.asarray(np.sqrt(vectors[..., 0] ** 2 + vectors[..., 1] ** 2))


def _summed(links: Links) -> Links:
    """One link for each pair of sides."""
    first, second = 2 * links.pieces.astype(np.int64) + (links.sides > 0)
    _, firsts, numbers = np.unique(first << 32 | second, return_index=True, return_inverse=True)
    squares = np.bincount(numbers, links.squares).astype(float)
    widths, straightness = (
        np.bincount(numbers, links.squares * own) / squares for own in (links.widths, links.straightness)
    )
    return Links(
        links.pieces[:, firsts], links.sides[:, firsts], squares, widths, straightness, links.points[:, firsts]
    )
