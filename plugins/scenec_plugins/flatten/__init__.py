"""Flattens nested transforms, exactly."""

from typing import Literal

from scenec.scene import Scene
from scenec.stages import Context, NamePatterns, Options, Pass, Stage, hookimpl


class FlattenOptions(Options):
    """Of the `flatten` pass."""

    mode: Literal["chains", "all", "bake"] = "chains"
    """`chains` merges each Transform with an only child that is a Transform. `all` also pushes transforms down through
    groups, so that a shape stands under one. `bake` puts them into the points and normals."""
    keep: NamePatterns = ()
    """Names of nodes to leave as they are. `*` and `?` are wildcards."""


def _flatten(scene: Scene, options: FlattenOptions, context: Context) -> Scene:
    from scenec_plugins.flatten.baking import unshare
    from scenec_plugins.flatten.chains import merge_chains
    from scenec_plugins.flatten.pushing import push_down
    from scenec_plugins.flatten.report import count_transforms, report
    from scenec_plugins.flatten.roles import Roles, reasons_to_stay

    roles = Roles(scene, {})
    before = count_transforms(roles.nodes)
    roles.reasons = reasons = reasons_to_stay(roles.nodes, scene.clips, options.keep, context)
    merge_chains(roles)
    if options.mode == "bake":
        unshare(scene, reasons)
    if options.mode != "chains":
        push_down(scene, Roles(scene, reasons), bake=options.mode == "bake")
    context.report(report(Roles(scene, reasons), before))
    return scene


@hookimpl
def scenec_stages() -> list[Stage]:
    """The `flatten` pass."""
    summary = "Merges nested transforms, with no change to shapes, names or behaviour."
    return [Pass(name="flatten", summary=summary, options=FlattenOptions, apply=_flatten)]
