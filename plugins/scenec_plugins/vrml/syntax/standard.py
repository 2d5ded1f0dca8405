"""The fields of the standards' nodes, with their types and defaults."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from sys import intern
from typing import Any

from scenec_plugins.vrml.syntax.values import READERS, VECTOR_SIZES


@dataclass(frozen=True, slots=True)
class Field:
    """One field of a node's interface."""

    type: str
    default: Any = None
    access: str = ""
    """`field`, `exposedField`, `eventIn` or `eventOut`, where a PROTO or a Script declares it."""
    size: int = 0
    """How many numbers its value has, if it is a standard node's single vector."""


Interface = dict[str, Field]


@cache
def nodes_of(version: int) -> dict[str, Interface]:
    """The interface of each node of version 1 or 97."""
    nodes: dict[str, Interface] = {}
    for line in Path(__file__).with_name(f"nodes-{version}.txt").read_text("utf-8").splitlines()[1:]:
        if not line.startswith(" "):
            interface = nodes[intern(line)] = {}
            continue
        kind, name, default = line.split(maxsplit=2)
        value = READERS[kind](default) if kind in READERS else () if kind == "MFNode" else None
        interface[intern(name)] = Field(intern(kind), value, size=VECTOR_SIZES.get(kind, 0))
    return nodes


STANDARD = nodes_of(97)
PHONG_EXPONENT = 128
"""At a shininess of 1."""
CHILDREN = dict.fromkeys(("Transform", "Group", "Anchor", "Billboard", "Collision"), "children")
CHILDREN |= {"LOD": "level", "Switch": "choice"}
"""The grouping nodes, and the field that holds each one's children."""
ATTRIBUTES = {
    "colors": ("color", "Color", "color"),
    "normals": ("normal", "Normal", "vector"),
    "texture_coordinates": ("texCoord", "TextureCoordinate", "point"),
}
"""For each attribute of a shape: its field, the node in that field, and that node's own field."""
