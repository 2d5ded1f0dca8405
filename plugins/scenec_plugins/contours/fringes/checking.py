"""Compares the picks on a dense map with the heights that its lines give there."""

from pathlib import Path

import numpy as np
from scipy.spatial import KDTree
from scipy.stats import siegelslopes

from scenec.errors import InputError
from scenec.stages import Context
from scenec_plugins.contours.fringes.surface import Fit
from scenec_plugins.contours.picks import Pick

_ONE_PLACE = 2  # pixels
_ENOUGH = 5  # picks, for the others to outvote one
_LIKELY_RELIEF = (0.52, 2.0)  # that of the lines over that of the picks. Lines that are missed make it less than 1.
_SUSPECT, _IMPOSSIBLE = 0.3, 1.0  # misses, as shares of the relief
_BEYOND = 2.5  # times the relief of the picks. Too large an interval may fold the slopes until the picks fit.
_FEW = 3  # intervals


def check_picks(picks: list[Pick], fit: Fit, interval: float, path: Path, context: Context) -> None:
    heights, from_lines = np.array([pick.height for pick in picks]), fit.unaided * interval
    for one, other in sorted(KDTree([(pick.x, pick.y) for pick in picks]).query_pairs(_ONE_PLACE)):
        if abs(heights[one] - heights[other]) > 1.5 * interval:
            raise picks[other].error(f"one place has two heights: {picks[one]} and {picks[other]}")
    if len(picks) < _ENOUGH or len(set(heights)) < 3:
        return
    slope, offset = siegelslopes(from_lines, heights)
    misses = np.abs(from_lines - offset - slope * heights) / max(abs(slope), 0.1)
    relief, worst = np.ptp(np.delete(heights, misses.argmax())), picks[misses.argmax()]
    message = f"the lines do not bear out the pick {worst}; check it, and `interval`"
    if misses.max() > _IMPOSSIBLE * relief + _FEW * interval:
        raise worst.error(message)
    if relief * max(slope, 1) > 3 * _FEW * interval and not _LIKELY_RELIEF[0] < slope < _LIKELY_RELIEF[1]:
        raise InputError(
            f"with a line every {interval:g}, its lines give {slope:.1f} times the relief of its picks; "
            "check `interval`, which is from one thin line to the next, in the picks' unit"
        )
    if misses.max() > _SUSPECT * relief + _FEW * interval:
        context.warn(message, path)
    if (span := np.ptp(fit.surface) * interval) > _BEYOND * np.ptp(heights):
        context.warn(
            f"its ground spans {span:.0f}, and its picks only {np.ptp(heights):.0f}; "
            "check `interval`, and pick some summits and valleys",
            path,
        )
