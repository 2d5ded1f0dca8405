"""Loads the JSON document and the binary data of a glTF file."""

import base64
import operator
import re
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import unquote, unquote_to_bytes

import orjson

from scenec import limits
from scenec.errors import InputError, quoted
from scenec.stages import Context
from scenec.text import LARGEST_NUMBER, decode_text, to_valid_unicode
from scenec_plugins.gltf.native import MESHOPT, Json

_Result = TypeVar("_Result")

_ONLY_TEXT = re.compile(rb"[\t\n\r -~]*+")


def number(value: Any) -> float:
    """Converts a JSON value to a float. Raises ValueError if it is not finite in single precision."""
    result = float(value)
    if not abs(result) < LARGEST_NUMBER:
        raise ValueError(f"{quoted(value)} is not finite, or is too large for single precision")
    return result


class GltfFile:
    """An open glTF file, with its JSON `document` and access to its buffers and linked files."""

    def __init__(self, path: Path, context: Context, text: memoryview, chunk: memoryview | None) -> None:
        self.path = path
        self.context = context
        self._chunk = chunk
        try:
            self.document: Json = orjson.loads(to_valid_unicode(decode_text(bytes(text), path, is_typed=False)))
        except orjson.JSONDecodeError as error:
            raise InputError(f"the file is not valid JSON: {error.msg}", path, error.lineno, error.colno) from None
        asset = self.document.get("asset") if isinstance(self.document, dict) else None
        if not isinstance(asset, dict) or not str(asset.get("version")).startswith("2"):
            raise InputError("the file is not glTF 2.0, since its asset.version is missing or is not 2.x", path)
        if asset.get("minVersion", "2.0") not in ("2.0", 2):
            raise InputError(f"the file needs glTF {quoted(asset['minVersion'])}, but scenec reads only 2.0", path)
        self._decompressed_bytes = 0
        self._read = cache(_read_file)
        self._buffer = self.reader("buffers", self._read_buffer)
        self.view = self.reader("bufferViews", self._read_view)

    @classmethod
    def open(cls, path: Path, context: Context) -> "GltfFile":
        """Loads a file that is either JSON, or a GLB container with JSON and a binary chunk."""
        data = memoryview(_read_file(path))
        text, chunk = _chunks(data, path) if bytes(data[:4]) == b"glTF" else (data, None)
        return cls(path, context, text, chunk)

    def make_integers(self) -> bool:
        """Converts numbers such as 3.0 to integers, and returns whether there were any.

        glTF allows an index or a count to be written in that form.
        """
        before = orjson.dumps(self.document)
        self.document = _with_integers(self.document)
        return orjson.dumps(self.document) != before

    def reader(
        self, kind: str, make: Callable[[Json], _Result], entries: list[Json] | None = None
    ) -> Callable[[Any], _Result]:
        """Returns a cached function that calls `make` on the entry at an index in one of the document's lists."""

        @cache
        def read(index: Any) -> _Result:
            found = self.document.get(kind, []) if entries is None else entries
            if type(index) is not int or not 0 <= index < len(found):
                raise ValueError(f"there is no /{kind}/{quoted(index)}")
            with self.within(f"/{kind}/{index}"):
                return make(found[index])

        return read

    def count(self, kind: str) -> range:
        """Returns the range of valid indices into one of the document's lists."""
        return range(len(self.document.get(kind, [])))

    @cached_property
    def size(self) -> int:
        """The total size of the file's buffers in bytes, excluding meshopt's fallback buffers."""
        buffers = enumerate(self.document.get("buffers", []))
        return sum(len(self._buffer(index)) for index, entry in buffers if not _meshopt(entry).get("fallback"))

    def count_decompressed(self, size: int) -> None:
        """Adds `size` to the file's total of decompressed bytes, and raises an error if it exceeds the size limit."""
        self._decompressed_bytes += max(size, 0)
        limits.BYTES.check(self._decompressed_bytes, self.path)

    @contextmanager
    def within(self, pointer: str) -> Iterator[None]:
        """Converts any error that malformed JSON causes in the block to an `InputError` that names `pointer`."""
        try:
            yield
        except KeyError as error:
            raise InputError(f"in {pointer}, {error} is missing or is not a valid value", self.path) from error
        except (TypeError, AttributeError, IndexError, OverflowError, RecursionError) as error:
            raise InputError(f"in {pointer}, a value has the wrong type ({str(error)[:100]})", self.path) from error
        except ValueError as error:
            raise InputError(f"in {pointer}, {str(error)[:200]}", self.path) from error

    def read_uri(self, uri: str) -> bytes | None:
        """Returns the bytes of a data URI or a linked file, or None if the file is not available."""
        if uri.startswith("data:"):
            header, _, content = uri.partition(",")
            return base64.b64decode(content + "==") if header.endswith(";base64") else unquote_to_bytes(content)
        path = self.context.find_file(unquote(uri), self.path) or self.context.find_file(uri, self.path)
        return self._read(path.resolve()) if path else None

    def _read_buffer(self, entry: Json) -> memoryview:
        uri = entry.get("uri")
        data = self._chunk if uri is None else self.read_uri(uri)
        if data is None:
            raise ValueError(f"the file {self.context.why_missing(uri, self.path)}" if uri else "there is no data")
        # Buffers have no signature. Rejecting plain text keeps a key or a password file out of the output.
        if uri and not uri.startswith("data:") and _ONLY_TEXT.fullmatch(data):
            raise ValueError(f"the file {quoted(uri)} is text, not a binary buffer")
        if len(data) < entry["byteLength"]:
            raise ValueError(f"the data is cut short, and has only {len(data):,} bytes of {entry['byteLength']:,}")
        return memoryview(data)[: entry["byteLength"]]

    def _read_view(self, entry: Json) -> tuple[memoryview, int]:
        """Returns a buffer view's bytes, decoded if they are compressed, and its stride or 0."""
        compressed = _meshopt(entry)
        if not compressed:
            return self._range(entry), entry.get("byteStride", 0)
        from scenec.meshopt import decode

        count = operator.index(compressed["count"])
        stride = operator.index(compressed["byteStride"])
        self.count_decompressed(count * stride)
        decoded = decode(self._range(compressed), count, stride, compressed["mode"], compressed.get("filter", "NONE"))
        return decoded.data, entry.get("byteStride", 0)

    def _range(self, entry: Json) -> memoryview:
        data = self._buffer(entry["buffer"])
        start = entry.get("byteOffset", 0)
        length = entry["byteLength"]
        if not 0 <= start <= start + length <= len(data):
            raise ValueError("the buffer view extends beyond its buffer")
        return data[start : start + length]


