"""Converts images to textures."""

import io
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from scenec.images.decoding import convert_mode, open_image_bytes
from scenec.images.metadata import is_lossless_webp, without_metadata
from scenec.scene import Blending, Texture

if TYPE_CHECKING:
    from PIL.Image import Image


class ImageInfo(NamedTuple):
    """A texture, with the properties of its image that determine how a material uses it."""

    texture: Texture
    is_grey: bool
    blending: Blending
    """The blending mode that the image's alpha channel requires."""


def image_info(data: bytes, name: str = "") -> ImageInfo:
    """Converts an encoded image to a texture. PNG and JPEG only lose their metadata, and other formats become PNG."""
    with open_image_bytes(data) as image:
        if image.format in ("PNG", "JPEG", "MPO") and image.mode != "CMYK":
            texture = Texture(without_metadata(data), "png" if image.format == "PNG" else "jpeg", name)
        else:
            texture = texture_of(image, name)
        blending: Blending = "opaque"
        if image.has_transparency_data:
            counts = image.convert("RGBA").getchannel("A").histogram()
            blending = "blend" if any(counts[1:255]) else "mask" if counts[0] else "opaque"
        is_grey = image.mode in ("1", "L", "LA", "I;16")
        if image.format == "GIF":  # GIF has no greyscale mode, only a palette of greys.
            colors = np.asarray(image.convert("RGBA"))
            is_grey = not np.ptp(colors[colors[..., 3] > 0][:, :3], axis=1).any()
        return ImageInfo(texture, is_grey, blending)


def downscaled(texture: Texture, max_size: int, *, alpha_is_opacity: bool = False) -> Texture:
    """Returns the texture scaled down to at most `max_size` pixels on a side, or itself if it already fits.

    With `alpha_is_opacity`, colours are weighted by their alpha, so that invisible pixels do not tint visible ones.
    """
    from PIL import Image

    with open_image_bytes(texture.data) as image:
        if max(image.size) <= max_size:
            return texture
        width, height = (max(round(side * max_size / max(image.size)), 1) for side in image.size)
        is_grey = image.mode in ("1", "L", "I;16") and not image.has_transparency_data
        plain = convert_mode(image, "RGBA" if image.has_transparency_data else "L" if is_grey else "RGB")
    # Each band is resized separately, since Pillow would always weight the colours by alpha.
    bands = [band.resize((width, height), Image.Resampling.LANCZOS) for band in plain.split()]
    if alpha_is_opacity and plain.mode == "RGBA":
        bands[:3] = _weighted_by_alpha(plain, bands[:3])
    small = Image.merge(plain.mode, bands)
    if texture.format == "png":
        return texture_of(small, texture.name)
    stream = io.BytesIO()
    small.save(stream, "JPEG", quality=90)
    return Texture(stream.getvalue(), "jpeg", texture.name)


def _weighted_by_alpha(image: "Image", unweighted: list["Image"]) -> list["Image"]:
    """Resizes the R, G and B channels of an RGBA image, weighting each pixel by its alpha.

    `unweighted` has the same channels resized without weights. It gives the size, and the colour of transparent pixels.
    """
    from PIL import Image

    def resized(values: np.ndarray) -> np.ndarray:
        # In 8 bits, the colours of nearly transparent pixels would be rounded away.
        return np.asarray(Image.fromarray(values).resize(unweighted[0].size, Image.Resampling.LANCZOS))

    alpha = np.asarray(image.getchannel("A"), np.float32)
    weights = resized(alpha)
    bands = []
    for channel, fallback in enumerate(unweighted):
        sums = resized(alpha * np.asarray(image.getchannel(channel)))
        colors = np.divide(sums, weights, out=np.array(fallback, np.float32), where=weights >= 0.5)
        bands.append(Image.fromarray(np.rint(colors.clip(0, 255)).astype(np.uint8)))
    return bands


def encoded_like(texture: Texture, original: bytes) -> bytes:
    """Encodes a texture in the format of another image, such as WebP or AVIF. A lossless WebP stays lossless."""
    with open_image_bytes(original) as image:
        kind = image.format
    stream = io.BytesIO()
    with open_image_bytes(texture.data) as image:
        plain = convert_mode(image, "RGBA" if image.has_transparency_data else "RGB")
    plain.save(stream, kind, quality=90, lossless=is_lossless_webp(original), exact=True)
    return stream.getvalue()


def texture_of(image: "Image", name: str = "") -> Texture:
    """Encodes a Pillow image as a PNG texture."""
    if image.mode not in ("1", "L", "LA", "RGB", "RGBA"):
        image = convert_mode(image, "RGBA" if image.has_transparency_data else "RGB")
    stream = io.BytesIO()
    image.save(stream, "PNG", compress_level=3)
    return Texture(stream.getvalue(), "png", name)
