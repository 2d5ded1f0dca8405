"""Writes a scene as VRML 97."""

import gzip
from pathlib import Path

from scenec.scene import Scene, bake_skins
from scenec.stages import Context
from scenec_plugins.vrml.native import Origin
from scenec_plugins.vrml.syntax.elements import Document, Scope
from scenec_plugins.vrml.syntax.printer import Printer
from scenec_plugins.vrml.writing.assets import AssetFolder
from scenec_plugins.vrml.writing.graph import Elements
from scenec_plugins.vrml.writing.motion import clip_elements
from scenec_plugins.vrml.writing.rewiring import rewire
from scenec_plugins.vrml.writing.viewing import cameras_and_lights, surroundings, viewing_losses


def write_vrml(scene: Scene, path: Path, context: Context) -> None:
    """Writes a scene that has been lowered to what VRML holds. What no pass has changed is written as it was read."""
    scene, baked_skins = bake_skins(scene)
    origins = [native for native in scene.natives if isinstance(native, Origin)]
    assets = AssetFolder(path, origins, context)
    wiring = rewire(scene, origins)
    elements = Elements(scene, origins, assets, {baked.plain for baked in baked_skins}, wiring.substitutes)
    sensors, routes = clip_elements(scene, elements, baked_skins)

    viewers = cameras_and_lights(scene)
    scope = Scope(protos=[proto for origin in origins for proto in origin.document.scope.protos])
    scope.nodes.extend([*surroundings(scene, viewers), *filter(None, map(elements.of.get, scene.roots)), *sensors])
    scope.routes = [*wiring.routes, *elements.routes, *routes]
    opening = tuple(line for origin in origins for line in origin.document.opening)
    closing = tuple(line for origin in origins for line in origin.document.closing)

    printer = Printer(elements.replaced, assets.addresses)
    with context.create(path) as stream:
        text = printer.text(Document(scope, 97, opening, closing))
        if path.suffix.lower() == ".wrz":
            with gzip.GzipFile("", "wb", 6, stream, mtime=0) as packed:
                packed.writelines(text)
        else:
            stream.writelines(text)
    assets.write_files(elements.replaced)
    left_out = elements.shapes.left_out + viewing_losses(scene, viewers)
    left_out["ROUTE to a node that is gone"] = printer.routes_left_out
    left_out["change to keys within a PROTO or an Inline"] = wiring.out_of_reach
    context.warn_of_left_out(left_out, path)
