"""Builds skins from lists of joint weights."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from scenec import limits
from scenec.arrays import Floats, Integers, Rows
from scenec.scene import IDENTITY, Node, Scene, Skin
from scenec.spatial.runs import concatenated_ranges


class Influences(NamedTuple):
    """The joints that move each vertex, in the layout of `Mesh.joints` and `Mesh.joint_weights`."""

    joints: Integers
    weights: Rows


def influences_of(vertices: Integers, joints: Integers, weights: Rows, vertex_count: int, rest: int) -> Influences:
    """Converts parallel lists of vertices, joints and weights to a row for each vertex, with the largest weight first.

    Each row is normalised. A vertex that has no weight is bound to the joint whose index is `rest`.
    """
    is_used = (weights > 0) & np.isfinite(weights)
    keys = vertices[is_used].astype(np.int64) * (rest + 1) + joints[is_used]
    order = keys.argsort(kind="stable")
    firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))  # A file may list a joint twice for one vertex.
    sums = np.add.reduceat(weights[is_used][order], firsts)
    rows, columns = np.divmod(keys[order[firsts]], rest + 1)
    counts = np.bincount(rows, minlength=vertex_count)
    width = -(-int(counts.max(initial=1)) // 4) * 4
    limits.GENERATED.check(vertex_count * width // 4)
    table, fractions = np.zeros((vertex_count, width), np.uint16), np.zeros((vertex_count, width), np.float32)
    slots = rows, concatenated_ranges(counts)
    table[slots], fractions[slots] = columns, sums / np.bincount(rows, sums)[rows]
    table[counts == 0, 0], fractions[counts == 0, 0] = rest, 1
    table[fractions == 0] = 0
    largest_first = (-fractions).argsort(axis=1, kind="stable")
    return Influences(np.take_along_axis(table, largest_first, 1), np.take_along_axis(fractions, largest_first, 1))


def skin_of(owner: Node, joints: Sequence[Node], inverse_binds: Floats, influences: Influences, name: str) -> Skin:
    """Builds the skin for the mesh in the node `owner`, and adds any extra joint nodes that it needs to the scene.

    The last of the `inverse_binds` is for the vertices that have no weight, which follow `owner`. A skin cannot list a
    node twice, so a repeated joint is replaced by a new child of that joint.
    """
    listed = [*joints, owner] if influences.joints.max(initial=0) == len(joints) else joints
    distinct: dict[Node, None] = {}
    for joint in listed:
        if joint in distinct or joint is owner:
            child = Node(f"{joint.name} joint", IDENTITY)
            joint.children.append(child)
            distinct[child] = None
        else:
            distinct[joint] = None
    matrices = inverse_binds[: len(distinct)].copy()
    matrices[:, 3] = 0, 0, 0, 1
    return Skin(tuple(distinct), matrices, name)


def with_common_root(scene: Scene) -> Scene:
    """Puts a scene's root nodes under one new root if a skin's joints have no common root, which glTF requires."""
    skins = {node.skin for node in scene.nodes() if node.skin}
    if not skins or len(scene.roots) == 1:
        return scene
    trees = [set(Scene([root]).nodes()) for root in scene.roots]
    if all(any(tree.issuperset(skin.joints) for tree in trees) for skin in skins):
        return scene
    return replace(scene, roots=[Node(children=scene.roots)])
