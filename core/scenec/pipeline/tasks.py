"""Plans a job for each of many files, and refuses the whole plan if they would get in each other's way."""

import copy
import glob
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from scenec.errors import InputError, ScenecError, UsageError, quoted, shown
from scenec.pipeline.check import check
from scenec.pipeline.document import Document
from scenec.pipeline.job import Job
from scenec.pipeline.settings import Setting, spell_out
from scenec.runtime.paths import typed_path
from scenec.stages import Importer
from scenec.stages.registry import installed

_PLACEHOLDERS = ("path", "stem")


class Task(NamedTuple):
    """A job that is not checked yet. It can be sent to another process, and is small, since there may be a million."""

    name: str
    """The source's path."""
    document: Document
    """One for all of a batch."""
    settings: Sequence[Setting]
    output: str | None = None
    """Given for a folder's file. Otherwise `{path}` and `{stem}` in the document stand for the source."""

    @property
    def source(self) -> Path:
        """The file that it is for."""
        return Path(self.name)

    def job(self) -> Job:
        """Checks it."""
        document, settings = self._filled_in()
        return check(document, installed(), settings)

    def paths(self, section: str) -> list[Path]:
        """As far as they can be told without a check."""
        if self.output and all(setting.is_bare for setting in self.settings):
            return [Path(self.name if section == "inputs" else self.output)]
        return list(_paths(*self._filled_in(), section))

    def _filled_in(self) -> tuple[Document, list[Setting]]:
        document = copy.deepcopy(self.document)
        if self.output:
            document.data |= {"inputs": [self.source], "outputs": [Path(self.output)]}
            return document, list(self.settings)
        document.data = _filled(document.data, self.source)
        return document, [replace(setting, value=_filled(setting.value, self.source)) for setting in self.settings]


def _paths(document: Document, settings: Sequence[Setting], section: str) -> Iterator[Path]:
    spell_out(document)
    for setting in (setting for setting in settings if not setting.is_bare):
        setting.apply(document)
    for entry in document.data[section]:
        for given in entry["path"] if isinstance(entry.get("path"), list) else [entry.get("path")]:
            if isinstance(given, Path) or (isinstance(given, str) and given.strip() and given.isprintable()):
                yield typed_path(given, document.folder)


class Batch(NamedTuple):
    """The tasks for many files, and what was not taken."""

    tasks: list[Task]
    passed_over: int = 0
    """Files that are no scenes, are hidden, or lie in the output folder."""
    links: Sequence[Path] = ()
    """Links to folders elsewhere. They are not followed, since a downloaded folder could point anywhere."""


def for_each(pipeline: Path, pattern: str, settings: Sequence[str], is_result: Callable[[Path], bool]) -> Batch:
    """A task for each file that matches the pattern, unless it is the result of an earlier run."""
    from scenec.pipeline.yaml_text import load

    matches = (Path(match) for match in glob.glob(os.path.expanduser(pattern), recursive=True))  # noqa: PTH111, PTH207
    files = sorted(match for match in matches if not match.is_dir())
    sources = [file for file in files if not is_result(file)]
    if not sources:
        raise InputError(f"no file matches {quoted(pattern)}" + (", but for this pipeline's results" if files else ""))
    document = load(pipeline)
    parsed = [Setting.parse(text) for text in settings]
    tasks = [Task(str(source), document, parsed) for source in sources]
    if tasks[0].paths("inputs") == list(_paths(copy.deepcopy(document), parsed, "inputs")):
        raise UsageError('with --each, an input needs "{path}" or "{stem}" in its path', pipeline)
    return Batch(_checked(tasks, in_place=True), len(files) - len(sources))


def for_a_folder(
    folder: Path,
    out: Path,
    to: str,
    passes: Sequence[object],
    settings: Sequence[str],
    is_result: Callable[[Path], bool],
) -> Batch:
    """A task for each scene below the folder, unless it is the result of an earlier run."""
    registry = installed()
    suffix = "." + to.lower().lstrip(".")
    parsed = [Setting.parse(text) for text in settings]
    if not any(setting.keys == ("outputs", "0", "type") for setting in parsed):
        registry.exporter_for(Path(f"*{suffix}"))
    named = [setting.value for setting in parsed if setting.keys in (("type",), ("inputs", "0", "type"))]
    only = registry.named(Importer, named[-1]) if named else None
    document = Document({"passes": list(passes)})
    real_folder, real_out = folder.resolve(), out.resolve()
    tasks, links = [], []
    passed_over = 0
    for parent, subfolders, names in _walk(folder):
        links += [path for path in subfolders if path.is_symlink() and not path.resolve().is_relative_to(real_folder)]
        mirror = out / parent.relative_to(folder)
        is_in_out = real_folder in real_out.parents and parent.resolve().is_relative_to(real_out)
        for path in (parent / name for name in names if not is_result(parent / name)):
            own = None if is_in_out or path.name[0] == "." else registry.suffix_in_a_folder(path, only)
            if own is None:
                passed_over += 1
            else:
                output = mirror / (path.name[: len(path.name) - len(own)] + suffix)
                tasks.append(Task(str(path), document, parsed, str(output)))
    if not tasks:
        advice = "for pictures, text or archives, add --set type=NAME"
        raise InputError(f"holds no file that scenec converts; {advice}", folder)
    return Batch(_checked(tasks, in_place=False), passed_over, [link for link in links if link.resolve() != real_out])


def _walk(folder: Path) -> Iterator[tuple[Path, list[Path], list[str]]]:
    """Each folder that is not hidden, with its subfolders and the names of its files."""

    def refuse(error: OSError) -> None:
        raise error

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if name[0] != ".")
        yield Path(parent), [Path(parent, name) for name in folders], sorted(names)


def _checked(tasks: list[Task], *, in_place: bool) -> list[Task]:
    real_folder = cache(os.path.realpath)
    sources = {_place(task.name, real_folder): task for task in tasks}
    writers: dict[str, Task] = {}
    for task in tasks:
        for output in task.paths("outputs"):
            place = _place(str(output), real_folder)
            other = writers.setdefault(place, task)
            if other is not task:
                raise UsageError(f"{shown(other.source)} and {shown(task.source)} would both become {shown(output)}")
            if place in sources and not (in_place and sources[place] is task):
                raise UsageError(
                    f"{shown(output)} is an input, and would be overwritten; choose another place for the outputs"
                )
    # A mistake in the pipeline would fail every file, and is better said once.
    mistakes = []
    for task in {task.name.rpartition(".")[2].lower(): task for task in reversed(tasks)}.values():
        try:
            further = set(task.job().outputs) - set(task.paths("outputs"))  # such as a plot
            second = next((other for other in tasks if other is not task), None)
            shared = further.intersection(second.job().outputs) if further and second else set()
        except UsageError as error:
            mistakes.append(error)
        except ScenecError:
            continue
        else:
            if shared:
                raise UsageError(f"every file would write {shown(min(shared))}; use --each, with {{stem}} in its name")
            return tasks
    if mistakes:
        raise mistakes[0]
    return tasks


def _place(path: str, real_folder: Callable[[str], str]) -> str:
    folder, name = os.path.split(path)
    whole = os.path.realpath(path) if os.path.islink(path) else os.path.join(real_folder(folder), name)  # noqa: PTH114, PTH118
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
