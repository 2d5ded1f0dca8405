"""Reads a BVH file as a skeleton and a clip."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from scenec import limits
from scenec.arrays import Floats
from scenec.errors import InputError, quoted
from scenec.scene import IDENTITY, Channel, Clip, Node, PhysicalSize, Scene, Transform
from scenec.spatial import rotation
from scenec.stages import Context, FrameOptions
from scenec.text import parse_numbers, read_text
from scenec_plugins.bvh.native import JointChannels

_NEXT_WORD = r"(?=\s*[{}]|\s+(?:OFFSET|CHANNELS|JOINT|End\s+Site)\b|\s*$)"
_STATEMENT = re.compile(
    rf"[{{}}]|(End\s+Site|[^\s{{}}]+)[ \t]*((?:[^\S\n]*+\S)*?){_NEXT_WORD}", re.IGNORECASE | re.MULTILINE
)
_MOTION = re.compile(
    r"^[^\S\n]*MOTION\s+Frames\s*+:?\s*(\d{1,18})\s+Frame\s*Time\s*+:?[ \t]*(\S+)", re.IGNORECASE | re.MULTILINE
)
_CHANNEL = re.compile(r"[XYZ](position|rotation)")
_MAX_MAGNITUDE = 1e12


def read_bvh(path: Path, options: FrameOptions, context: Context) -> Scene:
    """Reads a BVH file as a scene with a skeleton and one clip. Numbers are kept unless `unit` or `up` is set."""
    text = read_text(path)
    motion = _MOTION.search(text)
    roots, joints = _parse_hierarchy(text[: motion.start()] if motion else text, path)
    if not motion:
        reason = "the file is cut short: it has no MOTION section with Frames and Frame Time"
        raise InputError(reason, path, text.count("\n") + 1)
    first_line = text.count("\n", 0, motion.end()) + 1
    count = int(motion[1])
    limits.KEYS.check(count * len(joints), path)
    (step,) = parse_numbers(motion[2].replace(",", "."), path, lambda _: first_line)
    if not (0 < step < 1e9 or count < 2):
        raise InputError(f"Frame Time must be positive, not {step:g}", path, first_line)
    table = _parse_frames(text[motion.end() :], count, sum(len(channels) for _, channels in joints), path, first_line)
    table = table if step > 0 else table[:count]
    count = len(table)
    times = np.arange(count) * (step if count > 1 else 0.0)
    channels = list[Channel]()
    column = 0
    for node, names in joints if count else ():
        joint_channels = list(_joint_channels(node, names, table[:, column : column + len(names)], times))
        if (
            joint_channels
            and joint_channels[0].property == "translation"
            and node.transform == IDENTITY
            and node not in roots
        ):
            # Some files give a bone's length only in its position channels.
            node.transform = Transform(tuple(joint_channels[0].values[0].tolist()))
        channels += joint_channels
        column += len(names)
    clips = [Clip(path.stem, channels)] if channels else []
    return options.from_file(Scene(roots, clips, size=PhysicalSize.UNKNOWN))


def _parse_hierarchy(text: str, path: Path) -> tuple[list[Node], list[tuple[Node, tuple[str, ...]]]]:
    """Parses the HIERARCHY section. Returns the roots, and each joint with the names of its channels."""
    top = Node()
    joints = []
    stack = [top]
    pending = None
    line = 1
    counted = 0
    for found in _STATEMENT.finditer(text):
        line = line + text.count("\n", counted, found.start())
        counted = found.start()
        word = " ".join((found[1] or found[0]).upper().split())
        rest = found[2]
        node = stack[-1]
        if word == "{" and pending:
            stack.append(pending)
            pending = None
        elif pending:
            raise InputError(f"expected '{{', not {quoted(found[0])}", path, line)
        elif word in ("ROOT", "JOINT", "END SITE") and (word == "ROOT") == (node is top):
            is_end = word == "END SITE"
            pending = Node(f"{node.name}_End" if is_end else rest, IDENTITY, is_bone=True)
            node.children.append(pending)
            pending.native = JointChannels(None if is_end else ())
        elif word == "}" and node is not top:
            stack.pop()
        elif word == "OFFSET" and node is not top:
            offset = parse_numbers(rest.replace(",", "."), path, lambda _, line=line: line)  # type: ignore[misc]
            if len(offset) != 3 or not _are_in_range(offset):
                raise InputError(f"OFFSET takes 3 numbers, each below {_MAX_MAGNITUDE:g}", path, line)
            node.transform = Transform(tuple(offset.tolist()))
        elif word == "CHANNELS" and node is not top:
            number, *names = rest.split() or [""]
            channels = tuple(name.capitalize() for name in names)
            if number != str(len(names)) or not all(map(_CHANNEL.fullmatch, channels)):
                raise InputError(
                    f"CHANNELS needs a count and that many names, such as Xposition or Zrotation, not {quoted(rest)}",
                    path,
                    line,
                )
            node.native = JointChannels(channels)
            joints.append((node, channels))
        elif word != "HIERARCHY" and top.children:  # Text before the first ROOT is ignored as a title.
            raise InputError(f"cannot read {quoted(found[0])} here", path, line)
    if len(stack) > 1 or pending or not top.children:
        reason = "the file is cut short: a joint is never closed" if top.children else "the file has no ROOT"
        raise InputError(reason, path, line)
    return top.children, joints


def _are_in_range(numbers: Floats) -> bool:
    return bool((np.abs(numbers) < _MAX_MAGNITUDE).all())


def _parse_frames(text: str, count: int, width: int, path: Path, first_line: int) -> Floats:
    """Parses the rows of the MOTION section as a (frames, channels) array."""
    numbers = parse_numbers(text if "." in text else text.replace(",", "."), path, lambda line: first_line + line)
    # Some programs count the intervals between frames, not the frames.
    if width and len(numbers) == (count + 1) * width:
        count += 1
    if len(numbers) != count * width or not _are_in_range(numbers):
        rows = ((number, line.split()) for number, line in enumerate(text.split("\n"), first_line) if line.strip())
        invalid = np.flatnonzero(~(np.abs(numbers) < _MAX_MAGNITUDE))
        frame = invalid[0] // width if len(invalid) and width else -1
        bad_line = next((n for index, (n, words) in enumerate(rows) if len(words) != width or index == frame), None)
        if bad_line:
            raise InputError(
                f"this frame is cut short or damaged: it needs {width} finite numbers, each below {_MAX_MAGNITUDE:g}",
                path,
                bad_line,
            )
        raise InputError(
            f"the file declares {count:,} frames, but has {len(numbers) // max(width, 1):,}", path, first_line - 1
        )
    return numbers.reshape(count, width)


def _joint_channels(node: Node, names: tuple[str, ...], columns: Floats, times: Floats) -> Iterator[Channel]:
    """Yields a joint's translation and rotation channels from its columns of the MOTION table.

    A position replaces the OFFSET. The first rotation listed is the outermost.
    """
    if position_columns := [number for number, name in enumerate(names) if name.endswith("position")]:
        positions = np.tile((node.transform or IDENTITY).translation, (len(times), 1))
        positions[:, ["XYZ".index(names[number][0]) for number in position_columns]] = columns[:, position_columns]
        yield Channel(node, "translation", times, positions)
    if rotation_columns := [number for number, name in enumerate(names) if name.endswith("rotation")][::-1]:
        order = "".join(names[number][0].lower() for number in rotation_columns)
        yield Channel(node, "rotation", times, rotation.from_turns(np.radians(columns[:, rotation_columns]), order))
