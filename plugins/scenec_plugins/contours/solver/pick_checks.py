"""Rejects picks that no terrain could have, such as a mistyped height."""

from collections.abc import Sequence

import numpy as np

from scenec.arrays import Floats
from scenec.contouring import LineNetwork, median_step, steps_beside
from scenec.errors import InputError
from scenec_plugins.contours.evidence.consensus import Consensus
from scenec_plugins.contours.evidence.interval import ContourLevels
from scenec_plugins.contours.evidence.observations import ON_LINE_DISTANCE, Observation, ObservationPairs, Pick
from scenec_plugins.contours.linking import LinkedLines

_SAME_POSITION = 2  # cells
_MIN_CONTRAST = 25  # A difference in shade, of 255.
_LABEL_CERTAINTY = 0.9
_MIN_EVEN_HEIGHTS = 5  # With more evenly spaced heights than this, a single uneven step is suspicious.
_MAX_STEP_RATIO = 10  # Charts widen their steps with depth, but a step of this many times the usual one is a mistake.


def check_pick_positions(
    picked: Sequence[Observation], levels: ContourLevels | None, linked: LinkedLines, radius: float
) -> None:
    """Checks the heights that the user gave on a cleanly drawn map against the contour lines at their positions.

    Raises an error if a contour's height is given where there is no line, if a height on a line is not a contour level,
    or if one line has two heights.
    """
    lines = linked.network.lines
    are_levels = levels.contains([item.height for item in picked]) if levels else np.ones(len(picked), bool)
    are_spots = 2 * are_levels.sum() < len(picked)
    on_line: dict[int, Pick] = {}
    for item, is_level in zip(picked, are_levels, strict=True):
        assert item.pick
        if item.is_on_line:
            other = on_line.setdefault(int(lines.owners[item.point]), item.pick)
            if abs(other.height - item.height) > (levels.interval / 5 if levels else 0):
                raise item.pick.error(
                    f"one line has two heights: {other} and {item.pick}; "
                    "if these are two lines that touch, cut them apart in `scenec label`"
                )
        elif are_spots:
            continue
        elif is_level and _is_blank(item.position, linked, radius):
            raise item.pick.error(
                f"there is no line within {radius:g} pixels of the pick at {item.pick.pixel}; "
                "move the pick, or increase `search_radius`"
            )
        elif levels and not is_level and item.distance < ON_LINE_DISTANCE:
            raise item.pick.error(
                f"the pick {item.pick} is on a contour line, but the other heights put the lines at "
                f"{levels.base:g} plus multiples of {levels.interval:g}; check their heights"
            )


def _is_blank(position: Floats, linked: LinkedLines, radius: float) -> bool:
    """Tests whether the image is blank around a position. If it is not, a line there may be hidden or too faint."""
    reach = radius / linked.view.scale
    window = linked.view.cells[*(slice(max(0, int(at - reach)), max(0, int(at + reach)) + 2) for at in position)]
    return bool(window.size == 0 or np.ptp(window, axis=(0, 1)).max() < _MIN_CONTRAST)


def check_rises(consensus: Consensus, linked: LinkedLines) -> None:
    """Raises an error if a height that the user gave differs from the others by more than the contours between allow.

    On a map whose lines may be missing, only a very large difference is an error.
    """
    levels = consensus.levels
    picked = [item for item in consensus.observations if item.pick]
    pairs = ObservationPairs.among(picked, linked.network)
    positions = np.array([item.position for item in picked]).reshape(-1, 2)[pairs.members]
    is_same_position = np.linalg.norm(positions[0] - positions[1], axis=1) <= _SAME_POSITION
    for one, other in pairs.members.T[is_same_position & (pairs.rises > 1.5 * levels.interval)]:
        raise _error([picked[other]], f"one position has two heights: {picked[one].pick} and {picked[other].pick}")
    heights = np.unique([item.height for item in picked if item.distance < ON_LINE_DISTANCE])
    if len(heights) > 1 and np.ptp(levels.levels(heights)) < 0.5 and linked.noise.exactness > 0.5:
        raise InputError(f"the picks on lines differ by far less than {levels.interval:g}; check `interval`")

    kept = consensus.kept
    discarded = [item for item in picked if item not in kept]
    is_exact = linked.noise.exactness > 0.5
    if is_exact and len({item.height for item in discarded}) > max(1, len(picked) / 3):
        raise InputError(
            f"the map has too few lines to fit the picks at a contour interval of {levels.interval:g}; "
            "check `interval`, which is the height between adjacent thin lines, in the unit of the picks"
        )
    for item in discarded:
        nearest = min(kept, key=lambda other: float(np.hypot(*(other.position - item.position))))
        (steps,) = linked.network.steps_between(np.array([[item.point], [nearest.point]]))
        heights = np.array([other.height for other in kept + discarded if other is not item])
        is_far_out = abs(item.height - np.median(heights)) > 2 * np.ptp(heights)
        if is_exact or (is_far_out and abs(item.height - nearest.height) > (3 * steps + 10) * levels.interval):
            raise contradiction([item, nearest], levels)


