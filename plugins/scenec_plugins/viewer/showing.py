"""One scene in the viewer, from when it is loaded until the next takes its place."""

from itertools import count
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory

import numpy as np
import viser

from scenec.scene import Scene, add_default_view
from scenec.spatial import affine, rotation
from scenec_plugins.viewer.detail import Detail, is_tiled
from scenec_plugins.viewer.outlook import DISTANCE
from scenec_plugins.viewer.panel import Panel
from scenec_plugins.viewer.stage import Stage, gloss_at, set_initial_camera

_STEP, _LONGEST_STEP = 0.15, np.radians(20)  # of the eye's distance from the ground; and as an angle
_EASING = 0.12  # seconds


class Showing:
    def __init__(self, server: viser.ViserServer, scene: Scene, jobs: int) -> None:
        self._server, self._scratch = server, TemporaryDirectory(prefix="scenec-")
        self._stage = stage = Stage(server, add_default_view(scene), is_tiled)
        self._pushes = SimpleQueue[tuple[int, int]]()
        self._turn = self._wanted_turn = np.array(rotation.NO_ROTATION)
        self._time, self._shown = 0.0, object()
        tiled, numbers = ((part, p) for part in stage.parts for p in part.items if is_tiled(p.item)), count()
        self._details = [
            Detail(server, *pair, Path(self._scratch.name, f"tiles {next(numbers)}"), jobs) for pair in tiled
        ]
        push = (lambda *way: self._pushes.put(way)) if stage.outlook.planet else None
        self._panel = Panel(server.gui, scene, stage.clips, push)
        self._panel.tiles.visible = bool(self._details)
        set_initial_camera(server, stage.outlook)

    def advance(self, seconds: float) -> None:
        panel, stage = self._panel, self._stage
        cameras = [client.camera for client in self._server.get_clients().values()]
        camera = max(cameras, key=lambda camera: camera.update_timestamp, default=None)
        if abs(panel.time.value - self._time) > 0.011:  # The user has moved the slider.
            self._time = panel.time.value
        if panel.playing.value and camera and panel.clip.duration:
            self._time = (self._time + seconds) % panel.clip.duration
            panel.time.value = round(self._time, 2)
        if camera:
            self._follow(camera, seconds)
        if (state := (panel.clip, self._time, self._turn.tobytes())) != self._shown:
            self._shown, panel.gloss.value = state, gloss_at(panel.clip, self._time)
            stage.show(panel.clip, self._time)
        for detail in self._details:
            detail.update(stage.placings[detail.part], camera)
        steps = [int(address.split("/")[-2]) for detail in self._details for address in detail.wanted]
        if steps and panel.tiles.value != (text := f"{len(steps)}; finest step {min(steps)}"):
            panel.tiles.value = text

    def remove(self) -> None:
        self._stage.remove()
        self._panel.remove()
        for detail in self._details:
            detail.remove()
        self._scratch.cleanup()

    def _follow(self, camera: viser.CameraHandle, seconds: float) -> None:
        distance = float(np.linalg.norm(camera.position - camera.look_at))
        if not 0.5 < camera.near * 400 / distance < 2:
            camera.near, camera.far = distance / 400, max(distance, DISTANCE) * 1e4
        if not (planet := self._stage.outlook.planet):
            return
        (centre, radius), to_stage = planet, self._stage.to_stage
        scale = float(np.linalg.norm(to_stage[:3, 0]))
        to_scene = rotation.to_matrix(self._turn) @ to_stage[:3, :3].T / scale
        while not self._pushes.empty():
            across, up = self._pushes.get()
            axis = to_scene @ rotation.rotate(np.roll(camera.wxyz, -1), (-up, -across, 0))  # Its Y is down the screen.
            push = rotation.from_axis_angle(axis, min(_STEP * distance / (radius * scale), _LONGEST_STEP))
            self._wanted_turn = rotation.multiply(push, self._wanted_turn)
        if rotation.distance(self._turn, self._wanted_turn) > 1e-4 * distance / (radius * scale):
            self._turn = rotation.slerp(self._turn, self._wanted_turn, 1 - np.exp(-seconds / _EASING))
            self._stage.turn = affine.compose(rotation=self._turn, center=centre)
