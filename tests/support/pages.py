"""Inspects and operates a page in the browser."""

import io
import re
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import scenec
from support import vrml

RED, GREEN, BLUE = range(3)
PHONE = {"width": 375, "height": 667}
PATIENCE = 90  # seconds for any one condition, on a busy machine with no GPU

in_each_browser = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)


def painted(name, color, geometry="Box { }", place="0 0 0"):
    look = f"appearance Appearance {{ material Material {{ diffuseColor {color} }} }}"
    return f"DEF {name} Transform {{ translation {place} children Shape {{ {look} geometry {geometry} }} }}"


def settled(page):
    page.wait_for_selector("[aria-busy=false]", timeout=1000 * PATIENCE)
    return page


def opened(page, address):
    page.goto(address if isinstance(address, str) else address.resolve().as_uri())
    return settled(page)


def as_page(page, scene, name="a.html", **options):
    """Writes a scene, or the body of a VRML file, as an HTML page, and opens it."""
    scenec.write(vrml.scene_of(scene) if isinstance(scene, str) else scene, name, **options)
    return opened(page, Path(name))


def properties(page):
    """Returns the rows of the Parts panel. They are read in one step, because any frame may replace them."""
    texts = page.locator("dl > *").all_text_contents()
    return dict(zip(texts[::2], texts[1::2], strict=True))


def under_the_pointer(page, across=0.5, down=0.5):
    """Returns the signed numbers in the readout, with the pointer at the given fractions of the canvas size."""
    box = page.locator("canvas").bounding_box()
    page.get_by_role("heading").hover()
    page.mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"])
    return readout(page)


def readout(page):
    """Waits until the readout shows a location, and returns its signed numbers."""
    text = page.get_by_label("Under the pointer")
    shown = []
    soon(lambda: shown.append(text.text_content()) or shown[-1])
    found = re.findall(r"(-?\d+\.\d+)(?:° (\w))?", shown[-1])
    return [float(number) * (-1 if side in ("S", "W") else 1) for number, side in found]


def after_frames(page, count=1):
    """Waits until the page has drawn some more frames, so that it shows the result of every earlier action."""
    page.evaluate("async count => { while (count--) await new Promise(requestAnimationFrame); }", count)
    return page


def pixels(page, selector="canvas"):
    """Returns a screenshot of the canvas as an RGB array, including any elements that overlap it."""
    shot = after_frames(page).screenshot(clip=page.locator(selector).bounding_box())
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
    deadline = time.monotonic() + PATIENCE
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
