"""Turns VRML 1.0, where a node sets state for all that follow it, into VRML 97."""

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
from scenec_plugins.vrml.reading.version_1_shapes import PROPERTIES, SHAPES, OldShapes, State, addresses
from scenec_plugins.vrml.reading.viewing import turn_of
from scenec_plugins.vrml.syntax.elements import LINKS, Document, Element, Scope, make
from scenec_plugins.vrml.syntax.names import legal_name
from scenec_plugins.vrml.syntax.values import Strings

_SEPARATORS = ("Separator", "WWWAnchor", "LOD")
_TRANSFORMS = ("Transform", "Translation", "Rotation", "Scale", "MatrixTransform")
_LIGHTS = ("DirectionalLight", "PointLight", "SpotLight")
_EVERYWHERE = 1e6  # VRML 1.0's lights have no radius.
_ALL_CHILDREN = -3


def upgraded(old: Document, path: Path) -> Document:
    """A VRML 1.0 document as VRML 97."""
    return _Upgrade(path).document(old)


class _Upgrade:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._shapes = OldShapes(path)
        self._new = Document(Scope())
        self._into = self._new.scope.nodes
        self._state = State()
        self._tasks: list[Element | Callable[[], None]] = []
        self._made: dict[tuple[Element, State], Element | None] = {}
        self._open: set[Element] = set()

    def document(self, old: Document) -> Document:
        self._new.opening = old.opening
        self._new.closing = old.closing
        self._tasks += old.scope.nodes[::-1]
        count = 0
        most = limits.NODES.value
        while self._tasks:
            task = self._tasks.pop()
            task() if callable(task) else self._take(task)
            if (count := count + 1) > most:
                raise limits.NODES.refusal(count, self._path)
        self._new.linking += self._shapes.textures
        return self._new

    def _take(self, old: Element) -> None:
        kind = old.type
        key = (old, self._state)
        if old in self._open:
            raise old.error(f"{old.name} holds itself")
        if kind in PROPERTIES:
            self._state = self._state.after(old)
        elif kind in _TRANSFORMS:  # All that follows goes under it.
            self._into = self._add(_transform(old), old)["children"]
        elif key in self._made:
            self._into += filter(None, [self._made[key]])
        elif kind in (*_SEPARATORS, "Group", "TransformSeparator", "Switch"):
            self._group(old)
        elif not self._is_only_defined(old):
            new = self._shapes.shape(old, self._state) if kind in SHAPES else self._leaf(old)
            self._made[key] = new and self._add(new, old)

    def _is_only_defined(self, old: Element) -> bool:
        """A Switch that shows nothing is the usual place to DEF faces, whose points come when they are used."""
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
        if new.type in LINKS:
            self._new.linking.append(new)
        return new

    def _group(self, old: Element) -> None:
        kind = old.type
        children = old.fields.get("children", [])
        choice = old.fields.get("whichChild", -1)
        if kind == "Switch" and choice != _ALL_CHILDREN:
            chosen = children[choice : choice + 1] if choice >= 0 else []
            if all(child.type.endswith("Camera") for child in children):  # A list of views to choose from
                children = [*chosen, *(child for child in children if child not in chosen)]
            elif chosen and chosen[0].type not in (*_SEPARATORS, *SHAPES):  # What it sets must reach its followers.
                children = chosen
            else:
                self._one_of(old, make("Switch", whichChoice=choice, choice=[]), "choice")
                return
        if kind == "LOD":
            self._one_of(old, make("LOD", range=old["range"], center=old["center"], level=[]), "level")
            return
        new = make("Group", children=[])
        if kind == "WWWAnchor":
            new = make("Anchor", url=Strings([old["name"]]), description=old["description"], children=[])
        if kind in _SEPARATORS:
            self._made[old, self._state] = new
        self._tasks.append(partial(self._leave, old, self._into, self._state, new["children"]))
        self._into = self._add(new, old)["children"]
        self._open.add(old)
        self._tasks += children[::-1]

    def _leave(self, old: Element, into: list[Element], state: State, own: list[Element]) -> None:
        self._open.remove(old)
        if old.type in _SEPARATORS:
            self._state = state
        elif old.type == "TransformSeparator" or self._into is own:
            into += _lights_taken_from(own)
        if old.type in (*_SEPARATORS, "TransformSeparator") or self._into is own:
            self._into = into

    def _one_of(self, old: Element, new: Element, field: str) -> None:
        """Each child becomes one node, and starts from the same state."""

        def start(into: list[Element]) -> None:
            self._into = into
            self._state = state

        def finish() -> None:
            new.fields[field] += [own[0] if len(own) == 1 else make("Group", children=own) for own in lists]
            self._open.remove(old)
            start(outer)

        outer = self._into
        state = self._state
        children = old.fields.get("children", [])
        lists: list[list[Element]] = [[] for _ in children]
        self._made[old, state] = self._add(new, old)
        self._open.add(old)
        self._tasks.append(finish)
        for child, own in reversed(list(zip(children, lists, strict=True))):
            self._tasks += child, partial(start, own)

    def _leaf(self, old: Element) -> Element | None:
        kind = old.type
        if kind in _LIGHTS:
            fields = {name: old[name] for name in old.interface if name != "dropOffRate"}
            return make(kind, **fields, **({} if kind == "DirectionalLight" else {"radius": _EVERYWHERE}))
        if kind in ("PerspectiveCamera", "OrthographicCamera"):
            angle = old.fields.get("heightAngle")
            if kind == "OrthographicCamera":  # The same height, at the origin's distance
                angle = 2 * math.atan2(old["height"] / 2, math.hypot(*old["position"]) or old["focalDistance"])
            return make(
                "Viewpoint",
                position=old["position"],
                orientation=old["orientation"],
                fieldOfView=angle,
                description=old.name,
            )
        if kind == "WWWInline":
            return make("Inline", url=addresses(old["name"], self._path))
        if kind != "Info":
            return None
        if old.name == "BackgroundColor" and len(color := re.findall(r"\d*\.?\d+", old["string"])) == 3:
            return make("Background", skyColor=np.array([color], float))
        return (
            make("WorldInfo", title=old["string"])
            if old.name == "Title"
            else make("WorldInfo", info=Strings([old["string"]]))
        )


