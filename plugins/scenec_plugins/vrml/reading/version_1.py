"""Converts VRML 1.0, in which a node sets state for the nodes that follow it, to VRML 97."""

import math
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from scenec import limits
from scenec.scene import Transform
from scenec.spatial import affine, rotation
from scenec.text import LARGEST_NUMBER
from scenec_plugins.vrml.reading.version_1_shapes import PROPERTIES, SHAPES, State, Version1Shapes, url_field
from scenec_plugins.vrml.reading.viewing import quaternion_of
from scenec_plugins.vrml.syntax.elements import URL_FIELDS, Document, Element, Scope, make
from scenec_plugins.vrml.syntax.names import legal_name
from scenec_plugins.vrml.syntax.values import Strings

_SEPARATORS = ("Separator", "WWWAnchor", "LOD")
_TRANSFORMS = ("Transform", "Translation", "Rotation", "Scale", "MatrixTransform")
_LIGHTS = ("DirectionalLight", "PointLight", "SpotLight")
_UNLIMITED_RADIUS = 1e6  # Lights in VRML 1.0 have no radius.
_ALL_CHILDREN = -3


def upgraded(old: Document, path: Path) -> Document:
    """Converts a VRML 1.0 document to VRML 97."""
    return _Upgrade(path).document(old)


class _Upgrade:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._shapes = Version1Shapes(path)
        self._new = Document(Scope())
        self._into = self._new.scope.nodes
        self._state = State()
        self._tasks: list[Element | Callable[[], None]] = []
        self._converted: dict[tuple[Element, State], Element | None] = {}
        self._open: set[Element] = set()

    def document(self, old: Document) -> Document:
        self._new.opening = old.opening
        self._new.closing = old.closing
        self._tasks += old.scope.nodes[::-1]
        count = 0
        max_count = limits.NODES.value
        while self._tasks:
            task = self._tasks.pop()
            task() if callable(task) else self._convert(task)
            if (count := count + 1) > max_count:
                raise limits.NODES.error(count, self._path)
        self._new.nodes_with_urls += self._shapes.textures
        return self._new

    def _convert(self, old: Element) -> None:
        kind = old.type
        key = (old, self._state)
        if old in self._open:
            raise old.error(f"{old.name} contains itself")
        if kind in PROPERTIES:
            self._state = self._state.after(old)
        elif kind in _TRANSFORMS:  # The following nodes become children of this transform.
            self._into = self._add(_transform(old), old)["children"]
        elif key in self._converted:
            self._into += filter(None, [self._converted[key]])
        elif kind in (*_SEPARATORS, "Group", "TransformSeparator", "Switch"):
            self._group(old)
        elif not self._is_only_defined(old):
            new = self._shapes.shape(old, self._state) if kind in SHAPES else self._leaf(old)
            self._converted[key] = new and self._add(new, old)

    def _is_only_defined(self, old: Element) -> bool:
        """Checks whether a shape is only being defined for later use, and cannot be built yet.

        Files often DEF faces inside a Switch that displays nothing, and supply the coordinates where they USE them.
        """
        lacks_points = "coordIndex" in old.interface and old["coordIndex"].max(initial=-1) >= len(
            self._state.Coordinate3["point"]
        )
        return lacks_points and any(group.type == "Switch" and group["whichChild"] == -1 for group in self._open)

    def _add(self, new: Element, old: Element) -> Element:
        new.name = legal_name(old.name)
        new.text = old.text
        new.token = old.token
        new.comments = old.comments
        self._into.append(new)
        if new.type in URL_FIELDS:
            self._new.nodes_with_urls.append(new)
        return new

    def _group(self, old: Element) -> None:
        kind = old.type
        children = old.fields.get("children", [])
        choice = old.fields.get("whichChild", -1)
        if kind == "Switch" and choice != _ALL_CHILDREN:
            chosen = children[choice : choice + 1] if choice >= 0 else []
            # This is a list of cameras for the user to choose from.
            if all(child.type.endswith("Camera") for child in children):
                children = [*chosen, *(child for child in children if child not in chosen)]
            # The state that the child sets must reach the nodes after the Switch.
            elif chosen and chosen[0].type not in (*_SEPARATORS, *SHAPES):
                children = chosen
            else:
                self._alternatives(old, make("Switch", whichChoice=choice, choice=[]), "choice")
                return
        if kind == "LOD":
            self._alternatives(old, make("LOD", range=old["range"], center=old["center"], level=[]), "level")
            return
        new = make("Group", children=[])
        if kind == "WWWAnchor":
            new = make("Anchor", url=Strings([old["name"]]), description=old["description"], children=[])
        if kind in _SEPARATORS:
            self._converted[old, self._state] = new
        self._tasks.append(partial(self._end_group, old, self._into, self._state, new["children"]))
        self._into = self._add(new, old)["children"]
        self._open.add(old)
        self._tasks += children[::-1]

    def _end_group(self, old: Element, into: list[Element], state: State, children: list[Element]) -> None:
        self._open.remove(old)
        if old.type in _SEPARATORS:
            self._state = state
        elif old.type == "TransformSeparator" or self._into is children:
            into += _extract_lights(children)
        if old.type in (*_SEPARATORS, "TransformSeparator") or self._into is children:
            self._into = into

    def _alternatives(self, old: Element, new: Element, field: str) -> None:
        """Converts a VRML 1.0 Switch or LOD. Each child becomes one node, and inherits the same traversal state."""

        def start(into: list[Element]) -> None:
            self._into = into
            self._state = state

        def finish() -> None:
            new.fields[field] += [nodes[0] if len(nodes) == 1 else make("Group", children=nodes) for nodes in lists]
            self._open.remove(old)
            start(outer)

        outer = self._into
        state = self._state
        children = old.fields.get("children", [])
        lists: list[list[Element]] = [[] for _ in children]
        self._converted[old, state] = self._add(new, old)
        self._open.add(old)
        self._tasks.append(finish)
        for child, nodes in reversed(list(zip(children, lists, strict=True))):
            self._tasks += child, partial(start, nodes)

    def _leaf(self, old: Element) -> Element | None:
        kind = old.type
        if kind in _LIGHTS:
            fields = {name: old[name] for name in old.interface if name != "dropOffRate"}
            return make(kind, **fields, **({} if kind == "DirectionalLight" else {"radius": _UNLIMITED_RADIUS}))
        if kind in ("PerspectiveCamera", "OrthographicCamera"):
            angle = old.fields.get("heightAngle")
            if kind == "OrthographicCamera":  # Match the height of the view at the distance of the origin.
                angle = 2 * math.atan2(old["height"] / 2, math.hypot(*old["position"]) or old["focalDistance"])
            return make(
                "Viewpoint",
                position=old["position"],
                orientation=old["orientation"],
                fieldOfView=angle,
                description=old.name,
            )
        if kind == "WWWInline":
            return make("Inline", url=url_field(old["name"], self._path))
        if kind != "Info":
            return None
        if old.name == "BackgroundColor" and len(color := re.findall(r"\d*\.?\d+", old["string"])) == 3:
            return make("Background", skyColor=np.array([color], float))
        return (
            make("WorldInfo", title=old["string"])
            if old.name == "Title"
            else make("WorldInfo", info=Strings([old["string"]]))
        )


