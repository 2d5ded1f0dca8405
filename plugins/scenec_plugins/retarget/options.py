from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from scenec.stages import InputFile, Options, OutputFile


class RetargetOptions(Options):
    """Of the `retarget` pass."""

    lengths: Annotated[dict[str, Annotated[float, Field(gt=1e-6, lt=1e6)]], Field(min_length=1)] | None = None
    """New lengths in metres, by bone name. Shoulders, wrists and the hands' turn stay, and the elbows move."""
    target: InputFile | None = None
    """A file with the skeleton to move to: an `asd.xml`, an avatar's `.jar`, CAS, BVH, a rigged glTF or a VRM."""
    bones: dict[str, str] | None = None
    """For bones that have no standard name: from the source's name, or any standard one, to the target's."""
    face: dict[str, dict[str, float]] | None = None
    """Takes the place of rows of the standard table: for a morph of the source, the weights that it gives to the
    target's morphs or expressions."""
    method: Literal["two-link", "vector"] = "two-link"
    """How the arm's new rotations are found: by the law of cosines, or by turning each bone to its new direction.
    They agree."""
    plot: OutputFile | None = None
    """A `.png`, `.svg` or `.pdf` file for a plot of the errors over time, beside those of copied rotations."""

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if (self.lengths is None) == (self.target is None):
            raise ValueError("give `lengths` or `target`, and not both")
        if self.plot and self.plot.path.suffix.lower() not in (".png", ".svg", ".pdf"):
            raise ValueError("`plot` must end in .png, .svg or .pdf")
        return self
