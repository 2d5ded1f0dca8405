"""Gives a picture's surface its size, and its place on a map."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scenec.errors import InputError
from scenec.geo.degrees import DOUBT, InDegrees, judge
from scenec.geo.picture import Picture
from scenec.scene import Extent, Node, Place
from scenec.spatial.rotation import Floats
from scenec.stages import Context
from scenec.terrain import is_mirrored, stated_spacing, terrain_node, with_stated_system
from scenec_plugins.contours.arrays import Singles
from scenec_plugins.contours.frame.neatline import Frame
from scenec_plugins.contours.frame.view import View
from scenec_plugins.contours.options import ContourOptions

_SLIVER = 4.1  # cells. So narrow a margin is not worth a change of size.


class Area(NamedTuple):
    """The pixels that become terrain. It starts on a sample."""

    rows: range
    columns: range

    @classmethod
    def within(cls, frame: Frame, view: View, step: tuple[int, int]) -> "Area":
        """The box round the frame, sampled at every `step` (across, down) pixels from the picture's corner."""
        corners = view.to_pixels(frame.corners)
        first, last = corners.min(axis=0), corners.max(axis=0)
        sliver = _SLIVER * view.scale
        first = np.where(first < view.corner + sliver, view.corner, first)
        last = np.where(last > view.corner + view.extent - sliver, view.corner + view.extent, last)
        rows, columns = (
            range(math.ceil(start / apart) * apart, math.floor(end) + 1, apart)
            for start, end, apart in zip(first, last, step[::-1], strict=True)
        )
        if min(len(rows), len(columns)) < 2:
            raise InputError(f"is too small for a `grid_step` of {step[0]} by {step[1]}")
        return cls(rows, columns)

    def in_cells(self, view: View) -> tuple[Floats, Floats]:
        """The rows and columns of its samples."""
        rows, columns = (
            (np.array(axis) - start) / view.scale - 0.5 for axis, start in zip(self, view.corner, strict=True)
        )
        return rows, columns


def placed_terrain(surface: Singles, area: Area, picture: Picture, options: ContourOptions, context: Context) -> Node:
    """`surface` is in metres."""
    if picture.place is None and options.pixel_size is None:
        context.warn("has no scale, so a pixel is taken as 1 m; give `pixel_size`", picture.path)
    step = (area.columns.step, area.rows.step)
    first = (area.columns.start // step[0], area.rows.start // step[1])
    whole = Extent.of(picture.image.size[::-1], *step)
    extent = Extent(*(edge - start for edge, start in zip(whole, first * 2, strict=True)))
    if place := picture.place:
        place = place.sampled(0, 0, *step).sampled(*first)
        place = with_stated_system(place, options.crs, options.ground_unit)
        if is_mirrored(place):
            last = len(surface) - 1
            surface = surface[::-1].copy()
            place = place.sampled(0, last, 1, -1)
            extent = extent._replace(top=last - extent.bottom, bottom=last - extent.top)
        if not (place.crs or options.pixel_size):
            place = guessed(place, surface, picture.path, context)
    spacing = stated_spacing(options.pixel_size, options.ground_unit, step, place)
    return terrain_node(picture.path.stem, surface, place, spacing, extent)


def guessed(place: Place, surface: Singles, path: Path, context: Context) -> Place:
    """With a coordinate system, if its numbers can only be degrees."""
    from scenec.geo import crs

    verdict = judge(place, surface.shape, lambda rows: surface[rows])
    if verdict == InDegrees.DOUBTFUL:
        context.warn(DOUBT, path)
    return Place(place.matrix, crs.to_wkt("EPSG:4326")) if verdict == InDegrees.CERTAIN else place
