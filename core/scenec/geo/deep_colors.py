"""Colour rasters of more than 8 bits, as pictures to look at."""

from pathlib import Path

import numpy as np
from PIL import Image
from rasterio.enums import ColorInterp
from rasterio.io import DatasetReader

from scenec import limits

_COLORS = (ColorInterp.red, ColorInterp.green, ColorInterp.blue)
_BRIGHT = 99.5  # percentile. Clouds and glints lie above it.
_SAMPLED = 2**20


def read_deep_colors(dataset: DatasetReader, path: Path) -> Image.Image:
    """In 8 bits. One that leaves the top half of its range empty is brightened until its brightest ground is white."""
    limits.CELLS.check(dataset.width * dataset.height, path)
    kinds = list(dataset.colorinterp)
    indexes = [kinds.index(color) + 1 for color in _COLORS] if set(_COLORS) <= set(kinds) else [1, 2, 3]
    bands = dataset.read(indexes)
    alpha = np.where(np.isfinite(bands).all(axis=0), dataset.dataset_mask(), 0).astype(np.uint8)
    seen = bands[:, alpha > 0]
    bright = float(np.percentile(seen[:, :: max(1, seen.shape[1] // _SAMPLED)], _BRIGHT)) if seen.size else 0
    full = np.iinfo(bands.dtype).max if bands.dtype.kind in "iu" else 1
    white = full if full / 2 < bright <= full or bright <= 0 or bands.dtype == np.uint8 else bright
    planes = [np.rint(np.nan_to_num(band * np.float32(255 / white)).clip(0, 255)).astype(np.uint8) for band in bands]
    return Image.fromarray(np.dstack(planes if alpha.all() else [*planes, alpha]))
