"""Converts Shape nodes to scene content. Each geometry node is converted once, so shared geometry remains shared."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from scenec import limits
from scenec.scene import (
    Attribute,
    Box,
    Cone,
    Cylinder,
    HeightField,
    Material,
    Mesh,
    Polygons,
    Polylines,
    Primitive,
    Sphere,
    tessellate,
    to_srgb,
)
from scenec.scene.operations import attribute_covers, copy_of
from scenec_plugins.vrml.native import NodeSource
from scenec_plugins.vrml.reading.appearance import AppearanceReader
from scenec_plugins.vrml.reading.extrusion import Extrusion
from scenec_plugins.vrml.reading.files import FileLibrary
from scenec_plugins.vrml.reading.grids import grid_of
from scenec_plugins.vrml.reading.prototypes import Expander
from scenec_plugins.vrml.reading.sets import SETS, indices_of_set
from scenec_plugins.vrml.reading.shapes_2d import LINES_2D, SHAPES_2D, shape_2d
from scenec_plugins.vrml.syntax.elements import Element
from scenec_plugins.vrml.syntax.standard import ATTRIBUTES

Geometry = Mesh | Polygons | Polylines | Primitive | HeightField

_NO_POINTS = np.empty((0, 3))
_COORDINATE_GEOMETRY = {"IndexedFaceSet", "IndexedLineSet", "PointSet", *SETS}
_LINES_AND_POINTS = {"IndexedLineSet", "PointSet", "LineSet", *LINES_2D}
_EQUIVALENT_TYPES = {"CoordinateDouble": "Coordinate", "ColorRGBA": "Color"}


class ShapeReader:
    """Converts the Shape nodes of one scene."""

    def __init__(self, library: FileLibrary, expander: Expander) -> None:
        self._library = library
        self._resolved = expander.resolved
        self._appearances = AppearanceReader(library, expander)
        self._geometry = cache(self._new_geometry)
        self._textured = cache(self._new_textured)
        self._values = cache(self._new_values)
        self._with_uv_sets = cache(self._new_with_uv_sets)
        self._on_first_uv_set = cache(_on_first_uv_set)
        self._extruded_triangles = 0

    def content(self, shape: Element, source: NodeSource) -> Geometry | None:
        """Returns the geometry of a Shape with its material, or None if the Shape displays nothing.

        The Shape's parts and its unsupported features are recorded in `source`.
        """
        appearance, geometry = source.parts = self._resolved(shape["appearance"]), self._resolved(shape["geometry"])
        if shape.fields.get("visible") is False:
            source.losses = ("invisible Shape",)
            return None
        plain = self._geometry(geometry) if geometry and geometry.interface else None
        if geometry is None or plain is None:
            source.losses = (geometry.type,) if geometry else ()
            return None
        is_surface = geometry.type not in _LINES_AND_POINTS and not isinstance(plain, Polylines)
        has_colors = bool(self._part(geometry, "color", "Color"))
        is_double_sided = not geometry["solid"] if "solid" in geometry.interface else geometry.type == "Text"
        material, hides_colors, source.losses, mappings, source.texture_multiplies = self._appearances.material(
            appearance, is_surface, has_colors, is_double_sided
        )
        if isinstance(plain, Primitive) and getattr(plain.form, "lacks_glyphs", False):
            source.losses += ("Text with characters missing from the font",)
        # An image that is missing now may exist when the output is opened, so texture coordinates are needed.
        has_texture = appearance is not None and appearance.fields.get("texture") is not None
        if has_texture or material.maps:
            plain = self._textured(geometry, hides_colors, mappings[0] if mappings else "")
            sets = [self._part(geometry, "texCoord", "TextureCoordinate", mapping) for mapping in mappings]
            if len(set(sets)) > 1 and (mesh := self._with_uv_sets(geometry, hides_colors, mappings)):
                plain = mesh
            elif len(sets) > 1:
                usable = tuple(part is sets[0] for part in sets)
                material = self._on_first_uv_set(material, usable)
                source.losses += () if all(usable) else ("texture map with its own texture coordinates",)
            uvs = self._resolved(geometry.fields.get("texCoord")) if "texCoord" in geometry.interface else None
            if uvs and uvs.type == "MultiTextureCoordinate" and uvs.interface and len(uvs["texCoord"]) > len(set(sets)):
                source.losses += ("unused texture coordinate set",)
            if uvs and not self._part(geometry, "texCoord", "TextureCoordinate"):
                source.losses += (uvs.type,)
        item = copy_of(plain)
        item.material = material
        if shape.is_x3d:
            source.losses += ("metadata",) if shape["metadata"] else ()
            self._apply_x3d_colors(item, is_linear=self._appearances.is_physical(appearance))
        return item

    def _apply_x3d_colors(self, item: Geometry, *, is_linear: bool) -> None:
        """Applies X3D's rules for vertex colours: their alpha replaces the material's, and they may be linear."""
        owner = item.shading if isinstance(item, HeightField) else item
        colors: Any = getattr(owner, "colors", None)
        if colors is None:
            return
        values = colors.values if isinstance(colors, Attribute) else colors
        if values.shape[1] == 4:
            is_transparent = values[:, 3].min(initial=1) < 1
            item.material = replace(
                item.material, opacity=1.0, blending="blend" if is_transparent else item.material.blending
            )
        if not is_linear:
            return
        values = np.column_stack([to_srgb(values[:, :3]), values[:, 3:]])
        colors = colors._replace(values=values) if isinstance(colors, Attribute) else values
        if isinstance(item, HeightField) and item.shading:
            item.shading = item.shading._replace(colors=colors)
        else:
            vars(item)["colors"] = colors

    def _part(self, geometry: Element, field: str, kind: str, mapping: str = "") -> Element | None:
        part = self._resolved(geometry.fields.get(field)) if field in geometry.interface else None
        if part and part.type == f"Multi{kind}" and part.interface:
            parts = list(filter(None, map(self._resolved, part[field])))
            part = next(
                iter([candidate for candidate in parts if candidate.fields.get("mapping") == mapping] or parts), None
            )
        return part if part and part.interface and _EQUIVALENT_TYPES.get(part.type, part.type) == kind else None

    def _new_values(self, part: Element, field: str) -> np.ndarray:
        values: np.ndarray = part[field]
        # In the scene model, v increases downwards.
        return values * (1, -1) + (0, 1) if part.type == "TextureCoordinate" else values

    def _new_geometry(self, element: Element) -> Geometry | None:
        kind = element.type
        name = element.name
        if kind in _COORDINATE_GEOMETRY:
            return self._from_coordinates(element)
        if kind in SHAPES_2D:
            return replace(shape_2d(element), name=name)
        if kind == "Box":
            return Primitive(Box(element["size"]), name=name)
        if kind == "Sphere":
            return Primitive(Sphere(element["radius"]), name=name)
        if kind == "Cone":
            return Primitive(Cone(*(element[key] for key in ("bottomRadius", "height", "side", "bottom"))), name=name)
        if kind == "Cylinder":
            return Primitive(
                Cylinder(*(element[key] for key in ("radius", "height", "side", "top", "bottom"))), name=name
            )
        if kind == "Extrusion":
            self._extruded_triangles += 2 * len(element["spine"]) * len(element["crossSection"])
            limits.GENERATED.check(
                self._extruded_triangles, advice="use fewer spine or crossSection points in the Extrusions"
            )
            return Primitive(Extrusion(element), name=name)
        if kind == "ElevationGrid":
            return self._grid(element)
        if kind == "Text":
            from scenec_plugins.vrml.reading.text import Text

            return Primitive(Text(element, self._part(element, "fontStyle", "FontStyle")), name=name)
        return None

    def _from_coordinates(self, element: Element) -> Geometry:
        coordinate = self._part(element, "coord", "Coordinate")
        points = coordinate["point"] if coordinate else _NO_POINTS
        if element.type == "PointSet":
            colors = self._attribute(element, "colors", None)
            indices = np.arange(len(points))
            values = colors.values.take(indices, axis=0, mode="clip").clip(0, 1) if colors else None
            return Mesh(points, indices[:, None], colors=values, name=element.name)
        if element.type in SETS:
            return self._set(element, points)
        coord_index = element["coordIndex"] if len(points) else element["coordIndex"][:0]
        last = np.maximum.reduce(coord_index, initial=-1)
        if last >= len(points):
            raise element.error(f"coordIndex refers to point {last}, but the valid range is 0 to {len(points) - 1}")
        if element.type == "IndexedLineSet":
            lines = Polylines(points, coord_index, name=element.name)
            lines.colors = self._attribute(element, "colors", lines)
            return lines
        faces = Polygons(
            points, coord_index, None, None, None, element["creaseAngle"], element["ccw"], element["convex"]
        )
        return self._with_attributes(faces, element)

    def _set(self, element: Element, points: np.ndarray) -> Polygons | Polylines:
        corners = indices_of_set(element, len(points)) if len(points) else np.empty(0, np.int32)
        if element.type == "LineSet":
            lines = Polylines(points, corners, name=element.name)
            lines.colors = self._attribute(element, "colors", lines)
            return lines
        crease_angle = np.pi if element["normalPerVertex"] else 0.0
        return self._with_attributes(Polygons(points, corners, None, None, None, crease_angle, element["ccw"]), element)

    def _with_attributes(self, faces: Polygons, element: Element) -> Polygons:
        faces.name = element.name
        for name, (field, *_) in ATTRIBUTES.items():
            if field in element.fields:
                setattr(faces, name, self._attribute(element, name, faces))
        return faces

    def _attribute(
        self, element: Element, name: str, shape: Polygons | Polylines | None, mapping: str = ""
    ) -> Attribute | None:
        field, kind, inner = ATTRIBUTES[name]
        part = self._part(element, field, kind, mapping)
        if not part or not len(part[inner]):
            return None
        indices = element[f"{field}Index"] if f"{field}Index" in element.interface else ()
        by_face = f"{field}PerVertex" in element.interface and not element[f"{field}PerVertex"]
        if shape and element.type in SETS and len(part[inner]) == len(shape.points):
            # Browsers decide by the number of values, and the standard always binds these colours per vertex.
            by_face = False
        attribute = Attribute(self._values(part, inner), np.asarray(indices) if len(indices) else None, by_face)
        if shape is None or attribute_covers(attribute, shape):
            return attribute
        outcome = "the last colour is repeated" if name == "colors" else "the field is ignored"
        self._library.warn(f"{field} has too few values or indices for its {element.type}, so {outcome}", element)
        return _padded(attribute, shape.corners) if name == "colors" else None

    def _grid(self, element: Element) -> Geometry | None:
        columns = max(element["xDimension"], 0)
        rows = max(element["zDimension"], 0)
        limits.CELLS.check(columns * rows)
        if len(element["height"]) < columns * rows:
            self._library.warn(
                f"an ElevationGrid of {columns} x {rows} has only {len(element['height'])} heights, so it is skipped",
                element,
            )
            return None
        attributes = {name: attribute for name in ATTRIBUTES if (attribute := self._attribute(element, name, None))}
        for name, attribute in list(attributes.items()):
            if len(attribute.values) < (columns - attribute.by_face) * (rows - attribute.by_face):
                self._library.warn(
                    f"{ATTRIBUTES[name][0]} has too few values for its ElevationGrid, so the field is ignored", element
                )
                del attributes[name]
        return grid_of(element, attributes)

    def _new_textured(self, element: Element, hides_colors: bool, mapping: str) -> Geometry:
        geometry = self._geometry(element)
        assert geometry is not None
        item = copy_of(geometry)
        if isinstance(item, Polygons):
            item.colors = None if hides_colors else item.colors
            if mapping and "texCoord" in element.fields:
                item.texture_coordinates = self._attribute(element, "texture_coordinates", item, mapping)
            item.texture_coordinates = item.texture_coordinates or Attribute(_default_uvs(item))
        elif isinstance(item, HeightField) and item.shading and hides_colors:
            item.shading = item.shading._replace(colors=None)
        return item

    def _new_with_uv_sets(self, element: Element, hides_colors: bool, mappings: tuple[str, ...]) -> Mesh | None:
        """Converts faces that have several UV sets to a `Mesh`, the only type of shape that supports more than one.

        Returns None for a grid, and if a ROUTE or a skin may refer to the vertices, because a mesh renumbers them.
        """
        faces = self._textured(element, hides_colors, mappings[0])
        coordinate = self._part(element, "coord", "Coordinate")
        if not isinstance(faces, Polygons) or not coordinate or coordinate.name or coordinate.generation:
            return None
        sets = list(filter(None, (self._attribute(element, "texture_coordinates", faces, name) for name in mappings)))
        if len(sets) < len(mappings):
            return None
        # The sets share their indices, so they are tessellated together as the columns of one table.
        count = min(len(uvs.values) for uvs in sets)
        table = np.hstack([uvs.values[:count] for uvs in sets])
        mesh = tessellate(replace(faces, texture_coordinates=sets[0]._replace(values=table)))
        if mesh.texture_coordinates is None:
            return None
        first, *others = map(np.ascontiguousarray, np.hsplit(mesh.texture_coordinates, len(sets)))
        for uvs in others:
            uvs.setflags(write=False)
        return replace(mesh, texture_coordinates=first, other_uv_sets=tuple(others), name=element.name)


def _on_first_uv_set(material: Material, usable: tuple[bool, ...]) -> Material:
    """Returns a material with only the maps whose UV set is usable, and with all of those on the first set."""
    maps = material.maps.items()
    return material.with_maps({name: replace(used, uv_set=0) for name, used in maps if usable[used.uv_set]})


def _padded(attribute: Attribute, corners: np.ndarray) -> Attribute:
    """Extends colours, normals or UVs that are too few for a shape, by repeating the last index or value."""
    count = np.count_nonzero(corners < 0) + 1 if attribute.by_face else len(corners)
    given = attribute.indices if attribute.indices is not None else np.arange(count) if attribute.by_face else corners
    indices = given[np.arange(count).clip(max=len(given) - 1)].clip(0, len(attribute.values) - 1)
    return attribute._replace(indices=indices if attribute.by_face else np.where(corners < 0, -1, indices))


def _default_uvs(faces: Polygons) -> np.ndarray:
    """Returns the standard's default texture coordinates.

    The image spans the longest side of the bounding box, and its vertical axis follows the second longest side.
    """
    used = faces.points[faces.corners[faces.corners >= 0]]
    if not len(used):
        return faces.points[:, :2]
    sizes = np.ptp(used, axis=0)
    sides = np.argsort(-sizes, kind="stable")[:2]
    return np.asarray((faces.points[:, sides] - used.min(axis=0)[sides]) / (sizes.max() or 1) * (1, -1) + (0, 1))
