"""Finds the part of an image that is filled with the colours of a key, and the value at each of its pixels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy import ndimage

from scenec.contouring.arrays import Bytes, Mask, Singles
from scenec_plugins.contours.boxes import Box
from scenec_plugins.contours.key.color_key import ColorKey
from scenec_plugins.contours.key.matching import SHADED, Matches, match_colors
from scenec_plugins.contours.masks import box_mask, closed, convex_hull, opened, without_small_holes
from scenec_plugins.contours.view import View

_MAX_CELLS = 2_000_000
# The largest RGB distance of a match, in a lossless image and in a compressed one
_TOLERANCES = (5, 20)
_RIM_WIDTH = 3  # cells
_MIN_NOISE = 1.0
# Fractions of the key's range of values
_EXACT_ERROR = 0.01
_AMBIGUOUS_SPREAD = 0.08
_SPIKE_HEIGHT = 0.12
# Fractions of the image's or the map's size
_MIN_THICKNESS = 0.004
_WIDEST_OVERLAY = 0.012
_MIN_MAP = 0.02
_MAX_OVERLAY = 0.01
_RECTANGULAR_FRACTION = 0.95
_MIN_MATCHED = 0.5


@dataclass(frozen=True)
class Fills:
    """Records the height that a map's colour legend assigns to each colour-filled pixel."""

    view: View
    key: ColorKey
    values: Singles
    """The value of each cell of the view. Overlays and holes have the value of the nearest matched cell."""
    is_map: Mask
    is_matched: Mask
    error: float
    """The estimated root mean square error of the values."""


