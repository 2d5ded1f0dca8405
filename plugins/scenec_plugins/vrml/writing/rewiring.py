"""Removes the ROUTEs and interpolators whose keyframes a pass has changed or dropped."""

from typing import NamedTuple

from scenec.scene import Scene
from scenec_plugins.vrml.native import FileSource, TriggeredSensor, has_original_keyframes
from scenec_plugins.vrml.syntax.elements import Element, Route


class RemainingRoutes(NamedTuple):
    """The input's ROUTEs that are still valid after the passes, and the interpolators and sensors that change."""

    routes: list[Route]
    substitutes: dict[Element, Element | None]
    """Maps an interpolator or a sensor to its replacement, or to None if it is removed."""
    unwritable_changes: int
    """The number of changed channels whose old keyframes cannot be removed from a PROTO or an Inline."""


def rewire(scene: Scene, origins: list[FileSource]) -> RemainingRoutes:
    """Removes the ROUTEs and interpolators of animation channels that a pass has changed or dropped.

    `clip_elements` writes the changed channels anew. A TimeSensor that is started by an event is kept, and gets its
    clip's new duration.
    """
    routes = [route for origin in origins for route in origin.document.scope.routes]
    current = {channel.native for clip in scene.clips for channel in clip.channels if has_original_keyframes(channel)}
    sources = [source for origin in origins for source in origin.keyframes]
    stale = [source for source in sources if source not in current]
    dropped = {source.route for source in stale if source.route}
    routes = [route for route in routes if route not in dropped]
    in_use = {route.source for route in routes}
    idle = {
        source.interpolator for source in stale if source.route and source.route.source is source.interpolator
    } - in_use
    substitutes: dict[Element, Element | None] = dict.fromkeys(idle)
    for clip in scene.clips:
        if (
            isinstance(clip.native, TriggeredSensor)
            and clip.duration
            and not all(map(has_original_keyframes, clip.channels))
        ):
            sensor = clip.native.sensor
            substitutes[sensor] = sensor.with_fields(sensor.fields | {"cycleInterval": float(f"{clip.duration:.7g}")})
    unwritable_changes = sum(source.route is None for source in stale)
    return RemainingRoutes([route for route in routes if route.target not in idle], substitutes, unwritable_changes)
