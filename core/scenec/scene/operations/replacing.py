"""Replaces textures, materials or shapes throughout a scene, including the references in native data."""

import copy
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import cache
from operator import is_
from types import UnionType
from typing import Any

from scenec.scene.graph import Scene
from scenec.scene.model.animation import Channel, Skin
from scenec.scene.model.material import Material, TextureMap
from scenec.scene.model.native import Native
from scenec.scene.model.node import Content
from scenec.scene.model.transform import Transform

_TRAVERSED = Native | Material | TextureMap
_ITEM_FIELDS = ("material", "native")


def replace_everywhere(scene: Scene, kind: type | UnionType, change: Callable[[Any], Any]) -> None:
    """Replaces each texture, material or shape of the class `kind` by `change(object)`. Shared objects stay shared.

    References in native data are updated too, such as a texture that only a glTF extension uses. They are found in
    the fields of a `Native` dataclass, and in the plain dictionaries, lists, tuples and other natives within those.
    The content of a node that has `locks_content` is left unchanged.

    Args:
        scene: The scene to modify. Its nodes and clips change in place; other objects are copied where they change.
        kind: `Texture`, `Material`, or a kind of content, such as `Mesh` or `Shape`.
        change: Is called once for each object. It returns the replacement, or the same object to keep it.

    Example:
        ```python
        from dataclasses import replace

        from scenec.scene import Material, replace_everywhere
        from scenec.testing import cube, scene_of

        scene = scene_of(cube())
        replace_everywhere(scene, Material, lambda material: replace(material, color=(1, 0, 0)))
        assert scene.content()[0].material.color == (1, 0, 0)
        ```
    """
    nodes = list(scene.nodes())
    locked = {item for node in nodes if node.locks_content for item in node.content}
    replaced = _Replacer(kind, change).replaced
    for node in nodes:
        node.native = replaced(node.native)
        node.skin = node.skin and replaced(node.skin)
        if node.content:
            node.content = [item if item in locked else replaced(item) for item in node.content]
    for clip in scene.clips:
        clip.native = replaced(clip.native)
        clip.channels = replaced(clip.channels)
    scene.natives = replaced(scene.natives)
    scene.background = replaced(scene.background)


class _Replacer:
    def __init__(self, kind: type | UnionType, change: Callable[[Any], Any]) -> None:
        self._kind = kind
        self._change = change
        self._results: dict[int, tuple[object, Any]] = {}
        """Each visited object and its replacement, by id. The object is kept so that its id is not reused."""

    def replaced(self, value: Any) -> Any:
        """Returns a value with `change` applied to each object of the wanted class within it, recursively.

        If nothing changes, the value itself is returned.
        """
        value_type: type = type(value)
        names = _fields_to_visit(value_type)
        if names is None and not isinstance(value, self._kind):
            return value
        if id(value) not in self._results:
            self._results[id(value)] = value, value  # A cycle of references ends here.
            new = self._with_replaced_fields(value, names) if names else self._with_replaced_items(value)
            self._results[id(value)] = value, self._change(new) if isinstance(new, self._kind) else new
        return self._results[id(value)][1]

    def _with_replaced_fields(self, value: Any, names: tuple[str, ...]) -> Any:
        result = value
        for name in names:
            old = getattr(value, name)
            if old is not None and (new := self.replaced(old)) is not old:
                result = copy.copy(value) if result is value else result
                object.__setattr__(result, name, new)  # The copy may be frozen.
        return result

    def _with_replaced_items(self, value: Any) -> Any:
        if not isinstance(value, dict | list | tuple):
            return value
        old = [*value, *value.values()] if isinstance(value, dict) else value
        new = list(map(self.replaced, old))
        if all(map(is_, old, new)):
            return value
        if isinstance(value, dict):
            return dict(zip(new[: len(value)], new[len(value) :], strict=True))
        return getattr(type(value), "_make", type(value))(new)


@cache
def _fields_to_visit(kind: type) -> tuple[str, ...] | None:
    """Returns the names of a class's fields that may refer to textures, materials or shapes.

    The result is empty for a dict, a list or a tuple, whose items are searched, and None for a class to skip.
    """
    if kind in (dict, list) or (issubclass(kind, tuple) and kind is not Transform):
        return ()
    if not is_dataclass(kind):
        return None
    names = tuple(field.name for field in fields(kind))
    if issubclass(kind, _TRAVERSED):
        return names
    return tuple(name for name in _ITEM_FIELDS if name in names) if issubclass(kind, Content | Channel | Skin) else None
