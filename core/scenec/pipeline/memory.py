"""Runs jobs whose input or output is not a file, but bytes, a stream or an object of another library.

Importers and exporters work on paths, so bytes and streams pass through a private temporary file.
"""

import io
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from pydantic import ValidationError

from scenec import limits
from scenec.errors import InputError, OutputError, ScenecError, StageError, UsageError, quoted, suggestion
from scenec.export import lower
from scenec.pipeline.job import running, scene_error
from scenec.pipeline.option_errors import explain
from scenec.scene import Scene
from scenec.scene.operations import Validator
from scenec.stages import Adapter, Context, Exporter, Importer
from scenec.stages.registry import FileKind, installed, stage_name

Entry = dict[str, Any]
"""An input or an output of a pipeline."""

_CHUNK_BYTES = 2**22


@contextmanager
def input_from(stream: BinaryIO, options: Mapping[str, Any], context: Context) -> Iterator[Entry]:
    """Copies the rest of a stream to a temporary file, and yields an `inputs` entry of a pipeline that reads it."""
    _check_binary(stream)
    with _stand_in(Importer, options, "<data>", context) as entry:
        path = entry["path"]
        with _as_error(InputError, "the stream cannot be read", path), path.open("wb") as copy:
            while chunk := stream.read(_CHUNK_BYTES):
                limits.BYTES.check(copy.tell() + len(chunk), path)
                copy.write(chunk)
        if not path.stat().st_size:
            raise InputError("there is no data; if a stream has just been written, call its `seek(0)` first", path)
        if entry["type"] is None:
            try:
                entry["type"] = installed().full_name(installed().importer_for(path))
            except ScenecError:
                raise InputError('the content does not identify a format; give one, as in type="obj"', path) from None
        yield entry


@contextmanager
def output_to(stream: BinaryIO, options: Mapping[str, Any], context: Context) -> Iterator[Entry]:
    """Yields an `outputs` entry of a pipeline that writes a temporary file, which is then copied to `stream`.

    Nothing is copied if the `with` block fails.
    """
    _check_binary(stream)
    if options.get("type") is None:
        raise UsageError('a stream has no suffix to select a format; give one, as in type="glb"')
    with _stand_in(Exporter, options, "<stream>", context) as entry:
        yield entry
        path = entry["path"]
        if others := sorted(other.name for other in path.parent.iterdir() if other != path):
            reason = f"in this format the scene needs other files too, such as {quoted(others[0])}"
            raise OutputError(f'{reason}; write to a path, or use a self-contained format such as type="glb"', path)
        with _as_error(OutputError, "the stream cannot be written", path), path.open("rb") as written:
            shutil.copyfileobj(written, stream)


def adapter_for(source: object, name: object) -> Adapter[Any] | None:
    """Returns the adapter that reads an object, or None if there is none. `name` chooses among several."""
    registry = installed()
    matches = [adapter for adapter in registry.adapters if adapter.accepts(source)]
    if matches and name is not None:
        return registry.adapter_named(name, matches)
    if len(matches) > 1:
        names = " and ".join(map(registry.full_name, matches))
        raise UsageError(f"{names} each read a {type(source).__name__}; choose one with `type`")
    return matches[0] if matches else None


def read_object(adapter: Adapter[Any], source: object, options: Mapping[str, Any], context: Context) -> Scene:
    """Converts another library's object to a validated scene."""
    given = {key: value for key, value in options.items() if key != "type"}
    try:
        checked = adapter.options.model_validate(given, context={"folder": Path()})
    except ValidationError as error:
        kind, message, _ = next(iter(explain(error, adapter, given, [])))
        raise kind(message) from None
    origin = Path(f"<{type(source).__name__}>")
    context.files.add_stand_in(origin, origin)
    with context, running(adapter, installed(), origin, f"reading {origin}", context):
        with context.gathering_left_out(f"the adapter {adapter.name}"):
            scene = adapter.read(source, origin, checked, context)
        if problem := scene_error(scene, Validator()):
            raise StageError(f"{installed().title(adapter)} returned an invalid scene: {problem}")
    return scene


def write_object(scene: Scene, name: str, context: Context) -> object:
    """Converts a scene to another library's object with the named adapter, and warns once about all that is lost.

    The scene is first reduced to the features that the adapter supports.
    """
    registry = installed()
    adapter = registry.adapter_named(name, [adapter for adapter in registry.adapters if adapter.write])
    assert adapter.write
    label = Path(f"<{adapter.name}>")
    with context, running(adapter, registry, label, f"writing {label}", context), context.gathering_left_out(label):
        if adapter.holds:
            scene, left_out = lower(scene, adapter.holds)
            context.warn_of_left_out(left_out)
        return adapter.write(scene, context)


@contextmanager
def _stand_in(kind: type[FileKind], options: Mapping[str, Any], label: str, context: Context) -> Iterator[Entry]:
    """Yields an input or output entry of a pipeline, whose path is in an empty temporary folder.

    Messages show `label` instead of the path.
    """
    name = options.get("type")
    suffix, name = ("", None) if name is None else _suffix_and_stage(kind, name)
    with TemporaryDirectory(prefix="scenec-") as folder:
        path = Path(folder, f"model{suffix}").resolve()
        context.files.add_stand_in(path, Path(label))
        try:
            yield {**options, "path": path, "type": name}
        except ScenecError as error:
            error.file = context.files.display_path(error.file)
            raise


def _suffix_and_stage(kind: type[FileKind], name: object) -> tuple[str, str | None]:
    """Interprets a `type` as the name of a stage or as a suffix, and returns the suffix and the stage's name."""
    registry = installed()
    stages = registry.stages(kind)
    if any(stage_name(name) in (stage.name, registry.full_name(stage)) for stage in stages):
        return next(iter(registry.named(kind, name).suffixes), ""), str(name)
    suffixes = {known for stage in stages for known in stage.suffixes}
    suffix = f".{str(name).lower().removeprefix('.')}"
    if suffix not in suffixes:
        choices = {stage.name for stage in stages} | {known.removeprefix(".") for known in suffixes}
        raise UsageError(f"unknown {kind.kind} or suffix {quoted(name)}; {suggestion(name, choices)}")
    return suffix, None


def _check_binary(stream: object) -> None:
    if isinstance(stream, io.TextIOBase) or getattr(stream, "encoding", None):  # tempfile wraps its text streams.
        raise UsageError('the stream is a text stream; open it in binary mode, such as "rb" or "wb"')


@contextmanager
def _as_error(kind: type[ScenecError], message: str, path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:  # A closed stream raises ValueError.
        raise kind(f"{message}: {error}", path) from error
