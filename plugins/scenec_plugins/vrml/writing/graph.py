"""Builds an element for each scene node, and reuses the element that was read wherever the node is unchanged."""

import math
from collections.abc import Mapping, Set
from itertools import islice
from operator import is_
from typing import Any

import numpy as np

from scenec.scene import IDENTITY, Billboard, Camera, Content, LevelOfDetail, Light, Node, Scene, Switch, Transform
from scenec_plugins.vrml.native import FileSource, KeyframeSource, NodeSource, name_of, rule_of
from scenec_plugins.vrml.syntax.elements import Element, Route, make, make_x3d
from scenec_plugins.vrml.syntax.names import legal_name
from scenec_plugins.vrml.syntax.standard import CHILDREN, LAYER_SELECTORS, STANDARD, TRANSFORMS, nodes_of
from scenec_plugins.vrml.writing.appearance import AppearanceWriter
from scenec_plugins.vrml.writing.shapes import ShapeWriter
from scenec_plugins.vrml.writing.viewing import camera_or_light_element, is_global_light, updated_light

_TRANSFORM_FIELDS = ("translation", "rotation", "scale", "scaleOrientation", "center")
_NO_ROTATION = (0.0, 0.0, 1.0, 0.0)
_BOUNDING_BOX_FIELDS = ("bboxCenter", "bboxSize")


class ElementBuilder:
    """Converts scene nodes to the VRML nodes (`Element`) to write. `of` maps each scene node to its VRML node.

    `deforming` is the content whose vertices are animated by a baked skin.
    """

    def __init__(
        self,
        scene: Scene,
        origins: list[FileSource],
        appearances: AppearanceWriter,
        deforming: Set[Content],
        substitutes: Mapping[Element, Element | None],
    ) -> None:
        self.shapes = ShapeWriter(appearances, deforming)
        self._appearances = appearances
        self.of: dict[Node, Element | None] = {}
        self.replaced: dict[Element, Element] = {}
        """Maps each changed element that others may refer to onto the element that is written instead."""
        self.routes: list[Route] = []
        """The inner ROUTEs of the PROTO instances that a pass has turned into plain nodes."""
        self._inner_routes = {key: routes for origin in origins for key, routes in origin.inner_routes.items()}
        self._changed_in_proto: set[Node] = set()
        channels = (channel for clip in scene.clips for channel in clip.channels)
        self._animated = {channel.node for channel in channels if not isinstance(channel.native, KeyframeSource)}
        nodes = scene.bottom_up()
        held = {other for node in nodes for other in node.held}
        for node in nodes:
            source = node.native
            if not isinstance(source, NodeSource):
                self.of[node] = self._new(node)
                continue
            element = substitutes[source.element] if source.element in substitutes else self._updated(node, source)
            if element is not None:
                self.of[node] = element
                if element is not source.element and (node.pinned or node.structure or node in held):
                    self.replaced[source.element] = element

    def _updated(self, node: Node, source: NodeSource) -> Element | None:
        """Returns the element for a node that was read from VRML or X3D, with any changes applied."""
        old = source.element
        is_group = old.is_group
        has_same_content = has_original_content(node, source) and self._appearances.can_keep(source)
        has_same_transform = node.transform is source.transform and node not in self._animated
        if old.generation or old.proto or old.type == "Inline":
            expected = old.children if is_group else filter(None, [source.expansion])
            found = [child.native.element if isinstance(child.native, NodeSource) else None for child in node.children]
            is_intact = has_same_content and has_same_transform and found == list(expected)
            if not is_intact or not self._changed_in_proto.isdisjoint(node.children):
                if old.generation:
                    self._changed_in_proto.add(node)
                if not is_group and old.type != "Shape":
                    self.routes += self._inner_routes.get(old, ())
                    return self._new(node)
        if is_group:
            return self._group(node, source) if has_same_content or old.type == "HAnimJoint" else self._new(node)
        if has_same_content and has_same_transform and (not node.children or source.expansion):
            return _named(old, node.name)
        if node not in self._animated and (light := updated_light(old, node)):
            return _named(light, node.name)
        if old.type == "Shape" and len(node.content) == 1 and not isinstance(item := node.content[0], Camera | Light):
            shape = self.shapes.element(item, node, source)
            return _named(shape, node.name) if has_same_transform and not node.children else self._new(node, [shape])
        return self._new(node)

    def _group(self, node: Node, source: NodeSource) -> Element | None:
        old = source.element
        children = self._children(node)
        if old.type == "HAnimJoint" and node.content:  # A joint can contain shapes only inside a segment.
            content = [element for item in node.content if (element := self._content(item, node))]
            children.append(make_x3d("HAnimSegment", children=content))
        is_plain = old.type in ("Group", "Transform")
        is_animated = node in self._animated
        if node.rule != rule_of(old) or (not (is_plain or old.type in TRANSFORMS) and (node.transform or is_animated)):
            return self._new(node)
        has_new_transform = node.transform is not source.transform or (is_animated and is_plain)
        if not has_new_transform and children == list(old.children):
            return _named(old, node.name)
        slots = _child_fields(old, children)
        if slots is None:
            return self._new(node)
        # A bounding box describes the original children, so it may no longer be correct.
        fields = {name: value for name, value in old.fields.items() if name not in _BOUNDING_BOX_FIELDS}
        element = old.with_fields(fields | slots)
        if has_new_transform:
            if is_plain:
                element.type = "Transform" if node.transform or is_animated else "Group"
                element.interface = (nodes_of(4) if old.is_x3d else STANDARD)[element.type]
            others = {name: value for name, value in element.fields.items() if name not in _TRANSFORM_FIELDS}
            element.fields = (transform_fields(node.transform) if node.transform else {}) | others
        return _named(element, node.name)

    def _children(self, node: Node) -> list[Element]:
        elements = map(self.of.get, node.children)
        return [element or make("Group") for element in elements] if node.rule else list(filter(None, elements))

    def _new(self, node: Node, content: list[Element] | None = None) -> Element | None:
        """Builds a new VRML node, usually a Transform or a Group, for a scene node.

        `content` gives the VRML nodes for its shapes, cameras and lights, if those have already been built.
        """
        if content is None:
            content = [element for item in node.content if (element := self._content(item, node))]
        children = self._children(node)
        name = legal_name(node.name)
        if node.content and not (content or children or node in self._animated):
            return None
        if node.rule:
            kind, fields = _rule_fields(node)
            children = [make(kind, **fields, **{CHILDREN[kind][0]: children})]
        has_no_transform = node.transform in (None, IDENTITY) and node not in self._animated
        if has_no_transform and len(content) + len(children) == 1 and (node.rule or (content and not name)):
            return _named((content or children)[0], name) if name else (content or children)[0]
        if has_no_transform:
            return make("Group", name, children=[*content, *children])
        return make("Transform", name, **transform_fields(node.transform or IDENTITY), children=[*content, *children])

    def _content(self, item: Content, node: Node) -> Element | None:
        if isinstance(item, Camera | Light):
            return (
                None if is_global_light(item) else camera_or_light_element(item, node, is_x3d=self._appearances.is_x3d)
            )
        return self.shapes.element(item, node)


