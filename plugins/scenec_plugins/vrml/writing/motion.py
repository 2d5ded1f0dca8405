"""Clips as TimeSensors, interpolators and ROUTEs."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scenec import limits
from scenec.errors import OutputError
from scenec.scene import Channel, Clip, Mesh, Polygons, Polylines, Scene, StandIn, key_times
from scenec.spatial import rotation
from scenec.spatial.rotation import Floats
from scenec_plugins.vrml.syntax.elements import Element, Route, make
from scenec_plugins.vrml.syntax.names import legal_name
from scenec_plugins.vrml.syntax.values import Strings
from scenec_plugins.vrml.writing.graph import Elements, is_from_vrml

_STEPS_OF_A_CURVE = 8
_MOST_ADDED_FRAMES = 10_000  # to a skin's keys, since two of them may lie a day apart
_SKIN_RATE = 25  # frames a second, where a clip's own keys are much sparser or denser


class _Drive(NamedTuple):
    kind: str
    times: Floats
    values: NDArray[np.floating]
    target: Element
    event: str


def clip_elements(scene: Scene, elements: Elements, stand_ins: list[StandIn]) -> tuple[list[Element], list[Route]]:
    """Each clip loops from the start, unless an earlier one moves the same thing."""
    nodes, routes, moving = list[Element](), list[Route](), set[object]()
    for clip in (clip for clip in scene.clips if not is_from_vrml(clip.native)):
        drives = [drive for channel in clip.channels for drive in _drives(channel, elements)]
        drives += [drive for stand_in in stand_ins for drive in _skin_drives(scene, clip, stand_in, elements)]
        targets, seconds = {(drive.target, drive.event) for drive in drives}, clip.duration or 1.0
        plays = moving.isdisjoint(targets)
        moving |= targets if plays else set()
        sensor = make("TimeSensor", legal_name(clip.name) or "clip", cycleInterval=float(f"{seconds:.7g}"), loop=plays)
        nodes.append(sensor)
        if clip.markers:
            nodes.append(
                make("WorldInfo", title=clip.name, info=Strings(f"{time:g} s: {label}" for time, label in clip.markers))
            )
        for kind, times, values, target, event in drives:
            name = f"{sensor.name}_{target.name or target.type}_{event}"
            nodes.append(keys := make(kind, name, key=(times / seconds).astype(np.float32), keyValue=_single(values)))
            routes += (
                Route(sensor, "fraction_changed", keys, "set_fraction"),
                Route(keys, "value_changed", target, f"set_{event}"),
            )
    return nodes, routes


def _single(values: NDArray[np.floating]) -> NDArray[np.float32]:
    try:
        with np.errstate(over="raise"):
            return values.astype(np.float32)
    except FloatingPointError:
        raise OutputError("cannot hold keys this large: VRML has single precision") from None


def _linear_keys(channel: Channel) -> tuple[Floats, Floats]:
    """VRML blends only linearly. Two keys at one time make a step."""
    times, values = channel.times.astype(float), channel.values.astype(float)
    if channel.interpolation == "step":
        return times.repeat(2)[1:], values.repeat(2, axis=0)[:-1]
    if channel.interpolation == "cubic":
        times = np.interp(
            np.arange((len(times) - 1) * _STEPS_OF_A_CURVE + 1) / _STEPS_OF_A_CURVE, np.arange(len(times)), times
        )
        return times, channel.at(times)
    return times, values


def _drives(channel: Channel, elements: Elements) -> Iterator[_Drive]:
    node, (times, values) = channel.node, _linear_keys(channel)
    if channel.property == "weights":
        for item in node.content:
            if isinstance(item, Mesh | Polygons | Polylines) and (
                geometry := elements.shapes.morphing.get((node, item))
            ):
                limits.KEYS.check(len(values) * len(item.points))
                offsets = [
                    np.zeros_like(item.points) if morph.points is None else morph.points for morph in item.morphs
                ]
                count = min(len(offsets), values.shape[1])
                points = item.points + np.tensordot(values[:, :count], offsets[:count], 1)
                yield _Drive("CoordinateInterpolator", times, points.reshape(-1, 3), geometry["coord"], "point")
    elif target := elements.of.get(node):
        if channel.property == "rotation":
            yield _Drive(
                "OrientationInterpolator", times, np.column_stack(rotation.to_axis_angle(values)), target, "rotation"
            )
        else:
            yield _Drive("PositionInterpolator", times, values, target, channel.property)


def _skin_drives(scene: Scene, clip: Clip, stand_in: StandIn, elements: Elements) -> Iterator[_Drive]:
    """VRML has no skins, so it gets the mesh's points and normals in every frame."""
    geometry = elements.shapes.morphing.get((stand_in.holder, stand_in.plain))
    below = set(Scene([channel.node for channel in clip.channels]).nodes())
    if not geometry or below.isdisjoint([stand_in.node, *stand_in.skin.joints]):
        return
    times = key_times(clip.channels)
    if np.diff(times).max(initial=0) > 2 / _SKIN_RATE or len(times) > 2 * _SKIN_RATE * np.ptp(times) + 1:
        count = min(int(np.ceil(float(np.ptp(times)) * _SKIN_RATE)) + 1, len(times) + _MOST_ADDED_FRAMES)
        times = np.linspace(times[0], times[-1], count)
    limits.KEYS.check(len(times) * len(stand_in.mesh.points), advice="`resample` it")
    poses = [(_single(pose.points), pose.normals) for pose in stand_in.over_time(scene, clip, times)]
    yield _Drive(
        "CoordinateInterpolator", times, np.concatenate([points for points, _ in poses]), geometry["coord"], "point"
    )
    if normal := geometry.fields.get("normal"):
        normals = np.concatenate([normals.round(3) for _, normals in poses if normals is not None])
        yield _Drive("NormalInterpolator", times, normals, normal, "vector")
