"""Parses `--set KEY=VALUE` arguments, and applies them to a pipeline."""

from dataclasses import dataclass
from typing import Any

from scenec.errors import ScenecError, UsageError, quoted, suggestion
from scenec.pipeline.document import Document, Location, has_schema_keys
from scenec.runtime.paths import CommandLineText
from scenec.stages.options import normalise_key

SECTIONS = ("inputs", "passes", "outputs")
_KEYWORDS = {"true": True, "false": False, "null": None}


@dataclass(frozen=True)
class Setting:
    """One parsed `--set KEY=VALUE` argument."""

    keys: tuple[str, ...]
    value: object
    text: str

    @classmethod
    def parse(cls, text: str) -> "Setting":
        """Parses the `KEY=VALUE` text of a `--set` argument."""
        key, equals, value = text.partition("=")
        if not equals or not key.strip():
            raise UsageError(f"--set takes KEY=VALUE, such as inputs.0.path=hill.png, not {quoted(text)}")
        typed = key.split(".")
        # An unqualified option name is normalised like a key of an entry.
        start: Location = () if normalise_key(typed[0]) in SECTIONS else ("inputs", 0)
        location = start
        for part in typed:
            location += (normalise_key(part) if has_schema_keys(location) else part.strip(),)
        try:
            return cls(tuple(map(str, location[len(start) :])), _parse_value(value, location), text[:80])
        except ScenecError as error:
            raise UsageError(f"--set {key}: {error}") from None

    @property
    def is_unqualified(self) -> bool:
        """Whether the key is only an option name, such as `step`, so that scenec must find the stage that has it."""
        return self.keys[0] not in (*SECTIONS, "path", "type") and not "".join(self.keys[1:2]).isdecimal()

    def apply(self, document: Document, within: Location = ()) -> None:
        """Writes the value into a pipeline document. The setting's key is relative to the location `within`."""
        keys = [*map(str, within), *self.keys]
        if keys in (["path"], ["type"]):
            if isinstance(inputs := document.data.get("inputs"), list) and len(inputs) > 1:
                raise self.error(f"the pipeline has several inputs; specify one, as in inputs.0.{keys[0]}")
            keys = ["inputs", "0", *keys]
        if keys[0] not in SECTIONS:
            raise self.error(f"unknown key {quoted(keys[0])}; {suggestion(keys[0], SECTIONS)}")
        container: Any = document.data
        location: Location = ()
        for key in keys[:-1]:
            location += (self._subscript(container, key, location),)
            container = container[int(key)] if isinstance(container, list) else container.setdefault(key, {})
        location += (self._subscript(container, keys[-1], location),)
        container[location[-1]] = self.value
        document.blank.discard(location)
        document.lines = {at: line for at, line in document.lines.items() if at[: len(location)] != location}
        document.settings[location] = self.text
        expand_short_forms(document)

    def error(self, message: str) -> UsageError:
        """Returns a usage error that quotes this `--set` argument."""
        return UsageError(f"--set {self.text}: {message}")

    def _subscript(self, container: object, key: str, location: Location) -> str | int:
        """Returns the list index or mapping key that `key` refers to in a container, or raises an error."""
        name = ".".join(map(str, location))
        if isinstance(container, list):
            if not key.isdecimal() or len(key) > 9 or int(key) >= len(container):
                raise self.error(
                    f"{name} has no item {quoted(key)}; its length is {len(container)}, and indices start at 0"
                )
            return int(key)
        if not isinstance(container, dict):
            raise self.error(f"{name} is a single value, not a list or a mapping")
        return key


def expand_short_forms(document: Document) -> None:
    """Expands a pipeline's short forms in place, so that each section is a list and each entry is a mapping."""
    for section in SECTIONS:
        entries = document.data.get(section)
        if not isinstance(entries, list):
            entries = [] if entries is None else [entries]
            for at in [at for at in document.lines if at[:1] == (section,)]:
                document.lines[section, 0, *at[1:]] = document.lines[at]
            document.blank |= {(section, 0, *at[1:]) for at in document.blank if at[:1] == (section,)}
        key = "type" if section == "passes" else "path"
        document.data[section] = [entry if isinstance(entry, dict) else {key: entry} for entry in entries]


def _parse_value(text: str, location: Location) -> object:
    """Parses the value of a `--set` argument.

    Only a list or a mapping is parsed as YAML, so that `#` and `:` in a file name remain text. Numbers also remain
    text, and are parsed later by the option's type.
    """
    if (
        text.lstrip().startswith(("[", "{"))
        and text.rstrip().endswith(("]", "}"))
        and not text.startswith(("{path}", "{stem}"))
    ):
        from scenec.pipeline.yaml_text import parse

        return _mark_as_command_line(parse(text, None, location).data)
    return _KEYWORDS.get(text.lower(), CommandLineText(text))


def _mark_as_command_line(value: object) -> object:
    """Wraps every string in a `--set` value in `CommandLineText`, so that paths resolve from the working directory."""
    if isinstance(value, list):
        return [_mark_as_command_line(item) for item in value]
    if isinstance(value, dict):
        return {key: _mark_as_command_line(item) for key, item in value.items()}
    return CommandLineText(value) if isinstance(value, str) else value
