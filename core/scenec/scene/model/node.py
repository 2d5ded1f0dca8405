"""The nodes of the scene graph."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any

import numpy as np

from scenec.arrays import Floats
from scenec.scene.model.animation import Skin
from scenec.scene.model.height_field import HeightField
from scenec.scene.model.mesh import Mesh
from scenec.scene.model.native import Native
from scenec.scene.model.polygons import Polygons, Polylines
from scenec.scene.model.primitive import Primitive
from scenec.scene.model.transform import Transform, Vector
from scenec.scene.model.viewing import Camera, Light

Shape = Mesh | Polygons | Polylines | Primitive | HeightField
"""Any kind of geometry."""
Content = Shape | Camera | Light
"""Anything that a node can contain."""


@dataclass(frozen=True)
class Switch:
    """A rule that shows one of a node's children."""

    choice: int = -1
    """The index of the visible child. If there is no such child, none is visible."""


@dataclass(frozen=True)
class LevelOfDetail:
    """A rule that chooses one of a node's children by its distance from the viewer."""

    ranges: tuple[float, ...] = ()
    """Increasing distances. The first child is shown up to the first distance, and so on."""
    center: Vector = (0.0, 0.0, 0.0)
    """The point from which the distance is measured."""


@dataclass(frozen=True)
class Billboard:
    """A rule that rotates a node's children to face the viewer."""

    axis: Vector = (0.0, 1.0, 0.0)
    """The axis of rotation. A zero vector allows any rotation."""


@dataclass(eq=False, slots=True)
class Node:
    """A node of the scene graph. A node may have several parents, and several nodes may share an item of content.

    Example:
        ```python
        from scenec.scene import Box, Node, Primitive, Scene, Transform

        wheel = Node("Wheel", content=[Primitive(Box((1, 1, 1)))])
        axle = [Node(side, Transform((x, 0, 0)), [wheel]) for side, x in (("Left", -2), ("Right", 2))]
        assert Scene(axle).bounds().tolist() == [[-2.5, -0.5, -0.5], [2.5, 0.5, 0.5]]
        ```
    """

    name: str = ""
    """The node's name, which need not be unique."""
    transform: Transform | None = None
    """The transform from this node's frame to its parent's. None for a plain group."""
    children: list["Node"] = field(default_factory=list, repr=False)
    """The child nodes."""
    content: list[Content] = field(default_factory=list, repr=False)
    """The shapes, cameras and lights in this node's frame."""
    native: Native | None = field(default=None, repr=False)
    """Format-specific data."""
    rule: Switch | LevelOfDetail | Billboard | None = None
    """Makes the node a switch, a level of detail or a billboard."""
    pinned: str = ""
    """The reason why passes must not change this node, its transform or its list of children, such as "routed"."""
    reaches_siblings: bool = False
    """Whether the node affects only its siblings, as VRML's sensors and directional lights do."""
    held: tuple["Node", ...] = field(default=(), repr=False)
    """Nodes that the native data refers to. They belong to the scene, but are not drawn as children of this node."""
    skin: Skin | None = field(default=None, repr=False)
    """The skin that binds this node's meshes to joints."""
    weights: tuple[float, ...] = ()
    """The weights of the morph targets of this node's meshes, when no clip is playing."""
    is_bone: bool = False
    """Whether the node is part of a skeleton, even if no skin uses it."""
    structure: str = ""
    """The node's part in its file's structure, such as "an Inline". `flatten` keeps it, but `optimize` may not."""
    locks_content: bool = False
    """Whether behaviour such as a ROUTE refers to a part of this node's content, so that passes must not rebuild it."""
    visible: bool = True
    """False hides the node and all its descendants."""
    human_bone: str = ""
    """The humanoid bone that this node is, by its name in VRM 1, such as `leftHand`."""
    expressions: Mapping[str, Mapping[int, float]] | None = field(default=None, repr=False)
    """For each named facial expression, the weights that it gives to this node's morph targets, by their indices."""
    properties: Mapping[str, Any] | None = field(default=None, repr=False)
    """Application data that can be written as JSON, such as a robot joint's limits. glTF stores it as extras."""
    wraps_child: bool = False
    """Whether the node and its only child are one object to the user, as a PROTO instance and its expansion are."""

    @property
    def matrix(self) -> Floats:
        """The 4 x 4 matrix from this node's frame to its parent's."""
        return self.transform.matrix if self.transform else np.eye(4)

    @property
    def shown(self) -> list["Node"]:
        """The children that the node's rule selects: a switch's choice, or the most detailed level."""
        if isinstance(self.rule, Switch):
            return self.children[self.rule.choice : self.rule.choice + 1] if self.rule.choice >= 0 else []
        return self.children[:1] if isinstance(self.rule, LevelOfDetail) else self.children

    def copy(self) -> "Node":
        """Returns a shallow copy, which shares this node's lists of children and content."""
        return Node(*_FIELDS_OF(self))


_FIELDS_OF = attrgetter(*(node_field.name for node_field in fields(Node)))
