"""Delivers a job's warnings, results and progress."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from scenec.errors import ScenecWarning


class Reporter:
    """The default reporter, which sends warnings to `warnings` and results to `logging`, and shows no progress."""

    def warn(self, message: str) -> None:
        """Issues a `ScenecWarning`, which tells the user that a job's result may not be what they intended."""
        warnings.warn(message, ScenecWarning, stacklevel=2)

    def report(self, message: str) -> None:
        """Reports an informational result."""
        import logging

        logging.getLogger("scenec").info(message)

    @contextmanager
    def progress(self, label: str, total: float | None) -> Iterator[Callable[[float], None]]:
        """Tracks the progress of `total` units of work. Yields a function to call with each completed amount."""
        yield lambda done: None
