"""The variables of a NetCDF file, classic or HDF5.

GDAL's reader is not used: it drops axes that have plain names, mirrors a grid stored by longitude, makes up zeros for
what is cut off, and lets an HDF5 file pull in any other file as its data.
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
    """An array of a NetCDF file, classic or 4."""

    dimensions: tuple[str, ...]
    attributes: dict[str, Any]
    values: Any
    """An array that stays on disk until it is sliced."""

    def text(self, attribute: str) -> str:
        """The attribute as text. Empty if it lacks it."""
        return str(self.attributes.get(attribute, "")).strip()


class _Wary(io.FileIO):
    """Stops the libraries where they would trust a damaged length."""

    def read(self, size: int | None = -1) -> bytes:
        """SciPy asks for as much memory as a header says."""
        return super().read(min(-1 if size is None else size, os.fstat(self.fileno()).st_size))

    def readinto(self, buffer: Any) -> int:
        """HDF5 goes round a heap for ever, deaf to Ctrl-C, if a step from one object to the next has no length."""
        start = self.tell()
        count = super().readinto(buffer) or 0
        if count >= 16 and bytes(buffer[:5]) == b"GCOL\x01":
            self.seek(start)
            heap = self.read(int.from_bytes(bytes(buffer[8:16]), "little"))
            at = 16
            while at + 16 <= len(heap):
                number, size = struct.unpack_from("<H6xQ", heap, at)
                step = 16 + size + -size % 8 if number else size
                if not 0 < step <= len(heap) - at:
                    raise ValueError(f"the heap at byte {start:,} is broken")
                at += step
            self.seek(start + count)
        return count


@contextmanager
def open_variables(path: Path, *, is_checked: bool = False) -> Iterator[dict[str, Variable]]:
    """A file that has been opened once `is_checked`, and is then read faster."""
    with path.open("rb") as stream:
        start = stream.read(4)
    if start == b"CDF\5":
        raise InputError("is NetCDF's 64-bit data format, which scenec does not read; `nccopy -4` converts it", path)
    is_classic = start.startswith(b"CDF")
    try:
        with _classic(path) if is_classic else _hdf5(path, is_checked) as variables:
            yield variables
    except (OSError, ValueError, TypeError, LookupError, RuntimeError, OverflowError, AttributeError) as error:
        raise InputError(f"is not a NetCDF file, or is damaged or cut short ({str(error)[:120]})", path) from error


@contextmanager
def _classic(path: Path) -> Iterator[dict[str, Variable]]:
    from scipy.io import netcdf_file

    # SciPy warns when a file closes while its arrays live. They keep their memory map for as long as they need it.
    with warnings.catch_warnings(action="ignore"), _Wary(path) as stream, netcdf_file(stream, mmap=True) as file:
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
            raise InputError(f"keeps {quoted(name)} in another file, which scenec does not follow", path)
        limits.CELLS.check(math.prod(item.chunks or ()), path)
        dimensions = tuple(axis[0].name.lstrip("/") if len(axis) else "" for axis in item.dims)
        variables[name] = Variable(dimensions, _decoded(item.attrs), item)

    with _Wary(path) as stream, h5py.File(path if is_checked else stream, "r", locking=False) as file:
        file.visititems(add)  # It follows no link to another file.
        yield variables


def _decoded(attributes: Mapping[str, Any]) -> dict[str, Any]:
    """Text as text, and a list of one number as that number."""
    plain = {name: value.item() if getattr(value, "size", 0) == 1 else value for name, value in attributes.items()}
    return {name: v.decode(errors="replace").rstrip("\0") if isinstance(v, bytes) else v for name, v in plain.items()}
