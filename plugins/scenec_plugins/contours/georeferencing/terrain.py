"""Converts an interpolated surface to a terrain node with a scale and a georeference."""

from scenec.contouring import with_guessed_system
from scenec.contouring.arrays import Singles
from scenec.geo import crs
from scenec.scene import Extent, HeightField, Node, Place
from scenec.stages import Context
from scenec.terrain import is_mirrored, stated_spacing, terrain_node, with_stated_system
from scenec_plugins.contours.georeferencing.control_points import ControlPointFit, rectified
from scenec_plugins.contours.georeferencing.map_scale import MapScale
from scenec_plugins.contours.options import ContourOptions
from scenec_plugins.contours.page.loading import Page
from scenec_plugins.contours.surface.sample_grid import SampleGrid


def has_given_scale(page: Page, options: ContourOptions) -> bool:
    """Tests whether the options or the file's georeference give the scale, so that it need not be read from the map."""
    return bool(options.pixel_size or options.control_points or page.picture.place)


def georeferenced_terrain(
    surface: Singles,
    area: SampleGrid,
    page: Page,
    options: ContourOptions,
    context: Context,
    control_fit: ControlPointFit | None,
    map_scale: MapScale | None,
) -> Node:
    """Returns a scene node with a scaled and georeferenced height field, for a grid of heights in metres.

    The scale comes from the options, or else from the file's georeference, or else from `map_scale`.
    """
    picture = page.picture
    step = (area.columns.step, area.rows.step)
    first = (area.columns.start // step[0], area.rows.start // step[1])
    whole = Extent.of(picture.image.size[::-1], *step)
    extent: Extent | None = Extent(*(edge - start for edge, start in zip(whole, first * 2, strict=True)))
    place = (
        Place(control_fit.matrix, control_fit.crs) if control_fit else picture.place or (map_scale and map_scale.place)
    )
    if control_fit and not control_fit.is_affine:
        surface, place = rectified(surface, area, control_fit)
        extent = None  # The photograph can no longer be draped on the terrain with an affine mapping.
    elif place:
        place = place.sampled(0, 0, *step).sampled(*first)
    if place:
        # Axes that are labelled in degrees are not in a projected system, even if `crs` names one.
        is_in_degrees = bool(map_scale) and crs.is_geographic(place.crs) and not crs.is_geographic(options.crs)
        place = place if is_in_degrees else with_stated_system(place, options.crs, options.ground_unit)
        if is_mirrored(place):
            last = len(surface) - 1
            surface = surface[::-1].copy()
            place = place.sampled(0, last, 1, -1)
            extent = extent and extent._replace(top=last - extent.bottom, bottom=last - extent.top)
        if not (place.crs or options.pixel_size):
            place = with_guessed_system(place, surface, picture.path, context)
    if map_scale and not place:
        spacing = stated_spacing(map_scale.pixel_size, "m", step, None)
    else:
        spacing = stated_spacing(options.pixel_size, options.ground_unit, step, place)
    node = terrain_node(picture.path.stem, surface, place, spacing, extent)
    if not (map_scale or has_given_scale(page, options)):
        context.warn("the map has no scale, so a pixel is assumed to be 1 m; give `pixel_size`", picture.path)
        (field,) = node.content
        assert isinstance(field, HeightField)
        field.has_scale = False
    return node
