"""The standard signer: a skeleton of average adult proportions, with the bone names of CAS, that rests in a T-pose."""

from functools import cache
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from scenec.arrays import Floats
from scenec.humanoid import Body, Landmarks
from scenec.scene import Motion, Poses
from scenec.scene.operations import make_bone_nodes
from scenec.spatial import rotation
from scenec.spatial.rotation import NO_ROTATION
from scenec_plugins.sigml import hands
from scenec_plugins.sigml.directions import MIRROR, MIRROR_ROTATION

RIGHT, LEFT = 0, 1
"""The index of each hand in arrays. The right hand is dominant."""
PREFIXES = "RL"
DIGIT_NAMES = ("TH", "IF", "MF", "RF", "PF")
UPPER_ARM, FOREARM = 0.305, 0.27
COLLAR = np.array([-0.02, 0, 0])
"""The inner end of the right clavicle, from the midpoint of the shoulders."""
CLAVICLE = np.array([-0.17, 0, 0])

_SHOULDERS_FROM_CHEST = np.array([0, 0.17, 0])
_RELAXED_THUMB = (0.075, -0.035, 0.1)


class Skeleton(NamedTuple):
    """The signer's bones in depth-first order, and its landmarks."""

    rows: dict[str, int]
    """The index of each bone, by name."""
    parents: list[int]
    rest: Poses
    """The local poses at rest, as one frame."""
    anchors: dict[str, Floats]
    """The positions of the `eyes`, `shoulders`, `neck` and `head`, from the midpoint of the shoulders."""


def motion_of(skeleton: Skeleton, times: Floats, rotations: Floats) -> Motion:
    """Returns a motion with the given (bones, frames, 4) local rotations, on new nodes that are in the rest pose."""
    nodes = make_bone_nodes(list(skeleton.rows), skeleton.parents, skeleton.rest)
    local = Poses(skeleton.rest.positions.repeat(len(times), axis=1), rotations)
    return Motion(nodes, skeleton.parents, [True] * len(nodes), times, local, np.ones(len(nodes)))


class _Builder:
    """Builds the signer's skeleton. Left bones are specified with the right side's values, which it mirrors."""

    def __init__(self) -> None:
        self.rows: dict[str, int] = {}
        self.parents: list[int] = []
        self.offsets: list[Floats] = []
        self.rotations: list[Floats] = []
        self.is_left = False
        self._ends = count(1)

    def add(self, name: str, parent: str, offset: ArrayLike, turn: ArrayLike = NO_ROTATION) -> None:
        """Adds a bone. An empty name makes an end bone, which marks the tip of its parent."""
        self.rows[name or f"EN{next(self._ends):02}"] = len(self.parents)
        self.parents.append(self.rows.get(parent, -1))
        self.offsets.append(np.asarray(offset, float) * (MIRROR if self.is_left else 1))
        self.rotations.append(np.asarray(turn, float) * (MIRROR_ROTATION if self.is_left else 1))

    def add_eye(self, side: str) -> None:
        self.add(f"{side}EYE", "HEAD", (-0.032, 0.085, 0.085))
        self.add("", f"{side}EYE", (0, 0, 0.014))

    def add_arm(self, side: str) -> None:
        self.add(f"{side}CLR", "SPI3", _SHOULDERS_FROM_CHEST + COLLAR)
        self.add(f"{side}UPA", f"{side}CLR", CLAVICLE, rotation.from_turns((0, -np.pi / 2, 0)))
        self.add(f"{side}LRA", f"{side}UPA", (0, 0, UPPER_ARM))
        self.add(f"{side}WRI", f"{side}LRA", (0, 0, FOREARM))
        turns = hands.joint_rotations(np.concatenate([np.zeros(16), _RELAXED_THUMB]))
        for digit, name in enumerate(DIGIT_NAMES):
            parent, offset = f"{side}WRI", hands.BASES[digit]
            for joint, length in enumerate(hands.BONE_LENGTHS[digit]):
                self.add(bone := f"{side}{name}{joint + 1}", parent, offset, turns[digit, joint])
                parent, offset = bone, np.array([0, 0, length])
            self.add("", parent, offset)

    def add_leg(self, side: str) -> None:
        self.add(f"{side}THG", "ROOT", (-0.09, -0.05, 0))
        self.add(f"{side}CLF", f"{side}THG", (0, -0.43, 0))
        self.add(f"{side}FOT", f"{side}CLF", (0, -0.42, 0))
        self.add("", f"{side}FOT", (0, -0.06, 0.14))


@cache
def standard_skeleton() -> Skeleton:
    """Returns the standard signer, which stands at the origin and faces +Z."""
    builder = _Builder()
    parent = ""
    for name, height in {"ROOT": 0.96, "SPI1": 0.08, "SPI2": 0.12, "SPI3": 0.13, "NEC1": 0.23}.items():
        builder.add(name, parent, (0, height, 0))
        parent = name
    builder.add("HEAD", parent, (0, 0.11, 0.025))
    for add_part in (builder.add_eye, builder.add_arm, builder.add_leg):
        for side in "LR":
            builder.is_left = side == "L"
            add_part(side)
    rest = Poses(np.array(builder.offsets)[:, None], np.array(builder.rotations)[:, None])
    skeleton = Skeleton(builder.rows, builder.parents, rest, {})
    standing = motion_of(skeleton, np.zeros(1), rest.rotations)
    marks = Landmarks.of(Body(standing, "the signer"), standing.world, 1)
    neck, head = standing.world.positions[[builder.rows["NEC1"], builder.rows["HEAD"]]]
    anchors = {"eyes": marks.eyes, "shoulders": marks.shoulders, "neck": neck, "head": head}
    return skeleton._replace(anchors={name: (point - marks.shoulders)[0] for name, point in anchors.items()})
