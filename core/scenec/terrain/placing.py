"""Positions georeferenced terrain in the scene, in true metres with east at +X and north at -Z."""

from collections.abc import Sequence

import numpy as np

from scenec.arrays import Floats
from scenec.errors import InputError
from scenec.geo import crs
from scenec.scene import Extent, HeightField, HeightGrid, Node, Place, Scene, Transform
from scenec.spatial import affine
from scenec.stages import Context
from scenec.units import METRES, UnitName

GROUND_AXES = np.ix_([0, 2, 3], [0, 2, 3])


def terrain_node(
    name: str,
    heights: HeightGrid,
    place: Place | None,
    spacing: tuple[float, float] | None = None,
    extent: Extent | None = None,
) -> Node:
    """Creates a node with one height field, whose spacing is `spacing` or else follows from the georeference.

    If the grid is rotated relative to its map, the node's transform applies that rotation.
    """
    orientation = np.eye(3)
    if place:
        steps = ground_steps(place, (heights.shape[1] - 1) / 2, (heights.shape[0] - 1) / 2)
        across, down = np.linalg.norm(steps, axis=0)
        orientation[:2, :2] = steps / (across, down)
        spacing = spacing or (float(f"{across:.12g}"), float(f"{down:.12g}"))
    field = HeightField(heights, spacing or (1.0, 1.0), place, extent, home=orientation)
    return Node(name, _transform(orientation), content=[field])


def stated_spacing(
    size: tuple[float, float] | None, unit: UnitName | None, step: tuple[int, int], place: Place | None
) -> tuple[float, float] | None:
    """Returns the sample spacing in metres for a cell size that the user gave, or None to use the georeference."""
    if size is None and place:
        return None
    across, down = np.multiply(size or (1, 1), step) * METRES[unit or "m"]
    return float(across), float(down)


def with_stated_system(place: Place, system: str | None, unit: UnitName | None) -> Place:
    """Applies the user's CRS to a georeference, overriding the file's.

    If the user gave only a unit, it applies when the file has no geographic or projected CRS.
    """
    if unit and not crs.is_on_earth(place.crs):
        system = system or crs.plane_in(unit)
    return Place(place.matrix, system or place.crs)


def ground_steps(place: Place, column: float, row: float) -> Floats:
    """Returns the 2 x 2 matrix from steps of one column and one row to metres east and south, at the given sample."""
    x, y, _ = place.matrix @ (column, row, 1)
    return np.diag([1, -1]) @ crs.ground_scale(place.crs, x, y) @ place.matrix[:2, :2]


def is_mirrored(place: Place) -> bool:
    """Returns whether drawing the grid with its first row at the top would mirror the ground."""
    return bool(np.linalg.det(place.matrix) > 0) != crs.is_left_handed(place.crs)


def arrange_terrain(scene: Scene, context: Context) -> None:
    """Moves a job's terrains to their relative positions on the map. Each importer centres its own on the origin."""
    # A grid with its own shading is part of a scene that its author laid out.
    fields = {
        node: item
        for node in scene.roots
        for item in node.content
        if isinstance(item, HeightField) and not item.shading
    }
    if len(fields) < 2:
        return
    for node, field in fields.items():
        if not field.place:
            context.warn(f"{node.name} has no georeference, so it is placed at the origin, among the other terrain")
    georeferenced = [node for node, field in fields.items() if field.place]
    if len(georeferenced) > 1:
        _arrange(georeferenced)


def _arrange(terrains: Sequence[Node]) -> None:
    """Positions terrain nodes in the map coordinates of the first, and centres the whole group on X = Z = 0."""
    fields = [Scene([node]).find(HeightField)[0] for node in terrains]
    first, *places = [field.place for field in fields if field.place]
    ground = terrains[0].matrix[GROUND_AXES] @ fields[0].grid_to_ground @ np.linalg.inv(first.matrix)
    middle = (first.matrix @ np.linalg.inv(fields[0].grid_to_ground))[0, 2]
    for node, field, place in zip(terrains[1:], fields[1:], places, strict=True):
        if None in (place.crs, first.crs) and crs.is_geographic(place.crs or first.crs):
            name = node.name if place.crs is None else terrains[0].name
            raise InputError(f"{name} has no coordinate system, and the other terrain is in degrees; give its `crs`")
        width, depth = field.size
        own = np.array([(-width, -depth), (width, -depth), (-width, depth), (width, depth)]) / 2
        on_map = affine.apply(place.matrix @ np.linalg.inv(field.grid_to_ground), own)
        on_map = crs.convert(on_map, place.crs, first.crs)
        if not np.isfinite(on_map).all():
            raise InputError(
                f"{node.name} cannot be projected onto the map of {terrains[0].name}, so they cannot share a scene"
            )
        if crs.is_geographic(first.crs):
            on_map[:, 0] -= 360 * np.round((on_map[:, 0].mean() - middle) / 360)
        fit = np.linalg.lstsq(np.column_stack([own, np.ones(4)]), affine.apply(ground, on_map))[0]
        node.transform = _transform(np.vstack([fit.T, (0, 0, 1)]))
    bounds = Scene(list(terrains)).bounds()
    assert bounds is not None
    shift = affine.compose(bounds.mean(axis=0) * (-1, 0, -1))
    for node, field in zip(terrains, fields, strict=True):
        node.transform = Transform.from_matrix(shift @ node.matrix)
        field.home = node.matrix[GROUND_AXES]


def _transform(ground: Floats) -> Transform | None:
    if np.allclose(ground, np.eye(3), rtol=0, atol=1e-9):
        return None
    matrix = np.eye(4)
    matrix[GROUND_AXES] = ground
    return Transform.from_matrix(matrix)
