"""Converts Appearance nodes to materials, by the lighting rules of VRML 97 (clause 4.14) and X3D 4 (clause 17.2)."""

import math
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from scenec.errors import InputError
from scenec.images import ImageInfo, image_info, texture_of
from scenec.scene import (
    WHITE,
    Blending,
    Color,
    Material,
    Phong,
    TextureFilter,
    TextureMap,
    UvTransform,
    Wrap,
    from_phong,
    to_srgb,
)
from scenec_plugins.vrml.native import PhongFields
from scenec_plugins.vrml.reading.files import FileLibrary
from scenec_plugins.vrml.reading.prototypes import Expander
from scenec_plugins.vrml.syntax.elements import Element
from scenec_plugins.vrml.syntax.standard import PHONG_EXPONENT

_FLIP_V = np.array([[1, 0, 0], [0, -1, 1], [0, 0, 1]])

_BOUNDARIES: dict[str, Wrap] = {"REPEAT": "repeat", "MIRRORED_REPEAT": "mirror"}
_ALPHA_MODES: dict[str, Blending] = {"OPAQUE": "opaque", "MASK": "mask", "BLEND": "blend"}
_MAIN_TEXTURES = {"PhysicalMaterial": "baseTexture", "UnlitMaterial": "emissiveTexture", "Material": "diffuseTexture"}
_OTHER_TEXTURES = {
    "emissiveTexture": ("emission_map",),
    "specularTexture": ("specular_map",),
    "normalTexture": ("normal_map",),
    "occlusionTexture": ("occlusion_map",),
    "metallicRoughnessTexture": ("roughness_map", "metallic_map"),
}
_STRENGTHS = {"normalTexture": "normalScale", "occlusionTexture": "occlusionStrength"}
_NEAREST_FILTERS = ("NEAREST_PIXEL", "FASTEST")
_UNSUPPORTED_FIELDS = (
    "backMaterial",
    "shaders",
    "fillProperties",
    "ambientTexture",
    "shininessTexture",
    "separateBackColor",
)


class ConvertedAppearance(NamedTuple):
    """The scene material for a VRML Appearance, and the names of the features that the conversion loses."""

    material: Material
    hides_colors: bool
    """Whether the texture replaces the shape's vertex colours."""
    losses: tuple[str, ...]
    mappings: tuple[str, ...] = ()
    """The `mapping` name of the texture coordinates for each `uv_set` of the material's maps."""
    texture_multiplies: bool | None = None
    """The rule that the file's version gives the texture, or None if the appearance does not depend on it."""


class _AppearanceParts(NamedTuple):
    """The child nodes and settings of a VRML Appearance. Appearances that agree in all of them share one material."""

    material_node: Element | None = None
    texture_node: Element | None = None
    transform_node: Element | None = None
    name: str = ""
    multiplies: bool = False
    """Whether the texture multiplies the colour instead of replacing it."""
    is_multi_texture: bool = False
    alpha_mode: str = "AUTO"
    alpha_cutoff: float = 0.5
    losses: tuple[str, ...] = ()


_NO_PARTS = _AppearanceParts()


