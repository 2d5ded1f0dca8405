"""Concatenates several clips into one."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from scenec import limits
from scenec.arrays import Floats
from scenec.errors import InputError, quoted
from scenec.scene import IDENTITY, Channel, Clip, Face, Marker, Motion, Node, Scene
from scenec.scene.operations import keyframe_times, linearised, sample_channel
from scenec.spatial import rotation
from scenec.stages import Context
from scenec_plugins.sentences.options import JoinOptions
from scenec_plugins.sentences.trimming import find_sign_spans

_LENGTH_TOLERANCE = 0.01  # A fraction of the skeleton's longest bone
_MIN_TRANSITION_RATE = 25  # The lowest frame rate of a transition, in frames per second
_CURVE_RATE = 60  # Cubic curves are sampled at this many frames per second.
_FINAL_HOLD = 0.5  # A last sign is held until it has lasted this many seconds, so that it can be read.


class _Segment(NamedTuple):
    """The portion of one clip that is used in the joined clip."""

    clip: Clip
    times: Floats
    """The times of the keyframes that are kept, on the original clip's timeline."""
    delay: float
    """The offset from the original clip's timeline to the joined clip's, in seconds."""


def join_clips(scene: Scene, options: JoinOptions, context: Context) -> Scene:
    """Replaces a scene's clips with one clip on the first clip's skeleton, and removes the copies of that skeleton."""
    if len(scene.clips) < 2:
        context.warn("join-clips did nothing, because the scene has fewer than two clips")
        return scene
    context.warn_of_left_out(Counter(name for clip in scene.clips if clip.native for name in clip.native.features))
    transition = options.transition
    first = scene.of_clip(scene.clips[0])
    sources = [scene.of_clip(clip) for clip in scene.clips]
    clips = [_rebind_clip(first, source) for source in sources]
    copies = {root for source in sources for root in source.roots} - set(first.roots)
    scene.roots = [root for root in scene.roots if root not in copies]
    first = replace(first, clips=clips)
    skips_rest = [_is_sign(clip) if options.skip_rest is None else options.skip_rest for clip in clips]
    spans = [(0.0, clip.duration) for clip in clips]
    if any(skips_rest):
        signs = find_sign_spans([Motion.of(first, clip) for clip in clips])
        spans = [sign if skips else whole for sign, whole, skips in zip(signs, spans, skips_rest, strict=True)]
    spans[0] = 0.0, spans[0][1]
    spans[-1] = spans[-1][0], clips[-1].duration

    channels = [channel for clip in clips for channel in clip.channels]
    stepped = {*map(_target_of, channels)} - {_target_of(c) for c in channels if c.interpolation != "step"}
    clips = [replace(clip, channels=[_joinable(c, stepped) for c in clip.channels]) for clip in clips]
    segments: list[_Segment] = []
    for clip, (start, end) in zip(_chain_positions(first, clips, spans), spans, strict=True):
        times = keyframe_times(clip.channels)
        times = times[(times >= start) & (times <= end + 1e-6)]
        begins = segments[-1].times[-1] + segments[-1].delay + transition if segments else times[0]
        segments.append(_Segment(clip, times, float(begins - times[0])))
    steps = np.concatenate([np.diff(segment.times) for segment in segments])
    rate = max(_MIN_TRANSITION_RATE, 1 / np.median(steps[steps > 0])) if (steps > 0).any() else _MIN_TRANSITION_RATE
    fractions = np.linspace(0, 1, max(round(transition * rate), 1) + 1)[1:-1]
    last = segments[-1]
    length = np.ptp(last.times)
    if length == 0 or (length < _FINAL_HOLD and _is_sign(last.clip)):
        segments[-1] = last._replace(times=np.append(last.times, last.times[0] + _FINAL_HOLD))
    scene.clips = [_join_segments(segments, transition, fractions)]
    return scene


def _is_sign(clip: Clip) -> bool:
    """Returns whether a clip is a sign, which is known from its glosses or its named face morphs."""
    return bool(clip.markers or clip.face)


def _joinable(channel: Channel, stepped: set[tuple[Node, str]]) -> Channel:
    """Converts a channel to linear interpolation, unless every clip uses step interpolation for its property."""
    return channel if _target_of(channel) in stepped else linearised(channel, _CURVE_RATE)


def _rebind_clip(first: Scene, source: Scene) -> Clip:
    """Returns the clip of `source` rebound to the nodes of `first`, with keyframes wherever their rest poses differ."""
    (clip,) = source.clips
    if not set(source.roots).isdisjoint(first.roots):
        return clip
    source_nodes = list(source.nodes())
    first_nodes = list(first.nodes())
    offsets = [
        np.array([(node.transform or IDENTITY).translation for node in nodes]) for nodes in (source_nodes, first_nodes)
    ]
    is_inner = [node not in source.roots for node in source_nodes]
    has_same_names = [node.name for node in source_nodes] == [node.name for node in first_nodes]
    if not (has_same_names and _have_same_lengths(offsets[0][is_inner], offsets[1][is_inner])):
        raise InputError(
            f"the clip {quoted(clip.name)} animates a different skeleton from the first clip; "
            "add the `retarget` pass before `join-clips`"
        )
    counterparts = dict(zip(source_nodes, first_nodes, strict=True))
    channels = {(counterparts[c.node], c.property): replace(c, node=counterparts[c.node]) for c in clip.channels}
    for node, counterpart in counterparts.items():
        for name in ("translation", "rotation"):
            value = getattr(node.transform or IDENTITY, name)
            if value != getattr(counterpart.transform or IDENTITY, name):
                channels.setdefault(
                    (counterpart, name), Channel(counterpart, name, np.zeros(1), np.array([value], float))
                )
    return replace(clip, channels=list(channels.values()))


