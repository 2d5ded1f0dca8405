"""Options for formats that do not specify their unit of length or their up axis."""

import math
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from scenec.scene import IDENTITY, Node, PhysicalSize, Scene, Transform
from scenec.stages.options import Options
from scenec.units import METRES, unit_named

_METRES = dict[str, float](METRES.items()) | {"in": 0.0254, "kicad": 0.00254}
_SQRT_HALF = math.sqrt(0.5)


def _normalise_unit(value: object) -> object:
    if isinstance(value, str):
        return "in" if value.lower() in ("inch", "inches") else unit_named(value) or value.lower()
    return value


FileUnit = Annotated[
    Literal["m", "cm", "mm", "km", "in", "ft", "kicad"] | Annotated[float, Field(gt=1e-15, lt=1e15)],
    BeforeValidator(_normalise_unit),
]
"""An option type for a model file's unit of length, given by name or as a number of metres."""


class FrameOptions(Options):
    """The base class for the options of a format that does not specify its unit of length or its up axis.

    Example:
        ```python
        from scenec.stages import FrameOptions
        from scenec.testing import cube, scene_of

        scene = FrameOptions(unit="mm").from_file(scene_of(cube()))
        assert scene.bounds()[1].tolist() == [0.001, 0.001, 0.001]
        ```
    """

    unit: FileUnit = "m"
    """The file's unit of length, by name or in metres.

    `kicad` is 0.1 inch. The default leaves coordinates unchanged.
    """
    up: Literal["y", "z", "x"] = "y"
    """The file's up axis. CAD and robot files often use `z`."""

    @property
    def metres(self) -> float:
        """The length of the file's unit, in metres."""
        return _METRES[self.unit] if isinstance(self.unit, str) else self.unit

    def from_file(self, scene: Scene) -> Scene:
        """Converts a scene from the file's unit and axes to metres with Y up. Call it after reading.

        Args:
            scene: The scene in the file's coordinates.

        Returns:
            The scene, under a new root node if a conversion is needed. Its vertices are unchanged.
        """
        scene = self._with_conversion_root(scene, 1)
        if "unit" in self.model_fields_set and scene.size is PhysicalSize.UNKNOWN:
            scene = replace(scene, size=PhysicalSize.METRES)
        return replace(scene, up="y") if "up" in self.model_fields_set else scene

    def to_file(self, scene: Scene) -> Scene:
        """Converts a scene from metres with Y up to the file's unit and axes. Call it before writing.

        Args:
            scene: The scene in metres with Y up.

        Returns:
            The scene, under a new root node if a conversion is needed. Its vertices are unchanged.
        """
        return self._with_conversion_root(scene, -1)

    def _with_conversion_root(self, scene: Scene, direction: int) -> Scene:
        """Returns the scene under a root node that converts its unit and up axis, if they need converting.

        A `direction` of 1 converts from the file's to metres with Y up, and -1 converts back.
        """
        size = float(f"{self.metres**direction:.15g}")
        rotations = {
            "y": IDENTITY.rotation,
            "z": (-direction * _SQRT_HALF, 0.0, 0.0, _SQRT_HALF),
            "x": (0.0, 0.0, direction * _SQRT_HALF, _SQRT_HALF),
        }
        frame = Transform(rotation=rotations[self.up], scale=(size, size, size))
        return scene if frame == IDENTITY else replace(scene, roots=[Node(transform=frame, children=scene.roots)])
