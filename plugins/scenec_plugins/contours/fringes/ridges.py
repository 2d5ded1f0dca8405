"""Finds the middles of strokes, down to those that lie little more than two pixels apart."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

Singles = NDArray[np.float32]

FINE = 2  # samples to a pixel
_ACROSS, _HUE_ACROSS = 0.5, 1.3  # pixels of blur. JPEG and scanners smear hue, and keep brightness sharp.
_COMBING = 1.2  # pixels within which strokes are taken to run one way
_ALONG = ((1, 0.8), (2, 0.5))  # pixels along a stroke at which it is sampled again, and the weights
_FAINTEST = 0.003  # The grain of paper is below this.
_PAPER = 25  # pixels within which some paper shows


class Ridges(NamedTuple):
    points: NDArray[np.int32]
    """Row and column, counted in `FINE` samples."""
    normals: Singles
    """Across the stroke, one way or the other."""
    strengths: Singles
    colors: Singles
    """How much darker than its sides each point is in red, green and blue."""

    def only(self, kept: NDArray[np.bool_]) -> "Ridges":
        return Ridges(*(values[kept] for values in self))  # type: ignore[arg-type]


def density(pixels: NDArray[np.uint8]) -> Singles:
    """In which inks and tints add up. The offset keeps the noise of black from swamping the rest."""
    return np.asarray(-np.log((pixels + np.float32(40)) / 295))


def darkness(ink: Singles) -> Singles:
    """The density beyond that of the paper nearby."""
    return np.asarray(ink - ndimage.uniform_filter(ndimage.grey_opening(ink, _PAPER), _PAPER // 2))


def find_ridges(densities: Singles, channel: int) -> Ridges:
    fine = ndimage.zoom(densities[..., channel], FINE, grid_mode=True, mode="nearest")
    bends = _bends(fine, _ACROSS * FINE)
    normals = _normals(*bends)
    response = _combed(_across(bends, normals), normals)
    points = np.argwhere(response > _FAINTEST).astype(np.int32)
    strengths, normals = response[tuple(points.T)], normals[:, *points.T].T
    before, after = (
        ndimage.map_coordinates(response, (points + way * normals).T, order=1, mode="nearest") for way in (-1, 1)
    )
    is_crest = (strengths >= before) & (strengths > after)
    points, normals = points[is_crest], normals[is_crest]
    pixels = tuple(points.T // FINE)
    colors = [
        _across([bend[pixels] for bend in _bends(plane, _HUE_ACROSS)], normals.T)
        for plane in np.moveaxis(densities, 2, 0)
    ]
    return Ridges(points, normals, strengths[is_crest], np.column_stack(colors))


def _bends(image: Singles, blur: float) -> list[Singles]:
    """The second derivatives yy, xy and xx, negated so that a stroke is positive."""
    # A sampled derivative does not quite ignore a constant, and paper is far from 0.
    image = image - ndimage.uniform_filter(image, _PAPER)
    return [-(blur**2) * ndimage.gaussian_filter(image, blur, order) for order in ((2, 0), (1, 1), (0, 2))]


def _across(bends: list[Singles], normals: Singles) -> Singles:
    (yy, xy, xx), (down, right) = bends, normals
    return np.asarray(yy * down**2 + 2 * xy * down * right + xx * right**2)


def _normals(yy: Singles, xy: Singles, xx: Singles) -> Singles:
    """Directions are averaged at twice their angle, where opposites agree. A bold stroke has little more say."""
    cosine = (yy - xx) / 2
    weights = (yy + xx > 0) / np.sqrt(np.hypot(cosine, xy) + 1e-6)
    angles = np.arctan2(*(ndimage.gaussian_filter(part * weights, _COMBING * FINE) for part in (xy, cosine))) / 2
    return np.stack([np.cos(angles), np.sin(angles)])


def _combed(response: Singles, normals: Singles) -> Singles:
    """Averaged along the strokes, which closes the breaks in faint ones."""
    padded = np.pad(response, margin := FINE * _ALONG[-1][0], mode="edge")
    places = np.arange(padded.size, dtype=np.int32).reshape(padded.shape)[margin:-margin, margin:-margin]
    total = response.copy()
    for distance, weight in _ALONG:
        right, up = np.rint(normals * (distance * FINE)).astype(np.int32)
        step = right - up * padded.shape[1]
        total += weight * (padded.take(places + step) + padded.take(places - step))
    return total / (1 + 2 * sum(weight for _, weight in _ALONG))
