"""Repairs the IS connections that old browsers accepted, and for which current ones reject the whole file."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from scenec.errors import quoted
from scenec_plugins.vrml.syntax.elements import Element
from scenec_plugins.vrml.syntax.values import Strings, default_value

_COMPATIBLE_TYPES = ({"SFFloat", "SFTime"}, {"SFColor", "SFVec3f"}, {"MFColor", "MFVec3f"}, {"MFFloat", "MFTime"})
_EVENT_IN = re.compile(r"set_.*|(?:add|remove)Children").fullmatch
_EVENT_OUT = re.compile(r".*_changed|is[A-Z].*|time|(?:bind|collide|cycle|enter|exit|touch)Time").fullmatch
_FIXED_GEOMETRY = ("Box", "Cone", "Cylinder", "Sphere", "Extrusion", "FontStyle")
"""The node types whose fields are all read only once, in VRML 97."""
_FIXED_FIELDS = re.compile(r".*Index|.*PerVertex|ccw|convex|solid|creaseAngle|repeat[ST]|[xz](?:Dimension|Spacing)")


class Connection(NamedTuple):
    """An IS statement, which connects the field `name` of a node to the field `outer` of the enclosing PROTO."""

    node: Element
    name: str
    outer: str
    token: int

    @property
    def access(self) -> str:
        """The access type of the node's field or event."""
        known = self.node.interface.get(self.name)
        if known is None:
            return "eventIn" if _EVENT_IN(self.name) else "eventOut" if _EVENT_OUT(self.name) else "exposedField"
        is_fixed = not self.node.is_x3d and (self.node.type in _FIXED_GEOMETRY or _FIXED_FIELDS.fullmatch(self.name))
        return known.access or ("field" if is_fixed else "exposedField")

    @property
    def is_declared(self) -> bool:
        """Whether the node declares the field itself, as a Script does."""
        known = self.node.interface.get(self.name)
        return known is not None and bool(known.access) and not self.node.proto


def connect(head: Element | None, connections: Sequence[Connection]) -> Iterator[tuple[str, int]]:
    """Adds the IS connections of a PROTO or a file to their nodes, and repairs or drops the invalid ones.

    Yields a warning for each of those, with the index of its token. `head` is the interface of the scope's PROTO, or
    None for the top level of a file.
    """
    by_field: defaultdict[str, list[Connection]] = defaultdict(list)
    for connection in connections:
        by_field[connection.outer].append(connection)
    for outer, uses in by_field.items():
        if head and outer in head.interface:
            yield from _redeclare(head, outer, uses)
    for connection in connections:
        node, name, outer, token = connection
        is_exposed = head and outer in head.interface and head.interface[outer].access == "exposedField"
        if is_exposed and connection.is_declared and connection.access in ("field", "eventOut"):
            yield f"the {connection.access} {quoted(name)} IS an exposedField, so it is read as one too", token
            node.interface[name] = replace(node.interface[name], access="exposedField")
        if fault := _fault(head, connection):
            yield f"{quoted(f'{name} IS {outer}')} is ignored, because {fault}", token
            if connection.is_declared and connection.access in ("field", "exposedField"):
                node.fields.setdefault(name, default_value(node.interface[name].type))
        else:
            links = node.links or {}
            node.links = links | {name: (*links.get(name, ()), outer)}


def _redeclare(head: Element, outer: str, uses: list[Connection]) -> Iterator[tuple[str, int]]:
    """Gives a PROTO's field the type and the access that all its uses need, if that keeps its values."""
    old = new = head.interface[outer]
    if old.access == "exposedField" and all(use.access == "field" and not use.is_declared for use in uses):
        new = replace(new, access="field")
    types = {use.node.interface[use.name].type for use in uses if use.name in use.node.interface}
    wanted = types.pop() if len(types) == 1 else old.type
    # A list of nodes stays a list, because instances may give several.
    if wanted not in (old.type, "SFNode") and _is_convertible(old.type, wanted):
        new = replace(new, type=wanted)
        if outer in head.fields:
            head.fields[outer] = converted(head.fields[outer], old.type, wanted)
    if new != old:
        head.interface[outer] = new
        change = f"{quoted(outer)} is read as {new.access} {new.type}, not {old.access} {old.type}"
        yield f"{change}, to match the field that IS connects it to", uses[0].token


def _fault(head: Element | None, connection: Connection) -> str:
    """Returns the reason why an IS connection is invalid, or an empty string if it is valid."""
    if head is None:
        return "IS is allowed only inside a PROTO"
    node, name, outer, _ = connection
    declared = head.interface.get(outer)
    if declared is None:
        is_event_of_field = outer.removeprefix("set_").removesuffix("_changed") in head.interface
        return "" if is_event_of_field else f"the PROTO {head.type} has no field {quoted(outer)}"
    known = node.interface.get(name)
    if known and not _is_convertible(declared.type, known.type):
        return f"it connects an {known.type} to an {declared.type}"
    accesses = {connection.access, declared.access}
    is_script_input = connection.is_declared and connection.access == "eventIn"
    if len(accesses) > 1 and ("exposedField" not in accesses or is_script_input):
        return f"their access types, {connection.access} and {declared.access}, differ"
    return ""


def _is_convertible(given: str, wanted: str) -> bool:
    return given == wanted or converted(default_value(given), given, wanted) is not NotImplemented


def converted(value: Any, given: str, wanted: str) -> Any:
    """Converts a value between field types, or returns NotImplemented.

    The standard forbids this, but browsers accept a single value in place of a list.
    """
    if given == wanted or {given, wanted} in _COMPATIBLE_TYPES:
        return value
    if (given, wanted) == ("SFNode", "MFNode"):
        return [value] if value else []
    if (given, wanted) == ("MFNode", "SFNode"):
        return value[0] if value else None
    if (given, wanted) == ("SFString", "MFString"):
        return Strings([value])
    if (given, wanted) == ("SFInt32", "SFFloat"):
        return float(value)
    return np.array([value]) if wanted == "M" + given[1:] else NotImplemented
