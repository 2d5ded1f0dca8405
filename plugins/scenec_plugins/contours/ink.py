"""Tells the lines of a clean picture from its paper, whatever their colours."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from scenec.errors import InputError
from scenec.scene import Color
from scenec_plugins.contours.drawing import line_labels

BRIGHTNESS = np.array([0.3, 0.59, 0.11], np.float32)

_FAINTEST_LINE = 0.2  # of the boldest ink, unless a click shows a fainter one
_NOISE = 0.08
_FAINTEST_DOT = 0.5  # JPEG's ringing makes specks, but never bold ones.
_EDGE_OF_A_LINE = 0.42  # of its peak. A hairline that straddles two pixels gives each a half.
_DOT_PIXELS = 24
_LEAST_CONTRAST = 8  # of 255


def ink_strength(image: Image.Image, paper: Color | None) -> NDArray[np.float32]:
    """How unlike the paper each pixel is: 0 on paper, and 1 on the boldest ink."""
    pixels = np.atleast_3d(np.asarray(image))
    opacity = pixels[..., 3] if image.mode == "RGBA" else None
    if opacity is not None and paper is None and _is_drawn_on_nothing(opacity):
        strength = opacity.astype(np.float32)
    else:
        seen = None if opacity is None else image.getchannel("A")
        shades = np.multiply(paper, 255) if paper else [_commonest(band, seen) for band in image.split()[:3]]
        # Brightness counts most, since JPEG keeps it sharp and smears hue.
        differences = pixels[..., :3] - np.asarray(shades, np.float32)
        weights = BRIGHTNESS if differences.shape[2] == 3 else np.ones(1, np.float32)
        strength = np.sqrt(np.square(differences, out=differences) @ weights)
        strength *= 1 if opacity is None else opacity / np.float32(255)
        if opacity is not None and strength.max() < _LEAST_CONTRAST:  # All that shows is ink, however wide.
            strength = (opacity - opacity.min()).astype(np.float32)
    if strength.max() < _LEAST_CONTRAST:
        raise InputError("is blank: it has no lines")
    strength /= strength.max()
    return strength


def faintest_ink(strength: NDArray[np.float32], clicks: list[tuple[slice, slice]]) -> float:
    """The least strength that counts as ink, so that the palest line with a click near it is whole."""
    peaks = [peak for window in clicks if (peak := float(strength[window].max(initial=0))) > _NOISE]
    return min([_FAINTEST_LINE, *(peak / 3 for peak in peaks)])


def find_lines(strength: NDArray[np.float32], faintest: float) -> NDArray[np.int32]:
    """Each line's pixels numbered from 1, and 0 on paper. Bold or faint, a line is judged by its own peak."""
    peak = ndimage.maximum_filter(strength, 3)
    lines = line_labels((strength > faintest) & (strength > peak * _EDGE_OF_A_LINE))
    count = lines.max()
    bold = np.bincount(lines[strength > _FAINTEST_DOT], minlength=count + 1) > 0
    kept = bold | (np.bincount(lines[lines > 0], minlength=count + 1) > _DOT_PIXELS)
    kept[0] = False
    return np.asarray((np.cumsum(kept, dtype=np.int32) * kept)[lines])


def _commonest(band: Image.Image, seen: Image.Image | None) -> float:
    """The median shade."""
    counts = np.cumsum(band.histogram(seen))
    return float(np.searchsorted(counts, counts[-1] / 2))


def _is_drawn_on_nothing(opacity: NDArray[np.uint8]) -> bool:
    """Whether transparency is the paper itself, and not just a margin round it."""
    solid = opacity > 127
    side = max(15, min(opacity.shape) // 20)
    return bool(np.count_nonzero(ndimage.minimum_filter(solid, side)) <= 0.1 * np.count_nonzero(solid))
