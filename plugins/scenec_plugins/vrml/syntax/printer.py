"""Orders statements and assigns unambiguous DEF names, for the printers of both the Classic and the XML syntax."""

from abc import ABC, abstractmethod
from collections import ChainMap, Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count, islice
from typing import Any

import numpy as np

from scenec_plugins.vrml.syntax.conformance import conforming, covering_head, standard_children
from scenec_plugins.vrml.syntax.elements import EXPORT, IMPORT, Document, Element, Head, Proto, Route, Scope, make
from scenec_plugins.vrml.syntax.renaming import Renaming, names_mentioned_by, relinked
from scenec_plugins.vrml.syntax.standard import CHILDREN, NODES_WITH_DECLARATIONS, STANDARD, Field
from scenec_plugins.vrml.syntax.values import Strings, Verbatim
from scenec_plugins.vrml.syntax.versions import VERSION_DEPENDENT_NODES, field_in, in_version

Piece = bytes | Iterator[bytes]
Task = Piece | tuple[Element, int] | Callable[[], None]
"""A unit of printing work: some text, a node with its depth, or a function that adds more tasks."""

NO_FIELD = Field("", Verbatim(""))

_INDENTS = [b"  " * depth for depth in range(41)]


@dataclass
class _PrintedScope:
    """The nodes printed in one file or PROTO body, and the places in the output where their DEF names belong.

    The names are final only when all the nodes have been printed.
    """

    defined: dict[Element, int] = field(default_factory=dict)
    names: dict[Element, str] = field(default_factory=dict)
    latest: dict[str, Element] = field(default_factory=dict)
    references: list[tuple[int, Element]] = field(default_factory=list)
    to_rename: dict[Element, None] = field(default_factory=dict)
    """The nodes that are referenced while they are unnamed, or while another node has their name."""
    routed_up_to: int = 0
    protos: ChainMap[Proto, str] = field(default_factory=ChainMap)
    proto_names: ChainMap[str, Proto] = field(default_factory=ChainMap)


