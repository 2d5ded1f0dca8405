"""What the page needs to tell the height and the map position of a point on terrain."""

from typing import Any

import numpy as np

from scenec.scene import HeightField, Place, Surface
from scenec.spatial import affine

_SAMPLED = 200  # on a side
_KNOTS = 33  # on a side. Between them, degrees are right to a metre on a map 200 km wide.


def terrain_facts(field: HeightField) -> dict[str, Any]:
    """In the field's own frame. `web/src/scene/manifest.ts` describes each."""
    facts: dict[str, Any] = {"heights": field.height_range}
    if field.surface:
        return facts | {"planet": _planet(field), "corners": _corners(field, field.surface)}
    facts |= {"center": field.center, "size": field.size}
    return facts | ({"map": _map(field, field.place)} if field.place else {})


def usual_slope(field: HeightField) -> float:
    """The root mean square of rise over run, at some of its samples."""
    step = 1 + max(field.shape) // _SAMPLED
    here, east, south = (
        field.grid[down : field.shape[0] - 1 + down : step, across : field.shape[1] - 1 + across : step]
        for down, across in ((0, 0), (0, 1), (1, 0))
    )
    slopes = np.hypot((east - here) / field.spacing[0], (south - here) / field.spacing[1], dtype=float)
    slopes = slopes[slopes > 0]  # A sea says nothing of its coast.
    return float(np.sqrt(np.mean(slopes**2))) if len(slopes) else 1.0


def _planet(field: HeightField) -> dict[str, Any]:
    from scenec.geo.curved_surface import CurvedSurface

    surface = field.surface
    assert isinstance(surface, CurvedSurface)
    return {
        "center": (-surface.origin).tolist(),
        "radii": surface.ellipsoid,
        "exaggeration": surface.exaggeration,
        "rise": surface.rise,
    }


def _corners(field: HeightField, surface: Surface) -> list[list[float]]:
    rows, columns = (np.linspace(0, count - 1, _SAMPLED).round().astype(int) for count in field.shape)
    lattice = np.meshgrid(rows, columns, indexing="ij")
    points = np.reshape([surface.points(lattice[0], lattice[1], height) for height in field.height_range], (-1, 3))
    return [points.min(axis=0).tolist(), points.max(axis=0).tolist()]


def _map(field: HeightField, place: Place) -> dict[str, Any]:
    from scenec.geo import crs

    facts: dict[str, Any] = {}
    if not crs.is_geographic(place.crs):
        facts["fromGround"] = (place.matrix @ np.linalg.inv(field.grid_to_ground))[:2].tolist()
        name = crs.name_of(place.crs) if place.crs else ""
        facts["name"] = "" if name.lower() in ("unnamed", "unknown") else name  # GDAL's and PROJ's words for none
    if crs.is_on_earth(place.crs):
        rows, columns = (np.linspace(0, count - 1, _KNOTS) for count in field.shape)
        samples = np.stack(np.meshgrid(columns, rows), axis=-1).reshape(-1, 2)
        degrees = crs.in_degrees(affine.apply(place.matrix, samples), place.crs).reshape(_KNOTS, _KNOTS, 2)
        if np.isfinite(degrees).all():
            degrees[..., 0] = np.unwrap(np.unwrap(degrees[..., 0], period=360), period=360, axis=0)
            facts["degrees"] = degrees.round(7).tolist()
    return facts
