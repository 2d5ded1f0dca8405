"""Records in a comment that an OBJ or PLY file is a model for 3D printing, since those formats state no unit."""

import re
from pathlib import Path

from scenec.scene import PhysicalSize, Scene
from scenec.stages import FrameOptions

_COMMENT = re.compile(
    rb"^(?:#|comment) scenec (print|ground|unscaled ground), unit=([1-9]\.\d+e[-+](?:0\d|1[0-4])) up=([xyz])\r?$",
    re.MULTILINE,
)
_HEADER_BYTES = 200


def size_comment(scene: Scene, frame: FrameOptions) -> str:
    """Returns a header comment that names scenec. For a model for 3D printing, it gives the unit and up axis too."""
    if not scene.size.is_for_printing:
        return "scenec"
    return f"scenec {scene.size.value}, unit={frame.metres:.9e} up={frame.up}"


def recorded_size(path: Path, options: FrameOptions) -> tuple[PhysicalSize, FrameOptions]:
    """Reads scenec's header comment, and returns the file's `PhysicalSize` and the options for its unit and up axis.

    Options that the user has set override the comment.
    """
    with path.open("rb") as stream:
        comment = _COMMENT.search(stream.read(_HEADER_BYTES))
    if not comment:
        return PhysicalSize.UNKNOWN, options
    recorded = {"unit": float(comment[2]), "up": comment[3].decode()}
    frame = FrameOptions.model_validate(recorded | options.model_dump(exclude_unset=True))
    return PhysicalSize(comment[1].decode()), frame
