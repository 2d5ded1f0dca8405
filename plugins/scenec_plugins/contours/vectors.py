"""Terrain from contour lines that are already digitised. They are drawn, and get the surface that a picture gets."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from scenec import limits
from scenec.errors import InputError
from scenec.geo import crs
from scenec.geo.ground import ground_steps, terrain_node
from scenec.geo.units import METRES
from scenec.scene import Place, Scene
from scenec.spatial.rotation import Floats
from scenec.stages import Context
from scenec_plugins.contours.bands import band_limits
from scenec_plugins.contours.drawing import Drawing
from scenec_plugins.contours.options import LineOptions
from scenec_plugins.contours.placing import guessed
from scenec_plugins.contours.plate import ROUNDS, plate_surface
from scenec_plugins.contours.vector_files import read_lines

_BETWEEN_LINES, _SIDES = 24, (200, 2000)  # cells, on average; and the fewest and the most on the longer side
_AT_THE_EDGE = 4  # cells. A line that ends this near is drawn on to it, and so parts the ground beside it.


def read_vectors(path: Path, options: LineOptions, context: Context) -> Scene:
    lines = read_lines(path, options.attribute, context)
    every, system = np.concatenate(lines.points), options.crs or lines.crs
    low, high = every.min(axis=0), every.max(axis=0)
    if not (high - low > 1e-9).all():
        raise InputError("its lines cover no ground", path)
    if crs.is_geographic(system) and np.abs(every[:, 1]).max() > 90:
        raise InputError("its numbers are not degrees, as GeoJSON's should be; give its `crs`", path)
    unit_map = Place(np.array([[1, 0, (low + high)[0] / 2], [0, -1, (low + high)[1] / 2], [0, 0, 1]]), system)
    size = (high - low) * (metres := np.linalg.norm(ground_steps(unit_map, 0, 0), axis=0))
    length = sum(np.linalg.norm(np.diff(points, axis=0) * metres, axis=1).sum() for points in lines.points)
    cell = options.cell_size or np.clip(size.prod() / max(length, 1e-9) / _BETWEEN_LINES, *(size.max() / _SIDES)[::-1])
    columns, rows = (int(count) for count in np.maximum(np.rint(size / cell), 1) + 1)
    limits.CELLS.check(rows * columns, path, "give a larger `cell_size`")
    across, down = (high - low) / (columns - 1, rows - 1)
    drawing = _drawn([((p - (low[0], high[1])) / (across, -down))[:, ::-1] for p in lines.points], (rows, columns))
    heights = np.array([np.nan, *lines.heights])
    interval = float(np.median(np.diff(np.unique(lines.heights))))
    with context.progress("fitting the surface", ROUNDS) as advance:
        surface = plate_surface(
            drawing, heights, band_limits(drawing, heights, interval, is_even=False), interval, (1, 1), advance
        )
    place = Place(np.array([[across, 0, low[0]], [0, -down, high[1]], [0, 0, 1]]), system)
    surface *= METRES[options.height_unit or "m"]
    return Scene([terrain_node(path.stem, surface, place if system else guessed(place, surface, path, context))])


def _drawn(lines: list[Floats], shape: tuple[int, int]) -> Drawing:
    """With the lines' own points, in place of those that the pixels would give."""
    labels, parts = np.zeros(shape, np.int32), []
    for number, line in enumerate(lines, 1):
        if not np.array_equal(line[0], line[-1]):
            ends, last = line[[0, -1]], np.subtract(shape, 1)
            ends = np.where(ends < _AT_THE_EDGE, 0, np.where(ends > last - _AT_THE_EDGE, last, ends))
            line = np.vstack([ends[0], line, ends[1]])
        along = np.append(0, np.linalg.norm(np.diff(line, axis=0), axis=1).cumsum())
        points = np.column_stack(
            [np.interp(np.append(np.arange(0, along[-1], 0.7), along[-1]), along, axis) for axis in line.T]
        )
        parts.append(points := points[((points > -0.5) & (points < np.subtract(shape, 0.5))).all(axis=1)])
        labels[tuple(np.rint(points).astype(int).T)] = number
    if labels.all():
        raise InputError("its lines leave no ground between them; give a smaller `cell_size`")
    owners = np.arange(1, len(lines) + 1, dtype=np.int32).repeat([len(part) for part in parts])
    points = np.concatenate(parts).clip(0, np.subtract(shape, 1))
    return replace(Drawing.of((labels > 0).astype(np.float32), labels), points=points, point_lines=owners)
