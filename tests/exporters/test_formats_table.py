"""docs/formats.md, and so what each exporter declares, tells the truth."""

import re
import warnings
from dataclasses import replace

import numpy as np
import pytest

from make_reference import ROWS
from scenec.scene import (
    Box,
    Camera,
    Channel,
    Clip,
    HeightField,
    Light,
    Material,
    Node,
    Polygons,
    Primitive,
    Scene,
    Skin,
    Switch,
    Transform,
    world_meshes,
)
from scenec.testing import cube, hill, moving, nested, round_trip, scene_of, triangle
from support.scenes import quarters
from support.terrain import PROJECT

SUFFIXES = ".wrl", ".x3d", ".glb", ".obj", ".ply", ".stl"


def shape(**parts):
    return replace(triangle(), **parts)


def skinned():
    joint = Node("Joint", Transform())
    mesh = shape(joints=np.zeros((3, 4), int), joint_weights=np.eye(4)[[0, 0, 0]])
    clip = Clip("rise", [Channel(joint, "translation", np.arange(2.0), np.eye(3)[:2])])
    return Scene([joint, Node("Skin", content=[mesh], skin=Skin((joint,), np.eye(4)[None]))], [clip])


def a_mesh(is_right):
    return lambda scene: any(is_right(mesh) for _, mesh in world_meshes(scene))


def of_width(width):
    scene = scene_of(triangle(), shape(indices=np.arange(width)[None]))
    return scene, a_mesh(lambda mesh: mesh.indices.shape[1] == width)


def of_material(is_right, **parts):
    scene = scene_of(shape(texture_coordinates=np.eye(3)[:, :2], material=Material(**parts)))
    return scene, a_mesh(is_right)


def mapped(name):
    return of_material(lambda mesh: name in mesh.material.maps, **{name: quarters().color_map})


def opacity_of(mesh):
    return mesh.material.opacity * (1 if mesh.colors is None else mesh.colors[0, 3:].prod())


def has_quads(scene):
    return any(np.count_nonzero(faces.corners >= 0) == 6 * 4 for faces in scene.find(Polygons))


CASES = {
    "triangles": of_width(3),
    "lines": of_width(2),
    "points": of_width(1),
    "polygons": (scene_of(cube()), has_quads),
    "boxes, spheres and cones": (scene_of(Primitive(Box())), lambda scene: scene.find(Primitive)),
    "grids of heights": (scene_of(hill()), lambda scene: scene.find(HeightField)),
    "tree of named nodes": (nested(triangle()), lambda s: any(n.name == "Awkward" and n.children for n in s.nodes())),
    "switches and levels of detail": (
        Scene([Node(children=[Node(content=[triangle()]), Node(content=[cube()])], rule=Switch(0))]),
        lambda scene: any(node.rule for node in scene.nodes()),
    ),
    "further numbers for each point": (
        scene_of(shape(point_data={"heat": np.arange(3, dtype=np.float32)})),
        a_mesh(lambda mesh: mesh.point_data),
    ),
    "vertex colours": (scene_of(shape(colors=np.eye(3))), a_mesh(lambda mesh: mesh.colors is not None)),
    "material colours": of_material(lambda mesh: mesh.material.color[1] < 0.01, color=(1, 0, 0)),
    "opacity": of_material(lambda mesh: abs(opacity_of(mesh) - 0.4) < 0.01, opacity=0.4, blending="blend"),
    "highlights": of_material(lambda mesh: mesh.material.roughness < 0.9, roughness=0.2),
    "emission": of_material(lambda mesh: mesh.material.emission[0] > 0.99, emission=(1, 0, 0)),
    "textures": mapped("color_map"),
    "maps of normals, roughness, metal and emission": mapped("normal_map"),
    "occlusion maps": mapped("occlusion_map"),
    "cameras": (scene_of(triangle(), Camera()), lambda scene: scene.find(Camera)),
    "lights": (scene_of(triangle(), Light("point")), lambda scene: scene.find(Light)),
    "animation": (moving(triangle()), lambda scene: scene.clips),
    "motion of skins": (skinned(), lambda s: s.clips and any(node.skin or node.weights for node in s.nodes())),
}


@pytest.mark.parametrize("row", ROWS)
def test_a_row(row):
    (cells,) = re.findall(rf"^\| {row} \| (.*) \|$", (PROJECT / "docs/formats.md").read_text("utf-8"), re.MULTILINE)
    scene, is_there = CASES[row]
    for suffix, cell in zip(SUFFIXES, cells.split(" | "), strict=True):
        with warnings.catch_warnings(record=True, action="always") as told:
            is_a_cloud = (row, suffix) == ("points", ".ply")  # PLY has dots only where it has nothing else.
            given = scene_of(scene.roots[0].content[-1]) if is_a_cloud else scene
            found = bool(is_there(round_trip(given, suffix)))
        assert (suffix, found, bool(told)) == (suffix, cell == "kept", cell == "left out")
