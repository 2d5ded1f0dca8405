"""Writes a scene's terrain as tiles."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import orjson

from scenec.errors import OutputError
from scenec.geo.lattice import cell_size
from scenec.scene import Camera, Light, Node, Scene, Shape, daylight, natural_colors, overview
from scenec.stages import Context, encoded, plain_name
from scenec_plugins.tiles.building import Order, Tile, build
from scenec_plugins.tiles.grounds import Ground, grounds_in, store
from scenec_plugins.tiles.pictures import Draped
from scenec_plugins.tiles.quadtree import Key
from scenec_plugins.tiles.trees import Branch, branch_of, tileset, together, vrml_lines

_USUAL_ERROR = 1 / 200  # of a cell


def write_tiles(scene: Scene, path: Path, max_error: float | None, context: Context) -> None:
    if path.suffix.lower() not in (".json", ".wrl"):
        raise OutputError("must end in .json for 3D Tiles, or in .wrl for VRML", path)
    is_vrml, folder, scene = path.suffix.lower() == ".wrl", f"{plain_name(path.name)}_files", scene.copy()
    if not (grounds := list(grounds_in(scene, on_a_planet=not is_vrml))):
        raise OutputError("holds only terrain, and the scene has none", path)
    if len({type(ground.lattice) for ground in grounds}) > 1:
        raise OutputError("cannot hold terrain on a planet beside terrain that has no place on one", path)
    roots = [Key.root(number, ground.lattice.shape) for number, ground in enumerate(grounds)]
    tiles: dict[Key, Tile] = {}
    orders = _orders(grounds, roots, max_error, ".wrl" if is_vrml else ".glb", path, context)
    with context.progress("tiles", count := sum(1 for root in roots for _ in root.with_all_below())) as advance:
        for tile, files in context.in_parallel(build, orders, count):
            tiles[tile.key] = tile
            _write_files(files, (path.parent / folder / tile.key.name).parent, context)
            advance(1)
    if not (branches := [branch for root in roots if (branch := branch_of(root, tiles))]):
        raise OutputError("would be empty: no three neighbouring cells all have a height", path)
    left_out = _without_terrain(scene, grounds)
    if is_vrml:
        files = encoded(_with_a_view(scene, together(branches)), path.name, context)
        files[path.name] += "".join(f"{line}\n" for line in vrml_lines(together(branches), folder)).encode()
    else:
        files = {path.name: orjson.dumps(tileset(together(branches), folder), option=orjson.OPT_APPEND_NEWLINE)}
        left_out += {"other shape": len({i for n in scene.nodes() for i in n.content if isinstance(i, Shape)})}
        left_out += {"animation": len(scene.clips)}
    _write_files(files, path.parent, context)
    context.warn_of_left_out(left_out, path)


def _orders(
    grounds: list[Ground], roots: list[Key], max_error: float | None, suffix: str, output: Path, context: Context
) -> Iterator[Order]:
    stored, lows, highs = zip(*(store(ground, output, context) for ground in grounds), strict=True)
    for ground, root, heights in zip(grounds, roots, stored, strict=True):
        field, colors = ground.field, ground.field.colors or natural_colors(min(lows), max(highs))
        draped = field.material.texture and Draped(ground, field.material.texture)
        error = max_error or field.max_error or _USUAL_ERROR * cell_size(ground.lattice)
        for key in root.with_all_below():
            yield Order(
                key, ground.lattice, ground.world, heights, error, draped.part(key) if draped else colors, suffix
            )


def _write_files(files: dict[str, bytes], folder: Path, context: Context) -> None:
    for name, data in files.items():
        with context.create(folder / name) as stream:
            stream.write(data)


def _without_terrain(scene: Scene, grounds: list[Ground]) -> Counter[str]:
    """Takes it out, and with it whatever moves it: tiles stand still."""
    items, above = {ground.item for ground in grounds}, set[Node]()
    for node in scene.bottom_up():
        if not (items.isdisjoint(node.content) and above.isdisjoint(node.children)):
            above.add(node)
        node.content = [item for item in node.content if item not in items]
    count = sum(channel.node in above for clip in scene.clips for channel in clip.channels)
    for clip in scene.clips:
        clip.channels = [channel for channel in clip.channels if channel.node not in above]
    scene.clips = [clip for clip in scene.clips if clip.channels]
    return Counter({"motion of the terrain": count})


def _with_a_view(scene: Scene, root: Branch) -> Scene:
    if not scene.find(Camera):
        reach = np.abs(root.box[1:]).sum(axis=0)
        scene.roots += [*daylight() * (not scene.find(Light)), overview(root.box[0] + np.outer((-1, 1), reach))]
    return scene
