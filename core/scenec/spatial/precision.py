"""Chooses a local origin for coordinates that are too large for single precision."""

import math
from collections.abc import Sequence

_FAR = 1e4  # Beyond this distance, single precision resolves only about a thousandth.


def local_origin(low: Sequence[float], high: Sequence[float]) -> list[float] | None:
    """Returns a rounded point near a bounding box's centre, to subtract from coordinates too large for float32.

    Returns None if the box is close enough to the origin, for its size, to need no offset.
    """
    size = max(top - bottom for bottom, top in zip(low, high, strict=True))
    distance = max(map(abs, (*low, *high)))
    if not size or distance < (4 if distance > _FAR else _FAR) * size:
        return None
    digits = -math.floor(math.log10(size))
    return [round((bottom + top) / 2, digits) + 0.0 for bottom, top in zip(low, high, strict=True)]
