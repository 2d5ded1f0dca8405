"""Counts what a format or a pass loses from a scene. Baking and tessellation do not count as losses."""

from collections import Counter
from collections.abc import Container, Iterator
from typing import NamedTuple

from scenec.export.capabilities import Capabilities, Feature, feature_set
from scenec.export.materials import kept_maps
from scenec.scene import (
    ADDED_BY_DEFAULT,
    DEFAULT_MATERIAL,
    WHITE,
    Billboard,
    Camera,
    Clip,
    Content,
    HeightField,
    LevelOfDetail,
    Light,
    Material,
    Mesh,
    Node,
    Polylines,
    Primitive,
    Scene,
    Shape,
    Switch,
)
from scenec.scene.graph import count_native_data

_CONTENT_LABELS = {
    Feature.TRIANGLES: "shape",
    Feature.LINES: "line set",
    Feature.POINTS: "point set",
    Feature.CAMERAS: "camera",
    Feature.LIGHTS: "light",
}
_FEATURE_BY_INDEX_WIDTH = {3: Feature.TRIANGLES, 2: Feature.LINES, 1: Feature.POINTS}
_RULE_LABELS = {
    Switch: "unselected children of a Switch",
    LevelOfDetail: "coarser levels of an LOD",
    Billboard: "rotation of a Billboard",
}


def required_feature(item: Content, features: Container[Feature]) -> Feature:
    """Returns the `Feature` that a format needs in order to write a shape, a camera or a light at all.

    `features` are those that the format supports.
    """
    if isinstance(item, Mesh):
        return _FEATURE_BY_INDEX_WIDTH[item.indices.shape[1]]
    if isinstance(item, HeightField) and Feature.TERRAIN in features:
        return Feature.TERRAIN
    if isinstance(item, Camera | Light):
        return Feature.CAMERAS if isinstance(item, Camera) else Feature.LIGHTS
    return Feature.LINES if isinstance(item, Polylines) else Feature.TRIANGLES


def count_losses(scene: Scene, capabilities: Capabilities) -> Counter[str]:
    """Counts, by kind, what a format with these capabilities would lose from a scene."""
    losses = _losses(scene, capabilities)
    return losses.individual + losses.mergeable


class Inventory(NamedTuple):
    """Counts, by kind, the things in a scene that a format or a pass might lose."""

    individual: Counter[str]
    """Things that keep their number unless one is lost, such as cameras and Scripts."""
    mergeable: Counter[str]
    """Things that are counted by shape, material or clip. Merging those lowers the count and loses nothing."""

    def lost_in(self, later: "Inventory") -> Counter[str]:
        """Counts, by kind, what a scene has lost between this inventory of it and a later one."""
        vanished = {kind: count for kind, count in self.mergeable.items() if not later.mergeable[kind]}
        return self.individual - later.individual + Counter(vanished)


def take_inventory(scene: Scene, features: Feature) -> Inventory:
    """Counts a scene's uses of these features, and all its format-specific (`Native`) data, to detect later losses."""
    # Shapes and clips must be supported for their parts to be counted.
    inventory = _losses(scene, Capabilities(~features | Feature.TRIANGLES | Feature.HIERARCHY | Feature.ANIMATION))
    if Feature.ANIMATION in features:
        inventory.mergeable["animation"] = len(scene.clips)
    return inventory


def _losses(scene: Scene, capabilities: Capabilities) -> Inventory:
    features = capabilities.features
    supported = feature_set(features)
    nodes = list(scene.nodes())
    items = {item: None for node in nodes for item in node.content}
    individual = count_native_data(scene, nodes, items, capabilities.native)
    mergeable = Counter[str]()
    materials: dict[Material, None] = {}
    for item in items:
        kind = required_feature(item, supported)
        if not isinstance(item, Shape):
            individual[_CONTENT_LABELS[kind]] += kind not in supported and item.native is not ADDED_BY_DEFAULT
        elif kind not in supported:
            mergeable[_CONTENT_LABELS[kind]] += 1
        else:
            materials[item.material] = None
            for label in _shape_losses(item, supported):
                mergeable[label] += 1
    for material in materials:
        mergeable.update(_material_losses(material, features))
    for clip in scene.clips:
        mergeable.update(_clip_losses(clip, features))
    individual.update(_node_losses(nodes, features))
    individual["Background"] += scene.background is not None and Feature.BACKGROUND not in features
    return Inventory(individual, mergeable)


