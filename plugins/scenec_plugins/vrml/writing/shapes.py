"""Converts scene content to Shape nodes. The unchanged parts of a Shape that was read from VRML are reused."""

import math
from collections.abc import Callable, Hashable, Set
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from scenec.scene import (
    Attribute,
    Box,
    Cone,
    Cylinder,
    GridShading,
    HeightField,
    Material,
    Mesh,
    Node,
    Polygons,
    Polylines,
    Primitive,
    Shape,
    Sphere,
)
from scenec.scene.geometry import corners_of, geometry_key, morphed, with_explicit_vertices, without_unused_points
from scenec_plugins.vrml.native import NodeSource
from scenec_plugins.vrml.syntax.elements import Element, make, make_x3d
from scenec_plugins.vrml.syntax.names import legal_name
from scenec_plugins.vrml.syntax.standard import ATTRIBUTES
from scenec_plugins.vrml.writing.appearance import AppearanceWriter, first_maps, mapping_name

_SMOOTH = round(math.pi, 2)
_KINDS = {Polygons: "IndexedFaceSet", Polylines: "IndexedLineSet", Mesh: "PointSet"}


class _MaterialBaking(NamedTuple):
    """The properties of a material that must be baked into a shape's geometry."""

    new_material: Material | None
    """The material if a new Appearance is written for it, or None if the original Appearance is kept."""
    colors: Callable[[np.ndarray], Element | None]


class ShapeWriter:
    """Converts the scene's shapes to VRML Shape nodes for the file that is being written."""

    def __init__(self, appearances: AppearanceWriter, deforming: Set[object]) -> None:
        self._appearances = appearances
        self._deforming = deforming
        self._shapes: dict[Hashable, Element] = {}
        self._geometries: dict[Hashable, Element] = {}
        self._coordinates: dict[int, Element] = {}
        self.morphing: dict[tuple[Node, Shape], Element] = {}
        """The geometry node of each shape whose vertices are animated."""

    def element(self, item: Shape, node: Node, source: NodeSource | None = None) -> Element:
        """Returns the VRML Shape for one of a scene node's shapes. `source` is given if it was read from a Shape."""
        is_morphing = bool(getattr(item, "morphs", ())) or item in self._deforming
        old = source.parts[1] if source else None
        as_read: dict[str, Any] = (source and source.content) or {}
        # The original Appearance needs the texture coordinates and colours in their original form.
        keeps_appearance = (
            source is not None
            and as_read.get("material") is item.material
            and self._appearances.can_keep(source)
            and not getattr(item, "other_uv_sets", ())
        )
        material = item.material if keeps_appearance else self._appearances.nearest_material(item)
        original = source.parts[0] if source and keeps_appearance else None
        material_key = (
            _geometry_dependencies(material)
            if not keeps_appearance
            else original
            if original and original.is_x3d
            else None
        )
        key = geometry_key(item), material_key, old, (node, item) if is_morphing else None
        if key not in self._geometries:
            new_material = None if keeps_appearance else material
            baking = _MaterialBaking(
                new_material, partial(self._appearances.colors, new_material=new_material, original=original)
            )
            self._geometries[key] = self._geometry(item, node, old, as_read, baking)
        geometry = self._geometries[key]
        if is_morphing and "coord" in geometry.fields:
            self.morphing[node, item] = geometry
        is_surface = geometry.type not in ("IndexedLineSet", "PointSet")
        if source and keeps_appearance:
            return _positioned(source.element.with_fields(source.element.fields | {"geometry": geometry}), item)
        appearance = self._appearances.element(material, is_surface, "color" in geometry.fields)
        if (key, appearance) not in self._shapes:
            self._shapes[key, appearance] = _positioned(make("Shape", appearance=appearance, geometry=geometry), item)
        return self._shapes[key, appearance]

    def _geometry(
        self, item: Shape, node: Node, old: Element | None, as_read: dict[str, Any], baking: _MaterialBaking
    ) -> Element:
        new_material = baking.new_material
        name = old.name if old else legal_name(item.name)
        solid = not item.material.double_sided
        if isinstance(item, HeightField) and not (item.surface or item.has_holes) and item.max_error is None:
            return _elevation_grid(item, baking)
        if isinstance(item, Primitive) and not (
            new_material and any(used.transform for used in new_material.maps.values())
        ):
            if old and item.form is as_read.get("form"):
                return old.with_fields(old.fields | {"solid": solid}) if "solid" in old.interface else old
            if primitive := _primitive(item, name):
                return primitive
        shape = _indexed(item, node, is_deforming=item in self._deforming, is_x3d=self._appearances.is_x3d)
        fields: dict[str, Any] = {"coord": self._coordinate(shape, old, as_read)}
        kind = _KINDS[type(shape)]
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
            is_unchanged = old and old.type == kind and field in old.fields and attribute is as_read.get(attribute_name)
            if (
                old
                and is_unchanged
                and not new_material
                and (attribute is None or not _is_generated(attribute_name, old))
            ):
                fields |= {
                    key: old.fields[key] for key in (field, f"{field}Index", f"{field}PerVertex") if key in old.fields
                }
            elif attribute is not None and (kind == "IndexedFaceSet" or field == "color"):
                whole = attribute if isinstance(attribute, Attribute) else Attribute(attribute)
                fields |= _attribute_fields(attribute_name, whole, baking)
        return make(kind, name, **fields)

    def _coordinate(self, shape: Mesh | Polygons | Polylines, old: Element | None, as_read: dict[str, Any]) -> Element:
        earlier = old.fields.get("coord") if old else None
        if isinstance(earlier, Element) and shape.points is as_read.get("points"):
            return earlier
        if isinstance(shape, Polygons) and shape.texture_coordinates and shape.texture_coordinates.values.shape[1] > 2:
            # This one is not shared, because the importer keeps only one UV set for a Coordinate that has a name.
            return make("Coordinate", earlier.name if earlier else "", point=shape.points)
        if id(shape.points) not in self._coordinates or shape.morphs:
            self._coordinates[id(shape.points)] = make(
                "Coordinate", earlier.name if earlier else "", point=shape.points
            )
        return self._coordinates[id(shape.points)]


