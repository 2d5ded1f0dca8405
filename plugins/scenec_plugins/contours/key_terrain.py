"""Computes a terrain from the colours of a map and its key."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import contourpy
import numpy as np
from scipy import ndimage

from scenec.arrays import Floats
from scenec.contouring import ContourLines, LineNetwork, LineSet, plate_surface
from scenec.contouring.arrays import Ints, Singles, sample_nearest
from scenec.errors import InputError
from scenec_plugins.contours.draft import DraftTerrain, KnownHeight
from scenec_plugins.contours.evidence.observations import HeightSource, Pick
from scenec_plugins.contours.key.color_key import edges_between
from scenec_plugins.contours.key.fills import Fills
from scenec_plugins.contours.masks import sampled
from scenec_plugins.contours.surface.correction import heights_at, kriging_corrected
from scenec_plugins.contours.surface.sample_grid import SampleGrid
from scenec_plugins.contours.text.numbers import Number

_RAMP_STEPS = 20  # A continuous ramp is judged as if it had this many classes.
_MAX_CLASSES = 60  # A key with more classes than this is treated as a ramp.
# A known height contradicts the key if it differs by this many steps and by this fraction of the key's range.
_CONTRADICTION = (1.5, 0.1)
_CLIPPED_RANGE = 0.01  # A fraction of the key's range.
_PICK_RADIUS = 4  # cells
_PICK_REACH = 0.03  # A fraction of the map's size.


def terrain_from_key(
    fills: Fills,
    factor: float,
    picks: Sequence[Pick],
    numbers: Sequence[Number],
    grid_step: tuple[int, int],
    advance: Callable[[float], None],
    max_nodes: int,
) -> DraftTerrain | None:
    """Returns the terrain that a map's colours and its colour key show, with the values multiplied by `factor`.

    Returns None if the picks or the printed `numbers` show that the colours represent something other than height.
    """
    view = fills.view
    (window,) = ndimage.find_objects(fills.is_map.view(np.uint8))
    (top, bottom), (left, right) = ((part.start - 0.5, part.stop - 0.5) for part in window)
    corners = np.array([(top, left), (bottom, left), (bottom, right), (top, right)])
    area = SampleGrid.around(corners, view, grid_step)
    rows, columns = area.in_cells(view)
    edges, classes = _classes(fills)
    extent = fills.key.extent * abs(factor)
    step = extent / _RAMP_STEPS if edges is None else float(np.median(np.diff(edges))) * abs(factor)
    tolerance = max(_CONTRADICTION[0] * step, _CONTRADICTION[1] * extent)

    known = _check_picks(fills, factor, picks, tolerance)
    labels = _check_labels(fills, numbers, tolerance / abs(factor), factor)
    missed = [item.pick for item in known if item.pick and not item.fits]
    confirmed = sum(item.fits for item in labels)
    if len(missed) > max(1, len(picks) / 3) or (len(labels) > 2 and 2 * confirmed < len(labels) and len(picks) < 3):
        return None
    if missed:
        value = factor * sample_nearest(fills.values, view.to_cells(np.array([missed[0].y, missed[0].x])))
        raise missed[0].error(f"the colour key shows about {value:.4g} for the pick {missed[0]}; check its height")

    if edges is None or classes is None:
        surface = ndimage.map_coordinates(
            _smoothed(fills), np.meshgrid(rows, columns, indexing="ij"), order=1, mode="nearest"
        )
        low, high = sorted(factor * float(item) for item in (surface.min(), surface.max()))
        levels = np.arange(np.ceil(low / step), high / step) * step
    else:
        surface = _banded_surface(fills, edges, classes, rows, columns, advance, max_nodes)
        levels = edges[1:-1] * factor
    surface *= np.float32(factor)
    if picks:
        positions = view.to_cells(np.array([item.pixel for item in known]))
        misses = [item.height for item in known] - heights_at(surface, rows, columns, positions)
        reach = _PICK_REACH * np.sqrt(fills.is_map.sum())
        surface = kriging_corrected(
            surface, (rows, columns), positions, misses, np.full(len(picks), 0.01), reach, step, spread=False
        )
    surface[~sampled(fills.is_map, rows, columns)] = np.nan
    origin = "a continuous colour key" if edges is None else f"a colour key with {len(edges) - 1} classes"
    known += [item for item in labels if item.fits]
    draft = DraftTerrain(area, surface, view.to_pixels(corners), step, levels, origin, known, fills.error * abs(factor))
    if edges is None and _clipping_error(fills) * abs(factor) > draft.tolerance / 2:
        message = "much of the map lies beyond the ends of its colour bar, so its heights there are not shown"
        return replace(draft, problems=[InputError(f"{message}; plot it again with the bar's full range")])
    return draft


def _clipping_error(fills: Fills) -> float:
    """Estimates the error from ground that lies beyond either end of the colour key's range.

    A flat area at zero is assumed to be the sea, and adds no error.
    """
    slopes = np.hypot(*np.gradient(ndimage.uniform_filter(fills.values, 5)))
    total = 0.0
    for end in (fills.key.values.min(), fills.key.values.max()):
        is_clipped = (abs(fills.values - end) < _CLIPPED_RANGE * fills.key.extent) & fills.is_map
        is_rim = ndimage.binary_dilation(is_clipped, iterations=4) & ~is_clipped & fills.is_map
        if abs(end) > 2 * _CLIPPED_RANGE * fills.key.extent and is_rim.any():
            # The ground is assumed to level off, so that it rises half as fast as at the rim.
            total += np.sum((ndimage.distance_transform_edt(is_clipped) * np.median(slopes[is_rim]) / 2) ** 2)
    return float(np.sqrt(total / fills.is_map.sum()))


def _check_picks(fills: Fills, factor: float, picks: Sequence[Pick], tolerance: float) -> list[KnownHeight]:
    known = []
    for pick in picks:
        pixel = np.array([pick.y, pick.x], float)
        fits = _value_mismatch(fills, pixel, pick.height / factor, _PICK_RADIUS) < tolerance / abs(factor)
        known.append(KnownHeight(pixel, pick.height, HeightSource.PICK, fits, pick))
    return known


def _check_labels(fills: Fills, numbers: Sequence[Number], tolerance: float, factor: float) -> list[KnownHeight]:
    """Compares each clearly read number on the map with the value that the colour key gives at its position.

    A number also matches if only its sign differs, since a label may omit the sign.
    """
    known = []
    for number in numbers:
        is_legible = number.certainty > 0.9 and number.is_alone and len(f"{number.value:g}") > 1
        cell = fills.view.to_cells(number.box.centre)
        if is_legible and ((cell >= 0) & (cell < fills.is_map.shape)).all() and sample_nearest(fills.is_map, cell):
            reach = number.box.height / fills.view.scale
            miss, value = min(
                (_value_mismatch(fills, number.box.centre, item, reach), item) for item in (number.value, -number.value)
            )
            known.append(
                KnownHeight(number.box.centre, value * factor, HeightSource.LABEL, miss < tolerance, number=number)
            )
    return known


def _value_mismatch(fills: Fills, pixel: Floats, value: float, reach: float) -> float:
    """Returns how far a value lies outside the range of the key's values around a pixel."""
    window = tuple(slice(max(0, int(at - reach)), max(0, int(at + reach)) + 2) for at in fills.view.to_cells(pixel))
    near = fills.values[window][fills.is_map[window]]
    return float(max(near.min() - value, value - near.max(), 0)) if near.size else np.inf


