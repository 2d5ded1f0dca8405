"""Finds the part of a scene in which a humanoid signs, and the direction that it faces."""

from collections.abc import Iterable

import numpy as np

from scenec.arrays import Floats
from scenec.humanoid import SIDES, Landmarks, mark_skeleton, standing_body
from scenec.scene import Clip, Mesh, Motion, Scene
from scenec.spatial import rotation

# Distances in arm lengths
_HAND_MARGIN = 0.08  # The skin of a hand lies within this distance of its landmarks.
_HEAD_RADIUS = 1.5  # Vertices above the shoulders and this near the body's axis belong to the head or its hat.
_MAX_HEAD_HEIGHT = 3


class UpperBody:
    """A humanoid from its hips up, over the whole of a clip. It raises InputError if the scene has no humanoid."""

    def __init__(self, scene: Scene, clip: Clip) -> None:
        scene = scene.of_clip(clip).copy(lambda item: item)
        mark_skeleton(scene)
        self._body = body = standing_body(scene, "the scene")
        self._world = Motion.of(scene, scene.clips[0]).world
        # A clip may turn the whole body, but a lean or a bow must not tilt the camera.
        hips = rotation.rotate(body.body_axes(body.spine[0], self._world), (0, 0, 1)).sum(axis=0)
        left, _, forward = rotation.rotate(rotation.invert(body.facing), hips)
        heading = rotation.from_axis_angle((0, 1, 0), np.arctan2(left, forward))
        self.axes = rotation.to_matrix(rotation.multiply(body.facing, heading))
        """The matrix whose columns are the body's left, up and forward directions, averaged over the clip."""

    def points(self, meshes: Iterable[Mesh]) -> Floats:
        """Returns world positions that enclose the upper body in every frame. `meshes` are in the clip's first pose."""
        body = self._body
        positions = self._world.positions
        marks = Landmarks.of(body, self._world, 1)
        arms = positions[[row for side in SIDES for row in body.arm(side)]]
        joints = np.concatenate([part.reshape(-1, 3) for part in (arms, marks.hands, marks.eyes)])
        margins = _HAND_MARGIN * body.arm_length * np.concatenate([self.axes.T, -self.axes.T])
        points = [(joints + margins[:, None]).reshape(-1, 3), positions[body.spine[0]]]
        heads = [np.empty((0, 3))]
        for mesh in meshes:
            left, up, forward = ((mesh.points - marks.shoulders[0]) @ self.axes).T / body.arm_length
            heads.append(mesh.points[(up > 0) & (up < _MAX_HEAD_HEIGHT) & (np.hypot(left, forward) < _HEAD_RADIUS)])
        if len(head := np.concatenate(heads)):
            extremes = head[np.append((head @ self.axes).argmin(axis=0), (head @ self.axes).argmax(axis=0))]
            points.append((extremes[:, None] + marks.eyes - marks.eyes[0]).reshape(-1, 3))
        everything = np.concatenate(points)
        # The frame is centred on the body, even if only one hand moves.
        across = (everything - marks.shoulders.mean(axis=0)) @ self.axes[:, 0]
        return np.concatenate([everything, everything - 2 * np.outer(across, self.axes[:, 0])])
