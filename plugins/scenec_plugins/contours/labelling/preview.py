"""What the page shows of a picture: its lines coloured by height, where to click, and the terrain."""

import io
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from PIL import Image

from scenec.errors import InputError
from scenec.geo.picture import Picture
from scenec.geo.units import METRES, unit_named
from scenec.scene import HeightField, Scene, Texture, TextureMap
from scenec.stages import Context, Reporter
from scenec_plugins.contours.check.agreement import WORTH_A_WORD, agreement, doubtful_ground
from scenec_plugins.contours.check.proof import colored_lines
from scenec_plugins.contours.control.heights import Pick, PickError
from scenec_plugins.contours.control.picks import holds_depths, load_picks, within_crop
from scenec_plugins.contours.drawing import Drawing, Tracing, link_lines, trace_picture
from scenec_plugins.contours.frame.view import on_paper
from scenec_plugins.contours.importer import cut_to_frame, surface_of
from scenec_plugins.contours.labelling.strokes import crossed
from scenec_plugins.contours.labelling.suspects import suspects
from scenec_plugins.contours.options import ContourOptions
from scenec_plugins.contours.pieces.edits import WIPE_RADIUS
from scenec_plugins.contours.reading import Reading, read_heights
from scenec_plugins.contours.surface.placing import Area, placed_terrain

_SAMPLES = 200  # on the terrain's longer side
_TEXTURE = 2048  # pixels on a side, at most
_DARK_PAPER = 100  # of 255
_MOST_SET_ASIDE = 3
_USUAL_RELIEF = 0.15  # of the width of a map that has no scale yet


@dataclass
class Outcome(Reporter):
    """Of one reading. `web/src/label/work.ts` describes its `facts`."""

    facts: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    lines: bytes | None = None
    """A PNG of the picture's size."""
    terrain: Scene | None = None

    def warn(self, message: str) -> None:
        """Keeps it for the page."""
        self.notes.append(message)


