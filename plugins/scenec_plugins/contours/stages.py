"""Declares the stages. They are not in `__init__`, so that `scenec --help` need not load them."""

import re
from pathlib import Path

from scenec.images import holds_heights, picture_format
from scenec.scene import Scene
from scenec.stages import Capabilities, Context, Exporter, Feature, Importer, Stage, hookimpl
from scenec_plugins.contours.options import PDF_MARK, ContourOptions, GeoJsonOptions, LineOptions

_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".gif", ".webp", ".pdf")
_TERRAIN_AND_LINES = Feature.TERRAIN | Feature.LINES | Feature.POLYGONS | Feature.HIERARCHY | Feature.MIRRORS


def _read(path: Path, options: ContourOptions, context: Context) -> Scene:
    from scenec_plugins.contours.importer import read_contours

    return read_contours(path, options, context)


def _is_a_map(path: Path, head: bytes) -> bool:
    return head.startswith(PDF_MARK) or (picture_format(head) is not None and not holds_heights(path, head))


def _read_lines(path: Path, options: LineOptions, context: Context) -> Scene:
    from scenec_plugins.contours.vectors.importer import read_vectors

    return read_vectors(path, options, context)


def _is_lines(path: Path, head: bytes) -> bool:
    return bool(re.match(rb'(?s)(\xef\xbb\xbf)?\s*\{.{0,300}"FeatureCollection"', head))


def _write(scene: Scene, path: Path, options: GeoJsonOptions, context: Context) -> None:
    from scenec_plugins.contours.vectors.geojson import write_geojson

    write_geojson(scene, path, options.interval, context)


@hookimpl
def scenec_stages() -> list[Stage]:
    """The `contours` and `contour-lines` importers, and the `geojson` exporter."""
    return [
        Importer(
            name="contours",
            summary="Terrain from a picture or PDF of contour lines.",
            options=ContourOptions,
            suffixes=_SUFFIXES,
            common_suffixes=_SUFFIXES,
            recognise=_is_a_map,
            read=_read,
        ),
        Importer(
            name="contour-lines",
            summary="Terrain from GeoJSON or Shapefile lines that have heights.",
            options=LineOptions,
            suffixes=(".geojson", ".shp"),
            common_suffixes=(".geojson", ".shp", ".json"),
            recognise=_is_lines,
            read=_read_lines,
        ),
        Exporter(
            name="geojson",
            summary="Terrain's contour lines as GeoJSON, each with its `height`.",
            options=GeoJsonOptions,
            suffixes=(".geojson",),
            write=_write,
            holds=Capabilities(_TERRAIN_AND_LINES | Feature.COLOR),
        ),
    ]
