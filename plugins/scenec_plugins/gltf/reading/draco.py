"""Meshes that Draco has packed."""

import io
from typing import Any, NamedTuple

from numpy.typing import NDArray

from scenec import limits

_HAS_METADATA = 0x8000
_EDGEBREAKER = 1
_MOST_TRIANGLES = 2000  # for each byte. An even grid has some hundreds.


class DracoMesh(NamedTuple):
    """What a stream holds."""

    triangles: NDArray[Any]
    attributes: dict[int, NDArray[Any]]
    """By their unique ids."""


def unpack(data: bytes) -> DracoMesh:
    """Raises ValueError for a stream that is damaged."""
    import DracoPy

    try:
        mesh = DracoPy.decode(data)
        return DracoMesh(mesh.faces, {own["unique_id"]: own["data"] for own in mesh.attributes})
    except (DracoPy.FileTypeException, ValueError, TypeError, AttributeError) as error:
        raise ValueError("the Draco data is damaged") from error


def declared_triangles(data: bytes) -> int:
    """By its header. The decoder takes no limit, and believes that."""
    stream = io.BytesIO(data)
    start = stream.read(11)
    if len(start) < 11 or start[:6] != b"DRACO\2" or start[7] != 1:
        raise ValueError("the data is no Draco mesh of version 2")
    is_old = start[6] < 2

    def count() -> int:
        return int.from_bytes(stream.read(4), "little") if is_old and start[8] != _EDGEBREAKER else _varint(stream)

    if int.from_bytes(start[9:], "little") & _HAS_METADATA:
        _skip_metadata(stream)
    if start[8] == _EDGEBREAKER:
        stream.read(1)
    counts = [count() for _ in range(3 if is_old and start[8] == _EDGEBREAKER else 2)]  # of points and of triangles
    limits.GENERATED.check(max(counts))
    if max(counts) > _MOST_TRIANGLES * len(data):
        raise ValueError(f"{len(data):,} bytes of Draco cannot hold the {max(counts):,} triangles that they declare")
    return max(counts)


def _varint(stream: io.BytesIO) -> int:
    value = 0
    for shift in range(0, 35, 7):
        (byte,) = stream.read(1) or _cut_short()
        value |= (byte & 127) << shift
        if byte < 128:
            break
    return value


def _cut_short() -> bytes:
    raise ValueError("the Draco data is cut short")


def _skip_metadata(stream: io.BytesIO) -> None:
    """That of each attribute, and then the mesh's own."""
    for _ in range(_varint(stream)):
        _varint(stream)
        _skip_entries(stream)
    _skip_entries(stream)


def _skip_entries(stream: io.BytesIO) -> None:
    def skip_a_name() -> None:
        stream.seek((stream.read(1) or _cut_short())[0], io.SEEK_CUR)

    for _ in range(_varint(stream)):
        skip_a_name()
        stream.seek(_varint(stream), io.SEEK_CUR)
    for _ in range(_varint(stream)):
        skip_a_name()
        _skip_entries(stream)
