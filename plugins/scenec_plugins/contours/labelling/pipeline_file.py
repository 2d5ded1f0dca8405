"""Reads and updates the pipeline file in which the labelling is saved, preserving whatever the user wrote in it."""

import io
import os
import re
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from scenec.errors import InputError
from scenec.stages import Context
from scenec.text import read_text
from scenec_plugins.contours.options import ContourOptions

_USUAL_PASS = "simplify-terrain"
_COMMENT = re.compile(r"""(?:[^#'"]|'[^']*'|"[^"]*"|(?<=\S)[#'"])*?(?<!\S)(#.*)""")


class PipelineFile:
    """Loads and saves the pipeline file of `scenec label`.

    `entry` is the input that reads the image. It can be changed and then saved.
    """

    def __init__(self, path: Path, image_path: Path) -> None:
        self._path = path
        self._text = _text_of(path)
        self._yaml = YAML()
        self._yaml.indent(mapping=2, sequence=4, offset=2)
        self._yaml.preserve_quotes = True
        self._yaml.width = 10_000
        try:
            self._document = self._yaml.load(self._text) or _new_pipeline(path, image_path)
            self.entry = _find_input(image_path, self._document[_spelling("inputs", self._document)], path.parent)
        except MarkedYAMLError as error:
            raise InputError(str(error.problem), path, error.problem_mark.line + 1) from None
        except (YAMLError, ValueError, TypeError, KeyError):
            raise InputError(
                f"the file is not a pipeline that reads {image_path.name}; choose another file with --pipeline", path
            ) from None

    @property
    def is_current(self) -> bool:
        """Whether the file still has the text that was loaded."""
        return _text_of(self._path) == self._text

    @property
    def options(self) -> ContourOptions:
        """The validated `contours` options of the pipeline input that reads the image."""
        given = {name: value for name, value in self.entry.items() if str(name).lower() not in ("path", "type")}
        try:
            return ContourOptions.model_validate(given, context={"folder": self._path.parent})
        except ValueError:
            raise InputError(
                "the image's options are invalid; run `scenec run --check` on this file for details", self._path
            ) from None

    @property
    def has_other_steps(self) -> bool:
        """Whether the pipeline has an input besides the map image, or a pass other than `simplify-terrain`."""
        inputs, passes = (self._document.get(_spelling(name, self._document)) or [] for name in ("inputs", "passes"))
        return len(inputs) > 1 or any(item != _USUAL_PASS for item in passes)

    def get(self, option: str) -> Any:
        """Returns an option's value as it is written in the file, or None if it is absent."""
        return self.entry.get(_spelling(option, self.entry))

    def set(self, option: str, value: Any) -> None:
        """Sets an option of the image's input, or removes the option if the value is None or empty."""
        name = _spelling(option, self.entry)
        if value or value is False:
            self.entry[name] = flow_sequence(value) if isinstance(value, tuple) else value
        else:
            self.entry.pop(name, None)

    def save(self) -> None:
        """Writes the pipeline file atomically."""
        stream = io.StringIO()
        self._yaml.dump(self._document, stream)
        with Context() as context, context.create(self._path) as file:
            file.write(_with_all_comments(self._text, stream.getvalue()).encode(errors="surrogateescape"))


def flow_sequence(row: tuple[Any, ...]) -> CommentedSeq:
    """Returns a list that is written in YAML's flow style, in brackets on one line."""
    line = CommentedSeq(row)
    line.fa.set_flow_style()
    return line


def _text_of(path: Path) -> str:
    return read_text(path) if path.exists() else ""


def _new_pipeline(path: Path, image_path: Path) -> dict[str, Any]:
    entry = {"path": Path(os.path.relpath(image_path, path.parent)).as_posix(), "type": "contours"}
    return {"inputs": [entry], "passes": [_USUAL_PASS], "outputs": [f"{image_path.stem}.glb"]}


def _find_input(image_path: Path, inputs: list[Any], folder: Path) -> dict[str, Any]:
    for number, entry in enumerate(inputs):
        name = entry if isinstance(entry, str) else entry[_spelling("path", entry)]
        if isinstance(name, str) and (folder / name).resolve() == image_path.resolve():
            inputs[number] = CommentedMap(path=entry) if isinstance(entry, str) else entry
            return inputs[number]  # type: ignore[no-any-return]
    raise KeyError(image_path)


def _spelling(name: str, mapping: dict[str, Any]) -> str:
    """Returns a YAML key as the user spelled it. Keys are case-insensitive, and `-` is equivalent to `_`."""
    return next((key for key in mapping if str(key).lower().replace("-", "_") == name), name)


def _with_all_comments(old: str, new: str) -> str:
    """Returns the new YAML text, with any comments that were lost from the old text restored to their positions.

    ruamel.yaml attaches a comment to the preceding value, so removing that value also removes the comment.
    """
    old_lines, lines = old.splitlines(), new.splitlines()
    kept = {found[1].strip() for line in lines if (found := _COMMENT.match(line))}
    for _, start, stop, first, _ in reversed(SequenceMatcher(None, old_lines, lines, False).get_opcodes()):
        lines[first:first] = [
            line[: len(line) - len(line.lstrip())] + found[1]
            for line in old_lines[start:stop]
            if (found := _COMMENT.match(line)) and found[1].strip() not in kept
        ]
    return "\n".join(lines) + "\n"
