"""Chooses the bands of a raster that contain its heights, and decodes them."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rasterio.enums import ColorInterp
from rasterio.io import DatasetReader

from scenec.errors import InputError
from scenec_plugins.dem.grid import Values
from scenec_plugins.dem.options import DemOptions

# Each entry is (metres per unit of the 24-bit RGB value, the height of black).
_ENCODINGS = {"terrarium": (1 / 256, -32768), "mapbox": (0.1, -10000)}


@dataclass(frozen=True)
class Bands:
    """The bands of a raster that contain its heights, with the function that decodes them."""

    indexes: list[int]
    dtype: np.dtype[Any]
    decode: Callable[[NDArray[Any]], Values]
    """Converts stored (bands, rows, columns) values to a (rows, columns) array."""


def choose_bands(dataset: DatasetReader, options: DemOptions, path: Path) -> Bands:
    """Returns the raster bands that contain the heights: the requested one, the only one, or encoded colours."""
    kinds = dataset.colorinterp
    data_bands = [index for index, kind in enumerate(kinds, 1) if kind != ColorInterp.alpha]
    if options.band and options.band > dataset.count:
        raise InputError(f"the raster has no band {options.band}, only {dataset.count}", path)
    if not data_bands or "complex" in dataset.dtypes[0]:
        raise InputError("the file contains no grid of heights", path)
    # A GeoTIFF's palette is only for display, but in an ordinary image the palette contains the values.
    if not options.band and kinds[0] == ColorInterp.palette and (dataset.driver != "GTiff" or options.encoding):
        entries = dataset.colormap(1)
        palette = np.array([entries.get(index, (0, 0, 0))[:3] for index in range(256)], np.uint8).T
        return Bands([1], np.dtype(np.float64), lambda stored: _from_colors(palette[:, stored[0]], options, path))
    if not options.band and len(data_bands) == 3 and (ColorInterp.red in kinds or options.encoding):
        return Bands(data_bands, np.dtype(np.float64), lambda stored: _from_colors(stored, options, path))
    if options.encoding:
        raise InputError("`encoding` applies only to colour images, and this file is not one", path)
    if not options.band and len(data_bands) > 1:
        raise InputError(f"the raster has {len(data_bands)} bands; give the `band` that contains the heights", path)
    index = options.band or data_bands[0]
    dtype = np.result_type(dataset.dtypes[index - 1], np.float32)
    return Bands([index], dtype, lambda stored: stored[0].astype(dtype))


def _from_colors(colors: NDArray[Any], options: DemOptions, path: Path) -> Values:
    red, green, blue = colors.astype(np.float64)
    if not options.encoding and np.array_equal(red, green) and np.array_equal(red, blue):
        return np.asarray(red)
    encoded: Values = red * 65536 + green * 256 + blue
    if options.encoding:
        scale, offset = _ENCODINGS[options.encoding]
        return encoded * scale + offset
    choices = " or ".join(
        f"{name} ({encoded.min() * scale + offset:.0f} to {encoded.max() * scale + offset:.0f} m)"
        for name, (scale, offset) in _ENCODINGS.items()
    )
    raise InputError(f"the image is in colour, and its height encoding is unknown; give `encoding`: {choices}", path)
