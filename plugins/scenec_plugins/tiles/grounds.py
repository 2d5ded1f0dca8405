"""The terrain of a scene, copied by strips to files from which any process can read a part."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from scenec.errors import InputError
from scenec.geo import crs
from scenec.geo.ellipsoid import planet_of
from scenec.geo.globe import Globe
from scenec.geo.lattice import CurvedLattice, FlatLattice, Heights, Lattice
from scenec.scene import Content, HeightField, Primitive, Scene
from scenec.spatial import affine
from scenec.spatial.rotation import Floats
from scenec.stages import Context

_CELLS_AT_ONCE = 2**22


class Ground(NamedTuple):
    item: Content
    field: HeightField
    lattice: Lattice
    world: Floats
    """4 x 4: from the lattice's points to the scene."""


class OnDisk(NamedTuple):
    path: Path
    shape: tuple[int, int]


class DiskSamples:
    def __init__(self, stored: OnDisk) -> None:
        self._stored = stored

    def __getitem__(self, key: Any) -> Heights:
        if isinstance(key[0], slice):
            return self._read(key)
        rows, columns = np.broadcast_arrays(*key)
        found, blocks = np.empty(rows.shape, np.float32), rows * self._stored.shape[1] // _CELLS_AT_ONCE
        for block in np.flatnonzero(np.bincount(blocks.ravel())):
            found[blocks == block] = self._read((rows[blocks == block], columns[blocks == block]))
        return found

    def _read(self, key: Any) -> Heights:
        # Mapped anew for each part, or every page that was ever read would stay in this process's memory.
        return np.array(np.memmap(self._stored.path, np.float32, "r", shape=self._stored.shape)[key])


def grounds_in(scene: Scene, *, on_a_planet: bool) -> Iterator[Ground]:
    """With `on_a_planet`, flat terrain that has a place on one goes there."""
    for node, world in scene.walk():
        for item in node.content:
            if isinstance(item, Primitive) and isinstance(globe := item.form, Globe):
                yield Ground(item, globe.field, globe.lattice, world @ affine.compose(-globe.origin))
            elif isinstance(item, HeightField) and on_a_planet and item.place and crs.is_on_earth(item.place.crs):
                planet = planet_of(item.place.crs)
                yield Ground(item, item, CurvedLattice.of(item, planet, float(np.linalg.norm(world[:3, 1]))), np.eye(4))
            elif isinstance(item, HeightField):
                yield Ground(item, item, FlatLattice.of(item, world), np.eye(4))


def store(ground: Ground, output: Path, context: Context) -> tuple[OnDisk, float, float]:
    """And its lowest and highest height."""
    (rows, columns), path, ends = ground.lattice.shape, context.shared_folder(output) / "heights", []
    count = max(1, _CELLS_AT_ONCE // columns)
    with path.open("wb") as stream, context.progress("reading heights", rows) as advance:
        for start in range(0, rows, count):
            strip = np.ascontiguousarray(ground.lattice.strip(ground.field.grid, start, start + count), np.float32)
            ends += [np.fmin.reduce(strip, axis=None), np.fmax.reduce(strip, axis=None)]
            stream.write(strip.data)
            advance(len(strip))
    if np.isnan(ends).all():
        raise InputError("every cell of the terrain is empty")
    return OnDisk(path, (rows, columns)), float(np.nanmin(ends)), float(np.nanmax(ends))
