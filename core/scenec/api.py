"""The Python API. Options are those of pipelines, and relative paths start from the working directory."""

import copy
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from scenec.errors import UsageError
from scenec.pipeline.check import check
from scenec.pipeline.document import Document
from scenec.pipeline.job import Job
from scenec.pipeline.settings import Setting
from scenec.scene import Scene, find_fault
from scenec.stages import Context, Reporter
from scenec.stages.registry import installed
from scenec.stages.workers import Workers

PathLike = str | os.PathLike[str]


def read(
    path: PathLike | Sequence[PathLike], *, roots: Iterable[PathLike] = (), strict: bool = False, **options: Any
) -> Scene:
    """The scene in a file, or in several. `type` names the importer where content and suffix do not tell."""
    context = _context(roots, strict)
    return prepare({"inputs": [{"path": path, **options}]}, context, needs=()).run(context)


def apply(scene: Scene, name: str, *, roots: Iterable[PathLike] = (), strict: bool = False, **options: Any) -> Scene:
    """A new scene: `scene` after the pass `name`."""
    context = _context(roots, strict)
    return prepare({"passes": [{**options, "type": name}]}, context, needs=()).run(context, _sound(scene))


def write(
    scene: Scene, path: PathLike, *, strict: bool = False, jobs: int = 1, scheduler: str | None = None, **options: Any
) -> None:
    """Write `scene` whole or not at all. `type` names the exporter where the suffix does not tell."""
    context = _context((), strict, workers=Workers(jobs, scheduler))
    prepare({"outputs": [{"path": path, **options}]}, context, needs=()).run(context, _sound(scene))


def run(
    pipeline: PathLike | Mapping[str, Any],
    *,
    settings: Sequence[str] = (),
    roots: Iterable[PathLike] = (),
    strict: bool = False,
    reporter: Reporter | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> list[Path]:
    """Run a pipeline file, or the same data as a mapping, and return its outputs. `settings` are as for `--set`."""
    context = _context(roots, strict, reporter, Workers(jobs, scheduler))
    job = prepare(pipeline, context, settings)
    job.run(context)
    return job.outputs


def load(
    pipeline: PathLike | Mapping[str, Any],
    *,
    settings: Sequence[str] = (),
    roots: Iterable[PathLike] = (),
    strict: bool = False,
    reporter: Reporter | None = None,
) -> tuple[Scene, list[Path]]:
    """The scene after a pipeline's inputs and passes, and the files that it was made from. Nothing is written."""
    context = _context(roots, strict, reporter)
    job = prepare(pipeline, context, settings, needs=("inputs",))
    return job.without_outputs().run(context), context.files_read


def prepare(
    pipeline: PathLike | Mapping[str, Any],
    context: Context,
    settings: Sequence[str] = (),
    needs: Sequence[str] = ("inputs", "outputs"),
) -> Job:
    """Check a pipeline in full, and do none of its work."""
    registry = installed()
    document = Document(copy.deepcopy(dict(pipeline))) if isinstance(pipeline, Mapping) else _load(Path(pipeline))
    try:
        return check(document, registry, [Setting.parse(text) for text in settings], needs)
    finally:
        for failure in registry.failures:
            context.mention(failure)


def _load(path: Path) -> Document:
    from scenec.pipeline.yaml_text import load

    return load(path)


def _context(
    roots: Iterable[PathLike], strict: bool, reporter: Reporter | None = None, workers: Workers | None = None
) -> Context:
    return Context(map(Path, roots), strict, reporter, workers)


def _sound(scene: Scene) -> Scene:
    if fault := find_fault(scene):
        raise UsageError(f"the scene is broken: {fault}")
    return scene
