"""The options of formats that hold one clip."""

from pathlib import Path

from scenec.errors import UsageError, quoted
from scenec.scene import Clip, Scene
from scenec.stages.context import Context
from scenec.stages.options import Options


class ClipOptions(Options):
    """For a format that holds one clip."""

    clip: str | None = None
    """The name of the clip to write, where the scene has several. The first, if not given."""

    def chosen(self, scene: Scene, output: Path, context: Context) -> Clip:
        """The clip to write; an empty one if the scene has none. The others count as left out, unless one was named."""
        if self.clip is None:
            context.warn_of_left_out({"other clip": len(scene.clips[1:])}, output)
            return scene.clips[0] if scene.clips else Clip()
        for clip in scene.clips:
            if clip.name == self.clip:
                return clip
        raise UsageError(f"the scene has no clip {quoted(self.clip)}, only {quoted([c.name for c in scene.clips])}")
