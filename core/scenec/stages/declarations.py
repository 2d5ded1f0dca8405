"""The three kinds of stage. Help, the JSON Schema and the reference pages all come from these declarations."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

from scenec.export import Capabilities, Feature, lower, take_inventory
from scenec.scene import Scene
from scenec.stages.context import Context
from scenec.stages.options import Options

OptionsT = TypeVar("OptionsT", bound=Options)


@dataclass(frozen=True, kw_only=True)
class _Declaration(Generic[OptionsT]):
    name: str
    """The name that pipelines use: lower case, with hyphens."""
    summary: str
    """One sentence that says what the stage does."""
    options: type[OptionsT]
    """The subclass of `Options` that declares the stage's options."""
    description: str = ""
    """Markdown for `scenec plugins STAGE`: what the stage does, when to use it, and what it leaves unchanged."""
    example: str = ""
    """A command that uses the stage."""


@dataclass(frozen=True, kw_only=True)
class Importer(_Declaration[OptionsT]):
    """Declares a stage that reads a file into a scene.

    Example:
        ```python
        from pathlib import Path

        import numpy as np

        from scenec.scene import Mesh, Node, Scene
        from scenec.stages import Context, Importer, Options

        def read(path: Path, options: Options, context: Context) -> Scene:
            points = np.loadtxt(path, skiprows=1, ndmin=2)
            return Scene([Node(path.stem, content=[Mesh(points, np.arange(len(points))[:, None])])])

        importer = Importer(
            name="cloud",
            summary="Reads a point cloud from a text file.",
            options=Options,
            suffixes=(".cloud",),
            recognise=lambda path, head: head.startswith(b"CLOUD"),
            read=read,
        )

        np.savetxt("scan.cloud", [[0, 0, 0], [1, 2, 3]], header="CLOUD", comments="")
        assert importer.read(Path("scan.cloud"), Options(), Context()).bounds()[1].tolist() == [1, 2, 3]
        ```
    """

    kind: ClassVar = "importer"
    """The word for this kind of stage in messages and help."""
    suffixes: tuple[str, ...]
    """The format's file name suffixes, in lower case, such as `(".off",)`."""
    recognise: Callable[[Path, bytes], bool]
    """Returns whether a file is in this format, given its path and its first 4096 bytes."""
    read: Callable[[Path, OptionsT, Context], Scene]
    """Reads the file at a path, and returns its scene. It raises `InputError` if the file is invalid."""
    read_together: Callable[[Sequence[Path], OptionsT, Context], Scene] | None = None
    """Reads all of a job's files that have the same options into one scene, for formats that come in tiles."""
    common_suffixes: tuple[str, ...] = ()
    """The `suffixes` that unrelated files, such as notes and textures, also use. Converting a folder skips them."""
    arrange: Callable[[Scene, Context], None] | None = None
    """Positions inputs relative to each other. It is called once, on the scene that combines all of a job's inputs."""


@dataclass(frozen=True, kw_only=True)
class Pass(_Declaration[OptionsT]):
    """Declares a stage that modifies a scene.

    Example:
        ```python
        from scenec.scene import Node, Scene, Transform
        from scenec.stages import ALL_FEATURES, Context, Options, Pass
        from scenec.testing import cube, scene_of

        class LiftOptions(Options):
            height: float = 1.0

        def lift(scene: Scene, options: LiftOptions, context: Context) -> Scene:
            scene.roots = [Node("Lifted", Transform((0, options.height, 0)), scene.roots)]
            return scene

        stage = Pass(name="lift", summary="Raises the scene.", options=LiftOptions, apply=lift, preserves=ALL_FEATURES)
        assert stage.run(scene_of(cube()), LiftOptions(height=5), Context()).bounds()[0, 1] == 5
        ```
    """

    kind: ClassVar = "pass"
    """The word for this kind of stage in messages and help."""
    apply: Callable[[Scene, OptionsT, Context], Scene]
    """Receives a scene that it may modify, and returns that scene or another."""
    preserves: Feature | None = None
    """The features that the pass is meant to keep, usually `ALL_FEATURES`. scenec warns if any of them, or any native
    data, is missing afterwards. With None, as for a pass whose purpose is to remove things, nothing is compared."""

    def run(self, scene: Scene, options: OptionsT, context: Context) -> Scene:
        """Applies the pass, and gives one warning that counts everything that it has lost.

        Args:
            scene: The scene, which the pass may modify.
            options: An instance of the pass's options.
            context: The job's context.

        Returns:
            The resulting scene.
        """
        before = None if self.preserves is None else take_inventory(scene, self.preserves)
        with context.gathering_left_out(self.name):
            scene = self.apply(scene, options, context)
            if before and self.preserves is not None and isinstance(scene, Scene):
                context.warn_of_left_out(before.lost_in(take_inventory(scene, self.preserves)))
        return scene


@dataclass(frozen=True)
class Deferral:
    """A rule by which an exporter hands some scenes to another exporter.

    It applies when the exporter was chosen by the output's suffix, and not by the option `type`. The other exporter
    receives the options that both exporters have.
    """

    to: str
    """The name of the other exporter. It is also used, for any scene, if an option is given that only it has."""
    when: Callable[[Scene], bool]
    """Returns whether a scene should go to the other exporter."""


@dataclass(frozen=True, kw_only=True)
class Exporter(_Declaration[OptionsT]):
    """Declares a stage that writes a scene to a file.

    Example:
        ```python
        from pathlib import Path

        import numpy as np

        from scenec.scene import Scene, world_meshes
        from scenec.stages import Capabilities, Context, Exporter, Feature, Options

        def write(scene: Scene, path: Path, options: Options, context: Context) -> None:
            with context.create(path) as stream:
                for node, mesh in world_meshes(scene):
                    np.savetxt(stream, mesh.points[mesh.triangles].reshape(-1, 9))

        exporter = Exporter(
            name="raw",
            summary="Writes each triangle as a line of nine numbers.",
            options=Options,
            suffixes=(".raw",),
            holds=Capabilities(Feature.TRIANGLES),
            write=write,
        )
        ```
    """

    kind: ClassVar = "exporter"
    """The word for this kind of stage in messages and help."""
    suffixes: tuple[str, ...]
    """The file name suffixes that select this exporter, in lower case, such as `(".off",)`."""
    write: Callable[[Scene, Path, OptionsT, Context], None]
    """Writes a scene to a path through `Context.create`. It must not modify the scene."""
    holds: Capabilities | Callable[[Path, OptionsT], Capabilities | None] | None = None
    """The capabilities of the format, or a function of the path and the options that returns them.

    With None, the exporter receives the scene unchanged, and must report its own losses.
    """
    prepare: Callable[[Scene, Path, OptionsT, Context], Scene] | None = None
    """Returns the scene to export, before it is lowered to the format's capabilities. It must not modify its input."""
    defers: Deferral | None = None
    """Redirects some scenes to another exporter."""

    def export(self, scene: Scene, path: Path, options: OptionsT, context: Context) -> None:
        """Converts a scene to the features that the format supports, writes it, and warns once about all losses."""
        capabilities = self.holds(path, options) if callable(self.holds) else self.holds
        with context.gathering_left_out(path):
            if self.prepare:
                scene = self.prepare(scene, path, options, context)
            if capabilities:
                scene, left_out = lower(scene, capabilities)
                context.warn_of_left_out(left_out, path)
            self.write(scene, path, options, context)


Stage = Importer[Any] | Pass[Any] | Exporter[Any]
"""An importer, a pass or an exporter."""
