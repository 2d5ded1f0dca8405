"""Runs meshoptimizer's official WebAssembly modules, which the build extracts into `built/`."""

import ctypes
from functools import cache
from pathlib import Path
from typing import Any, Literal, cast

import numpy as np
import wasmtime
from numpy.typing import DTypeLike, NDArray

from scenec.extras import missing_bundle

ModuleName = Literal["encoder", "decoder", "simplifier"]

_MAX_BYTES = 2**31 - 2**20
_ROOM_TO_GROW = 2**27  # An instance's memory is moved when it has grown by this many bytes.
_GUARD_BYTES = 2**16


class WasmInstance:
    """An instance of one WebAssembly module. Its memory is freed when the instance is deleted."""

    def __init__(self, module_name: ModuleName) -> None:
        self._store = wasmtime.Store(_engine())
        self._exports = cast(Any, wasmtime.Instance(self._store, _module(module_name), []).exports(self._store))
        self._used = 0
        self._exports["__wasm_call_ctors"](self._store)

    def call(self, name: str, *arguments: float) -> int:
        """Calls meshoptimizer's function `meshopt_<name>` in the WebAssembly module, and returns its result."""
        try:
            return int(self._exports[f"meshopt_{name}"](self._store, *arguments) or 0)
        except wasmtime.Trap as trap:  # The library traps only when it runs out of memory.
            raise MemoryError from trap

    def reserve(self, size: int) -> int:
        """Allocates `size` bytes of WebAssembly memory, and returns their address."""
        self._used += size
        address = self._exports["sbrk"](self._store, size + -size % 16) if self._used < _MAX_BYTES else -1
        if address < 0:
            raise MemoryError
        return int(address)

    def put(self, values: NDArray[Any] | memoryview, dtype: DTypeLike | None = None) -> int:
        """Copies an array into WebAssembly memory, and returns its address."""
        array = np.asarray(values)
        kind = np.dtype(dtype or array.dtype)
        address = self.reserve(array.size * kind.itemsize)
        self._view(address, array.size, kind).reshape(array.shape)[:] = array
        return address

    def get(self, address: int, count: int, dtype: DTypeLike) -> NDArray[Any]:
        """Copies `count` numbers out of WebAssembly memory, starting at `address`."""
        return self._view(address, count, np.dtype(dtype)).copy()

    def _view(self, address: int, count: int, dtype: np.dtype[Any]) -> NDArray[Any]:
        start = ctypes.addressof(self._exports["memory"].data_ptr(self._store).contents) + address
        return np.frombuffer(memoryview((ctypes.c_char * (count * dtype.itemsize)).from_address(start)), dtype)


@cache
def _engine() -> wasmtime.Engine:
    settings = wasmtime.Config()
    settings.parallel_compilation = False  # A worker that is forked later would wait for threads that it does not have.
    # By default, each instance reserves 4 GB of address space, which fails under a limit such as `ulimit -v`.
    settings.memory_reservation = 0
    settings.memory_reservation_for_growth = _ROOM_TO_GROW
    settings.memory_guard_size = _GUARD_BYTES
    return wasmtime.Engine(settings)


@cache
def _module(module_name: ModuleName) -> wasmtime.Module:
    try:
        code = (Path(__file__).with_name("built") / f"{module_name}.wasm").read_bytes()
    except FileNotFoundError:
        raise missing_bundle("meshopt compression and mesh simplification") from None
    return wasmtime.Module(_engine(), code)
