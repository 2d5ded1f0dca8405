"""glTF's cameras and lights as ours."""

import math

from scenec.scene import Camera, Light, to_srgb
from scenec_plugins.gltf.reading.parts import Parts
from scenec_plugins.gltf.reading.source import number
from scenec_plugins.gltf.riders import Json, Rest


def camera_of(parts: Parts, entry: Json) -> Camera:
    kind = entry["type"]
    lens = entry[kind]
    rest = Rest(parts.rest(entry) | {kind: parts.rest(lens, "aspectRatio", "xmag")})
    far = number(lens["zfar"]) if "zfar" in lens else None
    camera = Camera(near=number(lens["znear"]), far=far, name=str(entry.get("name", "")), native=rest)
    if kind == "orthographic":
        camera.height = 2 * number(lens["ymag"])
    else:
        camera.field_of_view = number(lens["yfov"])
    return camera


def light_of(parts: Parts, entry: Json) -> Light:
    if entry["type"] not in ("directional", "point", "spot"):
        raise KeyError(entry["type"])
    spot = entry.get("spot", {})
    return Light(
        entry["type"],
        tuple(to_srgb(list(map(number, entry.get("color", (1, 1, 1))))).reshape(3).tolist()),
        number(entry.get("intensity", 1)) / math.pi,
        range=number(entry["range"]) if "range" in entry else None,
        cone=(number(spot.get("innerConeAngle", 0)), number(spot.get("outerConeAngle", math.pi / 4))),
        name=str(entry.get("name", "")),
        native=Rest(parts.rest(entry)),
    )
