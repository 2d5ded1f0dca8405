"""Finds a raster's sidecars: the small files beside it that describe its layout and georeference."""

from collections.abc import Mapping
from pathlib import Path
from typing import Protocol


class Files(Protocol):
    """The methods of `Context` that `scenec.geo` needs in order to find files and to create temporary ones."""

    def linked_file(self, reference: str, origin: Path) -> Path | None:
        """Returns the file that `origin` refers to as `reference`, or None if it is missing."""

    def listing(self, folder: Path) -> Mapping[str, list[str]]:
        """Returns the file names in a folder, grouped by their lower-case form."""

    def scratch_folder(self) -> Path:
        """Returns an empty private folder."""


def world_file_suffixes(suffix: str) -> tuple[str, ...]:
    """Returns the possible world file suffixes for an image suffix: `.pgw`, `.pngw` and `.wld` for `.png`."""
    return f"{suffix[:2]}{suffix[-1:]}w", f"{suffix}w", ".wld"


def find_sidecars(path: Path, files: Files) -> dict[str, Path]:
    """Returns the known sidecars of `path`, matched in any letter case and keyed by lower-case suffix.

    Every kind of world file has the key `.wld`.
    """
    stem, suffix = path.stem.lower(), path.suffix.lower()
    kinds = {f"{stem}{world}": ".wld" for world in world_file_suffixes(suffix)}
    kinds |= {f"{stem}.hdr": ".hdr", f"{stem}{suffix}.hdr": ".hdr", f"{stem}.prj": ".prj"}
    kinds |= {f"{stem}{suffix}.aux.xml": ".aux.xml", f"{stem}{suffix}.msk": ".msk"}
    listing = files.listing(path.parent)
    names = {name: kind for wanted, kind in kinds.items() for name in listing.get(wanted, ()) if name != path.name}
    # If names differ only in case, the one that is spelt like the raster sorts last and takes precedence.
    in_order = sorted(names, key=lambda name: (name.startswith(path.stem), name))
    return {names[name]: found for name in in_order if (found := files.linked_file(name, path))}
