"""Humanoid skeletons: bone roles, the rest pose and T-pose, landmarks, inverse kinematics and face morphs.

A joint is identified by its index (its `row`) in a `Motion`. A role is a name such as "head" or "left hand".
"""

from scenec.humanoid.body import Body, find_joint, standing_body
from scenec.humanoid.extent import mark_skeleton, split_by_skeleton
from scenec.humanoid.faces import FaceTable, face_with_gaze, map_face_weights
from scenec.humanoid.feet import find_feet
from scenec.humanoid.ik import Limb, Reach, bend_axis, plane_normals, solve_two_bone_ik
from scenec.humanoid.landmarks import FINGER_COUNT, Landmarks
from scenec.humanoid.matching import find_detached_ends
from scenec.humanoid.names import FINGERS, SIDES, role_of_name
from scenec.humanoid.transfer import RotationTransfer
from scenec.humanoid.vectors import unit_vectors
from scenec.humanoid.vrm import t_pose, vrm_bones

__all__ = [
    "FINGERS",
    "FINGER_COUNT",
    "SIDES",
    "Body",
    "FaceTable",
    "Landmarks",
    "Limb",
    "Reach",
    "RotationTransfer",
    "bend_axis",
    "face_with_gaze",
    "find_detached_ends",
    "find_feet",
    "find_joint",
    "map_face_weights",
    "mark_skeleton",
    "plane_normals",
    "role_of_name",
    "solve_two_bone_ik",
    "split_by_skeleton",
    "standing_body",
    "t_pose",
    "unit_vectors",
    "vrm_bones",
]
