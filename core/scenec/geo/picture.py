"""Pictures to look at, such as maps and aerial photographs, with their place if they have one."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from scenec.errors import InputError
from scenec.geo.sidecars import Files, find_sidecars
from scenec.images import open_picture, picture_format
from scenec.scene import Place

_DRIVERS = {"PNG": "PNG", "JPEG": "JPEG", "BMP": "BMP", "TIFF": "GTiff", "GIF": "GIF", "WEBP": "WEBP"}
_DEEP_COLOR_PNG = (b"\x10\x02", b"\x10\x06")  # bit depth and colour type


@dataclass(frozen=True)
class Picture:
    """A decoded picture, and where it lies."""

    path: Path
    image: Image.Image
    """In mode L, RGB or RGBA, the way up that people see it."""
    place: Place | None
    format: str
    """Pillow's name for the file's format."""


def read_picture(path: Path, files: Files) -> Picture:
    """A picture's file, with the place that it or its sidecars give."""
    if deep := _deep_colors(path, files):
        return deep
    try:
        with open_picture(path, list(_DRIVERS)) as image:
            kind = "JPEG" if image.format == "MPO" else str(image.format)
            place = _place(path, kind, files)
            if place:  # It refers to the pixels as they are stored, and Pillow would turn a TIFF as it loads.
                image.getexif().pop(ExifTags.Base.Orientation, None)
            image.load()
            ImageOps.exif_transpose(image, in_place=True)
            return Picture(path, _eight_bits(image), place, kind)
    except UnidentifiedImageError:
        raise InputError("is not a PNG, JPEG, BMP, TIFF, GIF or WebP picture", path) from None
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        raise InputError(f"cannot be read as a picture ({error})", path) from error


def _deep_colors(path: Path, files: Files) -> Picture | None:
    """A picture of more than 8 bits for each colour. Pillow would keep only the top 8, which satellites leave empty."""
    with path.open("rb") as stream:
        head = stream.read(26)
    kind = picture_format(head)
    if not (kind == "TIFF" or (kind == "PNG" and head[24:26] in _DEEP_COLOR_PNG)):
        return None
    from scenec.geo.deep_colors import read_deep_colors
    from scenec.geo.raster import RasterFile

    raster = RasterFile(path, [_DRIVERS[kind]], files)
    with raster.open() as dataset:
        if dataset.count < 3 or dataset.dtypes[0] == "uint8":
            return None
        return Picture(path, read_deep_colors(dataset, path), raster.place(dataset), kind)


def _place(path: Path, kind: str, files: Files) -> Place | None:
    if kind != "TIFF" and not find_sidecars(path, files):
        return None
    from scenec.geo.raster import RasterFile

    raster = RasterFile(path, [_DRIVERS[kind]], files)
    with raster.open() as dataset:
        return raster.place(dataset)


def _eight_bits(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # Pillow's own conversion would clip these at 255.
        values = np.nan_to_num(np.asarray(image, np.float32))
        return Image.fromarray(np.rint((values - values.min()) * (255 / (np.ptp(values) or 1))).astype(np.uint8))
    if image.has_transparency_data:
        image = image.convert("RGBA")
        if np.asarray(image.getchannel("A")).min() < 255:
            return image
    return image.convert("L" if image.mode in ("1", "L") else "RGB")
