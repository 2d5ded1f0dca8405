"""Takes a photographer's name, position and notes out of a picture, and leaves its pixels as they are."""

import io
import re
from collections.abc import Iterator

from scenec.images.decoding import opened
from scenec.images.kinds import picture_format

_PNG_LOOKS = {
    *(b"IHDR", b"PLTE", b"IDAT", b"IEND", b"tRNS", b"acTL", b"fcTL", b"fdAT"),
    *(b"gAMA", b"cHRM", b"sRGB", b"iCCP", b"cICP", b"sBIT", b"bKGD", b"pHYs"),
}
_JPEG_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd8\xff]")
_JPEG_LOOKS = (b"JFIF\0", b"ICC_PROFILE\0", b"Adobe")
_JPEG_END = 0xD9
_JPEG_COMMENT = 0xFE
_JPEG_APPLICATIONS = range(0xE0, 0xF0)
_WEBP_METADATA_FLAGS = 0b1100


def without_metadata(data: bytes) -> bytes:
    """A PNG, JPEG, WebP or TIFF picture with no EXIF, XMP, IPTC or comments. Other bytes stay as they are."""
    kind = picture_format(data[:16])
    if kind == "TIFF":
        return _bare_tiff(data)
    if kind == "WEBP":
        chunks = b"".join(_webp_chunks(data))
        return b"RIFF" + (len(chunks) + 4).to_bytes(4, "little") + b"WEBP" + chunks
    if kind in ("PNG", "JPEG"):
        return b"".join(_png_chunks(data) if kind == "PNG" else _jpeg_segments(data))
    return data


def _png_chunks(data: bytes) -> Iterator[bytes]:
    yield data[:8]
    start = 8
    kind = b""
    while start < len(data) and kind != b"IEND":
        end = start + 12 + int.from_bytes(data[start : start + 4])
        kind = data[start + 4 : start + 8]
        if kind in _PNG_LOOKS:
            yield data[start:end]
        start = end


def _jpeg_segments(data: bytes) -> Iterator[bytes]:
    """Phones put further pictures, with their own tags, after the end."""
    start = 0
    while marker := _JPEG_MARKER.search(data, start):
        yield data[start : marker.start()]
        code = marker[0][1]
        body = marker.end() + 2
        if code == _JPEG_END:
            yield marker[0]
            return
        start = marker.end() + int.from_bytes(data[marker.end() : body])
        is_note = code == _JPEG_COMMENT or (code in _JPEG_APPLICATIONS and not data.startswith(_JPEG_LOOKS, body))
        if not is_note:
            yield data[marker.start() : start]
    yield data[start:]


def _webp_chunks(data: bytes) -> Iterator[bytes]:
    start = 12
    while start + 8 < len(data):
        size = int.from_bytes(data[start + 4 : start + 8], "little")
        chunk = bytearray(data[start : start + 8 + size + size % 2])
        start += len(chunk)
        if chunk[:4] == b"VP8X" and size:
            chunk[8] &= ~_WEBP_METADATA_FLAGS
        if bytes(chunk[:4]) not in (b"EXIF", b"XMP "):
            yield bytes(chunk)


def _bare_tiff(data: bytes) -> bytes:
    """A TIFF's notes are among the tags that lay out its pixels, so it is written anew."""
    stream = io.BytesIO()
    with opened(data) as image:
        pixels = image.copy()
    pixels.info = {}
    pixels.save(stream, "TIFF", compression="tiff_lzw")
    return stream.getvalue()
