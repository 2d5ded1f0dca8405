"""Finds the pixels at which another known height (a pick) would improve the terrain most."""

import numpy as np

from scenec.arrays import Floats
from scenec_plugins.contours.linking import LinkedLines

_MAX_SUGGESTIONS = 3
_MAX_CANDIDATES = 1000
_MIN_SEPARATION = 6  # The minimum distance between two suggested picks, in mean distances between lines.


def suggested_picks(positions: Floats, weights: Floats, linked: LinkedLines) -> list[tuple[int, int]]:
    """Returns the (x, y) of a few pixels on contour lines at which a height from the user would help most.

    `weights` is the benefit of a known height at each position. Each pixel is central to a cluster of large weights.
    """
    network = linked.network
    heaviest = np.argsort(-weights, kind="stable")[:_MAX_CANDIDATES]
    heaviest = heaviest[weights[heaviest] > weights.max(initial=0) / 20]
    points = network.lines.points[network.points_near(positions[heaviest])]
    weights = weights[heaviest]
    reach = max(_MIN_SEPARATION * network.spacing, max(network.nearest.shape) / 10)
    pixels: list[tuple[int, int]] = []
    while len(points) and len(pixels) < _MAX_SUGGESTIONS:
        distances = np.linalg.norm(points[:, None] - points, axis=2) / reach
        best = (np.sqrt(weights) * (np.exp(-distances) @ weights)).argmax()
        y, x = np.rint(linked.view.to_pixels(points[best])).astype(int).tolist()
        pixels.append((x, y))
        points, weights = points[distances[best] > 1], weights[distances[best] > 1]
    return pixels
