"""Serves a scene to the viewer, and reloads it when its files change."""

import json
import shutil
import time
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from scenec.browser import ServedFiles, WatchedPipeline, packed_world, page_html, scene_view, serving
from scenec.errors import ScenecError
from scenec.stages import Context, Reporter
from scenec_plugins.viewer.losses import loss_warnings

_POLL_INTERVAL = 0.3  # seconds


class _RecordingReporter(Reporter):
    """A reporter that forwards everything to the terminal, and also stores the warnings for the page."""

    def __init__(self, terminal: Reporter) -> None:
        self._terminal = terminal
        self.warnings: list[str] = []

    def warn(self, message: str) -> None:
        self.warnings.append(message)
        self._terminal.warn(message)

    def report(self, message: str) -> None:
        self._terminal.report(message)

    @contextmanager
    def progress(self, label: str, total: float | None) -> Iterator[Callable[[float], None]]:
        with self._terminal.progress(label, total) as advance:
            yield advance


class _Session:
    """The files that `scenec view` serves. Each load has a version number, which prefixes the URLs of its files."""

    def __init__(self, source: WatchedPipeline, title: str, folder: Path, terminal: Reporter) -> None:
        self.files: ServedFiles = {"index.html": page_html("served", title)}
        self._source = source
        self._folder = folder
        self._terminal = terminal
        self._status: dict[str, Any] = {"version": 0, "error": ""}

    def load(self) -> None:
        version = self._status["version"] + 1
        reporter = _RecordingReporter(self._terminal)
        scene = self._source.load(reporter)
        with self._terminal.progress("preparing the view", None):
            view = scene_view(scene, f"{version}/", self._folder / str(version))
            world = packed_world(scene, Context(reporter=reporter))
        manifest = view.manifest | {"warnings": reporter.warnings + loss_warnings(view.left_out, world)}
        if world:
            manifest["world"] = world.manifest
        self.files.update(view.files | {f"{version}/view.json": json.dumps(manifest).encode()})
        self._publish(version=version, error="")
        self._delete_version(version - 2)  # The previous version is kept, because a page may still be fetching it.

    def load_if_changed(self) -> None:
        """Reloads the scene if its files have changed. If that fails, the last valid scene stays in view."""
        try:
            if self._source.has_changed():
                self.load()
        except ScenecError as error:
            if str(error) != self._status["error"]:
                self._terminal.warn(str(error))
                self._publish(error=str(error))

    def _publish(self, **changes: Any) -> None:
        self._status |= changes
        self.files["status.json"] = json.dumps(self._status).encode()

    def _delete_version(self, version: int) -> None:
        for name in [name for name in self.files if name.startswith(f"{version}/")]:
            del self.files[name]
        with suppress(OSError):
            shutil.rmtree(self._folder / str(version))


def serve(source: WatchedPipeline, title: str, port: int, terminal: Reporter, *, opens_browser: bool) -> None:
    """Serves the viewer for a pipeline, and reloads the scene on each change, until the process is interrupted."""
    with TemporaryDirectory(prefix="scenec-") as folder:
        session = _Session(source, title, Path(folder), terminal)
        session.load()
        with serving(session.files, {}, port) as address:
            terminal.report(address)
            if opens_browser:
                webbrowser.open(address)
            while True:
                time.sleep(_POLL_INTERVAL)
                session.load_if_changed()
