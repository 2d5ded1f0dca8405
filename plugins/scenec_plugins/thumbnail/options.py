"""The options of the `thumbnail` and `animated-image` exporters."""

from typing import Literal

from pydantic import Field

from scenec.stages import ClipOptions, ColorName, Options


class ThumbnailOptions(Options):
    """The options of the `thumbnail` exporter."""

    width: int = Field(default=512, ge=4, le=4096)
    """The width and height of the image, in pixels."""
    turn: float = 35
    """The camera's azimuth, in degrees to the right of the scene's front, which is +Z."""
    tilt: float = Field(default=25, ge=-90, le=90)
    """The camera's elevation above the horizon, in degrees."""
    background: ColorName | None = None
    """The background colour. By default, the background is transparent."""


class AnimatedImageOptions(ClipOptions):
    """The options of the `animated-image` exporter."""

    width: int = Field(default=320, ge=4, le=4096)
    """The width and height of the image, in pixels."""
    rate: float = Field(default=25, gt=0, le=50)
    """The frame rate, in frames per second."""
    framing: Literal["auto", "upper-body", "whole"] = "auto"
    """What the image shows. `auto` shows the upper body for a sign, and the whole scene for any other clip."""
    turn: float | None = None
    """The camera's azimuth, in degrees. The default is 0 from an upper body's front, or 35 from a whole scene's +Z."""
    tilt: float | None = Field(default=None, ge=-90, le=90)
    """The camera's elevation above the horizon, in degrees. The default is 0 for an upper body, and otherwise 25."""
    background: ColorName | None = None
    """The background colour. By default, a WebP is transparent and a GIF is white."""
