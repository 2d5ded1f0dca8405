"""Prepares a target character: completes its rig profile with guesses, and measures its skin."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from scenec.errors import approximately
from scenec.humanoid import Body, standing_body
from scenec.scene import Motion, Scene
from scenec_plugins.retarget.capsule_proxy import TYPICAL_HEAD_HEIGHT
from scenec_plugins.retarget.detached_ends import attach_detached_ends
from scenec_plugins.retarget.head import guess_face, head_vertices
from scenec_plugins.retarget.pairing import target_roles
from scenec_plugins.retarget.rig_profile import ROLES, RigProfile
from scenec_plugins.retarget.skin import MeasuredSkin, measure_skin
from scenec_plugins.retarget.surface import merge_meshes, mesh_names

_NON_COLLIDING = re.compile("hair|glasses|fur\\b|beard", re.IGNORECASE)
_MAX_FACE_DISTANCE = 4  # A face further than this many arm lengths from the head's joint is in the wrong unit.


class Character(NamedTuple):
    """The character that a motion is retargeted to: its skeleton, its measured skin and its rig profile."""

    body: Body
    """The skeleton, with the finger pads and the eye position that are known."""
    skin: MeasuredSkin | None
    profile: RigProfile

    def head_scale(self, metres: float) -> float:
        """Returns the size of the head relative to a typical head. `metres` is the length of the body's unit."""
        eyes, chin = self.profile.eyes, self.profile.chin
        return 1.0 if eyes is None or chin is None else (eyes[1] - chin) * metres / (TYPICAL_HEAD_HEIGHT / 2)


def prepare_character(scene: Scene, rest: Motion, given: RigProfile, bones: Mapping[str, str], label: str) -> Character:
    """Returns the character in a scene whose rest pose is `rest`. It may reattach the scene's hands and feet.

    The option `bones` overrides the profile `given`, which overrides the guesses.
    """

    def roles() -> dict[str, int]:
        from_profile = {role: rest.names.index(name) for role, name in given.bones.items()}
        return from_profile | target_roles(rest, bones, label)

    if attach_detached_ends(scene, rest, roles()):  # This changes the order of the joints.
        rest = Motion.of(scene)
    body = standing_body(scene, label, roles(), rest=rest)
    ignore = list(filter(_NON_COLLIDING.search, mesh_names(scene))) if given.ignore is None else given.ignore
    profile = replace(given, bones=_bone_names(body), ignore=ignore)
    skin = face = None
    if surface := merge_meshes(scene, body, ignore):
        head = head_vertices(body, surface)
        skin = measure_skin(surface, body, head)
        face = guess_face(body, surface.points[head]) if skin else None
    if face:
        profile = replace(profile, eyes=given.eyes or face.eyes, chin=face.chin if given.chin is None else given.chin)
    _check_face(profile, body, label)
    eyes = None if profile.eyes is None else np.array(profile.eyes)
    eye_offset = None if eyes is None else body.to_joint_frame(body.neck[-1], body.world_direction(tuple(eyes)))
    return Character(body.with_measurements(skin.finger_pads if skin else {}, eye_offset), skin, profile)


def _bone_names(body: Body) -> dict[str, str]:
    """Returns the name of the bone for each role, except where that name would not identify the bone."""
    names = body.rest.names
    rows = list(body.roles.values())
    return {
        role: names[row]
        for role in ROLES
        if (row := body.roles.get(role)) is not None and names.count(names[row]) == rows.count(row) == 1
    }


def _check_face(profile: RigProfile, body: Body, label: str) -> None:
    """Raises InputError if the eyes or the chin that a user gave cannot be right."""
    for key, position in (("eyes", profile.eyes), ("chin", profile.chin)):
        if position is None or key not in profile.lines:
            continue
        if not body.neck:
            raise profile.error(key, f"`{key}` needs a head, but {label} has none; name it in `bones`")
        if np.abs(position).max() > _MAX_FACE_DISTANCE * body.arm_length:
            arm = approximately(body.arm_length, 3)
            raise profile.error(key, f"`{key}` is too far from the head's joint; use a unit in which the arm is {arm}")
        if profile.eyes and profile.chin is not None and profile.eyes[1] <= profile.chin:
            raise profile.error(
                key, f"the eyes (at height {profile.eyes[1]:g}) must be above the chin (at {profile.chin:g})"
            )
