"""Follows ROUTEs, to find what moves and what must be left alone."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from scenec import limits
from scenec.scene import Channel, Clip, Mesh, Morph, Node, Polygons, Polylines, Scene
from scenec.spatial import rotation
from scenec_plugins.vrml.reading.files import Library
from scenec_plugins.vrml.reading.graph import Graph
from scenec_plugins.vrml.reading.prototypes import Expander
from scenec_plugins.vrml.riders import Source, Vrml
from scenec_plugins.vrml.syntax.elements import Element, Route

_Event = tuple[Element, str]

_DRIVES = {
    ("PositionInterpolator", "Transform", "translation"): "translation",
    ("PositionInterpolator", "Transform", "scale"): "scale",
    ("PositionInterpolator", "Viewpoint", "position"): "translation",
    ("PositionInterpolator", "PointLight", "location"): "translation",
    ("PositionInterpolator", "SpotLight", "location"): "translation",
    ("OrientationInterpolator", "Transform", "rotation"): "rotation",
    ("OrientationInterpolator", "Viewpoint", "orientation"): "rotation",
}
_SHORTEST_CYCLE = 1e-9  # seconds
_LONGEST_CYCLE = 12  # times the slowest sensor's, in the search for a time after which all repeat together
_MOST_REPEATED = 1_000_000  # numbers in one channel
_READS_CHILDREN = re.compile(r"\.(children|choice|level)\b(?!\s*=[^=])|children_changed|[^\w\s.]children[^\w\s]")


class Behaviour:
    def __init__(self, library: Library, expander: Expander, graph: Graph) -> None:
        self._library, self._expander, self._nodes, self._graph = library, expander, graph.nodes, graph
        self._routes = self._all_routes()
        self._next: defaultdict[_Event, list[_Event]] = defaultdict(list)
        self._coordinates = cache(self._shapes_by_coordinate)
        self._in_clips: set[Element] = set()
        self._animated: set[tuple[Node, str]] = set()

    def _all_routes(self) -> list[Route]:
        """An instance that is not shown may still pass events on, so each one that is routed is expanded."""
        routes = [route for document in self._library.documents for route in document.scope.routes]
        taken: set[Element] = set()
        unseen, linked = list(routes), 0
        while True:
            links, linked = self._expander.links[linked:], len(self._expander.links)
            for end in [*(end for route in unseen for end in route[::2]), *(link.target for link in links)]:
                self._expander.resolved(end)
            fresh = [instance for instance in self._expander.routes if instance not in taken]
            if not fresh and linked == len(self._expander.links):
                return routes
            taken.update(fresh)
            unseen = [route for instance in fresh for route in self._expander.routes[instance]]
            routes += unseen

    def pin(self) -> None:
        scripts = [e for document in self._library.documents for e in document.linking if e.type == "Script"]
        reasons = dict.fromkeys(self._graph.held_from_below, "used by a Script")
        reasons |= {
            inner: "used by a Script" for script in (*scripts, *self._expander.scripts) for inner in script.inner()
        }
        for script in filter(self._walks_the_graph, (*scripts, *self._expander.scripts)):
            below = Scene([self._nodes[inner] for inner in script.inner() if inner in self._nodes]).nodes()
            reasons |= {_source(node).element: "used by a Script" for node in below}
        reasons |= {end: "routed" for route in self._routes for end in route[::2]}
        for element, node in self._nodes.items() if reasons else ():
            parts = [element]
            if element.type == "Shape" and (geometry := _source(node).parts[1]):
                parts += element["geometry"], element["appearance"], geometry, *geometry.inner()
            node.pinned = node.pinned or next((reasons[part] for part in parts if part in reasons), "")

    def _walks_the_graph(self, script: Element) -> bool:
        found = self._library.attached(script["url"])
        code = found.content.decode("latin-1") if found and isinstance(found.content, bytes) else ""
        return bool(_READS_CHILDREN.search(" ".join([code, *script["url"]])))

    def clips(self) -> list[Clip]:
        """One clip for all that runs by itself, since a viewer plays one at a time; and one for each other sensor."""
        for route in self._routes:
            self._next[_event(route.source, route.output)].append(_event(route.target, route.input))
        for link in self._expander.links if self._routes else ():
            outer, inner = _event(link.source, link.output), _event(link.target, link.input)
            self._next[outer].append(inner)
            self._next[inner].append(outer)
        sensors = [e for e, event in self._next if (e.type, event) == ("TimeSensor", "fraction") and not e.proto]
        running = {s: channels for s in sensors if _runs_by_itself(s) and (channels := self._channels(s))}
        clips = list(_together(running))
        for sensor in (sensor for sensor in sensors if sensor not in running):
            self._animated.clear()
            clips += [Clip(sensor.name, channels, Vrml())] if (channels := self._channels(sensor)) else []
        return clips

    def _reached(self, start: _Event) -> list[_Event]:
        found, unseen = {start: None}, [start]
        while unseen:
            fresh = [event for event in self._next.get(unseen.pop(), ()) if event not in found]
            found |= dict.fromkeys(fresh)
            unseen += fresh
        return list(found)

    def _channels(self, sensor: Element) -> list[Channel]:
        channels = []
        for keys, event in self._reached((sensor, "fraction")) if sensor["cycleInterval"] > _SHORTEST_CYCLE else ():
            if (
                event == "fraction"
                and keys.type.endswith("Interpolator")
                and "key" in keys.interface
                and not keys.proto
            ):
                ends = [end for end in self._reached((keys, "value"))[1:] if not end[0].proto]
                driven = [list(self._drive(keys, *end)) for end in ends]
                own = [channel for each in driven for channel in each]
                channels += [_over_one_cycle(channel, sensor) for channel in own]
                self._mark_held(keys, own if all(driven) else [])
        self._mark_held(sensor, channels)
        return channels

    def _mark_held(self, element: Element, channels: list[Channel]) -> None:
        if channels:
            self._in_clips.add(element)
            if element in self._nodes:
                _source(self._nodes[element]).lost = ()

    def lost_within_protos(self) -> tuple[str, ...]:
        """What is routed or is a Script, has no node of its own to be counted by, and is in no clip."""
        ends = dict.fromkeys([*(end for route in self._routes for end in route[::2]), *self._expander.scripts])
        unseen = (end.type for end in ends if end not in self._nodes and end not in self._in_clips and not end.proto)
        return tuple(kind for kind in unseen if kind.endswith(("Script", "Sensor", "Interpolator")))

    def _drive(self, keys: Element, target: Element, event: str) -> Iterator[Channel]:
        times, values = np.maximum.accumulate(keys["key"]), keys["keyValue"]
        if (keys.type, target.type, event) == ("CoordinateInterpolator", "Coordinate", "point"):
            yield from self._morphs(times, values, target)
            return
        part, node = _DRIVES.get((keys.type, target.type, event)), self._nodes.get(target)
        count = min(len(times), len(values))
        if part and node and count and (node, part) not in self._animated and not target.proto:
            self._animated.add((node, part))
            values = rotation.from_axis_angle(values[:, :3], values[:, 3]) if part == "rotation" else values
            yield Channel(node, part, times[:count], values[:count])  # type: ignore[arg-type]

    def _morphs(self, times: np.ndarray, values: np.ndarray, coordinate: Element) -> Iterator[Channel]:
        """A morph for each key, at full weight at its own time."""
        points = coordinate["point"]
        if not len(times) or len(values) != len(times) * len(points):
            return
        limits.CELLS.check(len(times) ** 2)
        morphs = tuple(map(Morph, values.reshape(len(times), -1, 3) - points))
        for node in self._coordinates().get(coordinate, ()):
            (item,) = node.content
            if isinstance(item, Polygons | Polylines | Mesh) and not item.morphs:
                item.morphs, node.weights = morphs, (0.0,) * len(morphs)
                _source(node).content = dict(vars(item))
                yield Channel(node, "weights", times, np.eye(len(times)))

    def _shapes_by_coordinate(self) -> dict[Element | None, list[Node]]:
        shapes = defaultdict(list)
        for node in self._nodes.values():
            if node.content and (geometry := _source(node).parts[1]) and "coord" in geometry.interface:
                shapes[self._expander.resolved(geometry["coord"])].append(node)
        return shapes


def _source(node: Node) -> Source:
    assert isinstance(node.native, Source)
    return node.native


def _event(element: Element, name: str) -> _Event:
    return element, name.removeprefix("set_").removesuffix("_changed")


def _runs_by_itself(sensor: Element) -> bool:
    return bool(sensor["enabled"] and sensor["loop"] and sensor["stopTime"] <= sensor["startTime"])


def _over_one_cycle(channel: Channel, sensor: Element) -> Channel:
    """From keys at fractions, which may stop short of 0 and 1 or pass them. A loop keeps its phase."""
    seconds, channel = sensor["cycleInterval"], _from_0_to_1(channel)
    if _runs_by_itself(sensor) and (delay := sensor["startTime"] / seconds % 1):
        times = np.concatenate([channel.times + delay - 1, channel.times + delay])
        channel = _from_0_to_1(
            replace(channel, times=np.maximum.accumulate(times), values=np.tile(channel.values, (2, 1)))
        )
    return replace(channel, times=channel.times * seconds)


def _from_0_to_1(channel: Channel) -> Channel:
    inside, ends = (channel.times >= 0) & (channel.times <= 1), np.setdiff1d([0.0, 1.0], channel.times)
    times, values = (
        np.concatenate([channel.times[inside], ends]),
        np.concatenate([channel.values[inside], channel.at(ends)]),
    )
    order = np.argsort(times, kind="stable")
    return replace(channel, times=times[order], values=values[order])


def _together(running: dict[Element, list[Channel]]) -> Iterator[Clip]:
    """A loop that is so much slower than the rest that their keys would have to be repeated endlessly stays apart."""
    group: dict[Element, list[Channel]] = {}
    densest = 0.0
    for sensor in sorted(running, key=lambda sensor: sensor["cycleInterval"]):
        if (
            densest * sensor["cycleInterval"] > _MOST_REPEATED
            and sensor["cycleInterval"] > 4 * next(iter(group))["cycleInterval"]
        ):
            yield _repeated(group)
            group, densest = {}, 0.0
        group[sensor] = running[sensor]
        densest = max(densest, max(channel.values.size for channel in group[sensor]) * 4 / sensor["cycleInterval"])
    yield from [_repeated(group)] if group else ()


def _repeated(running: dict[Element, list[Channel]]) -> Clip:
    cycles = np.array([sensor["cycleInterval"] for sensor in running])
    lengths = cycles.max() * np.arange(1, _LONGEST_CYCLE + 1)
    repeats = lengths[:, None] / cycles
    # If they never meet, each is stretched a little to fit: a jump would show more.
    length = lengths[np.abs(np.rint(repeats) / repeats - 1).max(axis=1).round(3).argmin()]
    channels = []
    for cycle, own in zip(cycles, running.values(), strict=True):
        for channel in own:
            count = round(length / cycle)
            times = ((channel.times / cycle + np.arange(count)[:, None]) * (length / count)).ravel()
            channels.append(
                replace(channel, times=np.maximum.accumulate(times), values=np.tile(channel.values, (count, 1)))
            )
    return Clip(next(iter(running)).name if len(running) == 1 else "all", channels, Vrml())
