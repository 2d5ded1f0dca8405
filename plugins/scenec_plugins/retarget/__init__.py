"""Moves motion to other bones, so that signs keep their meaning."""

from pathlib import Path

from scenec.scene import Scene
from scenec.stages import Capabilities, ClipOptions, Context, Exporter, Feature, Pass, Stage, hookimpl
from scenec_plugins.retarget.options import RetargetOptions

_SKELETON = Feature.HIERARCHY | Feature.MIRRORS | Feature.SKINS


def _retarget(scene: Scene, options: RetargetOptions, context: Context) -> Scene:
    from scenec_plugins.retarget.apply import retarget

    return retarget(scene, options, context)


def _write_vrma(scene: Scene, path: Path, options: ClipOptions, context: Context) -> None:
    from scenec_plugins.retarget.vrma import write_vrma

    write_vrma(scene, options.chosen(scene, path, context), path, context)


@hookimpl
def scenec_stages() -> list[Stage]:
    """The `retarget` pass, and the `vrma` exporter."""
    return [
        Pass(
            name="retarget",
            summary="Moves motion to other bone lengths or another character. Hands keep their places and touches.",
            options=RetargetOptions,
            apply=_retarget,
        ),
        Exporter(
            name="vrma",
            summary="A humanoid's clip and its face as a VRM animation, which plays on any VRM model.",
            options=ClipOptions,
            suffixes=(".vrma",),
            holds=Capabilities(_SKELETON | Feature.ANIMATION | Feature.CURVES | Feature.GLOSSES | Feature.FACE),
            write=_write_vrma,
        ),
    ]
