"""Runs a batch from the command line, and prints its progress, failures and summary."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import typer

from scenec.cli.collector import collector_paused
from scenec.cli.common import RunOptions, print_labelled
from scenec.cli.terminal import TerminalReporter
from scenec.errors import StageError, format_path
from scenec.pipeline.batch import Outcome, run_all
from scenec.pipeline.journal import Journal
from scenec.pipeline.overwrites import OverwriteGuard
from scenec.pipeline.report import Report
from scenec.pipeline.tasks import Batch, Task
from scenec.runtime.outputs import clear_temporary_files
from scenec.runtime.workers import Workers, cores
from scenec.stages.registry import installed, installed_versions


def run_batch(batch: Batch, journal: Journal, plan: object, options: RunOptions) -> None:
    """Runs a batch, prints a summary, and exits with the status of the worst failure if a job fails.

    `plan` contains the arguments that distinguish this run from others in the same journal.
    """
    reporter = TerminalReporter()
    guard = OverwriteGuard(batch.tasks, journal)
    report = Report(options.report, batch.tasks, guard.ledger) if options.report else None
    for failure in installed().failures:
        reporter.warn(failure)
    for link in batch.links:
        reporter.warn(f"{format_path(link)}: this link to an outside folder is not followed; convert it separately")
    plan = plan, options.settings and (options.settings, Path.cwd()), options.strict, installed_versions()
    remaining = _unfinished(batch.tasks, journal.finished(plan), guard, report) if options.resume else batch.tasks
    failures: list[Outcome] = []
    with collector_paused(), ExitStack() as stack:
        if report:  # The report is written even if the batch is interrupted.
            stack.callback(report.write)
        with ExitStack() as cleanup:
            cleanup.callback(_delete_temporary_files, remaining)
            cleanup.callback(guard.discard)
            workers = Workers(options.jobs or cores(), options.scheduler, installed_versions)
            outcomes = run_all(remaining, options.roots, options.strict, workers, reporter.warn)
            record = stack.enter_context(journal.recording(plan, restart=not options.resume))
            advance = stack.enter_context(reporter.progress(f"{len(remaining):,} files", len(remaining)))
            for outcome in guard.commit_all(outcomes, record):
                if outcome.error:
                    failures.append(outcome)
                if report:
                    report.add(outcome)
                _print_outcome(outcome, reporter)
                advance(1)
            # A killed process leaves temporary files. That is possible only after a failure, a resume or a cluster run.
            if not (options.resume or options.scheduler or failures):
                cleanup.pop_all()
    _print_failures(failures, options.debug)
    summary = f"{len(remaining) - len(failures):,} done, {len(failures):,} failed"
    if options.resume:
        summary += f", {len(batch.tasks) - len(remaining):,} done before"
    if batch.skipped_count:
        summary += f"; {batch.skipped_count:,} skipped"
    typer.echo(summary, err=True)
    if failures:
        raise typer.Exit(StageError.exit_status if any(failure.traceback for failure in failures) else 1)


def _unfinished(
    tasks: Sequence[Task], finished: dict[str, Outcome], guard: OverwriteGuard, report: Report | None
) -> list[Task]:
    """Returns the tasks of a resumed batch that have yet to run.

    Each finished task is added to the report, and its files are registered with the guard against overwriting.
    """
    remaining = []
    for task in tasks:
        outcome = finished.get(os.path.realpath(task.name))
        if outcome is None:
            remaining.append(task)
            continue
        guard.register(outcome)
        if report:
            report.add(replace(outcome, source=task.source, outputs=task.paths("outputs")), was_done_before=True)
    return remaining


def _delete_temporary_files(tasks: Sequence[Task]) -> None:
    clear_temporary_files(path.resolve() for task in tasks for path in task.paths("outputs"))


def _print_outcome(outcome: Outcome, reporter: TerminalReporter) -> None:
    for warning in outcome.warnings:
        reporter.warn(warning)
    for line in (
        *(f"{format_path(outcome.source)}: {report}" for report in outcome.reports),
        *map(format_path, outcome.outputs),
    ):
        reporter.report(line)


def _print_failures(failures: list[Outcome], debug: bool) -> None:
    for failure in sorted(failures, key=lambda failure: failure.source):
        name = format_path(failure.source)
        message = failure.error if failure.error.startswith(f"{name}:") else f"{name}: {failure.error}"
        if debug:
            typer.echo(failure.traceback, err=True, nl=False)
        elif failure.traceback:
            message += "; run with --debug for a traceback"
        print_labelled("error", message, "red")
