"""Reads a map for the labelling page, which also shows drafts that a conversion would reject."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import compress

import numpy as np

from scenec.errors import InputError
from scenec.scene import Node
from scenec.stages import Context, Reporter
from scenec_plugins.contours.analysis import MapAnalysis
from scenec_plugins.contours.check import verdict
from scenec_plugins.contours.conventions import Conventions, find_conventions, suffix_unit
from scenec_plugins.contours.draft import DraftTerrain
from scenec_plugins.contours.evidence.observations import Observation, Pick, PickError
from scenec_plugins.contours.evidence.picks import load_picks, picks_as_observations, within_crop
from scenec_plugins.contours.georeferencing.control_points import fit_control_points
from scenec_plugins.contours.georeferencing.map_scale import MapScale, read_scale
from scenec_plugins.contours.georeferencing.terrain import georeferenced_terrain, has_given_scale
from scenec_plugins.contours.height_units import HeightUnits
from scenec_plugins.contours.importer import grid_step
from scenec_plugins.contours.labelling.picked_lines import new_suggestions, pick_reach
from scenec_plugins.contours.labelling.progress import (
    Outcome,
    confirming_gains,
    has_stalled,
    has_wide_margin,
    is_confirmed,
)
from scenec_plugins.contours.labelling.suspects import (
    impossible_picks,
    picks_against_labels,
    predicted_picks,
    suspect_picks,
)
from scenec_plugins.contours.line_heights import LineHeights, assign_heights
from scenec_plugins.contours.linking import LinkedLines
from scenec_plugins.contours.options import ContourOptions
from scenec_plugins.contours.page.loading import Page
from scenec_plugins.contours.sheet import Sheet

_SAMPLES = 200  # The number of samples on the terrain's longer side.
_MAX_REJECTED_PICKS = 3
_FEW_PICKS = 4  # So few picks cannot outvote a wrong one, or establish the interval.
_USUAL_RELIEF = 0.15  # The relief with which a map of unknown scale is shown, as a fraction of its width.


@dataclass
class MapReading(Reporter):
    """The lines, draft terrain, warnings and error that result from analysing a map image with one set of options."""

    options: ContourOptions
    heading: str = ""
    """The heading of the height column in the picks file."""
    picks: list[Pick] = field(default_factory=list)
    """The picks that the draft uses, which exclude those that no terrain could have."""
    suspects: list[Pick] = field(default_factory=list)
    sheet: Sheet | None = None
    linked: LinkedLines | None = None
    units: HeightUnits = field(default_factory=lambda: HeightUnits("m", False, "", True))
    has_scale: bool = False
    map_scale: MapScale | None = None
    draft: DraftTerrain | None = None
    terrain: Node | None = None
    problem: InputError | None = None
    """The reason why there is no terrain, or why a conversion would reject it."""
    suggestions: list[tuple[int, int]] = field(default_factory=list)
    needs_confirmation: bool = False
    """Whether a conversion would accept the terrain, but more picks should test it first."""
    has_stalled: bool = False
    """Whether the terrain is rejected, and more picks are unlikely to change that."""
    is_ink_used: bool = True
    notes: list[str] = field(default_factory=list)

    @property
    def has_skipped_picks(self) -> bool:
        """Whether the draft terrain omits some of the user's heights, and so differs from a conversion's result."""
        return any(pick not in self.picks for pick in self.suspects)

    def mark(self, suspects: Sequence[Pick]) -> None:
        """Adds heights that the user gave to the list of those that the page flags as probably wrong."""
        self.suspects += [pick for pick in suspects if pick not in self.suspects]

    def warn(self, message: str) -> None:
        """Stores a warning so that the labelling page can show it."""
        self.notes.append(message)


class MapReader:
    """Reads a map again after each change on the labelling page."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.analysis = MapAnalysis(page)
        self._unaided: tuple[LinkedLines, object, LineHeights | None] | None = None
        # The outcome of each list of picks, for the current values of the other options.
        self._outcomes: dict[tuple[Pick, ...], Outcome] = {}
        self._other_options: ContourOptions | None = None

    def read(self, options: ContourOptions) -> MapReading:
        """Reads the map at a low resolution. An input error is not raised, but is stored as the result's `problem`."""
        if (other_options := options.model_copy(update={"picks": None})) != self._other_options:
            self._outcomes, self._other_options = {}, other_options
        reading = MapReading(options, has_scale=has_given_scale(self.page, options))
        try:
            self._read(reading)
        except InputError as error:
            reading.problem = error
        if (linked := reading.linked) and not reading.draft:
            points = linked.network.lines.points[:: 1 + len(linked.network.lines.points) // 1000].astype(float)
            picks = reading.picks + reading.suspects
            reading.suggestions = new_suggestions(points, np.ones(len(points)), picks, linked, options)
        return reading

    def full_terrain(self, reading: MapReading) -> Node:
        """Returns the map's terrain at the full resolution of a conversion, instead of that of the preview."""
        step = grid_step(self.page, reading.options)
        draft, _ = self.analysis.draft(reading.options, reading.picks, reading.heading, step, reading.warn)
        return self._terrain(draft, reading)

    def _read(self, reading: MapReading) -> None:
        options = reading.options
        sheet = reading.sheet = self.analysis.sheet(options)
        with suppress(InputError):  # A map with a colour key needs no lines.
            reading.linked = self.analysis.linked(options)
        picks, reading.heading = load_picks(options.picks or [])
        conventions = find_conventions(sheet, picks, reading.heading, options)
        unit = conventions.given_unit or sheet.notes.unit or suffix_unit(sheet.numbers)
        reading.units = HeightUnits(unit or "m", conventions.may_be_depths, "", not unit)
        try:
            reading.picks = list(within_crop(picks, options.crop, self.page.picture.path, Context(reporter=reading)))
            unaided = self._unaided_heights(reading, conventions)
            _mark_impossible_picks(reading, unaided)
            draft, reading.units = self._draft_without_rejected_picks(reading)
            reading.draft = draft
        finally:
            self._read_scale(reading, sheet)
        reading.problem = verdict.rejection(draft)
        if draft.lines:
            reading.is_ink_used = draft.lines.linked is reading.linked
            reading.linked = linked = draft.lines.linked
            predicted = predicted_picks(draft.lines)
            reading.suspects = [pick for pick in reading.suspects if pick not in predicted]
            reading.mark(picks_against_labels(draft.lines, unaided) or suspect_picks(draft.lines, linked))
            # An interval that is inferred from a few picks may be wrong, whatever the estimated error is.
            has_few_picks = 0 < len({pick.height for pick in reading.picks}) <= _FEW_PICKS
            is_interval_known = bool(options.interval or sheet.notes.interval or unaided or not has_few_picks)
            self._plan_picks(reading, draft, is_interval_known)
        reading.terrain = self._terrain(draft, reading)

    def _plan_picks(self, reading: MapReading, draft: DraftTerrain, is_interval_known: bool) -> None:
        """Decides whether the user should give more heights for a terrain made from contour lines, and where."""
        options, linked, given = reading.options, reading.linked, reading.picks + reading.suspects
        assert linked
        assert draft.pick_gains
        if reading.problem or verdict.needs_more_picks(draft):
            reading.suggestions = new_suggestions(*draft.pick_gains, given, linked, options)
        progress = (draft, reading.picks, pick_reach(linked, options), partial(self._outcome, reading))
        if reading.problem:
            reading.has_stalled = has_stalled(*progress)
        elif not ((is_interval_known and has_wide_margin(draft)) or is_confirmed(*progress)):
            reading.suggestions = new_suggestions(*confirming_gains(draft), given, linked, options)
            reading.needs_confirmation = bool(reading.suggestions)

    def _read_scale(self, reading: MapReading, sheet: Sheet) -> None:
        """Reads the map's own scale, even if there is no terrain yet, so that the page does not ask for it."""
        draft, linked = reading.draft, reading.linked
        corners = draft.corners if draft else linked.view.to_pixels(linked.frame.corners) if linked else None
        if not reading.has_scale and corners is not None:
            reading.map_scale = read_scale(sheet, self.page, corners)
            reading.has_scale = bool(reading.map_scale)

    def _unaided_heights(self, reading: MapReading, conventions: Conventions) -> LineHeights | None:
        """Returns the contour heights that the printed labels alone give, if they can be used to check the user's."""
        options, linked = reading.options, reading.linked
        if not (reading.picks and linked) or linked.sheet.fills:
            return None
        settings = (options.interval, conventions)
        if not self._unaided or self._unaided[0] is not linked or self._unaided[1] != settings:
            heights = None
            with suppress(InputError):
                heights = assign_heights(linked, [], conventions, options, lambda _: None)
            self._unaided = linked, settings, heights if heights and not heights.problems else None
        return self._unaided[2]

    def _draft_without_rejected_picks(self, reading: MapReading) -> tuple[DraftTerrain, HeightUnits]:
        """Computes the draft terrain. A rejected pick is marked and then skipped, so that the rest can be shown."""
        for _ in range(_MAX_REJECTED_PICKS):
            try:
                return self._draft(reading, reading.picks, reading.notes)
            except PickError as error:
                culprits = self._culprits(reading) or [error.pick]
                reading.mark(culprits)
                reading.picks.remove(error.pick if error.pick in culprits else culprits[-1])
        return self._draft(reading, reading.picks, reading.notes)

    def _culprits(self, reading: MapReading) -> list[Pick]:
        """Returns each of the user's heights whose removal alone lets the rest be accepted.

        If the user gave more than a few heights, none is tested and the result is empty.
        """

        def is_culprit(pick: Pick) -> bool:
            try:
                self._draft(reading, [other for other in reading.picks if other is not pick], [])
            except InputError as error:
                return not isinstance(error, PickError)
            return True

        return list(filter(is_culprit, reading.picks)) if 1 < len(reading.picks) <= _FEW_PICKS else []

    def _outcome(self, reading: MapReading, picks: Sequence[Pick]) -> Outcome | None:
        """Returns the draft terrain and its error for an earlier list of the user's heights, usually from a cache."""
        if tuple(picks) not in self._outcomes:
            with suppress(InputError):
                self._draft(reading, picks, [])
        return self._outcomes.get(tuple(picks))

    def _draft(self, reading: MapReading, picks: Sequence[Pick], notes: list[str]) -> tuple[DraftTerrain, HeightUnits]:
        """Computes a coarse terrain, and adds warnings to `notes`. Raises `PickError` if it rejects a user's height."""
        options = reading.options
        step = (max(self.analysis.sheet(options).view.extent) // _SAMPLES + 1,) * 2
        warnings: list[str] = []
        draft, units = self.analysis.draft(options, picks, reading.heading, step, warnings.append, _SAMPLES**2 // 2)
        if isinstance(rejection := verdict.rejection(draft), PickError):
            raise rejection
        notes += warnings
        self._outcomes[tuple(picks)] = Outcome(draft.surface, verdict.error_ratio(draft))
        return draft, units

    def _terrain(self, draft: DraftTerrain, reading: MapReading) -> Node:
        """Returns the terrain of a draft in metres. A map with no scale gets one that gives it a typical relief."""
        options = reading.options
        if not reading.has_scale:
            assert reading.draft  # The coarse draft sets the scale, so that a download has the same one.
            relief = float(np.nanmax(reading.draft.surface) - np.nanmin(reading.draft.surface))
            width = max(self.analysis.sheet(options).view.extent)
            size = abs(relief * reading.units.metres) / (_USUAL_RELIEF * width) or 1.0
            options = options.model_copy(update={"pixel_size": (size, size), "ground_unit": None})
        control_fit = fit_control_points(options.control_points, options.crs) if options.control_points else None
        heights = draft.surface * np.float32(reading.units.metres)
        context = Context(reporter=reading)
        return georeferenced_terrain(heights, draft.area, self.page, options, context, control_fit, reading.map_scale)


def _mark_impossible_picks(reading: MapReading, unaided: LineHeights | None) -> None:
    """Flags the user's heights that differ implausibly from the other given heights and from the printed ones.

    They are skipped on a clean drawing. On a scan they may be right, since a cliff can hide any number of lines.
    """
    options, linked = reading.options, reading.linked
    if not (reading.picks and linked) or linked.sheet.fills:
        return
    printed: list[Observation] = []
    interval = options.interval
    if unaided and unaided.levels:
        printed, interval = list(compress(unaided.observations, unaided.fits)), unaided.levels.interval
    with suppress(PickError):  # The draft reports a pick that is outside the image.
        picked = picks_as_observations(reading.picks, linked, options.search_radius)
        reading.mark(impossible_picks(picked, printed, interval, linked))
    if linked.noise.exactness > 0.5:
        reading.picks = [pick for pick in reading.picks if pick not in reading.suspects]
