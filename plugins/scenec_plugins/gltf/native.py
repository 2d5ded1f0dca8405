"""The glTF data that the scene model does not represent, which is kept so that the exporter can write it back."""

from collections.abc import Hashable
from dataclasses import dataclass, field, fields, replace
from typing import Any

from numpy.typing import NDArray

from scenec.scene import Camera, Light, Material, Mesh, Native, Texture, Transform

Json = dict[str, Any]
LIGHTS = "KHR_lights_punctual"
UNLIT = "KHR_materials_unlit"
SPECULAR = "KHR_materials_specular"
TEXTURE_TRANSFORM = "KHR_texture_transform"
VOLUME = "KHR_materials_volume"
PHYSICAL_SIZE = "scenecSize"  # The key in the asset's extras that marks a print.
TERRAIN = "scenecTerrain"  # The key in a node's extras that has the heights and georeference of its terrain.
VISIBILITY = "KHR_node_visibility"
DRACO = "KHR_draco_mesh_compression"
MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")
QUANTIZATION = "KHR_mesh_quantization"
VRM_0 = "VRM"
VRM_1 = "VRMC_vrm"
PLAIN_SHADER = "VRM_USE_GLTFSHADER"
VRM_ANIMATION = "VRMC_vrm_animation"
SPRING_BONES = "VRMC_springBone"
NODE_CONSTRAINT = "VRMC_node_constraint"
VRM_EXTENSIONS = (VRM_0, VRM_1, SPRING_BONES, NODE_CONSTRAINT)
EXTENSION_LISTS = {"variants": "KHR_materials_variants", "packets": "KHR_xmp_json_ld"}
"""The lists that are stored in a root extension and not at the top of the document, each with its extension."""


class _Gltf(Native):
    """The base class of the glTF-specific data that is kept on scene objects for the exporter to write back."""

    format = "gltf"


@dataclass(frozen=True)
class EncodedImage:
    """The original bytes of a WebP or AVIF image, with the texture that was decoded from them.

    `replace_everywhere` does not look inside this object, so it does not replace that texture.
    """

    data: bytes
    decoded: Texture


@dataclass(eq=False)
class Resource(_Gltf):
    """A material, texture, image, sampler, variant or XMP packet of a glTF document.

    It replaces its index in the JSON that refers to it, and gets a new index when it is written.
    """

    kind: str
    """The name of the document's list that it belongs to, such as `images`."""
    entry: Json
    data: Texture | bytes | None = None
    """An image's content: a `Texture`, or the file's bytes for a format that cannot be decoded, such as KTX2."""
    encoded: EncodedImage | None = None
    """The original of a WebP or AVIF image. It is written back unless `data` has been replaced."""


def textures_of(texture: Resource) -> list[Texture]:
    """Returns a glTF texture's main image and the alternatives that its extensions give, if they can be decoded."""
    owners = (texture.entry, *texture.entry.get("extensions", {}).values())
    images = (owner.get("source") for owner in owners)
    return [image.data for image in images if isinstance(image, Resource) and isinstance(image.data, Texture)]


def _opacity_textures(material: Json) -> list[Texture]:
    """Returns the images of a material's base colour texture, if its alpha channel is used as opacity."""
    info = material.get("pbrMetallicRoughness", {}).get("baseColorTexture")
    return textures_of(info["index"]) if info and material.get("alphaMode", "OPAQUE") != "OPAQUE" else []


@dataclass(eq=False)
class GltfData(_Gltf):
    """The JSON properties of a glTF object that scenec's scene model has no fields for."""

    entry: Json

    @property
    def features(self) -> tuple[str, ...]:
        """Lists the glTF object's extras and extensions, which other formats would lose."""
        extensions = tuple(name for name in self.entry.get("extensions", ()) if name != VISIBILITY)
        extras = self.entry.get("extras")
        is_only_terrain = isinstance(extras, dict) and extras.keys() == {TERRAIN}
        return ("extras", *extensions) if "extras" in self.entry and not is_only_terrain else extensions

    @property
    def settings(self) -> Hashable:
        """None, so as not to prevent a merge. `features` already prevents one if there are extras or extensions."""
        return None


@dataclass(eq=False)
class NodeData(GltfData):
    """The glTF-specific data of a scene node, which is kept for the exporter to write back."""

    matrix: tuple[Transform, list[float]] | None = None
    """For a node that was given as a matrix: the transform that it was read as, and the original numbers."""


@dataclass(eq=False)
class NodeLink(_Gltf):
    """A reference to a scene node, which takes the place of a node index in preserved glTF JSON."""

    data: NodeData
    """The node's native data, which identifies the node in every copy of the scene."""


@dataclass(eq=False)
class MeshLink(_Gltf):
    """A reference to a mesh, which takes the place of a mesh index in preserved glTF JSON."""

    users: tuple[NodeData, ...]
    """The native data of the nodes that show the mesh."""


@dataclass(eq=False)
class PerMaterialList(_Gltf):
    """Takes the place of a list in preserved glTF JSON that has one entry for each material, in the same order."""

    entries: dict[Resource, Json]
    default: Json
    """The entry for a material that was not in the original file."""


@dataclass(eq=False)
class OtherScene(GltfData):
    """Marks a hidden node whose children are the root nodes of a glTF scene other than the default scene."""

    @property
    def features(self) -> tuple[str, ...]:
        """Lists the non-default glTF scene as something that other formats would lose."""
        return ("scene other than the default",)


