"""Finds the PROTO declarations and default values that an output still needs."""

from collections import defaultdict
from collections.abc import Mapping, Set
from dataclasses import replace
from pathlib import Path

from scenec.errors import quoted
from scenec.scene import Scene
from scenec.stages import Context
from scenec_plugins.vrml.native import FileSource, NodeSource
from scenec_plugins.vrml.syntax.elements import Element, Proto, Scope


class ProtoPruner:
    """Removes unused PROTOs, and unused default nodes of PROTO fields, from the files that are being written.

    It does so only if a pass has asked for unused data to be removed.
    """

    def __init__(
        self, scene: Scene, origins: list[FileSource], replaced: Mapping[Element, Element], context: Context
    ) -> None:
        self.replaced = replaced
        """Maps each changed element to the element that is written instead."""
        self._context = context
        self._is_active = not all(origin.keeps_unused_protos for origin in origins)
        self._removed = {part for origin in origins for part in origin.proto_parts} if self._is_active else set()
        if self._removed:
            self._removed -= {node.native.element for node in scene.bottom_up() if isinstance(node.native, NodeSource)}

    def pruned(self, scope: Scope, path: Path) -> tuple[Scope, Mapping[Element, Element]]:
        """Returns a file's top-level scope without unused PROTOs, and a map from nodes to their replacements.

        The replacements include each PROTO's interface, without the default nodes that no instance uses.
        """
        if not self._is_active:
            return scope, self.replaced
        defaults, owners = _usage(scope, self.replaced)
        for name in sorted({owner.head.type for part, owner in owners.items() if owner and part in self._removed}):
            self._context.warn(
                f"the PROTO {quoted(name)} still contains a removed part, because a remaining instance uses that "
                "definition or default value; remove that instance too, or write another format",
                path,
            )
        heads = {proto.head: _with_defaults(proto.head, names) for proto, names in defaults.items()}
        return replace(scope, protos=[proto for proto in scope.protos if proto in defaults]), {**self.replaced, **heads}


def _usage(
    scope: Scope, replaced: Mapping[Element, Element]
) -> tuple[Mapping[Proto, Set[str]], dict[Element, Proto | None]]:
    """Finds the PROTOs that have instances, and returns two maps.

    The first gives each such PROTO's fields whose default values are used. The second gives the PROTO that contains
    each VRML node, or None for a node outside any PROTO.
    """
    defaults: defaultdict[Proto, set[str]] = defaultdict(set)
    owners: dict[Element, Proto | None] = {}
    stack: list[tuple[Element, Proto | None]] = [(scope.root, None)]
    while stack:
        element, owner = stack.pop()
        if element in owners:
            continue
        owners[element] = owner
        stack += [(replaced.get(inner, inner), owner) for inner in element.inner()]
        if proto := element.proto:
            names = proto.head.fields.keys() - _given_fields(element, owner) - defaults[proto]
            defaults[proto] |= names
            used = _with_defaults(proto.head, names).inner() if names else ()
            stack += [(proto.body.root, proto), *((replaced.get(inner, inner), proto) for inner in used)]
    return defaults, owners


def _given_fields(instance: Element, owner: Proto | None) -> set[str]:
    """Returns the fields that an instance sets, directly or by IS. An IS connection to an event gives no value."""
    outer_fields = owner.head.fields if owner else {}
    linked = (name for name, outers in (instance.links or {}).items() if any(map(outer_fields.__contains__, outers)))
    return {*instance.fields, *linked}


def _with_defaults(head: Element, names: Set[str]) -> Element:
    """Returns a PROTO's interface with the default of each SFNode and MFNode field emptied, except those in `names`."""
    unused = {
        name: value for name, value in head.fields.items() if name not in names and type(value) in (Element, list)
    }
    return head.with_fields(head.fields | {name: [] if type(value) is list else None for name, value in unused.items()})
