"""Writes a scene and the viewer as one standalone HTML file."""

from dataclasses import replace
from pathlib import Path

from scenec.browser import packed_world, page_html, scene_view
from scenec.errors import OutputError
from scenec.scene import Scene
from scenec.stages import Context
from scenec_plugins.viewer.losses import loss_warnings
from scenec_plugins.viewer.options import PageOptions

_MAX_PAGE_LENGTH = 500_000_000  # characters, slightly below the longest string that browsers support


def write_page(scene: Scene, path: Path, options: PageOptions, context: Context) -> None:
    """Writes an HTML page that contains the viewer, the scene as an embedded GLB, and any world to run."""
    if options.clip is not None:
        scene = replace(scene, clips=[options.chosen(scene, path, context)])
    view = scene_view(scene)
    world = packed_world(scene, context)
    # The job's other warnings are omitted, because they name the user's files and this page is meant to be shared.
    manifest = view.standalone() | {"warnings": loss_warnings(view.left_out, world)}
    if world:
        manifest["world"] = world.manifest
    page = page_html("standalone-world" if world else "standalone", path.stem, manifest)
    if len(page) > _MAX_PAGE_LENGTH:
        advice = "simplify the scene, or use `scenec view`"
        raise OutputError(f"the page would be too large for a browser to open; {advice}", path)
    with context.create(path) as stream:
        stream.write(page)
    context.warn_of_left_out((world or view).left_out, path)
