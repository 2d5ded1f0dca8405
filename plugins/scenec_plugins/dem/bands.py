"""Which bands of a raster hold its heights, and how."""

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

# (metres for one count of the 24-bit number RGB, the height of black)
_ENCODINGS = {"terrarium": (1 / 256, -32768), "mapbox": (0.1, -10000)}


@dataclass(frozen=True)
class Bands:
    """The bands of a raster that hold its heights."""

    indexes: list[int]
    dtype: np.dtype[Any]
    decode: Callable[[NDArray[Any]], Values]
    """From (bands, rows, columns) as stored to (rows, columns)."""


def choose_bands(dataset: DatasetReader, options: DemOptions, path: Path) -> Bands:
    """The band that was asked for, or the only one, or those that an `encoding` packs heights into."""
    kinds = dataset.colorinterp
    solid = [index for index, kind in enumerate(kinds, 1) if kind != ColorInterp.alpha]
    if options.band and options.band > dataset.count:
        raise InputError(f"has no band {options.band}, only {dataset.count}", path)
    if not solid or "complex" in dataset.dtypes[0]:
        raise InputError("holds no grid of heights", path)
    # In a GeoTIFF a palette only shows the values; in a plain picture it holds them.
    if not options.band and kinds[0] == ColorInterp.palette and (dataset.driver != "GTiff" or options.encoding):
        entries = dataset.colormap(1)
        palette = np.array([entries.get(index, (0, 0, 0))[:3] for index in range(256)], np.uint8).T
        return Bands([1], np.dtype(np.float64), lambda stored: _from_colors(palette[:, stored[0]], options, path))
    if not options.band and len(solid) == 3 and (ColorInterp.red in kinds or options.encoding):
        return Bands(solid, np.dtype(np.float64), lambda stored: _from_colors(stored, options, path))
    if options.encoding:
        raise InputError("`encoding` is for colour pictures, and this is none", path)
    if not options.band and len(solid) > 1:
        raise InputError(f"has {len(solid)} bands; give the `band` that holds the heights", path)
    index = options.band or solid[0]
    dtype = np.result_type(dataset.dtypes[index - 1], np.float32)
    return Bands([index], dtype, lambda stored: stored[0].astype(dtype))


def _from_colors(colors: NDArray[Any], options: DemOptions, path: Path) -> Values:
    red, green, blue = colors.astype(np.float64)
    if not options.encoding and np.array_equal(red, green) and np.array_equal(red, blue):
        return np.asarray(red)
    packed: Values = red * 65536 + green * 256 + blue
    if options.encoding:
        scale, offset = _ENCODINGS[options.encoding]
        return packed * scale + offset
    readings = " or ".join(
        f"{name} ({packed.min() * scale + offset:.0f} to {packed.max() * scale + offset:.0f} m)"
        for name, (scale, offset) in _ENCODINGS.items()
    )
    raise InputError(f"is in colour, and does not say how it packs heights; give `encoding`: {readings}", path)
