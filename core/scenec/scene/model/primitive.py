"""Parametric shapes, which are tessellated only when an exporter needs triangles."""

from dataclasses import dataclass
from typing import ClassVar

from scenec.scene.model.material import DEFAULT_MATERIAL, Material
from scenec.scene.model.mesh import Mesh
from scenec.scene.model.native import Native
from scenec.scene.model.polygons import Polygons


class Form:
    """The base class for the geometry of a `Primitive`. Plugins may define their own subclasses.

    A form must be immutable and hashable, and equal forms must have equal surfaces.
    """

    is_only_geometry: ClassVar = True
    """Whether the surface fully represents the form. It is False for text, whose characters would be lost."""

    def surface(self) -> Mesh | Polygons:
        """Returns the faces of this parametric shape, with texture coordinates."""
        raise NotImplementedError


@dataclass(eq=False)
class Primitive:
    """A parametric shape, such as a box or a sphere, with a material.

    Example:
        ```python
        from scenec.scene import Cylinder, Material, Primitive, tessellate

        pipe = Primitive(Cylinder(radius=0.1, height=3, top=False, bottom=False), Material(metallic=1))
        assert tessellate(pipe).points[:, 1].max() == 1.5
        ```
    """

    form: Form
    """The geometry, such as a `Box`."""
    material: Material = DEFAULT_MATERIAL
    """The shape's material."""
    name: str = ""
    """The shape's name."""
    native: Native | None = None
    """Format-specific data."""
