"""Finds the model and the images in a `.zae`, `.kmz` or `.zip` archive."""

import posixpath
import re
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from scenec.errors import InputError
from scenec.importing import ZipArchive, member_name, member_names

_MANIFEST = "manifest.xml"


def contains_collada(path: Path) -> bool:
    """Returns whether a file is a zip archive that contains a COLLADA file."""
    return bool(_models(member_names(path)))


class Archive(ZipArchive):
    """A zip archive that contains a COLLADA file. `model` is that file's name."""

    def __init__(self, stream: BinaryIO, path: Path) -> None:
        super().__init__(stream, path)
        self.model = self._find_model()

    def read_linked(self, reference: str) -> bytes | None:
        """Returns the bytes of an archived file, given its path relative to the COLLADA file, or None if absent."""
        name = posixpath.join(posixpath.dirname(self.model), reference)
        return self.read(name) if name in self else None

    def _find_model(self) -> str:
        manifest = self.read(_MANIFEST).decode(errors="replace") if _MANIFEST in self else ""
        named = re.search(r"<dae_root>([^<#]+)", manifest)
        if named and (name := member_name(named[1].strip())) in self:
            return name
        models = _models(self.members)
        if len(models) != 1:
            message = f"the archive contains {len(models)} .dae files and names none; unpack it and convert one of them"
            raise InputError(message if models else "the archive contains no .dae file", self.path)
        return models[0]


def _models(names: Iterable[str]) -> list[str]:
    """Returns the names of COLLADA files. Those that start with a dot are the resource forks that macOS adds."""
    return [name for name in names if name.endswith(".dae") and posixpath.basename(name)[0] != "."]
