"""Shapes that a few numbers describe. They stay so until an exporter needs triangles."""

from dataclasses import dataclass
from typing import ClassVar

from scenec.scene.model.material import DEFAULT_MATERIAL, Material
from scenec.scene.model.mesh import Mesh
from scenec.scene.model.native import Native
from scenec.scene.model.polygons import Polygons


class Form:
    """A primitive's geometry. It never changes, and equal forms have equal surfaces. Plugins may add their own."""

    is_only_geometry: ClassVar = True
    """False if its surface would not say all that it does, as for text."""

    def surface(self) -> Mesh | Polygons:
        """Its faces, with texture coordinates."""
        raise NotImplementedError


@dataclass(eq=False)
class Primitive:
    """A form, such as a `Box`, in a material."""

    form: Form
    material: Material = DEFAULT_MATERIAL
    name: str = ""
    native: Native | None = None
