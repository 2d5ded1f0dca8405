"""Resamples an image to the standard scale at which its lines are traced.

Later steps measure in *cells*, which are the pixels of this view. A line is about two cells wide at any image size.
"""

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageOps

from scenec.arrays import Floats
from scenec.contouring.arrays import Bytes, Positions, sample_nearest
from scenec.errors import InputError
from scenec.scene import Color
from scenec_plugins.contours.boxes import Box

# Stroke widths. An image whose strokes are wider than the first is downscaled until they have the second width.
_WIDEST_STROKE = 3.4
_USUAL_STROKE = 2.4
_SCAN_LINES = 150  # The number of rows, and of columns, along which stroke widths are measured.
_DISTINCT_EDGE = 0.3  # The contrast of a distinct edge, as a fraction of that of the image's strongest edges.
_MIN_CONTRAST = 8  # An image with a smaller range in every channel, out of 255, is blank.
_MIN_BRIGHTNESS_RANGE = 100  # An image with a smaller range of brightness, out of 255, has its contrast stretched.


@dataclass(frozen=True)
class View:
    """Represents a region of a map image, downscaled to a standard line width. Its pixels are "cells"."""

    cells: Bytes
    """The colour of each cell, with the shape (rows, columns, RGB)."""
    corner: Floats
    """The (row, column) position in the image of the first cell's outer corner."""
    extent: tuple[int, int]
    """The number of image rows and columns that the view covers."""
    scale: float
    """The size of a cell, in pixels."""
    is_whole_image: bool = False
    """Whether the view is the whole image, with no cropping, scaling or change of contrast."""

    def to_cells(self, pixels: Positions) -> Floats:
        """Converts (row, column) positions from the image's pixels to cells."""
        return np.asarray((pixels - self.corner) / self.scale - 0.5)

    def to_pixels(self, cells: Positions) -> Floats:
        """Converts (row, column) positions from cells to the image's pixels."""
        return np.asarray((cells + 0.5) * self.scale + self.corner)

    def box_in_cells(self, box: Box) -> Box:
        """Converts a text box from the pixels of the full image to the pixels (cells) of this downscaled one."""
        return Box(self.to_cells(box.centre), box.direction, box.length / self.scale, box.height / self.scale)

    def colors_at(self, positions: Positions) -> Floats:
        """Returns the colours of the cells that are nearest to the given (row, column) positions."""
        return sample_nearest(self.cells, positions).astype(float)


def standard_view(image: Image.Image, crop: tuple[int, int, int, int] | None, paper: Color | None) -> View:
    """Returns a map image, or the region `crop` of it, downscaled so that its lines are about two pixels wide.

    `crop` is (left, top, width, height).
    """
    left, top, width, height = crop or (0, 0, *image.size)
    if left + width > image.width or top + height > image.height:
        raise InputError(f"`crop` extends beyond the image's {image.width} x {image.height} pixels")
    if min(width, height) < 2:
        raise InputError(f"the image is too small, at {width} x {height} pixels; it needs at least 2 x 2")
    image = flatten_alpha(image.crop((left, top, left + width, top + height)) if crop else image, paper)
    contrasts = np.ptp(image.getextrema(), axis=1)
    if contrasts.max() < _MIN_CONTRAST:
        raise InputError("the image is blank")
    is_pale = np.ptp(image.convert("L").getextrema()) < _MIN_BRIGHTNESS_RANGE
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


def flatten_alpha(image: Image.Image, paper: Color | None) -> Image.Image:
    """Converts an image to RGB, compositing any transparency over the colour `paper`.

    The default is white, or black if the image consists of pale lines on a transparent background.
    """
    if image.mode != "RGBA":
        return image if image.mode == "RGB" else image.convert("RGB")
    if paper is None:
        shades = np.array(image.convert("L").histogram(image.getchannel("A")))
        is_mostly_transparent = 2 * shades.sum() < image.width * image.height
        paper = (0, 0, 0) if is_mostly_transparent and shades[200:].sum() > 0.9 * shades.sum() else (1, 1, 1)
    sheet = Image.new("RGB", image.size, tuple(round(255 * part) for part in paper))
    sheet.paste(image, mask=image)
    return sheet


def _stroke_width(pixels: Bytes) -> float:
    """Estimates the width of an image's strokes, in pixels.

    The estimate is a low quantile of the distance between opposite edges, measured along rows and columns.
    """
    rows, columns = (max(1, side // _SCAN_LINES) for side in pixels.shape[:2])
    scans = [pixels[::rows].reshape(-1, 3), pixels[:, ::columns].swapaxes(0, 1).reshape(-1, 3)]
    steps = np.diff(np.concatenate(scans).sum(axis=1, dtype=np.int16))
    # A blurred edge is a run of differences that have the same sign.
    starts = np.flatnonzero(np.diff(np.sign(steps) * (abs(steps) > 3), prepend=2))
    rises = np.add.reduceat(steps, starts, dtype=float)
    positions = np.add.reduceat(steps * np.arange(len(steps)), starts)
    if not rises.any():
        return 1.0
    is_distinct = abs(rises) > _DISTINCT_EDGE * np.quantile(abs(rises), 0.8, weights=rises**2, method="inverted_cdf")
    rises, positions = rises[is_distinct], positions[is_distinct] / rises[is_distinct]
    is_stroke = abs(rises[1:] + rises[:-1]) < abs(rises[1:] - rises[:-1]) / 3
    widths = np.diff(positions)[is_stroke]
    # A map of filled bands has no strokes, although an occasional band with equally light neighbours looks like one.
    return float(np.quantile(widths, 0.15)) if len(widths) > 0.5 * len(rises) else 1.0
