"""Converts VRML 1.0 shapes, with the state that they are drawn in, to VRML 97 Shape nodes."""

import math
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from scenec_plugins.vrml.syntax.elements import Element, make
from scenec_plugins.vrml.syntax.names import legal_name
from scenec_plugins.vrml.syntax.standard import nodes_of
from scenec_plugins.vrml.syntax.values import Strings

SHAPES = ("AsciiText", "Cone", "Cube", "Cylinder", "IndexedFaceSet", "IndexedLineSet", "PointSet", "Sphere")
_PARTS = {"Cone": ("SIDES", "BOTTOM"), "Cylinder": ("SIDES", "TOP", "BOTTOM")}
# A cube's vertices, and its faces in material binding order: front, back, left, right, top, bottom.
_CUBE = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])
_CUBE_SIDES = np.array([1, 5, 7, 3, -1, 4, 0, 2, 6, -1, 0, 1, 3, 2, -1, 5, 4, 6, 7, -1, 3, 7, 6, 2, -1, 0, 4, 5, 1, -1])


def _default(kind: str) -> Element:
    return Element(kind, {}, "", nodes_of(1)[kind])


class State(NamedTuple):
    """The traversal state of VRML 1.0: the most recent property node of each type."""

    Coordinate3: Element = _default("Coordinate3")
    FontStyle: Element = _default("FontStyle")
    Material: Element = _default("Material")
    MaterialBinding: Element = _default("MaterialBinding")
    Normal: Element = _default("Normal")
    NormalBinding: Element = _default("NormalBinding")
    ShapeHints: Element = _default("ShapeHints")
    Texture2: Element = _default("Texture2")
    TextureCoordinate2: Element = _default("TextureCoordinate2")
    Texture2Transform: tuple[float, ...] | None = None
    """The product of all the texture transforms so far, as the six numbers of a 2 x 3 matrix."""

    def after(self, node: Element) -> "State":
        """Returns the VRML 1.0 traversal state after a property node, such as a Material, has been applied."""
        if node.type != "Texture2Transform":
            return self._replace(**{node.type: node})  # type: ignore[arg-type]
        cosine = math.cos(node["rotation"])
        sine = math.sin(node["rotation"])
        linear = np.array([[cosine, -sine], [sine, cosine]]) * node["scaleFactor"]
        matrix = np.column_stack([linear, np.add(node["translation"], node["center"]) - linear @ node["center"]])
        product = np.reshape(self.Texture2Transform or np.eye(2, 3), (2, 3)) @ np.vstack([matrix, (0, 0, 1)])
        return self._replace(Texture2Transform=tuple(product.ravel().tolist()))


PROPERTIES = frozenset(State._fields)


def url_field(name: str, origin: Path) -> Strings:
    """Converts a VRML 1.0 file name to the value of a `url` field."""
    strings = Strings([name])
    strings.origin = origin
    return strings


