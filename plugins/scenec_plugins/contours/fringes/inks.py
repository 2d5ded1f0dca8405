"""Tells the strokes of contours from those of roads, water, grid, lettering and shading."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from scenec.scene import Color
from scenec.spatial.rotation import Floats
from scenec_plugins.contours.drawing import line_labels
from scenec_plugins.contours.fringes.chains import chains
from scenec_plugins.contours.fringes.ridges import FINE, Ridges, density
from scenec_plugins.contours.ink import BRIGHTNESS

_STRETCH = 16 * FINE  # samples of a stroke that are judged together
_APART = 0.3  # Of its sharpness, a stroke keeps this much when blurred if it stands apart.
_DOUBT = 0.1  # how far the hue of a crowded stroke is presumed to be the contours'
_COLOURED = 0.1
_SPECK = 5  # pixels. Strokes so short are mostly the grain of paper, or shading.
_ABOVE_GRAIN, _PLAIN = 3, 0.7  # A line is this many times as strong as grain, or this share of the usual line.
_GHOST = 0.15  # of the usual line. Enlarging leaves echoes beside a sharp line that are fainter than this.
_BREAK = 0.6  # of the faintest line
_LIKE, _ASIDE = 0.5, 0.7
_SHORTEST, _LETTER = 4, 14  # pixels: the least extent of a contour among crowded lines, and among sparse ones
_RULED = 80  # pixels. No contour is straight for so long.
_BLUE, _STREAM = 25, 25  # how much more blue than red water has, of 255; and its least extent in pixels


class Ink(NamedTuple):
    hue: Floats
    faintest: float


class Stretches(NamedTuple):
    """Sums along short stretches of stroke, from which hues follow by least squares."""

    hues: Floats
    blurred: Floats
    sharp: Floats
    lengths: Floats

    @classmethod
    def of(cls, ridges: Ridges) -> tuple["Stretches", NDArray[np.intp]]:
        numbers, _ = chains(ridges, _STRETCH)
        dark = ridges.colors @ BRIGHTNESS
        hues = [np.bincount(numbers, (color - dark) * dark.clip(0)) for color in ridges.colors.T]
        blurred, sharp = (np.bincount(numbers, each**2).astype(float) for each in (dark.clip(0), ridges.strengths))
        return cls(np.column_stack(hues), blurred, sharp, np.bincount(numbers) / FINE), numbers

    @property
    def strengths(self) -> Floats:
        return np.asarray(np.sqrt(self.sharp / self.lengths / FINE))


def commonest_ink(all_stretches: Stretches, like: Color | None) -> Ink | None:
    hues, blurred, sharp, lengths = all_stretches
    hues, strengths = hues / blurred.clip(1e-12)[:, None], all_stretches.strengths
    is_clear = (blurred > _APART * sharp) & (lengths > _STRETCH / FINE / 2)
    if like:
        own = density(np.multiply(like, 255).astype(np.uint8))
        is_clear &= _is_like(hues, own / max(float(own @ BRIGHTNESS), 1e-3) - 1, least=0.15)
    if not is_clear.any():
        return None
    weights = lengths * strengths
    hue = np.array([_median(part[is_clear], weights[is_clear]) for part in hues.T])
    is_own, is_speck = _is_like(_hues(all_stretches, hue), hue, _LIKE), lengths <= max(_SPECK, lengths.min())
    grain, usual = _median(strengths[is_speck], lengths[is_speck]), _median(strengths, weights * (is_own + 1e-9))
    return Ink(hue, float(np.clip(_ABOVE_GRAIN * grain, _GHOST * usual, _PLAIN * usual)))


def is_in_ink(ridges: Ridges, stretches: Stretches, numbers: NDArray[np.intp], ink: Ink) -> NDArray[np.bool_]:
    is_own = _is_like(_hues(stretches, ink.hue), ink.hue, _LIKE) & (stretches.strengths > ink.faintest)
    return np.asarray(is_own[numbers] & (ridges.strengths > _BREAK * ink.faintest))


def _median(values: Floats, weights: Floats) -> float:
    return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))


def _hues(stretches: Stretches, presumed: Floats) -> Floats:
    doubt = _DOUBT * stretches.sharp[:, None]
    return np.asarray((stretches.hues + doubt * presumed) / (stretches.blurred[:, None] + doubt))


def _is_like(hues: Floats, hue: Floats, least: float) -> NDArray[np.bool_]:
    if (size := np.linalg.norm(hue)) < _COLOURED:
        return np.asarray(np.linalg.norm(hues - hue, axis=1) < 2 * _COLOURED)
    along = hues @ hue / size
    return np.asarray((along > least * size) & (np.abs(np.cross(hues, hue / size)).max(axis=1) < _ASIDE * along))


def is_contour_shaped(ridges: Ridges, spacing: float) -> NDArray[np.bool_]:
    """Neither as small as a letter, nor ruled."""
    numbers, _ = chains(ridges)
    counts, places = np.bincount(numbers), ridges.points / FINE
    down, right = (axis - (np.bincount(numbers, axis) / counts)[numbers] for axis in places.T)
    yy, xy, xx = (np.bincount(numbers, moment) / counts for moment in (down**2, down * right, right**2))
    spread = np.hypot((yy - xx) / 2, xy)
    extents, widths = (np.sqrt(12 * ((yy + xx) / 2 + way * spread).clip(0)) for way in (1, -1))
    return np.asarray(((extents > np.clip(spacing, _SHORTEST, _LETTER)) & ((extents < _RULED) | (widths > 1)))[numbers])


def water(pixels: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Streams and lakes: what is blue, and larger than the dots of a pattern."""
    patches = line_labels(pixels[..., 2] > pixels[..., 0] + np.int16(_BLUE))
    extents = np.array([0, *(max(patches[box].shape) for box in ndimage.find_objects(patches))])
    return np.asarray((extents > _STREAM)[patches])
