import io
import json
import re
from pathlib import Path

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose
from PIL import Image

import scenec
from scenec import InputError, OutputError
from scenec_plugins.dem import importer
from scenec_plugins.tiles import quadtree
from support.outside import read_vrml, tileset_faults
from support.scenes import holed
from support.terrain import hills, north_up, read_field, terrain, write_raster
from support.vrml import BOX, area, mesh_of, scene_of, triangles
from support.worlds import degrees, furthest_from, open_edges, world

Y_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])


@pytest.fixture
def _small_tiles(monkeypatch):
    monkeypatch.setattr(quadtree, "CELLS", 16)


def tiled(scene, **options):
    scenec.write(scene, "t/tileset.json", **options)
    return json.loads(Path("t/tileset.json").read_text())["root"]


def below(tile):
    return [tile, *(inner for child in tile.get("children", ()) for inner in below(child))]


def corners_of(tile):
    return np.array(trimesh.load_scene(f"t/{tile['content']['uri']}", process=False).to_mesh().triangles)


def leaves_of(tile):
    return [inner for inner in below(tile) if "children" not in inner]


@pytest.mark.usefixtures("_small_tiles")
@pytest.mark.parametrize("kind", ["world", "flat", "holes"])
def test_errors_are_true_and_boxes_contain_all_descendants(kind):
    scene = (
        scenec.apply(scenec.read(world()), "globe")
        if kind == "world"
        else terrain(holed() if kind == "holes" else hills())
    )
    limit, samples, random = 9000 if kind == "world" else 2, mesh_of(scene).points, np.random.default_rng(0)
    root = tiled(scene, max_error=limit)
    assert (
        furthest_from(np.concatenate([*map(corners_of, leaves_of(root))]), random.permutation(samples)[:400]) <= limit
    )
    level = [root]
    while any("children" in tile for tile in level):
        worst = furthest_from(np.concatenate([*map(corners_of, level)]), random.permutation(samples)[:300])
        assert 0 < worst <= max(tile["extras"]["measuredError"] for tile in level)
        level = [child for tile in level for child in tile.get("children", [tile])]
    for tile in below(root):
        centre, *halves = np.reshape(tile["boundingVolume"]["box"], (4, 3)) @ Y_UP
        points = np.concatenate([corners_of(inner) for inner in below(tile)]).reshape(-1, 3)
        assert np.abs((points - centre) @ np.linalg.inv(halves)).max() <= 1
        assert all(inner["extras"]["measuredError"] <= tile["geometricError"] for inner in below(tile))
    assert max(tile["geometricError"] for tile in leaves_of(root)) <= limit * 1.001


@pytest.mark.usefixtures("_small_tiles")
@pytest.mark.parametrize("seed", range(4))
def test_any_mix_of_levels_is_closed(seed):
    random, chosen, waiting = (
        np.random.default_rng(seed),
        [],
        [*tiled(scenec.read(world(20)), max_error=40_000)["children"]],
    )
    while waiting:
        tile = waiting.pop()
        waiting.extend(tile["children"]) if "children" in tile and random.random() < 0.6 else chosen.append(tile)
    assert open_edges(np.concatenate([*map(corners_of, chosen)]), tolerance=3) == 0
    # Some of the strips between tiles face inwards, and a viewer would shade their backs dark.
    assert not mesh_of(scenec.read(f"t/{chosen[0]['content']['uri']}")).material.double_sided


@pytest.mark.usefixtures("_small_tiles")
def test_holes_stay_holes():
    found = np.concatenate([*map(corners_of, leaves_of(tiled(scene := terrain(holed()), max_error=1)))])
    seen_from_above = [
        np.abs(np.cross(*np.diff(c, axis=1).swapaxes(0, 1))[:, 1]).sum() for c in (found, triangles(scene))
    ]
    assert seen_from_above[0] == pytest.approx(seen_from_above[1])


@pytest.mark.usefixtures("_small_tiles")
def test_each_tile_has_its_part_of_the_image():
    across, down = np.meshgrid(np.radians(np.arange(360) - 179.5), 89.5 - np.arange(180))
    colors = np.dstack([128 + 100 * np.sin(across), 128 + 100 * np.cos(across), 128 + down])
    Image.fromarray(colors.round().astype(np.uint8)).save("map.png")
    for tile in below(tiled(scenec.apply(scenec.read(world(20)), "globe", texture="map.png")))[::3]:
        mesh = mesh_of(scenec.read(f"t/{tile['content']['uri']}"))
        pixels, (longitudes, latitudes, _) = (
            np.asarray(Image.open(io.BytesIO(mesh.material.color_map.texture.data))),
            degrees(mesh.points),
        )
        x, y = (mesh.texture_coordinates * pixels.shape[1::-1]).astype(int).T
        wanted = np.column_stack([128 + 100 * np.sin(np.radians(longitudes)), 128 + latitudes])
        assert_allclose(pixels[y, x, ::2][np.abs(latitudes) < 89], wanted[np.abs(latitudes) < 89], atol=6)


def test_any_number_of_processes_gives_the_same_valid_files():
    scene = scenec.read(world(step=1))
    tiled(scene, max_error=1000)
    first = {path: path.read_bytes() for path in Path("t").rglob("*.*") if path.is_file()}
    tiled(scene, max_error=1000, jobs=2)
    assert len(first) == 4
    assert all(path.read_bytes() == data for path, data in first.items())
    assert tileset_faults("t/tileset.json") == []


@pytest.mark.usefixtures("_small_tiles")
def test_a_mosaic_too_large_for_memory_is_read_by_window(cli, monkeypatch):
    write_raster("whole.tif", hills())
    Path("in").mkdir()
    write_raster("in/a.tif", hills()[:, :20])
    write_raster("in/b.tif", hills()[:, 20:], transform=north_up(500_000 + 20 * 30))
    assert cli("convert", "whole.tif", "a/tileset.json", "--jobs", 1).exit_code == 0
    monkeypatch.setattr(importer, "_READ_AT_ONCE", 100)
    assert_allclose(read_field("in/*.tif").heights, hills())
    monkeypatch.setenv("SCENEC_MAX_CELLS", "1500")
    assert cli("convert", "in/*.tif", "b/tileset.json", "--jobs", 1).exit_code == 0
    assert Path("a/tileset.json").read_bytes() == Path("b/tileset.json").read_bytes()
    with pytest.raises(InputError, match="or write tiles"):
        scenec.read("in/*.tif")


@pytest.mark.usefixtures("_small_tiles")
def test_the_tree_goes_to_vrml():
    scenec.write(scene := terrain(hills()), "a b.wrl", type="tiles", max_error=1e-3)
    assert area(scenec.read("a b.wrl", strict=True)) == pytest.approx(area(scene), rel=1e-3)
    text = Path("a b.wrl").read_text()
    assert (text.count("LOD"), text.count("Inline")) == (5, 17)
    Path("x3d.wrl").write_text(re.sub(r"\blevel\b", "children", text))  # tovrmlx3d 4.2 accepts only X3D's field name.
    assert len(read_vrml("x3d.wrl").findall(".//Inline")) == 17


def test_a_scene_with_no_terrain_is_rejected():
    with pytest.raises(OutputError, match="has none"):
        tiled(scene_of(BOX))
