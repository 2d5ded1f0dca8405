"""Groups the meshes of a model for 3D printing by the tile (piece) that they belong to."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from scenec.arrays import Floats
from scenec.scene import Mesh, Node

_PIECE = re.compile(r"piece (\d+-\d+)")


def pieces_of(shapes: Sequence[tuple[Node, Mesh]]) -> dict[str, list[tuple[Node, Mesh]]]:
    """Groups the meshes of a model that was cut into tiles for 3D printing, by each tile's `ROW-COLUMN`.

    The result is empty if the scene has no tiles. Any other mesh, such as a building on the terrain, goes with the
    piece that is nearest to its centre.
    """
    pieces = defaultdict(list)
    others = []
    for node, mesh in shapes:
        if piece := _PIECE.fullmatch(node.name):
            pieces[piece[1]].append((node, mesh))
        else:
            others.append((node, mesh))
    if pieces and others:
        groups = list(pieces.values())
        lows, highs = np.stack([bounds_of([mesh for _, mesh in group]) for group in groups], axis=1)
        for node, mesh in others:
            center = bounds_of([mesh]).mean(axis=0)
            groups[np.linalg.norm(center - center.clip(lows, highs), axis=1).argmin()].append((node, mesh))
    return pieces


def bounds_of(meshes: Sequence[Mesh]) -> Floats:
    """Returns the lowest and the highest corner of the meshes' bounding box, in the precision of their vertices."""
    low = np.min([mesh.points.min(axis=0) for mesh in meshes], axis=0)
    high = np.max([mesh.points.max(axis=0) for mesh in meshes], axis=0)
    return np.array([low, high])
