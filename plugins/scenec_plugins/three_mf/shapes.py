"""Converts the mesh of a 3MF object to shapes."""

from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np

from scenec.arrays import Floats, Integers
from scenec.errors import InputError
from scenec.scene import DEFAULT_MATERIAL, WHITE, Attribute, Content, Material, Polygons
from scenec.scene.geometry import corners_of, without_unused_points
from scenec.text import LARGEST_NUMBER
from scenec_plugins.three_mf.appearance import Palettes
from scenec_plugins.three_mf.model import UNSET, Model, Object
from scenec_plugins.three_mf.slicers import painted_filaments

_NO_COLOR = (*DEFAULT_MATERIAL.color, 1.0)


class ObjectMesh:
    """The validated mesh of an object, from which the shapes of its parts are made."""

    def __init__(self, source: Object, model: Model, palettes: Palettes, scale: float) -> None:
        self._source = source
        self._model = model
        self._palettes = palettes
        points = np.array(source.coordinates).reshape(-1, 3)
        self._triangles = np.array(source.indices).reshape(-1, 3)
        if not (np.abs(points) < LARGEST_NUMBER).all():
            raise self._error("a vertex that is not finite, or is too large")
        self._points = points * scale
        self._check(self._triangles, len(points), "vertex")
        group, index = source.default_property
        self._properties = np.tile((group, index, index, index), (len(self._triangles), 1))
        given = np.array(source.properties).reshape(-1, 5)
        self._properties[given[:, 0]] = given[:, 1:]

    def __len__(self) -> int:
        return len(self._triangles)

    def shapes(
        self, part: range, filament: int, filaments: dict[int, tuple[float, ...]], left_out: Counter[str]
    ) -> list[Content]:
        """Converts a range of triangles to shapes: one for each texture, and one for all untextured triangles.

        Colours do not split a mesh, so that a solid stays closed. The default colour is that of the filament.
        """
        if not 0 <= part.start <= part.stop <= len(self):
            raise self._error("fewer triangles than the slicer's settings for it refer to")
        triangles = self._triangles[part.start : part.stop]
        groups, indices = np.hsplit(self._properties[part.start : part.stop], [1])
        numbers, rows = np.unique(self._filaments(part, left_out), return_inverse=True)
        colors = [filaments.get(number) or filaments.get(filament, _NO_COLOR) for number in numbers.tolist()]
        names = [""] * len(colors)
        tables = [np.reshape(colors, (-1, 4))]
        color_rows = rows[:, None].repeat(3, axis=1)
        is_plain = np.ones(len(triangles), bool)
        shapes = []
        for group in np.unique(groups[groups != UNSET]).tolist():
            if not (palette := self._palettes.of(group)):
                continue
            is_member = groups[:, 0] == group
            self._check(indices[is_member], len(palette.values), f"property of group {group}")
            if palette.texture:
                is_plain &= ~is_member
                shape = Polygons(self._points, corners_of(triangles[is_member]))
                shape.texture_coordinates = Attribute(palette.values, corners_of(indices[is_member]))
                shape.material = Material(WHITE, color_map=palette.texture)
                shapes.append(shape)
            else:
                color_rows[is_member] = indices[is_member] + len(names)
                tables.append(palette.values)
                names += palette.names or [""] * len(palette.values)
        if is_plain.any():
            shape = Polygons(self._points, corners_of(triangles[is_plain]))
            shapes.append(_colored(shape, np.concatenate(tables), names, color_rows[is_plain]))
        return [without_unused_points(shape) for shape in shapes]

    def _filaments(self, part: range, left_out: Counter[str]) -> Integers:
        """Returns the filament that is painted on most of each triangle in a range, or 0 where there is none."""
        result = np.zeros(len(part), int)
        decode = cache(painted_filaments)
        for triangle in filter(part.__contains__, self._source.paint):
            try:
                result[triangle - part.start], *others = decode(self._source.paint[triangle])
            except ValueError:
                left_out["unreadable paint on a triangle"] += 1
            else:
                left_out["painted detail within a triangle"] += bool(others)
        return result

    def _check(self, indices: Integers, count: int, what: str) -> None:
        if len(wrong := indices[(indices < 0) | (indices >= count)]):
            raise self._error(f"a triangle that refers to index {wrong[0]}, but there is no such {what}")

    def _error(self, problem: str) -> InputError:
        return InputError(f"this object has {problem}", self._model.path, self._source.line)


def _colored(shape: Polygons, colors: Floats, names: list[str], rows: Integers) -> Polygons:
    """Returns a shape coloured by `colors[rows]`, where `rows` has an index for each corner of each triangle.

    A single colour goes into the material, and differing colours become vertex colours.
    """
    used = np.flatnonzero(np.bincount(rows.ravel()))
    is_opaque = colors[used, 3].min() == 1
    material = Material(WHITE, blending="opaque" if is_opaque else "blend")
    if (colors[used] == colors[used[0]]).all():
        *color, opacity = colors[used[0]].tolist()
        return replace(shape, material=replace(material, color=tuple(color), opacity=opacity, name=names[used[0]]))
    values = colors[:, :3].copy() if is_opaque else colors
    return replace(shape, colors=Attribute(values, corners_of(rows)), material=material)
