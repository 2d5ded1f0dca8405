"""Mirrors humanoid animation, so that a right-handed signer becomes left-handed."""

from scenec.stages import ALL_FEATURES, Pass, Stage, hookimpl, lazy_imports
from scenec_plugins.mirror.options import MirrorOptions

with lazy_imports():
    from scenec_plugins.mirror.apply import mirror


@hookimpl
def scenec_stages() -> list[Stage]:
    """Declares the `mirror` pass."""
    return [
        Pass(
            name="mirror",
            summary="Swaps left and right in humanoid animation, including the face and the gaze.",
            description=(
                "Use it for a left-handed signer, or to reverse a step or a turn. Each bone takes the mirror image of "
                "its counterpart's motion, whatever their local axes, and left and right face morphs are exchanged. "
                "Applying the pass twice restores the original motion.\n\n"
                "Meshes, bone names, glosses and keyframe times do not change. The animation of a node or a morph "
                "that has no counterpart is left as it is, with a warning. To mirror the shapes of a scene, use "
                "`transform` with a negative scale."
            ),
            example="scenec convert sign.cas.xml left-handed.cas.xml --pass mirror",
            options=MirrorOptions,
            apply=mirror,
            preserves=ALL_FEATURES,
        )
    ]
