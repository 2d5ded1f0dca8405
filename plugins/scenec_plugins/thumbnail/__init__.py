"""Declares the exporters that render a still or animated image of any scene without a graphics card."""

from scenec.stages import Exporter, Stage, hookimpl, lazy_imports
from scenec_plugins.thumbnail.options import AnimatedImageOptions, ThumbnailOptions

with lazy_imports():
    from scenec_plugins.thumbnail.animation import write_animated_image
    from scenec_plugins.thumbnail.drawing import write_thumbnail

_DESCRIPTION = """\
Renders the scene's visible shapes in their rest pose, with an orthographic camera that fits them into a square image.
It needs no graphics card or display. Use it for previews, or to check a folder of converted files. A `.png` output
uses this exporter unless the scene is terrain, which gets shaded relief.

Colours, textures, opacity and emission are shown. Textures are sampled at the nearest pixel. The scene's own cameras,
lights, background and animations are ignored."""

_ANIMATED = """\
Renders one clip as the `thumbnail` exporter renders a still image, with skins and morph targets. Use it for a
dictionary page, a paper or a slide. The camera does not move, and its frame fits the whole clip.

A clip with glosses or face morphs is a sign. If its skeleton is a humanoid, the image shows the upper body from the
front, whichever way the character faces. The image repeats if the clip loops. Glosses are not drawn, and face morphs
show only after `retarget` has given them to a character. A scene with no clip gives a still image."""


@hookimpl
def scenec_stages() -> list[Stage]:
    """Returns the `thumbnail` and `animated-image` exporters."""
    return [
        Exporter(
            name="thumbnail",
            summary="Renders a preview of the scene as a PNG image.",
            description=_DESCRIPTION,
            example="scenec convert model.glb preview.png --set turn=20 --set width=256",
            options=ThumbnailOptions,
            suffixes=(),
            write=write_thumbnail,
        ),
        Exporter(
            name="animated-image",
            summary="Renders a clip as an animated GIF or WebP image.",
            description=_ANIMATED,
            example="scenec convert sign.cas.xml sign.gif --set width=160 --set rate=10",
            options=AnimatedImageOptions,
            suffixes=(".gif", ".webp"),
            write=write_animated_image,
        ),
    ]
