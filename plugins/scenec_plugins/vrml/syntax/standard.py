"""The fields of the standards' nodes, with their types and defaults."""

import math
from dataclasses import dataclass, replace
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

X3D_VERSIONS = (3, 4)
"""The other versions of the language are VRML's: 1 and 97."""


@cache
def nodes_of(version: int) -> dict[str, Interface]:
    """The interface of each node of a version. X3D 3 is given the nodes of 4 too, as browsers do."""
    if version == 3:
        nodes = dict(nodes_of(4))
        spot = nodes["SpotLight"]
        nodes["SpotLight"] = spot | {"beamWidth": replace(spot["beamWidth"], default=math.pi / 4)}
        nodes["CADLayer"] = nodes["CADLayer"] | {"visible": _field("MFBool", "[]")}
        return nodes
    nodes = {}
    for line in _table("x3d" if version == 4 else str(version)):
        if not line.startswith(" "):
            interface = nodes[intern(line.split()[0])] = {"metadata": Field("SFNode")} if version == 4 else {}
            continue
        kind, name, default = line.split(maxsplit=2)
        interface[intern(name)] = _field(kind, default)
    return nodes


@cache
def containers() -> dict[str, str]:
    """For each node of X3D, the field of its parent that XML puts it in, unless it says another."""
    return dict(line.split() for line in _table("x3d") if not line.startswith(" "))


def _table(name: str) -> list[str]:
    return Path(__file__).with_name(f"nodes-{name}.txt").read_text("utf-8").splitlines()[1:]


@cache
def _field(kind: str, default: str) -> Field:
    value = READERS[kind](default) if kind in READERS else () if kind == "MFNode" else None
    return Field(intern(kind), value, size=VECTOR_SIZES.get(kind, 0))


STANDARD = nodes_of(97)
PHONG_EXPONENT = 128
"""At a shininess of 1."""
TRANSFORMS = ("Transform", "CADPart", "HAnimHumanoid", "HAnimJoint", "HAnimSite", "EspduTransform")
"""The nodes that have the five fields of a transform."""
_GROUPS = ("Group", "Anchor", "Billboard", "Collision", "StaticGroup", "CADAssembly", "CADLayer", "HAnimSegment")
CHILDREN: dict[str, tuple[str, ...]] = {
    **dict.fromkeys((*TRANSFORMS, *_GROUPS, "PickableGroup", "Layer", "Viewport"), ("children",)),
    "LOD": ("level", "children"),
    "Switch": ("choice", "children"),
    "CADFace": ("shape",),
    "LayerSet": ("layers",),
    "HAnimHumanoid": ("skeleton", "skin", "viewpoints", "children"),
}
"""The grouping nodes, and the fields that hold what each one shows, in any version."""
CHOOSING = {"LayerSet": "order", "CADLayer": "visible"}
"""The groups that may show only some of their children, and the field that says which."""
RENAMED_IN_X3D = {"LOD": ("level", "children"), "Switch": ("choice", "children"), "Collision": ("collide", "enabled")}
"""For a node, the name that one of its fields has in VRML 97, and in X3D."""
X3D_ACCESSES = {
    "field": "initializeOnly",
    "exposedField": "inputOutput",
    "eventIn": "inputOnly",
    "eventOut": "outputOnly",
}
DECLARING = ("Script", "ComposedShader", "PackagedShader", "ShaderProgram")
"""The nodes that may declare fields of their own."""
ATTRIBUTES = {
    "colors": ("color", "Color", "color"),
    "normals": ("normal", "Normal", "vector"),
    "texture_coordinates": ("texCoord", "TextureCoordinate", "point"),
}
"""For each attribute of a shape: its field, the node in that field, and that node's own field."""
