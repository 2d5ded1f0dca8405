"""Draws what was read over the picture: lines coloured by height, known heights, and the places in doubt."""

import numpy as np
from PIL import Image, ImageDraw

from scenec.scene import ColorRamp
from scenec_plugins.contours.arrays import Places
from scenec_plugins.contours.check.agreement import doubtful_ground
from scenec_plugins.contours.drawing import Drawing
from scenec_plugins.contours.frame.view import on_paper
from scenec_plugins.contours.reading import Reading

_IN_DOUBT = (255, 0, 255, 255)
_LOW_TO_HIGH = ((0.1, 0.2, 0.9), (0, 0.7, 0.7), (0.2, 0.7, 0), (0.95, 0.65, 0), (0.8, 0.1, 0.1))
_TEXT = 12  # cells
_BETWEEN_HEIGHTS = 70  # cells


def colored_lines(drawing: Drawing, reading: Reading | None, size: tuple[int, int]) -> Image.Image:
    """On nothing, at the picture's size. Magenta lines are in doubt."""
    view = drawing.view
    overlay = np.zeros((*view.cells.shape[:2], 4), np.uint8)
    network = reading.contours.network if reading else drawing.network
    colors = np.tile(_IN_DOUBT, (len(network.sizes), 1))
    if reading:
        heights = reading.contours.heights
        ramp = ColorRamp(tuple(np.linspace(heights.min(), heights.max() + 1e-6, len(_LOW_TO_HIGH))), _LOW_TO_HIGH)
        colors[~reading.is_doubtful, :3] = 255 * ramp.at(heights[~reading.is_doubtful])
    width = 2 if network.is_roomy else 1
    for shown, paint in ((drawing.network, _IN_DOUBT), (network, colors.astype(np.uint8)[network.pieces])):
        rows, columns = shown.lines.cells(overlay.shape)
        for down, across in np.ndindex(width, width):
            overlay[(rows - down).clip(0), (columns - across).clip(0)] = paint
    top, left = (view.corner + 0.5) / view.scale
    back = (1 / view.scale, 0, -left, 0, 1 / view.scale, -top)
    return Image.fromarray(overlay).transform(size, Image.Transform.AFFINE, back)


def proof_sheet(image: Image.Image, drawing: Drawing, reading: Reading) -> Image.Image:
    """Known heights are green, or red where the lines do not bear them out. Rings show where to click."""
    view = drawing.view
    network = reading.contours.network
    sheet = on_paper(image, None).point(lambda shade: 140 + shade * 0.45)
    lines = colored_lines(drawing, reading, image.size)
    sheet.paste(lines, mask=lines)
    pen = ImageDraw.Draw(sheet)
    size = _TEXT * view.scale

    def write(place: Places, text: str, color: str, anchor: str) -> None:
        y, x = view.to_pixels(place)
        pen.text((x, y), text, color, anchor=anchor, font_size=size, stroke_width=size // 6, stroke_fill="white")

    pen.polygon(view.to_pixels(drawing.frame.corners)[:, ::-1].ravel().tolist(), outline="royalblue")
    sure = np.flatnonzero(~reading.is_doubtful)
    middles = network.lines.points[(network.firsts + network.sizes // 2)[sure]]
    for number in np.unique(middles // _BETWEEN_HEIGHTS, axis=0, return_index=True)[1]:
        write(middles[number], f"{reading.height_of(sure[number]):g}", "black", "mm")
    for own, fits in zip(reading.control, reading.fits, strict=True):
        color = "darkgreen" if fits else "red"
        write(own.place, f" {own.height:g}", color, "ld")
        pen.circle(view.to_pixels(own.place)[::-1].tolist(), size / 4, color)
    for click in doubtful_ground(reading.is_doubtful, network, drawing)[1]:
        pen.circle(click, size, outline=_IN_DOUBT[:3], width=int(size / 4))
    return sheet
