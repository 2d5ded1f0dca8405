"""Arithmetic on textures, for formats that lay out their maps in other ways."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from scenec.images.decoding import in_mode, opened
from scenec.images.textures import texture_of
from scenec.scene import Color, ImageChannel, Texture

if TYPE_CHECKING:
    from PIL.Image import Image

Band = tuple[Texture, ImageChannel]

_THUMBNAIL = (64, 64)
_BUMP_DEPTH = 0.01  # from black to white, as a share of the picture's width


def tinted(texture: Texture, color: Color, opacity: float | None) -> Texture:
    """The texture times a colour and an opacity. With no `opacity`, it loses its alpha."""
    with opened(texture.data) as image:
        is_as_it_was = opacity == 1 or (opacity is None and not image.has_transparency_data)
        if min(color) >= 1 and is_as_it_was:
            return texture
        factors = [*color] if opacity is None else [*color, opacity]
        table = [round(shade * min(max(factor, 0), 1)) for factor in factors for shade in range(256)]
        return texture_of(in_mode(image, "RGB" if opacity is None else "RGBA").point(table), texture.name)


def mean_color(texture: Texture) -> Color:
    """Its red, green, blue and alpha over the whole picture."""
    with opened(texture.data) as image:
        image.draft("RGB", _THUMBNAIL)
        pixels = np.asarray(in_mode(image, "RGBA").reduce(max(1, min(image.size) // _THUMBNAIL[0])))
    return tuple((pixels.mean(axis=(0, 1)) / 255).round(4).tolist())


def channel_texture(texture: Texture, channel: ImageChannel) -> Texture:
    """One of its channels as a grey picture; the texture itself if it is one."""
    with opened(texture.data) as image:
        is_grey = image.mode in ("1", "L", "I;16")
    return texture if is_grey and channel != "A" else texture_of(_band((texture, channel)), texture.name)


def brightness_texture(texture: Texture) -> Texture:
    """Its brightness, as a grey picture; the texture itself if it looks grey already."""
    with opened(texture.data) as image:
        colors = in_mode(image, "RGB")
    red, green, blue = colors.split()
    return texture if red == green == blue else texture_of(colors.convert("L"), texture.name)


def is_cut_out(texture: Texture, channel: ImageChannel) -> bool:
    """Whether this channel is nearly all 0 or 255, as for leaves or a fence, so that it needs no blending."""
    counts = _band((texture, channel)).histogram()
    return sum(counts[32:224]) < 0.05 * sum(counts)


def cut_out(texture: Texture, cutoff: float) -> Texture:
    """The texture with no alpha but 0, below `cutoff`, and 1; the texture itself if it is so already."""
    with opened(texture.data) as image:
        colors = in_mode(image, "RGBA").copy()
    alpha = colors.getchannel("A")
    cut = alpha.point([255 if shade / 255 >= cutoff else 0 for shade in range(256)])
    if cut == alpha:
        return texture
    colors.putalpha(cut)
    return texture_of(colors, texture.name)


def packed_texture(bands: Mapping[ImageChannel, Band]) -> Texture:
    """An RGB picture with these channels of other textures in its own. Those that are not given are white."""
    from PIL import Image

    given = {channel: _band(band) for channel, band in bands.items()}
    size = _largest(*given.values())
    channels: tuple[ImageChannel, ...] = ("R", "G", "B")
    planes = [given[channel].resize(size) if channel in given else Image.new("L", size, 255) for channel in channels]
    return texture_of(Image.merge("RGB", planes))


def with_opacity(texture: Texture | None, opacity: Band) -> Texture:
    """The texture, or a white one, with its alpha multiplied by a channel of another."""
    from PIL import Image, ImageChops

    mask = _band(opacity)
    colors = Image.new("RGBA", mask.size, "white")
    if texture:
        with opened(texture.data) as image:
            colors = in_mode(image, "RGBA")
    size = _largest(colors, mask)
    alpha = ImageChops.multiply(colors.getchannel("A").resize(size), mask.resize(size))
    colors = colors.convert("RGB").resize(size)
    colors.putalpha(alpha)
    return texture_of(colors, (texture or opacity[0]).name)


def normals_from_heights(texture: Texture) -> Texture:
    """A normal map for a bump map that repeats. A picture in colour is a normal map already, and stays."""
    from PIL import Image

    with opened(texture.data) as image:
        colors = np.asarray(in_mode(image, "RGB"))
    if np.ptp(colors[::4, ::4], axis=2).mean() > 16:  # JPEG leaves a little colour in greys.
        return texture
    heights = colors[..., 0] * np.float32(_BUMP_DEPTH * colors.shape[1] / 255)
    down, across = ((np.roll(heights, -1, axis) - np.roll(heights, 1, axis)) / 2 for axis in (0, 1))
    normals = np.stack([-across, down, np.ones_like(down)], axis=-1)
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
    return texture_of(Image.fromarray(np.rint((normals + 1) * 127.5).astype(np.uint8)), texture.name)


def _band(band: Band) -> "Image":
    texture, channel = band
    with opened(texture.data) as image:
        return in_mode(image, "RGBA").getchannel(channel)


def _largest(*images: "Image") -> tuple[int, int]:
    return max(image.width for image in images), max(image.height for image in images)
