"""Runs the stages of a checked pipeline."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from scenec.errors import InputError, ScenecError, ScenecWarning, StageError
from scenec.scene import HeightField, Node, Scene, find_fault
from scenec.stages import Context, Exporter, Importer, Options, Pass, Stage
from scenec.stages.option_types import Destination
from scenec.stages.registry import Registry

_SIGNALLED = 128  # An exit status above this comes from a signal, and is no fault of a stage.


@dataclass
class Step:
    stage: Stage
    options: Options
    paths: list[Path]


@dataclass
class Job:
    steps: list[Step]
    registry: Registry
    pipeline: Path | None = None

    @property
    def outputs(self) -> list[Path]:
        further = [value.path for step in self.steps for _, value in step.options if isinstance(value, Destination)]
        return [*(step.paths[0] for step in self.steps if isinstance(step.stage, Exporter)), *further]

    def without_outputs(self) -> "Job":
        def silenced(step: Step) -> Step:
            further = {name: None for name, value in step.options if isinstance(value, Destination)}
            return replace(step, options=step.options.model_copy(update=further))

        return replace(self, steps=[silenced(step) for step in self.steps if not isinstance(step.stage, Exporter)])

    def run(self, context: Context, scene: Scene | None = None) -> Scene:
        """Read the inputs (or start from `scene`), apply the passes and write the outputs."""
        with context, _without_collection():
            self._name_files(context)
            scene = self._read(context) if scene is None else scene
            if not any(isinstance(step.stage, Exporter) for step in self.steps):
                for field in scene.find(HeightField):  # The scene is the result, and must outlive the job's files.
                    field.heights = field.heights
            for step in self.steps:
                if isinstance(step.stage, Pass):
                    with self._running(step, step.stage.name, context):
                        scene = self._sound(step.stage.apply(scene.copy(), step.options, context), step)
                elif isinstance(step.stage, Exporter):
                    with self._running(step, f"writing {step.paths[0].name}", context):
                        step.stage.write(scene, step.paths[0], step.options, context)
                        if not context.has_written(step.paths[0]):
                            raise StageError(f"{self.registry.title(step.stage)} did not write it by `context.create`")
        return scene

    def _name_files(self, context: Context) -> None:
        if self.pipeline:
            context.protect(self.pipeline)
        for step in self.steps:
            for path in step.paths:
                (context.name_output if isinstance(step.stage, Exporter) else context.name_input)(path)
            for _, value in step.options:
                for item in value if isinstance(value, list | tuple) else [value]:
                    if isinstance(item, Path) and item.is_file():
                        context.name_input(item)

    def _read(self, context: Context) -> Scene:
        parts = []
        for step in self._readings():
            assert isinstance(step.stage, Importer)
            many = step.stage.read_together if len(step.paths) > 1 else None
            with self._running(
                step, f"reading {len(step.paths)} files" if many else f"reading {step.paths[0].name}", context
            ):
                if many:
                    part = many(step.paths, step.options, context)
                else:
                    part = step.stage.read(step.paths[0], step.options, context)
                parts.append(self._sound(part, step))
        scene = Scene.joined(parts)
        _arrange_terrain(scene.roots, context)
        return scene

    def _readings(self) -> list[Step]:
        """A step for each file, but one for all the files that an importer takes together."""
        readings: list[Step] = []
        for step in self.steps:
            if not isinstance(step.stage, Importer):
                continue
            if not step.stage.read_together:
                readings += [Step(step.stage, step.options, [path]) for path in step.paths]
            elif same := [other for other in readings if (other.stage, other.options) == (step.stage, step.options)]:
                same[0].paths += step.paths
            else:
                readings.append(Step(step.stage, step.options, list(step.paths)))
        return readings

    @contextmanager
    def _running(self, step: Step, label: str, context: Context) -> Iterator[None]:
        """Whatever goes wrong within leaves as one of our errors, with a file to its name."""
        file = step.paths[0] if step.paths else self.pipeline
        try:
            with context.progress(label):
                yield
        except ScenecError as error:
            error.file = error.file or file
            raise
        except ScenecWarning:  # The caller has made warnings errors.
            raise
        except MemoryError as error:
            raise InputError(f"there is not enough memory for {step.stage.name} to do this", file) from error
        except OSError as error:
            raise InputError(error.strerror or str(error), Path(error.filename) if error.filename else file) from error
        except (Exception, SystemExit) as error:
            if isinstance(error, SystemExit) and isinstance(error.code, int) and error.code > _SIGNALLED:
                raise
            raise StageError(f"{self.registry.title(step.stage)} crashed: {error!r}", file) from error

    def _sound(self, scene: Scene, step: Step) -> Scene:
        if fault := find_fault(scene):
            raise StageError(f"{self.registry.title(step.stage)} returned a broken scene: {fault}")
        return scene


@contextmanager
def _without_collection() -> Iterator[None]:
    """A scene is many small objects and few cycles. Looking for those would take a third of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _arrange_terrain(roots: list[Node], context: Context) -> None:
    """Each importer centres its terrain, so several would lie in a heap."""
    fields = {node: item for node in roots for item in node.content if isinstance(item, HeightField)}
    if len(fields) < 2:
        return
    for node, field in fields.items():
        if not field.place:
            context.warn(f"{node.name} has no place on a map, so it stands at the origin among the other terrain")
    if len(placed := [node for node, field in fields.items() if field.place]) > 1:
        from scenec.geo.ground import arrange

        arrange(placed)
