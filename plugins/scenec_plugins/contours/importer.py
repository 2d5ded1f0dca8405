"""Implements the `contours` importer, which converts an image of a map to terrain."""

import math
from contextlib import suppress
from pathlib import Path

import numpy as np

from scenec.errors import InputError
from scenec.scene import HeightField, Scene
from scenec.stages import Context
from scenec.terrain import isolines
from scenec.units import unit_named
from scenec_plugins.contours.analysis import PROGRESS_TOTAL, MapAnalysis
from scenec_plugins.contours.check import verdict
from scenec_plugins.contours.check.proof import draw_proof
from scenec_plugins.contours.draft import DraftTerrain
from scenec_plugins.contours.evidence.picks import load_picks, within_crop
from scenec_plugins.contours.georeferencing.control_points import fit_control_points
from scenec_plugins.contours.georeferencing.map_scale import read_scale
from scenec_plugins.contours.georeferencing.terrain import georeferenced_terrain, has_given_scale
from scenec_plugins.contours.options import ContourOptions
from scenec_plugins.contours.page.loading import Page, open_map

_DEFAULT_SAMPLES = 2_000_000


def read_contours(path: Path, options: ContourOptions, context: Context) -> Scene:
    """Returns the terrain of a map image, and reports what was read and what was assumed.

    Raises an error if the terrain is probably wrong, unless `allow_doubtful` is set.
    """
    picks, heading = load_picks(options.picks or [])
    control_fit = fit_control_points(options.control_points, options.crs) if options.control_points else None
    page = open_map(path, options, context)
    picks = within_crop(picks, options.crop, path, context)
    step = grid_step(page, options)
    has_scale = has_given_scale(page, options)
    is_complete = picks and options.interval and has_scale and (options.height_unit or unit_named(heading))

    warnings: list[str] = []
    with context.progress("reading the map", PROGRESS_TOTAL) as advance:
        analysis = MapAnalysis(page, advance, needs_text=options.read_text or not is_complete)
        try:
            draft, units = analysis.draft(options, picks, heading, step, warnings.append)
        except InputError:
            _write_proof(analysis, None, options, context)
            raise
    _write_proof(analysis, draft, options, context)
    if rejection := verdict.rejection(draft):
        if not options.allow_doubtful:
            rejection.message += ". `scenec label` shows what was read, and `allow_doubtful` writes the terrain anyway"
            raise rejection
        warnings.append(rejection.message)
    for message in filter(None, [*warnings, None if rejection else verdict.uncertainty_warning(draft)]):
        context.warn(message, path)

    map_scale = None if has_scale else read_scale(analysis.sheet(options), page, draft.corners)
    facts = [
        units.description,
        verdict.describe_source(draft, options.interval, analysis.sheet(options).notes.interval),
    ]
    facts += [f"{np.mean(map_scale.pixel_size):.4g} m per pixel (read from {map_scale.source})"] if map_scale else []
    if control_fit and not control_fit.is_affine:  # Four points always fit, so this is the only sign of a mistyped one.
        facts.append(f"a perspective of {control_fit.foreshortening(page.picture.image.size):.0%} removed")
    context.report(f"{path.name}: {'; '.join([*facts, verdict.describe_agreement(draft)])}")
    surface = draft.surface * np.float32(units.metres)
    scene = Scene([georeferenced_terrain(surface, draft.area, page, options, context, control_fit, map_scale)])
    if options.lines:
        scene.roots[0].content.append(isolines(scene.find(HeightField)[0], draft.levels * units.metres))
    return scene


def grid_step(page: Page, options: ContourOptions) -> tuple[int, int]:
    """Returns the number of pixels between the terrain's samples, across and down."""
    return options.grid_step or (math.ceil(math.sqrt(math.prod(page.picture.image.size) / _DEFAULT_SAMPLES)),) * 2


def _write_proof(analysis: MapAnalysis, draft: DraftTerrain | None, options: ContourOptions, context: Context) -> None:
    """Writes the proof image if the user asked for one. It is kept even if the job fails, when it is needed most."""
    if options.proof:
        linked = draft.lines.linked if draft and draft.lines else None
        if not draft:
            with suppress(InputError):
                linked = analysis.linked(options)
        image = draw_proof(analysis.page.picture.image, linked, draft)
        with context.create_diagnostic(options.proof.path) as stream:
            image.save(stream, "PNG", compress_level=1)
