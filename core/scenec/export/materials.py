"""Converts materials so that they use only the texture maps that a format supports."""

from dataclasses import replace
from functools import cache

from scenec.export.capabilities import Feature
from scenec.images import cut_out, mean_color, with_opacity
from scenec.scene import Color, Material, TextureMap

_REQUIRED_FEATURES = {
    "color_map": Feature.COLOR_MAP,
    "opacity_map": Feature.OPACITY_MAP,
    "occlusion_map": Feature.OCCLUSION_MAP,
}
_COLOR_FACTORS = {"color_map": "color", "emission_map": "emission", "specular_map": "specular"}
_SCALAR_FACTORS = {"opacity_map": "opacity", "roughness_map": "roughness", "metallic_map": "metallic"}


def kept_maps(material: Material, features: Feature) -> dict[str, TextureMap]:
    """Returns the texture maps of a material that a format can write.

    An opacity map is included if it can be merged into the alpha channel of the colour map.
    """
    maps = material.maps
    kept = {
        name: texture_map
        for name, texture_map in maps.items()
        if _REQUIRED_FEATURES.get(name, Feature.SURFACE_MAPS) in features
    }
    if "opacity_map" in maps and Feature.COLOR_MAP | Feature.OPACITY in features:
        opacity = maps["opacity_map"]
        color = maps.get("color_map", opacity)
        if (color.uv_set, color.transform) == (opacity.uv_set, opacity.transform):
            kept["opacity_map"] = opacity
    first = next(iter(kept.values()), None)
    if first and Feature.UV_SETS not in features:
        kept = {name: texture_map for name, texture_map in kept.items() if texture_map.uv_set == first.uv_set}
    if first and Feature.UV_TRANSFORMS not in features:
        kept = {name: texture_map for name, texture_map in kept.items() if texture_map.transform == first.transform}
    return kept


class MaterialLowering:
    """Converts materials for a format. Each image is decoded once, however many materials use it."""

    def __init__(self, features: Feature) -> None:
        self._features = features
        self._mean = cache(mean_color)
        self._with_opacity = cache(with_opacity)
        self._cut_out = cache(cut_out)
        self.lowered = cache(self._lowered)

    def _lowered(self, material: Material) -> Material:
        must_bake_cutoff = Feature.OPACITY in self._features and Feature.ALPHA_CUTOFF not in self._features
        if material.blending == "mask" and must_bake_cutoff and not material.opacity_map:
            material = self._with_baked_cutoff(material)
        maps = material.maps
        kept = kept_maps(material, self._features)
        if self._features & (Feature.COLOR | Feature.VERTEX_COLORS):
            for name in maps.keys() - kept.keys():
                material = self._with_mean(material, name, maps[name])
        if "opacity_map" in kept and Feature.OPACITY_MAP not in self._features:
            opacity = kept.pop("opacity_map")
            color = kept.get("color_map")
            texture = self._with_opacity(color and color.texture, (opacity.texture, opacity.channel))
            kept["color_map"] = replace(color or opacity, texture=texture)
        return material if kept == maps else material.with_maps(kept)

    def _with_baked_cutoff(self, material: Material) -> Material:
        """Makes each pixel of a masked material fully opaque or transparent, so that blending draws it correctly."""
        color = material.color_map
        if not color or not material.opacity:
            opacity = float(material.opacity >= material.alpha_cutoff)
            return material if opacity == material.opacity else replace(material, opacity=opacity)
        texture = self._cut_out(color.texture, material.alpha_cutoff / material.opacity)
        if texture is color.texture and material.opacity == 1:
            return material
        return replace(material, opacity=1.0, color_map=replace(color, texture=texture))

    def _with_mean(self, material: Material, name: str, dropped: TextureMap) -> Material:
        """Compensates for a dropped texture map, by multiplying the material's factor by the texture's mean.

        The factor alone is only the maximum value on the surface.
        """
        if factor := _COLOR_FACTORS.get(name):
            color: Color = getattr(material, factor)
            shaded = tuple(
                component * mean for component, mean in zip(color, self._mean(dropped.texture), strict=False)
            )
            return replace(material, **{factor: shaded})  # type: ignore[arg-type]
        if factor := _SCALAR_FACTORS.get(name):
            mean = self._mean(dropped.texture)["RGBA".index(dropped.channel)]
            return replace(material, **{factor: getattr(material, factor) * mean})
        return material
