"""Finds the installed stages, and chooses one by name or for a file."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib.metadata import Distribution, entry_points
from pathlib import Path
from typing import Any, TypeVar

import pluggy
from pydantic import ValidationError

from scenec.errors import InputError, UsageError, quoted, suggestion
from scenec.scene import Scene
from scenec.stages import hooks
from scenec.stages.adapters import Adapter
from scenec.stages.context import Context
from scenec.stages.declarations import Exporter, Importer, Pass, Stage

Kind = TypeVar("Kind", Importer[Any], Pass[Any], Exporter[Any])
FileKind = TypeVar("FileKind", Importer[Any], Exporter[Any])

_HEAD_BYTES = 4096


class PluginError(Exception):
    """Raised when a plugin cannot be loaded."""


class Registry:
    """The collection of all plugins' stages."""

    def __init__(self) -> None:
        self.packages: dict[Stage, str] = {}
        """The name of the package that provides each stage."""
        self.adapters: dict[Adapter[Any], str] = {}
        """The name of the package that provides each adapter. Pipelines cannot use these stages."""
        self.failures: list[str] = []
        """A message for each plugin that failed to load, or that crashed while recognising a file."""
        self.tracebacks: list[str] = []
        self.versions: dict[str, str] = {}
        """The version of each package."""
        self._importers: list[Importer[Any]] = []

    def add(self, plugin: object, package: str) -> None:
        """Registers the stages of a module or object that implements the `scenec_stages` hook."""
        version = getattr(plugin, "SCENEC_API", 1)
        if version not in range(hooks.OLDEST_API_VERSION, hooks.API_VERSION + 1):
            supported = f"{hooks.OLDEST_API_VERSION} to {hooks.API_VERSION}"
            raise PluginError(
                f"it needs plugin API {quoted(version)}, and this scenec supports {supported}; upgrade scenec"
            )
        # Each plugin has its own manager, so that a failing plugin can be identified and does not affect the others.
        manager = pluggy.PluginManager(hooks.PROJECT)
        manager.add_hookspecs(hooks)
        manager.register(plugin)
        manager.check_pending()
        stages = [stage for offered in manager.hook.scenec_stages() for stage in offered]
        if not stages or not all(isinstance(stage, (Importer, Pass, Exporter, Adapter)) for stage in stages):
            raise PluginError("it needs a `scenec_stages` hook that returns importers, passes or exporters")
        if package != hooks.PROJECT:  # Tests check the built-in stages, which keeps startup fast.
            for stage in stages:
                _check_declaration(stage)
        self.packages |= {stage: package for stage in stages if not isinstance(stage, Adapter)}
        self.adapters |= {stage: package for stage in stages if isinstance(stage, Adapter)}
        self._importers = self.stages(Importer)

    def stages(self, kind: type[Kind]) -> list[Kind]:
        """Returns the stages of one kind, sorted by name."""
        return sorted((stage for stage in self.packages if isinstance(stage, kind)), key=lambda stage: stage.name)

    def label(self, stage: Stage) -> str:
        """Returns the name that selects a stage: `package:name` if another stage of its kind has the same name."""
        is_ambiguous = any(s is not stage and (s.kind, s.name) == (stage.kind, stage.name) for s in self.packages)
        return self.full_name(stage) if is_ambiguous else stage.name

    def full_name(self, stage: Stage | Adapter[Any]) -> str:
        """Returns a stage's qualified name, `package:name`."""
        return f"{stage_name(self._package_of(stage))}:{stage.name}"

    def title(self, stage: Stage | Adapter[Any]) -> str:
        """Returns the phrase that identifies a stage in messages, such as "the pass flatten of scenec"."""
        return f"the {stage.kind} {stage.name} of {self._package_of(stage)}"

    def adapter_named(self, name: object, adapters: Sequence[Adapter[Any]]) -> Adapter[Any]:
        """Returns the one of these adapters that a name refers to. Raises UsageError if it is unknown or ambiguous."""
        matches = [adapter for adapter in adapters if stage_name(name) in (adapter.name, self.full_name(adapter))]
        if not matches:
            raise UsageError(f"unknown adapter {quoted(name)}; {suggestion(name, (a.name for a in adapters))}")
        if len(matches) > 1:
            raise UsageError(f"several adapters have this name; write {' or '.join(map(self.full_name, matches))}")
        return matches[0]

    def named(self, kind: type[Kind], name: object) -> Kind:
        """Returns the stage that a user's name refers to. Raises UsageError if the name is unknown or ambiguous."""
        stages = self.stages(kind)
        wanted = stage_name(name)
        matches = [stage for stage in stages if wanted == (self.full_name(stage) if ":" in wanted else stage.name)]
        if not matches:
            raise UsageError(f"unknown {kind.kind} {quoted(name)}; {suggestion(name, map(self.label, stages))}")
        if len(matches) > 1:
            packages = " and ".join(map(self.packages.__getitem__, matches))
            choices = map(self.label, matches)
            raise UsageError(f"{packages} each have the {kind.kind} {quoted(name)}; write {' or '.join(choices)}")
        return matches[0]

    def importer_for(self, path: Path, *, ours_first: bool = False) -> Importer[Any]:
        """Chooses an importer by a file's content. The suffix breaks a tie, or decides if no importer recognises it."""
        with path.open("rb") as stream:
            head = stream.read(_HEAD_BYTES)
        importers = self._importers
        by_content = [stage for stage in importers if self._recognises(stage, path, head)]
        matches = _by_suffix(by_content or importers, path) or by_content
        if len(matches) > 1 and not by_content:
            raise InputError(f"the file is not a {path.suffix} file, judging by its first bytes", path)
        if not matches:
            names = ", ".join(_names(importers))
            raise InputError(f"the file is in no format that scenec knows; the importers are: {names}", path)
        return self._single_match(matches, path, ours_first)

    def batch_suffix(self, path: Path, only: Importer[Any] | None) -> str | None:
        """Returns a file's suffix if converting its folder should include the file, judging by suffix or content."""
        stages = [only] if only else self._importers
        name = path.name.lower()
        suffixes = [s for stage in stages for s in stage.suffixes if only or s not in stage.common_suffixes]
        if found := max(filter(name.endswith, suffixes), key=len, default=None):
            return found
        if not path.is_file() or not os.access(path, os.R_OK):
            return None
        with path.open("rb") as stream:
            head = stream.read(_HEAD_BYTES)
        suffix = path.suffix.lower()
        return (
            suffix if any(suffix not in s.common_suffixes and self._recognises(s, path, head) for s in stages) else None
        )

    def exporter_for(self, path: Path, *, ours_first: bool = False) -> Exporter[Any]:
        """Chooses an exporter by a path's suffix.

        `ours_first` prefers a built-in exporter. It is for files that a stage names, where the user cannot choose one.
        """
        exporters = self.stages(Exporter)
        if matches := _by_suffix(exporters, path):
            return self._single_match(matches, path, ours_first)
        suffixes = sorted({suffix for stage in exporters for suffix in stage.suffixes})
        # Suffixes are so short that a similar one is usually another format's, unless it has the very same letters.
        meant = [suffix for suffix in suffixes if set(suffix) == set(path.suffix.lower())]
        hint = f"did you mean {meant[0]!r}?" if meant else f"choose from {', '.join(suffixes)}"
        raise UsageError(f"no exporter writes {quoted(path.name)}; {hint}")

    def _package_of(self, stage: Stage | Adapter[Any]) -> str:
        return self.adapters[stage] if isinstance(stage, Adapter) else self.packages[stage]

    def _recognises(self, stage: Importer[Any], path: Path, head: bytes) -> bool:
        """Calls an importer's `recognise`. A crash is only recorded, because every importer is tried on every file."""
        try:
            return stage.recognise(path, head)
        except Exception as error:
            failure = f"{self.title(stage)} crashed in `recognise`: {error!r}"
            if failure not in self.failures:
                self.failures.append(failure)
            return False

    def _single_match(self, matches: Sequence[FileKind], path: Path, ours_first: bool) -> FileKind:
        matches = [stage for stage in matches if ours_first and self.packages[stage] == hooks.PROJECT] or matches
        if len(matches) > 1:
            labels = list(map(self.label, matches))
            section = "inputs" if isinstance(matches[0], Importer) else "outputs"
            raise UsageError(
                f"{' and '.join(labels)} each support {quoted(path.name)}; "
                f"choose one with `type`, as in --set {section}.0.type={labels[0]}"
            )
        return matches[0]


