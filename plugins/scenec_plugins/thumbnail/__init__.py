"""A small picture of any scene, drawn with no graphics card."""

from pathlib import Path

from pydantic import Field

from scenec.scene import Scene
from scenec.stages import ColorName, Context, Exporter, Options, Stage, hookimpl


class ThumbnailOptions(Options):
    """Of the `thumbnail` exporter."""

    width: int = Field(default=512, ge=4, le=4096)
    """The picture's side, in pixels."""
    turn: float = 35
    """Where it is seen from, in degrees to the right of its front, which is +Z."""
    tilt: float = Field(default=25, ge=-90, le=90)
    """How far above the horizon it is seen from, in degrees."""
    background: ColorName | None = None
    """If not given, it is clear."""


def _write(scene: Scene, path: Path, options: ThumbnailOptions, context: Context) -> None:
    from scenec_plugins.thumbnail.drawing import draw

    picture = draw(scene, options.width, options.turn, options.tilt, options.background)
    if picture.getchannel("A").getbbox() is None:
        context.warn("is blank, since the scene shows no shapes", path)
    with context.create(path) as stream:
        picture.save(stream, "PNG")


@hookimpl
def scenec_stages() -> list[Stage]:
    """The `thumbnail` exporter."""
    summary = "A picture of the scene's shapes at rest. A .png output is this, unless the scene is terrain."
    return [Exporter(name="thumbnail", summary=summary, options=ThumbnailOptions, suffixes=(), write=_write)]
