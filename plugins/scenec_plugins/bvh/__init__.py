"""BVH motion capture."""

import re
from pathlib import Path

from scenec.scene import Scene
from scenec.stages import Capabilities, ClipOptions, Context, Exporter, Feature, FrameOptions, Importer, Stage, hookimpl

_HOLDS = Feature.HIERARCHY | Feature.MIRRORS | Feature.SKINS | Feature.ANIMATION | Feature.CURVES


class BvhOutputOptions(FrameOptions, ClipOptions):
    """BVH states no unit, and holds one clip."""


def _read(path: Path, options: FrameOptions, context: Context) -> Scene:
    from scenec_plugins.bvh.importer import read_bvh

    return options.from_file(read_bvh(path))


def _write(scene: Scene, path: Path, options: BvhOutputOptions, context: Context) -> None:
    from scenec_plugins.bvh.exporter import write_bvh

    write_bvh(options.to_file(scene), path, options, context)


@hookimpl
def scenec_stages() -> list[Stage]:
    """The `bvh` importer and exporter."""
    return [
        Importer(
            name="bvh",
            summary="BVH motion capture, with any order of channels.",
            options=FrameOptions,
            suffixes=(".bvh",),
            recognise=lambda path, head: bool(re.match(rb"(?i)(\xef\xbb\xbf)?\s*HIERARCHY\s+ROOT\b", head)),
            read=_read,
        ),
        Exporter(
            name="bvh",
            summary="A skeleton's motion as BVH, at an even frame rate.",
            options=BvhOutputOptions,
            suffixes=(".bvh",),
            write=_write,
            holds=Capabilities(_HOLDS, "bvh"),
        ),
    ]
