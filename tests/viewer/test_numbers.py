"""Tests that the sizes, positions and distances that the viewer shows are true."""

import re
from dataclasses import replace

import numpy as np
import pytest
from pyproj import Geod
from scipy.ndimage import minimum_filter

import scenec
from scenec.scene import Channel, Clip, Material, Mesh, Morph, Node, PhysicalSize, Scene, Skin, Transform
from support import vrml
from support.pages import (
    GREEN,
    RED,
    as_page,
    click_canvas,
    colors,
    in_each_browser,
    middle_of,
    opened,
    painted,
    pixels,
    press,
    properties,
    readout,
    soon,
    under_the_pointer,
)
from support.terrain import write_raster, write_text
from support.worlds import world

DIAMOND = np.array([[-1.0, 0, 0], [0, -1, 0], [1, 0, 0], [0, 1, 0], [50, 50, 50]])  # No face uses the last vertex.
HALVES = np.array([[0, 1, 2], [0, 2, 3]])
TIMES = np.array([0, 1.0])
ROBOT = f"""PROTO Joint [exposedField SFVec3f translation 0 0 0 exposedField MFNode children [] field MFFloat ulimit []]
{{ DEF Frame Transform {{ translation IS translation children IS children }} }}
WorldInfo {{ title "Robot" }} NavigationInfo {{ }}
DEF Elbow Joint {{ translation 1 2 3 ulimit 1.5 children [{painted("a", "1 0 0").removeprefix("DEF a")} Group {{ }}] }}
DEF Cart Transform {{ children [{painted("b", "0 1 0", place="-3 0 0")}] }}
DEF Clock TimeSensor {{ loop TRUE }} DEF Way PositionInterpolator {{ key [0 1] keyValue [0 0 0, 0 0 0.1] }}
ROUTE Clock.fraction_changed TO Way.set_fraction ROUTE Way.value_changed TO Cart.set_translation"""


def size(page):
    return [float(number) for number in re.findall(r"[\d.]+", properties(page)["Size"])]


def measured(page, *places):
    """Measures between two places on the canvas. Returns the readout at each, and the result's lengths in metres."""
    press(page, "Measure")
    ends = []
    for place in places:
        ends.append(under_the_pointer(page, *place))
        page.mouse.down()
        page.mouse.up()
    found = re.findall(r"([\d.]+) (k?m)", page.get_by_label("Distance").inner_text())
    return *ends, [float(number) * (1000 if unit == "km" else 1) for number, unit in found]


def test_sizes_come_from_the_drawn_vertices_in_the_current_pose(page):
    diamond = Mesh(DIAMOND, HALVES)
    rotated = Node("rotated", Transform(rotation=(0, 0, np.sin(np.pi / 8), np.cos(np.pi / 8))), content=[diamond])
    morphed = Node("morphed", content=[replace(diamond, morphs=(Morph(DIAMOND),))], weights=(0.0,))
    hidden = Node("hidden", Transform((90, 0, 0)), content=[diamond], visible=False)
    joint = Node("joint", Transform())
    line = Mesh(DIAMOND[[0, 2]], np.array([[0, 1]]), material=Material((0, 1, 0), unlit=True))
    line = replace(line, joints=np.array([[0] * 4, [1, 0, 0, 0]]), joint_weights=np.eye(4)[[0, 0]])
    base = Node("base", Transform(), [joint])
    skinned = Node("line", content=[line], skin=Skin((base, joint), np.array([np.eye(4)] * 2)))
    channels = [
        Channel(morphed, "weights", TIMES, np.array([[0], [1.0]])),
        Channel(joint, "translation", TIMES, np.array([[0, 0, 0], [4, 3, 0.0]])),
    ]
    scene = Scene([rotated, morphed, hidden, base, skinned], [Clip("grow", channels, autoplay=False)])
    as_page(page, replace(scene, size=PhysicalSize.UNKNOWN))
    assert properties(page)["Size"] == "2 × 2 × 0 units"  # noqa: RUF001
    page.get_by_label("Seconds").fill("1")
    assert soon(lambda: size(page) == [7, 5, 0])
    assert (colors(page) == GREEN).any(axis=1).mean() > 0.25
    for name, expected in {"rotated": [1.414, 1.414, 0], "morphed": [4, 4, 0], "line": [6, 3, 0]}.items():
        press(page, name)
        assert size(page) == expected