@dataclass(eq=False)
class MaterialSnapshot(_Gltf):
    """The field values that a material had when it was read, by which the glTF exporter detects changes.

    It is not a `Material`, since `replace_everywhere` would then make the same changes to it, and hide them.
    """

    values: dict[str, Any]
    """The fields by name. A texture here is replaced together with the image in the material's JSON."""

    @classmethod
    def of(cls, material: Material) -> "MaterialSnapshot":
        """Creates a snapshot of a material's current field values."""
        return cls({item.name: getattr(material, item.name) for item in fields(material)})

    @property
    def material(self) -> Material:
        """The material as it was when the glTF file was read, rebuilt from this snapshot."""
        return Material(**self.values)


@dataclass(eq=False)
class MaterialData(GltfData):
    """The glTF-specific data of a material. Its `entry` is the material's complete JSON from the file."""

    resource: Resource | None = None
    """The material's resource in the file, or None for glTF's default material."""
    as_read: MaterialSnapshot | None = None
    unread: tuple[str, ...] = ()
    """Describes a VRM 0 shader, and each map whose image format only glTF supports, such as KTX2."""
    is_referenced: bool = False
    """Whether a VRM extension may refer to the material, by index or by name."""

    @property
    def settings(self) -> Hashable:
        """A key that stops passes from merging the material if a VRM extension may refer to it, or else None."""
        return id(self) if self.is_referenced else None

    @property
    def opacity_textures(self) -> list[Texture]:
        """The images of a transparent material's base colour, including a WebP alternative."""
        return _opacity_textures(self.entry)

    @property
    def features(self) -> tuple[str, ...]:
        """Names the material's extras, extensions and maps that the scene's `Material` has no field for."""
        specular = self.entry.get("extensions", {}).get(SPECULAR, {})
        is_only_a_colour = all(name.startswith("specularColor") for name in specular)
        in_the_model = (UNLIT, SPECULAR) if is_only_a_colour else (UNLIT,)
        return *(name for name in super().features if name not in in_the_model), *self.unread


@dataclass(eq=False)
class PrimitiveData(GltfData):
    """The glTF-specific data of a `Mesh`, which corresponds to one glTF primitive."""

    mesh: Json = field(default_factory=dict)
    """The extras, extensions and default weights of the glTF mesh that contains the primitive."""
    attributes: dict[str, tuple[NDArray[Any], bool]] = field(default_factory=dict)
    """The vertex attributes to write back, each as its stored array and whether it is normalised."""
    targets: list[dict[str, NDArray[Any]]] = field(default_factory=list)
    """For each morph target, the attributes other than position, normal and tangent."""
    colors: NDArray[Any] | None = None
    """The vertex colours that were read from COLOR_0. The writer compares them to detect a change."""

    @property
    def features(self) -> tuple[str, ...]:
        """Lists what other formats would lose: extras, extensions, and attributes that `Mesh` has no field for."""
        morphing = dict.fromkeys(f"morph of {name}" for target in self.targets for name in target)
        return *super().features, *(f"attribute {name}" for name in self.attributes if name != "COLOR_0"), *morphing

    @property
    def settings(self) -> str | None:
        """The extras and extensions of the primitive's glTF mesh as a key, or None if it has neither.

        Passes merge only primitives whose keys are equal.
        """
        values = [self.mesh[name] for name in ("extras", "extensions") if self.mesh.get(name)]
        return repr(values) if values else None

    @property
    def opacity_textures(self) -> list[Texture]:
        """The base colour images of the transparent materials among the primitive's variants."""
        mappings = self.entry.get("extensions", {}).get(EXTENSION_LISTS["variants"], {}).get("mappings", ())
        materials = (mapping["material"] for mapping in mappings if "material" in mapping)
        return [texture for material in materials for texture in _opacity_textures(material.entry)]

    @property
    def point_tables(self) -> list[NDArray[Any]]:
        """The per-vertex arrays that are kept for writing back to glTF, including those of morph targets."""
        return [
            *(rows for rows, _ in self.attributes.values()),
            *(rows for target in self.targets for rows in target.values()),
        ]

    def with_points(self, rows: NDArray[Any]) -> "PrimitiveData":
        """Returns a copy whose per-vertex arrays have only the vertices with the indices `rows`.

        Arrays that are too short for those indices are dropped. So is COLOR_0, which is then written from
        `Mesh.colors`.
        """
        last = rows.max(initial=-1)
        attributes = {
            name: (table[rows], is_normalised)
            for name, (table, is_normalised) in self.attributes.items()
            if name != "COLOR_0" and last < len(table)
        }
        targets = [
            {name: table[rows] for name, table in target.items() if last < len(table)} for target in self.targets
        ]
        return replace(self, attributes=attributes, targets=targets, colors=None)


@dataclass(eq=False)
class FileData(GltfData):
    """The glTF-specific data that belongs to a whole input file, such as its copyright and top-level extensions."""

    asset: Json = field(default_factory=dict)
    """The copyright, extras and extensions of the file's `asset`."""
    scene: Json = field(default_factory=dict)
    """The name, extras and extensions of the file's default scene."""
    required: list[str] = field(default_factory=list)
    """The file's `extensionsRequired`."""
    always_written: list[Resource] = field(default_factory=list)
    """The resources that are written even if nothing refers to them."""
    unused: list[tuple[Mesh, ...] | Camera | Light] = field(default_factory=list)
    """The meshes, cameras and lights that no node uses."""

    def without_unused(self) -> "FileData":
        """Returns a copy without the materials, meshes and other glTF objects that nothing refers to.

        Material variants and XMP metadata packets stay, since their order matters.
        """
        return replace(
            self,
            always_written=[resource for resource in self.always_written if resource.kind in EXTENSION_LISTS],
            unused=[],
        )
