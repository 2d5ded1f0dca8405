"""Renders a height field's colours as an image."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from scenec.images import convert_mode, open_image_bytes
from scenec.scene import TERRAIN_MATERIAL, Extent, HeightField
from scenec.scene.geometry import hypsometric_tints

_ROWS_AT_ONCE = 256


def height_colors(field: HeightField) -> NDArray[np.uint8]:
    """Returns each sample's colour by height, as a (rows, columns, 3) array. Holes get the lowest colour."""
    ramp = field.colors or hypsometric_tints(*field.height_range)
    colors = np.empty((*field.shape, 3), np.uint8)
    heights = field.heights
    for start in range(0, len(colors), _ROWS_AT_ONCE):
        rows = np.s_[start : start + _ROWS_AT_ONCE]
        colors[rows] = np.rint(ramp.at(np.nan_to_num(heights[rows], nan=ramp.heights[0])) * 255)
    return colors


def height_color_image(field: HeightField, size: tuple[int, int]) -> Image.Image:
    """Renders a height field's hypsometric tints as an image of `size` pixels that covers its texture's extent.

    Pixels beyond the grid get the colour of the nearest sample.
    """
    padded = Image.fromarray(np.pad(height_colors(field), ((1, 1), (1, 1), (0, 0)), mode="edge"))
    start, end = np.reshape(field.edges, (2, 2)) + 1.5
    pixel = (end - start) / size
    first = np.ceil(-start / pixel).clip(0, np.subtract(size, 1)).astype(int)
    last = np.floor((padded.size - start) / pixel).clip(first + 1, size).astype(int)
    box = (start + pixel * [first, last]).clip(0, padded.size)
    inner = padded.resize(tuple((last - first).tolist()), Image.Resampling.BILINEAR, tuple(box.ravel().tolist()))
    across, down = zip(first, size - last, strict=True)
    return Image.fromarray(np.pad(np.asarray(inner), (down, across, (0, 0)), mode="edge"))


def surface_image(field: HeightField) -> tuple[Image.Image, Extent] | None:
    """Returns a height field's texture, or the colours from its file, as a north-up RGB image with its extent.

    Returns None if the field has neither, or if its texture is not aligned with the grid.
    """
    color_map = field.material.color_map
    shading = field.shading
    if color_map and not color_map.transform and not (shading and shading.texture_coordinates):
        with open_image_bytes(color_map.texture.data) as decoded:
            image = convert_mode(decoded, "RGB")
        left, top, right, bottom = field.edges
        if left > right:
            image = image.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
        if top > bottom:
            image = image.transpose(Image.Transpose.FLIP_TOP_BOTTOM)
        return image, Extent(min(left, right), min(top, bottom), max(left, right), max(top, bottom))
    if not (shading and shading.colors):
        return None
    rows, columns = np.subtract(field.shape, int(shading.colors.by_face)).tolist()
    colors = shading.colors.values[: rows * columns, :3].reshape(rows, columns, 3)
    extent = Extent(0, 0, columns, rows) if shading.colors.by_face else Extent.of(field.shape)
    return Image.fromarray(np.rint(colors.clip(0, 1) * 255).astype(np.uint8)), extent


def remove_appearance(field: HeightField) -> None:
    """Removes the colours and texture that a grid was imported with, in place, so that new ones can be applied."""
    if field.shading:
        field.shading = field.shading._replace(colors=None, texture_coordinates=None)
        field.extent = None
        field.material = replace(TERRAIN_MATERIAL, double_sided=field.material.double_sided)
