"""KML and GPX. GDAL would take either for any other XML format, and follow the addresses in it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder

from scenec.errors import InputError
from scenec.geo import crs
from scenec.geo.features.layer import Layer, blamed_on, chosen
from scenec.text import Attributes, parse_xml


def read_gpx(path: Path) -> Layer:
    """Its tracks and routes, without their own heights."""
    root = _root(path, "gpx")
    features = []
    for number, run in enumerate([*root.iterfind(".//trkseg"), *root.iterfind("rte")], 1):
        with blamed_on(number, path):
            places = (point.attrib for point in run if point.tag in ("trkpt", "rtept"))
            points = [(float(place["lon"]), float(place["lat"])) for place in places]
        features.append({"properties": {}, "geometry": {"type": "LineString", "coordinates": points}})
    return Layer(features, crs.to_wkt("EPSG:4326"))


def read_kml(path: Path, layer: str | None) -> Layer:
    """`layer` is one of its folders. With none, they all count."""
    root = _root(path, "kml")
    if layer is not None:
        folders = {folder.findtext("name", ""): folder for folder in root.iterfind(".//Folder")}
        root = folders[chosen(folders, layer, path)]
    features = []
    for number, placemark in enumerate(root.iterfind(".//Placemark"), 1):
        properties = {own.get("name", ""): own.text for own in placemark.iterfind(".//SimpleData")}
        properties |= {own.get("name", ""): own.findtext("value") for own in placemark.iterfind(".//Data")}
        properties.setdefault("name", placemark.findtext("name"))
        with blamed_on(number, path):
            geometry = {"type": "GeometryCollection", "geometries": list(_geometries(placemark))}
        features.append({"properties": properties, "geometry": geometry})
    return Layer(features, crs.to_wkt("EPSG:4326"))


def _geometries(placemark: Element) -> Iterator[dict[str, Any]]:
    for kind in ("Point", "LineString", "Polygon"):
        for shape in placemark.iterfind(f".//{kind}"):
            if runs := [_points(own.text or "") for own in shape.iterfind(".//coordinates")]:
                yield {"type": kind, "coordinates": {"Point": runs[0][0], "LineString": runs[0]}.get(kind, runs)}
    for track in placemark.iterfind(".//Track"):
        points = [list(map(float, (own.text or "").split())) for own in track.iterfind("coord")]
        yield {"type": "LineString", "coordinates": points}


def _points(text: str) -> list[list[float]]:
    return [list(map(float, point.split(","))) for point in text.replace(", ", ",").split()]


def _root(path: Path, tag: str) -> Element:
    """Tags lose their prefixes."""
    builder = TreeBuilder()

    def start(name: str, attributes: Attributes, line: int) -> None:
        builder.start(name.rpartition(":")[2], attributes)

    parse_xml(path.read_bytes(), path, start, builder.end, builder.data)
    root = builder.close()
    if root.tag != tag:
        raise InputError(f"is not a .{tag} file, by its first element", path)
    return root
