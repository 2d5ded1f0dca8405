"""What lies behind a scene."""

from typing import Literal, NamedTuple

from scenec.scene.model.color import Color
from scenec.scene.model.texture import Texture

Side = Literal["front", "back", "left", "right", "top", "bottom"]


class Background(NamedTuple):
    """Colours blend from each angle to the next."""

    sky: list[tuple[float, Color]]
    """Radians from straight up, and the colour there. The last goes on all the way down."""
    ground: list[tuple[float, Color]]
    """Radians from straight down. It ends at the last, and hides the sky up to there."""
    panorama: dict[Side, Texture]
    """Pictures on a cube, in front of both. The front is at -Z."""
