"""The pass `resize-textures`."""

from dataclasses import replace
from functools import cache, partial

from scenec.images import shrunk
from scenec.scene import Material, Scene, Shape
from scenec.stages import Context
from scenec_plugins.optimize.options import ResizeOptions
from scenec_plugins.optimize.roles import OWN_DATA, has_own_data, is_fixed
from scenec_plugins.optimize.tally import Tally


def resize_textures(scene: Scene, options: ResizeOptions, tally: Tally, context: Context) -> None:
    """Each keeps its shape, and a JPEG stays one."""
    smaller = cache(partial(shrunk, max_size=options.max_size))
    resized = set()

    @cache
    def with_smaller_maps(material: Material) -> Material:
        if has_own_data(material):
            tally.leave(material, "textures that only their format's extensions hold, if any")
        maps = {name: replace(own, texture=smaller(own.texture)) for name, own in material.maps.items()}
        resized.update({own.texture for own in maps.values()} - {own.texture for own in material.maps.values()})
        return material if maps == material.maps else material.with_maps(maps)

    for node in scene.nodes():
        for shape in (item for item in node.content if isinstance(item, Shape)):
            if is_fixed(node) and shape.material.maps:
                tally.leave(shape, OWN_DATA)
            else:
                shape.material = with_smaller_maps(shape.material)
    if resized:
        tally.notes.append(f"{len(resized):,} made smaller")
