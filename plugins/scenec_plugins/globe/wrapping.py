"""Wraps each height field of a scene onto a planet."""

from dataclasses import replace

import numpy as np

from scenec.errors import InputError, UsageError
from scenec.geo.curved_surface import CurvedSurface
from scenec.geo.ellipsoid import WGS_84, Ellipsoid
from scenec.geo.map_image import read_map_image
from scenec.scene import ADDED_BY_DEFAULT, Camera, HeightField, Node, Scene, Transform
from scenec.scene.geometry import height_range, hypsometric_tints
from scenec.scene.operations import daylight, overview_camera
from scenec.spatial import rotation
from scenec.stages import Context
from scenec.terrain import placed_terrain
from scenec_plugins.globe.clips import PATCH_VIEW
from scenec_plugins.globe.options import GlobeOptions
from scenec_plugins.globe.orientation import facing_down
from scenec_plugins.globe.textures import apply_texture

_NAMED_ELLIPSOIDS = {
    "wgs84": WGS_84,
    "zhang": Ellipsoid(6378140, 6356755),
    "sphere": Ellipsoid(6371008.8, 6371008.8),
    "mars": Ellipsoid(3396190, 3376200),
    "moon": Ellipsoid(1737400, 1737400),
}
# Terrain whose half-width is below this fraction of the planet's radius gets a camera like flat terrain's.
_MAX_PATCH_RADIUS = 0.3


def wrap(scene: Scene, options: GlobeOptions, context: Context) -> Scene:
    """Moves each height field to its georeferenced position on the planet, at the heights that it has in the scene."""
    terrains = list(placed_terrain(scene))
    if not terrains:
        raise InputError("`globe` found no terrain in the scene")
    map_image = options.texture and read_map_image(options.texture, context, with_holes=True)
    colors = hypsometric_tints(*height_range(terrain.field for terrain in terrains)) if len(terrains) > 1 else None
    planet = Node("globe")
    globes = []
    for terrain in terrains:
        surface = terrain.on_a_planet(_ellipsoid(options), options.exaggeration)
        field = replace(terrain.field, surface=surface, place=surface.place, home=None)
        if colors and not field.colors:
            field.colors = colors
            field.native = field.native or ADDED_BY_DEFAULT
        field.material = replace(field.material, double_sided=not all(surface.poles))
        if map_image:
            apply_texture(map_image, field, surface, options.max_size, context)
        globes.append((field, surface))
        planet.children.append(Node(terrain.node.name, Transform(tuple(surface.origin.tolist())), content=[field]))
        terrain.node.content = [item for item in terrain.node.content if item is not terrain.field]
    if map_image and not any(field.material.color_map for field, _ in globes):
        raise InputError("the image does not overlap the terrain; check the coordinate system of each", map_image.path)
    others = [root for root in scene.roots if any(node.content or node.native for node in Scene([root]).nodes())]
    if others:
        context.warn("`globe` moves only terrain; other objects stay where they are, near the planet's centre")
    scene.roots = [planet, *others]
    kept = set(scene.nodes())
    if any(channel.node not in kept for clip in scene.clips for channel in clip.channels):
        raise UsageError("the terrain is already animated; put `spin` after `globe`")
    if not scene.find(Camera):
        scene.roots.append(_default_view(globes[0][0], [surface for _, surface in globes]))
    return scene


def _ellipsoid(options: GlobeOptions) -> Ellipsoid | None:
    given = options.ellipsoid
    if isinstance(given, str):
        return _NAMED_ELLIPSOIDS[given]
    if isinstance(given, tuple):
        return Ellipsoid(*given)
    return Ellipsoid(given, given) if given else None


def _default_view(field: HeightField, surfaces: list[CurvedSurface]) -> Node:
    """Creates the default camera for a globe, and adds lights if the terrain covers only a small part of the planet.

    A whole planet gets no lights, because they would leave one side dark and viewers supply a headlight.
    """
    first = surfaces[0]
    row, column = (np.array(count // 2) for count in first.shape)
    longitude, latitude = (10, 20) if first.wraps and all(first.poles) else first.degrees(row, column)
    radius = first.ellipsoid.equatorial
    orientation = facing_down(longitude, latitude)
    centre_heights = field.grid[max(row - 64, 0) : row + 64, max(column - 64, 0) : column + 64]
    level = float(np.nan_to_num(np.fmax.reduce(centre_heights, axis=None)))
    points = np.concatenate([_sample_positions(surface, level) for surface in surfaces]) - first.origin
    if not np.linalg.norm(points, axis=1).max() < _MAX_PATCH_RADIUS * radius:
        position = first.ellipsoid.points(longitude, latitude, 2 * radius)
        camera = Camera(near=radius / 500, far=radius * 50, native=ADDED_BY_DEFAULT)
        return Node("overview", Transform(tuple(position.tolist()), tuple(orientation.tolist())), content=[camera])
    upright = rotation.multiply(orientation, rotation.from_turns([np.pi / 2], "x"))
    local = rotation.rotate(rotation.invert(upright), points)
    children = [*daylight(), overview_camera(np.array([local.min(axis=0), local.max(axis=0)]))]
    return Node(PATCH_VIEW, Transform(tuple(first.origin.tolist()), tuple(upright.tolist())), children)


def _sample_positions(surface: CurvedSurface, height: float) -> np.ndarray:
    """Returns a 5 x 5 sample of positions across the surface at the given height, relative to the planet's centre."""
    rows, columns = np.ix_(*(np.linspace(0, count - 1, 5).astype(int) for count in surface.shape))
    return np.asarray(surface.points(rows, columns, height).reshape(-1, 3) + surface.origin)
