"""Follows ROUTEs to find the animation, and the nodes that passes must leave unchanged."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from scenec.scene import Channel, Clip, Mesh, Morph, Node, Polygons, Polylines, Scene
from scenec.spatial import rotation
from scenec_plugins.vrml.native import KeyframeSource, NodeSource, Snapshot, TriggeredSensor
from scenec_plugins.vrml.reading.cycles import combined_loops, loops_from_start, over_one_cycle
from scenec_plugins.vrml.reading.files import FileLibrary
from scenec_plugins.vrml.reading.graph import GraphBuilder
from scenec_plugins.vrml.reading.prototypes import Expander
from scenec_plugins.vrml.syntax.elements import Element, Route
from scenec_plugins.vrml.syntax.standard import TRANSFORMS

_Event = tuple[Element, str]

_ANIMATED_PROPERTIES = {
    ("PositionInterpolator", "Transform", "translation"): "translation",
    ("PositionInterpolator", "Transform", "scale"): "scale",
    ("PositionInterpolator", "Viewpoint", "position"): "translation",
    ("PositionInterpolator", "PointLight", "location"): "translation",
    ("PositionInterpolator", "SpotLight", "location"): "translation",
    ("OrientationInterpolator", "Transform", "rotation"): "rotation",
    ("OrientationInterpolator", "Viewpoint", "orientation"): "rotation",
}
"""The animated property for each combination of interpolator type, target type and target field."""
_ACTIVE_NODES = {"Anchor", "AudioClip", "Billboard", "MovieTexture", "ParticleSystem", "Script"}
"""The node types, other than sensors, that do something in a running world even without a ROUTE."""
_SHORTEST_CYCLE = 1e-9  # seconds
_WORLD_SIZE = 1e6  # A ProximitySensor of this size, in metres, is assumed to enclose the whole world.
_READS_CHILDREN = re.compile(r"\.(children|choice|level)\b(?!\s*=[^=])|children_changed|[^\w\s.]children[^\w\s]")


class Behaviour:
    """Analyses the ROUTEs and Scripts of a file and its Inlines."""

    def __init__(self, library: FileLibrary, expander: Expander, graph: GraphBuilder) -> None:
        self._library = library
        self._expander = expander
        self._graph = graph
        self._nodes = graph.nodes
        self._outer_routes: defaultdict[_Event, list[Route]] = defaultdict(list)
        for route in library.documents[0].scope.routes:
            self._outer_routes[_event(route.source, route.output)].append(route)
        self._routes = self._all_routes()
        self._successors: defaultdict[_Event, list[_Event]] = defaultdict(list)
        self._coordinates = cache(self._shapes_by_coordinate)
        self._load_sensors = cache(self._find_load_sensors)
        self._in_clips: set[Element] = set()
        self._animated: set[tuple[Node, str]] = set()

    def _all_routes(self) -> list[Route]:
        """Returns the ROUTEs of all files and PROTO instances.

        An instance that is not displayed may still forward events, so every instance at the end of a ROUTE is expanded.
        """
        routes = [route for document in self._library.documents for route in document.scope.routes]
        visited: set[Element] = set()
        pending = list(routes)
        linked = 0
        while True:
            links = self._expander.links[linked:]
            linked = len(self._expander.links)
            for end in [*(end for route in pending for end in route[::2]), *(link.target for link in links)]:
                self._expander.resolved(end)
            new_instances = [instance for instance in self._expander.routes if instance not in visited]
            if not new_instances and linked == len(self._expander.links):
                return routes
            visited.update(new_instances)
            pending = [route for instance in new_instances for route in self._expander.routes[instance]]
            routes += pending

    def is_present(self) -> bool:
        """Checks whether the world does anything when it runs, such as moving, playing a sound or taking clicks."""
        with_urls = (element for document in self._library.documents for element in document.nodes_with_urls)
        types = {element.type for element in (*self._graph.uncommon, *with_urls)}
        return bool(self._routes or types & _ACTIVE_NODES) or any(kind.endswith("Sensor") for kind in types)

    def pin(self) -> None:
        """Marks each node that a ROUTE or a Script depends on, with the reason, so that passes do not change it."""
        scripts = self._library.scripts
        reasons = dict.fromkeys(self._graph.referenced_by_descendants, "used by a Script")
        reasons |= {
            inner: "used by a Script" for script in (*scripts, *self._expander.scripts) for inner in script.inner()
        }
        for script in filter(self._reads_children, (*scripts, *self._expander.scripts)):
            below = Scene([self._nodes[inner] for inner in script.inner() if inner in self._nodes]).nodes()
            reasons |= {
                node.native.element: "used by a Script" for node in below if isinstance(node.native, NodeSource)
            }
        reasons |= {end: "routed" for route in self._routes for end in route[::2]}
        for element, node in self._nodes.items() if reasons else ():
            parts = [element]
            if element.type == "Shape" and (geometry := _source(node).parts[1]):
                parts += element["geometry"], element["appearance"], geometry, *geometry.inner()
            reason = next((reasons[part] for part in parts if part in reasons), "")
            appearance = _source(node).parts[0]
            has_routed_appearance = appearance is not None and not reasons.keys().isdisjoint(
                _appearance_nodes(appearance)
            )
            if reason or has_routed_appearance or element in self._expander.routes:
                node.locks_content = True
                node.pinned = node.structure or reason
        self._keep_instances_whole()

    def _keep_instances_whole(self) -> None:
        """Stops passes from changing the inside of a PROTO instance that has behaviour or undisplayed body nodes.

        Such an instance would lose these if it were written as plain nodes.
        """
        live = []
        for instance in self._expander.instances:
            proto = self._library.definition(instance.proto) if instance.proto else None
            node = self._nodes.get(instance)
            if node and proto and (node.locks_content or len(proto.body.nodes) > 1):
                live.append(node)
        for node in Scene(live).nodes():
            if isinstance(node.native, NodeSource) and (node.native.element.generation or node.native.element.proto):
                node.locks_content = True
                node.pinned = node.structure

    def _reads_children(self, script: Element) -> bool:
        """Checks whether a Script's code appears to read the children of a node."""
        found = self._library.attached(script["url"])
        code = found.content.decode("latin-1") if found and isinstance(found.content, bytes) else ""
        return bool(_READS_CHILDREN.search(" ".join([code, *script["url"]])))

    def clips(self) -> list[Clip]:
        """Returns the animation clips.

        Sensors that loop from the start share a clip, because viewers play one clip at a time. Each other TimeSensor
        gets a separate clip.
        """
        for route in self._routes:
            self._successors[_event(route.source, route.output)].append(_event(route.target, route.input))
        for link in self._expander.links if self._routes else ():
            outer = _event(link.source, link.output)
            inner = _event(link.target, link.input)
            self._successors[outer].append(inner)
            self._successors[inner].append(outer)
        sensors = [e for e, event in self._successors if (e.type, event) == ("TimeSensor", "fraction") and not e.proto]
        running = {s: channels for s in sensors if loops_from_start(s) and (channels := self._channels(s))}
        clips = list(combined_loops(running))
        for sensor in (sensor for sensor in sensors if sensor not in running):
            self._animated.clear()
            if channels := self._channels(sensor):
                loops = sensor["loop"]
                autoplay = self._starts_on_load(sensor)
                native = TriggeredSensor(sensor, (loops, autoplay))
                clips.append(Clip(sensor.name, channels, native, loops=loops, autoplay=autoplay))
        for channel in (channel for clip in clips for channel in clip.channels):
            assert isinstance(channel.native, KeyframeSource)
            # Validation does not copy read-only arrays.
            channel.times.flags.writeable = channel.values.flags.writeable = False
            channel.native.times, channel.native.values = channel.times, channel.values
        return clips

    def _starts_on_load(self, sensor: Element) -> bool:
        """Checks whether a TimeSensor is started by a ProximitySensor that encloses the whole world.

        Such a sensor fires when the world opens, which is how VRML plays an animation once.
        """
        starters = [
            starter
            for starter in self._load_sensors()
            if (sensor, "startTime") in self._reached((starter, "enterTime"))
        ]
        if not (starters and sensor["enabled"]):
            return False
        for starter in starters:
            if starter in self._nodes and sum(route.source is starter for route in self._routes) == 1:
                _source(self._nodes[starter]).losses = ()  # The clip's `autoplay` replaces its only effect.
        return True

    def _find_load_sensors(self) -> list[Element]:
        """Returns the routed ProximitySensors that are large enough to contain any viewpoint."""
        sources = (element for element, event in self._successors if event == "enterTime" and not element.proto)
        sensors = (element for element in sources if element.type == "ProximitySensor")
        return [sensor for sensor in sensors if sensor["enabled"] and min(sensor["size"]) >= _WORLD_SIZE]

    def _reached(self, start: _Event) -> list[_Event]:
        """Returns an event and all the events that it reaches through ROUTEs and IS connections."""
        found = {start: None}
        pending = [start]
        while pending:
            new_events = [event for event in self._successors.get(pending.pop(), ()) if event not in found]
            found |= dict.fromkeys(new_events)
            pending += new_events
        return list(found)

    def _channels(self, sensor: Element) -> list[Channel]:
        channels = []
        for interpolator, event in (
            self._reached((sensor, "fraction")) if sensor["cycleInterval"] > _SHORTEST_CYCLE else ()
        ):
            if (
                event == "fraction"
                and interpolator.type.endswith("Interpolator")
                and "keyValue" in interpolator.interface
                and not interpolator.proto
            ):
                events = self._reached((interpolator, "value"))
                routes = [route for event in events for route in self._outer_routes.get(event, ())]
                last_routes = {end: r for r in routes for end in self._reached(_event(r.target, r.input))}
                driven = [
                    [
                        replace(channel, native=KeyframeSource(interpolator, last_routes.get(end)))
                        for channel in self._channels_for_target(interpolator, *end)
                    ]
                    for end in events[1:]
                    if not end[0].proto
                ]
                produced = [channel for each in driven for channel in each]
                channels += [over_one_cycle(channel, sensor) for channel in produced]
                self._mark_converted(interpolator, produced if all(driven) else [])
        self._mark_converted(sensor, channels)
        return channels

    def _mark_converted(self, element: Element, channels: list[Channel]) -> None:
        """Records that a sensor or an interpolator has become animation channels, so it is not reported as lost."""
        if channels:
            self._in_clips.add(element)
            if element in self._nodes:
                _source(self._nodes[element]).losses = ()

    def losses_inside_protos(self) -> tuple[str, ...]:
        """Returns the type of each Script, routed sensor or interpolator that has become no scene node or clip."""
        ends = dict.fromkeys([*(end for route in self._routes for end in route[::2]), *self._expander.scripts])
        uncounted = (end.type for end in ends if end not in self._nodes and end not in self._in_clips and not end.proto)
        return tuple(kind for kind in uncounted if kind.endswith(("Script", "Sensor", "Interpolator")))

    def _channels_for_target(self, interpolator: Element, target: Element, event: str) -> Iterator[Channel]:
        """Yields the channels that an interpolator produces when it is routed to one field of a target."""
        times = np.maximum.accumulate(interpolator["key"])
        values = interpolator["keyValue"]
        if (interpolator.type, target.type, event) == ("CoordinateInterpolator", "Coordinate", "point"):
            yield from self._morphs(times, values, target)
            return
        kind = "Transform" if target.type in TRANSFORMS else target.type.removeprefix("Ortho")
        part = _ANIMATED_PROPERTIES.get((interpolator.type, kind, event)) if target.interface else None
        node = self._nodes.get(target)
        count = min(len(times), len(values))
        if part and node and count and (node, part) not in self._animated and not target.proto:
            self._animated.add((node, part))
            values = rotation.from_axis_angle(values[:, :3], values[:, 3]) if part == "rotation" else values
            yield Channel(node, part, times[:count], values[:count])  # type: ignore[arg-type]

    def _morphs(self, times: np.ndarray, values: np.ndarray, coordinate: Element) -> Iterator[Channel]:
        points = coordinate["point"]
        if not (len(times) and len(points)) or len(values) != len(times) * len(points):
            return
        weights, offsets = _as_morphs(values.reshape(len(times), -1, 3) - points)
        offsets.flags.writeable = False
        morphs = tuple(map(Morph, offsets))
        for node in self._coordinates().get(coordinate, ()):
            (item,) = node.content
            if isinstance(item, Polygons | Polylines | Mesh) and not item.morphs:
                item.morphs = morphs
                node.weights = (0.0,) * len(morphs)
                _source(node).content = Snapshot(vars(item))
                yield Channel(node, "weights", times, weights)

    def _shapes_by_coordinate(self) -> dict[Element | None, list[Node]]:
        shapes = defaultdict(list)
        for node in self._nodes.values():
            if node.content and (geometry := _source(node).parts[1]) and "coord" in geometry.interface:
                shapes[self._expander.resolved(geometry["coord"])].append(node)
        return shapes


