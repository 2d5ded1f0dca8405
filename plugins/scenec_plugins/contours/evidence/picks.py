"""Loads the picks, which are the heights that the user gives at pixels, and locates them among the lines."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from scenec.errors import InputError
from scenec.stages import Context
from scenec.text import read_table
from scenec_plugins.contours.evidence.observations import HeightSource, Observation, Pick
from scenec_plugins.contours.linking import LinkedLines

_COLUMNS = {
    "x": ("column", "col", "px"),
    "y": ("row", "py"),
    "height": ("z", "elevation", "elev", "altitude", "alt", "level", "h", "depth", "value"),
}
_MAX_VALUE = 1e9
# Lengths in cells
_LINE_WIDTH = 2
_END_ALLOWANCE = 4


def load_picks(given: Sequence[tuple[float, float, float]] | Path) -> tuple[list[Pick], str]:
    """Returns the picks from a list or a CSV file, and the heading of the file's height column or an empty string."""
    if isinstance(given, Path):
        table = read_table(given, _COLUMNS)
        picks = [Pick(x, y, h, given, line) for (x, y, h), line in zip(table.values.tolist(), table.lines, strict=True)]
        heading = table.names[2] if table.names else ""
    else:
        picks = [Pick(*pick) for pick in given]
        heading = ""
    for pick in picks:
        if not abs(pick.height) < _MAX_VALUE:
            raise pick.error(f"the height of the pick {pick} is too large or is not a number")
        if not abs(pick.x) + abs(pick.y) < _MAX_VALUE:
            raise pick.error(f"the position of the pick {pick} is too large or is not a number")
    return picks, heading


def within_crop(picks: list[Pick], crop: tuple[int, int, int, int] | None, path: Path, context: Context) -> list[Pick]:
    """Returns the user's known heights (picks) that are inside the region `crop`, and warns if any are outside it."""
    if not crop or not picks:
        return picks
    left, top, width, height = crop
    kept = [pick for pick in picks if -1 <= pick.x - left <= width and -1 <= pick.y - top <= height]
    if not kept:
        raise InputError("all the picks lie outside `crop`; measure them from the top left corner of the whole image")
    if len(kept) < len(picks):
        context.warn(f"{len(picks) - len(kept)} picks lie outside `crop`, and are not used", path)
    return kept


def picks_as_observations(picks: Sequence[Pick], linked: LinkedLines, radius: float) -> list[Observation]:
    """Assigns each height that the user gave to the nearest contour line within `radius` pixels.

    If there is no such line, it becomes a spot height.
    """
    observations = []
    for pick in picks:
        position = linked.view.to_cells(np.array([pick.y, pick.x]))
        reach = max(radius / linked.view.scale, _LINE_WIDTH) + _LINE_WIDTH / 2
        if not ((position > -reach) & (position < np.subtract(linked.view.cells.shape[:2], 1) + reach)).all():
            height, width = linked.view.extent
            raise pick.error(f"the pick at {pick.pixel} is outside the image of {width} x {height} pixels")
        found = Observation.at(position, pick.height, linked.network, HeightSource.PICK)
        # The last few cells of a line are often lost.
        is_on_line = found.distance <= reach + _END_ALLOWANCE * (found.point in linked.network.lines.ends)
        observations.append(replace(found, is_on_line=is_on_line, blur=_LINE_WIDTH / 2, pick=pick))
    return observations
