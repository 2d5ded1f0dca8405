"""Colours. They are sRGB, from 0 to 1."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Color = tuple[float, ...]
WHITE = (1.0, 1.0, 1.0)
BLACK = (0.0, 0.0, 0.0)


def to_linear(srgb: ArrayLike) -> NDArray[np.float64]:
    """sRGB values as linear light."""
    values = np.asarray(srgb, float).clip(0, 1)
    return np.asarray(np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4))


def to_srgb(linear: ArrayLike) -> NDArray[np.float64]:
    """Linear light as sRGB values."""
    values = np.asarray(linear, float).clip(0, 1)
    return np.asarray(np.where(values <= 0.0031308, values * 12.92, 1.055 * values ** (1 / 2.4) - 0.055).round(12))


@dataclass(frozen=True)
class ColorRamp:
    """Colours at rising heights, blended between them and constant beyond."""

    heights: tuple[float, ...]
    colors: tuple[Color, ...]

    def at(self, heights: ArrayLike) -> NDArray[np.float32]:
        """(..., 3): the colour at each height."""
        levels = np.asarray(heights)
        colors = np.empty((*levels.shape, 3), np.float32)
        for channel, values in enumerate(zip(*self.colors, strict=True)):
            colors[..., channel] = np.interp(levels, self.heights, values)
        return colors
