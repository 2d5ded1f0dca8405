"""Exchanges the left and right morphs of a face."""

from dataclasses import replace

import numpy as np

from scenec.scene import Channel, Face, Mesh
from scenec_plugins.mirror.names import opposite_name


def mirror_face(face: Face) -> Face:
    """Returns a face in which each morph has its opposite's weights. A morph whose opposite is absent is renamed."""
    opposites = list(map(opposite_name, face.names))
    columns = [face.names.index(name) if name in face.names else own for own, name in enumerate(opposites)]
    return Face(tuple(opposites[column] for column in columns), face.times, face.weights[:, columns])


def mirror_weights(channel: Channel) -> tuple[Channel, list[str]]:
    """Returns a mirrored `weights` channel, and the names of the active morphs on one side that have no opposite.

    Morph targets are paired by their names, or by the names of the expressions that drive them.
    """
    node = channel.node
    names = next((item.morph_names for item in node.content if isinstance(item, Mesh) and item.morphs), ())
    groups = [(name, [number]) for number, name in enumerate(names)]
    groups += [(name, sorted(binds)) for name, binds in (node.expressions or {}).items()]
    columns = np.arange(channel.values.shape[-1])
    is_active = np.asarray(channel.values.reshape(-1, len(columns)).any(axis=0))
    unpaired: dict[int, str] = {}
    paired: set[int] = set()
    by_name = dict(groups)
    for name, numbers in groups:
        if (opposite := opposite_name(name)) == name:
            continue
        others = by_name.get(opposite, [])
        own, theirs = (
            [n for n in a if n not in b and n < len(columns)] for a, b in ((numbers, others), (others, numbers))
        )
        if len(own) != len(theirs):
            unpaired |= dict.fromkeys(own, name)
        elif paired.isdisjoint(own + theirs):
            columns[own + theirs] = theirs + own
            paired.update(own + theirs)
    lost = [name for number, name in unpaired.items() if is_active[number] and number not in paired]
    return replace(channel, values=channel.values[..., columns]), lost
