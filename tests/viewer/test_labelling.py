"""Tests `scenec label` in a browser, as a user would operate it."""

import io
import re
from pathlib import Path

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose
from PIL import Image, ImageDraw, ImageOps
from ruamel.yaml import YAML

import scenec
from contour_drawing import draw
from contour_plots import plot
from scenec.scene import Mesh
from support.contours import landscape
from support.outside import gltf_faults, read_vrml
from support.pages import GREEN, PHONE, colors, is_in_sight, opened, press, settled, soon
from support.terrain import read_field, write_text

PLANE = 107 + np.mgrid[:200, :240][0] * 0.5  # a line every 40 rows from row 26
STARTED = "inputs:\n  - path: map.png\n    interval: 20\n    picks:\n      - [50, 26, 120]\n      - [50, 66, 140]\n"


@pytest.fixture
def label(serve, page):
    def start(picture=None, pipeline=None):
        (picture or draw(PLANE, 20)[0]).save("map.png")
        if pipeline:
            write_text("map.yaml", f"{pipeline}outputs: [map.glb]\n")
        return opened(page, serve("label", "map.png"))

    return start


def saved(page):
    settled(page)
    return YAML(typ="safe").load(Path("map.yaml"))["inputs"][0]


def on_screen(page, place):
    picture = page.get_by_alt_text("The map")
    box = picture.bounding_box()
    scale = box["width"] / picture.evaluate("image => image.naturalWidth")
    return box["x"] + (place[0] + 0.5) * scale, box["y"] + (place[1] + 0.5) * scale


def click(page, place, typed=""):
    page.mouse.click(*on_screen(page, place))
    page.keyboard.type(typed)


def drag(page, start, end):
    page.mouse.move(*on_screen(page, start))
    page.mouse.down()
    page.mouse.move(*on_screen(page, end), steps=8)
    page.mouse.up()


def advice(page):
    return settled(page).locator(".advice").inner_text()


def downloaded(page, name):
    with page.expect_download(timeout=60_000) as download:
        press(page, name)
    download.value.save_as(download.value.suggested_filename)
    return download.value.suggested_filename


def test_from_the_first_click_to_each_download(label):
    page = label(ImageOps.colorize(draw(PLANE, 20)[0], "black", "#90f090"))
    assert (page.locator(".hint").count() > 0, Path("map.yaml").exists()) == (True, False)
    press(page, "Heights in metres")
    assert "Choose Scale" in advice(page)
    press(page, "Scale")
    click(page, (20, 50))
    click(page, (220, 50), "2")
    page.get_by_label("Unit").select_option("km")
    press(page, "OK")
    assert saved(page)["pixel_size"] == pytest.approx(10, rel=0.005)
    press(page, "It is uneven or unknown")
    assert "Click a line and type its height" in advice(page)
    click(page, (50, 186), "200\n")
    drag(page, (150, 10), (150, 120))
    page.get_by_label("Height of the first of 3").fill("120")
    page.keyboard.type("\n20\n")
    assert [pick[2] for pick in saved(page)["picks"]] == [200, 120, 140, 160]
    assert (colors(page) == GREEN).mean() > 0.2  # The map lies on the terrain.
    assert "good enough to download" in advice(page)

    field = read_field(downloaded(page, "GeoTIFF"))
    assert_allclose(field.heights[30:180], PLANE[30:180], atol=2)
    assert_allclose(field.spacing, 10, rtol=0.005)
    assert scenec.read(downloaded(page, "GLB")).find(Mesh)[0].material.color_map
    assert gltf_faults("map.glb") == []
    assert read_vrml(downloaded(page, "VRML")).find(".//Shape") is not None
    page.get_by_label("Exaggerate").fill("4")
    solid = trimesh.load(downloaded(page, "STL"))
    assert solid.is_watertight
    assert solid.extents[2] == pytest.approx(3.6 + 4 * 180 * np.ptp(field.heights) / 2390, rel=0.02)
    page.get_by_label("The downloaded file").get_by_text(f"{solid.extents[2]:.1f} mm high").wait_for()
    scenec.run("map.yaml", strict=True)


