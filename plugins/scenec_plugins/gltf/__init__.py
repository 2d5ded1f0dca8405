"""glTF 2.0."""

import re
from pathlib import Path

from scenec.scene import Scene
from scenec.stages import Capabilities, Context, Exporter, Feature, Importer, Options, Stage, hookimpl

_LACKS = Feature.POLYGONS | Feature.PRIMITIVES | Feature.TERRAIN | Feature.RULES | Feature.OPACITY_MAP


def _recognise(path: Path, head: bytes) -> bool:
    return bool(re.match(rb'glTF|(\xef\xbb\xbf)?\s*\{\s*"(asset|accessors|extensionsUsed)"', head))


def _read(path: Path, options: Options, context: Context) -> Scene:
    from scenec_plugins.gltf.reading.importer import read_gltf

    return read_gltf(path, context)


def _write(scene: Scene, path: Path, options: Options, context: Context) -> None:
    from scenec_plugins.gltf.writing.container import write_file
    from scenec_plugins.gltf.writing.document import build_document

    builder = build_document(scene)
    write_file(builder, path, context)
    context.warn_of_left_out(builder.left_out, path)


@hookimpl
def scenec_stages() -> list[Stage]:
    """The `gltf` importer and exporter."""
    return [
        Importer(
            name="gltf",
            summary="glTF 2.0 and VRM, with skins, morphs and animation. Extras and extensions are kept for glTF.",
            options=Options,
            suffixes=(".glb", ".gltf", ".vrm"),
            recognise=_recognise,
            read=_read,
        ),
        Exporter(
            name="gltf",
            summary="glTF 2.0: one .glb or .vrm file, or a .gltf with its data in a .bin beside it.",
            options=Options,
            suffixes=(".glb", ".gltf", ".vrm"),
            write=_write,
            holds=Capabilities(~_LACKS, "gltf"),
        ),
    ]
