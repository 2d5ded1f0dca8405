"""Writes a scene as a glTF file."""

from pathlib import Path

from scenec.scene import IDENTITY, HeightField, Node, Scene
from scenec.stages import Context, lazy_imports
from scenec_plugins.gltf.native import TERRAIN
from scenec_plugins.gltf.options import GltfOptions
from scenec_plugins.gltf.writing.container import write_file
from scenec_plugins.gltf.writing.document import build_document

with lazy_imports():
    from scenec.terrain import terrain_metadata
    from scenec_plugins.gltf.compression.draco import compress_with_draco
    from scenec_plugins.gltf.compression.meshopt import compress_with_meshopt

_TRIANGULATION_FRACTION = 0.9


def prepare_gltf(scene: Scene, path: Path, options: GltfOptions, context: Context) -> Scene:
    """Stores the heights and georeference of each terrain in its node's properties, before it is triangulated.

    If the terrain will be compressed, its error bound is tightened to leave room for the error of quantisation.
    """
    if not scene.find(HeightField):
        return scene
    scene = scene.copy()
    for node in list(scene.nodes()):
        for field in [item for item in node.content if isinstance(item, HeightField)]:
            _record_terrain(node, field)
    if options.compress != "none":
        for field in scene.find(HeightField):
            field.max_error = field.max_error and field.max_error * _TRIANGULATION_FRACTION
    return scene


def _record_terrain(node: Node, field: HeightField) -> None:
    """Stores a height field's metadata in the properties of a node that has the field's frame and no other content."""
    metadata = terrain_metadata(field)
    if metadata.get("isScenery"):
        return
    transform = node.transform or IDENTITY
    # A centre or a shear needs several glTF nodes, and the one with the extras does not have the field's frame.
    if len(node.content) > 1 or any(transform.center) or transform.scale_orientation != IDENTITY.scale_orientation:
        node.content.remove(field)
        node.children.append(Node(content=[field]))
        node = node.children[-1]
    node.properties = {**(node.properties or {}), TERRAIN: metadata}


def write_gltf(scene: Scene, path: Path, options: GltfOptions, context: Context) -> None:
    """Builds a glTF document from a scene, compresses it if the options say so, and writes it."""
    builder = build_document(scene)
    if options.compress == "meshopt":
        compress_with_meshopt(builder, options.position_bits)
    elif options.compress == "draco":
        compress_with_draco(builder, options.position_bits)
    write_file(builder, path, context)
    context.warn_of_left_out(builder.left_out, path)
