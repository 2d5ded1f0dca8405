"""Pictures as textures. It loads Pillow only when it is given one."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from scenec.errors import InputError
from scenec.scene import Texture

if TYPE_CHECKING:
    from PIL.Image import Image

# None of these runs a program or opens another file, as Pillow's reader of PostScript does.
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "SGI", "PPM", "TGA")


class Look(NamedTuple):
    texture: Texture
    is_grey: bool
    blending: Literal["opaque", "mask", "blend"]
    """What its alpha needs."""


@contextmanager
def opened(data: bytes) -> Iterator["Image"]:
    """Any fault in reading it becomes an InputError."""
    from scenec.pictures import open_picture

    try:
        with open_picture(io.BytesIO(data), _FORMATS) as image:
            yield image
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        raise InputError("a picture is damaged, or of no known kind") from error


def is_picture(data: bytes) -> bool:
    try:
        with opened(data):
            return True
    except InputError:
        return False


def look_of(data: bytes) -> Look:
    """PNG and JPEG keep their bytes. Other formats become PNG."""
    with opened(data) as image:
        if image.format in ("PNG", "JPEG", "MPO") and image.mode != "CMYK":
            texture = Texture(data, "png" if image.format == "PNG" else "jpeg")
        else:
            texture = texture_of(image)
        blending: Literal["opaque", "mask", "blend"] = "opaque"
        if image.has_transparency_data:
            counts = image.convert("RGBA").getchannel("A").histogram()
            blending = "blend" if any(counts[1:255]) else "mask" if counts[0] else "opaque"
        is_grey = image.mode in ("1", "L", "LA", "I;16")
        if image.format == "GIF":  # Its only way to be grey is a palette of greys.
            colors = np.asarray(image.convert("RGBA"))
            is_grey = not np.ptp(colors[colors[..., 3] > 0][:, :3], axis=1).any()
        return Look(texture, is_grey, blending)


def in_mode(image: "Image", mode: str) -> "Image":
    """Pillow's own conversion would turn all but the darkest of 16 bits white."""
    if image.mode.startswith("I"):
        from PIL.Image import fromarray

        image = fromarray((np.asarray(image).clip(0, 65535) >> 8).astype(np.uint8))
    return image.convert(mode)


def texture_of(image: "Image") -> Texture:
    stream = io.BytesIO()
    is_plain = image.mode in ("1", "L", "LA", "RGB", "RGBA")
    (image if is_plain else in_mode(image, "RGBA" if image.has_transparency_data else "RGB")).save(stream, "PNG")
    return Texture(stream.getvalue(), "png")


def tinted(texture: Texture, color: tuple[float, ...], opacity: float | None) -> Texture:
    """Multiplied by a colour, for formats that cannot do that themselves. With no `opacity`, it loses its alpha."""
    with opened(texture.data) as image:
        is_as_it_was = opacity == 1 or (opacity is None and not image.has_transparency_data)
        if min(color) >= 1 and is_as_it_was:
            return texture
        factors = [*color] if opacity is None else [*color, opacity]
        table = [round(shade * min(max(factor, 0), 1)) for factor in factors for shade in range(256)]
        result = texture_of(in_mode(image, "RGB" if opacity is None else "RGBA").point(table))
    return Texture(result.data, result.format, texture.wrap, texture.name)
