"""Writes a scene as VRML 97 or X3D."""

import gzip
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import starmap
from pathlib import Path

from scenec.scene import Node, Scene
from scenec.scene.operations import bake_skins
from scenec.stages import Context
from scenec_plugins.vrml.native import FileSource, NodeSource
from scenec_plugins.vrml.options import WorldOptions
from scenec_plugins.vrml.syntax.classic_printer import ClassicPrinter
from scenec_plugins.vrml.syntax.conformance import SUBSETS_OF_IMMERSIVE
from scenec_plugins.vrml.syntax.elements import Document, Element, Head, Scope
from scenec_plugins.vrml.syntax.printer import Printer
from scenec_plugins.vrml.writing.animation import clip_elements, has_unwritable_playback
from scenec_plugins.vrml.writing.appearance import AppearanceWriter
from scenec_plugins.vrml.writing.assets import AssetFolder
from scenec_plugins.vrml.writing.background import background_changes
from scenec_plugins.vrml.writing.graph import ElementBuilder, has_original_content
from scenec_plugins.vrml.writing.physical import PhysicalAppearanceWriter
from scenec_plugins.vrml.writing.prototypes import ProtoPruner
from scenec_plugins.vrml.writing.rewiring import rewire
from scenec_plugins.vrml.writing.viewing import cameras_and_lights, global_nodes, viewing_losses


def write_vrml(scene: Scene, path: Path, options: WorldOptions, context: Context) -> None:
    """Writes a scene as VRML 97."""
    _write_file(scene, path, ".wrl", options, context)


def write_x3d(scene: Scene, path: Path, options: WorldOptions, context: Context) -> None:
    """Writes a scene as X3D, in the syntax that the path's suffix selects."""
    syntax = ".x3dv" if ".x3dv" in path.suffix.lower() else ".x3d"
    _write_file(scene, path, syntax, options, context)


def _write_file(scene: Scene, path: Path, syntax: str, options: WorldOptions, context: Context) -> None:
    """Writes a scene that has been lowered to the format's capabilities. Unchanged nodes are written as they were read.

    `syntax` is the suffix of an uncompressed file: `.wrl`, `.x3dv` or `.x3d`.
    """
    scene = options.to_file(scene)
    is_x3d = syntax != ".wrl"
    scene, baked_skins = bake_skins(_without_humanoid_skins(scene) if is_x3d else scene)
    origins = [native for native in scene.natives if isinstance(native, FileSource)]
    assets = AssetFolder(path, syntax, origins, context)
    if options.script_files:
        assets.add_script_files([origin.script_files for origin in origins])
    main_head = _joined_head(origins, is_alone=len(scene.natives) == 1)
    is_x3d_4 = main_head is not None and main_head.version >= "4"
    appearances = PhysicalAppearanceWriter(assets, textures_multiply=is_x3d_4) if is_x3d else AppearanceWriter(assets)
    remaining = rewire(scene, origins)
    backgrounds, substitutes = background_changes(scene, origins, assets)
    substitutes |= remaining.substitutes
    deforming = {baked.plain for baked in baked_skins}
    elements = ElementBuilder(scene, origins, appearances, deforming, substitutes)
    if is_x3d and not is_x3d_4 and appearances.has_new_appearances and any(map(_depends_on_version, elements.of)):
        # A new material raises the version to 4.0, which changes the meaning of Appearances that were kept.
        appearances = PhysicalAppearanceWriter(assets, textures_multiply=True)
        elements = ElementBuilder(scene, origins, appearances, deforming, substitutes)
    sensors, routes, clip_losses = clip_elements(scene, elements, baked_skins)

    viewing_items = cameras_and_lights(scene, elements.of)
    scope = Scope(protos=[proto for origin in origins for proto in origin.document.scope.protos])
    scope.nodes.extend(
        [*backgrounds, *global_nodes(scene, viewing_items), *filter(None, map(elements.of.get, scene.roots)), *sensors]
    )
    scope.routes = [*remaining.routes, *elements.routes, *routes]
    pruner = ProtoPruner(scene, origins, elements.replaced, context)
    scope, replaced = pruner.pruned(scope, path)
    opening = tuple(line for origin in origins for line in origin.document.opening)
    closing = tuple(line for origin in origins for line in origin.document.closing)

    def printer_for(head: Head | None, replaced: Mapping[Element, Element], *, from_within: bool) -> Printer:
        urls = partial(assets.urls, from_within=from_within)
        if not is_x3d:
            classic = ClassicPrinter(None, replaced, urls)
            classic.keeps_invalid_names = not options.valid_names
            return classic
        head = head or Head(profile="Immersive")
        if appearances.has_new_appearances or (appearances.textures_multiply and not is_x3d_4):
            head = replace(head, version=max(head.version, "4.0"))
        if syntax == ".x3dv":
            return ClassicPrinter(head, replaced, urls)
        from scenec_plugins.vrml.syntax.xml_printer import XmlPrinter

        return XmlPrinter(head, replaced, urls)

    printer = printer_for(main_head, replaced, from_within=False)
    with context.create(path) as stream:
        text = printer.text(Document(scope, None, opening, closing))
        if path.suffix.lower() in (".wrz", ".x3dz", ".x3dvz"):
            with gzip.GzipFile("", "wb", 6, stream, mtime=0) as compressed:
                compressed.writelines(text)
        else:
            stream.writelines(text)
    printer.renaming.report(path, context)
    left_out = assets.write_files(pruner, partial(printer_for, from_within=True))
    left_out += appearances.left_out + viewing_losses(scene, viewing_items, is_x3d=is_x3d) + printer.left_out
    left_out += clip_losses
    left_out["change to keyframes inside a PROTO or an Inline"] = remaining.unwritable_changes
    left_out["change to the playback settings of a clip"] = sum(map(has_unwritable_playback, scene.clips))
    left_out["node properties"] = sum(starmap(_loses_properties, elements.of.items()))
    context.warn_of_left_out(left_out, path)


