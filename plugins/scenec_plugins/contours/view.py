"""Brings a picture to the scale at which it is read.

Later steps measure in *cells*, the pixels of that view. A line is about two cells wide, whatever the picture's size.
"""

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageOps

from scenec.errors import InputError
from scenec.scene import Color
from scenec.spatial.rotation import Floats
from scenec_plugins.contours.arrays import Bytes, Places, at_places
from scenec_plugins.contours.boxes import Box

# cells. A picture with wider strokes is reduced to the usual width.
_WIDEST_STROKE = 3.4
_USUAL_STROKE = 2.4
_SCAN_LINES = 150  # each way
_CLEAR_EDGE = 0.3  # of the picture's strongest
_LEAST_CONTRAST = 8  # of 255
_PALE = 100  # of 255


@dataclass(frozen=True)
class View:
    """A part of the picture, reduced to the usual width of line."""

    cells: Bytes
    """(rows, columns, RGB)"""
    corner: Floats
    """The picture's row and column at the outer corner of the first cell."""
    extent: tuple[int, int]
    """The rows and columns of the picture that it shows."""
    scale: float
    """Pixels in a cell."""
    is_whole_image: bool = False
    """Whether the cells are the image's own pixels, with none left out."""

    def to_cells(self, pixels: Places) -> Floats:
        """From the picture's rows and columns."""
        return np.asarray((pixels - self.corner) / self.scale - 0.5)

    def to_pixels(self, cells: Places) -> Floats:
        """To the picture's rows and columns."""
        return np.asarray((cells + 0.5) * self.scale + self.corner)

    def box_in_cells(self, box: Box) -> Box:
        """Converts a box from the image's pixels."""
        return Box(self.to_cells(box.centre), box.direction, box.length / self.scale, box.height / self.scale)

    def colors_at(self, places: Places) -> Floats:
        """Of the cells nearest to those rows and columns."""
        return at_places(self.cells, places).astype(float)


def standard_view(image: Image.Image, crop: tuple[int, int, int, int] | None, paper: Color | None) -> View:
    """Of the part within `crop`, which is a left, top, width and height."""
    left, top, width, height = crop or (0, 0, *image.size)
    if left + width > image.width or top + height > image.height:
        raise InputError(f"`crop` reaches past its {image.width} x {image.height} pixels")
    if min(width, height) < 2:
        raise InputError(f"its {width} x {height} pixels make no surface")
    image = on_paper(image.crop((left, top, left + width, top + height)) if crop else image, paper)
    contrasts = np.ptp(image.getextrema(), axis=1)
    if contrasts.max() < _LEAST_CONTRAST:
        raise InputError("is blank: it has no lines")
    is_pale = np.ptp(image.convert("L").getextrema()) < _PALE
    if is_pale:
        image = ImageOps.autocontrast(image.getchannel(int(contrasts.argmax()))).convert("RGB")
    cells = np.asarray(image)
    stroke = _stroke_width(cells)
    scale = min(stroke / _USUAL_STROKE, width / 2, height / 2) if stroke > _WIDEST_STROKE else 1.0
    if scale > 1:
        size = (int(width / scale), int(height / scale))
        box = (0, 0, min(width, size[0] * scale), min(height, size[1] * scale))
        cells = np.asarray(image.resize(size, Image.Resampling.LANCZOS, box))
    return View(cells, np.array([top, left]) - 0.5, (height, width), scale, not (crop or is_pale or scale > 1))


def on_paper(image: Image.Image, paper: Color | None) -> Image.Image:
    """In RGB. What is transparent becomes `paper`; or white, unless pale lines are drawn on nothing."""
    if image.mode != "RGBA":
        return image if image.mode == "RGB" else image.convert("RGB")
    if paper is None:
        shades = np.array(image.convert("L").histogram(image.getchannel("A")))
        is_mostly_clear = 2 * shades.sum() < image.width * image.height
        paper = (0, 0, 0) if is_mostly_clear and shades[200:].sum() > 0.9 * shades.sum() else (1, 1, 1)
    sheet = Image.new("RGB", image.size, tuple(round(255 * part) for part in paper))
    sheet.paste(image, mask=image)
    return sheet


def _stroke_width(pixels: Bytes) -> float:
    """In pixels: a low quantile of the distance from an edge to the opposite one, along rows and columns."""
    rows, columns = (max(1, side // _SCAN_LINES) for side in pixels.shape[:2])
    scans = [pixels[::rows].reshape(-1, 3), pixels[:, ::columns].swapaxes(0, 1).reshape(-1, 3)]
    steps = np.diff(np.concatenate(scans).sum(axis=1, dtype=np.int16))
    # A blurred edge is a run of steps that go one way.
    starts = np.flatnonzero(np.diff(np.sign(steps) * (abs(steps) > 3), prepend=2))
    rises = np.add.reduceat(steps, starts, dtype=float)
    places = np.add.reduceat(steps * np.arange(len(steps)), starts)
    if not rises.any():
        return 1.0
    is_clear = abs(rises) > _CLEAR_EDGE * np.quantile(abs(rises), 0.8, weights=rises**2, method="inverted_cdf")
    rises, places = rises[is_clear], places[is_clear] / rises[is_clear]
    is_stroke = abs(rises[1:] + rises[:-1]) < abs(rises[1:] - rises[:-1]) / 3
    widths = np.diff(places)[is_stroke]
    # Between fills there are no strokes, but only the odd band that is as light on one side as on the other.
    return float(np.quantile(widths, 0.15)) if len(widths) > 0.5 * len(rises) else 1.0
