"""A picture as the texture of a height field."""

import io
from collections.abc import Callable
from functools import reduce
from pathlib import Path

import numpy as np
from PIL import Image

from scenec.errors import InputError
from scenec.geo.picture import Picture
from scenec.scene import HeightField, Place, Texture, TextureMap
from scenec.spatial import affine
from scenec.terrain.pictures import tint_picture

_SAME_CORNER = 0.05  # pixels


def drape_picture(
    field: HeightField, picture: Picture, max_size: int, warn: Callable[[str, Path], None]
) -> TextureMap | None:
    """The picture over the field's extent, with its tints where the picture is clear. None if they do not overlap."""
    image = picture.image
    if field.place and picture.place:
        image = _laid_on_extent(picture, picture.place, field, field.place, max_size)
        if image.mode == "RGBA" and image.getchannel("A").getbbox() is None:
            return None
    if max(image.size) > max_size:
        warn(f"is scaled down to {max_size} pixels on a side; `max_size` allows more", picture.path)
        image = image.resize(_at_most(image.size, max_size), Image.Resampling.LANCZOS)
    if image.mode == "RGBA":
        image = Image.alpha_composite(tint_picture(field, image.size).convert("RGBA"), image)
    # Always encoded anew: the file's own bytes may hold a photographer's name or position.
    stream = io.BytesIO()
    if picture.format == "JPEG":
        image.convert("RGB").save(stream, "JPEG", quality=95, subsampling=0, comment=b"")
    else:
        image.convert("RGB").save(stream, "PNG", compress_level=3, icc_profile=None)
    texture = Texture(stream.getvalue(), "jpeg" if picture.format == "JPEG" else "png")
    return TextureMap(texture, ("repeat" if field.surface and field.surface.wraps else "clamp", "clamp"))


def _laid_on_extent(picture: Picture, source: Place, field: HeightField, ground: Place, max_size: int) -> Image.Image:
    """The part of the picture that lies over the field, on the field's own map, at the picture's resolution."""
    from scenec.geo import crs
    from scenec.geo.raster import resample

    left, top, right, bottom = field.edges
    on_map = crs.convert(
        affine.apply(ground.matrix, [(left, top), (right, top), (left, bottom)]), ground.crs, source.crs
    )
    if not np.isfinite(on_map).all():
        raise InputError(
            "lies on a map that cannot show the terrain; check the coordinate system of each", picture.path
        )
    corners = affine.apply(np.linalg.inv(source.matrix), on_map) + 0.5
    if np.abs(corners - [(0, 0), (picture.image.width, 0), (0, picture.image.height)]).max() < _SAME_CORNER:
        return picture.image
    size = np.linalg.norm(corners[1:] - corners[0], axis=1)
    width, height = _at_most((size[0], size[1]), max_size)
    across, down = (right - left) / width, (bottom - top) / height
    target = ground.sampled(left + across / 2, top + down / 2, across, down)
    # Colours are multiplied by alpha while they blend, or the picture's edge would darken.
    bands = np.moveaxis(np.asarray(picture.image.convert("RGBA").convert("RGBa")), -1, 0)
    turns = (-360, 0, 360) if crs.is_geographic(source.crs) else (0,)  # Longitudes may start anywhere.
    copies = (Place(source.matrix + np.outer((turn, 0, 0), (0, 0, 1)), source.crs) for turn in turns)
    laid = np.moveaxis(reduce(np.maximum, (resample(bands, copy, target, (height, width)) for copy in copies)), 0, -1)
    return Image.frombytes("RGBa", (width, height), laid.tobytes()).convert("RGBA")


def _at_most(size: tuple[float, float], longest: int) -> tuple[int, int]:
    shrink = min(1, longest / max(size))
    return max(2, round(size[0] * shrink)), max(2, round(size[1] * shrink))
