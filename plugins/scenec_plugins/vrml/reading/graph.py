"""Builds the scene graph, with one scene node for each element that can be a child."""

from collections.abc import Sequence
from copy import deepcopy
from itertools import pairwise

import numpy as np

from scenec.errors import quoted
from scenec.scene import IDENTITY, Attribute, Content, Node, Scene, Transform
from scenec_plugins.vrml.native import NodeSource, Snapshot, name_of, rule_of
from scenec_plugins.vrml.reading.files import FileLibrary
from scenec_plugins.vrml.reading.prototypes import Expander
from scenec_plugins.vrml.reading.shapes import ShapeReader
from scenec_plugins.vrml.reading.viewing import CAMERAS_AND_LIGHTS, camera_or_light, quaternion_of
from scenec_plugins.vrml.syntax.elements import EXPORT, FILE, IMPORT, Document, Element
from scenec_plugins.vrml.syntax.standard import CHILDREN, LAYER_SELECTORS, STANDARD, TRANSFORMS

_ACT_ON_SIBLINGS = {"DirectionalLight", "TouchSensor", "PlaneSensor", "SphereSensor", "CylinderSensor"}
_DISPLAYABLE = {*CHILDREN, "Shape", "Inline"}
_TRANSFORM_FIELDS = STANDARD["Transform"].keys()
_NO_LOSS = {FILE, "StaticGroup", "CADAssembly", "CADLayer", "CADFace", "HAnimSegment", "LayerSet", *TRANSFORMS}
"""The grouping node types that other formats can represent without a significant loss."""


_Visit = tuple[Element, Sequence[Element] | None, Sequence[Element]]
"""A traversal step: an element to enter or, once its children and referenced nodes are known, to finish."""


class GraphBuilder:
    """Builds the nodes of one scene. `nodes` maps each element to its scene node."""

    def __init__(self, library: FileLibrary, expander: Expander) -> None:
        self._library = library
        self._expander = expander
        self._shapes = ShapeReader(library, expander)
        self.nodes: dict[Element, Node] = {}
        self.uncommon: dict[Element, Node] = {}
        """The part of `nodes` that is not a Transform, Group, Shape or PROTO instance, which is quick to search."""
        self.referenced_by_descendants: list[Element] = []
        """The nodes that were passed to a PROTO instance that is one of their own descendants."""

    def build(self, roots: Sequence[Element]) -> list[Node]:
        """Returns the scene nodes for these elements, and builds all their descendants."""
        nodes = self.nodes
        path = set[Element]()
        stack: list[_Visit] = [(root, None, ()) for root in roots[::-1]]
        while stack:
            element, children, held = stack.pop()
            if children is not None:
                path.remove(element)
                nodes[element] = self._node(element, children, held)
            elif element in path:
                self._break_cycle(element, stack, path)
            elif element not in nodes:
                children, held = self._children_and_references(element)
                path.add(element)
                if held:
                    self.referenced_by_descendants += [other for other in held if other in path]
                    held = [other for other in held if other not in path]
                stack.append((element, children, held))
                for inner in reversed((*children, *held) if held else children):
                    stack.append((inner, None, ()))
        return [nodes[root] for root in roots]

    def _break_cycle(self, start: Element, stack: list[_Visit], path: set[Element]) -> None:
        """Breaks a cycle of VRML nodes at a reference to a node that is not displayed as a child.

        Raises an error if the cycle has no such reference.
        """
        entered = [number for number, (_, children, _) in enumerate(stack) if children is not None]
        for outer, inner in reversed(list(pairwise(entered))):
            owner, children, held = stack[outer]
            element = stack[inner][0]
            if element is start:
                break
            if element in held and element not in (children or ()):
                self.referenced_by_descendants += start, element
                path.difference_update(stack[number][0] for number in entered if number >= inner)
                stack[outer] = owner, children, [other for other in held if other is not element]
                del stack[inner:]
                return
        is_a_file = start.type in (FILE, "Inline")
        message = "this file inlines itself" if is_a_file else f"{quoted(start.name or start.type)} contains itself"
        raise stack[entered[-1]][0].error(message)

    def _children_and_references(self, element: Element) -> tuple[Sequence[Element], Sequence[Element]]:
        """Returns a VRML node's children, and the other nodes that it refers to, such as a Collision's `proxy`."""
        kind = element.type
        if element.proto:
            first = self._expander.first_node(element)
            return [first] if first else [], self._displayable_references(element)
        if kind == "Shape":
            return (), ()
        if element.is_group:
            proxy = element.fields.get("proxy") if kind == "Collision" else None
            return element.children, [proxy] if proxy else ()
        if kind == "Inline":
            inlined = self._inlined(element)
            return [inlined.scope.root] if isinstance(inlined, Document) else [], ()
        return (), () if kind in STANDARD else self._displayable_references(element)

    def _inlined(self, inline: Element) -> object:
        found = self._library.attached(inline["url"])
        return found.content if found and inline.fields.get("load") is not False else None

    def _displayable_references(self, element: Element) -> list[Element]:
        """Returns the nodes in an element's fields that are groups, Shapes or Inlines."""
        return [
            inner
            for inner in element.inner()
            if (resolved := self._expander.resolved(inner)) and resolved.type in _DISPLAYABLE
        ]

    def _node(self, element: Element, children: Sequence[Element], held: Sequence[Element]) -> Node:
        kind = element.type
        source = NodeSource(element)
        node = Node(element.name, None, [*map(self.nodes.__getitem__, children)], [], source)
        if held:
            node.held = tuple(map(self.nodes.__getitem__, held))
        if element.proto:
            node.structure = "a PROTO instance"
            node.wraps_child = True
            self._keep_unused_fields(element, node, source)
            source.expansion = children[0] if children else None
            node.reaches_siblings = not children or node.children[0].reaches_siblings
            source.losses = () if children else (f"{kind} (an empty or missing PROTO)",)
        elif kind in ("Transform", "Group"):
            node.transform = source.transform = _transform(element) if kind == "Transform" else None
            if not element.fields.keys() <= _TRANSFORM_FIELDS:
                node.rule = rule_of(element)
                source.losses = _unsupported_parts(element)
        elif kind == "Shape":
            set_content(node, source, self._shapes.content(element, source))
            for part in (element["appearance"], element["geometry"]):
                if part and part.proto:
                    self._keep_unused_fields(part, node, source)
        else:
            self._fill_in_other_node(node, source, children)
        if element.generation:
            node.structure = "within a PROTO"
        if node.structure and not _is_plain_structure(source):
            node.pinned = node.structure
            node.locks_content = kind == "Shape"
        return node

    def _keep_unused_fields(self, instance: Element, node: Node, source: NodeSource) -> None:
        """Adds to a scene node's `properties` the field values of a PROTO instance that the PROTO's body ignores."""
        if properties := self._expander.unused_fields(instance):
            node.properties = {**(node.properties or {}), **properties}
            source.properties = deepcopy(node.properties)

    def _fill_in_other_node(self, node: Node, source: NodeSource, children: Sequence[Element]) -> None:
        element = source.element
        kind = element.type
        node.structure = f"{'an' if kind.startswith(tuple('AEIO')) else 'a'} {kind}"
        is_known = kind in STANDARD or element.is_group
        node.reaches_siblings = kind in _ACT_ON_SIBLINGS or element.fields.get("global") is False or not is_known
        if kind in CAMERAS_AND_LIGHTS and element.interface:
            node.transform, item = camera_or_light(element)
            source.transform = node.transform
            set_content(node, source, item)
        elif kind == "Inline":
            source.expansion = children[0] if children else None
            node.rule = rule_of(element)
            if isinstance(model := self._inlined(element), Scene):
                node.children = list(model.roots)
            source.losses = ("unloaded Inline",) if element.fields.get("load") is False else ()
        elif element.is_group:
            node.name = name_of(element)
            node.rule = rule_of(element)
            node.is_bone = kind == "HAnimJoint"
            node.transform = source.transform = _transform(element) if kind in TRANSFORMS else None
            source.losses = _unsupported_parts(element) if node.rule or kind in _NO_LOSS else (kind,)
        else:
            source.losses = (kind.strip("()").upper() if kind in (IMPORT, EXPORT) else kind,)
        self.uncommon[element] = node


