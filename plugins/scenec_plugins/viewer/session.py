"""Serves a file or a pipeline, and loads it again when it changes."""

import json
import shutil
import time
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from scenec.browser import Shelf, WatchedPipeline, page_html, scene_view, serving
from scenec.errors import ScenecError
from scenec.stages import Reporter
from scenec_plugins.viewer.notes import not_shown

_LOOK_EVERY = 0.3  # seconds


class _Noting(Reporter):
    """Keeps the warnings for the page, and tells the terminal all."""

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
    """Each load has a number, and its files have addresses that start with it."""

    def __init__(self, source: WatchedPipeline, title: str, folder: Path, terminal: Reporter) -> None:
        self.shelf: Shelf = {"index.html": page_html("viewer", title)}
        self._source = source
        self._folder = folder
        self._terminal = terminal
        self._status: dict[str, Any] = {"version": 0, "error": ""}

    def load(self) -> None:
        version = self._status["version"] + 1
        noting = _Noting(self._terminal)
        scene = self._source.load(noting)
        with self._terminal.progress("preparing the view", None):
            view = scene_view(scene, f"{version}/", self._folder / str(version))
        manifest = view.manifest | {"warnings": noting.warnings + not_shown(view.left_out)}
        self.shelf.update(view.files | {f"{version}/view.json": json.dumps(manifest).encode()})
        self._publish(version=version, error="")
        self._forget(version - 2)  # A page may still be fetching the last one's.

    def load_if_changed(self) -> None:
        """A change that cannot be loaded leaves the last good scene in view."""
        try:
            if self._source.has_changed():
                self.load()
        except ScenecError as error:
            if str(error) != self._status["error"]:
                self._terminal.warn(str(error))
                self._publish(error=str(error))

    def _publish(self, **changes: Any) -> None:
        self._status |= changes
        self.shelf["status.json"] = json.dumps(self._status).encode()

    def _forget(self, version: int) -> None:
        for name in [name for name in self.shelf if name.startswith(f"{version}/")]:
            del self.shelf[name]
        with suppress(OSError):
            shutil.rmtree(self._folder / str(version))


def serve(source: WatchedPipeline, title: str, port: int, terminal: Reporter, *, opens_browser: bool) -> None:
    """Until it is interrupted."""
    with TemporaryDirectory(prefix="scenec-") as folder:
        session = _Session(source, title, Path(folder), terminal)
        session.load()
        with serving(session.shelf, {}, port) as address:
            terminal.report(address)
            if opens_browser:
                webbrowser.open(address)
            while True:
                time.sleep(_LOOK_EVERY)
                session.load_if_changed()
