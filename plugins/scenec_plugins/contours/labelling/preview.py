"""What the page shows: the lines coloured by height, and the relief."""

import base64
import io
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from scenec.errors import ScenecError
from scenec.scene import ColorRamp, natural_colors
from scenec.spatial.rotation import Floats
from scenec.stages import Context, Reporter
from scenec_plugins.contours.drawing import Labels, line_labels
from scenec_plugins.contours.edits import crossings
from scenec_plugins.contours.finding import Traced, traced
from scenec_plugins.contours.fringes.reading import DenseMap
from scenec_plugins.contours.importer import surface_of
from scenec_plugins.contours.known_lines import known_lines
from scenec_plugins.contours.options import ContourOptions
from scenec_plugins.contours.picks import Pick, within_crop

_IN_DOUBT = (255, 0, 255, 255)
_LOW_TO_HIGH = ((0.1, 0.2, 0.9), (0, 0.7, 0.7), (0.2, 0.7, 0), (0.95, 0.65, 0), (0.8, 0.1, 0.1))
_RELIEF_SIDE = 300  # pixels


class _Notes(Reporter):
    def __init__(self) -> None:
        self.lines: list[str] = []

    def warn(self, message: str) -> None:
        self.lines.append(message)


class Preview:
    def __init__(self, image: Image.Image, path: Path) -> None:
        self._image, self._path, self._step = image, path, (max(image.size) // _RELIEF_SIDE + 1,) * 2
        self._found: Traced | DenseMap | None = None
        self._settings: ContourOptions | None = None
        self._lines: Labels = np.zeros(image.size[::-1], np.int32)

    def of(self, picks: list[Pick], options: ContourOptions, *, may_be_rough: bool) -> dict[str, Any]:
        """Picks help to find the lines. A rough answer is quicker, since it keeps the lines that were found before."""
        notes, answer = _Notes(), dict[str, Any](lines="", relief="")
        settings = options.model_copy(update={"picks": None, "pixel_size": None, "height_unit": None})
        try:
            picks = within_crop(picks, options.crop, self._path, Context(reporter=notes))
            if self._settings != settings or not may_be_rough:
                self._find(settings, picks)
            answer["is_rough"] = is_rough = may_be_rough and isinstance(self._found, Traced)
            heights = np.full(self._lines.max() + 1, np.nan)
            try:
                if picks:
                    surface, heights = self._solved(picks, options, Context(reporter=notes), is_rough=is_rough)
                    answer["relief"] = _address(_shaded(surface))
            finally:
                answer["lines"] = _address(_colored(self._lines, heights))
        except ScenecError as error:
            notes.warn(error.message)
        return answer | {"notes": notes.lines}

    def crossings(self, ends: list[float]) -> list[tuple[int, int]]:
        return crossings(line_labels(self._lines > 0) if isinstance(self._found, DenseMap) else self._lines, *ends)

    def ink_at(self, place: list[float]) -> str:
        """The colour of the darkest pixel close by."""
        x, y = np.clip(place, 0, np.subtract(self._image.size, 1))
        pixels = np.asarray(self._image.convert("RGB"))[Pick(x, y, 0).surroundings(2)]
        return "#" + min(pixels.reshape(-1, 3), key=lambda color: int(color.sum())).tobytes().hex()

    def _find(self, options: ContourOptions, picks: list[Pick]) -> None:
        self._settings = None
        self._found = found = traced(self._image, picks, options) or DenseMap.of(self._image, options)
        if isinstance(found, Traced):
            self._lines = found.lines
        else:
            self._lines = np.zeros(self._image.size[::-1], np.int32)
            pixels = (found.pieces.places + 0.5).astype(int) + found.corner
            self._lines[*pixels.T] = found.pieces.numbers + 1
        self._settings = options

    def _solved(
        self, picks: list[Pick], options: ContourOptions, context: Context, *, is_rough: bool
    ) -> tuple[NDArray[np.float32], Floats]:
        """The surface, and the heights of `_lines`."""
        if isinstance(found := self._found, DenseMap):
            fit = found.fitted(picks, options.interval, self._step, self._path, context)
            at = (
                ((found.pieces.places + found.corner) // self._step)
                .astype(int)
                .clip(0, np.subtract(fit.surface.shape, 1))
            )
            heights = np.full(len(fit.is_doubtful) + 1, np.nan)
            heights[found.pieces.numbers + 1] = np.where(
                fit.is_doubtful[found.pieces.numbers], np.nan, fit.surface[*at.T]
            )
            return fit.surface[tuple(slice(start, None) for start in found.corner // self._step)], heights
        assert found
        known = known_lines(found, picks, options, self._path, context, is_rough=is_rough)
        left_out = (found.lines > 0) & (known.drawing.lines == 0)
        self._lines = np.where(left_out, found.lines + len(known.heights), known.drawing.lines)
        heights = np.pad(known.heights, (0, found.lines.max() + 1), constant_values=np.nan)
        surface = surface_of(known, self._step, options, self._path, context, lambda done: None, _RELIEF_SIDE**2 // 2)
        return surface[
            tuple(slice(part.start // self._step[0], part.stop // self._step[0]) for part in known.area)
        ], heights


def _shaded(surface: NDArray[np.float32]) -> NDArray[np.uint8]:
    slopes = np.add(*np.gradient(surface))
    light = 0.8 + 0.3 * np.tanh(slopes / (2 * slopes.std() or 1))
    relief = natural_colors(float(surface.min()), float(surface.max())).at(surface) * light[..., None]
    return np.asarray((relief.clip(0, 1) * 255).astype(np.uint8))


def _colored(lines: Labels, heights: Floats) -> NDArray[np.uint8]:
    colors = np.tile(np.array(_IN_DOUBT, np.uint8), (len(heights), 1))
    if len(known := np.flatnonzero(~np.isnan(heights))):
        levels = np.linspace(heights[known].min(), heights[known].max() + 1e-6, len(_LOW_TO_HIGH))
        colors[known, :3] = ColorRamp(tuple(levels), _LOW_TO_HIGH).at(heights[known]) * 255
    colors[0] = 0
    return np.asarray(colors[ndimage.maximum_filter(lines, 2) if np.mean(lines > 0) < 0.15 else lines])


def _address(pixels: NDArray[np.uint8]) -> str:
    Image.fromarray(pixels).save(stream := io.BytesIO(), "PNG", compress_level=1)
    return "data:image/png;base64," + base64.b64encode(stream.getvalue()).decode()