def _node_losses(nodes: list[Node], features: Feature) -> Iterator[str]:
    nodes = [node for node in nodes if node.rule or node.properties or not node.visible]
    if Feature.RULES not in features:
        yield from (_RULE_LABELS[type(node.rule)] for node in nodes if node.rule)
    if not features & (Feature.RULES | Feature.VISIBILITY):
        yield from ("hidden node" for node in nodes if not node.visible)
    if Feature.PROPERTIES not in features:
        yield from ("node properties" for node in nodes if node.properties)


def _shape_losses(shape: Shape, features: Container[Feature]) -> Iterator[str]:
    fields = vars(shape)
    if Feature.VERTEX_COLORS not in features and _has_colors(shape):
        yield "vertex colours"
    if Feature.POINT_DATA not in features and fields.get("point_data"):
        yield "custom vertex attributes"
    if (
        Feature.UV_SETS not in features
        and isinstance(shape, Mesh)
        and shape.other_uv_sets
        and _has_several_uv_sets(shape)
    ):
        yield "additional texture coordinate sets"
    if Feature.MORPHS not in features and fields.get("morphs"):
        yield "morph targets"


def _has_several_uv_sets(mesh: Mesh) -> bool:
    return sum(uvs is not None and bool(uvs.any()) for uvs in (mesh.texture_coordinates, *mesh.other_uv_sets)) > 1


def _has_colors(shape: Shape) -> bool:
    if isinstance(shape, Primitive) or shape.native is ADDED_BY_DEFAULT:
        return False
    if isinstance(shape, HeightField):  # A texture replaces the colours by height.
        return bool((shape.shading and shape.shading.colors) or (shape.colors and not shape.material.color_map))
    return shape.colors is not None


def _material_losses(material: Material, features: Feature) -> Iterator[str]:
    is_coloured = material.color not in (WHITE, DEFAULT_MATERIAL.color)
    if is_coloured and not features & (Feature.COLOR | Feature.VERTEX_COLORS):
        yield "colour"
    if material.blending != "opaque" and Feature.OPACITY not in features:
        yield "opacity"
    if (material.roughness < 1 or material.metallic > 0) and Feature.HIGHLIGHTS not in features:
        yield "shininess"
    if any(material.emission) and not material.unlit and Feature.EMISSION not in features:
        yield "emission"
    kept = kept_maps(material, features)
    if Feature.TEXTURE_FILTER not in features and any(texture_map.filter == "nearest" for texture_map in kept.values()):
        yield "nearest-neighbour texture filter"
    opacity = kept.get("opacity_map")
    if Feature.OPACITY_MAP not in features and opacity and not opacity.is_aligned_with(kept.get("color_map")):
        yield "separate wrapping of an opacity map"  # It is baked into the colour map.
    for name in material.maps.keys() - kept.keys():
        yield "texture" if name == "color_map" else name.replace("_", " ")


def _clip_losses(clip: Clip, features: Feature) -> Counter[str]:
    if Feature.ANIMATION not in features:
        return Counter(["animation"])
    channel_counts = Counter(channel.property for channel in clip.channels)
    counts = {
        Feature.SCALE_KEYS: ("animation of scale", channel_counts["scale"]),
        Feature.MORPHS: ("animation of morph targets", channel_counts["weights"]),
        Feature.PLAYBACK: ("playback settings of a clip", int(not (clip.loops and clip.autoplay))),
        Feature.GLOSSES: ("gloss", len(clip.markers)),
        Feature.FACE: ("face morph", len(clip.face.names) if clip.face else 0),
    }
    return Counter(dict(count for feature, count in counts.items() if feature not in features))
