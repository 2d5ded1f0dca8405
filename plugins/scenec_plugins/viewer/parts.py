"""Cuts a scene into parts that move as one. viser can place a model, and cannot reach into it."""

from collections.abc import Set
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from scenec.scene import IDENTITY, Channel, Clip, Content, Node, Scene
from scenec.spatial import affine
from scenec.spatial.rotation import Floats


class Placed(NamedTuple):
    node: Node
    item: Content
    matrix: Floats
    """Within its part."""


@dataclass(eq=False)
class Part:
    node: Node | None = None
    """The moving node at its top. None for all that stands still."""
    parent: "Part | None" = None
    offset: Floats = field(default_factory=lambda: np.eye(4))
    """From the frame that its node stands in to its parent part."""
    items: list[Placed] = field(default_factory=list)


def parts_of(scene: Scene, moving: Set[Node]) -> list[Part]:
    """Each after its parent."""
    parts = [Part()]
    stack = [(root, parts[0], np.eye(4)) for root in reversed(scene.roots)]
    while stack:
        node, part, matrix = stack.pop()
        if node in moving:
            parts.append(part := Part(node, part, matrix))
        matrix = np.eye(4) if node in moving else matrix @ node.matrix if node.transform else matrix
        part.items += [Placed(node, item, matrix) for item in node.content]
        stack += [(child, part, matrix) for child in reversed(node.shown)]
    return parts


def poses(parts: list[Part], clip: Clip, time: float) -> dict[Part, Floats]:
    """Each part's 4 x 4 matrix in the world."""
    keyed: dict[Node, list[Channel]] = {}
    for channel in (channel for channel in clip.channels if channel.property != "weights"):
        keyed.setdefault(channel.node, []).append(channel)
    worlds = {parts[0]: np.eye(4)}
    for part in parts[1:]:
        assert part.node
        assert part.parent
        now = {str(channel.property): channel.at(np.array([time]))[0] for channel in keyed.get(part.node, ())}
        worlds[part] = (
            worlds[part.parent] @ part.offset @ affine.compose(**(part.node.transform or IDENTITY)._asdict() | now)
        )
    return worlds
