"""Converts materials to VRML 97 Appearance nodes."""

from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np

from scenec.images import tinted
from scenec.scene import (
    BLACK,
    WHITE,
    Attribute,
    Color,
    HeightField,
    Material,
    Shape,
    Texture,
    TextureMap,
    Wrap,
    to_phong,
)
from scenec_plugins.vrml.native import NodeSource, PhongFields
from scenec_plugins.vrml.syntax.elements import Element, make
from scenec_plugins.vrml.syntax.names import legal_name
from scenec_plugins.vrml.syntax.standard import PHONG_EXPONENT
from scenec_plugins.vrml.writing.assets import AssetFolder


class AppearanceWriter:
    """Converts materials to VRML 97 Appearance nodes for the file that is being written.

    `element(material, is_surface, has_colors)` returns the Appearance for a material on a shape.
    """

    is_x3d = False

    def __init__(self, assets: AssetFolder, *, textures_multiply: bool = False) -> None:
        self.textures_multiply = textures_multiply
        """Whether the output is X3D 4, where a texture multiplies a Material's colour instead of replacing it."""
        self._assets = assets
        self._texture = cache(self._new_texture)
        self.element = cache(self._new_element)
        self.left_out: Counter[str] = Counter()

    @property
    def has_new_appearances(self) -> bool:
        """Whether any new Appearance has been built, as opposed to kept from the input."""
        return self.element.cache_info().currsize > 0

    def can_keep(self, source: NodeSource) -> bool:
        """Checks whether the Appearance that a node was read with looks the same in the output's version."""
        return source.texture_multiplies in (None, self.textures_multiply)

    def nearest_material(self, item: Shape) -> Material:
        """Returns the closest material that VRML can combine with a shape's vertex colours, and counts the losses."""
        material = item.material
        given = getattr(item.shading if isinstance(item, HeightField) else item, "colors", None)
        colors = given.values if isinstance(given, Attribute) else given
        if material.color_map:
            is_tinted = colors is not None and bool(colors[:, :3].min(initial=1) < 1)
            self.left_out["vertex colours on a textured shape"] += is_tinted
            self.left_out["mirrored texture wrapping"] += "mirror" in material.color_map.wrap
        if colors is None or colors.shape[1] < 4 or material.blending == "opaque" or not len(colors):
            return material
        self.left_out["per-vertex variation in opacity"] += bool(np.ptp(colors[:, 3]))
        return replace(material, opacity=material.opacity * float(colors[:, 3].mean()))

    def colors(self, values: np.ndarray, new_material: Material | None, original: Element | None) -> Element | None:
        """Returns the Color node for a shape's vertex colours, or None if a texture replaces them.

        The shape's Appearance is either built from `new_material`, or is the `original` that was read.
        """
        if new_material and new_material.color_map:
            return None
        # Four decimals distinguish all 8-bit colours, even dark ones that were converted from linear.
        tinted_values = values[:, :3] * np.array(new_material.color if new_material else 1, values.dtype)
        return make("Color", color=tinted_values.clip(0, 1).round(4))

    def _new_element(self, material: Material, is_surface: bool, has_colors: bool) -> Element:
        """Builds the Appearance for a material.

        In VRML, a texture or vertex colours replace the material's colour, so they have been multiplied by that colour.
        """
        color_map = material.color_map if is_surface else None
        opacity = None if material.blending == "opaque" else material.opacity
        if material.blending == "mask":
            opacity = float(material.opacity >= material.alpha_cutoff)
        # Some viewers multiply by the material's colour regardless.
        color = WHITE if color_map or has_colors else rounded_color(material.color)
        transparency = 0.0 if opacity is None or color_map else round(1 - opacity, 6)
        if not is_surface or (material.unlit and not (color_map or has_colors)):
            fields = {"diffuseColor": BLACK, "emissiveColor": color, "ambientIntensity": 0}
        elif not material.unlit or transparency:
            fields = {"diffuseColor": color, "emissiveColor": rounded_color(material.emission)} | _highlight(material)
        else:
            fields = {}
        material_node = (
            make("Material", legal_name(material.name), **fields, transparency=transparency) if fields else None
        )
        texture_node = color_map and self._texture(color_map.texture, color_map.wrap, material.color, opacity)
        return make("Appearance", material=material_node, texture=texture_node)

    def _new_texture(self, texture: Texture, wrap: tuple[Wrap, Wrap], color: Color, opacity: float | None) -> Element:
        repeat_s, repeat_t = (mode != "clamp" for mode in wrap)
        return make(
            "ImageTexture", url=self._assets.attach(tinted(texture, color, opacity)), repeatS=repeat_s, repeatT=repeat_t
        )


def _highlight(material: Material) -> dict[str, object]:
    """Returns a material's specular fields: the ones that were read if it is unchanged, or otherwise estimates."""
    native = material.native
    if isinstance(native, PhongFields) and native.as_read == (material.roughness, material.metallic, material.specular):
        return dict(native.fields)
    phong = to_phong(material)
    if not any(phong.specular):
        return {}
    shininess = min(max(phong.exponent / PHONG_EXPONENT, 0.02), 1)
    return {"specularColor": rounded_color(phong.specular), "shininess": round(shininess, 3)}


def first_maps(material: Material | None) -> dict[int, TextureMap]:
    """Returns a material's first map on each UV set. That map's transform is baked into the set."""
    return {used.uv_set: used for used in reversed(material.maps.values())} if material else {}


def mapping_name(uv_set: int) -> str:
    """Returns the name that connects a set of texture coordinates to its textures in X3D 4."""
    return f"TEXCOORD_{uv_set}"


def rounded_color(color: Color) -> Color:
    """Clamps a colour to the range 0 to 1, and rounds it to six decimals."""
    return tuple(round(min(max(float(part), 0), 1), 6) for part in color)
