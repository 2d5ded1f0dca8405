"""Writes the contour lines of terrain as a DXF drawing."""

import io
import math
from pathlib import Path

import numpy as np

from scenec.geo import crs
from scenec.geo.features import import_ezdxf
from scenec.scene import Scene
from scenec.stages import Context
from scenec.units import DXF_UNITS, METRES
from scenec_plugins.drawings.collecting import contours_of
from scenec_plugins.drawings.grouping import LinesByHeight, in_map_coordinates, in_scene_coordinates
from scenec_plugins.drawings.options import IsolineOptions


def write_dxf(scene: Scene, path: Path, options: IsolineOptions, context: Context) -> None:
    """Writes contour lines as DXF R2000 polylines, with the map's unit on all three axes.

    If the map's coordinates are in degrees, the scene's coordinates in metres are written instead.
    """
    import_ezdxf()
    import ezdxf

    contours = contours_of(scene, options.interval, path, context)
    place = contours[0][0].field.place
    is_in_degrees = place is not None and crs.is_geographic(place.crs)
    levels, system = (
        (in_scene_coordinates(contours), None) if is_in_degrees else in_map_coordinates(contours, path, context)
    )
    settings = ezdxf.options  # type: ignore[attr-defined]
    was_fixed = settings.write_fixed_meta_data_for_testing
    settings.write_fixed_meta_data_for_testing = True  # Fixed dates and identifiers make the output reproducible.
    try:
        text = _drawing(levels, crs.metres_across(system) or 1)
    finally:
        settings.write_fixed_meta_data_for_testing = was_fixed
    with context.create(path) as stream:
        stream.write(text.encode())


def _drawing(levels: LinesByHeight, metres: float) -> str:
    """Returns the text of a DXF file with the contour lines. `metres` is the length of the drawing's unit."""
    from ezdxf.filemanagement import new

    code = next((code for code, unit in DXF_UNITS.items() if math.isclose(METRES[unit], metres, rel_tol=1e-8)), 0)
    document = new("R2000")
    document.header["$INSUNITS"] = code
    model = document.modelspace()
    for height, runs in levels.items():
        layer = f"CONTOUR_{height / metres:.8g}".replace(".", "_")
        if layer not in document.layers:
            document.layers.add(layer)
        for run in runs:
            line = model.add_lwpolyline([], dxfattribs={"layer": layer, "elevation": height / metres})
            line.closed = np.array_equal(run[0], run[-1])
            line.lwpoints.values = np.pad(run[:-1] if line.closed else run, ((0, 0), (0, 3)))  # no widths or bulges
    points = np.concatenate([run for runs in levels.values() for run in runs])
    low, high = points.min(axis=0), points.max(axis=0)
    document.set_modelspace_vport(float(np.max(high - low)), ((low + high) / 2).tolist())
    # ezdxf would list the classes in the order of a set, which differs from one run to the next.
    for name in sorted(document.entitydb.dxf_types_in_use()):
        document.classes.add_class(name)
    document.write(text := io.StringIO())
    return text.getvalue()
