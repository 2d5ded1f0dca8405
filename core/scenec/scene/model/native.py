"""Format-specific data that the scene model does not represent."""

from collections.abc import Hashable
from typing import Any, ClassVar

from numpy.typing import NDArray

from scenec.scene.model.texture import Texture

_REPLACED_HOOKS = {
    "background": "Scene.background",
    "expressions": "Node.expressions",
    "human_bone": "Node.human_bone",
    "is_live": "Node.locks_content",
    "is_only_structure": "Node.structure",
}


class Native:
    """Format-specific data that stays on a scene object until that format's exporter writes it back.

    Copies of a scene share their native data, so it must not be modified. It refers to textures, materials and shapes
    by reference, never by index. `replace_everywhere` updates those references if the subclass is a dataclass.

    Example:
        ```python
        from dataclasses import dataclass

        from scenec.scene import Native, Node, Scene

        @dataclass(frozen=True)
        class Hinge(Native):
            format = "urdf"
            features = ("hinge",)
            axis: tuple[float, float, float]

        scene = Scene([Node("Door", native=Hinge((0, 1, 0)))])
        assert scene.unheld("gltf") == {"hinge": 1}
        ```
    """

    __slots__ = ()

    format: ClassVar[str]
    """The format whose exporter writes this data back. It matches that exporter's `Capabilities.native`."""

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        # Such a hook would never be read, and the fact that it states would be lost silently.
        for name, field in _REPLACED_HOOKS.items():
            if hasattr(cls, name):
                raise TypeError(f"the hook Native.{name} was removed in plugin API 2; set {field} instead")

    @property
    def features(self) -> tuple[str, ...]:
        """The name of each thing in this format-specific data that other formats would lose, such as "Script"."""
        return ()

    @property
    def settings(self) -> Hashable:
        """A key for comparing the format-specific data of materials or shapes. Passes merge them only if it is equal.

        None means that the data does not prevent a merge. By default, each instance has a key of its own.
        """
        return id(self)

    @property
    def point_tables(self) -> list[NDArray[Any]]:
        """The arrays in a mesh's format-specific data that have one row for each vertex."""
        return []

    @property
    def opacity_textures(self) -> list[Texture]:
        """The textures in a material's or a shape's format-specific data whose alpha channel is used as opacity."""
        return []

    def with_points(self, rows: NDArray[Any]) -> "Native":
        """Adapts a mesh's format-specific data after the mesh's vertices have been selected or reordered.

        Args:
            rows: The original index of each vertex of the new mesh.

        Returns:
            The native data for the new mesh.
        """
        return self

    def without_unused(self) -> "Native":
        """Returns a scene's format-specific data without the resources that no node uses.

        The passes `prune` and `select` call it.
        """
        return self


class _DefaultMarker(Native):
    format = ""
    settings = None


ADDED_BY_DEFAULT = _DefaultMarker()
"""Marks a camera, a light or vertex colours that scenec added by default. Omitting them is not reported as a loss."""
