"""Evaluates the transform elements of a COLLADA node."""

from collections.abc import Mapping
from xml.etree.ElementTree import Element

import numpy as np

from scenec.arrays import Floats
from scenec.spatial import affine, rotation
from scenec.spatial.vectors import normalize
from scenec_plugins.collada.document import Document

_SIZES = {"matrix": 16, "translate": 3, "rotate": 4, "scale": 3, "lookat": 9, "skew": 7}

Stack = Mapping[Element, Floats]
"""A node's transform elements in order, each with its numbers. Animated numbers have a row for each time."""


def stack_of(document: Document, node: Element) -> Stack:
    """Returns a node's transform elements, such as <translate> and <rotate>, with their values before animation."""
    return {part: document.vector(part, _SIZES[part.tag]) for part in node if part.tag in _SIZES}


def product(stack: Stack) -> Floats:
    """Returns the (..., 4, 4) product of a node's transform elements."""
    total = np.eye(4)
    for element, values in stack.items():
        total = total @ _matrices(element.tag, values)
    return total


def components(matrices: Floats) -> tuple[Floats, Floats, Floats]:
    """Splits (n, 4, 4) matrices into translations, rotations and scales, and ignores any shear.

    Every mirroring is assigned to the X axis, so that the components change smoothly during an animation.
    """
    signs = np.ones((len(matrices), 4))
    signs[np.linalg.det(matrices[:, :3, :3]) < 0, 0] = -1
    translation, orientation, scale, _ = affine.decompose(matrices * signs[:, None], np.inf)
    return translation, orientation, scale * signs[:, :3]


def _matrices(tag: str, values: Floats) -> Floats:
    matrices = np.tile(np.eye(4), (*values.shape[:-1], 1, 1))
    match tag:
        case "matrix":
            matrices[..., :3, :] = values.reshape(matrices.shape)[..., :3, :]
        case "translate":
            matrices[..., :3, 3] = values
        case "scale":
            matrices[..., :3, :3] *= values[..., None, :]
        case "rotate":
            quaternions = rotation.from_axis_angle(values[..., :3], np.radians(values[..., 3]))
            matrices[..., :3, :3] = rotation.to_matrix(quaternions)
        case "lookat":
            eye, target, up = np.split(values, 3, axis=-1)
            back = _unit(eye - target)
            right = _unit(np.cross(up, back))
            matrices[..., :3, :] = np.stack([right, np.cross(back, right), back, eye], axis=-1)
        case "skew":  # As in RenderMan, points shift along the second axis so that the first rotates by the angle.
            first, along = _unit(values[..., 1:4]), _unit(values[..., 4:])
            sine = np.vecdot(first, along).clip(-1, 1)
            across, angle = _unit(first - sine[..., None] * along), np.arcsin(sine)
            shift = np.tan(angle + np.radians(values[..., 0])) - np.tan(angle)
            matrices[..., :3, :3] += shift[..., None, None] * along[..., :, None] * across[..., None, :]
    return matrices


def _unit(vectors: Floats) -> Floats:
    return np.asarray(normalize(vectors.reshape(-1, 3)), float).reshape(vectors.shape)
