"""Guesses the position of a character's eyes and chin from the shape of its head."""

from typing import NamedTuple

import numpy as np

from scenec.arrays import Floats, Integers
from scenec.humanoid import SIDES, Body
from scenec.spatial import rotation
from scenec.spatial.links import components
from scenec_plugins.retarget.surface import Surface

# Distances in arm lengths
_MIDLINE_TOLERANCE = 0.02
_MIN_SKULL_HEIGHT = 0.2  # The skull extends at least this far above the head's joint.
_MIN_FILL = 0.5  # A head is at least this fraction as wide and as deep as the headgear around it.
_EYE_TO_NOSE_RATIO = 1.6  # The eyes are this many times as high above the chin as the nose is.
_EYE_HEIGHTS = (0.36, 0.56)  # The range of the eyes' height above the chin, as fractions of the head's height
_EYE_SPACING = 0.27  # An eye's distance from the midline, as a fraction of its height above the chin
_EYE_DEPTH = 0.12  # An eye's depth behind the face, as a fraction of its height above the chin


class FacePosition(NamedTuple):
    """The positions of the eyes and the chin, as in a `RigProfile`."""

    eyes: tuple[float, ...]
    chin: float


def _head_coordinates(body: Body, points: Floats) -> Floats:
    """Returns the coordinates of points relative to the head's joint, along the left, up and forward axes."""
    return rotation.rotate(rotation.invert(body.facing), points - body.rest_positions[body.neck[-1]])


def head_vertices(body: Body, surface: Surface) -> Integers:
    """Returns the indices of the head's vertices, excluding separate pieces such as braids, a hat or a helmet.

    Those could be mistaken for a chin or a nose.
    """
    if not body.neck:
        return np.empty(0, np.intp)
    head = body.neck[-1]
    is_head = np.isin(surface.owners, body.subtree(head))
    vertices, indices = np.unique(surface.triangles[is_head[surface.triangles].any(axis=1)], return_inverse=True)
    if not len(vertices):
        return vertices
    local = _head_coordinates(body, surface.points[vertices]) / body.arm_length
    pieces = _connected_pieces(local, indices.reshape(-1, 3))
    lows = np.full((pieces.max() + 1, 3), np.inf)
    highs = -lows
    np.minimum.at(lows, pieces, local)
    np.maximum.at(highs, pieces, local)
    is_central = (lows[:, 0] < _MIDLINE_TOLERANCE) & (highs[:, 0] > -_MIDLINE_TOLERANCE)
    could_be_the_face = is_central & (highs[:, 1] - lows[:, 1].clip(0) > _MIN_SKULL_HEIGHT) & (highs[:, 2] > 0)
    if not could_be_the_face.any():
        return vertices[is_head[vertices]]
    is_headgear = np.zeros(len(lows), bool)
    for piece in np.flatnonzero(could_be_the_face):
        is_filled = ((highs - lows) * _MIN_FILL < highs[piece] - lows[piece])[:, ::2].all(axis=1)
        is_around = (lows[:, 0] < lows[piece, 0]) & (highs[:, :2] > highs[piece, :2]).all(axis=1)
        is_headgear |= is_filled & is_around & (lows[:, 2] < lows[piece, 2])
    face = np.where(could_be_the_face & ~is_headgear, lows[:, 1], np.inf).argmin()
    is_a_hat = lows[:, 1] > (max(lows[face, 1], 0) + highs[face, 1]) / 2
    is_a_braid = ~is_central & (lows[:, 1] < lows[face, 1])
    return np.asarray(vertices[is_head[vertices] & ~(is_headgear | is_a_hat | is_a_braid)[pieces]])


def _connected_pieces(points: Floats, triangles: Integers) -> Integers:
    """Returns the connected component of each vertex. Coincident vertices, as along a UV seam, count as connected."""
    unique, unique_index = np.unique(points.round(5) + 0.0, axis=0, return_inverse=True)
    indices = unique_index[triangles]
    edges = indices[:, :2].ravel(), indices[:, 1:].ravel()
    return np.asarray(components(len(unique), *edges)[unique_index])


def guess_face(body: Body, points: Floats) -> FacePosition | None:
    """Locates the eyes and chin among the head's vertices, which may include hair. Returns None if there is no face."""
    if len(points) < 8:
        return None
    head = body.neck[-1]
    across, up, ahead = _head_coordinates(body, points).T
    is_in_front = (
        ahead >= max(ahead.max() / 2, np.quantile(ahead, 0.5)) if ahead.max() > 0 else ahead >= np.median(ahead)
    )
    chin = up[is_in_front].min()
    height = up[is_in_front].max() - chin
    eyes = [
        body.rest_positions[body.roles[f"{side} eye"]] - body.rest_positions[head]
        for side in SIDES
        if f"{side} eye" in body.roles
    ]
    if eyes:
        above_chin = np.mean(eyes, axis=0) @ body.world_direction((0, 1, 0)) - chin
    else:
        nose = up[np.where(up < chin + height / 2, ahead, -np.inf).argmax()]
        has_nose = nose - chin > 0.01 * height  # A flat face is as far forward at the chin as anywhere.
        fraction = _EYE_TO_NOSE_RATIO * (nose - chin) / height if has_nose else np.mean(_EYE_HEIGHTS)
        above_chin = np.clip(fraction, *_EYE_HEIGHTS) * height
    if not above_chin > 0:
        return None
    from_eye = np.hypot(np.abs(across) - _EYE_SPACING * above_chin, up - chin - above_chin)
    face = ahead[is_in_front & (from_eye <= from_eye[is_in_front].min() + 0.1 * above_chin)].max()
    # The values are rounded so that a profile is easy to read, and gives the same result when it is read back.
    eye_height, eye_depth, chin = (float(f"{x:.4g}") for x in (chin + above_chin, face - _EYE_DEPTH * above_chin, chin))
    return FacePosition((0.0, eye_height, eye_depth), chin)
