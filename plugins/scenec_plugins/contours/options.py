"""Defines the options of the `contours` importer."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from scenec.stages import ColorName, Crs, InputFile, Options, OutputFile, SizePair, StepPair, Unit

PDF_SIGNATURE = b"%PDF-"

Edit = tuple[Literal["join", "cut", "wipe", "erase", "ignore"], float, float, float, float]
Count = Annotated[int, Field(ge=2)]


class ContourOptions(Options):
    """Defines the options of the `contours` importer."""

    picks: Annotated[list[tuple[float, float, float]], Field(min_length=1)] | InputFile | None = None
    """Known heights, on lines or between them: x and y in pixels from the top left, and the height. Give a list, or
    the path of a CSV file. They are not needed if the map has legible labels or a colour key."""
    interval: PositiveFloat | None = None
    """The height between adjacent contour lines. By default it is read from a note on the map, or inferred from the
    known heights. The interval may vary if every line has a known height."""
    pixel_size: SizePair | None = None
    """The distance on the ground that a pixel covers. By default it comes from a world file, a GeoTIFF or a GeoPDF,
    or from the map's scale bar, ratio or coordinates."""
    control_points: Annotated[list[tuple[float, float, float, float]], Field(min_length=2)] | InputFile | None = None
    """Pixels whose map coordinates are known: x and y in pixels, and then the easting and the northing in `crs`. Give
    a list, or the path of a CSV file. Four or more also remove the perspective of a photograph."""
    height_unit: Unit | None = None
    """The unit of the picks, of `interval` and of the map's numbers. The default is the unit in the picks file's
    heading, as in `height_ft`, or else the unit that the map states, or else metres."""
    depths: bool | None = None
    """Whether positive numbers are depths. By default this follows from the picks file's heading or the map's text."""
    read_text: bool = False
    """Whether to read the map's text even if it has no labels and the options give the picks, the interval, the unit
    and the scale. `scenec label` sets this option, so that a conversion uses everything that the page used."""
    allow_doubtful: bool = False
    """Whether to write a terrain that is probably wrong, with a warning, instead of failing."""
    ground_unit: Unit | None = None
    """The unit of `pixel_size`, and of a world file or control points with no coordinate system. The default is
    metres."""
    crs: Crs | None = None
    """The coordinate system of the world file, the control points or the numbered axes, such as EPSG:32633."""
    grid_step: StepPair | None = None
    """The number of pixels between terrain samples; 1 gives a sample for every pixel. The default is the smallest step
    that gives at most two million samples."""
    method: Literal["plate", "profile", "fringes"] = "plate"
    """The interpolation method. `plate` fits a smooth surface that stays between the heights of the adjacent lines.
    `profile` is Huang and Wang's interpolation along rows and columns. `fringes` is `plate` for picks that are only
    estimates, and need not be on lines."""
    search_radius: float = Field(default=5, gt=0, le=100)
    """The greatest distance in pixels between a pick and its line. A pick that is further from every line is a spot
    height."""
    paper: ColorName | None = None
    """The background colour for a transparent image. The default is white, or black if the lines are pale."""
    ink: ColorName | None = None
    """The colour of the contour lines on a printed map. If it is given, lines of other hues are ignored."""
    crop: tuple[NonNegativeInt, NonNegativeInt, Count, Count] | None = None
    """The region to read, as left, top, width and height in pixels. Use it if the map's frame is not found, or to read
    only a part of the map. Picks are still measured from the corner of the whole image."""
    edits: list[Edit] = Field(default=[])
    """Corrections to the traced lines, as `scenec label` saves them. Each is a kind, followed by the x and y of both
    ends of a stroke. `join` connects two loose ends, `cut` splits a line, `wipe` removes the parts of lines that the
    stroke runs along, and `erase` removes every line that the stroke touches. `ignore` discards the printed numbers
    that the stroke starts on, such as a misread label."""
    lines: bool = False
    """Whether to add the contour lines to the scene, as polylines at their heights."""
    proof: OutputFile | None = None
    """The path of a `.png` file to write, which shows the image with the lines that were found, their heights, and the
    uncertain areas."""
    page: PositiveInt | None = None
    """The page to read from a PDF that has several. The first page is 1."""
    dpi: float = Field(default=200, ge=10, le=2400)
    """The resolution at which a PDF page is rendered, in pixels per inch."""

    @model_validator(mode="after")
    def _proof_is_a_png(self) -> Self:
        if self.proof and self.proof.path.suffix.lower() != ".png":
            raise ValueError("`proof` must end in .png")
        return self