def _classes(fills: Fills) -> tuple[Floats, Ints] | tuple[None, None]:
    """Returns the boundaries of a map's colour classes and each cell's class, or two Nones for a continuous ramp."""
    key = fills.key
    values, counts = np.unique(fills.values[fills.is_matched], return_counts=True)
    is_common = counts > 2e-4 * counts.sum()
    used = values[is_common].astype(float)
    if key.edges is not None and len(key.values) <= _MAX_CLASSES:
        edges = key.edges
    elif 3 <= len(used) <= _MAX_CLASSES and np.median(np.diff(used)) > 2.5 * key.extent / min(256, len(key.values)):
        # MATLAB and Octave colour each band by its lower limit, and then the bands reach both ends of the bar.
        step = float(np.median(np.diff(used)))
        spans_the_bar = np.ptp(used) > key.extent - step / 2
        edges = np.append(used, used[-1] + step) if spans_the_bar else edges_between(used)
        return edges, np.searchsorted((used[1:] + used[:-1]) / 2, fills.values).astype(np.int32)
    else:
        return None, None
    return edges, np.searchsorted(edges[1:-1], fills.values).astype(np.int32)


def _smoothed(fills: Fills) -> Singles:
    """Returns the values of a map's fill colours, blurred where text or lines hid the colour.

    Those cells were filled from their nearest neighbours, which leaves seams.
    """
    return np.where(fills.is_matched, fills.values, ndimage.gaussian_filter(fills.values, 2))


def _banded_surface(
    fills: Fills,
    edges: Floats,
    classes: Ints,
    rows: Floats,
    columns: Floats,
    advance: Callable[[float], None],
    max_nodes: int,
) -> Singles:
    """Fits a surface to the borders between colour classes, and keeps each sample within the range of its class."""
    generator = contourpy.contour_generator(
        z=np.ma.masked_array(classes, ~fills.is_map), line_type="ChunkCombinedOffset"
    )
    parts = []
    indices = []
    for index in range(classes.min() + 1, classes.max() + 1):
        chunks: Any = generator.lines(index - 0.5)
        (points,), (offsets,) = chunks
        if points is not None:
            parts.append(_smoothed_lines(points[:, ::-1], offsets))
            indices += [index] * len(parts[-1].sizes)
    sample_classes = sample_nearest(classes, np.stack(np.meshgrid(rows, columns, indexing="ij"), axis=2))
    if not parts:
        return np.asarray((edges[sample_classes] + edges[sample_classes + 1]) / 2, np.float32)
    network = LineNetwork.of(LineSet.concatenate(parts), classes.shape)
    by_piece = np.array(indices)[network.owners]
    # contourpy keeps the higher values on the left of a line, which is the side behind it here.
    beyond = np.column_stack([edges[by_piece + 1], edges[by_piece - 1]])
    contours = ContourLines(network, edges[by_piece], beyond, np.ones(len(by_piece)), float(np.median(np.diff(edges))))
    surface = plate_surface(contours, [], rows, columns, advance, max_nodes)
    slack = 0.1 * np.diff(edges)[sample_classes]
    return np.asarray(surface.clip(edges[sample_classes] - slack, edges[sample_classes + 1] + slack), np.float32)


def _smoothed_lines(points: Floats, offsets: Ints) -> LineSet:
    """Converts lines from contourpy's format, and smooths out the steps that the pixel grid leaves in them."""
    ends = offsets[1:].astype(int) - 1
    is_ring = (points[offsets[:-1]] == points[ends]).all(axis=1)
    points = np.delete(points, ends[is_ring], axis=0).astype(np.float32)
    lines = LineSet(points, np.ones(len(points), np.float32), np.diff(offsets).astype(int) - is_ring, is_ring)
    return replace(lines, points=lines.smoothed().smoothed().smoothed().points)
