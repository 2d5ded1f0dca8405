"""Adjusts values and headers to what X3D requires, where VRML browsers were more tolerant."""

import math
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from scenec_plugins.vrml.syntax.elements import Element, Head, make
from scenec_plugins.vrml.syntax.standard import STANDARD, nodes_of
from scenec_plugins.vrml.syntax.values import Strings

SUBSETS_OF_IMMERSIVE = ("Core", "Interchange", "Interactive", "Immersive")

_INTERCHANGE_NODES = {
    *("Appearance", "Background", "Box", "Color", "ColorRGBA", "Cone", "Coordinate", "Cylinder", "DirectionalLight"),
    *("Group", "ImageTexture", "IndexedFaceSet", "IndexedLineSet", "Material", "NavigationInfo", "Normal", "PointSet"),
    *("Shape", "Sphere", "TextureCoordinate", "TimeSensor", "Transform", "Viewpoint", "WorldInfo"),
    *("CoordinateInterpolator", "NormalInterpolator", "OrientationInterpolator", "PositionInterpolator"),
}
_BEYOND_IMMERSIVE = {"OrthoViewpoint": ("Navigation", 3)}
"""The component and level of each node that the exporter creates and that the Immersive profile lacks."""

_IMMERSIVE_NODES = {
    *STANDARD,
    *("ColorRGBA", "MultiTextureCoordinate", "PhysicalMaterial", "TextureProperties", "UnlitMaterial"),
}
"""The nodes of the Immersive profile that come from VRML or that the exporter creates."""

_SMALLEST = 1e-9
_SIZES = {"radius", "bottomRadius", "height", "xSpacing", "zSpacing", "size", "pitch"}
"""The single-number fields that must be greater than zero."""
_RIGHT_ANGLE = 1.570796  # The schema rounds its bounds.
_FULL_TURN = 6.283185
_FRACTION = (0, 1)
_NOT_NEGATIVE = (0, math.inf)
_RANGES_BY_NAME: dict[str, tuple[float, float]] = {
    **dict.fromkeys(("ambientIntensity", "shininess", "transparency", "priority", "intensity"), _FRACTION),
    **dict.fromkeys(("alphaCutoff", "metallic", "roughness", "occlusionStrength"), _FRACTION),
    **dict.fromkeys(("creaseAngle", "maxExtent", "spacing", "visibilityLimit", "visibilityRange"), _NOT_NEGATIVE),
    **dict.fromkeys(("minBack", "minFront", "maxBack", "maxFront", "attenuation", "cycleInterval"), _NOT_NEGATIVE),
    **dict.fromkeys(("beamWidth", "cutOffAngle"), (_SMALLEST, _RIGHT_ANGLE)),
    **dict.fromkeys(("diskAngle", "groundAngle"), (0, _RIGHT_ANGLE)),
    **dict.fromkeys(("minAngle", "maxAngle"), (-_FULL_TURN, _FULL_TURN)),
    "skyAngle": (0, math.pi),
    "whichChoice": (-1, math.inf),
}
_RANGES_BY_NODE: dict[tuple[str, str], tuple[float, float]] = {
    ("Viewpoint", "fieldOfView"): (_SMALLEST, math.pi),
    ("NavigationInfo", "speed"): _NOT_NEGATIVE,
    ("PointLight", "radius"): _NOT_NEGATIVE,
    ("SpotLight", "radius"): _NOT_NEGATIVE,
}
_DARKEST = 1e-5  # A smaller number is printed with an exponent, which the pattern for colours forbids.
_ALIGNMENTS = ("BEGIN", "END", "FIRST", "MIDDLE")
_ROUNDING = 1e-2  # Authors write 1.571 for a right angle, and clamping that is not worth a warning.


