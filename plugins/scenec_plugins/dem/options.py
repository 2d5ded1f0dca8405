from typing import Annotated, Literal, Self

from pydantic import AfterValidator, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from scenec.stages import Crs, Options, SizePair, StepPair, Unit

Edges = tuple[float, float, float, float]


def _in_order(edges: Edges) -> Edges:
    west, south, east, north = edges
    if west >= east or south >= north:
        raise ValueError("the order is west, south, east, north (past the date line, write 190 for -170)")
    return edges


class DemOptions(Options):
    """Of the `dem` importer."""

    window: tuple[NonNegativeInt, NonNegativeInt, PositiveInt, PositiveInt] | None = None
    """Read only these cells: column, row, width and height, counted from 0 at the north-west corner."""
    bounds: Annotated[Edges, AfterValidator(_in_order)] | None = None
    """Read only the cells whose centres lie within west, south, east and north, in the map's own coordinates."""
    step: StepPair = (1, 1)
    """Keep every n-th column and row."""
    crs: Crs | None = None
    """The coordinate system, such as EPSG:32633, in place of the file's own."""
    extent: Annotated[Edges, AfterValidator(_in_order)] | None = None
    """Places the grid: its outer west, south, east and north edges on the map."""
    cell_size: SizePair | None = None
    """Ground distance between columns and between rows, in place of what the file says."""
    resolution: PositiveFloat | None = None
    """For scattered points: the size of the cells to make, in the map's unit. About their spacing, if not given."""
    ground_unit: Unit | None = None
    """The unit of `cell_size`, and of coordinates that have no coordinate system. Metres, if not given."""
    height_unit: Unit | None = None
    """The unit of heights, in place of the file's own. Metres, if neither says."""
    height_scale: float | None = None
    """Height = value * height_scale + height_offset, in place of the file's own scale."""
    height_offset: float | None = None
    """See `height_scale`."""
    height_range: tuple[float, float] | None = None
    """The heights of black and of white, in an 8-bit or 16-bit picture."""
    encoding: Literal["terrarium", "mapbox"] | None = None
    """How a colour picture packs heights into red, green and blue."""
    nodata: float | None = None
    """A stored value that marks empty cells, besides any that the file declares."""
    band: PositiveInt | None = None
    """The band that holds the heights, counted from 1, where there are several."""
    variable: str | None = None
    """The NetCDF variable that holds the heights, where there are several."""

    @model_validator(mode="after")
    def _no_rivals(self) -> Self:
        rivals = [
            ("window", "bounds"),
            ("extent", "cell_size"),
            ("band", "encoding"),
            *(("height_range", other) for other in ("height_scale", "height_offset", "encoding")),
        ]
        for first, second in rivals:
            if getattr(self, first) is not None and getattr(self, second) is not None:
                raise ValueError(f"give `{first}` or `{second}`, not both")
        return self
