"""Controls which files a job may read, and commits its outputs."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from scenec.errors import InputError, OutputError, format_path, quoted
from scenec.runtime.ledger import FileLedger, Role
from scenec.runtime.lookup import Candidate, candidate_files, is_web_address
from scenec.runtime.outputs import Outputs


class JobFiles:
    """Gives one job access to its input and output files, and records each access in a ledger.

    With `defers_overwrites`, outputs that would replace or remove a file are not committed. They are kept in `held`, so
    that the batch can decide whether to commit them.
    """

    def __init__(self, roots: Iterable[Path] = (), *, defers_overwrites: bool = False) -> None:
        self.ledger = FileLedger()
        self.outputs = Outputs()
        self.held: Outputs | None = None
        self._holds_replacements = defers_overwrites
        self._link_folders = list(roots)
        self._given_roots = list(self._link_folders)
        self._stand_ins: dict[Path, Path] = {}
        self._inputs: list[Path] = []
        self._roots: dict[Path, bool] = {}
        self._referrers: dict[Path, Path] = {}
        """The file that first referred to each file that was found. Both paths are resolved."""
        self._scratch = ExitStack()
        self._archives: dict[Path, Path] = {}
        self._hidden: set[tuple[str, Path]] = set()
        self._diagnostics: set[Path] = set()

    def add_input(self, path: Path, role: Role) -> None:
        """Registers an input that the user gave, which allows the files below its folder to be read."""
        if path not in self._stand_ins:
            self.ledger.record(path, role)
            self._inputs.append(path)

    def add_stand_in(self, path: Path, label: Path) -> None:
        """Registers a path that represents data in memory, and that messages show as `label`.

        Such data has no folder. It adds no root, and the files that it refers to are sought in the given roots.
        """
        self._stand_ins[path] = label

    def is_stand_in(self, path: Path) -> bool:
        """Returns whether a path represents data in memory."""
        return path in self._stand_ins

    def find(self, reference: str, origin: Path, *, exact: bool = False) -> Candidate | None:
        """Returns the file that a reference in the input `origin` names, or None if the file is missing or hidden.

        With `exact`, a guess is not returned.
        Raises InputError if the file exists only outside the folders that the job may read.
        """
        outside = None
        folders = self._link_folders if origin in self._stand_ins else [origin.parent]
        all_roots = self._real_roots()
        searches = (candidate_files(reference, folder, all_roots, self.matches) for folder in folders)
        for found in (found for search in searches for found in search):
            real = found.path.resolve()
            if found.is_guess and real in self._with_referrers(origin):
                continue
            roots = [parent for parent in real.parents if parent in all_roots]
            if not roots:
                outside = outside or real
            elif all(_is_hidden(real.relative_to(root)) for root in roots):
                self._hidden.add((reference, origin))
            elif exact and found.is_guess:
                return None
            else:
                self._record(found.path, "read")
                self._referrers.setdefault(real, origin.resolve())
                return found
        if outside:
            advice = f"to read it, add --root {format_path(outside.parent)}"
            raise InputError(f"{quoted(reference)} is outside the input's folder; {advice}", origin)
        return None

    def _with_referrers(self, origin: Path) -> set[Path]:
        """Returns `origin`, the file that referred to it, the file that referred to that one, and so on.

        A reference in `origin` must not be resolved to one of them by a guess, because that would create a cycle.
        """
        chain = set[Path]()
        path = origin.resolve()
        while path not in chain:
            chain.add(path)
            path = self._referrers.get(path, path)
        return chain

    def why_not_found(self, reference: str, origin: Path) -> str:
        """Returns the reason why `find` returned None, as a phrase that follows the reference in a warning."""
        if (reference, origin) in self._hidden:
            return "is hidden, and is not read"
        if is_web_address(reference):
            return "is a web address, and scenec uses no network"
        if origin in self._stand_ins and not self._link_folders:
            return "is not read, because data in memory has no folder; give the file's folder in `roots`"
        return "is missing"

    def matches(self, folder: Path, name: str) -> list[str]:
        """Returns the names in a folder that equal `name`, ignoring letter case, Unicode form and encoding.

        The lookup is recorded in the job's ledger of file accesses.
        """
        self._record(folder / name, "sought")
        return self.ledger.folders.matches(folder, name)

    def scratch_folder(self, archive: Path | None = None, *, within: Path | None = None) -> Path:
        """Creates a private temporary folder that lasts until `close`.

        Its files are attributed to `archive`, if given.
        """
        from tempfile import TemporaryDirectory

        directory = TemporaryDirectory(prefix=".scenec-" if within else "scenec-", dir=within)
        folder = Path(self._scratch.enter_context(directory)).resolve()
        if archive:
            self._archives[folder] = archive
            self._roots[folder] = False
        return folder

    def display_path(self, file: Path | None) -> Path | None:
        """Returns the path to show in messages: an unpacked file is shown as a path inside its archive."""
        if file in self._stand_ins:
            return self._stand_ins[file]
        return self._archives[file.parent] / file.name if file and file.parent in self._archives else file

    def name_output(self, path: Path) -> None:
        """Registers an output that the user named, and raises OutputError if it is already known to be unwritable."""
        self.outputs.named.add(path.resolve())
        self.ledger.check_write(path, is_named=True)

    def create(self, path: Path, superseding: Iterable[Path] = ()) -> AbstractContextManager[BinaryIO]:
        """Opens a stream for an output. The files in `superseding` are removed when the output is committed."""
        if path in self.outputs:
            raise OutputError("this job would write the file twice; rename an output", path)
        return self.outputs.create(path, superseding)

    @contextmanager
    def create_diagnostic(self, path: Path) -> Iterator[BinaryIO]:
        """Returns a stream for an output that is kept even if the job fails, provided that it was written in full."""
        with self.create(path) as stream:
            yield stream
        self._diagnostics.add(path.resolve())

    def close(self, *, succeeded: bool) -> None:
        """Commits all outputs if the job succeeded, and only the diagnostic outputs if it failed."""
        with self._scratch, ExitStack() as cleanup:
            cleanup.callback(self.outputs.discard)
            if not succeeded:
                with suppress(OutputError):  # The job's own error is the one to report.
                    self._commit_diagnostics()
                return
            replaced = self.outputs.replaced()
            for target in replaced:
                self.ledger.check_write(target, is_named=target in self.outputs.named)
            self.outputs.limit_removals(self.ledger.may_remove)
            self.ledger.record_outputs(self.outputs.temporaries)
            if (replaced or self.outputs.superseded) and self._holds_replacements:
                self.held = self.outputs
                cleanup.pop_all()
            else:
                self.outputs.commit()

    def _commit_diagnostics(self) -> None:
        kept = Outputs()
        kept.temporaries = {target: self.outputs.temporaries[target] for target in self._diagnostics}
        for target in kept.replaced():
            if self._holds_replacements:  # Only the batch knows whether another job reads that file.
                return
            self.ledger.check_write(target, is_named=False)
        kept.commit()

    def _real_roots(self) -> Mapping[Path, bool]:
        """Returns the resolved folders that the job may read, each with whether the user gave it, as with `--root`.

        They are computed lazily, as most jobs need none.
        """
        while self._given_roots:
            self._roots[self._given_roots.pop(0).resolve()] = True
        while self._inputs:
            path = self._inputs.pop()
            real_folder = path.resolve().parent
            self._roots.setdefault(path.parent.resolve(), False)
            self._roots.setdefault(real_folder, False)
            if Path.cwd() in real_folder.parents and not _is_too_broad_for_a_root(Path.cwd()):
                self._roots.setdefault(Path.cwd(), False)
        return self._roots

    def _record(self, path: Path, role: Role) -> None:
        if path.parent not in self._archives:  # Files that were unpacked from an archive are deleted when the job ends.
            self.ledger.record(path, role)


class Listing(Mapping[str, list[str]]):
    """Maps lower-case file names to the actual names in a folder. Each lookup is recorded in the job's ledger."""

    def __init__(self, folder: Path, files: JobFiles) -> None:
        self._folder = folder
        self._files = files

    def __getitem__(self, name: str) -> list[str]:
        if names := self._files.matches(self._folder, name):
            return names
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        self._files.ledger.record(self._folder, "listed")
        return iter(self._files.ledger.folders.index(self._folder))

    def __len__(self) -> int:
        return sum(1 for _ in self)


def _is_hidden(path: Path) -> bool:
    return any(part.startswith(".") for part in path.parts)


def _is_too_broad_for_a_root(folder: Path) -> bool:
    """Returns whether a folder is the home folder, an ancestor of the home folder, or the root of a drive."""
    return folder == folder.parent or Path(os.path.expanduser("~")).resolve().is_relative_to(folder)  # noqa: PTH111
