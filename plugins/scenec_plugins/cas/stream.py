"""The frames of a CAS file as they are listed, in either of its forms."""

from dataclasses import dataclass, field
from pathlib import Path

from scenec.errors import InputError, quoted

Frame = int

LARGEST = 1e12
"""No real time, length or amount comes near it."""


def real(text: str) -> float:
    """The number in the text. One that is not finite, or too large, is a ValueError."""
    if not abs(number := float(text)) < LARGEST:
        raise ValueError(f"{quoted(text)} is not finite, or is too large")
    return number


@dataclass
class Stream:
    """The frames of a CAS file, as either reader finds them."""

    path: Path
    avatar: str = ""
    bones: dict[str, int] = field(default_factory=dict)
    """Numbered in the order of the first frame."""
    bone_lines: list[int | None] = field(default_factory=list)
    lengths: dict[int, float] = field(default_factory=dict)
    """XML 2.0 gives these."""
    times: list[float] = field(default_factory=list)
    durations: list[float] = field(default_factory=list)
    """NaN where a frame gives none."""
    lines: list[int | None] = field(default_factory=list)
    positions: list[tuple[Frame, int, float, float, float]] = field(default_factory=list)
    rotations: list[tuple[Frame, int, float, float, float, float]] = field(default_factory=list)
    morph_names: dict[str, int] = field(default_factory=dict)
    morphs: list[tuple[Frame, int, float]] = field(default_factory=list)
    signs: list[tuple[Frame, str]] = field(default_factory=list)
    directions: list[tuple[Frame, str, dict[str, str]]] = field(default_factory=list)

    def add_frame(self, time: float, duration: float, line: int | None) -> None:
        """Starts a frame. Both times are in milliseconds."""
        self.times.append(time)
        self.durations.append(duration)
        self.lines.append(line)
        if abs(duration) > LARGEST:
            raise ValueError("the duration is too long")

    def add_morph(self, name: str, amount: float) -> None:
        """Gives a face morph its weight in the latest frame."""
        self.morphs.append((len(self.times) - 1, self.morph_names.setdefault(name, len(self.morph_names)), amount))

    def number_of(self, bone: str, line: int | None) -> int:
        """A bone's column. A new name gets the next."""
        if len(self.times) == 1:
            if bone in self.bones:
                raise ValueError(f"the bone {bone!r} is listed twice")
            self.bones[bone] = len(self.bones)
            self.bone_lines.append(line)
        elif bone not in self.bones:
            raise ValueError(f"unknown bone {bone[:40]!r}: the first frame must list every bone")
        return self.bones[bone]

    def error(self, frame: Frame, message: str) -> InputError:
        """Placed at the frame's line."""
        return InputError(f"in frame {frame}, {message}", self.path, self.lines[frame])
