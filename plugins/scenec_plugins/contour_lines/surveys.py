"""Finds a triangulated or point survey in a drawing, and samples it on a grid."""

from itertools import compress
from pathlib import Path
from typing import Literal

import numpy as np
from scipy.spatial import ConvexHull, Delaunay, KDTree, QhullError

from scenec import limits
from scenec.arrays import Floats
from scenec.scene import Heights
from scenec.spatial.runs import concatenated_ranges, subdivided
from scenec.spatial.tin import SurveyTin, point_spacings
from scenec.stages import Context
from scenec_plugins.contour_lines.parts import Part

_MIN_COVERAGE = 0.5  # as a fraction of the area that the drawing's most extensive source of heights covers
_SNAP_DISTANCE = 0.01  # in the drawing's unit, between the end of a breakline and a point
_BREAKLINE_STEPS = 8  # for each point spacing
_MAX_BREAKLINE_STEPS = 256  # for each segment
_EDGE_TOLERANCE = 1e-6  # cells
_OVERLAP_TOLERANCE = 1e-3  # as a fraction of the range of heights


def surveyed_points(parts: list[Part]) -> Floats:
    """Returns a drawing's points. Those at Z = 0 are 2D, and are omitted, if all the others are far from it."""
    points = np.concatenate([np.empty((0, 3)), *(part.points for part in parts if part.kind == "Point")])
    heights = points[points[:, 2] != 0, 2]
    return points[points[:, 2] != 0] if len(heights) > 2 and np.abs(heights).min() > np.ptp(heights) else points


def find_breaklines(parts: list[Part], points: Floats) -> list[Part]:
    """Returns the breaklines, which are the lines that start and end on surveyed points.

    The edge of a ditch does so, for example, but the edge of a roof does not.
    """
    lines = [part for part in parts if part.kind == "LineString" and len(part.points) > 1]
    if not (lines and len(points)):
        return []
    distances, _ = KDTree(points).query([line.points[[0, -1]] for line in lines], distance_upper_bound=_SNAP_DISTANCE)
    return list(compress(lines, np.isfinite(distances).all(axis=1)))


def preferred_source(
    faces: Floats | None, contours: list[Floats], points: Floats
) -> Literal["3D faces", "contours", "points"]:
    """Chooses which of a drawing's (n, 3, 3) faces, its contours and its points describe the ground.

    Faces are preferred to contours, and contours to points, unless they cover much less ground, as buildings do.
    """
    face_area = 0 if faces is None or not faces[..., 2].any() else plan_areas(faces).sum()
    contour_area = _hull_area(np.concatenate(contours)) if contours else 0
    point_area = _hull_area(points) if points[:, 2].any() else 0
    enough = _MIN_COVERAGE * max(face_area, contour_area, point_area)
    return "3D faces" if face_area > enough else "contours" if contour_area >= enough else "points"


def point_triangles(points: Floats, breaklines: list[Part], path: Path) -> Floats:
    """Triangulates surveyed points, and omits the triangles that span areas with no points.

    Breaklines are divided so finely that the Delaunay triangulation follows them.
    """
    _, spacing = point_spacings(points[:, :2], path)
    lengths = [np.linalg.norm(np.diff(line.points[:, :2], axis=0), axis=1) for line in breaklines]
    steps = [np.ceil(each * _BREAKLINE_STEPS / spacing).clip(1, _MAX_BREAKLINE_STEPS).astype(int) for each in lengths]
    limits.GENERATED.check(sum(int(counts.sum()) for counts in steps), path)
    vertices = np.concatenate([points, *map(subdivided, (line.points for line in breaklines), steps)])
    triangles = vertices[Delaunay(vertices[:, :2] - points[0, :2]).simplices]
    is_ground = SurveyTin(points, spacing).contains(triangles[..., :2].mean(axis=1))
    return np.asarray(triangles[is_ground] if is_ground.any() else triangles)


def plan_areas(triangles: Floats) -> Floats:
    """Returns the area of each triangle as seen from above."""
    return np.asarray(np.abs(np.linalg.det(triangles[:, 1:, :2] - triangles[:, :1, :2])) / 2)


def sample_triangles(triangles: Floats, shape: tuple[int, int], path: Path, context: Context) -> Heights:
    """Samples triangles of (row, column, height) vertices on a grid, with NaN where there is none.

    Where triangles overlap, the highest is used, with a warning.
    """
    triangles = triangles[plan_areas(triangles) > _EDGE_TOLERANCE**2]
    owners, rows = _integers_between(triangles[..., 0].min(axis=1), triangles[..., 0].max(axis=1), path)
    # Find where each row crosses the three edges of its triangle, and so the columns that lie between those edges.
    starts = triangles[owners]
    edges = np.roll(starts, -1, axis=1) - starts
    offsets = rows[:, None] - starts[..., 0]
    with np.errstate(all="ignore"):
        fractions = np.nan_to_num(offsets / edges[..., 0]).clip(0, 1)
    is_crossed = np.abs(fractions * edges[..., 0] - offsets) <= 2 * _EDGE_TOLERANCE
    crossings = starts[..., 1:] + fractions[..., None] * edges[..., 1:]
    left, right = (
        crossings[np.arange(len(rows)), np.where(is_crossed, sign * crossings[..., 0], np.inf).argmin(axis=1)]
        for sign in (1, -1)
    )
    spans, columns = _integers_between(left[:, 0], right[:, 0], path)
    widths, rises = (right - left).T
    along = (columns - left[spans, 0]) / widths.clip(_EDGE_TOLERANCE)[spans]
    heights = (left[spans, 1] + along.clip(0, 1) * rises[spans]).astype(np.float32)
    cells = rows[spans], columns
    surface = np.full(shape, np.nan, np.float32)
    np.fmax.at(surface, cells, heights)
    if (surface[cells] - heights > _OVERLAP_TOLERANCE * np.ptp(triangles[..., 2]) + 1e-3).any():
        context.warn("some faces lie above others, and the highest are used; to choose a surface, give `layer`", path)
    return surface


def _integers_between(lows: Floats, highs: Floats, path: Path) -> tuple[np.ndarray, np.ndarray]:
    """Lists the integers in several intervals, and returns the index of each one's interval and its value."""
    firsts = np.ceil(lows - _EDGE_TOLERANCE).astype(int)
    counts = np.floor(highs + _EDGE_TOLERANCE).astype(int) + 1 - firsts
    limits.GENERATED.check(int(counts.sum()), path, "give a larger `cell_size`")
    owners = np.arange(len(counts)).repeat(counts)
    return owners, firsts[owners] + concatenated_ranges(counts)


def _hull_area(points: Floats) -> float:
    try:
        return float(ConvexHull(points[:, :2] - points[0, :2]).volume)
    except QhullError:  # The points lie on one line.
        return 0
