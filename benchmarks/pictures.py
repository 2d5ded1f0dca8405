"""How right the terrain is, on plots and printed maps that are drawn here:  python benchmarks/pictures.py

The figure is the root mean square error, in contour intervals. No other tool reads such pictures, so there is no peer.
"""

import sys
import warnings
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

import scenec
from scenec.scene import HeightField

sys.path.append(str(Path(__file__).resolve().parent.parent / "scripts"))
from contour_drawing import draw, jacksboro
from contour_plots import STYLES, Plot, plot
from training import maps, styles

LIMITS = {"plot": 0.3, "drawing": 0.3, "printed map": 1.2}


class Case(NamedTuple):
    kind: str
    heights: np.ndarray
    interval: float
    picture: Plot


def ground(random: np.random.Generator, shape: tuple[int, int], enlarge: float, smooth: float) -> np.ndarray:
    heights = np.rot90(jacksboro(1, smooth)[0], random.integers(4))
    sides = np.ceil(np.divide(shape, enlarge)).astype(int) + 1
    top, left = random.integers(heights.shape - sides)
    return ndimage.zoom(heights[top : top + sides[0], left : left + sides[1]], enlarge)[: shape[0], : shape[1]]


def round_step(rough: float) -> int:
    return min((5, 10, 20, 25, 40, 50, 100), key=lambda step: abs(np.log(step / rough)))


def cases(random: np.random.Generator) -> Iterator[Case]:
    for style in 2 * STYLES:
        heights = ground(random, (150, 200), random.uniform(2, 4), 3)
        interval = round_step(np.ptp(heights) / 9)
        yield Case("plot", heights, interval, plot(heights, interval, style, random.uniform(95, 140)))
    for _ in range(12):
        heights = ground(random, (700, 700), 8, 1)
        interval = round_step(24 * np.hypot(*np.gradient(heights)).mean())
        image, picks = draw(heights, interval)
        yield Case("drawing", heights, interval, Plot(image, (0, 0, 699, 699), picks[::4]))
    for _ in range(12):
        levels = ground(random, (800, 1000), random.uniform(6, 11), 0.7)
        style = styles.printed(random)
        style.spacing = random.uniform(4, 8)
        style.width = random.uniform(0.6, 1)
        style.index_width = 2 * style.width
        style.index_period = 5
        levels = 30 + levels / np.hypot(*np.gradient(levels)).mean() / style.spacing
        image = Image.fromarray(maps.scanned(maps.surveyed_sheet(random, levels, 40, style)))
        spots = np.mgrid[:4, :3].reshape(2, -1).T * (250, 266) + random.integers(30, 220, (12, 2))
        picks = [[x, y, float(40 * levels[y, x])] for x, y in spots.tolist()]
        yield Case("printed map", 40 * levels, 40, Plot(image, (0, 0, 999, 799), picks))


def error_of(case: Case, folder: Path, **options: object) -> float:
    """NaN if the picture is refused."""
    case.picture.image.save(folder / "map.png")
    (folder / "map.pgw").write_text("1\n0\n0\n-1\n0\n0\n")
    try:
        field = scenec.read(folder / "map.png", crs="EPSG:32633", grid_step=1, **options).find(HeightField)[0]
    except scenec.InputError:
        return np.nan
    left, top = field.place.matrix[:2, 2] * (1, -1)
    rows, columns = case.picture.pixels(case.heights.shape)
    places = np.meshgrid(rows - top, columns - left, indexing="ij")
    found = ndimage.map_coordinates(field.heights, places, order=1, mode="nearest")
    return float(np.sqrt(np.mean((found - case.heights) ** 2)) / case.interval)


if __name__ == "__main__":
    warnings.simplefilter("ignore", scenec.ScenecWarning)
    errors = defaultdict(list)
    with TemporaryDirectory() as scratch:
        for case in cases(np.random.default_rng(2026)):
            options = {"picks": case.picture.picks, "interval": case.interval}
            errors[case.kind, "picks and interval"].append(error_of(case, Path(scratch), **options))
            if case.kind != "drawing":
                errors[case.kind, "no option"].append(error_of(case, Path(scratch)))
    for (kind, given), found in errors.items():
        right = np.count_nonzero(np.less_equal(found, LIMITS[kind]))
        print(
            f"{kind}, {given}: {right} of {len(found)} within {LIMITS[kind]}, {np.isnan(found).sum()} refused; "
            f"median {np.nanmedian(found):.2f}, worst {np.nanmax(found):.2f}"
        )
