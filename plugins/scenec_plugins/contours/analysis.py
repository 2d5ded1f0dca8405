"""Takes one map from its image to a draft terrain, and keeps the steps that new picks or edits do not change."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from scenec.errors import InputError
from scenec.scene import Color
from scenec_plugins.contours.check.verdict import objection, risk
from scenec_plugins.contours.control.heights import Pick
from scenec_plugins.contours.conventions import Conventions, find_conventions
from scenec_plugins.contours.draft import Draft
from scenec_plugins.contours.key_terrain import terrain_from_key
from scenec_plugins.contours.line_heights import assign_heights
from scenec_plugins.contours.line_terrain import terrain_from_lines
from scenec_plugins.contours.linking import LinkedLines, link_lines
from scenec_plugins.contours.meaning import Meaning, find_meaning
from scenec_plugins.contours.options import ContourOptions
from scenec_plugins.contours.page.opening import Page
from scenec_plugins.contours.sheet import Sheet, read_sheet
from scenec_plugins.contours.surface.area import Area
from scenec_plugins.contours.surface.plate import MOST_NODES
from scenec_plugins.contours.tracing import TracedLines, trace_lines

STEPS = 3
"""The sum of the progress increments for one map."""

_CERTAIN_ENOUGH = 0.3  # A draft with a lower risk than this is not compared with one from another method.
_CLEARLY_BETTER = 1.1
_OBJECTED = 1e3


class MapAnalysis:
    """The analysis of one page. Without `needs_text`, its text is read only if it has labels."""

    def __init__(
        self,
        page: Page,
        advance: Callable[[float], None] = lambda _: None,
        *,
        needs_text: bool = True,
        most_nodes: int = MOST_NODES,
    ) -> None:
        self.page = page
        self._advance = advance
        self._needs_text = needs_text
        self._most_nodes = most_nodes
        self._sheet: tuple[object, Sheet] | None = None
        self._traced: dict[Color | None, TracedLines] = {}
        self._linked: dict[Color | None, tuple[object, LinkedLines]] = {}

    def sheet(self, options: ContourOptions) -> Sheet:
        """Returns what the map shows."""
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
        """Returns the network of its contour lines."""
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
    ) -> tuple[Draft, Meaning]:
        """Returns the more certain of the terrains that the colour key and the lines give, and its numbers' meaning.

        `heading` is that of the heights in the picks file.
        """
        sheet = self.sheet(options)
        conventions = find_conventions(sheet, picks, heading, options)
        best = None
        # These options are about lines, so they show that the user wants the lines to be used.
        if sheet.fills and not (options.edits or options.method == "profile"):
            arguments = (picks, sheet.numbers, grid_step, self._advance, self._most_nodes)
            best = terrain_from_key(sheet.fills, conventions.key_factor, *arguments)
        if not best:
            best = self._in_the_better_ink(options, picks, conventions, grid_step, warn)
        elif risk(best) > _CERTAIN_ENOUGH:
            with suppress(InputError):
                warnings: list[str] = []
                other = self._from_lines(options, picks, conventions, grid_step, warnings.append)
                if not warnings and not objection(other) and risk(other) < risk(best):
                    best = other
        meaning = find_meaning(conventions, sheet, best)
        return replace(best, doubts=[*best.doubts, *filter(None, [meaning.doubt])]), meaning

    def _in_the_better_ink(
        self,
        options: ContourOptions,
        picks: Sequence[Pick],
        conventions: Conventions,
        grid_step: tuple[int, int],
        warn: Callable[[str], None],
    ) -> Draft:
        """A filter by `ink` may also remove contours, so it is dropped if the terrain is more certain without it."""
        if not options.ink:
            return self._from_lines(options, picks, conventions, grid_step, warn)
        self.linked(options)  # An ink that the map does not have is an error.
        attempts: list[tuple[float, Draft | InputError, list[str]]] = []
        for own, handicap in ((options, 1), (options.model_copy(update={"ink": None}), _CLEARLY_BETTER)):
            warnings: list[str] = []
            try:
                draft = self._from_lines(own, picks, conventions, grid_step, warnings.append)
                attempts.append((handicap * risk(draft) + _OBJECTED * bool(objection(draft)), draft, warnings))
            except InputError as error:
                attempts.append((math.inf, error, warnings))
        _, best, warnings = min(attempts, key=lambda attempt: attempt[0])
        if isinstance(best, InputError):
            raise best
        for message in warnings:
            warn(message)
        return best

    def _from_lines(
        self,
        options: ContourOptions,
        picks: Sequence[Pick],
        conventions: Conventions,
        grid_step: tuple[int, int],
        warn: Callable[[str], None],
    ) -> Draft:
        linked = self.linked(options)
        heights = assign_heights(linked, picks, conventions, options, warn)
        area = Area.around(linked.frame.corners, linked.view, grid_step)
        return terrain_from_lines(
            heights,
            area,
            options.method,
            self._advance,
            most_nodes=self._most_nodes,
            is_depth=conventions.may_be_depths,
        )
