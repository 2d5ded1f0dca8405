"""Writes a scene's terrain as tiles."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import orjson

from scenec.arrays import Floats
from scenec.errors import OutputError
from scenec.scene import Camera, Light, Node, Scene, Surface
from scenec.scene.geometry import Plane, cell_size, hypsometric_tints
from scenec.scene.operations import daylight, overview_camera
from scenec.spatial import affine
from scenec.stages import Context, encoded, safe_file_name
from scenec.terrain import PlacedTerrain, required_terrain, surface_image
from scenec_plugins.tiles.building import Tile, TileTask, build
from scenec_plugins.tiles.options import TilesOptions
from scenec_plugins.tiles.quadtree import TileKey
from scenec_plugins.tiles.storage import store
from scenec_plugins.tiles.textures import DrapedImage
from scenec_plugins.tiles.trees import TileNode, merge_trees, tile_tree, tileset, vrml_lines

_DEFAULT_ERROR = 1 / 200  # as a fraction of the cell size


def write_tiles(scene: Scene, path: Path, options: TilesOptions, context: Context) -> None:
    """Writes 3D Tiles for a `.json` path, or VRML for a `.wrl` path. The tiles go into a folder beside the file."""
    if path.suffix.lower() not in (".json", ".wrl"):
        raise OutputError("the file name must end in .json for 3D Tiles, or in .wrl for VRML", path)
    is_vrml = path.suffix.lower() == ".wrl"
    folder = f"{safe_file_name(path.name)}_files"
    scene = scene.copy()
    terrains = required_terrain(scene, path)
    surfaces = [_surface(terrain, on_a_planet=not is_vrml) for terrain in terrains]
    if len({type(surface) for surface, _ in surfaces}) > 1:
        raise OutputError("one tileset cannot mix terrain on a planet with terrain that is not on one", path)
    roots = [TileKey.root(number, surface.shape) for number, (surface, _) in enumerate(surfaces)]
    count = sum(1 for root in roots for _ in root.walk())
    tasks = _tasks(terrains, surfaces, options.max_error, path, context)
    tiles: dict[TileKey, Tile] = {}
    with context.progress("tiles", count) as advance:
        for tile, files in context.in_parallel(build, tasks, count):
            tiles[tile.key] = tile
            _write_files(files, (path.parent / folder / tile.key.name).parent, context)
            advance(1)
    trees = [tree for root in roots if (tree := tile_tree(root, tiles))]
    if not trees:
        raise OutputError("the output would be empty, because no three adjacent cells all have a height", path)
    top = merge_trees(trees)
    if is_vrml:
        context.warn_of_left_out({"motion of the terrain": _remove_terrain(terrains, scene)}, path)
        files = encoded(_add_default_view(scene, top), path.name, context)
        files[path.name] += "".join(f"{line}\n" for line in vrml_lines(top, folder)).encode()
    else:
        files = {path.name: orjson.dumps(tileset(top, folder), option=orjson.OPT_APPEND_NEWLINE)}
    _write_files(files, path.parent, context)


def _surface(terrain: PlacedTerrain, *, on_a_planet: bool) -> tuple[Surface, Floats]:
    """Returns the plane or the planet's surface that a terrain lies on, and its 4 x 4 matrix to scene coordinates.

    If `on_a_planet` is set, georeferenced terrain is put on its planet.
    """
    if terrain.field.surface:
        return terrain.field.surface, terrain.world
    if on_a_planet and terrain.is_on_earth:
        surface = terrain.on_a_planet()
        return surface, affine.compose(surface.origin)
    return Plane.of(terrain.field, terrain.world), np.eye(4)


def _tasks(
    terrains: list[PlacedTerrain],
    surfaces: list[tuple[Surface, Floats]],
    max_error: float | None,
    output: Path,
    context: Context,
) -> Iterator[TileTask]:
    fields = [terrain.field for terrain in terrains]
    stored = [store(field.grid, surface, output, context) for field, (surface, _) in zip(fields, surfaces, strict=True)]
    default_colors = hypsometric_tints(min(each.low for each in stored), max(each.high for each in stored))
    suffix = ".wrl" if output.suffix.lower() == ".wrl" else ".glb"
    for number, (field, (surface, world)) in enumerate(zip(fields, surfaces, strict=True)):
        image = surface_image(field)
        if field.material.color_map and not image:
            context.warn_of_left_out({"texture that is not aligned with its grid": 1}, output)
        draped = image and DrapedImage(*image, surface)
        error = max_error or field.max_error or _DEFAULT_ERROR * cell_size(surface)
        for key in TileKey.root(number, surface.shape).walk():
            appearance = draped.crop(key) if draped else field.colors or default_colors
            yield TileTask(key, surface, world, stored[number].grid, error, appearance, suffix)


def _write_files(files: dict[str, bytes], folder: Path, context: Context) -> None:
    for name, data in files.items():
        with context.create(folder / name) as stream:
            stream.write(data)


def _remove_terrain(terrains: list[PlacedTerrain], scene: Scene) -> int:
    """Removes the terrain from the scene, with the animation channels that move it, because tiles are static.

    Returns the number of channels that were removed.
    """
    fields = {terrain.field for terrain in terrains}
    ancestors = set[Node]()
    for node in scene.bottom_up():
        if not (fields.isdisjoint(node.content) and ancestors.isdisjoint(node.children)):
            ancestors.add(node)
        node.content = [item for item in node.content if item not in fields]
    count = sum(channel.node in ancestors for clip in scene.clips for channel in clip.channels)
    for clip in scene.clips:
        clip.channels = [channel for channel in clip.channels if channel.node not in ancestors]
    scene.clips = [clip for clip in scene.clips if clip.channels]
    return count


def _add_default_view(scene: Scene, top: TileNode) -> Scene:
    if not scene.find(Camera):
        if not scene.find(Light):
            scene.roots += daylight()
        reach = np.abs(top.box[1:]).sum(axis=0)
        scene.roots.append(overview_camera(top.box[0] + np.outer((-1, 1), reach)))
    return scene