def _have_same_lengths(offsets: Floats, reference: Floats) -> bool:
    """Returns whether two skeletons have nearly the same offset from each joint to its parent."""
    return np.allclose(offsets, reference, rtol=0, atol=_LENGTH_TOLERANCE * np.abs(reference).max(initial=0))


def _chain_positions(scene: Scene, clips: list[Clip], spans: list[tuple[float, float]]) -> Iterator[Clip]:
    """Yields the clips, each translated horizontally to start where the previous one ended."""
    previous_end = None
    if not any(channel.property == "translation" for clip in clips for channel in clip.channels):
        yield from clips
        return
    for clip, span in zip(clips, spans, strict=True):
        motion = Motion.of(scene, clip)
        row = motion.is_bone.index(True)
        row = next(
            (
                candidate
                for candidate in range(row, len(motion.nodes))
                if np.ptp(motion.local.positions[candidate], axis=0).any()
            ),
            row,
        )
        start, end = motion.world.positions[row, (motion.times.searchsorted(np.add(span, 1e-6)) - 1).clip(0)]
        shift = np.zeros(3) if previous_end is None else (previous_end - start) * (1, 0, 1)
        previous_end = end + shift
        if not shift.any():
            yield clip
            continue
        parent = motion.parents[row]
        local = rotation.rotate(rotation.invert(motion.world.rotations[parent]), shift) if parent >= 0 else shift
        moved = Channel(
            motion.nodes[row], "translation", motion.times, motion.local.positions[row] + local / motion.scales[row]
        )
        channels = {_target_of(channel): channel for channel in clip.channels}
        interpolation = channels.get(_target_of(moved), moved).interpolation
        channels[_target_of(moved)] = replace(moved, interpolation=interpolation)
        yield replace(clip, channels=list(channels.values()))


def _target_of(channel: Channel) -> tuple[Node, str]:
    return channel.node, channel.property


def _join_segments(segments: list[_Segment], transition: float, fractions: Floats) -> Clip:
    """Builds one clip from the segments. `fractions` gives the times of a transition's frames, from 0 to 1."""
    segment_times = [segment.times + segment.delay for segment in segments]
    times = np.concatenate(
        [
            segment_times[0],
            *(run for old, new in pairwise(segment_times) for run in (old[-1] + fractions * transition, new)),
        ]
    )
    eased = fractions**2 * (3 - 2 * fractions)
    by_target = [{_target_of(channel): channel for channel in segment.clip.channels} for segment in segments]
    templates = {key: channel for channels_of_clip in by_target for key, channel in channels_of_clip.items()}
    limits.KEYS.check(len(times) * len(templates))
    channels = []
    for key, template in templates.items():
        runs = [
            sample_channel(channels_of_clip[key], segment.times).astype(float)
            if key in channels_of_clip
            else _rest_values(template, len(segment.times))
            for segment, channels_of_clip in zip(segments, by_target, strict=True)
        ]
        is_stepped = all(own[key].interpolation == "step" for own in by_target if key in own)
        # A stepped property, such as a scale that hides a part, keeps its value until the next clip starts.
        values = _concatenate(runs, 0 * eased if is_stepped else eased, is_rotation=template.property == "rotation")
        channels.append(Channel(template.node, template.property, times, values, "step" if is_stepped else "linear"))
    markers = [
        marker
        for number, segment in enumerate(segments)
        for marker in _shifted_markers(segment, transition / 2 if number else 0)
    ]
    return Clip(
        " ".join(segment.clip.name for segment in segments),
        channels,
        markers=markers,
        face=_join_faces(segments, times, eased),
        loops=all(segment.clip.loops for segment in segments),
        autoplay=all(segment.clip.autoplay for segment in segments),
    )


def _rest_values(channel: Channel, count: int) -> Floats:
    """Returns the rest value of a channel's property, repeated for `count` frames."""
    node = channel.node
    if channel.property == "weights":
        return np.tile(node.weights or np.zeros(channel.values.shape[-1]), (count, 1))
    return np.tile(np.array(getattr(node.transform or IDENTITY, channel.property), float), (count, 1))


def _concatenate(runs: list[Floats], fractions: Floats, *, is_rotation: bool = False) -> Floats:
    """Concatenates arrays of keyframe values, and interpolates a transition between each pair."""
    pieces = [runs[0]]
    for old, new in pairwise(runs):
        between = (
            rotation.slerp(old[-1], new[0], fractions)
            if is_rotation
            else old[-1] + np.outer(fractions, new[0] - old[-1])
        )
        pieces += between, new
    return np.concatenate(pieces)


def _shifted_markers(segment: _Segment, lead: float) -> Iterator[Marker]:
    """Yields a segment's glosses on the joined timeline. The first one starts `lead` seconds before the segment.

    The gloss of a sign that was trimmed away entirely is dropped.
    """
    start, end = segment.times[[0, -1]].tolist()
    earlier = [marker for marker in segment.clip.markers if marker.time <= start]
    if earlier:
        yield Marker(start + segment.delay - lead, earlier[-1].label)
    yield from (Marker(time + segment.delay, label) for time, label in segment.clip.markers if start < time <= end)


def _join_faces(segments: list[_Segment], times: Floats, fractions: Floats) -> Face | None:
    """Joins the face weights of the segments. A morph that a clip lacks has the weight 0."""
    names = list(dict.fromkeys(name for segment in segments if segment.clip.face for name in segment.clip.face.names))
    runs = [np.zeros((len(segment.times), len(names))) for segment in segments]
    for segment, run in zip(segments, runs, strict=True):
        if face := segment.clip.face:
            run[:, list(map(names.index, face.names))] = face.at(segment.times)
    return Face(tuple(names), times, _concatenate(runs, fractions)) if names else None
