"""Reads the variables of a classic or HDF5-based NetCDF file.

GDAL's reader is not used. It drops axes that have generic names, mirrors a grid that is stored by longitude, returns
zeros for truncated data, and lets an HDF5 file include any other file as its data.
"""

import io
import math
import os
import struct
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from scenec import limits
from scenec.errors import InputError, quoted

_ONLY_A_DIMENSION = "This is a netCDF dimension but not a netCDF variable"


class Variable(NamedTuple):
    """A variable of a classic NetCDF or NetCDF-4 file."""

    dimensions: tuple[str, ...]
    attributes: dict[str, Any]
    values: Any
    """The variable's array, which stays on disk until it is sliced."""

    def text(self, attribute: str) -> str:
        """Returns an attribute as text, or an empty string if the variable does not have it."""
        return str(self.attributes.get(attribute, "")).strip()


class _GuardedFile(io.FileIO):
    """A file object that protects the NetCDF readers (SciPy and HDF5) from corrupt length fields, which they trust."""

    def read(self, size: int | None = -1) -> bytes:
        """Reads at most the size of the file, because SciPy requests as many bytes as a header declares."""
        return super().read(min(-1 if size is None else size, os.fstat(self.fileno()).st_size))

    def readinto(self, buffer: Any) -> int:
        """Reads into the buffer, and validates any HDF5 global heap that starts there.

        If a heap object has zero length, HDF5 loops forever and cannot be interrupted with Ctrl-C.
        """
        start = self.tell()
        count = super().readinto(buffer) or 0
        if count >= 16 and bytes(buffer[:5]) == b"GCOL\x01":
            self.seek(start)
            heap = self.read(int.from_bytes(bytes(buffer[8:16]), "little"))
            offset = 16
            while offset + 16 <= len(heap):
                number, size = struct.unpack_from("<H6xQ", heap, offset)
                step = 16 + size + -size % 8 if number else size
                if not 0 < step <= len(heap) - offset:
                    raise ValueError(f"the heap at byte {start:,} is corrupt")
                offset += step
            self.seek(start + count)
        return count


@contextmanager
def open_variables(path: Path, *, is_checked: bool = False) -> Iterator[dict[str, Variable]]:
    """Opens a NetCDF file and yields its variables by name.

    Set `is_checked` for a file that has already been opened once, to skip the slower validating reader.
    """
    with path.open("rb") as stream:
        start = stream.read(4)
    if start == b"CDF\5":
        raise InputError(
            "NetCDF's 64-bit data format (CDF-5) is not supported; convert the file with `nccopy -4`", path
        )
    is_classic = start.startswith(b"CDF")
    try:
        with _classic(path) if is_classic else _hdf5(path, is_checked) as variables:
            yield variables
    except (OSError, ValueError, TypeError, LookupError, RuntimeError, OverflowError, AttributeError) as error:
        raise InputError(f"the file is not NetCDF, or is damaged or cut short ({str(error)[:120]})", path) from error


@contextmanager
def _classic(path: Path) -> Iterator[dict[str, Variable]]:
    from scipy.io import netcdf_file

    # SciPy warns if a file is closed while its arrays exist, but they keep their memory map for as long as needed.
    with warnings.catch_warnings(action="ignore"), _GuardedFile(path) as stream, netcdf_file(stream, mmap=True) as file:
        variables = {n: Variable(v.dimensions, _decoded(v._attributes), v.data) for n, v in file.variables.items()}
    yield variables


@contextmanager
def _hdf5(path: Path, is_checked: bool) -> Iterator[dict[str, Variable]]:
    import h5py

    variables = {}

    def add(name: str, item: Any) -> None:
        if not isinstance(item, h5py.Dataset) or _ONLY_A_DIMENSION in str(item.attrs.get("NAME", "")):
            return
        if item.external or item.is_virtual:
            raise InputError(
                f"the variable {quoted(name)} is stored in another file, which scenec does not follow", path
            )
        limits.CELLS.check(math.prod(item.chunks or ()), path)
        dimensions = tuple(axis[0].name.lstrip("/") if len(axis) else "" for axis in item.dims)
        variables[name] = Variable(dimensions, _decoded(item.attrs), item)

    with _GuardedFile(path) as stream, h5py.File(path if is_checked else stream, "r", locking=False) as file:
        file.visititems(add)  # This does not follow external links.
        yield variables


def _decoded(attributes: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the attributes with bytes decoded to text, and single-element arrays converted to scalars."""
    plain = {name: value.item() if getattr(value, "size", 0) == 1 else value for name, value in attributes.items()}
    return {name: v.decode(errors="replace").rstrip("\0") if isinstance(v, bytes) else v for name, v in plain.items()}
