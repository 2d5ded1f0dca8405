"""How a joint was written."""

from dataclasses import dataclass

from scenec.scene import Native


@dataclass(eq=False)
class Layout(Native):
    format = "bvh"
    channels: tuple[str, ...] | None
    """Such as `Zrotation`. None for an End Site."""
