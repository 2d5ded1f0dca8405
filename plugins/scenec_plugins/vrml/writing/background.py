"""Writes a scene's background as a Background node."""

from typing import Any

import numpy as np

from scenec.scene import Background, Scene
from scenec_plugins.vrml.native import FileSource, NodeSource
from scenec_plugins.vrml.syntax.elements import URL_FIELDS, Element, make
from scenec_plugins.vrml.writing.assets import AssetFolder

_MODELLED_FIELDS = {"skyAngle", "skyColor", "groundAngle", "groundColor", *URL_FIELDS["Background"]}


def background_changes(
    scene: Scene, origins: list[FileSource], assets: AssetFolder
) -> tuple[list[Element], dict[Element, Element | None]]:
    """Returns the new Background nodes to put first in the file, and the replacements for the input's Backgrounds.

    Browsers use a file's first Background. A background that was removed therefore becomes a default, black one, so
    that a later Background in the file does not take its place.
    """
    background = scene.background
    original = next((origin.background_source for origin in origins if origin.background_source), None)
    if original is None or not _is_in_scene(original.element, scene):
        return [make("Background", **_fields(background, assets))] if background else [], {}
    if background and background._asdict() == original.as_read:
        return [], {}
    fields = _fields(background, assets) if background else {}
    if not original.is_editable:
        return [make("Background", **fields)], {}
    element = original.element
    other_fields = {name: value for name, value in element.fields.items() if name not in _MODELLED_FIELDS}
    return [], {element: element.with_fields(other_fields | fields)}


def _is_in_scene(element: Element, scene: Scene) -> bool:
    return any(isinstance(node.native, NodeSource) and node.native.element is element for node in scene.nodes())


def _fields(background: Background, assets: AssetFolder) -> dict[str, Any]:
    fields: dict[str, Any] = {f"{side}Url": assets.attach(texture) for side, texture in background.panorama.items()}
    for half, bands in (("sky", background.sky), ("ground", background.ground)):
        if not bands:
            continue
        first_angle, first_color = bands[0]
        at_pole = [(0.0, first_color)] if first_angle > 0 else []  # VRML's first colour is always at angle 0.
        angles, colors = zip(*at_pole, *bands, strict=True)
        fields |= {f"{half}Angle": np.array(angles[1:], float), f"{half}Color": np.array(colors, float)}
    return fields
