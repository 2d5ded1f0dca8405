"""Parses X3D's XML syntax into the same elements as the Classic syntax."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from scenec import limits
from scenec.errors import quoted
from scenec.text import Attributes, parse_xml
from scenec_plugins.vrml.syntax.elements import Document, Element, Head, Proto
from scenec_plugins.vrml.syntax.scopes import ACCESSES, LENIENT_NODES, ParserBase, Warn, head_of
from scenec_plugins.vrml.syntax.standard import CHILDREN, Field, containers, nodes_of
from scenec_plugins.vrml.syntax.tokens import File
from scenec_plugins.vrml.syntax.values import (
    NODE_TYPES,
    READERS,
    BadValueError,
    Strings,
    Verbatim,
    default_value,
    recovered_value,
)

MARKUP_ATTRIBUTES = re.compile(r"class|id|style|xmlns|.*:.*")
"""Matches the attributes that belong to XML or HTML, and are not X3D fields."""

_RESERVED_ATTRIBUTES = ("DEF", "USE", "containerField")
_ROUTE = ("fromNode", "fromField", "toNode", "toField")


class _OpenElement(NamedTuple):
    """An XML element whose end tag has not been reached."""

    handle_child: Callable[[str, Attributes, int], "_OpenElement"]
    """Handles a child element, given its tag, its attributes and its line number."""
    end: Callable[[], None] | None = None
    text: list[str] | None = None


def parse_x3d_xml(data: bytes, path: Path, warn: Warn) -> Document:
    """Parses an X3D XML file into a document. `warn` receives line numbers in place of token indices."""
    return _XmlParser(path, warn).document(data)


class _XmlParser(ParserBase):
    def __init__(self, path: Path, warn: Warn) -> None:
        super().__init__(File(path, 3), Head(), warn)
        self._ignored = _OpenElement(lambda *_: self._ignored)
        self._open = [_OpenElement(self._in_the_file)]
        self._max_depth = limits.DEPTH.value
        self._comments: list[str] = []
        self._spellings = {kind.lower(): kind for kind in self._standard}
        self._forward_references: dict[tuple[int, str], Element] = {}
        """The nodes whose USE precedes their DEF, by the depth of their scope and their name."""

    def document(self, data: bytes) -> Document:
        parse_xml(data, self._file.path, self._start, self._end, self._add_text, self._add_comment)
        self._end_scope()
        self._document.closing = self._taken_comments()
        return self._document

    def _start(self, tag: str, attributes: Attributes, line: int) -> None:
        self._open.append(self._open[-1].handle_child(tag.rpartition(":")[2], attributes, line))
        if len(self._open) > self._max_depth:
            raise limits.DEPTH.error(self._max_depth + 1, self._file.path)

    def _end(self, _: str) -> None:
        if end := self._open.pop().end:
            end()

    def _add_text(self, text: str) -> None:
        if (parts := self._open[-1].text) is not None:
            parts.append(text)

    def _add_comment(self, text: str) -> None:
        self._comments += (f"# {line.strip()}".rstrip() for line in text.strip().splitlines())

    def _taken_comments(self) -> tuple[str, ...]:
        comments = tuple(self._comments)
        self._comments.clear()
        return comments

    def _end_scope(self) -> None:
        for (depth, name), node in self._forward_references.items():
            if depth == len(self._scopes):
                raise node.error(f"USE of {quoted(name)} has no matching DEF")
        super()._end_scope()

    def _in_the_file(self, tag: str, attributes: Attributes, line: int) -> _OpenElement:
        if tag.upper() != "X3D":
            raise self._file.error(f"the file is not X3D: its root element is {quoted(tag)}", line)
        head = self._document.head = head_of(attributes.get("version", ""))
        head.profile = attributes.get("profile", "").strip() or head.profile
        self._file.version = int(head.version[0])
        self._standard = nodes_of(self._file.version)
        return _OpenElement(partial(self._in_x3d, head))

    def _in_x3d(self, head: Head, tag: str, attributes: Attributes, line: int) -> _OpenElement:
        if tag.lower() in ("head", "header"):
            return _OpenElement(partial(self._in_head, head))
        if tag.lower() == "scene":
            self._document.opening += self._taken_comments()
            return _OpenElement(self._in_a_scope)
        return self._in_a_scope(tag, attributes, line)

    def _in_head(self, head: Head, tag: str, attributes: Attributes, _: int) -> _OpenElement:
        if tag == "meta":
            head.metas.append(attributes)
        elif tag == "component":
            head.components[attributes["name"]] = READERS["SFInt32"](attributes.get("level", "1"))
        elif tag == "unit":
            size = READERS["SFDouble"](attributes["conversionFactor"])
            head.units[attributes["category"]] = attributes.get("name", "unit"), size
        return self._ignored

    def _in_a_scope(self, tag: str, attributes: Attributes, line: int) -> _OpenElement:
        if statement := self._statement(tag, attributes, line):
            return statement
        node, opened = self._node(tag, attributes, line)
        self._scopes[-1].scope.nodes.append(node)
        return opened

    def _statement(self, tag: str, attributes: Attributes, line: int) -> _OpenElement | None:
        if tag.upper() == "ROUTE":
            self._add_route(tuple(attributes[name].strip() for name in _ROUTE), line)
        elif tag == "IMPORT":
            exported = attributes.get("exportedDEF") or attributes["importedDEF"]
            self._import(attributes["inlineDEF"], exported, attributes.get("AS", ""), line)
        elif tag == "EXPORT":
            self._export(attributes["localDEF"], attributes.get("AS", ""), line)
        elif tag in ("ProtoDeclare", "ExternProtoDeclare"):
            proto = Proto(Element(attributes["name"], {}, "", {}, self._file, line, comments=self._taken_comments()))
            if tag == "ProtoDeclare":
                self._start_proto(proto)
            else:
                proto.urls = self._strings(attributes.get("url", ""))
            return _OpenElement(partial(self._in_a_proto, proto), partial(self._end_proto, proto))
        else:
            return None
        return self._ignored

    def _in_a_proto(self, proto: Proto, tag: str, attributes: Attributes, line: int) -> _OpenElement:
        if tag == "field":
            return self._declaration(proto.head, attributes, with_value=proto.urls is None)
        if tag == "ProtoInterface":
            return _OpenElement(partial(self._in_a_proto, proto))
        if tag != "ProtoBody" or proto.urls is not None:
            raise ValueError("expected ProtoInterface, ProtoBody or field inside a prototype declaration")
        self._end_interface()
        return _OpenElement(self._in_a_scope)

    def _end_proto(self, proto: Proto) -> None:
        if proto.urls is None:
            self._end_scope()
        self._declare(proto)

    def _node(self, tag: str, attributes: Attributes, line: int) -> tuple[Element, _OpenElement]:
        is_an_instance = tag == "ProtoInstance"
        used = attributes.get("USE")
        if used and used in self._scopes[-1].nodes:
            return self._scopes[-1].nodes[used], self._ignored
        kind = attributes["name"] if is_an_instance else tag
        if kind not in self._standard and kind not in self._scopes[-1].protos:
            kind = self._spellings.get(kind.lower(), kind)
        name = used or attributes.get("DEF", "")
        node = self._element(kind, name, line)
        key = len(self._scopes), name
        if used:  # Browsers allow a USE before its DEF.
            return self._forward_references.setdefault(key, node), self._ignored
        if key in self._forward_references and self._forward_references[key].type == kind:
            node = self._forward_references.pop(key)
        node.comments = self._taken_comments()
        self._enter(node)
        for field, text in attributes.items():
            if field not in _RESERVED_ATTRIBUTES and not (is_an_instance and field == "name"):
                self._attribute(node, field, text, line)
        if "url" not in node.interface:
            return node, _OpenElement(partial(self._in_a_node, node))
        code: list[str] = []
        return node, _OpenElement(partial(self._in_a_node, node), partial(self._add_code, node, code), code)

    def _add_code(self, node: Element, parts: list[str]) -> None:
        """Appends the text content of a Script or a shader to its `url` field."""
        if (code := "".join(parts).strip()) and node.interface["url"].type == "MFString":
            node.fields.setdefault("url", self._strings("")).append(code)

    def _in_a_node(self, parent: Element, tag: str, attributes: Attributes, line: int) -> _OpenElement:
        if tag == "IS":
            return _OpenElement(partial(self._in_is, parent))
        if tag == "field" and self._may_declare(parent):
            parent.interface = dict(parent.interface)
            return self._declaration(parent, attributes, with_value=True)
        if tag == "fieldValue":
            name = attributes["name"]
            known = parent.interface.get(name)
            if known and known.type in NODE_TYPES:
                parent.fields[name] = [] if known.type == "MFNode" else None
            elif "value" in attributes or known:
                self._attribute(parent, name, attributes.get("value", ""), line)
            return _OpenElement(partial(self._in_a_field, parent, name))
        if statement := self._statement(tag, attributes, line):
            return statement
        node, opened = self._node(tag, attributes, line)
        self._add_to_field(parent, attributes.get("containerField") or self._container(parent, node), node, line)
        return opened

    def _in_is(self, node: Element, _: str, attributes: Attributes, line: int) -> _OpenElement:
        self._connect(node, attributes["nodeField"], attributes["protoField"], line)
        return self._ignored

    def _in_a_field(self, parent: Element, name: str, tag: str, attributes: Attributes, line: int) -> _OpenElement:
        if statement := self._statement(tag, attributes, line):
            return statement
        node, opened = self._node(tag, attributes, line)
        self._add_to_field(parent, name, node, line)
        return opened

    def _container(self, parent: Element, node: Element) -> str:
        """Returns the parent's field for a node that has no `containerField`.

        If the parent lacks the node's default field, the result is the field that browsers choose.
        """
        if node.type.startswith("Metadata") and not node.proto:
            return "value" if parent.type == "MetadataSet" else "metadata"
        first = node.proto.body.nodes[:1] if node.proto else []
        usual = containers().get(first[0].type if first else node.type, "children")
        if usual in parent.interface or not parent.is_group:
            return usual
        return (
            next(name for name in CHILDREN[parent.type] if name in parent.interface) if usual == "children" else usual
        )

    def _add_to_field(self, parent: Element, name: str, node: Element, line: int) -> None:
        if name not in parent.interface:
            name = self._matching_field(parent, name, line) or name
        known = parent.interface.get(name)
        given = parent.fields.get(name)
        if (known and known.type not in NODE_TYPES) or isinstance(given, Verbatim):
            raise ValueError(f"the field {quoted(name)} of {parent.type} cannot contain nodes")
        if known and known.type == "SFNode":
            if given is not None and given is not node:
                self._warn(f"{parent.type} has two nodes in its {name} field, so the last one is used", line)
            parent.fields[name] = node
        elif isinstance(given, list):
            given.append(node)
        else:
            parent.fields[name] = [node] if known else node if given is None else [given, node]

    def _declaration(self, node: Element, attributes: Attributes, *, with_value: bool) -> _OpenElement:
        name = attributes["name"]
        kind = attributes["type"]
        access = ACCESSES.get(attributes.get("accessType", "initializeOnly"))
        if access is None or (kind not in READERS and kind not in NODE_TYPES):
            raise ValueError("expected an accessType such as inputOutput, and a type such as SFVec3f")
        node.interface[name] = Field(kind, None, access)
        if with_value and access in ("field", "exposedField"):
            value = self._value(node, name, kind, attributes.get("value", ""))
            node.fields[name] = default_value(kind) if value is None else value
        return _OpenElement(partial(self._in_a_field, node, name))

    def _attribute(self, node: Element, name: str, text: str, line: int) -> None:
        if name not in node.interface and not MARKUP_ATTRIBUTES.fullmatch(name):
            name = self._matching_field(node, name, line) or name
        known = node.interface.get(name)
        try:
            value = self._value(node, name, known.type, text) if known else Verbatim(text, is_xml=True)
        except ValueError as error:
            if not LENIENT_NODES.search(node.type):
                raise
            self._warn(f"in <{node.type}>, {error}, so the attribute is ignored", line)
            return
        if value is not None:
            node.fields[name] = value

    def _value(self, node: Element, name: str, kind: str, text: str) -> Any:
        """Parses an XML attribute as a field's value. Returns None for SFNode and MFNode, and for a blank SF value.

        A blank SFString is returned as it is.
        """
        if kind == "SFString":
            return text
        is_blank = not text or text.isspace()
        if kind in NODE_TYPES or (is_blank and kind.startswith("SF")):
            return None
        try:
            return self._strings(text) if kind == "MFString" else READERS[kind]("[ ]" if is_blank else text.strip())
        except BadValueError as error:
            value = recovered_value(error, text, node.type, name, kind)
            if value is None:
                raise ValueError(f"in {name}, {error}") from None
            return value

    def _strings(self, text: str) -> Strings:
        """Parses an MFString. A single string may lack its quotes, as it does in many files."""
        text = text.strip()
        strings: Strings = READERS["MFString"](f"[{text}]") if text[:1] in '"' else Strings([text])
        strings.origin = self._file.path
        return strings