def _is_generated(attribute: str, old: Element) -> bool:
    """Checks whether an attribute is texture coordinates generated from the bounding box, which a pass may change."""
    given = old.fields.get("texCoord") if attribute == "texture_coordinates" else True
    return given is None or (isinstance(given, Element) and "point" in given.interface and not len(given["point"]))


def _geometry_dependencies(material: Material) -> Hashable:
    """Returns the properties of a material that affect geometry. Shapes share geometry only if these are equal."""
    blends = material.opacity if material.blending != "opaque" else None
    return (
        material.double_sided,
        not material.color_map,
        tuple((uv_set, used.transform) for uv_set, used in first_maps(material).items() if used.transform),
        material.color,
        material.unlit,
        blends,
    )


def _positioned(shape: Element, item: Shape) -> Element:
    """Wraps a height field's Shape in a Transform if necessary, since an ElevationGrid starts at the origin."""
    if isinstance(item, HeightField) and shape["geometry"].type == "ElevationGrid":
        west, north, _ = item.grid_to_ground[:, 2].tolist()
        return make("Transform", translation=(west, 0, north), children=[shape]) if west or north else shape
    return shape


def _indexed(item: Shape, node: Node, *, is_deforming: bool, is_x3d: bool) -> Mesh | Polygons | Polylines:
    """Returns a shape as polygons or polylines, or as a mesh if it consists of points.

    For X3D, the texture coordinates have two columns for each UV set.
    """
    mesh = with_explicit_vertices(item, shaded=False)
    if isinstance(mesh, Polygons | Polylines):
        return mesh
    if not (mesh.morphs or is_deforming):  # Keyframes are written for all the vertices of an animated mesh.
        mesh = without_unused_points(mesh)
    mesh = replace(morphed(mesh, node.weights), morphs=mesh.morphs)
    colors, normals, uvs = (
        None if v is None else Attribute(v) for v in (mesh.colors, mesh.normals, mesh.texture_coordinates)
    )
    if mesh.indices.shape[1] == 1:
        indices = mesh.indices[:, 0]
        is_each_once = np.array_equal(indices, np.arange(len(mesh.points)))
        return (
            mesh
            if is_each_once
            else Mesh(mesh.points[indices], indices[:, None], colors=colors and colors.values[indices])
        )
    if mesh.indices.shape[1] == 2:
        return Polylines(mesh.points, corners_of(mesh.indices), colors, morphs=mesh.morphs)
    uvs = uvs if item.material.maps or not isinstance(item, Primitive) else None
    if uvs and is_x3d and mesh.other_uv_sets:
        uvs = Attribute(np.hstack([uvs.values, *mesh.other_uv_sets]))
    crease_angle = 0.0
    if isinstance(item, HeightField):
        crease_angle = item.shading.crease_angle if item.shading else _SMOOTH
    return Polygons(mesh.points, corners_of(mesh.indices), colors, normals, uvs, crease_angle, morphs=mesh.morphs)


