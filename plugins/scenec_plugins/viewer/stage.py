"""A scene in viser, at any moment of a clip."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import viser

from scenec.images import mean_color
from scenec.scene import (
    BakedSkin,
    Camera,
    Clip,
    Content,
    HeightField,
    Mesh,
    Node,
    Scene,
    Shape,
    Transform,
    bake_skins,
    morphed,
    tessellate,
)
from scenec.spatial import affine
from scenec.spatial.rotation import Floats
from scenec.stages import encoded
from scenec_plugins.viewer.outlook import DISTANCE, Outlook, outlook_of
from scenec_plugins.viewer.parts import Part, Placed, parts_of, poses

Deformed = Callable[[Clip, float], Mesh]


class Stage:
    def __init__(
        self, server: viser.ViserServer, scene: Scene, is_tiled: Callable[[Content], bool] = lambda item: False
    ) -> None:
        """`scene` is ready to be seen: see `add_default_view`."""
        self._server, self.outlook = server, outlook_of(scene)
        self.to_stage = self.outlook.to_stage(self.outlook.eye)
        self.turn = np.eye(4)
        """What the user has done to the whole scene."""
        self._scene, baked_skins = bake_skins(scene)
        self.clips = self._scene.clips
        channels = [channel for clip in self.clips for channel in clip.channels]
        self.parts = parts_of(self._scene, {c.node for c in channels if c.property != "weights"})
        self.placings: dict[Part, Floats] = {}
        """From each part to the stage, as last shown."""
        self._handles: list[tuple[Any, Part, Floats]] = []
        self._deforming: list[tuple[viser.MeshHandle, Deformed]] = []
        skins: dict[Content, BakedSkin] = {baked_skin.plain: baked_skin for baked_skin in baked_skins if self.clips}
        morphing = {channel.node for channel in channels if channel.property == "weights"}
        for number, part in enumerate(self.parts):
            solid = []
            for placed in part.items:
                if not isinstance(placed.item, Shape) or is_tiled(placed.item):
                    continue
                if placed.item in skins or (placed.node in morphing and vars(placed.item).get("morphs")):
                    self._add_deforming(part, placed, skins.get(placed.item))
                else:
                    solid.append(placed)
            if solid:
                glb = encoded(Scene(list(_nodes(solid))), "part.glb")["part.glb"]
                self._handles.append((add_model(server, f"/part {number}", glb), part, np.eye(4)))
        self._cameras = [(part, p.matrix) for part in self.parts[1:] for p in part.items if isinstance(p.item, Camera)]

    def show(self, clip: Clip, time: float) -> None:
        """A clip that moves a camera is seen through it."""
        worlds, moving = poses(self.parts, clip, time), {channel.node for channel in clip.channels}
        eye = next((worlds[part] @ matrix for part, matrix in self._cameras if part.node in moving), self.outlook.eye)
        to_stage = self.outlook.to_stage(eye)
        if planet := self.outlook.planet:  # The ground stays in the middle of the stage, and the planet grows instead.
            altitude = np.linalg.norm(eye[:3, 3] - planet[0]) - np.linalg.norm(self.outlook.eye[:3, 3] - planet[0])
            to_stage = self.outlook._replace(distance=max(self.outlook.distance + altitude, 1)).to_stage(eye)
        self.to_stage = to_stage @ self.turn
        self.placings = {part: self.to_stage @ world for part, world in worlds.items()}
        with self._server.atomic():
            place([(handle, self.placings[part] @ matrix) for handle, part, matrix in self._handles])
            for handle, deformed in self._deforming:
                handle.vertices = deformed(clip, time).points.astype(np.float32)

    def remove(self) -> None:
        for handle, *_ in self._handles:
            handle.remove()

    def _add_deforming(self, part: Part, placed: Placed, skin: BakedSkin | None) -> None:
        assert isinstance(placed.item, Shape)
        mesh, node = tessellate(placed.item), placed.node

        def deformed(clip: Clip, time: float) -> Mesh:
            if skin:
                return next(skin.over_time(self._scene, clip, np.array([time])))
            keys = [c.at(np.array([time]))[0] for c in clip.channels if (c.node, c.property) == (node, "weights")]
            return morphed(mesh, keys[0].tolist() if keys else node.weights)

        handle = self._server.scene.add_mesh_simple(
            f"/moving surface {len(self._deforming)}",
            mesh.points.astype(np.float32),
            mesh.triangles,
            color=_mean_color(mesh),
            side="double",
            cast_shadow=False,
            receive_shadow=False,
        )
        self._deforming.append((handle, deformed))
        self._handles.append((handle, part, placed.matrix))


def add_model(server: viser.ViserServer, name: str, glb: bytes) -> viser.GlbHandle:
    return server.scene.add_glb(name, glb, cast_shadow=False, receive_shadow=False)


def place(placings: list[tuple[Any, Floats]]) -> None:
    """viser has no shear."""
    if not placings:
        return
    matrices = np.array([matrix for _, matrix in placings])
    scales = np.linalg.norm(matrices[:, :3, :3], axis=1) * np.where(np.linalg.det(matrices) < 0, -1, 1)[:, None]
    matrices[:, :3, :3] /= np.where(scales == 0, 1, scales)[:, None]
    parts = affine.decompose(matrices)
    for (handle, _), position, turn, scale in zip(placings, parts.translation, parts.rotation, scales, strict=True):
        handle.position, handle.wxyz = position, np.roll(turn, 1)
        if not np.allclose(handle.scale, scale, rtol=1e-9, atol=0):
            handle.scale = tuple(scale.tolist())


def set_initial_camera(server: viser.ViserServer, outlook: Outlook) -> None:
    camera, (x, y, z) = server.initial_camera, outlook.stage_eye[:3, 3].tolist()
    camera.position, camera.look_at, camera.fov = (x, y, z), (0, 0, 0), outlook.field_of_view
    camera.near, camera.far = DISTANCE / 400, DISTANCE * 1e4


def gloss_at(clip: Clip, time: float) -> str:
    return next((marker.label for marker in reversed(clip.markers) if marker.time <= time + 1e-6), "")


def _nodes(shapes: list[Placed]) -> Iterator[Node]:
    for node, item, matrix in shapes:
        shape = tessellate(item) if isinstance(item, HeightField) else item  # or the exporter would add its own lights
        yield Node(node.name, Transform.from_matrix(matrix), content=[shape], weights=node.weights)


def _mean_color(mesh: Mesh) -> tuple[int, int, int]:
    color = np.array(mesh.material.color) * (1 if mesh.colors is None else mesh.colors[:, :3].mean(axis=0))
    if color_map := mesh.material.color_map:
        color *= mean_color(color_map.texture)[:3]
    red, green, blue = np.rint(color * 255).astype(int).tolist()
    return red, green, blue