def test_the_page_opens_with_the_heights_read_from_the_map(label):
    page = label(plot(landscape(), 20, "default").image)
    assert page.title() == "map.png"
    assert page.get_by_label("Interval").get_attribute("placeholder") == "20"
    assert {"520", "540"} <= set(page.locator(".read").all_text_contents())
    assert page.get_by_role("button", name="GLB").is_enabled()
    sources = page.locator(".found small").all_inner_texts()
    assert sources == ["assumed", "assumed", "m, inferred", "m, read from its coordinates"]
    dot = page.locator(".read circle").first.bounding_box()
    page.mouse.click(dot["x"] + dot["width"] / 2, dot["y"] + dot["height"] / 2)
    press(page, "Remove")
    assert saved(page)["edits"][0][0] == "ignore"
    press(page, "Heights in metres")
    press(page, "Erase")
    page.get_by_label("Interval").fill("7")
    page.keyboard.press("Enter")
    assert soon(lambda: "a contour interval of 20, not 7" in advice(page))


def test_numbers_as_people_type_them(label):
    page = label(pipeline=STARTED)
    for number, (typed, meant) in enumerate({"6,9": 6.9, "−1 200": -1200, "1.200,5": 1200.5, "0,125": 0.125}.items()):  # noqa: RUF001
        click(page, (30 + 40 * number, 130), f"{typed}\n")
        assert saved(page)["picks"][-1][2] == meant
    for y, typed, meant in ((106, "160'", 160), (146, "54.8640 m", 180), (186, "200 ft", 200)):
        click(page, (120, y), f"{typed}\n")
        assert (saved(page)["picks"][-1][2], saved(page)["height_unit"]) == (meant, "ft")
    rejected = {"1,200": "Type 1200 or 1.2.", "1.125": "Type 1125 or 1.1250.", "12a": "not a", "12 5": "not a"}
    for typed, message in rejected.items():
        click(page, (200, 170), f"{typed}\n")
        assert message in page.locator(".prompt").inner_text()
        page.keyboard.press("Escape")
    click(page, (200, 170), "1e9\n")
    page.locator(".banner").get_by_text("too large").wait_for()
    assert len(saved(page)["picks"]) == 9
    press(page, "Undo")
    assert len(saved(page)["picks"]) == 8
    assert page.locator(".banner").is_hidden()


def test_a_unit_that_is_typed_with_the_interval_becomes_that_of_the_map(label):
    page = label()
    page.get_by_label("Interval").fill("20 ft")
    page.keyboard.press("Enter")
    assert saved(page).items() >= {"interval": 20, "height_unit": "ft"}.items()


def test_a_line_has_one_height_and_a_click_opens_the_nearest(label):
    page = label(pipeline=f"{STARTED}      - [50, 63.5, 139]\n      - [50, 106, 160]\n")
    click(page, (50, 63.5))
    assert page.locator(".prompt input").input_value() == "139"
    press(page, "Remove")
    drag(page, (150, 10), (150, 80))
    page.get_by_label("Height of the first of 2").fill("120")
    page.keyboard.press("Enter")
    settled(page)
    click(page, (200, 106), "160\n")
    assert_allclose(saved(page)["picks"], [[150, 26, 120], [150, 66, 140], [200, 106, 160]], atol=1)
    press(page, "Undo")
    assert saved(page)["picks"][-1] == [50, 106, 160]

    drag(page, (100, 130), (200, 130))
    page.locator(".banner").get_by_text("crosses no line").wait_for()
    page.get_by_label("Heights in").select_option("feet")
    assert settled(page).locator(".banner").is_hidden()
    page.locator("canvas").hover()
    page.get_by_label("Under the pointer").get_by_text(re.compile(r"height 1[3-8]\d\.\d ft")).wait_for()


def test_a_height_that_contradicts_its_neighbours_is_marked_until_it_is_fixed(label):
    page = label(pipeline=STARTED)
    click(page, (50, 106), "260\n")
    assert "260" in advice(page)
    assert page.locator(".suspect").all_text_contents() == ["260"]
    click(page, (50, 106), "160\n")
    assert [pick[2] for pick in saved(page)["picks"]] == [120, 140, 160]
    assert page.locator(".suspect").count() == 0
    press(page, "Undo")
    assert [pick[2] for pick in saved(page)["picks"]] == [120, 140, 260]


def test_erasing_a_stray_mark_leaves_the_contour_that_it_touches(label):
    picture = draw(PLANE, 20)[0].convert("RGB")
    ImageDraw.Draw(picture).line([(120, 106), (150, 118), (185, 127)], "black", 2)
    page = label(picture, STARTED)

    assert lines_at(page, [(168, 123), (60, 106), (120, 106), (200, 106)]) == [True] * 4
    press(page, "Erase")
    drag(page, (120, 106), (150, 118))
    drag(page, (150, 118), (187, 127))
    assert lines_at(page, [(168, 123), (135, 113), (60, 106), (200, 106)]) == [False, False, True, True]
    page.reload()
    assert settled(page).locator(".edit").count() > 0
    while "edits" in saved(page):
        page.get_by_role("button", name="Remove Erase 1").click()
    assert (page.locator(".edit").count(), lines_at(page, [(168, 123)])) == (0, [True])


