"""Counts what a format leaves out of a scene. What is baked or tessellated is no loss."""

from collections import Counter
from collections.abc import Container, Iterator

from scenec.export.capabilities import Capabilities, Feature
from scenec.export.materials import kept_maps
from scenec.scene import (
    DEFAULT_LOOK,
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
    Polylines,
    Primitive,
    Scene,
    Shape,
    Switch,
)

_KINDS = {
    Feature.TRIANGLES: "shape",
    Feature.LINES: "shape of lines",
    Feature.POINTS: "shape of points",
    Feature.CAMERAS: "camera",
    Feature.LIGHTS: "light",
}
_BY_WIDTH = {3: Feature.TRIANGLES, 2: Feature.LINES, 1: Feature.POINTS}
_RULES = {
    Switch: "Switch, but for its choice",
    LevelOfDetail: "LOD, but for its first level",
    Billboard: "Billboard's turning",
}


def kind_of(item: Content, features: Container[Feature]) -> Feature:
    """The feature that a format with these needs, to hold the item at all."""
    if isinstance(item, Mesh):
        return _BY_WIDTH[item.indices.shape[1]]
    if isinstance(item, HeightField) and Feature.TERRAIN in features:
        return Feature.TERRAIN
    if isinstance(item, Camera | Light):
        return Feature.CAMERAS if isinstance(item, Camera) else Feature.LIGHTS
    return Feature.LINES if isinstance(item, Polylines) else Feature.TRIANGLES


def count_losses(scene: Scene, holds: Capabilities) -> Counter[str]:
    """How many things of each kind would be left out."""
    features = holds.features
    losses = scene.unheld(holds.native)
    nodes = list(scene.nodes())
    materials: dict[Material, None] = {}
    held = frozenset(features)  # Quicker to ask than a Flag is.
    for item in {item: None for node in nodes for item in node.content}:
        kind = kind_of(item, held)
        if kind not in held:
            if isinstance(item, Shape) or item.native is not DEFAULT_LOOK:
                losses[_KINDS[kind]] += 1
        elif isinstance(item, Shape):
            materials[item.material] = None
            for word in _of_a_shape(item, held):
                losses[word] += 1
    for material in materials:
        losses.update(_of_a_material(material, features))
    for clip in scene.clips:
        losses.update(_of_a_clip(clip, features))
    if Feature.RULES not in features:
        losses.update(_RULES[type(node.rule)] for node in nodes if node.rule)
    return losses


def _of_a_shape(shape: Shape, features: Container[Feature]) -> Iterator[str]:
    parts = vars(shape)
    if Feature.VERTEX_COLORS not in features and _has_colors(shape):
        yield "vertex colours"
    if Feature.POINT_DATA not in features and parts.get("point_data"):
        yield "further numbers for each point"
    if (
        Feature.UV_SETS not in features
        and isinstance(shape, Mesh)
        and shape.other_uv_sets
        and _has_several_uv_sets(shape)
    ):
        yield "further texture coordinates"
    if Feature.MORPHS not in features and parts.get("morphs"):
        yield "morph targets"


def _has_several_uv_sets(mesh: Mesh) -> bool:
    return sum(uvs is not None and bool(uvs.any()) for uvs in (mesh.texture_coordinates, *mesh.other_uv_sets)) > 1


def _has_colors(shape: Shape) -> bool:
    if isinstance(shape, Primitive) or shape.native is DEFAULT_LOOK:
        return False
    if isinstance(shape, HeightField):  # Tints do not show under a texture.
        return bool((shape.shading and shape.shading.colors) or (shape.colors and not shape.material.color_map))
    return shape.colors is not None


def _of_a_material(material: Material, features: Feature) -> Iterator[str]:
    is_coloured = material.color not in (WHITE, DEFAULT_MATERIAL.color)
    if is_coloured and not features & (Feature.COLOR | Feature.VERTEX_COLORS):
        yield "colour"
    if material.blending != "opaque" and Feature.OPACITY not in features:
        yield "opacity"
    if (material.roughness < 1 or material.metallic > 0) and Feature.HIGHLIGHTS not in features:
        yield "shininess"
    if any(material.emission) and not material.unlit and Feature.EMISSION not in features:
        yield "emission"
    for name in material.maps.keys() - kept_maps(material, features).keys():
        yield "texture" if name == "color_map" else name.replace("_", " ")


def _of_a_clip(clip: Clip, features: Feature) -> Counter[str]:
    if Feature.ANIMATION not in features:
        return Counter(["animation"])
    keyed = Counter(channel.property for channel in clip.channels)
    counts = {
        Feature.SCALE_KEYS: ("animation of scale", keyed["scale"]),
        Feature.MORPHS: ("animation of morphs", keyed["weights"]),
        Feature.GLOSSES: ("gloss", len(clip.markers)),
        Feature.FACE: ("face morph", len(clip.face.names) if clip.face else 0),
    }
    return Counter(dict(count for feature, count in counts.items() if feature not in features))
