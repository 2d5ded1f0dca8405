"""Tests what the viewer draws, its playback, and the operations on a scene's parts."""

import re
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import scenec
from scenec.scene import Channel, Clip, Material, Mesh, Morph, Node, Scene, Skin, Transform
from scenec.testing import scene_of
from support import vrml
from support.motion import signing
from support.pages import (
    BLUE,
    GREEN,
    PHONE,
    RED,
    after_frames,
    as_page,
    click_canvas,
    colors,
    in_each_browser,
    is_in_sight,
    middle_of,
    opened,
    painted,
    pixels,
    press,
    properties,
    soon,
)
from support.scenes import quarters

SQUARE = np.array([[-1.0, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
HALVES = np.array([[0, 1, 2], [0, 2, 3]])
TWO_BOXES = painted("Left_Red", "1 0 0", "Box { size 1 2 1 }", "-3 0 0") + painted("Right_Blue", "0 0 1", place="3 0 0")


def skinned_signer():
    """Returns a scene with a textured square that one joint moves to the right, and a clip with two glosses."""
    joint = Node("joint", Transform())
    mesh = Mesh(SQUARE, HALVES, texture_coordinates=SQUARE[:, :2] * (0.5, -0.5) + 0.5, material=quarters())
    mesh = replace(mesh, joints=np.zeros((4, 4), int), joint_weights=np.eye(4)[[0] * 4])
    slide = Channel(joint, "translation", np.array([0, 2.0]), np.array([[0, 0, 0], [0.5, 0, 0]]))
    clip = Clip("slide", [slide], markers=signing().clips[0].markers)
    return Scene(
        [joint, Node("skin", content=[mesh], skin=Skin((joint,), np.eye(4)[None]))],
        [clip, Clip("still", [replace(slide, values=np.zeros((2, 3)))])],
    )


@in_each_browser
def test_a_skinned_character_keeps_its_texture_and_has_a_slider_with_glosses(page):
    as_page(page, skinned_signer())
    press(page, "Pause")
    page.get_by_label("Seconds").fill("0")
    assert soon(lambda: page.get_by_label("Gloss").inner_text() == "roof")
    at_start = colors(page)
    assert all((at_start == color).mean() > 0.04 for color in (RED, GREEN, BLUE))
    press(page, "think")
    assert soon(lambda: page.get_by_label("Gloss").inner_text() == "think")
    assert middle_of(colors(page) == RED)[0] > middle_of(at_start == RED)[0] + 30
    press(page, "Next frame")
    assert soon(lambda: page.get_by_label("Time").inner_text() == "1.64 / 2.00 s")
    page.get_by_label("Clip").select_option("still")
    assert soon(lambda: abs(middle_of(colors(page) == RED)[0] - middle_of(at_start == RED)[0]) < 10)


def test_a_clip_plays_at_the_chosen_speed(page):
    as_page(page, skinned_signer(), clip="slide")
    assert page.get_by_label("Clip").locator("option").all_inner_texts() == ["slide", "(at rest)"]
    page.clock.install()
    page.clock.pause_at("2030-01-01")
    page.get_by_label("Seconds").fill("0")
    page.get_by_label("Speed").select_option("0.25")
    page.clock.run_for(100)
    page.get_by_role("button", name="Play").dispatch_event("click")
    page.clock.run_for(800)
    assert float(page.get_by_label("Seconds").input_value()) == pytest.approx(0.2, abs=0.02)


def test_a_door_that_opens_on_a_click_waits_for_play_and_stops_at_its_end(page):
    wiring = """DEF Handle TouchSensor { } DEF Clock TimeSensor { cycleInterval 0.5 }
    DEF Swing OrientationInterpolator { key [0 1] keyValue [0 1 0 0, 0 1 0 1.5] }
    ROUTE Handle.touchTime TO Clock.startTime ROUTE Clock.fraction_changed TO Swing.set_fraction
    ROUTE Swing.value_changed TO Door.set_rotation"""
    as_page(page, painted("Door", "1 0 0", "Box { size 1 2 0.1 }") + wiring)
    time = page.get_by_label("Time")
    play = page.get_by_role("button", name="Play")
    after_frames(page, 5)
    assert (time.inner_text(), play.count()) == ("0.00 / 0.50 s", 1)
    press(page, "Play")
    assert soon(lambda: time.inner_text() == "0.50 / 0.50 s" and play.count() == 1)
    after_frames(page, 5)
    assert time.inner_text() == "0.50 / 0.50 s"


def test_morphs_lines_and_points_are_drawn(page):
    grown = Mesh(SQUARE / 4, HALVES, material=Material((1, 0, 0)), morphs=(Morph(SQUARE / 2),))
    line = Mesh(SQUARE, np.array([[0, 1]]), material=Material((0, 1, 0), unlit=True))
    dots = Mesh(SQUARE, np.array([[2], [3]]), material=Material((0, 0, 1), unlit=True))
    node = Node(content=[grown], weights=(0.0,))
    clip = Clip("grow", [Channel(node, "weights", np.array([0, 1.0]), np.array([[0], [1.0]]))])
    as_page(page, Scene([node, Node(content=[line, dots])], [clip]))
    areas = []
    for seconds in ("0", "1"):
        page.get_by_label("Seconds").fill(seconds)
        areas.append(np.bincount(colors(page).ravel() + 1, minlength=4)[1:])
    assert areas[1][RED] / areas[0][RED] == pytest.approx(9, rel=0.1)
    assert areas[0][GREEN] > 200
    assert areas[0][BLUE] >= 8


@pytest.mark.parametrize("size", ["1e-5 1e-5 1e-5", "0.5 0.5 200", "200 0.5 0.5", "0.5 200 0.5", "1e7 1e7 1e7"])
def test_a_model_of_any_size_and_shape_fills_the_view(page, size):
    is_red = colors(as_page(page, painted("a", "1 0 0", f"Box {{ size {size} }}"))) == RED
    assert max(is_red.any(axis=0).mean(), is_red.any(axis=1).mean()) > 0.6
    assert not is_red[[0, -1]].any()
    assert not is_red[:, [0, -1]].any()


def test_a_part_is_chosen_in_the_view_or_the_tree_and_hidden_isolated_and_framed(page):
    as_page(page, TWO_BOXES)
    chosen = page.get_by_role("treeitem", selected=True)
    click_canvas(page, middle_of(colors(page) == RED))
    assert chosen.get_attribute("aria-label") == "Left_Red"
    expected = {"Position": "-3, 0, 0", "Size": "1 × 2 × 1 m", "Triangles": "12"}  # noqa: RUF001
    assert soon(lambda: properties(page).items() >= expected.items())
    press(page, "Hide")
    assert set(np.unique(colors(page))) >= {BLUE}
    assert (colors(page) == RED).mean() < 0.005  # Its amber outline stays.
    press(page, "Show all")

    page.get_by_label("Search the parts").fill("blue")
    assert page.get_by_role("treeitem").count() == 1
    press(page, "Right_Blue")
    press(page, "Isolate")
    page.keyboard.press("Escape")
    before = colors(page)
    assert not (before == RED).any()
    press(page, "Right_Blue")
    press(page, "Frame")
    assert (colors(page) == BLUE).sum() > 3 * (before == BLUE).sum()


def test_the_distance_between_two_points(page):
    dots = painted("a", "1 0 0", "Sphere { radius 0.1 }") + painted("b", "0 0 1", "Sphere { radius 0.1 }", "3 4 0")
    shown = colors(as_page(page, dots))
    press(page, "Measure")
    for color in (RED, BLUE):
        click_canvas(page, middle_of(shown == color))
    distance, rise = map(float, re.findall(r"[\d.]+", page.get_by_label("Distance").inner_text()))
    assert (distance, rise) == pytest.approx((5, 4), abs=0.08)


def test_viewpoints_background_warnings_and_saving_an_image(view, page):
    Image.new("RGB", (4, 4), "lime").save("wall.png")
    world = f"""Background {{ skyColor 0 0 1 groundColor [1 0 0, 1 0 0] groundAngle 1.5708 backUrl "wall.png" }}
    Viewpoint {{ description "Front" }} Viewpoint {{ description "Behind" position 0 0 -10 orientation 0 1 0 3.14159 }}
    {painted("a", "1 1 1")} TouchSensor {{ }} Inline {{ url "gone.wrl" }}"""
    opened(page, view(vrml.vrml(world, "yard.wrl")))
    assert page.title() == "yard.wrl"
    assert colors(page)[[150, -20], -20].tolist() == [BLUE, RED]
    assert page.get_by_role("listitem").all_inner_texts() == [
        "yard.wrl: 'gone.wrl' is missing",
        "Not shown before Run: TouchSensor (1)",
    ]
    page.get_by_label("Viewpoint").select_option("Behind")
    assert colors(page)[[150, -20], -20].tolist() == [GREEN, GREEN]
    with page.expect_download() as download:
        press(page, "Save image")
    assert download.value.suggested_filename == "yard.png"
    with Image.open(download.value.path()) as image:
        assert np.array_equal(np.asarray(image)[200:, :, :3], pixels(page)[200:])


def test_metal_reflects_an_environment(page):
    mesh = scenec.scene.tessellate(scenec.scene.Primitive(scenec.scene.Sphere(1)))
    as_page(page, scene_of(replace(mesh, material=Material((1, 0, 0), roughness=0.1, metallic=1))))
    assert soon(lambda: (pixels(page)[..., RED] > 100).mean() > 0.1)


def test_names_stay_text_in_a_page(page):
    name = "</script><b>x</b><!--"
    scene = vrml.scene_of(painted("a", "1 0 0"))
    scene.roots[0].name = name
    as_page(page, scene, "<b>&amp;.html")
    assert page.title() == "<b>&amp;"
    assert page.get_by_role("button", name=name).count() == 1
    assert (page.locator("b").count(), (colors(page) == RED).any()) == (0, True)


def test_the_page_fits_a_phone(page):
    page.set_viewport_size(PHONE)
    as_page(page, signing())
    assert page.locator("canvas").bounding_box()["height"] > 400
    assert (colors(page) == GREEN).any()
    assert all(map(is_in_sight, page.locator("header > button, footer > *").all()))
    press(page, "Parts")
    heights = [control.bounding_box()["height"] for control in page.locator(":is(button, select, input):visible").all()]
    assert min(heights) >= 44
