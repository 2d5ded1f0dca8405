"""Materials as Appearance nodes."""

from functools import cache

from scenec.images import tinted
from scenec.scene import BLACK, WHITE, Color, Material, Texture, Wrap, to_phong
from scenec_plugins.vrml.syntax.elements import Element, make
from scenec_plugins.vrml.syntax.names import legal_name
from scenec_plugins.vrml.syntax.standard import PHONG_EXPONENT
from scenec_plugins.vrml.writing.assets import AssetFolder


class Appearances:
    """`element` gives the Appearance for a material, on a shape that is flat or not and has colours or not."""

    def __init__(self, assets: AssetFolder) -> None:
        self._assets = assets
        self._texture = cache(self._new_texture)
        self.element = cache(self._new_element)

    def _new_element(self, material: Material, is_flat: bool, has_colors: bool) -> Element:
        """In VRML a texture or a shape's colours replace the material's, so those have been multiplied by it."""
        color_map = material.color_map if is_flat else None
        opacity = None if material.blending == "opaque" else material.opacity
        if material.blending == "mask":
            opacity = float(material.opacity >= material.alpha_cutoff)
        color = WHITE if color_map or has_colors else _short(material.color)  # Some viewers multiply all the same.
        transparency = 0.0 if opacity is None or color_map else round(1 - opacity, 6)
        if not is_flat or (material.unlit and not (color_map or has_colors)):
            fields = {"diffuseColor": BLACK, "emissiveColor": color, "ambientIntensity": 0}
        elif not material.unlit or transparency:
            fields = {"diffuseColor": color, "emissiveColor": _short(material.emission)} | _highlight(material)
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
    phong = to_phong(material)
    if not any(phong.specular):
        return {}
    shininess = min(max(phong.exponent / PHONG_EXPONENT, 0.02), 1)
    return {"specularColor": _short(phong.specular), "shininess": round(shininess, 3)}


def _short(color: Color) -> Color:
    return tuple(round(min(max(float(part), 0), 1), 6) for part in color)