class Preview:
    """Keeps the lines from one click to the next, since picks do not change them."""

    def __init__(self, picture: Picture) -> None:
        self._picture = picture
        self._tracing: tuple[object, Tracing] | None = None
        self._drawing: tuple[object, Drawing] | None = None

    def of(self, options: ContourOptions) -> Outcome:
        """What cannot be read is told in its facts, as `trouble`."""
        outcome = Outcome({"hasPlace": self._picture.place is not None})
        try:
            drawing = self._drawn(options)
        except InputError as error:
            outcome.facts["trouble"] = error.message
            return outcome
        reading = None
        try:
            reading = self._read(drawing, options, outcome)
        except InputError as error:
            outcome.facts.setdefault("trouble", error.message)
        outcome.facts |= _marks(drawing, reading) | {"wipeWidth": 2 * WIPE_RADIUS * drawing.view.scale}
        outcome.lines = png_of(colored_lines(drawing, reading, self._picture.image.size))
        return outcome

    def crossings(self, options: ContourOptions, ends: list[float]) -> list[list[float]]:
        """The x and y at which a stroke from one x and y to another crosses lines, in order."""
        drawing = self._drawn(options)
        start, end = drawing.view.to_cells(np.reshape(np.array(ends, float), (2, 2))[:, ::-1])
        places = drawing.view.to_pixels(crossed(drawing.network.lines, start, end))
        return list(places[:, ::-1].round(1).tolist())

    def ink_at(self, place: list[float]) -> str:
        """The colour of the darkest pixel close by; or, on dark paper, of the palest."""
        x, y = np.clip(place, 0, np.subtract(self._picture.image.size, 1)).astype(int)
        pixels = np.asarray(on_paper(self._picture.image, None))
        near = pixels[max(0, y - 2) : y + 4, max(0, x - 2) : x + 4].reshape(-1, 3)
        is_dark = np.median(pixels[::8, ::8].max(axis=2)) < _DARK_PAPER
        shades = near.sum(axis=1)
        return "#" + bytes(near[shades.argmax() if is_dark else shades.argmin()]).hex()

    def _drawn(self, options: ContourOptions) -> Drawing:
        view = (options.crop, options.paper, options.ink)
        if not self._tracing or self._tracing[0] != view:
            self._tracing = view, trace_picture(self._picture.image, options, _unheard)
        corrections = (view, options.edits, options.method)
        if not self._drawing or self._drawing[0] != corrections:
            self._drawing = corrections, link_lines(self._tracing[1], options)
        return self._drawing[1]

    def _read(self, drawing: Drawing, options: ContourOptions, outcome: Outcome) -> Reading | None:
        """A pick that is refused is marked and set aside, so that the rest of the map stays in view."""
        path = self._picture.path
        context = Context(reporter=outcome)
        picks, heading = load_picks(options.picks or [])
        is_depth = bool(picks) and holds_depths(heading, [pick.height for pick in picks])
        picks = within_crop(picks, options.crop, path, context)
        marked = outcome.facts["suspects"] = []
        while len(marked) <= _MOST_SET_ASIDE:
            try:
                reading = read_heights(drawing, picks, options, path, context, _unheard, is_depth=is_depth)
            except PickError as error:
                outcome.facts.setdefault("trouble", error.message)
                marked.append(_row(error.pick))
                picks = [pick for pick in picks if pick is not error.pick]
                continue
            marked += map(_row, suspects(reading, drawing))
            metres = METRES[options.height_unit or unit_named(heading) or "m"] * (-1 if is_depth else 1)
            self._add_terrain(reading, drawing, options, metres, outcome)
            return reading
        return None

    def _add_terrain(
        self, reading: Reading, drawing: Drawing, options: ContourOptions, metres: float, outcome: Outcome
    ) -> None:
        area = Area.within(drawing.frame, drawing.view, (max(drawing.view.extent) // _SAMPLES + 1,) * 2)
        surface = surface_of(reading, drawing, area, options.method, _unheard, _SAMPLES**2 // 2)
        rows, columns = area.in_cells(drawing.view)
        outcome.facts["summary"] = agreement(surface, rows, columns, reading, drawing)
        heights = surface * np.float32(metres)
        if not (options.pixel_size or self._picture.place):
            size = float(np.ptp(heights)) / (_USUAL_RELIEF * max(drawing.view.extent)) or 1.0
            options = options.model_copy(update={"pixel_size": (size, size), "ground_unit": None})
        cut_to_frame(heights, rows, columns, drawing.frame)
        with suppress(InputError):
            outcome.terrain = Scene([placed_terrain(heights, area, self._picture, options, Context(reporter=outcome))])
            for ground in outcome.terrain.find(HeightField):
                ground.material = replace(ground.material, color_map=self._drape)

    @cached_property
    def _drape(self) -> TextureMap:
        image = on_paper(self._picture.image, None).convert("RGB")
        image.thumbnail((_TEXTURE, _TEXTURE))
        stream = io.BytesIO()
        image.save(stream, "JPEG", quality=88)
        return TextureMap(Texture(stream.getvalue(), "jpeg"))


def png_of(image: Image.Image) -> bytes:
    """Quickly, and not small."""
    stream = io.BytesIO()
    image.save(stream, "PNG", compress_level=1)
    return stream.getvalue()


def _marks(drawing: Drawing, reading: Reading | None) -> dict[str, Any]:
    if not reading:
        everywhere = np.ones(len(drawing.network.sizes), bool)
        return {"rings": doubtful_ground(everywhere, drawing.network, drawing)[1], "doubt": 1}
    doubt, rings = doubtful_ground(reading.is_doubtful, reading.contours.network, drawing)
    printed = [own for own, fits in zip(reading.control, reading.fits, strict=True) if fits and not own.pick]
    return {
        "rings": rings if doubt > WORTH_A_WORD else [],
        "doubt": doubt,
        "interval": reading.ladder and reading.ladder.interval,
        "printed": [(*drawing.view.to_pixels(own.place)[::-1].tolist(), own.height) for own in printed[:300]],
    }


def _row(pick: Pick) -> tuple[float, float, float]:
    return pick.x, pick.y, pick.height


def _unheard(share: float) -> None:
    """The page has no progress bar."""
