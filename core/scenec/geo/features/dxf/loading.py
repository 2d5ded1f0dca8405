"""Loads a text or binary DXF file as an ezdxf document.

`ezdxf.recover` is not used, because it reads a mistyped number as its first digits and accepts a truncated file.
"""

import io
import logging
import re
import struct
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

from ezdxf.document import Drawing
from ezdxf.filemanagement import dxf_stream_info
from ezdxf.lldxf.const import DXF12, DXFError
from ezdxf.lldxf.repair import tag_reorder_layer
from ezdxf.lldxf.tagger import ascii_tags_loader, binary_tags_loader
from ezdxf.lldxf.tags import group_tags
from ezdxf.lldxf.types import DXFTag

from scenec.errors import InputError
from scenec.text import decode_text

MALFORMED = (DXFError, ValueError, TypeError, LookupError, AttributeError, ArithmeticError, struct.error)
"""The exceptions that ezdxf raises for malformed data."""

_SUBCLASSES = {"LWPOLYLINE": "AcDbPolyline", "SPLINE": "AcDbSpline", "ELLIPSE": "AcDbEllipse"}
_IDENTITY_CODES = (0, 5, 330)
_COMMON_CODES = (6, 8, 60, 62, 67)
_DATA_CODES = {*range(100), 210, 220, 230}
_SUBCLASS_CODE = 100

# Without a handler, Python would print ezdxf's remarks on tables and styles, which have no bearing on geometry.
logging.getLogger("ezdxf").addHandler(logging.NullHandler())


def load_document(path: Path) -> Drawing:
    """Parses a DXF file. No file that it refers to is opened."""
    data = path.read_bytes()
    try:
        if data.startswith(b"AutoCAD Binary DXF"):
            return Drawing.load(_with_subclasses(binary_tags_loader(data)))
        if data.startswith(b"AC10"):
            raise InputError("the file is a DWG drawing; save it as DXF", path)
        return Drawing.load(_with_subclasses(tag_reorder_layer(_text_tags(data, path))))
    except (*MALFORMED, StopIteration, RuntimeError) as error:
        reason = " ".join(str(error).split())[:160].rstrip(".")
        raise InputError(f"the file is not valid DXF, or is cut short ({reason})", path) from error


def _text_tags(data: bytes, path: Path) -> Iterator[DXFTag]:
    """Yields the tags of a text file, which is decoded with its code page unless it is valid UTF-8."""
    text = re.sub(r"(?<![ \t])[ \t]++$", "", decode_text(data, path, is_typed=False).lstrip(), flags=re.MULTILINE)
    try:
        text.encode()
    except UnicodeEncodeError:
        encoded = text.encode(errors="surrogateescape")
        text = encoded.decode(dxf_stream_info(io.StringIO(text)).encoding, "replace")
    return ascii_tags_loader(io.StringIO(text))


def _with_subclasses(tags: Iterable[DXFTag]) -> Iterator[DXFTag]:
    """Adds the subclass markers that ezdxf requires to DXF entities newer than R12, so that minimal files load.

    Such writers omit the subclass markers, or the file's version. Without a version, ezdxf looks for an entity's
    attributes before its first marker, and would silently miss its layer and elevation.
    """
    version = DXF12
    for group in group_tags(tags):
        if group[:2] == [(0, "SECTION"), (2, "HEADER")]:
            version = next((value.value for name, value in pairwise(group) if name == (9, "$ACADVER")), DXF12)
        subclass = _SUBCLASSES.get(group[0].value)
        if not subclass or (version > DXF12 and group.has_tag(_SUBCLASS_CODE)):
            yield from group
            continue
        data = [tag for tag in group if tag.code not in _IDENTITY_CODES and tag.code in _DATA_CODES]
        yield from (tag for tag in group if tag.code in _IDENTITY_CODES)
        yield from data if version <= DXF12 else ()
        yield DXFTag(_SUBCLASS_CODE, "AcDbEntity")
        yield from (tag for tag in data if tag.code in _COMMON_CODES)
        yield DXFTag(_SUBCLASS_CODE, subclass)
        yield from (tag for tag in data if tag.code not in _COMMON_CODES)
