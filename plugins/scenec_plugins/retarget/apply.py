"""Retargets each clip of a scene."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from scenec.arrays import Floats
from scenec.errors import InputError, ScenecError
from scenec.humanoid import Body, face_with_gaze, find_joint, mark_skeleton, role_of_name, split_by_skeleton
from scenec.scene import IDENTITY, Channel, Clip, Motion, Scene, Shape
from scenec.spatial import rotation
from scenec.stages import Context
from scenec_plugins.retarget.character import prepare_character
from scenec_plugins.retarget.detached_ends import attach_detached_ends
from scenec_plugins.retarget.metrics import RetargetErrors, plot_errors, summarize_errors
from scenec_plugins.retarget.morphs import face_channels
from scenec_plugins.retarget.options import RetargetOptions
from scenec_plugins.retarget.pairing import SOURCE_LABEL, describe_matches, source_body
from scenec_plugins.retarget.rig_profile import RigProfile, format_profile, read_profile
from scenec_plugins.retarget.surface import mesh_names
from scenec_plugins.retarget.to_lengths import resize_bones, retarget_to_lengths
from scenec_plugins.retarget.to_target import retarget_to_target

_ClipErrors = list[tuple[Floats, RetargetErrors, RetargetErrors]]
"""For each clip: the times of its frames, the errors of the result, and the errors of simply copying rotations."""

_NEGLIGIBLE = 1e-3  # Exporters often keyframe every property of every node with its rest value, plus rounding errors.


def retarget(scene: Scene, options: RetargetOptions, context: Context) -> Scene:
    """Returns the scene with new bone lengths, or the target's scene with the input's clips retargeted to it."""
    if not scene.clips:
        raise InputError("retarget needs an animation, but the scene has none")
    for part in split_by_skeleton(scene):
        mark_skeleton(part)
    if options.target:
        result, clip_errors = _apply_target(scene, options.target, options, context)
    else:
        result, clip_errors = _apply_lengths(scene, options.lengths or {}, options)
    for clip, (_, errors, _) in zip(result.clips, clip_errors, strict=True):
        heading = f"retarget {clip.name}" if len(clip_errors) > 1 else "retarget"
        context.report(f"{heading}: {summarize_errors(errors)}")
    if options.plot:
        with context.create(options.plot.path) as stream:
            stream.write(plot_errors(clip_errors, options.plot.path.suffix.lower()))
    return result


def _apply_lengths(scene: Scene, given: Mapping[str, float], options: RetargetOptions) -> tuple[Scene, _ClipErrors]:
    """Applies new bone lengths to every animated skeleton in a scene."""
    clip_errors: dict[Clip, tuple[Floats, RetargetErrors, RetargetErrors]] = {}
    for part in split_by_skeleton(scene):
        clip_errors |= dict(zip(part.clips, _resize_skeleton(part, given, options), strict=True))
    return scene, [clip_errors[clip] for clip in scene.clips]


def _resize_skeleton(scene: Scene, given: Mapping[str, float], options: RetargetOptions) -> _ClipErrors:
    """Changes the bone lengths of one skeleton, and replaces the keyframes of its clips to match."""
    rest = Motion.of(scene)
    named = {
        role_of_name(name) or "": find_joint(rest, bone, label=SOURCE_LABEL)
        for name, bone in (options.bones or {}).items()
    }
    body = Body(rest, SOURCE_LABEL, named)
    lengths = {find_joint(rest, name, label=SOURCE_LABEL): size for name, size in given.items()}
    results = [retarget_to_lengths(Motion.of(scene, clip), body, lengths, options.method) for clip in scene.clips]
    changes = resize_bones(rest, body, lengths).local.positions[:, 0] - rest.local.positions[:, 0]
    for node, change in zip(rest.nodes, changes, strict=True):
        if change.any():
            transform = node.transform or IDENTITY
            node.transform = transform._replace(translation=tuple((transform.translation + change).tolist()))
    joints = set(rest.nodes)
    for clip, (motion, *_) in zip(scene.clips, results, strict=True):
        others = [c for c in clip.channels if c.node not in joints or c.property not in ("translation", "rotation")]
        clip.channels = [*motion.channels(), *others]
    return [(motion.times, *errors) for motion, *errors in results]  # type: ignore[misc]


def _apply_target(scene: Scene, path: Path, options: RetargetOptions, context: Context) -> tuple[Scene, _ClipErrors]:
    """Reads the target's scene, and replaces its clips with the retargeted clips of the input."""
    result = context.read(path)
    mark_skeleton(result)
    bones = options.bones or {}
    try:
        rest = Motion.of(result)
    except ScenecError as error:
        error.file = path
        raise
    for part in split_by_skeleton(scene):
        attach_detached_ends(part, Motion.of(part), {})
    names = mesh_names(result)
    given = read_profile(options.rig, rest, names, path.name) if options.rig else RigProfile()
    character = prepare_character(result, rest, given, bones, path.name)
    target, skin, profile = character
    if options.write_rig:
        with context.create(options.write_rig.path) as stream:
            stream.write(format_profile(profile, names).encode())
    has_shapes = any(isinstance(item, Shape) for item in result.content())
    clips = []
    clip_errors = []
    lines: dict[str, None] = {}
    for clip in scene.clips:
        source_scene = scene.of_clip(clip)
        source, pairs = source_body(source_scene, target.rest, bones)
        source_motion = Motion.of(source_scene, clip)
        context.warn_of_left_out(_count_lost_channels(clip, source_motion))
        motion, errors, copy_errors = retarget_to_target(source_motion, source, character, pairs, options.method)
        face = clip.face if "left eye" in target.roles else face_with_gaze(clip, source, source_motion)
        morphs, unused = face_channels(face, result, options.face or {}) if face else ([], [])
        clips.append(replace(clip, channels=[*motion.channels(), *morphs]))
        clip_errors.append((motion.times, errors, copy_errors))
        note = f"; it has no morph for {', '.join(unused)}" if unused and has_shapes else ""
        if has_shapes and not skin:
            note += "; its meshes do not form a solid torso and two hands, so capsules stand in for them"
        lines[f"retarget: {describe_matches(source, target, path.name)}{note}"] = None
    for line in lines:
        context.report(line)
    result.clips = clips
    return result, clip_errors


def _count_lost_channels(clip: Clip, skeleton: Motion) -> Counter[str]:
    """Counts, by kind, the channels of a source clip that have a visible effect and cannot be moved to a target."""
    joints = set(skeleton.nodes)
    lost = Counter[str]()
    for channel in clip.channels:
        if channel.property == "weights":
            kind = "animation of morphs"
        elif channel.node not in joints:
            kind = "animation of a node outside the skeleton"
        elif channel.property == "scale":
            kind = "animation of scale"
        else:
            continue
        lost[kind] += _differs_from_rest(channel)
    return lost


def _differs_from_rest(channel: Channel) -> bool:
    """Returns whether any keyframe of a channel differs from the value that its node has at rest."""
    node = channel.node
    values = channel.at(channel.times)
    if channel.property == "weights":
        return not np.allclose(values, node.weights or 0.0, rtol=0, atol=_NEGLIGIBLE)
    at_rest = getattr(node.transform or IDENTITY, channel.property)
    if channel.property == "rotation":
        return bool(rotation.distance(values, at_rest).max() > _NEGLIGIBLE)
    return bool(np.abs(values - at_rest).max() > _NEGLIGIBLE * np.abs(at_rest).max())
