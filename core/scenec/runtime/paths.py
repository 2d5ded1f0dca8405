"""Paths as users type them."""

import os
import re
import zlib
from difflib import get_close_matches
from pathlib import Path

from scenec.errors import InputError, quoted


class CommandLineText(str):
    """Text given by `--set`. As a path it starts from the working directory, not from the pipeline's folder."""

    __slots__ = ()


def typed_path(text: str | os.PathLike[str], folder: Path) -> Path:
    """The path that `text` means in a pipeline that lies in `folder`. Raises ValueError if it can mean none."""
    if not isinstance(text, str):
        return folder / text
    if not text.strip():
        raise ValueError("is empty")
    if any(character < " " for character in text):
        raise ValueError(f"{quoted(text)} holds a control character; in double quotes, write / for \\")
    path = Path(os.path.expanduser(text.replace("\\", "/")))  # noqa: PTH111 (Path's raises for `~draft.png`)
    return path if isinstance(text, CommandLineText) else folder / path


def require_file(path: Path) -> None:
    """Refuse what is not a regular file with something in it. A pipe or a device might never end."""
    try:
        if path.is_dir():
            raise InputError("is a folder, not a file", path)
    except OSError as error:  # such as a name that is too long
        raise InputError(str(error.strerror), path) from None
    if not path.exists():
        siblings = {entry.name.lower(): entry.name for entry in path.parent.iterdir()} if path.parent.is_dir() else {}
        near = get_close_matches(path.name.lower(), siblings, n=1, cutoff=0.75)
        raise InputError(f"no such file; did you mean {siblings[near[0]]!r}?" if near else "no such file", path)
    if not path.is_file():
        raise InputError("is not a regular file", path)
    if not path.stat().st_size:
        raise InputError("is empty", path)


def plain_name(name: str) -> str:
    """A file name that needs no quoting or escape in any format. Names that differ stay different."""
    plain = re.sub(r"[^\w.-]|^\.", "_", name, flags=re.ASCII)[-120:]
    return plain if plain == name else f"{zlib.crc32(os.fsencode(name)):08x}-{plain}"
