"""From a picture to terrain, by the one route that every picture takes."""

import math
from collections.abc import Callable
from itertools import product
from pathlib import Path

import numpy as np

from scenec.geo.units import METRES, unit_named
from scenec.scene import HeightField, Scene
from scenec.spatial.rotation import Floats
from scenec.stages import Context
from scenec.terrain import isolines
from scenec_plugins.contours.arrays import Singles
from scenec_plugins.contours.check.agreement import agreement, check_doubt
from scenec_plugins.contours.check.proof import proof_sheet
from scenec_plugins.contours.control.picks import holds_depths, load_picks, within_crop
from scenec_plugins.contours.drawing import Drawing, link_lines, trace_picture
from scenec_plugins.contours.frame.neatline import Frame
from scenec_plugins.contours.frame.page import open_map
from scenec_plugins.contours.options import ContourOptions
from scenec_plugins.contours.reading import Reading, read_heights
from scenec_plugins.contours.surface.placing import Area, placed_terrain
from scenec_plugins.contours.surface.plate import MOST_NODES, plate_surface
from scenec_plugins.contours.surface.profile import crossings_of, profile_surface
from scenec_plugins.contours.surface.spots import through_picks

_DEFAULT_SAMPLES = 2_000_000
_SKEW = 0.02  # of the map's size, by which ground may lie beyond the frame


def read_contours(path: Path, options: ContourOptions, context: Context) -> Scene:
    """Also reports how well the terrain agrees with the picture."""
    picks, heading = load_picks(options.picks or [])
    is_depth = bool(picks) and holds_depths(heading, [pick.height for pick in picks])
    picture = open_map(path, options, context)
    picks = within_crop(picks, options.crop, path, context)
    step = options.grid_step or (math.ceil(math.sqrt(math.prod(picture.image.size) / _DEFAULT_SAMPLES)),) * 2

    with context.progress("finding lines, heights and ground", 4) as advance:
        tracing = trace_picture(picture.image, options, lambda share: advance(2 * share))
        drawing = link_lines(tracing, options)
        del tracing  # Its lines would be a second copy.
        reading = read_heights(drawing, picks, options, path, context, advance, is_depth=is_depth)
        check_doubt(reading, drawing, path, context)
        area = Area.within(drawing.frame, drawing.view, step)
        surface = surface_of(reading, drawing, area, options.method, advance)
    rows, columns = area.in_cells(drawing.view)
    context.report(f"{path.name}: {agreement(surface, rows, columns, reading, drawing)}")
    if options.proof:
        with context.create(options.proof.path) as stream:
            proof_sheet(picture.image, drawing, reading).save(stream, "PNG", compress_level=1)

    unit = METRES[options.height_unit or unit_named(heading) or "m"] * (-1 if is_depth else 1)
    levels = reading.levels(surface)
    cut_to_frame(surface, rows, columns, drawing.frame)
    scene = Scene([placed_terrain(surface * np.float32(unit), area, picture, options, context)])
    if options.lines:
        scene.roots[0].content.append(isolines(scene.find(HeightField)[0], levels * unit))
    return scene


def cut_to_frame(surface: Singles, rows: Floats, columns: Floats, frame: Frame) -> None:
    """A frame that leans leaves corners of the grid that are not map. They become holes."""
    margin = _SKEW * max(np.ptp(rows), np.ptp(columns))
    if frame.depths(np.array(list(product(rows[[0, -1]], columns[[0, -1]])))).min() < -margin:
        surface[frame.depths(np.stack(np.meshgrid(rows, columns, indexing="ij"), axis=2)) < -margin] = np.nan


def surface_of(
    reading: Reading,
    drawing: Drawing,
    area: Area,
    method: str,
    advance: Callable[[float], None],
    most_nodes: int = MOST_NODES,
) -> Singles:
    """On the area's samples, in the picks' own numbers."""
    contours = reading.contours
    spots = [own for own in reading.control if own.pick and not own.is_on_line]
    if method == "profile":
        return profile_surface(crossings_of(contours, spots, drawing.view, area), (area.columns.step, area.rows.step))
    rows, columns = area.in_cells(drawing.view)
    surface = plate_surface(contours, spots if drawing.is_clean else [], rows, columns, advance, most_nodes)
    return surface if drawing.is_clean else through_picks(surface, rows, columns, spots, contours)
