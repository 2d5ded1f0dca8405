"""The scene graph and its traversals. No traversal is recursive, so a graph may be of any depth."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain
from typing import Literal, TypeVar

import numpy as np

from scenec.arrays import Floats
from scenec.scene.geometry.bounds import hull_points
from scenec.scene.geometry.reshaping import morphed, skinned
from scenec.scene.geometry.tessellation import with_explicit_vertices
from scenec.scene.model.animation import Clip, Skin
from scenec.scene.model.background import Background
from scenec.scene.model.mesh import Mesh
from scenec.scene.model.native import Native
from scenec.scene.model.node import Content, Node, Shape
from scenec.scene.model.size import PhysicalSize
from scenec.scene.model.transform import matrices_of
from scenec.spatial import affine

Kind = TypeVar("Kind")


def copy_of(item: Kind) -> Kind:
    """Returns a shallow copy of an object, in a quarter of the time that `copy.copy` takes."""
    copy = object.__new__(type(item))
    copy.__dict__ = item.__dict__.copy()
    return copy


class CycleError(ValueError):
    """Raised when a node is its own ancestor."""

    def __init__(self, node: Node) -> None:
        super().__init__(f"node {node.name!r} is its own ancestor")


@dataclass(eq=False)
class Scene:
    """A graph of nodes, with the animation clips that move them.

    Example:
        ```python
        import scenec
        from scenec.scene import Material, Node, Primitive, Scene, Sphere, Transform

        ball = Primitive(Sphere(0.5), Material(color=(1, 0, 0)))
        scene = Scene([Node("Ball", Transform(translation=(0, 2, 0)), content=[ball])])
        assert scene.find(Primitive) == [ball]
        scenec.write(scene, "ball.glb")
        ```
    """

    roots: list[Node] = field(default_factory=list)
    """The top-level nodes."""
    clips: list[Clip] = field(default_factory=list)
    """The animation clips."""
    held: list[Node] = field(default_factory=list)
    """Nodes that belong to the scene but are not drawn, such as those of a glTF file's other scenes."""
    natives: list[Native] = field(default_factory=list)
    """Format-specific data that belongs to a whole file."""
    size: PhysicalSize = PhysicalSize.METRES
    """What the scene's lengths measure."""
    up: Literal["y", "unknown"] = "y"
    """The axis that points up. It is unknown for a file whose axes were kept and need not have Y up, such as STL."""
    background: Background | None = None
    """The sky, ground and panorama behind the scene."""
    behaviour_formats: frozenset[str] = frozenset()
    """The formats, such as "vrml", in which the scene's native data has scripts, sensors or other behaviour."""

    @classmethod
    def joined(cls, parts: Iterable["Scene"]) -> "Scene":
        """Combines several scenes into one, without copying their nodes.

        Args:
            parts: The scenes to combine.

        Returns:
            A scene with the nodes, clips and native data of all the parts, and the first background among them.
        """
        parts = list(parts)
        sizes = {part.size for part in parts}
        return cls(
            [node for part in parts for node in part.roots],
            [clip for part in parts for clip in part.clips],
            [node for part in parts for node in part.held],
            [native for part in parts for native in part.natives],
            sizes.pop() if len(sizes) == 1 else PhysicalSize.METRES,
            "unknown" if {part.up for part in parts} == {"unknown"} else "y",
            next((part.background for part in parts if part.background), None),
            frozenset().union(*(part.behaviour_formats for part in parts)),
        )

    def nodes(self) -> Iterator[Node]:
        """Iterates over all nodes, depth first. Each appears once, even if it is hidden or has several parents."""
        found: dict[Node, None] = {}
        stack = [*self.roots, *self.held][::-1]
        while stack:
            node = stack.pop()
            if node not in found:
                found[node] = None
                if node.held:
                    stack += node.held[::-1]
                if node.children:
                    stack += node.children[::-1]
        return iter(found)

    def of_clip(self, clip: Clip) -> "Scene":
        """Returns a scene with only the root nodes that an animation clip affects. Nothing is copied.

        Args:
            clip: One of the scene's clips.

        Returns:
            A scene with only that clip. Its roots are those that contain an animated node, or a skin whose joints are
            under such a root. If there are none, it has all the roots.
        """
        subtrees = {root: set(Scene([root]).nodes()) for root in self.roots}
        moved = {channel.node for channel in clip.channels}
        moved = {node for nodes in subtrees.values() if not nodes.isdisjoint(moved) for node in nodes}

        def is_affected(node: Node) -> bool:
            return node in moved or (node.skin is not None and not moved.isdisjoint(node.skin.joints))

        roots = [root for root in self.roots if any(map(is_affected, subtrees[root]))] or self.roots
        return replace(self, roots=roots, clips=[clip], held=[], natives=[], behaviour_formats=frozenset())

    def bottom_up(self) -> list[Node]:
        """Lists all nodes once, each after its children and the other nodes that it refers to (`Node.held`).

        Raises:
            ValueError: A node is its own ancestor.
        """
        done: dict[Node, None] = {}
        path: dict[Node, None] = {}
        stack: list[Node | None] = [*self.held[::-1], *self.roots[::-1]]
        while stack:
            node = stack.pop()
            if node is None:
                finished, _ = path.popitem()
                done[finished] = None
            elif not (node.children or node.held):
                done[node] = None
            elif node in path:
                raise CycleError(node)
            elif node not in done:
                path[node] = None
                stack.append(None)
                if node.held:
                    stack += node.held[::-1]
                stack += node.children[::-1]
        return list(done)

    def walk(self) -> Iterator[tuple[Node, Floats]]:
        """Iterates over the visible nodes, depth first. A shared node appears once for each path to it.

        Yields:
            A node and its 4 x 4 world matrix.
        """
        transforms = {node: node.transform for node in self.nodes() if node.transform}
        matrices = dict(zip(transforms, matrices_of(list(transforms.values())), strict=True))
        stack = [(root, np.eye(4)) for root in reversed(self.roots)]
        while stack:
            node, parent = stack.pop()
            if not node.visible:
                continue
            world = parent @ matrices[node] if node in matrices else parent
            yield node, world
            stack += [(child, world) for child in reversed(node.shown)]

    def find(self, kind: type[Kind]) -> list[Kind]:
        """Lists the shapes, cameras or lights of one class.

        Args:
            kind: A class of content, such as `Mesh` or `Camera`.

        Returns:
            Each matching item once, including those of hidden nodes.
        """
        return [item for item in self.content() if isinstance(item, kind)]

    def content(self) -> list[Content]:
        """Lists all shapes, cameras and lights. An item that several nodes share appears once."""
        return list({item: None for node in self.nodes() for item in node.content})

    def bounds(self) -> Floats | None:
        """Computes the axis-aligned bounding box of the visible shapes, in world coordinates.

        Returns:
            A (2, 3) array of the minimum and maximum corners, or None if no shape is visible.
        """
        instances = list(self.walk())
        worlds = dict(reversed(instances))
        if any(node.skin for node in worlds):  # A hidden joint still deforms a visible mesh.
            for node in reversed(self.bottom_up()):
                world = worlds.setdefault(node, node.matrix)
                worlds |= {child: world @ child.matrix for child in node.children if child not in worlds}
        hull = cache(hull_points)
        extremes = []
        for node, world in instances:
            for item in node.content:
                if not isinstance(item, Shape):
                    continue
                shape = morphed(with_explicit_vertices(item), node.weights) if any(node.weights) else item
                if node.skin and isinstance(shape, Mesh) and shape.joints is not None:
                    joints = np.array([worlds[joint] for joint in node.skin.joints])
                    points = hull(skinned(shape, joints @ node.skin.inverse_binds))
                else:
                    points = affine.apply(world, hull(shape))
                if len(points):
                    extremes += [points.min(axis=0), points.max(axis=0)]
        return np.array([np.min(extremes, axis=0), np.max(extremes, axis=0)]) if extremes else None

    def unheld(self, format: str) -> Counter[str]:
        """Counts the format-specific (`Native`) data that would be lost by writing the scene in a given format.

        Args:
            format: The `Native.format` whose data the exporter writes back.

        Returns:
            The number of occurrences of each name in `Native.features`, in the native data of all other formats.
        """
        nodes = list(self.nodes())
        return count_native_data(self, nodes, {item: None for node in nodes for item in node.content}, format)

    def copy(self, copy_item: Callable[[Content], Content | None] = copy_of) -> "Scene":
        """Copies the scene's nodes, content and clips. What was shared stays shared, and arrays are not copied.

        Args:
            copy_item: Is called once for each item of content. It returns the item's replacement, or None to omit it.
                The default makes a shallow copy.

        Returns:
            The new scene.
        """
        nodes = {node: node.copy() for node in self.nodes()}
        new_node = nodes.__getitem__
        new_item = cache(copy_item)

        @cache
        def new_skin(skin: Skin) -> Skin:
            return replace(skin, joints=tuple(map(new_node, skin.joints)), root=skin.root and new_node(skin.root))

        for node in nodes.values():
            node.children = [*map(new_node, node.children)]
            node.content = list(filter(None, map(new_item, node.content))) if node.content else []
            if node.held:
                node.held = tuple(map(new_node, node.held))
            if node.skin:
                node.skin = new_skin(node.skin)
        clips = [
            replace(clip, channels=[replace(c, node=new_node(c.node)) for c in clip.channels if c.node in nodes])
            for clip in self.clips
        ]
        roots, held = list(map(new_node, self.roots)), list(map(new_node, self.held))
        return replace(self, roots=roots, clips=clips, held=held, natives=list(self.natives))


def count_native_data(scene: Scene, nodes: Iterable[Node], items: Collection[Content], format: str) -> Counter[str]:
    """Computes `Scene.unheld` for a caller that has already listed the scene's nodes and their distinct content."""
    materials = {item.material: None for item in items if isinstance(item, Shape)}
    natives = [*scene.natives, *[owner.native for owner in chain(nodes, items, materials, scene.clips)]]
    return Counter([name for native in natives if native and native.format != format for name in native.features])
