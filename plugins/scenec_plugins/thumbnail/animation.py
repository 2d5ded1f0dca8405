"""Renders a clip as an animated GIF or WebP image, through a camera that does not move."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image

from scenec import limits
from scenec.arrays import Floats
from scenec.errors import InputError, UsageError
from scenec.scene import IDENTITY, WHITE, Clip, Mesh, Scene
from scenec.scene.operations import add_default_view
from scenec.stages import Context
from scenec_plugins.thumbnail.drawing import Renderer, camera_axes, mesh_batches, view_corners
from scenec_plugins.thumbnail.options import AnimatedImageOptions, ThumbnailOptions
from scenec_plugins.thumbnail.upper_body import UpperBody

_PALETTE_FRAMES = 16  # A GIF's palette is chosen from about this many frames.
_GIF_TICK = 10  # A GIF's durations are multiples of this many milliseconds.


def write_animated_image(scene: Scene, path: Path, options: AnimatedImageOptions, context: Context) -> None:
    """Renders one clip of a scene. It writes WebP if the path ends in `.webp`, and otherwise GIF."""
    clip = options.chosen(scene, path, context)
    scene = add_default_view(Scene(scene.roots, [clip], scene.held), lights=False, camera=False)
    (clip,) = scene.clips
    count = round(clip.duration * options.rate) + 1
    limits.CELLS.check(count * options.width**2, path, "give a lower `rate` or `width`")
    times = np.arange(count) / options.rate
    is_gif = path.suffix.lower() != ".webp"
    axes, framed = _view(scene, clip, times, options)
    if not len(framed):
        context.warn("the image is blank, since the scene has no visible shapes", path)
    renderer = Renderer(options.width, axes, framed, options.background or (WHITE if is_gif else None))
    frames = []
    with context.progress(f"rendering {path.name}", count) as advance:
        for meshes in _posed_meshes(scene, clip, times):
            frames.append(renderer.render(meshes))
            advance(1)
    with context.create(path) as stream:
        (_save_gif if is_gif else _save_webp)(frames, 1000 * np.arange(count + 1) / options.rate, clip.loops, stream)


def _view(scene: Scene, clip: Clip, times: Floats, options: AnimatedImageOptions) -> tuple[Floats, Floats]:
    """Returns the camera's axes, and the points in those axes that the frame must contain throughout the clip."""
    upper_body = None
    if options.framing == "upper-body" or (options.framing == "auto" and (clip.markers or clip.face)):
        try:
            upper_body = UpperBody(scene, clip)
        except InputError as error:
            if options.framing == "upper-body":
                raise UsageError(f"the scene has no upper body to frame; use `framing: whole` ({error})") from None
    default = ThumbnailOptions(turn=0, tilt=0) if upper_body else ThumbnailOptions()
    axes = camera_axes(
        default.turn if options.turn is None else options.turn, default.tilt if options.tilt is None else options.tilt
    )
    if upper_body:
        axes = upper_body.axes @ axes
        points = upper_body.points(next(_posed_meshes(scene, clip, times[:1])))
        return axes, points @ axes
    return axes, np.concatenate([view_corners(meshes, axes) for meshes in _posed_meshes(scene, clip, times)])


def _posed_meshes(scene: Scene, clip: Clip, times: Floats) -> Iterator[Iterator[Mesh]]:
    """Yields the scene's meshes in world space at each time. Each item must be used before the next is taken."""
    scene = Scene(scene.roots, [clip], scene.held).copy(lambda item: item)
    samples = [(channel, channel.at(times)) for channel in scene.clips[0].channels]
    for frame in range(len(times)):
        for channel, values in samples:
            node, value = channel.node, tuple(values[frame].tolist())
            if channel.property == "weights":
                node.weights = value
            else:
                node.transform = (node.transform or IDENTITY)._replace(**{channel.property: value})
        yield chain.from_iterable(mesh_batches(scene))


def _save_gif(frames: list[Image.Image], starts: Floats, loops: bool, stream: BinaryIO) -> None:
    """Writes frames that start at the given milliseconds. They share a palette, so that colours do not flicker."""
    samples = np.concatenate([frame.convert("RGB") for frame in frames[:: 1 + len(frames) // _PALETTE_FRAMES]])
    palette = Image.fromarray(samples).quantize(255, Image.Quantize.MAXCOVERAGE)
    first, *others = (frame.convert("RGB").quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    durations = _durations(starts, _GIF_TICK)
    first.save(stream, "GIF", save_all=True, append_images=others, duration=durations, loop=0 if loops else None)


def _save_webp(frames: list[Image.Image], starts: Floats, loops: bool, stream: BinaryIO) -> None:
    first, *others = frames
    durations = _durations(starts, 1)
    first.save(stream, "WEBP", save_all=True, append_images=others, duration=durations, loop=int(not loops), quality=90)


def _durations(starts: Floats, tick: int) -> list[int]:
    """Returns each frame's duration in whole ticks. The starts are rounded, so that the errors do not accumulate."""
    return [int(duration) for duration in np.diff(np.rint(starts / tick)) * tick]
