"""The two bodies of a retargeting, and what was matched between them."""

from collections.abc import Mapping
from dataclasses import replace

from scenec.errors import UsageError
from scenec.scene import Motion, Poses, Scene
from scenec_plugins.retarget.body import Body, joint_named
from scenec_plugins.retarget.names import FINGERS, SIDES, role_named

SOURCE = "the source"

_PARTS = ("eye", "thigh", "shin", "foot", "toes", *FINGERS)


def standing_body(scene: Scene, whose: str, given: Mapping[str, int] | None = None) -> Body:
    """Where a skeleton at rest is no standing body, its first frame serves as its rest."""
    body = Body(Motion.of(scene), whose, given)
    if body.stands:
        return body
    motion = Motion.of(scene, next(iter(scene.clips), None))
    first = replace(motion, times=motion.times[:1], local=Poses(*(part[:, :1] for part in motion.local)))
    return Body(first, whose, given)


def target_roles(rest: Motion, bones: Mapping[str, str], whose: str) -> dict[str, int]:
    """Those that `bones` gives: a pair has the role that either of its names stands for."""
    rows = {name: joint_named(rest, own, whose=whose) for name, own in bones.items()}
    return {role: rows[name] for name, own in bones.items() if (role := role_named(name) or role_named(own))}


def source_body(scene: Scene, target: Motion, bones: Mapping[str, str]) -> tuple[Body, dict[int, int]]:
    """And its joint for each of the target's that `bones` simply pairs, with no role."""
    rest = Motion.of(scene)
    roles = dict[str, int]()
    pairs = dict[int, int]()
    for name, other in bones.items():
        try:
            row = joint_named(rest, name, whose=SOURCE)
        except UsageError:
            if not role_named(name):
                raise
            continue
        if role := role_named(name) or role_named(other):
            roles[role] = row
        else:
            pairs[joint_named(target, other, whose="the target")] = row
    return standing_body(scene, SOURCE, roles), pairs


def matches(source: Body, target: Body, target_name: str) -> str:
    """One line."""
    theirs, own = (
        set(filter(body.roles.__contains__, ["head", *(f"{side} {part}" for side in SIDES for part in _PARTS)]))
        for body in (source, target)
    )
    shared = theirs & own
    fingers = sum(role.partition(" ")[2] in FINGERS for role in shared)
    found = ["spine", "arms"]
    found += [word for word, role in (("head", "head"), ("eyes", "left eye"), ("legs", "left foot")) if role in shared]
    found += [f"{fingers} fingers"] if fingers else []
    lacks = [
        f"; {whose} has no {_listed(roles)}"
        for whose, roles in ((target_name, theirs - own), (SOURCE, own - theirs))
        if roles
    ]
    return f"matched {', '.join(found)}{''.join(lacks)}"


def _listed(roles: set[str]) -> str:
    """What both sides lack is named once."""
    parts = [role.partition(" ")[2] for role in roles]
    names = {part if parts.count(part) == 2 else role for role, part in zip(roles, parts, strict=True)}
    return ", ".join(sorted(f"{name} finger" if name.endswith(FINGERS[1:]) else name for name in names))
