"""Poses the shoulders and arms for given hands, in all frames at once.

Both arms are solved as right arms, in the frame of the chest. The caller mirrors the left arm's input and output.
"""

import numpy as np
from numpy.typing import ArrayLike

from scenec.arrays import Floats
from scenec.humanoid import solve_two_bone_ik, unit_vectors
from scenec.scene import Motion, Poses
from scenec.spatial import rotation
from scenec.spatial.rotation import NO_ROTATION
from scenec_plugins.sigml.directions import MIRROR
from scenec_plugins.sigml.skeleton import CLAVICLE, COLLAR, FOREARM, UPPER_ARM
from scenec_plugins.sigml.tracks import POSITION, eased, smoothed

_SHOULDER = COLLAR + CLAVICLE
_MAX_REACH = 0.99 * (UPPER_ARM + FOREARM)

_MIN_REACH = 0.3 * (UPPER_ARM + FOREARM)  # The elbow is then flexed by 145 degrees.
_EASY_REACH = 0.9 * (UPPER_ARM + FOREARM)  # Beyond this distance, the shoulder moves toward the wrist.
_MAX_SHOULDER_SHIFT = 0.07
_HANGING_ELBOW = np.array([-0.35, -1, 0])
_SWIVELS = np.radians(np.linspace(-15, 90, 15))  # Positive angles lift the elbow outward.
_SWIVEL_COST = 0.9
_TWIST_RANGE = np.radians([-110, 90])
_EASY_BEND = np.radians(75)
_EXCESS_COST = 3  # This applies to a twist beyond `_TWIST_RANGE` and a bend beyond `_EASY_BEND`.
_TORSO_RADII = np.array([0.2, 0.16])  # The sideways and forward distances from the spine that an elbow keeps
_TORSO_COST = 20
_SOFTNESS = 0.08


def _choose_elbows(shoulders: Floats, wrists: Floats, hand_rotations: Floats) -> Floats:
    """Returns the unit vector from the line of each arm toward its elbow, as (..., 3).

    The elbow stays low and outside the torso, but is lifted as far as that eases the bend and twist of the wrist.
    """
    along = unit_vectors(wrists - shoulders)
    # The elbow points backward if the hand is low, and forward if it is raised.
    hanging = _HANGING_ELBOW + along[..., 1:2] * (0, 0, 1)
    down = unit_vectors(hanging - along * np.vecdot(along, hanging)[..., None])
    poles = np.cos(_SWIVELS)[:, None] * down[..., None, :]
    poles += np.sin(_SWIVELS)[:, None] * np.cross(down, along)[..., None, :]
    elbows = _elbow_positions(shoulders[..., None, :], wrists[..., None, :], poles)
    forearms = unit_vectors(wrists[..., None, :] - elbows)
    axes = rotation.to_matrix(hand_rotations)[..., None, :, :]
    bends = np.arccos(np.vecdot(forearms, axes[..., 2]).clip(-1, 1))
    hinges = np.cross(poles, along[..., None, :])
    twists = np.arctan2(np.vecdot(axes[..., 0], hinges), np.vecdot(axes[..., 0], np.cross(hinges, forearms)))
    strains = twists - twists.clip(*_TWIST_RANGE)
    intrusions = (1 - np.linalg.norm(elbows[..., ::2] / _TORSO_RADII, axis=-1)).clip(0)
    excess = (bends - _EASY_BEND).clip(0) ** 2 + strains**2
    costs = _SWIVEL_COST * _SWIVELS**2 + bends**2 / 2 + _EXCESS_COST * excess + _TORSO_COST * intrusions**2
    weights = np.exp((costs.min(axis=-1, keepdims=True) - costs) / _SOFTNESS)
    return unit_vectors(np.vecmat(weights, poles))


def _elbow_positions(shoulders: Floats, wrists: Floats, poles: Floats) -> Floats:
    """Returns the positions of the elbows that lie in the directions `poles` from the lines of their arms."""
    distances = np.linalg.norm(wrists - shoulders, axis=-1, keepdims=True).clip(_MIN_REACH, _MAX_REACH)
    along = (distances**2 + UPPER_ARM**2 - FOREARM**2) / (2 * distances)
    sideways = np.sqrt((UPPER_ARM**2 - along**2).clip(0))
    return np.asarray(shoulders + unit_vectors(wrists - shoulders) * along + poles * sideways)


