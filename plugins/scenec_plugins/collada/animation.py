"""Converts COLLADA's animation channels to clips.

A COLLADA channel animates any numbers of any transform element. A node's channels are therefore evaluated together,
and keyframes are added until linear interpolation of the node's translation, rotation and scale follows them.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from scenec import limits
from scenec.arrays import Floats
from scenec.scene import Channel, Clip, Node, Transform
from scenec.spatial import affine, rotation
from scenec.spatial.runs import concatenated_ranges
from scenec_plugins.collada.curves import Curve, curve_of
from scenec_plugins.collada.document import Document, name_of
from scenec_plugins.collada.graph import Graph
from scenec_plugins.collada.transforms import Stack, components, product

_MEMBERS = {"X": 0, "Y": 1, "Z": 2, "ANGLE": 3}
_TARGET = re.compile(r"(.*?)(?:\.(X|Y|Z|ANGLE)|\((\d{1,6})\)(?:\((\d)\))?)?", re.DOTALL)
_TOLERANCE = 1e-3  # In radians for a rotation, and otherwise as a fraction of the range of the values.
_MAX_HALVINGS = 8
_MAX_DEGREES = 15  # A whole turn between samples would go unnoticed, and some players only approximate a long arc.
_JUMP_SECONDS = 1e-5
_NOISE = 1e-7


class _Track(NamedTuple):
    """An animation curve, with the COLLADA element that it animates and which of that element's numbers it sets."""

    element: Element
    columns: slice
    curve: Curve


def clips_of(document: Document, graph: Graph) -> list[Clip]:
    """Returns the file's animation clips. Channels that no <animation_clip> uses form one more clip."""
    tracks = {
        channel: track
        for animation in document.root.iterfind("library_animations//animation")
        for channel in animation.findall("channel")
        if (track := _track(document, graph, channel, animation))
    }
    clips, unused = [], dict(tracks)
    for clip in document.root.iterfind("library_animation_clips/animation_clip"):
        animations = [document.instanced(entry, "animation") for entry in clip.findall("instance_animation")]
        channels = [c for found in animations if found is not None for c in found.iter("channel") if c in tracks]
        start, end = document.number(clip, "start", 0), document.number(clip, "end", 0)
        chosen = [tracks[channel] for channel in channels]
        end = end if end > start else max([start, *(track.curve.times[-1] for track in chosen)])
        clips.append(Clip(name_of(clip), list(_channels(document, graph, chosen, (start, end)))))
        for channel in channels:
            unused.pop(channel, None)
    clips.append(Clip("animation", list(_channels(document, graph, unused.values(), None))))
    limits.KEYS.check(sum(len(channel.times) for clip in clips for channel in clip.channels), document.path)
    clips = [clip for clip in clips if clip.channels]
    return [replace(clip, autoplay=clip is clips[0]) for clip in clips]


def _track(document: Document, graph: Graph, channel: Element, animation: Element) -> _Track | None:
    """Resolves a channel's target. Counts the channel as left out unless that is a transform or morph weights."""
    address = _TARGET.fullmatch(channel.get("target", ""))
    assert address  # The pattern matches any text.
    path, member, column, row = address.groups()
    first, *sids = path.split("/")
    element = document.find(first, "node") if sids else None
    element = document.find(first) if element is None else element
    for sid in sids:
        scope = () if element is None else [*element, *element.iter()]
        element = next((part for part in scope if part.get("sid") == sid), None)
    if element is not None and element.tag == "float_array":
        element = next((source for source in graph.morphed if element in source), None)
    if element is None or not (element in graph.owners or element in graph.morphed):
        document.left_out[f"animation of {(sids or [first])[-1][:40]}"] += 1
        return None
    curve = curve_of(document, document.source(channel, "sampler", within=animation), animation)
    if curve is None:
        return None
    size = (
        document.table(element).size if element in graph.morphed else len(graph.stacks[graph.owners[element]][element])
    )
    width = curve.values.shape[1]
    start = _MEMBERS[member] if member else int(column or 0) + 4 * int(row or 0)
    if element.tag == "rotate" and width == 1 and not (member or column):
        start = _MEMBERS["ANGLE"]
    if start + width > size:
        raise document.error(f"the channel animates more numbers than its <{element.tag}> has", channel)
    return _Track(element, slice(start, start + width), curve)


