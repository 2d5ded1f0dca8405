"""Writes the animation of a skeleton as CAS, in the form that the JASigning and CWASA players require."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.sax.saxutils import quoteattr

import numpy as np
import orjson

from scenec.arrays import Floats
from scenec.errors import OutputError, quoted
from scenec.scene import Clip, Motion, Scene
from scenec.stages import ClipOptions, Context
from scenec.text import to_valid_unicode
from scenec_plugins.cas.native import AvatarName, Timing

_DECIMALS = 6
_DEFAULT_DURATION_MS = 40
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass
class _Frames:
    """An animation clip's data, rounded and arranged by frame for a CAS file. Times are in milliseconds."""

    bones: list[str]
    times: list[float]
    durations: list[float]
    positions: Floats
    """The local position of each bone, as (frames, bones, 3)."""
    rotations: Floats
    morph_names: tuple[str, ...]
    morphs: Floats
    signs: list[tuple[int, str]]
    directives: list[tuple[int, str, dict[str, str]]]

    def morphs_of(self, frame: int) -> list[tuple[str, float]]:
        """Returns the morph names and weights to write in a frame: all in the first frame, and later only non-zero
        ones.
        """
        return [
            pair for pair in zip(self.morph_names, self.morphs[frame].tolist(), strict=True) if pair[1] or not frame
        ]


def write_cas(scene: Scene, path: Path, options: ClipOptions, context: Context) -> None:
    """Writes one clip as XML, or as JSON for a `.json` path."""
    clip = options.chosen(scene, path, context)
    frames = _collect_frames(Motion.of(scene, clip).bones_alone(), clip, path)
    avatar = next((native.avatar for native in scene.natives if isinstance(native, AvatarName)), "")
    is_json = path.suffix.lower() in (".json", ".txt")
    with context.create(path) as stream:
        stream.writelines(_json_chunks(frames) if is_json else (line.encode() for line in _xml_chunks(frames, avatar)))
    context.warn_of_left_out(Counter(f"<{tag}>" for _, tag, _ in frames.directives if is_json), path)


def _collect_frames(motion: Motion, clip: Clip, path: Path) -> _Frames:
    """Arranges an animation clip by frame, for writing as CAS.

    If the clip was read from CAS and its times are unchanged, the file's frame durations and the first frame of each
    sign are reused.
    """
    if invalid := [name for name, count in Counter(motion.names).items() if count > 1 or not 0 < len(name) <= 4]:
        advice = "first retarget the motion to a signing avatar"
        raise OutputError(f"CAS needs unique bone names of 1 to 4 characters, not {quoted(invalid[0])}; {advice}", path)
    times = motion.times
    timing = clip.native if isinstance(clip.native, Timing) else None
    steps = np.diff(times * 1000)
    durations = np.append(steps, steps[-1] if len(steps) else _DEFAULT_DURATION_MS)
    if timing and np.array_equal(timing.times, times):
        durations = np.where(np.isfinite(timing.durations), timing.durations, durations)

    def frame_at(time: float) -> int:
        return int(np.searchsorted(times, time - 1e-6))

    starts = [frame_at(marker.time) for marker in clip.markers]
    if timing and np.array_equal(timing.times, times):
        given = timing.sign_frames
        starts = given if starts == [frame_at(times[n]) if n < len(times) else n for n in given] else starts
    glosses = (_NOT_IN_XML.sub("\ufffd", marker.label) for marker in clip.markers)
    signs = sorted(zip(starts, glosses, strict=True), key=lambda sign: sign[0])
    return _Frames(
        list(map(to_valid_unicode, motion.names)),
        _round_numbers(times * 1000, 4),
        _round_numbers(durations, 4),
        motion.local.positions.swapaxes(0, 1).round(_DECIMALS) + 0.0,
        motion.local.rotations.swapaxes(0, 1).round(_DECIMALS) + 0.0,
        clip.face.names if clip.face else (),
        clip.face.at(times).round(_DECIMALS) + 0.0 if clip.face else np.empty((len(times), 0)),
        signs if signs and signs[0][0] == 0 else [(0, "unknown"), *signs],
        [(frame_at(time), tag, attributes) for time, tag, attributes in (timing.directives if timing else ())],
    )


