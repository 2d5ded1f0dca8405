"""Formats elements in X3D's XML syntax."""

import re
from functools import partial
from typing import Any

import numpy as np

from scenec.text import to_valid_unicode
from scenec_plugins.vrml.syntax import number_text
from scenec_plugins.vrml.syntax.elements import IMPORT, Element, Proto
from scenec_plugins.vrml.syntax.number_text import single
from scenec_plugins.vrml.syntax.printer import NO_FIELD, Printer, Task, declared_names, indent_of, is_default
from scenec_plugins.vrml.syntax.standard import STANDARD, X3D_ACCESSES, containers
from scenec_plugins.vrml.syntax.values import Strings, Verbatim

_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", "'": "&apos;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"})
_NOT_IN_A_TAG = re.compile(r"[^A-Za-z0-9_.:-]|^(?=[^A-Za-z_])|^$")
_NOT_IN_AN_ID = re.compile(r"[^\w.-]|[\xaa-\xbe\u2000-\u206f\u2190-\u2bff]")
_CODE = re.compile(r"(?:ecma|java|vrml)script:(?!.*(?:\]\]>|\r))", re.DOTALL)
_STABLE_CONTAINERS = ("children", "geometry", "material", "color")
_RESERVED = ("DEF", "USE", "containerField")


