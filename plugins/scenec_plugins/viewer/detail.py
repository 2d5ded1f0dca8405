"""Shows large terrain as tiles, finer where the eye is near."""

import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import viser

import scenec
from scenec.scene import Content, HeightField, Node, Scene
from scenec.spatial import affine
from scenec.spatial.rotation import Floats
from scenec_plugins.viewer.parts import Part, Placed
from scenec_plugins.viewer.stage import add_model, place

_LARGE = 2**20  # samples
_PIXELS = 10  # of error that a tile may show
_LINGER = 1.0  # seconds that a tile stays while those that replace it load
_Y_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])


def is_tiled(item: Content) -> bool:
    return isinstance(item, HeightField) and (item.surface is not None or item.shape[0] * item.shape[1] > _LARGE)


class Detail:
    def __init__(self, server: viser.ViserServer, part: Part, placed: Placed, folder: Path, jobs: int) -> None:
        self._server, self.part, self._matrix, self._folder = server, part, placed.matrix, folder
        item = replace(placed.item, place=None) if isinstance(placed.item, HeightField) else placed.item  # to stay flat
        scenec.write(Scene([Node(content=[item])]), folder / "tileset.json", jobs=jobs)
        self._root = orjson.loads((folder / "tileset.json").read_bytes())["root"]
        self._handles: dict[str, viser.GlbHandle] = {}
        self._last_wanted: dict[str, float] = {}
        self.wanted: list[str] = []

    def update(self, placing: Floats, camera: viser.CameraHandle | None) -> None:
        """`placing` is from its part to the stage."""
        matrix, now = placing @ self._matrix, time.monotonic()
        self.wanted = self._chosen(matrix, camera)
        self._last_wanted |= dict.fromkeys(self.wanted, now)
        for address in [address for address, last in self._last_wanted.items() if now - last > _LINGER]:
            self._handles.pop(address).remove()
            del self._last_wanted[address]
        with self._server.atomic():
            for address in [address for address in self.wanted if address not in self._handles]:
                name = f"/{self._folder.name} {address.partition('/')[2].replace('/', ' ')}"
                self._handles[address] = add_model(self._server, name, (self._folder / address).read_bytes())
            place([(handle, matrix) for handle in self._handles.values()])

    def remove(self) -> None:
        for handle in self._handles.values():
            handle.remove()

    def _chosen(self, matrix: Floats, camera: viser.CameraHandle | None) -> list[str]:
        chosen, stack = [], [self._root]
        while stack:
            tile = stack.pop()
            if camera and "children" in tile and _is_too_coarse(tile, matrix, camera):
                stack += tile["children"]
            elif "content" in tile:
                chosen.append(tile["content"]["uri"])
        return chosen


def _is_too_coarse(tile: dict[str, Any], matrix: Floats, camera: viser.CameraHandle) -> bool:
    eye, target = affine.apply(np.linalg.inv(matrix), [camera.position, camera.look_at])
    box = np.reshape(tile["boundingVolume"]["box"], (4, 3)) @ _Y_UP
    halves, away = np.linalg.norm(box[1:], axis=1), box[0] - eye
    distance = np.linalg.norm((np.abs(box[1:] @ away) / halves - halves).clip(0))
    spread, span = np.tan(camera.fov / 2), np.linalg.norm(away)
    off_axis = np.arccos(np.clip(away @ (target - eye) / (span * np.linalg.norm(target - eye)), -1, 1))
    seen_within = np.arctan(spread * np.hypot(1, camera.aspect)) + np.arcsin(
        np.minimum(1, np.linalg.norm(halves) / span)
    )
    is_in_view = distance == 0 or span < np.linalg.norm(halves) or off_axis < seen_within
    return bool(is_in_view and tile["geometricError"] * camera.image_height > _PIXELS * 2 * spread * distance)
