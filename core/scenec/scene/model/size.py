"""The physical meaning of a scene's lengths."""

from enum import Enum


class PhysicalSize(Enum):
    """Says whether a scene's lengths are true size, a scale model or unknown, which decides its size as a 3D print."""

    METRES = "metres"
    """The lengths are the true size, in metres."""
    PRINT = "print"
    """The scene is a scale model for printing. The lengths are the size of the print, in metres."""
    GROUND = "ground"
    """The scene is terrain that has been closed into a solid. It must still be scaled down to be printed."""
    UNSCALED_GROUND = "unscaled ground"
    """The scene is such a solid, from a map of unknown scale. Its proportions are arbitrary."""
    UNKNOWN = "unknown"
    """The lengths are the numbers of a file that states no unit, such as an STL file."""

    @property
    def is_for_printing(self) -> bool:
        """Whether the scene is a scale model for 3D printing, or solid terrain that is yet to be scaled to one."""
        return self not in (PhysicalSize.METRES, PhysicalSize.UNKNOWN)
