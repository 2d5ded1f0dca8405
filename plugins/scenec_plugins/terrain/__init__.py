"""Passes over terrain, and exporters that write it as a raster."""

from pathlib import Path

from scenec.scene import HeightField, Scene
from scenec.stages import Capabilities, Context, Exporter, Feature, Options, Pass, Stage, hookimpl
from scenec_plugins.terrain.options import DrapeOptions, ReliefOptions, SimplifyOptions, SolidOptions

_HEIGHTS = Feature.TERRAIN | Feature.HIERARCHY | Feature.MIRRORS
_COLORS = Feature.VERTEX_COLORS | Feature.COLOR | Feature.COLOR_MAP


def _simplify(scene: Scene, options: SimplifyOptions, context: Context) -> Scene:
    fields = scene.find(HeightField)
    if not fields:
        context.warn("simplify-terrain found no terrain; it must come before `solid`")
    for field in fields:
        field.max_error = options.max_error
    return scene


def _drape(scene: Scene, options: DrapeOptions, context: Context) -> Scene:
    from scenec_plugins.terrain.drape import drape

    return drape(scene, options, context)


def _close(scene: Scene, options: SolidOptions, context: Context) -> Scene:
    from scenec_plugins.terrain.solid import close

    return close(scene, options, context)


def _write_heights(scene: Scene, path: Path, options: Options, context: Context) -> None:
    from scenec_plugins.terrain.geotiff import write_heights

    write_heights(scene, path, context)


def _write_relief(scene: Scene, path: Path, options: ReliefOptions, context: Context) -> None:
    from scenec_plugins.terrain.relief import write_relief

    write_relief(scene, path, options, context)


@hookimpl
def scenec_stages() -> list[Stage]:
    """The passes on terrain, and the `geotiff` and `relief` exporters."""
    return [
        Pass(
            name="simplify-terrain",
            summary="Gives terrain few triangles, within a stated error. Holes stay holes.",
            options=SimplifyOptions,
            apply=_simplify,
        ),
        Pass(
            name="drape",
            summary="Lays a picture over terrain, or colours it by height.",
            options=DrapeOptions,
            apply=_drape,
        ),
        Pass(
            name="solid",
            summary="Closes terrain into a watertight mesh with walls and a base, for 3D printing.",
            options=SolidOptions,
            apply=_close,
        ),
        Exporter(
            name="geotiff",
            summary="Terrain's heights in metres, as a GeoTIFF that keeps its place on Earth.",
            options=Options,
            suffixes=(".tif", ".tiff"),
            write=_write_heights,
            holds=Capabilities(_HEIGHTS),
        ),
        Exporter(
            name="relief",
            summary="A picture of terrain from above, in shaded relief.",
            options=ReliefOptions,
            suffixes=(".png",),
            write=_write_relief,
            holds=Capabilities(_HEIGHTS | _COLORS),
        ),
    ]