def _child_fields(old: Element, children: list[Element]) -> dict[str, Any] | None:
    """Distributes new children among a VRML grouping node's child fields, or returns None if that is impossible.

    It is not possible if the group hides some children, or if the number of children has changed and the group has
    several child fields or a single-node field.
    """
    names = [name for name in CHILDREN.get(old.type, ()) if name in old.interface] or ["children"]
    if old.type in LAYER_SELECTORS and len(old.children) != len(old.fields.get(names[0], ())):
        return None
    if len(names) == 1 and old.type != "CADFace":
        return {names[0]: children}
    if len(children) != len(old.children):
        return None
    rest = iter(children)
    given = {name: old.fields[name] for name in names if old.fields.get(name)}
    return {
        name: list(islice(rest, len(value))) if type(value) is list else next(rest) for name, value in given.items()
    }


def has_original_content(node: Node, source: NodeSource) -> bool:
    """Checks whether a scene node's shape, camera or light is unchanged since it was read."""
    if source.content is None or len(node.content) != 1:
        return source.content is None and not node.content
    parts = vars(node.content[0])
    return parts.keys() == source.content.keys() and all(map(is_, parts.values(), source.content.values()))


def _named(element: Element, name: str) -> Element:
    if element.name != name and name_of(element) != name:
        element = element.with_fields(element.fields)
        element.name = legal_name(name)
    return element


def _rule_fields(node: Node) -> tuple[str, dict[str, Any]]:
    if isinstance(node.rule, Switch):
        return "Switch", {"whichChoice": node.rule.choice}
    if isinstance(node.rule, LevelOfDetail):
        return "LOD", {"center": tuple(node.rule.center), "range": np.array(node.rule.ranges, float)}
    assert isinstance(node.rule, Billboard)
    return "Billboard", {"axisOfRotation": tuple(node.rule.axis)}


def transform_fields(transform: Transform) -> dict[str, Any]:
    """Returns the fields of a Transform node for a scene transform."""
    translation, quaternion, scale, axes, center = transform
    parts = tuple(translation), axis_and_angle(quaternion), tuple(scale), axis_and_angle(axes), tuple(center)
    return dict(zip(_TRANSFORM_FIELDS, parts, strict=True))


def _rounded(number: float) -> float:
    """Rounds to 14 decimals, three times as fast as `round(number, 14)`."""
    return round(number * 1e14) / 1e14


def axis_and_angle(quaternion: tuple[float, ...]) -> tuple[float, ...]:
    """Converts a quaternion to an SFRotation, and drops the last digit of each number, which is rounding error.

    This runs for every Transform, so it uses plain Python, which is faster than NumPy for one value.
    """
    if quaternion is IDENTITY.rotation:
        return _NO_ROTATION
    x, y, z, w = quaternion
    sine = math.copysign(math.hypot(x, y, z), w)
    if abs(sine) > 1e-15:
        angle = 2 * math.atan2(abs(sine), abs(w))
        return _rounded(x / sine), _rounded(y / sine), _rounded(z / sine), _rounded(angle)
    return _NO_ROTATION
