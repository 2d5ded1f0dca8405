"""Reads a picture as short pieces of contour and the links between them, a tile at a time."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from scenec.errors import InputError
from scenec.scene import Color
from scenec.spatial.rotation import Floats
from scenec_plugins.contours.fringes.chains import Numbers, chains
from scenec_plugins.contours.fringes.inks import Stretches, commonest_ink, is_contour_shaped, is_in_ink, water
from scenec_plugins.contours.fringes.links import Links, Network, find_links
from scenec_plugins.contours.fringes.ridges import FINE, Singles, darkness, density, find_ridges

_TILE, _MARGIN = 1008, 32  # pixels
_PIECE = 24  # pixels: the side of the squares that lines are cut into, so that a wrong join spoils little
_MOST_SQUARES = 20_000  # Beyond this many, they grow.


class Pieces(NamedTuple):
    places: Singles
    """The row and column of each point, in pixels."""
    numbers: Numbers
    """Each point's piece."""
    network: Network


class _Tile(NamedTuple):
    window: tuple[slice, slice]
    core: tuple[slice, slice]
    """Within the window, in `FINE` samples."""

    @property
    def corner(self) -> NDArray[np.int32]:
        return np.array([FINE * part.start for part in self.window], np.int32)

    def holds(self, points: NDArray[np.int32]) -> NDArray[np.bool_]:
        starts, stops = np.array([(part.start, part.stop) for part in self.core]).T
        return np.asarray(((points >= starts) & (points < stops)).all(axis=1))


def find_pieces(pixels: NDArray[np.uint8], color: Color | None, erased: NDArray[np.bool_]) -> Pieces:
    # Brown takes most of the blue, in which water hardly shows.
    channel = 2 - int(np.argmin(color[::-1])) if color else 2
    tiles = list(_tiles(erased.shape))
    found = [find_ridges(density(pixels[tile.window]), channel) for tile in tiles]
    stretches = [Stretches.of(ridges) for ridges in found]
    every = Stretches(*map(np.concatenate, zip(*(own for own, _ in stretches), strict=True)))
    if not (ink := commonest_ink(every, color)):
        raise InputError("shows no contour lines" + " in that `ink`" * bool(color))
    side = FINE * max(_PIECE, round(np.sqrt(erased.size / _MOST_SQUARES)))
    for number, own in enumerate(stretches):
        found[number] = found[number].only(is_in_ink(found[number], *own, ink))
    spacing = FINE * sum(erased[tile.window].size for tile in tiles) / max(1, sum(len(own.points) for own in found))
    kept, count = [], 0
    for tile, ridges in zip(tiles, found, strict=True):
        is_erased = erased[tile.window][tuple(ridges.points.T // FINE)]
        ridges = ridges.only(is_contour_shaped(ridges, spacing) & tile.holds(ridges.points) & ~is_erased)
        numbers, ways = chains(ridges, side)
        kept.append((ridges.points + tile.corner, ridges.normals * ways[:, None], numbers + count))
        count += numbers.max(initial=-1) + 1
    if not count:
        raise InputError("shows no contour lines")
    points, normals, numbers = map(np.concatenate, zip(*kept, strict=True))
    return _linked(points, normals, numbers, pixels, tiles, channel, spacing)


def _linked(
    points: NDArray[np.int32],
    normals: Singles,
    numbers: Numbers,
    pixels: NDArray[np.uint8],
    tiles: list[_Tile],
    channel: int,
    spacing: float,
) -> Pieces:
    links, from_water = [], np.zeros(numbers.max() + 1)
    for tile in tiles:
        near = np.arange(len(points))
        for axis, part in enumerate(tile.window):
            near = near[((at := points[near, axis]) >= FINE * part.start) & (at < FINE * part.stop)]
        if len(near):
            local, dark = points[near] - tile.corner, darkness(density(pixels[*tile.window, channel]))
            dark /= max(np.median(dark[tuple(local.T // FINE)]), 1e-3)
            links.append(find_links(local, normals[near], numbers[near], dark, tile.core))
            signs = _from_water(local // FINE, normals[near], water(pixels[tile.window]), spacing)
            from_water += np.bincount(numbers[near], signs * tile.holds(local) / FINE, len(from_water))
    across, along = (Links(*map(np.hstack, zip(*kind, strict=True))) for kind in zip(*links, strict=True))
    return Pieces(
        ((points + 0.5) / FINE - 0.5).astype(np.float32),
        numbers,
        Network(across, along, np.bincount(numbers).astype(float), from_water, spacing),
    )


def _from_water(pixels: NDArray[np.int32], normals: Singles, is_water: NDArray[np.bool_], spacing: float) -> Floats:
    if not is_water.any():
        return np.zeros(len(pixels))
    nearest = ndimage.distance_transform_edt(~is_water, return_distances=False, return_indices=True)
    distances = np.linalg.norm(ways := pixels - nearest[:, *pixels.T].T, axis=1)
    return np.asarray(np.vecdot(ways, normals) / distances.clip(2) * np.exp(-distances / spacing))


def _tiles(shape: tuple[int, ...]) -> Iterator[_Tile]:
    for corner in product(*(range(0, length, _TILE) for length in shape)):
        rows, columns = (slice(max(0, start - _MARGIN), start + _TILE + _MARGIN) for start in corner)
        down, across = (slice(FINE * (lead := min(start, _MARGIN)), FINE * (lead + _TILE)) for start in corner)
        yield _Tile((rows, columns), (down, across))
