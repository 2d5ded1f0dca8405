"""Resolves file references inside inputs. All loose matching of file names is in this module."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

_WEB_ADDRESS = re.compile(r"[a-z][a-z0-9+.-]+:|//", re.IGNORECASE)
_DRIVE = re.compile(r"[a-zA-Z]:")
_CODE_PAGES = ("cp1252", "cp1250", "cp1251", "gbk", "cp932", "cp949", "cp950")
_MAX_TRAILING_FOLDERS = 8  # How many of an absolute path's last folders are looked for beside the input.


class Candidate(NamedTuple):
    """An existing file that is a possible match for a file reference in an input, such as a texture's path."""

    path: Path
    is_guess: bool
    """Whether only the last parts of an absolute reference match, so that the file may be an unrelated one."""


class Folders:
    """Looks up file names regardless of letter case, Unicode normalisation and encoding. Lists each folder once."""

    def __init__(self) -> None:
        self.index = cache(_index)

    def matches(self, folder: Path, name: str) -> list[str]:
        """Returns the names in a folder that equal `name`, ignoring letter case, Unicode form and encoding."""
        index = self.index(folder)
        return next((index[spelling] for spelling in _spellings(name) if spelling in index), [])


def _index(folder: Path) -> dict[str, list[str]]:
    index: dict[str, list[str]] = {}
    with suppress(OSError, ValueError):
        for name in sorted(os.listdir(folder)):  # noqa: PTH208 (the listing may be long, and only names are needed)
            for spelling in _spellings(name):
                index.setdefault(spelling, []).append(name)
    return index


def _spellings(name: str) -> list[str]:
    """Returns a name's normalised, lower-case forms. A name that is not UTF-8 has one for each common code page."""
    if name.isascii():
        return [name.lower()]
    decodings = [name]
    if re.search("[\udc80-\udcff]", name):
        for code_page in _CODE_PAGES:
            with suppress(UnicodeError):
                decodings.append(name.encode(errors="surrogateescape").decode(code_page))
    return list(dict.fromkeys(unicodedata.normalize("NFKC", decoding).lower() for decoding in decodings))


def is_web_address(reference: str) -> bool:
    """Returns whether a file reference is a URL, with a scheme or a host, and not a local path."""
    return bool(_WEB_ADDRESS.match(reference))


def candidate_files(
    reference: str, folder: Path, roots: Mapping[Path, bool], matches: Callable[[Path, str], list[str]]
) -> Iterator[Candidate]:
    """Yields the existing files that a reference may name, relative to `folder`, with the most likely first.

    `roots` has the resolved folders that may be read, each with whether the user gave it as a root.
    `matches` looks up a name in a folder, as `Folders.matches` does.
    """
    if "\0" in reference or is_web_address(reference):
        return
    for path, is_guess in dict.fromkeys(_candidate_paths(reference, folder, roots)):
        if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises for a name that is too long)
            yield Candidate(path, is_guess)
            continue
        found = Path(path.anchor)
        for part in path.parts[bool(path.anchor) :]:
            found /= part if os.path.lexists(found / part) else next(iter(matches(found, part)), part)
        if os.path.isfile(found):  # noqa: PTH113
            yield Candidate(found, is_guess)


def _candidate_paths(reference: str, folder: Path, roots: Mapping[Path, bool]) -> Iterator[Candidate]:
    unquoted = reference.strip().strip("\"'")
    plain = PurePosixPath(unquoted.replace("\\", "/"))
    if plain.root != "//":  # On Windows, a UNC path would contact its host.
        yield from (Candidate(folder / path, is_guess=False) for path in (reference, plain))
    if plain.root == "/":
        for site in _site_folders(folder.resolve(), roots):
            path = site.joinpath(*plain.parts[1:])
            if any(parent in roots for parent in path.parents):
                yield Candidate(path, is_guess=False)
    if plain.is_absolute() or _DRIVE.match(unquoted):
        # An absolute path from the author's machine usually ends in folders that are now beside the input.
        parts = plain.parts[1:][-_MAX_TRAILING_FOLDERS - 1 :]
        yield from (Candidate(folder.joinpath(*parts[start:]), is_guess=True) for start in range(len(parts)))


def _site_folders(folder: Path, roots: Mapping[Path, bool]) -> list[Path]:
    """Returns the folders that may be the top of the web site that `folder` is in, with the most likely first.

    The folder of another input is not among them, since that input may come from another site.
    """
    above = [folder, *folder.parents]
    given = [root for root, is_given in roots.items() if is_given]
    return [*sorted(given, key=lambda root: root not in above), *sorted(above, key=lambda site: site not in roots)]
