"""Signs one after another, and their glosses as subtitles."""

from html import escape
from pathlib import Path

from pydantic import Field

from scenec.errors import OutputError
from scenec.scene import Scene
from scenec.stages import ClipOptions, Context, Exporter, Options, Pass, Stage, hookimpl


class JoinOptions(Options):
    """Of the `join-clips` pass."""

    transition: float = Field(default=0.3, gt=0, le=60)
    """Seconds from the end of one clip to the start of the next."""
    skip_rest: bool = True
    """Whether to leave out each clip's way from the rest pose and back to it, but at the very start and end."""


def _join(scene: Scene, options: JoinOptions, context: Context) -> Scene:
    from scenec_plugins.sentences.joining import join_clips

    if len(scene.clips) < 2:
        context.warn("join-clips found fewer than two clips")
        return scene
    return join_clips(scene, options.transition, skips_rest=options.skip_rest)


def _write_subtitles(scene: Scene, path: Path, options: ClipOptions, context: Context) -> None:
    clip = options.chosen(scene, path, context)
    ends = [*(marker.time for marker in clip.markers[1:]), clip.duration]
    cues = [
        f"{_clock(start)} --> {_clock(end)}\n{escape(' '.join(gloss.split()), quote=False)}\n"
        for (start, gloss), end in zip(clip.markers, ends, strict=False)
        if gloss.strip() and end >= start + 0.001
    ]
    if not cues:
        raise OutputError("holds only glosses, and the scene has none", path)
    with context.create(path) as stream:
        stream.write("\n".join(["WEBVTT\n", *cues]).encode(errors="replace"))


def _clock(seconds: float) -> str:
    minutes, milliseconds = divmod(round(max(seconds, 0) * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"


@hookimpl
def scenec_stages() -> list[Stage]:
    """The `join-clips` pass and the `vtt` exporter."""
    return [
        Pass(
            name="join-clips",
            summary="Makes all clips one, with smooth transitions that skip the rest pose between signs.",
            options=JoinOptions,
            apply=_join,
        ),
        Exporter(
            name="vtt",
            summary="A clip's glosses as WebVTT subtitles.",
            options=ClipOptions,
            suffixes=(".vtt",),
            write=_write_subtitles,
        ),
    ]
