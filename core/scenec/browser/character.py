"""Finds the front of a scene's character, and the region in which a signer signs."""

from dataclasses import replace
from typing import Any

import numpy as np

from scenec.errors import InputError
from scenec.scene import Motion, Scene
from scenec.spatial import rotation

_UPRIGHT = 0.9  # the least cosine between the spine and +Y. An animal's spine is not upright.
_SIGNING_SPACE = 1.4  # arm lengths from the chest, which is enough for a raised hand or a large head
_BELOW_THE_HIPS = 0.15  # arm lengths


def character_metadata(scene: Scene) -> dict[str, Any] | None:
    """Returns the viewer's metadata for a humanoid (its initial heading and signing space), or None if there is none.

    `web/src/scene/manifest.ts` documents each key.
    """
    if not any(node.is_bone or node.skin or node.human_bone for node in scene.nodes()):
        return None
    from scenec.humanoid import standing_body

    start = [
        replace(clip, channels=[replace(c, times=c.times[:1], values=c.values[:1]) for c in clip.channels])
        for clip in scene.clips[:1]
    ]
    try:
        body = standing_body(replace(scene, clips=start), "the character")
        if body.world_direction((0, 1, 0))[1] < _UPRIGHT:
            return None
        pose = Motion.of(scene, *start).world
        x, _, z = rotation.rotate(body.body_axes(body.spine[0], pose)[0], (0, 0, 1))
    except InputError:
        return None
    metadata: dict[str, Any] = {"heading": float(np.arctan2(x, z))}
    if body.is_cas or any(clip.markers for clip in scene.clips):
        corners = pose.positions[body.chest, 0] + np.outer((-1, 1), np.full(3, _SIGNING_SPACE * body.arm_length))
        corners[0, 1] = pose.positions[body.spine[0], 0, 1] - _BELOW_THE_HIPS * body.arm_length
        metadata["signingSpace"] = corners.tolist()
    return metadata
