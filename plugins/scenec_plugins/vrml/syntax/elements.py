"""A VRML file as plain data."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from scenec.errors import InputError
from scenec_plugins.vrml.syntax.standard import STANDARD, Interface
from scenec_plugins.vrml.syntax.tokens import Text
from scenec_plugins.vrml.syntax.values import Strings

FILE = "(file)"
"""The type of the element that holds a file's top nodes as its `children`."""


@dataclass(eq=False, slots=True)
class Element:
    """A VRML node. One that is used twice is written once, and then as USE."""

    type: str
    fields: dict[str, Any]
    """Those that were given."""
    name: str
    interface: Interface
    text: Text | None = None
    token: int = 0
    generation: int = 0
    """0 outside a PROTO; 1 in its definition; one more than its instance's in an expansion."""
    proto: "Proto | None" = None
    links: dict[str, tuple[str, ...]] | None = None
    """Its fields and events that are, by IS, those of the PROTO that it stands in."""
    comments: tuple[str, ...] = ()

    def __getitem__(self, name: str) -> Any:
        return self.fields[name] if name in self.fields else self.interface[name].default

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


@dataclass(eq=False)
class Document:
    """A whole file."""

    scope: Scope
    version: int = 97
    opening: tuple[str, ...] = ()
    """The comments at its top, which often hold its licence."""
    closing: tuple[str, ...] = ()
    linking: list[Element] = field(default_factory=list)
    """The nodes that may name other files, wherever they stand."""
    externs: list[Proto] = field(default_factory=list)


LINKS = {
    "Inline": ("url",),
    "ImageTexture": ("url",),
    "MovieTexture": ("url",),
    "AudioClip": ("url",),
    "Script": ("url",),
    "Background": ("backUrl", "bottomUrl", "frontUrl", "leftUrl", "rightUrl", "topUrl"),
}
"""The fields that name files which a scene needs."""