def _lights_taken_from(nodes: list[Element]) -> Iterator[Element]:
    """Directional lights must go on shining after their group. Each Transform is the last of its list."""
    linear = np.eye(3)
    while nodes:
        for light in [node for node in nodes if node.type == "DirectionalLight"]:
            nodes.remove(light)
            yield light.with_fields(
                light.fields | {"direction": tuple((linear @ light["direction"]).round(9).tolist())}
            )
        if not nodes or nodes[-1].type != "Transform":
            return
        linear = linear @ affine.compose(rotation=turn_of(nodes[-1]["rotation"]), scale=nodes[-1]["scale"])[:3, :3]
        nodes = nodes[-1]["children"]


def _transform(old: Element) -> Element:
    fields: dict[str, Any] = {"scale" if name == "scaleFactor" else name: old[name] for name in old.interface}
    if old.type == "MatrixTransform":
        matrix = np.reshape(old["matrix"], (4, 4)).T
        matrix[np.abs(matrix) < 1 / LARGEST_NUMBER] = 0  # as in single precision
        matrix /= matrix[3, 3] or 1
        if np.abs(matrix).max() > LARGEST_NUMBER:
            raise old.error("this matrix, divided by its last number, is too large for single precision")
        parts = Transform.from_matrix(matrix)
        turn, axes = (
            np.append(*rotation.to_axis_angle(part)).tolist() for part in (parts.rotation, parts.scale_orientation)
        )
        fields = {
            "translation": parts.translation,
            "rotation": tuple(turn),
            "scale": parts.scale,
            "scaleOrientation": tuple(axes),
        }
    return make("Transform", **fields, children=[])
