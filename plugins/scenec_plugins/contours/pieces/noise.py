"""Models how reliably the contour lines of a map can be counted."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from scenec.arrays import Floats

# The miss rates at which `exactness` and `wholeness` are one half
_HALF_EXACT = 0.001
_HALF_WHOLE = 0.02


@dataclass(frozen=True)
class NoiseModel:
    """Estimates the error in counting contour lines, from how often the traced lines are broken."""

    miss_rate: float
    """The number of breaks in a length of line that equals the mean distance between lines."""

    @property
    def exactness(self) -> float:
        """The probability that counting the contours between two places gives the true number.

        It is 1 for a clean drawing and near 0 for a scan.
        """
        return 1 / (1 + self.miss_rate / _HALF_EXACT)

    @property
    def wholeness(self) -> float:
        """The probability that a traced line with no loose end is one contour, and not two joined by mistake."""
        return 1 / (1 + (self.miss_rate / _HALF_WHOLE) ** 2)

    def count_error(self, steps: ArrayLike) -> Floats:
        """Returns the standard deviation of the true number of contour lines, given that `steps` were counted."""
        expected = self.miss_rate * (np.asarray(steps) + 2)
        # Lines are lost singly at random, and also in groups, as on a cliff.
        return np.asarray(np.sqrt(2 * expected + expected**2))
