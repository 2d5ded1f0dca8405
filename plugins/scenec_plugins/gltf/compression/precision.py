"""Chooses how finely positions and texture coordinates are quantised, from the content of a glTF document.

Every step is a power of two, and every value is rounded to a multiple of its step. So equal values with equal steps
stay equal in any mesh and with either codec. Steps are given as exponents of two.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scenec.errors import InputError
from scenec.images import open_image_bytes
from scenec.scene import Texture
from scenec.spatial.rows import distinct_rows
from scenec_plugins.gltf.native import TEXTURE_TRANSFORM, Json

Array = NDArray[Any]

EXACT = -100
"""The exponent of values that must not be quantised at all."""

_STEPS_IN_ERROR = 32  # Rounding then changes a height by less than a tenth of the error, even on a slope of 70°.
_SIGNIFICANT_BITS = 22  # Both codecs restore integers of this size and their differences exactly.
_MIN_UV_BITS = 12
_LARGEST_EXPONENT = 106


def finest_exponent(values: Array) -> Array:
    """Returns, for each value, the exponent of the smallest quantisation step that Draco and meshopt both support."""
    return np.asarray(np.frexp(values)[1] - _SIGNIFICANT_BITS).clip(EXACT + 1, _LARGEST_EXPONENT)


def rounded(values: Array, exponents: Array | int) -> Array:
    """Rounds each value to a multiple of 2 to the power of its exponent, in double precision."""
    return np.asarray(np.ldexp(np.rint(np.ldexp(values.astype(float), -exponents)), exponents))


def position_exponents(points: Array, indices: Array, usual: int, max_error: float | None) -> Array:
    """Returns each vertex's quantisation step, as an exponent of two.

    It is `usual`, unless `max_error` or a thin part of the mesh needs a smaller step.
    """
    if max_error:
        usual = min(usual, math.floor(math.log2(max_error / _STEPS_IN_ERROR)))
    finest = int(finest_exponent(np.abs(points).max()))
    exponents = np.full(len(points), usual if usual >= finest else EXACT, np.int32)
    if usual > finest and indices.shape[1] > 1:
        _refine_thin_parts(exponents, points, indices, finest)
    return exponents


def _refine_thin_parts(exponents: Array, points: Array, indices: Array, finest: int) -> None:
    """Reduces the quantisation step around each vertex whose triangles or lines would all collapse when rounded.

    A sliver within a surface may collapse, because its vertices also belong to wider triangles, which cover the gap.
    """
    needed = np.frexp(_widths(points[indices]))[1] - 2  # At least two steps fit across each element.
    if needed.min() >= exponents[0]:
        return
    _, positions = distinct_rows([points])
    corners = positions[indices]
    widest = np.full(len(points), EXACT, np.int32)
    np.maximum.at(widest, corners.ravel(), needed.repeat(indices.shape[1]))
    widest[widest < finest] = _LARGEST_EXPONENT  # Such elements have no width, apart from rounding errors.
    refined = exponents.copy()
    np.minimum.at(refined, corners.ravel(), widest[corners].min(axis=1).repeat(indices.shape[1]))
    exponents[:] = refined[positions]


def _widths(corners: Array) -> Array:
    """Returns the smallest altitude of each triangle, or the length of each line. The result is never zero."""
    sides = corners.astype(float) - np.roll(corners, 1, axis=1)
    widths = longest = np.sqrt(np.vecdot(sides, sides).max(axis=1)).clip(2.0**EXACT)
    if corners.shape[1] == 3:
        widths = np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1) / longest
    return np.asarray(widths.clip(2.0**EXACT))


def longest_side(texture: Texture) -> int:
    """Returns the number of pixels along a texture's longer side, or 1 if its image cannot be read."""
    try:
        with open_image_bytes(texture.data) as image:
            return max(image.size)
    except InputError:
        return 1


def uv_exponent(side: int, material: Json) -> int:
    """Returns the exponent of a UV quantisation step that is at most half a pixel of a texture `side` pixels wide."""
    return -max(_MIN_UV_BITS, math.ceil(math.log2(2 * side))) - round(math.log2(_uv_scale(material)))


def _uv_scale(entry: object) -> float:
    """Returns the largest factor by which a material's texture transforms scale coordinates, or 1 if that is larger."""
    if not isinstance(entry, dict):
        return 1
    transform = entry.get(TEXTURE_TRANSFORM)
    scale = transform.get("scale", ()) if isinstance(transform, dict) else ()
    return float(max([1, *map(abs, scale), *map(_uv_scale, entry.values())]))
