"""Exports a scene to memory, for a stage that embeds one format in another."""

import io
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from scenec.scene import Scene
from scenec.scene.operations import freeze_arrays
from scenec.stages.context import Context
from scenec.stages.registry import installed


class _InMemoryContext(Context):
    """A context that collects written files in a dictionary, and forwards warnings to another context."""

    def __init__(self, outer: Context | None) -> None:
        super().__init__()
        self.written: dict[str, bytes] = {}
        self._outer = outer

    @contextmanager
    def create(self, path: Path, superseding: Iterable[Path] = ()) -> Iterator[BinaryIO]:
        stream = io.BytesIO()
        yield stream
        self.written[path.as_posix()] = stream.getvalue()

    def warn(self, message: str, file: Path | None = None, line: int | None = None) -> None:
        if self._outer:
            self._outer.warn(message, file, line)

    def warn_of_left_out(self, counts: Mapping[str, int], output: Path | str | None = None) -> None:
        if self._outer:
            self._outer.warn_of_left_out(counts, output)


def encoded(scene: Scene, name: str, context: Context | None = None, **options: object) -> dict[str, bytes]:
    """Exports a scene to memory, without writing any file.

    Args:
        scene: The scene, which is not modified.
        name: A file name, whose suffix selects the format.
        context: The context that receives the exporter's warnings. With None, they are discarded.
        **options: Options for the exporter.

    Returns:
        The bytes of each file by its name: `name` itself, and any accompanying files, such as textures.

    Raises:
        UsageError: No exporter supports the suffix.

    Example:
        ```python
        from scenec.stages import encoded
        from scenec.testing import cube, scene_of

        files = encoded(scene_of(cube()), "part.glb")
        assert files["part.glb"].startswith(b"glTF")
        ```
    """
    exporter = installed().exporter_for(Path(name), ours_first=True)
    scene = scene.copy()
    freeze_arrays(scene)
    with _InMemoryContext(context) as memory:
        exporter.export(scene, Path(name), exporter.options(**options), memory)
    return memory.written
