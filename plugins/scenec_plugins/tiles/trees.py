"""Assembles built tiles into a tree, and writes the tree as 3D Tiles or VRML."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from scenec.arrays import Floats
from scenec_plugins.tiles.building import Tile
from scenec_plugins.tiles.quadtree import TileKey

# Viewers refine only by geometric error. On flat ground that would leave the texture blurred, so blur counts as error.
_BLUR = 2  # times a tile's sample spacing
_VRML_RANGE = 60  # times the error, which is 16 pixels in a window 800 pixels high, as in Cesium
_Z_UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])


class TileNode(NamedTuple):
    """A node of the tile tree, with its bounding box, geometric error, content and children."""

    box: Floats
    error: float
    content: Tile | None
    children: list["TileNode"]

    @property
    def radius(self) -> float:
        """Returns the distance from the centre of the bounding box to a corner."""
        return float(np.linalg.norm(self.box[1:]))


def tile_tree(key: TileKey, tiles: Mapping[TileKey, Tile]) -> TileNode | None:
    """Returns the tree whose root is the given tile, or None if it has no content."""
    tile = tiles[key]
    children = [node for child in key.children if (node := tile_tree(child, tiles))]
    if tile.box is None or not (children or tile.has_content):
        return None
    error = max([tile.error, *(max(child.error, _BLUR * tile.spacing) for child in children)])
    return TileNode(tile.box, error, tile if tile.has_content else None, children)


def merge_trees(nodes: list[TileNode]) -> TileNode:
    """Merges the tile trees of several height fields under one root tile."""
    if len(nodes) == 1:
        return nodes[0]
    signs = np.array([(1, *signs) for signs in product((-1, 1), repeat=3)])
    corners = np.concatenate([signs @ node.box for node in nodes])
    box = np.vstack([(corners.min(axis=0) + corners.max(axis=0)) / 2, np.diag(np.ptp(corners, axis=0) / 2)])
    return TileNode(box, max(2 * float(np.linalg.norm(box[1:])), *(node.error for node in nodes)), None, nodes)


def tileset(root: TileNode, folder: str) -> dict[str, Any]:
    """Returns the 3D Tiles tileset JSON for a tree whose tile files are in `folder`."""

    def entry(node: TileNode) -> dict[str, Any]:
        fields = {"boundingVolume": {"box": (node.box @ _Z_UP).ravel().tolist()}, "geometricError": node.error}
        if tile := node.content:
            fields |= {"content": {"uri": f"{folder}/{tile.key.name}.glb"}, "extras": {"measuredError": tile.error}}
        return fields | ({"children": list(map(entry, node.children))} if node.children else {})

    return {
        "asset": {"version": "1.1", "generator": "scenec"},
        "geometricError": max(2 * root.radius, root.error),
        "root": entry(root) | {"refine": "REPLACE"},
    }


def vrml_lines(node: TileNode, folder: str, indent: str = "") -> Iterator[str]:
    """Yields the lines of VRML LOD and Inline nodes for a tree whose tile files are in `folder`."""
    centre, size = ("{:.3f} {:.3f} {:.3f}".format(*row) for row in (node.box[0], 2 * np.abs(node.box[1:]).sum(axis=0)))
    content = "Group { }"
    if node.content:
        content = f'Inline {{ url "{folder}/{node.content.key.name}.wrl" bboxCenter {centre} bboxSize {size} }}'
    if not node.children:
        yield indent + content
        return
    yield f"{indent}LOD {{ center {centre} range [ {node.radius + _VRML_RANGE * node.error:.6g} ] level ["
    yield f"{indent}  Group {{ children ["
    for child in node.children:
        yield from vrml_lines(child, folder, indent + "    ")
    yield from (f"{indent}  ] }}", f"{indent}  {content}", f"{indent}] }}")
