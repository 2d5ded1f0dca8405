"""Leaves out the stretches that are unlike the rest of the picture's contours.

The segmenter sees only a small part at once. Far from any contour, a road or the edge of a wood may pass for one.
"""

import numpy as np
from scipy import ndimage

from scenec.errors import InputError
from scenec.scene import Color
from scenec.spatial.rotation import Floats
from scenec_plugins.contours.arrays import Mask, Places
from scenec_plugins.contours.frame.view import View
from scenec_plugins.contours.lines import Lines

# points from one sample to the next, and the samples that are judged together
_STRIDE = 4
_STRETCH = 7
_BESIDE = (2, 4)  # cells from a line to its paper
_INKED = 0.12  # the optical density of a drawn line
_UNINKED = 0.15  # the share of that in a mere border
_BROWN = 0.08  # the colourfulness of a printed map's ink
_OTHER_HUE = 0.45  # the share of that in another ink
_ICE = 0.55  # of the usual length of line in an area
_SAME_HUE = 0.3  # radians


def in_one_ink(lines: Lines, view: View, ink: Color | None) -> Lines:
    """With no `ink` given, hue counts only where it is brown, as on a printed map."""
    places = lines.points[::_STRIDE]
    normals = lines.normals[::_STRIDE]
    behind, front = (
        np.maximum(*(_shades(view, places + side * reach * normals) for reach in _BESIDE)) for side in (-1, 1)
    )
    own = _shades(view, places)
    paper = np.maximum(behind, front)
    darkness = (np.minimum(behind, front) - own).max(axis=1)
    usual = np.median(darkness)
    is_odd = (darkness < _UNINKED * usual) & (usual > _INKED) & (abs(front - behind).max(axis=1) > _UNINKED * usual)

    density = ndimage.uniform_filter1d(paper - own, 3, axis=0)
    hues = density / (np.linalg.norm(density, axis=1, keepdims=True) + 1e-6)
    if ink:
        wanted = np.median(paper, axis=0) - np.log(255 * np.array(ink) + 20)
        angles = np.arccos((hues @ wanted / (np.linalg.norm(wanted) + 1e-6)).clip(-1, 1))
        if usual > _INKED and np.quantile(angles, 0.02) > 2 * _SAME_HUE:
            raise InputError("shows no contour lines in that `ink`")
        is_odd |= (usual > _INKED) & (angles > max(_SAME_HUE, 2.5 * np.quantile(angles, 0.25)))
    elif usual > _INKED and np.quantile(brownness := hues[:, 2] - hues[:, 0], 0.3) > _BROWN:
        is_other = (brownness < _OTHER_HUE * np.median(brownness)) & (darkness > usual / 3)
        is_odd |= is_other & ~_is_on_ice(places, is_other & (brownness < -_BROWN), lines.spacing(view.cells.shape))
    return lines.only(~_in_long_stretches(is_odd).repeat(_STRIDE)[: len(lines.points)])


def _is_on_ice(places: Places, is_blue: Mask, spacing: float) -> Mask:
    """Blue contours come side by side, and a stream comes alone."""
    rows, columns = (places // spacing).astype(int).clip(0).T
    lengths = np.zeros((rows.max() + 1, columns.max() + 1))
    np.add.at(lengths, (rows[is_blue], columns[is_blue]), _STRIDE / spacing)
    return np.asarray(is_blue & (ndimage.uniform_filter(lengths, 5)[rows, columns] > _ICE))


def _shades(view: View, places: Places) -> Floats:
    """Logarithms, since inks multiply."""
    return np.log(view.colors_at(places) + 20)


def _in_long_stretches(is_odd: Mask) -> Mask:
    """A contour is odd for a short way wherever another mark crosses it."""
    return np.asarray(ndimage.median_filter(is_odd, _STRETCH))
