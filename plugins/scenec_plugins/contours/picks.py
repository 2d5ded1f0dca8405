"""The user's clicks, and the heights that they give to lines."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from scenec.errors import InputError
from scenec.spatial.rotation import Floats
from scenec.stages import Context
from scenec.text import read_table
from scenec_plugins.contours.drawing import Labels

_COLUMNS = {
    "x": ("column", "col", "px"),
    "y": ("row", "py"),
    "height": ("z", "elevation", "elev", "altitude", "alt", "level", "h", "depth", "value"),
}
_HIGHEST = 1e9


@dataclass(frozen=True)
class Pick:
    x: float
    y: float
    height: float
    file: Path | None = None
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.height:.10g} at ({self.x:g}, {self.y:g})"

    def surroundings(self, radius: float) -> tuple[slice, slice]:
        """The rows and columns within `radius`."""
        rows, columns = (slice(max(0, int(at - radius)), max(0, int(at + radius) + 2)) for at in (self.y, self.x))
        return rows, columns

    def error(self, message: str) -> InputError:
        return InputError(message, self.file, self.line)


def load_picks(given: Sequence[tuple[float, float, float]] | Path) -> tuple[list[Pick], str]:
    """The picks, and the heading of their column of heights if they have one."""
    if isinstance(given, Path):
        table = read_table(given, _COLUMNS)
        picks = [Pick(x, y, h, given, line) for (x, y, h), line in zip(table.values.tolist(), table.lines, strict=True)]
        heading = table.names[2] if table.names else ""
    else:
        picks, heading = [Pick(*pick) for pick in given], ""
    for pick in picks:
        if not abs(pick.height) < _HIGHEST:
            raise pick.error(f"the pick {pick} has no real height")
        if not abs(pick.x) + abs(pick.y) < _HIGHEST:
            raise pick.error(f"the pick {pick} is on no pixel")
    return picks, heading


def within_crop(picks: list[Pick], crop: tuple[int, int, int, int] | None, path: Path, context: Context) -> list[Pick]:
    if not crop or not picks:
        return picks
    left, top, width, height = crop
    kept = [pick for pick in picks if -1 <= pick.x - left <= width and -1 <= pick.y - top <= height]
    if not kept:
        raise InputError("all its picks lie outside `crop`; they count from the picture's own corner")
    if len(kept) < len(picks):
        context.warn(f"{len(picks) - len(kept)} picks lie outside `crop`, and are not used", path)
    return kept


def holds_depths(heading: str, heights: ArrayLike) -> bool:
    """Whether positive numbers go down."""
    return "depth" in heading.lower() and bool(np.nanmedian(np.asarray(heights)) >= 0)


def assign(picks: Sequence[Pick], lines: Labels, radius: float) -> dict[int, Pick]:
    """A pick for each line that has one."""
    chosen: dict[int, Pick] = {}
    for pick in picks:
        other = chosen.setdefault(_nearest_line(pick, lines, radius), pick)
        if other.height != pick.height:
            raise pick.error(
                f"one line has two heights: {other} and {pick}; if these are two lines, they touch somewhere: "
                "cut them apart in `scenec label`, or give `method: fringes`"
            )
    return chosen


def on_lines(picks: Sequence[Pick], lines: Labels, radius: float) -> tuple[dict[int, Pick], list[Pick]]:
    """As `assign`, where lines may be hidden or run together; and the picks that settle no line."""
    found: dict[int, list[Pick]] = {}
    for pick in picks:
        with suppress(InputError):
            found.setdefault(_nearest_line(pick, lines, radius), []).append(pick)
    agreed = {line: own for line, own in found.items() if len({pick.height for pick in own}) == 1}
    used = {pick for own in agreed.values() for pick in own}
    return {line: own[0] for line, own in agreed.items()}, [pick for pick in picks if pick not in used]


def line_heights(chosen: dict[int, Pick], lines: Labels) -> Floats:
    """By line number. NaN for paper, and for a line with no pick."""
    heights = np.full(lines.max() + 1, np.nan)
    heights[list(chosen)] = [pick.height for pick in chosen.values()]
    return heights


def _nearest_line(pick: Pick, lines: Labels, radius: float) -> int:
    height, width = lines.shape
    where = f"({pick.x:g}, {pick.y:g})"
    if not (-radius <= pick.x <= width - 1 + radius and -radius <= pick.y <= height - 1 + radius):
        raise pick.error(f"the click at {where} is outside the picture of {width} x {height} pixels")
    down, across = pick.surroundings(radius)
    window, top, left = lines[down, across], down.start, across.start
    rows, columns = np.nonzero(window)
    distances = np.hypot(rows + top - pick.y, columns + left - pick.x)
    if distances.min(initial=np.inf) > radius:
        raise pick.error(f"no line within {radius:g} pixels of the click at {where}; move it, or raise `search_radius`")
    nearest, *rivals = np.unique(window[rows, columns][distances == distances.min()])
    if rivals:
        raise pick.error(f"the click at {where} is midway between two lines; move it toward one")
    return int(nearest)
