"""Converts cameras and lights to Viewpoints and light nodes."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from scenec.arrays import Floats
from scenec.scene import Camera, HeightField, Light, Node, Scene
from scenec_plugins.vrml.native import LOCAL_LIGHT, FileSource, NodeSource
from scenec_plugins.vrml.syntax.elements import Element, make, make_x3d
from scenec_plugins.vrml.syntax.names import legal_name
from scenec_plugins.vrml.syntax.values import Strings

CamerasAndLights = list[tuple[Node, Camera | Light]]

_UNLIMITED_RADIUS = 1e6
_DEFAULT_NEAR_RANGE = (0.1, 1)  # The range of near distances, in metres, for which VRML's default is adequate.


def is_global_light(item: Camera | Light) -> bool:
    """Checks whether a new camera or light is a directional light, which must be written at the top level of the file.

    A DirectionalLight lights only its siblings and their descendants, but the scene's lights reach everything.
    """
    return isinstance(item, Light) and item.kind == "directional"


def global_nodes(scene: Scene, viewing_items: CamerasAndLights) -> list[Element]:
    """Returns the DirectionalLight nodes to write at the top level of the file, and a NavigationInfo if needed.

    A NavigationInfo is needed if a browser's default near clipping plane does not suit the scene's cameras.
    """
    lights = []
    if directional := {pair for pair in viewing_items if is_global_light(pair[1])}:
        for node, world in scene.walk():
            for light in node.content:
                if isinstance(light, Light) and (node, light) in directional:
                    direction = _direction(world)
                    lights.append(
                        make("DirectionalLight", legal_name(node.name), direction=direction, **_color_fields(light))
                    )
    return [*_navigation(scene, viewing_items, has_lights=bool(lights)), *lights]


def _navigation(scene: Scene, viewing_items: CamerasAndLights, *, has_lights: bool) -> list[Element]:
    near = min((item.near for _, item in viewing_items if isinstance(item, Camera) and item.near), default=None)
    if near is None or any(isinstance(native, FileSource) for native in scene.natives):
        return []
    is_large = near > _DEFAULT_NEAR_RANGE[1] or bool(scene.find(HeightField))
    if not is_large and near >= _DEFAULT_NEAR_RANGE[0]:
        return []
    size = float(f"{2 * near:.3g}")
    large_scene_fields = {"headlight": not has_lights, "speed": 25 * size} if is_large else {}
    return [
        make(
            "NavigationInfo",
            type=Strings(["EXAMINE", "ANY"]),
            avatarSize=np.array([size, 2 * size, size]),
            **large_scene_fields,
        )
    ]


def viewing_losses(scene: Scene, viewing_items: CamerasAndLights, *, is_x3d: bool) -> Counter[str]:
    """Counts the features of cameras and lights that the output does not support."""
    losses: Counter[str] = Counter()
    moving = set(Scene([channel.node for clip in scene.clips for channel in clip.channels]).nodes())
    for node, item in viewing_items:
        if isinstance(item, Camera) and item.height is not None and not is_x3d:
            losses["orthographic projection of a camera"] += 1
        if node in moving and is_global_light(item):
            losses["animation of a directional light"] += 1
        if isinstance(node.native, NodeSource) and LOCAL_LIGHT in node.native.losses:
            losses[LOCAL_LIGHT] += 1
    return losses


def cameras_and_lights(scene: Scene, elements: Mapping[Node, Element | None]) -> CamerasAndLights:
    """Returns each camera and light with its scene node, except lights that are written by updating their VRML node."""
    found = [(node, item) for node in scene.nodes() for item in node.content if isinstance(item, Camera | Light)]
    return [(node, item) for node, item in found if not _is_updated_light(node, elements.get(node))]


def _is_updated_light(node: Node, element: Element | None) -> bool:
    if not (element and isinstance(node.native, NodeSource)):
        return False
    old = node.native.element
    return element.type.endswith("Light") and (element.text, element.token) == (old.text, old.token)


def updated_light(old: Element, node: Node) -> Element | None:
    """Returns the VRML light `old` updated from its scene node, or None if one light of that type cannot represent it.

    The transform goes into the light's own fields, because a Transform around it would change which shapes it reaches.
    """
    if node.children or len(node.content) != 1 or not isinstance(light := node.content[0], Light):
        return None
    matrix = node.matrix
    scale = abs(float(np.linalg.det(matrix[:3, :3]))) ** (1 / 3) or 1
    attenuation = tuple(part / scale**power for power, part in enumerate(light.attenuation))
    scaled = replace(light, attenuation=attenuation, range=light.range and light.range * scale)
    new = camera_or_light_element(scaled, node, is_x3d=False)
    if new.type != old.type:
        return None
    pose = {"location": tuple(matrix[:3, 3].tolist()), "direction": _direction(matrix), "on": True}
    return old.with_fields(old.fields | new.fields | {name: pose[name] for name in pose if name in new.interface})


def _direction(matrix: Floats) -> tuple[float, ...]:
    return tuple((-matrix[:3, 2] / (np.linalg.norm(matrix[:3, 2]) or 1)).round(6).tolist())


def camera_or_light_element(item: Camera | Light, node: Node, *, is_x3d: bool) -> Element:
    """Returns the viewpoint or light node for a camera or a light, at the origin of its scene node."""
    if isinstance(item, Camera) and item.height is not None and is_x3d:
        window = np.array([-1, -1, 1, 1]) * item.height / 2
        return make_x3d(
            "OrthoViewpoint",
            description=item.description or item.name or node.name,
            position=(0, 0, 0),
            fieldOfView=window,
        )
    if isinstance(item, Camera):
        return make(
            "Viewpoint",
            description=item.description or item.name or node.name,
            position=(0, 0, 0),
            fieldOfView=item.field_of_view,
        )
    if item.kind == "directional":
        return make("DirectionalLight", **_color_fields(item))
    # VRML does not allow an intensity above 1, so the attenuation is reduced instead.
    attenuation = tuple(part / max(item.intensity, 1) for part in item.attenuation)
    falloff = {"attenuation": attenuation, "radius": item.range or _UNLIMITED_RADIUS}
    if item.kind == "point":
        return make("PointLight", **_color_fields(item), **falloff)
    return make(
        "SpotLight", **_color_fields(item), **falloff, beamWidth=max(item.cone[0], 1e-3), cutOffAngle=item.cone[1]
    )


def _color_fields(light: Light) -> dict[str, object]:
    return {"color": tuple(round(part, 6) for part in light.color), "intensity": round(min(light.intensity, 1), 6)}
