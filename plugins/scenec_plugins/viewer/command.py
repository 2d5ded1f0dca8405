"""`scenec view`"""

from pathlib import Path
from typing import Annotated

import typer

import scenec
from scenec.commands import Debug, Roots, Settings, Strict, reporting_errors, terminal_reporter


def view(
    source: Annotated[str, typer.Argument(metavar="FILE|PIPELINE.yaml", help="A pipeline's outputs are not written.")],
    passes: Annotated[list[str] | None, typer.Option("--pass", metavar="NAME", help="Apply a pass to a file.")] = None,
    settings: Settings = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="If it is busy, the next free one is used.")] = 8080,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
    roots: Roots = None,
    strict: Strict = False,
    debug: Debug = False,
) -> None:
    """Show a file or a pipeline in the browser, until Ctrl-C."""
    with reporting_errors(debug):
        from scenec.browser import WatchedPipeline
        from scenec_plugins.viewer.session import serve

        is_pipeline = source.lower().endswith((".yaml", ".yml"))
        if is_pipeline and passes:
            raise scenec.UsageError("--pass is for a file; a pipeline lists its own passes")
        pipeline = Path(source) if is_pipeline else {"inputs": [source], "passes": passes or []}
        watched = WatchedPipeline(pipeline, settings or (), roots or (), strict)
        serve(watched, Path(source).name, port, terminal_reporter(), opens_browser=browser)