def _extract_lights(nodes: list[Element]) -> Iterator[Element]:
    """Removes and yields the directional lights of a group, because they must also light the nodes after it.

    Each Transform is the last node in its list, so the search descends only into the last node.
    """
    linear = np.eye(3)
    while nodes:
        for light in [node for node in nodes if node.type == "DirectionalLight"]:
            nodes.remove(light)
            yield light.with_fields(
                light.fields | {"direction": tuple((linear @ light["direction"]).round(9).tolist())}
            )
        if not nodes or nodes[-1].type != "Transform":
            return
        linear = (
            linear @ affine.compose(rotation=quaternion_of(nodes[-1]["rotation"]), scale=nodes[-1]["scale"])[:3, :3]
        )
        nodes = nodes[-1]["children"]


def _transform(old: Element) -> Element:
    fields: dict[str, Any] = {"scale" if name == "scaleFactor" else name: old[name] for name in old.interface}
    if old.type == "MatrixTransform":
        matrix = np.reshape(old["matrix"], (4, 4)).T
        matrix[np.abs(matrix) < 1 / LARGEST_NUMBER] = 0  # as in single precision
        matrix /= matrix[3, 3] or 1
        if np.abs(matrix).max() > LARGEST_NUMBER:
            raise old.error("this matrix, divided by its last element, is too large for single precision")
        parts = Transform.from_matrix(matrix)
        axis_angle, axes = (
            np.append(*rotation.to_axis_angle(part)).tolist() for part in (parts.rotation, parts.scale_orientation)
        )
        fields = {
            "translation": parts.translation,
            "rotation": tuple(axis_angle),
            "scale": parts.scale,
            "scaleOrientation": tuple(axes),
        }
    return make("Transform", **fields, children=[])
