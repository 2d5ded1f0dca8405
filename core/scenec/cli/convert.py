"""`scenec convert`"""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from scenec.cli.common import (
    Debug,
    Jobs,
    Output,
    ReportFile,
    Resume,
    Roots,
    RunOptions,
    Scheduler,
    Settings,
    Source,
    Strict,
    To,
    reporting_errors,
)
from scenec.cli.run import run_and_list
from scenec.errors import UsageError


def convert(
    source: Source,
    output: Output,
    passes: Annotated[
        list[str] | None, typer.Option("--pass", metavar="NAME", help="Apply a pass. Repeat it for more, in order.")
    ] = None,
    to: To = None,
    settings: Settings = None,
    roots: Roots = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    resume: Resume = False,
    report: ReportFile = None,
    strict: Strict = False,
    debug: Debug = False,
) -> None:
    """Convert a file to another format, or all the files in a folder."""
    with reporting_errors(debug):
        convert_path(
            source,
            output,
            passes or [],
            to,
            RunOptions(settings or (), roots or (), jobs, scheduler, resume, report, strict, debug),
        )


def convert_path(source: str, output: str, passes: Sequence[object], to: To, run_options: RunOptions) -> None:
    """Converts one file, or all in a folder."""
    if not Path(source).is_dir():
        if to:
            raise UsageError("--to is for a folder; for one file, the suffix of OUT gives the format")
        run_and_list({"inputs": [source], "passes": list(passes), "outputs": [output]}, run_options)
        return
    from scenec.cli.batch import run_and_sum_up
    from scenec.pipeline.journal import Journal
    from scenec.pipeline.tasks import for_a_folder

    if not to:
        raise UsageError("a folder needs a format for its outputs, as in --to glb")
    journal = Journal((Path(source).resolve(), Path(output).resolve()))
    batch = for_a_folder(Path(source), Path(output), to, passes, run_options.settings, journal.is_result)
    run_and_sum_up(batch, journal, (to, passes), run_options._replace(roots=[Path(source), *run_options.roots]))
