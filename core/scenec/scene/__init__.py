"""The scene graph: metres, right-handed, +Y up."""

from scenec.scene.graph import Scene, copy_of
from scenec.scene.model.animation import Channel, Clip, Face, Marker, Skin
from scenec.scene.model.background import Background, Side
from scenec.scene.model.color import BLACK, WHITE, Color, ColorRamp, to_linear, to_srgb
from scenec.scene.model.height_field import (
    GROUND,
    Extent,
    Grid,
    GridShading,
    HeightField,
    Heights,
    Place,
    Surface,
    height_range,
)
from scenec.scene.model.material import (
    DEFAULT_MATERIAL,
    Blending,
    ImageChannel,
    Material,
    TextureMap,
    UvTransform,
    Wrap,
)
from scenec.scene.model.mesh import Integers, Mesh, Morph, Rows
from scenec.scene.model.native import DEFAULT_LOOK, Native
from scenec.scene.model.node import Billboard, Content, LevelOfDetail, Node, Shape, Switch
from scenec.scene.model.polygons import Attribute, Polygons, Polylines, corners_of, quads_of
from scenec.scene.model.primitive import Form, Primitive
from scenec.scene.model.texture import Texture
from scenec.scene.model.transform import IDENTITY, Transform, matrices_of, transforms_of
from scenec.scene.model.viewing import Camera, Light
from scenec.scene.ops.approximation import approximation_errors, triangulate
from scenec.scene.ops.compaction import point_tables, renumber, with_points, without_unused_points
from scenec.scene.ops.faces import triangulate_polygon
from scenec.scene.ops.joining import concatenated, layout_of
from scenec.scene.ops.normals import corner_normals
from scenec.scene.ops.phong import Phong, from_phong, to_phong
from scenec.scene.ops.plane import Plane, cell_size
from scenec.scene.ops.reshaping import morphed, skinned, transformed
from scenec.scene.ops.small_polygons import tessellate_small
from scenec.scene.ops.solids import Box, Cone, Cylinder, Sphere
from scenec.scene.ops.terrain_meshes import natural_colors
from scenec.scene.ops.tessellation import geometry_key, listed, tessellate
from scenec.scene.ops.tin import Tin, rough_tin, tin_mesh
from scenec.scene.whole.arrays import freeze_arrays
from scenec.scene.whole.motion import Motion, Poses, bones_in, key_times
from scenec.scene.whole.posing import BakedSkin, bake_skins, in_the_world, limit_copies, world_meshes
from scenec.scene.whole.presentation import add_default_view, daylight, overview
from scenec.scene.whole.validation import Validator, channel_errors, content_error, covers, find_error

__all__ = [
    "BLACK",
    "DEFAULT_LOOK",
    "DEFAULT_MATERIAL",
    "GROUND",
    "IDENTITY",
    "WHITE",
    "Attribute",
    "Background",
    "BakedSkin",
    "Billboard",
    "Blending",
    "Box",
    "Camera",
    "Channel",
    "Clip",
    "Color",
    "ColorRamp",
    "Cone",
    "Content",
    "Cylinder",
    "Extent",
    "Face",
    "Form",
    "Grid",
    "GridShading",
    "HeightField",
    "Heights",
    "ImageChannel",
    "Integers",
    "LevelOfDetail",
    "Light",
    "Marker",
    "Material",
    "Mesh",
    "Morph",
    "Motion",
    "Native",
    "Node",
    "Phong",
    "Place",
    "Plane",
    "Polygons",
    "Polylines",
    "Poses",
    "Primitive",
    "Rows",
    "Scene",
    "Shape",
    "Side",
    "Skin",
    "Sphere",
    "Surface",
    "Switch",
    "Texture",
    "TextureMap",
    "Tin",
    "Transform",
    "UvTransform",
    "Validator",
    "Wrap",
    "add_default_view",
    "approximation_errors",
    "bake_skins",
    "bones_in",
    "cell_size",
    "channel_errors",
    "concatenated",
    "content_error",
    "copy_of",
    "corner_normals",
    "corners_of",
    "covers",
    "daylight",
    "find_error",
    "freeze_arrays",
    "from_phong",
    "geometry_key",
    "height_range",
    "in_the_world",
    "key_times",
    "layout_of",
    "limit_copies",
    "listed",
    "matrices_of",
    "morphed",
    "natural_colors",
    "overview",
    "point_tables",
    "quads_of",
    "renumber",
    "rough_tin",
    "skinned",
    "tessellate",
    "tessellate_small",
    "tin_mesh",
    "to_linear",
    "to_phong",
    "to_srgb",
    "transformed",
    "transforms_of",
    "triangulate",
    "triangulate_polygon",
    "with_points",
    "without_unused_points",
    "world_meshes",
]
