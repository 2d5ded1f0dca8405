"""Computes a terrain from a map's contour lines."""

from collections.abc import Callable
from itertools import compress

import numpy as np

from scenec.arrays import Floats
from scenec.contouring import SpotHeight, plate_surface
from scenec.contouring.arrays import Mask, Singles
from scenec_plugins.contours.check.suggestions import suggested_picks
from scenec_plugins.contours.draft import DraftTerrain, KnownHeight
from scenec_plugins.contours.evidence.observations import level_spreads
from scenec_plugins.contours.line_heights import LineHeights
from scenec_plugins.contours.linking import LinkedLines
from scenec_plugins.contours.surface import holes
from scenec_plugins.contours.surface.correction import heights_at, kriging_corrected
from scenec_plugins.contours.surface.lakes import flatten_lakes
from scenec_plugins.contours.surface.profile import crossings_of, profile_surface
from scenec_plugins.contours.surface.sample_grid import SampleGrid

_CORRECTION_RADIUS = 10  # The reach of the correction around a known height, in mean distances between lines.
_PICK_SLACK = 0.01
_PRINTED_SLACK = 0.15
_PICK_TOLERANCE = 0.5  # The surface counts as passing through a pick if it is within this fraction of an interval.


def terrain_from_lines(
    heights: LineHeights,
    area: SampleGrid,
    method: str,
    advance: Callable[[float], None],
    *,
    max_nodes: int,
    is_depth: bool,
) -> DraftTerrain:
    """Fits a terrain surface to contour lines of known height. Calls `advance` with increments that sum to 1."""
    linked = heights.linked
    view = linked.view
    contours = heights.contours
    rows, columns = area.in_cells(view)
    spots = [
        SpotHeight(item.position, item.height) for item in heights.observations if item.pick and not item.is_on_line
    ]
    if method == "profile":
        surface = profile_surface(crossings_of(contours, spots, view, area), (area.columns.step, area.rows.step))
    else:
        # On a broken map a spot height would cause a spike in the plate, so a broad correction is applied instead.
        surface = plate_surface(contours, spots, rows, columns, advance, max_nodes, linked.noise.exactness**2)
        if not is_depth:
            flatten_lakes(surface, rows, columns, linked, contours)
        surface, fits = _correct_to_known_heights(surface, rows, columns, heights, linked)
    fits = heights.fits if method == "profile" else fits

    is_hole = holes.outside_frame(linked.frame, rows, columns) | holes.under_panels(linked, rows, columns)
    is_hole |= holes.outside_survey(linked, rows, columns)
    if is_depth:
        # A stray number on land may be mistaken for a sounding, but seldom for a label.
        fitting = list(compress(heights.observations, fits))
        in_water = [item for item in fitting if item.is_on_line or item.pick] or fitting
        positions = np.array([item.position for item in in_water]).reshape(-1, 2)
        soundings = (positions - (rows[0], columns[0])) / (rows[1] - rows[0], columns[1] - columns[0])
        is_hole |= holes.around_lake(surface, contours.step, soundings, rows[1] - rows[0], contours.network.spacing)
    if not is_hole.all():
        surface[is_hole] = np.nan

    is_ground = ~np.isnan(heights_at(surface, rows, columns, heights.probes))
    is_ground |= not is_ground.any()
    network = contours.network
    probes = heights.probes[is_ground]
    is_uncertain = heights.is_uncertain[network.pieces[network.points_near(probes)]]
    variances = heights.variances[is_ground]
    gains = variances / contours.step**2 * (0.2 + is_uncertain) + 0.01 * is_uncertain
    known = [
        KnownHeight(view.to_pixels(item.position), item.height, item.source, bool(fit), item.pick, item.number)
        for item, fit in zip(heights.observations, fits, strict=True)
    ]
    return DraftTerrain(
        area,
        surface,
        view.to_pixels(linked.frame.corners),
        contours.step,
        _levels_within(surface, heights),
        f"a line every {heights.levels.interval:.4g}" if heights.levels else "lines at uneven steps",
        known,
        float(np.sqrt(variances.mean())),
        float(is_uncertain.mean()),
        suggested_picks(probes, gains, linked),
        heights.problems,
        heights,
        (probes, gains),
    )


def _correct_to_known_heights(
    surface: Singles, rows: Floats, columns: Floats, heights: LineHeights, linked: LinkedLines
) -> tuple[Singles, Mask]:
    """Corrects the interpolated surface toward the heights that the user gave and those printed on the map.

    Returns the new surface, and a mask of the known heights that it matches.
    """
    network = linked.network
    is_picked = np.array([bool(item.pick) for item in heights.observations])
    positions = np.array(
        [network.lines.points[item.point] if item.is_on_line else item.position for item in heights.observations]
    )
    values = np.array([item.height for item in heights.observations])
    spreads = level_spreads(heights.observations, network)
    step = heights.contours.step
    # On a clean drawing the lines are exact, and a printed height adds only the error of its own position.
    is_used = is_picked | (heights.fits & (linked.noise.exactness < 0.5))
    slack = np.where(is_picked, _PICK_SLACK, _PRINTED_SLACK + 2 * spreads**2)
    misses = values - heights_at(surface, rows, columns, positions)
    reach = _CORRECTION_RADIUS * network.spacing
    surface = kriging_corrected(
        surface, (rows, columns), positions[is_used], misses[is_used], slack[is_used], reach, step
    )
    misses = abs(values - heights_at(surface, rows, columns, positions)) / step
    sample = (
        max(rows[1] - rows[0], columns[1] - columns[0])
        / network.widths[network.pieces[[item.point for item in heights.observations]]]
    )
    return surface, np.where(is_picked, misses < _PICK_TOLERANCE + spreads + sample, heights.fits)


def _levels_within(surface: Singles, heights: LineHeights) -> Floats:
    if not heights.levels:
        return np.unique(heights.contours.heights)
    low, high = heights.levels.levels([np.nanmin(surface), np.nanmax(surface)])
    return heights.levels.heights(np.arange(np.ceil(low + 1e-3), high - 1e-3))
