"""Animates a camera that flies over a planet."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import PchipInterpolator
from scipy.spatial.transform import Rotation, RotationSpline

from scenec import limits
from scenec.arrays import Floats
from scenec.errors import UsageError
from scenec.geo.curved_surface import CurvedSurface
from scenec.geo.ellipsoid import WGS_84
from scenec.scene import Camera, Channel, HeightField, Node, Scene, Transform
from scenec.spatial import rotation
from scenec.stages import Context
from scenec_plugins.globe.clips import add_to_shared_clip
from scenec_plugins.globe.options import TourOptions
from scenec_plugins.globe.orientation import facing_down

_MIN_KEYFRAMES_PER_LEG = 48
_MAX_STEP = np.radians(0.5)
_POLAR_LATITUDE = 70  # degrees of latitude
_UP = (0, 0, 1)


def add_tour(scene: Scene, options: TourOptions, context: Context) -> Scene:
    """Adds a camera that flies between the stops of the `tour` pass.

    The camera is a child of the globe's node, so it rotates with the globe.
    """
    times, stop_longitudes, stop_latitudes, altitudes = np.array(
        [(s.time, s.lon, s.lat, s.altitude) for s in options.stops]
    ).T
    parents = {child: node for node in scene.nodes() for child in node.children}
    globes = [
        (parents.get(node), item.surface.ellipsoid)
        for node in scene.nodes()
        for item in node.content
        if isinstance(item, HeightField) and isinstance(item.surface, CurvedSurface)
    ]
    if not globes:
        context.warn("`tour` found no globe, so it assumes the Earth at the origin; put the `globe` pass before it")
    planet, ellipsoid = globes[0] if globes else (None, WGS_84)

    keyframe_times, transported = _path(times, facing_down(stop_longitudes, stop_latitudes), smooth=options.smooth)
    x, y, z = rotation.rotate(transported, _UP).T
    longitudes, latitudes = np.degrees([np.arctan2(-z, x), np.arctan2(y, np.hypot(x, z))])
    is_stop = np.isin(keyframe_times, times)
    longitudes[is_stop] = stop_longitudes  # At a pole, only the stop's longitude defines the camera's up direction.
    rotations = _north_up(
        keyframe_times, transported, facing_down(longitudes, latitudes), is_stop | (np.abs(latitudes) < _POLAR_LATITUDE)
    )
    # Interpolate the altitude geometrically, so that the ground appears to approach at a constant rate.
    logs = np.log(altitudes)
    is_curved = options.smooth and len(times) > 1
    heights = np.exp(
        PchipInterpolator(times, logs)(keyframe_times) if is_curved else np.interp(keyframe_times, times, logs)
    )
    positions = ellipsoid.points(longitudes, latitudes, heights)

    camera = Camera(near=altitudes.min() / 50, far=2 * (altitudes.max() + 2 * ellipsoid.equatorial))
    node = Node("tour", Transform(tuple(positions[0].tolist()), tuple(rotations[0].tolist())), content=[camera])
    (planet.children if planet else scene.roots).insert(0, node)  # Viewers start with the first camera.
    add_to_shared_clip(
        scene,
        "tour",
        [Channel(node, "translation", keyframe_times, positions), Channel(node, "rotation", keyframe_times, rotations)],
    )
    return scene


def _path(times: Floats, stops: Floats, *, smooth: bool) -> tuple[Floats, Floats]:
    """Returns the keyframe times, and the camera's rotation at each, transported along the route without roll."""
    ups = rotation.rotate(stops, _UP)
    legs = rotation.between(ups[:-1], ups[1:])
    angles = rotation.distance(rotation.NO_ROTATION, legs)
    stop_rotations = [stops[0]]
    if (opposite := np.flatnonzero(angles > np.pi - 1e-6)).size:
        number = opposite[0] + 1
        raise UsageError(f"stops {number} and {number + 1} are on opposite sides of the globe; add one between them")
    for leg in legs:
        stop_rotations.append(rotation.multiply(leg, stop_rotations[-1]))
    counts = np.maximum(np.ceil(angles * (3 if smooth else 1) / _MAX_STEP), _MIN_KEYFRAMES_PER_LEG).astype(int)
    limits.KEYS.check(int(counts.sum()))
    steps = [np.linspace(*ends, count, endpoint=False) for ends, count in zip(pairwise(times), counts, strict=True)]
    keyframe_times = np.concatenate([*steps, times[-1:]])
    rotations = Channel(Node(), "rotation", times, np.array(stop_rotations)).at(keyframe_times)
    # A spline would drift during a pause, so each flight between pauses has a separate spline.
    for flight in np.split(np.arange(len(times)), np.flatnonzero(angles < 1e-9) + 1) if smooth else ():
        if len(flight) > 2:
            during = (keyframe_times >= times[flight[0]]) & (keyframe_times <= times[flight[-1]])
            # Parametrise by distance, because a spline in time overshoots where a slow leg follows a fast one.
            along = np.append(0, angles[flight[:-1]].cumsum())
            spline = RotationSpline(along, Rotation.from_quat(np.array(stop_rotations)[flight]))
            rotations[during] = spline(PchipInterpolator(times[flight], along)(keyframe_times[during])).as_quat()
    return keyframe_times, rotations


def _north_up(times: Floats, transported: Floats, upright: Floats, is_upright: NDArray[np.bool_]) -> Floats:
    """Rolls the camera so that north is up at the keyframes in `is_upright`, and interpolates the roll between them.

    Near a pole, the direction of north changes abruptly, so the camera rolls at a constant rate instead.
    """
    *_, sine, cosine = rotation.multiply(rotation.invert(transported), upright)[is_upright].T
    rolls = np.interp(times, times[is_upright], np.unwrap(2 * np.arctan2(sine, cosine)))
    return rotation.multiply(transported, rotation.from_axis_angle(_UP, rolls))