def test_a_robot_has_named_joints_with_positions_and_no_other_parts(page):
    as_page(page, ROBOT)
    assert page.locator(".warnings").is_hidden()
    names = {name for name in page.locator(".tree .name").all_inner_texts() if name[0] != "("}
    assert names == {"Elbow", "Cart", "b"}
    click_canvas(page, middle_of(colors(page) == RED))
    assert properties(page).items() >= {"Part": "Elbow", "Position": "1, 2, 3", "ulimit": "1.5"}.items()


@in_each_browser
def test_a_terrain_glb_gives_true_heights_positions_and_distances(page):
    rows, columns = np.mgrid[:60, :80]
    write_raster("a.tif", (100 + 2 * rows + columns).astype("f4"))
    scenec.write(scenec.apply(scenec.read("a.tif"), "transform", exaggerate=3), "a.glb")
    as_page(page, scenec.apply(scenec.read("a.glb"), "flatten"))
    assert properties(page)["Heights"] == "100 to 297 m"
    page.get_by_label("Exaggerate").fill("1.5")
    first, second, (distance, rise) = measured(page, (0.4, 0.55), (0.6, 0.4))
    for height, x, y, *_ in (first, second):
        assert height == pytest.approx(100 + 2 * ((5_000_000 - y) / 30 - 0.5) + (x - 500_000) / 30 - 0.5, abs=0.1)
    assert rise == pytest.approx(abs(first[0] - second[0]), abs=0.2)
    assert distance == pytest.approx(np.linalg.norm(np.subtract(first, second)[:3]), rel=2e-3)
    # The pointer stays still while the camera moves.
    page.get_by_role("button", name="Fit").dispatch_event("click")
    assert soon(lambda: readout(page) != second)
    assert readout(page) == under_the_pointer(page, 0.6, 0.4)


def test_a_scaled_elevation_grid_is_measured_as_it_is_drawn(page):
    grid = "ElevationGrid { xDimension 2 zDimension 2 height [0 0 1 1] }"
    as_page(page, vrml.scene_of(f"Transform {{ scale 100 10 100 children Shape {{ geometry {grid} }} }}"))
    first, second, (distance, rise) = measured(page, (0.5, 0.4), (0.5, 0.6))
    assert rise == pytest.approx(second[0] - first[0], abs=0.11)
    assert (distance, rise > 1) == (pytest.approx(rise * np.hypot(1, 10), rel=0.01), True)


def test_a_globe_is_measured_along_its_surface_and_has_no_cracks(view, page):
    """The heights alternate, so the normals are smooth, but some thin triangles face away from the camera."""
    path = world(step=1, heights=lambda east, north: 3000 * (np.floor(east) % 2 + np.floor(north) % 2))
    passes = "[{type: drape, colors: [white, white]}, {type: globe, exaggeration: 20}]"
    opened(page, view(write_text("a.yaml", f"inputs: [{path}]\npasses: {passes}\noutputs: [a.glb]")))
    assert soon(lambda: int(properties(page)["Triangles"].replace(",", "")) > 50_000)
    shown = pixels(page)[:, :340, 0]
    neighbours = minimum_filter(shown, footprint=[[1, 1, 1], [1, 0, 1], [1, 1, 1]])
    assert (shown < neighbours - 40).sum() == 0
    first, second, (distance, _) = measured(page, (0.3, 0.35), (0.7, 0.6))
    assert distance == pytest.approx(Geod(ellps="WGS84").inv(*first[:0:-1], *second[:0:-1])[2], rel=1e-3)


def test_a_globe_gives_true_heights_between_its_vertices(page):
    """The middle of a cell of 5 degrees is about 10 km below the curve of the planet."""
    as_page(page, scenec.apply(scenec.read(world(heights=lambda east, north: 500 + 10 * north)), "globe"))
    first, second, (_, rise) = measured(page, (0.45, 0.47), (0.56, 0.58))
    for height, latitude, _ in (first, second):
        assert height == pytest.approx(500 + 10 * latitude, abs=3)
    assert rise == pytest.approx(abs(first[0] - second[0]), abs=0.2)