def _attribute_fields(name: str, attribute: Attribute, baking: _MaterialBaking) -> dict[str, Any]:
    field, kind, inner = ATTRIBUTES[name]
    values = attribute.values
    per_vertex = {f"{field}PerVertex": False} if attribute.by_face else {}
    if name == "texture_coordinates":
        part: Element | None = _texture_coordinates(values, baking.new_material)
    else:
        part = baking.colors(values) if name == "colors" else make(kind, **{inner: values})
    return {field: part, f"{field}Index": attribute.indices, **per_vertex} if part else {}


def _texture_coordinates(table: np.ndarray, new_material: Material | None) -> Element:
    """Returns a TextureCoordinate or MultiTextureCoordinate node for an array with two columns for each UV set.

    The UV transforms of `new_material`, if it is given, are baked into the coordinates.
    """
    firsts = first_maps(new_material)
    sets = []
    for uv_set, values in enumerate(np.hsplit(table, table.shape[1] // 2)):
        moved = firsts[uv_set].transformed(values) if uv_set in firsts else values
        # Rounding multiplies, which must not overflow in single precision.
        moved = moved.clip(-1e30, 1e30).astype(table.dtype, copy=False)
        sets.append((moved * np.array([1, -1], table.dtype) + np.array([0, 1], table.dtype)).round(7))
    if len(sets) == 1:
        return make("TextureCoordinate", point=sets[0])
    nodes = [make_x3d("TextureCoordinate", mapping=mapping_name(number), point=uvs) for number, uvs in enumerate(sets)]
    return make_x3d("MultiTextureCoordinate", texCoord=nodes)


def _primitive(item: Primitive, name: str) -> Element | None:
    form = item.form
    if isinstance(form, Box | Sphere | Cylinder | Cone) and not item.material.double_sided:
        fields = {
            "bottomRadius" if (type(form), key) == (Cone, "radius") else key: value for key, value in vars(form).items()
        }
        return make(type(form).__name__, name, **fields)
    return None


def _elevation_grid(field: HeightField, baking: _MaterialBaking) -> Element:
    rows, columns = field.shape
    colors, normals, uvs, crease_angle, anticlockwise = field.shading or GridShading(crease_angle=_SMOOTH)
    if uvs is None and field.material.maps:
        uvs = Attribute(field.texture_coordinates(np.arange(columns), np.arange(rows)[:, None]).reshape(-1, 2))
    elif colors is None and field.colors and not field.material.color_map:
        colors = Attribute(field.colors.at(field.heights).reshape(-1, 3))
    grid: dict[str, Any] = {
        "xDimension": columns,
        "zDimension": rows,
        "xSpacing": field.spacing[0],
        "zSpacing": field.spacing[1],
        "creaseAngle": crease_angle,
        "solid": not field.material.double_sided,
        "ccw": anticlockwise,
        "height": field.grid[:, :],
    }
    for name, attribute in zip(ATTRIBUTES, (colors, normals, uvs), strict=True):
        grid |= _attribute_fields(name, attribute, baking) if attribute else {}
    return make("ElevationGrid", legal_name(field.name), **grid)