def _appearance_nodes(appearance: Element) -> list[Element]:
    """Returns an Appearance, its material and textures, and the nodes inside those."""
    return [appearance, *(element for inner in appearance.inner() for element in (inner, *inner.inner()))]


def _source(node: Node) -> NodeSource:
    assert isinstance(node.native, NodeSource)
    return node.native


def _event(element: Element, name: str) -> _Event:
    return element, name.removeprefix("set_").removesuffix("_changed")


def _as_morphs(offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Converts (keyframes, vertices, 3) offsets to (keyframes, morphs) weights and (morphs, vertices, 3) offsets.

    Normally each keyframe becomes a morph target with full weight at its own time, so the number of weights is the
    square of the number of keyframes. If there are more keyframes than coordinates in one keyframe, the morph targets
    are the principal components instead.
    """
    table = offsets.reshape(len(offsets), -1)
    if len(table) <= table.shape[1]:
        return np.eye(len(table)), offsets
    weights, sizes, components = np.linalg.svd(table, full_matrices=False)
    count = max(1, np.count_nonzero(sizes > 1e-9 * sizes[0]))
    peaks = np.abs(weights[:, :count]).max(axis=0)
    morphs = components[:count] * (sizes[:count] * peaks)[:, None]
    return weights[:, :count] / peaks, morphs.reshape(count, -1, 3)
