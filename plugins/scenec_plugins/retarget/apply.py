"""Retargets each clip of a scene."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from scenec.errors import InputError, ScenecError, UsageError
from scenec.scene import IDENTITY, Channel, Clip, Mesh, Motion, Poses, Scene
from scenec.spatial.rotation import Floats
from scenec.stages import Context
from scenec_plugins.retarget.body import Body, joint_named
from scenec_plugins.retarget.errors import Errors, plot, summary
from scenec_plugins.retarget.names import role_named
from scenec_plugins.retarget.options import RetargetOptions
from scenec_plugins.retarget.to_lengths import stretched, to_lengths
from scenec_plugins.retarget.to_target import to_target

_SOURCE = "the source"

Runs = list[tuple[Floats, Errors, Errors]]


def retarget(scene: Scene, options: RetargetOptions, context: Context) -> Scene:
    """The scene with other bone lengths, or the target's scene with this one's clips."""
    if not scene.clips:
        raise InputError("retarget found no motion in the scene")
    if options.target:
        result, runs = _to_target(scene, options.target, options, context)
    else:
        result, runs = _to_lengths(scene, options.lengths or {}, options)
    for clip, (_, errors, _) in zip(result.clips, runs, strict=True):
        heading = f"retarget {clip.name}" if len(runs) > 1 else "retarget"
        context.report(f"{heading}: {summary(errors)}")
    if options.plot:
        with context.create(options.plot.path) as stream:
            stream.write(plot(runs, options.plot.path.suffix.lower()))
    return result


def _to_lengths(scene: Scene, given: Mapping[str, float], options: RetargetOptions) -> tuple[Scene, Runs]:
    rest = Motion.of(scene)
    named = {
        role_named(name) or "": joint_named(rest, own, whose=_SOURCE) for name, own in (options.bones or {}).items()
    }
    body = Body(rest, _SOURCE, named)
    lengths = {joint_named(rest, name, whose=_SOURCE): size for name, size in given.items()}
    results = [to_lengths(Motion.of(scene, clip), body, lengths, options.method) for clip in scene.clips]
    changes = stretched(rest, body, lengths).local.positions[:, 0] - rest.local.positions[:, 0]
    for node, change in zip(rest.nodes, changes, strict=True):
        if change.any():
            transform = node.transform or IDENTITY
            node.transform = transform._replace(translation=tuple((transform.translation + change).tolist()))
    joints = set(rest.nodes)
    for clip, (motion, *_) in zip(scene.clips, results, strict=True):
        others = [c for c in clip.channels if c.node not in joints or c.property not in ("translation", "rotation")]
        clip.channels = [*motion.channels(), *others]
    return scene, [(motion.times, *errors) for motion, *errors in results]  # type: ignore[misc]


def _to_target(scene: Scene, path: Path, options: RetargetOptions, context: Context) -> tuple[Scene, Runs]:
    result = context.read(path)
    try:
        target_rest = Motion.of(result)
    except ScenecError as error:
        error.file = path
        raise
    source, target, pairs = _bodies(Motion.of(scene), target_rest, options.bones or {}, path.name)
    if not (source.stands and target.stands):
        rests = (body.rest if body.stands else _first_frame(own) for body, own in ((source, scene), (target, result)))
        source, target, pairs = _bodies(next(rests), next(rests), options.bones or {}, path.name)
    result.clips, runs = [], []
    for clip in scene.clips:
        motion, errors, copied = to_target(Motion.of(scene, clip), source, target, pairs, options.method)
        result.clips.append(replace(clip, channels=[*motion.channels(), *_face_channels(clip, result)]))
        runs.append((motion.times, errors, copied))
    return result, runs


def _first_frame(scene: Scene) -> Motion:
    motion = Motion.of(scene, next(iter(scene.clips), None))
    return replace(motion, times=motion.times[:1], local=Poses(*(part[:, :1] for part in motion.local)))


def _bodies(
    source_rest: Motion, target_rest: Motion, bones: Mapping[str, str], target_name: str
) -> tuple[Body, Body, dict[int, int]]:
    """A pair in `bones` gives each side the role that either has by its name. With none, it is simply a pair."""
    source_roles = dict[str, int]()
    target_roles = dict[str, int]()
    pairs = dict[int, int]()
    for name, other in bones.items():
        own = joint_named(target_rest, other, whose=target_name)
        role = role_named(name) or role_named(other)
        try:
            theirs = joint_named(source_rest, name, whose=_SOURCE)
        except UsageError:
            if not role_named(name):
                raise
        else:
            source_roles |= {role: theirs} if role else {}
            pairs |= {} if role else {own: theirs}
        target_roles |= {role: own} if role else {}
    return Body(source_rest, _SOURCE, source_roles), Body(target_rest, target_name, target_roles), pairs


def _face_channels(clip: Clip, scene: Scene) -> Iterator[Channel]:
    """A face morph drives the character's morph of the same name."""
    if not (face := clip.face):
        return
    for node in scene.nodes():
        names = next((item.morph_names for item in node.content if isinstance(item, Mesh) and item.morph_names), ())
        if driven := [number for number, name in enumerate(names) if name in face.names]:
            weights = np.tile(node.weights or np.zeros(len(names)), (len(face.times), 1))
            weights[:, driven] = face.weights[:, [face.names.index(names[number]) for number in driven]]
            yield Channel(node, "weights", face.times, weights)
