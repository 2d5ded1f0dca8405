"""Lists what the user of the labelling page should do next, starting with what affects the terrain most."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from scenec.units import UnitName
from scenec_plugins.contours.check import verdict
from scenec_plugins.contours.height_units import UNIT_NAMES
from scenec_plugins.contours.labelling.reading import MapReading
from scenec_plugins.contours.labelling.wording import page_wording

_HOW_TO_PICK = "Click a line and type its height, or drag uphill to set the heights of all the lines that you cross."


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
    """Returns the steps that lead from a reading to a usable terrain. The last step cannot be skipped."""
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
        f"The height in red, {heights}, does not fit the lines and the heights around it. Click it"
        if len(reading.suspects) == 1
        else f"The heights in red, {heights}, do not all fit the lines. Click a wrong one"
    )
    remedy = "If nothing is mistyped, check the interval, and Cut any lines that touch."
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
        text = "Type the Interval, which is the height from one thin line to the next."
        yield Step("interval", text, "It is uneven or unknown")


def _problems(reading: MapReading) -> Iterator[Step]:
    """Yields the problems and the warnings that more heights may not resolve."""
    draft, problem = reading.draft, reading.problem
    if problem and not problem.message.startswith("the map needs "):
        # A large estimated error is left to the last step, unless it comes with a doubt about the interval.
        _, also, hint = problem.message.rpartition(". Also, ")
        if also or not (draft and draft.lines and problem.message.startswith("the terrain may be wrong")):
            yield Step("problem", page_wording(hint), "Continue")
    for note in reading.notes:
        yield Step("note", page_wording(note), "Continue")


def _last_step(reading: MapReading) -> Step:
    draft, problem, unit = reading.draft, reading.problem, reading.units.unit
    if draft and not (problem or reading.has_skipped_picks):
        low, high = float(np.nanmin(draft.surface)), float(np.nanmax(draft.surface))
        text = (
            f"The terrain is good enough to download. Its {'depths' if reading.units.is_depth else 'heights'} "
            f"run from {_rounded(low, 4)} to {_rounded(high, 4)} {unit}."
        )
        text += "" if reading.has_scale else " Without a scale, its proportions are arbitrary."
        return Step("ready", text + (" A height at a ring would improve it further." if reading.suggestions else ""))
    status = "Too few heights are known to build the terrain."
    if draft and (ratio := verdict.error_ratio(draft)) > 1:
        error, accepted = _rounded(draft.error, 2), _rounded(draft.error / ratio, 2)
        status = f"The terrain may be wrong by {error} {unit}, and {accepted} {unit} is good enough."
    elif reading.has_skipped_picks:
        status = "The terrain cannot use all the heights in red, so correct or remove them."
    elif draft:
        status = "The terrain may be wrong."
    if reading.suggestions:
        strays = " If other marks are traced as contours, use Ink or Erase." if draft else ""
        return Step("heights", f"{status} {_HOW_TO_PICK} The rings mark the best places.{strays}")
    return Step(
        "lines",
        f"{status} Where lines are magenta, Erase marks that are not contours, Join broken lines, or click between "
        "two lines and type the height of the ground. You can also Crop to a clearer part of the map.",
    )


def _rounded(number: float, digits: int) -> str:
    return f"{float(f'{number:.{digits}g}'):.10g}"
