"""Checks a whole pipeline before any work starts, and turns it into a job."""

import glob
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from scenec.errors import InputError, ScenecError, StageError, UsageError, quoted, shown, suggestion
from scenec.pipeline.document import Document, Location
from scenec.pipeline.job import Job, Step
from scenec.pipeline.option_errors import explain
from scenec.pipeline.settings import SECTIONS, Setting, spell_out
from scenec.runtime.outputs import writable_folder
from scenec.runtime.paths import require_file, typed_path
from scenec.stages import Exporter, Importer, Pass, Stage
from scenec.stages.registry import Registry

FORMAT_VERSION = 1
_MOST_MISTAKES_SHOWN = 10


@dataclass
class _Entry:
    location: Location
    stage: Stage
    paths: list[Path]
    patterns: dict[str, list[Path]] = field(default_factory=dict)


def check(
    document: Document,
    registry: Registry,
    settings: Sequence[Setting] = (),
    needs: Sequence[str] = ("inputs", "outputs"),
) -> Job:
    """The job that `document` describes. The error, if there is one, has a line for each mistake."""
    return _Checker(document, registry).job(settings, needs)


class _Checker:
    def __init__(self, document: Document, registry: Registry) -> None:
        self.document = document
        self.registry = registry
        self.mistakes: list[ScenecError] = []

    def job(self, settings: Sequence[Setting], needs: Sequence[str]) -> Job:
        spell_out(self.document)
        for setting in settings:
            if not setting.is_bare:
                setting.apply(self.document)
        self._check_top(needs)
        entries = [entry for section in SECTIONS for entry in self._entries(section)]
        for setting in settings:
            if setting.is_bare and (owner := self._owner(setting, entries)):
                setting.apply(self.document, owner)
        steps = [step for entry in entries if (step := self._step(entry))]
        self._check_outputs([entry for entry in entries if isinstance(entry.stage, Exporter)])
        if self.mistakes:
            raise _as_one(self.mistakes)
        return Job(steps, self.registry, self.document.file)

    def _note(self, message: str, location: Location, kind: type[ScenecError] = UsageError) -> None:
        self.mistakes.append(self.document.error(kind, message, location))

    @contextmanager
    def _noting(self, location: Location) -> Iterator[None]:
        try:
            yield
        except StageError:
            raise
        except ScenecError as error:
            self._note(str(error), location, type(error))
        except OSError as error:
            self._note(f"{error.filename}: {error.strerror}", location, InputError)

    def _check_top(self, needs: Sequence[str]) -> None:
        data = self.document.data
        known = (*SECTIONS, "version")
        if str(version := data.get("version", FORMAT_VERSION)) != str(FORMAT_VERSION):
            message = f"this scenec reads pipelines of version {FORMAT_VERSION}, not {quoted(version)}; upgrade it"
            raise self.document.error(UsageError, message, ("version",))
        unknown = [key for key in data if key not in known]
        for key in unknown:
            self._note(f"unknown key {quoted(key)}; {suggestion(key, known)}", (key,))
        for section in needs:
            if not data[section] and not unknown:
                self._note(f"the pipeline has no {section}", (section,))

    def _entries(self, section: str) -> Iterator[_Entry]:
        for index, given in enumerate(self.document.data[section]):
            location = (section, index)
            needed = "type" if section == "passes" else "path"
            if given.get(needed) is None:
                self._note(*_lacking(needed, given, location))
            elif section == "passes":
                with self._noting((*location, "type")):
                    yield _Entry(location, self.registry.named(Pass, given["type"]), [])
            else:
                yield from self._file_entry(given, location)

    def _file_entry(self, given: dict[str, Any], location: Location) -> Iterator[_Entry]:
        is_input = location[0] == "inputs"
        stage: Stage | None = None
        paths: list[Path] = []
        patterns: dict[str, list[Path]] = {}
        with self._noting((*location, "type")):
            if (name := given.get("type")) is not None:
                stage = self.registry.named(Importer, name) if is_input else self.registry.named(Exporter, name)
        with self._noting((*location, "path")):
            paths = self._input_paths(given["path"], patterns) if is_input else [self._path(given["path"])]
            if name is None:
                stage = self._importer_for(paths) if is_input else self.registry.exporter_for(paths[0])
        if stage:
            yield _Entry(location, stage, paths, patterns)

    def _importer_for(self, paths: list[Path]) -> Importer[Any]:
        importer, *others = dict.fromkeys(map(self.registry.importer_for, paths))
        if others:
            raise UsageError(f"these files are of several kinds, such as {importer.name} and {others[0].name}")
        return importer

    def _path(self, text: object) -> Path:
        if not isinstance(text, str | os.PathLike):
            raise UsageError(f"path should be the path of a file, not {quoted(text)}")
        try:
            return typed_path(text, self.document.folder)
        except ValueError as error:
            raise UsageError(f"path {error}") from None

    def _input_paths(self, given: Any, patterns: dict[str, list[Path]]) -> list[Path]:
        """Each pattern among them goes into `patterns`, with its matches."""
        paths = []
        for text in given if isinstance(given, list | tuple) and given else [given]:
            path = self._path(text)
            if path.exists() or not glob.has_magic(str(text)):
                paths.append(path)
                continue
            # Only what was typed is a pattern: the pipeline's own folder may have brackets in its name.
            pattern = str(typed_path(text, Path(glob.escape(str(self.document.folder)))))
            found = map(Path, glob.glob(pattern, recursive=True))  # noqa: PTH207
            matches = sorted(match for match in found if not match.is_dir())
            if not matches:
                raise InputError("no file matches", path)
            patterns[pattern] = matches
            known = set(paths)  # A file that two patterns match would stand in the scene twice.
            paths += [match for match in matches if match not in known]
        for path in paths:
            require_file(path)
        return paths

    def _owner(self, setting: Setting, entries: list[_Entry]) -> Location | None:
        """The one entry whose stage has the option that a bare setting names."""
        name = setting.keys[0]
        owners = [entry.location for entry in entries if name in entry.stage.options.model_fields]
        # An option of a rival importer goes to that input, whose own message then names the `type` to give.
        owners = owners or [e.location for e in entries if any(name in s.options.model_fields for s in self._rivals(e))]
        owners = owners or [entry.location for entry in entries if self._deferred_by(entry, [name])]
        if len(owners) > 1:
            choices = " or ".join(f"{section}.{index}.{name}" for section, index in owners)
            self.mistakes.append(setting.mistake(f"several stages have this option; write {choices}"))
        elif not owners and not self.mistakes:
            names = {option for entry in entries for option in entry.stage.options.model_fields}
            self.mistakes.append(setting.mistake(f"no stage here has this option; {suggestion(name, names)}"))
        return owners[0] if len(owners) == 1 else None

    def _step(self, entry: _Entry) -> Step | None:
        section, index = entry.location
        reserved = ("type",) if section == "passes" else ("type", "path")
        given = {key: value for key, value in self.document.data[str(section)][index].items() if key not in reserved}
        entry.stage = self._deferred_by(entry, given) or entry.stage
        blank = [key for key in given if (section, index, key) in self.document.blank]
        for key in blank:
            self._note(f"{key} has no value; text that starts with # needs quotes", (section, index, key))
        try:
            options = entry.stage.options.model_validate(given, context={"folder": self.document.folder})
        except ValidationError as error:
            for kind, message, inner in explain(error, entry.stage, given, self._rivals(entry)):
                if not set(inner[:1]) & set(blank):
                    self._note(message, (*entry.location, *inner), kind)
            return None
        except ScenecError:
            raise
        except Exception as error:
            raise StageError(f"{self.registry.title(entry.stage)} crashed in its options: {error!r}") from error
        is_named = self.document.data[str(section)][index].get("type") is not None
        return Step(entry.stage, options, entry.paths, entry.patterns, is_named)

    def _deferred_by(self, entry: _Entry, names: Iterable[str]) -> Stage | None:
        """The exporter that this output's own defers to, if one of these options is that one's alone."""
        if not (isinstance(entry.stage, Exporter) and entry.stage.defers):
            return None
        other = self.registry.named(Exporter, entry.stage.defers.to)
        its_own = other.options.model_fields.keys() - entry.stage.options.model_fields.keys()
        return None if its_own.isdisjoint(names) else other

    def _rivals(self, entry: _Entry) -> list[Stage]:
        """The other importers of this input's suffix."""
        suffixes = {path.suffix.lower() for path in entry.paths if isinstance(entry.stage, Importer)}
        return [s for s in self.registry.stages(Importer) if s is not entry.stage and suffixes & set(s.suffixes)]

    def _check_outputs(self, entries: list[_Entry]) -> None:
        seen = set()
        for entry in entries:
            for path in entry.paths:
                with self._noting((*entry.location, "path")):
                    writable_folder(path)
                    if path.resolve() in seen:
                        raise UsageError(f"{shown(path)} is named as an output twice")
                    seen.add(path.resolve())


def _lacking(needed: str, given: dict[str, Any], location: Location) -> tuple[str, Location]:
    for key in given:
        if key != needed and (hint := suggestion(key, [needed])).endswith("?"):
            return f"unknown key {quoted(key)}; {hint}", (*location, key)
    example = f", as in `- type: {next(iter(given))}`" if needed == "type" and len(given) == 1 else ""
    return f"each of the {location[0]} needs a `{needed}`{example}", location


def _as_one(mistakes: list[ScenecError]) -> ScenecError:
    if len(mistakes) == 1:
        return mistakes[0]
    first, *others = sorted(mistakes, key=lambda mistake: mistake.line or 0)
    if len(mistakes) > _MOST_MISTAKES_SHOWN:
        others[_MOST_MISTAKES_SHOWN - 1 :] = [UsageError(f"and {len(mistakes) - _MOST_MISTAKES_SHOWN} more")]
    worst = max(mistakes, key=lambda mistake: mistake.exit_status)
    error = type(worst)(str(first))
    error.others = others
    return error
