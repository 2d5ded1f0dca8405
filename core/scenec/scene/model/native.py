"""What the model has no word for."""

from collections.abc import Hashable, Mapping
from typing import Any, ClassVar

from numpy.typing import NDArray

from scenec.scene.model.background import Background


class Native:
    """A format's own data, which stays on an object of the scene until that format's exporter writes it back.

    It is shared between copies of a scene, so it never changes. It refers to other things by reference, not by index.
    """

    __slots__ = ()

    format: ClassVar[str]

    @property
    def features(self) -> tuple[str, ...]:
        """A word for each thing in it that another format loses, such as "Script"."""
        return ()

    @property
    def is_only_structure(self) -> bool:
        """On a pinned node: whether it is pinned only to be written as it was read, and nothing acts through it."""
        return False

    @property
    def is_live(self) -> bool:
        """On a node: whether its format's behaviour would break if a part of it, such as its material, were rebuilt."""
        return False

    @property
    def settings(self) -> Hashable:
        """On a material or a mesh: what tells it from another that is the same to the model, if anything does."""
        return None

    @property
    def point_tables(self) -> list[NDArray[Any]]:
        """On a mesh: its arrays that have a row for each of the mesh's points."""
        return []

    def with_points(self, rows: NDArray[Any]) -> "Native":
        """On a mesh: the same, for a mesh that has only these of its points."""
        return self

    def without_unused(self) -> "Native":
        """On a scene: the same, less what its file held and no node uses."""
        return self

    @property
    def background(self) -> Background | None:
        """On a node: what it puts behind the scene, for the viewer to show."""
        return None

    @property
    def human_bone(self) -> str:
        """On a node: the bone of a humanoid that the file says it is, by VRM 1's name, such as `leftHand`."""
        return ""

    @property
    def expressions(self) -> Mapping[str, Mapping[int, float]]:
        """On a node: for each named expression of a face, the weight that it gives to each of the node's morphs."""
        return {}


class _DefaultLook(Native):
    format = ""


DEFAULT_LOOK = _DefaultLook()
"""Marks a camera, a light or a shape's colours that scenec chose for want of any. Leaving them out is no loss."""
