"""Positions the samples of a height field on a planet's ellipsoid."""

from dataclasses import dataclass, field, replace

import numpy as np

from scenec.arrays import Floats, Integers
from scenec.errors import InputError
from scenec.geo import crs
from scenec.geo.ellipsoid import Ellipsoid
from scenec.scene import HeightGrid, Heights, Place
from scenec.scene.geometry import cell_size
from scenec.spatial import affine

_POLE_TOLERANCE = 0.25  # cells; files store their axes with few digits
_ANGLE_TOLERANCE = 1e-8  # degrees


@dataclass(frozen=True, eq=False)
class CurvedSurface:
    """The `Surface` of terrain that lies on a planet.

    A grid that spans all longitudes is closed: its first column is repeated at the end, and a row is added at each pole
    that it nearly reaches.
    """

    shape: tuple[int, int]
    place: Place
    ellipsoid: Ellipsoid
    exaggeration: float = 1.0
    rise: float = 0.0
    """The offset in metres that is added to each height, after the exaggeration."""
    origin: Floats = field(default_factory=lambda: np.zeros(3))
    """The origin that vertex positions are relative to, which keeps a small patch accurate in single precision."""
    axes: tuple[Floats, Floats] | None = None
    """The latitude of each row and the longitude of each column, if they follow parallels and meridians."""
    wraps: bool = False
    first_row: int = 0

    @classmethod
    def of(
        cls, shape: tuple[int, int], place: Place, ellipsoid: Ellipsoid, exaggeration: float, rise: float
    ) -> "CurvedSurface":
        """Creates the surface for a grid with this shape and georeference.

        Unless the grid spans all longitudes, the surface's origin is at the grid's centre.
        """
        surface = cls(shape, place, ellipsoid, exaggeration, rise)
        if axes := surface._find_axes():
            surface = surface._close_seam_and_poles(*axes)
        if surface.wraps:
            return surface
        row, column = (np.array(count // 2) for count in surface.shape)
        return replace(surface, origin=np.nan_to_num(surface.points(row, column, 0)).round())

    @property
    def poles(self) -> tuple[bool, bool]:
        """Returns whether the first row, and whether the last row, collapses to a pole."""
        first, last = np.abs(self.axes[0][[0, -1]]) == 90 if self.axes else (False, False)
        return bool(first), bool(last)

    def degrees(self, rows: Integers, columns: Integers) -> tuple[Floats, Floats]:
        """Returns the longitudes and latitudes of the given samples."""
        if self.axes:
            return self.axes[1][columns], self.axes[0][rows]
        samples = np.stack(np.broadcast_arrays(columns, rows), axis=-1)
        found = crs.in_degrees(affine.apply(self.place.matrix, samples.reshape(-1, 2)), self.place.crs)
        longitudes, latitudes = np.where(np.isfinite(found), found, np.nan).T.reshape(2, *samples.shape[:-1])
        return longitudes, latitudes

    def points(self, rows: Integers, columns: Integers, heights: Heights | float) -> Floats:
        """Returns the (..., 3) positions of the given samples at the given heights, relative to `origin`."""
        altitudes = np.multiply(heights, self.exaggeration, dtype=float) + self.rise
        if np.fmin.reduce(altitudes, axis=None, initial=0) <= -min(self.ellipsoid):
            raise InputError("the terrain is deeper than the planet's radius; give a smaller `exaggeration`")
        points = self.ellipsoid.points(*self.degrees(rows, columns), altitudes)
        points -= self.origin
        return points

    def curvature_drop(self, rows: Integers, columns: Integers) -> Floats:
        """Estimates how far each sample drops below the tangent plane at the samples' centre.

        The result has the shape (rows, columns), and is in metres of height before exaggeration.
        """
        if self.axes:
            down = np.radians(self.axes[0][rows])
            across = np.radians(np.unwrap(self.axes[1], period=360)[columns]) * np.cos(down).max()
        else:
            angle = cell_size(self) / self.ellipsoid.equatorial
            down, across = rows * angle, columns * angle
        squares = (down - down.mean())[:, None] ** 2 + (across - across.mean()) ** 2
        return np.asarray(squares * self.ellipsoid.equatorial / (2 * self.exaggeration))

    def strip(self, grid: HeightGrid, start: int, stop: int) -> Heights:
        """Reads the heights of the surface's rows `start` to `stop`, including samples added at a pole or the seam."""
        rows = (np.arange(start, min(stop, self.shape[0])) - self.first_row).clip(0, grid.shape[0] - 1)
        columns = np.arange(self.shape[1]) % (self.shape[1] - self.wraps)
        heights: Heights = grid[int(rows[0]) : int(rows[-1]) + 1, :][np.ix_(rows - rows[0], columns)]
        for end, is_pole in ((0, self.poles[0] and start == 0), (-1, self.poles[1] and stop >= self.shape[0])):
            if is_pole and not np.isnan(heights[end]).all():
                heights[end] = np.nanmean(heights[end, : self.shape[1] - self.wraps], dtype=float)
        return heights

    def _find_axes(self) -> tuple[Floats, Floats] | None:
        """Returns the row latitudes and column longitudes, or None unless they follow parallels and meridians."""
        rows, columns = (np.arange(count) for count in self.shape)
        (across, skew, west), (_, down, north), _ = self.place.matrix
        if crs.is_geographic(self.place.crs) and not skew and 180 < across * len(columns) < 400:
            return north + down * rows, west + across * columns  # Datum differences are negligible at this scale.
        longitudes, latitudes = self.degrees(rows[[0, len(rows) // 2, -1], None], columns[[0, len(columns) // 2, -1]])
        if not np.maximum(np.ptp(longitudes, axis=0), np.ptp(latitudes, axis=1)).max() < _ANGLE_TOLERANCE:
            return None
        return self.degrees(rows, columns[:1])[1], np.unwrap(self.degrees(rows[:1], columns)[0], period=360)

    def _close_seam_and_poles(self, latitudes: Floats, longitudes: Floats) -> "CurvedSurface":
        """Returns a copy of the surface with these row latitudes and column longitudes.

        If it spans all longitudes, its last column repeats its first, and a row is added at each pole that is near.
        """
        step = (longitudes[-1] - longitudes[0]) / (len(longitudes) - 1)
        count = round(360 / step)
        steps = np.abs(latitudes[[0, -1]] - latitudes[[1, -2]])
        gaps = (90 - np.abs(latitudes[[0, -1]])) / steps
        if gaps.min() < -_POLE_TOLERANCE:
            raise InputError(
                f"the terrain reaches latitude {np.abs(latitudes).max():g}, which is beyond the pole; check its `crs`"
            )
        poles = np.copysign(90, latitudes[[0, -1]])
        latitudes = latitudes.copy()
        latitudes[[0, -1]] = np.where(gaps < _POLE_TOLERANCE, poles, latitudes[[0, -1]])
        if not 2 < count <= len(longitudes):
            return replace(self, axes=(latitudes, longitudes))
        first, last = ((gaps >= _POLE_TOLERANCE) & (gaps < 1 + _POLE_TOLERANCE)).tolist()
        latitudes = np.concatenate([poles[:1] if first else [], latitudes, poles[1:] if last else []])
        axes = latitudes, np.append(longitudes[:count], longitudes[0])
        return replace(self, shape=(len(latitudes), count + 1), axes=axes, wraps=True, first_row=int(first))
