"""Lists the geometry in a DXF drawing's model space, with its block references expanded."""

from collections import Counter
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from ezdxf.document import Drawing
from ezdxf.entities.dxfgfx import DXFGraphic
from ezdxf.lldxf.encoding import decode_dxf_unicode

from scenec import limits
from scenec.errors import InputError, quoted
from scenec.geo.features.dxf.entities import Geometry, geometry_of
from scenec.geo.features.dxf.loading import MALFORMED

_INHERITED_LAYER = "0"  # Within a block, this stands for the layer of the block reference.
_ANNOTATIONS = {
    *("TEXT", "MTEXT", "ATTDEF", "ATTRIB", "DIMENSION", "ARC_DIMENSION", "LEADER", "MLEADER", "MULTILEADER"),
    *("TOLERANCE", "ACAD_TABLE", "VIEWPORT", "IMAGE", "WIPEOUT", "OLE2FRAME", "XLINE", "RAY", "LIGHT", "SEQEND"),
}


class Item(NamedTuple):
    """One entity's geometry, in the drawing's coordinates."""

    layer: str
    geometry: Geometry
    references: frozenset[str] = frozenset()
    """The layers of the block references that contain the entity."""
    block: str = ""
    """The name of the block that defines the entity, if it is not in model space."""
    insertion: tuple[float, ...] = (0, 0, 0)
    """The point at which that block is inserted."""


def model_items(document: Drawing, path: Path) -> tuple[list[Item], Counter[str]]:
    """Returns the geometry in model space, and the number of entities of each type that cannot be read."""
    skipped = Counter[str]()
    model = document.modelspace().block_record.dxf.name.lower()
    own, inserts = {}, {}
    pending = [model]
    while pending:
        if (name := pending.pop()) not in own:
            own[name], inserts[name] = _read_block(document.blocks[name], skipped, path)
            pending += map(_block_name, inserts[name])
    try:
        order = list(TopologicalSorter({name: map(_block_name, inserts[name]) for name in own}).static_order())
    except CycleError as error:
        raise InputError(f"the block {quoted(error.args[1][0])} contains a reference to itself", path) from None
    # Count before expanding, because a few nested blocks can stand for billions of entities.
    sizes: dict[str, tuple[int, int]] = {}
    total_items = total_vertices = 0
    for name in order:
        copies = [(max(insert.mcount, 1), sizes[_block_name(insert)]) for insert in inserts[name]]
        items = sum(count * size[0] for count, size in copies)
        vertices = sum(count * size[1] for count, size in copies)
        limits.NODES.check(total_items := total_items + items, path)
        limits.GENERATED.check(total_vertices := total_vertices + vertices, path)
        own_vertices = sum(len(array) for item in own[name] for array in item.geometry.arrays)
        sizes[name] = items + len(own[name]), vertices + own_vertices
    for name in order:
        for insert in inserts[name]:
            try:
                own[name] += _placed(own[_block_name(insert)], insert)
            except MALFORMED as error:
                raise _entity_error(insert, error, path) from error
    return own[model], skipped


def _block_name(insert: Any) -> str:
    return str(insert.dxf.name).lower()


def _layer_of(entity: Any) -> str:
    return decode_dxf_unicode(entity.dxf.layer)


def _read_block(block: Any, skipped: Counter[str], path: Path) -> tuple[list[Item], list[Any]]:
    """Returns the geometry and the INSERT entities of a DXF block, and counts unreadable entities in `skipped`."""
    items, inserts = [], []
    for entity in block:
        kind = entity.dxftype()
        if kind in _ANNOTATIONS or (isinstance(entity, DXFGraphic) and entity.dxf.invisible):
            continue
        try:
            if kind != "INSERT":
                with np.errstate(all="ignore"):
                    geometry = geometry_of(entity)
                if geometry is None:
                    skipped[kind] += 1
                elif any(map(len, geometry.arrays)):
                    items.append(Item(_layer_of(entity), geometry))
            elif (target := entity.block()) is None:
                skipped["reference to a missing block"] += 1
            elif target.block.is_xref or target.block.is_xref_overlay:
                skipped["external reference"] += 1
            else:
                inserts.append(entity)
        except MALFORMED as error:
            raise _entity_error(entity, error, path) from error
    return items, inserts


def _placed(items: list[Item], insert: Any) -> Iterator[Item]:
    """Yields a block's items at each position of a block reference, which may be an array of rows and columns."""
    layer, name, base = _layer_of(insert), _block_name(insert), insert.block().base_point.xyz
    for single in insert.multi_insert() if items and insert.mcount > 1 else [insert]:
        matrix = np.array(list(single.matrix44().rows()))
        for item in items:
            arrays = [array @ matrix[:3, :3] + matrix[3, :3] for array in item.geometry.arrays]
            own_layer = layer if item.layer == _INHERITED_LAYER else item.layer
            references = item.references - {_INHERITED_LAYER} | {layer}
            insertion = (item.insertion if item.block else base) @ matrix[:3, :3] + matrix[3, :3]
            geometry = item.geometry._replace(arrays=arrays)
            yield Item(own_layer, geometry, references, item.block or name, tuple(insertion.tolist()))


def _entity_error(entity: Any, error: Exception, path: Path) -> InputError:
    where = f"the {entity.dxftype()} with the handle {quoted(entity.dxf.handle)}"
    return InputError(f"{where} on the layer {quoted(_layer_of(entity))} is malformed ({str(error)[:120]})", path)
