import shutil
from pathlib import Path

import numpy as np
import pytest
import trimesh

import scenec
from contour_drawing import jacksboro
from make_example import ENLARGE, INTERVAL, SMOOTH, WINDOW
from make_sign import Signer
from support.motion import furthest, places
from support.outside import gltf_faults, numbers, read_vrml
from support.terrain import PROJECT, read_field
from support.vrml import mesh_of
from support.worlds import degrees


@pytest.fixture(autouse=True)
def _configs(_in_an_empty_folder):
    shutil.copytree(PROJECT / "configs", "configs")


@pytest.mark.parametrize("name", ["terrain", "dem"])
def test_an_example_runs_in_silence_and_gives_the_same_bytes_twice(cli, name):
    done = cli("run", f"configs/{name}.yaml")
    paths = [line for line in done.stdout.splitlines() if not line.startswith("jacksboro.png: heights in metres;")]
    assert (paths, done.stderr) == ([f"out/{name}.{suffix}" for suffix in ("wrl", "glb", "png")], "")
    first = [Path(path).read_bytes() for path in paths]
    assert [path.read_bytes() for path in scenec.run(f"configs/{name}.yaml")] == first


def test_the_main_examples_files_are_valid():
    scenec.run("configs/terrain.yaml")
    assert gltf_faults("out/terrain.glb") == []
    assert read_vrml("out/terrain.wrl").find(".//IndexedFaceSet") is not None


def test_the_main_example_is_the_ground_that_it_was_drawn_from():
    scenec.run("configs/terrain.yaml", settings=["outputs=[heights.tif]"])
    truth, pixel_size = jacksboro(ENLARGE, SMOOTH)
    field = read_field("heights.tif")
    assert np.sqrt(np.mean((field.heights - truth[WINDOW]) ** 2)) < 0.1 * INTERVAL
    assert field.spacing == pytest.approx((pixel_size, pixel_size), rel=1e-3)


def test_the_papers_cube_has_one_transform_with_the_papers_rotation():
    scenec.run("configs/flatten.yaml")
    (transform,) = read_vrml("out/cube.wrl").iter("Transform")
    assert set(transform.attrib) == {"DEF", "rotation"}
    assert numbers(transform, "rotation").ravel() == pytest.approx((0.03912386, 0.77277397, 0.63347432, 1.21048843))


def test_the_sign_on_visia4s_arms_has_its_hands_where_they_were():
    scenec.run("configs/retarget.yaml", strict=True)
    truth = {name: bone.places for name, bone in Signer().items() if not name.endswith("LRA")}
    for name in ("sign.cas.xml", "sign.glb", "sign.wrl"):
        found = places(scenec.read(f"out/{name}"))
        assert furthest(truth, found) < 1e-4
        assert np.linalg.norm(found["RLRA"] - found["RUPA"], axis=1) == pytest.approx(0.4178, abs=1e-5)
    assert gltf_faults("out/sign.glb") == []


def test_the_globes_highest_ground_is_in_tibet():
    scenec.run("configs/globe.yaml", strict=True)
    longitudes, latitudes, heights = degrees(mesh_of(scenec.read("out/globe.glb")).points)
    assert (longitudes[heights.argmax()], latitudes[heights.argmax()]) == pytest.approx((85, 33), abs=7)
    assert gltf_faults("out/globe.glb") == []


def test_the_print_is_two_solids_of_300_mm_together():
    scenec.run("configs/print.yaml", strict=True)
    pieces = [trimesh.load_mesh(f"out/print-1-{column}.stl") for column in (1, 2)]
    assert all(piece.is_volume for piece in pieces)
    assert pieces[1].bounds[1, 0] - pieces[0].bounds[0, 0] == pytest.approx(300)
