"""Parses the XML of one model file in a 3MF package."""

import re
from array import array
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from scenec.arrays import Floats
from scenec.errors import quoted
from scenec.importing import member_name
from scenec.text import LARGEST_NUMBER, Attributes
from scenec_plugins.three_mf.package import Package

UNSET = -1
"""The property group or index of a triangle that has none."""

_METRES = {"micron": 1e-6, "millimeter": 1e-3, "centimeter": 1e-2, "inch": 0.0254, "foot": 0.3048, "meter": 1.0}
# A file may require these extensions. Each is either read, or leaves the meshes valid when it is left out.
_KNOWN_EXTENSIONS = re.compile(r"/(?:core|material|production|trianglesets|slice|beamlattice|displacement)/")
_UNSUPPORTED = {
    "beamlattice": "beam lattice",
    "slicestack": "stack of slices",
    "displacementmesh": "displacement map",
    "booleanshape": "boolean shape",
    "levelset": "level set",
    "volumedata": "volumetric property",
    "mirrormesh": "mirrored mesh",
}
_GROUPS = ("basematerials", "colorgroup", "texture2d", "texture2dgroup", "compositematerials", "multiproperties")
_COLOR = re.compile(r"#((?:[0-9a-fA-F]{2}){3,4})")


class Reference(NamedTuple):
    """A build item or a component, which is an instance of an object."""

    file: str
    id: int
    matrix: Floats
    line: int


@dataclass(eq=False)
class Object:
    """A 3MF <object>, which consists of a mesh or of references to other objects."""

    name: str
    type: str
    line: int
    default_property: tuple[int, int]
    """The group and the index of the property for triangles that have none."""
    coordinates: "array[float]" = field(default_factory=lambda: array("d"))
    indices: "array[int]" = field(default_factory=lambda: array("i"))
    properties: "array[int]" = field(default_factory=lambda: array("i"))
    """Five numbers for each triangle that has properties: its number, its group, and an index for each vertex."""
    paint: dict[int, str] = field(default_factory=dict)
    """A slicer's code for the filaments of each painted triangle."""
    components: list[Reference] = field(default_factory=list)


@dataclass(eq=False)
class Group:
    """A resource that describes appearance, such as a list of colours or a texture."""

    kind: str
    attributes: Attributes
    line: int
    rows: list[tuple[float, ...]] = field(default_factory=list)
    names: list[str] = field(default_factory=list)


def rgba_of(text: str) -> tuple[float, ...] | None:
    """Parses `#RRGGBB` or `#RRGGBBAA` as four numbers from 0 to 1. Returns None for any other text."""
    found = _COLOR.fullmatch(text.strip())
    return tuple(byte / 255 for byte in bytes.fromhex(found[1].ljust(8, "F"))) if found else None


