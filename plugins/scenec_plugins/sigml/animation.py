"""Turns a track of hand poses and the non-manual curves into the rotations of the signer's bones."""

from collections.abc import Mapping

import numpy as np

from scenec.arrays import Floats
from scenec.scene import Motion
from scenec.spatial import rotation
from scenec.spatial.rotation import NO_ROTATION
from scenec_plugins.sigml import hands
from scenec_plugins.sigml.arms import solve_arms
from scenec_plugins.sigml.collisions import outside_body
from scenec_plugins.sigml.directions import MIRROR_ROTATION
from scenec_plugins.sigml.sites import HANDEDNESS
from scenec_plugins.sigml.skeleton import DIGIT_NAMES, PREFIXES, motion_of, standard_skeleton
from scenec_plugins.sigml.tables import WristLimits
from scenec_plugins.sigml.tracks import ON_HEAD, POSITION, ROTATION, SHAPE
from scenec_plugins.sigml.wrists import pivoted, wrist_corrections

_SPINE = ("SPI1", "SPI2", "SPI3")
_WRIST_ITERATIONS = 4
_WRIST_TOLERANCE = np.radians(4)
_MAX_GAZE = np.radians(35)
_HANDEDNESS_OF_ROTATIONS = np.stack([np.ones(4), MIRROR_ROTATION])[:, None]


def animate(track: Floats, curves: Mapping[str, Floats], times: Floats, limits: WristLimits) -> Motion:
    """Returns the motion of the standard signer. The curves are those of `nonmanuals.add_curves`."""
    skeleton = standard_skeleton()
    rotations = skeleton.rest.rotations.repeat(len(times), axis=1)

    def angles(*names: str) -> Floats:
        return np.radians(np.stack([curves.get(name, np.zeros(len(times))) for name in names], axis=-1))

    def pitch_yaw_roll(part: str) -> Floats:
        return angles(f"{part}.pitch", f"{part}.yaw", f"{part}.roll")

    # The neck takes half of the head's rotation. To push the head forward, the two rotate in opposite directions.
    push = angles("head.push") * (1, 0, 0)
    neck, head = (rotation.exp((pitch_yaw_roll("head") / 2 + sign * push) / 2) for sign in (1, -1))
    rotations[[skeleton.rows["NEC1"], skeleton.rows["HEAD"]]] = neck, head
    rotations[[skeleton.rows[name] for name in _SPINE]] = rotation.exp(pitch_yaw_roll("body") / len(_SPINE) / 2)

    shrugs = np.stack([angles("", f"{side}.hunch", f"{side}.raise") for side in ("right", "left")]) * (0, 1, -1)
    centres, arms = _pose_arms(track, neck, head, rotation.exp(shrugs / 2), limits)
    gaze = pitch_yaw_roll("eyes")
    for name, centre in zip(("eyes.dominant", "eyes.nondominant"), centres, strict=True):
        if name in curves:
            gaze += curves[name][:, None] * _gaze_angles(centre, rotation.multiply(neck, head))
    rotations[[skeleton.rows["LEYE"], skeleton.rows["REYE"]]] = rotation.from_turns(gaze)

    digits = np.moveaxis(hands.joint_rotations(track[SHAPE]).reshape(2, len(times), -1, 4), 2, 0)
    names = ["CLR", "UPA", "LRA", "WRI", *(f"{digit}{joint}" for digit in DIGIT_NAMES for joint in "123")]
    rows = [[skeleton.rows[prefix + name] for prefix in PREFIXES] for name in names]
    rotations[rows] = np.concatenate([arms, digits]) * _HANDEDNESS_OF_ROTATIONS
    # Keep each quaternion on the same side as the previous one, for players that interpolate their components.
    flips = np.where(np.vecdot(rotations[:, 1:], rotations[:, :-1]) < 0, -1, 1).cumprod(axis=1)
    rotations[:, 1:] *= flips[..., None]
    return motion_of(skeleton, times, rotations)


def _pose_arms(track: Floats, neck: Floats, head: Floats, shrugs: Floats, limits: WristLimits) -> tuple[Floats, Floats]:
    """Returns the palms' positions and the arm bones' rotations, with the wrists kept within their range of motion."""
    for _ in range(_WRIST_ITERATIONS):
        centres, turns = _following_head(outside_body(track), neck, head)
        wrists = (centres - rotation.rotate(turns, hands.CENTRE)) * HANDEDNESS[:, None]
        arms = solve_arms(wrists, turns * _HANDEDNESS_OF_ROTATIONS, shrugs)
        corrections = wrist_corrections(arms[3], limits)
        if np.abs(corrections).max() < _WRIST_TOLERANCE:
            break
        # This moves the wrists, and so the forearms, which changes the angles a little.
        track = pivoted(track, rotation.exp(corrections / 2) * _HANDEDNESS_OF_ROTATIONS)
    return centres, arms


def _following_head(track: Floats, neck: Floats, head: Floats) -> tuple[Floats, Floats]:
    """Returns the positions and rotations of the hands, after those at the face have moved with the head."""
    anchors = standard_skeleton().anchors
    on_neck = anchors["head"] + rotation.rotate(head, track[POSITION] - anchors["head"])
    carried = anchors["neck"] + rotation.rotate(neck, on_neck - anchors["neck"])
    weights = track[ON_HEAD].clip(0, 1)
    turns = rotation.slerp(NO_ROTATION, rotation.multiply(neck, head), weights)
    return track[POSITION] + weights[..., None] * (carried - track[POSITION]), rotation.multiply(turns, track[ROTATION])


def _gaze_angles(points: Floats, head: Floats) -> Floats:
    """Returns the pitch, yaw and roll that point the eyes at a point in each frame, as far as they can rotate."""
    x, y, z = rotation.rotate(rotation.invert(head), points - standard_skeleton().anchors["eyes"]).T
    return np.stack([-np.arctan2(y, np.hypot(x, z)), np.arctan2(x, z), 0 * x], axis=1).clip(-_MAX_GAZE, _MAX_GAZE)
