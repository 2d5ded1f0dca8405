"""What can go wrong, and how it is worded."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

# Control characters, line separators, marks that reverse the text's direction, and bytes that are not UTF-8
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class ScenecError(Exception):
    """A fault that the user is told of in a sentence, with its `file` and `line` where they are known."""

    exit_status = 1
    others: Sequence["ScenecError"] = ()
    """Further faults that were found with it. Each gets a line."""

    def __init__(
        self, message: str, file: Path | None = None, line: int | None = None, column: int | None = None
    ) -> None:
        super().__init__(message)
        self.message = message
        self.file = file
        self.line = line
        self.column = column

    def __str__(self) -> str:
        return "\n".join([located(self.message, self.file, self.line, self.column), *map(str, self.others)])


class InputError(ScenecError):
    """An input is missing, damaged, ambiguous or too large."""


class OutputError(ScenecError):
    """An output cannot be written."""


class UsageError(ScenecError):
    """A call or a pipeline is wrong."""

    exit_status = 2


class StageError(ScenecError):
    """A bug in scenec or in a plugin."""

    exit_status = 3


class ScenecWarning(UserWarning):
    """The job went on, but its result may not be what was meant."""


def printable(text: str) -> str:
    """The text on one line, with anything that a terminal would obey written as an escape."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def located(message: str, file: Path | None, line: int | None = None, column: int | None = None) -> str:
    """`file:line:column: message`, as editors read it."""
    if file is None:
        return printable(message)
    numbers = [str(number) for number in (line, column) if number]
    return ":".join([shown(file), *numbers, f" {printable(message)}"])


def short_path(path: Path) -> Path:
    """The path with no `..`, and from the working directory if it lies below it."""
    whole = path.parent.resolve() / path.name
    return whole.relative_to(Path.cwd()) if whole.is_relative_to(Path.cwd()) else whole


def shown(path: Path) -> str:
    """A path for a message."""
    return printable(str(short_path(path)))


def quoted(value: object) -> str:
    """A user's value for a message: escaped, and cut short."""
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def suggestion(word: object, valid: Iterable[str]) -> str:
    """The nearest valid word, or else all of them."""
    from difflib import get_close_matches

    choices = sorted(valid)
    if nearest := get_close_matches(str(word).lower()[:100], choices, n=1, cutoff=0.55):
        return f"did you mean {nearest[0]!r}?"
    return f"choose from {', '.join(choices)}" if choices else "there are none"
