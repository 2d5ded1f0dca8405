"""Adds texture maps to materials, for formats in which a texture replaces the value that it is connected to."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from scenec.arrays import Floats
from scenec.images import ImageInfo, brightness_texture, inverted_texture, is_cut_out, normals_from_heights
from scenec.scene import WHITE, Material, TextureMap, UvTransform

_FLIP_V = np.array([[1.0, 0, 0], [0, -1, 1], [0, 0, 1]])


class ImageUse(NamedTuple):
    """An image, and the way in which a material maps it."""

    image: ImageInfo
    texture_map: TextureMap
    is_inverted: bool = False
    """Whether the image stores one minus the value, such as glossiness for roughness."""


def uv_transform_from_bottom_left(matrix: Floats) -> UvTransform | None:
    """Converts a 3 x 3 matrix for texture coordinates whose origin is at the bottom left. The identity gives None."""
    if np.allclose(matrix, np.eye(3)) or not np.isfinite(matrix).all():
        return None
    return tuple(map(tuple, (_FLIP_V @ matrix @ _FLIP_V).tolist()))


class MapConverter:
    """Converts images to the texture maps of materials. Each image is converted once, however many materials use it."""

    def __init__(self) -> None:
        self._brightness = cache(brightness_texture)
        self._inverted = cache(inverted_texture)
        self._is_cut_out = cache(is_cut_out)
        self._normals = cache(normals_from_heights)

    def textured(self, material: Material, uses: Mapping[str, ImageUse]) -> Material:
        """Returns a material with the texture maps in `uses`, which is keyed by field names such as `color_map`.

        Its colour, emission, specular, roughness and metallic factors become 1 where a map replaces them.
        """
        maps = {name: use.texture_map for name, use in uses.items()}
        for name in uses.keys() & {"roughness_map", "metallic_map", "occlusion_map"}:
            maps[name] = self._scalar_map(uses[name])
        if bump := maps.get("normal_map"):
            maps["normal_map"] = replace(bump, texture=self._normals(bump.texture))
        blending = material.blending
        if (color := uses.get("color_map")) and blending == "opaque":
            blending = color.image.blending
        if opacity := uses.get("opacity_map"):
            if color and color.image == opacity.image and not opacity.is_inverted:
                del maps["opacity_map"]  # The connection only means that the colour map's alpha is used.
            else:
                maps["opacity_map"] = mask = self._scalar_map(opacity, by_alpha=opacity.image.blending != "opaque")
                if blending != "blend":
                    blending = "mask" if self._is_cut_out(mask.texture, mask.channel) else "blend"
        return replace(
            material.with_maps(maps),
            blending=blending,
            color=WHITE if color else material.color,
            emission=WHITE if "emission_map" in maps else material.emission,
            specular=WHITE if "specular_map" in maps else material.specular,
            roughness=1.0 if "roughness_map" in maps else material.roughness,
            metallic=1.0 if "metallic_map" in maps else material.metallic,
        )

    def _scalar_map(self, use: ImageUse, *, by_alpha: bool = False) -> TextureMap:
        """Returns a map of scalar values, from an image's alpha or its brightness."""
        found = use.texture_map
        if by_alpha:
            found = replace(found, channel="A")
        elif not use.image.is_grey:
            found = replace(found, texture=self._brightness(found.texture))
        if use.is_inverted:
            found = replace(found, texture=self._inverted(found.texture, found.channel), channel="R")
        return found
