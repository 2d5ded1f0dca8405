"""Writes a document and its buffer as .glb or .gltf."""

import os
import struct
from pathlib import Path
from urllib.parse import quote

import orjson

from scenec.errors import OutputError
from scenec.stages import Context
from scenec_plugins.gltf.native import VRM_0, VRM_1
from scenec_plugins.gltf.writing.buffer import Buffer
from scenec_plugins.gltf.writing.builder import DocumentBuilder

_LONGEST_GLB = 2**32 - 1


def write_file(builder: DocumentBuilder, path: Path, context: Context) -> None:
    """Writes one file for .glb or .vrm, and a second beside it for .gltf."""
    document = builder.document
    buffer = builder.buffer
    if path.suffix.lower() == ".vrm" and builder.extensions.isdisjoint((VRM_0, VRM_1)):
        why = "needs a scene that came from a VRM, for its bones and its licence"
        raise OutputError(f"{why}; write .glb, or .vrma for the motion alone", path)
    is_text = path.suffix.lower() == ".gltf"
    beside = path.with_name(f"{path.name}.bin")  # a.bin might be another model's.
    if buffer.length:
        address = {"uri": quote(os.fsencode(beside.name))} if is_text else {}
        document["buffers"] = [{"byteLength": buffer.length} | address, *builder.further_buffers]
    layout = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE if is_text else 0
    try:
        text = orjson.dumps(document, builder.resolved, option=layout | orjson.OPT_SERIALIZE_NUMPY)
    except orjson.JSONEncodeError as error:
        raise OutputError(
            f"cannot hold the scene's extras, or an extension that names a node which is gone ({error})", path
        ) from error
    with context.create(path) as stream:
        stream.writelines([text] if is_text else _glb_parts(text, buffer, path))
    if is_text and buffer.length:
        with context.create(beside) as stream:
            stream.writelines(buffer.parts)


def _glb_parts(text: bytes, buffer: Buffer, path: Path) -> list[bytes | memoryview]:
    text += b" " * (-len(text) % 4)
    length = 20 + len(text) + (8 + buffer.length if buffer.length else 0)
    if length > _LONGEST_GLB:
        raise OutputError("would pass the 4 GiB that a .glb can hold; add the pass simplify-terrain, or a `step`", path)
    binary = [struct.pack("<I4s", buffer.length, b"BIN\0"), *buffer.parts] if buffer.length else []
    return [struct.pack("<4sIII4s", b"glTF", 2, length, len(text), b"JSON"), text, *binary]
