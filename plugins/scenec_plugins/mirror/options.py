"""The options of the `mirror` pass."""

from scenec.stages import Options


class MirrorOptions(Options):
    """The options of the `mirror` pass."""

    bones: dict[str, str] | None = None
    """Maps standard names, such as `left hand`, to bones that are not recognised."""
