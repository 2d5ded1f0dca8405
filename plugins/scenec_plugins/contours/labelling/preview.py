"""Computes what the label page shows of a map: its lines coloured by height, where to click, and the terrain."""

import io
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from PIL import Image

from scenec.errors import InputError
from scenec.scene import HeightField, Scene, Texture, TextureMap
from scenec.stages import Context, Reporter
from scenec_plugins.contours.analysis import MapAnalysis
from scenec_plugins.contours.check import verdict
from scenec_plugins.contours.check.advice import useful_picks
from scenec_plugins.contours.check.proof import colored_lines
from scenec_plugins.contours.control.heights import Pick, PickError
from scenec_plugins.contours.control.picks import load_picks, within_crop
from scenec_plugins.contours.draft import Draft
from scenec_plugins.contours.labelling.strokes import crossed
from scenec_plugins.contours.labelling.suspects import suspects
from scenec_plugins.contours.linking import LinkedLines
from scenec_plugins.contours.meaning import Meaning
from scenec_plugins.contours.options import ContourOptions
from scenec_plugins.contours.page.opening import Page
from scenec_plugins.contours.pieces.edits import WIPE_RADIUS
from scenec_plugins.contours.placing.control_points import fit_control_points
from scenec_plugins.contours.placing.measures import read_scale
from scenec_plugins.contours.placing.terrain import has_given_scale, terrain_on_the_map
from scenec_plugins.contours.view import on_paper

_SAMPLES = 200  # on the terrain's longer side
_TEXTURE = 2048  # The most pixels on a side.
_DARK_PAPER = 100  # of 255
_MOST_SET_ASIDE = 3
_MOST_PRINTED = 300
_USUAL_RELIEF = 0.15  # The relief with which a map of unknown scale is shown, as a fraction of its width.


@dataclass
class Outcome(Reporter):
    """The result of reading the map once. `web/src/label/work.ts` describes its `facts`."""

    facts: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    lines: bytes | None = None
    """A PNG of the image's size."""
    terrain: Scene | None = None

    def warn(self, message: str) -> None:
        """Keeps a warning for the page."""
        self.notes.append(message)


