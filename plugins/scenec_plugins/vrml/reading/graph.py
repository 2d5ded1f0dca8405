"""Makes a node of the scene for each element that can be a child."""

from collections.abc import Sequence

from scenec.errors import quoted
from scenec.scene import STILL, Content, Node, Transform
from scenec_plugins.vrml.reading.files import Library
from scenec_plugins.vrml.reading.prototypes import Expander
from scenec_plugins.vrml.reading.shapes import Shapes
from scenec_plugins.vrml.reading.viewing import VIEWING, turn_of, viewer
from scenec_plugins.vrml.riders import Source, rule_of
from scenec_plugins.vrml.syntax.elements import FILE, Document, Element
from scenec_plugins.vrml.syntax.standard import CHILDREN, STANDARD

_ACT_ON_SIBLINGS = {"DirectionalLight", "TouchSensor", "PlaneSensor", "SphereSensor", "CylinderSensor"}
_SHOWN = {*CHILDREN, "Shape", "Inline"}
_TRANSFORM_FIELDS = STANDARD["Transform"].keys()


class Graph:
    def __init__(self, library: Library, expander: Expander) -> None:
        self._library, self._expander = library, expander
        self._shapes = Shapes(library, expander)
        self.nodes: dict[Element, Node] = {}
        self.held_from_below: list[Element] = []
        """Nodes that were handed to a PROTO instance that stands under them."""

    def build(self, roots: Sequence[Element]) -> list[Node]:
        nodes, path = self.nodes, set[Element]()
        stack: list[tuple[Element, Sequence[Element] | None, Sequence[Element]]] = [(e, None, ()) for e in roots[::-1]]
        while stack:
            element, children, held = stack.pop()
            if children is not None:
                path.remove(element)
                nodes[element] = self._node(element, children, held)
            elif element in path:
                what = (
                    "this file inlines itself"
                    if element.type in (FILE, "Inline")
                    else f"{quoted(element.name or element.type)} holds itself"
                )
                raise next(e for e, below, _ in reversed(stack) if below is not None).error(what)
            elif element not in nodes:
                children, held = self._below(element)
                path.add(element)
                if held:
                    self.held_from_below += [other for other in held if other in path]
                    held = [other for other in held if other not in path]
                stack.append((element, children, held))
                stack += [(inner, None, ()) for inner in (*children, *held)[::-1]]
        return [nodes[root] for root in roots]

    def _below(self, element: Element) -> tuple[Sequence[Element], Sequence[Element]]:
        """An element's children; and the nodes that it holds, which may or may not be shown by way of those."""
        kind = element.type
        if element.proto:
            first = self._expander.first_node(element)
            return [first] if first else [], self._placeable(element)
        if kind in CHILDREN:
            proxy = element.fields.get("proxy") if kind == "Collision" else None
            return element[CHILDREN[kind]], [proxy] if proxy else ()
        if kind == "Inline":
            found = self._library.attached(element["url"])
            return [found.content.scope.root] if found and isinstance(found.content, Document) else [], ()
        return element.fields[
            "children"
        ] if kind == FILE else (), () if kind in STANDARD or kind == FILE else self._placeable(element)

    def _placeable(self, holder: Element) -> list[Element]:
        return [inner for inner in holder.inner() if (own := self._expander.resolved(inner)) and own.type in _SHOWN]

    def _node(self, element: Element, children: Sequence[Element], held: Sequence[Element]) -> Node:
        kind, source = element.type, Source(element)
        node = Node(element.name, None, list(map(self.nodes.__getitem__, children)), [], source)
        if held:
            node.held = tuple(map(self.nodes.__getitem__, held))
        if element.proto:
            node.pinned, source.inner = "a PROTO instance", children[0] if children else None
            node.reaches_siblings = not children or node.children[0].reaches_siblings
            source.lost = () if children else (f"{kind} (a PROTO that shows nothing)",)
        elif kind in ("Transform", "Group"):
            node.transform = source.transform = _transform(element) if kind == "Transform" else None
            if not element.fields.keys() <= _TRANSFORM_FIELDS:
                source.lost = ("field outside the standard",)
        elif kind == "Shape":
            _hold(node, source, self._shapes.content(element, source))
        else:
            self._describe(node, source, children)
        if element.generation:
            node.pinned = "within a PROTO"
        return node

    def _describe(self, node: Node, source: Source, children: Sequence[Element]) -> None:
        element = source.element
        kind = element.type
        node.pinned = f"a {kind}"
        node.reaches_siblings = kind in _ACT_ON_SIBLINGS or (kind not in STANDARD and kind != FILE)
        if kind in VIEWING:
            node.transform, item = viewer(element)
            source.transform = node.transform
            _hold(node, source, item)
        elif rule := rule_of(element):
            node.rule = rule
        elif kind == "Inline":
            source.inner = children[0] if children else None
        elif kind != FILE:
            source.lost = (kind,)


def _hold(node: Node, source: Source, item: Content | None) -> None:
    if item:
        node.content, source.content = [item], dict(vars(item))


def _transform(element: Element) -> Transform:
    given = element.fields.get
    rotation, axes = given("rotation"), given("scaleOrientation")
    return Transform(
        given("translation", STILL.translation),
        turn_of(rotation) if rotation else STILL.rotation,
        given("scale", STILL.scale),
        turn_of(axes) if axes else STILL.rotation,
        given("center", STILL.center),
    )
