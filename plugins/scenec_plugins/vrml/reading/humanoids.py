"""Reads the skins of H-Anim humanoids (X3D 4, clause 26)."""

import numpy as np

from scenec.arrays import Floats
from scenec.scene import Mesh, Node, Polygons, Polylines, Scene, Skin, tessellate
from scenec.spatial import affine, rotation
from scenec.spatial.runs import concatenated_ranges
from scenec_plugins.vrml.native import NodeSource
from scenec_plugins.vrml.reading.graph import GraphBuilder, set_content
from scenec_plugins.vrml.reading.prototypes import Expander
from scenec_plugins.vrml.syntax.elements import Element

_FULL_WEIGHT = 0.99  # If a vertex's weights sum to less than this, the remainder is bound to the humanoid node.
_MAX_INFLUENCES = 16  # The limit for one vertex.


def add_skins(graph: GraphBuilder, expander: Expander) -> None:
    """Converts each shape that uses a humanoid's `skinCoord` to a mesh that is skinned to the humanoid's joints."""
    for element, node in graph.uncommon.items():
        if element.type == "HAnimHumanoid" and element.is_group:
            _add_skin(element, node, expander)


def _add_skin(humanoid: Element, humanoid_node: Node, expander: Expander) -> None:
    coordinate = expander.resolved(humanoid["skinCoord"])
    if coordinate is None or "point" not in coordinate.interface:
        return
    below = [(node, node.native) for node in Scene([humanoid_node]).nodes() if isinstance(node.native, NodeSource)]
    shown = {node for node, _ in Scene([humanoid_node]).walk()}
    joints = {source.element: node for node, source in below if node.is_bone and node in shown}
    indices, weights = _influences(list(joints), len(coordinate["point"]))
    if not joints or (indices[:, 0] == len(joints)).all():
        return
    uses_humanoid = bool((indices == len(joints)).any())
    binds = _inverse_binds(humanoid, list(joints))
    skin = Skin(
        (*joints.values(), humanoid_node)[: len(joints) + uses_humanoid],
        binds[: len(joints) + uses_humanoid],
        humanoid_node.name,
    )
    for node, source in below:
        geometry = source.parts[1]
        if (
            node.content
            and geometry
            and "coord" in geometry.interface
            and expander.resolved(geometry["coord"]) is coordinate
        ):
            (shape,) = node.content
            if isinstance(shape, Mesh | Polygons | Polylines):
                node.skin = skin
                set_content(node, source, _weighted(shape, indices, weights))


def _influences(joints: list[Element], count: int) -> tuple[np.ndarray, Floats]:
    """Returns the joint indices and the weights of each vertex, as (vertices, k) arrays with the strongest first.

    The index after the last joint's denotes the humanoid node itself.
    """
    columns = []
    for number, joint in enumerate(joints):
        size = min(len(joint["skinCoordIndex"]), len(joint["skinCoordWeight"]))
        columns.append([joint["skinCoordIndex"][:size], np.full(size, number), joint["skinCoordWeight"][:size]])
    given = np.hstack([np.empty((3, 0)), *columns])
    given = given[:, (given[0] >= 0) & (given[0] < count) & (given[2] > 0)]
    totals = np.bincount(given[0].astype(int), given[2], count)
    underweighted = np.flatnonzero(totals < _FULL_WEIGHT)
    vertices, owners, strengths = np.hstack(
        [given, [underweighted, np.full(len(underweighted), len(joints)), 1 - totals[underweighted]]]
    )
    order = np.lexsort((-strengths, vertices))
    ranks = concatenated_ranges(np.bincount(vertices.astype(int), minlength=count))
    width = min(-(-(int(ranks.max(initial=0)) + 1) // 4) * 4, _MAX_INFLUENCES)
    kept = order[ranks < width]
    indices = np.zeros((count, width), np.uint16)
    weights = np.zeros((count, width))
    cells = vertices[kept].astype(int), ranks[ranks < width]
    indices[cells] = owners[kept]
    weights[cells] = strengths[kept]
    return indices, weights / weights.sum(axis=1, keepdims=True)


def _inverse_binds(humanoid: Element, joints: list[Element]) -> Floats:
    """Returns the inverse bind matrix of each joint, followed by an identity matrix for the humanoid node.

    X3D 4 may list the bindings in the order of the humanoid's `joints`. A list that is too short repeats its last
    value.
    """
    positions, rotations, scales = (humanoid[f"jointBinding{name}"] for name in ("Positions", "Rotations", "Scales"))
    listed = {joint: number for number, joint in enumerate(humanoid["joints"])}
    numbers = np.array([listed.get(joint, -1) for joint in joints])

    def each(rows: Floats, default: tuple[float, ...]) -> Floats:
        return np.asarray((rows if len(rows) else np.array([default], float)).take(numbers, axis=0, mode="clip"))

    rotations = each(rotations, (0, 0, 1, 0))
    given = affine.compose(
        each(positions, (0, 0, 0)), rotation.from_axis_angle(rotations[:, :3], rotations[:, 3]), each(scales, (1, 1, 1))
    )
    return np.concatenate([np.where(numbers[:, None, None] < 0, np.eye(4), given), np.eye(4)[None]])


def _weighted(shape: Mesh | Polygons | Polylines, indices: np.ndarray, weights: Floats) -> Mesh:
    """Tessellates a shape and gives it joint weights. Tessellation splits vertices, so each carries its index along."""
    original_indices = np.arange(len(shape.points))
    if isinstance(shape, Polygons):
        shape.point_data = {"number": original_indices}
    mesh = tessellate(shape)
    if mesh.point_data:
        original_indices = mesh.point_data["number"]
    elif isinstance(shape, Polylines):
        original_indices = _nearest_indices(mesh.points, shape.points)
    original_indices = original_indices[: len(mesh.points)]  # Geometry that has no complete face has no vertices left.
    mesh.point_data = None
    mesh.joints = indices[original_indices]
    mesh.joint_weights = weights[original_indices]
    return mesh


def _nearest_indices(queries: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Returns the index of the nearest of `points` for each query position."""
    from scipy.spatial import KDTree

    return np.asarray(KDTree(points).query(queries)[1])
