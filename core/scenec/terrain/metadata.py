"""Computes the metadata that the viewer needs to show the height and map coordinates of a point on terrain."""

from typing import Any

import numpy as np

from scenec.arrays import Floats
from scenec.geo import crs
from scenec.geo.curved_surface import CurvedSurface
from scenec.geo.ellipsoid import planet_of
from scenec.scene import HeightField, Place
from scenec.spatial import affine

_LATTICE_SIZE = 33  # Interpolating longitude and latitude on this lattice is accurate to 1 m on a map 200 km wide.
_LATTICE_TOLERANCE = 1e-6  # degrees, or about 0.1 m


def terrain_metadata(field: HeightField) -> dict[str, Any]:
    """Returns the JSON data that converts a point in a height field's frame to a height and map coordinates.

    The viewer reads it from its manifest, or from the extras of a glTF node. `web/src/scene/manifest.ts` documents it.

    Args:
        field: The terrain to describe.
    """
    metadata: dict[str, Any] = {"heights": list(field.height_range)}
    if not field.has_scale:
        metadata["hasScale"] = False
    if field.shading and not (field.place or field.surface):
        metadata["isScenery"] = True
    if field.surface:
        return metadata | {"planet": _planet_metadata(field)}
    metadata |= {"center": list(map(float, field.center)), "size": list(map(float, field.size))}
    return metadata | ({"map": _georeference(field, field.place)} if field.place else {})


def _planet_metadata(field: HeightField) -> dict[str, Any]:
    surface = field.surface
    assert isinstance(surface, CurvedSurface)
    return {
        "center": (-surface.origin).tolist(),
        "radii": list(map(float, surface.ellipsoid)),
        "exaggeration": float(surface.exaggeration),
        "rise": float(surface.rise),
    }


def _georeference(field: HeightField, place: Place) -> dict[str, Any]:
    metadata: dict[str, Any] = {}
    if not crs.is_geographic(place.crs):
        metadata["fromGround"] = (place.matrix @ np.linalg.inv(field.grid_to_ground))[:2].tolist()
        name = crs.name_of(place.crs) if place.crs else ""
        # GDAL and PROJ use these names for a CRS that has none.
        metadata["name"] = "" if name.lower() in ("unnamed", "unknown") else name
    if crs.is_on_earth(place.crs):
        rows, columns = (np.linspace(0, count - 1, _LATTICE_SIZE) for count in field.shape)
        samples = np.stack(np.meshgrid(columns, rows), axis=-1).reshape(-1, 2)
        degrees = crs.in_degrees(affine.apply(place.matrix, samples), place.crs).reshape(
            _LATTICE_SIZE, _LATTICE_SIZE, 2
        )
        if np.isfinite(degrees).all():
            degrees[..., 0] = np.unwrap(np.unwrap(degrees[..., 0], period=360), period=360, axis=0)
            metadata["degrees"] = _coarsest(degrees).round(7).tolist()
            metadata["radii"] = list(map(float, planet_of(place.crs)))
    return metadata


def _coarsest(lattice: Floats) -> Floats:
    """Halves a grid of longitudes and latitudes repeatedly, while linear interpolation can restore what is dropped."""
    while len(lattice) > 2 and all(np.abs(np.diff(lattice, 2, axis)).max() / 2 < _LATTICE_TOLERANCE for axis in (0, 1)):
        lattice = lattice[::2, ::2]
    return lattice
