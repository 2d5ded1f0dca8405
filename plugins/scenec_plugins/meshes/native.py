"""The MTL and PLY data that the scene model does not represent."""

from collections.abc import Hashable
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

from scenec.arrays import Rows
from scenec.scene import Material, Native, Texture


class Statement(NamedTuple):
    """One line of an MTL file."""

    keyword: str
    text: str
    """The text after the keyword. For a map, it contains only the options."""
    texture: Texture | None = None


@dataclass(eq=False)
class MtlData(Native):
    """The original MTL statements of a material, which are written back unless the material changes."""

    format = "obj"
    statements: tuple[Statement, ...]
    as_read: dict[str, Any]
    """The material's fields as they were read, from `field_values`. This is not a `Material`, since
    `replace_everywhere` would then make the same changes to it, and hide them from the writer."""
    unread: tuple[str, ...]
    """Describes each map or effect that the scene's `Material` has no field for."""
    bare: Material
    """The material that the statements describe without their maps."""

    @property
    def features(self) -> tuple[str, ...]:
        """Names the maps and effects that the scene's `Material` has no field for."""
        return self.unread

    @property
    def settings(self) -> Hashable:
        """The MTL statements, as a key that must be equal for passes to merge two materials.

        Materials may differ only in a statement that `Material` has no field for, such as `Ni`.
        """
        return self.statements


def field_values(material: Material) -> dict[str, Any]:
    """Returns a material's fields by name, without its native data."""
    return {field.name: getattr(material, field.name) for field in fields(material) if field.name != "native"}


def adapted_to_shape(material: Material, **changes: Any) -> Material:
    """Returns a material with the changes that one shape needs, such as `unlit` for a line.

    The result still counts as unchanged, so its MTL statements are written back.
    """
    native = material.native
    plain = replace(material, native=None, **changes)
    return replace(plain, native=replace(native, as_read=field_values(plain))) if isinstance(native, MtlData) else plain


def without_maps(material: Material) -> Material:
    """Returns an MTL material for a shape that has no texture coordinates.

    The factors that accompany the maps are reset too, since they would make the shape white or emissive.
    """
    native = material.native
    if not material.maps or not isinstance(native, MtlData):
        return material
    return replace(native.bare, native=replace(native, as_read=field_values(native.bare)))


@dataclass(eq=False)
class PlyData(Native):
    """The PLY-specific data of a shape, which is kept for the exporter."""

    format = "ply"
    is_double: bool
    """Whether the file stored its positions in double precision."""
    splat_centres: Rows | None = None
    """The original positions, if the vertices are Gaussian splats, whose scales and rotations are in that frame."""

    @property
    def settings(self) -> Hashable:
        """A unique key that stops passes from merging Gaussian splats, or None for any other shape.

        The splats' scales are valid only in their original coordinate system.
        """
        return None if self.splat_centres is None else id(self)
