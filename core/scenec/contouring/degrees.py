"""Recognises an interpolated surface whose georeference is in degrees but names no coordinate system."""

from pathlib import Path

from scenec.contouring.arrays import Singles
from scenec.geo import crs
from scenec.geo.degrees import MAYBE_DEGREES_WARNING, InDegrees, estimate_in_degrees
from scenec.scene import Place
from scenec.stages import Context


def with_guessed_system(place: Place, surface: Singles, path: Path, context: Context) -> Place:
    """Returns the georeference with its CRS set to WGS 84, if its coordinates can only be longitude and latitude.

    Otherwise it returns the georeference unchanged, with a warning if the coordinates may be degrees.
    """
    verdict = estimate_in_degrees(place, surface.shape, lambda rows: surface[rows])
    if verdict == InDegrees.DOUBTFUL:
        context.warn(MAYBE_DEGREES_WARNING, path)
    return Place(place.matrix, crs.to_wkt("EPSG:4326")) if verdict == InDegrees.CERTAIN else place
