"""Loads the picks, which are the heights that the user gives at pixels, and locates them among the lines."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from scenec.errors import InputError
from scenec.stages import Context
from scenec.text import read_table
from scenec_plugins.contours.control.heights import Control, Pick, Source
from scenec_plugins.contours.linking import LinkedLines

_COLUMNS = {
    "x": ("column", "col", "px"),
    "y": ("row", "py"),
    "height": ("z", "elevation", "elev", "altitude", "alt", "level", "h", "depth", "value"),
}
_HIGHEST = 1e9
# Lengths in cells
_LINE_WIDTH = 2
_LOST_END = 4


def load_picks(given: Sequence[tuple[float, float, float]] | Path) -> tuple[list[Pick], str]:
    """Returns the picks from a list or a CSV file, and the heading of the height column if there is one."""
    if isinstance(given, Path):
        table = read_table(given, _COLUMNS)
        picks = [Pick(x, y, h, given, line) for (x, y, h), line in zip(table.values.tolist(), table.lines, strict=True)]
        heading = table.names[2] if table.names else ""
    else:
        picks = [Pick(*pick) for pick in given]
        heading = ""
    for pick in picks:
        if not abs(pick.height) < _HIGHEST:
            raise pick.error(f"the pick {pick} has no real height")
        if not abs(pick.x) + abs(pick.y) < _HIGHEST:
            raise pick.error(f"the pick {pick} is on no pixel")
    return picks, heading


def within_crop(picks: list[Pick], crop: tuple[int, int, int, int] | None, path: Path, context: Context) -> list[Pick]:
    """Returns the picks that are inside `crop`, and warns if any are outside it."""
    if not crop or not picks:
        return picks
    left, top, width, height = crop
    kept = [pick for pick in picks if -1 <= pick.x - left <= width and -1 <= pick.y - top <= height]
    if not kept:
        raise InputError("all its picks lie outside `crop`; they count from the picture's own corner")
    if len(kept) < len(picks):
        context.warn(f"{len(picks) - len(kept)} picks lie outside `crop`, and are not used", path)
    return kept


def picks_as_control(picks: Sequence[Pick], linked: LinkedLines, radius: float) -> list[Control]:
    """Assigns each pick to the nearest line, or makes it a spot height if no line is within `radius` pixels."""
    control = []
    for pick in picks:
        position = linked.view.to_cells(np.array([pick.y, pick.x]))
        reach = max(radius / linked.view.scale, _LINE_WIDTH) + _LINE_WIDTH / 2
        if not ((position > -reach) & (position < np.subtract(linked.view.cells.shape[:2], 1) + reach)).all():
            height, width = linked.view.extent
            raise pick.error(f"the click at {pick.pixel} is outside the picture of {width} x {height} pixels")
        found = Control.at(position, pick.height, linked.network, Source.PICK)
        # The last few cells of a line are often lost.
        is_on_line = found.distance <= reach + _LOST_END * (found.point in linked.network.lines.ends)
        control.append(replace(found, is_on_line=is_on_line, blur=_LINE_WIDTH / 2, pick=pick))
    return control
