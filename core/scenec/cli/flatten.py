"""`scenec flatten`"""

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
from scenec.cli.convert import convert_path


def flatten(
    source: Source,
    output: Output,
    mode: Annotated[str, typer.Option("--mode", metavar="chains|all|bake", help="How far to go.")] = "chains",
    keep: Annotated[
        list[str] | None, typer.Option("--keep", metavar="PATTERN", help="Leave nodes with such a name as they are.")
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
    """Merge nested transforms, with no change to shapes, names or behaviour."""
    with reporting_errors(debug):
        passes = [{"type": "scenec:flatten", "mode": mode, "keep": keep or []}]
        convert_path(
            source,
            output,
            passes,
            to,
            RunOptions(settings or (), roots or (), jobs, scheduler, resume, report, strict, debug),
        )
