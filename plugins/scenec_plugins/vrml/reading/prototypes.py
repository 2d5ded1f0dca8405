"""Expands PROTO instances into standard nodes."""

from collections import defaultdict
from typing import Any

import numpy as np

from scenec import limits
from scenec.errors import quoted
from scenec.text import to_valid_unicode
from scenec_plugins.vrml.reading.files import FileLibrary
from scenec_plugins.vrml.syntax.connections import converted
from scenec_plugins.vrml.syntax.elements import URL_FIELDS, Element, Proto, Route
from scenec_plugins.vrml.syntax.values import Strings, Verbatim

_MAX_DEPTH = 500  # Only a PROTO that contains itself through an EXTERNPROTO approaches this depth.


class Expander:
    """Expands PROTO instances. Only the nodes that differ between instances are copied; the rest are shared."""

    def __init__(self, library: FileLibrary) -> None:
        self._library = library
        self._first: dict[Element, Element | None] = {}
        self._varying: dict[Proto, list[Element]] = {}
        self._used_fields: dict[Proto | None, set[str]] = {}
        self._copies = 0
        self._max_copies = limits.NODES.value
        self.routes: dict[Element, list[Route]] = {}
        """The ROUTEs inside each expanded instance."""
        self.links: list[Route] = []
        """The IS connections, each as a route from an instance's field to a field in its expansion."""
        self.scripts: list[Element] = []

    @property
    def instances(self) -> list[Element]:
        """The PROTO instances that have been expanded into standard VRML nodes so far."""
        return list(self._first)

    def resolved(self, element: Element | None) -> Element | None:
        """Returns the standard VRML node that a PROTO instance expands to. Any other node is returned unchanged."""
        for _ in range(_MAX_DEPTH):
            if element is None or element.proto is None:
                return element
            instance = element
            element = self.first_node(element)
        raise instance.error(f"the PROTO {quoted(instance.type)} contains itself")

    def first_node(self, instance: Element) -> Element | None:
        """Returns the first node of an instance's expansion, which is the only one that is displayed."""
        if instance not in self._first:
            assert instance.proto is not None
            proto = self._library.definition(instance.proto)
            self._first[instance] = self._expand(instance, proto) if proto and proto.body.nodes else None
        return self._first[instance]

    def unused_fields(self, instance: Element) -> dict[str, Any] | None:
        """Returns an instance's values for fields that its PROTO's body ignores, such as a joint's limits."""
        assert instance.proto is not None
        proto = self._library.definition(instance.proto)
        if proto not in self._used_fields:
            return None
        used = self._used_fields[proto]
        unused = {name: value for name, value in instance.fields.items() if name not in used and _is_plain_value(value)}
        return {to_valid_unicode(name): _as_json(value) for name, value in unused.items()} or None

    def _expand(self, instance: Element, proto: Proto) -> Element:
        if proto not in self._varying:
            self._varying[proto] = _varying(proto)
            links = (element.links or {} for element in self._varying[proto])
            self._used_fields[proto] = {outer for link in links for outers in link.values() for outer in outers}
        self._copies += len(self._varying[proto]) + 1
        if self._copies > self._max_copies:
            raise limits.NODES.error(self._copies)
        if instance.generation > _MAX_DEPTH:
            raise instance.error(f"the PROTO {quoted(instance.type)} contains itself")
        copies = {element: element.with_fields(dict(element.fields)) for element in self._varying[proto]}
        new = copies.get
        for copy in copies.values():
            fields = copy.fields
            for name, value in fields.items():
                if type(value) is Element:
                    fields[name] = new(value, value)
                elif type(value) is list:
                    fields[name] = list(map(new, value, value))
            for name, outers in (copy.links or {}).items():
                for outer in outers:
                    self._apply_link(instance, proto, outer, copy, name)
            copy.generation = instance.generation + 1
            copy.links = None
            if copy.type in URL_FIELDS and not copy.proto:
                self._library.link(copy)
                if copy.type == "Script":
                    self.scripts.append(copy)
        if proto.body.routes:
            self.routes[instance] = [
                r._replace(source=copies[r.source], target=copies[r.target]) for r in proto.body.routes
            ]
        return new(proto.body.nodes[0], proto.body.nodes[0])

    def _apply_link(self, instance: Element, proto: Proto, outer: str, copy: Element, name: str) -> None:
        """Copies the value of the PROTO field `outer` to the field `name` of a node in the expansion."""
        self.links.append(Route(instance, outer, copy, name))
        provider = instance if outer in instance.fields and outer in instance.interface else proto.head
        if outer not in provider.fields or name not in copy.interface:
            return
        value = provider.fields[outer]
        given = provider.interface[outer].type
        wanted = copy.interface[name].type
        value = converted(value, given, wanted)
        if value is NotImplemented:  # An EXTERNPROTO may declare another type than its definition does.
            self._library.warn(
                f"the {given} field {quoted(outer)} is ignored, because its PROTO needs the type {wanted}", instance
            )
        else:
            copy.fields[name] = value


def _is_plain_value(value: Any) -> bool:
    """Checks that a field's value is typed data, and not a node, a bit mask or the text of an undeclared field."""
    return value is not None and type(value) not in (Element, list, frozenset, Verbatim)


def _as_json(value: Any) -> Any:
    if isinstance(value, Strings):
        return list(map(to_valid_unicode, value))
    return to_valid_unicode(value) if isinstance(value, str) else np.asarray(value).tolist()


def _varying(proto: Proto) -> list[Element]:
    """Returns the nodes of a PROTO's body that each instance must copy.

    They are the Scripts, the nodes that have an IS or a ROUTE, and the ancestors of all these.
    """
    parents: defaultdict[Element, list[Element]] = defaultdict(list)
    routed = dict.fromkeys(end for route in proto.body.routes for end in route[::2])
    every = dict.fromkeys([*proto.body.nodes, *routed])
    stack = list(every)
    while stack:
        element = stack.pop()
        for inner in element.inner():
            parents[inner].append(element)
            if inner not in every:
                stack.append(inner)
                every[inner] = None
    varying = routed | dict.fromkeys(element for element in every if element.links or element.type == "Script")
    stack = list(varying)
    while stack:
        for parent in parents[stack.pop()]:
            if parent not in varying:
                stack.append(parent)
                varying[parent] = None
    return list(varying)
