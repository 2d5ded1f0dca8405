"""What the parsers of both syntaxes share: names, prototypes, and ROUTEs."""

import re
from collections import ChainMap
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches

from scenec.errors import quoted
from scenec_plugins.vrml.syntax.elements import EXPORT, IMPORT, LINKS, Document, Element, Head, Proto, Route, Scope
from scenec_plugins.vrml.syntax.standard import (
    DECLARING,
    RENAMED_IN_X3D,
    X3D_ACCESSES,
    X3D_VERSIONS,
    Interface,
    nodes_of,
)
from scenec_plugins.vrml.syntax.tokens import File

Warn = Callable[[str, int], None]
"""Takes a message and a token's number."""

ACCESSES = {word: access for access, new in X3D_ACCESSES.items() for word in (access, new)}
"""VRML 97's word, for the word of either language."""

_VERSION = re.compile(r"[34]\.\d")


@dataclass
class Names:
    """What is known at some point of a scope."""

    scope: Scope
    proto: Proto | None = None
    nodes: ChainMap[str, Element] = field(default_factory=ChainMap)
    protos: ChainMap[str, Proto] = field(default_factory=ChainMap)
    routes: list[tuple[int, tuple[str, ...], Element | None, Element | None]] = field(default_factory=list)


def head_of(version: str) -> Head:
    """For the version that an X3D file states. Many state none."""
    found = _VERSION.match(version.strip())
    return Head(found[0]) if found else Head()


class Builder:
    """The base of a parser. Each method takes the number of the token to blame."""

    def __init__(self, file: File, head: Head | None, warn: Warn) -> None:
        self._file = file
        self._warn = warn
        self._standard = nodes_of(file.version)
        self._is_x3d = file.version in X3D_VERSIONS
        self._document = Document(Scope(), head)
        self._scopes = [Names(self._document.scope)]
        self._strangers: set[tuple[str, str]] = set()

    def _element(self, kind: str, name: str, token: int) -> Element:
        known = self._scopes[-1]
        proto = known.protos.get(kind)
        if not (proto or kind in self._standard) and any(s.proto and s.proto.head.type == kind for s in self._scopes):
            raise self._file.error(f"the PROTO {quoted(kind)} is used within itself", token)
        interface = proto.head.interface if proto else self._standard.get(kind) or self._unknown_node(kind, token)
        return Element(kind, {}, name, interface, self._file, token, int(known.proto is not None), proto)

    def _enter(self, node: Element) -> None:
        if node.name:
            self._scopes[-1].nodes[node.name] = node
        if node.type in LINKS and not node.proto:
            self._document.linking.append(node)

    def _used(self, name: str, token: int, statement: str = "USE") -> Element:
        node = self._scopes[-1].nodes.get(name)
        if node is None:
            hint = misspelling(name, self._scopes[-1].nodes, 0.7)
            raise self._file.error(f"{statement} of {quoted(name)}, which no DEF before it names{hint}", token)
        return node

    def _unknown_node(self, kind: str, token: int) -> Interface:
        """X3D's browsers have many nodes and fields of their own, so there a likeness is no sign of a misspelling."""
        if kind not in self._standard and (kind, "") not in self._strangers:
            hint = misspelling(kind, [*self._standard, *self._scopes[-1].protos], 0.93)
            if hint and not self._is_x3d:
                raise self._file.error(f"unknown node {quoted(kind)}{hint}", token)
            self._strangers.add((kind, ""))
            self._warn(f"unknown node {quoted(kind)} is not shown{hint}", token)
        return {}

    def _may_declare(self, node: Element) -> bool:
        """A browser's own nodes may, as a Script does."""
        return node.type in DECLARING or not (node.proto or node.type in self._standard)

    def _meant_field(self, node: Element, name: str, token: int) -> str | None:
        """The field for a name in another letter case, or of the other language. For any other, None and a warning."""
        spellings = {known.lower(): known for known in node.interface}
        if self._file.version != 1 and not node.proto and name in (names := RENAMED_IN_X3D.get(node.type, ())):
            spellings[name] = names[self._is_x3d]
        if known := spellings.get(name.lower()):
            return known
        if (node.proto or node.type in self._standard) and node.interface and (node.type, name) not in self._strangers:
            hint = misspelling(name, node.interface.keys() - node.fields.keys(), 0.88)
            if hint and not self._is_x3d:
                raise self._file.error(f"{node.type} has no field {quoted(name)}{hint}", token)
            self._strangers.add((node.type, name))
            self._warn(f"{node.type} has no field {quoted(name)}, so it has no effect{hint}", token)
        return None

    def _connect(self, node: Element, name: str, outer: str, token: int) -> None:
        proto = self._scopes[-1].proto
        if proto is None:
            raise self._file.error("IS belongs in a PROTO", token)
        if not {outer, outer.removeprefix("set_").removesuffix("_changed")} & proto.head.interface.keys():
            self._warn(f"the PROTO {proto.head.type} has no field {quoted(outer)}", token)
        else:
            links = node.links or {}
            node.links = links | {name: (*links.get(name, ()), outer)}

    def _add_route(self, ends: tuple[str, ...], token: int) -> None:
        """`ends` are the names of a node, its output, another node and its input."""
        known = self._scopes[-1]
        known.routes.append((token, ends, known.nodes.get(ends[0]), known.nodes.get(ends[2])))

    def _import(self, inline: str, exported: str, name: str, token: int) -> None:
        fields = {"inline": self._used(inline, token, "IMPORT"), "exported": exported}
        node = Element(IMPORT, fields, name or exported, {}, self._file, token)
        self._scopes[-1].scope.nodes.append(node)
        self._enter(node)

    def _export(self, name: str, exported: str, token: int) -> None:
        fields = {"node": self._used(name, token, "EXPORT"), "exported": exported or name}
        self._scopes[-1].scope.nodes.append(Element(EXPORT, fields, "", {}, self._file, token))

    def _start_proto(self, proto: Proto) -> None:
        known = self._scopes[-1]
        self._scopes.append(Names(proto.body, proto, known.nodes.new_child(), known.protos.new_child()))

    def _end_interface(self) -> None:
        """Browsers let the nodes of an interface be USEd after it."""
        outer, inner = (names.nodes.maps[0] for names in self._scopes[-2:])
        for name, node in inner.items():
            outer.setdefault(name, node)

    def _declare(self, proto: Proto) -> None:
        self._scopes[-1].protos[proto.head.type] = proto
        self._scopes[-1].scope.protos.append(proto)
        if proto.urls is not None:
            self._document.externs.append(proto)

    def _end_scope(self) -> None:
        """A ROUTE that comes before its nodes is against the standard, but browsers take it."""
        known = self._scopes.pop()
        for token, (first, output, second, event), source, target in known.routes:
            source = source or known.nodes.get(first)
            target = target or known.nodes.get(second)
            if source and target:
                known.scope.routes.append(Route(source, output, target, event))
            else:
                self._warn(f"a ROUTE is left out, since no DEF names {quoted(second if source else first)}", token)


def misspelling(word: str, valid: Iterable[str], likeness: float) -> str:
    """The end of a message, with the valid word that this one is most like; or nothing."""
    spellings = {name.lower(): name for name in valid}
    near = get_close_matches(word.lower()[:100], spellings, 1, likeness)
    return f"; did you mean {spellings[near[0]]!r}?" if near else ""
