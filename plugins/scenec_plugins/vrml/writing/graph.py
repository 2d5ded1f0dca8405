"""An element for each node: the one that it was read from, as far as the node is still that."""

import math
from collections.abc import Mapping, Set
from operator import is_
from typing import Any

import numpy as np

from scenec.scene import IDENTITY, Billboard, Camera, Content, LevelOfDetail, Light, Node, Scene, Switch, Transform
from scenec_plugins.vrml.native import Keys, Origin, Source, rule_of
from scenec_plugins.vrml.syntax.elements import FILE, Element, Route, make
from scenec_plugins.vrml.syntax.names import legal_name
from scenec_plugins.vrml.syntax.standard import CHILDREN, STANDARD
from scenec_plugins.vrml.writing.assets import AssetFolder
from scenec_plugins.vrml.writing.shapes import Shapes
from scenec_plugins.vrml.writing.viewing import is_written_at_the_top, viewer_element

_PARTS = ("translation", "rotation", "scale", "scaleOrientation", "center")
_NO_TURN = (0.0, 0.0, 1.0, 0.0)
_HINTS = ("bboxCenter", "bboxSize")


class Elements:
    """`of` gives each node's element. `deforming` is content whose points move with a skin."""

    def __init__(
        self,
        scene: Scene,
        origins: list[Origin],
        assets: AssetFolder,
        deforming: Set[Content],
        substitutes: Mapping[Element, Element | None],
    ) -> None:
        self.shapes = Shapes(assets, deforming)
        self.of: dict[Node, Element | None] = {}
        self.replaced: dict[Element, Element] = {}
        """For each changed element that others may refer to, what is written in its place."""
        self.routes: list[Route] = []
        """Those of PROTO instances that a pass has turned into plain nodes."""
        self._inner_routes = {key: routes for origin in origins for key, routes in origin.inner_routes.items()}
        self._broken: set[Node] = set()
        channels = (channel for clip in scene.clips for channel in clip.channels)
        self._moving = {channel.node for channel in channels if not isinstance(channel.native, Keys)}
        nodes = scene.bottom_up()
        held = {other for node in nodes for other in node.held}
        for node in nodes:
            source = node.native
            if not isinstance(source, Source):
                self.of[node] = self._new(node)
                continue
            element = substitutes[source.element] if source.element in substitutes else self._changed(node, source)
            if element is not None:
                self.of[node] = element
                if element is not source.element and (node.pinned or node in held):
                    self.replaced[source.element] = element

    def _changed(self, node: Node, source: Source) -> Element | None:
        old = source.element
        is_group = (old.type in CHILDREN or old.type == FILE) and not old.proto
        has_its_content = _has_its_content(node, source)
        has_its_transform = node.transform is source.transform and node not in self._moving
        if old.generation or old.proto or old.type == "Inline":
            expected = old[CHILDREN[old.type]] if is_group else filter(None, [source.inner])
            found = [child.native.element if isinstance(child.native, Source) else None for child in node.children]
            is_whole = has_its_content and has_its_transform and found == list(expected)
            if not is_whole or not self._broken.isdisjoint(node.children):
                if old.generation:
                    self._broken.add(node)
                if not is_group and old.type != "Shape":
                    self.routes += self._inner_routes.get(old, ())
                    return self._new(node)
        if is_group:
            return self._group(node, source) if has_its_content else self._new(node)
        if has_its_content and has_its_transform and (not node.children or source.inner):
            return _named(old, node.name)
        if old.type == "Shape" and len(node.content) == 1 and not isinstance(item := node.content[0], Camera | Light):
            shape = self.shapes.element(item, node, source)
            return _named(shape, node.name) if has_its_transform and not node.children else self._new(node, [shape])
        return self._new(node)

    def _group(self, node: Node, source: Source) -> Element | None:
        old = source.element
        field = CHILDREN.get(old.type, "children")
        children = self._children(node)
        is_plain = old.type in ("Group", "Transform")
        if node.rule != rule_of(old) or (not is_plain and (node.transform or node in self._moving)):
            return self._new(node)
        if (
            node.transform is source.transform
            and node not in self._moving
            and children == list(old.fields.get(field, ()))
        ):
            return _named(old, node.name)
        # A bounding box is in the frame of the children, which may no longer be what it was.
        fields = {name: value for name, value in old.fields.items() if name not in _HINTS and name != field}
        element = old.with_fields(fields)
        if is_plain and (node.transform is not source.transform or node in self._moving):
            element.type = "Transform" if node.transform or node in self._moving else "Group"
            element.interface = STANDARD[element.type]
            others = {name: value for name, value in fields.items() if name not in _PARTS}
            element.fields = (transform_fields(node.transform) if node.transform else {}) | others
        element.fields[field] = children
        return _named(element, node.name)

    def _children(self, node: Node) -> list[Element]:
        elements = map(self.of.get, node.children)
        return [element or make("Group") for element in elements] if node.rule else list(filter(None, elements))

    def _new(self, node: Node, own: list[Element] | None = None) -> Element | None:
        if own is None:
            own = [element for item in node.content if (element := self._content(item, node))]
        children = self._children(node)
        name = legal_name(node.name)
        if node.content and not (own or children or node in self._moving):
            return None
        if node.rule:
            kind, fields = _rule_fields(node)
            children = [make(kind, **fields, **{CHILDREN[kind]: children})]
        is_still = node.transform in (None, IDENTITY) and node not in self._moving
        if is_still and len(own) + len(children) == 1 and (node.rule or (own and not name)):
            return _named((own or children)[0], name) if name else (own or children)[0]
        if is_still:
            return make("Group", name, children=[*own, *children])
        return make("Transform", name, **transform_fields(node.transform or IDENTITY), children=[*own, *children])

    def _content(self, item: Content, node: Node) -> Element | None:
        if isinstance(item, Camera | Light):
            return None if is_written_at_the_top(item, node) else viewer_element(item, node)
        return self.shapes.element(item, node)


def _has_its_content(node: Node, source: Source) -> bool:
    if source.content is None or len(node.content) != 1:
        return source.content is None and not node.content
    parts = vars(node.content[0])
    return parts.keys() == source.content.keys() and all(map(is_, parts.values(), source.content.values()))


def _named(element: Element, name: str) -> Element:
    if element.name != name:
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
    """The fields of a Transform node."""
    translation, turn, scale, axes, center = transform
    parts = tuple(translation), axis_and_angle(turn), tuple(scale), axis_and_angle(axes), tuple(center)
    return dict(zip(_PARTS, parts, strict=True))


def _rounded(number: float) -> float:
    """To 14 decimals, in a third of the time that `round` takes for that."""
    return round(number * 1e14) / 1e14


def axis_and_angle(quaternion: tuple[float, ...]) -> tuple[float, ...]:
    """In plain Python, as there is one for each Transform. The last digit of each is only rounding, and goes."""
    if quaternion is IDENTITY.rotation:
        return _NO_TURN
    x, y, z, w = quaternion
    sine = math.copysign(math.hypot(x, y, z), w)
    if abs(sine) > 1e-15:
        angle = 2 * math.atan2(abs(sine), abs(w))
        return _rounded(x / sine), _rounded(y / sine), _rounded(z / sine), _rounded(angle)
    return _NO_TURN
