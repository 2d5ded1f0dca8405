"""Plans a job for each of many files, and refuses the whole plan if they would get in each other's way."""

import copy
import glob
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from scenec.errors import InputError, ScenecError, UsageError, quoted, shown
from scenec.pipeline.check import check
from scenec.pipeline.document import Document
from scenec.pipeline.job import Job
from scenec.pipeline.settings import Setting, spell_out
from scenec.stages import Importer
from scenec.stages.paths import typed_path
from scenec.stages.registry import installed

_PLACEHOLDERS = ("path", "stem")


@dataclass(frozen=True)
class Task:
    """A job that is not checked yet. It can be sent to another process."""

    source: Path
    document: Document
    settings: Sequence[Setting]
    fills_in: bool = False
    """Whether `{path}` and `{stem}` stand for the source."""

    def job(self) -> Job:
        document, settings = self._filled_in()
        return check(document, installed(), settings)

    def _filled_in(self) -> tuple[Document, list[Setting]]:
        document = copy.deepcopy(self.document)
        if not self.fills_in:
            return document, list(self.settings)
        document.data = _filled(document.data, self.source)
        return document, [replace(setting, value=_filled(setting.value, self.source)) for setting in self.settings]

    def paths(self, section: str) -> Iterator[Path]:
        """As far as they can be told without a check."""
        document, settings = self._filled_in()
        spell_out(document)
        for setting in (setting for setting in settings if not setting.is_bare):
            setting.apply(document)
        for entry in document.data[section]:
            for given in entry["path"] if isinstance(entry.get("path"), list) else [entry.get("path")]:
                if isinstance(given, Path) or (isinstance(given, str) and given.strip() and given.isprintable()):
                    yield typed_path(given, document.folder)


def for_each(pipeline: Path, pattern: str, settings: Sequence[str]) -> list[Task]:
    from scenec.pipeline.yaml_text import load

    matches = (Path(match) for match in glob.glob(os.path.expanduser(pattern), recursive=True))  # noqa: PTH111, PTH207
    if not (sources := sorted(match for match in matches if not match.is_dir())):
        raise InputError(f"no file matches {quoted(pattern)}")
    document, parsed = load(pipeline), [Setting.parse(text) for text in settings]
    tasks = [Task(source, document, parsed, fills_in=True) for source in sources]
    if list(tasks[0].paths("inputs")) == list(replace(tasks[0], fills_in=False).paths("inputs")):
        raise UsageError('with --each, an input needs "{path}" or "{stem}" in its path', pipeline)
    return _checked(tasks, in_place=True)


def for_a_folder(
    folder: Path, out: Path, to: str, passes: Sequence[object], settings: Sequence[str]
) -> tuple[list[Task], int]:
    """And the number of files that are not scenes."""
    registry, suffix, parsed = installed(), "." + to.lower().lstrip("."), [Setting.parse(text) for text in settings]
    if not any(setting.keys == ("outputs", "0", "type") for setting in parsed):
        registry.exporter_for(Path(f"*{suffix}"))
    named = [setting.value for setting in parsed if setting.keys in (("type",), ("inputs", "0", "type"))]
    only = registry.named(Importer, named[-1]) if named else None
    files, tasks = list(_files_below(folder, out)), []
    for path in files:
        if (own := registry.suffix_in_a_folder(path, only)) is not None:
            output = out / path.relative_to(folder).with_name(path.name[: len(path.name) - len(own)] + suffix)
            tasks.append(Task(path, Document({"inputs": [path], "passes": list(passes), "outputs": [output]}), parsed))
    if not tasks:
        raise InputError(
            "holds no file that scenec converts; for pictures, text or archives, add --set type=NAME", folder
        )
    return _checked(tasks, in_place=False), len(files) - len(tasks)


def _files_below(folder: Path, out: Path) -> Iterator[Path]:
    """But for hidden ones, and the results of an earlier run."""

    def refuse(error: OSError) -> None:
        raise error

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(
            name for name in folders if name[0] != "." and Path(parent, name).resolve() != out.resolve()
        )
        yield from (Path(parent, name) for name in sorted(names) if name[0] != ".")


def _checked(tasks: list[Task], *, in_place: bool) -> list[Task]:
    sources = {_place(task.source): task for task in tasks}
    writers: dict[str, Task] = {}
    for task in tasks:
        for output in task.paths("outputs"):
            if (other := writers.setdefault(place := _place(output), task)) is not task:
                raise UsageError(f"{shown(other.source)} and {shown(task.source)} would both become {shown(output)}")
            if place in sources and not (in_place and sources[place] is task):
                raise UsageError(
                    f"{shown(output)} is an input, and would be overwritten; choose another place for the outputs"
                )
    # A mistake in the pipeline would fail every file, and is better said once.
    mistakes = []
    for task in {task.source.suffix.lower(): task for task in reversed(tasks)}.values():
        try:
            further = set(task.job().outputs) - set(task.paths("outputs"))  # such as a plot
            second = next((other for other in tasks if other is not task), None)
            shared = further.intersection(second.job().outputs) if further and second else set()
        except ScenecError as error:
            mistakes += [error] * isinstance(error, UsageError)
        else:
            if shared:
                raise UsageError(f"every file would write {shown(min(shared))}; use --each, with {{stem}} in its name")
            return tasks
    if mistakes:
        raise mistakes[0]
    return tasks


def _place(path: Path) -> str:
    whole = os.path.realpath(path)
    return whole.casefold() if sys.platform in ("darwin", "win32") else whole


def _filled(value: Any, source: Path) -> Any:
    if value in [{name: None} for name in _PLACEHOLDERS]:  # What YAML makes of {path} with no quotes
        value = f"{{{next(iter(value))}}}"
    if isinstance(value, dict):
        return {key: _filled(item, source) for key, item in value.items()}
    if isinstance(value, list):
        return [_filled(item, source) for item in value]
    if not isinstance(value, str):
        return value
    parts = (part.replace("{stem}", source.stem) for part in value.split("{path}"))
    return type(value)(str(source.absolute()).join(parts))
