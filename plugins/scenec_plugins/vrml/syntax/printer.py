"""What the printers of both syntaxes share: the order of statements, and names that reach the right node."""

from abc import ABC, abstractmethod
from collections import ChainMap, Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import count, islice
from typing import Any

import numpy as np

from scenec_plugins.vrml.syntax.elements import EXPORT, IMPORT, Document, Element, Head, Proto, Route, Scope
from scenec_plugins.vrml.syntax.standard import CHILDREN, DECLARING, STANDARD, Field
from scenec_plugins.vrml.syntax.values import Strings, Verbatim
from scenec_plugins.vrml.syntax.versions import field_in

Piece = bytes | Iterator[bytes]
Task = Piece | tuple[Element, int] | Callable[[], None]
"""Text; a node with its depth; or a step that adds more tasks."""

NO_FIELD = Field("", Verbatim(""))

_INDENTS = [b"  " * depth for depth in range(41)]


@dataclass
class _Names:
    """A scope's nodes, and the pieces that their names go in. Names are settled when the scope ends."""

    defined: dict[Element, int] = field(default_factory=dict)
    latest: dict[str, Element] = field(default_factory=dict)
    mentions: list[tuple[int, Element]] = field(default_factory=list)
    unfit: dict[Element, None] = field(default_factory=dict)
    """Those that are mentioned where they have no name, or where another node has taken it."""
    routed_up_to: int = 0
    protos: ChainMap[Proto, str] = field(default_factory=ChainMap)
    proto_names: ChainMap[str, Proto] = field(default_factory=ChainMap)


