"""Content as Shape nodes. Of a Shape that was read from VRML, each part that no pass has changed is kept."""

import math
from collections import Counter
from collections.abc import Hashable, Set
from dataclasses import replace
from typing import Any

import numpy as np

from scenec.scene import (
    Attribute,
    Box,
    Cone,
    Cylinder,
    HeightField,
    Material,
    Mesh,
    Node,
    Polygons,
    Polylines,
    Primitive,
    Shape,
    Sphere,
    corners_of,
    geometry_key,
    morphed,
    tessellate,
)
from scenec_plugins.vrml.riders import Source
from scenec_plugins.vrml.syntax.elements import Element, make
from scenec_plugins.vrml.syntax.names import legal_name
from scenec_plugins.vrml.syntax.standard import ATTRIBUTES
from scenec_plugins.vrml.writing.appearance import Appearances
from scenec_plugins.vrml.writing.beside import Beside

_SMOOTH = round(math.pi, 2)


class Shapes:
    def __init__(self, beside: Beside, deforming: Set[object]) -> None:
        self._appearances, self._deforming = Appearances(beside), deforming
        self._shapes: dict[Hashable, Element] = {}
        self._geometries: dict[Hashable, Element] = {}
        self._coordinates: dict[int, Element] = {}
        self.left_out: Counter[str] = Counter()
        self.morphing: dict[tuple[Node, Shape], Element] = {}
        """The geometry of each shape whose points move."""

    def element(self, item: Shape, node: Node, source: Source | None = None) -> Element:
        is_morphing = bool(getattr(item, "morphs", ())) or item in self._deforming
        old, was = (source.parts[1], source.content or {}) if source else (None, {})
        material = item.material if source and was.get("material") is item.material else self._as_vrml_can(item)
        # The appearance that was read goes with coordinates and colours as they were read.
        keeps_appearance = source is not None and was.get("material") is material
        looks = (
            None
            if keeps_appearance
            else (material.double_sided, material.texture is None, material.texture_matrix, material.color)
        )
        key = geometry_key(item), looks, old, (node, item) if is_morphing else None
        if key not in self._geometries:
            self._geometries[key] = self._geometry(item, node, old, was, None if keeps_appearance else material)
        geometry = self._geometries[key]
        if is_morphing and "coord" in geometry.fields:
            self.morphing[node, item] = geometry
        is_flat = geometry.type not in ("IndexedLineSet", "PointSet")
        if source and keeps_appearance:
            return source.element.with_fields(source.element.fields | {"geometry": geometry})
        appearance = self._appearances.element(material, is_flat, "color" in geometry.fields)
        if (key, appearance) not in self._shapes:
            shape = make("Shape", appearance=appearance, geometry=geometry)
            if isinstance(item, HeightField) and geometry.type == "ElevationGrid":
                shape = make("Transform", translation=(-item.size[0] / 2, 0, -item.size[1] / 2), children=[shape])
            self._shapes[key, appearance] = shape
        return self._shapes[key, appearance]

    def _as_vrml_can(self, item: Shape) -> Material:
        material, colors = item.material, item.colors if isinstance(item, Mesh) else None
        if material.texture:
            self.left_out["vertex colours under a texture"] += colors is not None and bool(
                colors[:, :3].min(initial=1) < 1
            )
            self.left_out["mirrored wrapping of a texture"] += "mirror" in material.texture.wrap
        if colors is None or colors.shape[1] < 4 or material.blending == "opaque" or not len(colors):
            return material
        self.left_out["opacity by vertex, but for its mean"] += bool(np.ptp(colors[:, 3]))
        return replace(material, opacity=material.opacity * float(colors[:, 3].mean()))

    def _geometry(
        self, item: Shape, node: Node, old: Element | None, was: dict[str, Any], fresh: Material | None
    ) -> Element:
        """`fresh` is the material, if its Appearance is written anew and the geometry must make up for it."""
        name, solid = old.name if old else legal_name(item.name), not item.material.double_sided
        if isinstance(item, HeightField) and not item.has_holes and item.max_error is None:
            return _elevation_grid(item)
        if isinstance(item, Primitive):
            if old and item.form is was.get("form") and not (fresh and fresh.texture_matrix):
                return old.with_fields(old.fields | {"solid": solid}) if "solid" in old.interface else old
            if not (fresh and fresh.texture_matrix) and (primitive := _primitive(item, name)):
                return primitive
        shape = _indexed(item, node)
        fields: dict[str, Any] = {"coord": self._coordinate(shape, old, was)}
        kind = (
            "IndexedFaceSet"
            if isinstance(shape, Polygons)
            else "IndexedLineSet"
            if isinstance(shape, Polylines)
            else "PointSet"
        )
        if isinstance(shape, Polygons):
            fields = {
                "solid": solid,
                "ccw": shape.anticlockwise,
                "convex": shape.convex,
                "creaseAngle": shape.crease_angle,
            } | fields
        if not isinstance(shape, Mesh):
            fields["coordIndex"] = shape.corners
        for attribute_name, (field, *_) in ATTRIBUTES.items():
            attribute = getattr(shape, attribute_name, None)
            is_as_read = old and old.type == kind and field in old.fields and attribute is was.get(attribute_name)
            if old and is_as_read and not fresh and (attribute is None or not _is_made_up(attribute_name, old)):
                fields |= {
                    key: old.fields[key] for key in (field, f"{field}Index", f"{field}PerVertex") if key in old.fields
                }
            elif attribute is not None and (kind == "IndexedFaceSet" or field == "color"):
                fields |= _attribute_fields(
                    attribute_name, attribute if isinstance(attribute, Attribute) else Attribute(attribute), fresh
                )
        return make(kind, name, **fields)

    def _coordinate(self, shape: Mesh | Polygons | Polylines, old: Element | None, was: dict[str, Any]) -> Element:
        earlier = old.fields.get("coord") if old else None
        if isinstance(earlier, Element) and shape.points is was.get("points"):
            return earlier
        if id(shape.points) not in self._coordinates or shape.morphs:
            self._coordinates[id(shape.points)] = make(
                "Coordinate", earlier.name if earlier else "", point=shape.points
            )
        return self._coordinates[id(shape.points)]


