"""Lowers a scene: converts it so that it uses only the features that a format supports."""

from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np

from scenec.export.capabilities import Capabilities, Feature
from scenec.export.clips import lower_clips
from scenec.export.losses import count_losses
from scenec.export.mirrors import has_foreign_mirrors, without_mirrors
from scenec.export.shapes import ShapeLowering
from scenec.scene import Mesh, Node, Polygons, Polylines, Scene, Switch, Transform
from scenec.scene.geometry import morphed, without_unused_points
from scenec.scene.operations import add_default_view, bake_skins, baked_to_world, check_instance_limit

_EXPLICIT_SHAPES = (Mesh, Polygons, Polylines)


def lower(scene: Scene, capabilities: Capabilities) -> tuple[Scene, Counter[str]]:
    """Converts a scene to use only the features that a format supports, and returns it with the losses by kind.

    The given scene is not modified, and objects that need no conversion are shared with it.
    """
    features = capabilities.features
    left_out = count_losses(scene, capabilities)
    if capabilities.default_view and features & (Feature.TRIANGLES | Feature.VERTEX_COLORS):
        scene = add_default_view(scene, lights=Feature.LIGHTS in features, camera=Feature.CAMERAS in features)
    scene = replace(scene, clips=lower_clips(scene.clips, features))
    if Feature.VISIBILITY not in features and not all(node.visible for node in scene.nodes()):
        scene = _hidden_by_switches(scene)
    if Feature.RULES not in features and any(node.rule for node in scene.nodes()):
        scene = _without_rules(scene)
    if Feature.HIERARCHY not in features:
        check_instance_limit(scene)
    scene = _with_supported_content(scene, features)
    if Feature.SKINS not in features:
        scene, _ = bake_skins(scene)
    if Feature.HIERARCHY not in features:
        return _flattened(scene), left_out
    if Feature.MORPHS not in features:
        scene = _without_morphs(scene)
    if Feature.MIRRORS not in features and has_foreign_mirrors(scene, capabilities.native):
        scene = without_mirrors(scene, capabilities.native)
    return scene, left_out


def _hidden_by_switches(scene: Scene) -> Scene:
    """Replaces each hidden node by a switch that selects no child."""
    scene = scene.copy(lambda item: item)
    for node in [node for node in scene.nodes() if not node.visible]:
        inner = Node(children=node.children, content=node.content, rule=node.rule, skin=node.skin, weights=node.weights)
        node.children = [inner]
        node.content = []
        node.skin = None
        node.rule = Switch()
        node.visible = True
    return scene


def _without_rules(scene: Scene) -> Scene:
    """Removes switches, levels of detail and billboards, keeping the children that are initially visible."""
    scene = scene.copy(lambda item: item)
    nodes = list(scene.nodes())
    has_skins = any(node.skin for node in nodes)
    for node in nodes:
        if node.rule:
            if has_skins:  # A hidden child may be a joint.
                node.held += tuple(node.children)
            node.children = node.shown
            node.rule = None
    return scene


def _with_supported_content(scene: Scene, features: Feature) -> Scene:
    lowering = ShapeLowering(features)
    items = list(scene.content())
    lowering.prepare(items)
    lowered = {item: lowering.lowered(item) for item in items}
    return scene if all(new is old for old, new in lowered.items()) else scene.copy(lowered.get)


def _without_morphs(scene: Scene) -> Scene:
    if not any(isinstance(item, _EXPLICIT_SHAPES) and item.morphs for item in scene.content()):
        return scene
    scene = scene.copy(lambda item: item)
    for node in scene.nodes():
        node.content = [
            morphed(item, node.weights) if isinstance(item, _EXPLICIT_SHAPES) else item for item in node.content
        ]
        node.weights = ()
    return scene


def _flattened(scene: Scene) -> Scene:
    """Returns a scene with one root for each instance of a visible item, named after its nearest named node."""
    roots = []
    compact = cache(without_unused_points)
    stack = [(root, np.eye(4), "") for root in reversed(scene.roots)]
    while stack:
        node, world, name = stack.pop()
        world = world @ node.matrix if node.transform else world
        name = node.name or name
        for item in node.content:
            if not isinstance(item, _EXPLICIT_SHAPES):
                roots.append(Node(name, Transform.from_matrix(world), content=[item]))
            elif len(compact(item).points):
                roots.append(Node(name or item.name, content=[baked_to_world(compact(item), node.weights, world)]))
        stack += [(child, world, name) for child in reversed(node.shown)]
    return replace(scene, roots=roots, clips=[], held=[])
