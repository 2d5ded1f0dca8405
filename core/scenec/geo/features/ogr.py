"""GeoPackage and DXF, by GDAL."""

import re
import shutil
import warnings
from pathlib import Path

from scenec.errors import InputError
from scenec.extras import require
from scenec.geo import crs
from scenec.geo.features.layer import Layer, chosen
from scenec.geo.sidecars import Files

# GDAL goes by content, and other formats name further files and addresses. None of those starts like these.
_STARTS = {
    ".gpkg": rb"SQLite format 3\0",
    ".dxf": rb"(?!.*<[A-Za-z?])(\xef\xbb\xbf)?\s*(0\s+SECTION|999\s|AutoCAD Binary)",
}
_HEAD = 2**14  # bytes


def read_with_ogr(path: Path, layer: str | None, files: Files) -> Layer:
    """In a drawing, `layer` is one of its own layers. With none, they all count."""
    require("pyogrio", "gis")
    import pyogrio
    import shapely

    suffix = path.suffix.lower()
    with path.open("rb") as stream:
        if not re.match(_STARTS[suffix], stream.read(_HEAD), re.DOTALL):
            raise InputError(f"is not a {suffix} file, by its first bytes", path)
    private = shutil.copyfile(path, files.scratch_folder() / f"vectors{suffix}")
    try:
        with warnings.catch_warnings(action="ignore"):
            names = [name for name, kind in pyogrio.list_layers(private) if kind]
            facts, _, shapes, columns = pyogrio.raw.read(
                private, layer=chosen(names, layer if suffix == ".gpkg" else None, path)
            )
        geometries = [
            shape and shapely.geometry.mapping(shape) for shape in shapely.from_wkb(shapes, on_invalid="ignore")
        ]
        system = facts["crs"] and crs.to_wkt(facts["crs"])
    except (RuntimeError, ValueError) as error:
        raise InputError(
            f"is damaged or cut short ({str(error).replace(str(private), path.name)[:160]})", path
        ) from error
    rows = zip(geometries, *(column.tolist() for column in columns), strict=True)
    features = [
        {
            "geometry": geometry,
            "properties": {
                name: own if own == own else None for name, own in zip(facts["fields"], values, strict=True)
            },
        }
        for geometry, *values in rows
    ]
    if suffix == ".gpkg":
        return Layer(features, None if "Undefined" in (system or "")[:40] else system)
    if layer is not None:
        wanted = chosen(dict.fromkeys(feature["properties"]["Layer"] for feature in features), layer, path)
        features = [feature for feature in features if feature["properties"]["Layer"] == wanted]
    return Layer([feature | {"properties": {}} for feature in features if not feature["properties"].get("Text")], None)
