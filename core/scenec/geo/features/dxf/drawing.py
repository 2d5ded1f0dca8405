"""Selects the layers of a DXF drawing, determines its unit, and converts its geometry to features."""

from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import numpy as np
from ezdxf.document import Drawing
from ezdxf.lldxf.encoding import decode_dxf_unicode
from ezdxf.units import METER_FACTOR

from scenec.errors import InputError, quoted
from scenec.geo import crs
from scenec.geo.features.dxf.blocks import Item, model_items
from scenec.geo.features.dxf.loading import load_document
from scenec.geo.features.layer import Layer, choose_layer
from scenec.units import DXF_UNITS

Warn = Callable[[str, Path], None]

_UNITLESS, _INCHES, _MILLIMETRES, _METRES = 0, 1, 4, 6
_MAX_HEIGHT = 11_000  # metres above or below sea level
_MIN_MAP_COORDINATE = 100_000  # metres. Projections put a false origin at least this far from their area.


def read_drawing(path: Path, layer: str | None, warn: Warn) -> Layer:
    """Reads the geometry in the model space of a DXF file, skipping text and other annotation.

    `layer` is the name of a DXF layer, or a pattern that matches several. If it is None, all visible layers are read.
    """
    document = load_document(path)
    items, skipped = model_items(document, path)
    if skipped:
        counts = "; ".join(f"{quoted(kind)} ({count:,})" for kind, count in skipped.most_common(10))
        warn(f"these entities are not read: {counts}; to use them, bind or explode them in a CAD program", path)
    items = _selected(items, document, layer, path, warn)
    if not all((np.abs(array) < 1e15).all() for item in items for array in item.geometry.arrays):
        raise InputError("the file has coordinates that are out of range", path)
    code = _unit_code(document, items, path, warn)
    unit = None if code == _METRES else DXF_UNITS.get(code)
    if code not in DXF_UNITS:
        items = _in_metres(items, code, path)
    faces = [item.geometry.arrays[0] for item in items if item.geometry.kind == "Triangles"]
    features = [_feature(item) for item in items if item.geometry.kind != "Triangles"]
    triangles = np.concatenate(faces).reshape(-1, 3, 3) if faces else None
    return Layer(features, unit and crs.plane_in(unit), unit, triangles, is_drawing=True)


def _selected(items: list[Item], document: Drawing, layer: str | None, path: Path, warn: Warn) -> list[Item]:
    """Returns the DXF geometry on the layers that match `layer`, or on all layers if it is None.

    Geometry on frozen or switched-off layers is skipped, unless `layer` matches nothing else.
    """
    if layer is not None:
        names = dict.fromkeys(item.layer for item in items)
        wanted = {name for name in names if name.lower() == layer.lower()}
        wanted = wanted or {name for name in names if fnmatchcase(name.lower(), layer.lower())}
        wanted = wanted or {choose_layer(names, layer, path)}
        items = [item for item in items if item.layer in wanted]
    table = {decode_dxf_unicode(entry.dxf.name).lower(): entry for entry in document.layers}
    frozen = {name for name, entry in table.items() if entry.is_frozen()}
    hidden = frozen | {name for name, entry in table.items() if entry.is_off()}
    # Freezing the layer of a block reference hides the whole block, but switching it off does not.
    visible = [
        item
        for item in items
        if item.layer.lower() not in hidden and frozen.isdisjoint(map(str.lower, item.references))
    ]
    if layer is not None and not visible:
        return items
    if count := len(items) - len(visible):
        warn(f"{count:,} entities on frozen or switched-off layers are skipped; to read one, give it as `layer`", path)
    return visible


def _unit_code(document: Drawing, items: list[Item], path: Path, warn: Warn) -> int:
    """Returns the code of the drawing's unit, which is that of metres if the unit is unknown.

    Templates declare inches or millimetres even when the surveyor draws in metres, so those two are believed only if
    the heights cannot be metres. Map coordinates confirm that a drawing is in metres; any other drawing gets a warning.
    """
    code: int = document.header.get("$INSUNITS", _UNITLESS)
    if code not in (_INCHES, _MILLIMETRES):
        return code or _METRES
    starts = np.abs([array[0] for item in items for array in item.geometry.arrays]).reshape(-1, 3)
    heights = starts[starts[:, 2] > 0, 2]
    if len(heights) and np.median(heights) > _MAX_HEIGHT:
        return code
    if len(starts) and starts[:, :2].max(axis=1).min() < _MIN_MAP_COORDINATE:
        name, factor = ("inches", 0.0254) if code == _INCHES else ("millimetres", 0.001)
        warn(
            f"the header says {name}, as templates often do by mistake, and the drawing is read as metres; "
            f"if it is in {name}, add the pass `transform` with `scale: {factor}`",
            path,
        )
    return _METRES


def _in_metres(items: list[Item], code: int, path: Path) -> list[Item]:
    """Scales DXF geometry to metres from the `$INSUNITS` unit `code`.

    It is for the units that scenec has no name for, such as inches or yards.
    """
    per_metre = dict(enumerate(METER_FACTOR)).get(code)
    if not per_metre:
        raise InputError(f"the drawing's unit ($INSUNITS {code}) is not supported; save it in metres or feet", path)
    return [
        item._replace(
            geometry=item.geometry._replace(arrays=[array / per_metre for array in item.geometry.arrays]),
            insertion=tuple(value / per_metre for value in item.insertion),
        )
        for item in items
    ]


def _feature(item: Item) -> dict[str, Any]:
    kind, arrays = item.geometry
    coordinates = {"Point": arrays[0][0], "LineString": arrays[0]}.get(kind, arrays)
    block = {"Block": item.block, "Insertion": item.insertion} if item.block else {}
    return {"properties": {"Layer": item.layer, **block}, "geometry": {"type": kind, "coordinates": coordinates}}
