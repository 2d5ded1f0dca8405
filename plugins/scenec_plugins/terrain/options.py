from itertools import pairwise
from typing import Annotated, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from scenec.stages import ColorName, Crs, InputFile, Options, one_or

Side = Annotated[int, Field(ge=2)]


class SimplifyOptions(Options):
    """Of the `simplify-terrain` pass."""

    max_error: PositiveFloat = 1
    """How far the surface may stray from any sample, in true metres of height, before exaggeration."""


class SolidOptions(Options):
    """Of the `solid` pass."""

    base: PositiveFloat | None = None
    """Its thickness under the lowest ground, in true metres. If not given, a fiftieth of the longer side."""
    width: PositiveFloat | None = None
    """Makes it a print whose longer side is this many millimetres. `base_mm` or `tiles` alone make it 180."""
    base_mm: PositiveFloat | None = None
    """The print's thickness under the lowest ground, in millimetres."""
    tiles: tuple[PositiveInt, PositiveInt] = (1, 1)
    """Cuts it into so many columns and rows of pieces, for a print that is larger than the bed."""

    @model_validator(mode="after")
    def _one_base(self) -> Self:
        if self.base and self.base_mm:
            raise ValueError("give `base` or `base_mm`, not both")
        return self


class ClipTerrainOptions(Options):
    """Of the `clip` pass."""

    bounds: tuple[float, float, float, float] | None = None
    """West, south, east and north, on the terrain's map or in `crs`."""
    polygon: InputFile | None = None
    """A vector file. The ground outside its polygons becomes a hole."""
    crs: Crs | None = None
    """The coordinate system of `bounds`, or of a `polygon` that states none. EPSG:4326 is longitude and latitude."""
    layer: str | None = None
    """The layer of `polygon`, where it has several."""

    @model_validator(mode="after")
    def _one_outline(self) -> Self:
        if (self.bounds is None) == (self.polygon is None):
            raise ValueError("give `bounds` or `polygon`, and not both")
        if self.bounds and (self.bounds[0] >= self.bounds[2] or self.bounds[1] >= self.bounds[3]):
            raise ValueError("the order of `bounds` is west, south, east, north")
        return self


class FillOptions(Options):
    """Of the `fill-voids` pass."""

    edges: bool = False
    """Whether to fill holes that reach the terrain's edge too, such as a sea, or what `clip` took away."""


class HeightmapOptions(Options):
    """Of the `heightmap` exporter."""

    size: Annotated[tuple[Side, Side], one_or(2, Side)] | None = None
    """Its columns and rows, or one number for both. If not given, a PNG has the terrain's own, and a raw file the next
    square that Unity takes: 513, 1025, 2049 or 4097."""


class DrapeOptions(Options):
    """Of the `drape` pass."""

    picture: InputFile | None = None
    """A picture, such as the map itself. If both it and the terrain have a place, it is laid where it belongs.
    If not, it is stretched over the terrain."""
    colors: Annotated[list[ColorName], Field(min_length=1)] | None = None
    """Colours from low to high, in place of the natural tints. They also show where the picture is transparent."""
    heights: list[float] | None = None
    """The height of each colour, in true metres. If not given, they are spread from the lowest ground to the top."""
    lines: InputFile | None = None
    """A GPX track or another vector file, whose lines are laid on flat terrain."""
    layer: str | None = None
    """The layer of `lines`, where it has several."""
    line_color: ColorName = Field(default="red", validate_default=True)
    """The colour of `lines`."""
    max_size: int = Field(default=8192, ge=2)
    """The most pixels that the picture keeps on a side. Many graphics cards take no more than the default."""

    @model_validator(mode="after")
    def _a_height_for_each_color(self) -> Self:
        if self.heights is not None:
            if len(self.heights) != len(self.colors or ()):
                raise ValueError("give as many `heights` as `colors`")
            if any(low > high for low, high in pairwise(self.heights)):
                raise ValueError("`heights` must rise")
        return self


class ReliefOptions(Options):
    """Of the `relief` exporter."""

    width: int | None = Field(default=None, ge=2)
    """The picture's width in pixels. If not given, it has about one for each sample."""
    azimuth: float = 315
    """Where the light comes from, in degrees clockwise from north."""
    altitude: float = Field(default=45, gt=0, le=90)
    """The light's height above the horizon, in degrees."""
    exaggerate: PositiveFloat | None = None
    """Multiplies slopes, for the shading alone. If not given, very gentle ground is steepened until it shows."""
