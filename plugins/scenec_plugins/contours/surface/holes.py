"""Finds the samples that are not ground: beyond the frame, under a legend, outside a survey, or around a lake."""

from itertools import product

import cv2
import numpy as np
from scipy import ndimage

from scenec.arrays import Floats
from scenec.contouring.arrays import Mask, Singles
from scenec_plugins.contours.boxes import Box
from scenec_plugins.contours.frame.neatline import Frame
from scenec_plugins.contours.linking import LinkedLines
from scenec_plugins.contours.masks import convex_hull, opened, sampled

_FRAME_MARGIN = 0.02  # The fraction of the map's size by which ground may lie beyond the frame.
_COARSE_SIDE = 600  # The number of samples on the longer side of the downsampled masks.
_MAX_NOTES = 30
_SAME_COLOR = 10  # The largest difference in a colour channel within a panel's background, of 255.
_MARGIN = 2  # The distance that ground extends beyond the last line, in mean distances between lines.


def outside_frame(frame: Frame, rows: Floats, columns: Floats) -> Mask:
    """Returns a mask of the samples outside the map's frame, such as the grid's corners if the frame is rotated."""
    margin = _FRAME_MARGIN * max(np.ptp(rows), np.ptp(columns))
    if frame.depths(np.array(list(product(rows[[0, -1]], columns[[0, -1]])))).min() >= -margin:
        return np.zeros((len(rows), len(columns)), bool)
    return np.asarray(frame.depths(np.stack(np.meshgrid(rows, columns, indexing="ij"), axis=2)) < -margin)


def under_panels(linked: LinkedLines, rows: Floats, columns: Floats) -> Mask:
    """Returns a mask of the samples under the opaque panels that contain a key, a scale bar, a title or notes."""
    sheet = linked.sheet
    is_covered = np.zeros((len(rows), len(columns)), bool)
    notes = [text.box for text in sheet.texts if text.is_wording and text.box.is_horizontal and len(text.string) > 11]
    longest_notes = sorted(notes, key=lambda box: -box.length)[:_MAX_NOTES]
    for box in map(linked.view.box_in_cells, [*sheet.furniture, *longest_notes]):
        if linked.frame.depths(box.centre) > 0 and (panel := _panel_behind(box, linked)):
            in_rows = abs(rows - panel.centre[0]) < panel.half_size[0]
            in_columns = abs(columns - panel.centre[1]) < panel.half_size[1]
            is_covered[np.ix_(in_rows, in_columns)] = True
    return is_covered


def _panel_behind(box: Box, linked: LinkedLines) -> Box | None:
    """Returns the plain background panel behind a legend or a note, or None if there is none or contours cross it."""
    stride = 1 + max(linked.view.cells.shape) // (4 * _COARSE_SIDE)
    cells = linked.view.cells[::stride, ::stride]
    rim = np.linspace(box.corners(0.1), np.roll(box.corners(0.1), 1, axis=0), 12).reshape(-1, 2)
    seeds = (rim / stride).astype(int).clip(0, np.subtract(cells.shape[:2], 1))
    color = np.median(cells[*seeds.T], axis=0)
    # A name on the map itself has lines close around it.
    if np.mean(np.hypot(*(linked.network.lines.points[linked.network.points_near(rim)] - rim).T) < 2) > 0.02:
        return None
    is_alike = cv2.inRange(np.ascontiguousarray(cells), color - _SAME_COLOR, color + _SAME_COLOR)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(is_alike, connectivity=4)
    label = np.bincount(labels[*seeds.T], labels[*seeds.T] > 0).argmax()
    left, top, width, height, _ = stats[label]
    is_panel = ndimage.binary_fill_holes(labels[top : top + height, left : left + width] == label)
    panel = Box.between(np.array([top, left]) * stride - 1.0, np.array([top + height, left + width]) * stride + 1.0)
    if not label or is_panel.mean() < 0.9 or is_panel.size > 0.3 * labels.size or not panel.contains(box.centre):
        return None
    line_length = np.count_nonzero(panel.contains(linked.network.lines.points[::4], -0.05)) * 4
    usual_length = max(panel.length, panel.length * panel.height / linked.network.spacing)
    return panel if line_length < 0.5 * usual_length else None


def outside_survey(linked: LinkedLines, rows: Floats, columns: Floats) -> Mask:
    """Returns a mask of the blank paper beyond the surveyed area, on a map whose lines stop before the frame."""
    network = linked.network
    lines = network.lines
    stride = 1 + max(network.nearest.shape) // _COARSE_SIDE
    nearest = network.nearest[::stride, ::stride]
    is_line = np.zeros(nearest.shape, bool)
    is_line[*(np.array(lines.cells(network.nearest.shape)) // stride)] = True
    is_far = ndimage.distance_transform_edt(~convex_hull(is_line)) * stride > _MARGIN * network.spacing / 2
    loose = lines.ends[linked.frame.depths(lines.points[lines.ends]) > network.spacing]
    is_near_an_end = np.zeros(len(lines.points), bool)
    is_near_an_end[lines.along(np.arange(-4, 5)[:, None], loose)] = True
    if not is_far.any() or is_near_an_end[nearest[is_far]].mean() < 0.4:
        return np.zeros((len(rows), len(columns)), bool)
    return sampled(is_far, rows / stride, columns / stride)


def around_lake(depths: Singles, step: float, soundings: Floats, sample_size: float, spacing: float) -> Mask:
    """Returns a mask of the land around the water of a depth chart. `soundings` are the samples with a known depth."""
    stride = 1 + max(depths.shape) // (2 * _COARSE_SIDE)
    coarse = depths[::stride, ::stride]
    seeds = tuple((soundings / stride).astype(int).clip(0, np.subtract(coarse.shape, 1)).T)

    def water(depth: float) -> Mask:
        # Roads and streams that were mistaken for contours make thin or separate basins.
        labels, _ = ndimage.label(opened(coarse > depth, 1))
        near = ndimage.maximum_filter(labels, 5)[seeds]
        return np.isin(labels, near[near > 0])

    is_deep = water(0.95 * step)
    if not is_deep.any() or np.nanmin(coarse) > 1.5 * step:
        return np.zeros(depths.shape, bool)
    # Stray lines on land can join the shallows to the map's edge, but seldom the deeper water.
    bands = 1
    for count in (2, 3):
        if _border_coverage(is_deep) and (deeper := water((count - 0.05) * step)).any():
            bands, is_deep = (bands, is_deep) if _border_coverage(deeper) else (count, deeper)
    is_wet = water(0.05 * step)
    cell = stride * sample_size
    # Without a shoreline, the water is assumed to end one band beyond the shallowest line.
    if _border_coverage(is_wet) > _border_coverage(is_deep) + 0.1:
        is_wet &= ndimage.distance_transform_edt(~is_deep) * cell < bands * spacing
    is_near = ndimage.binary_dilation(is_wet, np.ones((3, 3)), 2 + round(2 / cell))
    return ~sampled(is_near, *(np.arange(side) / stride for side in depths.shape))


def _border_coverage(mask: Mask) -> float:
    """Returns the fraction of the grid's border that a mask covers."""
    return float(np.concatenate([mask[0], mask[-1], mask[:, 0], mask[:, -1]]).mean())
