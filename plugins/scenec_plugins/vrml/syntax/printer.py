"""Lays elements out as VRML 97 text for people to read, with defaults left out."""

from collections import ChainMap, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import count, islice
from typing import Any

import numpy as np

from scenec_plugins.vrml.syntax import number_text
from scenec_plugins.vrml.syntax.elements import Document, Element, Proto, Route, Scope
from scenec_plugins.vrml.syntax.number_text import encoded, single
from scenec_plugins.vrml.syntax.standard import STANDARD, Field
from scenec_plugins.vrml.syntax.values import Strings, Verbatim

HEADER = b"#VRML V2.0 utf8\n"

_INDENTS = [b"  " * depth for depth in range(41)]
_NO_FIELD = Field("", Verbatim(""))

Piece = bytes | Iterator[bytes]
_Task = Piece | tuple[Element, int] | Callable[[], None]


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


class Printer:
    """Turns elements into indented text."""

    def __init__(self, replaced: Mapping[Element, Element], addresses: Callable[[Strings], list[str]]) -> None:
        """`replaced` says what to write for a node that a ROUTE, a Script or a PROTO instance refers to."""
        self._replaced = replaced
        self._addresses = addresses
        self._pieces: list[Piece] = []
        self._tasks: list[_Task] = []
        self._scopes: list[_Names] = []
        self._undeclared: list[Proto] = []
        self._commented: set[Element] = set()
        self.routes_left_out = 0

    def text(self, document: Document) -> Iterator[bytes]:
        """The file's bytes, in pieces."""
        scope = document.scope
        self._lay_out(scope)
        while self._undeclared:  # Their own PROTO has been turned into plain nodes.
            scope = Scope(scope.root, [*dict.fromkeys(self._undeclared), *scope.protos], scope.routes)
            self._lay_out(scope)
        run = [HEADER, _comments(document.opening, b"")]
        for piece in self._pieces:
            if isinstance(piece, bytes):
                run.append(piece)
            else:
                yield b"".join(run)
                yield from piece
                run = []
        yield b"".join([*run, _comments(document.closing, b"")])

    def _lay_out(self, scope: Scope) -> None:
        self._undeclared = []
        self._commented = set()
        self.routes_left_out = 0
        pieces = self._pieces = []
        tasks = self._tasks = [self._end_scope, *self._statements(scope, 0)[::-1], self._start_scope]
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

    def _statements(self, scope: Scope, depth: int) -> list[_Task]:
        new = self._replaced.get
        routes = [r._replace(source=new(r.source, r.source), target=new(r.target, r.target)) for r in scope.routes]
        ends = {end for route in routes for end in route[::2]}
        # Where a name is defined again, its ROUTEs must come before that.
        waiting: defaultdict[Element, list[Route]] = defaultdict(list)
        for route in routes if len({end.name for end in ends}) < len(ends) else ():
            waiting[route.source].append(route)
        early, last = ([partial(self._routes_so_far, waiting, depth)], []) if waiting else ([], routes)
        tasks: list[_Task] = [partial(self._proto, proto, depth) for proto in scope.protos]
        indent = _indent(depth)
        for node in scope.nodes:
            tasks += self._comments_on(node, indent) + indent if node.comments else indent, (node, depth), b"\n", *early
        return [*tasks, partial(self._last_routes, last, waiting, depth)]

    def _start_scope(self) -> None:
        outer = self._scopes[-1] if self._scopes else _Names()
        self._scopes.append(_Names(protos=outer.protos.new_child(), proto_names=outer.proto_names.new_child()))

    def _end_scope(self) -> None:
        known = self._scopes.pop()
        names = {}
        numbers = count(2)
        for node in known.unfit:
            name = base = node.name or node.type
            while name in known.latest:
                name = f"{base}_{next(numbers)}"
            names[node], known.latest[name] = name, node
            self._pieces[known.defined[node]] = b"DEF %s " % encoded(name)
        for piece, node in known.mentions:
            self._pieces[piece] = encoded(names.get(node, node.name))

    def _mention(self, node: Element, before: bytes, after: bytes) -> None:
        known = self._scopes[-1]
        if known.latest.get(node.name) is not node:
            known.unfit[node] = None
        known.mentions.append((len(self._pieces) + 1, node))
        self._pieces += before, b"", after

    def _routes_so_far(self, waiting: defaultdict[Element, list[Route]], depth: int) -> None:
        """Each ROUTE waits under one of its ends that is not yet written."""
        known = self._scopes[-1]
        fresh = list(islice(reversed(known.defined), len(known.defined) - known.routed_up_to))
        known.routed_up_to = len(known.defined)
        for route in (route for node in reversed(fresh) for route in waiting.pop(node, ())):
            if not self._route(route, depth):
                waiting[route.target].append(route)

    def _last_routes(self, routes: list[Route], waiting: defaultdict[Element, list[Route]], depth: int) -> None:
        self.routes_left_out += sum(not self._route(route, depth) for route in routes) + sum(map(len, waiting.values()))

    def _route(self, route: Route, depth: int) -> bool:
        if is_whole := route.source in self._scopes[-1].defined and route.target in self._scopes[-1].defined:
            self._mention(route.source, _indent(depth) + b"ROUTE ", b"." + encoded(route.output))
            self._mention(route.target, b" TO ", b".%s\n" % encoded(route.input))
        return is_whole

    def _proto(self, proto: Proto, depth: int) -> None:
        protos = self._scopes[-1].protos
        indent = _indent(depth)
        name = proto.head.type
        if proto in protos:
            return
        while self._scopes[-1].proto_names.setdefault(name, proto) is not proto:
            name = f"{proto.head.type}_{len(protos.maps[0]) + len(name)}"
        protos[proto] = name
        keyword = b"PROTO" if proto.urls is None else b"EXTERNPROTO"
        tasks: list[_Task] = [
            _comments(proto.head.comments, indent) + b"%s%s %s [\n" % (indent, keyword, encoded(name))
        ]
        tasks += self._start_scope, *self._fields(proto.head, depth + 1), self._end_scope
        if proto.urls is None:
            tasks += indent + b"] {\n", self._start_scope, *self._statements(proto.body, depth + 1), self._end_scope
            tasks.append(indent + b"}\n")
        else:
            tasks.append(b"%s] %s\n" % (indent, self._strings(proto.urls, indent)))
        self._tasks += tasks[::-1]

    def _node(self, node: Element, depth: int) -> None:
        known = self._scopes[-1]
        kind = node.type
        if node in known.defined:
            self._mention(node, b"USE ", b"")
            return
        known.defined[node] = len(self._pieces)
        if node.name:
            known.latest[node.name] = node
        if node.proto and not (kind := known.protos.get(node.proto, "")):
            self._undeclared.append(node.proto)
        self._pieces.append(b"DEF %s " % encoded(node.name) if node.name else b"")
        word = _WORDS.get(kind) or encoded(kind)
        fields = self._fields(node, depth + 1)
        if not fields:
            self._pieces.append(word + b" { }")
        elif len(fields) == 1 and isinstance(only := fields[0], bytes) and only.count(b"\n") == 1 and len(only) < 140:
            self._pieces.append(b"%s { %s }" % (word, only.strip()))
        else:
            self._pieces.append(word + b" {\n")
            self._tasks.append(_indent(depth) + b"}")
            self._tasks += fields[::-1]

    def _fields(self, node: Element, depth: int) -> list[_Task]:
        tasks: list[_Task] = []
        indent = _indent(depth)
        interface = node.interface
        links = node.links or {}
        is_standard = not node.proto and interface is STANDARD.get(node.type)
        declared = [] if is_standard or node.proto else [name for name, known in interface.items() if known.access]
        for name in dict.fromkeys([*declared, *node.fields, *links]) if declared or links else node.fields:
            known, value = interface.get(name, _NO_FIELD), node.fields.get(name)
            start = indent + (_WORDS.get(name) or encoded(name))
            if declared and known.access:
                start = indent + encoded(f"{known.access} {known.type} {name}")
            if name in links:
                tasks += [b"%s IS %s\n" % (start, encoded(outer)) for outer in links[name]]
            elif name not in node.fields:
                tasks.append(start + b"\n")
            elif type(value) is tuple and not known.access:  # The commonest, in the fewest steps
                if value != known.default:
                    tasks.append(b"%s %s\n" % (start, single(value)))
            elif known.access or not _is_default(value, known.default):
                refers = not is_standard or name == "proxy" or not known.type
                tasks += self._value(start + b" ", value, known.type, depth, indent, refers)
        return tasks

    def _value(self, start: bytes, value: Any, kind: str, depth: int, indent: bytes, refers: bool) -> list[_Task]:
        form = type(value)
        if form is Element:
            value = self._replaced.get(value, value) if refers else value
            return [self._comments_on(value, indent) + start if value.comments else start, (value, depth), b"\n"]
        if form is list and value:
            tasks: list[_Task] = [start + b"[\n"]
            inner = _indent(depth + 1)
            for node in map(self._replaced.get, value, value) if refers else value:
                tasks += self._comments_on(node, inner) + inner if node.comments else inner, (node, depth + 1), b"\n"
            return [*tasks, indent + b"]\n"]
        if form is np.ndarray:
            text = number_text.image(value, indent) if kind == "SFImage" else number_text.short_list(value)
            return [start + text + b"\n"] if text else [start, number_text.long_list(value, indent), b"\n"]
        if form is Strings:
            return [start + self._strings(value, indent) + b"\n"]
        if form is Verbatim:
            return [start + encoded(value.text) + b"\n"]
        return [start + (b"NULL" if value is None else b"[ ]" if form is list else single(value)) + b"\n"]

    def _comments_on(self, node: Element, indent: bytes) -> bytes:
        """Where it first stands."""
        if node in self._commented:
            return b""
        self._commented.add(node)
        return _comments(node.comments, indent)

    def _strings(self, strings: Strings, indent: bytes) -> bytes:
        items = [single(item) for item in self._addresses(strings)]
        if len(items) == 1:
            return items[0]
        if sum(map(len, items)) < 70:
            return b"[ %s ]" % b", ".join(items) if items else b"[ ]"
        return b"[\n%s%s]" % (b"".join(b"%s  %s\n" % (indent, item) for item in items), indent)


_WORDS = {word: word.encode() for kind, interface in STANDARD.items() for word in (kind, *interface)}


def _indent(depth: int) -> bytes:
    return _INDENTS[depth] if depth < len(_INDENTS) else _INDENTS[-1]


def _comments(comments: tuple[str, ...], indent: bytes) -> bytes:
    return b"".join(indent + encoded(comment) + b"\n" for comment in comments)


def _is_default(value: Any, default: Any) -> bool:
    if type(value) is Element:
        return False
    if type(value) is np.ndarray:
        return (
            type(default) is np.ndarray
            and value.size == default.size
            and bool((value.ravel() == default.ravel()).all())
        )
    return bool(value == default or (type(value) is list and not value and default == ()))
