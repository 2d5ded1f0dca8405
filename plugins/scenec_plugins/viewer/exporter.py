"""The `html` exporter. It is not in `__init__`, so that `scenec --help` need not load it."""

from dataclasses import replace
from pathlib import Path

from scenec.errors import OutputError
from scenec.scene import Scene
from scenec.stages import ClipOptions, Context, Exporter, Stage, hookimpl
from scenec_plugins.viewer.notes import not_shown

_LONGEST_MODEL = 500_000_000  # letters of base64. A browser's strings end a little above that.


class PageOptions(ClipOptions):
    """Of the `html` exporter."""

    clip: str | None = None
    """The name of the one clip to write. All of them, if not given."""


def _write(scene: Scene, path: Path, options: PageOptions, context: Context) -> None:
    from scenec.browser import page_html, scene_view

    if options.clip is not None:
        scene = replace(scene, clips=[options.chosen(scene, path, context)])
    view = scene_view(scene)
    # The job's other warnings name the user's files, and this page is for sending.
    manifest = view.standalone() | {"warnings": not_shown(view.left_out)}
    if len(manifest["model"]) > _LONGEST_MODEL:
        raise OutputError("would be too large for a browser to open; simplify the scene, or use `scenec view`", path)
    with context.create(path) as stream:
        stream.write(page_html("viewer", path.stem, manifest))
    context.warn_of_left_out(view.left_out, path)


@hookimpl
def scenec_stages() -> list[Stage]:
    """The `html` exporter."""
    summary = "The viewer and the scene in one page, which works offline."
    return [Exporter(name="html", summary=summary, options=PageOptions, suffixes=(".html",), write=_write)]
