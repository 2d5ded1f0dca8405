"""Keyframe animation clips, and the skins that bind meshes to joints."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scenec.arrays import Floats
from scenec.scene.model.native import Native
from scenec.spatial import rotation

if TYPE_CHECKING:
    from scenec.scene.model.node import Node

Property = Literal["translation", "rotation", "scale", "weights"]


@dataclass(frozen=True, eq=False)
class Channel:
    """The keyframes for one component of a node's transform, or for the weights of its morph targets.

    Example:
        ```python
        import numpy as np

        from scenec.scene import Channel, Node

        rise = Channel(Node("Lift"), "translation", np.array([0.0, 2.0]), np.array([[0.0, 0, 0], [0, 4, 0]]))
        assert rise.at(np.array([0.5])).tolist() == [[0, 1, 0]]
        ```
    """

    node: "Node"
    """The animated node."""
    property: Property
    """The animated property: `translation`, `rotation`, `scale` or `weights`."""
    times: NDArray[np.floating]
    """The (keyframes,) times in seconds, which never decrease. Two keyframes at the same time make a jump."""
    values: NDArray[np.floating]
    """The (keyframes, width) values. For `cubic`, (keyframes, 3, width): in-tangent, value and out-tangent."""
    interpolation: Literal["linear", "step", "cubic"] = "linear"
    """How values are interpolated between keyframes. Linear rotations use spherical interpolation."""
    native: Native | None = None
    """Format-specific data."""

    def at(self, times: NDArray[np.floating]) -> Floats:
        """Samples the channel. Its value is constant before the first keyframe and after the last.

        Args:
            times: The times to sample, in seconds.

        Returns:
            A (len(times), width) array of values.
        """
        keys, values = self.times.astype(float), self.values.astype(float)
        before = (np.searchsorted(keys, times, "right") - 1).clip(0)
        after = (before + 1).clip(max=len(keys) - 1)
        span = (keys[after] - keys[before])[:, None]
        t = np.divide((times - keys[before])[:, None], span, out=np.zeros_like(span), where=span > 0).clip(0, 1)
        a, b = values[before], values[after]
        if self.interpolation == "step":
            return np.asarray(a)
        if self.interpolation == "linear":
            return rotation.slerp(a, b, t[:, 0]) if self.property == "rotation" else np.asarray(a + (b - a) * t)
        eased = a[:, 1] + (b[:, 1] - a[:, 1]) * t**2 * (3 - 2 * t)
        curve = eased + span * t * (1 - t) * ((1 - t) * a[:, 2] - t * b[:, 0])
        if self.property != "rotation":
            return np.asarray(curve)
        lengths = np.linalg.norm(curve, axis=1, keepdims=True)  # A curve from q to -q passes through 0.
        return np.asarray(np.divide(curve, lengths, out=a[:, 1].copy(), where=lengths > 0))


class Marker(NamedTuple):
    """A label that applies from a given time in a clip, such as the gloss of a sign."""

    time: float
    """The time at which the label starts to apply, in seconds."""
    label: str
    """The text of the label."""


class Face(NamedTuple):
    """Facial animation, as the weights of named morph targets that are not bound to any mesh of the scene."""

    names: tuple[str, ...]
    """The names of the morph targets, such as mouth shapes."""
    times: Floats
    """The times of the keyframes, in seconds."""
    weights: Floats
    """The (times, names) weights."""

    def at(self, times: Floats) -> Floats:
        """Samples the weights of the facial morph targets at the given times, by linear interpolation.

        Args:
            times: The times to sample, in seconds.

        Returns:
            A (len(times), names) array of weights.
        """
        if np.array_equal(times, self.times):
            return self.weights
        return np.array([np.interp(times, self.times, weights) for weights in self.weights.T]).reshape(-1, len(times)).T


@dataclass(eq=False)
class Clip:
    """An animation: keyframes for nodes, with any glosses and facial animation that accompany them.

    Example:
        ```python
        import numpy as np

        from scenec.scene import Channel, Clip, Node, Scene, Transform
        from scenec.testing import cube

        door = Node("Door", Transform(), content=[cube()])
        swing = Channel(door, "rotation", np.array([0.0, 1.5]), np.array([[0, 0, 0, 1], [0, 0.6, 0, 0.8]]))
        scene = Scene([door], [Clip("open", [swing], loops=False)])
        assert scene.clips[0].duration == 1.5
        ```
    """

    name: str = ""
    """The clip's name."""
    channels: list[Channel] = field(default_factory=list)
    """The keyframes, with one channel for each animated property of a node."""
    native: Native | None = None
    """Format-specific data."""
    markers: list[Marker] = field(default_factory=list)
    """Timed labels, such as the glosses of signs."""
    face: Face | None = None
    """Facial animation that is not bound to a mesh."""
    loops: bool = True
    """Whether the clip repeats. Otherwise it stops at its last keyframe."""
    autoplay: bool = True
    """Whether the clip starts when the scene opens. Otherwise it waits for an event, such as a click."""

    @property
    def duration(self) -> float:
        """The time of the last keyframe, in seconds."""
        return max((float(channel.times[-1]) for channel in self.channels), default=0.0)


@dataclass(frozen=True, eq=False)
class Skin:
    """Binds meshes to joints. A skinned mesh follows its joints, and ignores the transforms above its own node."""

    joints: tuple["Node", ...]
    """The joint nodes, which `Mesh.joints` indexes."""
    inverse_binds: NDArray[np.floating]
    """The (joints, 4, 4) inverse bind matrices, from the mesh's frame to each joint's."""
    name: str = ""
    """The skin's name."""
    root: "Node | None" = None
    """The root node of the skeleton, if the file names one."""
    native: Native | None = None
    """Format-specific data."""
