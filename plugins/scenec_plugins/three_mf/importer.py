"""Reads a 3MF file as a scene."""

from collections import Counter
from functools import cache
from pathlib import Path

from scenec.errors import InputError
from scenec.scene import IDENTITY, Content, Node, Scene, Transform
from scenec.scene.operations import find_error
from scenec.stages import Context, FrameOptions, Options
from scenec_plugins.three_mf.appearance import Palettes
from scenec_plugins.three_mf.model import Model, Object, Reference
from scenec_plugins.three_mf.package import Package
from scenec_plugins.three_mf.shapes import ObjectMesh
from scenec_plugins.three_mf.slicers import Settings, filament_colors, object_settings

_NO_SETTINGS = Settings()


def read_3mf(path: Path, options: Options, context: Context) -> Scene:
    """Reads the build items of a 3MF file, in metres with Y up."""
    with path.open("rb") as stream:
        builder = _SceneBuilder(Package(stream, path), context)
        scene = Scene(builder.roots())
    if error := find_error(scene):
        raise InputError(f"the file is not a valid 3MF model: {error}", path)
    losses = "; ".join(f"{kind} ({count:,})" for kind, count in sorted(builder.left_out.items()) if count)
    if not scene.content():
        raise InputError(f"the file's <build> has no triangles{losses and f', and these are not read: {losses}'}", path)
    if losses:
        context.warn(f"these are not printed surfaces or are not supported, so they are left out: {losses}", path)
    return FrameOptions(unit=builder.root.metres, up="z").from_file(scene)


class _SceneBuilder:
    """Builds a node for each build item and component. The instances of an object share its shapes and children."""

    def __init__(self, package: Package, context: Context) -> None:
        self.left_out = Counter[str]()
        self._package = package
        self._model = cache(self._read_model)
        self._palettes = cache(lambda model: Palettes(model, package, context, self.left_out))
        self._body = cache(self._new_body)
        self.root = self._model(package.root_model())
        self._settings = object_settings(package)
        self._filaments = filament_colors(package)
        self._instances: list[tuple[Node, Model, Object, Settings, int]] = []

    def roots(self) -> list[Node]:
        """Returns the nodes of the build items, in the root model's unit and axes."""
        roots = [node for item in self.root.items if (node := self._instance(item, self.root, None, 1))]
        while self._instances:  # Components may be nested to any depth, so they are not built recursively.
            node, *key = self._instances.pop()
            children, content = self._body(*key)
            node.children, node.content = list(children), list(content)
        return roots

    def _read_model(self, name: str) -> Model:
        model = Model(self._package, name)
        self.left_out.update(model.left_out)
        return model

    def _instance(self, reference: Reference, origin: Model, part: Settings | None, filament: int) -> Node | None:
        """Returns an empty node for a 3MF build item or component, or None if its object is not to be printed.

        The node's children and shapes are added later.
        """
        model = self._model(reference.file)
        if not (source := model.objects.get(reference.id)):
            raise InputError(f"there is no object with the id {reference.id}", origin.path, reference.line)
        if purpose := part.purpose if part else "object of the type `other`" if source.type == "other" else "":
            self.left_out[purpose] += 1
            return None
        settings = self._settings.get(reference.id, _NO_SETTINGS) if model is self.root else _NO_SETTINGS
        own = part or settings
        matrix = reference.matrix.copy()
        matrix[:3, 3] *= origin.metres / self.root.metres
        transform = Transform.from_matrix(matrix)
        node = Node(own.name or source.name, None if transform == IDENTITY else transform)
        self._instances.append((node, model, source, settings, own.filament or filament))
        return node

    def _new_body(
        self, model: Model, source: Object, settings: Settings, filament: int
    ) -> tuple[list[Node], list[Content]]:
        """Builds the child nodes and the shapes of a 3MF object, from its components and its mesh."""
        children = [
            node
            for position, component in enumerate(source.components)
            if (node := self._instance(component, model, settings.part_for(position, component.id), filament))
        ]
        if not source.indices:
            return children, []
        mesh = ObjectMesh(source, model, self._palettes(model), model.metres / self.root.metres)
        parts = []
        for part in [part for part in settings.parts if part.triangles is not None] or settings.parts[:1] or [settings]:
            if part.purpose:
                self.left_out[part.purpose] += 1
                continue
            triangles = range(len(mesh)) if part.triangles is None else part.triangles
            shapes = mesh.shapes(triangles, part.filament or filament, self._filaments, self.left_out)
            parts.append(Node(part.name, content=shapes))
        return (children, parts[0].content) if len(parts) == 1 else (children + parts, [])
