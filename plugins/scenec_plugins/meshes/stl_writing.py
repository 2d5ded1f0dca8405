"""Writes triangles as binary STL."""

import os
import re
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np

from scenec.errors import OutputError
from scenec.scene import Mesh, Scene, world_meshes
from scenec.spatial.precision import local_origin
from scenec.spatial.vectors import normalize
from scenec.stages import Context
from scenec_plugins.meshes.pieces import bounds_of, pieces_of
from scenec_plugins.meshes.stl_reading import FACET, HEADER_BYTES

_HEADER = b"scenec".ljust(HEADER_BYTES)
_TILED_HEADER = b"scenec, in pieces".ljust(HEADER_BYTES)
_BATCH_SIZE = 2**18


def write_stl(scene: Scene, path: Path, context: Context) -> None:
    """Writes all the scene's triangles as one STL solid. If it is cut into tiles, each also gets a file of its own."""
    shapes = list(world_meshes(scene))
    pieces = {path.with_stem(f"{path.stem}-{name}"): piece for name, piece in pieces_of(shapes).items()}
    # Listing the folder for every output would make a large batch slow.
    may_have_pieces = scene.size.is_for_printing or pieces or _header_of(path) == _TILED_HEADER
    earlier = _earlier_pieces(path) if may_have_pieces else []
    _write_meshes([mesh for _, mesh in shapes], path, _TILED_HEADER if pieces else _HEADER, context, earlier)
    for piece_path, piece in pieces.items():
        _write_meshes([mesh for _, mesh in piece], piece_path, _piece_header(piece_path), context)
    if pieces:
        names = ", ".join(piece_path.name for piece_path in pieces)
        context.report(f"{path.name}: the pieces are also written separately as {names}")


def _earlier_pieces(path: Path) -> list[Path]:
    """Returns the STL files of separate tiles that an earlier run of scenec wrote beside this output."""
    name = re.compile(rf"{re.escape(path.stem)}-\d+-\d+{re.escape(path.suffix)}")
    similar = (file for file in path.parent.glob("*-*-*") if name.fullmatch(file.name))
    return [file for file in similar if _header_of(file) == _piece_header(file)]


def _piece_header(path: Path) -> bytes:
    """Returns the STL header that marks a file as one tile of a model for 3D printing.

    It depends on the file's name, so that a copy that the user has renamed does not match.
    """
    return f"scenec, piece {zlib.crc32(os.fsencode(path.name)):08x}".encode().ljust(HEADER_BYTES)


def _header_of(path: Path) -> bytes:
    """Returns the header of an existing STL file, or nothing if it cannot be read."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as stream:
                return stream.read(HEADER_BYTES)
    return b""


def _write_meshes(
    meshes: list[Mesh], path: Path, header: bytes, context: Context, superseding: Iterable[Path] = ()
) -> None:
    low, high = bounds_of(meshes)
    if max(-low.min(), high.max()) > np.finfo(np.float32).max:
        raise OutputError("the scene has numbers that are too large for STL, which uses single precision", path)
    if low.dtype == np.float64 and local_origin(low.tolist(), high.tolist()):
        advice = "use the `move` option of the `transform` pass to bring them closer"
        context.warn(f"STL uses single precision, which rounds shapes this far from the origin; {advice}", path)
    with context.create(path, superseding) as stream:
        stream.write(header + sum(len(mesh.triangles) for mesh in meshes).to_bytes(4, "little"))
        for mesh in meshes:
            for start in range(0, len(mesh.triangles), _BATCH_SIZE):
                corners = mesh.points[mesh.triangles[start : start + _BATCH_SIZE]].astype(float)
                facets = np.zeros(len(corners), FACET)
                facets["corners"] = corners
                facets["normal"] = normalize(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
                stream.write(facets.data)
