"""Where a job's warnings and progress go."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from scenec.errors import ScenecWarning


class Reporter:
    """Gives warnings to Python's `warnings` and reports to `logging`, and shows no progress."""

    def warn(self, message: str) -> None:
        """Tells of something that may not be what was meant."""
        warnings.warn(message, ScenecWarning, stacklevel=2)

    def report(self, message: str) -> None:
        """Tells of a result."""
        import logging

        logging.getLogger("scenec").info(message)

    @contextmanager
    def progress(self, label: str, total: float | None) -> Iterator[Callable[[float], None]]:
        """Shows work of this size as it goes on. What it yields takes each amount done."""
        yield lambda done: None
