"""Splits VRML text into tokens. A whole run of numbers is one token, and so are DEF, USE and ROUTE with their names."""

import re
from bisect import bisect_right
from functools import cached_property
from pathlib import Path

from scenec.errors import InputError, quoted

END = ""

_COMMENT = r"#[^\n]*+"
_GAP = rf"(?:[\s,]++|{_COMMENT})++"
NAME = r'[^\s,{}\[\]#"]++'
_EVENT = r'([^\s,{}\[\]#"]+?)\s*+\.\s*+([^\s,.{}\[\]#"]++)(?![^\s,#])'
ROUTE = re.compile(rf"ROUTE{_GAP}{_EVENT}{_GAP}TO{_GAP}{_EVENT}", re.ASCII)
_PLAIN = r"[-+.0-9 \t-\r,]*+"  # Ranges are quicker to match than \d and \s.
_TOKENS = (
    r"[{}\]]",
    rf"[-+.\d]{_PLAIN}(?:(?:(?<=[\d.])[eE](?=[-+]?\d)|(?<=0)[xX][\da-fA-F]++){_PLAIN})*+",
    rf"(?:DEF|USE){_GAP}{NAME}",
    rf"ROUTE{_GAP}{NAME}(?:\s*+\.\s*+{NAME}|(?<=\.)\s++{NAME})?{_GAP}TO{_GAP}{NAME}(?:\s*+\.\s*+{NAME}|(?<=\.)\s++{NAME})?",
    NAME,
    r"\[",
    r'"(?:[^"\\]++|\\.)*+"?',
    _COMMENT,
)
_WHOLE_LIST = r"\[[\s,]*+[-+.\d][^\]]*+\]?"


def _pattern(*tokens: str) -> re.Pattern[str]:
    return re.compile(rf"[ \t-\r,]*+({'|'.join(tokens)}|\Z)", re.ASCII | re.DOTALL)


_QUICK = _pattern(_WHOLE_LIST, *_TOKENS)


class File:
    """The file that elements were read from. Unless it is a `Text`, their tokens are numbered by their lines."""

    def __init__(self, path: Path, version: int) -> None:
        self.path = path
        self.version = version
        """1 or 97 for VRML, and 3 or 4 for X3D."""
        self.metres = 1.0
        """Its unit of length."""

    def line(self, token: int) -> int:
        """The line that the token of this number is on, from 1."""
        return token

    def error(self, message: str, token: int) -> InputError:
        """An error at a token."""
        return InputError(message, self.path, token)


class Text(File):
    """A file of the Classic syntax, with plain line ends. It finds a token's line and column only when asked."""

    def __init__(self, text: str, path: Path, version: int) -> None:
        super().__init__(path, version)
        self._text = text
        self._pattern = _QUICK

    def tokens(self) -> tuple[list[str], list[tuple[int, str]]]:
        """The tokens, closed by `END`; and each comment with the number of the token after it."""
        tokens: list[str] = self._pattern.findall(self._text)
        tokens += END, END
        marked = _with_a_hash(tokens, self._text.count("#", 0, self._text.rfind("#") + 1))
        if self._pattern is _QUICK and any(tokens[number][0] == "[" for number in marked):
            # Skipping to a list's `]` is several times faster, but blind to comments.
            self._pattern = _pattern(*_TOKENS)
            return self.tokens()
        marked = [number for number in marked if tokens[number][0] == "#"]
        comments = [(number - earlier, tokens[number].rstrip()) for earlier, number in enumerate(marked)]
        if marked:
            tokens[: marked[-1] + 1] = [token for token in tokens[: marked[-1]] if token[:1] != "#"]
        return tokens, comments

    def line(self, token: int) -> int:
        """The line that the token of this number is on, from 1."""
        return bisect_right(self._line_starts, self._offset(token))

    def error(self, message: str, token: int, within: int = 0) -> InputError:
        """An error `within` characters into a token."""
        offset = self._offset(token) + within
        line = self._text.count("\n", 0, offset) + 1
        return InputError(message, self.path, line, offset - self._text.rfind("\n", 0, offset))

    def _offset(self, token: int) -> int:
        return self._offsets[min(token, len(self._offsets) - 1)]

    @cached_property
    def _offsets(self) -> list[int]:
        starts = (found.start(1) for found in self._pattern.finditer(self._text))
        return [start for start in starts if not self._text.startswith("#", start)]

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self._text))]


def _with_a_hash(tokens: list[str], hashes: int) -> list[int]:
    """The numbers of the tokens that hold them. Most files have them all at the top."""
    marked = []
    for number, token in enumerate(tokens if hashes else ()):
        if "#" in token:
            marked.append(number)
            hashes -= token.count("#")
            if not hashes:
                break
    return marked


def described(token: str) -> str:
    """A token, as a message quotes it."""
    return quoted(token.split("\n")[0].strip(" ,")[:30]) if token else "the end of the file"
