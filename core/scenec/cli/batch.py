"""What the commands that run many jobs show."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import typer

from scenec.cli.common import Manner, printable, tell
from scenec.cli.terminal import TerminalReporter
from scenec.errors import StageError, shown
from scenec.pipeline.batch import Outcome, run_all
from scenec.pipeline.journal import Journal
from scenec.pipeline.report import Report
from scenec.pipeline.tasks import Task
from scenec.stages.outputs import clear_drafts
from scenec.stages.registry import installed
from scenec.stages.workers import Workers, cores


def run_and_sum_up(tasks: Sequence[Task], plan: object, manner: Manner, passed_over: int = 0) -> None:
    """`plan` tells this batch from any other that might be resumed."""
    reporter, failures, report = TerminalReporter(), list[Outcome](), manner.report and Report(manner.report, tasks)
    for failure in installed().failures:
        reporter.warn(failure)
    journal = Journal((plan, manner.settings and (manner.settings, Path.cwd()), manner.strict, installed().versions))
    finished, left = journal.finished() if manner.resume else {}, []
    for task in tasks:
        if not (finished and (told := finished.get(os.path.realpath(task.name)))):
            left.append(task)
        elif report:
            report.add(Outcome(task.source, task.paths("outputs"), *told), was_done_before=True)
    with ExitStack() as stack:
        if report:  # One that was stopped has its report too.
            stack.callback(report.write)
        outcomes = run_all(
            left, manner.roots, manner.strict, Workers(manner.jobs or cores(), manner.scheduler), reporter.warn
        )
        record = stack.enter_context(journal.recording(afresh=not manner.resume))
        advance = stack.enter_context(reporter.progress(f"{len(left):,} files", len(left)))
        for outcome in outcomes:
            (failures.append if outcome.error else record)(outcome)
            if report:
                report.add(outcome)
            _show(outcome, reporter)
            advance(1)
    if manner.resume or manner.scheduler or failures:  # Only then can a process have been killed.
        clear_drafts(path.resolve() for task in left for path in task.paths("outputs"))
    _list_failures(failures, manner.debug)
    before = f", {len(tasks) - len(left):,} done before" * manner.resume
    others = f"; {passed_over:,} other files were passed over" * bool(passed_over)
    typer.echo(printable(f"{len(left) - len(failures):,} done, {len(failures):,} failed{before}{others}"), err=True)
    if failures:
        raise typer.Exit(StageError.exit_status if any(failure.traceback for failure in failures) else 1)


def _show(outcome: Outcome, reporter: TerminalReporter) -> None:
    for warning in outcome.warnings:
        reporter.warn(warning)
    for line in (*(f"{shown(outcome.source)}: {report}" for report in outcome.reports), *map(shown, outcome.outputs)):
        reporter.report(line)


def _list_failures(failures: list[Outcome], debug: bool) -> None:
    for failure in sorted(failures, key=lambda failure: failure.source):
        name, hint = shown(failure.source), "; --debug shows where" * bool(failure.traceback and not debug)
        typer.echo(failure.traceback * debug, err=True, nl=False)
        tell("error", f"{name}: " * (not failure.error.startswith(f"{name}:")) + failure.error + hint, "red")
