"""Warnings and progress bars on stderr."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

import typer

from scenec.cli.common import tell
from scenec.errors import printable
from scenec.stages import Reporter

if TYPE_CHECKING:
    from rich.progress import Progress


class TerminalReporter(Reporter):
    """Bars show only on a terminal, and vanish when their work is done."""

    def __init__(self) -> None:
        self._bars = _bars() if sys.stderr.isatty() else None

    def warn(self, message: str) -> None:
        """To stderr, above any progress bars."""
        with self._paused():
            tell("warning", printable(message), "yellow")

    def report(self, message: str) -> None:
        """To stdout, above any progress bars."""
        with self._paused():
            typer.echo(printable(message))

    @contextmanager
    def _paused(self) -> Iterator[None]:
        drawing = self._bars if self._bars and self._bars.tasks else None
        if drawing:
            drawing.stop()
        yield
        if drawing:
            drawing.start()

    @contextmanager
    def progress(self, label: str, total: float | None) -> Iterator[Callable[[float], None]]:
        """A bar on stderr, if that is a terminal. Call what it yields with each amount done."""
        if self._bars is None:
            yield lambda done: None
            return
        self._bars.start()
        task = self._bars.add_task(label, total=total)
        try:
            yield partial(self._bars.advance, task)
        finally:
            self._bars.remove_task(task)
            if not self._bars.tasks:
                self._bars.stop()


def _bars() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    return Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