def _channels(
    document: Document, graph: Graph, tracks: Iterable[_Track], span: tuple[float, float] | None
) -> Iterator[Channel]:
    """Yields the channels of one clip. With a `span`, only that range of times is kept, and it starts at 0."""
    groups: dict[Node | Element, list[_Track]] = {}
    for track in tracks:
        groups.setdefault(graph.owners.get(track.element, track.element), []).append(track)
    start = span[0] if span else min([0.0, *(track.curve.times[0] for group in groups.values() for track in group)])
    for owner, group in groups.items():
        repeated = len(group) - len({(track.element, track.columns.start) for track in group})
        document.left_out["animation channel whose target another channel of the clip also animates"] += repeated
        times = np.unique(np.concatenate([_key_times(document, track) for track in group]))
        if span:
            times = np.union1d(times.clip(*span), span)
        if isinstance(owner, Node):
            channels = _transform_channels(document, owner, graph.stacks[owner], group, times)
        else:
            channels = _weight_channels(graph.morphed[owner], {owner: document.table(owner).ravel()}, group, times)
        yield from (replace(channel, times=channel.times - start) for channel in channels)


def _key_times(document: Document, track: _Track) -> Floats:
    """Returns a track's keyframe times, with others just before its jumps and within its large rotations."""
    curve = track.curve
    gaps = np.diff(curve.times)
    times = [curve.times, (curve.times[1:][curve.is_step[:-1] | (gaps == 0)] - _JUMP_SECONDS).clip(curve.times[0])]
    if track.element.tag == "rotate" and track.columns.stop == 4:
        steps = np.abs(np.diff(curve.values[:, -1])) // _MAX_DEGREES + 1
        limits.KEYS.check(int(steps.sum()), document.path)
        counts = steps.astype(int)
        times.append(curve.times[:-1].repeat(counts) + (gaps / counts).repeat(counts) * concatenated_ranges(counts))
    return np.concatenate(times)


def _animated(rest: Stack, tracks: list[_Track], times: Floats) -> Stack:
    """Returns the values of a node's transform elements, such as <rotate>, with the tracks applied at each time."""
    stack = dict(rest) | {track.element: np.tile(rest[track.element], (len(times), 1)) for track in tracks}
    for element, columns, curve in tracks:
        stack[element][:, columns] = curve.at(times, is_matrix=element.tag == "matrix" and columns == slice(0, 16))
    return stack


def _weight_channels(nodes: list[Node], rest: Stack, tracks: list[_Track], times: Floats) -> list[Channel]:
    def sample(times: Floats) -> list[Channel]:
        return [Channel(nodes[0], "weights", times, _animated(rest, tracks, times)[tracks[0].element])]

    (channel,) = _refined(sample, times)
    return [replace(channel, node=node) for node in nodes]


def _transform_channels(
    document: Document, node: Node, rest: Stack, tracks: list[_Track], times: Floats
) -> list[Channel]:
    def sample(times: Floats) -> list[Channel]:
        translation, orientation, scale = components(product(_animated(rest, tracks, times)))
        return [
            Channel(node, "translation", times, translation),
            Channel(node, "rotation", times, orientation),
            Channel(node, "scale", times, scale),
        ]

    # The rest pose must be decomposed as the keyframes are, since a clip may animate only some components.
    node.transform = Transform(*(tuple(part[0].tolist()) for part in components(product(rest)[None])))
    matrices = product(_animated(rest, tracks, times))
    shear = np.abs(affine.compose(*components(matrices)) - matrices)[:, :3, :3].max()
    document.left_out["shear of an animated node"] += bool(shear > 10 * _TOLERANCE * np.abs(matrices[:, :3, :3]).max())
    channels = _refined(sample, times)
    moving = [c for c in channels if np.abs(c.values - getattr(node.transform, c.property)).max() > _NOISE]
    return moving or channels[:1]


def _refined(sample: Callable[[Floats], list[Channel]], times: Floats) -> list[Channel]:
    """Calls `sample` at the times, and adds midpoints until linear interpolation between the samples is accurate."""
    channels = sample(times)
    for _ in range(_MAX_HALVINGS if len(times) > 1 else 0):
        gaps = np.diff(times)
        is_poor = np.zeros(len(gaps), bool)
        for fraction in (0.25, 0.75):  # A symmetrical ease is exact at its middle.
            for linear, exact in zip(channels, sample(times[:-1] + fraction * gaps), strict=True):
                found = linear.at(exact.times)
                if linear.property == "rotation":
                    is_poor |= rotation.distance(found, exact.values) > _TOLERANCE
                else:
                    noise = 100 * _NOISE * np.abs(linear.values).max()
                    allowed = _TOLERANCE * np.ptp(linear.values, axis=0).max() + noise + _NOISE
                    is_poor |= np.abs(found - exact.values).max(axis=1) > allowed
        is_poor &= gaps > 2 * _JUMP_SECONDS
        if not is_poor.any():
            break
        times = np.union1d(times, (times[:-1] + gaps / 2)[is_poor])
        limits.KEYS.check(len(times))
        channels = sample(times)
    return channels
