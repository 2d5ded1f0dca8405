"""A pipeline as it was written: plain data, and where each part of it came from."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from scenec.errors import ScenecError

Location = tuple[str | int, ...]
"""Keys and indices from the top, such as ("inputs", 0, "path")."""

Error = TypeVar("Error", bound=ScenecError)


@dataclass
class Document:
    """A pipeline's data, and where each value was written."""

    data: dict[str, Any]
    file: Path | None = None
    lines: dict[Location, int] = field(default_factory=dict)
    blank: set[Location] = field(default_factory=set)
    """Keys with nothing after them."""
    settings: dict[Location, str] = field(default_factory=dict)
    """The `--set` argument that gave a value."""

    @property
    def folder(self) -> Path:
        """Where its relative paths start."""
        return self.file.parent if self.file else Path()

    def error(self, kind: type[Error], message: str, location: Location) -> Error:
        """An error that points at `location`, or else at the nearest thing that holds it."""
        for length in range(len(location), -1, -1):
            if setting := self.settings.get(location[:length]):
                return kind(f"--set {setting}: {message}")
            if line := self.lines.get(location[:length]):
                return kind(message, self.file, line)
        return kind(message, self.file)


def has_our_keys(location: Location) -> bool:
    """Whether a mapping there is the pipeline or one of its entries. Keys further in may be the user's own."""
    return len(location) < 2 or (len(location) == 2 and str(location[1]).isdecimal())
