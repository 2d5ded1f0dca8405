"""Provides the files that the `scenec label` page can fetch, and the actions that it can request."""

from collections import deque
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, PositiveFloat

from scenec.browser import Action, Download, ServedFiles, page_html, scene_view
from scenec.errors import InputError
from scenec.stages import Context
from scenec_plugins.contours.check.proof import colored_lines
from scenec_plugins.contours.evidence.observations import PickError
from scenec_plugins.contours.evidence.picks import load_picks
from scenec_plugins.contours.labelling.downloads import DownloadRequest, download
from scenec_plugins.contours.labelling.picked_lines import replaced_picks, snapped_pick
from scenec_plugins.contours.labelling.preview import draped, encode_png, facts_of, ink_at, preview_texture
from scenec_plugins.contours.labelling.reading import MapReader
from scenec_plugins.contours.labelling.store import Change, LabelStore, Row
from scenec_plugins.contours.labelling.strokes import stroke_crossings
from scenec_plugins.contours.labelling.wording import page_wording
from scenec_plugins.contours.page.loading import open_map
from scenec_plugins.contours.view import flatten_alpha

_READINGS_KEPT = 4  # Several results are kept, since another tab may still be fetching an earlier one.


class _NewPicks(BaseModel):
    picks: list[Row]
    reach: float = 0
    """The distance by which a click may have missed its line, in pixels."""
    interval: PositiveFloat | None = None
    """The interval that the page shows, which may be an inferred one."""


class Session:
    """Stores the server's state for labelling one image. Any number of browser tabs can use the same session."""

    def __init__(self, picture: Path, pipeline: Path) -> None:
        self._store = LabelStore(picture, pipeline)
        options = self._store.options
        with Context() as context:
            context.add_named_input(picture)
            page = open_map(picture, options, context)
        self._image = page.picture.image
        self._texture = preview_texture(self._image)
        self._reader = MapReader(page)
        self._numbers = count()
        self._served_names = deque[list[str]]()
        self.files: ServedFiles = {
            "index.html": page_html("label", picture.name),
            "picture.png": encode_png(flatten_alpha(self._image, options.paper)),
        }
        self.actions: dict[str, Action] = {
            "state": lambda _: self._store.state,
            "change": _in_page_terms(self._change),
            "reading": self._reading,
            "crossings": self._crossings,
            "place": _in_page_terms(self._place),
            "ink": lambda position: {"ink": ink_at(self._image, position)},
            "download": self._download,
        }

    def _change(self, given: object) -> dict[str, Any]:
        self._store.change(Change.model_validate(given))
        return self._store.state

    def _reading(self, _: object) -> dict[str, Any]:
        reading = self._reader.read(self._store.options)
        prefix = f"{next(self._numbers)}/"
        answer = facts_of(reading)
        files: ServedFiles = {}
        if reading.linked or reading.draft:
            answer["lines"] = f"{prefix}lines.png"
            files[answer["lines"]] = encode_png(colored_lines(reading.linked, reading.draft, self._image.size))
        if reading.terrain:
            answer["terrain"], terrain_files, _ = scene_view(draped(reading.terrain, self._texture), prefix)
            files |= terrain_files
        self._serve(files)
        return answer

    def _crossings(self, ends: list[float]) -> dict[str, Any]:
        """Returns the pixels at which a straight stroke crosses contour lines, in order. `ends` is x1, y1, x2, y2."""
        try:
            linked = self._reader.analysis.linked(self._store.options)
        except InputError:
            return {"places": []}
        start, end = linked.view.to_cells(np.reshape(np.array(ends, float), (2, 2))[:, ::-1])
        pixels = linked.view.to_pixels(stroke_crossings(linked.network.lines, start, end))
        return {"places": pixels[:, ::-1].round(1).tolist()}

    def _place(self, given: object) -> dict[str, Any]:
        """Returns the change that adds new picks on their lines, and removes the saved picks that they replace."""
        request = _NewPicks.model_validate(given)
        options = self._store.options
        options = options.model_copy(update={"interval": options.interval or request.interval})
        linked = None
        with suppress(InputError):
            linked = self._reader.analysis.linked(options)
        added = [snapped_pick(pick, request.reach, linked, options) for pick in load_picks(request.picks)[0]]
        removed = replaced_picks(load_picks(options.picks or [])[0], added, linked, options)
        return {
            name: {"picks": [(pick.x, pick.y, pick.height) for pick in picks]}
            for name, picks in (("add", added), ("remove", removed))
        }

    def _download(self, given: object) -> Download:
        request = DownloadRequest.model_validate(given)
        file = download(request, self._reader, self._reader.read(self._store.options))
        if not self._store.has_other_steps:
            return file
        omission = f"The passes and the other inputs in {self._store.pipeline.name} are not applied."
        return file._replace(description=f"{file.description} {omission}")

    def _serve(self, files: ServedFiles) -> None:
        self.files.update(files)
        self._served_names.append(list(files))
        if len(self._served_names) > _READINGS_KEPT:
            for name in self._served_names.popleft():
                del self.files[name]


def _in_page_terms(action: Action) -> Action:
    """Wraps a request handler, so that its errors about a user's height omit options and pixel coordinates."""

    def run(given: Any) -> dict[str, Any] | Download:
        try:
            return action(given)
        except PickError as error:
            raise InputError(page_wording(error.message)) from None

    return run
