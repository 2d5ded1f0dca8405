from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat

from scenec.stages import ColorName, Crs, InputFile, Options, SizePair, StepPair, Unit

Edit = tuple[Literal["join", "cut", "erase"], float, float, float, float]
Count = Annotated[int, Field(ge=2)]


class ContourOptions(Options):
    picks: Annotated[list[tuple[float, float, float]], Field(min_length=1)] | InputFile | None = None
    """Clicks near lines: x and y in pixels from the top left, and the line's height. Either a list, or the path of a
    CSV file. If not given, the heights printed in the lines are read, which needs the extra `ocr`."""
    interval: PositiveFloat | None = None
    """The height between neighbouring lines. With it, lines that have no click are worked out from the others.
    If not given, it is taken from clicks on neighbouring lines; or steps may be uneven, if every line has a click."""
    pixel_size: SizePair | None = None
    """The ground that a pixel covers. Not needed where a world file or a GeoTIFF places the picture."""
    height_unit: Unit | None = None
    """The unit of `interval` and of the picks' heights. If not given, the unit in the picks file's heading, as in
    `height_ft`, or else metres."""
    ground_unit: Unit | None = None
    """The unit of `pixel_size`, and of a world file that has no coordinate system. Metres, if not given."""
    crs: Crs | None = None
    """The coordinate system of the picture's world file, such as EPSG:32633."""
    grid_step: StepPair | None = None
    """Pixels between samples; 1 gives the picture's own size. If not given, the finest step that makes at most
    two million samples."""
    method: Literal["plate", "profile", "fringes"] = "plate"
    """`plate` is a smooth surface that stays between its lines. `profile` is Huang and Wang's interpolation along
    rows and columns. `fringes` needs no whole lines, and is taken in any case where they are too dense to trace."""
    search_radius: float = Field(default=5, gt=0, le=100)
    """How many pixels a click may lie from its line."""
    paper: ColorName | None = None
    """The colour between the lines. If not given, the picture's commonest."""
    ink: ColorName | None = None
    """The colour of the contour lines on a printed map. If not given, that of the lines at the picks."""
    crop: tuple[NonNegativeInt, NonNegativeInt, Count, Count] | None = None
    """The map's left, top, width and height in pixels, to leave out a sheet's collar. Picks still count from the
    picture's own corner."""
    edits: list[Edit] = Field(default=[])
    """Corrections, as `scenec label` saves them: `join`, `cut` or `erase`, and the x and y of each end of a
    stroke."""
    lines: bool = False
    """Whether the scene also gets the contours, as lines at their heights."""


class LineOptions(Options):
    attribute: str | None = None
    """The attribute that holds each line's height. If not given, a usual name, or GeoJSON's third coordinate."""
    height_unit: Unit | None = None
    """Metres, if not given."""
    crs: Crs | None = None
    """The lines' coordinate system, such as EPSG:32633, where the file has none or a wrong one."""
    cell_size: PositiveFloat | None = None
    """Metres between samples. If not given, about a 24th of the usual distance between lines."""


class GeoJsonOptions(Options):
    interval: PositiveFloat | None = None
    """Draws new lines at this many metres apart, on any terrain. If not given, the scene's own lines are written."""
