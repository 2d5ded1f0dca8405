"""The runs of points in a vector file, among a height field's samples."""

from pathlib import Path

import numpy as np

from scenec.errors import InputError
from scenec.geo import crs
from scenec.geo.features import blamed_on, parts_of, read_layer
from scenec.scene import Place
from scenec.spatial import affine
from scenec.spatial.rotation import Floats
from scenec.spatial.runs import counting
from scenec.stages import Context
from scenec.terrain import PlacedTerrain


def read_shapes(path: Path, layer: str | None, context: Context) -> tuple[list[list[Floats]], str | None]:
    """Each line or polygon as its runs of x and y; and their coordinate system."""
    features, system, _ = read_layer(path, layer, context)
    shapes = []
    for number, feature in enumerate(features, 1):
        with blamed_on(number, path):
            parts = parts_of(feature.get("geometry") or {})
            shapes += [[run[:, :2] for run in runs] for _, runs in parts if len(runs[0]) > 1]
    if not all((np.abs(run) < 1e15).all() for runs in shapes for run in runs):
        raise InputError("has points that are no place on a map", path)
    return shapes, system


def place_of(terrain: PlacedTerrain) -> Place:
    """Where it stands on its map. If it has none, the scene's metres east and north serve as one."""
    return terrain.place or Place(np.diag([1, -1, 1]) @ terrain.ground @ terrain.field.grid_to_ground)


def in_samples(run: Floats, system: str | None, terrain: PlacedTerrain) -> Floats:
    """As columns and rows, with NaN for what has no place on the terrain's map."""
    place = place_of(terrain)
    is_in_degrees = crs.is_geographic(system) and np.abs(run[:, 1]).max() <= 90
    if is_in_degrees and not terrain.is_on_earth:
        name = terrain.node.name or "the terrain"
        raise InputError(f"{name} has no place on Earth; give its `crs`, and its `extent` if it has none")
    if crs.is_geographic(system) and not is_in_degrees:  # GeoJSON should be, but programs write any map's numbers.
        system = None
    rows, columns = terrain.field.shape
    middle = (place.matrix @ (columns / 2, rows / 2, 1))[0]
    on_map = crs.convert_near(run, system, place.crs, middle)
    if crs.is_geographic(place.crs) and crs.are_alike(system, place.crs):
        on_map[:, 0] -= 360 * np.round((run[:, 0].mean() - middle) / 360)
    return affine.apply(np.linalg.inv(place.matrix), on_map)


def subdivided(run: Floats, counts: np.ndarray) -> Floats:
    """With each of its segments in so many equal parts."""
    segments = np.arange(len(counts)).repeat(counts)
    shares = counting(counts) / counts[segments]
    return np.concatenate([run[segments] + shares[:, None] * np.diff(run, axis=0)[segments], run[-1:]])