class AppearanceReader:
    """Converts Appearance nodes to materials. Materials and textures that the file shares remain shared."""

    def __init__(self, library: FileLibrary, expander: Expander) -> None:
        self._library = library
        self._resolved = expander.resolved
        self._converted = cache(self._convert)
        self._image = cache(self._new_image)
        self._decoded = cache(image_info)

    def material(
        self, appearance: Element | None, is_surface: bool, has_colors: bool, is_double_sided: bool
    ) -> ConvertedAppearance:
        """Returns the material for a shape. `is_surface` is False for lines and points."""
        is_appearance = appearance is not None and appearance.type == "Appearance"
        return self._converted(
            self._parts(appearance) if appearance and is_appearance else _NO_PARTS,
            is_surface,
            has_colors,
            is_double_sided,
        )

    def is_physical(self, appearance: Element | None) -> bool:
        """Checks whether an Appearance has a PhysicalMaterial, whose colours are linear."""
        material_node = self._material_node(appearance)
        return material_node is not None and material_node.type == "PhysicalMaterial"

    def _material_node(self, appearance: Element | None) -> Element | None:
        return self._resolved(appearance["material"]) if appearance and appearance.type == "Appearance" else None

    def _parts(self, appearance: Element) -> _AppearanceParts:
        material_node, texture_node, transform_node = (
            self._resolved(appearance[name]) for name in ("material", "texture", "textureTransform")
        )
        if not appearance.is_x3d:
            return _AppearanceParts(material_node, texture_node, transform_node, appearance.name)
        assert appearance.text is not None
        losses = [
            name
            for name in _UNSUPPORTED_FIELDS
            for owner in (appearance, material_node)
            if owner and owner.fields.get(name)
        ]
        multiplies = appearance.text.version == 4
        is_multi_texture = texture_node is not None and texture_node.type == "MultiTexture"
        if texture_node and is_multi_texture:
            multiplies = [*texture_node["mode"], "MODULATE"][0].upper().startswith("MODULATE")
            losses += ["additional texture of a MultiTexture"] if len(texture_node["texture"]) > 1 else []
            texture_node = self._first(texture_node, "texture")
        losses += [node.type for node in self._transforms(transform_node) if node.type != "TextureTransform"]
        alpha = appearance["alphaMode"].upper(), appearance["alphaCutoff"]
        return _AppearanceParts(
            material_node,
            texture_node,
            transform_node,
            appearance.name,
            multiplies,
            is_multi_texture,
            *alpha,
            tuple(losses),
        )

    def _first(self, element: Element, field: str) -> Element | None:
        return self._resolved(next(iter(element[field]), None))

    def _transforms(self, transform_node: Element | None) -> list[Element]:
        is_list = transform_node is not None and transform_node.type == "MultiTextureTransform"
        nodes = transform_node["textureTransform"] if transform_node and is_list else [transform_node]
        return list(filter(None, map(self._resolved, nodes)))

    def _convert(
        self, parts: _AppearanceParts, is_surface: bool, has_colors: bool, is_double_sided: bool
    ) -> ConvertedAppearance:
        material_node = parts.material_node if parts.material_node and parts.material_node.interface else None
        material = _plain_material(material_node, is_surface, has_colors)
        material = replace(
            material, double_sided=is_double_sided, name=(material_node and material_node.name) or parts.name
        )
        result = (
            self._textured(material, material_node, parts, has_colors)
            if is_surface
            else ConvertedAppearance(material, False, parts.losses)
        )
        if parts.alpha_mode not in _ALPHA_MODES:
            return result
        material = replace(result.material, blending=_ALPHA_MODES[parts.alpha_mode], alpha_cutoff=parts.alpha_cutoff)
        return result._replace(material=material)

    def _textured(
        self, material: Material, material_node: Element | None, parts: _AppearanceParts, has_colors: bool
    ) -> ConvertedAppearance:
        main = _MAIN_TEXTURES.get(material_node.type, "") if material_node else ""
        fields = {
            name: value
            for name, value in (material_node.fields if material_node else {}).items()
            if material_node and name in material_node.interface
        }
        mappings: dict[str, int] = {}

        def texture_map(field: str, texture_node: Element, image: ImageInfo) -> TextureMap:
            mapping = fields.get(f"{field}Mapping", "")
            return TextureMap(
                image.texture,
                self._wraps(texture_node),
                mappings.setdefault(mapping, len(mappings)),
                self._uv_transform(parts.transform_node, mapping),
                strength=fields.get(_STRENGTHS.get(field, ""), 1.0),
                filter=self._filter(texture_node),
            )

        result = ConvertedAppearance(material, False, parts.losses)
        main_texture = self._resolved(fields.get(main))
        texture_node = main_texture or parts.texture_node
        if texture_node and (image := self._image(texture_node)):
            always_multiplies = bool(main_texture) or main in ("baseTexture", "emissiveTexture")
            multiplies = parts.multiplies or always_multiplies
            hides_colors = not (multiplies or image.is_grey)
            is_tinted = not image.is_grey and (has_colors or material.color != WHITE)
            is_faded = image.blending != "opaque" and material.opacity < 1
            depends_on_version = (is_tinted or is_faded) and not (always_multiplies or parts.is_multi_texture)
            color_map = texture_map(main, texture_node, image)
            material = replace(material, color_map=color_map, color=WHITE if hides_colors else material.color)
            if image.blending != "opaque":
                opacity = material.opacity if multiplies else 1.0
                material = replace(material, opacity=opacity, blending="blend" if opacity < 1 else image.blending)
            result = result._replace(
                hides_colors=hides_colors, texture_multiplies=multiplies if depends_on_version else None
            )
        elif texture_node and texture_node.type not in ("ImageTexture", "PixelTexture"):
            result = result._replace(losses=(*parts.losses, texture_node.type))
        maps: dict[str, TextureMap] = {}
        for field, names in _OTHER_TEXTURES.items():
            texture_node = self._resolved(fields.get(field)) if field != main else None
            if texture_node and (image := self._image(texture_node)):
                maps |= dict.fromkeys(names, texture_map(field, texture_node, image))
        if both := maps.get("roughness_map"):
            maps |= {"roughness_map": replace(both, channel="G"), "metallic_map": replace(both, channel="B")}
        material = material.with_maps(material.maps | maps) if maps else material
        return result._replace(material=material, mappings=tuple(mappings))

    def _uv_transform(self, transform_node: Element | None, mapping: str) -> UvTransform | None:
        """Returns the matrix of the TextureTransform that has a `mapping` name, or else of the first."""
        nodes = self._transforms(transform_node)
        node = next(iter([node for node in nodes if node.fields.get("mapping", "") == mapping] or nodes), None)
        return _texture_matrix(node) if node and node.type == "TextureTransform" else None

    def _texture_properties(self, texture_node: Element) -> Element | None:
        properties = self._resolved(texture_node["textureProperties"]) if texture_node.is_x3d else None
        return properties if properties and properties.type == "TextureProperties" else None

    def _filter(self, texture_node: Element) -> TextureFilter:
        properties = self._texture_properties(texture_node)
        return "nearest" if properties and properties["magnificationFilter"].upper() in _NEAREST_FILTERS else "linear"

    def _wraps(self, texture_node: Element) -> tuple[Wrap, Wrap]:
        if properties := self._texture_properties(texture_node):
            wrap_s, wrap_t = (_BOUNDARIES.get(properties[f"boundaryMode{axis}"].upper(), "clamp") for axis in "ST")
            return wrap_s, wrap_t
        return "repeat" if texture_node["repeatS"] else "clamp", "repeat" if texture_node["repeatT"] else "clamp"

    def _new_image(self, texture_node: Element) -> ImageInfo | None:
        data: object = None
        name = ""
        if texture_node.type == "PixelTexture":
            data = _encoded_image(texture_node["image"])
        elif texture_node.type == "ImageTexture" and (found := self._library.attached(texture_node["url"])):
            data, name = found.content, found.name
        if not isinstance(data, bytes):
            return None
        try:
            return self._decoded(data, name)
        except InputError:
            self._library.warn(f"the image {name} is damaged, so the texture is skipped", texture_node)
            return None


