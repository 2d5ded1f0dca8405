"""Collects statistics on what a pass changed and what it skipped, and reports them in one line."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from scenec.scene import Scene, Shape
from scenec.scene.geometry import geometry_key
from scenec.stages import Context, Options

Chosen = TypeVar("Chosen", bound=Options)


@dataclass
class PassStats:
    """The statistics of one pass: the counts of nodes, meshes and so on before it, and the objects that it skipped."""

    before: dict[str, int]
    notes: list[str] = field(default_factory=list)
    """Descriptions of changes that the counts do not show."""
    _skipped: defaultdict[str, set[object]] = field(default_factory=lambda: defaultdict(set))

    @classmethod
    def of(cls, scene: Scene) -> "PassStats":
        """Creates the statistics for a pass that is about to run on a scene."""
        return cls(_counts(scene))

    def skip(self, item: object, reason: str) -> None:
        """Records that the pass left a node, a shape or a material unchanged, and why."""
        self._skipped[reason].add(item)

    def summary(self, scene: Scene) -> str:
        """Returns the report line, which compares the earlier counts with those of the scene after the pass."""
        after = _counts(scene)
        changes = [f"{name} {old:,} to {after[name]:,}" for name, old in self.before.items() if old != after[name]]
        reasons = sorted(self._skipped.items(), key=lambda pair: -len(pair[1]))
        skipped = ", ".join(f"{reason} ({len(items):,})" for reason, items in reasons)
        return (", ".join([*changes, *self.notes]) or "nothing to do") + (f"; left alone: {skipped}" if skipped else "")


def _counts(scene: Scene) -> dict[str, int]:
    nodes = scene.bottom_up()
    draws: dict[object, int] = {}
    for node in nodes:
        draws[node] = sum(isinstance(item, Shape) for item in node.content) + sum(map(draws.__getitem__, node.shown))
    shapes = [item for item in scene.content() if isinstance(item, Shape)]
    return {
        "nodes": len(nodes),
        "draw calls": sum(map(draws.__getitem__, scene.roots)),
        "meshes": len(set(map(geometry_key, shapes))),
        "materials": len({shape.material for shape in shapes}),
        "channels": sum(len(clip.channels) for clip in scene.clips),
    }


def with_report(
    name: str,
    apply: Callable[[Scene, Chosen, PassStats, Context], None],
    scene: Scene,
    options: Chosen,
    context: Context,
) -> Scene:
    """Runs an optimisation pass, and reports in one line what it changed and what it skipped."""
    stats = PassStats.of(scene)
    apply(scene, options, stats, context)
    context.report(f"{name}: {stats.summary(scene)}")
    return scene
