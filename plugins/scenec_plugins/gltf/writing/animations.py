"""Writes clips and skins to a glTF document."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scenec.scene import Channel, Clip, Node, Skin
from scenec_plugins.gltf.clip_extras import extras_of
from scenec_plugins.gltf.native import GltfData, Json
from scenec_plugins.gltf.writing.buffer import append
from scenec_plugins.gltf.writing.builder import DocumentBuilder, named

Targets = Mapping[Node, list[dict[str, int]]]
"""For each written copy of a node, the index of the glTF node that each animated property targets.

The key `inner` gives the glTF node that has the original node's frame.
"""

_INTERPOLATIONS = {"step": "STEP", "cubic": "CUBICSPLINE"}


class AnimationWriter:
    """Adds animations and skins to a glTF document.

    A joint with several parents is written several times. `skin(skin, copy)` returns the index of the glTF skin that
    uses the given copy of each joint.
    """

    def __init__(self, builder: DocumentBuilder, targets: Targets) -> None:
        self._builder = builder
        self._targets = targets
        self._times: dict[bytes, int] = {}
        self._outputs: dict[tuple[int, int], tuple[int, NDArray[Any]]] = {}
        """The accessor of each array of keyframe values, by the array's id and width, since channels may share one.

        The array is kept so that its id is not reused.
        """
        self.skin = cache(self._add_skin)

    def _add_skin(self, skin: Skin, copy: int) -> int:
        def index_of(node: Node) -> int:
            copies = self._targets[node]
            return copies[copy if copy < len(copies) else 0]["inner"]

        entry = named(skin.name)
        entry["joints"] = list(map(index_of, skin.joints))
        entry["inverseBindMatrices"] = self._builder.buffer.add(skin.inverse_binds.mT.reshape(-1, 16), target=None)
        if skin.root and skin.root in self._targets:
            entry["skeleton"] = index_of(skin.root)
        return self._builder.add("skins", self._builder.with_native(entry, skin.native))

    def add(self, clip: Clip) -> None:
        """Adds a clip as an animation, unless it animates no node of the document."""
        with_native = self._builder.with_native
        entry = with_native(named(clip.name), clip.native)
        if clip_extras := extras_of(clip):
            native_extras = entry.get("extras")
            entry["extras"] = (native_extras if isinstance(native_extras, dict) else {}) | clip_extras
        for channel in clip.channels:
            nodes = [copy[channel.property] for copy in self._targets.get(channel.node, ()) if channel.property in copy]
            if not nodes:
                continue
            native = dict(channel.native.entry) if isinstance(channel.native, GltfData) else {}
            sampler = append(entry, "samplers", with_native(self._sampler(channel), native.pop("sampler", None)))
            for node in nodes:
                target = {"node": node, "path": channel.property}
                append(entry, "channels", with_native({"sampler": sampler, "target": target}, native))
        if "channels" in entry:
            self._builder.add("animations", entry)

    def _sampler(self, channel: Channel) -> Json:
        buffer = self._builder.buffer
        times = _strictly_increasing(channel.times)
        key = times.tobytes()
        if key not in self._times:
            self._times[key] = buffer.add(times[:, None], target=None, bounded=True)
        values = _keyframe_values(channel)
        width = 1 if channel.property == "weights" else values.shape[-1]
        if (id(values), width) not in self._outputs:
            self._outputs[id(values), width] = buffer.add(values.reshape(-1, width), target=None), values
        sampler: Json = {"input": self._times[key], "output": self._outputs[id(values), width][0]}
        if channel.interpolation != "linear":
            sampler["interpolation"] = _INTERPOLATIONS[channel.interpolation]
        return sampler


def _strictly_increasing(times: NDArray[Any]) -> NDArray[np.float32]:
    """Returns strictly increasing keyframe times in single precision.

    glTF does not allow two keyframes at the same time, so the later one moves to the next representable time.
    """
    bits = (times.clip(0) + 0.0).astype(np.float32).view(np.int32)
    order = np.arange(len(times), dtype=np.int32)
    return np.asarray(np.maximum.accumulate(bits - order) + order).view(np.float32)


def _keyframe_values(channel: Channel) -> NDArray[Any]:
    """Returns a channel's keyframe values for glTF.

    Translations include the node's centre of rotation. Linear rotations that did not come from glTF get continuous
    signs.
    """
    values = channel.values
    transform = channel.node.transform
    if channel.property == "translation" and transform and any(transform.center):
        return values + (
            np.outer((0, 1, 0), transform.center) if channel.interpolation == "cubic" else transform.center
        )
    if (
        channel.property == "rotation"
        and channel.interpolation == "linear"
        and not isinstance(channel.native, GltfData)
    ):
        # Negating quaternions where needed makes every viewer interpolate along the shorter arc.
        signs = np.cumprod([1, *np.where(np.vecdot(values[1:], values[:-1]) < 0, -1, 1)])
        return np.asarray(values * signs[:, None])
    return values
