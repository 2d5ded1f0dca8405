import http.client
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
from numpy.testing import assert_allclose
from PIL import ImageOps
from ruamel.yaml import YAML

import scenec
from contour_drawing import draw
from support.terrain import read_field

PLANE = 107 + np.mgrid[:200, :240][0] * 0.5  # a line every 40 rows from row 26


def saved(page):
    page.get_by_text("Saved in map.yaml").wait_for()
    return YAML(typ="safe").load(Path("map.yaml"))["inputs"][0]


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end)
    page.mouse.up()


def test_from_the_first_click_to_terrain(serve, page):
    draw(PLANE, 20)[0].save("map.png")
    page.goto(serve("label", "map.png"))
    saved(page)
    for name, value in (("Metres in a pixel", "10"), ("Interval", "20")):
        page.get_by_label(name).fill(value)
        page.keyboard.press("Enter")
    page.mouse.click(50, 186)
    page.keyboard.type("200\n")
    page.get_by_label("Height", exact=True).fill("120")
    drag(page, (150, 10), (150, 80))
    page.locator("#marks").get_by_text("140").wait_for()
    assert [pick[2] for pick in saved(page)["picks"]] == [200, 120, 140]
    assert page.locator("#relief").is_visible()
    assert page.locator("#notes").inner_text() == ""

    page.get_by_label("Tool").select_option("erase")
    drag(page, (90, 100), (90, 112))
    assert saved(page)["edits"][0][0] == "erase"
    page.get_by_role("button", name="Undo").click()
    assert "edits" not in saved(page)

    Path("map.yaml").write_text(Path("map.yaml").read_text().replace("pixel_size: 10", "pixel_size: 25"))
    page.get_by_label("Heights are in").select_option("feet")
    page.get_by_role("button", name="Undo").click()
    assert (saved(page)["pixel_size"], page.get_by_label("Metres in a pixel").input_value()) == (25, "25")

    Path("map.yaml").write_text("# mine\n" + Path("map.yaml").read_text())
    page.goto(serve("label", "map.png"))
    assert len(saved(page)["picks"]) == page.locator("#marks circle").count() == 3
    assert Path("map.yaml").read_text().startswith("# mine")
    scenec.run("map.yaml", settings=["outputs=[map.tif]"], strict=True)
    assert_allclose(read_field("map.tif").heights[30:180], PLANE[30:180], atol=2)


def test_pointing_at_the_ink_cropping_and_feet(serve, page):
    ImageOps.colorize(draw(PLANE, 20, 3, 3)[0], "#aa6e3c", "#f0e6cd").save("map.png")
    page.goto(serve("label", "map.png"))
    saved(page)
    page.get_by_label("Heights are in").select_option("feet")
    page.get_by_label("Tool").select_option("ink")
    with page.expect_response(lambda response: "#aa6e3c" in (response.request.post_data or "")):
        page.mouse.click(50, 27)
    page.get_by_label("Tool").select_option("crop")
    drag(page, (200.5, 300.5), (20.5, 10.5))
    assert saved(page).items() >= {"height_unit": "ft", "ink": "#aa6e3c"}.items()
    assert_allclose(saved(page)["crop"], [20, 10, 180, 190], atol=1)


def test_nothing_is_read_or_changed_without_the_secret(serve):
    draw(PLANE, 20)[0].save("map.png")
    address = urlsplit(serve("label", "map.png"))
    for method, path in (("GET", "/"), ("GET", "/guess/picture.png"), ("POST", "//update")):
        connection = http.client.HTTPConnection(address.hostname, address.port)
        connection.request(method, path, b"")
        assert connection.getresponse().status == 403
        connection.close()
    assert (address.hostname, Path("map.yaml").exists()) == ("127.0.0.1", False)
