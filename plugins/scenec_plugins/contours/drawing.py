"""The lines of a picture, the bands of paper between them, and which touches which."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from scenec.spatial.rotation import Floats

Labels = NDArray[np.int32]

NEIGHBOURS = ((np.s_[:, :-1], np.s_[:, 1:]), (np.s_[:-1], np.s_[1:]))
_RIDGE_STEPS, _RIDGE_STRIDE = 4, 1.3
_WIDEST_SPACING = 1.5  # times the median band's width


@dataclass(frozen=True)
class Drawing:
    lines: Labels
    """For each pixel its line, from 1, or 0 on paper."""
    bands: Labels
    """For each pixel its band, from 1, or 0 on ink."""
    shores: NDArray[np.int64]
    """Rows of (band, line) that touch."""
    crossings: NDArray[np.int64]
    """Rows of (band, band, line between them, the length of that stretch of line)."""
    points: Floats
    """(row, column) along the middles of the lines, to a fraction of a pixel."""
    point_lines: Labels

    @classmethod
    def of(cls, strength: NDArray[np.float32], lines: Labels) -> "Drawing":
        ink = lines > 0
        bands = band_labels(lines)
        pixels = np.nonzero(ink)
        nearest_paper = ndimage.distance_transform_edt(ink, return_distances=False, return_indices=True)[:, ink]
        nearest_band = bands.copy()
        nearest_band[pixels] = bands[tuple(nearest_paper)]
        depth = np.zeros(ink.shape, np.float32)
        depth[pixels] = np.hypot(*(nearest_paper - pixels))
        middle = np.nonzero(ink & (depth > ndimage.maximum_filter(depth, 3) - 0.5))
        points = _on_the_ridge(np.column_stack(middle).astype(float), strength)
        return cls(lines, bands, shores_of(lines, bands), _crossings(lines, nearest_band), points, lines[middle])

    @property
    def sides(self) -> NDArray[np.int64]:
        """By line, how many bands it touches. A line with only one has a gap, or stops short of the edge."""
        return np.bincount(self.shores[:, 1], minlength=self.lines.max() + 1)

    @property
    def lines_at_the_edge(self) -> set[int]:
        return {*self.lines[[0, -1]].ravel().tolist(), *self.lines[:, [0, -1]].ravel().tolist()}

    @property
    def line_spacing(self) -> float:
        """The mean distance between lines, in pixels: the paper's area over their length. Blank sheet counts little."""
        shores = np.bincount(_touching(self.lines, self.bands)[0], minlength=self.bands.max() + 1)[1:]
        lengths = np.maximum(1, shores * np.pi / 8)  # A line has two sides, each a staircase 4 / pi as long.
        paper = np.bincount(self.bands.ravel())[1:]
        usual = np.quantile(paper / lengths, 0.5, weights=lengths, method="inverted_cdf")
        return float(min(1, _WIDEST_SPACING * usual * lengths.sum() / paper.sum()) * self.bands.size / lengths.sum())


def _on_the_ridge(points: Floats, strength: NDArray[np.float32]) -> Floats:
    """Climbs the blurred ink, whose ridge is the true line. Within a wide line it is level, and points stay."""
    blurred = ndimage.gaussian_filter(strength, 1, mode="nearest")
    slopes, last = np.gradient(blurred), np.array(strength.shape) - 1
    for _ in range(_RIDGE_STEPS):
        here, *rises = (ndimage.map_coordinates(image, points.T, order=1) for image in (blurred, *slopes))
        points = np.clip(points + _RIDGE_STRIDE * np.column_stack(rises) / np.maximum(here, 1e-3)[:, None], 0, last)
    return points


def line_labels(ink: NDArray[np.bool_]) -> Labels:
    """Ink joins at corners too, and paper does not, so a line one pixel wide parts two bands."""
    return np.asarray(ndimage.label(ink, np.ones((3, 3), bool))[0])


def band_labels(lines: Labels) -> Labels:
    return np.asarray(ndimage.label(lines == 0)[0])


def shores_of(lines: Labels, bands: Labels) -> NDArray[np.int64]:
    return counted(_touching(lines, bands))[:, :2]


def _touching(lines: Labels, bands: Labels) -> Labels:
    """The band and the line at each edge between paper and ink."""
    pairs = []
    for before, after in NEIGHBOURS:
        edge = (lines[before] > 0) != (lines[after] > 0)
        pairs.append([labels[before][edge] + labels[after][edge] for labels in (bands, lines)])
    return np.concatenate(pairs, axis=1)


def _crossings(lines: Labels, nearest_band: Labels) -> NDArray[np.int64]:
    triples = []
    for before, after in NEIGHBOURS:
        meet = nearest_band[before] != nearest_band[after]
        sides = np.sort([nearest_band[before][meet], nearest_band[after][meet]], axis=0)
        triples.append([*sides, np.maximum(lines[before][meet], lines[after][meet])])
    return counted(np.concatenate(triples, axis=1))


def counted(columns: Labels) -> NDArray[np.int64]:
    """The distinct rows of a table, each followed by its count. NumPy's own way with rows is far slower."""
    sizes = tuple(columns.max(axis=1, initial=0) + 1)
    keys, counts = np.unique(np.ravel_multi_index(tuple(columns), sizes), return_counts=True)
    return np.column_stack([*np.unravel_index(keys, sizes), counts])
