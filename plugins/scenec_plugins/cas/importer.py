"""Reads a CAS file as a skeleton and a clip."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from scenec import limits
from scenec.arrays import Floats
from scenec.errors import InputError, quoted
from scenec.scene import Clip, Face, Marker, Motion, Poses, Scene
from scenec.scene.operations import make_bone_nodes
from scenec.spatial import rotation
from scenec.spatial.rotation import NO_ROTATION
from scenec.stages import Context
from scenec_plugins.cas.avatar import read_avatar
from scenec_plugins.cas.hierarchy import UnknownBoneError, standard_parents
from scenec_plugins.cas.native import AvatarName, Timing
from scenec_plugins.cas.options import CasOptions
from scenec_plugins.cas.reading_json import read_json
from scenec_plugins.cas.reading_xml import read_xml
from scenec_plugins.cas.stream import MAX_MAGNITUDE, Stream

_MAX_BONE_LENGTH = 5  # metres


def read_cas(path: Path, options: CasOptions, context: Context) -> Scene:
    """Reads a CAS XML or JSON file as a scene with a skeleton and one clip, in metres."""
    limits.BYTES.check(path.stat().st_size, path)
    data = path.read_bytes()
    is_json = data.lstrip(b"\xef\xbb\xbf \t\r\n")[:1] in (b"[", b"{")
    stream = read_json(data, path) if is_json else read_xml(data, path)
    if not stream.bones:
        raise InputError("the file has no frame that contains bones", path)
    limits.KEYS.check(len(stream.times) * (len(stream.bones) + len(stream.morph_names)), path)
    names = list(stream.bones)
    parents = _parents(stream, options.skeleton)
    milliseconds = _times(stream)
    positions = _positions(stream, parents)
    rotations = _rotations(stream)
    if options.unit == "mm" or (
        options.unit is None and np.median(np.linalg.norm(positions[:, 0], axis=1)) > _MAX_BONE_LENGTH
    ):
        positions /= 1000
    if options.rotations == "world":
        above = np.concatenate([rotations, np.broadcast_to(NO_ROTATION, rotations[:1].shape)])[parents]
        rotations = rotation.multiply(rotation.invert(above), rotations)
    local = Poses(positions, rotations)
    nodes = make_bone_nodes(names, parents, local)
    times = milliseconds / 1000
    # A sign with no frames may start after the last frame.
    starts = np.append(times, times[-1] + np.nan_to_num(stream.durations[-1], nan=1) / 1000).tolist()
    clip = Clip(
        path.name.partition(".")[0],
        Motion(nodes, parents, [True] * len(nodes), times, local, np.ones(len(nodes))).channels(),
        Timing(
            times,
            np.array(stream.durations),
            [frame for frame, _ in stream.signs],
            [(starts[frame], tag, attributes) for frame, tag, attributes in stream.directives],
        ),
        [Marker(starts[frame], gloss) for frame, gloss in stream.signs],
        _face(stream, times),
    )
    roots = [node for node, parent in zip(nodes, parents, strict=True) if parent < 0]
    return Scene(roots, [clip], natives=[AvatarName(stream.avatar)])


def _parents(stream: Stream, skeleton: Path | None) -> list[int]:
    """Returns the index of each bone's parent, from the avatar file `skeleton` or else the standard hierarchy."""
    try:
        if skeleton is None:
            return standard_parents(list(stream.bones))
        avatar = read_avatar(skeleton)
        parent_names = {
            name: avatar.bones[parent] if parent >= 0 else None
            for name, parent in zip(avatar.bones, avatar.parents, strict=True)
        }
        for name, number in stream.bones.items():
            if name not in parent_names:
                raise UnknownBoneError(number, name, avatar.bones, f"check that {skeleton.name} is this file's avatar")
            if (parent := parent_names[name]) and parent not in stream.bones:
                raise InputError(
                    f"the file lacks the bone {quoted(parent)}, the parent of {quoted(name)} in {skeleton.name}",
                    stream.path,
                )
        return [stream.bones.get(parent_names[name] or "", -1) for name in stream.bones]
    except UnknownBoneError as error:
        raise InputError(str(error), stream.path, stream.bone_lines[error.number]) from None


