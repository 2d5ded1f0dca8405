"""Fits the weights in contours/evidence.py:  python scripts/fit_evidence.py DEM ...

Parts of the DEMs are drawn as contours. The weights are those that best predict each line's higher side from its
neighbours' (pseudo-likelihood).
"""

import sys
from collections import defaultdict

import numpy as np
from scipy import ndimage, optimize, special

import scenec
from contour_drawing import draw, jacksboro
from scenec.scene import HeightField
from scenec_plugins.contours.drawing import Drawing
from scenec_plugins.contours.evidence import features_of
from scenec_plugins.contours.ink import find_lines, ink_strength
from scenec_plugins.contours.levels import nesting_of

PICTURES, SIDE, PENALTY = 360, 700, 20


def drawn_part(dem, random):
    """A drawing and its true levels; or None where the part has holes or a sea."""
    cells = min(int(random.integers(70, 150)), *dem.shape)
    row, column = (random.integers(0, length - cells + 1) for length in dem.shape)
    part = dem[row : row + cells, column : column + cells]
    if not np.isfinite(part).all() or (part == part.min()).mean() > 0.1:
        return None
    part = ndimage.gaussian_filter(part, random.uniform(0.7, 1.3), mode="nearest")
    slopes = np.hypot(*np.gradient(heights := ndimage.zoom(part, SIDE / cells, mode="nearest")))
    levels = heights / max(5 * np.quantile(slopes, 0.998), random.uniform(16, 30) * slopes.mean())
    strength = ink_strength(draw(levels, 1, 1.4, 2.7)[0], None)
    return Drawing.of(strength, find_lines(strength, 0.2)), levels


def examples(drawing, levels):
    """For each line its features, times 1 if its second band is the higher and else -1; and its weight."""
    nesting, count = nesting_of(drawing), len(drawing.sides)
    floors = np.floor(ndimage.median(levels, drawing.bands, np.arange(drawing.bands.max() + 1)))
    ups, turning, around = np.zeros(count), np.zeros(count), defaultdict(dict)
    for line, (first, second) in nesting.sides.items():
        ups[line] = floors[second] - floors[first]
        around[first][line], around[second][line] = -1, 1
    if (drawing.sides > 2).any() or (np.abs(ups[list(nesting.sides)]) != 1).any():
        return None
    for sides in around.values():
        for line, side in sides.items():
            if len(others := {ups[other] * sides[other] for other in sides if other != line}) == 1:
                turning[line] -= others.pop() * side
    pairs, of_pairs, of_lines = features_of(drawing, nesting)
    np.add.at(heard := np.zeros((count, of_pairs.shape[1])), pairs, of_pairs[:, None] * ups[pairs[:, ::-1], None])
    weights = np.sqrt(np.bincount(drawing.point_lines, minlength=count)) * (ups != 0)
    return np.column_stack([heard, of_lines, turning]) * ups[:, None], weights


def main(paths):
    dems = [jacksboro(1, 0.01)[0], *(scenec.read(path).find(HeightField)[0].heights for path in paths)]
    random = np.random.default_rng(0)
    parts = filter(None, (drawn_part(dems[number % len(dems)], random) for number in range(PICTURES)))
    features, weights = map(np.concatenate, zip(*filter(None, (examples(*part) for part in parts)), strict=True))

    def cost(found):
        odds = features @ found
        slope = 2 * PENALTY * found - (weights * special.expit(-odds)) @ features
        return PENALTY * found @ found - weights @ special.log_expit(odds), slope

    found = optimize.minimize(cost, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B").x
    print("pairs, lines and turning back:", found.round(2).tolist())


if __name__ == "__main__":
    main(sys.argv[1:])
