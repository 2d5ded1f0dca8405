"""Takes out the ROUTEs and interpolators of a file whose keys a pass has changed or dropped."""

from typing import NamedTuple

from scenec.scene import Scene
from scenec_plugins.vrml.native import Origin, Triggered, is_as_read
from scenec_plugins.vrml.syntax.elements import Element, Route


class Wiring(NamedTuple):
    """What is left of the behaviour that was read."""

    routes: list[Route]
    substitutes: dict[Element, Element | None]
    """What is written in the place of an interpolator or a sensor."""
    out_of_reach: int
    """Channels that have changed, and whose old keys cannot be taken out."""


def rewire(scene: Scene, origins: list[Origin]) -> Wiring:
    """New keys are written as for any clip. A sensor that waits for an event stays, with its clip's new length."""
    routes = [route for origin in origins for route in origin.document.scope.routes]
    current = {channel.native for clip in scene.clips for channel in clip.channels if is_as_read(channel)}
    every = [keys for origin in origins for keys in origin.keys]
    stale = [keys for keys in every if keys not in current]
    dropped = {keys.route for keys in stale if keys.route}
    routes = [route for route in routes if route not in dropped]
    in_use = {route.source for route in routes}
    idle = {keys.interpolator for keys in stale if keys.route and keys.route.source is keys.interpolator} - in_use
    substitutes: dict[Element, Element | None] = dict.fromkeys(idle)
    for clip in scene.clips:
        if isinstance(clip.native, Triggered) and clip.duration and not all(map(is_as_read, clip.channels)):
            sensor = clip.native.sensor
            substitutes[sensor] = sensor.with_fields(sensor.fields | {"cycleInterval": float(f"{clip.duration:.7g}")})
    out_of_reach = sum(keys.route is None for keys in stale)
    return Wiring([route for route in routes if route.target not in idle], substitutes, out_of_reach)
