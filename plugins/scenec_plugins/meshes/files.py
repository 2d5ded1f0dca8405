"""The steps that the STL, OBJ and PLY stages share."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

from scenec import limits
from scenec.errors import InputError, OutputError
from scenec.scene import Node, Scene
from scenec.scene.operations import find_error
from scenec.stages import Context, FrameOptions, Options
from scenec_plugins.meshes.size_comments import recorded_size, size_comment


def read_mesh_file(
    read: Callable[[Path, Context], list[Node]],
    path: Path,
    options: FrameOptions,
    context: Context,
    *,
    up: Literal["y", "unknown"] = "y",
) -> Scene:
    """Reads a file's nodes with `read`, checks them, and applies the options `unit` and `up`."""
    limits.BYTES.check(path.stat().st_size, path)
    size, frame = recorded_size(path, options)
    scene = Scene(read(path, context), size=size, up=up)
    if error := find_error(scene) if scene.roots else "it contains no geometry":
        raise InputError(f"the file is not a valid mesh: {error}", path)
    return frame.from_file(scene)


def write_print_file(
    write: Callable[[Scene, Path, Context], None], scene: Scene, path: Path, options: Options, context: Context
) -> None:
    """Calls `write` on a scene that is already in the output's unit and axes. Raises an error if it has no geometry."""
    _require_geometry(scene, path)
    write(scene, path, context)


def write_mesh_file(
    write: Callable[[Scene, Path, str, Context], None],
    scene: Scene,
    path: Path,
    options: FrameOptions,
    context: Context,
) -> None:
    """Converts a scene to the options' unit and axes, and calls `write` with it and a comment for the file's header.

    A scene with no geometry is an error.
    """
    _require_geometry(scene, path)
    write(options.to_file(scene), path, size_comment(scene, options), context)


def _require_geometry(scene: Scene, path: Path) -> None:
    if not scene.roots:
        raise OutputError("the scene has no geometry that this format supports", path)