def _depends_on_version(node: Node) -> bool:
    """Checks whether a node was read from a Shape that looks different in X3D 4 than in earlier versions."""
    return isinstance(node.native, NodeSource) and node.native.texture_multiplies is not None


def _loses_properties(node: Node, element: Element | None) -> bool:
    """Checks whether writing VRML or X3D would lose a scene node's `properties`.

    They survive only if they are the unchanged fields of a PROTO instance that is written.
    """
    source = node.native
    if element and isinstance(source, NodeSource) and node.properties == source.properties:
        owners = element.inner() if element.type == "Shape" else [element]
        return bool(node.properties) and not any(owner.proto for owner in owners)
    return bool(node.properties)


def _without_humanoid_skins(scene: Scene) -> Scene:
    """Removes the skins of unchanged H-Anim humanoids, which X3D writes natively and so need not be baked."""
    if not any(node.skin for node in scene.nodes()):
        return scene
    scene = scene.copy(lambda item: item)
    for node in scene.nodes():
        if node.skin and isinstance(node.native, NodeSource) and has_original_content(node, node.native):
            node.skin = None
    return scene


def _joined_head(origins: list[FileSource], *, is_alone: bool) -> Head | None:
    """Returns the X3D header for the output.

    A single input keeps its header. Otherwise, the profile covers everything that the inputs and the exporter use.
    """
    heads = [origin.document.head for origin in origins if origin.document.head]
    if not heads or is_alone:
        return next(iter(heads), None)
    components: dict[str, int] = {}
    for name, level in (pair for head in heads for pair in head.components.items()):
        components[name] = max(level, components.get(name, 0))
    profile = "Immersive" if all(head.profile in SUBSETS_OF_IMMERSIVE for head in heads) else "Full"
    metas = [meta for head in heads for meta in head.metas]
    return Head(max(head.version for head in heads), profile, components, heads[0].units, metas)
