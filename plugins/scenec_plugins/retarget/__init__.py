"""Moves motion to other bones, so that signs keep their meaning."""

from scenec.scene import Scene
from scenec.stages import Context, Pass, Stage, hookimpl
from scenec_plugins.retarget.options import RetargetOptions


def _retarget(scene: Scene, options: RetargetOptions, context: Context) -> Scene:
    from scenec_plugins.retarget.apply import retarget

    return retarget(scene, options, context)


@hookimpl
def scenec_stages() -> list[Stage]:
    """The `retarget` pass."""
    summary = "Moves motion to other bone lengths or another skeleton. Hands keep their places and their touches."
    return [Pass(name="retarget", summary=summary, options=RetargetOptions, apply=_retarget)]
