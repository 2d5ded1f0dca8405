"""The small files beside a raster that say how it is laid out and where it lies."""

from collections.abc import Mapping
from pathlib import Path
from typing import Protocol


class Files(Protocol):
    """The part of a stage's Context that this package needs."""

    def linked_file(self, reference: str, origin: Path) -> Path | None:
        """The file that `origin` names, or None."""

    def listing(self, folder: Path) -> Mapping[str, list[str]]:
        """A folder's names, by their lower case."""

    def scratch_folder(self) -> Path:
        """An empty, private folder."""


def world_file_suffixes(suffix: str) -> tuple[str, ...]:
    """`.png` goes with `.pgw`, `.pngw` or `.wld`."""
    return f"{suffix[:2]}{suffix[-1:]}w", f"{suffix}w", ".wld"


def find_sidecars(path: Path, files: Files) -> dict[str, Path]:
    """The known sidecars of `path` in any letter case, by lower-case suffix. All world files go under `.wld`."""
    stem, suffix = path.stem.lower(), path.suffix.lower()
    kinds = {f"{stem}{world}": ".wld" for world in world_file_suffixes(suffix)}
    kinds |= {f"{stem}.hdr": ".hdr", f"{stem}{suffix}.hdr": ".hdr", f"{stem}.prj": ".prj"}
    kinds |= {f"{stem}{suffix}.aux.xml": ".aux.xml", f"{stem}{suffix}.msk": ".msk"}
    listing = files.listing(path.parent)
    names = {name: kind for wanted, kind in kinds.items() for name in listing.get(wanted, ()) if name != path.name}
    # Where names differ only in case, the one with the raster's own spelling comes last and wins.
    in_order = sorted(names, key=lambda name: (name.startswith(path.stem), name))
    return {names[name]: found for name in in_order if (found := files.linked_file(name, path))}


def overriding_sidecars(path: Path) -> list[Path]:
    """Those that GDAL believes above the raster's own place, pixels and holes. They go when it is replaced."""
    return [path.with_name(path.name + suffix) for suffix in (".aux.xml", ".ovr", ".msk")]
