"""Finds where the map ends, in a picture that has a frame or a blank margin round it."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from scenec.errors import InputError
from scenec.spatial.rotation import Floats
from scenec_plugins.contours.drawing import Labels, band_labels, shores_of
from scenec_plugins.contours.picks import Pick

_REACH = 4  # pixels: lines that end this near to one another's ends, or to the picture's, end at one edge
_WIDEST_END = 14  # pixels
_RULED = 0.9  # of a side's length; ticks may stick out beyond the frame


class Area(NamedTuple):
    rows: slice
    columns: slice

    def continued(self, strength: NDArray[np.float32]) -> NDArray[np.float32]:
        """The ink within the area, with its lines drawn straight on to the picture's edge."""
        beyond = [(part.start, length - part.stop) for part, length in zip(self, strength.shape, strict=True)]
        return np.pad(strength[self], beyond, mode="edge")

    def holds(self, points: Floats, margin: float = 0) -> NDArray[np.bool_]:
        """Which (row, column) points lie at least `margin` within it."""
        first, last = np.array([(part.start, part.stop - 1) for part in self]).T
        return np.asarray(((points >= first + margin) & (points <= last - margin)).all(axis=1))

    def kept(self, shape: tuple[int, ...]) -> "Area":
        """The part of the picture that becomes terrain. A sliver of margin is not worth a change of size."""
        ends = zip(self, shape, strict=True)
        return Area(*(slice(p.start * (p.start > _REACH), p.stop if p.stop < n - _REACH else n) for p, n in ends))


def cropped_area(size: tuple[int, int], crop: tuple[int, int, int, int] | None) -> Area:
    left, top, width, height = crop or (0, 0, *size)
    if left + width > size[0] or top + height > size[1]:
        raise InputError(f"`crop` reaches past its {size[0]} x {size[1]} pixels")
    return Area(slice(top, top + height), slice(left, left + width))


def inside_frame(lines: Labels, picks: list[Pick], radius: float) -> Area | None:
    """What a ruled rectangle holds, unless it is a contour line itself."""
    boxes = ndimage.find_objects(lines)
    number, box = max(enumerate(boxes, 1), key=lambda found: lines[found[1]].size)
    own, inner = lines[box] == number, []
    for cover in (own.mean(axis=1), own.mean(axis=0)):
        ruled = np.flatnonzero(cover > _RULED)
        first, last = ruled[ruled < 0.1 * len(cover)], ruled[ruled > 0.9 * len(cover)]
        if not (first.size and last.size):
            return None
        inner.append(slice(int(first[-1]) + 2, int(last[0]) - 1))  # A pixel more, for the rule's soft edge.
    area = Area(*(slice(b.start + part.start, b.start + part.stop) for b, part in zip(box, inner, strict=True)))
    is_frame = own[tuple(inner)].any() or area.holds(np.array([(pick.y, pick.x) for pick in picks]), radius).all()
    return area if is_frame else None


def inside_margin(lines: Labels, clicked: Collection[int]) -> Area | None:
    """The box on whose sides lines stop short, and so fail to part the bands on their two sides."""
    boxes, sides = ndimage.find_objects(lines), np.bincount(shores_of(lines, band_labels(lines))[:, 1])
    # Negated on the far sides, so that on all four a smaller number is further out.
    reach = {line: np.array([(part.start, -part.stop) for part in boxes[line - 1]]) for line in clicked}
    outermost, picture = np.min(list(reach.values()), axis=0), np.array([(0, -length) for length in lines.shape])
    edges, every = picture.copy(), np.array([[(part.start, -part.stop) for part in box] for box in boxes])
    is_shared = (np.abs(every - outermost) <= _REACH).sum(axis=0) > 1  # One line alone is a ring with a gap.
    for line in (line for line in clicked if line < len(sides) and sides[line] == 1):
        for axis, far in np.argwhere(reach[line] <= outermost + _REACH):
            at_the_edge = reach[line][axis, far] <= picture[axis, far] + _REACH
            if at_the_edge or (is_shared[axis, far] and _ends_at(lines[boxes[line - 1]] == line, axis, far)):
                edges[axis, far] = max(edges[axis, far], reach[line][axis, far] + 1)
    is_crossed = ((every < edges - 2 * _REACH) & (-every[..., ::-1] > edges + _WIDEST_END)).sum(axis=0) > 1
    edges = np.where(is_crossed, picture, edges)  # Where other lines run on, this one only has a gap.
    if (edges == picture).all() or (-edges.sum(axis=1) < 2 * _REACH).any():
        return None
    return Area(*(slice(int(start), int(-stop)) for start, stop in edges))


def _ends_at(line: NDArray[np.bool_], axis: int, far: bool) -> bool:
    """Whether a line meets this side of its box head on. A ring with a gap only grazes its sides."""
    strip = np.moveaxis(line, axis, 0)[np.s_[-_REACH:] if far else np.s_[:_REACH]].any(axis=0)
    runs = np.diff(np.flatnonzero(np.diff(strip, prepend=False, append=False)))[::2]
    return bool(runs.min() <= _WIDEST_END)
