"""Mirrors each clip of a scene."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from scenec.arrays import Floats
from scenec.errors import InputError, UsageError, quoted
from scenec.humanoid import find_joint, mark_skeleton, role_of_name, split_by_skeleton, standing_body
from scenec.scene import IDENTITY, Channel, Clip, Motion, Node, Scene, Shape, Transform
from scenec.spatial import rotation
from scenec.stages import Context
from scenec_plugins.mirror.faces import mirror_face, mirror_weights
from scenec_plugins.mirror.options import MirrorOptions
from scenec_plugins.mirror.symmetry import JointMirror, joint_mirrors

_LABEL = "the skeleton"
_PROPERTIES = ("translation", "rotation", "scale")
_MAX_NAMES = 8  # A warning lists at most this many nodes and morphs.
_NEGLIGIBLE = 1e-5  # Files store the two sides of a symmetric skeleton with different rounding errors.


def mirror(scene: Scene, options: MirrorOptions, context: Context) -> Scene:
    """Replaces each clip's motion by its mirror image. A skeleton without shapes has its rest pose mirrored too."""
    if not scene.clips:
        raise InputError("mirror needs an animation, but the scene has none; to mirror shapes, use `transform`")
    new_rests: dict[Node, Transform] = {}
    unmirrored: list[str] = []
    for part in split_by_skeleton(scene):
        mark_skeleton(part)
        rest = Motion.of(part)
        body = standing_body(part, _LABEL, _given_roles(rest, options.bones or {}), rest=rest)
        has_shapes = any(isinstance(item, Shape) for item in part.content())
        mirrors = joint_mirrors(part, body, has_shapes=has_shapes)
        changes = dict(_rest_changes(mirrors))
        # A CAS skeleton's rest pose is only its first frame, even if it has been given a figure.
        keeps_rest = has_shapes and not body.is_cas
        for clip in part.clips:
            unmirrored += _mirror_clip(clip, mirrors)
            if keeps_rest:
                clip.channels += _constant_channels(clip, changes)
        if not keeps_rest:
            for (node, name), value in changes.items():
                transform = new_rests.get(node, node.transform or IDENTITY)
                new_rests[node] = transform._replace(**{name: tuple(value.tolist())})
    for node, transform in new_rests.items():
        node.transform = transform
    if names := list(dict.fromkeys(unmirrored)):
        more = f" and {len(names) - _MAX_NAMES} more" if len(names) > _MAX_NAMES else ""
        listed = ", ".join(map(quoted, names[:_MAX_NAMES]))
        context.warn(f"these have no counterpart on the other side, so they are not mirrored: {listed}{more}")
    return scene


def _given_roles(rest: Motion, bones: Mapping[str, str]) -> dict[str, int]:
    roles = {}
    for name, bone in bones.items():
        if (role := role_of_name(name)) is None:
            raise UsageError(f"{quoted(name)} in `bones` is not a standard name such as `left hand`")
        roles[role] = find_joint(rest, bone, label=_LABEL)
    return roles


def _rest_changes(mirrors: Mapping[Node, JointMirror]) -> Iterator[tuple[tuple[Node, str], Floats]]:
    """Yields each node and property whose value in the mirrored rest pose differs from its own, with that value."""
    for source, joint in mirrors.items():
        for name in _PROPERTIES:
            value = joint.convert(name, np.array(getattr(source.transform or IDENTITY, name), float))
            own = np.array(getattr(joint.node.transform or IDENTITY, name))
            difference = rotation.distance(value, own) if name == "rotation" else np.abs(value - own).max()
            if difference > _NEGLIGIBLE * max(np.abs(own).max(), _NEGLIGIBLE):
                yield (joint.node, name), value


def _mirror_clip(clip: Clip, mirrors: Mapping[Node, JointMirror]) -> list[str]:
    """Mirrors a clip's channels and face, and returns the names of the moving nodes and morphs that it could not."""
    channels = []
    unmirrored = []
    # Native data, such as a VRML ROUTE, belongs to the animated node and not to the keyframes.
    natives = {(channel.node, channel.property): channel.native for channel in clip.channels}
    for channel in clip.channels:
        if channel.property == "weights":
            channel, names = mirror_weights(channel)
            unmirrored += names
        elif joint := mirrors.get(channel.node):
            is_cubic = channel.interpolation == "cubic"
            values = joint.convert(channel.property, channel.values, is_tangent=is_cubic)
            if is_cubic:
                values[:, 1] = joint.convert(channel.property, channel.values[:, 1])
            channel = replace(
                channel, node=joint.node, values=values, native=natives.get((joint.node, channel.property))
            )
        elif np.ptp(channel.at(channel.times), axis=0).max() > _NEGLIGIBLE:
            unmirrored.append(channel.node.name)
        channels.append(channel)
    clip.channels = channels
    clip.face = clip.face and mirror_face(clip.face)
    return unmirrored


def _constant_channels(clip: Clip, values: Mapping[tuple[Node, str], Floats]) -> list[Channel]:
    """Returns a channel of one keyframe for each of the values that a clip does not animate."""
    animated = {(channel.node, str(channel.property)) for channel in clip.channels}
    start = min((channel.times[:1] for channel in clip.channels), key=lambda times: times[0], default=np.zeros(1))
    return [
        Channel(node, name, start, value[None])  # type: ignore[arg-type]
        for (node, name), value in values.items()
        if (node, name) not in animated
    ]
