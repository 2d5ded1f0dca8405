"""Copies a surface's heights to a temporary file in strips, so that any process can read a part of them."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from scenec.errors import InputError
from scenec.scene import HeightGrid, Heights, Surface
from scenec.stages import Context

_CELLS_AT_ONCE = 2**22


class FileGrid:
    """A file-backed `HeightGrid` that can be sent to another process. It also supports indexing with integer arrays."""

    def __init__(self, path: Path, shape: tuple[int, int]) -> None:
        self._path = path
        self.shape = shape

    def __getitem__(self, window: Any) -> Heights:
        if isinstance(window[0], slice):
            return np.array(self._mapped()[window])
        offsets = np.asarray(window[0] * self.shape[1] + window[1])
        found = np.empty(offsets.shape, np.float32)
        if not offsets.size:
            return found
        if np.ptp(offsets) < _CELLS_AT_ONCE:
            return np.asarray(self._mapped().take(offsets))
        blocks = offsets // _CELLS_AT_ONCE
        for block in np.flatnonzero(np.bincount(blocks.ravel())):
            is_within = blocks == block
            found[is_within] = self._mapped().take(offsets[is_within])
        return found

    def _mapped(self) -> Heights:
        # Map the file again for each read, or every page that was read would stay in this process's memory.
        return np.asarray(np.memmap(str(self._path), np.float32, "r", shape=self.shape))


class StoredGrid(NamedTuple):
    """A grid of heights in a temporary file, with its lowest and highest heights."""

    grid: FileGrid
    low: float
    high: float


def store(grid: HeightGrid, surface: Surface, output: Path, context: Context) -> StoredGrid:
    """Copies a terrain's heights to a temporary file, which the worker processes that build its tiles can read."""
    rows, columns = surface.shape
    path = context.shared_folder(output) / "heights"
    count = max(1, _CELLS_AT_ONCE // columns)
    ends = []
    with path.open("wb") as stream, context.progress("reading heights", rows) as advance:
        for start in range(0, rows, count):
            strip = np.ascontiguousarray(surface.strip(grid, start, start + count), np.float32)
            ends += [np.fmin.reduce(strip, axis=None), np.fmax.reduce(strip, axis=None)]
            stream.write(strip.data)
            advance(len(strip))
    if np.isnan(ends).all():
        raise InputError("every cell of the terrain is empty")
    return StoredGrid(FileGrid(path, surface.shape), float(np.nanmin(ends)), float(np.nanmax(ends)))
