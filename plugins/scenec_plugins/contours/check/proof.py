"""Draws the proof image: the map with its traced lines coloured by height, its known heights and uncertain areas."""

import contourpy
import numpy as np
from PIL import Image, ImageDraw

from scenec.arrays import Floats
from scenec.scene import ColorRamp
from scenec_plugins.contours.check.verdict import needs_more_picks
from scenec_plugins.contours.draft import DraftTerrain
from scenec_plugins.contours.line_heights import LineHeights
from scenec_plugins.contours.linking import LinkedLines
from scenec_plugins.contours.view import flatten_alpha

_UNCERTAIN_COLOR = (255, 0, 255, 255)
_HOLE_COLOR = (90, 90, 90, 70)
_HEIGHT_RAMP = ((0.1, 0.2, 0.9), (0, 0.7, 0.7), (0.2, 0.7, 0), (0.95, 0.65, 0), (0.8, 0.1, 0.1))
_FONT_SIZE = 12  # cells
_LABEL_SPACING = 70  # cells
_WIDE_SPACING = 10  # The distance between lines, in cells, above which they are drawn two cells wide.


def colored_lines(linked: LinkedLines | None, draft: DraftTerrain | None, size: tuple[int, int]) -> Image.Image:
    """Returns a transparent image of the contour lines, coloured by height. Lines of uncertain height are magenta.

    A terrain that was read from a colour key has no traced lines, so contours are generated from its surface.
    """
    if draft and not draft.lines:
        return _surface_contours(draft, size)
    if not linked:
        return Image.new("RGBA", size)
    view = linked.view
    overlay = np.zeros((*view.cells.shape[:2], 4), np.uint8)
    heights = draft.lines if draft else None
    network = heights.contours.network if heights else linked.network
    colors = np.tile(_UNCERTAIN_COLOR, (len(network.sizes), 1))
    if heights:
        colors[~heights.is_uncertain, :3] = _height_colors(heights.contours.heights)[~heights.is_uncertain]
    width = 2 if network.spacing > _WIDE_SPACING else 1
    for shown, paint in ((linked.network, _UNCERTAIN_COLOR), (network, colors.astype(np.uint8)[network.pieces])):
        rows, columns = shown.lines.cells(overlay.shape)
        for down, across in np.ndindex(width, width):
            overlay[(rows - down).clip(0), (columns - across).clip(0)] = paint
    top, left = (view.corner + 0.5) / view.scale
    inverse = (1 / view.scale, 0, -left, 0, 1 / view.scale, -top)
    return Image.fromarray(overlay).transform(size, Image.Transform.AFFINE, inverse)


def draw_proof(image: Image.Image, linked: LinkedLines | None, draft: DraftTerrain | None) -> Image.Image:
    """Returns the proof image, which shows what was read from the map on top of the map itself.

    Known heights are green, or red where the terrain does not match them. Rings show where to add picks.
    """
    sheet = flatten_alpha(image, None).point(lambda shade: 140 + shade * 0.45)
    for layer in filter(
        None, [_hole_overlay(draft, image.size) if draft else None, colored_lines(linked, draft, image.size)]
    ):
        sheet.paste(layer, mask=layer)
    pen = ImageDraw.Draw(sheet)
    size = _FONT_SIZE * (linked.view.scale if linked else max(1, max(image.size) / 1200))

    def write(pixel: Floats, text: str, color: str, anchor: str) -> None:
        xy = (pixel[1], pixel[0])
        pen.text(xy, text, color, anchor=anchor, font_size=size, stroke_width=size // 6, stroke_fill="white")

    if draft:
        pen.polygon(draft.corners[:, ::-1].ravel().tolist(), outline="royalblue")
        for pixel, height in _line_labels(draft.lines, linked) if draft.lines and linked else []:
            write(pixel, f"{height:g}", "black", "mm")
        for known in draft.known:
            color = "darkgreen" if known.fits else "red"
            write(known.pixel, f" {known.height:g}", color, "ld")
            pen.circle(known.pixel[::-1].tolist(), size / 4, color)
        for suggestion in draft.suggested_picks if needs_more_picks(draft) else []:
            pen.circle(suggestion, size, outline=_UNCERTAIN_COLOR[:3], width=int(size / 4))
    elif linked:
        pen.polygon(linked.view.to_pixels(linked.frame.corners)[:, ::-1].ravel().tolist(), outline="royalblue")
        for number in linked.sheet.numbers:
            if number.certainty > 0.7:
                write(number.box.centre, f"{number.value:g}", "dimgray", "ld")
    return sheet


def _height_colors(heights: Floats) -> Floats:
    ramp = ColorRamp(tuple(np.linspace(heights.min(), heights.max() + 1e-6, len(_HEIGHT_RAMP))), _HEIGHT_RAMP)
    return np.asarray(255 * ramp.at(heights))


def _line_labels(heights: LineHeights, linked: LinkedLines) -> list[tuple[Floats, float]]:
    """Returns the pixel and the height of each label to draw, spread evenly over contours whose heights are certain."""
    network = heights.contours.network
    certain_pieces = np.flatnonzero(~heights.is_uncertain)
    middles = network.lines.points[(network.firsts + network.sizes // 2)[certain_pieces]]
    chosen = np.unique(middles // _LABEL_SPACING, axis=0, return_index=True)[1]
    return [(linked.view.to_pixels(middles[index]), heights.height_of(certain_pieces[index])) for index in chosen]


def _surface_contours(draft: DraftTerrain, size: tuple[int, int]) -> Image.Image:
    overlay = Image.new("RGBA", size)
    pen = ImageDraw.Draw(overlay)
    heights = np.ma.masked_invalid(draft.surface)
    generator = contourpy.contour_generator(draft.area.columns, draft.area.rows, heights, line_type="Separate")
    colors = _height_colors(draft.levels).astype(int).tolist() if len(draft.levels) else []
    for level, color in zip(draft.levels, colors, strict=True):
        for line in generator.lines(level):
            pen.line(np.ravel(np.asarray(line)).tolist(), tuple(color), max(1, max(size) // 600))
    return overlay


def _hole_overlay(draft: DraftTerrain, size: tuple[int, int]) -> Image.Image | None:
    is_hole = np.isnan(draft.surface)
    if not is_hole.any():
        return None
    rows, columns = draft.area
    layer = Image.fromarray(is_hole[..., None] * np.array(_HOLE_COLOR, np.uint8))
    inverse = (1 / columns.step, 0, -columns.start / columns.step, 0, 1 / rows.step, -rows.start / rows.step)
    return layer.transform(size, Image.Transform.AFFINE, inverse)
