"""Tells pictures of heights from pictures to look at, by their headers alone."""

import struct
import warnings
from pathlib import Path

_PNG = b"\x89PNG\r\n\x1a\n"
_BITS_PER_SAMPLE = 258
_PHOTOMETRIC = 262
_SAMPLE_FORMAT = 339


def picture_format(head: bytes) -> str | None:
    """Pillow's name for the format that these first bytes start, if it is one that scenec reads."""
    starts = {
        "PNG": (_PNG,),
        "JPEG": (b"\xff\xd8\xff",),
        "TIFF": (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"),
        "GIF": (b"GIF87a", b"GIF89a"),
    }
    if head[:2] == b"BM" and head[6:10] == bytes(4):
        return "BMP"
    if head[:4] == b"RIFF" and head[8:12] == b"WEBP":
        return "WEBP"
    return next((name for name, marks in starts.items() if head.startswith(marks)), None)


def holds_heights(path: Path, head: bytes) -> bool:
    """Whether a picture has one band of more than 8 bits, alpha aside, or bands of floats."""
    if head.startswith(_PNG):
        return head[24:26] in (b"\x10\x00", b"\x10\x04")  # 16 bits of grey, with or without alpha
    if picture_format(head) != "TIFF":
        return False
    from PIL.TiffImagePlugin import ImageFileDirectory_v2

    big = b"+" in head[:4]
    try:
        with path.open("rb") as stream, warnings.catch_warnings(action="error"):
            # Pillow looks for BigTIFF's mark where only little-endian files have it.
            tags = ImageFileDirectory_v2(b"II+\0" + head[4:16] if big else head[:8], prefix=head[:2])
            stream.seek(tags.next or 0)
            tags.load(stream)
            is_grey = tags.get(_PHOTOMETRIC, 1) in (0, 1)
            return bool(is_grey and tags.get(_BITS_PER_SAMPLE, (1,))[0] > 8) or 3 in tags.get(_SAMPLE_FORMAT, ())
    except (Warning, OSError, ValueError, OverflowError, struct.error):
        return True  # GDAL has the better word for a damaged TIFF.
