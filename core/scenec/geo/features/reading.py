"""Detects the format of a vector file, and reads one of its layers."""

import shutil
import zipfile
import zlib
from collections import Counter
from pathlib import Path, PurePosixPath
from typing import Protocol

import orjson

from scenec import limits
from scenec.errors import InputError
from scenec.geo import crs
from scenec.geo.features.ezdxf_import import import_ezdxf
from scenec.geo.features.geopackage import read_geopackage
from scenec.geo.features.layer import Layer, choose_layer
from scenec.geo.features.shapefiles import read_shapefile
from scenec.geo.features.tracks import read_gpx, read_kml
from scenec.geo.sidecars import Files
from scenec.text import read_text, to_valid_unicode

_SUFFIXES = (".shp", ".gpkg", ".dxf", ".kml", ".gpx", ".geojson")
_MAX_INDEX_SIZE = 2**20  # bytes
_SIDECAR_SUFFIXES = (".dbf", ".prj", ".gpkg-wal", ".gpkg-journal")


class Archives(Files, Protocol):
    """The methods of `Context` that are needed to read a GIS vector file, which may be in a zip archive."""

    def scratch_folder(self, archive: Path | None = None) -> Path:
        """Returns an empty private folder. Messages show the files in it as members of `archive`."""

    def warn(self, message: str, file: Path | None = None) -> None:
        """Shows a warning about a file."""


def read_layer(path: Path, layer: str | None, files: Archives) -> Layer:
    """Reads one layer of a vector file, choosing the format by suffix. An unknown suffix is read as GeoJSON."""
    limits.BYTES.check(path.stat().st_size, path)
    suffix = path.suffix.lower()
    if suffix in (".zip", ".kmz"):
        return _from_archive(path, layer, files)
    if suffix == ".gpkg":
        return read_geopackage(path, layer, files)
    if suffix == ".dxf":
        import_ezdxf()
        from scenec.geo.features.dxf import read_drawing

        return read_drawing(path, layer, files.warn)
    if suffix == ".kml":
        return read_kml(path, layer, files.warn)
    if suffix == ".shp":
        return read_shapefile(path, files)
    return read_gpx(path) if suffix == ".gpx" else _geojson(path)


def _geojson(path: Path) -> Layer:
    try:
        document = orjson.loads(to_valid_unicode(read_text(path)))
        name = (document.get("crs") or {}).get("properties", {}).get("name")  # before RFC 7946
        if "geometry" in document or "coordinates" in document:
            document = {"features": [document if "geometry" in document else {"geometry": document}]}
        return Layer(list(document["features"]), crs.to_wkt(name or "EPSG:4326"))
    except orjson.JSONDecodeError as error:
        raise InputError(f"the file is not valid JSON: {error.msg}", path, error.lineno, error.colno) from None
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise InputError(f"the file is not a GeoJSON FeatureCollection ({str(error)[:200]})", path) from None


def _is_kml_index(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bool:
    """Returns whether an archive member is a KML file that only links to the archive's other files."""
    return member.file_size < _MAX_INDEX_SIZE and b"Placemark" not in archive.read(member)


def _from_archive(path: Path, layer: str | None, files: Archives) -> Layer:
    folder = files.scratch_folder(path)
    try:
        with zipfile.ZipFile(path) as archive:
            members = {PurePosixPath(info.filename.replace("\\", "/")): info for info in archive.infolist()}
            found = [name for name in members if name.suffix.lower() in _SUFFIXES and name.name[0] != "."]
            stems = Counter(name.stem.lower() for name in found)
            datasets = {name.stem if stems[name.stem.lower()] == 1 else str(name): name for name in found}
            if len(datasets) > 1 and "doc" in datasets and _is_kml_index(archive, members[datasets["doc"]]):
                del datasets["doc"]
            main = datasets[choose_layer(datasets, layer if len(datasets) > 1 else None, path)]
            suffixes = (main.suffix.lower(), *_SIDECAR_SUFFIXES)
            same_stem = (name for name in members if name.with_suffix("") == main.with_suffix(""))
            wanted = [name for name in same_stem if name.suffix.lower() in suffixes]
            limits.BYTES.check(sum(members[name].file_size for name in wanted), path)
            for name in wanted:
                with archive.open(members[name]) as source, (folder / name.name).open("wb") as target:
                    shutil.copyfileobj(source, target)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, NotImplementedError, ValueError) as error:
        raise InputError(f"the archive cannot be unpacked ({str(error)[:120]})", path) from error
    return read_layer(folder / main.name, layer if len(datasets) == 1 else None, files)
