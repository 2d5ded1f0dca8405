"""Passes that make a scene small and quick to draw."""

from functools import partial
from importlib import import_module

from scenec.scene import Scene
from scenec.stages import Context, Options, Pass, Stage, hookimpl
from scenec_plugins.optimize.options import KeepOptions, OptimizeOptions, ResizeOptions, SelectOptions, SimplifyOptions

_PASSES: dict[str, tuple[type[Options], str]] = {
    "weld": (Options, "Makes one point of those that agree in everything."),
    "join": (KeepOptions, "Joins shapes that stand still together into one mesh for each material. Named nodes stay."),
    "dedup": (Options, "Shares the meshes and materials that are alike."),
    "prune": (KeepOptions, "Drops empty nodes, keys that move nothing, and attributes that nothing shows."),
    "simplify": (SimplifyOptions, "Gives meshes fewer triangles, to an error or a ratio."),
    "resize-textures": (ResizeOptions, "Shrinks the textures that are larger than a size."),
    "select": (SelectOptions, "Keeps or drops nodes by name."),
    "optimize": (OptimizeOptions, "Does dedup, prune, join and weld, for the web. It may merge named nodes."),
}
"""Each has a module of its name, with a function of its name. They load on use."""


def _apply(name: str, scene: Scene, options: Options, context: Context) -> Scene:
    from scenec_plugins.optimize.tally import Tally

    tally = Tally.of(scene)
    getattr(import_module(f"{__name__}.{name}"), name)(scene, options, tally, context)
    context.report(f"{name.replace('_', '-')}: {tally.line(scene)}")
    return scene


@hookimpl
def scenec_stages() -> list[Stage]:
    """The passes."""
    return [
        Pass(name=name, summary=summary, options=options, apply=partial(_apply, name.replace("-", "_")))
        for name, (options, summary) in _PASSES.items()
    ]
