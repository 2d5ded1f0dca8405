"""Validates a scene after each stage, so that an error is attributed to the stage that caused it."""

import math
import struct
from collections.abc import Iterator

import numpy as np

from scenec import limits
from scenec.scene.geometry.faces import Faces
from scenec.scene.graph import CycleError, Scene
from scenec.scene.model.animation import Channel
from scenec.scene.model.height_field import HeightField
from scenec.scene.model.mesh import Mesh
from scenec.scene.model.node import Content, Node
from scenec.scene.model.polygons import Attribute, Polygons, Polylines
from scenec.scene.model.transform import Transform, parts_of
from scenec.scene.operations.freezing import Freezer

_WIDTHS = {"points": (3,), "normals": (3,), "colors": (3, 4), "texture_coordinates": (2,), "tangents": (4,)}
_SMALL_ARRAY = 30  # Plain Python is faster than NumPy below this size, and many files have thousands of tiny shapes.
_NO_UVS = "the shape has a texture but no texture coordinates for it"


class Validator:
    """Validates a scene after each pipeline stage. Arrays are immutable, so unchanged content is not checked again."""

    def __init__(self) -> None:
        self._valid: dict[tuple[int, ...], tuple[object, ...]] = {}
        """The field values of each valid item, keyed by their ids."""

    def find_error(self, scene: Scene) -> str | None:
        """Makes a scene's arrays read-only, and returns a description of its first error, or None if it is valid.

        Raises:
            InputError: The scene exceeds a size limit.
        """
        try:
            nodes = scene.bottom_up()
        except CycleError as cycle:
            return str(cycle)
        sizes = _expanded_sizes(nodes)
        limits.NODES.check(sum(sizes[root] for root in scene.roots))
        freezer = Freezer()
        freezer.freeze_motion(nodes, scene.clips)
        if error := self._content_error(nodes, freezer):
            return error
        if not all(joint in sizes for skin in {node.skin for node in nodes} if skin for joint in skin.joints):
            return "a joint of a skin is not in the scene"
        if not _are_valid_transforms([node.transform for node in nodes if node.transform is not None]):
            node = next(
                node for node in nodes if node.transform is not None and not _are_valid_transforms([node.transform])
            )
            return f"in node {node.name!r}, the transform must consist of finite numbers and unit quaternions"
        errors = (
            f"in clip {clip.name!r}, {e}" for clip in scene.clips for c in clip.channels for e in channel_errors(c)
        )
        return next(errors, None)

    def _content_error(self, nodes: list[Node], freezer: Freezer) -> str | None:
        valid = {}
        valid_tables: set[int] = set()
        owners = {item: node for node in nodes for item in node.content}
        for item, owner in owners.items():
            values = getattr(item, "__dict__", {}).values()
            key = tuple(map(id, values))
            if key not in self._valid:
                freezer.freeze_item(item)
                if error := content_error(item, valid_tables):
                    return f"in node {owner.name!r}, {error}"
                key = tuple(map(id, values))
            valid[key] = tuple(values)
        self._valid = valid
        return None


def find_error(scene: Scene) -> str | None:
    """Makes a scene's arrays read-only, and returns a description of its first error, or None if it is valid."""
    return Validator().find_error(scene)


def _expanded_sizes(bottom_up: list[Node]) -> dict[Node, int]:
    """Counts the nodes in each node's subtree, with a shared node counted once for each instance."""
    sizes: dict[Node, int] = {}
    limit = limits.NODES.value
    for node in bottom_up:
        size = 1
        for child in node.children:
            size += sizes[child]
        sizes[node] = size
        if size > limit:
            raise limits.NODES.error(size)
    return sizes


def _are_valid_transforms(transforms: list[Transform]) -> bool:
    try:
        parts = parts_of(transforms)
    except (TypeError, ValueError, struct.error):
        return False
    has_unit_quaternions = all((np.abs(np.linalg.norm(part, axis=1) - 1) < 1e-2).all() for part in parts[1::2])
    return has_unit_quaternions and all(np.isfinite(part).all() for part in parts[::2])


def channel_errors(channel: Channel) -> Iterator[str]:
    """Yields a description of each error in an animation channel's keyframes."""
    times = channel.times
    if not (_is_array(times, "f") and _is_array(channel.values, "f")):
        yield "the keyframes are not arrays of numbers"
        return
    if times.ndim != 1 or not len(times) or not np.isfinite(times).all() or (np.diff(times) < 0).any():
        yield "the keyframe times are missing, not finite or not in increasing order"
    width = {"rotation": 4, "weights": channel.values.shape[-1]}.get(channel.property, 3)
    if channel.values.shape != ((len(times), 3, width) if channel.interpolation == "cubic" else (len(times), width)):
        yield f"there is not exactly one {channel.property} value for each keyframe"
    if not np.isfinite(channel.values).all():
        yield f"a {channel.property} value is not finite"


def content_error(item: object, valid_tables: set[int] | None = None) -> str | None:
    """Returns a description of the first error in an item of content, or None if it is valid.

    `valid_tables` collects the ids of the arrays that have been checked, since thousands of shapes may share one.
    """
    if isinstance(item, Polygons | Polylines):
        return next(_polygons_errors(item, set() if valid_tables is None else valid_tables), None)
    if isinstance(item, Mesh):
        return next(_mesh_errors(item), None)
    if isinstance(item, HeightField):
        return next(_height_field_errors(item), None)
    return None if isinstance(item, Content) else f"{type(item).__name__} is not a kind of content"