class XmlPrinter(Printer):
    """Prints X3D as XML. Attributes use single quotes, so that the strings inside them need no escapes."""

    _TOP_DEPTH = 2
    _HAS_UNIQUE_NAMES = True  # The schema makes each DEF an XML ID.
    _DEFINITION = b" DEF='%s'"
    _ROUTE = b"<ROUTE fromNode='", b"' fromField='%s'", b" toNode='", b"' toField='%s'/>\n"

    def _opening(self, comments: tuple[str, ...]) -> bytes:
        head = self._head
        assert head is not None
        tags = [("component", {"name": name, "level": str(level)}) for name, level in head.components.items()]
        tags += [
            ("unit", {"category": category, "name": name, "conversionFactor": repr(size)})
            for category, (name, size) in head.units.items()
        ]
        tags += [("meta", meta) for meta in head.metas]
        lines = b"".join(b"    <%s%s/>\n" % (tag.encode(), _attributes(attributes)) for tag, attributes in tags)
        return b'<?xml version="1.0" encoding="UTF-8"?>\n%s<X3D%s>\n%s  <Scene>\n' % (
            self._comments(comments, b""),
            _attributes({"profile": head.profile, "version": head.version}),
            lines and b"  <head>\n%s  </head>\n" % lines,
        )

    def _closing(self, comments: tuple[str, ...]) -> bytes:
        return b"  </Scene>\n</X3D>\n" + self._comments(comments, b"")

    def _comments(self, comments: tuple[str, ...], indent: bytes) -> bytes:
        texts = (re.sub("-(?=-)", "- ", _xml_safe(comment[1:].strip())) for comment in comments)
        return b"".join(b"%s<!-- %s -->\n" % (indent, text.encode()) for text in texts)

    def _name_of(self, node: Element) -> str:
        """Returns a node's DEF name as an XML ID. A name from an X3D file is kept, since other files may use it."""
        if node.text and node.is_x3d:
            return _xml_safe(node.name)
        name = _NOT_IN_AN_ID.sub("_", to_valid_unicode(node.name))
        return f"_{name}" if re.match(r"[\d.-]", name) else name

    def _word(self, name: str) -> bytes:
        return _escaped(name)

    _encoded_name = _word

    def _import_or_export(self, statement: Element, other: Element) -> None:
        exported = _escaped(statement.fields["exported"])
        if statement.type == IMPORT:
            self._print_reference(other, b"<IMPORT inlineDEF='", b"' importedDEF='%s'" % exported)
            self._print_reference(statement, b" AS='", b"'/>\n")
        else:
            self._print_reference(other, b"<EXPORT localDEF='", b"' AS='%s'/>\n" % exported)

    def _declaration(self, proto: Proto, name: str, depth: int) -> list[Task]:
        indent = indent_of(depth)
        if proto.urls is not None:
            start = b"%s<ExternProtoDeclare name='%s' url='%s'>\n" % (indent, _escaped(name), self._strings(proto.urls))
            return [start, *self._declared(proto.head, depth + 1), indent + b"</ExternProtoDeclare>\n"]
        inner = indent_of(depth + 1)
        tasks: list[Task] = [b"%s<ProtoDeclare name='%s'>\n" % (indent, _escaped(name))]
        if fields := self._declared(proto.head, depth + 2):
            tasks += inner + b"<ProtoInterface>\n", self._start_scope, *fields, self._end_scope
            tasks.append(inner + b"</ProtoInterface>\n")
        tasks += inner + b"<ProtoBody>\n", *self._scope(proto.body, depth + 2), inner + b"</ProtoBody>\n"
        return [*tasks, indent + b"</ProtoDeclare>\n"]

    def _node(self, node: Element, depth: int, container: str = "") -> None:
        tag = b"ProtoInstance" if node.proto else _tag(node.type)
        start = b"<%s name='%s'" % (tag, _escaped(self._type_of(node))) if node.proto else b"<" + tag
        usual = "children" if node.proto else containers().get(node.type, "children")
        # The versions of X3D disagree on the default containerField of some X3D-only nodes.
        is_usual = container == usual and (node.type in STANDARD or usual in _STABLE_CONTAINERS)
        container_attribute = b"" if is_usual or not container else _attributes({"containerField": container})
        if node in self._scopes[-1].defined:
            self._print_reference(node, start + b" USE='", b"'%s/>" % container_attribute)
            return
        self._pieces.append(start)
        self._define(node)
        attributes, content = self._fields(self._in_this_version(node), depth + 1)
        ending = [b">\n", *content, b"%s</%s>" % (indent_of(depth), tag)] if content else [b"/>"]
        self._tasks += [container_attribute, *attributes, *ending][::-1]

    def _fields(self, node: Element, depth: int) -> tuple[list[Task], list[Task]]:
        """Returns the entries for the printer's work stack that write a node's XML attributes and child elements."""
        attributes: list[Task] = []
        links = node.links or {}
        content = self._declared(node, depth) + _connections(links, depth)
        # The schema puts a node's metadata before its other children.
        fields = {"metadata": node.fields["metadata"]} | node.fields if "metadata" in node.fields else node.fields
        for name, value in fields.items():
            known = node.interface.get(name, NO_FIELD)
            if node.proto:
                content += (
                    [] if name in links else self._field_element(b"fieldValue", {"name": name}, node, name, depth)
                )
            elif known.access or name in links or is_default(node, value, known.default):
                continue
            elif type(value) in (Element, list):
                content += self._children(node, name, name, depth)
            elif node.type == "Script" and name == "url" and len(value) == 1 and _CODE.match(value[0]):
                content.append(b"<![CDATA[%s]]>\n" % _xml_safe(value[0]).encode())
            elif value is not None:
                word = _tag(f"{name}_" if name in _RESERVED else name)
                attributes += b" %s='" % word, *self._value(value, known.type, depth), b"'"
        return attributes, content

    def _declared(self, node: Element, depth: int) -> list[Task]:
        tasks: list[Task] = []
        for name in declared_names(node):
            known = node.interface[name]
            attributes_of_field = {"name": name, "type": known.type, "accessType": X3D_ACCESSES[known.access]}
            tasks += self._field_element(b"field", attributes_of_field, node, name, depth)
        return tasks

    def _field_element(
        self, tag: bytes, attributes_of_field: dict[str, str], node: Element, name: str, depth: int
    ) -> list[Task]:
        """Returns the entries for the printer's work stack that write a <field> or <fieldValue> and its value."""
        indent = indent_of(depth)
        start = b"%s<%s%s" % (indent, tag, _attributes(attributes_of_field))
        value = None if name in (node.links or ()) else node.fields.get(name)
        if value is None or (type(value) is list and not value):
            return [start + b"/>\n"]
        if type(value) in (Element, list):
            return [start + b">\n", *self._children(node, name, "", depth + 1), b"%s</%s>\n" % (indent, tag)]
        return [start + b" value='", *self._value(value, node.interface.get(name, NO_FIELD).type, depth), b"'/>\n"]

    def _children(self, node: Element, name: str, container: str, depth: int) -> list[Task]:
        indent = indent_of(depth)
        tasks: list[Task] = []
        for child in self._field_nodes(node, name):
            start = self._comments_on(child, indent) + indent if child.comments else indent
            tasks += start, partial(self._node, child, depth, container), b"\n"
        return tasks

    def _value(self, value: Any, kind: str, depth: int) -> list[Task]:
        if type(value) is np.ndarray:
            if kind == "SFImage":
                return [number_text.image(value, indent_of(depth))]
            if kind == "MFBool":
                return [b" ".join(map(single, value.tolist())).lower()]
            text = number_text.short_list(value)
            return [number_text.long_list(value, indent_of(depth)) if text is None else text.rstrip()]
        if type(value) is Strings:
            return [self._strings(value)]
        if type(value) is Verbatim:
            return [_escaped(value.text if value.is_xml else _from_classic(value.text))]
        return [_escaped(value) if isinstance(value, str) else single(value).lower()]

    def _strings(self, strings: Strings) -> bytes:
        items = (item.replace("\\", "\\\\").replace('"', '\\"') for item in self._urls(strings))
        return _escaped(" ".join(f'"{item}"' for item in items))


def _connections(links: dict[str, tuple[str, ...]], depth: int) -> list[Task]:
    indent = indent_of(depth)
    pairs = ({"nodeField": name, "protoField": outer} for name, outers in links.items() for outer in outers)
    lines = b"".join(b"%s  <connect%s/>\n" % (indent, _attributes(pair)) for pair in pairs)
    return [b"%s<IS>\n%s%s</IS>\n" % (indent, lines, indent)] if lines else []


def _from_classic(text: str) -> str:
    """Converts a Classic value of unknown type to an XML attribute, by guessing the type from its text."""
    if text in ("TRUE", "FALSE"):
        return text.lower()
    return text[1:-1].strip() if text[:1] == "[" or text.count('"') == 2 else text


def _attributes(values: dict[str, str]) -> bytes:
    return b"".join(b" %s='%s'" % (_tag(name), _escaped(text)) for name, text in values.items())


def _tag(name: str) -> bytes:
    return _NOT_IN_A_TAG.sub("_", name).encode()


def _xml_safe(text: str) -> str:
    return _NOT_IN_XML.sub(" ", to_valid_unicode(text))


def _escaped(text: str) -> bytes:
    return _xml_safe(text).translate(_ESCAPES).encode()
