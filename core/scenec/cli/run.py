"""`scenec run`"""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from scenec.cli.common import (
    Debug,
    Jobs,
    Manner,
    ReportFile,
    Resume,
    Roots,
    Scheduler,
    Settings,
    Strict,
    reporting_errors,
)
from scenec.errors import UsageError, shown


def run(
    pipeline: Annotated[Path, typer.Argument(metavar="PIPELINE.yaml", help="Inputs, passes and outputs, in YAML.")],
    settings: Settings = None,
    each: Annotated[
        str | None,
        typer.Option("--each", metavar="'GLOB'", help="Run once for each file; {path} and {stem} stand for it."),
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    resume: Resume = False,
    report: ReportFile = None,
    check: Annotated[bool, typer.Option("--check", help="Check the pipeline, and do no work.")] = False,
    roots: Roots = None,
    strict: Strict = False,
    debug: Debug = False,
) -> None:
    """Run a pipeline."""
    with reporting_errors(debug):
        manner = Manner(settings or (), roots or (), jobs, scheduler, resume, report, strict, debug)
        if each is not None:
            _run_each(pipeline, each, manner, only_check=check)
        elif check:
            _check(pipeline, manner)
        else:
            run_and_list(pipeline, manner)


def _check(pipeline: Path, manner: Manner) -> None:
    from scenec.api import prepare
    from scenec.cli.terminal import TerminalReporter
    from scenec.stages import Context

    job = prepare(pipeline, Context(strict=manner.strict, reporter=TerminalReporter()), manner.settings)
    typer.echo(f"{shown(pipeline)} is valid: {', '.join(step.stage.name for step in job.steps)}")


def _run_each(pipeline: Path, pattern: str, manner: Manner, *, only_check: bool) -> None:
    from scenec.cli.batch import run_and_sum_up
    from scenec.pipeline.tasks import for_each

    tasks = for_each(pipeline, pattern, manner.settings)
    if only_check:
        for task in tasks:
            task.job()
        typer.echo(f"{shown(pipeline)} is valid for {len(tasks):,} files")
    else:
        run_and_sum_up(tasks, pipeline.resolve(), manner)


def run_and_list(pipeline: Path | Mapping[str, Any], manner: Manner) -> None:
    from scenec import api
    from scenec.cli.terminal import TerminalReporter
    from scenec.stages.workers import cores

    if manner.resume or manner.report:
        raise UsageError("--resume and --report are for many files: a folder, or --each")
    for path in api.run(
        pipeline,
        settings=manner.settings,
        roots=manner.roots,
        strict=manner.strict,
        reporter=TerminalReporter(),
        jobs=manner.jobs or cores(),
        scheduler=manner.scheduler,
    ):
        typer.echo(shown(path))
