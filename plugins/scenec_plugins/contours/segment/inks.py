"""Removes the stretches of line whose colour differs from that of the map's contours.

The segmenter sees only a small part of the map at once. Far from any contour, it may mistake a road or the edge of a
wood for one.
"""

import numpy as np
from scipy import ndimage

from scenec.arrays import Floats
from scenec.contouring import LineSet
from scenec.contouring.arrays import Mask, Positions, sample_nearest
from scenec.errors import InputError
from scenec.scene import Color
from scenec_plugins.contours.view import View

# The number of points from one sample to the next, and the number of samples that are judged together
_STRIDE = 4
_STRETCH = 7
_PAPER_OFFSETS = (2, 4)  # The distances in cells from a line at which its paper is sampled.
_MIN_DENSITY = 0.12  # The optical density of a drawn line.
_TINT_FRACTION = 0.15  # The density of the border of a tint, as a fraction of that of a drawn line.
_MIN_BROWNNESS = 0.08  # How much more blue than red light the brown ink of a printed map absorbs.
_MIN_SATURATION = 0.08  # The distance from grey, in radians, above which an ink has a colour.
_OTHER_HUE = 0.45  # The brownness or saturation below which an ink is different, as a fraction of the usual one.
_GLACIER_DENSITY = 0.55  # The density of blue lines on a glacier, relative to the usual density of lines.
_SAME_HUE = 0.3  # radians


def in_contour_ink(lines: LineSet, view: View, ink: Color | None, is_near_a_label: Mask) -> LineSet:
    """Returns only the lines that have the colour of the contours, or the colour of the labelled lines.

    Without `ink`, hue matters only if the lines are mostly brown, since a plot may give each level a different colour.
    """
    positions = lines.points[::_STRIDE]
    normals = lines.normals[::_STRIDE]
    behind, front = (
        np.maximum(*(_log_colors(view, positions + side * reach * normals) for reach in _PAPER_OFFSETS))
        for side in (-1, 1)
    )
    centre = _log_colors(view, positions)
    paper = np.maximum(behind, front)
    darkness = (np.minimum(behind, front) - centre).max(axis=1)
    usual = np.median(darkness)
    if usual <= _MIN_DENSITY:  # The contours are borders between fills.
        return lines
    is_odd = (darkness < _TINT_FRACTION * usual) & (abs(front - behind).max(axis=1) > _TINT_FRACTION * usual)

    hues = _normalised(ndimage.uniform_filter1d(paper - centre, 3, axis=0))
    brownness = hues[:, 2] - hues[:, 0]
    is_other = np.zeros(len(hues), bool)
    is_brown = np.quantile(brownness, 0.3) > _MIN_BROWNNESS
    if ink:
        ink_hue = _normalised(np.median(paper, axis=0) - np.log(255 * np.array(ink) + 20))
        angles = _angles(hues, ink_hue)
        if np.quantile(angles, 0.02) > 2 * _SAME_HUE:
            raise InputError("the map has no contour lines in the colour given as `ink`")
        is_other = angles > max(_SAME_HUE, 2.5 * np.quantile(angles, 0.25))
        # Black is within that angle of a dull ink such as brown, but it lacks the ink's saturation.
        saturations = hues @ _normalised(ink_hue - ink_hue.mean())
        typical = np.median(saturations[angles <= np.quantile(angles, 0.25)])
        if min(typical, np.linalg.norm(ink_hue - ink_hue.mean())) > _MIN_SATURATION:
            is_other |= saturations < _OTHER_HUE * typical
        is_brown &= ink_hue[2] - ink_hue[0] > _MIN_BROWNNESS
    if is_brown:
        is_other |= brownness < _OTHER_HUE * np.median(brownness)
    # The hue of a faint stretch cannot be measured.
    is_other &= darkness > usual / 3
    is_other &= ~_is_on_ice(positions, is_other & (brownness < -_MIN_BROWNNESS), lines.spacing(view.cells.shape))
    # Index lines sometimes have a different colour from the other contours.
    is_labelled = sample_nearest(is_near_a_label, positions) & (darkness > usual / 3)
    if 2 * np.count_nonzero(is_labelled & is_other) > is_labelled.sum():
        is_other &= _angles(hues, _normalised(np.median(hues[is_labelled & is_other], axis=0))) > _SAME_HUE
    return lines.select(~_in_long_stretches(is_odd | is_other).repeat(_STRIDE)[: len(lines.points)])


def _normalised(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-6))


def _angles(hues: Floats, hue: Floats) -> Floats:
    return np.asarray(np.arccos((hues @ hue).clip(-1, 1)))


def _is_on_ice(positions: Positions, is_blue: Mask, spacing: float) -> Mask:
    """Tests which blue samples are glacier contours, which run side by side, rather than a single stream."""
    rows, columns = (positions // spacing).astype(int).clip(0).T
    lengths = np.zeros((rows.max() + 1, columns.max() + 1))
    np.add.at(lengths, (rows[is_blue], columns[is_blue]), _STRIDE / spacing)
    return np.asarray(is_blue & (ndimage.uniform_filter(lengths, 5)[rows, columns] > _GLACIER_DENSITY))


def _log_colors(view: View, positions: Positions) -> Floats:
    """Returns the logarithm of the colour at each position, which makes overprinted inks additive."""
    return np.log(view.colors_at(positions) + 20)


def _in_long_stretches(is_odd: Mask) -> Mask:
    """Removes the short runs from a mask of the points along contour lines that have the wrong colour.

    A contour changes colour briefly wherever another mark crosses it.
    """
    return np.asarray(ndimage.median_filter(is_odd, _STRETCH))
