"""Declares the `html` exporter. It is not in `__init__`, which `scenec --help` imports for the `view` command."""

from scenec.stages import Exporter, Stage, hookimpl, lazy_imports
from scenec_plugins.viewer.options import PageOptions

with lazy_imports():
    from scenec_plugins.viewer.page import write_page


@hookimpl
def scenec_stages() -> list[Stage]:
    """Returns the `html` exporter."""
    return [
        Exporter(
            name="html",
            summary="Writes the scene and an interactive 3D viewer as one HTML file that works offline.",
            description=(
                "Use this exporter to share a scene with someone who has only a browser. The page contains the viewer "
                "of `scenec view` and the scene as an embedded GLB, and loads nothing from the network.\n\n"
                "Terrain is not tiled, so simplify large terrain first. The page lists the features that it cannot "
                "show. A VRML or X3D world with behaviour, such as Scripts and sensors, also gets a Run button, which "
                "starts it in X_ITE."
            ),
            example="scenec convert model.glb model.html",
            options=PageOptions,
            suffixes=(".html",),
            write=write_page,
        )
    ]