def _place_shoulders(wrists: Floats, shrugs: ArrayLike) -> tuple[Floats, Floats]:
    """Returns the rotations of the clavicles and the positions of the shoulders, which move toward a distant wrist."""
    clavicles = rotation.rotate(shrugs, CLAVICLE)
    away = wrists - COLLAR - clavicles
    excess = (np.linalg.norm(away, axis=-1, keepdims=True) - _EASY_REACH).clip(0)
    shifts = unit_vectors(away) * _MAX_SHOULDER_SHIFT * np.tanh(excess / _MAX_SHOULDER_SHIFT)
    shifts[..., 1] = shifts[..., 1].clip(0)
    collars = rotation.between(CLAVICLE, clavicles + shifts)
    return collars, COLLAR + rotation.rotate(collars, CLAVICLE)


def arm_joints(wrist: Floats, hand_rotation: Floats) -> tuple[Floats, Floats]:
    """Returns the (3, 3) positions of the shoulder, elbow and wrist for one pose, and the elbow's direction."""
    _, shoulder = _place_shoulders(wrist, NO_ROTATION)
    pole = _choose_elbows(shoulder, wrist, hand_rotation)
    return np.array([shoulder, _elbow_positions(shoulder, wrist, pole), wrist]), pole


def overreach(wrist: Floats) -> Floats:
    """Returns the vector by which a wrist is beyond the reach of its arm."""
    away = wrist - _SHOULDER
    return np.asarray(unit_vectors(away) * max(np.linalg.norm(away) - _MAX_REACH, 0))


def swinging(transition: Floats) -> Floats:
    """Returns a transition in which each hand goes around its shoulder, instead of straight past it."""
    shoulders = np.stack([_SHOULDER, _SHOULDER * MIRROR])[:, None]
    first, last = transition[:, :1][POSITION] - shoulders, transition[:, -1:][POSITION] - shoulders
    fractions = eased(np.linspace(0, 1, transition.shape[1]))
    turns = rotation.slerp(NO_ROTATION, rotation.between(first, last), fractions)
    distances = np.linalg.norm(first, axis=-1) * (1 - fractions) + np.linalg.norm(last, axis=-1) * fractions
    result = transition.copy()
    result[POSITION] = shoulders + rotation.rotate(turns, unit_vectors(first)) * distances[..., None]
    return result


def solve_arms(wrists: Floats, hand_rotations: Floats, shrugs: Floats) -> Floats:
    """Returns the local rotations of the clavicle, upper arm, forearm and hand, as (4, 2, frames, 4).

    Args:
        wrists: The (2, frames, 3) goals. The arm points toward a goal that it cannot reach.
        hand_rotations: The (2, frames, 4) rotations of the hands.
        shrugs: The (2, frames, 4) rotations of the clavicles that the sign asks for.
    """
    collars, shoulders = _place_shoulders(wrists, shrugs)
    along = unit_vectors(wrists - shoulders)
    wrists = shoulders + along * np.linalg.norm(wrists - shoulders, axis=-1, keepdims=True).clip(_MIN_REACH, _MAX_REACH)
    goals = wrists.reshape(-1, 3)

    # The solver bends a straight arm about its local Y axis, so the arm's roll decides where the elbow goes.
    hinges = unit_vectors(np.cross(smoothed(_choose_elbows(shoulders, wrists, hand_rotations), 2), along))
    straight = rotation.from_matrix(np.stack([np.cross(hinges, along), hinges, along], axis=-1))
    hands = rotation.multiply(rotation.invert(straight), hand_rotations)
    rotations = np.stack([straight, np.broadcast_to(NO_ROTATION, hands.shape), hands]).reshape(3, -1, 4)
    positions = np.zeros((3, len(goals), 3))
    positions[0] = shoulders.reshape(-1, 3)
    positions[1:, :, 2] = [[UPPER_ARM], [FOREARM]]
    arm = Motion([], [-1, 0, 1], [True] * 3, np.zeros(len(goals)), Poses(positions, rotations), np.ones(3))
    bent = np.empty_like(rotations)
    solve_two_bone_ik(arm, (0, 1, 2), np.array([0, 1.0, 0]), goals, "two-link", bent)
    upper, lower, hand = bent.reshape(3, *hands.shape)
    return np.stack([collars, rotation.multiply(rotation.invert(collars), upper), lower, hand])
