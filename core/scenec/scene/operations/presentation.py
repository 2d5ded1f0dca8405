"""Adds default colours, lights and a camera, so that a scene looks right when a viewer opens it."""

from itertools import product

import numpy as np

from scenec.arrays import Floats
from scenec.scene.geometry.terrain_meshes import hypsometric_tints
from scenec.scene.graph import Scene
from scenec.scene.model.height_field import HeightField, height_range
from scenec.scene.model.native import ADDED_BY_DEFAULT
from scenec.scene.model.node import Node, Shape
from scenec.scene.model.transform import Transform
from scenec.scene.model.viewing import Camera, Light
from scenec.scene.operations.figure import add_figure
from scenec.spatial import rotation


def add_default_view(scene: Scene, *, lights: bool = True, camera: bool = True) -> Scene:
    """Returns the scene with default colours, lights and a camera for terrain, or a figure for a bare skeleton."""
    nodes = list(scene.nodes())
    shapes = [item for node in nodes for item in node.content if isinstance(item, Shape)]
    if not shapes and any(node.is_bone for node in nodes):
        scene = scene.copy()
        add_figure(scene)
    if not any(map(_needs_default_view, shapes)):
        return scene
    scene = scene.copy()
    fields = list(filter(_needs_default_view, scene.find(HeightField)))
    colors = hypsometric_tints(*height_range(fields))
    for field in fields:
        field.colors = field.colors or colors
    if lights and not scene.find(Light):
        scene.roots += daylight()
    if camera and not scene.find(Camera) and (bounds := scene.bounds()) is not None:
        scene.roots.append(overview_camera(bounds))
    return scene


def _needs_default_view(shape: Shape) -> bool:
    """Returns whether a shape is terrain that needs default colours, lights and a camera.

    It does if it is not on a planet and its file gave it no shading. The pass that creates a globe adds its own view.
    """
    return isinstance(shape, HeightField) and not (shape.shading or shape.surface)


def daylight() -> list[Node]:
    """Returns nodes for a sun and a fill light. Ambient light is avoided, because viewers disagree on its colour."""
    return [_light("sun", 260, 35, 0.95), _light("sky", 140, 70, 0.35)]


def _light(name: str, azimuth: float, altitude: float, intensity: float) -> Node:
    """Returns a light from `azimuth` degrees clockwise from north and `altitude` degrees above the horizon."""
    orientation = rotation.from_turns(np.radians([-altitude, 180 - azimuth]), "xy")
    return Node(
        name,
        Transform(rotation=tuple(orientation.tolist())),
        content=[Light(intensity=intensity, native=ADDED_BY_DEFAULT)],
    )


def overview_camera(bounds: Floats) -> Node:
    """Returns a camera node that looks down from the south, and fits a bounding box into a square window."""
    camera = Camera(native=ADDED_BY_DEFAULT)
    orientation = rotation.from_turns([np.radians(-40)], "x")
    centre = bounds.mean(axis=0)
    axes = rotation.to_matrix(orientation)
    corners = (np.array(list(product(*bounds.T))) - centre) @ axes
    distance = float(np.max(corners[:, 2] + np.abs(corners[:, :2]).max(axis=1) / np.tan(camera.field_of_view / 2)))
    camera.near, camera.far = distance / 500, distance * 50
    eye = centre + axes[:, 2] * distance
    return Node("overview", Transform(tuple(eye.tolist()), tuple(orientation.tolist())), content=[camera])