class Printer(ABC):
    """Formats elements as indented, readable text, and omits fields that have their default value."""

    _TOP_DEPTH = 0
    _HAS_UNIQUE_NAMES = False
    """Whether no two nodes of a file may have the same name, even in different scopes."""
    _DEFINITION: bytes
    _ROUTE: tuple[bytes, bytes, bytes, bytes]
    """The text before and after each of a ROUTE's two node names. The text after has a slot for the event name."""

    def __init__(
        self, head: Head | None, replaced: Mapping[Element, Element], urls: Callable[[Strings], list[str]]
    ) -> None:
        """Creates a printer for X3D, or for VRML 97 if `head` is None.

        `replaced` maps each node that a ROUTE, a Script or a PROTO instance refers to onto the node to write instead.
        It may also replace a PROTO's interface.
        """
        self._head = head
        self._version = int(head.version[0]) if head else 97
        self._replaced = replaced
        self._urls = urls
        self._pieces: list[Piece] = []
        self._tasks: list[Task] = []
        self._scopes: list[_PrintedScope] = []
        self._undeclared: list[Proto] = []
        self._commented: set[Element] = set()
        self._ended: list[_PrintedScope] = []
        self._relinked: dict[Element, Element] = {}
        self._added_types: set[str] = set()
        self.left_out: Counter[str] = Counter()
        self.renaming = Renaming()

    @abstractmethod
    def _opening(self, comments: tuple[str, ...]) -> bytes: ...

    @abstractmethod
    def _closing(self, comments: tuple[str, ...]) -> bytes: ...

    @abstractmethod
    def _comments(self, comments: tuple[str, ...], indent: bytes) -> bytes: ...

    @abstractmethod
    def _name_of(self, node: Element) -> str:
        """Returns the closest name to a node's DEF name that the syntax allows."""

    @abstractmethod
    def _word(self, name: str) -> bytes:
        """Encodes the name of a node type, a field or an event for this syntax."""

    @abstractmethod
    def _encoded_name(self, name: str) -> bytes:
        """Encodes a DEF name from `_name_of` as bytes in this printer's syntax."""

    @abstractmethod
    def _node(self, node: Element, depth: int) -> None: ...

    @abstractmethod
    def _declaration(self, proto: Proto, name: str, depth: int) -> list[Task]: ...

    @abstractmethod
    def _import_or_export(self, statement: Element, other: Element) -> None:
        """Prints an IMPORT or EXPORT statement. `other` is the Inline, or the exported node."""

    def text(self, document: Document) -> Iterator[bytes]:
        """Yields the bytes of a document's file in chunks."""
        scope = document.scope
        self._lay_out(scope)
        while self._undeclared:  # These were declared inside a PROTO whose instance has become plain nodes.
            scope = Scope(scope.root, [*dict.fromkeys(self._undeclared), *scope.protos], scope.routes)
            self._lay_out(scope)
        if self._relinked:  # The new names were not known when the links were printed.
            self._lay_out(scope)
        self._head = self._head and covering_head(self._head, self._added_types)
        run = [self._opening(document.opening)]
        for piece in self._pieces:
            if isinstance(piece, bytes):
                run.append(piece)
            else:
                yield b"".join(run)
                yield from piece
                run = []
        yield b"".join([*run, self._closing(document.closing)])

    def _lay_out(self, scope: Scope) -> None:
        self._undeclared = []
        self._commented = set()
        self._ended = []
        self.left_out = Counter()
        pieces = self._pieces = []
        tasks = self._tasks = self._scope(scope, self._TOP_DEPTH)[::-1]
        while tasks:
            task = tasks.pop()
            if isinstance(task, bytes):
                pieces.append(task)
            elif isinstance(task, tuple):
                self._node(*task)
            elif callable(task):
                task()
            else:
                pieces.append(task)
        scopes = [self._ended.pop(), *self._ended]
        for namespace in [scopes] if self._HAS_UNIQUE_NAMES else [[known] for known in scopes]:
            self._name_nodes(namespace)
        self._follow_renaming(scopes)

    def _scope(self, scope: Scope, depth: int) -> list[Task]:
        routes = [r._replace(source=self._route_end(r.source), target=self._route_end(r.target)) for r in scope.routes]
        ends = {end for route in routes for end in route[::2]}
        # If a name is redefined, the ROUTEs that use its first meaning must be written before that.
        waiting: defaultdict[Element, list[Route]] = defaultdict(list)
        for route in routes if len({end.name for end in ends}) < len(ends) else ():
            waiting[route.source].append(route)
        early, last = ([partial(self._routes_so_far, waiting, depth)], []) if waiting else ([], routes)
        tasks: list[Task] = [self._start_scope, *(partial(self._proto, proto, depth) for proto in scope.protos)]
        indent = indent_of(depth)
        nodes = standard_children(scope.nodes, self.left_out) if self._head else scope.nodes
        if self._head and self._scopes and not nodes:  # X3D requires a node in a PROTO's body.
            nodes = [make("Group")]
        for node in nodes:
            if node.type in (IMPORT, EXPORT):
                tasks.append(partial(self._linking_statement, node, indent))
            else:
                start = self._comments_on(node, indent) + indent if node.comments else indent
                tasks += start, (node, depth), b"\n", *early
        return [*tasks, partial(self._last_routes, last, waiting, depth), self._end_scope]

    def _route_end(self, node: Element) -> Element:
        """Returns the node to write as a ROUTE's source or target, which is its replacement if it has one.

        A PROTO instance that has become plain nodes has lost its fields, so it is treated as removed.
        """
        new = self._replaced.get(node, node)
        return node if node.proto and not new.proto else new

    def _start_scope(self) -> None:
        outer = self._scopes[-1] if self._scopes else _PrintedScope()
        self._scopes.append(_PrintedScope(protos=outer.protos.new_child(), proto_names=outer.proto_names.new_child()))

    def _end_scope(self) -> None:
        self._ended.append(self._scopes.pop())

    def _name_nodes(self, scopes: list[_PrintedScope]) -> None:
        """Fills in the final DEF and USE names for scopes that share a namespace. Earlier scopes have precedence."""
        taken = {name for known in scopes for name in known.latest}
        claimed: set[str] = set()
        numbers = count(2)
        for known in scopes:
            if self._HAS_UNIQUE_NAMES:
                known.to_rename = {node: None for node in known.to_rename if not node.name}
                for node in sorted(known.names, key=self._precedence):
                    if known.names[node] in claimed:
                        known.to_rename[node] = None
                    claimed.add(known.names[node])
            for node in known.to_rename:
                name = base = self._name_of(node) or (
                    "Instance" if node.proto and self._HAS_UNIQUE_NAMES else node.type
                )
                while name in taken:
                    name = f"{base}_{next(numbers)}"
                taken.add(name)
                known.names[node] = name
                self._pieces[known.defined[node]] = self._definition(node, name)
            for piece, node in known.references:
                self._pieces[piece] = self._encoded_name(known.names[node])

    def _precedence(self, node: Element) -> tuple[bool, bool]:
        """Returns a sort key for nodes that have the same DEF name, of which the first keeps the name.

        Viewpoints come first, since URLs refer to them by name. So do nodes whose names are valid without changes.
        """
        return not node.type.endswith("Viewpoint"), self._name_of(node) != node.name

    def _follow_renaming(self, scopes: list[_PrintedScope]) -> None:
        """Records which of the input's DEF names have changed, and updates the Anchor URLs that use them.

        The first of `scopes` must be the top level of the file.
        """
        pairs = ((node.name, name) for known in scopes for node, name in known.names.items() if node.text)
        changes = {(old, new): None for old, new in pairs if old and old != new}
        self.renaming = Renaming(changes)
        if not changes:
            return
        texts = (node for known in scopes for node in known.defined if node.proto or node.type == "Script")
        self.renaming.mentioned = names_mentioned_by(texts) & {old for old, _ in changes}
        top: dict[str, str] = {}
        for known in scopes:
            names = {node.name: known.names[node] for node in sorted(known.names, key=self._precedence)[::-1]}
            top = names if known is scopes[0] else top
            for anchor in (node for node in known.defined if node.type == "Anchor" and not node.proto):
                if (new := relinked(anchor, ChainMap(names, top))) is not anchor:
                    self._relinked[anchor] = new

    def _define(self, node: Element) -> None:
        """Appends a node's DEF name to the output, or an empty placeholder in case it needs a name later."""
        known = self._scopes[-1]
        known.defined[node] = len(self._pieces)
        if not node.name:
            self._pieces.append(b"")
            return
        name = known.names[node] = self._name_of(node)
        known.latest[name] = node
        self._pieces.append(self._definition(node, name))

    def _definition(self, node: Element, name: str) -> bytes:
        return b"" if node.type == IMPORT else self._DEFINITION % self._encoded_name(name)

    def _in_this_version(self, node: Element) -> Element:
        """Returns a node adapted to the VRML or X3D version that is being written."""
        node = self._relinked.get(node, node)
        if node.type in VERSION_DEPENDENT_NODES:
            node = in_version(node, self._version)
        if not self._head:
            return node
        if not (node.is_x3d or node.proto):
            self._added_types.add(node.type)
        return conforming(node, self._version, self.left_out)

    def _type_of(self, node: Element) -> str:
        """Returns the type name to write for a node. The PROTO of an instance may have been renamed."""
        if node.proto is None:
            return node.type
        kind = self._scopes[-1].protos.get(node.proto, "")
        if not kind:
            self._undeclared.append(node.proto)
        return kind

    def _print_reference(self, node: Element, before: bytes, after: bytes) -> None:
        known = self._scopes[-1]
        if known.latest.get(self._name_of(node)) is not node:
            known.to_rename[node] = None
        known.references.append((len(self._pieces) + 1, node))
        self._pieces += before, b"", after

    def _linking_statement(self, statement: Element, indent: bytes) -> None:
        (given,) = statement.inner()
        other = self._replaced.get(given, given)
        if other in self._scopes[-1].defined:
            self._define(statement)
            self._pieces.append(indent)
            self._import_or_export(statement, other)

    def _routes_so_far(self, waiting: defaultdict[Element, list[Route]], depth: int) -> None:
        """Prints the ROUTEs whose source and target have both been written.

        Every other ROUTE stays in `waiting`, under one of its nodes that has not been written yet.
        """
        known = self._scopes[-1]
        newly_defined = list(islice(reversed(known.defined), len(known.defined) - known.routed_up_to))
        known.routed_up_to = len(known.defined)
        for route in (route for node in reversed(newly_defined) for route in waiting.pop(node, ())):
            if not self._route(route, depth):
                waiting[route.target].append(route)

    def _last_routes(self, routes: list[Route], waiting: defaultdict[Element, list[Route]], depth: int) -> None:
        routes = [*routes, *(route for pending in waiting.values() for route in pending)]
        self.left_out["ROUTE to or from a removed node"] += sum(not self._route(route, depth) for route in routes)

    def _route(self, route: Route, depth: int) -> bool:
        defined = self._scopes[-1].defined
        if route.source not in defined or route.target not in defined:
            return False
        start, output, between, end = self._ROUTE
        events = (self._word(field_in(*pair, self._version)) for pair in (route[:2], route[2:]))
        self._print_reference(route.source, indent_of(depth) + start, output % next(events))
        self._print_reference(route.target, between, end % next(events))
        return True

    def _proto(self, proto: Proto, depth: int) -> None:
        known = self._scopes[-1]
        name = proto.head.type
        if proto in known.protos:
            return
        while known.proto_names.setdefault(name, proto) is not proto:
            name = f"{proto.head.type}_{len(known.protos.maps[0]) + len(name)}"
        known.protos[proto] = name
        self._pieces.append(self._comments(proto.head.comments, indent_of(depth)))
        written = replace(proto, head=self._replaced.get(proto.head, proto.head))
        self._tasks += self._declaration(written, name, depth)[::-1]

    def _comments_on(self, node: Element, indent: bytes) -> bytes:
        """Returns a node's comments the first time that the node is printed, and nothing afterwards."""
        if node in self._commented:
            return b""
        self._commented.add(node)
        return self._comments(node.comments, indent)

    def _field_nodes(self, node: Element, name: str) -> list[Element]:
        """Returns the nodes to write in an SFNode or MFNode field, with each edited node in place of its original.

        The children of a standard node have already been replaced.
        """
        value = node.fields[name]
        nodes: list[Element] = value if type(value) is list else [value]
        is_child_field = name in CHILDREN.get(node.type, ()) or (node.type in STANDARD and name != "proxy")
        if is_child_field and name in node.interface and not node.proto and node.type not in NODES_WITH_DECLARATIONS:
            return nodes
        return list(map(self._replaced.get, nodes, nodes))


def declared_names(node: Element) -> list[str]:
    """Returns the names of the fields that a Script or a PROTO interface declares. An instance declares none."""
    return [] if node.proto else [name for name, known in node.interface.items() if known.access]


def indent_of(depth: int) -> bytes:
    """Returns the indentation for a depth. It is capped, so that deeply nested lines do not consist of spaces."""
    return _INDENTS[depth] if depth < len(_INDENTS) else _INDENTS[-1]


def is_default(node: Element, value: Any, default: Any) -> bool:
    """Checks whether a field can be omitted because it has its default value.

    Fields that were read on X3D-only nodes are never omitted, because the versions of X3D disagree on their defaults.
    """
    if type(value) is Element or (node.type not in STANDARD and node.text and not node.proto):
        return False
    if type(value) is np.ndarray:
        is_as_long = type(default) is np.ndarray and value.size == default.size
        return is_as_long and bool((value.ravel() == default.ravel()).all())
    return bool(value == default or (type(value) is list and not value and default == ()))
