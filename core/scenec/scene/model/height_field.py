"""Terrain as a regular grid of heights."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scenec.arrays import Floats, Integers
from scenec.scene.model.color import WHITE, ColorRamp
from scenec.scene.model.material import Material
from scenec.scene.model.native import Native
from scenec.scene.model.polygons import Attribute

Heights = NDArray[np.float32]
"""An array of heights in metres, in single precision. NaN marks a hole."""

TERRAIN_MATERIAL = Material(WHITE, double_sided=True)
"""The default material of terrain, which is white and double-sided."""


class HeightGrid(Protocol):
    """A raster of heights that is read by window, as `grid[rows, columns]`. It is an array, or a lazy file reader."""

    @property
    def shape(self) -> tuple[int, ...]:
        """The numbers of rows and columns."""

    def __getitem__(self, window: Any, /) -> NDArray[Any]: ...


class Surface(Protocol):
    """The reference surface from which heights are measured: a plane or a planet.

    It has the samples of its grid, and any extra rows or columns that it needs to close, such as a row for a pole.
    """

    @property
    def shape(self) -> tuple[int, int]:
        """The surface's numbers of rows and columns, including any that are added at a pole or at the seam."""

    @property
    def exaggeration(self) -> float:
        """The length in the scene of one metre of height."""

    @property
    def wraps(self) -> bool:
        """Whether the last column coincides with the first, as on a whole globe."""

    @property
    def poles(self) -> tuple[bool, bool]:
        """Whether the first row, and whether the last row, collapses to a single point at a planet's pole."""

    @property
    def first_row(self) -> int:
        """The surface's index for the height grid's first row: 1 if a pole's row is added before it, or else 0."""

    def points(self, rows: Integers, columns: Integers, heights: Heights | float) -> Floats:
        """Computes the 3D positions of samples. The arguments are broadcast together.

        Args:
            rows: The row of each sample.
            columns: The column of each sample.
            heights: The height of each sample, in metres.

        Returns:
            A (..., 3) array of positions.
        """

    def curvature_drop(self, rows: Integers, columns: Integers) -> Floats:
        """Estimates how far a window of the surface curves away from the tangent plane at its centre.

        Args:
            rows: The rows of the window.
            columns: The columns of the window.

        Returns:
            An array that broadcasts to (rows, columns), in metres of height.
        """

    def strip(self, grid: HeightGrid, start: int, stop: int) -> Heights:
        """Reads the heights of a range of the surface's rows, including samples added at a pole or at the seam.

        Args:
            grid: The height field's grid.
            start: The first of the surface's rows to read.
            stop: The row after the last one to read.

        Returns:
            A (stop - start, columns) array of heights.
        """


@dataclass(frozen=True, eq=False)
class Place:
    """The georeference of a grid, which maps its samples to map coordinates.

    Example:
        ```python
        import numpy as np

        from scenec.scene import Place

        place = Place(np.array([[30.0, 0, 500_000], [0, -30, 4_100_000], [0, 0, 1]]))
        assert (place.matrix @ (2, 1, 1)).tolist() == [500_060, 4_099_970, 1]
        ```
    """

    matrix: Floats
    """The 3 x 3 matrix from (column, row, 1) to the map coordinates (x, y, 1) of that sample's centre."""
    crs: str | None = None
    """The map's coordinate reference system as WKT, if it is known."""

    def sampled(self, column: float, row: float, step_across: float = 1, step_down: float = 1) -> "Place":
        """Returns the georeference of a cropped or subsampled grid.

        Args:
            column: The column of this grid at which the new grid starts.
            row: The row of this grid at which the new grid starts.
            step_across: The number of this grid's columns from one new column to the next.
            step_down: The number of this grid's rows from one new row to the next.

        Returns:
            The new grid's georeference, in the same coordinate reference system.
        """
        return Place(self.matrix @ np.array([[step_across, 0, column], [0, step_down, row], [0, 0, 1]]), self.crs)


class Extent(NamedTuple):
    """The edges of an image that is draped over a grid, measured in the grid's columns and rows."""

    left: float
    """The column of the image's left edge."""
    top: float
    """The row of the image's top edge."""
    right: float
    """The column of the image's right edge."""
    bottom: float
    """The row of the image's bottom edge."""

    @classmethod
    def of(cls, shape: tuple[int, ...], step_across: int = 1, step_down: int = 1) -> "Extent":
        """Returns an image's edges in grid coordinates, where the grid's first sample is the first pixel's centre.

        Args:
            shape: The image's numbers of rows and columns.
            step_across: The number of pixels from one of the grid's columns to the next.
            step_down: The number of pixels from one of the grid's rows to the next.

        Returns:
            The image's outer edges.
        """
        return cls(-0.5 / step_across, -0.5 / step_down, (shape[1] - 0.5) / step_across, (shape[0] - 0.5) / step_down)


