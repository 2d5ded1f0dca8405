"""A stage's only door to the outside: files, warnings and progress."""

import gc
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, suppress
from functools import partial
from itertools import chain
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import BinaryIO, Self

from pydantic import ValidationError

from scenec.errors import InputError, OutputError, ScenecError, located, quoted, shown
from scenec.scene import Scene
from scenec.stages.outputs import Outputs, writable_folder
from scenec.stages.paths import Stamp, stamp_of
from scenec.stages.reporting import Reporter
from scenec.stages.workers import KILLED, Result, Task, Workers, run_each

_WEB_ADDRESS = re.compile(r"[a-z][a-z0-9+.-]+:|//", re.IGNORECASE)


class Context:
    """One job's dealings with the world. Its outputs appear when its `with` block ends without an error."""

    def __init__(
        self,
        roots: Iterable[Path] = (),
        strict: bool = False,
        reporter: Reporter | None = None,
        workers: Workers | None = None,
    ) -> None:
        self.files_read: list[Path] = []
        self.files_missed: set[Path] = set()
        self.stamps: dict[Path, Stamp] = {}
        """Each file that was read, as it was then."""
        self._workers = workers or Workers()
        self._roots = {root.resolve() for root in roots}
        self._strict = strict
        self._reporter = reporter or Reporter()
        self._outputs = Outputs()
        self._scratch = ExitStack()
        self._archives: dict[Path, Path] = {}
        self._read: set[tuple[int, int]] = set()
        self._named_outputs: set[Path] = set()
        self._listings: dict[Path, dict[str, list[str]]] = {}
        self._warnings: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, ScenecError):
            error.file = self._as_the_user_knows(error.file)
        with self._scratch:
            try:
                if error is None:
                    self._outputs.commit()
            finally:
                self._outputs.discard()

    @property
    def files_written(self) -> list[Path]:
        return self._outputs.targets

    def has_written(self, path: Path) -> bool:
        return path in self._outputs

    def name_input(self, path: Path) -> None:
        """The user named this file: it is not to be overwritten, and what lies below its folder may be read."""
        self.protect(path)
        self._roots |= {path.parent.resolve(), path.resolve().parent}

    def protect(self, path: Path) -> None:
        """This file was read, and is not to be overwritten."""
        self._read.add(_identity(path))
        self.files_read.append(path)
        self.stamps.setdefault(path, stamp_of(path))

    def name_output(self, path: Path) -> None:
        """The user named this output, so it may replace a file that the job read."""
        self._named_outputs.add(path.resolve())

    def linked_file(self, reference: str, origin: Path) -> Path | None:
        """The file that the input `origin` names. None, with a warning, if it is missing or on the web."""
        if (path := self.find_file(reference, origin)) is None:
            self.warn_of_missing(reference, origin)
        return path

    def find_file(self, reference: str, origin: Path) -> Path | None:
        """As `linked_file`, with no warning. What was written on Windows may have backslashes, and any letter case."""
        if "\0" in reference or _WEB_ADDRESS.match(reference):
            return None
        plain = PurePosixPath(reference.replace("\\", "/"))
        # A whole path from the author's machine most often means a file that now lies beside the input.
        was_whole = plain.is_absolute() or re.match(r"[a-zA-Z]:", reference)
        tries = [origin.parent / reference, origin.parent / plain, *[origin.parent / plain.name] * bool(was_whole)]
        if plain.root == "//":  # Windows would ask that host for it.
            tries = tries[-1:] * 2
        path = next(filter(os.path.isfile, chain(tries, map(self._in_any_case, tries[1:]))), None)
        if path is None:
            self.files_missed.add(tries[1])
            return None
        if self._roots.isdisjoint(path.resolve().parents):
            folder = shown(path.resolve().parent)
            raise InputError(
                f"{quoted(reference)} lies outside the input's folder; to read it add --root {folder}", origin
            )
        self.protect(path)
        return path

    def _in_any_case(self, path: Path) -> Path:
        found = Path(path.anchor)
        for part in path.parts[bool(path.anchor) :]:
            found /= part if os.path.lexists(found / part) else self.listing(found).get(part.lower(), [part])[0]
        return found

    def warn_of_missing(self, reference: str, origin: Path) -> None:
        why = "is a web address, and scenec uses no network" if _WEB_ADDRESS.match(reference) else "is missing"
        self.warn(f"{quoted(reference)} {why}", origin)

    def listing(self, folder: Path) -> dict[str, list[str]]:
        """The names in a folder, by their lower case. A job lists each folder once."""
        if folder not in self._listings:
            names = self._listings[folder] = {}
            with suppress(OSError):
                for entry in sorted(folder.iterdir()):
                    names.setdefault(entry.name.lower(), []).append(entry.name)
        return self._listings[folder]

    def read(self, path: Path, **options: object) -> Scene:
        """The scene in a file of any format that is installed, such as the skeleton that an option names."""
        from scenec.stages.registry import installed

        importer = installed().importer_for(path, ours_first=True)
        try:
            return importer.read(path, importer.options(**options), self)
        except ValidationError:
            raise InputError(f"is for the importer {importer.name}, which needs options", path) from None

    def scratch_folder(self, archive: Path | None = None) -> Path:
        """An empty, private folder that lasts as long as the job. Messages place its files within `archive`."""
        folder = Path(self._scratch.enter_context(TemporaryDirectory(prefix="scenec-"))).resolve()
        if archive:
            self._archives[folder] = archive
            self._roots.add(folder)
        return folder

    def shared_folder(self, output: Path) -> Path:
        """A `scratch_folder` that the tasks of `in_parallel` can see. On a cluster, that is beside an output."""
        if not self._workers.scheduler:
            return self.scratch_folder()
        return Path(self._scratch.enter_context(TemporaryDirectory(prefix=".scenec-", dir=writable_folder(output))))

    def create(self, path: Path) -> AbstractContextManager[BinaryIO]:
        """A stream to write an output to, or a file that goes beside one."""
        if path in self._outputs:
            raise OutputError("would be written twice by this job; rename an output", path)
        if path.exists() and _identity(path) in self._read and path.resolve() not in self._named_outputs:
            raise OutputError("is read by this job, and would be overwritten; rename an output", path)
        return self._outputs.create(path)

    def warn(self, message: str, file: Path | None = None, line: int | None = None) -> None:
        """Tell the user, once. With `--strict` it is an error."""
        if self._strict:
            raise InputError(message, file, line)
        if (text := located(message, self._as_the_user_knows(file), line)) not in self._warnings:
            self._warnings.add(text)
            self._reporter.warn(text)

    def warn_of_left_out(self, counts: Mapping[str, int], output: Path) -> None:
        """One warning for all that an output cannot hold, given the count of each kind."""
        if kinds := [f"{kind} ({count:,})" for kind, count in sorted(counts.items()) if count]:
            self.warn(
                f"leaves out what it cannot hold: {'; '.join(kinds[:20])}{'; and more' * (len(kinds) > 20)}", output
            )

    def mention(self, message: str) -> None:
        """A warning that is not about this job, and that `--strict` therefore lets pass."""
        self._reporter.warn(message)

    def report(self, message: str) -> None:
        """Tell the user of a result, such as what a pass has done."""
        self._reporter.report(message)

    def progress(self, label: str, total: float | None = None) -> AbstractContextManager[Callable[[float], None]]:
        """A bar for long work. Call what it yields with each amount done."""
        return self._reporter.progress(label, total)

    def in_parallel(self, run: Callable[[Task], Result], tasks: Iterable[Task], count: int) -> Iterator[Result]:
        """`run` on each of `count` tasks, in the order in which they end. All three kinds of thing must pickle."""

        def refuse(task: Task) -> Result:
            raise OutputError(f"cannot be made: {KILLED}")

        return run_each(partial(_and_tidy, run), tasks, self._workers.for_tasks(count), refuse, self._reporter.warn)

    def _as_the_user_knows(self, file: Path | None) -> Path | None:
        return self._archives[file.parent] / file.name if file and file.parent in self._archives else file


def _and_tidy(run: Callable[[Task], Result], task: Task) -> Result:
    """A job runs with no search for cycles, so what each task leaves would pile up."""
    result = run(task)
    gc.collect(0)
    return result


def _identity(path: Path) -> tuple[int, int]:
    """The same for every name of a file, whatever its links or letter case."""
    status = path.stat()
    return status.st_dev, status.st_ino
