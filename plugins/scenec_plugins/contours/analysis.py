"""Computes a draft terrain from a map image, and caches the steps that new picks or edits do not affect."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from scenec.contouring import MAX_NODES
from scenec.errors import InputError
from scenec.scene import Color
from scenec_plugins.contours.check.verdict import error_ratio, rejection
from scenec_plugins.contours.conventions import Conventions, find_conventions
from scenec_plugins.contours.draft import DraftTerrain
from scenec_plugins.contours.evidence.observations import Pick
from scenec_plugins.contours.height_units import HeightUnits, find_height_units
from scenec_plugins.contours.key_terrain import terrain_from_key
from scenec_plugins.contours.line_heights import assign_heights
from scenec_plugins.contours.line_terrain import terrain_from_lines
from scenec_plugins.contours.linking import LinkedLines, link_lines
from scenec_plugins.contours.options import ContourOptions
from scenec_plugins.contours.page.loading import Page
from scenec_plugins.contours.pieces.edits import without_ignored_numbers
from scenec_plugins.contours.sheet import Sheet, read_sheet
from scenec_plugins.contours.surface.sample_grid import SampleGrid
from scenec_plugins.contours.tracing import TracedLines, trace_lines

PROGRESS_TOTAL = 3
"""The sum of the progress increments that the analysis of one map reports."""

_GOOD_ERROR_RATIO = 0.3  # A draft with a lower error ratio is not compared with one from another method.
_UNFILTERED_ERROR_FACTOR = 1.1
_REJECTION_PENALTY = 1e3


class _Request(NamedTuple):
    """Groups the options, known heights and other arguments for computing a terrain from a map's contour lines."""

    options: ContourOptions
    picks: Sequence[Pick]
    conventions: Conventions
    grid_step: tuple[int, int]
    max_nodes: int


class MapAnalysis:
    """Analyses one map image, and caches the intermediate results.

    If `needs_text` is false, the map's text is recognised only if the map has contour labels.
    """

    def __init__(
        self,
        page: Page,
        advance: Callable[[float], None] = lambda _: None,
        *,
        needs_text: bool = True,
    ) -> None:
        self.page = page
        self._advance = advance
        self._needs_text = needs_text
        self._sheet: tuple[object, Sheet] | None = None
        self._traced: dict[Color | None, TracedLines] = {}
        self._linked: dict[Color | None, tuple[object, LinkedLines]] = {}

    def sheet(self, options: ContourOptions) -> Sheet:
        """Returns what is detected on the map image: fragments of contour line, text, the colour key and scale bars."""
        settings = (options.crop, options.paper)
        if not self._sheet or self._sheet[0] != settings:
            self._traced.clear()
            self._linked.clear()
            advance = self._advance
            self._sheet = (
                settings,
                read_sheet(self.page, options, lambda part: advance(2 * part), needs_text=self._needs_text),
            )
        return self._sheet[1]

    def linked(self, options: ContourOptions) -> LinkedLines:
        """Returns the map's contour lines after the user's edits, with a record of which lines are adjacent."""
        sheet = self.sheet(options)
        if options.ink not in self._traced:
            self._traced[options.ink] = trace_lines(sheet, options.ink)
        corrections = (options.edits, options.method)
        if options.ink not in self._linked or self._linked[options.ink][0] != corrections:
            self._linked[options.ink] = corrections, link_lines(self._traced[options.ink], options)
        return self._linked[options.ink][1]

    def draft(
        self,
        options: ContourOptions,
        picks: Sequence[Pick],
        heading: str,
        grid_step: tuple[int, int],
        warn: Callable[[str], None],
        max_nodes: int = MAX_NODES,
    ) -> tuple[DraftTerrain, HeightUnits]:
        """Computes a terrain from the map's colour fills or its contour lines, and returns it with its height unit.

        The fills are preferred, unless their estimated error is large and the lines give a smaller one with no warning.
        `heading` is the heading of the height column in the picks file.
        """
        sheet = without_ignored_numbers(self.sheet(options), options.edits)
        conventions = find_conventions(sheet, picks, heading, options)
        request = _Request(options, picks, conventions, grid_step, max_nodes)
        best = None
        # These options are about lines, so they show that the user wants the lines to be used.
        if sheet.fills and not (any(kind != "ignore" for kind, *_ in options.edits) or options.method == "profile"):
            arguments = (picks, sheet.numbers, grid_step, self._advance, max_nodes)
            best = terrain_from_key(sheet.fills, conventions.key_factor, *arguments)
        if not best:
            best = self._from_lines_with_optional_ink(request, warn)
        elif error_ratio(best) > _GOOD_ERROR_RATIO:
            with suppress(InputError):
                warnings: list[str] = []
                other = self._from_lines(request, warnings.append)
                if not warnings and not rejection(other) and error_ratio(other) < error_ratio(best):
                    best = other
        units = find_height_units(conventions, sheet, best)
        return replace(best, problems=[*best.problems, *filter(None, [units.ambiguity])]), units

    def _from_lines_with_optional_ink(self, request: _Request, warn: Callable[[str], None]) -> DraftTerrain:
        """Computes the terrain with and without the line colour filter `ink`, and returns the more certain result.

        The filter can remove real contour lines as well as other marks.
        """
        options = request.options
        if not options.ink:
            return self._from_lines(request, warn)
        self.linked(options)  # An ink that the map does not have is an error.
        attempts: list[tuple[float, DraftTerrain | InputError, list[str]]] = []
        unfiltered = request._replace(options=options.model_copy(update={"ink": None}))
        for variant, error_factor in ((request, 1), (unfiltered, _UNFILTERED_ERROR_FACTOR)):
            warnings: list[str] = []
            try:
                draft = self._from_lines(variant, warnings.append)
                cost = error_factor * error_ratio(draft) + _REJECTION_PENALTY * bool(rejection(draft))
                attempts.append((cost, draft, warnings))
            except InputError as error:
                attempts.append((math.inf, error, warnings))
        _, best, warnings = min(attempts, key=lambda attempt: attempt[0])
        if isinstance(best, InputError):
            raise best
        for message in warnings:
            warn(message)
        return best

    def _from_lines(self, request: _Request, warn: Callable[[str], None]) -> DraftTerrain:
        options, picks, conventions, grid_step, max_nodes = request
        linked = self.linked(options)
        heights = assign_heights(linked, picks, conventions, options, warn)
        area = SampleGrid.around(linked.frame.corners, linked.view, grid_step)
        return terrain_from_lines(
            heights,
            area,
            options.method,
            self._advance,
            max_nodes=max_nodes,
            is_depth=conventions.may_be_depths,
        )
