"""Pictures as textures."""

import io
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from scenec.images.decoding import in_mode, opened
from scenec.images.metadata import without_metadata
from scenec.scene import Blending, Texture

if TYPE_CHECKING:
    from PIL.Image import Image


class ImageInfo(NamedTuple):
    """A picture as a texture, with what decides how formats use it."""

    texture: Texture
    is_grey: bool
    blending: Blending
    """What its alpha needs."""


def image_info(data: bytes, name: str = "") -> ImageInfo:
    """For a picture's bytes. PNG and JPEG keep their pixels and lose their metadata. Other formats become PNG."""
    with opened(data) as image:
        if image.format in ("PNG", "JPEG", "MPO") and image.mode != "CMYK":
            texture = Texture(without_metadata(data), "png" if image.format == "PNG" else "jpeg", name)
        else:
            texture = texture_of(image, name)
        blending: Blending = "opaque"
        if image.has_transparency_data:
            counts = image.convert("RGBA").getchannel("A").histogram()
            blending = "blend" if any(counts[1:255]) else "mask" if counts[0] else "opaque"
        is_grey = image.mode in ("1", "L", "LA", "I;16")
        if image.format == "GIF":  # Its only way to be grey is a palette of greys.
            colors = np.asarray(image.convert("RGBA"))
            is_grey = not np.ptp(colors[colors[..., 3] > 0][:, :3], axis=1).any()
        return ImageInfo(texture, is_grey, blending)


def shrunk(texture: Texture, max_size: int) -> Texture:
    """With at most so many pixels on a side; the texture itself if it has no more."""
    from PIL import Image

    with opened(texture.data) as image:
        if max(image.size) <= max_size:
            return texture
        size = tuple(max(round(side * max_size / max(image.size)), 1) for side in image.size)
        is_grey = image.mode in ("1", "L", "I;16") and not image.has_transparency_data
        plain = in_mode(image, "RGBA" if image.has_transparency_data else "L" if is_grey else "RGB")
    # A band at a time, since an alpha may be no opacity, and Pillow would weigh the colours by it.
    small = Image.merge(
        plain.mode, [band.resize((size[0], size[1]), Image.Resampling.LANCZOS) for band in plain.split()]
    )
    if texture.format == "png":
        return texture_of(small, texture.name)
    stream = io.BytesIO()
    small.save(stream, "JPEG", quality=90)
    return Texture(stream.getvalue(), "jpeg", texture.name)


def texture_of(image: "Image", name: str = "") -> Texture:
    """A Pillow image as PNG."""
    if image.mode not in ("1", "L", "LA", "RGB", "RGBA"):
        image = in_mode(image, "RGBA" if image.has_transparency_data else "RGB")
    stream = io.BytesIO()
    image.save(stream, "PNG", compress_level=3)
    return Texture(stream.getvalue(), "png", name)