class Preview:
    """Reads one map again after each change. It also shows a draft that a conversion would reject as doubtful."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._analysis = MapAnalysis(page, most_nodes=_SAMPLES**2 // 2)

    def of(self, options: ContourOptions) -> Outcome:
        """Reads the map with these options. An error is reported in the facts, as `trouble`."""
        outcome = Outcome({"hasPlace": bool(self._page.picture.place or options.control_points)})
        linked = draft = None
        with suppress(InputError):  # A map with a colour key needs no lines.
            linked = self._analysis.linked(options)
        try:
            draft = self._read(options, outcome)
        except InputError as error:
            outcome.facts.setdefault("trouble", error.message)
        linked = draft.lines.linked if draft and draft.lines else linked
        if linked or draft:
            outcome.facts |= _marks(linked, draft) | {
                "wipeWidth": 2 * WIPE_RADIUS * (linked.view.scale if linked else 1)
            }
            outcome.lines = png_of(colored_lines(linked, draft, self._page.picture.image.size))
        return outcome

    def crossings(self, options: ContourOptions, ends: list[float]) -> list[list[float]]:
        """Returns the x and y at which a stroke from one x and y to another crosses lines, in order."""
        linked = self._analysis.linked(options)
        start, end = linked.view.to_cells(np.reshape(np.array(ends, float), (2, 2))[:, ::-1])
        pixels = linked.view.to_pixels(crossed(linked.network.lines, start, end))
        return list(pixels[:, ::-1].round(1).tolist())

    def ink_at(self, position: list[float]) -> str:
        """Returns the colour of the darkest pixel near an x and y, or of the palest one on dark paper."""
        image = self._page.picture.image
        x, y = np.clip(position, 0, np.subtract(image.size, 1)).astype(int)
        pixels = np.asarray(on_paper(image, None))
        near = pixels[max(0, y - 2) : y + 4, max(0, x - 2) : x + 4].reshape(-1, 3)
        is_dark = np.median(pixels[::8, ::8].max(axis=2)) < _DARK_PAPER
        shades = near.sum(axis=1)
        return "#" + bytes(near[shades.argmax() if is_dark else shades.argmin()]).hex()

    def _read(self, options: ContourOptions, outcome: Outcome) -> Draft | None:
        """A pick that is rejected is marked and set aside, so that the rest of the map stays in view."""
        path = self._page.picture.path
        context = Context(reporter=outcome)
        picks, heading = load_picks(options.picks or [])
        picks = within_crop(picks, options.crop, path, context)
        step = (max(self._analysis.sheet(options).view.extent) // _SAMPLES + 1,) * 2
        marked = outcome.facts["suspects"] = []
        while len(marked) <= _MOST_SET_ASIDE:
            try:
                draft, meaning = self._analysis.draft(
                    options, picks, heading, step, lambda text: context.warn(text, path)
                )
                if isinstance(objection := verdict.objection(draft), PickError):
                    raise objection
            except PickError as error:
                outcome.facts.setdefault("trouble", error.message)
                marked.append(_row(error.pick))
                picks = [pick for pick in picks if pick is not error.pick]
                continue
            if draft.lines:
                marked += map(_row, suspects(draft.lines, draft.lines.linked))
            if objection and (draft.doubts or not draft.useful_picks or "`interval`" in objection.message):
                outcome.facts["objection"] = objection.message
            self._add_terrain(draft, meaning, options, outcome)
            return draft
        return None

    def _add_terrain(self, draft: Draft, meaning: Meaning, options: ContourOptions, outcome: Outcome) -> None:
        sheet = self._analysis.sheet(options)
        origin = verdict.origin(draft, options.interval, sheet.notes.interval)
        outcome.facts["summary"] = f"{meaning.description}; {origin}; {verdict.agreement(draft)}"
        heights = draft.surface * np.float32(meaning.metres)
        shown = None if has_given_scale(self._page, options) else read_scale(sheet, self._page, draft.corners)
        outcome.facts["hasPlace"] |= bool(shown)
        if not (shown or has_given_scale(self._page, options)):
            size = float(np.nanmax(heights) - np.nanmin(heights)) / (_USUAL_RELIEF * max(sheet.view.extent)) or 1.0
            options = options.model_copy(update={"pixel_size": (size, size), "ground_unit": None})
        try:
            control = fit_control_points(options.control_points, options.crs) if options.control_points else None
            node = terrain_on_the_map(
                heights, draft.area, self._page, options, Context(reporter=outcome), control, shown
            )
        except InputError as error:
            outcome.facts.setdefault("trouble", error.message)
            return
        outcome.terrain = Scene([node])
        for ground in outcome.terrain.find(HeightField):
            if ground.extent:
                ground.material = replace(ground.material, color_map=self._drape)

    @cached_property
    def _drape(self) -> TextureMap:
        image = on_paper(self._page.picture.image, None).convert("RGB")
        image.thumbnail((_TEXTURE, _TEXTURE))
        stream = io.BytesIO()
        image.save(stream, "JPEG", quality=88)
        return TextureMap(Texture(stream.getvalue(), "jpeg"))


def png_of(image: Image.Image) -> bytes:
    """Encodes an image as PNG, quickly and with little compression."""
    stream = io.BytesIO()
    image.save(stream, "PNG", compress_level=1)
    return stream.getvalue()


def _marks(linked: LinkedLines | None, draft: Draft | None) -> dict[str, Any]:
    if not draft:
        assert linked
        points = linked.network.lines.points[:: 1 + len(linked.network.lines.points) // 1000].astype(float)
        return {"rings": useful_picks(points, np.ones(len(points)), linked), "doubt": 1}
    printed = [own for own in draft.known if own.fits and not own.pick][:_MOST_PRINTED]
    return {
        "rings": draft.useful_picks if verdict.is_worth_picking(draft) else [],
        "doubt": draft.uncertain,
        "interval": draft.step if not draft.lines or draft.lines.levels else None,
        "printed": [(*own.pixel[::-1].tolist(), own.height) for own in printed],
    }


def _row(pick: Pick) -> tuple[float, float, float]:
    return pick.x, pick.y, pick.height
