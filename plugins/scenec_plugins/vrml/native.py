"""Defines the native data that lets a scene from VRML or X3D be written back as it was read."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from scenec.arrays import Rows
from scenec.scene import Billboard, Channel, Color, LevelOfDetail, Native, Scene, Switch, Transform
from scenec_plugins.vrml.syntax.elements import Document, Element, Route
from scenec_plugins.vrml.syntax.values import Strings

LOCAL_LIGHT = "restriction of a light to its own group"
"""The name under which a light that reaches only part of the scene is counted as a loss."""


class VrmlNative(Native):
    """The base class of the VRML and X3D data that is kept on scene objects for the exporter to write back."""

    __slots__ = ()
    format = "vrml"


class Snapshot(dict[str, Any]):
    """The field values that a scene object had when it was read, by which the exporter detects changes.

    It is not a plain dictionary, so `replace_everywhere` does not update it.
    """


@dataclass(eq=False, slots=True)
class NodeSource(VrmlNative):
    """The VRML node that a scene node was read from, and the scene node's original state, for detecting changes."""

    element: Element
    transform: Transform | None = None
    content: Snapshot | None = None
    """The original attributes of the node's single content item."""
    parts: tuple[Element | None, Element | None] = (None, None)
    """The appearance and the geometry of a Shape, with PROTO instances expanded."""
    texture_multiplies: bool | None = None
    """Whether a Shape's texture multiplies its colour, as in X3D 4, or replaces it. None if both look the same."""
    expansion: Element | None = None
    """The expansion of a PROTO instance, or the root of an Inline's file."""
    properties: dict[str, Any] | None = None
    """A copy of the node's original `properties`, which a PROTO instance writes back as its fields."""
    losses: tuple[str, ...] = ()
    """The names of the things in this node that only VRML and X3D support."""

    @property
    def features(self) -> tuple[str, ...]:
        """Lists the VRML and X3D features of this node that other formats would lose."""
        return self.losses


@dataclass(frozen=True)
class PhongFields(VrmlNative):
    """The fields of a VRML Material node that the scene's material cannot represent exactly."""

    fields: tuple[tuple[str, Any], ...]
    as_read: tuple[float, float, Color]
    """The roughness, metalness and specular colour that the scene's material had when it was read."""

    @property
    def settings(self) -> Hashable:
        """The VRML Material node's fields, as a key that must be equal for passes to merge two materials."""
        return self.fields


@dataclass(eq=False)
class KeyframeSource(VrmlNative):
    """The interpolator that an animation channel was read from, and the channel's original keyframes."""

    interpolator: Element
    route: Route | None
    """The last ROUTE that carries the interpolator's values in the main file.

    It is None if all such ROUTEs are inside PROTOs or Inlines.
    """
    times: Rows | None = None
    values: Rows | None = None


@dataclass(eq=False)
class TriggeredSensor(VrmlNative):
    """The TimeSensor of an animation clip, if an event such as a click or the loading of the world starts it."""

    sensor: Element
    playback: tuple[bool, bool]
    """The clip's original `loops` and `autoplay`."""


def has_original_keyframes(channel: Channel) -> bool:
    """Checks whether a channel still has the keyframes that were read from its interpolator."""
    source = channel.native
    return isinstance(source, KeyframeSource) and channel.times is source.times and channel.values is source.values


def rule_of(element: Element) -> Switch | LevelOfDetail | Billboard | None:
    """Returns the switch, level-of-detail or billboard rule of a grouping node, or None if it has no rule."""
    if element.fields.get("visible") is False:
        return Switch()
    if element.type == "Switch":
        return Switch(element["whichChoice"])
    if element.type == "LOD":
        return LevelOfDetail(tuple(element["range"].tolist()), element["center"])
    return Billboard(element["axisOfRotation"]) if element.type == "Billboard" else None


def name_of(element: Element) -> str:
    """Returns the name for the scene node that a VRML node becomes.

    H-Anim joints and CAD parts have a `name` field, which takes precedence over the DEF name.
    """
    name = element.fields.get("name")
    return name if name and type(name) is str and element.is_group else element.name


class Attachment(NamedTuple):
    """The loaded file that a `url` field refers to."""

    index: int  # type: ignore[assignment]
    """The position of the URL that was found, within the field's list."""
    name: str
    content: bytes | Document | Scene
    fragment: str = ""


class ScriptFiles(NamedTuple):
    """The files that an input's Scripts name in strings."""

    named: dict[str, Attachment]
    """Each file, by the string that names it."""
    attachments: dict[int, tuple[Strings, Attachment]]
    """The files that those files refer to, in the form of `FileSource.attachments`."""
    warnings: list[str]
    """The warnings from reading the files. They are shown when the files are written."""


class BackgroundSource(NamedTuple):
    """The Background node that a scene's background was read from."""

    element: Element
    as_read: Snapshot
    """A copy of the fields of the scene's original background."""
    is_editable: bool
    """Whether the node is in the main file and outside every PROTO, so that a new background can replace it."""


@dataclass(eq=False)
class FileSource(VrmlNative):
    """The data that is kept for writing back a top-level VRML or X3D input file, with the files that it refers to."""

    document: Document
    attachments: dict[int, tuple[Strings, Attachment]] = field(default_factory=dict)
    """Each `url` field's value and its file, by the value's `id`. The value is kept so that its `id` is not reused."""
    inner_routes: dict[Element, list[Route]] = field(default_factory=dict)
    """The ROUTEs inside each PROTO instance."""
    keyframes: list[KeyframeSource] = field(default_factory=list)
    """The sources of all the animation channels that were read from the file."""
    losses: tuple[str, ...] = ()
    background_source: BackgroundSource | None = None
    proto_parts: frozenset[Element] = frozenset()
    """The elements inside PROTOs that became scene nodes."""
    keeps_unused_protos: bool = True
    script_files: ScriptFiles = field(default_factory=lambda: ScriptFiles({}, {}, []))

    def without_unused(self) -> "FileSource":
        """Returns a copy that makes the exporter omit the PROTOs and default field nodes that no instance uses."""
        return replace(self, keeps_unused_protos=False)

    @property
    def features(self) -> tuple[str, ...]:
        """Lists the file's features that other formats would lose, except those that a scene node already lists."""
        return self.losses

    @property
    def needs_x3d(self) -> bool:
        """Whether the input, or any file that it loads, is in a format other than VRML."""
        linked = (self.attachments | self.script_files.attachments).values()
        contents = [self.document, *(found.content for _, found in linked)]
        return any(isinstance(item, Scene) or (isinstance(item, Document) and item.head) for item in contents)
