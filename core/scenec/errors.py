"""The exceptions that scenec raises, and helpers for formatting messages."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

# Control characters, line separators, marks that reverse the text's direction, and bytes that are not UTF-8
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class ScenecError(Exception):
    """The base class of all errors that scenec reports to the user. It prints as `file:line:column: message`.

    Args:
        message: A sentence that says what is wrong and what to do about it.
        file: The file that the error is about.
        line: The line number in that file, starting from 1.
        column: The column number in that line, starting from 1.

    Example:
        ```python
        import scenec

        try:
            scenec.read("missing.glb")
        except scenec.ScenecError as error:
            assert error.exit_status == 1
        ```
    """

    exit_status = 1
    """The exit status of a command that fails with this error."""
    others: Sequence["ScenecError"] = ()
    """Further errors that were found at the same time. Each is printed on its own line."""

    def __init__(
        self, message: str, file: Path | None = None, line: int | None = None, column: int | None = None
    ) -> None:
        super().__init__(message)
        self.message = message
        """The description of the error, without its location."""
        self.file = file
        """The file that the error is about, if it is known."""
        self.line = line
        """The line number in `file`, if it is known."""
        self.column = column
        """The column number in that line, if it is known."""

    def __str__(self) -> str:
        return "\n".join([with_location(self.message, self.file, self.line, self.column), *map(str, self.others)])


class InputError(ScenecError):
    """Raised when an input is missing, damaged, ambiguous or too large."""


class OutputError(ScenecError):
    """Raised when an output cannot be written."""


class UsageError(ScenecError):
    """Raised when a command, a call or a pipeline is invalid."""

    exit_status = 2
    """The exit status of a command that fails with this error."""


class StageError(ScenecError):
    """Raised when a stage fails because of a bug in scenec or in a plugin."""

    exit_status = 3
    """The exit status of a command that fails with this error."""


class ScenecWarning(UserWarning):
    """The category of scenec's warnings: a job has continued, but its result may not be what the user intended."""


def printable(text: str) -> str:
    """Returns text on one line, with control characters escaped so that a terminal does not interpret them."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def with_location(message: str, file: Path | None, line: int | None = None, column: int | None = None) -> str:
    """Formats a message as `file:line:column: message`, which editors can parse."""
    if file is None:
        return printable(message)
    numbers = [str(number) for number in (line, column) if number]
    return ":".join([format_path(file), *numbers, f" {printable(message)}"])


def short_path(path: Path) -> Path:
    """Returns a path without `..`, relative to the working directory if it is below that directory."""
    absolute = path.parent.resolve() / path.name
    return absolute.relative_to(Path.cwd()) if absolute.is_relative_to(Path.cwd()) else absolute


def format_path(path: Path) -> str:
    """Formats a path for a message."""
    return printable(str(short_path(path)))


def quoted(value: object) -> str:
    """Formats a user's value for a message, escaped and truncated to 60 characters."""
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def approximately(number: float, digits: int = 2) -> str:
    """Formats a number for a message, rounded to a few significant digits, as in 210 and not 2.1e+02."""
    return f"{float(f'{number:.{digits}g}'):g}"


def suggestion(word: object, valid: Iterable[str]) -> str:
    """Returns a hint for a misspelt word: the closest valid word, or a list of all of them."""
    from difflib import get_close_matches

    choices = sorted(valid)
    if nearest := get_close_matches(str(word).lower()[:100], choices, n=1, cutoff=0.55):
        return f"did you mean {nearest[0]!r}?"
    return f"choose from {', '.join(choices)}" if choices else "there are none"
