"""Converts animation clips to TimeSensors, interpolators and ROUTEs."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scenec import limits
from scenec.arrays import Floats
from scenec.errors import OutputError
from scenec.scene import Channel, Clip, Mesh, Polygons, Polylines, Scene
from scenec.scene.operations import BakedSkin, keyframe_times
from scenec.spatial import rotation
from scenec_plugins.vrml.native import KeyframeSource, TriggeredSensor, has_original_keyframes
from scenec_plugins.vrml.syntax.elements import Element, Route, make
from scenec_plugins.vrml.syntax.names import legal_name
from scenec_plugins.vrml.syntax.values import Strings
from scenec_plugins.vrml.writing.graph import ElementBuilder

# This limits the frames added to a skin's keyframes, since two keyframes may be a day apart.
_MAX_ADDED_FRAMES = 10_000
_WORLD_SIZE = 1e9  # The size, in metres, of a ProximitySensor that encloses the whole world.
_SKIN_RATE = 25  # Skins are resampled at this many frames per second if their keyframes are much sparser or denser.


class _Track(NamedTuple):
    """The type and the keyframes of one interpolator, and the input event that it is routed to."""

    kind: str
    times: Floats
    values: NDArray[np.floating]
    target: Element
    input: str


def clip_elements(
    scene: Scene, elements: ElementBuilder, baked_skins: list[BakedSkin]
) -> tuple[list[Element], list[Route], Counter[str]]:
    """Returns the TimeSensors, interpolators and ROUTEs for new or changed animation, and counts of lost features.

    A clip starts when the world opens if it has `autoplay`, unless an earlier clip animates the same field.
    """
    nodes: list[Element] = []
    routes: list[Route] = []
    animated = set[object]()
    playing = set[object]()
    losses = Counter[str]()
    for clip in scene.clips:
        channels = [channel for channel in clip.channels if not has_original_keyframes(channel)]
        if clip.channels and not channels:
            continue
        found = [track for channel in channels for track in _tracks(channel, elements)]
        found += [track for baked in baked_skins for track in _skin_tracks(scene, clip, baked, elements)]
        tracks = {(track.target, track.input): track for track in found}
        seconds = clip.duration or 1.0
        if isinstance(clip.native, TriggeredSensor) and not clip.native.sensor.generation:
            sensor = clip.native.sensor
        else:
            plays = clip.autoplay and animated.isdisjoint(tracks)
            properties = {(channel.node, channel.property) for channel in channels}
            if plays:
                animated.update(tracks)
                playing.update(properties)
            elif clip.autoplay and playing.isdisjoint(properties):  # Only baking has made the clips conflict.
                losses["simultaneous animation of a skin by several clips"] += 1
            sensor = _time_sensor(clip, seconds, plays=plays)
            nodes.append(sensor)
            if plays and not clip.loops:
                # A TimeSensor starts by itself only if it loops. This sensor fires as soon as the world opens.
                starter = make("ProximitySensor", f"{sensor.name}_start", size=(_WORLD_SIZE,) * 3)
                nodes.append(starter)
                routes.append(Route(starter, "enterTime", sensor, "set_startTime"))
        if clip.markers:
            glosses = Strings(f"{time:g} s: {label}" for time, label in clip.markers)
            nodes.append(make("WorldInfo", title=clip.name, info=glosses))
        for kind, times, values, target, event in tracks.values():
            name = f"{sensor.name}_{target.name or target.type}_{event.removeprefix('set_')}"
            interpolator = make(
                kind, name, key=(times / seconds).astype(np.float32), keyValue=_single_precision(values)
            )
            nodes.append(interpolator)
            routes += (
                Route(sensor, "fraction_changed", interpolator, "set_fraction"),
                Route(interpolator, "value_changed", target, event),
            )
    return nodes, routes, losses


def has_unwritable_playback(clip: Clip) -> bool:
    """Checks whether `loops` or `autoplay` has changed on a clip that the file's own TimeSensor still drives."""
    keeps_sensor = any(map(has_original_keyframes, clip.channels))
    original = (True, True)
    if isinstance(clip.native, TriggeredSensor):
        keeps_sensor = keeps_sensor or not clip.native.sensor.generation
        original = clip.native.playback
    return keeps_sensor and (clip.loops, clip.autoplay) != original


