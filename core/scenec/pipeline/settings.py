"""`--set KEY=VALUE`: changes to a pipeline from the command line."""

from dataclasses import dataclass
from typing import Any

from scenec.errors import ScenecError, UsageError, quoted, suggestion
from scenec.pipeline.document import Document, Location, has_our_keys
from scenec.runtime.paths import CommandLineText
from scenec.stages.options import plain_key

SECTIONS = ("inputs", "passes", "outputs")
_WORDS = {"true": True, "false": False, "null": None}


@dataclass(frozen=True)
class Setting:
    """One `--set PLACE=VALUE`."""

    keys: tuple[str, ...]
    value: object
    text: str

    @classmethod
    def parse(cls, text: str) -> "Setting":
        """From the text after `--set`."""
        key, equals, value = text.partition("=")
        if not equals or not key.strip():
            raise UsageError(f"--set takes KEY=VALUE, such as inputs.0.path=hill.png, not {quoted(text)}")
        typed = key.split(".")
        start: Location = () if plain_key(typed[0]) in SECTIONS else ("inputs", 0)  # A bare name is an entry's key.
        location = start
        for part in typed:
            location += (plain_key(part) if has_our_keys(location) else part.strip(),)
        try:
            return cls(tuple(map(str, location[len(start) :])), _value(value, location), text[:80])
        except ScenecError as error:
            raise UsageError(f"--set {key}: {error}") from None

    @property
    def is_bare(self) -> bool:
        """Whether it names just an option, and leaves scenec to find the stage."""
        return self.keys[0] not in (*SECTIONS, "path", "type") and not "".join(self.keys[1:2]).isdecimal()

    def apply(self, document: Document, within: Location = ()) -> None:
        """Puts its value into the document. Its place counts from `within`."""
        keys = [*map(str, within), *self.keys]
        if keys in (["path"], ["type"]):
            if isinstance(inputs := document.data.get("inputs"), list) and len(inputs) > 1:
                raise self.mistake(f"there are several inputs; say which, as in inputs.0.{keys[0]}")
            keys = ["inputs", "0", *keys]
        if keys[0] not in SECTIONS:
            raise self.mistake(f"unknown key {quoted(keys[0])}; {suggestion(keys[0], SECTIONS)}")
        holder: Any = document.data
        location: Location = ()
        for key in keys[:-1]:
            location += (self._slot(holder, key, location),)
            holder = holder[int(key)] if isinstance(holder, list) else holder.setdefault(key, {})
        location += (self._slot(holder, keys[-1], location),)
        holder[location[-1]] = self.value
        document.blank.discard(location)
        document.lines = {at: line for at, line in document.lines.items() if at[: len(location)] != location}
        document.settings[location] = self.text
        spell_out(document)

    def mistake(self, message: str) -> UsageError:
        """An error that quotes it."""
        return UsageError(f"--set {self.text}: {message}")

    def _slot(self, holder: object, key: str, location: Location) -> str | int:
        name = ".".join(map(str, location))
        if isinstance(holder, list):
            if not key.isdecimal() or len(key) > 9 or int(key) >= len(holder):
                raise self.mistake(f"{name} is a list of {len(holder)}, counted from 0, and has no item {quoted(key)}")
            return int(key)
        if not isinstance(holder, dict):
            raise self.mistake(f"{name} has no parts")
        return key


def spell_out(document: Document) -> None:
    """Turn the short forms into the long: a section is a list, and each of its entries a mapping."""
    for section in SECTIONS:
        entries = document.data.get(section)
        if not isinstance(entries, list):
            entries = [] if entries is None else [entries]
            for at in [at for at in document.lines if at[:1] == (section,)]:
                document.lines[section, 0, *at[1:]] = document.lines[at]
            document.blank |= {(section, 0, *at[1:]) for at in document.blank if at[:1] == (section,)}
        key = "type" if section == "passes" else "path"
        document.data[section] = [entry if isinstance(entry, dict) else {key: entry} for entry in entries]


def _value(text: str, location: Location) -> object:
    """Only a list or a mapping is read as YAML, so that `#` and `:` in a name stay text. Options parse numbers."""
    if (
        text.lstrip().startswith(("[", "{"))
        and text.rstrip().endswith(("]", "}"))
        and not text.startswith(("{path}", "{stem}"))
    ):
        from scenec.pipeline.yaml_text import parse

        return _marked(parse(text, None, location).data)
    return _WORDS.get(text.lower(), CommandLineText(text))


def _marked(value: object) -> object:
    if isinstance(value, list):
        return [_marked(item) for item in value]
    if isinstance(value, dict):
        return {key: _marked(item) for key, item in value.items()}
    return CommandLineText(value) if isinstance(value, str) else value
