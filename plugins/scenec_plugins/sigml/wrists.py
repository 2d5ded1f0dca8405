"""Keeps the wrists within their range of motion."""

import numpy as np

from scenec.arrays import Floats
from scenec.spatial import rotation
from scenec_plugins.sigml.tables import WristLimits
from scenec_plugins.sigml.tracks import PIVOT, POSITION, ROTATION, smoothed


def wrist_corrections(wrists: Floats, limits: WristLimits) -> Floats:
    """Returns the rotation vectors that bring right wrists within the limits, in the frame of the hand.

    `wrists` are the (2, frames, 4) rotations of the hands relative to their forearms. Each is a twist of the forearm,
    followed by a bend of the wrist. The limit of the bend is an ellipse between `flexion` and `deviation`.
    """
    twists = (2 * np.arctan2(wrists[..., 2], wrists[..., 3]) + np.pi) % (2 * np.pi) - np.pi
    bends = 2 * rotation.log(rotation.multiply(rotation.from_axis_angle((0, 0, 1), -twists), wrists))
    strains = np.linalg.norm(bends[..., :2] / np.radians([limits.flexion, limits.deviation]), axis=-1, keepdims=True)
    allowed = rotation.multiply(
        rotation.from_axis_angle((0, 0, 1), twists.clip(*np.radians([-limits.pronation, limits.supination]))),
        rotation.exp(bends / strains.clip(1) / 2),
    )
    # The nearest limit changes sides at half a revolution, so an unsmoothed correction could jump.
    return smoothed(2 * rotation.log(rotation.multiply(rotation.invert(wrists), allowed)), 1)


def pivoted(track: Floats, turns: Floats) -> Floats:
    """Returns the poses with each hand rotated in its own axes about its contact point, which keeps the contact."""
    result = track.copy()
    result[ROTATION] = rotation.multiply(track[ROTATION], turns)
    result[POSITION] += rotation.rotate(track[ROTATION], track[PIVOT]) - rotation.rotate(result[ROTATION], track[PIVOT])
    return result