def _times(stream: Stream) -> Floats:
    """Returns the time of each frame in milliseconds. Durations are summed only if no frame has a `time`."""
    times, durations = np.array(stream.times), np.array(stream.durations)
    if np.isnan(times).all():
        times = np.concatenate([[0], np.cumsum(durations[:-1])])
    if (wrong := np.flatnonzero(~(np.abs(times) < MAX_MAGNITUDE))).size:
        raise stream.error(int(wrong[0]), "the time is missing, and cannot be calculated from durations")
    if (backward := np.flatnonzero(np.diff(times, prepend=0) < 0)).size:
        frame = int(backward[0])
        raise stream.error(
            frame, f"time runs backwards, from {times[frame - 1] if frame else 0:g} to {times[frame]:g} ms"
        )
    return times


def _positions(stream: Stream, parents: list[int]) -> Floats:
    """Returns each bone's position relative to its parent, as (bones, frames, 3).

    A CAS XML 2.0 file may give only bone lengths. Each bone is then placed at the end of its parent.
    """
    ends = np.array([(stream.lengths.get(parent, 0), 0, 0) for parent in parents], float)
    return _fill_forward(stream, _checked_rows(stream, stream.positions, 3, "position"), ends)


def _rotations(stream: Stream) -> Floats:
    """Returns the (bones, frames, 4) rotations as unit quaternions."""
    listed = _checked_rows(stream, stream.rotations, 4, "rotation")
    lengths = np.linalg.norm(listed[:, 2:], axis=1, keepdims=True)
    if (zero := np.flatnonzero(lengths < 1e-3)).size:
        frame, bone = map(int, listed[zero[0], :2])
        raise stream.error(frame, f"the rotation of {quoted(list(stream.bones)[bone])} is a zero quaternion")
    listed[:, 2:] /= lengths
    return _fill_forward(stream, listed, np.tile(NO_ROTATION, (len(stream.bones), 1)))


def _checked_rows(stream: Stream, rows: Sequence[tuple[float, ...]], width: int, what: str) -> Floats:
    """Converts rows of frame, bone and value to an array, and rejects values that are not finite or are too large."""
    listed = np.array(rows).reshape(-1, 2 + width)
    if (wrong := np.flatnonzero(~(np.abs(listed) < MAX_MAGNITUDE).all(axis=1))).size:
        frame, bone = map(int, listed[wrong[0], :2])
        raise stream.error(frame, f"the {what} of {quoted(list(stream.bones)[bone])} is not finite, or is too large")
    return listed


def _fill_forward(stream: Stream, listed: Floats, initial: Floats) -> Floats:
    """Expands rows of frame, bone and value to (bones, frames, width). An unlisted bone keeps its previous value."""
    frames, bones = listed[:, :2].astype(int).T
    latest = np.arange(len(initial))[:, None].repeat(len(stream.times), axis=1)
    latest[bones, frames] = len(initial) + np.arange(len(listed))
    return np.asarray(np.concatenate([initial, listed[:, 2:]])[np.maximum.accumulate(latest, axis=1)])


def _face(stream: Stream, times: Floats) -> Face | None:
    listed: Sequence[tuple[int, int, float]] = stream.morphs
    if not listed:
        return None
    frames, morphs, amounts = np.array(listed).T
    if not (is_valid := np.abs(amounts) < MAX_MAGNITUDE).all():
        raise stream.error(int(frames[is_valid.argmin()]), "a morph's amount is not finite, or is too large")
    weights = np.zeros((len(times), len(stream.morph_names)))
    weights[frames.astype(int), morphs.astype(int)] = amounts
    return Face(tuple(stream.morph_names), times, weights)
