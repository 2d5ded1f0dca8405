"""Parses VRML 97, VRML 1.0 and X3D's Classic syntax. An explicit stack replaces recursion, so nodes may nest deeply."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cached_property
from math import hypot
from sys import intern
from typing import Any

from scenec import limits
from scenec.errors import InputError, quoted
from scenec.text import LARGEST_NUMBER
from scenec_plugins.vrml.syntax.elements import URL_FIELDS, Document, Element, Head, Proto
from scenec_plugins.vrml.syntax.scopes import ACCESSES, ParserBase, Warn, spelling_hint
from scenec_plugins.vrml.syntax.standard import Field
from scenec_plugins.vrml.syntax.tokens import END, ROUTE, ClassicFile, quoted_token
from scenec_plugins.vrml.syntax.values import (
    NODE_TYPES,
    NUMBER_STARTS,
    READERS,
    BadValueError,
    Strings,
    Verbatim,
    recovered_value,
)

# X3D's header statements, each with the number of words that follow it.
_HEADER_STATEMENTS = {"META": 2, "PROFILE": 1, "COMPONENT": 1, "UNIT": 3}
_COMPONENT = re.compile(r"([^\s:]+)\s*:\s*(\d{1,3})")
_OPENERS = {"}": "{", "]": "["}
_MAX_HINTS = 10  # Each spelling hint compares a name with every DEF name.
_STRINGS = ("SFString", "MFString")
_IS_NAME = re.compile(r'[^-+.\d\[\]{}"]').match
_IS_DEF_OR_USE = re.compile(r"(DEF|USE)[\s,#]").match
_IS_STATEMENT = re.compile(r"(?:DEF|USE|ROUTE|PROTO|EXTERNPROTO|IMPORT|EXPORT)\b").match
_BARE_NAME = re.compile(r"[^\s,]+\Z", re.ASCII).search


def parse_classic(text: ClassicFile, head: Head | None, warn: Warn) -> Document:
    """Parses a file into a document.

    For X3D, `head` gives the version and receives the other header statements. For VRML, it is None.
    """
    return _ClassicParser(text, head, warn).document()


class _ClassicParser(ParserBase):
    def __init__(self, text: ClassicFile, head: Head | None, warn: Warn) -> None:
        super().__init__(text, head, warn)
        self._text = text
        self._tokens, comments = text.tokens()
        self._comments = comments[::-1]
        self._position = 0
        # Each frame parses until it reaches its end and pops itself, or until it pushes another frame.
        self._stack: list[tuple[Callable[..., None], Any, str]] = []
        self._max_stack_size = 2 * limits.DEPTH.value
        self._forward_references: defaultdict[int, dict[str, Element]] = defaultdict(dict)
        """The placeholders of nodes whose USE precedes their DEF, by the depth of their scope and their name."""
        self._undefined: set[Element] = set()

    def document(self) -> Document:
        document, stack = self._document, self._stack
        document.opening = self._comments_before(0)
        stack.append((self._nodes, document.scope.nodes, END))
        while stack:
            read, target, closer = stack[-1]
            read(target, closer)
        self._end_scope()
        self._remove_undefined()
        document.closing = self._comments_before(len(self._tokens))
        return document

    def _next(self) -> str:
        self._position += 1
        return self._tokens[self._position - 1]

    def _expected(self, what: str) -> InputError:
        return self._text.error(
            f"expected {what}, not {quoted_token(self._tokens[self._position - 1])}", self._position - 1
        )

    def _expect(self, token: str) -> None:
        if self._next() != token:
            raise self._expected(f"'{token}'")

    def _name(self, what: str) -> str:
        if not _IS_NAME(token := self._next()):
            raise self._expected(what)
        return token

    def _comments_before(self, token: int) -> tuple[str, ...]:
        found = []
        while self._comments and self._comments[-1][0] <= token:
            found.append(self._comments.pop()[1])
        return tuple(found)

    def _nodes(self, nodes: list[Element], closer: str) -> None:
        token = self._tokens[self._position]
        self._position += 1
        if token == closer:
            self._stack.pop()
        elif token in _OPENERS and self._repairs_bracket(token, closer):
            return
        elif closer == END and nodes and self._is_trailing_text(token):
            self._warn(f"the text after the last node, from {quoted_token(token)}, is ignored", self._position - 1)
            self._stack.pop()
        elif (token in self._standard or not self._statement(token)) and (node := self._node(token, closer)):
            nodes.append(node)

    @cached_property
    def _surplus(self) -> dict[str, int]:
        """The number of closing brackets of each kind, minus the number of opening ones."""
        counts = Counter(self._tokens)
        return {closer: counts[closer] - counts[opener] for closer, opener in _OPENERS.items()}

    @cached_property
    def _last_statement(self) -> int:
        """The index of the last token that starts a known node or a statement."""
        tokens = self._tokens
        types = self._standard.keys() | self._scopes[0].protos.keys()
        for at in reversed(range(len(tokens) - 1)):
            if (tokens[at] in types and tokens[at + 1] == "{") or _IS_STATEMENT(tokens[at]):
                return at
        return 0

    def _is_trailing_text(self, token: str) -> bool:
        """Checks whether the token that was just read starts text that has no node, such as a mail's signature."""
        if token in self._standard or token in self._scopes[0].protos or self._tokens[self._position] == "{":
            return False
        return not _IS_STATEMENT(token) and self._position - 1 > self._last_statement

    def _lacks_last_brace(self) -> bool:
        """Checks whether the file ends after a complete field of a top-level node, and so lacks only one brace."""
        return len(self._stack) == 2 and self._tokens[self._position - 2] in _OPENERS

    def _repairs_bracket(self, token: str, closer: str) -> bool:
        """Handles an unexpected closing bracket, if the file's totals show that it is stray or one is missing."""
        is_stray = self._surplus[token] > 0
        is_missing = self._surplus.get(closer, 0) < 0
        if not (is_stray or is_missing):
            return False
        fault = f"a {closer!r} is missing before this {token!r}, and is assumed"
        if is_stray:
            fault = f"this {token!r} is read as {closer!r}" if is_missing else f"the unmatched {token!r} is ignored"
        self._warn(fault, self._position - 1)
        if is_stray:
            self._surplus[token] -= 1
        else:
            self._position -= 1
        if is_missing:
            self._surplus[closer] += 1
            self._stack.pop()
        return True

    def _used(self, name: str, token: int) -> Element:
        """Returns the node that a USE names, or a placeholder that a later DEF will fill in."""
        return self._scopes[-1].nodes.get(name) or self._forward_references[len(self._scopes)].setdefault(
            name, Element("", {}, name, {}, self._text, token)
        )

    def _resolved_forward_reference(self, node: Element) -> Element:
        """Returns a newly parsed node, or, if a USE preceded its DEF, that USE's placeholder filled in from it."""
        placeholder = self._forward_references[len(self._scopes)].pop(node.name, None)
        if placeholder is None:
            return node
        self._warn(f"USE of {quoted(node.name)} precedes its DEF, so that later node is used", placeholder.token)
        for slot in Element.__slots__:
            setattr(placeholder, slot, getattr(node, slot))
        return placeholder

    def _end_scope(self) -> None:
        for name, placeholder in self._forward_references.pop(len(self._scopes), {}).items():
            hint = spelling_hint(name, self._scopes[-1].nodes, 0.7) if len(self._undefined) < _MAX_HINTS else ""
            self._warn(f"USE of {quoted(name)} is ignored, because it has no matching DEF{hint}", placeholder.token)
            self._undefined.add(placeholder)
        super()._end_scope()

    def _remove_undefined(self) -> None:
        """Treats each USE that has no DEF as NULL."""
        for element in self._document.elements() if self._undefined else ():
            for name, value in element.fields.items():
                if type(value) is list:
                    value[:] = [node for node in value if node not in self._undefined]
                elif type(value) is Element and value in self._undefined:
                    element.fields[name] = None

    def _node(self, token: str, closer: str = END) -> Element | None:
        """Parses a VRML node up to its opening brace, and pushes the parsing of its fields onto the stack."""
        start = self._position - 1
        name = ""
        known = self._scopes[-1]
        if token not in self._standard:
            if token == "NULL":
                return None
            if _IS_DEF_OR_USE(token) and (found := _BARE_NAME(token)):
                if token[0] == "U":
                    return self._used(found[0], start)
                name = found[0]
                token = self._next()
            if not _IS_NAME(token):
                raise self._expected(f"a node or '{closer}'" if closer and not name else "a node")
        if self._tokens[self._position] != "{":
            raise self._text.error(
                f"expected a node, but {quoted_token(token)} has no '{{' after it", self._position - 1
            )
        self._position += 1
        interface = self._standard.get(token)
        if interface and not (known.protos.maps[0] or known.proto):  # Fast path for a standard node.
            node = Element(intern(token), {}, name, interface, self._text, start)
        else:
            node = self._element(token, name, start if interface else self._position - 2)
        if self._forward_references:
            node = self._resolved_forward_reference(node)
        if self._comments:
            node.comments = self._comments_before(start)
        if name or token in URL_FIELDS:
            self._enter(node)
        self._stack.append((self._fields, node, "}"))
        if len(self._stack) > self._max_stack_size:
            raise limits.DEPTH.error(self._max_stack_size // 2 + 1, self._text.path)
        return node

    def _fields(self, node: Element, closer: str) -> None:
        tokens = self._tokens
        depth = len(self._stack)
        while len(self._stack) == depth:
            name = intern(
                tokens[self._position]
            )  # Interning avoids storing and comparing thousands of copies of each name.
            self._position += 1
            if name == closer:
                self._stack.pop()
            elif closer == "]":
                self._declaration(node, name)
            elif tokens[self._position] == "IS":
                self._link(node, name)
            elif known := node.interface.get(name):
                if not (known.size and self._plain_vectors(node)):
                    self._value(node, name, known.type)
            elif name in ACCESSES and self._may_declare(node):
                node.interface = dict(node.interface)
                self._declaration(node, name)
            elif name == "]" and self._repairs_bracket(name, closer):
                continue
            elif name == END and self._lacks_last_brace():
                self._position -= 1
                self._warn("the last '}' is missing, and is assumed; check that the file is complete", self._position)
                self._stack.pop()
            elif not self._statement(name):
                self._unknown_field(node, name)

    def _plain_vectors(self, node: Element) -> bool:
        """Parses consecutive vector fields whose numbers are separated only by spaces.

        This is a fast path for the most common fields. Returns False if the field whose name was just read is not one.
        """
        tokens = self._tokens
        find = node.interface.get
        start = at = self._position - 1
        while (known := find(tokens[at])) and known.size:
            try:
                match tokens[at + 1].split():  # Using `map` would take 50% longer.
                    case x, y, z if known.size == 3:
                        numbers: tuple[float, ...] = float(x), float(y), float(z)
                    case x, y, z, angle if known.size == 4:
                        numbers = float(x), float(y), float(z), float(angle)
                    case _:
                        break
            except ValueError:
                break
            if not hypot(*numbers) < LARGEST_NUMBER:
                break
            node.fields[intern(tokens[at])] = numbers
            at += 2
        if at > start and tokens[at][:1] in NUMBER_STARTS:  # The last value continues after a comment.
            at -= 2
        if at > start:
            self._position = at
        return at > start

    def _value(self, node: Element, name: str, kind: str) -> None:
        start = self._position
        token = self._tokens[start]
        self._position += 1
        if read := READERS.get(kind):
            if kind in _STRINGS and token[:1] in NUMBER_STARTS and token[-1] not in " ,\t\n":
                token += (
                    self._next() if _IS_NAME(self._tokens[self._position]) else ""
                )  # VRML 1.0 needs no quotes: 3d.png
            elif token == "[" or kind == "SFBitMask" or self._tokens[self._position][:1] in NUMBER_STARTS:
                token = self._whole_value(token)
            try:
                value = node.fields[name] = read(token)
            except BadValueError as error:
                value = recovered_value(error, token, node.type, name, kind)
                if value is None:
                    within = error.within if self._position == start + 1 else 0
                    raise self._text.error(f"in {name}, {error}", start, within) from None
                node.fields[name] = value
            if type(value) is Strings:
                value.origin = self._text.path
        elif kind == "MFNode" and token == "[":
            node.fields[name] = []
            self._stack.append((self._nodes, node.fields[name], "]"))
        else:
            if token == "[":  # Some writers put a single node in brackets.
                self._stack.append((self._close, None, "]"))
                token = "NULL" if self._tokens[self._position] == "]" else self._next()
            inner = self._node(token)
            node.fields[name] = inner if kind == "SFNode" else [inner] if inner else []

    def _close(self, _: None, closer: str) -> None:
        self._expect(closer)
        self._stack.pop()

    def _whole_value(self, token: str) -> str:
        """Joins the tokens of one value: a list, a bit mask in parentheses, or numbers separated by comments."""
        parts = [token]
        while parts[0] == "[" and parts[-1] != "]":
            parts.append(self._next())
            if parts[-1] in ("[", "{", "}", END):
                raise self._expected("a value or ']'")
        while parts[0][:1] == "(" and parts[-1][-1:] not in ")":
            parts.append(self._next())
        while parts[0][:1] in NUMBER_STARTS and self._tokens[self._position][:1] in NUMBER_STARTS:
            parts.append(self._next())
        return " ".join(parts)

    def _unknown_field(self, node: Element, name: str) -> None:
        after = self._tokens[self._position]
        is_vrml_1 = self._text.version == 1
        if is_vrml_1 and (after == "{" or _IS_DEF_OR_USE(name)):
            child = self._node(name)
            node.fields.setdefault("children", []).extend([child] if child else [])
            return
        if is_vrml_1 and "(" in name and (start := name.partition("(")[0]) in node.interface:  # parts(SIDES|TOP)
            self._position -= 1
            self._tokens[self._position] = name.removeprefix(start)
            self._value(node, start, node.interface[start].type)
            return
        if not _IS_NAME(name) or _IS_DEF_OR_USE(name) or after == "{":
            raise self._expected(f"a field of {node.type} or '}}'")
        if known := self._matching_field(node, name, self._position - 1):
            self._value(node, known, node.interface[known].type)
            return
        first = self._position + 1 if after == "[" else self._position
        # This field shares its list with the children that are written without a field name.
        if is_vrml_1 and name == "children":
            self._value(node, name, "MFNode")
        elif _IS_DEF_OR_USE(self._tokens[first]) or (self._tokens[first] and self._tokens[first + 1] == "{"):
            self._value(node, name, "MFNode" if after == "[" else "SFNode")
        elif self._next() in ("}", "]", "{", END):
            raise self._expected(f"a value for {name}")
        else:
            node.fields[name] = Verbatim(self._whole_value(after).strip(" ,\t\n"))

    def _link(self, node: Element, name: str) -> None:
        self._position += 1
        self._connect(node, name, self._name("a field of the PROTO"), self._position - 2)

    def _declaration(self, node: Element, word: str, *, with_value: bool = True) -> None:
        access = ACCESSES.get(word)
        if access is None:
            words = "initializeOnly, inputOutput, inputOnly, outputOnly"
            raise self._expected(f"{words if self._is_x3d else 'field, exposedField, eventIn, eventOut'} or ']'")
        kind = self._next()
        if kind not in READERS and kind not in NODE_TYPES:
            raise self._expected("a type such as SFVec3f")
        name = self._name("a name")
        node.interface[name] = Field(kind, None, access)
        node.fields.pop(name, None)  # An earlier declaration of the same name may have another type.
        if self._tokens[self._position] == "IS":
            self._link(node, name)
        elif with_value and access in ("field", "exposedField"):
            self._value(node, name, kind)

    def _statement(self, token: str) -> bool:
        """Parses a PROTO, EXTERNPROTO, ROUTE, IMPORT, EXPORT or X3D header statement, or returns False if not one."""
        start = self._position - 1
        is_a_node = self._tokens[self._position] == "{"
        if token in _HEADER_STATEMENTS and len(self._stack) == 1 and not is_a_node:
            self._header_statement(token)
        elif token in ("IMPORT", "EXPORT") and not is_a_node:
            self._import_or_export(token, start)
        elif token in ("PROTO", "EXTERNPROTO"):
            head = Element(self._name("a name"), {}, "", {}, self._text, start, comments=self._comments_before(start))
            proto = Proto(head)
            self._expect("[")
            if token == "PROTO":
                self._start_proto(proto)
                self._stack += (self._end_proto, proto, ""), (self._body, proto, ""), (self._fields, head, "]")
            else:
                self._extern(proto)
        elif token == "ROUTE" or (token.startswith("ROUTE") and token[5] in " ,\t\n#"):
            if found := ROUTE.fullmatch(token):
                self._add_route(found.groups(), start)
            elif token == "ROUTE":  # The end of the statement is unknown, so it cannot be skipped.
                raise self._expected("ROUTE node.event TO node.event")
            else:
                self._warn("a ROUTE is ignored, because it is not of the form ROUTE node.event TO node.event", start)
        else:
            return False
        return True

    def _header_statement(self, keyword: str) -> None:
        words = [self._next() for _ in range(_HEADER_STATEMENTS[keyword])]
        while keyword == "COMPONENT" and self._tokens[self._position][:1] in {":", *NUMBER_STARTS}:  # Geometry3D : 2
            words.append(self._next())
        if any(word in ("{", "}", "[", "]", END) for word in words):
            raise self._expected(f"a value for {keyword}")
        head = self._document.head
        try:
            if head is None:  # Some programs write these statements in VRML 97, which can keep them only as comments.
                self._document.opening += (" ".join(f"# {keyword} {' '.join(words)}".split()),)
            elif keyword == "PROFILE":
                head.profile = words[0]
            elif keyword == "META":
                head.metas.append(dict(zip(("name", "content"), map(READERS["SFString"], words), strict=True)))
            elif keyword == "UNIT":
                head.units[words[0]] = words[1], READERS["SFDouble"](words[2])
            elif component := _COMPONENT.match(" ".join(words)):
                head.components[component[1]] = int(component[2])
        except BadValueError as error:
            raise self._text.error(f"in {keyword}, {error}", self._position - 1) from None

    def _import_or_export(self, keyword: str, start: int) -> None:
        given = self._name("a name")
        other = ""
        if self._tokens[self._position] == "AS":
            self._position += 1
            other = self._name("a name")
        if keyword == "EXPORT":
            self._export(given, other, start)
        else:
            inline, _, exported = given.partition(".")
            self._import(inline, exported, other, start)

    def _body(self, proto: Proto, _: str) -> None:
        self._end_interface()
        self._expect("{")
        self._stack[-1] = (self._nodes, proto.body.nodes, "}")

    def _end_proto(self, proto: Proto, _: str) -> None:
        self._stack.pop()
        self._end_scope()
        self._declare(proto)

    def _extern(self, proto: Proto) -> None:
        while (access := self._next()) != "]":
            self._declaration(proto.head, access, with_value=False)
        holder = Element("", {}, "", {})
        self._value(holder, "url", "MFString")
        proto.urls = holder["url"]
        self._declare(proto)
