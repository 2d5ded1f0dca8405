"""The Context, through which a stage accesses files and reports warnings and progress."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import BinaryIO, Self

from scenec.errors import InputError, OutputError, ScenecError, UsageError, printable, quoted, with_location
from scenec.runtime.files import JobFiles, Listing
from scenec.runtime.outputs import writable_folder
from scenec.runtime.reporting import Reporter
from scenec.runtime.workers import KILLED, Result, Task, Workers, run_each
from scenec.scene import Scene

ReadScene = Callable[[Path, Mapping[str, object], "Context"], Scene]

_MAX_KINDS_SHOWN = 20


class Context:
    """Gives a stage access to files, warnings, progress and other formats. scenec creates one for each job.

    A job's outputs appear together, when the context's `with` block ends without an error. To test a stage's function
    directly, create a context yourself.

    Example:
        ```python
        from pathlib import Path

        from scenec.stages import Context

        with Context() as context:
            with context.create(Path("notes.txt")) as stream:
                stream.write(b"hello")
            assert not Path("notes.txt").exists()
        assert Path("notes.txt").read_text() == "hello"
        ```
    """

    def __init__(
        self,
        files: JobFiles | None = None,
        strict: bool = False,
        reporter: Reporter | None = None,
        workers: Workers | None = None,
        read_scene: ReadScene | None = None,
    ) -> None:
        self.files = files or JobFiles()
        self._strict = strict
        self._reporter = reporter or Reporter()
        self._workers = workers or Workers()
        self._read_scene = read_scene
        self._warnings: set[str] = set()
        self._left_out: Counter[str] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, ScenecError):
            error.file = self.files.display_path(error.file)
        self.files.close(succeeded=error is None)

    def add_named_input(self, path: Path) -> None:
        """Records that the user named a file, which allows files below its folder to be read."""
        self.files.add_input(path, "named")

    def linked_file(self, reference: str, origin: Path) -> Path | None:
        """Finds a file that an input refers to, such as a texture, and warns if it cannot be read.

        The search tolerates differences in letter case and in the encoding of accents, quotes, and Windows paths.

        Args:
            reference: The path or URL as it is written in the input.
            origin: The path of the input that contains the reference.

        Returns:
            The file's path, or None if the file is missing, hidden or on the web.

        Raises:
            InputError: The file is outside the folders that may be read. The message gives the `--root` to add.
        """
        path = self.find_file(reference, origin)
        if path is None:
            self.warn_of_missing(reference, origin)
        return path

    def find_file(self, reference: str, origin: Path, *, exact: bool = False) -> Path | None:
        """Finds a file that an input refers to, as `linked_file` does, but does not warn if it is missing.

        Args:
            reference: The path or URL as it is written in the input.
            origin: The path of the input that contains the reference.
            exact: Whether to ignore a file that matches only the end of an absolute path. Otherwise such a file is
                returned with a warning.

        Returns:
            The file's path, or None if the file is missing, hidden or on the web.

        Raises:
            InputError: The file is outside the folders that may be read.
        """
        found = self.files.find(reference, origin, exact=exact)
        if found and found.is_guess:
            used = (found.path if self.files.is_stand_in(origin) else found.path.relative_to(origin.parent)).as_posix()
            self.warn(f"{quoted(reference)} is missing, so {quoted(used)} is used in its place", origin)
        return found.path if found else None

    def warn_of_missing(self, reference: str, origin: Path) -> None:
        """Warns that a referenced file cannot be read, and says why. Call it after `find_file` has returned None.

        Args:
            reference: The path or URL as it is written in the input.
            origin: The path of the input that contains the reference.
        """
        self.warn(self.why_missing(reference, origin), origin)

    def why_missing(self, reference: str, origin: Path) -> str:
        """Returns a message that says why a file that an input refers to cannot be read, for use in an error.

        It is the text that `warn_of_missing` shows. Use it when the input cannot be read without the file.

        Args:
            reference: The path or URL as it is written in the input.
            origin: The path of the input that contains the reference.
        """
        return f"{quoted(reference)} {self.files.why_not_found(reference, origin)}"

    def listing(self, folder: Path) -> Mapping[str, list[str]]:
        """Lists a folder, for finding files beside an input regardless of letter case. A job lists each folder once.

        Args:
            folder: The folder to list.

        Returns:
            A mapping from each lower-case name to the actual names that match it.
        """
        return Listing(folder, self.files)

    def read(self, path: Path, **options: object) -> Scene:
        """Reads a file of any installed format, such as a skeleton that an option names.

        Args:
            path: The file to read.
            **options: Options for the file's importer.

        Returns:
            The file's scene.

        Raises:
            InputError: The file is not recognised or is invalid, or its importer rejects the options.
            UsageError: The context was not created by a job.
        """
        if self._read_scene is None:
            raise UsageError("this Context cannot read scenes, because it was not created by a job; use scenec.read")
        return self._read_scene(path, options, self)

    def scratch_folder(self, archive: Path | None = None) -> Path:
        """Creates an empty, private folder that is deleted when the job ends.

        Args:
            archive: The archive that will be unpacked into the folder. Messages then show the folder's files as paths
                within that archive.

        Returns:
            The folder's path.
        """
        return self.files.scratch_folder(archive)

    def shared_folder(self, output: Path) -> Path:
        """Creates a temporary folder that the tasks of `in_parallel` can access. It is deleted when the job ends.

        Args:
            output: The path of an output. On a cluster, the folder is created beside it, where all workers can see it.

        Returns:
            The folder's path.
        """
        return self.files.scratch_folder(within=writable_folder(output) if self._workers.scheduler else None)

    def create(self, path: Path, superseding: Iterable[Path] = ()) -> AbstractContextManager[BinaryIO]:
        """Opens an output, or a file that accompanies one, for writing. The file appears only if the job succeeds.

        Args:
            path: The file's final path. Missing folders are created.
            superseding: Files that describe the previous file at this path, such as a GeoTIFF's overviews. They are
                deleted when the new file appears, unless the job or its batch reads or writes them.

        Returns:
            A context manager that gives a binary stream.

        Raises:
            OutputError: The file cannot be written, was already written by this job, or would replace a file that the
                job has read.
        """
        return self.files.create(path, superseding)

    def is_stream(self, output: Path) -> bool:
        """Returns whether an output goes to a stream. Creating a file beside such an output makes the job fail.

        Args:
            output: The path that the exporter was given.
        """
        return self.files.is_stand_in(output)

    def create_diagnostic(self, path: Path) -> AbstractContextManager[BinaryIO]:
        """Opens a file that helps the user to understand an error. The file is kept even if the job fails.

        Args:
            path: The file's path.

        Returns:
            A context manager that gives a binary stream.

        Raises:
            OutputError: The file cannot be written.
        """
        return self.files.create_diagnostic(path)

    def warn(self, message: str, file: Path | None = None, line: int | None = None) -> None:
        """Shows a warning. A job shows each distinct warning once.

        Args:
            message: A sentence that says what is wrong and what to do about it.
            file: The file that the warning is about.
            line: The line number in that file.

        Raises:
            InputError: The job is strict (`--strict`), so that warnings are errors.
        """
        if self._strict:
            raise InputError(message, file, line)
        text = with_location(message, self.files.display_path(file), line)
        if text not in self._warnings:
            self._warnings.add(text)
            self._reporter.warn(text)

    def warn_of_left_out(self, counts: Mapping[str, int], output: Path | str | None = None) -> None:
        """Reports things that an exporter or a pass has lost. All the calls of one stage are combined in one warning.

        Args:
            counts: The number of lost things of each kind, such as `{"camera": 2}`. Zero counts are ignored.
            output: The path of the output. A pass need not give it.
        """
        if self._left_out is not None:
            self._left_out.update(counts)
        elif summary := _summary(counts):
            if isinstance(output, Path):
                self.warn(f"the format does not support these, so they are left out: {summary}", output)
            else:
                self.warn(f"{output or 'a stage'} cannot keep these, so they are left out: {summary}")

    def warn_of_unread(self, counts: Mapping[str, int], file: Path) -> None:
        """Warns once about all the kinds of object in an input file that its importer skips.

        Args:
            counts: The number of things of each kind, such as `{"NURBS surface": 2}`. Zero counts are ignored.
            file: The path of the input.
        """
        if summary := _summary(counts):
            self.warn(f"scenec cannot read these, so they are left out: {summary}", file)

    @contextmanager
    def gathering_left_out(self, output: Path | str) -> Iterator[None]:
        """Merges all calls of `warn_of_left_out` within the `with` block into one warning about what was lost.

        The warning names `output`, which is an output's path or a pass's name.
        """
        outer = self._left_out
        self._left_out = counts = Counter[str]()
        try:
            yield
        finally:
            self._left_out = outer
        self.warn_of_left_out(counts, output)

    def warn_unrelated(self, message: str) -> None:
        """Shows a warning that is not about this job, and that `--strict` therefore does not turn into an error."""
        self._reporter.warn(message)

    def report(self, message: str) -> None:
        """Shows a result to the user, such as a summary of what a pass has done.

        Args:
            message: The text to show.
        """
        self._reporter.report(message)

    def progress(self, label: str, total: float | None = None) -> AbstractContextManager[Callable[[float], None]]:
        """Shows a progress bar for long work.

        Args:
            label: A short description of the work.
            total: The total amount of work, in any unit, or None if it is unknown.

        Returns:
            A context manager that gives a function. Call that function with each increment of completed work.

        Example:
            ```python
            from scenec.stages import Context

            with Context() as context, context.progress("building tiles", total=4) as advance:
                for tile in range(4):
                    advance(1)
            ```
        """
        return self._reporter.progress(printable(label), total)

    def in_parallel(self, run: Callable[[Task], Result], tasks: Iterable[Task], count: int) -> Iterator[Result]:
        """Runs tasks in several processes or on a cluster, as `--jobs` and `--scheduler` allow.

        The function, the tasks and the results must all be picklable.

        Args:
            run: The function to call with each task.
            tasks: The tasks.
            count: The number of tasks.

        Returns:
            An iterator over the results, in the order in which the tasks finish.

        Raises:
            OutputError: A task's process was killed, perhaps for lack of memory.
        """

        def raise_killed(task: Task) -> Result:
            raise OutputError(f"the output cannot be made: {KILLED}")

        return run_each(run, tasks, self._workers.for_tasks(count), raise_killed, self._reporter.warn)


def _summary(counts: Mapping[str, int]) -> str:
    kinds = [f"{kind} ({count:,})" for kind, count in sorted(counts.items()) if count]
    return "; ".join(kinds if len(kinds) <= _MAX_KINDS_SHOWN else [*kinds[:_MAX_KINDS_SHOWN], "and more"])
