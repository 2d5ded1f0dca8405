"""VRML 97, and VRML 1.0 for reading."""

import re
import zlib
from pathlib import Path

from scenec.scene import Scene
from scenec.stages import Capabilities, Context, Exporter, Feature, FrameOptions, Importer, Stage, hookimpl

_MAPS = Feature.OPACITY_MAP | Feature.SURFACE_MAPS | Feature.OCCLUSION_MAP | Feature.UV_SETS | Feature.ALPHA_CUTOFF
_LACKS = _MAPS | Feature.POINT_DATA | Feature.MIRRORS | Feature.CURVES | Feature.FACE


def _recognise(path: Path, head: bytes) -> bool:
    if head.startswith(b"\x1f\x8b"):
        try:
            head = zlib.decompressobj(31).decompress(head, 100)
        except zlib.error:
            return False
    return bool(re.match(rb"(\xef\xbb\xbf)?\s*#\s*(VRML|Inventor)", head, re.IGNORECASE))


def _read(path: Path, options: FrameOptions, context: Context) -> Scene:
    from scenec_plugins.vrml.reading.importer import read_vrml

    return options.from_file(read_vrml(path, context))


def _write(scene: Scene, path: Path, options: FrameOptions, context: Context) -> None:
    from scenec_plugins.vrml.writing.exporter import write_vrml

    write_vrml(options.to_file(scene), path, context)


@hookimpl
def scenec_stages() -> list[Stage]:
    """The `vrml` importer and exporter."""
    return [
        Importer(
            name="vrml",
            summary="VRML 97 and 1.0, plain or gzipped, with its Inlines and PROTOs. Scripts are kept and never run.",
            options=FrameOptions,
            suffixes=(".wrl", ".wrz", ".vrml", ".wrl.gz"),
            recognise=_recognise,
            read=_read,
        ),
        Exporter(
            name="vrml",
            summary="VRML 97, gzipped for .wrz. Textures and Inlines go into a folder beside it.",
            options=FrameOptions,
            suffixes=(".wrl", ".wrz"),
            write=_write,
            holds=Capabilities(~_LACKS, "vrml"),
        ),
    ]