class Model:
    """The resources and the build items of one model file."""

    def __init__(self, package: Package, name: str) -> None:
        self.metres = _METRES["millimeter"]
        self.objects: dict[int, Object] = {}
        self.groups: dict[int, Group] = {}
        self.items: list[Reference] = []
        self.left_out = Counter[str]()
        self._name = name
        self._object: Object | None = None
        self._group: Group | None = None
        package.parse(name, self._start, self._end)
        self.path = package.location(name)

    def _start(self, tag: str, attributes: Attributes, line: int) -> None:
        tag = tag.rpartition(":")[2]
        try:
            if self._object:
                self._add_to_object(self._object, tag, attributes, line)
            elif self._group:
                _add_to_group(self._group, tag, attributes)
            else:
                self._add_resource(tag, attributes, line)
        except OverflowError:
            raise ValueError("an index is too large") from None

    def _end(self, tag: str) -> None:
        if tag.endswith("object"):
            self._object = None
        elif self._group and tag.endswith(self._group.kind):
            self._group = None

    def _add_resource(self, tag: str, attributes: Attributes, line: int) -> None:
        if tag == "model":
            self._read_header(attributes)
        elif tag == "item":
            self.items.append(self._reference(attributes, line))
        elif tag == "object":
            default = _integer(attributes.get("pid", UNSET)), _integer(attributes.get("pindex", 0))
            self._object = Object(attributes.get("name", ""), attributes.get("type", "model"), line, default)
            if self.objects.setdefault(_integer(attributes["id"]), self._object) is not self._object:
                raise ValueError(f"another object already has the id {attributes['id']}")
        elif tag in _GROUPS:
            self._group = self.groups[_integer(attributes["id"])] = Group(tag, attributes, line)
            if "displaypropertiesid" in attributes:
                self.left_out["gloss or translucency of a material"] += 1
        elif tag in _UNSUPPORTED:
            self.left_out[_UNSUPPORTED[tag]] += 1

    def _read_header(self, attributes: Attributes) -> None:
        unit = attributes.get("unit", "millimeter")
        if unit not in _METRES:
            raise ValueError(f"the unit {quoted(unit)} is not one of {', '.join(_METRES)}")
        self.metres = _METRES[unit]
        for prefix in attributes.get("requiredextensions", "").split():
            namespace = attributes.get(f"xmlns:{prefix}", prefix)
            if not _KNOWN_EXTENSIONS.search(namespace):
                raise ValueError(f"the file requires the unsupported extension {namespace}; export it as plain meshes")

    def _add_to_object(self, owner: Object, tag: str, attributes: Attributes, line: int) -> None:
        if tag == "triangle":
            if len(attributes) > 3:
                _add_properties(owner, attributes)
            owner.indices.extend((int(attributes["v1"]), int(attributes["v2"]), int(attributes["v3"])))
        elif tag == "vertex":
            owner.coordinates.extend((float(attributes["x"]), float(attributes["y"]), float(attributes["z"])))
        elif tag == "component":
            owner.components.append(self._reference(attributes, line))
        elif tag in _UNSUPPORTED:
            self.left_out[_UNSUPPORTED[tag]] += 1

    def _reference(self, attributes: Attributes, line: int) -> Reference:
        matrix = np.eye(4)
        if numbers := _numbers(attributes.get("transform", "").split()):
            if len(numbers) != 12:
                raise ValueError(f"the transform has {len(numbers)} numbers instead of 12")
            matrix[:3] = np.reshape(numbers, (4, 3)).T
        file = next((member_name(value) for key, value in attributes.items() if key.endswith(":path") and value), None)
        return Reference(file or self._name, _integer(attributes["objectid"]), matrix, line)


def _add_properties(owner: Object, attributes: Attributes) -> None:
    """Records the properties and the paint of the triangle that is about to be added to an object."""
    number = len(owner.indices) // 3
    group = int(attributes.get("pid", owner.default_property[0]))
    if first := attributes.get("p1", "" if group == owner.default_property[0] else "0"):
        second, third = attributes.get("p2", first), attributes.get("p3", first)
        owner.properties.extend((number, group, int(first), int(second), int(third)))
    if paint := attributes.get("paint_color") or attributes.get("slic3rpe:mmu_segmentation"):
        owner.paint[number] = paint


def _add_to_group(group: Group, tag: str, attributes: Attributes) -> None:
    match group.kind, tag:
        case ("basematerials", "base") | ("colorgroup", "color"):
            text = attributes["displaycolor" if tag == "base" else "color"]
            if not (color := rgba_of(text)):
                raise ValueError(f"the colour {quoted(text)} is not of the form #RRGGBB or #RRGGBBAA")
            group.rows.append(color)
            group.names.append(attributes.get("name", ""))
        case "texture2dgroup", "tex2coord":
            group.rows.append(_numbers([attributes["u"], attributes["v"]]))
        case "compositematerials", "composite":
            group.rows.append(_numbers(attributes["values"].split()))
        case "multiproperties", "multi":
            group.rows.append(tuple(map(_integer, attributes["pindices"].split())))


def _integer(text: str | int) -> int:
    if abs(number := int(text)) >= 2**31:
        raise OverflowError
    return number


def _numbers(words: list[str]) -> tuple[float, ...]:
    numbers = tuple(map(float, words))
    if not all(abs(number) < LARGEST_NUMBER for number in numbers):
        raise ValueError("a number is not finite, or is too large")
    return numbers