def _polygons_errors(shape: Polygons | Polylines, valid_tables: set[int]) -> Iterator[str]:
    if not (id(shape.points) in valid_tables or _is_table(shape.points, (3,))):
        yield "the vertex positions are not an (n, 3) array of finite numbers"
    valid_tables.add(id(shape.points))
    if not _is_array(shape.corners, "i") or shape.corners.ndim != 1:
        yield "the vertex indices (`corners`) are not a flat array of signed integers"
    if _max_index(shape.corners) >= len(shape.points):
        yield "an index refers to a vertex that the shape does not have"
    for name in ("colors", "normals", "texture_coordinates"):
        attribute = getattr(shape, name, None)
        if attribute is None:
            continue
        if not isinstance(attribute, Attribute):
            yield f"the {name} are not an Attribute"
        is_table = id(attribute.values) in valid_tables or _is_table(attribute.values, _WIDTHS[name])
        if not (is_table and attribute_covers(attribute, shape)):
            yield f"the {name} do not have a valid value for every vertex of every face or line"
        valid_tables.add(id(attribute.values))
    if isinstance(shape, Polygons):
        if shape.texture_coordinates is None and shape.material.maps:
            yield _NO_UVS
        yield from _point_data_errors(shape)


def attribute_covers(attribute: Attribute, shape: Polygons | Polylines) -> bool:
    """Returns whether an attribute has a value for every vertex of every face or line of a shape."""
    if attribute.indices is None and not attribute.by_face:
        return bool(shape.corners.max(initial=-1) < len(attribute.values))
    indices = attribute.indices
    if not attribute.by_face and indices is not None and indices.shape == shape.corners.shape:
        # If even the faces with too few vertices are covered, the faces need not be found.
        is_covered = (indices >= 0) & (indices < len(attribute.values))
        if (is_covered | (shape.corners < 0)).all():
            return True
    try:
        rows = Faces.of(shape.corners, 3 if isinstance(shape, Polygons) else 2).indices_into(attribute)
    except IndexError:
        return False
    return bool(rows.min(initial=0) >= 0 and rows.max(initial=-1) < len(attribute.values))


def _mesh_errors(mesh: Mesh) -> Iterator[str]:
    tables = [(name, getattr(mesh, name), widths) for name, widths in _WIDTHS.items()]
    tables += [("morphs", part, (3,)) for morph in mesh.morphs for part in morph]
    tables += [("other_uv_sets", uvs, (2,)) for uvs in mesh.other_uv_sets]
    for name, values, widths in tables:
        if values is not None and not (_is_table(values, widths) and len(values) == len(mesh.points)):
            yield f"the mesh's {name} are not an array of {widths[0]} finite numbers for each vertex"
    if mesh.colors is not None and mesh.colors.max(initial=0) > 2:  # Rounding may exceed 1 slightly.
        yield "the mesh's colors are not in the range from 0 to 1"
    if not _is_array(mesh.indices, "iu") or not _is_table(mesh.indices, (1, 2, 3)):
        yield "the mesh's indices are not an (m, 3), (m, 2) or (m, 1) array of integers"
    if mesh.indices.size and not 0 <= mesh.indices.min() <= mesh.indices.max() < len(mesh.points):
        yield "an index refers to a vertex that the mesh does not have"
    joints, weights = mesh.joints, mesh.joint_weights
    if joints is not None and (weights is None or weights.shape != joints.shape or len(joints) != len(mesh.points)):
        yield "the mesh does not have joints and joint weights for each vertex"
    set_count = 0 if mesh.texture_coordinates is None else 1 + len(mesh.other_uv_sets)
    if any(texture_map.uv_set >= set_count for texture_map in mesh.material.maps.values()):
        yield _NO_UVS
    yield from _point_data_errors(mesh)


def _point_data_errors(shape: Mesh | Polygons) -> Iterator[str]:
    for name, values in (shape.point_data or {}).items():
        if not _is_array(values, "fiu") or values.shape != (len(shape.points),):
            yield f"the vertex attribute {name!r} does not have one number for each vertex"


def _height_field_errors(field: HeightField) -> Iterator[str]:
    shape = getattr(field.grid, "shape", ())
    is_array = isinstance(field.grid, np.ndarray)
    if len(shape) != 2 or min(shape) < 2 or (is_array and not _is_array(field.grid, "f")):
        yield "the heights are not an array of at least 2 x 2 floats"
    if is_array and not np.isfinite(field.height_range).all():
        yield "the heights include an infinite value, or are all holes"
    if not all(0 < distance < np.inf for distance in field.spacing):
        yield "the grid spacing is not positive"
    for attribute in filter(None, field.shading[:3] if field.shading else ()):
        if len(attribute.values) < np.prod(np.subtract(shape, int(attribute.by_face))):
            yield "the height field has too few colours, normals or texture coordinates for its grid"


def _max_index(indices: np.ndarray) -> int:
    return int(max(indices.tolist(), default=-1) if indices.size < _SMALL_ARRAY else indices.max())


def _is_array(values: object, kinds: str) -> bool:
    return isinstance(values, np.ndarray) and values.dtype.kind in kinds


def _is_table(values: object, widths: tuple[int, ...]) -> bool:
    if not isinstance(values, np.ndarray) or values.dtype.kind not in "fiu":
        return False
    if values.ndim != 2 or values.shape[1] not in widths:
        return False
    return (
        all(map(math.isfinite, values.ravel().tolist()))
        if values.size < _SMALL_ARRAY
        else bool(np.isfinite(values).all())
    )
