"""A VRML or X3D file as plain data, whatever its syntax."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from scenec.errors import InputError
from scenec_plugins.vrml.syntax.standard import CHILDREN, CHOOSING, STANDARD, X3D_VERSIONS, Interface, nodes_of
from scenec_plugins.vrml.syntax.tokens import File
from scenec_plugins.vrml.syntax.values import Strings

FILE = "(file)"
"""The type of the element that holds a file's top nodes as its `children`."""
IMPORT = "(import)"
"""That of X3D's IMPORT. It has an `inline` and the name that is `exported` there. ROUTEs use its own name."""
EXPORT = "(export)"
"""That of X3D's EXPORT. It has a `node`, and the name that it is `exported` by."""


@dataclass(eq=False, slots=True)
class Element:
    """A VRML node. One that is used twice is written once, and then as USE."""

    type: str
    fields: dict[str, Any]
    """Those that were given."""
    name: str
    interface: Interface
    text: File | None = None
    token: int = 0
    generation: int = 0
    """0 outside a PROTO; 1 in its definition; one more than its instance's in an expansion."""
    proto: "Proto | None" = None
    links: dict[str, tuple[str, ...]] | None = None
    """Its fields and events that are, by IS, those of the PROTO that it stands in."""
    comments: tuple[str, ...] = ()

    def __getitem__(self, name: str) -> Any:
        return self.fields[name] if name in self.fields else self.interface[name].default

    @property
    def is_x3d(self) -> bool:
        """Whether it was read from X3D."""
        return self.text is not None and self.text.version in X3D_VERSIONS

    @property
    def is_a_group(self) -> bool:
        """Whether it is a file, or a grouping node that its own version has."""
        return self.type == FILE or (self.type in CHILDREN and bool(self.interface) and not self.proto)

    @property
    def children(self) -> Sequence["Element"]:
        """Of a group."""
        found: Sequence[Element] = ()
        for name in CHILDREN.get(self.type, ("children",)):
            if value := self.fields.get(name):
                own = value if type(value) is list else [value] if type(value) is Element else []
                found = [*found, *own] if found else own
        return self._chosen(found) if self.type in CHOOSING else found

    def _chosen(self, layers: Sequence["Element"]) -> Sequence["Element"]:
        """A LayerSet's `order` counts from 1. In X3D 3, a CADLayer's `visible` has a flag for each child."""
        choice = self.fields.get(CHOOSING[self.type])
        if not isinstance(choice, np.ndarray):
            return layers
        if self.type == "LayerSet":
            return [layer for number, layer in enumerate(layers, 1) if number in choice] or layers
        return [layer for number, layer in enumerate(layers) if choice[number : number + 1].all()]

    def with_fields(self, fields: dict[str, Any]) -> "Element":
        """A copy that has these fields in place of its own."""
        return Element(
            self.type, fields, self.name, self.interface, self.text, self.token, self.generation, self.proto,
            self.links, self.comments,
        )  # fmt: skip

    def inner(self) -> Iterator["Element"]:
        """The nodes in its fields."""
        for value in self.fields.values():
            if type(value) is Element:
                yield value
            elif type(value) is list:
                yield from value

    def error(self, message: str) -> InputError:
        """Placed where it stands in its file."""
        return self.text.error(message, self.token) if self.text else InputError(message)


def make(kind: str, name: str = "", /, **fields: Any) -> Element:
    """A node of the standard. None leaves a field at its default."""
    return Element(kind, {key: value for key, value in fields.items() if value is not None}, name, STANDARD[kind])


def make_x3d(kind: str, name: str = "", /, **fields: Any) -> Element:
    """As `make`, for X3D 4."""
    return Element(kind, {key: value for key, value in fields.items() if value is not None}, name, nodes_of(4)[kind])


class Route(NamedTuple):
    """A ROUTE, from one element's output to another's input."""

    source: Element
    output: str
    target: Element
    input: str


@dataclass(eq=False)
class Scope:
    """A file, or the body of a PROTO."""

    root: Element = field(default_factory=lambda: Element(FILE, {"children": []}, "", {}))
    protos: list["Proto"] = field(default_factory=list)
    routes: list[Route] = field(default_factory=list)

    @property
    def nodes(self) -> list[Element]:
        """Its outermost elements."""
        nodes: list[Element] = self.root.fields["children"]
        return nodes


@dataclass(eq=False)
class Proto:
    """A PROTO or an EXTERNPROTO."""

    head: Element
    """Its name as `type`, its interface, and its defaults as `fields`."""
    body: Scope = field(default_factory=Scope)
    urls: Strings | None = None
    """Where an EXTERNPROTO is defined."""


@dataclass
class Head:
    """What an X3D file says before its scene."""

    version: str = "3.3"
    profile: str = "Full"
    components: dict[str, int] = field(default_factory=dict)
    units: dict[str, tuple[str, float]] = field(default_factory=dict)
    """By category: the unit's name, and its size in the standard one."""
    metas: list[dict[str, str]] = field(default_factory=list)
    """Each has a `name` and a `content`, and in XML perhaps more."""


@dataclass(eq=False)
class Document:
    """A whole file."""

    scope: Scope
    head: Head | None = None
    """None for VRML."""
    opening: tuple[str, ...] = ()
    """The comments at its top, which often hold its licence."""
    closing: tuple[str, ...] = ()
    linking: list[Element] = field(default_factory=list)
    """The nodes that may name other files, wherever they stand."""
    externs: list[Proto] = field(default_factory=list)

    def elements(self) -> list[Element]:
        """Each once, with the heads and the bodies of its PROTOs."""
        found: dict[Element, None] = {}
        scopes = [self.scope]
        stack = []
        while scopes:
            scope = scopes.pop()
            scopes += [proto.body for proto in scope.protos]
            stack += [scope.root, *(proto.head for proto in scope.protos)]
        while stack:
            element = stack.pop()
            if element not in found:
                found[element] = None
                stack += element.inner()
        return list(found)


LINKS = {
    "Inline": ("url",),
    "ImageTexture": ("url",),
    "MovieTexture": ("url",),
    "AudioClip": ("url",),
    "Script": ("url",),
    "Background": ("backUrl", "bottomUrl", "frontUrl", "leftUrl", "rightUrl", "topUrl"),
}
"""The fields that name files which a scene needs."""
