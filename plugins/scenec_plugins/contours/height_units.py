"""Determines the unit of a draft terrain's values, and whether they are heights or depths."""

from dataclasses import dataclass

import numpy as np

from scenec.contouring.arrays import Singles
from scenec.errors import InputError
from scenec.units import METRES, UnitName
from scenec_plugins.contours.conventions import Conventions, suffix_unit
from scenec_plugins.contours.draft import DraftTerrain
from scenec_plugins.contours.sheet import Sheet
from scenec_plugins.contours.text.notes import DepthHint

UNIT_NAMES = {"m": "metres", "ft": "feet", "us-ft": "US survey feet", "fathom": "fathoms", "cm": "centimetres"}
_HIGHEST_SUMMIT = 8849  # metres


@dataclass(frozen=True)
class HeightUnits:
    """Describes the unit of the values that were computed from a map, and whether they are depths or heights."""

    unit: UnitName
    is_depth: bool
    description: str
    """A phrase that names the unit, and says whether it was read from the map or assumed."""
    is_assumed: bool
    """Whether neither the user nor the map gives the unit."""
    ambiguity: InputError | None = None
    """The error to report if the map is ambiguous about its unit or about depths, and otherwise None."""

    @property
    def metres(self) -> float:
        """The factor that converts the terrain's values to heights in metres. It is negative for depths."""
        return METRES[self.unit] * (-1 if self.is_depth else 1)


def find_height_units(conventions: Conventions, sheet: Sheet, draft: DraftTerrain) -> HeightUnits:
    """Determines the unit of a computed terrain's values, and whether they are depths.

    Of the numbers printed on the map, only those that agree with the terrain are used.
    """
    fitting = [item for item in draft.known if item.fits]
    labels = [item.number for item in fitting if item.number]
    # Stray lines around a lake get arbitrary heights, so the known heights show the range better than the surface.
    values = [item.height for item in fitting] if draft.lines and fitting else draft.surface
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    read_unit = sheet.notes.unit or suffix_unit(labels)
    unit = conventions.given_unit or read_unit or "m"
    ambiguity = None
    if not (conventions.given_unit or read_unit) and sheet.notes.unit_ambiguity:
        ambiguity = InputError(f"{sheet.notes.unit_ambiguity}; give `height_unit`, such as ft or m")
    # "Contour interval 6.1 metres (20 feet)" does not say which of the two units the labels are in.
    ratio = draft.step / sheet.notes.interval if draft.lines and sheet.notes.interval else 1
    if not conventions.given_unit and abs(abs(np.log(ratio)) + np.log(METRES["ft"])) < 0.03:
        ambiguity = InputError(
            "the map's heights and its stated contour interval seem to have different units; give `height_unit`"
        )

    hint = sheet.notes.depth_hint
    is_depth = conventions.may_be_depths
    if conventions.given_depths is None and hint != DepthHint.STATED and high > 0:
        # Depths start at a shore, so they reach nearly to zero and not far beyond it.
        is_far_from_zero = low >= 0.5 * high + draft.step
        starts_at_zero = low > -0.15 * high and not is_far_from_zero
        is_a_basin = hint == DepthHint.LAKE_TITLE and _is_lowest_at_the_edge(draft.surface, low, high)
        if (is_depth and is_far_from_zero) or (starts_at_zero and (is_a_basin or hint == DepthHint.CONTESTED)):
            ambiguity = InputError(
                "the map may be a depth chart, but does not clearly say so; give `depths` as true or false"
            )
        is_depth = is_depth and starts_at_zero

    kind = "depths" if is_depth else "heights"
    if is_depth and conventions.given_depths is None:
        kind += " (read from the map)"
    origin = "" if conventions.given_unit else " (read from the map)" if read_unit else " (assumed)"
    if origin == " (assumed)" and high > _HIGHEST_SUMMIT and labels:
        origin = " (assumed, although no mountain is that high; give `height_unit` if they are feet)"
    description = f"{kind} in {UNIT_NAMES.get(unit, unit)}{origin}"
    return HeightUnits(unit, is_depth, description, not (conventions.given_unit or read_unit), ambiguity)


def _is_lowest_at_the_edge(surface: Singles, low: float, high: float) -> bool:
    """Tests whether the values rise inward from the edges of the grid, as lake depths or island heights do."""
    rim = np.concatenate([surface[0], surface[-1], surface[:, 0], surface[:, -1]])
    return bool(np.mean(rim > low + 0.2 * (high - low)) < 0.25)
