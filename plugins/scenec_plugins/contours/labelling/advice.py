"""Lists what the user of the labelling page should do next, starting with what affects the terrain most."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from scenec.errors import InputError, approximately
from scenec.units import UnitName
from scenec_plugins.contours.check import verdict
from scenec_plugins.contours.draft import DraftTerrain
from scenec_plugins.contours.height_units import UNIT_NAMES
from scenec_plugins.contours.labelling.reading import MapReading
from scenec_plugins.contours.labelling.wording import page_wording

_HOW_TO_PICK = "Click a line and type its height, or drag uphill to set the heights of all the lines that you cross."
_HOW_TO_EDIT = (
    "Where lines are magenta, Erase marks that are not contours and Join broken lines, or Crop to a clearer part."
)


@dataclass(frozen=True)
class Step:
    """Describes one piece of advice. The page shows the first that the user has not skipped."""

    topic: str
    text: str
    skip: str | None = None
    """The caption of a button that moves on to the next step, or None if the step cannot be skipped."""
    choices: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The captions of buttons that answer the step's question, and the settings that each one changes."""


def advice_for(reading: MapReading) -> list[Step]:
    """Returns the labelling page's advice, in order, for getting a usable terrain. The last item cannot be skipped."""
    if not (reading.linked or reading.draft):
        assert reading.problem
        undo = " Remove the crop or the ink." if reading.options.crop or reading.options.ink else ""
        return [Step("problem", page_wording(reading.problem.message) + undo)]
    return [*_suspects(reading), *_questions(reading), *_problems(reading), _last_step(reading)]


def _suspects(reading: MapReading) -> Iterator[Step]:
    if not reading.suspects:
        return
    heights = ", ".join(f"{pick.height:.10g}" for pick in reading.suspects)
    text = (
        f"The height in red, {heights}, does not fit the lines and the heights around it. Click its dot"
        if len(reading.suspects) == 1
        else f"The heights in red, {heights}, do not all fit the lines. Click the dot of a wrong one"
    )
    remedy = (
        "If nothing is mistyped, check the dot's position and the interval, and Cut any lines that touch."
        if reading.has_skipped_picks
        else "If nothing is mistyped, some lines were probably not found, and you can continue."
    )
    yield Step("suspect", f"{text} to change or remove it. {remedy}", "Continue")


def _questions(reading: MapReading) -> Iterator[Step]:
    """Yields a question for each fact that affects the whole terrain, and that the map does not state."""
    options, units = reading.options, reading.units
    if units.is_assumed or units.ambiguity:
        names: list[UnitName] = [options.height_unit] if options.height_unit else ["m", "ft"]
        is_sign_known = options.depths is not None or (units.is_depth and not units.ambiguity)
        choices = {
            f"{'Depths' if is_depth else 'Heights'} in {UNIT_NAMES.get(name, name)}": {
                "height_unit": name,
                "depths": is_depth,
            }
            for is_depth in ([units.is_depth] if is_sign_known else [False, True])
            for name in names
        }
        yield Step("unit", "The map does not clearly say what its numbers are. Choose one:", choices=choices)
    if not reading.has_scale:
        text = "The map's scale is needed for true slopes. Choose Scale, and click two points whose distance you know."
        yield Step("scale", text, "I do not know the scale")
    is_stated = reading.sheet and reading.sheet.notes.interval
    if reading.problem and not (options.interval or is_stated or (reading.draft and not reading.draft.lines)):
        text = "Type the Interval in the panel. It is the height from one thin line to the next."
        yield Step("interval", text, "It is uneven or unknown")


def _problems(reading: MapReading) -> Iterator[Step]:
    """Yields advice for the map's errors and warnings, except errors that only ask the user for more heights."""
    draft, problem = reading.draft, reading.problem
    if problem and not _needs_more(problem):
        # A large estimated error is left to the last step, unless it comes with a doubt about the interval.
        _, also, hint = problem.message.rpartition(". Also, ")
        if also or not (draft and draft.lines and problem.message.startswith("the terrain may be wrong")):
            yield Step("problem", page_wording(hint), "Continue")
    for note in reading.notes:
        yield Step("note", page_wording(note), "Continue")


def _last_step(reading: MapReading) -> Step:
    draft, problem, unit = reading.draft, reading.problem, reading.units.unit
    if reading.has_skipped_picks:
        text = "The terrain cannot use all the heights in red. Click a dot to correct or remove one."
        return Step("suspect", f"{text} If they are right, type the Interval, or give the lines between them heights.")
    if draft and not problem:
        return _accepted(draft, reading)
    if not draft:
        status = "Too few heights are known to build the terrain." if _needs_more(problem) else "There is no terrain."
    elif verdict.error_ratio(draft) > 1:
        error, accepted = approximately(draft.error), approximately(verdict.accepted_error(draft))
        status = f"The terrain may be wrong by {error} {unit}, and at most {accepted} {unit} is accepted."
    else:
        status = "The terrain may be wrong."
    if reading.has_stalled:
        return Step("lines", f"{status} More heights are unlikely to be enough. {_HOW_TO_EDIT}")
    if reading.suggestions:
        strays = " If a ring is on another kind of line, Erase that line." if draft else ""
        return Step("heights", f"{status} {_HOW_TO_PICK} The rings mark the best places.{strays}")
    return Step("lines", f"{status} Click between two lines and type the height of the ground. {_HOW_TO_EDIT}")


def _accepted(draft: DraftTerrain, reading: MapReading) -> Step:
    """Returns the page's final advice (check the terrain, or download it) once it is accurate enough to convert."""
    if reading.needs_confirmation:
        text = "The terrain may be good enough, but it needs a check. Click a line in a ring"
        return Step("check", f"{text} and type its height. It is confirmed when three in a row agree with it.")
    low, high = (approximately(float(extreme(draft.surface)), 4) for extreme in (np.nanmin, np.nanmax))
    # A lake keeps a rim of land, whose height is arbitrary.
    extent = f"Its greatest depth is {high}" if reading.units.is_depth else f"Its heights run from {low} to {high}"
    condition = ", if the heights in red are right" if reading.suspects else ""
    text = f"The terrain is good enough to download{condition}. {extent} {reading.units.unit}."
    text += "" if reading.has_scale else " Without a scale, its proportions are arbitrary."
    return Step("ready", text + (" A height at a ring would improve it further." if reading.suggestions else ""))


def _needs_more(problem: InputError | None) -> bool:
    """Tests whether an error only says that the user must give more heights or the contour interval."""
    return bool(problem and problem.message.startswith("the map needs "))
