"""A picture as a scene holds it."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Texture:
    """An encoded picture. Texture coordinates run from (0, 0) at its top left to (1, 1) at its bottom right."""

    data: bytes = field(repr=False)
    format: Literal["png", "jpeg"]
    name: str = ""