class GridShading(NamedTuple):
    """The shading that a file specifies for a height field, as VRML's ElevationGrid does.

    Each attribute has a row for each sample, or for each cell if it is `by_face`.
    """

    colors: Attribute | None = None
    """The colours."""
    normals: Attribute | None = None
    """The normals."""
    texture_coordinates: Attribute | None = None
    """The texture coordinates."""
    crease_angle: float = 0.0
    """Without normals, faces that meet at less than this many radians are shaded as one smooth surface."""
    anticlockwise: bool = True
    """Whether the front of the surface faces up."""


@dataclass(eq=False, repr=False)
class HeightField:
    """Terrain as a regular grid of heights. Columns run east (+X), and rows run south (+Z).

    Example:
        ```python
        import numpy as np

        from scenec.scene import HeightField

        field = HeightField(np.array([[10, 12, 15], [11, np.nan, 18]], np.float32), spacing=(30, 30))
        assert field.size == (60, 30)
        assert field.height_range == (10, 18)
        assert field.has_holes
        ```
    """

    grid: HeightGrid
    """The (rows, columns) heights in metres, with NaN for a hole.

    It may not fit in memory, so prefer to read windows of it.
    """
    spacing: tuple[float, float] = (1.0, 1.0)
    """The distance between columns and the distance between rows, in metres."""
    place: Place | None = None
    """The georeference, if it is known."""
    extent: Extent | None = None
    """The area that a texture covers. By default, it covers the grid's cells."""
    max_error: float | None = None
    """The greatest vertical distance allowed between the triangles and a sample, in metres. None keeps every sample."""
    colors: ColorRamp | None = None
    """The colours by height, which are used if the material has no colour map."""
    material: Material = TERRAIN_MATERIAL
    """The terrain's material."""
    name: str = ""
    """The terrain's name."""
    native: Native | None = None
    """Format-specific data."""
    surface: Surface | None = None
    """The planet on which the terrain lies. None means the plane Y = 0."""
    center: tuple[float, float] = (0.0, 0.0)
    """The X and Z of the grid's centre, for terrain on the plane."""
    home: Floats | None = None
    """The 3 x 3 matrix from the field's (X, Z, 1) to the scene's, at which `place` is valid.

    If the field's world transform differs from this matrix, the terrain has been moved on the map.
    """
    shading: GridShading | None = None
    """The shading from the file.

    With None, the terrain is smooth, and gets default colours by height, lights and a camera when it is written.
    """
    has_scale: bool = True
    """Whether `spacing` is known. If it is only a placeholder, the terrain's proportions are arbitrary."""
    clipped: NDArray[np.bool_] | None = None
    """For terrain that was clipped, whether each sample was removed on purpose, and so is not a void in the data."""

    @property
    def heights(self) -> Heights:
        """The whole grid as an array. A lazy grid is read in full."""
        return np.asarray(self.grid if isinstance(self.grid, np.ndarray) else self.grid[:, :], np.float32)

    @heights.setter
    def heights(self, heights: Heights) -> None:
        self.grid = heights

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and columns."""
        return self.grid.shape[0], self.grid.shape[1]

    @property
    def has_holes(self) -> bool:
        """Whether any sample lacks a height."""
        return bool(np.isnan(self.heights.min()))

    @property
    def height_range(self) -> tuple[float, float]:
        """The minimum and maximum heights, ignoring holes."""
        heights = self.heights
        return float(np.fmin.reduce(heights, axis=None)), float(np.fmax.reduce(heights, axis=None))

    @property
    def size(self) -> tuple[float, float]:
        """The distances in metres from the first column to the last, and from the first row to the last."""
        rows, columns = self.shape
        return (columns - 1) * self.spacing[0], (rows - 1) * self.spacing[1]

    @property
    def grid_to_ground(self) -> Floats:
        """The 3 x 3 matrix from (column, row, 1) to (X, Z, 1)."""
        west, north = np.subtract(self.center, np.divide(self.size, 2))
        return np.array([[self.spacing[0], 0, west], [0, self.spacing[1], north], [0, 0, 1]])

    @property
    def edges(self) -> Extent:
        """The area that a texture covers: `extent`, or the grid's cells if that is None."""
        return self.extent or Extent.of(self.shape)

    def texture_coordinates(self, columns: ArrayLike, rows: ArrayLike) -> NDArray[np.float32]:
        """Computes the texture coordinates of grid samples, for an image that covers the area `HeightField.edges`.

        Args:
            columns: The column of each sample.
            rows: The row of each sample. It is broadcast with `columns`.

        Returns:
            A (..., 2) array of texture coordinates.
        """
        left, top, right, bottom = self.edges
        across = (np.asarray(columns) - left) / (right - left)
        down = (np.asarray(rows) - top) / (bottom - top)
        return np.stack(np.broadcast_arrays(across, down), axis=-1, dtype=np.float32)


def height_range(fields: Iterable[HeightField]) -> tuple[float, float]:
    """Returns the minimum and maximum heights over several height fields."""
    lows, highs = zip(*(field.height_range for field in fields), strict=True)
    return min(lows), max(highs)
