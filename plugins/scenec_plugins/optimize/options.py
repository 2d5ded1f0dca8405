from typing import Annotated, Self

from pydantic import Field, PositiveInt, model_validator

from scenec.stages import NamePatterns, Options

Share = Annotated[float, Field(gt=0, le=1)]


class KeepOptions(Options):
    """Of the passes that take nodes away."""

    keep: NamePatterns = ()
    """Names of nodes to leave in place. `*` and `?` are wildcards."""


class OptimizeOptions(KeepOptions):
    """Of the `optimize` pass."""


class SimplifyOptions(Options):
    """Of the `simplify` pass."""

    error: Share | None = None
    """How far a surface may move, as a share of its mesh's size. With no `ratio` either, it is 0.001."""
    ratio: Share | None = None
    """The share of the triangles to aim for. With `error`, it stops at whichever comes first."""
    keep_borders: bool = True
    """Whether open edges stay as they are, so that no crack opens between neighbouring meshes."""


class ResizeOptions(Options):
    """Of the `resize-textures` pass."""

    max_size: PositiveInt = 2048
    """The most pixels that a texture keeps on a side."""


class SelectOptions(Options):
    """Of the `select` pass."""

    keep: NamePatterns = ()
    """Names of the nodes to keep, with all that is under them. `*` and `?` are wildcards."""
    drop: NamePatterns = ()
    """Names of the nodes to drop, with all that is under them."""

    @model_validator(mode="after")
    def _something_to_do(self) -> Self:
        if not (self.keep or self.drop):
            raise ValueError("give `keep`, `drop`, or both")
        return self