class Version1Shapes:
    """Converts VRML 1.0 shapes. Each property node is converted once, so that shapes continue to share it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._data_node = cache(_data_node)
        self._material = cache(_material)
        self._texture = cache(self._new_texture)
        self._colors = cache(_colors)
        self.textures: list[Element] = []

    def shape(self, old: Element, state: State) -> Element:
        """Converts a VRML 1.0 geometry node, with its traversal state, to a Shape or a Group of Shapes."""
        binding = state.MaterialBinding["value"].upper()
        by_part = binding.startswith("PER_PART") and len(state.Material["diffuseColor"]) > 1
        if old.type in _PARTS and by_part:
            parts = [(number, {part}) for number, part in enumerate(_PARTS[old.type]) if {part, "ALL"} & old["parts"]]
            return make(
                "Group",
                children=[self._with_appearance(_cone_or_cylinder(old, part), state, number) for number, part in parts],
            )
        if (
            old.type == "Cube"
            and (by_part or binding.startswith("PER_FACE"))
            and (colors := self._colors(state.Material))
        ):
            points = make("Coordinate", point=_CUBE * (old["width"], old["height"], old["depth"]))
            rows = np.arange(6) % len(colors["color"])
            cube = make(
                "IndexedFaceSet",
                coord=points,
                coordIndex=_CUBE_SIDES,
                color=colors,
                colorIndex=rows,
                colorPerVertex=False,
            )
            return self._with_appearance(cube, state)
        geometry = self._geometry(old, state)
        geometry.text = old.text
        geometry.token = old.token
        if old.type == "IndexedFaceSet" and binding.startswith(("PER_FACE", "PER_PART")):
            shapes = [self._with_appearance(part, state, number) for number, part in _by_material(geometry, old, state)]
            return shapes[0] if len(shapes) == 1 else make("Group", children=shapes)
        return self._with_appearance(geometry, state)

    def _with_appearance(self, geometry: Element, state: State, number: int = 0) -> Element:
        is_surface = geometry.type not in ("IndexedLineSet", "PointSet")
        is_prelit = not len(state.Material["diffuseColor"]) and "color" in geometry.fields
        texture = self._texture(state.Texture2) if is_surface else None
        appearance = make(
            "Appearance",
            material=None if is_prelit else self._material(state.Material, number, is_surface),
            texture=texture,
            textureTransform=_texture_transform(state.Texture2Transform)
            if texture and state.Texture2Transform
            else None,
        )
        return make("Shape", appearance=appearance, geometry=geometry)

    def _new_texture(self, old: Element) -> Element | None:
        wraps = {f"repeat{axis}": old[f"wrap{axis}"].upper() != "CLAMP" for axis in "ST"}
        if old["filename"]:
            self.textures.append(
                make("ImageTexture", legal_name(old.name), url=url_field(old["filename"], self._path), **wraps)
            )
            return self.textures[-1]
        return (
            make("PixelTexture", legal_name(old.name), image=old["image"], **wraps) if len(old["image"]) > 3 else None
        )

    def _geometry(self, old: Element, state: State) -> Element:
        if old.type == "Cube":
            return make("Box", size=(old["width"], old["height"], old["depth"]))
        if old.type == "Sphere":
            return make("Sphere", radius=old["radius"])
        if old.type in _PARTS:
            return _cone_or_cylinder(old, old["parts"])
        if old.type == "AsciiText":
            return _text(old, state.FontStyle)
        colors = self._colors(state.Material)
        if old.type == "PointSet":
            points = state.Coordinate3["point"][max(old["startIndex"], 0) :]
            points = points if old["numPoints"] < 0 else points[: old["numPoints"]]
            is_varied = colors and state.MaterialBinding["value"].upper().startswith("PER_")
            point_colors = (
                make("Color", color=np.resize(colors["color"], points.shape)) if colors and is_varied else None
            )
            return make("PointSet", coord=make("Coordinate", point=points), color=point_colors)
        coord_index = old["coordIndex"]
        fields: dict[str, Any] = {
            "coord": self._data_node(state.Coordinate3, "Coordinate", "point"),
            "coordIndex": coord_index,
        }
        if colors:
            fields |= _binding_fields(
                "color", colors, state.MaterialBinding["value"], coord_index, old["materialIndex"]
            )
        if old.type == "IndexedLineSet":
            return make("IndexedLineSet", **fields)
        if len(state.Normal["vector"]):
            binding = state.NormalBinding["value"].upper().replace("DEFAULT", "PER_VERTEX_INDEXED")
            fields |= _binding_fields(
                "normal", self._data_node(state.Normal, "Normal", "vector"), binding, coord_index, old["normalIndex"]
            )
        if len(state.TextureCoordinate2["point"]):
            fields["texCoord"] = self._data_node(state.TextureCoordinate2, "TextureCoordinate", "point")
            fields["texCoordIndex"] = (
                old["textureCoordIndex"] if old["textureCoordIndex"].max(initial=-1) >= 0 else None
            )
        hints = {name: state.ShapeHints[name].upper() for name in ("vertexOrdering", "shapeType", "faceType")}
        is_solid = hints["shapeType"] == "SOLID" and hints["vertexOrdering"].endswith("CLOCKWISE")
        fields |= {
            "solid": is_solid,
            "ccw": hints["vertexOrdering"] != "CLOCKWISE",
            "convex": hints["faceType"] == "CONVEX",
        }
        return make("IndexedFaceSet", creaseAngle=state.ShapeHints["creaseAngle"], **fields)


def _data_node(old: Element, kind: str, field: str) -> Element:
    return make(kind, legal_name(old.name), **{field: old[field]})


def _colors(material: Element) -> Element | None:
    """Returns a Color node for a Material that has several colours, or otherwise None.

    If there are no diffuse colours, the emissive colours are used, because they are precomputed lighting.
    """
    colors = material["diffuseColor"] if len(material["diffuseColor"]) else material["emissiveColor"]
    return make("Color", color=colors) if len(colors) > 1 else None


def _binding_fields(
    field: str, values: Element, binding: str, coord_index: np.ndarray, given: np.ndarray
) -> dict[str, Any]:
    """Returns the fields that bind values per face or per vertex.

    If there are too few values, they repeat cyclically.
    """
    binding = binding.upper()
    count = len(next(iter(values.fields.values())))
    has_indices = binding.endswith("INDEXED") and given.max(initial=-1) >= 0
    if binding.startswith("PER_VERTEX"):
        indices = (
            given if has_indices else coord_index if binding.endswith("INDEXED") else np.cumsum(coord_index >= 0) - 1
        )
        indices = np.where(coord_index < 0, -1, np.resize(indices, len(coord_index)) % count)
        return {field: values, f"{field}Index": None if np.array_equal(indices, coord_index) else indices}
    if binding.startswith("PER_") or field == "normal":
        faces = int(np.count_nonzero((coord_index >= 0) & (np.append(coord_index[1:], -1) < 0)))
        indices = np.resize(given, faces) if has_indices else np.arange(faces) * binding.startswith("PER_")
        return {field: values, f"{field}Index": indices % count, f"{field}PerVertex": False}
    return {}


def _by_material(geometry: Element, old: Element, state: State) -> Iterator[tuple[int, Element]]:
    """Splits a face set by material, and yields each material index with its geometry.

    VRML 97 can vary only the diffuse colour per face, so faces that differ in other properties need separate shapes.
    """
    material = state.Material
    coord_index = old["coordIndex"]
    names = ["transparency", "specularColor", "shininess"]
    if len(material["diffuseColor"]):
        names.append("emissiveColor")
    lists = [material[name].reshape(len(material[name]), -1) for name in names if len(material[name]) > 1]
    count = max([1, len(material["diffuseColor"]), *map(len, lists)])
    numbers = _binding_fields(
        "of",
        make("Color", color=np.zeros((count, 3))),
        state.MaterialBinding["value"],
        coord_index,
        old["materialIndex"],
    )["ofIndex"]
    if not lists or not len(numbers):
        yield 0, geometry
        return
    _, firsts, kinds = np.unique(
        np.hstack([rows[numbers % len(rows)] for rows in lists]), return_index=True, return_inverse=True, axis=0
    )
    is_last = (coord_index >= 0) & (np.append(coord_index[1:], -1) < 0)
    faces = (np.cumsum(is_last) - (is_last | (coord_index < 0))).clip(0, len(numbers) - 1)
    for kind, first in enumerate(firsts):
        fields = dict(geometry.fields)
        for name in {"coordIndex", "colorIndex", "normalIndex", "texCoordIndex"} & set(fields):
            by_face = fields.get(name.replace("Index", "PerVertex")) is False
            fields[name] = (
                fields[name][kinds == kind]
                if by_face
                else np.resize(fields[name], len(coord_index))[kinds[faces] == kind]
            )
        yield int(numbers[first]), geometry.with_fields(fields)


def _material(old: Element, number: int, is_lit: bool) -> Element:
    def value(name: str) -> Any:
        values = old[name] if len(old[name]) else np.zeros((1, *old[name].shape[1:]))
        chosen = values[number % len(values)].tolist()
        return tuple(chosen) if isinstance(chosen, list) else chosen

    fields = {
        name: value(name) for name in ("diffuseColor", "specularColor", "emissiveColor", "shininess", "transparency")
    }
    if "ambientColor" in old.fields:
        fields["ambientIntensity"] = round(min(1, sum(value("ambientColor")) / (sum(fields["diffuseColor"]) or 1)), 4)
    if not is_lit and not any(fields["emissiveColor"]):  # In VRML 97, lines have only their emissive colour.
        fields["emissiveColor"] = fields["diffuseColor"]
    return make("Material", legal_name(old.name), **fields)


def _cone_or_cylinder(old: Element, parts: set[str]) -> Element:
    sizes = {name: old[name] for name in old.interface if name != "parts"}
    return make(old.type, **sizes, **{p.lower().rstrip("s"): bool({p, "ALL"} & parts) for p in _PARTS[old.type]})


def _text(old: Element, font: Element) -> Element:
    style = make(
        "FontStyle",
        size=font["size"],
        family=Strings([font["family"].upper()]),
        style="".join(word for word in ("BOLD", "ITALIC") if word in font["style"]) or "PLAIN",
        spacing=old["spacing"],
        justify=Strings([{"CENTER": "MIDDLE", "RIGHT": "END"}.get(old["justification"].upper(), "BEGIN")]),
    )
    return make("Text", string=old["string"], length=old["width"] if old["width"].any() else None, fontStyle=style)


def _texture_transform(numbers: tuple[float, ...]) -> Element:
    """Converts a 2 x 3 texture matrix to a TextureTransform node.

    VRML 97 translates, rotates and then scales, so a rotation after a non-uniform scale can only be approximated.
    """
    matrix = np.reshape(numbers, (2, 3))
    linear = matrix[:, :2]
    offset = matrix[:, 2]
    angle = math.atan2(-linear[0, 1], linear[0, 0])
    rotation_matrix = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
    scale = np.vecdot(linear, rotation_matrix)
    translation = np.linalg.lstsq(scale[:, None] * rotation_matrix, offset)[0]
    return make(
        "TextureTransform",
        rotation=angle + 0.0,
        scale=tuple(scale.round(12).tolist()),
        translation=tuple(translation.round(12).tolist()),
    )
