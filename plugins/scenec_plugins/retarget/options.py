"""The options of the `retarget` pass."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from scenec.stages import InputFile, Options, OutputFile


class RetargetOptions(Options):
    """The options of the `retarget` pass."""

    lengths: Annotated[dict[str, Annotated[float, Field(gt=1e-6, lt=1e6)]], Field(min_length=1)] | None = None
    """New bone lengths in metres, by bone name. The elbows move, and the wrists keep their positions and rotations."""
    target: InputFile | None = None
    """The file with the target skeleton: a rigged glTF, VRM, BVH or CAS file, or an avatar's `asd.xml` or `.jar`."""
    bones: dict[str, str] | None = None
    """Maps source bone names, or standard ones such as `left hand`, to target bones that are not recognised."""
    rig: InputFile | None = None
    """A rig profile in YAML or JSON, which corrects the target's bones, eyes, chin and non-colliding meshes."""
    write_rig: OutputFile | None = None
    """A `.yaml` file to which to write the target's rig profile, including everything that was guessed."""
    face: dict[str, dict[str, float]] | None = None
    """Overrides the standard face mapping: for a source morph, the weights of the target's morphs or expressions."""
    method: Literal["two-link", "vector"] = "two-link"
    """The IK solver: `two-link` uses the law of cosines, and `vector` rotates each bone directly. They agree."""
    plot: OutputFile | None = None
    """A `.png`, `.svg` or `.pdf` file in which to plot the errors over time, compared with just copying rotations."""

    @model_validator(mode="after")
    def _check_combination(self) -> Self:
        if (self.lengths is None) == (self.target is None):
            raise ValueError("give either `lengths` or `target`, but not both")
        if self.target is None and (self.rig or self.write_rig):
            raise ValueError("a rig profile describes a `target`, so it cannot be used with `lengths`")
        if self.write_rig and self.write_rig.path.suffix.lower() not in (".yaml", ".yml"):
            raise ValueError("`write_rig` must end in .yaml or .yml")
        if self.plot and self.plot.path.suffix.lower() not in (".png", ".svg", ".pdf"):
            raise ValueError("`plot` must end in .png, .svg or .pdf")
        return self
