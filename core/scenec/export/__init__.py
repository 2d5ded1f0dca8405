"""What a format can hold, and how a scene is lowered to that."""

from scenec.export.capabilities import Capabilities, Feature
from scenec.export.lowering import lower

__all__ = [
    "Capabilities",
    "Feature",
    "lower",
]
