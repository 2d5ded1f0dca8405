"""Writes a scene as one page, with viser's player in it."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import viser
from viser.infra import StateSerializer

from scenec import limits
from scenec.scene import Camera, Clip, Light, Scene, add_default_view, key_times
from scenec.stages import ClipOptions, Context, encoded
from scenec_plugins.viewer.outlook import DISTANCE, outlook_of
from scenec_plugins.viewer.server import private_server
from scenec_plugins.viewer.stage import Stage, add_model, gloss_at, place, set_initial_camera

_RATE = 25  # frames a second
_MOST_ADDED_FRAMES = 3000  # to a clip's own keys, since two of them may lie a day apart


def write_page(scene: Scene, path: Path, options: ClipOptions, context: Context) -> None:
    clip = options.chosen(scene, path, context)
    left_out = scene.unheld("gltf")
    scene = add_default_view(replace(scene, clips=[clip] if clip.channels else [])).copy()
    deforms = any(node.skin for node in scene.nodes()) or any(c.property == "weights" for c in clip.channels)
    is_sparse = clip.duration * _RATE > len(key_times(clip.channels)) + _MOST_ADDED_FRAMES
    with private_server(0, answers=False) as server:
        if scene.clips and (deforms or is_sparse):
            recording = _playing_by_itself(server, scene)
            left_out["gloss"] = len(clip.markers)
        else:
            recording = _frame_by_frame(server, Stage(server, scene), context)
        text = recording.as_html(dark_mode=True)
    with context.create(path) as stream:
        stream.write(text.encode())
    context.warn_of_left_out(left_out, path)


def _frame_by_frame(server: viser.ViserServer, stage: Stage, context: Context) -> StateSerializer:
    clip = stage.clips[0] if stage.clips else Clip()
    set_initial_camera(server, stage.outlook)
    stage.show(clip, 0)
    label = clip.markers and server.scene.add_label("/gloss", gloss_at(clip, 0), position=(0, -DISTANCE / 3, 0))
    recording = server.get_scene_serializer()
    limits.KEYS.check((frames := int(np.ceil(clip.duration * _RATE))) * len(stage.parts))
    with context.progress("frames", frames) as advance:
        for time in np.linspace(0, clip.duration, frames + 1)[1:].tolist():
            recording.insert_sleep(clip.duration / frames)
            stage.show(clip, time)
            if label:
                label.text = gloss_at(clip, time)
            advance(1)
    return recording


def _playing_by_itself(server: viser.ViserServer, scene: Scene) -> StateSerializer:
    """A skin's points in every frame would be huge, so it goes in as one model with its own animation."""
    set_initial_camera(server, outlook := outlook_of(scene))
    for node in scene.nodes():  # The page has its own lights and camera.
        node.content = [item for item in node.content if not isinstance(item, Camera | Light)]
    place([(add_model(server, "/model", encoded(scene, "model.glb")["model.glb"]), outlook.to_stage(outlook.eye))])
    return server.get_scene_serializer()
