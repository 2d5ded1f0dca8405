"""Terrain of any size, as a quadtree of tiles."""

from pathlib import Path

from pydantic import PositiveFloat

from scenec.scene import Scene
from scenec.stages import Capabilities, Context, Exporter, Feature, Options, Stage, hookimpl

_COLORS = Feature.VERTEX_COLORS | Feature.COLOR | Feature.COLOR_MAP
_3D_TILES = Capabilities(Feature.TERRAIN | Feature.HIERARCHY | Feature.MIRRORS | _COLORS, default_view=False)


class TilesOptions(Options):
    """Of the `tiles` exporter."""

    max_error: PositiveFloat | None = None
    """How far the finest tiles may stray from any sample, in true metres of height. If not given, what
    `simplify-terrain` has set; or else a two-hundredth of a cell's width."""


def _write(scene: Scene, path: Path, options: TilesOptions, context: Context) -> None:
    from scenec_plugins.tiles.exporter import write_tiles

    write_tiles(scene, path, options.max_error, context)


def _holds(path: Path, options: TilesOptions) -> Capabilities | None:
    """Beside VRML's tiles, the rest of the scene goes to the VRML exporter, which has its own say."""
    return None if path.suffix.lower() == ".wrl" else _3D_TILES


@hookimpl
def scenec_stages() -> list[Stage]:
    """The `tiles` exporter."""
    summary = "Terrain in levels of detail: 3D Tiles 1.1, or for a .wrl path, VRML's LOD and Inline nodes."
    return [
        Exporter(
            name="tiles", summary=summary, options=TilesOptions, suffixes=("tileset.json",), write=_write, holds=_holds
        )
    ]