@cache
def installed() -> Registry:
    """Returns the registry of all plugins with an entry point in the group `scenec`, including the built-in ones."""
    registry = Registry()
    for entry in sorted(entry_points(group=hooks.PROJECT), key=lambda entry: entry.name):
        package, version = _name_and_version(entry.dist) if entry.dist else (entry.module, "")
        registry.versions[package] = version
        try:
            registry.add(entry.load(), package)
        except (Exception, SystemExit) as error:
            import traceback

            reason = str(error) if isinstance(error, PluginError) else repr(error)
            registry.failures.append(f"the plugin {entry.name} of {package} is left out: {reason}")
            registry.tracebacks.append("".join(traceback.format_exception(error)))
    return registry


def installed_versions() -> dict[str, str]:
    """Returns the version of each installed package that provides stages."""
    return installed().versions


def read_scene(path: Path, options: Mapping[str, object], context: Context) -> Scene:
    """Reads a file of any installed format on behalf of a stage."""
    importer = installed().importer_for(path, ours_first=True)
    try:
        return importer.read(path, importer.options(**options), context)
    except ValidationError:
        raise InputError(
            f"the importer {importer.name} needs options for this file; convert it to GLB first", path
        ) from None


@cache
def _name_and_version(distribution: Distribution) -> tuple[str, str]:
    """Returns a package's name and version. The result is cached, because each access parses all the metadata."""
    metadata = distribution.metadata
    return metadata["Name"], metadata["Version"]


def _check_declaration(stage: Stage) -> None:
    if stage.name != stage_name(stage.name) or ":" in stage.name:
        raise PluginError(f"a stage's name must be lower case with hyphens, not {quoted(stage.name)}")
    suffixes = getattr(stage, "suffixes", ())
    if isinstance(suffixes, str) or any(suffix != suffix.lower() for suffix in suffixes):
        raise PluginError(f"`suffixes` must be a tuple in lower case, such as ('.off',), not {quoted(suffixes)}")
    stage.options.model_json_schema()


def stage_name(typed: object) -> str:
    """Normalises the spelling of a stage's name, so that `Simplify_Terrain` becomes `simplify-terrain`."""
    return "-".join(str(typed).lower().replace("_", " ").split())


def _names(stages: Iterable[Stage]) -> list[str]:
    return [stage.name for stage in stages]


def _by_suffix(stages: Sequence[FileKind], path: Path) -> list[FileKind]:
    """Returns the stages with the longest suffix that matches a path, so that `.cas.json` is preferred to `.json`."""
    name = path.name.lower()
    matches = [(stage, len(s)) for stage in stages for s in set(stage.suffixes) if name.endswith(s)]
    longest = max((length for _, length in matches), default=0)
    return [stage for stage, length in matches if 0 < length == longest]
