"""From a picture and its picks to terrain."""

import math
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from scenec.errors import InputError
from scenec.geo.isolines import isolines
from scenec.geo.picture import read_picture
from scenec.geo.units import METRES, unit_named
from scenec.scene import HeightField, Scene
from scenec.spatial.rotation import Floats
from scenec.stages import Context
from scenec_plugins.contours.bands import band_limits
from scenec_plugins.contours.edges import Area
from scenec_plugins.contours.finding import traced
from scenec_plugins.contours.known_lines import KnownLines, known_lines
from scenec_plugins.contours.options import ContourOptions
from scenec_plugins.contours.picks import Pick, holds_depths, load_picks, within_crop
from scenec_plugins.contours.placing import placed_terrain
from scenec_plugins.contours.plate import MOST_NODES, ROUNDS, plate_surface
from scenec_plugins.contours.profile import profile_surface
from scenec_plugins.contours.spots import agreeing_with, with_spots

_DEFAULT_SAMPLES = 2_000_000


def read_contours(path: Path, options: ContourOptions, context: Context) -> Scene:
    picks, heading = load_picks(options.picks or [])
    picture, picks = read_picture(path, context), within_crop(picks, options.crop, path, context)
    width, height = picture.image.size
    if min(width, height) < 2:
        raise InputError(f"its {width} x {height} pixels make no surface")
    step = options.grid_step or (math.ceil(math.sqrt(width * height / _DEFAULT_SAMPLES)),) * 2

    with context.progress("tracing lines, fitting the surface", 1 + ROUNDS) as advance:
        found = traced(picture.image, picks, options)
        advance(1)
        if found:
            known = known_lines(found, picks, options, path, context)
            surface, area = surface_of(known, step, options, path, context, advance), known.area
            levels = np.unique(known.heights[~np.isnan(known.heights)])
        else:
            surface, area, levels = _from_fringes(picture.image, picks, step, options, path, context)

    unit = METRES[options.height_unit or unit_named(heading) or "m"] * (-1 if holds_depths(heading, levels) else 1)
    surface *= unit
    scene = Scene([placed_terrain(surface, area, picture, step, options, context)])
    if options.lines:
        scene.roots[0].content.append(isolines(scene.find(HeightField)[0], levels * unit))
    return scene


def _from_fringes(
    image: Image.Image, picks: list[Pick], step: tuple[int, int], options: ContourOptions, path: Path, context: Context
) -> tuple[NDArray[np.float32], Area, Floats]:
    """Also the heights of its lines."""
    from scenec_plugins.contours.fringes.reading import DenseMap

    dense = DenseMap.of(image, options)
    surface = dense.fitted(picks, interval := options.interval, step, path, context).surface
    if options.method != "fringes":
        context.warn(
            "its lines are too dense or broken to trace one by one, so `method: fringes` is used; "
            "far from a pick, heights may be some intervals off",
            path,
        )
    assert interval
    return surface, dense.area, np.arange(np.ceil(surface.min() / interval), surface.max() / interval) * interval


def surface_of(
    known: KnownLines,
    step: tuple[int, int],
    options: ContourOptions,
    path: Path,
    context: Context,
    advance: Callable[[float], None],
    most_nodes: int = MOST_NODES,
) -> NDArray[np.float32]:
    drawing, heights, _, spots = known
    if options.method == "profile":
        return profile_surface(drawing.lines, heights, step)
    interval = _usual_step(heights, options, path, context)
    limits = band_limits(drawing, heights, interval, is_even=options.interval is not None)
    limits = agreeing_with(spots, limits, drawing, heights)
    return plate_surface(*with_spots(drawing, heights, list(spots)), limits, interval, step, advance, most_nodes)


def _usual_step(heights: Floats, options: ContourOptions, path: Path, context: Context) -> float:
    levels = np.unique(heights[~np.isnan(heights)])
    if len(levels) > 1:
        return options.interval or float(np.quantile(np.diff(levels), 0.5, method="lower"))
    if options.interval is None:
        raise InputError("all its picks have one height, which tells nothing of the relief; give `interval`")
    context.warn("all its picks have one height, so the ground is taken to rise from the picture's edge", path)
    return options.interval
