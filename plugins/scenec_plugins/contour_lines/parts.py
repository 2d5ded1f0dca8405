"""Represents the geometry of a vector file, and separates a drawing's ground from its 2D linework and symbols."""

import re
from collections import Counter, defaultdict
from typing import Any, NamedTuple

import numpy as np

from scenec.arrays import Floats

_LEVEL_IN_A_NAME = re.compile(r"[-\d_.]+")
_MIN_SYMBOL_COPIES = 3
_MAX_SYMBOL_SIZE = 0.1  # as a fraction of the drawing's size
_SYMBOL_FLATNESS = 1e-6  # in the drawing's unit


class Part(NamedTuple):
    """One line, point or polygon of a feature."""

    feature: int
    kind: str
    points: Floats
    properties: dict[str, Any]
    feature_count: int = 1
    """The number of the file's features that it stands for, which is greater for a symbol."""


def without_flat_layers(parts: list[Part]) -> list[Part]:
    """Removes the DXF layers that are entirely at Z = 0, which contain a drawing's frame, roads and land parcels.

    Such a layer is kept as a shoreline if 0 is the next level and the layer is named like the other contour layers.
    """
    levels = _levels(parts)
    has_a_shore = len(levels) > 1 and np.abs(levels).min() <= 1.5 * np.median(np.diff(levels))
    raised = {part.properties["Layer"] for part in parts if part.points[:, 2].any()}
    kinds = {_LEVEL_IN_A_NAME.sub("", name) for name in raised}

    def is_contour_layer(name: str) -> bool:
        return name in raised or (has_a_shore and _LEVEL_IN_A_NAME.sub("", name) in kinds)

    return [part for part in parts if is_contour_layer(part.properties["Layer"])] or parts


def without_2d_lines(parts: list[Part]) -> list[Part]:
    """Removes the lines and polygons at Z = 0, where CAD puts 2D linework, if the other lines are far from Z = 0."""
    levels = _levels(parts)
    if len(levels) < 3 or np.abs(levels).min() <= 2 * np.diff(levels).max():
        return parts
    return [part for part in parts if part.kind == "Point" or part.points[:, 2].any()]


def _levels(parts: list[Part]) -> Floats:
    """Returns the distinct heights, other than 0, at which lines start."""
    return np.unique([part.points[0, 2] for part in parts if part.kind == "LineString" and part.points[0, 2]])


def symbols_as_points(parts: list[Part]) -> list[Part]:
    """Replaces each copy of a small, flat and repeated CAD block, such as a tree symbol, with its insertion point.

    The lines of such a symbol are level, but they are not contours.
    """
    copies: dict[tuple[Any, Any], list[Part]] = defaultdict(list)
    for part in parts:
        copies[part.properties.get("Block"), part.properties.get("Insertion")].append(part)
    counts = Counter(block for block, _ in copies if block)
    if not counts:
        return parts
    size = np.ptp(np.concatenate([part.points[:, :2] for part in parts]), axis=0).max()
    limit = (_MAX_SYMBOL_SIZE * size, _MAX_SYMBOL_SIZE * size, _SYMBOL_FLATNESS)
    result = []
    for (block, insertion), own in copies.items():
        is_symbol = (
            counts[block] >= _MIN_SYMBOL_COPIES
            and all(part.kind != "Point" or np.allclose(part.points, insertion, rtol=0) for part in own)
            and all((np.abs(part.points - insertion) <= limit).all() for part in own)
        )
        features = {part.feature for part in own}
        result += (
            [Part(own[0].feature, "Point", np.array([insertion]), own[0].properties, len(features))]
            if is_symbol
            else own
        )
    return result
