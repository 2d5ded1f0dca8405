"""Tests that the viewer keeps the scene in view, and preserves the user's settings."""

from dataclasses import replace

import numpy as np

from scenec.humanoid import standing_body
from scenec.scene import Material, Node, Primitive, Sphere, Transform
from support.motion import signing
from support.pages import (
    BLUE,
    GREEN,
    PHONE,
    RED,
    as_page,
    click_canvas,
    colors,
    middle_of,
    opened,
    painted,
    pixels,
    press,
    soon,
)
from support.vrml import vrml

WALK = """DEF walk TimeSensor { cycleInterval 4 loop TRUE }
DEF way PositionInterpolator { key [0 1] keyValue [0 0 0, 15 0 0] }
ROUTE walk.fraction_changed TO way.set_fraction ROUTE way.value_changed TO walker.set_translation"""


def is_whole(page, color):
    mask = colors(page) == color
    return mask.any() and not mask[[0, -1]].any() and not mask[:, [0, -1]].any()


def test_a_moving_object_stays_in_view_in_a_window_of_any_shape(view, page):
    opened(page, view(vrml(painted("walker", "1 0 0") + WALK)))
    for size in (page.viewport_size, PHONE):
        page.set_viewport_size(size)
        for seconds in ("0", "4"):
            page.get_by_label("Seconds").fill(seconds)
            assert is_whole(page, RED)


def test_the_space_bar_plays_after_a_click_on_a_button(view, page):
    opened(page, view(vrml(painted("walker", "1 0 0") + WALK)))
    press(page, "Fit")
    page.keyboard.press(" ")
    page.get_by_role("button", name="Play").wait_for()


def test_reloading_keeps_the_parts_the_time_and_the_lights(view, page):
    rest = f"{painted('wall', '0 0 1', place='0 3 0')} DirectionalLight {{ }} {WALK}"
    opened(page, view(vrml(painted("walker", "1 0 0") + rest)))
    page.get_by_label("Seconds").fill("3")
    page.get_by_label("Speed").select_option("0.5")
    page.get_by_label("Scene lights").check()
    press(page, "wall")
    press(page, "Hide")
    vrml("DEF new Group { }" + painted("walker", "0 1 0") + rest)
    assert soon(lambda: (colors(page) == GREEN).any())
    assert not (colors(page) == BLUE).any()
    assert page.get_by_role("treeitem", selected=True).get_attribute("aria-label") == "wall"
    assert [page.get_by_label(name).input_value() for name in ("Seconds", "Speed")] == ["3", "0.5"]
    assert page.get_by_label("Scene lights").is_checked()


def test_a_clicked_part_scrolls_into_view_in_a_long_tree(view, page):
    others = "".join(f"DEF n{number} Group {{ }}" for number in range(60))
    opened(page, view(vrml(others + painted("last", "1 0 0"))))
    click_canvas(page, middle_of(colors(page) == RED))
    page.get_by_text("Rotation").wait_for()
    boxes = page.get_by_role("treeitem", selected=True).bounding_box(), page.get_by_role("tree").bounding_box()
    assert np.diff([box["y"] + box["height"] for box in boxes]) > -1


def test_fit_keeps_z_up_where_the_viewpoints_have_it(view, page):
    tower = painted("foot", "1 0 0") + painted("top", "0 0 1", place="0 0 6")
    opened(page, view(vrml(f"Viewpoint {{ position 0 -20 7 orientation 1 0 0 1.35 }} {tower}")))
    press(page, "Fit")
    across, down = middle_of(colors(page) == RED) - middle_of(colors(page) == BLUE)
    assert down > 200 + 10 * abs(across)


def test_an_empty_scene_says_so(view, page):
    assert opened(page, view(vrml(""))).get_by_text("This scene has no shapes.").is_visible()


def test_a_viewpoint_on_a_moving_part_is_followed_only_when_it_is_chosen(page):
    seat = 'Viewpoint { description "Seat" }'
    cart = f"DEF walker Transform {{ children [{painted('cart', '1 0 0')} {seat}] }}"
    as_page(page, f"Viewpoint {{ position 7 0 40 }} {cart} {WALK}")
    page.get_by_role("button", name="Pause").wait_for()
    page.locator("canvas").click(position={"x": 5, "y": 5})
    page.get_by_role("button", name="Pause").wait_for()  # Taking the camera does not stop the world.

    def travel():
        places = []
        for seconds in ("0", "4"):
            page.get_by_label("Seconds").fill(seconds)
            places.append(middle_of(colors(page) == RED)[0])
        return places[1] - places[0]

    assert travel() > 100
    page.get_by_label("Viewpoint").select_option("Seat")
    assert abs(travel()) < 2


def test_a_signer_opens_on_the_upper_body_from_the_front(page):
    scene = signing()
    body = standing_body(scene, "the signer")
    chest = body.rest.nodes[body.chest]
    for direction, color in ((1, (1, 0, 1)), (-1, (0, 1, 1))):
        offset = body.to_joint_frame(body.chest, body.world_direction((0, 0, direction * 0.3 * body.arm_length)))
        badge = Primitive(Sphere(0.1 * body.arm_length), Material(color, unlit=True))
        chest.children.append(Node(transform=Transform(tuple(offset)), content=[badge]))
    legs = Node(
        transform=Transform((0, -4 * body.arm_length, 0)), content=[replace(badge, material=Material((1, 0, 0)))]
    )
    scene.roots = [Node(transform=Transform(rotation=(0, 1, 0, 0)), children=scene.roots), legs]  # as in VRM 0
    as_page(page, scene)
    page.get_by_label("Seconds").fill("0")
    front, back = ((pixels(page) == color).all(axis=2) for color in ((255, 0, 255), (0, 255, 255)))
    assert front.sum() > max(2000, 1.5 * back.sum())
    assert not (colors(page) == RED).any()
    press(page, "Fit")
    assert is_whole(page, RED)