class Printer(ABC):
    """Turns elements into indented text for people to read, with defaults left out."""

    _TOP_DEPTH = 0
    _DEFINITION: bytes
    _ROUTE: tuple[bytes, bytes, bytes, bytes]
    """What comes before and after the name of each of its nodes. Those after take the name of an event."""

    def __init__(
        self, head: Head | None, replaced: Mapping[Element, Element], addresses: Callable[[Strings], list[str]]
    ) -> None:
        """With no `head` it writes VRML 97.

        `replaced` says what to write for a node that a ROUTE, a Script or a PROTO instance refers to.
        """
        self._head = head
        self._version = int(head.version[0]) if head else 97
        self._replaced = replaced
        self._addresses = addresses
        self._pieces: list[Piece] = []
        self._tasks: list[Task] = []
        self._scopes: list[_Names] = []
        self._undeclared: list[Proto] = []
        self._commented: set[Element] = set()
        self.left_out: Counter[str] = Counter()

    @abstractmethod
    def _opening(self, comments: tuple[str, ...]) -> bytes: ...

    @abstractmethod
    def _closing(self, comments: tuple[str, ...]) -> bytes: ...

    @abstractmethod
    def _comments(self, comments: tuple[str, ...], indent: bytes) -> bytes: ...

    @abstractmethod
    def _name_of(self, node: Element) -> str:
        """The nearest to its name that the syntax allows."""

    @abstractmethod
    def _word(self, name: str) -> bytes:
        """The name of a type or an event, as text of the syntax."""

    @abstractmethod
    def _spelt(self, name: str) -> bytes:
        """What `_name_of` gives, as text of the syntax."""

    @abstractmethod
    def _node(self, node: Element, depth: int) -> None: ...

    @abstractmethod
    def _declaration(self, proto: Proto, name: str, depth: int) -> list[Task]: ...

    @abstractmethod
    def _import_or_export(self, statement: Element, other: Element) -> None:
        """`other` is the Inline, or the node that is exported."""

    def text(self, document: Document) -> Iterator[bytes]:
        """The file's bytes, in pieces."""
        scope = document.scope
        self._lay_out(scope)
        while self._undeclared:  # Their own PROTO has been turned into plain nodes.
            scope = Scope(scope.root, [*dict.fromkeys(self._undeclared), *scope.protos], scope.routes)
            self._lay_out(scope)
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

    def _scope(self, scope: Scope, depth: int) -> list[Task]:
        routes = [r._replace(source=self._end(r.source), target=self._end(r.target)) for r in scope.routes]
        ends = {end for route in routes for end in route[::2]}
        # Where a name is defined again, its ROUTEs must come before that.
        waiting: defaultdict[Element, list[Route]] = defaultdict(list)
        for route in routes if len({end.name for end in ends}) < len(ends) else ():
            waiting[route.source].append(route)
        early, last = ([partial(self._routes_so_far, waiting, depth)], []) if waiting else ([], routes)
        tasks: list[Task] = [self._start_scope, *(partial(self._proto, proto, depth) for proto in scope.protos)]
        indent = indent_of(depth)
        for node in scope.nodes:
            if node.type in (IMPORT, EXPORT):
                tasks.append(partial(self._linking_statement, node, indent))
            else:
                start = self._comments_on(node, indent) + indent if node.comments else indent
                tasks += start, (node, depth), b"\n", *early
        return [*tasks, partial(self._last_routes, last, waiting, depth), self._end_scope]

    def _end(self, node: Element) -> Element:
        """Of a ROUTE. An instance that has become plain nodes has lost its fields, and counts as gone."""
        new = self._replaced.get(node, node)
        return node if node.proto and not new.proto else new

    def _start_scope(self) -> None:
        outer = self._scopes[-1] if self._scopes else _Names()
        self._scopes.append(_Names(protos=outer.protos.new_child(), proto_names=outer.proto_names.new_child()))

    def _end_scope(self) -> None:
        known = self._scopes.pop()
        names = {}
        numbers = count(2)
        for node in known.unfit:
            name = base = self._name_of(node) or node.type
            while name in known.latest:
                name = f"{base}_{next(numbers)}"
            names[node] = name
            known.latest[name] = node
            self._pieces[known.defined[node]] = b"" if node.type == IMPORT else self._DEFINITION % self._spelt(name)
        for piece, node in known.mentions:
            self._pieces[piece] = self._spelt(names.get(node) or self._name_of(node))

    def _define(self, node: Element) -> None:
        """Adds the piece that has its name, or that may get one."""
        known = self._scopes[-1]
        known.defined[node] = len(self._pieces)
        if not node.name:
            self._pieces.append(b"")
            return
        name = self._name_of(node)
        known.latest[name] = node
        self._pieces.append(b"" if node.type == IMPORT else self._DEFINITION % self._spelt(name))

    def _type_of(self, node: Element) -> str:
        """An instance's PROTO may have had to change its name."""
        if node.proto is None:
            return node.type
        kind = self._scopes[-1].protos.get(node.proto, "")
        if not kind:
            self._undeclared.append(node.proto)
        return kind

    def _mention(self, node: Element, before: bytes, after: bytes) -> None:
        known = self._scopes[-1]
        if known.latest.get(self._name_of(node)) is not node:
            known.unfit[node] = None
        known.mentions.append((len(self._pieces) + 1, node))
        self._pieces += before, b"", after

    def _linking_statement(self, statement: Element, indent: bytes) -> None:
        (given,) = statement.inner()
        other = self._replaced.get(given, given)
        if other in self._scopes[-1].defined:
            self._define(statement)
            self._pieces.append(indent)
            self._import_or_export(statement, other)

    def _routes_so_far(self, waiting: defaultdict[Element, list[Route]], depth: int) -> None:
        """Each ROUTE waits under one of its ends that is not yet written."""
        known = self._scopes[-1]
        fresh = list(islice(reversed(known.defined), len(known.defined) - known.routed_up_to))
        known.routed_up_to = len(known.defined)
        for route in (route for node in reversed(fresh) for route in waiting.pop(node, ())):
            if not self._route(route, depth):
                waiting[route.target].append(route)

    def _last_routes(self, routes: list[Route], waiting: defaultdict[Element, list[Route]], depth: int) -> None:
        routes = [*routes, *(route for own in waiting.values() for route in own)]
        self.left_out["ROUTE to a node that is gone"] += sum(not self._route(route, depth) for route in routes)

    def _route(self, route: Route, depth: int) -> bool:
        defined = self._scopes[-1].defined
        if route.source not in defined or route.target not in defined:
            return False
        start, output, between, end = self._ROUTE
        events = (self._word(field_in(*pair, self._version)) for pair in (route[:2], route[2:]))
        self._mention(route.source, indent_of(depth) + start, output % next(events))
        self._mention(route.target, between, end % next(events))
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
        self._tasks += self._declaration(proto, name, depth)[::-1]

    def _comments_on(self, node: Element, indent: bytes) -> bytes:
        """Where it first stands."""
        if node in self._commented:
            return b""
        self._commented.add(node)
        return self._comments(node.comments, indent)

    def _inner(self, node: Element, name: str) -> list[Element]:
        """The nodes to write for a field. The children of a standard node are new already."""
        value = node.fields[name]
        nodes: list[Element] = value if type(value) is list else [value]
        is_own = name in CHILDREN.get(node.type, ()) or (node.type in STANDARD and name != "proxy")
        if is_own and name in node.interface and not node.proto and node.type not in DECLARING:
            return nodes
        return list(map(self._replaced.get, nodes, nodes))


def declared_names(node: Element) -> list[str]:
    """The fields that a Script or the head of a PROTO declares. An instance declares none."""
    return [] if node.proto else [name for name, known in node.interface.items() if known.access]


def indent_of(depth: int) -> bytes:
    """It stops growing where lines would be nothing but indent."""
    return _INDENTS[depth] if depth < len(_INDENTS) else _INDENTS[-1]


def is_default(node: Element, value: Any, default: Any) -> bool:
    """Whether a field with this value can be left out. X3D's versions disagree on the defaults of its own nodes."""
    if type(value) is Element or (node.type not in STANDARD and node.text and not node.proto):
        return False
    if type(value) is np.ndarray:
        is_as_long = type(default) is np.ndarray and value.size == default.size
        return is_as_long and bool((value.ravel() == default.ravel()).all())
    return bool(value == default or (type(value) is list and not value and default == ()))
