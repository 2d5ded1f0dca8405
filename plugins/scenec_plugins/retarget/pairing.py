"""Pairs the bones of the source and the target, and describes the result."""

from collections.abc import Mapping

from scenec.errors import UsageError
from scenec.humanoid import FINGERS, SIDES, Body, find_joint, role_of_name, standing_body
from scenec.scene import Motion, Scene

SOURCE_LABEL = "the source"

_REPORTED_PARTS = ("eye", "thigh", "shin", "foot", "toes", *FINGERS)


def target_roles(rest: Motion, bones: Mapping[str, str], label: str) -> dict[str, int]:
    """Returns the target's joint indices by role, according to the `bones` option.

    A pair of names has a role if either name is a standard one.
    """
    rows = {name: find_joint(rest, target_name, label=label) for name, target_name in bones.items()}
    return {
        role: rows[name]
        for name, target_name in bones.items()
        if (role := role_of_name(name) or role_of_name(target_name))
    }


def source_body(scene: Scene, target: Motion, bones: Mapping[str, str]) -> tuple[Body, dict[int, int]]:
    """Returns the source's humanoid skeleton, and a target-to-source joint map for non-standard names in `bones`."""
    rest = Motion.of(scene)
    roles = dict[str, int]()
    pairs = dict[int, int]()
    for name, target_name in bones.items():
        try:
            row = find_joint(rest, name, label=SOURCE_LABEL)
        except UsageError:
            if not role_of_name(name):
                raise
            continue
        if role := role_of_name(name) or role_of_name(target_name):
            roles[role] = row
        else:
            pairs[find_joint(target, target_name, label="the target")] = row
    return standing_body(scene, SOURCE_LABEL, roles, rest=rest), pairs


def describe_matches(source: Body, target: Body, target_name: str) -> str:
    """Returns a line that lists the body parts that were matched, and those that either skeleton lacks."""
    source_roles, target_roles = (
        set(
            filter(body.roles.__contains__, ["head", *(f"{side} {part}" for side in SIDES for part in _REPORTED_PARTS)])
        )
        for body in (source, target)
    )
    shared = source_roles & target_roles
    fingers = sum(role.partition(" ")[2] in FINGERS for role in shared)
    found = ["spine", "arms"]
    found += [word for word, role in (("head", "head"), ("eyes", "left eye"), ("legs", "left foot")) if role in shared]
    found += [f"{fingers} fingers"] if fingers else []
    missing = [
        f"; {label} has no {_format_roles(roles)}"
        for label, roles in ((target_name, source_roles - target_roles), (SOURCE_LABEL, target_roles - source_roles))
        if roles
    ]
    return f"matched {', '.join(found)}{''.join(missing)}"


def _format_roles(roles: set[str]) -> str:
    """Formats roles as a list. A part that is missing on both sides is named once."""
    parts = [role.partition(" ")[2] for role in roles]
    names = {part if parts.count(part) == 2 else role for role, part in zip(roles, parts, strict=True)}
    return ", ".join(sorted(f"{name} finger" if name.endswith(FINGERS[1:]) else name for name in names))
