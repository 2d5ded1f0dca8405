"""When single precision is not enough."""

import math
from collections.abc import Sequence

_FAR = 1e4  # Beyond it, single precision rounds to a thousandth.


def local_origin(low: Sequence[float], high: Sequence[float]) -> list[float] | None:
    """A round point near a box that lies so far out that single precision would spoil its shape; otherwise None."""
    size = max(top - bottom for bottom, top in zip(low, high, strict=True))
    distance = max(map(abs, (*low, *high)))
    if not size or distance < (4 if distance > _FAR else _FAR) * size:
        return None
    digits = -math.floor(math.log10(size))
    return [round((bottom + top) / 2, digits) + 0.0 for bottom, top in zip(low, high, strict=True)]
