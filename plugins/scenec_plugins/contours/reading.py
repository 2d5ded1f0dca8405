"""Steps 4 and 5: from a drawing and its picks to the height of every piece."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from scenec.errors import InputError
from scenec.spatial.rotation import Floats
from scenec.stages import Context
from scenec_plugins.contours.arrays import Mask, Singles
from scenec_plugins.contours.control.heights import Control, Pick
from scenec_plugins.contours.control.interval import Ladder
from scenec_plugins.contours.control.survey import survey
from scenec_plugins.contours.drawing import Drawing
from scenec_plugins.contours.options import ContourOptions
from scenec_plugins.contours.pieces.network import Network
from scenec_plugins.contours.solver.levels import solve_levels, trial_levels
from scenec_plugins.contours.solver.pick_checks import check_clicks, check_rises, check_uneven_steps, contradiction
from scenec_plugins.contours.surface.bands import Contours

# levels by which a piece's links are missed
_MISFIT = 0.25
_MISREAD = 0.6
# log odds. Crowded lines, which are many, overstate them.
_TIE = 0.7
_LIKELY = 3
_LIKELY_IF_CROWDED = 10
# levels by which a known height is missed, on a clean drawing and on any other
_FITS = 0.4
_FITS_ROUGHLY = 2.0


@dataclass(frozen=True)
class Reading:
    """The lines with their heights, and how far each can be trusted."""

    contours: Contours
    is_doubtful: Mask
    """By piece: whether it may well be wrong."""
    is_open: Mask
    """Whether it is as likely wrong as right."""
    ladder: Ladder | None
    control: list[Control]
    fits: Mask
    """Whether the lines bear out each of the control."""

    def levels(self, surface: Singles) -> Floats:
        """The heights at which that surface has lines."""
        if not self.ladder:
            return np.unique(self.contours.heights)
        low, high = self.ladder.levels([np.nanmin(surface), np.nanmax(surface)])
        return self.ladder.base + self.ladder.interval * np.arange(np.ceil(low + 1e-3), high - 1e-3)

    def height_of(self, piece: int) -> float:
        """To the nearest level."""
        height = float(self.contours.heights[piece])
        if not self.ladder:
            return height
        return self.ladder.base + self.ladder.interval * round(float(self.ladder.levels(height)))


def read_heights(
    drawing: Drawing,
    picks: Sequence[Pick],
    options: ContourOptions,
    path: Path,
    context: Context,
    advance: Callable[[float], None],
    *,
    is_depth: bool = False,
) -> Reading:
    """In the picks' own numbers. `advance` hears shares of 1."""
    found = survey(drawing, picks, options, partial(trial_levels, drawing), is_depth=is_depth)
    ladder, control = found.ladder, found.control
    picked = [own for own in control if own.pick]
    if drawing.is_clean:
        check_clicks(picked, ladder, drawing, options.search_radius)
    if not ladder:
        return _with_uneven_steps(drawing, control, path, context)
    check_rises(picked, ladder, drawing)
    if len({own.height for own in control}) == 1:
        context.warn("all its known heights are the same, so the ground is taken to rise from the picture's edge", path)
    if len(found.rejected) > max(1, len(control) / 3) and drawing.is_mostly_whole:
        labels = ", ".join(f"{own.height:g}" for own in found.rejected[:3])
        context.warn(
            f"its labels {labels} do not fit a line every {ladder.interval:g}; check `interval`, and any picks", path
        )

    levels = solve_levels(drawing, found, ladder, advance)
    fits = _borne_out(control, levels.control_misses, ladder, drawing, path, context)
    heights = ladder.base + ladder.interval * levels.levels
    beyond = heights[:, None] + ladder.interval * levels.signs[:, None] * (-1, 1)
    is_open = levels.margins < _TIE
    # A line that may as well go either way is left to the plate, which splits the difference.
    trust = np.where(is_open, 1e-3, 1) / (1 + (levels.misses / _MISFIT) ** 2) ** 2
    likely = _LIKELY if drawing.network.is_roomy else _LIKELY_IF_CROWDED
    is_doubtful = (levels.margins < likely) | (levels.misses > _MISREAD)
    contours = Contours(drawing.network, heights, beyond, trust, ladder.interval)
    fits = np.pad(fits, (0, len(found.rejected)))
    return Reading(contours, is_doubtful, is_open, ladder, control + found.rejected, fits)


def _borne_out(
    control: list[Control], misses: Floats, ladder: Ladder, drawing: Drawing, path: Path, context: Context
) -> Mask:
    """Which known heights the lines fit. A pick that they do not is an error, unless lines may have been lost."""
    is_spot = np.array([not own.is_on_line for own in control])
    fits = misses < (_FITS * (1 + is_spot) if drawing.is_clean else _FITS_ROUGHLY)
    picked = [number for number in np.argsort(-misses, kind="stable") if control[number].pick]
    wrong = [control[number] for number in picked if not fits[number]]
    if not picked and 2 * fits.sum() <= len(fits):
        raise InputError("its lines do not bear out the heights that are printed on it, so it needs `picks`")
    if wrong and drawing.is_clean:
        raise contradiction(wrong, ladder)
    if wrong:
        names = ", ".join(str(own.pick) for own in wrong[:3])
        message = f"the lines do not bear out {len(wrong)} of its picks, such as {names}; check `interval`, and those"
        if len(wrong) > max(2, len(picked) / 2):
            raise InputError(message)
        context.warn(message, path)
    return np.asarray(fits)


def _with_uneven_steps(drawing: Drawing, control: list[Control], path: Path, context: Context) -> Reading:
    """Nothing can be inferred, so only the lines that have a height count."""
    network = drawing.network
    lines = drawing.network.lines
    by_line = dict(sorted({int(lines.owners[own.point]): own for own in control if own.is_on_line}.items()))
    is_known = np.isin(np.arange(len(lines.sizes)), list(by_line))
    if len({own.height for own in by_line.values()}) == 1:
        raise InputError("all its picks have one height, which tells nothing of the relief; give `interval`")
    if not by_line or (not drawing.is_clean and lines.sizes[is_known].sum() < 0.5 * len(lines.points)):
        raise InputError(
            "needs `interval`, the height from one line to the next, since its known heights do not show it"
        )
    if not is_known.all():
        longest = np.argsort(-lines.sizes * ~is_known, kind="stable")[: min(5, np.count_nonzero(~is_known))]
        middles = drawing.view.to_pixels(lines.points[(lines.starts + lines.sizes // 2)[longest]])
        context.warn(
            f"{np.count_nonzero(~is_known)} of {len(is_known)} lines have no click, and the steps are uneven, so they "
            f"are left out; a click would help most at {', '.join(f'({x:.0f}, {y:.0f})' for y, x in middles)}",
            path,
        )
        network = Network.of(lines.only(is_known[lines.owners]), network.nearest.shape)
    if drawing.is_clean:
        check_uneven_steps(network, list(by_line.values()))
    contours = Contours.of_known_lines(network, np.array([own.height for own in by_line.values()]))
    none = np.zeros(len(network.sizes), bool)
    return Reading(contours, none, none, None, control, np.ones(len(control), bool))
