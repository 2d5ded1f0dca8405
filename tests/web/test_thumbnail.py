"""The `thumbnail` exporter."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import scenec
from scenec import ScenecWarning
from scenec.scene import Material, Mesh, Node, Primitive, Scene, Sphere, Transform
from scenec.testing import cube, hill, scene_of
from support import vrml
from support.scenes import quarters

FROM_THE_FRONT = {"turn": 0, "tilt": 0}
CORNERS = np.array([(-1.0, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])


def rendered(scene, **options):
    scenec.write(scene, "out.png", **options)
    with Image.open("out.png") as image:
        return np.asarray(image.convert("RGBA")) / 255


def square(material, depth=0, size=1, **parts):
    return Mesh(CORNERS * size + (0, 0, depth), np.array([[0, 1, 2], [0, 2, 3]]), material=material, **parts)


def strongest(pixels, row, column):
    return "rgb"[pixels[row, column, :3].argmax()]


def test_a_sphere_is_a_disk_that_fills_the_image():
    opacity = rendered(scene_of(Primitive(Sphere())), width=100)[..., 3]
    side = (opacity.max(axis=0) > 0.5).sum()
    assert 88 <= side <= 98
    assert opacity.sum() == pytest.approx(np.pi / 4 * side**2, rel=0.04)


@pytest.mark.parametrize("order", [1, -1])
def test_the_nearer_shape_hides_the_farther(order):
    shapes = [square(Material(color=(1, 0, 0)), 0.1, 0.5), square(Material(color=(0, 0, 1)))]
    pixels = rendered(scene_of(*shapes[::order]), width=64, **FROM_THE_FRONT)
    assert (strongest(pixels, 32, 32), strongest(pixels, 8, 8)) == ("r", "b")


def test_a_hidden_node_is_not_drawn():
    scene = scene_of(square(Material(color=(0, 0, 1))))
    expected = rendered(scene, width=64)
    scene.roots.append(Node(children=[Node(content=[square(Material(color=(1, 0, 0)), 1, 5)])], visible=False))
    assert (rendered(scene, width=64) == expected).all()


def test_glass_shows_what_is_behind():
    glass = Material(color=(1, 0, 0), opacity=0.5, blending="blend")
    pixels = rendered(scene_of(square(glass, 0.1), square(Material(color=(0, 0, 1)))), width=64, **FROM_THE_FRONT)
    red, green, blue, _ = pixels[32, 32]
    assert min(red, blue) > green + 0.25


def test_a_texture_is_the_right_way_up():
    mesh = square(quarters(), texture_coordinates=np.array([(0.0, 1), (1, 1), (1, 0), (0, 0)]))
    pixels = rendered(scene_of(mesh), width=64, **FROM_THE_FRONT)
    assert [strongest(pixels, *position) for position in ((16, 16), (16, 48), (48, 16))] == ["r", "g", "b"]


def test_each_face_of_a_cube_has_a_different_shade():
    pixels = rendered(scene_of(replace(cube(), material=Material(color=(0.5, 0.5, 0.5)))))
    shades, counts = np.unique(pixels[pixels[..., 3] == 1][:, 0], return_counts=True)
    assert np.diff(shades[counts > 5000]).min() > 0.03
    assert (counts > 5000).sum() == 3


@pytest.mark.parametrize("indices", [[[0, 1], [1, 2]], [[0], [1], [2]]])
def test_lines_and_points_show(indices):
    assert rendered(scene_of(Mesh(CORNERS, np.array(indices))))[..., 3].max() > 0.5


def test_a_survey_far_from_the_origin_looks_the_same():
    far = replace(cube(), points=np.add(cube().points, (500_000, 0, 5_000_000)))
    assert np.abs(rendered(scene_of(far), width=64) - rendered(scene_of(cube()), width=64)).mean() < 0.002


def test_a_background():
    assert rendered(scene_of(cube()), background="red")[0, 0].tolist() == [1, 0, 0, 1]


def test_terrain_keeps_its_relief():
    rows, columns, _ = rendered(scene_of(hill())).shape
    assert columns / rows == pytest.approx(13 / 9, rel=0.1)


@pytest.mark.filterwarnings("ignore:.*left out")
def test_a_grid_among_other_shapes_gets_relief_only_by_name():
    grid = "Shape { geometry ElevationGrid { xDimension 3 zDimension 2 height [ 0 1 0 2 1 0 ] } }"
    scene = vrml.scene_of(f"{grid} {vrml.BOX}")
    assert rendered(scene, width=60).shape == (60, 60, 4)
    assert rendered(scene, width=60, type="relief").shape[0] < 50


def test_an_empty_scene_gives_a_warning():
    with pytest.warns(ScenecWarning, match="is blank"):
        assert not rendered(Scene())[..., 3].any()


def test_a_thumbnail_option_selects_the_exporter_even_for_terrain(cli):
    scenec.write(scene_of(hill()), "hill.wrl")
    assert cli("convert", "hill.wrl", "out.png", "--set", "tilt=60", "--set", "width=40").exit_code == 0
    with Image.open("out.png") as image:
        assert image.size == (40, 40)


def test_a_grid_on_its_side_gets_a_thumbnail():
    grid = "Shape { geometry ElevationGrid { xDimension 3 zDimension 2 height [ 0 1 0 2 1 0 ] } }"
    assert rendered(vrml.scene_of(grid, up="z"), width=60).shape == (60, 60, 4)


def test_drawing_in_batches_gives_the_same_image(monkeypatch):
    ball = Node(content=[Primitive(Sphere())])
    scene = Scene([Node("", Transform((3 * x, 0, x)), [ball]) for x in range(4)])
    whole = rendered(scene, width=64)
    monkeypatch.setattr("scenec_plugins.thumbnail.drawing._BATCH_INDICES", 1)
    assert np.array_equal(rendered(scene, width=64), whole)


def test_emission_brightens_a_surface_without_hiding_its_form():
    def shades(color, emission):
        sphere = Primitive(Sphere(), material=Material(color=color, emission=emission))
        pixels = rendered(scene_of(sphere), width=64, **FROM_THE_FRONT)
        return pixels[pixels[..., 3] == 1, 0]

    plain, glowing = shades((1, 1, 1), (0, 0, 0)), shades((1, 1, 1), (0.4, 0.4, 0.4))
    assert glowing.min() > plain.min() + 0.1
    assert (glowing < 0.98).mean() > 0.5
    assert shades((0, 0, 0), (0.4, 0, 0)).min() == pytest.approx(0.4, abs=0.01)
