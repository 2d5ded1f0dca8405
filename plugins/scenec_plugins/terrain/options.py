from itertools import pairwise
from typing import Annotated, Self

from pydantic import Field, PositiveFloat, model_validator

from scenec.stages import ColorName, InputFile, Options


class SimplifyOptions(Options):
    """Of the `simplify-terrain` pass."""

    max_error: PositiveFloat = 1
    """How far the surface may stray from any sample, in true metres of height, before exaggeration."""


class SolidOptions(Options):
    """Of the `solid` pass."""

    base: PositiveFloat | None = None
    """Its thickness under the lowest ground, in true metres. If not given, a fiftieth of the longer side."""


class DrapeOptions(Options):
    """Of the `drape` pass."""

    picture: InputFile | None = None
    """A picture, such as the map itself. If both it and the terrain have a place, it is laid where it belongs.
    If not, it is stretched over the terrain."""
    colors: Annotated[list[ColorName], Field(min_length=1)] | None = None
    """Colours from low to high, in place of the natural tints. They also show where the picture is transparent."""
    heights: list[float] | None = None
    """The height of each colour, in true metres. If not given, they are spread from the lowest ground to the top."""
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