def _is_plain_structure(source: NodeSource) -> bool:
    """Checks whether ordinary scene nodes can replace a VRML node without loss, as they can for most Inlines."""
    element = source.element
    shows = element.is_group or element.type in ("Shape", "Inline") or element.proto
    is_missing = element.type == "Inline" and not source.expansion
    return bool(shows) and not (source.losses or is_missing)


def _unsupported_parts(group: Element) -> tuple[str, ...]:
    """Names the parts of a grouping node that other formats do not support."""
    labels = {"metadata": "metadata", "displacers": "HAnimDisplacer", "motions": "HAnimMotion"}
    losses = [label for name, label in labels.items() if name in group.interface and group.fields.get(name)]
    if group.type in LAYER_SELECTORS and len(group.children) < len(group.fields.get(CHILDREN[group.type][0], ())):
        losses.append(f"hidden child of a {group.type}")
    has_unknown_fields = group.type != FILE and not group.is_x3d and not group.fields.keys() <= group.interface.keys()
    return (*losses, "non-standard field") if has_unknown_fields else tuple(losses)


def set_content(node: Node, source: NodeSource, item: Content | None) -> None:
    """Gives a scene node its shape, camera or light, and records its fields so the exporter can detect changes."""
    if item is None:
        return
    # Validation would replace a writeable array, and the writer would then treat it as changed.
    source.content = Snapshot(vars(item))
    for part in source.content.values():
        if type(part) is np.ndarray:
            part.setflags(write=False)
        elif type(part) is Attribute:
            part.values.setflags(write=False)
            if part.indices is not None:
                part.indices.setflags(write=False)
    node.content = [item]


def _transform(element: Element) -> Transform:
    given = element.fields.get
    rotation, axes = given("rotation"), given("scaleOrientation")
    no_translation, no_rotation, no_scale, _, origin = IDENTITY
    parts = (
        given("translation", no_translation),
        quaternion_of(rotation) if rotation else no_rotation,
        given("scale", no_scale),
        quaternion_of(axes) if axes else no_rotation,
        given("center", origin),
    )
    return tuple.__new__(Transform, parts)  # This takes half as long as the constructor.
