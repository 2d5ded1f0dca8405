"""Builds a stick figure for a skeleton that has no shapes, to make it visible."""

import numpy as np

from scenec.arrays import Floats
from scenec.scene.geometry.normals import smooth_normals
from scenec.scene.geometry.solids import Sphere
from scenec.scene.graph import Scene
from scenec.scene.model.material import Material
from scenec.scene.model.mesh import Mesh
from scenec.scene.model.node import Node
from scenec.scene.model.polygons import quads_of
from scenec.scene.model.transform import IDENTITY
from scenec.spatial import rotation
from scenec.spatial.vectors import normalize

_BODY_MATERIAL = Material((0.62, 0.66, 0.72), name="body")
# Each finger has its own colour, so that handshapes are easy to read.
_FINGER_MATERIALS = [
    Material(color, name="finger")
    for color in ((0.9, 0.35, 0.3), (1.0, 0.65, 0.2), (0.95, 0.9, 0.35), (0.4, 0.8, 0.45), (0.35, 0.6, 0.95))
]
_SIDES = 8
# Radii, as fractions of twice the length of a typical long bone, which is about an arm's length
_MAX_RADIUS = 0.05
_MIN_RADIUS = 0.014
_HEAD_RADIUS = 0.17


def add_figure(scene: Scene) -> None:
    """Adds meshes to a scene's bones: a rod from each bone to each of its children, and a sphere for the head."""
    first_translations = {
        c.node: c.at(c.times[:1])[0] for clip in scene.clips[:1] for c in clip.channels if c.property == "translation"
    }
    bones = [node for node in scene.nodes() if node.is_bone]
    offsets = {
        c: np.asarray(first_translations.get(c, (c.transform or IDENTITY).translation))
        for bone in bones
        for c in bone.children
    }
    lengths = {child: float(np.linalg.norm(offset)) for child, offset in offsets.items()}
    longest = sorted(lengths.values())[-8:]
    size = 2 * longest[0] if len(lengths) > 16 and longest[0] else max(longest, default=0) or 1.0
    materials = dict.fromkeys(bones, _BODY_MATERIAL)
    head = next((bone for bone in bones if bone.name.lower().endswith("head")), None)
    rods = []
    for bone in bones:
        is_hand = len(bone.children) >= 4 and max(lengths[child] for child in bone.children) < size / 4
        for number, child in enumerate(bone.children):
            materials[child] = _FINGER_MATERIALS[number % len(_FINGER_MATERIALS)] if is_hand else materials[bone]
            if lengths[child] > 1e-6 * size:
                radius = _MIN_RADIUS * size
                if materials[child] is _BODY_MATERIAL:
                    radius = min(max(0.12 * lengths[child], radius), _MAX_RADIUS * size)
                rods.append((bone, child, radius))
    if rods:
        parents, children, radii = zip(*rods, strict=True)
        meshes = _rods(np.array([offsets[child] for child in children]), np.array(radii))
        for parent, child, mesh in zip(parents, children, meshes, strict=True):
            mesh.material = materials[child]
            parent.content.append(mesh)
    if head or not any(bone.content for bone in bones):
        for bone in [head] if head else bones:
            bone.content.append(_head_sphere(bone, offsets, _HEAD_RADIUS * size))


def _rods(offsets: Floats, radii: Floats) -> list[Mesh]:
    """Returns a tapered rod from the origin to each of the (rods, 3) offsets."""
    angles = np.linspace(0, 2 * np.pi, _SIDES + 1)
    around = np.column_stack([np.sin(angles), 0 * angles, np.cos(angles)])
    # Each rod has four rings of vertices, from its far end.
    widths = np.outer(radii, (0, 0.75, 1, 0))
    heights = np.outer(np.linalg.norm(offsets, axis=1), (1, 1, 0, 0)) + np.outer(radii, (0.5, 0, 0, -0.5))
    points = (widths[..., None, None] * around + heights[..., None, None] * (0, 1, 0)).reshape(len(radii), -1, 3)
    points = rotation.rotate(rotation.between((0, 1, 0), offsets)[:, None], points)
    quads = quads_of(widths.shape[1], _SIDES + 1)
    # Reuse the first column of vertices, to avoid a shading seam.
    quads -= _SIDES * (quads % (_SIDES + 1) == _SIDES)
    triangles = quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3).astype(np.uint32)
    starts = np.arange(len(points), dtype=np.uint32)[:, None, None] * points.shape[1]
    normals = smooth_normals(Mesh(points.reshape(-1, 3), (triangles + starts).reshape(-1, 3))).reshape(points.shape)
    return [
        Mesh(own, triangles, own_normals) for own, own_normals in zip(points.astype(np.float32), normals, strict=True)
    ]


def _head_sphere(bone: Node, offsets: dict[Node, Floats], radius: float) -> Mesh:
    """Returns a sphere for a head.

    It lies behind the eyes so that they protrude, or else toward the top of the head.
    """
    ball = Sphere(radius).surface()
    ends = [offsets[child] for child in bone.children]
    centre = np.mean(ends or [np.zeros(3)], axis=0)
    if len(ends) == 2 and bone in offsets:
        (up,) = normalize(offsets[bone][None])
        centre -= radius * normalize((centre - up * (centre @ up))[None])[0]
    else:
        centre *= 0.4
    return Mesh((ball.points + centre).astype(np.float32), ball.indices, ball.normals, material=_BODY_MATERIAL)
