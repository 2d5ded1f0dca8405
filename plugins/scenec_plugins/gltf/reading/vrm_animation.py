"""Reads the extension of a `.vrma` file, which says which nodes are humanoid bones and which store expressions."""

from collections.abc import Callable

import numpy as np

from scenec.scene import Face, Node, Scene
from scenec.scene.operations import keyframe_times, linearised, sample_channel
from scenec_plugins.gltf.native import Json
from scenec_plugins.gltf.reading.gltf_file import GltfFile


def read_vrm_animation(extension: Json, node_of: Callable[[int], Node], scene: Scene, file: GltfFile) -> None:
    """Marks a scene's humanoid bones, and replaces the nodes that store expressions by each clip's `face`.

    The format stores an expression's weight as the X translation of a node.
    """
    for bone, entry in extension.get("humanoid", {}).get("humanBones", {}).items():
        node = node_of(entry["node"])
        node.human_bone = bone
        node.is_bone = True
    groups = extension.get("expressions", {})
    nodes = {
        name: node_of(entry["node"]) for kind in ("custom", "preset") for name, entry in groups.get(kind, {}).items()
    }
    holders = {node for node in nodes.values() if not (node.is_bone or node.children or node.content)}
    for clip in scene.clips:
        translations = {c.node: c for c in clip.channels if c.property == "translation"}
        if curves := {name: linearised(translations[node]) for name, node in nodes.items() if node in translations}:
            times = keyframe_times(list(curves.values()))
            weights = np.column_stack([sample_channel(curve, times)[:, 0] for curve in curves.values()])
            clip.face = Face(tuple(curves), times, weights.astype(float).clip(0, 1))
        clip.channels = [channel for channel in clip.channels if channel.node not in holders]
    for siblings in (scene.roots, scene.held, *(node.children for node in list(scene.nodes()))):
        siblings[:] = [node for node in siblings if node not in holders]
    if "node" in extension.get("lookAt", {}):
        file.context.warn("the animation's gaze (`lookAt`) is not supported, so it moves no eyes", file.path)
