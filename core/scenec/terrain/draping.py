"""Turns an image into the texture of a height field."""

import io
from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from scenec.arrays import Floats
from scenec.errors import InputError
from scenec.geo.map_image import MapImage
from scenec.images import convert_mode, open_image_bytes
from scenec.scene import Extent, HeightField, Place, Texture, TextureMap
from scenec.spatial import affine
from scenec.terrain.appearance import height_color_image

_CORNER_TOLERANCE = 0.05  # pixels
_PROBES = 9  # along each side
_STEP = 0.01  # as a fraction of a side


def drape_image(
    field: HeightField, map_image: MapImage, max_size: int, warn: Callable[[str, Path], None]
) -> TextureMap | None:
    """Returns a texture that shows the image over the field's extent, or None if the two do not overlap.

    Where the image is transparent, the texture shows the field's colours by height.
    """
    image = map_image.image
    if field.place and map_image.place:
        image = _reproject_to_field(map_image, map_image.place, field, field.place, max_size)
        if image.mode == "RGBA" and image.getchannel("A").getbbox() is None:
            return None
    if max(image.size) > max_size:
        warn(f"the image is scaled down to {max_size} pixels on a side; raise `max_size` to keep more", map_image.path)
        image = image.resize(_limit_size(image.size, max_size), Image.Resampling.LANCZOS)
    if image.mode == "RGBA":
        image = Image.alpha_composite(height_color_image(field, image.size).convert("RGBA"), image)
    # Always re-encode, because the file's metadata may contain the photographer's name or location.
    texture = _encoded(image.convert("RGB"), map_image.format == "JPEG")
    return TextureMap(texture, ("repeat" if field.surface and field.surface.wraps else "clamp", "clamp"))


def crop_texture(field: HeightField, period: int = 0) -> None:
    """Crops a clipped height field's texture in place, so that it no longer shows the ground that was removed.

    `period` is the number of columns in 360° of longitude, if the field was cut from a grid of the whole world. A
    texture that is tiled, or is not aligned with the grid, is left unchanged.
    """
    from scipy import ndimage

    color_map = field.material.color_map
    if field.clipped is None or field.surface or not color_map or len(field.material.maps) > 1:
        return
    if color_map.transform or (field.shading and field.shading.texture_coordinates):
        return
    with open_image_bytes(color_map.texture.data) as decoded:
        is_jpeg = decoded.format == "JPEG"
        pixels = np.asarray(convert_mode(decoded, "RGBA" if decoded.has_transparency_data else "RGB"))
    size = np.array(pixels.shape[1::-1])
    start, end = np.reshape(field.edges, (2, 2))
    pixel = (end - start) / size
    last_sample = np.subtract(field.shape[::-1], 1)
    low, high = np.sort((np.array([(0, 0), last_sample]) - start) / pixel, axis=0)
    if "repeat" in color_map.wrap and not period and ((low < -0.5) | (high > size + 0.5)).any():
        return
    # Keep the pixels that are blended at the outermost samples.
    first, last = np.floor(low - 0.5).astype(int), np.ceil(high + 0.5).astype(int)
    inner_first = first.clip(0, size - 1)
    inner_last = last.clip(inner_first + 1, size)
    columns, rows = (np.arange(*ends) for ends in zip(inner_first, inner_last, strict=True))
    columns = np.arange(first[0], last[0]) if period else columns
    pixels = pixels[rows].take(columns % round(period / abs(pixel[0])) if period else columns, axis=1, mode="clip")
    if field.clipped.any():
        reach = 2 * np.ceil(np.abs(pixel[::-1]) + 0.5).astype(int) + 1
        is_near = ndimage.maximum_filter(~field.clipped, reach)
        across, down = (
            np.rint(start[axis] + (indices + 0.5) * pixel[axis]).astype(int).clip(0, last_sample[axis])
            for axis, indices in enumerate((columns, rows))
        )
        is_shown = is_near[np.ix_(down, across)]
        pixels[~is_shown] = pixels[is_shown].mean(axis=0) if is_shown.any() else 0
    corners = start + pixel * [(columns[0], rows[0]), (columns[-1] + 1, rows[-1] + 1)]
    field.extent = Extent(*corners.ravel().tolist())
    color_map = replace(color_map, texture=_encoded(Image.fromarray(pixels), is_jpeg), wrap=("clamp", "clamp"))
    field.material = replace(field.material, color_map=color_map)


def _encoded(image: Image.Image, as_jpeg: bool) -> Texture:
    stream = io.BytesIO()
    if as_jpeg:
        image.save(stream, "JPEG", quality=95, subsampling=0, comment=b"")
    else:
        image.save(stream, "PNG", compress_level=3, icc_profile=None)
    return Texture(stream.getvalue(), "jpeg" if as_jpeg else "png")


def _reproject_to_field(
    map_image: MapImage, source: Place, field: HeightField, ground: Place, max_size: int
) -> Image.Image:
    """Returns the part of the image that covers the field, reprojected to the field's CRS at the same resolution."""
    from scenec.geo import crs
    from scenec.geo.raster import resample

    left, top, right, bottom = field.edges

    def to_pixels(fractions: ArrayLike) -> Floats:
        """Converts positions on the terrain, as fractions of its extent, to pixel coordinates in the draped image.

        A position outside the valid area of the image's projection becomes NaN.
        """
        on_ground = affine.apply(ground.sampled(left, top, right - left, bottom - top).matrix, fractions)
        on_map = crs.convert_near(
            on_ground, ground.crs, source.crs, source.matrix[0] @ (map_image.image.width / 2, 0, 1)
        )
        return affine.apply(np.linalg.inv(source.matrix), on_map) + 0.5

    corners = np.array([(0, 0), (1, 0), (0, 1)])
    if np.abs(to_pixels(corners) - corners * map_image.image.size).max() < _CORNER_TOLERANCE:
        return map_image.image
    # Measure the resolution in small steps across the field, because its corners may lie beyond a pole or on both sides
    # of the antimeridian.
    probes = (np.indices((_PROBES, _PROBES)).reshape(2, -1).T + 0.5) / _PROBES
    lengths = [np.linalg.norm(to_pixels(probes + step) - to_pixels(probes), axis=1) for step in np.eye(2) * _STEP]
    is_known = np.isfinite(lengths).all(axis=0)
    if not is_known.any():
        raise InputError(
            "the terrain is outside the area of the image's projection; check the coordinate system of each",
            map_image.path,
        )
    size = np.median(np.array(lengths)[:, is_known], axis=1) / _STEP
    width, height = _limit_size((size[0], size[1]), max_size)
    across, down = (right - left) / width, (bottom - top) / height
    target = ground.sampled(left + across / 2, top + down / 2, across, down)
    # Premultiply by alpha for the resampling, or the image's edge would darken.
    bands = np.moveaxis(np.asarray(map_image.image.convert("RGBA").convert("RGBa")), -1, 0)
    shifts = (-360, 0, 360) if crs.is_geographic(source.crs) else (0,)  # The range of longitudes may start anywhere.
    copies = (Place(source.matrix + np.outer((shift, 0, 0), (0, 0, 1)), source.crs) for shift in shifts)
    resampled = np.moveaxis(
        reduce(np.maximum, (resample(bands, copy, target, (height, width)) for copy in copies)), 0, -1
    )
    return Image.frombytes("RGBa", (width, height), resampled.tobytes()).convert("RGBA")


def _limit_size(size: tuple[float, float], longest: int) -> tuple[int, int]:
    shrink = min(1, longest / max(size))
    return max(2, round(size[0] * shrink)), max(2, round(size[1] * shrink))