def _plain_material(material_node: Element | None, is_surface: bool, has_colors: bool) -> Material:
    """Converts a material node, without its textures. Lines and points are unlit and use the emissive colour."""
    if material_node is None or not (material_node.type in _MAIN_TEXTURES or material_node.type == "TwoSidedMaterial"):
        return Material(WHITE, unlit=True)
    opacity = _clamped(1 - material_node["transparency"])
    is_physical = material_node.type == "PhysicalMaterial"
    emission = _from_linear(material_node["emissiveColor"]) if is_physical else material_node["emissiveColor"]
    if not is_surface or material_node.type == "UnlitMaterial":
        return replace(from_phong(Phong(WHITE if has_colors else emission, opacity=opacity)), unlit=True)
    if is_physical:
        color = WHITE if has_colors else _from_linear(material_node["baseColor"])
        blending: Blending = "blend" if opacity < 1 else "opaque"
        return Material(
            color,
            opacity,
            emission,
            _clamped(material_node["roughness"]),
            _clamped(material_node["metallic"]),
            blending=blending,
        )
    exponent = PHONG_EXPONENT * min(material_node["shininess"], 1)
    color = WHITE if has_colors else material_node["diffuseColor"]
    material = from_phong(Phong(color, material_node["specularColor"], exponent, emission, opacity))
    names = (
        ("ambientIntensity", "specularColor", "shininess")
        if any(material_node["specularColor"])
        else ("ambientIntensity",)
    )
    fields = tuple(
        (name, material_node[name]) for name in names if material_node[name] != material_node.interface[name].default
    )
    phong_fields = PhongFields(fields, (material.roughness, material.metallic, material.specular))
    return replace(material, native=phong_fields) if fields else material


def _clamped(value: float) -> float:
    return min(max(value, 0), 1)


def _from_linear(color: Color) -> Color:
    return tuple(to_srgb(color).tolist())


def _encoded_image(image: np.ndarray) -> bytes | None:
    """Encodes an SFImage as an image file, or returns None if it is empty."""
    from PIL import Image

    width, height, components = image[:3].tolist()
    if not width * height * components:
        return None
    pixels = image[3:].astype(">u4").view(np.uint8).reshape(height, width, 4)[::-1, :, -components:]
    decoded = Image.frombytes(("L", "LA", "RGB", "RGBA")[components - 1], (width, height), pixels.tobytes())
    return texture_of(decoded).data


def _texture_matrix(transform_node: Element) -> UvTransform:
    """Returns the matrix of a TextureTransform: -C S R C T, as in VRML 97, clause 6.49."""
    cosine = math.cos(transform_node["rotation"])
    sine = math.sin(transform_node["rotation"])
    linear = np.diag(transform_node["scale"]) @ [[cosine, -sine], [sine, cosine]]
    offset = linear @ np.add(transform_node["center"], transform_node["translation"]) - transform_node["center"]
    matrix = _FLIP_V @ np.vstack([np.column_stack([linear, offset]), (0, 0, 1)]) @ _FLIP_V
    return tuple(map(tuple, matrix.tolist()))
