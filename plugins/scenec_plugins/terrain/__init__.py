"""Passes over terrain, and exporters that write it as a raster."""

from pathlib import Path

from scenec.scene import HeightField, Polylines, Scene, Shape
from scenec.stages import Capabilities, Context, Deferral, Exporter, Feature, Options, Pass, Stage, hookimpl
from scenec_plugins.terrain.options import (
    ClipTerrainOptions,
    DrapeOptions,
    FillOptions,
    HeightmapOptions,
    ReliefOptions,
    SimplifyOptions,
    SolidOptions,
)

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
    from scenec.terrain import USUAL_WIDTH, close_terrain

    width = options.width or (USUAL_WIDTH if options.base_mm or options.tiles != (1, 1) else None)
    if not scene.find(HeightField):
        context.warn("solid found no terrain")
    elif size := close_terrain(scene, base=options.base, width=width, base_mm=options.base_mm, tiles=options.tiles):
        context.report(f"solid: {size}")
    return scene


def _clip(scene: Scene, options: ClipTerrainOptions, context: Context) -> Scene:
    from scenec_plugins.terrain.clip import clip

    return clip(scene, options, context)


def _fill_voids(scene: Scene, options: FillOptions, context: Context) -> Scene:
    from scenec_plugins.terrain.voids import fill_voids

    return fill_voids(scene, options, context)


def _write_heightmap(scene: Scene, path: Path, options: HeightmapOptions, context: Context) -> None:
    from scenec_plugins.terrain.heightmap import write_heightmap

    write_heightmap(scene, path, options, context)


def _write_heights(scene: Scene, path: Path, options: Options, context: Context) -> None:
    from scenec_plugins.terrain.geotiff import write_heights

    write_heights(scene, path, context)


def _write_relief(scene: Scene, path: Path, options: ReliefOptions, context: Context) -> None:
    from scenec_plugins.terrain.relief import write_relief

    write_relief(scene, path, options, context)


def _is_no_terrain(scene: Scene) -> bool:
    """A grid that came with its own look is only a part of its scene, if it is tilted or among other surfaces."""
    from scenec.terrain import placed_terrain

    surfaces = [item for item in scene.content() if isinstance(item, Shape) and not isinstance(item, Polylines)]
    fields = [item for item in surfaces if isinstance(item, HeightField) and not item.surface]
    if not all(field.shading for field in fields):
        return False
    return len(fields) < max(len(surfaces), 1) or not all(terrain.is_level for terrain in placed_terrain(scene))


@hookimpl
def scenec_stages() -> list[Stage]:
    """The passes on terrain, and the exporters that write it as a raster."""
    return [
        Pass(
            name="clip",
            summary="Keeps the terrain within bounds or a polygon. Only that part of a DEM is read.",
            options=ClipTerrainOptions,
            apply=_clip,
        ),
        Pass(
            name="fill-voids",
            summary="Fills the holes in terrain from the ground round them.",
            options=FillOptions,
            apply=_fill_voids,
        ),
        Exporter(
            name="heightmap",
            summary="Terrain as 16-bit heights for Unity, Unreal or Godot: raw, or for a .png path a grey picture.",
            options=HeightmapOptions,
            suffixes=(".r16", ".raw"),
            write=_write_heightmap,
            holds=Capabilities(_HEIGHTS),
        ),
        Pass(
            name="simplify-terrain",
            summary="Gives terrain few triangles, within a stated error. Holes stay holes.",
            options=SimplifyOptions,
            apply=_simplify,
        ),
        Pass(
            name="drape",
            summary="Lays a picture or a track over terrain, or colours it by height.",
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
            defers=Deferral("thumbnail", when=_is_no_terrain),
            holds=Capabilities(_HEIGHTS | _COLORS),
        ),
    ]
