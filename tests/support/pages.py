"""Inspects and operates a page in the browser."""

import io
import time

import numpy as np
from PIL import Image

RED, GREEN, BLUE = range(3)
PHONE = {"width": 375, "height": 667}


def painted(name, color, geometry="Box { }", place="0 0 0"):
    look = f"appearance Appearance {{ material Material {{ diffuseColor {color} }} }}"
    return f"DEF {name} Transform {{ translation {place} children Shape {{ {look} geometry {geometry} }} }}"


def settled(page):
    page.wait_for_selector("[aria-busy=false]", timeout=60_000)
    return page


def opened(page, address):
    page.goto(address if isinstance(address, str) else address.resolve().as_uri())
    return settled(page)


def pixels(page, selector="canvas"):
    """Returns a screenshot of the canvas as an RGB array, including any elements that overlap it."""
    shot = page.screenshot(clip=page.locator(selector).bounding_box())
    return np.asarray(Image.open(io.BytesIO(shot)).convert("RGB")).astype(int)


def colors(page, selector="canvas"):
    """Returns the dominant colour channel of each pixel of the canvas, or -1 where there is none."""
    shown = pixels(page, selector)
    ordered = np.sort(shown, axis=2)
    return np.where(ordered[..., 2] - ordered[..., 1] > 20, shown.argmax(axis=2), -1)


def middle_of(mask):
    """Returns the x and y of the centroid of a mask."""
    return np.argwhere(mask).mean(axis=0)[::-1]


def click_canvas(page, place):
    page.locator("canvas").click(position=dict(zip("xy", map(float, place), strict=True)))


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def soon(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return True


def is_in_sight(locator):
    box, window = locator.bounding_box(), locator.page.viewport_size
    return (
        min(box["x"], box["y"], window["width"] - box["x"] - box["width"], window["height"] - box["y"] - box["height"])
        >= 0
    )
