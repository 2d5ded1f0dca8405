"""Declares the stages for glTF 2.0 and VRM."""

import re
from pathlib import Path
from typing import Any

from scenec.stages import (
    Adapter,
    Capabilities,
    ClipOptions,
    Exporter,
    Feature,
    Importer,
    Options,
    Stage,
    hookimpl,
    lazy_imports,
)
from scenec_plugins.gltf.options import GltfOptions

with lazy_imports():
    from scenec_plugins.gltf.exporter import prepare_gltf, write_gltf
    from scenec_plugins.gltf.objects import from_pygltflib, to_pygltflib
    from scenec_plugins.gltf.reading.importer import read_gltf
    from scenec_plugins.gltf.vrma import write_vrma

_UNSUPPORTED = (
    Feature.POLYGONS | Feature.PRIMITIVES | Feature.TERRAIN | Feature.RULES | Feature.OPACITY_MAP | Feature.BACKGROUND
)

_IMPORTER = """\
Reads the nodes, meshes, materials, images, cameras, lights, skins, morph targets and animations of a `.glb`, `.gltf`
or `.vrm` file. Data that is compressed with Draco or meshopt is decoded, and GPU instances become nodes.
A `.vrma` file gives a humanoid skeleton, and a clip with its expressions as face morphs.

Extras, material extensions and VRM data stay on their objects, and the `gltf` exporter writes them back. An unknown
extension that may contain indices is left out with a warning. A file that requires an unknown extension is rejected."""

_EXPORTER = """\
Writes one `.glb` file, or a `.gltf` file with its data in a `.bin` file beside it. Use it for web viewers and game
engines. A scene can be written as `.vrm` only if it was read from a VRM file.

Polygons, primitives and terrain are converted to triangles, and a switch or a level of detail keeps only its visible
child. Shared meshes and images are stored once. PNG and JPEG images are not encoded again unless glTF needs their
channels rearranged, and geometry is not quantised unless `compress` is set."""

_VRMA = """\
Writes one clip as rotations relative to VRM's T-pose, and the movement of the hips. Face morphs of the mouth, eyebrows
and eyelids become preset expressions. The skeleton must have hips, a spine, a head, and both arms and legs. Meshes and
gaze are not written.

Players apply the rotations unchanged, so hands that touch may separate on a model with other proportions. To keep such
contacts, first use `retarget` with that model as the target."""


def _recognise(path: Path, head: bytes) -> bool:
    return bool(re.match(rb'glTF|(\xef\xbb\xbf)?\s*\{\s*"(asset|accessors|extensionsUsed)"', head))


@hookimpl
def scenec_stages() -> list[Stage | Adapter[Any]]:
    """Returns the `gltf` importer and exporter, the `vrma` exporter and the `pygltflib` adapter."""
    return [
        Importer(
            name="gltf",
            summary="Reads a glTF 2.0, VRM or VRM animation file, which may be compressed with Draco or meshopt.",
            description=_IMPORTER,
            example="scenec convert model.glb model.x3d",
            options=Options,
            suffixes=(".glb", ".gltf", ".vrm", ".vrma"),
            recognise=_recognise,
            read=read_gltf,
        ),
        Exporter(
            name="gltf",
            summary="Writes glTF 2.0 as one .glb or .vrm file, or as a .gltf file with a .bin file beside it.",
            description=_EXPORTER,
            example="scenec convert world.wrl world.glb --set compress=meshopt",
            options=GltfOptions,
            suffixes=(".glb", ".gltf", ".vrm"),
            prepare=prepare_gltf,
            write=write_gltf,
            holds=Capabilities(~_UNSUPPORTED, "gltf"),
        ),
        Exporter(
            name="vrma",
            summary="Writes a humanoid's clip and facial expressions as a VRM animation, which plays on any VRM model.",
            description=_VRMA,
            example="scenec convert sign.cas.xml sign.vrma",
            options=ClipOptions,
            suffixes=(".vrma",),
            write=write_vrma,
            holds=Capabilities(
                Feature.HIERARCHY
                | Feature.MIRRORS
                | Feature.SKINS
                | Feature.ANIMATION
                | Feature.CURVES
                | Feature.GLOSSES
                | Feature.FACE
                | Feature.PLAYBACK
            ),
        ),
        Adapter(
            name="pygltflib", options=Options, classes=("pygltflib.GLTF2",), read=from_pygltflib, write=to_pygltflib
        ),
    ]
