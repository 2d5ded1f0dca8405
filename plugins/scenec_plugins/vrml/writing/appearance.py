"""Materials as the Appearance nodes of VRML 97."""

from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np

from scenec.images import tinted
from scenec.scene import BLACK, WHITE, Attribute, Color, HeightField, Material, Shape, Texture, Wrap, to_phong
from scenec_plugins.vrml.native import Shine
from scenec_plugins.vrml.syntax.elements import Element, make
from scenec_plugins.vrml.syntax.names import legal_name
from scenec_plugins.vrml.syntax.standard import PHONG_EXPONENT
from scenec_plugins.vrml.writing.assets import AssetFolder


class Appearances:
    """`element` gives the Appearance for a material, on a shape that is flat or not and has colours or not."""

    is_x3d = False

    def __init__(self, assets: AssetFolder) -> None:
        self._assets = assets
        self._texture = cache(self._new_texture)
        self.element = cache(self._new_element)
        self.left_out: Counter[str] = Counter()

    @property
    def has_made_any(self) -> bool:
        """Whether any Appearance has been written anew."""
        return self.element.cache_info().currsize > 0

    def nearest_material(self, item: Shape) -> Material:
        """That of a shape, as far as the format can show it with the shape's colours. The rest is counted."""
        material = item.material
        given = getattr(item.shading if isinstance(item, HeightField) else item, "colors", None)
        colors = given.values if isinstance(given, Attribute) else given
        if material.color_map:
            is_tinted = colors is not None and bool(colors[:, :3].min(initial=1) < 1)
            self.left_out["vertex colours under a texture"] += is_tinted
            self.left_out["mirrored wrapping of a texture"] += "mirror" in material.color_map.wrap
        if colors is None or colors.shape[1] < 4 or material.blending == "opaque" or not len(colors):
            return material
        self.left_out["opacity by vertex, but for its mean"] += bool(np.ptp(colors[:, 3]))
        return replace(material, opacity=material.opacity * float(colors[:, 3].mean()))

    def colors(self, values: np.ndarray, fresh: Material | None, kept: Element | None) -> Element | None:
        """The node for a shape's colours, under an Appearance that is made of `fresh`, or is `kept` as it was read."""
        if fresh and fresh.color_map:
            return None
        # Four decimals tell all 8-bit colours apart, even dark ones that were linear.
        tinted_values = values[:, :3] * np.array(fresh.color if fresh else 1, values.dtype)
        return make("Color", color=tinted_values.clip(0, 1).round(4))

    def _new_element(self, material: Material, is_flat: bool, has_colors: bool) -> Element:
        """In VRML a texture or a shape's colours replace the material's, so those have been multiplied by it."""
        color_map = material.color_map if is_flat else None
        opacity = None if material.blending == "opaque" else material.opacity
        if material.blending == "mask":
            opacity = float(material.opacity >= material.alpha_cutoff)
        color = WHITE if color_map or has_colors else short(material.color)  # Some viewers multiply all the same.
        transparency = 0.0 if opacity is None or color_map else round(1 - opacity, 6)
        if not is_flat or (material.unlit and not (color_map or has_colors)):
            fields = {"diffuseColor": BLACK, "emissiveColor": color, "ambientIntensity": 0}
        elif not material.unlit or transparency:
            fields = {"diffuseColor": color, "emissiveColor": short(material.emission)} | _highlight(material)
        else:
            fields = {}
        paint = make("Material", legal_name(material.name), **fields, transparency=transparency) if fields else None
        picture = color_map and self._texture(color_map.texture, color_map.wrap, material.color, opacity)
        return make("Appearance", material=paint, texture=picture)

    def _new_texture(self, texture: Texture, wrap: tuple[Wrap, Wrap], color: Color, opacity: float | None) -> Element:
        across, down = (way != "clamp" for way in wrap)
        return make(
            "ImageTexture", url=self._assets.attach(tinted(texture, color, opacity)), repeatS=across, repeatT=down
        )


def _highlight(material: Material) -> dict[str, object]:
    shine = material.native
    if isinstance(shine, Shine) and shine.as_read == (material.roughness, material.metallic, material.specular):
        return dict(shine.fields)
    phong = to_phong(material)
    if not any(phong.specular):
        return {}
    shininess = min(max(phong.exponent / PHONG_EXPONENT, 0.02), 1)
    return {"specularColor": short(phong.specular), "shininess": round(shininess, 3)}


def short(color: Color) -> Color:
    """From 0 to 1, with six decimals."""
    return tuple(round(min(max(float(part), 0), 1), 6) for part in color)
