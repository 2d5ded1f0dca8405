"""Formats elements as VRML 97, or in X3D's Classic syntax."""

import re
from typing import Any

import numpy as np

from scenec_plugins.vrml.syntax import number_text
from scenec_plugins.vrml.syntax.elements import IMPORT, Element, Proto
from scenec_plugins.vrml.syntax.names import legal_name
from scenec_plugins.vrml.syntax.number_text import encoded, single
from scenec_plugins.vrml.syntax.printer import NO_FIELD, Printer, Task, declared_names, indent_of, is_default
from scenec_plugins.vrml.syntax.standard import STANDARD, X3D_ACCESSES, nodes_of
from scenec_plugins.vrml.syntax.tokens import ClassicFile
from scenec_plugins.vrml.syntax.values import Strings, Verbatim
from scenec_plugins.vrml.syntax.xml_parser import MARKUP_ATTRIBUTES

_WORDS = {word: word.encode() for kind, interface in STANDARD.items() for word in (kind, *interface)}
_NUMBERS = re.compile(r"[\s,]*+(?:[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?(?:[\s,]++|\Z))++")
_MAX_VECTOR_SIZE = 4


class ClassicPrinter(Printer):
    """Prints VRML 97 or Classic X3D. A node that has one short field is written on one line."""

    _DEFINITION = b"DEF %s "
    _ROUTE = b"ROUTE ", b".%s", b" TO ", b".%s\n"

    keeps_invalid_names = True
    """Whether VRML output has the DEF names of a VRML input even if the standard forbids them."""

    def _opening(self, comments: tuple[str, ...]) -> bytes:
        head = self._head
        if head is None:
            return b"#VRML V2.0 utf8\n" + self._comments(comments, b"")
        lines = [b"PROFILE " + self._word(head.profile)]
        lines += [b"COMPONENT %s:%d" % (self._word(name), level) for name, level in head.components.items()]
        lines += [
            b"UNIT %s %s %r" % (self._word(kind), self._word(unit), size) for kind, (unit, size) in head.units.items()
        ]
        lines += [
            b"META %s %s" % (single(meta.get("name", "")), single(meta.get("content", ""))) for meta in head.metas
        ]
        return b"#X3D V%s utf8\n%s%s\n" % (head.version.encode(), self._comments(comments, b""), b"\n".join(lines))

    def _closing(self, comments: tuple[str, ...]) -> bytes:
        return self._comments(comments, b"")

    def _comments(self, comments: tuple[str, ...], indent: bytes) -> bytes:
        if self._head:  # In X3D, "#/*" would start a block comment.
            comments = tuple(comment.replace("#/*", "# /*") for comment in comments)
        return b"".join(indent + encoded(comment) + b"\n" for comment in comments)

    def _name_of(self, node: Element) -> str:
        """Returns a node's DEF name in the output."""
        if self._head:
            return legal_name(node.name).replace(":", "_")
        return node.name if self.keeps_invalid_names and isinstance(node.text, ClassicFile) else legal_name(node.name)

    def _word(self, name: str) -> bytes:
        return _WORDS.get(name) or encoded(legal_name(name) or "_")

    def _encoded_name(self, name: str) -> bytes:
        return encoded(name)

    def _import_or_export(self, statement: Element, other: Element) -> None:
        exported = self._word(statement.fields["exported"])
        if statement.type == IMPORT:
            self._print_reference(other, b"IMPORT ", b"." + exported)
            self._print_reference(statement, b" AS ", b"\n")
        else:
            self._print_reference(other, b"EXPORT ", b" AS %s\n" % exported)

    def _declaration(self, proto: Proto, name: str, depth: int) -> list[Task]:
        indent = indent_of(depth)
        keyword = b"PROTO" if proto.urls is None else b"EXTERNPROTO"
        tasks: list[Task] = [b"%s%s %s [\n" % (indent, keyword, self._word(name))]
        tasks += self._start_scope, *self._fields(proto.head, depth + 1), self._end_scope
        if proto.urls is None:
            return [*tasks, indent + b"] {\n", *self._scope(proto.body, depth + 1), indent + b"}\n"]
        return [*tasks, b"%s] %s\n" % (indent, self._strings(proto.urls, indent))]

    def _node(self, node: Element, depth: int) -> None:
        if node in self._scopes[-1].defined:
            self._print_reference(node, b"USE ", b"")
            return
        self._define(node)
        kind = self._type_of(node) if node.proto else node.type
        word = _WORDS.get(kind) or self._word(kind)
        fields = self._fields(self._in_this_version(node), depth + 1)
        if not fields:
            self._pieces.append(word + b" { }")
        elif len(fields) == 1 and isinstance(only := fields[0], bytes) and only.count(b"\n") == 1 and len(only) < 140:
            self._pieces.append(b"%s { %s }" % (word, only.strip()))
        else:
            self._pieces.append(word + b" {\n")
            self._tasks.append(indent_of(depth) + b"}")
            self._tasks += fields[::-1]

    def _fields(self, node: Element, depth: int) -> list[Task]:
        tasks: list[Task] = []
        indent = indent_of(depth)
        interface = node.interface
        links = node.links or {}
        is_vrml = interface is STANDARD.get(node.type)
        declared = [] if is_vrml else declared_names(node)
        for name in dict.fromkeys([*declared, *node.fields, *links]) if declared or links else node.fields:
            known = interface.get(name, NO_FIELD)
            value = node.fields.get(name)
            start = indent + (_WORDS.get(name) or self._word(name))
            if declared and known.access:
                access = X3D_ACCESSES[known.access] if self._head else known.access
                start = b"%s%s %s %s" % (indent, access.encode(), known.type.encode(), self._word(name))
            elif not (is_vrml or self._is_writable(node, name)):
                continue
            if name in links:
                tasks += [b"%s IS %s\n" % (start, self._word(outer)) for outer in links[name]]
            elif name not in node.fields:
                tasks.append(start + b"\n")
            elif type(value) is tuple and is_vrml:  # Fast path for the most common values.
                if value != known.default:
                    tasks.append(b"%s %s\n" % (start, single(value)))
            elif known.access or not is_default(node, value, known.default):
                if type(value) is Element or (type(value) is list and value):
                    tasks += self._nodes(start, self._field_nodes(node, name), type(value) is list, depth)
                else:
                    tasks += self._value(start + b" ", value, known.type, indent)
        return tasks

    def _is_writable(self, node: Element, name: str) -> bool:
        """Checks whether a field can be written in this syntax and version.

        A non-standard XML attribute cannot, because Classic parsers would reject it. Nor can a field that X3D added be
        written in VRML 97; the exporter has already counted those as lost.
        """
        if not node.is_x3d or name not in node.fields:
            return True
        if name not in node.interface and not isinstance(node.text, ClassicFile):
            if MARKUP_ATTRIBUTES.fullmatch(name):
                return False
            if node.proto or node.type in nodes_of(4):
                self.left_out["non-standard field"] += 1
                return False
        return bool(self._head or node.proto) or name in STANDARD.get(node.type, (name,))

    def _nodes(self, start: bytes, nodes: list[Element], is_a_list: bool, depth: int) -> list[Task]:
        indent = indent_of(depth)
        if not is_a_list:
            (node,) = nodes
            return [(self._comments_on(node, indent) + start if node.comments else start) + b" ", (node, depth), b"\n"]
        tasks: list[Task] = [start + b" [\n"]
        inner = indent_of(depth + 1)
        for node in nodes:
            tasks += self._comments_on(node, inner) + inner if node.comments else inner, (node, depth + 1), b"\n"
        return [*tasks, indent + b"]\n"]

    def _value(self, start: bytes, value: Any, kind: str, indent: bytes) -> list[Task]:
        form = type(value)
        if form is np.ndarray:
            if kind == "SFImage":
                return [start + number_text.image(value, indent) + b"\n"]
            if kind == "MFBool":
                return [b"%s[ %s ]\n" % (start, b" ".join(map(single, value.tolist())))]
            if (text := number_text.short_list(value)) is not None:
                return [b"%s[ %s]\n" % (start, text)]
            return [start + b"[", number_text.long_list(value, indent), b"\n%s]\n" % indent]
        if form is Strings:
            return [start + self._strings(value, indent) + b"\n"]
        if form is Verbatim:
            return [start + (_from_xml(value.text) if value.is_xml else encoded(value.text)) + b"\n"]
        return [start + (b"NULL" if value is None else b"[ ]" if form is list else single(value)) + b"\n"]

    def _strings(self, strings: Strings, indent: bytes) -> bytes:
        items = [single(item) for item in self._urls(strings)]
        if len(items) == 1:
            return items[0]
        if sum(map(len, items)) < 70:
            return b"[ %s ]" % b", ".join(items) if items else b"[ ]"
        return b"[\n%s%s]" % (b"".join(b"%s  %s\n" % (indent, item) for item in items), indent)


def _from_xml(text: str) -> bytes:
    """Converts an XML attribute of unknown type to the Classic syntax, by guessing the type from its text."""
    if text.strip().lower() in ("true", "false"):
        return text.strip().upper().encode()
    if not (text.isascii() and _NUMBERS.fullmatch(text)):
        return single(text)
    return (text.strip() if len(text.split()) <= _MAX_VECTOR_SIZE else f"[ {text} ]").encode()
