from itertools import pairwise
from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, Field

from scenec.stages import InputFile, Options

Radius = Annotated[float, Field(ge=1, le=1e12)]
Degrees = Annotated[float, Field(ge=-1e6, le=1e6)]


class GlobeOptions(Options):
    """Of the `globe` pass."""

    exaggeration: float = Field(default=1, gt=0, le=1e6)
    """Multiplies heights."""
    ellipsoid: Literal["wgs84", "zhang", "sphere", "mars", "moon"] | Radius | tuple[Radius, Radius] | None = None
    """A name, a radius, or the equatorial and polar radii in metres. If not given, WGS 84; or the terrain's own, where
    its coordinate system is another planet's."""
    texture: InputFile | None = None
    """A picture. One with a place on a map is laid where it belongs. One with none is a map of the world from 180°
    west, if it is twice as wide as high or the terrain goes round the world; otherwise it is stretched over the
    terrain."""
    max_size: int = Field(default=8192, ge=2)
    """The most pixels that the picture keeps on a side."""


class _Key(Options):
    time: float = Field(ge=0, le=1e6)
    """In seconds."""


Key = TypeVar("Key", bound=_Key)


def _in_order(keys: list[Key]) -> list[Key]:
    if any(first.time >= second.time for first, second in pairwise(keys)):
        raise ValueError("each `time` must be later than the one before it")
    return keys


class Stop(_Key):
    """A place that a tour looks down on."""

    lon: Degrees
    """Degrees east."""
    lat: float = Field(ge=-90, le=90)
    """Degrees north."""
    altitude: float = Field(gt=0, le=1e12)
    """Metres above the ellipsoid."""


class TourOptions(Options):
    """Of the `tour` pass."""

    stops: Annotated[list[Stop], Field(min_length=1), AfterValidator(_in_order)]
    """Each has `lon` and `lat` in degrees, `altitude` in metres and `time` in seconds. Give one twice to wait there."""
    smooth: bool = False
    """Whether to curve through the stops on a quaternion spline. Great circles turn sharply at each."""


class Attitude(_Key):
    """A key of `spin`."""

    roll: Degrees = 0
    pitch: Degrees = 0
    yaw: Degrees = 0


class SpinOptions(Options):
    """Of the `spin` pass."""

    keys: Annotated[list[Attitude], Field(min_length=2), AfterValidator(_in_order)] = Field(
        default_factory=lambda: [Attitude(time=0), Attitude(time=20, yaw=360)]
    )
    """Each has `time` in seconds, and `roll` (about X), `pitch` (about -Z) and `yaw` (about Y, which is up) in degrees,
    done in that order. If not given, one turn about Y in 20 seconds."""
    node: str | None = None
    """The name of the node to turn, about its own axes. If not given, everything but cameras and lights."""