def read_fills(
    pixels: Bytes, crop: tuple[int, int, int, int] | None, key: ColorKey, lettering: Sequence[Box]
) -> Fills | None:
    """Converts a map's colours to values with its key, or returns None unless a large area has the key's colours.

    The `lettering` boxes are treated as overlays that hide the colours.
    """
    left, top, width, height = crop or (0, 0, *pixels.shape[1::-1])
    stride = math.ceil(math.sqrt(width * height / _MAX_CELLS))
    cells = pixels[top + stride // 2 : top + height : stride, left + stride // 2 : left + width : stride]
    view = View(cells, np.array([top, left]) - 0.5, (height, width), stride)
    is_key = box_mask([view.box_in_cells(key.box)], cells.shape)
    is_hidden = is_key | box_mask([view.box_in_cells(box) for box in lettering], cells.shape)
    plain = _match_fills(view, key, (_uniform_blend(cells[::8, ::8], key),), is_hidden, is_key)
    if plain and plain.error < _EXACT_ERROR * key.extent:
        return plain
    # Shading lets far more colours match, so it is assumed only if it explains the image much better.
    shaded = _match_fills(view, key, SHADED, is_hidden, is_key)
    return shaded if shaded and (not plain or shaded.error < plain.error / 1.5) else plain


def _uniform_blend(cells: Bytes, key: ColorKey) -> float:
    """Estimates how far a layer's transparency has faded the map's colours, which the colour key may not show."""
    colored = cells[np.linalg.norm(cells - key.paper, axis=2) > _TOLERANCES[1]]
    blends = np.arange(0, 0.65, 0.05)
    counts = [np.sum(match_colors(colored, key, (blend,), _MIN_NOISE).distances < _TOLERANCES[0]) for blend in blends]
    return float(blends[np.argmax(counts)]) if max(counts) > 1.5 * counts[0] + _MIN_MAP * len(colored) else 0.0


def _match_fills(view: View, key: ColorKey, shades: tuple[float, ...], is_hidden: Mask, is_key: Mask) -> Fills | None:
    """Converts a map's fill colours to values with its colour key, or returns None if too little of the map matches.

    `shades` lists the amounts by which a colour may be blended toward black (negative) or white (positive).
    """
    cells = view.cells
    size = math.sqrt(is_hidden.size)
    from_paper = np.linalg.norm(cells - key.paper.astype(np.float32), axis=2)
    sample = np.s_[::4, ::4]
    distances = match_colors(cells[sample], key, shades, _MIN_NOISE).distances
    distances = distances[(distances < _TOLERANCES[1]) & (from_paper[sample] > _TOLERANCES[1])]
    if len(distances) < _MIN_MAP * from_paper[sample].size / 2:
        return None
    noise = max(_MIN_NOISE, float(np.median(distances))) * (2 if shades == SHADED else 1)
    matches = match_colors(cells, key, shades, noise)
    # A class may differ slightly from its swatch, but it is still far from the other classes.
    between_classes = 0 if key.edges is None else np.median(np.linalg.norm(np.diff(key.colors, axis=0), axis=1))
    is_close = (matches.distances < np.clip(max(4 * noise, between_classes / 2.5), *_TOLERANCES)) & ~is_hidden
    is_paper = from_paper < np.maximum(matches.distances, 2 * noise)
    is_colored = is_close & ~is_paper
    if shades == SHADED:  # Shading can make any pale colour grey, so grey identifies no value.
        is_colored &= np.ptp(cells, axis=2) > _TOLERANCES[1]

    is_map = _map_area(is_colored, matches, key, size) & ~is_key
    # The frame is blended with the map at its rim, which can give it any of the key's colours.
    is_colored &= ndimage.binary_erosion(is_map, iterations=_RIM_WIDTH, border_value=1) | ~is_map
    is_matched = is_colored & is_map & (matches.spreads < _AMBIGUOUS_SPREAD * key.extent)
    if is_matched.sum() < _MIN_MAP * is_map.size:
        return None
    is_matched &= _agrees_with_surroundings(matches.values, is_matched, key, size)
    values = _fill_from_nearest(matches.values, is_matched)
    is_white_ground = _paper_colored_ground(is_paper & ~is_key, is_matched, values, key, size)
    if is_white_ground.any():
        values[is_white_ground] = key.values[np.linalg.norm(key.colors - key.paper, axis=1).argmin()]
        is_matched |= is_white_ground
        is_map = closed(is_map | is_white_ground, _WIDEST_OVERLAY * size)
    is_map = _with_overlays(is_map, is_hidden & ~is_key)
    # An ambiguous colour is accepted where its neighbours confirm its value.
    is_matched |= is_map & is_colored & (abs(matches.values - values) < _AMBIGUOUS_SPREAD * key.extent / 2)
    values = np.where(is_matched & is_colored, matches.values, values)
    if is_matched.sum() < _MIN_MATCHED * is_map.sum():
        return None
    # The error of a filled cell is the mean slope times the distance to the nearest matched cell.
    slope = np.hypot(*np.gradient(ndimage.uniform_filter(values, 9)))[is_map].mean()
    gaps = ndimage.distance_transform_edt(~is_matched)
    errors = np.where(
        is_matched, np.minimum(matches.spreads, _AMBIGUOUS_SPREAD * key.extent) * is_colored, slope * gaps
    )
    missing = _missing_fraction(cells, key, is_map, is_paper | is_hidden)
    error = math.hypot(np.sqrt(np.mean(errors[is_map] ** 2)), key.extent * missing / 3)
    return Fills(view, key, values, is_map, is_matched, error)


def _missing_fraction(cells: Bytes, key: ColorKey, is_map: Mask, is_blank: Mask) -> float:
    """Returns the area that has colours like the key's but did not match it, as a fraction of the map's area.

    Only areas within or beside the map count.
    """
    sample = np.s_[::4, ::4]
    is_like_the_key = (
        match_colors(cells[sample], replace(key, edges=None), SHADED, _MIN_NOISE).distances < _TOLERANCES[1] / 2
    )
    is_missing = opened(
        is_like_the_key & (np.ptp(cells[sample], axis=2) > _TOLERANCES[1]) & ~(is_map | is_blank)[sample], 1
    )
    labels, _ = ndimage.label(is_missing)
    touching = labels[ndimage.binary_dilation(is_map[sample], iterations=2)]
    return float(np.isin(labels, touching[touching > 0]).sum() / is_map[sample].sum())


def _map_area(is_colored: Mask, matches: Matches, key: ColorKey, size: float) -> Mask:
    """Returns a mask of the large connected areas that contain several of the colour key's colours.

    Thin gaps, where lines or text are drawn over the colours, are included.
    """
    is_solid = opened(is_colored, 1)
    labels, count = ndimage.label(opened(closed(is_solid, _WIDEST_OVERLAY * size / 2), _MIN_THICKNESS * size))
    areas = np.bincount(labels[is_solid], minlength=count + 1)
    sums, squares = (
        np.bincount(labels[is_solid], matches.values[is_solid].astype(float) ** n, count + 1) for n in (1, 2)
    )
    variances = squares / areas.clip(1) - (sums / areas.clip(1)) ** 2
    # A toolbar or a title block may have one of the colours, but a map has several.
    areas[variances < (0.02 * key.extent) ** 2] = 0
    areas[0] = 0
    return closed((areas > 0.02 * areas.max())[labels], _WIDEST_OVERLAY * size)


def _with_overlays(is_map: Mask, is_lettering: Mask) -> Mask:
    """Extends a map's mask over the small areas that labels and symbols cover.

    On a rectangular map, those areas may also lie at the edge.
    """
    largest = _MAX_OVERLAY * is_map.sum()
    is_map = without_small_holes(is_map | (is_lettering & convex_hull(is_map)), largest)
    (window,) = ndimage.find_objects(is_map.view(np.uint8))
    if is_map[window].mean() > _RECTANGULAR_FRACTION:
        is_map[window] = without_small_holes(np.pad(is_map[window], 1, constant_values=True), largest)[1:-1, 1:-1]
    return is_map


def _agrees_with_surroundings(values: Singles, is_matched: Mask, key: ColorKey, size: float) -> Mask:
    """Returns a mask of the cells whose values agree with the cells around them.

    This excludes the lines and symbols that happen to have one of the key's colours.
    """
    levels = np.rint((_fill_from_nearest(values, is_matched) - key.values[0]) * (255 / np.ptp(key.values))).astype(
        np.uint8
    )
    median = cv2.medianBlur(levels, 2 * max(3, round(1.5 * _MIN_THICKNESS * size)) + 1)
    is_spike = cv2.absdiff(levels, median) > 255 * max(_SPIKE_HEIGHT, 1.5 / len(key.values))
    if key.edges is not None:
        # The antialiased border of two classes may have the colour of a third.
        is_spike |= levels != cv2.medianBlur(levels, 3)
    return np.asarray(~is_spike)


def _paper_colored_ground(is_paper: Mask, is_matched: Mask, values: Singles, key: ColorKey, size: float) -> Mask:
    """Finds enclosed blank areas that are terrain, where the colour legend uses the paper's colour for a height."""
    distances = np.linalg.norm(key.colors - key.paper, axis=1)
    if distances.min() > _TOLERANCES[0]:
        return np.zeros(is_paper.shape, bool)
    labels, count = ndimage.label(is_paper)
    is_rim = is_paper & ~ndimage.binary_erosion(is_paper)
    is_beside_ground = ndimage.distance_transform_edt(~is_matched) < _WIDEST_OVERLAY * size
    is_continuous = (
        abs(values - key.values[distances.argmin()]) < max(_SPIKE_HEIGHT, 2.5 / len(key.values)) * key.extent
    )
    rim, beside, continuous = (
        np.bincount(labels[is_rim & test], minlength=count + 1)
        for test in (is_rim, is_beside_ground, is_beside_ground & is_continuous)
    )
    is_ground = (beside > 0.3 * rim) & (continuous > 0.7 * beside)
    is_ground[[0, *labels[[0, -1]].ravel(), *labels[:, [0, -1]].ravel()]] = False
    return np.asarray(is_ground[labels])


def _fill_from_nearest(values: Singles, is_known: Mask) -> Singles:
    """Gives each unknown cell the value of the nearest known one."""
    return np.asarray(values[*ndimage.distance_transform_edt(~is_known, return_distances=False, return_indices=True)])
