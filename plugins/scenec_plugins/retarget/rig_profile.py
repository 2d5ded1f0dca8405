"""Reads and writes rig profiles, which record what retargeting cannot know for certain about a character."""

import json
import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from scenec import limits
from scenec.errors import InputError, ScenecError, UsageError, quoted, suggestion
from scenec.humanoid import FINGERS, SIDES, find_joint
from scenec.scene import Motion
from scenec.text import read_text, to_valid_unicode

_VERSION = "1"
_KEYS = ("version", "bones", "eyes", "chin", "ignore")
_SIDED_PARTS = ("eye", "upper arm", "forearm", "hand", *FINGERS, "thigh", "shin", "foot", "toes")
ROLES = ("hips", "head", *(f"{side} {part}" for side in SIDES for part in _SIDED_PARTS))


@dataclass(frozen=True)
class RigProfile:
    """A character's anatomy. Whatever is missing or None is still to be guessed.

    Positions are relative to the head's joint in the rest pose, and are in the scene's unit.
    """

    bones: Mapping[str, str] = field(default_factory=dict)
    """The name of the bone for each role."""
    eyes: tuple[float, ...] | None = None
    """The point between the eyes, along the body's left, up and forward axes."""
    chin: float | None = None
    """The height of the bottom of the chin."""
    ignore: Collection[str] | None = None
    """The names of the nodes, meshes and materials that the hands may enter."""
    path: Path | None = None
    lines: Mapping[str, int] = field(default_factory=dict)
    """The line of each key in the file at `path`."""

    def error(self, key: str, message: str) -> InputError:
        """Returns an error that cites the line of a key in the profile's file."""
        return InputError(message, self.path, self.lines.get(key))


def read_profile(path: Path, rest: Motion, mesh_names: Collection[str], label: str) -> RigProfile:
    """Reads a YAML or JSON profile, and checks its names against the character that messages call `label`."""
    try:
        return _parse(_compose(path), path, rest, mesh_names, label)
    except ScenecError as error:
        error.file = path
        raise


def format_profile(profile: RigProfile, mesh_names: Collection[str]) -> str:
    """Returns a profile as YAML, with comments that explain each key."""
    lines = [
        "# A rig profile for scenec's retarget pass. Correct what is wrong, and give this file as `rig`.",
        "# Anything that you delete is guessed again.",
        f"version: {_VERSION}",
        "",
        "# The bone for each role. A finger's bone is its first joint.",
        "bones:",
        *(f"  {role}: {_as_yaml(name)}" for role, name in profile.bones.items()),
        "",
        "# The point between the eyes (left, up, forward), and the height of the bottom of the chin.",
        "# They are measured from the head's joint in the rest pose, in the character's unit.",
        f"eyes: {_as_yaml(profile.eyes)}",
        f"chin: {_as_yaml(profile.chin)}",
        "",
        "# The nodes, meshes and materials that the hands may enter. The character has these:",
        *(f"#   {_as_yaml(name)}" for name in mesh_names),
        f"ignore: {_as_yaml(list(profile.ignore or ()))}",
    ]
    return "\n".join(lines) + "\n"


def _as_yaml(value: object) -> str:
    """Formats a value as JSON, which is also YAML. Characters are escaped only if some cannot be printed."""
    text = json.dumps(value, ensure_ascii=False)
    return text if text.isprintable() else json.dumps(value)


def _compose(path: Path) -> Node | None:
    """Parses YAML without converting its scalars, because a bone may be named `001` or `null`."""
    limits.PIPELINE_BYTES.check(path.stat().st_size)
    yaml = YAML(typ="safe", pure=True)
    yaml.max_depth = limits.PIPELINE_DEPTH.value
    try:
        root: Node | None = yaml.compose(to_valid_unicode(read_text(path)))
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        raise InputError(f"not valid YAML: {error.problem or error.context}", line=mark.line + 1) from None
    except (YAMLError, AssertionError, ValueError, OverflowError):  # ruamel.yaml raises these for a few faults.
        raise InputError("not valid YAML: a character, an escape or a directive is not allowed") from None
    return root


def _parse(root: Node | None, path: Path, rest: Motion, mesh_names: Collection[str], label: str) -> RigProfile:
    if not isinstance(root, MappingNode):
        raise InputError(f"the file is not a rig profile; expected the keys {', '.join(_KEYS)}", line=1)
    values = dict(_entries(root, _KEYS, "key"))
    if "version" not in values:
        raise _error(root, f"the rig profile has no version; add `version: {_VERSION}`")
    if (version := _text(values["version"])) != _VERSION:
        raise _error(values["version"], f"this scenec reads rig profiles of version {_VERSION}, not {quoted(version)}")
    eyes, chin, ignore = (values.get(key) for key in ("eyes", "chin", "ignore"))
    if eyes and not (isinstance(eyes, SequenceNode) and len(eyes.value) == 3):
        raise _error(eyes, "`eyes` should be three numbers (left, up, forward), such as [0, 0.09, 0.08]")
    return RigProfile(
        _bones(values["bones"], rest, label) if "bones" in values else {},
        tuple(map(_number, eyes.value)) if eyes else None,
        _number(chin) if chin else None,
        _ignored_names(ignore, mesh_names, label) if ignore else None,
        path,
        {key: node.start_mark.line + 1 for key, node in values.items()},
    )


def _bones(mapping: Node, rest: Motion, label: str) -> dict[str, str]:
    if not isinstance(mapping, MappingNode):
        raise _error(mapping, "`bones` should map roles to bone names, as in `left hand: wrist_l`")
    roles: dict[int, str] = {}
    for role, node in _entries(mapping, ROLES, "role"):
        try:
            row = find_joint(rest, _text(node), label=label)
        except UsageError as error:
            raise _error(node, str(error)) from None
        if roles.setdefault(row, role) != role:
            raise _error(node, f"{quoted(node.value)} cannot be both the {roles[row]} and the {role}")
    return {role: rest.names[row] for row, role in roles.items()}


def _ignored_names(names: Node, mesh_names: Collection[str], label: str) -> list[str]:
    items = names.value if isinstance(names, SequenceNode) else [names]
    for item in items:
        if (name := _text(item)) not in mesh_names:
            raise _error(item, f"{label} has no node, mesh or material {quoted(name)}; {suggestion(name, mesh_names)}")
    return [item.value for item in items]


def _entries(mapping: MappingNode, allowed: Collection[str], noun: str) -> Iterator[tuple[str, Node]]:
    """Yields the keys and values of a mapping, and skips the keys that have no value."""
    seen = set()
    for key_node, value in mapping.value:
        key = " ".join(_text(key_node).lower().replace("_", " ").replace("-", " ").split())
        if key not in allowed:
            raise _error(key_node, f"a rig profile has no {noun} {quoted(key_node.value)}; {suggestion(key, allowed)}")
        if key in seen:
            raise _error(key_node, f"{quoted(key)} is given twice")
        seen.add(key)
        if not str(value.tag).endswith(":null"):
            yield key, value


def _text(node: Node) -> str:
    if not isinstance(node, ScalarNode):
        raise _error(node, "expected a single value, not a list or a mapping")
    return str(node.value)


def _number(node: Node) -> float:
    try:
        if math.isfinite(value := float(_text(node))):
            return value
    except ValueError:
        pass
    raise _error(node, f"{quoted(node.value)} is not a number such as 0.09")


def _error(node: Node, message: str) -> InputError:
    return InputError(message, line=node.start_mark.line + 1)
