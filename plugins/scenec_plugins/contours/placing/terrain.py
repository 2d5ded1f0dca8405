"""Gives a surface its size and its georeference."""

from pathlib import Path

from scenec.geo import crs
from scenec.geo.degrees import DOUBT, InDegrees, judge
from scenec.scene import Extent, HeightField, Node, Place
from scenec.stages import Context
from scenec.terrain import is_mirrored, stated_spacing, terrain_node, with_stated_system
from scenec_plugins.contours.arrays import Singles
from scenec_plugins.contours.options import ContourOptions
from scenec_plugins.contours.page.opening import Page
from scenec_plugins.contours.placing.control_points import Georeference, rectified
from scenec_plugins.contours.placing.measures import MapScale
from scenec_plugins.contours.surface.area import Area


def has_given_scale(page: Page, options: ContourOptions) -> bool:
    """Tests whether the options or the file give the scale, so that it need not be read from the map."""
    return bool(options.pixel_size or options.control_points or page.picture.place)


def terrain_on_the_map(
    surface: Singles,
    area: Area,
    page: Page,
    options: ContourOptions,
    context: Context,
    control: Georeference | None,
    shown: MapScale | None,
) -> Node:
    """Returns the node for a surface in metres. The options come first, then the file, and then the `shown` scale."""
    picture = page.picture
    step = (area.columns.step, area.rows.step)
    first = (area.columns.start // step[0], area.rows.start // step[1])
    whole = Extent.of(picture.image.size[::-1], *step)
    extent: Extent | None = Extent(*(edge - start for edge, start in zip(whole, first * 2, strict=True)))
    place = Place(control.matrix, control.crs) if control else picture.place or (shown and shown.place)
    if control and not control.is_affine:
        surface, place = rectified(surface, area, control)
        extent = None  # The photograph no longer lies flat on the terrain.
    elif place:
        place = place.sampled(0, 0, *step).sampled(*first)
    if place:
        # Degrees on the axes of a map are in no projected system, whatever `crs` says.
        is_in_degrees = bool(shown) and crs.is_geographic(place.crs) and not crs.is_geographic(options.crs)
        place = place if is_in_degrees else with_stated_system(place, options.crs, options.ground_unit)
        if is_mirrored(place):
            last = len(surface) - 1
            surface = surface[::-1].copy()
            place = place.sampled(0, last, 1, -1)
            extent = extent and extent._replace(top=last - extent.bottom, bottom=last - extent.top)
        if not (place.crs or options.pixel_size):
            place = with_guessed_system(place, surface, picture.path, context)
    if shown and not place:
        spacing = stated_spacing(shown.pixel_size, "m", step, None)
    else:
        spacing = stated_spacing(options.pixel_size, options.ground_unit, step, place)
    node = terrain_node(picture.path.stem, surface, place, spacing, extent)
    if not (shown or has_given_scale(page, options)):
        context.warn("has no scale, so a pixel is taken as 1 m; give `pixel_size`", picture.path)
        (field,) = node.content
        assert isinstance(field, HeightField)
        field.has_scale = False
    return node


def with_guessed_system(place: Place, surface: Singles, path: Path, context: Context) -> Place:
    """Returns the georeference with a geographic coordinate system, if its numbers can only be degrees."""
    verdict = judge(place, surface.shape, lambda rows: surface[rows])
    if verdict == InDegrees.DOUBTFUL:
        context.warn(DOUBT, path)
    return Place(place.matrix, crs.to_wkt("EPSG:4326")) if verdict == InDegrees.CERTAIN else place
