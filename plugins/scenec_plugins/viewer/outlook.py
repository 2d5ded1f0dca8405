"""Where the eye starts, and what it circles round."""

from typing import NamedTuple

import numpy as np

from scenec.geo.curved_surface import CurvedSurface
from scenec.scene import Camera, HeightField, Scene, Shape
from scenec.spatial import affine, rotation
from scenec.spatial.rotation import Floats

DISTANCE = 4.0
"""From the eye to what it looks at, on the stage. viser's controls suit that size."""
_FIELD_OF_VIEW = np.pi / 4


class Outlook(NamedTuple):
    """On the stage, the eye is at (0, 0, DISTANCE) turned by `tilt` about X, and looks at the origin."""

    eye: Floats
    """4 x 4, in the scene."""
    distance: float
    field_of_view: float
    planet: tuple[Floats, float] | None
    """The centre and the radius of a globe that is seen from space."""

    @property
    def scale(self) -> float:
        return DISTANCE / self.distance

    @property
    def stage_eye(self) -> Floats:
        """4 x 4. Where the scene's Y is up, it stays up."""
        is_level = not self.planet and abs(self.eye[1, 0]) < 1e-3 and self.eye[1, 1] > 0.1
        turn = rotation.from_turns([-np.arcsin(self.eye[1, 2]) if is_level else 0], "x")
        return affine.compose(rotation.rotate(turn, (0, 0, DISTANCE)), turn)

    def to_stage(self, eye: Floats) -> Floats:
        """4 x 4: puts the scene where the stage's eye sees it as this one does."""
        return np.asarray(self.stage_eye @ affine.compose(scale=[self.scale] * 3) @ np.linalg.inv(rigid(eye)))


def rigid(matrix: Floats) -> Floats:
    parts = affine.decompose(matrix)
    return affine.compose(parts.translation, parts.rotation)


def outlook_of(scene: Scene) -> Outlook:
    placed = [(item, world) for node, world in scene.walk() for item in node.content]
    cameras = [(item, rigid(world)) for item, world in placed if isinstance(item, Camera)]
    surfaces = [(item.surface, world) for item, world in placed if isinstance(item, HeightField)]
    globes = [(surface, world) for surface, world in surfaces if isinstance(surface, CurvedSurface)]
    if globes and cameras:
        (globe, world), (camera, eye) = globes[0], cameras[0]
        centre = affine.apply(world, [-globe.origin])[0]
        radius = globe.ellipsoid.equatorial * float(np.linalg.norm(world[:3, 0]))
        away = (eye[:3, 3] - centre) / np.linalg.norm(eye[:3, 3] - centre)
        if away @ eye[:3, 2] > 0.99:
            ground = np.interp(away[1] ** 2, (0, 1), globe.ellipsoid) / globe.ellipsoid.equatorial * radius
            altitude = abs(float(np.linalg.norm(eye[:3, 3] - centre) - ground))
            return Outlook(eye, max(altitude, 1), camera.field_of_view, (centre, radius))
        return Outlook(eye, float(np.linalg.norm(eye[:3, 3] - world[:3, 3])), camera.field_of_view, None)
    has_shapes = any(isinstance(item, Shape) for item, _ in placed)
    low, high = bounds if has_shapes and (bounds := scene.bounds()) is not None else np.outer((-1, 1), (1, 1, 1))
    centre, radius = (low + high) / 2, float(np.linalg.norm(high - low)) / 2 or 1.0
    if cameras and (ahead := float((cameras[0][1][:3, 3] - centre) @ cameras[0][1][:3, 2])) > radius / 100:
        return Outlook(cameras[0][1], ahead, cameras[0][0].field_of_view, None)
    is_flat = any(isinstance(item, HeightField) for item, _ in placed) or high[1] - low[1] < radius / 4
    turn, distance = rotation.from_turns([-0.7 if is_flat else -0.2], "x"), radius / np.sin(_FIELD_OF_VIEW / 2)
    return Outlook(
        affine.compose(centre + rotation.rotate(turn, (0, 0, distance)), turn), distance, _FIELD_OF_VIEW, None
    )
