"""Converts the effects of COLLADA's common profile to materials, and loads their images."""

import math
import re
from dataclasses import replace
from functools import cache
from pathlib import PureWindowsPath
from urllib.parse import unquote
from xml.etree.ElementTree import Element

import numpy as np

from scenec.arrays import Floats
from scenec.errors import InputError, quoted
from scenec.images import ImageInfo, image_info
from scenec.importing import ImageUse, LinkedImages, MapConverter, uv_transform_from_bottom_left
from scenec.scene import BLACK, DEFAULT_MATERIAL, Color, Material, Phong, TextureMap, Wrap, from_phong, to_srgb
from scenec.stages import Context
from scenec_plugins.collada.document import Document, name_of

_SHADERS = ("phong", "blinn", "lambert", "constant")
_MAPS = {
    "diffuse": "color_map",
    "emission": "emission_map",
    "specular": "specular_map",
    "transparent": "opacity_map",
    "bump": "normal_map",
}
_WRAPS: dict[str, Wrap] = {"MIRROR": "mirror", "CLAMP": "clamp", "BORDER": "clamp"}
_LUMINANCE = (0.212671, 0.715160, 0.072169)
_INVERTS_TRANSPARENCY = re.compile(r"Google SketchUp ([56]\.|7\.0)")

Params = dict[str, Element]
UvChoice = tuple[tuple[str, int], ...]
"""For each name that a texture may give its coordinates, the index of that set in a shape."""


def is_double_sided(element: Element) -> bool:
    """Returns whether an effect or a geometry has the extension that draws back faces."""
    flags = (flag for extra in element.iter("extra") for flag in extra.iter("double_sided"))
    return any((flag.text or "").strip() in ("1", "true") for flag in flags)


