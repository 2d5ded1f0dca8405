"""Reads a picture as short pieces of contour and the links between them, a tile at a time."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from scenec.errors import InputError
from scenec.scene import Color
from scenec.spatial.rotation import Floats
from scenec.stages import cores
from scenec_plugins.contours.fringes.chains import Numbers, chains
from scenec_plugins.contours.fringes.inks import Stretches, commonest_ink, is_contour_shaped, is_in_ink, water
from scenec_plugins.contours.fringes.links import Links, Network, find_links
from scenec_plugins.contours.fringes.ridges import FINE, Ridges, Singles, darkness, density, find_ridges

_TILE, _MARGIN = 512, 24  # pixels
_SAMPLED = 12  # tiles, from which the ink and the spacing of lines are judged
_PIECE = 24  # pixels: the side of the squares that lines are cut into, so that a wrong join spoils little
_MOST_SQUARES = 20_000  # Beyond this many, they grow.
_MOST_THREADS = 8


class Pieces(NamedTuple):
    places: Singles
    """The row and column of each point, in pixels."""
    numbers: Numbers
    """Each point's piece."""
    network: Network


class _Tile(NamedTuple):
    top: int
    left: int

    @property
    def window(self) -> tuple[slice, slice]:
        """With its margin."""
        rows, columns = (slice(max(0, start - _MARGIN), start + _TILE + _MARGIN) for start in self)
        return rows, columns

    @property
    def core(self) -> tuple[slice, slice]:
        """Within the window, in `FINE` samples."""
        rows, columns = (slice(FINE * (lead := min(start, _MARGIN)), FINE * (lead + _TILE)) for start in self)
        return rows, columns

    @property
    def corner(self) -> NDArray[np.int32]:
        return np.array([FINE * part.start for part in self.window], np.int32)


class _Marks(NamedTuple):
    points: NDArray[np.int32]
    """In `FINE` samples from the picture's corner."""
    normals: Singles
    numbers: Numbers


def find_pieces(pixels: NDArray[np.uint8], color: Color | None, erased: NDArray[np.bool_]) -> Pieces:
    tiles = [_Tile(top, left) for top in range(0, len(pixels), _TILE) for left in range(0, pixels.shape[1], _TILE)]
    # Brown takes most of the blue, in which water hardly shows.
    channel = 2 - int(np.argmin(color[::-1])) if color else 2
    with ThreadPoolExecutor(min(cores(), _MOST_THREADS)) as threads:  # SciPy lets other threads run while it works.
        marks, spacing = _marks(tiles, pixels, channel, color, erased, threads)
        linked = list(filter(None, threads.map(lambda tile: _linked(tile, marks, pixels, channel, spacing), tiles)))
    if not linked:
        raise InputError("shows no contour lines, unless they are ruled")
    all_across, all_along, owners, leanings = zip(*linked, strict=True)
    across, along = (Links(*map(np.hstack, zip(*kind, strict=True))) for kind in (all_across, all_along))
    numbers = np.concatenate([own.numbers for own in marks.values()])
    places = np.concatenate([own.points for own in marks.values()], dtype=np.float32)
    places += (1 - FINE) / 2
    places /= FINE
    sizes = np.bincount(numbers).astype(float)
    from_water = np.bincount(np.concatenate(owners), np.concatenate(leanings), len(sizes)).astype(float)
    return Pieces(places, numbers, Network(across, along, sizes, from_water, spacing))


def _marks(
    tiles: list[_Tile],
    pixels: NDArray[np.uint8],
    channel: int,
    color: Color | None,
    erased: NDArray[np.bool_],
    threads: ThreadPoolExecutor,
) -> tuple[dict[_Tile, _Marks], float]:
    """And the pixels between lines."""

    def strokes(tile: _Tile) -> tuple[Ridges, Stretches, Numbers]:
        return (ridges := find_ridges(density(pixels[tile.window]), channel)), *Stretches.of(ridges)

    sample = list(dict.fromkeys(tiles[(2 * number + 1) * len(tiles) // (2 * _SAMPLED)] for number in range(_SAMPLED)))
    sampled = dict(zip(sample, threads.map(strokes, sample), strict=True))
    every = Stretches(*map(np.concatenate, zip(*(own for _, own, _ in sampled.values()), strict=True)))
    if not (ink := commonest_ink(every, color)):
        raise InputError("shows no contour lines" + " in that `ink`" * bool(color))
    length = sum(np.count_nonzero(is_in_ink(*own, ink)) for own in sampled.values()) / FINE
    spacing = float(sum(erased[tile.window].size for tile in sample) / max(1, length))

    def cut_up(tile: _Tile) -> _Marks:
        found = sampled.get(tile) or strokes(tile)
        ridges = found[0].only(is_in_ink(*found, ink))
        is_kept = _within(tile.core, ridges.points) & ~erased[tile.window][*ridges.points.T // FINE]
        ridges = ridges.only(is_contour_shaped(ridges, spacing) & is_kept)
        numbers, ways = chains(ridges, FINE * max(_PIECE, round(np.sqrt(erased.size / _MOST_SQUARES))))
        return _Marks(ridges.points + tile.corner, ridges.normals * ways[:, None], numbers)

    marks, count = {}, 0
    for tile, own in zip(tiles, threads.map(cut_up, tiles), strict=True):
        marks[tile] = own._replace(numbers=own.numbers + count)
        count += own.numbers.max(initial=-1) + 1
    return marks, spacing


def _linked(
    tile: _Tile, marks: dict[_Tile, _Marks], pixels: NDArray[np.uint8], channel: int, spacing: float
) -> tuple[Links, Links, Numbers, Floats] | None:
    """Its links over bands and along lines; and for its points near water, their pieces and which way they face it."""
    near = (own for other, own in marks.items() if np.abs(np.subtract(other, tile)).max() <= _TILE)
    points, normals, numbers = map(np.concatenate, zip(*near, strict=True))
    window, points = pixels[tile.window], points - tile.corner
    is_seen = _within([slice(0, FINE * length) for length in window.shape[:2]], points)
    if not is_seen.any():
        return None
    points, normals, numbers = points[is_seen], normals[is_seen], numbers[is_seen]
    dark = darkness(density(window[..., channel]))
    dark /= max(np.median(dark[*points.T // FINE]), 1e-3)
    leanings = _from_water(points // FINE, normals, water(window), spacing) * _within(tile.core, points) / FINE
    return *find_links(points, normals, numbers, dark, tile.core), numbers[leanings != 0], leanings[leanings != 0]


def _within(box: Sequence[slice], points: NDArray[np.int32]) -> NDArray[np.bool_]:
    (rows, columns), (down, across) = points.T, box
    return np.asarray((rows >= down.start) & (rows < down.stop) & (columns >= across.start) & (columns < across.stop))


def _from_water(pixels: NDArray[np.int32], normals: Singles, is_water: NDArray[np.bool_], spacing: float) -> Floats:
    if not is_water.any():
        return np.zeros(len(pixels))
    nearest = ndimage.distance_transform_edt(~is_water, return_distances=False, return_indices=True)
    distances = np.linalg.norm(ways := pixels - nearest[:, *pixels.T].T, axis=1)
    return np.asarray(np.vecdot(ways, normals) / distances.clip(2) * np.exp(-distances / spacing))