def conforming(node: Element, version: int, left_out: Counter[str]) -> Element:
    """Returns a node with its values in X3D's ranges, and without the VRML extensions that X3D lacks.

    Browsers clamp such values too. Each change is counted in `left_out`.
    """
    if node.proto or not (node.type in STANDARD or node.type in ("PhysicalMaterial", "ColorRGBA")):
        return node
    interface = nodes_of(version)[node.type]
    fields = node.fields
    for name, value in node.fields.items():
        if name not in interface:
            if not (node.is_x3d or name in node.interface):
                left_out["non-standard field"] += 1
                fields = {key: kept for key, kept in fields.items() if key != name}
        elif type(value) is list:
            if any(map(_is_extension, value)):
                fields = fields | {name: standard_children(value, left_out)}
        elif type(value) is Element:
            if _is_extension(value):
                left_out["non-standard node"] += 1
                fields = fields | {name: None}
        elif name in _SIZES and type(value) is float and value <= 0 and node.type not in ("PointLight", "SpotLight"):
            left_out["sign of a negative size"] += value < 0
            fields = fields | {name: -value or _SMALLEST}
        elif name == "bboxSize" and type(value) is tuple and min(value) < 0:  # Any negative size means "unknown".
            fields = fields | {name: interface[name].default}
        elif name in node.interface and (bounds := _bounds(node.type, name, interface[name].type, version)):
            clamped = np.clip(value, *bounds)
            is_color = "Color" in interface[name].type
            if is_color:
                clamped = np.where(clamped < _DARKEST, 0, clamped)
            excess = np.abs(clamped - value).max(initial=0)
            if excess or (is_color and np.signbit(value).any()):
                left_out["excess of a value over its valid range"] += bool(excess > _ROUNDING)
                is_array = isinstance(value, np.ndarray)
                fields = fields | {name: clamped if is_array else type(value)(clamped.tolist())}
        elif (
            name in node.interface
            and (new := _standard_form(node.type, name, interface[name].type, value)) is not value
        ):
            fields = fields | {name: new}
    return node if fields is node.fields else node.with_fields(fields)


def _standard_form(kind: str, name: str, field_type: str, value: Any) -> Any:
    """Rewrites a rotation, or a FontStyle's `style` or `justify`, in the form that X3D's schema requires.

    Any other value is returned unchanged.
    """
    if field_type == "SFRotation" and (longest := max(map(abs, value[:3]))) > 1:
        return (*(part / longest for part in value[:3]), value[3])
    if field_type == "MFRotation" and np.abs(value[:, :3]).max(initial=0) > 1:
        return np.c_[value[:, :3] / np.abs(value[:, :3]).max(axis=1, keepdims=True).clip(1), value[:, 3]]
    if (kind, name) == ("FontStyle", "style"):
        return "".join(word for word in ("BOLD", "ITALIC") if word in value.upper()) or "PLAIN"
    if (kind, name) == ("FontStyle", "justify"):
        pairs = zip(map(str.upper, value), ("BEGIN", "FIRST"), strict=False)
        return Strings([word if word in _ALIGNMENTS else default for word, default in pairs] or ["BEGIN"])
    return value


def standard_children(nodes: list[Element], left_out: Counter[str]) -> list[Element]:
    """Replaces each node of a browser-specific type with an empty Group, so that a Switch's indices stay valid."""
    left_out["non-standard node"] += sum(map(_is_extension, nodes))
    return [make("Group") if _is_extension(node) else node for node in nodes]


def _is_extension(node: Element) -> bool:
    return not (node.type in nodes_of(4) or node.proto or node.is_x3d)


def _bounds(kind: str, name: str, field_type: str, version: int) -> tuple[float, float] | None:
    if "Color" in field_type:
        return _FRACTION
    if name == "intensity" and version == 4 and kind != "Sound":
        return _NOT_NEGATIVE
    return _RANGES_BY_NAME.get(name) or _RANGES_BY_NODE.get((kind, name))


def covering_head(head: Head, added_types: set[str]) -> Head:
    """Returns an X3D header whose profile and components are extended to cover the node types in `added_types`.

    Those are the types of the output's nodes that did not come from an X3D file.
    """
    if head.profile == "Full" or not added_types:
        return head
    if head.profile not in SUBSETS_OF_IMMERSIVE or added_types - _IMMERSIVE_NODES - _BEYOND_IMMERSIVE.keys():
        return replace(head, profile="Full")
    components = dict(head.components)
    for name, level in (needed for kind, needed in _BEYOND_IMMERSIVE.items() if kind in added_types):
        components[name] = max(level, components.get(name, 0))
    is_covered = head.profile != "Core" and _INTERCHANGE_NODES.issuperset(added_types)
    return replace(head, profile=head.profile if is_covered else "Immersive", components=components)