def _meshopt(entry: Json) -> Json:
    """Returns the meshopt extension of a buffer or a buffer view, or an empty dictionary."""
    extensions = entry.get("extensions", {})
    return next((extensions[name] for name in MESHOPT if name in extensions), {})


def _read_file(path: Path) -> bytes:
    limits.BYTES.check(path.stat().st_size, path)
    return path.read_bytes()


def _with_integers(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: item if name == "extras" else _with_integers(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(_with_integers, value))
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value


def _chunks(data: memoryview, path: Path) -> tuple[memoryview, memoryview | None]:
    """Returns the JSON chunk of a GLB file, and its binary chunk if it has one."""
    version, length = struct.unpack_from("<II", data, 4) if len(data) >= 20 else (2, 20)
    if version != 2:
        raise InputError(f"the file is glTF {version}, but scenec reads only glTF 2.0", path)
    chunks: dict[bytes, memoryview] = {}
    start = 12
    while start + 8 <= length <= len(data):
        size, kind = struct.unpack_from("<I4s", data, start)
        chunks.setdefault(kind, data[start + 8 : start + 8 + size])
        start += 8 + size
    if max(length, start) > len(data) or b"JSON" not in chunks:
        raise InputError(
            f"the file is damaged or cut short: it has {len(data):,} bytes of {max(length, start):,}", path
        )
    return chunks[b"JSON"], chunks.get(b"BIN\0")
