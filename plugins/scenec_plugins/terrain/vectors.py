"""The runs of points in a vector file, among a height field's samples."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from scenec.errors import InputError
from scenec.geo import crs
from scenec.geo.features import blamed_on, parts_of, read_layer
from scenec.scene import Place
from scenec.spatial import affine
from scenec.spatial.rotation import Floats
from scenec.stages import Context
from scenec.terrain import PlacedTerrain

_MOST_ADDED = 100_000  # points, so that straight edges bend with the map


def read_shapes(path: Path, layer: str | None, context: Context) -> tuple[list[list[Floats]], str | None]:
    """Each line or polygon as its runs of x and y; and their coordinate system."""
    features, system, _ = read_layer(path, layer, context)
    shapes = []
    for number, feature in enumerate(features, 1):
        with blamed_on(number, path):
            shapes += [
                [run[:, :2] for run in runs] for _, runs in parts_of(feature.get("geometry") or {}) if len(runs[0]) > 1
            ]
    if not all((np.abs(run) < 1e15).all() for runs in shapes for run in runs):
        raise InputError("has points that are no place on a map", path)
    return shapes, system


def place_of(terrain: PlacedTerrain, what: str) -> Place:
    """Where it stands on its map."""
    if terrain.place is None:
        raise InputError(
            f"{terrain.node.name or 'the terrain'} has no place on a map for {what} to refer to; give its `extent`"
        )
    return terrain.place


def in_samples(run: Floats, system: str | None, terrain: PlacedTerrain, place: Place) -> Floats:
    """As columns and rows, with NaN for what has no place on its map."""
    rows, columns = terrain.field.shape
    middle = (place.matrix @ (columns / 2, rows / 2, 1))[0]
    return affine.apply(np.linalg.inv(place.matrix), crs.convert_near(run, system, place.crs, middle))


def subdivided(run: Floats, counts: np.ndarray) -> Floats:
    """With each of its segments in so many equal parts."""
    segments = np.arange(len(counts)).repeat(counts)
    shares = (np.arange(len(segments)) - (counts.cumsum() - counts)[segments]) / counts[segments]
    return np.concatenate([run[segments] + shares[:, None] * np.diff(run, axis=0)[segments], run[-1:]])


def outlines(rings: list[Floats]) -> Iterator[Floats]:
    """With points along their edges, which are straight on their own map and not on another."""
    for ring in rings:
        yield subdivided(ring, np.full(len(ring) - 1, min(max(_MOST_ADDED // (10 * len(ring)), 1), 32)))
