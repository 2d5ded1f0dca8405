"""Declares the importers and exporters for VRML 97 and X3D, which share one node model. VRML 1.0 is only read."""

import re
import zlib
from collections.abc import Callable
from pathlib import Path

from scenec.stages import Capabilities, Exporter, Feature, FrameOptions, Importer, Stage, hookimpl, lazy_imports
from scenec_plugins.vrml.options import WorldOptions

with lazy_imports():
    from scenec_plugins.vrml.reading.importer import read_scene
    from scenec_plugins.vrml.writing.exporter import write_vrml, write_x3d
    from scenec_plugins.vrml.writing.from_x3d import prepare_for_vrml

_UNSUPPORTED_IN_X3D = (
    Feature.OPACITY_MAP | Feature.POINT_DATA | Feature.MIRRORS | Feature.CURVES | Feature.FACE | Feature.VISIBILITY
)
_UNSUPPORTED_IN_VRML = (
    _UNSUPPORTED_IN_X3D
    | Feature.UV_SETS
    | Feature.SURFACE_MAPS
    | Feature.OCCLUSION_MAP
    | Feature.ALPHA_CUTOFF
    | Feature.TEXTURE_FILTER
)
_X3D_SUFFIXES = (".x3d", ".x3dv", ".x3dz", ".x3dvz")


def _starts_with(pattern: bytes) -> Callable[[Path, bytes], bool]:
    """Returns a function that matches a pattern against the start of a plain or gzipped file."""

    def recognise(path: Path, head: bytes) -> bool:
        if head.startswith(b"\x1f\x8b"):
            try:
                head = zlib.decompressobj(31).decompress(head, 2000)
            except zlib.error:
                return False
        return bool(re.match(rb"(?is)(?:\xef\xbb\xbf)?\s*(?:%s)" % pattern, head))

    return recognise


@hookimpl
def scenec_stages() -> list[Stage]:
    """Returns the `vrml` and `x3d` importers and exporters."""
    return [
        Importer(
            name="vrml",
            summary="Reads VRML 97 and VRML 1.0 files, plain or gzipped, with their Inlines and PROTOs.",
            description=(
                "Reads the geometry, materials, textures, viewpoints, lights and background of a VRML file. "
                "Interpolators that a TimeSensor drives become animation clips. VRML 1.0 is converted to VRML 97.\n\n"
                "Scripts, sensors, PROTOs and ROUTEs are kept for VRML and X3D output. Converting never runs a Script. "
                "Coordinates are unchanged unless you set `unit` or `up`, which add one Transform above the scene."
            ),
            example="scenec convert world.wrl world.glb --set up=z --set unit=mm",
            options=FrameOptions,
            suffixes=(".wrl", ".wrz", ".vrml", ".wrl.gz"),
            recognise=_starts_with(rb"#\s*(?:VRML|Inventor)"),
            read=read_scene,
        ),
        Importer(
            name="x3d",
            summary="Reads X3D 3 and 4 files in the XML or the Classic syntax, plain or gzipped.",
            description=(
                "Reads the nodes that X3D shares with VRML 97, and also triangle sets, 2D shapes, CAD structure, "
                "physically based materials and H-Anim humanoids. UNIT statements are converted to metres and "
                "radians.\n\n"
                "Other nodes, such as NURBS, shaders and Scripts, are kept for X3D output, and are displayed or run "
                "only by the viewer's Run button. X3D inside an HTML page is not read."
            ),
            example="scenec convert part.x3d part.glb",
            options=FrameOptions,
            suffixes=(*_X3D_SUFFIXES, ".x3d.gz", ".x3dv.gz"),
            recognise=_starts_with(rb"#\s*X3D|(?:<\?[^>]*+>\s*+|<!--.*?-->\s*+)*+<(?:!DOCTYPE\s+)?X3D\b"),
            read=read_scene,
        ),
        Exporter(
            name="vrml",
            summary="Writes a VRML 97 file, which is gzipped if its suffix is .wrz.",
            description=(
                "Writes a scene as indented VRML 97. Textures, Inlines and other referenced files are copied into a "
                "folder beside the output, such as `model.wrl_files`.\n\n"
                "Nodes that were read from VRML, and that no pass has changed, keep their names, sharing and values, "
                "and so do PROTOs, Scripts and ROUTEs. For other inputs, materials are approximated by VRML's lighting "
                "model, and skinned animation is written as vertex positions for each frame."
            ),
            example="scenec convert model.glb model.wrl",
            options=WorldOptions,
            suffixes=(".wrl", ".wrz"),
            write=write_vrml,
            holds=Capabilities(~_UNSUPPORTED_IN_VRML, "vrml"),
            prepare=prepare_for_vrml,
        ),
        Exporter(
            name="x3d",
            summary="Writes an X3D file: XML for .x3d, Classic for .x3dv, and gzipped for .x3dz and .x3dvz.",
            description=(
                "Writes a scene as X3D. Use it in place of VRML to keep physically based materials, which are "
                "written as the PhysicalMaterial nodes of X3D 4. Textures, Inlines and other referenced files are "
                "copied into a folder beside the output, such as `model.x3d_files`.\n\n"
                "Nodes that were read from X3D or VRML, and that no pass has changed, keep their names, sharing and "
                "values, and so do PROTOs, Scripts and ROUTEs."
            ),
            example="scenec convert model.glb model.x3d",
            options=WorldOptions,
            suffixes=_X3D_SUFFIXES,
            write=write_x3d,
            holds=Capabilities(~_UNSUPPORTED_IN_X3D, "vrml"),
        ),
    ]
