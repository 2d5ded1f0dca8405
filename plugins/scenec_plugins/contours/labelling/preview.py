"""What the page shows: the lines coloured by height, and the relief."""

import base64
import io
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from scenec.errors import ScenecError
from scenec.scene import natural_colors
from scenec.stages import Context, Reporter
from scenec_plugins.contours.arrays import Singles
from scenec_plugins.contours.check.agreement import check_doubt
from scenec_plugins.contours.check.proof import colored_lines
from scenec_plugins.contours.control.heights import Pick
from scenec_plugins.contours.control.picks import within_crop
from scenec_plugins.contours.drawing import Drawing, Tracing, link_lines, trace_picture
from scenec_plugins.contours.frame.view import on_paper
from scenec_plugins.contours.importer import surface_of
from scenec_plugins.contours.options import ContourOptions
from scenec_plugins.contours.reading import read_heights
from scenec_plugins.contours.surface.placing import Area

_RELIEF_SIDE = 300  # pixels


class _Notes(Reporter):
    def __init__(self) -> None:
        self.lines: list[str] = []

    def warn(self, message: str) -> None:
        self.lines.append(message)


class Preview:
    """Keeps the lines from one click to the next, since picks do not change them."""

    def __init__(self, image: Image.Image, path: Path) -> None:
        self._image = image
        self._path = path
        self._tracing: tuple[object, Tracing] | None = None
        self._drawing: tuple[object, Drawing] | None = None

    def of(self, picks: list[Pick], options: ContourOptions) -> dict[str, Any]:
        """The two pictures as data addresses, and any warnings or error."""
        notes = _Notes()
        context = Context(reporter=notes)
        drawing = reading = None
        answer = {"lines": "", "relief": ""}
        try:
            drawing = self._drawn(options)
            if picks or drawing.numbers:
                picks = within_crop(picks, options.crop, self._path, context)
                reading = read_heights(drawing, picks, options, self._path, context, _unheard)
                area = Area.within(drawing.frame, drawing.view, (max(drawing.view.extent) // _RELIEF_SIDE + 1,) * 2)
                surface = surface_of(reading, drawing, area, options.method, _unheard, _RELIEF_SIDE**2 // 2)
                answer["relief"] = _address(_shaded(surface))
                check_doubt(reading, drawing, self._path, context)
        except ScenecError as error:
            notes.warn(error.message)
        if drawing:
            answer["lines"] = _address(colored_lines(drawing, reading, self._image.size))
        return answer | {"notes": notes.lines}

    def crossings(self, ends: list[float]) -> list[list[float]]:
        """The x and y at which a stroke from one x and y to another crosses lines, in order."""
        if not self._drawing:
            return []
        view, network = self._drawing[1].view, self._drawing[1].network
        uvs = np.reshape(ends, (2, 1, 2)).clip(0, self._image.size)
        _, points = network.crossings(*view.to_cells(uvs[..., ::-1]))
        return list(view.to_pixels(network.lines.points[points])[:, ::-1].round(1).tolist())

    def ink_at(self, place: list[float]) -> str:
        """The colour of the darkest pixel close by."""
        x, y = np.clip(place, 0, np.subtract(self._image.size, 1)).astype(int)
        pixels = np.asarray(on_paper(self._image, None))[max(0, y - 2) : y + 4, max(0, x - 2) : x + 4]
        return "#" + min(pixels.reshape(-1, 3), key=lambda color: int(color.sum())).tobytes().hex()

    def _drawn(self, options: ContourOptions) -> Drawing:
        view = (options.crop, options.paper, options.ink)
        if not self._tracing or self._tracing[0] != view:
            self._tracing = view, trace_picture(self._image, options, _unheard)
        corrections = (view, options.edits, options.method)
        if not self._drawing or self._drawing[0] != corrections:
            self._drawing = corrections, link_lines(self._tracing[1], options)
        return self._drawing[1]


def _unheard(share: float) -> None:
    """The page has no progress bar."""


def _shaded(surface: Singles) -> Image.Image:
    slopes = np.add(*np.gradient(surface))
    light = 0.8 + 0.3 * np.tanh(slopes / (2 * slopes.std() or 1))
    relief = natural_colors(float(surface.min()), float(surface.max())).at(surface) * light[..., None]
    return Image.fromarray((relief.clip(0, 1) * 255).astype(np.uint8))


def _address(image: Image.Image) -> str:
    stream = io.BytesIO()
    image.save(stream, "PNG", compress_level=1)
    return "data:image/png;base64," + base64.b64encode(stream.getvalue()).decode()
