from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from scenec.stages import ColorName, Crs, InputFile, Options, OutputFile, SizePair, StepPair, Unit

PDF_MARK = b"%PDF-"

Edit = tuple[Literal["join", "cut", "wipe", "erase"], float, float, float, float]
Count = Annotated[int, Field(ge=2)]


class ContourOptions(Options):
    """Of the `contours` importer."""

    picks: Annotated[list[tuple[float, float, float]], Field(min_length=1)] | InputFile | None = None
    """Known heights, on lines or between them: x and y in pixels from the top left, and the height. Give a list, or
    the path of a CSV file. They are not needed if the map has legible labels or a colour key."""
    interval: PositiveFloat | None = None
    """The height between neighbouring lines. By default it is read from the map's note, or inferred from the known
    heights. The steps may be uneven if every line has a known height."""
    pixel_size: SizePair | None = None
    """The distance on the ground that a pixel covers. By default it comes from a world file, a GeoTIFF or a GeoPDF,
    or from the map's scale bar, ratio or coordinates."""
    control_points: Annotated[list[tuple[float, float, float, float]], Field(min_length=2)] | InputFile | None = None
    """Pixels whose map coordinates are known: x and y in pixels, and then the easting and the northing in `crs`. Give
    a list, or the path of a CSV file. Four or more also remove the perspective of a photograph."""
    height_unit: Unit | None = None
    """The unit of the picks, of `interval` and of the map's numbers. By default it is the unit in the picks file's
    heading, as in `height_ft`, or else the one that the map states, or else metres."""
    depths: bool | None = None
    """Whether positive numbers are depths. By default this follows from the picks file's heading or the map's text."""
    allow_doubtful: bool = False
    """Whether to write a terrain that is probably wrong, with a warning, instead of failing."""
    ground_unit: Unit | None = None
    """The unit of `pixel_size`, and of a world file or control points with no coordinate system. The default is
    metres."""
    crs: Crs | None = None
    """The coordinate system of the world file, the control points or the numbered axes, such as EPSG:32633."""
    grid_step: StepPair | None = None
    """The number of pixels between samples; 1 gives the image's own size. The default is the finest step that makes
    at most two million samples."""
    method: Literal["plate", "profile", "fringes"] = "plate"
    """`plate` is a smooth surface that stays between its lines. `profile` is Huang and Wang's interpolation along
    rows and columns. `fringes` is `plate` for picks that are only estimates, and need not be on lines."""
    search_radius: float = Field(default=5, gt=0, le=100)
    """How many pixels a click may lie from its line."""
    paper: ColorName | None = None
    """The colour behind a transparent picture. If not given, white; or black, behind pale lines."""
    ink: ColorName | None = None
    """The colour of the contour lines on a printed map. If given, lines of other hues are left out."""
    crop: tuple[NonNegativeInt, NonNegativeInt, Count, Count] | None = None
    """The map's left, top, width and height in pixels, where its frame is not found or only a part is wanted.
    Picks still count from the picture's own corner."""
    edits: list[Edit] = Field(default=[])
    """Corrections, as `scenec label` saves them: a kind, and the x and y of each end of a stroke. `join` links
    two loose ends, `cut` parts a line, `wipe` removes the ink that it runs along, and `erase` each line that it
    touches."""
    lines: bool = False
    """Whether the scene also gets the contours, as lines at their heights."""
    proof: OutputFile | None = None
    """A `.png` file for the picture with the lines that were found, their heights, and the doubtful places."""
    page: PositiveInt | None = None
    """The page of a PDF that has several, from 1."""
    dpi: float = Field(default=200, ge=10, le=2400)
    """The pixels in an inch of a PDF's page."""

    @model_validator(mode="after")
    def _proof_is_a_png(self) -> Self:
        if self.proof and self.proof.path.suffix.lower() != ".png":
            raise ValueError("`proof` must end in .png")
        return self


class LineOptions(Options):
    """Of the `contour-lines` importer."""

    attribute: str | None = None
    """The attribute that holds each line's height. If not given, a usual name, or the lines' own Z."""
    layer: str | None = None
    """The layer of a GeoPackage or a drawing, the folder of a KML file, or the file in an archive."""
    height_unit: Unit | None = None
    """If not given, what the attribute's name or the coordinate system says; or else metres."""
    crs: Crs | None = None
    """The lines' coordinate system, such as EPSG:32633, where the file has none or a wrong one."""
    cell_size: PositiveFloat | None = None
    """Metres between samples. If not given, about a 24th of the usual distance between lines."""


class IsolineOptions(Options):
    """Of the exporters of contour lines."""

    interval: PositiveFloat | None = None
    """Draws new lines at this many metres apart, on any terrain. If not given, the scene's own lines are written."""


class SvgOptions(IsolineOptions):
    """Of the `svg` exporter."""

    width: PositiveFloat = 200
    """The drawing's longer side, in millimetres."""
