"""Implements the `select` pass."""

from collections import defaultdict
from dataclasses import replace
from enum import IntEnum

from scenec.errors import InputError, quoted
from scenec.scene import Node, Scene
from scenec.stages import Context, nodes_named
from scenec_plugins.optimize.editable import NATIVE_DATA, is_pinned
from scenec_plugins.optimize.options import SelectOptions
from scenec_plugins.optimize.stats import PassStats


class _State(IntEnum):
    """Whether `select` keeps a node, on one path to it from a root. A shared node may have a state for each path."""

    SELECTED = 0
    UNSELECTED = 1
    DROPPED = 2


def apply_select(scene: Scene, options: SelectOptions, stats: PassStats, context: Context) -> None:
    """Keeps or removes nodes by name. A node that the remaining scene depends on stays, without its content."""
    nodes = scene.bottom_up()
    kept = set(nodes_named(nodes, options.keep, "keep", context))
    dropped = set(nodes_named(nodes, options.drop, "drop", context))
    if options.keep and not kept:
        raise InputError("select would leave nothing: no node name matches `keep`")
    selection = _Selection(scene, kept, dropped)
    for node in nodes:
        selection.edit(node, stats, context)
    scene.roots = list(filter(None, map(selection.top_level, scene.roots)))
    scene.held = list(filter(None, map(selection.top_level, scene.held)))
    if not scene.roots:
        raise InputError("select would leave nothing: `drop` removes every remaining node")
    for clip in scene.clips:
        clip.channels = [
            channel if version is channel.node else replace(channel, node=version, native=None)
            for channel in clip.channels
            for version in selection.versions(channel.node)
            if channel.property != "weights" or version.content
        ]
    scene.clips = [clip for clip in scene.clips if clip.channels or clip.face]
    scene.natives = [native.without_unused() for native in scene.natives]


class _Selection:
    """Decides whether `select` keeps each node, on each path to it. A shared node is copied if its paths disagree."""

    def __init__(self, scene: Scene, kept: set[Node], dropped: set[Node]) -> None:
        self._kept = kept
        self._dropped = dropped
        self._top = _State.UNSELECTED if kept else _State.SELECTED
        self._states: defaultdict[Node, set[_State]] = defaultdict(set)
        stack = [(node, self._top) for node in (*scene.roots, *scene.held)]
        while stack:
            node, above = stack.pop()
            state = self._state_of(node, above)
            if state not in self._states[node]:
                self._states[node].add(state)
                stack += [(child, state) for child in (*node.children, *node.held)]
        self._needed = self._needed_nodes()
        self._results: dict[tuple[Node, _State], Node] = {}

    def edit(self, node: Node, stats: PassStats, context: Context) -> None:
        """Applies the selection to a node, after it has been applied to the node's children.

        If a shared node remains in several states, the first state uses the node itself and the others use copies.
        """
        children = node.children
        is_taken = False
        for state in sorted(self._states[node]):
            below = [self._result(child, state) for child in children]
            is_needed = node in self._needed and not is_taken
            if state != _State.SELECTED and not is_needed and not any(below):
                continue
            if is_taken and is_pinned(node):
                self._results[node, state] = node
                context.warn(
                    f"select keeps the same descendants in every instance of {quoted(node.name or 'an unnamed node')}, "
                    "because a VRML ROUTE or other format-specific behaviour refers to that shared node"
                )
                continue
            version = replace(node, native=None, structure="", held=()) if is_taken else node
            self._results[node, state] = version
            is_taken = True
            # Under a switch or a pinned node, the remaining children must keep their indices.
            keeps_indices = node.rule or is_pinned(node)
            version.children = [child or Node() for child in below if child or keeps_indices]
            if state != _State.SELECTED:
                _remove_content(version)
                if is_needed:
                    stats.skip(node, self._needed[node])
        if not is_taken:  # Native data may still refer to it.
            node.children = []
            _remove_content(node)

    def top_level(self, node: Node) -> Node | None:
        """Returns the node that takes a root node's place after the selection, or None if the root is removed."""
        return self._result(node, self._top)

    def versions(self, node: Node) -> list[Node]:
        """Returns a node and the copies that the selection made of it, or an empty list if it is removed."""
        return list({self._results[node, state]: None for state in _State if (node, state) in self._results})

    def _result(self, node: Node, above: _State) -> Node | None:
        return self._results.get((node, self._state_of(node, above)))

    def _state_of(self, node: Node, above: _State) -> _State:
        if node in self._dropped or above == _State.DROPPED:
            return _State.DROPPED
        return _State.SELECTED if node in self._kept else above

    def _needed_nodes(self) -> dict[Node, str]:
        """Returns the nodes that must stay even if they are not selected, each with the reason."""
        selected = [node for node, states in self._states.items() if _State.SELECTED in states]
        skins = {node.skin for node in selected if node.skin}
        needed = {joint: "joints" for skin in skins for joint in (*skin.joints, skin.root) if joint}
        for node in self._states:
            if is_pinned(node) and (node.children or node.human_bone or node not in self._dropped):
                needed[node] = NATIVE_DATA
        return needed | {other: NATIVE_DATA for node in (*selected, *needed) for other in node.held}


def _remove_content(node: Node) -> None:
    node.content = []
    node.skin = None
    node.weights = ()
    node.expressions = None
