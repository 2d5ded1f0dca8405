"""Appearance nodes as materials, by the lighting tables of VRML 97 (clause 4.14)."""

import math
from dataclasses import replace
from functools import cache

import numpy as np

from scenec.errors import InputError
from scenec.images import ImageInfo, image_info, texture_of
from scenec.scene import WHITE, Material, Phong, TextureMap, UvTransform, Wrap, from_phong
from scenec_plugins.vrml.reading.files import Library
from scenec_plugins.vrml.reading.prototypes import Expander
from scenec_plugins.vrml.syntax.elements import Element
from scenec_plugins.vrml.syntax.standard import PHONG_EXPONENT

_V_RUNS_DOWN = np.array([[1, 0, 0], [0, -1, 1], [0, 0, 1]])

_WRAPS: dict[bool, Wrap] = {True: "repeat", False: "clamp"}


class Appearances:
    """What the file shares stays shared."""

    def __init__(self, library: Library, expander: Expander) -> None:
        self._library = library
        self._resolved = expander.resolved
        self._material = cache(self._new_material)
        self._image = cache(self._new_image)
        self._decoded = cache(image_info)

    def material(
        self, appearance: Element | None, is_flat: bool, has_colors: bool, is_open: bool
    ) -> tuple[Material, bool, tuple[str, ...]]:
        """The material; whether its texture takes the place of the shape's colours; and what it has lost."""
        if appearance is None or appearance.type != "Appearance":
            return self._material(None, None, None, "", is_flat, has_colors, is_open)
        parts = (self._resolved(appearance[name]) for name in ("material", "texture", "textureTransform"))
        return self._material(*parts, appearance.name, is_flat, has_colors, is_open)

    def _new_material(
        self,
        paint: Element | None,
        picture: Element | None,
        mapping: Element | None,
        name: str,
        is_flat: bool,
        has_colors: bool,
        is_open: bool,
    ) -> tuple[Material, bool, tuple[str, ...]]:
        if not (paint and paint.type == "Material"):
            material = Material(WHITE, double_sided=is_open, unlit=True, name=name)
        else:
            material = from_phong(_phong(paint, is_flat, has_colors))
            material = replace(material, double_sided=is_open, unlit=not is_flat, name=paint.name or name)
        image = self._image(picture) if picture and is_flat else None
        if not (picture and image):
            is_known = not picture or picture.type in ("ImageTexture", "PixelTexture")
            return material, False, (picture.type,) if picture and not is_known else ()
        across, down = (_WRAPS[picture[field]] for field in ("repeatS", "repeatT"))
        transform = _texture_matrix(mapping) if mapping and mapping.type == "TextureTransform" else None
        color_map = TextureMap(image.texture, (across, down), transform=transform)
        material = replace(material, color_map=color_map, color=material.color if image.is_grey else WHITE)
        if image.blending != "opaque":
            material = replace(material, opacity=1.0, blending=image.blending)
        return material, not image.is_grey, ()

    def _new_image(self, picture: Element) -> ImageInfo | None:
        data: object = None
        name = ""
        if picture.type == "PixelTexture":
            data = _pixels(picture["image"])
        elif picture.type == "ImageTexture" and (found := self._library.attached(picture["url"])):
            data, name = found.content, found.name
        if not isinstance(data, bytes):
            return None
        try:
            return self._decoded(data, name)
        except InputError:
            self._library.warn(f"the picture {name} is damaged, and is left out", picture)
            return None


def _phong(paint: Element, is_flat: bool, has_colors: bool) -> Phong:
    """Lines and points are not lit, and show what they emit."""
    color = WHITE if has_colors else paint["diffuseColor" if is_flat else "emissiveColor"]
    opacity = 1 - paint["transparency"]
    if not is_flat:
        return Phong(color, opacity=opacity)
    exponent = PHONG_EXPONENT * min(paint["shininess"], 1)
    return Phong(color, paint["specularColor"], exponent, paint["emissiveColor"], opacity)


def _pixels(image: np.ndarray) -> bytes | None:
    from PIL import Image

    width, height, components = image[:3].tolist()
    if not width * height * components:
        return None
    pixels = image[3:].astype(">u4").view(np.uint8).reshape(height, width, 4)[::-1, :, -components:]
    picture = Image.frombytes(("L", "LA", "RGB", "RGBA")[components - 1], (width, height), pixels.tobytes())
    return texture_of(picture).data


def _texture_matrix(mapping: Element) -> UvTransform:
    """-C S R C T, as in clause 6.49."""
    cosine = math.cos(mapping["rotation"])
    sine = math.sin(mapping["rotation"])
    linear = np.diag(mapping["scale"]) @ [[cosine, -sine], [sine, cosine]]
    offset = linear @ np.add(mapping["center"], mapping["translation"]) - mapping["center"]
    matrix = _V_RUNS_DOWN @ np.vstack([np.column_stack([linear, offset]), (0, 0, 1)]) @ _V_RUNS_DOWN
    return tuple(map(tuple, matrix.tolist()))
