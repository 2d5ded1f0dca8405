"""How a joint was written."""

from dataclasses import dataclass

from scenec.scene import Native


@dataclass(eq=False)
class JointChannels(Native):
    """The channels that a joint had in its file, in their order."""

    format = "bvh"
    channels: tuple[str, ...] | None
    """Such as `Zrotation`. None for an End Site."""
