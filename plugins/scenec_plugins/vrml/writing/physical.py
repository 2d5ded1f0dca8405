"""Converts materials to X3D 4 Appearance nodes, which use the same material model as glTF."""

from functools import cache

import numpy as np

from scenec.images import packed_texture
from scenec.scene import WHITE, Color, Material, Shape, Texture, TextureFilter, TextureMap, Wrap, to_linear
from scenec_plugins.vrml.syntax.elements import Element, make_x3d
from scenec_plugins.vrml.syntax.names import legal_name
from scenec_plugins.vrml.writing.appearance import AppearanceWriter, first_maps, mapping_name, rounded_color
from scenec_plugins.vrml.writing.assets import AssetFolder

_BOUNDARIES = {"repeat": "REPEAT", "clamp": "CLAMP_TO_EDGE", "mirror": "MIRRORED_REPEAT"}


class PhysicalAppearanceWriter(AppearanceWriter):
    """Builds X3D 4 Appearance nodes. A PhysicalMaterial has linear colours, and an UnlitMaterial has sRGB colours."""

    is_x3d = True

    def __init__(self, assets: AssetFolder, *, textures_multiply: bool) -> None:
        super().__init__(assets, textures_multiply=textures_multiply)
        self._image_texture = cache(self._new_image_texture)

    def nearest_material(self, item: Shape) -> Material:
        """Returns a shape's material without the maps that X3D cannot use, and counts those as lost.

        All maps of one UV set must have the same UV transform, because it is baked into the texture coordinates.
        """
        material = item.material
        maps = material.maps
        firsts = first_maps(material)
        supported = {name: used for name, used in maps.items() if used.transform == firsts[used.uv_set].transform}
        self.left_out["texture map with a different UV transform"] += len(maps) - len(supported)
        self.left_out["specular map"] += supported.pop("specular_map", None) is not None
        if (metal := supported.get("metallic_map")) and not metal.is_aligned_with(supported.get("roughness_map")):
            self.left_out["separate wrapping or UV set of a metallic map"] += 1  # The two maps share one image.
        return material if supported == maps else material.with_maps(supported)

    def colors(self, values: np.ndarray, new_material: Material | None, original: Element | None) -> Element | None:
        """Returns the Color or ColorRGBA node for a shape's vertex colours.

        In X3D they replace the material's colour and opacity, so they are multiplied by those of a new material.
        """
        material_node = original.fields.get("material") if original else None
        is_linear = (
            not new_material.unlit
            if new_material
            else material_node is not None and material_node.type == "PhysicalMaterial"
        )
        tints = (values[:, :3] * (new_material.color if new_material else WHITE)).clip(0, 1)
        tints = to_linear(tints).round(5) if is_linear else tints.round(4)
        if values.shape[1] < 4 or (new_material and new_material.blending == "opaque"):
            return make_x3d("Color", color=tints)
        opacities = (values[:, 3].astype(float) * (new_material.opacity if new_material else 1)).clip(0, 1).round(4)
        return make_x3d("ColorRGBA", color=np.column_stack([tints, opacities]))

    def _new_element(self, material: Material, is_surface: bool, has_colors: bool) -> Element:
        color = WHITE if has_colors else material.color
        transparency = 0.0 if material.blending == "opaque" else round(1 - material.opacity, 6)
        main = self._map(material.color_map) if is_surface else None
        name = legal_name(material.name)
        if material.unlit or not is_surface:
            material_node = make_x3d("UnlitMaterial", name, emissiveColor=rounded_color(color), emissiveTexture=main)
        else:
            material_node = make_x3d(
                "PhysicalMaterial", name, baseColor=_linear(color), baseTexture=main, **self._surface(material)
            )
        material_node.fields["transparency"] = transparency
        if is_surface and any(first_maps(material)):
            material_node.fields |= _mappings(material, material_node)
        # Without an alphaMode, a browser blends every texture that has an alpha channel.
        mode = material.blending.upper() if main or material.blending == "mask" else None
        cutoff = material.alpha_cutoff if material.blending == "mask" else None
        return make_x3d("Appearance", material=material_node, alphaMode=mode, alphaCutoff=cutoff)

    def _surface(self, material: Material) -> dict[str, object]:
        normals = material.normal_map
        occlusion = material.occlusion_map
        return {
            "metallic": round(material.metallic, 6),
            "roughness": round(material.roughness, 6),
            "emissiveColor": _linear(material.emission),
            "emissiveTexture": self._map(material.emission_map),
            "metallicRoughnessTexture": self._metal_and_roughness(material.roughness_map, material.metallic_map),
            "normalTexture": self._map(normals),
            "normalScale": normals and float(normals.strength),
            "occlusionTexture": occlusion
            and self._image_texture(self._in_channels(R=occlusion), occlusion.wrap, occlusion.filter),
            "occlusionStrength": occlusion and float(occlusion.strength),
        }

    def _metal_and_roughness(self, roughness: TextureMap | None, metal: TextureMap | None) -> Element | None:
        first = roughness or metal
        return self._image_texture(self._in_channels(G=roughness, B=metal), first.wrap, first.filter) if first else None

    def _in_channels(self, **wanted: TextureMap | None) -> Texture:
        """Packs texture maps into one texture. Each keyword names the colour channel, such as `G`, for its map.

        The maps' own texture is reused if it already does.
        """
        given = {channel: texture_map for channel, texture_map in wanted.items() if texture_map}
        textures = {texture_map.texture for texture_map in given.values()}
        if (
            len(given) == len(wanted)
            and len(textures) == 1
            and all(texture_map.channel == key for key, texture_map in given.items())
        ):
            return textures.pop()
        channels = {channel: (texture_map.texture, texture_map.channel) for channel, texture_map in given.items()}
        return packed_texture(channels)  # type: ignore[arg-type]

    def _map(self, texture_map: TextureMap | None) -> Element | None:
        return self._image_texture(texture_map.texture, texture_map.wrap, texture_map.filter) if texture_map else None

    def _new_image_texture(self, texture: Texture, wrap: tuple[Wrap, Wrap], sampling: TextureFilter) -> Element:
        wrap_s, wrap_t = wrap
        properties = None
        if "mirror" in wrap or sampling == "nearest":
            magnification = "NEAREST_PIXEL" if sampling == "nearest" else "NICEST"
            filters = {"magnificationFilter": magnification, "minificationFilter": "NICEST", "generateMipMaps": True}
            boundaries = {"boundaryModeS": _BOUNDARIES[wrap_s], "boundaryModeT": _BOUNDARIES[wrap_t]}
            properties = make_x3d("TextureProperties", **boundaries, **filters)
        repeats = {"repeatS": wrap_s != "clamp", "repeatT": wrap_t != "clamp"}
        return make_x3d("ImageTexture", url=self._assets.attach(texture), textureProperties=properties, **repeats)


def _mappings(material: Material, material_node: Element) -> dict[str, str]:
    """Returns the fields that name the texture coordinates of each texture of a material node."""
    maps = {
        "baseTexture": material.color_map,
        "emissiveTexture": material.color_map if material.unlit else material.emission_map,
        "metallicRoughnessTexture": material.roughness_map or material.metallic_map,
        "normalTexture": material.normal_map,
        "occlusionTexture": material.occlusion_map,
    }
    written = material_node.fields
    return {f"{field}Mapping": mapping_name(used.uv_set) for field, used in maps.items() if used and field in written}


def _linear(color: Color) -> Color:
    return rounded_color(tuple(to_linear(color).tolist()))