def lines_at(page, places):
    """Checks, for each position, whether the page shows a line close to it."""
    overlay = Image.open(
        io.BytesIO(settled(page).request.get(page.locator(".sheet img").last.evaluate("image => image.src")).body())
    )
    alpha = np.asarray(overlay)[..., 3]
    return [bool(alpha[y - 2 : y + 3, x - 2 : x + 3].any()) for x, y in places]


def test_two_tabs_and_an_editor_keep_each_others_work(label):
    page = label(pipeline=STARTED)
    other = opened(page.context.new_page(), page.url)
    stale = other.request.post(f"{page.url}state", data="null").json()
    # The second tab is not told of the first tab's pick.
    other.route("**/state", lambda route: route.fulfill(json=stale))
    click(page, (50, 106), "160\n")
    settled(page)
    text = Path("map.yaml").read_text()
    write_text("map.yaml", text.replace("interval: 20", "interval: 20  # from the legend") + "# by the church\n")
    click(other, (50, 146), "180\n")
    assert soon(lambda: [pick[2] for pick in saved(other)["picks"]] == [120, 140, 160, 180])
    page.locator(".pick").get_by_text("180").wait_for()
    assert all(comment in Path("map.yaml").read_text() for comment in ("# from the legend", "# by the church"))


def test_an_error_is_in_sight_in_a_small_window(label, page):
    page.set_viewport_size({"width": 340, "height": 420})
    label(pipeline=STARTED)
    click(page, (235, 195), "abc\n")
    assert is_in_sight(page.locator(".prompt").get_by_role("alert"))
    press(page, "Cancel")
    write_text("map.yaml", "inputs: [")
    error = page.locator(".banner")
    error.get_by_text("map.yaml:").wait_for()
    assert is_in_sight(error)
    write_text("map.yaml", STARTED)
    error.wait_for(state="hidden")


def test_pointing_at_the_ink_cropping_and_feet(label):
    page = label(ImageOps.colorize(draw(PLANE, 20, 3, 3)[0], "#aa6e3c", "#f0e6cd"))
    page.get_by_label("Heights in").select_option("feet")
    press(page, "Ink")
    click(page, (50, 27))
    press(page, "Crop")
    drag(page, (200, 199), (20, 10))
    assert soon(
        lambda: saved(page).items() >= {"height_unit": "ft", "ink": "#aa6e3c"}.items() and "crop" in saved(page)
    )
    assert_allclose(saved(page)["crop"], [20, 10, 180, 189], atol=1)
    assert page.locator(".swatch").evaluate("swatch => swatch.style.backgroundColor") == "rgb(170, 110, 60)"
    press(page, "Remove Ink #aa6e3c")
    assert "ink" not in saved(page)


def test_two_clicks_join(label):
    page = label(pipeline=STARTED)
    press(page, "Join")
    click(page, (60, 106))
    click(page, (80, 106))
    ((kind, *ends),) = saved(page)["edits"]
    assert (kind, ends) == ("join", pytest.approx([60, 106, 80, 106], abs=1))


def test_a_tap_asks_for_a_height_on_a_phone_that_is_then_rotated(label, page):
    page.set_viewport_size(PHONE)
    label(pipeline=STARTED)
    touch = page.context.new_cdp_session(page)
    x, y = on_screen(page, (200, 186))
    for kind, points in (("touchStart", [{"x": x, "y": y}]), ("touchEnd", [])):
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    page.locator(".prompt").wait_for()
    page.set_viewport_size({"width": PHONE["height"], "height": PHONE["width"]})
    assert soon(lambda: is_in_sight(page.locator(".prompt")))
    assert soon(lambda: page.get_by_alt_text("The map").bounding_box()["height"] > 200)
    assert soon(lambda: page.locator("canvas").bounding_box()["height"] > 100)
    page.keyboard.type("200\n")
    assert saved(page)["picks"][-1][2] == 200


def test_heights_are_not_written_over_each_other(label):
    page = label(pipeline=f"{STARTED}      - [53, 66, 140]\n")
    assert sorted(page.locator(".pick").all_text_contents()) == ["", "120", "140"]
