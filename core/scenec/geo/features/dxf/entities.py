"""Converts DXF entities to points, polylines and triangles in the coordinates of their block."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

import numpy as np
from ezdxf.math import OCS
from ezdxf.path import from_hatch
from ezdxf.render.mesh import MeshBuilder

from scenec import limits
from scenec.arrays import Floats
from scenec.spatial.runs import concatenated_ranges

_ARC_STEP = np.radians(1)  # A chord is then within 0.004% of the radius from its arc.
_SPLINE_STEPS = 12  # between two knots
_CLOSING_GAP = 1e-9  # as a fraction of a line's size
_SPLINE_FRAME_VERTEX = 16  # The flag of a control point, which a smoothed polyline does not pass through.


class Geometry(NamedTuple):
    """The geometry of one DXF entity."""

    kind: Literal["Point", "LineString", "Polygon", "Triangles"]
    arrays: list[Floats]
    """Arrays of x, y and z. A polygon has one for each ring, and triangles have one with three rows for each."""


def geometry_of(entity: Any) -> Geometry | None:
    """Returns an entity's geometry, with curves as polylines, or None if its type is not supported."""
    dxf = entity.dxf
    match entity.dxftype():
        case "POINT":
            return Geometry("Point", [_array([dxf.location])])
        case "LINE":
            return _line(_array([dxf.start, dxf.end]))
        case "LWPOLYLINE":
            vertices = np.reshape(entity.lwpoints.values, (-1, 5))
            return _planar_line(vertices[:, :2], vertices[:, 4], entity.closed, dxf.elevation, entity.ocs())
        case "POLYLINE" if entity.is_2d_polyline or entity.is_3d_polyline:
            return _polyline(entity)
        case "POLYLINE" | "MESH":
            return _mesh(entity)
        case "3DFACE":
            corners = _array([dxf.vtx0, dxf.vtx1, dxf.vtx2, dxf.get("vtx3", dxf.vtx2)])
            return _triangles(corners, [range(3 if np.array_equal(corners[2], corners[3]) else 4)])
        case "SOLID" | "TRACE":
            return Geometry("Polygon", [_array(entity.wcs_vertices(close=True))])
        case "CIRCLE" | "ARC":
            start, end = np.radians([dxf.start_angle, dxf.end_angle]) if entity.dxftype() == "ARC" else (0, 0)
            axes = _axes(entity.ocs())
            return _elliptical_arc(np.array(dxf.center.xyz) @ axes, axes[:2] * dxf.radius, start, end)
        case "ELLIPSE":
            axes = _array([dxf.major_axis, entity.minor_axis])
            return _elliptical_arc(np.array(dxf.center.xyz), axes, dxf.start_param, dxf.end_param)
        case "SPLINE":
            return _line(_spline(entity), entity.closed)
        case "HATCH" | "MPOLYGON":
            rings = (_array(path.flattening(np.inf, _SPLINE_STEPS)) for path in from_hatch(entity) if len(path))
            return Geometry("Polygon", [_line(ring, is_closed=True).arrays[0] for ring in rings])
    return None


def _array(vectors: Iterable[Any]) -> Floats:
    return np.array([vector.xyz for vector in vectors], float).reshape(-1, 3)


def _axes(system: OCS) -> Floats:
    """Returns the axes of an object coordinate system, as the rows of a matrix."""
    return _array([system.ux, system.uy, system.uz])


def _line(points: Floats, is_closed: bool = False) -> Geometry:
    """Returns a polyline. If it is closed, or its ends meet, its last vertex is exactly equal to its first."""
    if len(points) > 2 and np.abs(points[-1] - points[0]).max() <= _CLOSING_GAP * np.ptp(points, axis=0).max():
        points, is_closed = points[:-1], True
    return Geometry("LineString", [np.concatenate([points, points[:1]]) if is_closed else points])


def _polyline(entity: Any) -> Geometry:
    vertices = [vertex.dxf for vertex in entity.vertices if not vertex.dxf.flags & _SPLINE_FRAME_VERTEX]
    points = _array(vertex.location for vertex in vertices)
    if entity.is_3d_polyline or not vertices:
        return _line(points, entity.is_closed)
    elevation = entity.dxf.elevation.z
    bulges = np.array([vertex.bulge for vertex in vertices], float)
    if not elevation and np.ptp(points[:, 2]) and not bulges.any():  # Some writers omit the flag of a 3D polyline.
        return _line(points @ _axes(entity.ocs()), entity.is_closed)
    return _planar_line(points[:, :2], bulges, entity.is_closed, elevation or points[0, 2], entity.ocs())


