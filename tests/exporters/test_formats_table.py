"""docs/formats.md tells the truth."""

import re
import warnings
from dataclasses import replace

import numpy as np
import pytest

from scenec.scene import Camera, Material, Node, Scene, Skin, Transform, world_meshes
from scenec.testing import moving, nested, round_trip, scene_of, triangle
from support.scenes import quarters
from support.terrain import PROJECT

SUFFIXES = ".wrl", ".glb", ".obj", ".ply", ".stl"


def shape(**parts):
    return replace(triangle(), **parts)


def skinned():
    joint, mesh = Node("Joint", Transform()), shape(joints=np.zeros((3, 4), int), joint_weights=np.eye(4)[[0, 0, 0]])
    return Scene([joint, Node("Skin", content=[mesh], skin=Skin((joint,), np.eye(4)[None]))])


def a_mesh(is_right):
    return lambda scene: any(is_right(mesh) for _, mesh in world_meshes(scene))


def of_width(width):
    scene = scene_of(triangle(), shape(indices=np.arange(width)[None]))
    return scene, a_mesh(lambda mesh: mesh.indices.shape[1] == width)


ROWS = {
    "triangles": of_width(3),
    "lines": of_width(2),
    "points beside triangles": of_width(1),
    "tree of named nodes": (nested(triangle()), lambda s: any(n.name == "Awkward" and n.children for n in s.nodes())),
    "vertex colours": (scene_of(shape(colors=np.eye(3))), a_mesh(lambda mesh: mesh.colors is not None)),
    "material colours": (scene_of(shape(material=Material((1, 0, 0)))), a_mesh(lambda m: m.material.color[1] < 0.01)),
    "textures": (
        scene_of(shape(texture_coordinates=np.eye(3)[:, :2], material=quarters())),
        a_mesh(lambda mesh: mesh.material.color_map),
    ),
    "cameras": (scene_of(triangle(), Camera()), lambda scene: scene.find(Camera)),
    "animation": (moving(triangle()), lambda scene: scene.clips),
    "skins": (skinned(), lambda scene: any(node.skin for node in scene.nodes())),
}


@pytest.mark.parametrize("row", ROWS)
def test_a_row(row):
    (cells,) = re.findall(rf"^\| {row} \| (.*) \|$", (PROJECT / "docs/formats.md").read_text("utf-8"), re.MULTILINE)
    scene, is_there = ROWS[row]
    for suffix, cell in zip(SUFFIXES, cells.split(" | "), strict=True):
        with warnings.catch_warnings(record=True, action="always") as told:
            found = bool(is_there(round_trip(scene, suffix)))
        assert (suffix, found, bool(told)) == (suffix, cell == "kept", cell == "left out")
