"""Reads Background nodes (VRML 97, clause 6.5)."""

from contextlib import suppress
from copy import copy
from typing import get_args

from scenec.errors import InputError
from scenec.images import image_info
from scenec.scene import Background, Color, Side
from scenec_plugins.vrml.native import BackgroundSource, NodeSource, Snapshot
from scenec_plugins.vrml.reading.files import FileLibrary
from scenec_plugins.vrml.reading.graph import GraphBuilder
from scenec_plugins.vrml.syntax.elements import Element


def read_background(
    graph: GraphBuilder, library: FileLibrary
) -> tuple[Background, BackgroundSource] | tuple[None, None]:
    """Returns the scene's background and the Background node that it comes from.

    The first one in the main file is used, as in a browser. One in an Inline is used only if there is no other.
    """
    natives = (node.native for element, node in graph.uncommon.items() if element.type == "Background")
    sources = [native for native in natives if isinstance(native, NodeSource)]
    if not sources:
        return None, None
    main_elements = set(library.documents[0].elements()) if len(library.documents) > 1 else None

    def is_inlined(source: NodeSource) -> bool:
        return main_elements is not None and not source.element.generation and source.element not in main_elements

    source = min(sources, key=is_inlined)
    source.losses = ()  # It becomes the scene's background, so it is not lost.
    background = _background_of(source.element, library)
    as_read = Snapshot((name, copy(value)) for name, value in background._asdict().items())
    is_editable = not (source.element.generation or is_inlined(source))
    return background, BackgroundSource(source.element, as_read, is_editable)


def _background_of(element: Element, library: FileLibrary) -> Background:
    """Converts a Background node to a scene's background. Missing or damaged panorama images are skipped."""
    background = Background(_bands(element, "sky"), _bands(element, "ground"), {})
    for side in get_args(Side):
        found = library.attached(element[f"{side}Url"])
        if found and isinstance(found.content, bytes):
            with suppress(InputError):
                background.panorama[side] = image_info(found.content).texture
    return background


def _bands(element: Element, half: str) -> list[tuple[float, Color]]:
    angles = [0.0, *element[f"{half}Angle"].tolist()]
    colors = element[f"{half}Color"].reshape(-1, 3).tolist()
    return [(angle, tuple(color)) for angle, color in zip(angles, colors, strict=False)]
