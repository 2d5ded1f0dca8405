"""Prepares a scene that was read from X3D for VRML 97, which lacks many X3D nodes."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import starmap
from pathlib import Path

from scenec.scene import Node, Scene
from scenec.stages import Context, FrameOptions
from scenec_plugins.vrml.native import FileSource, NodeSource, VrmlNative
from scenec_plugins.vrml.syntax.elements import FILE, Document, Element, Scope
from scenec_plugins.vrml.syntax.printer import is_default
from scenec_plugins.vrml.syntax.standard import RENAMED_IN_X3D, STANDARD
from scenec_plugins.vrml.syntax.values import VRML_TYPES

_NON_VISUAL_FIELDS = {
    "metadata",
    "description",
    "centerOfRotation",
    "retainUserOffsets",
    "transitionType",
    "transitionTime",
    "forceTransitions",
}
"""The fields that X3D added and that do not affect how a scene looks."""
_NEW_EVENTS = {"level_changed", "isPaused", "elapsedTime", "transitionComplete"}
_ENVIRONMENT_NODES = ("Background", "Fog", "NavigationInfo", "WorldInfo")


def prepare_for_vrml(scene: Scene, path: Path, options: FrameOptions, context: Context) -> Scene:
    """Returns a scene that VRML 97 can represent, and reports what is lost.

    X3D that uses only VRML 97's nodes stays as it was read. Any other X3D is rebuilt from the scene model, as glTF is.
    """
    origins = [native for native in scene.natives if isinstance(native, FileSource)]
    files = {found.content for origin in origins for _, found in origin.attachments.values()}
    contents = [*(origin.document for origin in origins), *files]
    documents = [content for content in contents if isinstance(content, Document) and content.head]
    elements = [element for document in documents for element in document.elements()]
    if all(map(_is_valid_in_vrml, elements)) and not any(starmap(_is_x3d_only, _connections(documents, elements))):
        losses = Counter(name for element in elements for name in _added_fields(element))
    else:
        scene, losses = _without_native_nodes(scene, origins)
    context.warn_of_left_out(losses, path)
    return scene


def _connections(documents: list[Document], elements: list[Element]) -> Iterator[tuple[Element, str]]:
    """Yields each node and field or event that a ROUTE or an IS refers to."""
    scopes = {document.scope for document in documents} | {node.proto.body for node in elements if node.proto}
    for route in (route for scope in scopes for route in scope.routes):
        yield route.source, route.output
        yield route.target, route.input
    yield from ((element, name) for element in elements for name in element.links or ())


def _is_x3d_only(element: Element, event: str) -> bool:
    """Checks whether X3D added this field or event to a VRML 97 node."""
    name = event.removeprefix("set_").removesuffix("_changed")
    if element.proto or element.type not in STANDARD or element.type == "Script":
        return False
    is_old = name in STANDARD[element.type] or name in RENAMED_IN_X3D.get(element.type, ())
    return event in _NEW_EVENTS or (name in element.interface and not is_old)


def _added_fields(element: Element) -> list[str]:
    """Returns the names of a VRML 97 node's X3D-only fields that have non-default values."""
    if element.proto or element.type not in STANDARD:
        return []
    old = {*STANDARD[element.type], *RENAMED_IN_X3D.get(element.type, ())}
    known = {name: element.interface[name] for name in element.fields if name in element.interface and name not in old}
    return [
        name
        for name, field in known.items()
        if not field.access and not is_default(element, element[name], field.default)
    ]


def _is_valid_in_vrml(element: Element) -> bool:
    """Checks whether an element can be written as VRML 97 without changing how the scene looks or behaves."""
    declared = [known for known in element.interface.values() if known.access]
    if element.proto or element.type == FILE or element.type.startswith("Metadata"):
        return True
    if element.type == "Script" and any(known.access == "exposedField" for known in declared):
        return False
    is_proto_interface = bool(declared) and len(declared) == len(element.interface)
    is_known_type = element.type in STANDARD or is_proto_interface or not (element.interface or element.fields)
    return (
        is_known_type
        and all(known.type in VRML_TYPES for known in declared)
        and set(_added_fields(element)) <= _NON_VISUAL_FIELDS
    )


def _without_native_nodes(scene: Scene, origins: list[FileSource]) -> tuple[Scene, Counter[str]]:
    """Returns a copy of a scene without the X3D nodes that it kept for writing back, and counts of lost features."""
    scene = scene.copy(lambda item: item)
    losses = Counter(kind for origin in origins for kind in origin.features)
    for node in scene.nodes():
        source = node.native
        if isinstance(source, NodeSource) and not (
            source.element.type in _ENVIRONMENT_NODES and not source.element.proto
        ):
            losses.update(source.features)
            node.native = None
            node.held = ()
            node.pinned = ""
            node.structure = ""
            node.locks_content = False
    for node in reversed(list(scene.nodes())):  # The nodes of Scripts and sensors are now empty.
        if not node.rule:
            node.children = list(filter(_is_needed, node.children))
    for clip in scene.clips:
        clip.native = None if isinstance(clip.native, VrmlNative) else clip.native
        clip.channels = [
            replace(channel, native=None) if isinstance(channel.native, VrmlNative) else channel
            for channel in clip.channels
        ]
    bare = [
        FileSource(
            Document(Scope(), None, origin.document.opening),
            origin.attachments,
            background_source=origin.background_source,
        )
        for origin in origins
    ]
    others = [native for native in scene.natives if not isinstance(native, FileSource)]
    return replace(scene, roots=list(filter(_is_needed, scene.roots)), natives=[*bare, *others]), losses


def _is_needed(node: Node) -> bool:
    return bool(node.children or node.content or node.transform or node.native or node.properties)
