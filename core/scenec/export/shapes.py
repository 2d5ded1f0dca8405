"""Converts each item of content to a kind that a format supports."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from functools import cache

import numpy as np

from scenec.export.capabilities import Feature, feature_set
from scenec.export.losses import required_feature
from scenec.export.materials import MaterialLowering
from scenec.scene import (
    DEFAULT_MATERIAL,
    WHITE,
    Content,
    HeightField,
    Material,
    Mesh,
    Polygons,
    Polylines,
    Primitive,
    Shape,
    tessellate,
)
from scenec.scene.geometry import geometry_key, tessellate_small, with_explicit_vertices
from scenec.scene.operations import copy_of

_SHADING = Feature.NORMALS | Feature.VERTEX_COLORS | Feature.COLOR_MAP


class ShapeLowering:
    """Converts shapes to the kinds that an output format supports. Shared geometry arrays stay shared."""

    def __init__(self, features: Feature) -> None:
        self._features = feature_set(features)
        self._materials = MaterialLowering(features)
        self._faces: dict[Hashable, Mesh | Polygons | Polylines] = {}
        self._bakes_uvs = cache(self._needs_baked_uvs)
        self._is_shaded = bool(features & _SHADING)
        self._bakes_colors = Feature.VERTEX_COLORS in features and Feature.COLOR not in features

    def prepare(self, items: Iterable[Content]) -> None:
        """Tessellates small shapes in batches and caches the meshes, which is faster than doing each in `lowered`."""
        if self._is_shaded and Feature.TRIANGLES in self._features and Feature.POLYGONS not in self._features:
            distinct = {geometry_key(item): item for item in items if isinstance(item, Polygons)}
            keys = {shape: key for key, shape in distinct.items()}
            for shape, mesh in tessellate_small(keys):
                self._faces[keys[shape], True, False] = mesh

    def lowered(self, item: Content) -> Content | None:
        """Converts a shape, camera or light to a form that the format supports, or returns None if there is none.

        An item that needs no change is returned as the same object.
        """
        if required_feature(item, self._features) not in self._features:
            return None
        if not isinstance(item, Shape):
            return item
        material = self._materials.lowered(item.material)
        bakes_uvs = self._bakes_uvs(material)
        shape = self._supported_geometry(item, material, bakes_uvs=bakes_uvs)
        if shape is not item or (material is not item.material and material != item.material):
            shape = copy_of(shape)
            shape.material = material
            shape.name = item.name
            shape.native = item.native
        if isinstance(shape, Mesh) and bakes_uvs:
            shape = self._with_baked_uvs(shape)
        return self._with_vertex_colors(shape) if isinstance(shape, Mesh) and self._bakes_colors else shape

    def _supported_geometry(self, shape: Shape, material: Material, *, bakes_uvs: bool) -> Shape:
        if isinstance(shape, Mesh) or (isinstance(shape, HeightField) and Feature.TERRAIN in self._features):
            return shape
        needs_mesh = Feature.POLYGONS not in self._features or self._bakes_colors or bakes_uvs
        if isinstance(shape, Primitive) and Feature.PRIMITIVES in self._features and not needs_mesh:
            return shape
        if isinstance(shape, Polygons | Polylines) and not needs_mesh:
            return shape
        drops_uvs = isinstance(shape, Primitive) and not material.maps
        key = geometry_key(shape), needs_mesh, drops_uvs
        if key not in self._faces:
            faces = (tessellate if needs_mesh else with_explicit_vertices)(shape, shaded=self._is_shaded)
            if drops_uvs and not isinstance(faces, Polylines):
                faces.texture_coordinates = None
            self._faces[key] = faces
        return self._faces[key]

    def _needs_baked_uvs(self, material: Material) -> bool:
        return any(
            (texture_map.uv_set and Feature.UV_SETS not in self._features)
            or (texture_map.transform and Feature.UV_TRANSFORMS not in self._features)
            for texture_map in material.maps.values()
        )

    def _with_baked_uvs(self, mesh: Mesh) -> Mesh:
        """Bakes an unsupported UV set or texture transform into a mesh.

        All remaining maps share it, so the first is used.
        """
        maps = mesh.material.maps
        first = next(iter(maps.values()))
        sets = [uvs for uvs in (mesh.texture_coordinates, *mesh.other_uv_sets) if uvs is not None]
        if Feature.UV_SETS not in self._features:
            sets = [sets[first.uv_set]]
            maps = {name: replace(texture_map, uv_set=0) for name, texture_map in maps.items()}
        if Feature.UV_TRANSFORMS not in self._features:
            sets = list(map(first.transformed, sets))
            maps = {name: replace(texture_map, transform=None) for name, texture_map in maps.items()}
        material = mesh.material.with_maps(maps)
        return replace(mesh, texture_coordinates=sets[0], other_uv_sets=tuple(sets[1:]), material=material)

    def _with_vertex_colors(self, mesh: Mesh) -> Mesh:
        """Bakes the colour and opacity of a mesh's material into its vertex colours."""
        material = mesh.material
        has_alpha = material.blending != "opaque" and Feature.OPACITY in self._features
        if mesh.colors is None and not has_alpha and material.color in (WHITE, DEFAULT_MATERIAL.color):
            return mesh
        colors = np.ones((len(mesh.points), 4), np.float32)
        if mesh.colors is not None:
            colors[:, : mesh.colors.shape[1]] = mesh.colors
        colors *= (*material.color, material.opacity)
        white = replace(material, color=WHITE, opacity=1.0)
        return replace(mesh, colors=colors if has_alpha else colors[:, :3], material=white)
