"""Finds the file that a name means. All loose matching of names is here."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath

_WEB_ADDRESS = re.compile(r"[a-z][a-z0-9+.-]+:|//", re.IGNORECASE)
_DRIVE = re.compile(r"[a-zA-Z]:")
_CODE_PAGES = ("cp1252", "cp1250", "cp1251", "gbk", "cp932", "cp949", "cp950")
_MOST_FOLDERS = 8  # of a whole path, that are looked for beside the input


class Folders:
    """The names in folders, whatever their letter case, accents and encoding. Each folder is listed once."""

    def __init__(self) -> None:
        self.index = cache(_index)

    def matches(self, folder: Path, name: str) -> list[str]:
        """The names in the folder that this one may mean."""
        index = self.index(folder)
        return next((index[spelling] for spelling in _spellings(name) if spelling in index), [])


def _index(folder: Path) -> dict[str, list[str]]:
    index: dict[str, list[str]] = {}
    with suppress(OSError, ValueError):
        for name in sorted(os.listdir(folder)):  # noqa: PTH208 (it may be long, and only the names are needed)
            for spelling in _spellings(name):
                index.setdefault(spelling, []).append(name)
    return index


def _spellings(name: str) -> list[str]:
    """The name in plain form. If its bytes are not UTF-8, also as each common code page reads them."""
    if name.isascii():
        return [name.lower()]
    readings = [name]
    if re.search("[\udc80-\udcff]", name):
        for code_page in _CODE_PAGES:
            with suppress(UnicodeError):
                readings.append(name.encode(errors="surrogateescape").decode(code_page))
    return list(dict.fromkeys(unicodedata.normalize("NFKC", reading).lower() for reading in readings))


def is_web_address(reference: str) -> bool:
    """Whether it names a host."""
    return bool(_WEB_ADDRESS.match(reference))


def files_meant(reference: str, folder: Path, matches: Callable[[Path, str], list[str]]) -> Iterator[Path]:
    """The files that a reference from within `folder` may mean, the likeliest first. `matches` is `Folders.matches`."""
    if "\0" in reference or is_web_address(reference):
        return
    for path in dict.fromkeys(_paths(reference, folder)):
        if os.path.isfile(path):  # noqa: PTH113 (Path's raises for a name that is too long)
            yield path
            continue
        found = Path(path.anchor)
        for part in path.parts[bool(path.anchor) :]:
            found /= part if os.path.lexists(found / part) else next(iter(matches(found, part)), part)
        if os.path.isfile(found):  # noqa: PTH113
            yield found


def _paths(reference: str, folder: Path) -> Iterator[Path]:
    unquoted = reference.strip().strip("\"'")
    plain = PurePosixPath(unquoted.replace("\\", "/"))
    if plain.root != "//":  # Windows would ask that host for it.
        yield from (folder / reference, folder / plain)
    if plain.is_absolute() or _DRIVE.match(unquoted):
        # A whole path from the author's machine most often ends in folders that now lie beside the input.
        parts = plain.parts[1:][-_MOST_FOLDERS - 1 :]
        yield from (folder.joinpath(*parts[start:]) for start in range(len(parts)))