def _planar_line(points: Floats, bulges: Floats, is_closed: bool, elevation: float, system: OCS) -> Geometry:
    """Returns a 2D polyline in 3D. A segment's bulge is the tangent of a quarter of the angle that its arc spans."""
    vertices = points[:, 0] + 1j * points[:, 1]
    vertices = np.append(vertices, vertices[:1]) if is_closed else vertices
    angles = 4 * np.arctan(bulges[: len(vertices) - 1])
    if angles.any():
        counts = np.ceil(np.abs(angles) / _ARC_STEP).astype(int).clip(1)
        limits.GENERATED.check(int(counts.sum()))
        segments = np.arange(len(counts)).repeat(counts)
        fractions, angles = concatenated_ranges(counts) / counts[segments], angles[segments]
        # This is the chord to a point of the arc, divided by the whole chord. It also applies to a straight segment.
        lengths = fractions * np.sinc(fractions * angles / (2 * np.pi)) / np.sinc(angles / (2 * np.pi))
        chords = np.diff(vertices)[segments] * lengths * np.exp(0.5j * angles * (fractions - 1))
        vertices = np.append(vertices[segments] + chords, vertices[-1])
    return _line(np.column_stack([vertices.real, vertices.imag, np.full(len(vertices), elevation)]) @ _axes(system))


def _elliptical_arc(centre: Floats, axes: Floats, start: float, end: float) -> Geometry:
    span = (end - start) % (2 * np.pi)
    is_whole = not 1e-5 < span < 2 * np.pi - 1e-5  # Files give 2 pi with as few as six digits.
    span = 2 * np.pi if is_whole else span
    angles = start + np.linspace(0, span, int(np.ceil(span / _ARC_STEP)) + 1, endpoint=not is_whole)
    return _line(centre + np.column_stack([np.cos(angles), np.sin(angles)]) @ axes, is_whole)


def _spline(entity: Any) -> Floats:
    """Returns points along a spline, which is defined by its control points, or else by its fit points."""
    from scipy.interpolate import BSpline

    if not entity.control_point_count():
        return _through_fit_points(entity)
    spline = entity.construction_tool()
    points, knots = _array(spline.control_points), np.array(spline.knots())
    weights = np.array(spline.weights() or np.ones(len(points)))[:, None]
    curve = BSpline(knots, np.hstack([(points - points[0]) * weights, weights]), spline.degree)
    values = curve(_between(np.unique(knots[spline.degree : len(points) + 1])))
    return np.asarray(points[0] + values[:, :3] / values[:, 3:])


def _through_fit_points(entity: Any) -> Floats:
    """Interpolates fit points as CAD programs do, with a cubic spline whose parameter is the chord length.

    ezdxf's interpolation does not close a closed spline, and builds a matrix with a row and a column for each point.
    """
    from scipy.interpolate import CubicSpline

    (points,) = _line(np.array(list(entity.fit_points), float).reshape(-1, 3), entity.closed).arrays
    knots, distinct = np.unique(np.linalg.norm(np.diff(points, axis=0, prepend=points[:1]), axis=1).cumsum(), True)
    if len(knots) < 2:
        return points
    tangents = (entity.dxf.get(name) for name in ("start_tangent", "end_tangent"))
    ends = [(1, np.array(tangent.normalize().xyz)) if tangent else "natural" for tangent in tangents]
    curve = CubicSpline(knots, points[distinct] - points[0], bc_type="periodic" if entity.closed else ends)
    return np.asarray(points[0] + curve(_between(knots)))


def _between(knots: Floats) -> Floats:
    """Returns the parameter values at which to sample a spline, evenly spaced within each interval between knots."""
    return np.interp(np.arange((len(knots) - 1) * _SPLINE_STEPS + 1) / _SPLINE_STEPS, np.arange(len(knots)), knots)


def _mesh(entity: Any) -> Geometry:
    """Returns the triangles of a polyface mesh, a polygon mesh or a MESH entity."""
    mesh = MeshBuilder.from_mesh(entity) if entity.dxftype() == "MESH" else MeshBuilder.from_polyface(entity)
    return _triangles(_array(mesh.vertices), mesh.faces)


def _triangles(points: Floats, faces: Iterable[Any]) -> Geometry:
    corners = [(face[0], face[index], face[index + 1]) for face in faces for index in range(1, len(face) - 1)]
    return Geometry("Triangles", [points[np.array(corners, int).ravel()]])
