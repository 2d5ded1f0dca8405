"""Converts the lists and arrays of a scene to read-only arrays, so that stages replace them and never modify them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from scenec.scene.graph import Scene
from scenec.scene.model.animation import Channel, Clip, Skin
from scenec.scene.model.height_field import HeightField
from scenec.scene.model.mesh import FLOAT_TABLES, INTEGER_TABLES, Mesh, Morph, float_colors
from scenec.scene.model.node import Node
from scenec.scene.model.polygons import Attribute, Polygons, Polylines

_FLOAT_TYPES = (np.dtype(np.float32), np.dtype(np.float64))


def freeze_arrays(scene: Scene) -> None:
    """Replaces each list or array in a scene by a read-only array. What was shared stays shared.

    A writable array is replaced by a read-only view, so its owner can still write to it. A value that cannot be
    converted is left for validation to report.
    """
    nodes = list(scene.nodes())
    freezer = Freezer()
    for item in {item: None for node in nodes for item in node.content}:
        freezer.freeze_item(item)
    freezer.freeze_motion(nodes, scene.clips)


class Freezer:
    """Makes the arrays of a scene read-only, one object at a time. Each shared array is converted once."""

    def __init__(self) -> None:
        self._converted: dict[tuple[int, Callable[[Any], Any]], tuple[object, Any]] = {}
        """Each original value and its conversion, by id. The original is kept so that its id is not reused."""

    def freeze_motion(self, nodes: list[Node], clips: list[Clip]) -> None:
        """Makes the arrays of the nodes' skins and of the clips read-only."""
        skin = cache(self._frozen_skin)
        for node in nodes:
            if node.skin:
                node.skin = skin(node.skin)
        for clip in clips:
            clip.channels = list(map(self._frozen_channel, clip.channels))

    def freeze_item(self, item: object) -> None:
        """Makes the arrays of one item of content read-only."""
        if isinstance(item, HeightField):
            if isinstance(item.grid, np.ndarray | list | tuple):
                item.grid = self._convert_once(item.grid, _read_only_floats)
            return
        if not isinstance(item, Mesh | Polygons | Polylines):
            return
        fields = vars(item)
        if item.colors is not None:
            fields["colors"] = self._convert_once(item.colors, _with_float_colors)
        for name in FLOAT_TABLES:
            if (table := fields.get(name)) is not None:
                fields[name] = self._convert_once(
                    table, self._frozen_attribute if isinstance(table, Attribute) else _read_only_floats
                )
        for name in INTEGER_TABLES:
            if (table := fields.get(name)) is not None:
                fields[name] = self._convert_once(table, _read_only)
        if item.morphs:
            item.morphs = self._convert_once(item.morphs, self._frozen_morphs)
        if fields.get("other_uv_sets"):
            fields["other_uv_sets"] = self._convert_once(fields["other_uv_sets"], self._frozen_tables)
        if fields.get("point_data"):
            fields["point_data"] = {
                name: self._convert_once(rows, _read_only) for name, rows in fields["point_data"].items()
            }

    def _frozen_skin(self, skin: Skin) -> Skin:
        return replace(skin, inverse_binds=self._convert_once(skin.inverse_binds, _read_only_floats))

    def _frozen_channel(self, channel: Channel) -> Channel:
        return replace(
            channel,
            times=self._convert_once(channel.times, _read_only_floats),
            values=self._convert_once(channel.values, _read_only_floats),
        )

    def _convert_once(self, value: object, convert: Callable[[Any], Any]) -> Any:
        if (
            type(value) is np.ndarray
            and not value.flags.writeable
            and (convert is _read_only or value.dtype in _FLOAT_TYPES)
        ):
            return value
        key = id(value), convert
        if key not in self._converted:
            self._converted[key] = value, convert(value)
        return self._converted[key][1]

    def _frozen_attribute(self, attribute: Attribute) -> Any:
        indices = None if attribute.indices is None else self._convert_once(attribute.indices, _read_only)
        frozen = Attribute(self._convert_once(attribute.values, _read_only_floats), indices, attribute.by_face)
        return _original_if_unchanged(attribute, frozen)

    def _frozen_tables(self, tables: tuple[Any, ...]) -> Any:
        return _original_if_unchanged(
            tables, tuple(None if rows is None else self._convert_once(rows, _read_only_floats) for rows in tables)
        )

    def _frozen_morphs(self, morphs: tuple[Morph, ...]) -> Any:
        return _original_if_unchanged(
            morphs, tuple(_original_if_unchanged(morph, Morph(*self._frozen_tables(morph))) for morph in morphs)
        )


def _with_float_colors(colors: Any) -> Any:
    if isinstance(colors, Attribute):
        return _original_if_unchanged(colors, colors._replace(values=float_colors(colors.values)))
    return float_colors(colors)


def _original_if_unchanged(original: Any, new: tuple[Any, ...]) -> Any:
    """Returns the `original` tuple if `new` has the very same items, and otherwise `new`.

    Exporters detect changes by object identity, so an unchanged tuple must not be replaced.
    """
    return original if isinstance(original, tuple) and all(a is b for a, b in zip(original, new, strict=True)) else new


def _read_only(value: Any) -> Any:
    if type(value) is np.ndarray and not value.flags.writeable:
        return value
    with suppress(ValueError):  # The rows of a ragged list differ in length.
        value = np.asarray(value).view()
        value.flags.writeable = False
    return value


def _read_only_floats(value: Any) -> Any:
    """Converts a value to a read-only array of float32 or float64. Masked elements become NaN."""
    if isinstance(value, np.ma.MaskedArray):
        value = np.ma.filled(value.astype(np.result_type(value.dtype, np.float32)), np.nan)
    array = _read_only(value)
    if not isinstance(array, np.ndarray) or array.dtype in _FLOAT_TYPES or array.dtype.kind not in "fiu":
        return array
    return _read_only(array.astype(np.float32 if array.dtype.kind == "f" and array.itemsize <= 4 else np.float64))
