"""Data from a CAS file that the scene model does not represent."""

from dataclasses import dataclass

from scenec.arrays import Floats
from scenec.scene import Native


@dataclass(eq=False)
class AvatarName(Native):
    """The name of the avatar for which a CAS file's signs were generated."""

    format = "cas"
    avatar: str


@dataclass(eq=False)
class Timing(Native):
    """The frame durations, sign boundaries and player directives of a clip that was read from CAS."""

    format = "cas"
    times: Floats
    durations: Floats
    """The duration of each frame as given in the file, in milliseconds. Their sums need not match the times."""
    sign_frames: list[int]
    """The first frame of each sign. A time alone is ambiguous if two frames have the same time."""
    directives: list[tuple[float, str, dict[str, str]]]
    """The time, tag and attributes of each change of avatar or camera."""

    @property
    def features(self) -> tuple[str, ...]:
        """Lists the CAS elements that change the avatar or the camera, which other formats would lose."""
        return tuple(f"<{tag}>" for _, tag, _ in self.directives)
