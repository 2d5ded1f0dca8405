"""The options and the error handling that commands share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from scenec.errors import InputError, ScenecError, StageError, printable

Source = Annotated[str, typer.Argument(metavar="IN", help="A file, or a quoted pattern such as 'tiles/*.hgt'.")]
Output = Annotated[str, typer.Argument(metavar="OUT", help="The file to write, or the folder if IN is one.")]
To = Annotated[
    str | None, typer.Option("--to", metavar="SUFFIX", help="The format for a folder's outputs, such as glb.")
]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", metavar="N", min=1, help="Files or tiles at a time. One for each core if not given."),
]
Scheduler = Annotated[
    str | None,
    typer.Option("--scheduler", metavar="ADDRESS", help="Run files or tiles on this Dask scheduler's workers."),
]
Resume = Annotated[bool, typer.Option("--resume", help="Of many files, skip those that the same command has finished.")]
ReportFile = Annotated[
    Path | None, typer.Option("--report", metavar="FILE.json", help="Of many files, write each one's outcome here.")
]
Settings = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="KEY=VALUE",
        help="Set an option, as in inputs.0.step=2. Its name alone will do where just one stage has it.",
    ),
]
Roots = Annotated[
    list[Path] | None,
    typer.Option("--root", metavar="DIR", exists=True, file_okay=False, help="Let inputs refer to files below DIR."),
]
Strict = Annotated[bool, typer.Option("--strict", help="Make warnings errors.")]
Debug = Annotated[bool, typer.Option("--debug", help="Show the traceback of an error.")]


class RunOptions(NamedTuple):
    """How the commands that convert are to run."""

    settings: Sequence[str]
    roots: Sequence[Path]
    jobs: int | None
    scheduler: str | None
    resume: bool
    report: Path | None
    strict: bool
    debug: bool


def tell(label: str, message: str, color: str) -> None:
    """Writes each line of the message to stderr, after a coloured label."""
    for line in message.split("\n"):
        typer.echo(f"{typer.style(f'{label}:', fg=color, bold=True)} {printable(line)}", err=True)


@contextmanager
def reporting_errors(debug: bool = False) -> Iterator[None]:
    """Turn any failure into a message and the exit status of its kind."""
    try:
        yield
    except (BrokenPipeError, typer.Exit):
        raise
    except Exception as error:
        if debug:
            import traceback

            traceback.print_exc()
        if isinstance(error, ScenecError):
            fault = error
        elif isinstance(error, OSError) and error.filename:
            fault = InputError(str(error.strerror), Path(error.filename))
        else:
            fault = StageError(f"scenec crashed: {error!r}")
        hint = "; --debug shows where" if isinstance(fault, StageError) and not debug else ""
        tell("error", f"{fault}{hint}", "red")
        raise typer.Exit(fault.exit_status) from None
