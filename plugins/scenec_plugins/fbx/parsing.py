"""Runs the FBX parser in a child process, so that a crash in it cannot end scenec."""

import marshal
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np

from scenec import limits
from scenec.arrays import Floats, Integers
from scenec.errors import InputError
from scenec.extras import require
from scenec_plugins.fbx.terminators import with_terminators

Record = dict[str, Any]
"""An element of an FBX file, as `child.py` describes it."""

CHILD = Path(__file__).with_name("child.py")

_BYTES_PER_ALLOWANCE = 5_000_000  # The time limit is granted once, and again for each such part of a file.
_OUT_OF_TIME: int | None = getattr(signal, "SIGXCPU", None)
_ELAPSED_TIME_FACTOR = 5  # Where only elapsed time can be limited, as on Windows, this allows for a busy machine.


def parse(path: Path) -> Record:
    """Returns the contents of an FBX file, in metres with Y up."""
    require("ufbx", "fbx")
    limits.BYTES.check(path.stat().st_size, path)
    file: Record = marshal.loads(_run_child(path))
    match file.get("error"):
        case None:
            return file
        case "MemoryError" | "OutOfMemoryError":
            message = f"the file needs more than {limits.BYTES.value:,} bytes of memory; raise {limits.BYTES.variable}"
        case "TruncatedFileError":
            message = "the file is cut short"
        case _:
            message = f"the file is not valid FBX ({file['description'][:200]}); export it again"
    raise InputError(message, path)


def _run_child(path: Path) -> bytes:
    """Runs the parser on a file, with a time limit that grows with the file's size, and returns its output."""
    data = with_terminators(path.read_bytes())
    seconds = max(1, round(limits.FBX_SECONDS.value * (1 + len(data) / _BYTES_PER_ALLOWANCE)))
    command = [sys.executable, "-P", str(CHILD), str(limits.BYTES.value), str(seconds)]
    timeout = None if _OUT_OF_TIME else seconds * _ELAPSED_TIME_FACTOR
    try:
        done = subprocess.run(command, input=data, capture_output=True, check=False, timeout=timeout)
    except subprocess.TimeoutExpired as error:
        raise _time_error(round(error.timeout), path) from None
    if -done.returncode == _OUT_OF_TIME:
        raise _time_error(seconds, path)
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().rpartition("\n")[2] or f"status {done.returncode}"
        raise InputError(f"the FBX parser crashed ({reason[:200]}); the file may be damaged, so export it again", path)
    return done.stdout


def _time_error(seconds: int, path: Path) -> InputError:
    advice = f"the file may be damaged, so export it again, or raise {limits.FBX_SECONDS.variable}"
    return InputError(f"the FBX parser did not finish within {seconds:,} s; {advice}", path)


def floats(data: bytes, width: int) -> Floats:
    """Converts the bytes of double-precision numbers to an array with `width` columns."""
    return np.frombuffer(data).reshape(-1, width)


def integers(data: bytes) -> Integers:
    """Returns packed indices as an array. A missing index is -1."""
    return np.frombuffer(data, np.int32)