def _is_made_up(attribute: str, old: Element) -> bool:
    """Whether texture coordinates came from the bounding box, which a pass may have changed."""
    given = old.fields.get("texCoord") if attribute == "texture_coordinates" else True
    return given is None or (isinstance(given, Element) and "point" in given.interface and not len(given["point"]))


def _indexed(item: Shape, node: Node) -> Mesh | Polygons | Polylines:
    """Faces or lines; a mesh only for dots."""
    shape = item.form.surface() if isinstance(item, Primitive) else item
    if isinstance(shape, Polygons | Polylines):
        return shape
    mesh = tessellate(shape, shaded=False)
    mesh = replace(morphed(mesh, node.weights), morphs=mesh.morphs)
    colors, normals, on_picture = (
        None if v is None else Attribute(v) for v in (mesh.colors, mesh.normals, mesh.texture_coordinates)
    )
    if mesh.indices.shape[1] == 1:
        dots = mesh.indices[:, 0]
        is_each_once = np.array_equal(dots, np.arange(len(mesh.points)))
        return mesh if is_each_once else Mesh(mesh.points[dots], dots[:, None], colors=colors and colors.values[dots])
    if mesh.indices.shape[1] == 2:
        return Polylines(mesh.points, corners_of(mesh.indices), colors, morphs=mesh.morphs)
    on_picture = on_picture if item.material.texture or not isinstance(item, Primitive) else None
    crease_angle = _SMOOTH if isinstance(item, HeightField) else 0.0
    return Polygons(
        mesh.points, corners_of(mesh.indices), colors, normals, on_picture, crease_angle, morphs=mesh.morphs
    )


def _attribute_fields(name: str, attribute: Attribute, fresh: Material | None) -> dict[str, Any]:
    field, kind, inner = ATTRIBUTES[name]
    values = attribute.values
    if name == "colors":
        if fresh and fresh.texture:
            return {}
        # Four decimals tell all 8-bit colours apart, even dark ones that were linear.
        values = (values[:, :3] * np.array(fresh.color if fresh else 1, values.dtype)).clip(0, 1).round(4)
    elif name == "texture_coordinates":
        # Rounding multiplies, which must not overflow in single precision.
        values = (fresh.on_picture(values) if fresh else values).clip(-1e30, 1e30).astype(values.dtype, copy=False)
        values = (values * np.array([1, -1], values.dtype) + np.array([0, 1], values.dtype)).round(7)
    per_vertex = {f"{field}PerVertex": False} if attribute.by_face else {}
    return {field: make(kind, **{inner: values}), f"{field}Index": attribute.indices, **per_vertex}


def _primitive(item: Primitive, name: str) -> Element | None:
    form = item.form
    if isinstance(form, Box | Sphere | Cylinder | Cone) and not item.material.double_sided:
        fields = {
            "bottomRadius" if (type(form), key) == (Cone, "radius") else key: value for key, value in vars(form).items()
        }
        return make(type(form).__name__, name, **fields)
    return None


def _elevation_grid(field: HeightField) -> Element:
    rows, columns = field.heights.shape
    grid: dict[str, Any] = {
        "xDimension": columns,
        "zDimension": rows,
        "xSpacing": field.spacing[0],
        "zSpacing": field.spacing[1],
    }
    grid |= {"creaseAngle": _SMOOTH, "solid": not field.material.double_sided, "height": field.heights}
    if field.material.texture:
        on_picture = field.texture_coordinates(np.arange(columns), np.arange(rows)[:, None]).reshape(-1, 2)
        grid |= _attribute_fields("texture_coordinates", Attribute(on_picture), field.material)
    elif field.colors:
        grid |= _attribute_fields("colors", Attribute(field.colors.at(field.heights).reshape(-1, 3)), field.material)
    return make("ElevationGrid", **grid)
