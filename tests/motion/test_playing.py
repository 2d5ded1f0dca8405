import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation, Slerp

import scenec
from scenec.scene import IDENTITY, Channel, Clip, Node, Scene
from support.gltf import Builder
from support.motion import furthest, places, signing
from support.outside import gltf_faults, numbers, read_vrml, render
from support.vrml import as_gltf


def test_a_bare_skeleton_gets_a_figure_and_one_animation():
    document = as_gltf(scene := signing())
    assert len(document["animations"]) == 1
    assert all("mesh" in node for node in document["nodes"] if node.get("name", "")[1:3] in ("TH", "IF", "PF"))
    assert gltf_faults("out.gltf") == []
    assert furthest(places(scene), places(scenec.read("out.gltf"))) < 1e-5


def test_a_sign_plays_in_view3dscene():
    scenec.write(signing(), "a.wrl")
    assert len(read_vrml("a.wrl").findall(".//TimeSensor")) == 1
    assert (np.abs(render("a.wrl") - render("a.wrl", time=0.8)).max(axis=2) > 0.2).sum() > 200


def test_a_skin_moves_in_vrml():
    file = Builder()
    skinning = {"JOINTS_0": file.accessor([[0] * 4] * 3, "uint8"), "WEIGHTS_0": file.accessor([[1, 0, 0, 0]] * 3)}
    file.with_triangle({"skin": 0}, skinning)
    file["nodes"].append({})
    file.update(skins=[{"joints": [1]}], scenes=[{"nodes": [0, 1]}])
    file.animate(1, "rotation", [0, 1], Rotation.from_euler("z", [[0], [90]], degrees=True).as_quat())
    scenec.write(scenec.read(file.write()), "a.wrl")
    keys = read_vrml("a.wrl").find(".//CoordinateInterpolator")
    shares, points = numbers(keys, "key"), numbers(keys, "keyValue", 9).reshape(-1, 3, 3)
    assert len(shares) > 10
    assert_allclose(points, points[0] @ Rotation.from_euler("z", 90 * shares, degrees=True).as_matrix().mT, atol=1e-5)


@pytest.mark.parametrize("rate", [4, 60])
def test_resample_is_slerp_on_the_shorter_arc(rate):
    times, turns, node = np.array([0, 0.3, 1, 2]), Rotation.random(4, rng=1), Node("a", IDENTITY)
    scene = Scene([node], [Clip("c", [Channel(node, "rotation", times, turns.as_quat() * [[1], [-1], [1], [1]])])])
    (channel,) = scenec.apply(scene, "resample", rate=rate).clips[0].channels
    assert_allclose(channel.times, np.arange(2 * rate + 1) / rate)
    assert (Rotation.from_quat(channel.values) * Slerp(times, turns)(channel.times).inv()).magnitude().max() < 1e-6


def test_resample_keeps_glosses_at_their_times():
    scenec.write(scenec.apply(signing(), "resample", rate=50), "a.cas")
    (clip,) = scenec.read("a.cas").clips
    assert (clip.markers, len(clip.channels[0].times)) == ([(0, "roof"), (1.6, "think")], 151)