def _time_sensor(clip: Clip, seconds: float, *, plays: bool) -> Element:
    """Returns the TimeSensor for a clip. `plays` says whether the clip starts when the world opens."""
    return make(
        "TimeSensor",
        legal_name(clip.name) or "clip",
        cycleInterval=float(f"{seconds:.7g}"),
        loop=clip.loops,
        stopTime=1.0 if clip.loops and not plays else None,  # A stop time after the start time keeps a loop idle.
    )


def _single_precision(values: NDArray[np.floating]) -> NDArray[np.float32]:
    try:
        with np.errstate(over="raise"):
            return values.astype(np.float32)
    except FloatingPointError:
        raise OutputError("the keyframe values are too large for VRML, which uses single precision") from None


def _tracks(channel: Channel, elements: ElementBuilder) -> Iterator[_Track]:
    """Yields the interpolators for an animation channel. One that was read from VRML keeps its ROUTE's target."""
    node = channel.node
    times = channel.times.astype(float)
    values = channel.values.astype(float)
    route = channel.native.route if isinstance(channel.native, KeyframeSource) else None
    if isinstance(channel.native, KeyframeSource) and route is None:
        return
    if channel.property == "weights":
        for item in node.content:
            if isinstance(item, Mesh | Polygons | Polylines) and item.morphs:
                geometry = elements.shapes.morphing.get((node, item))
                if end := route[2:] if route else geometry and (geometry["coord"], "set_point"):
                    yield _Track("CoordinateInterpolator", times, _morphed_points(item, values), *end)
        return
    target = elements.of.get(node)
    if end := route[2:] if route else target and (target, f"set_{channel.property}"):
        if channel.property == "rotation":
            yield _Track("OrientationInterpolator", times, np.column_stack(rotation.to_axis_angle(values)), *end)
        else:
            yield _Track("PositionInterpolator", times, values, *end)


def _morphed_points(shape: Mesh | Polygons | Polylines, weights: Floats) -> Floats:
    limits.KEYS.check(len(weights) * len(shape.points))
    offsets = [np.zeros_like(shape.points) if morph.points is None else morph.points for morph in shape.morphs]
    count = min(len(offsets), weights.shape[1])
    return np.reshape(shape.points + np.tensordot(weights[:, :count], offsets[:count], 1), (-1, 3))


def _skin_tracks(scene: Scene, clip: Clip, baked_skin: BakedSkin, elements: ElementBuilder) -> Iterator[_Track]:
    """Yields interpolators with a skinned mesh's positions and normals in every frame, because VRML has no skins."""
    geometry = elements.shapes.morphing.get((baked_skin.holder, baked_skin.plain))
    below = set(Scene([channel.node for channel in clip.channels]).nodes())
    if not geometry or below.isdisjoint([baked_skin.node, *baked_skin.skin.joints]):
        return
    times = keyframe_times(clip.channels)
    if np.diff(times).max(initial=0) > 2 / _SKIN_RATE or len(times) > 2 * _SKIN_RATE * np.ptp(times) + 1:
        count = min(int(np.ceil(float(np.ptp(times)) * _SKIN_RATE)) + 1, len(times) + _MAX_ADDED_FRAMES)
        times = np.linspace(times[0], times[-1], count)
    limits.KEYS.check(
        len(times) * len(baked_skin.mesh.points), advice="reduce the number of keyframes with the `resample` pass"
    )
    poses = [(_single_precision(pose.points), pose.normals) for pose in baked_skin.over_time(scene, clip, times)]
    yield _Track(
        "CoordinateInterpolator", times, np.concatenate([points for points, _ in poses]), geometry["coord"], "set_point"
    )
    if normal := geometry.fields.get("normal"):
        normals = np.concatenate([normals.round(3) for _, normals in poses if normals is not None])
        yield _Track("NormalInterpolator", times, normals, normal, "set_vector")