class Materials:
    """Converts the materials of one file."""

    def __init__(self, document: Document, context: Context) -> None:
        self._document = document
        self._context = context
        self._tool = document.root.findtext("asset/contributor/authoring_tool") or ""
        self._linked = LinkedImages(context)
        self._converter = MapConverter()
        self._image = cache(self._load_image)
        self._material = cache(self._convert)

    def bound(self, instance: Element, symbol: str, uv_sets: tuple[int, ...]) -> Material:
        """Returns the material that an instance binds to a symbol, for a shape that has these UV sets."""
        bindings = instance.findall("bind_material/technique_common/instance_material")
        binding = next((entry for entry in bindings if entry.get("symbol") == symbol), None)
        if binding is None and len(bindings) == 1:
            binding = bindings[0]
        material = self._document.find(symbol if binding is None else binding.get("target"), "material")
        if material is None:
            self._document.left_out["material that is missing or in another file"] += binding is not None
            return DEFAULT_MATERIAL
        numbers = {str(number): index for index, number in reversed(list(enumerate(uv_sets)))}
        inputs = [] if binding is None else binding.findall("bind_vertex_input")
        choice = tuple((entry.get("semantic", ""), numbers.get(entry.get("input_set", ""), 0)) for entry in inputs)
        return self._material(material, choice if uv_sets else None)

    def _convert(self, element: Element, uvs: UvChoice | None) -> Material:
        document, name = self._document, name_of(element)
        instance = element.find("instance_effect")
        effect = None if instance is None else document.instanced(instance, "effect")
        if instance is None or effect is None:
            return replace(DEFAULT_MATERIAL, name=name)
        shader = next((part for part in effect.iterfind("profile_COMMON/technique/*") if part.tag in _SHADERS), None)
        if shader is None:
            document.left_out["effect that is only a shader program"] += 1
            return replace(DEFAULT_MATERIAL, name=name)
        params = {param.get("sid", ""): param for param in effect.iter("newparam")}
        params |= {param.get("ref", ""): param for param in instance.iter("setparam")}
        uses = {}
        for slot in [*shader, *effect.iterfind(".//extra/technique/*")]:
            if (texture := slot.find("texture")) is None:
                continue
            field = "color_map" if (shader.tag, slot.tag) == ("constant", "emission") else _MAPS.get(slot.tag)
            if field is None:
                repeats_diffuse = shader.find("diffuse/texture")
                if repeats_diffuse is None or repeats_diffuse.get("texture") != texture.get("texture"):
                    document.left_out[f"texture for {slot.tag}"] += 1
            elif uvs is None:
                document.left_out["texture of a mesh that has no texture coordinates"] += 1
            elif use := self._use(texture, params, uvs):
                uses[field] = use
        if mask := uses.pop("opacity_map", None):
            mode, has_alpha = _opaque_mode(shader), mask.image.blending != "opaque"
            if has_alpha or mode.startswith("RGB"):  # Exporters mean an image's alpha, whatever mode they state.
                uses["opacity_map"] = mask._replace(is_inverted=mode == ("A_ZERO" if has_alpha else "RGB_ZERO"))
        material = replace(self._untextured(shader, params), name=name, double_sided=is_double_sided(effect))
        return self._converter.textured(material, uses)

    def _untextured(self, shader: Element, params: Params) -> Material:
        def color(slot: str, default: Color) -> Color:
            if (value := self._value(shader, slot, params)) is None:
                return default
            rgb = np.resize(value, 3).clip(0, 1)
            return tuple((to_srgb(rgb) if self._tool.startswith("Blender") else rgb).tolist())  # Blender's are linear.

        opacity = self._opacity(shader, params)
        if shader.tag == "constant":  # SketchUp gives the colour of its lines as <transparent>.
            plain = color("emission", color("diffuse", color("transparent", BLACK)))
            return replace(from_phong(Phong(plain, opacity=opacity)), unlit=True)
        shininess = self._value(shader, "shininess", params)
        exponent = 0.0 if shininess is None else float(shininess[0])
        diffuse = color("diffuse", DEFAULT_MATERIAL.color)
        return from_phong(Phong(diffuse, color("specular", BLACK), exponent, color("emission", BLACK), opacity))

    def _opacity(self, shader: Element, params: Params) -> float:
        color, amount = (self._value(shader, slot, params) for slot in ("transparent", "transparency"))
        if color is None and amount is None:
            return 1.0
        factor = 1.0 if amount is None else float(amount[0])
        if amount is not None and _INVERTS_TRANSPARENCY.match(self._tool):
            factor = 1 - factor
        mode = _opaque_mode(shader)
        if shader.find("transparent/texture") is not None:  # Exporters write either 0 or 1 to leave a map unscaled.
            return factor if mode == "A_ONE" and 0 < factor < 1 else 1.0
        rgba = np.ones(4) if color is None else np.append(np.resize(color, 3), color[3] if len(color) == 4 else 1)
        level = round(factor * float(rgba[:3] @ _LUMINANCE if mode.startswith("RGB") else rgba[3]), 6)
        opacity = 1 - level if mode.endswith("ZERO") else level
        # Many exporters reverse the meaning of these values for opaque materials. Only an alpha of 0 hides a surface.
        return opacity if opacity > 0 or (mode == "A_ONE" and factor > 0) else 1.0

    def _value(self, shader: Element, slot: str, params: Params) -> Floats | None:
        """Returns the colour or number of a shader's property, such as <diffuse>, or None if it has none."""
        holder = shader.find(slot)
        if holder is not None and (reference := holder.find("param")) is not None:
            holder = params.get(reference.get("ref", ""))
        for value in () if holder is None else holder:
            if value.tag in ("color", "float", "float3", "float4") and (value.text or "").strip():
                return self._document.vector(value, 4, 3, 1)
        return None

    def _use(self, texture: Element, params: Params, uvs: UvChoice) -> ImageUse | None:
        """Follows a <texture> through its sampler and surface to its image. Some files name the image directly."""
        name = texture.get("texture", "")
        sampler = params[name].find("sampler2D") if name in params else None
        if sampler is None:
            sampler = Element("sampler2D")
        instance = sampler.find("instance_image")
        name = (sampler.findtext("source") or name).strip() if instance is None else instance.get("url", "")
        if name in params:
            name = params[name].findtext("surface/init_from") or name
        if (element := self._document.find(name, "image")) is None:
            self._document.left_out[f"image {quoted(name)} that is missing"] += 1
            return None
        if (image := self._image(element)) is None:
            return None
        across, up = (_WRAPS.get(sampler.findtext(f"wrap_{axis}", "").strip(), "repeat") for axis in "st")
        texture_map = TextureMap(
            image.texture,
            (across, up),
            dict(uvs).get(texture.get("texcoord", ""), 0),
            uv_transform_from_bottom_left(self._placement(texture)),
            filter="nearest" if sampler.findtext("magfilter", "").strip() == "NEAREST" else "linear",
        )
        return ImageUse(image, texture_map)

    def _placement(self, texture: Element) -> Floats:
        """Returns the 3 x 3 matrix of the texture placement that Maya and 3ds Max add to a <texture>."""

        def number(tag: str, default: float) -> float:
            found = texture.find(f"extra/technique/{tag}")
            return default if found is None else float(self._document.vector(found, 1)[0])

        angle = math.radians(number("rotateUV", 0))
        cos, sin = math.cos(angle), math.sin(angle)
        about_centre = np.array([[cos, -sin, (1 - cos + sin) / 2], [sin, cos, (1 - cos - sin) / 2], [0, 0, 1]])
        across, up = (number("repeatU", 1), 0, number("offsetU", 0)), (0, number("repeatV", 1), number("offsetV", 0))
        return np.asarray(np.array([across, up, (0, 0, 1)]) @ about_centre)

    def _load_image(self, element: Element) -> ImageInfo | None:
        document = self._document
        url = (element.findtext("init_from/ref") or element.findtext("init_from") or "").strip()
        name = unquote(re.sub(r"(?i)^file:(//(localhost)?)?(/(?=[a-z]:))?", "", url))
        digits = element.findtext("data") or element.findtext("init_from/hex")
        try:
            if digits:
                return image_info(bytes.fromhex(digits), name_of(element))
            if document.archive and (data := document.archive.read_linked(name)):
                return image_info(data, PureWindowsPath(name).name)
        except (InputError, ValueError):
            document.left_out[f"image {quoted(name_of(element))} in an unknown format"] += 1
            return None
        if not name:
            document.left_out["image that names no file"] += 1
            return None
        if (
            "%" in url
            and not self._context.find_file(name, document.path)
            and self._context.find_file(url, document.path)
        ):
            name = url  # Some exporters do not escape file names.
        return self._linked.load(name, document.path)


def _opaque_mode(shader: Element) -> str:
    transparent = shader.find("transparent")
    return "A_ONE" if transparent is None else transparent.get("opaque", "A_ONE")