def _round_numbers(numbers: Floats, decimals: int) -> list[float]:
    """Rounds numbers, and converts whole ones to integers so that they are written without a decimal point."""
    return [int(number) if number.is_integer() else number for number in numbers.round(decimals).tolist()]


def _quote_attribute(value: str) -> str:
    return quoteattr(_NOT_IN_XML.sub("\ufffd", to_valid_unicode(value)))


def _xml_chunks(frames: _Frames, avatar: str) -> Iterator[str]:
    """Yields the text of a CAS XML 2.1 file. Frames after the first list only the bones that changed."""
    yield '<?xml version="1.0" encoding="utf-8"?>\n'
    yield f'<CAS version="2.1" avatar={_quote_attribute(avatar or "unknown")}>\n'
    yield f'  <frames count="{len(frames.times)}" signCount="{len(frames.signs)}">\n'
    before = defaultdict(list)
    for frame, tag, attributes in frames.directives:
        before[frame].append(
            f"    <{tag} {' '.join(f'{key}={_quote_attribute(value)}' for key, value in attributes.items())}/>\n"
        )
    for index, (frame, gloss) in enumerate(frames.signs):
        before[frame].append(f'    <signStart index="{index}" gloss={_quote_attribute(gloss)}/>\n')
    moved, rotated = (
        np.asarray(np.diff(part, axis=0, prepend=np.nan).any(axis=2)) for part in (frames.positions, frames.rotations)
    )
    names = list(map(_quote_attribute, frames.bones))
    for frame, (time, duration) in enumerate(zip(frames.times, frames.durations, strict=True)):
        changed = np.flatnonzero(moved[frame] | rotated[frame]).tolist()
        morphs = frames.morphs_of(frame)
        complete = "" if frame else ' isComplete="true"'
        counts = f'boneCount="{len(changed)}" morphCount="{len(morphs)}"'
        lines = [
            *before[frame],
            f'    <frame index="{frame}"{complete} time="{time}" duration="{duration}" {counts}>\n',
        ]
        lines += [f'      <morph name={_quote_attribute(name)} amount="{amount:f}"/>\n' for name, amount in morphs]
        positions = frames.positions[frame].tolist()
        rotations = frames.rotations[frame].tolist()
        for bone in changed:
            number = f' index="{bone}"' if frame else ""
            position = '<position x="{:f}" y="{:f}" z="{:f}"/>'.format(*positions[bone]) if moved[frame, bone] else ""
            quaternion = '<qRotation x="{:f}" y="{:f}" z="{:f}" w="{:f}"/>'.format(*rotations[bone])
            lines.append(f"      <bone name={names[bone]}{number}>{position}{quaternion}</bone>\n")
        yield "".join(lines) + "    </frame>\n"
    yield "".join(before[len(frames.times)]) + "  </frames>\n</CAS>\n"


def _json_chunks(frames: _Frames) -> Iterator[bytes]:
    """Yields the bytes of a CAS JSON file.

    Every frame lists every bone, as the player treats missing values as zero.
    """
    ends = [*(start for start, _ in frames.signs[1:]), len(frames.times)]
    for index, ((start, gloss), end) in enumerate(zip(frames.signs, ends, strict=True)):
        header = orjson.dumps({"signIndex": index, "gloss": gloss, "baseFrameIndex": start})
        yield (b",\n" if index else b"[") + header.removesuffix(b"}")
        yield b',"frames":['
        for frame in range(start, end):
            poses = zip(frames.bones, frames.positions[frame].tolist(), frames.rotations[frame].tolist(), strict=True)
            content = {
                "time": frames.times[frame],
                "duration": frames.durations[frame],
                "morphs": [{"id4cc": name, "amount": amount} for name, amount in frames.morphs_of(frame)],
                "bones": [
                    {"id4cc": name, "trans": position, "rot": quaternion} for name, position, quaternion in poses
                ],
            }
            yield (b",\n" if frame > start else b"\n") + orjson.dumps(content)
        yield b"]}"
    yield b"]\n"