def contradiction(observations: Sequence[Observation], levels: ContourLevels) -> InputError:
    """Returns the error for known heights that cannot all be correct, located at the first of those heights."""
    return _error(
        observations,
        f"no terrain with an interval of {levels.interval:g} fits {_format_heights(observations)}; check their heights",
    )


def check_picks_against_labels(
    by_line: dict[int, Observation], observations: Sequence[Observation], linked: LinkedLines
) -> None:
    """Raises an error if a pick contradicts a clear label on the same line. `by_line` has the height of each line."""
    for label in (
        item for item in observations if item.number and item.is_on_line and item.certainty > _LABEL_CERTAINTY
    ):
        chosen = by_line[int(linked.network.lines.owners[label.point])]
        if chosen.pick and chosen.height != label.height:
            raise chosen.pick.error(f"the pick {chosen.pick} is on the line labelled {label.height:g}; check it")


def check_uneven_steps(network: LineNetwork, on_lines: Sequence[Observation]) -> None:
    """Raises an error if adjacent contours have implausible heights, on a map whose contour interval varies.

    `on_lines` has the known height of each line.
    """
    heights = np.array([item.height for item in on_lines])
    pairs = network.owners[network.across.pieces]
    rises = abs(heights[pairs[0]] - heights[pairs[1]])
    usual = median_step(heights)
    if rises.max(initial=0) > _MAX_STEP_RATIO * usual:
        lines = pairs[:, rises.argmax()]
        reason = f"they differ by far more than the usual {usual:g} (if that is correct, give `interval`)"
    elif len(odd := np.flatnonzero(steps_beside(network, heights).prod(axis=1) > 0)):
        line = odd[abs(heights[odd] - np.median(heights)).argmax()]
        lines = np.unique(pairs[:, (pairs == line).any(axis=0)])
        reason = f"the ground cannot rise, or fall, on both sides of the line at {heights[line]:.10g}"
    else:
        return
    named = sorted((on_lines[line] for line in lines), key=lambda item: -abs(item.height - np.median(heights)))
    raise _error(named, f"the lines of {_format_heights(named)} are neighbours, but {reason}; check their heights")


def find_uneven_pick(network: LineNetwork, on_lines: Sequence[Observation]) -> list[InputError]:
    """Returns a list with an error if just one height from the user makes the contour intervals uneven, or else []."""
    heights = np.array([item.height for item in on_lines])
    pairs = network.owners[network.across.pieces]
    rises = abs(heights[pairs[0]] - heights[pairs[1]])
    usual = median_step(heights)
    uneven = pairs[:, (rises > 0) & (abs(rises / usual - 1) > 0.05)]
    suspects = [on_lines[line] for line in np.unique(uneven) if (uneven == line).any(axis=0).all()]
    picks = [item.pick for item in suspects if item.pick]
    if not picks or len(np.unique(heights)) <= _MIN_EVEN_HEIGHTS:
        return []
    pick = max(picks, key=lambda item: abs(item.height - np.median(heights)))
    return [pick.error(f"the contour lines are {usual:g} apart, except at the pick {pick}; check that height")]


def _format_heights(observations: Sequence[Observation]) -> str:
    ordered = sorted(observations[:4], key=lambda item: item.height)
    return " and ".join(str(item.pick or f"the printed {item.height:g}") for item in ordered)


def _error(observations: Sequence[Observation], message: str) -> InputError:
    return observations[0].pick.error(message) if observations[0].pick else InputError(message)
