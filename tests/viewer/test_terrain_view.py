"""Tests terrain and globes in the viewer."""

import re

import numpy as np
import pytest
from pyproj import Transformer

from support.pages import BLUE, after_frames, colors, opened, pixels, press, soon, under_the_pointer
from support.terrain import UTM, write_raster, write_text
from support.worlds import world

TOUR = """inputs: [{}]
passes:
  - globe
  - type: tour
    stops: [{{time: 0, lon: 0, lat: 0, altitude: 12000000}}, {{time: 4, lon: 60, lat: 45, altitude: 3000000}}]
outputs: [a.glb]
"""


def triangles(page):
    return int(page.locator("dd").last.inner_text().replace(",", ""))


def north_east_is_land(longitudes, latitudes):
    return np.where((longitudes > 10) & (latitudes > 20), 10 + latitudes / 9, -3000) + 3000 * (longitudes < -170)


def test_the_pointer_gives_true_height_and_map_position_whatever_the_exaggeration(view, page):
    rows, columns = np.mgrid[:60, :80]
    opened(page, view(write_raster("a.tif", (100 + 2 * rows + columns).astype("f4"))))
    flat = pixels(page)
    for exaggeration in ("1", "5"):
        page.get_by_label("Exaggerate").fill(exaggeration)
        height, x, y, latitude, longitude = under_the_pointer(page, 0.4, 0.55)
        assert height == pytest.approx(100 + 2 * ((5_000_000 - y) / 30 - 0.5) + (x - 500_000) / 30 - 0.5, abs=0.1)
        truth = Transformer.from_crs(UTM, 4326, always_xy=True).transform(x, y)
        assert (longitude, latitude) == pytest.approx(truth, abs=2e-5)
    assert (pixels(page) != flat).any(axis=2).mean() > 0.2
    page.get_by_label("Exaggerate").fill("20")
    page.get_by_role("button", name="Fit").hover()
    assert page.get_by_label("Under the pointer").is_hidden()
    assert (pixels(page)[[0, -1]] == flat[0, 0]).all()  # The terrain still fits in the view.
    page.get_by_label("Viewpoint").select_option("overview")
    assert len(under_the_pointer(page)) == 5


@pytest.mark.parametrize("relief", [4, 300])
def test_gentle_and_steep_relief_can_both_be_read(view, page, relief):
    """The two sides of a ridge have the same colour, so only the lighting distinguishes them."""
    ridge = 500 + relief * (1 - abs(np.linspace(-1, 1, 81))) * np.ones((60, 1))
    shown = pixels(opened(page, view(write_raster("a.tif", ridge.astype("f4")))))
    west, east = shown[len(shown) // 2, (np.array([0.35, 0.65]) * shown.shape[1]).astype(int)].mean(axis=1)
    assert west > east + 35
    assert west < 245


def test_the_globe_rotates_and_its_tour_still_reaches_its_stops(view, page):
    opened(page, view(write_text("tour.yaml", TOUR.format(world(step=1, heights=north_east_is_land)))))
    assert soon(lambda: (colors(page) == BLUE).mean() > 0.2)
    _, latitude, longitude = under_the_pointer(page)
    page.keyboard.press("4")
    assert soon(lambda: under_the_pointer(page)[1:] == pytest.approx([latitude, longitude + 16], abs=2))
    press(page, "Rotate ↘")
    assert soon(lambda: under_the_pointer(page)[1:] == pytest.approx([latitude + 16, longitude], abs=3))
    page.get_by_label("Seconds").fill("4")
    assert soon(lambda: under_the_pointer(page)[1:] == pytest.approx([45, 60], abs=0.3))
    assert colors(page)[300, 300] != BLUE
    page.get_by_label("Seconds").fill("0")
    press(page, "Play")
    assert soon(lambda: float(page.get_by_label("Seconds").input_value()) > 0)
    page.locator("canvas").click()
    page.get_by_role("button", name="Play").wait_for()  # Taking the camera stops the tour.
    page.get_by_label("Seconds").fill("2")
    assert under_the_pointer(page)[2] > 5


def test_tiles_refine_as_the_camera_nears(view, page):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    opened(page, view(world(step=0.25, heights=north_east_is_land), "--pass", "globe"))
    assert soon(lambda: triangles(page) > 0)

    def finest_step():
        return min(int(url.split("/")[-2]) for url in fetched if "_files/" in url)

    assert finest_step() > 1
    size = re.findall(r"\d+", page.locator("dd").nth(1).inner_text())
    assert list(map(int, size)) == pytest.approx([12_750, 12_711, 12_750], abs=4)
    under_the_pointer(page)
    assert "approximate" in page.get_by_label("Under the pointer").inner_text()
    page.mouse.move(340, 340)
    assert soon(lambda: page.mouse.wheel(0, -600) or (after_frames(page) and finest_step() == 1))


def test_large_flat_terrain_is_tiled_and_correctly_positioned(view, page):
    rows, columns = np.mgrid[:1030, :1030]
    opened(page, view(write_raster("a.tif", (rows + columns / 2).astype("f4"))))
    assert soon(lambda: 0 < triangles(page) < 100_000)
    height, x, y, *_ = under_the_pointer(page, 0.4, 0.55)
    assert height == pytest.approx((5_000_000 - y) / 30 + (x - 500_000) / 60 - 0.75, abs=0.5)
