"""Validates a whole pipeline before any work starts, and builds a `Job` from it."""

import glob
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from scenec.errors import InputError, ScenecError, StageError, UsageError, format_path, quoted, suggestion
from scenec.pipeline.document import Document, Location
from scenec.pipeline.job import Job, Step
from scenec.pipeline.option_errors import explain
from scenec.pipeline.settings import SECTIONS, Setting, expand_short_forms
from scenec.runtime.outputs import writable_folder
from scenec.runtime.paths import require_file, typed_path
from scenec.stages import Exporter, Importer, Pass, Stage
from scenec.stages.registry import Registry

FORMAT_VERSION = 1
_MAX_ERRORS_SHOWN = 10


@dataclass
class _Entry:
    """One input, pass or output of a pipeline, with its stage and its file paths resolved."""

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
    """Validates a pipeline document, with the `--set` settings applied, and returns the job that it describes.

    `needs` lists the sections that must not be empty. If the pipeline is invalid, one error is raised whose message has
    a line for each problem.
    """
    return _Checker(document, registry).job(settings, needs)


class _Checker:
    """Validates one pipeline, and collects all of its errors so that they can be reported together."""

    def __init__(self, document: Document, registry: Registry) -> None:
        self.document = document
        self.registry = registry
        self.errors: list[ScenecError] = []

    def job(self, settings: Sequence[Setting], needs: Sequence[str]) -> Job:
        expand_short_forms(self.document)
        for setting in settings:
            if not setting.is_unqualified:
                setting.apply(self.document)
        self._check_top_level(needs)
        entries = [entry for section in SECTIONS for entry in self._entries(section)]
        for setting in settings:
            if setting.is_unqualified and (target := self._target_of(setting, entries)):
                setting.apply(self.document, target)
        steps = [step for entry in entries if (step := self._step(entry))]
        self._check_outputs([entry for entry in entries if isinstance(entry.stage, Exporter)])
        if self.errors:
            raise _combine_errors(self.errors)
        return Job(steps, self.registry, self.document.file)

    def _add_error(self, message: str, location: Location, kind: type[ScenecError] = UsageError) -> None:
        self.errors.append(self.document.error(kind, message, location))

    @contextmanager
    def _collecting_errors(self, location: Location) -> Iterator[None]:
        """Records an error that is raised in the block against a location in the pipeline, and then continues."""
        try:
            yield
        except StageError:
            raise
        except ScenecError as error:
            self._add_error(str(error), location, type(error))
        except OSError as error:
            self._add_error(f"{error.filename}: {error.strerror}", location, InputError)

    def _check_top_level(self, needs: Sequence[str]) -> None:
        data = self.document.data
        known = (*SECTIONS, "version")
        if str(version := data.get("version", FORMAT_VERSION)) != str(FORMAT_VERSION):
            message = f"pipeline version {quoted(version)} is not supported (only {FORMAT_VERSION} is); upgrade scenec"
            raise self.document.error(UsageError, message, ("version",))
        unknown = [key for key in data if key not in known]
        for key in unknown:
            self._add_error(f"unknown key {quoted(key)}; {suggestion(key, known)}", (key,))
        for section in needs:
            if not data[section] and not unknown:
                self._add_error(f"the pipeline has no {section}", (section,))

    def _entries(self, section: str) -> Iterator[_Entry]:
        for index, given in enumerate(self.document.data[section]):
            location = (section, index)
            needed = "type" if section == "passes" else "path"
            if given.get(needed) is None:
                self._add_error(*_missing_key_error(needed, given, location))
            elif section == "passes":
                with self._collecting_errors((*location, "type")):
                    yield _Entry(location, self.registry.named(Pass, given["type"]), [])
            else:
                yield from self._file_entry(given, location)

    def _file_entry(self, given: dict[str, Any], location: Location) -> Iterator[_Entry]:
        is_input = location[0] == "inputs"
        stage: Stage | None = None
        paths: list[Path] = []
        patterns: dict[str, list[Path]] = {}
        with self._collecting_errors((*location, "type")):
            if (name := given.get("type")) is not None:
                stage = self.registry.named(Importer, name) if is_input else self.registry.named(Exporter, name)
        with self._collecting_errors((*location, "path")):
            paths = self._input_paths(given["path"], patterns) if is_input else [self._path(given["path"])]
            if name is None:
                stage = self._importer_for(paths) if is_input else self.registry.exporter_for(paths[0])
        if stage:
            yield _Entry(location, stage, paths, patterns)

    def _importer_for(self, paths: list[Path]) -> Importer[Any]:
        importer, *others = dict.fromkeys(map(self.registry.importer_for, paths))
        if others:
            names = f"{importer.name} and {others[0].name}"
            raise UsageError(f"these files need different importers, such as {names}; list them as separate inputs")
        return importer

    def _path(self, text: object) -> Path:
        if not isinstance(text, str | os.PathLike):
            raise UsageError(f"path should be the path of a file, not {quoted(text)}")
        try:
            return typed_path(text, self.document.folder)
        except ValueError as error:
            raise UsageError(f"path {error}") from None

    def _input_paths(self, given: Any, patterns: dict[str, list[Path]]) -> list[Path]:
        """Returns the files that an input's `path` names, with glob patterns expanded.

        Each pattern is also added to `patterns`, together with its matches.
        """
        paths = []
        for text in given if isinstance(given, list | tuple) and given else [given]:
            path = self._path(text)
            if path.exists() or not glob.has_magic(str(text)):
                paths.append(path)
                continue
            # The pipeline's folder is escaped, because its name may contain glob characters such as brackets.
            pattern = str(typed_path(text, Path(glob.escape(str(self.document.folder)))))
            found = map(Path, glob.glob(pattern, recursive=True))  # noqa: PTH207
            matches = sorted(match for match in found if not match.is_dir())
            if not matches:
                raise InputError("no file matches this pattern", path)
            patterns[pattern] = matches
            known = set(paths)  # Otherwise a file that matches two patterns would be read twice.
            paths += [match for match in matches if match not in known]
        for path in paths:
            require_file(path)
        return paths

    def _target_of(self, setting: Setting, entries: list[_Entry]) -> Location | None:
        """Returns the location of the entry that a setting such as `--set step=2` applies to.

        Records an error and returns None unless exactly one entry's stage has that option.
        """
        name = setting.keys[0]
        targets = [entry.location for entry in entries if name in entry.stage.options.model_fields]
        # If another importer for the same suffix has the option, use that input. Its error then suggests a `type`.
        targets = targets or [
            e.location for e in entries if any(name in s.options.model_fields for s in self._alternative_importers(e))
        ]
        targets = targets or [entry.location for entry in entries if self._deferred_exporter(entry, [name])]
        if len(targets) > 1:
            choices = " or ".join(f"{section}.{index}.{name}" for section, index in targets)
            self.errors.append(setting.error(f"several stages have this option; write {choices}"))
        elif not targets and not self.errors:
            names = {option for entry in entries for option in entry.stage.options.model_fields}
            self.errors.append(setting.error(f"no stage in the pipeline has this option; {suggestion(name, names)}"))
        return targets[0] if len(targets) == 1 else None

    def _step(self, entry: _Entry) -> Step | None:
        """Validates an entry's options and returns its step, or records the errors and returns None."""
        section, index = entry.location
        reserved = ("type",) if section == "passes" else ("type", "path")
        given = {key: value for key, value in self.document.data[str(section)][index].items() if key not in reserved}
        entry.stage = self._deferred_exporter(entry, given) or entry.stage
        blank = [key for key in given if (section, index, key) in self.document.blank]
        for key in blank:
            self._add_error(f"{key} has no value; text that starts with # needs quotes", (section, index, key))
        try:
            options = entry.stage.options.model_validate(given, context={"folder": self.document.folder})
        except ValidationError as error:
            for kind, message, inner in explain(error, entry.stage, given, self._alternative_importers(entry)):
                if not set(inner[:1]) & set(blank):
                    self._add_error(message, (*entry.location, *inner), kind)
            return None
        except ScenecError:
            raise
        except Exception as error:
            raise StageError(
                f"{self.registry.title(entry.stage)} crashed while validating its options: {error!r}"
            ) from error
        is_named = self.document.data[str(section)][index].get("type") is not None
        return Step(entry.stage, options, entry.paths, entry.patterns, is_named)

    def _deferred_exporter(self, entry: _Entry, names: Iterable[str]) -> Stage | None:
        """Returns the exporter that an output is redirected to because of its option `names`, or None.

        That is the target of its exporter's `Deferral`, if one of the options belongs only to that target.
        """
        if not (isinstance(entry.stage, Exporter) and entry.stage.defers):
            return None
        other = self.registry.named(Exporter, entry.stage.defers.to)
        exclusive = other.options.model_fields.keys() - entry.stage.options.model_fields.keys()
        return None if exclusive.isdisjoint(names) else other

    def _alternative_importers(self, entry: _Entry) -> list[Stage]:
        """Returns the importers, other than the one chosen for a pipeline input, that support its file suffix."""
        suffixes = {path.suffix.lower() for path in entry.paths if isinstance(entry.stage, Importer)}
        return [s for s in self.registry.stages(Importer) if s is not entry.stage and suffixes & set(s.suffixes)]

    def _check_outputs(self, entries: list[_Entry]) -> None:
        seen = set()
        for entry in entries:
            for path in entry.paths:
                with self._collecting_errors((*entry.location, "path")):
                    writable_folder(path)
                    if path.resolve() in seen:
                        raise UsageError(f"{format_path(path)} is named as an output twice")
                    seen.add(path.resolve())


def _missing_key_error(needed: str, given: dict[str, Any], location: Location) -> tuple[str, Location]:
    """Returns the message and the location of the error for an entry that lacks its `path` or `type` key."""
    for key in given:
        if key != needed and (hint := suggestion(key, [needed])).endswith("?"):
            return f"unknown key {quoted(key)}; {hint}", (*location, key)
    example = f", as in `- type: {next(iter(given))}`" if needed == "type" and len(given) == 1 else ""
    return f"each of the {location[0]} needs a `{needed}`{example}", location


def _combine_errors(errors: list[ScenecError]) -> ScenecError:
    """Combines several errors into one, which lists them in line order and has the highest exit status."""
    if len(errors) == 1:
        return errors[0]
    first, *others = sorted(errors, key=lambda error: error.line or 0)
    if len(errors) > _MAX_ERRORS_SHOWN:
        others[_MAX_ERRORS_SHOWN - 1 :] = [UsageError(f"and {len(errors) - _MAX_ERRORS_SHOWN} more")]
    worst = max(errors, key=lambda error: error.exit_status)
    error = type(worst)(str(first))
    error.others = others
    return error
