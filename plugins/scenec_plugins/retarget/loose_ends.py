"""Rigs that are moved by IK often hang their feet or hands from the root, where a turning limb leaves them behind."""

from collections.abc import Mapping

import numpy as np

from scenec.scene import Channel, Motion, Scene, Transform
from scenec.spatial import rotation
from scenec_plugins.retarget.matching import find_roles, loose_ends
from scenec_plugins.retarget.tree import Tree


def attach_loose_ends(scene: Scene, given: Mapping[str, int]) -> None:
    """Hangs each from its shin or forearm. It keeps its place, at rest and in each clip."""
    rest = Motion.of(scene)
    ends = loose_ends(rest, find_roles(rest, Tree(rest.parents), given))
    if not ends:
        return
    for clip in scene.clips:
        motion = Motion.of(scene, clip)
        keys = {(c.node, c.property): c for row, parent in ends.items() for c in _keys_under(motion, row, parent)}
        clip.channels = [*(c for c in clip.channels if (c.node, c.property) not in keys), *keys.values()]
    worlds = dict(scene.walk())
    for row, parent in ends.items():
        node = rest.nodes[row]
        rest.nodes[rest.parents[row]].children.remove(node)
        rest.nodes[parent].children.append(node)
        node.transform = Transform.from_matrix(np.linalg.solve(worlds[rest.nodes[parent]], worlds[node]))


def _keys_under(motion: Motion, row: int, parent: int) -> list[Channel]:
    places, turns = motion.world
    back = rotation.invert(turns[parent])
    scale = motion.scales[parent] * np.cbrt(np.linalg.det(motion.nodes[parent].matrix))
    offsets = rotation.rotate(back, places[row] - places[parent]) / scale
    return [
        Channel(motion.nodes[row], "translation", motion.times, offsets),
        Channel(motion.nodes[row], "rotation", motion.times, rotation.multiply(back, turns[row])),
    ]
