"""Parts the contour ink of a printed map from its tints, water, roads, grid and lettering."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from scenec.scene import Color
from scenec_plugins.contours.drawing import line_labels
from scenec_plugins.contours.ink import BRIGHTNESS
from scenec_plugins.contours.lettering import Mask

_WIDEST_STROKE = 9  # pixels. What is wider is a tint.
_RULED = 61  # pixels. No contour is straight for so long.
_STROKE = 0.08  # the least share of the light that a stroke takes
_HUE_BLUR = 1.2  # pixels. JPEG and scanners smear hue, and keep brightness sharp.
_COLOURED = 0.15  # the least hue of an ink that is not grey, against its darkness
_FOREIGN, _TINTED = 0.04, 0.03  # shares of the strokes, and of the paper, that mark a printed map


def contour_ink(
    image: Image.Image, clicks: list[tuple[slice, slice]], ink: Color | None
) -> tuple[NDArray[np.float32], Mask] | None:
    """Its strength from 0 to 1, and where other inks cover it. None for a plain drawing, where every ink is a line."""
    if image.mode != "RGB":
        return None
    pixels = np.asarray(image)
    paper = ndimage.grey_closing(pixels, (_WIDEST_STROKE, _WIDEST_STROKE, 1))
    hues = (paper - pixels) / (paper + np.float32(1))  # the share of light taken; reused in place, as sheets are large
    darkness = hues @ BRIGHTNESS
    is_stroke = darkness > max(_STROKE, 0.3 * float(np.quantile(darkness[::3, ::3], 0.99)))
    if not is_stroke.any():
        return None
    ndimage.gaussian_filter(hues, (_HUE_BLUR, _HUE_BLUR, 0), output=hues)
    hues /= (hues @ BRIGHTNESS).clip(1e-3)[..., None]
    hues -= 1
    if ink:
        own = 1 - np.multiply(ink, 255) / np.median(paper[::7, ::7], axis=(0, 1)).clip(1)
        hue = own / max(own @ BRIGHTNESS, 1e-3) - 1
    else:
        near = [hues[window][is_stroke[window]] for window in clicks]
        hue = np.median([np.median(h, axis=0) for h in near if len(h)] or hues[is_stroke], axis=0)
    if np.linalg.norm(hue) < _COLOURED:
        likeness = 1 - np.linalg.norm(hues, axis=2) / (4 * _COLOURED)
    else:
        likeness = hues @ (hue / (hue @ hue)).astype(np.float32)
    del hues
    is_foreign = is_stroke & (likeness < 0.4)
    if not ink and not _is_printed(paper, is_stroke, is_foreign, clicks):
        return None
    darkness -= np.median(darkness[::3, ::3])  # the grain of the paper
    darkness -= (grid := _grid(darkness, is_foreign))
    likeness = np.where(
        ndimage.maximum_filter(grid, 3) > _STROKE, likeness * (1 + grid / darkness.clip(_STROKE)), likeness
    )
    strength = darkness.clip(0) * (4 * likeness - 1.4).clip(0, 1)
    return np.asarray((strength / np.quantile(darkness[is_stroke], 0.9)).clip(0, 1), np.float32), is_foreign


def _grid(darkness: NDArray[np.float32], is_foreign: Mask) -> NDArray[np.float32]:
    """The darkness of ruled lines in another ink. Taken away, it leaves the contours under them whole."""
    found = np.zeros_like(darkness)
    for shape in ((1, _RULED), (_RULED, 1)):
        is_ruled = ndimage.uniform_filter(is_foreign.astype(np.float32), np.multiply(shape, 3).clip(3)) > 0.1
        ruled = ndimage.grey_opening(ndimage.uniform_filter(darkness, np.minimum(shape, 7)), size=shape)
        np.maximum(found, ruled * (is_ruled & (ruled > _STROKE / 2)), out=found)
    return found


def _is_printed(paper: NDArray[np.uint8], is_stroke: Mask, is_foreign: Mask, clicks: list[tuple[slice, slice]]) -> bool:
    """It has tints, or other inks that no click is on."""
    some = paper[::3, ::3].astype(np.int16)
    if (np.abs(some - np.median(some, axis=(0, 1))).max(axis=2) > 24).mean() > _TINTED:
        return True
    strokes = line_labels(is_stroke)
    foreign = np.bincount(strokes[is_foreign], minlength=strokes.max() + 1)
    if foreign[foreign < 0.8 * np.bincount(strokes.ravel())].sum() < foreign.sum() / 2:
        return False  # Roads and streams cross contours. Strokes that cross nothing are contours in other colours.
    on_others = sum(is_foreign[window].sum() > 0.8 * is_stroke[window].sum() for window in clicks)
    return bool(is_foreign.sum() > _FOREIGN * is_stroke.sum() and on_others <= 0.1 * len(clicks))
