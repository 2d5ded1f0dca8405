"""Writes a clip as a VRM animation: keyframes on a T-pose skeleton whose bones all have the world's axes."""

from pathlib import Path
from typing import Any

import numpy as np

from scenec.errors import OutputError
from scenec.humanoid import (
    SIDES,
    Body,
    face_with_gaze,
    map_face_weights,
    mark_skeleton,
    standing_body,
    t_pose,
    vrm_bones,
)
from scenec.scene import Channel, Clip, Face, Motion, Node, Scene, Transform
from scenec.spatial import rotation
from scenec.spatial.rotation import NO_ROTATION
from scenec.stages import ClipOptions, Context
from scenec_plugins.gltf.native import VRM_ANIMATION
from scenec_plugins.gltf.writing.builder import DocumentBuilder
from scenec_plugins.gltf.writing.container import write_file
from scenec_plugins.gltf.writing.document import build_document

_PRESETS = (
    *("aa", "ih", "ou", "ee", "oh", "blink", "blinkLeft", "blinkRight"),
    *("happy", "angry", "sad", "relaxed", "surprised", "neutral"),
)
_ANKLE_HEIGHT = 0.08  # metres


def write_vrma(scene: Scene, path: Path, options: ClipOptions, context: Context) -> None:
    """Writes one clip of any humanoid skeleton as a `.vrma` file. Players apply its rotations to a model unchanged."""
    scene = scene.of_clip(options.chosen(scene, path, context)).copy()
    (clip,) = scene.clips
    mark_skeleton(scene)
    body = standing_body(scene, "the scene")
    if not (body.neck and len(body.spine) > 1 and all(map(body.leg, SIDES))):
        raise OutputError("a VRM animation needs a skeleton with hips, a spine, a head, and both arms and legs", path)
    motion = Motion.of(scene, clip)
    bones, channels = _build_skeleton(body, motion, vrm_bones(body))
    face = face_with_gaze(clip, body, motion)
    expressions, lost = _expression_channels(face) if face else ([], [])
    expression_nodes = [channel.node for channel in expressions]
    animation = Clip(clip.name, channels + expressions, markers=clip.markers, loops=clip.loops, autoplay=clip.autoplay)
    builder = build_document(Scene([bones[0], *expression_nodes], [animation]))
    _add_extension(builder, bones, expression_nodes)
    write_file(builder, path, context)
    context.warn_of_left_out({f"face morph {name}": 1 for name in lost}, path)


def _build_skeleton(body: Body, motion: Motion, rows: dict[str, int]) -> tuple[list[Node], list[Channel]]:
    """Returns the nodes of a VRM skeleton, starting with the hips, and their channels.

    The skeleton is in metres, faces +Z and stands on Y = 0.
    """
    to_front = rotation.invert(body.facing)
    pose = t_pose(body)
    ankles = [body.roles[f"{side} foot"] for side in SIDES]
    rest_positions, animated_positions = (
        rotation.rotate(to_front, world.positions) * body.metres_per_unit() for world in (pose, motion.world)
    )
    for positions in (rest_positions, animated_positions):
        positions[..., 1] += _ANKLE_HEIGHT - np.quantile(positions[ankles, :, 1].min(axis=0), 0.1)
    changes = rotation.multiply(motion.world.rotations, rotation.invert(pose.rotations))
    rotations = rotation.multiply(to_front, rotation.multiply(changes, body.facing))
    nodes: dict[int, Node] = {}
    channels = []
    for name, row in rows.items():
        parent = next((above for above in body.path_up(row)[1:] if above in nodes), rows["hips"] if nodes else None)
        offset = rest_positions[row, 0] - (0 if parent is None else rest_positions[parent, 0])
        nodes[row] = node = Node(name, Transform(tuple(offset.tolist())))
        local = rotation.multiply(NO_ROTATION if parent is None else rotation.invert(rotations[parent]), rotations[row])
        channels.append(Channel(node, "rotation", motion.times, local))
        if parent is None:
            channels.append(Channel(node, "translation", motion.times, animated_positions[row]))
        else:
            nodes[parent].children.append(node)
    return list(nodes.values()), channels


def _expression_channels(face: Face) -> tuple[list[Channel], list[str]]:
    """Converts facial morph weights to a channel for each VRM preset expression that they activate.

    Also returns the names of the morphs that map to no expression. The format stores each expression's weight as the X
    translation of a separate node.
    """
    weights, lost = map_face_weights(face, _PRESETS, {})
    active = {name: curve.clip(0, 1) for name, curve in weights.items() if curve.any()}
    translations = {name: np.outer(curve, (1, 0, 0)) for name, curve in active.items()}
    return [
        Channel(Node(name, Transform()), "translation", face.times, curve) for name, curve in translations.items()
    ], lost


def _add_extension(builder: DocumentBuilder, bones: list[Node], expressions: list[Node]) -> None:
    """Adds the VRM animation extension, which maps humanoid bones and expressions to the nodes of the same names."""
    document = builder.document
    links = {entry["name"]: {"node": index} for index, entry in enumerate(document["nodes"])}
    extension: dict[str, Any] = {
        "specVersion": "1.0",
        "humanoid": {"humanBones": {node.name: links[node.name] for node in bones}},
    }
    if expressions:
        extension["expressions"] = {"preset": {node.name: links[node.name] for node in expressions}}
    document.setdefault("extensionsUsed", []).append(VRM_ANIMATION)
    document.setdefault("extensions", {})[VRM_ANIMATION] = extension
