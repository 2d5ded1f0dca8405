"""CAS, the Character Animation Stream of UEA's signing avatars; and their skeletons."""

import re
from pathlib import Path
from typing import Literal

from scenec.scene import Scene
from scenec.stages import (
    Capabilities,
    ClipOptions,
    Context,
    Exporter,
    Feature,
    Importer,
    InputFile,
    Options,
    Stage,
    hookimpl,
)

_HOLDS = Feature.HIERARCHY | Feature.MIRRORS | Feature.SKINS | Feature.ANIMATION | Feature.GLOSSES | Feature.FACE


class CasOptions(Options):
    """Of the `cas` importer."""

    skeleton: InputFile | None = None
    """An `asd.xml`, or an avatar's `.jar`, for bones outside the standard hierarchy."""
    rotations: Literal["local", "world"] = "local"
    """Whether each bone's rotation is from its parent, or from the world."""
    unit: Literal["m", "mm"] | None = None
    """The unit of positions. If not given, metres; or millimetres where bones would be over 5 m long."""


def _is_cas(path: Path, head: bytes) -> bool:
    is_json = re.match(rb"(\xef\xbb\xbf)?\s*\[?\s*\{", head) and re.search(rb'"(signIndex|baseFrameIndex|id4cc)"', head)
    return bool(is_json or re.match(rb"(?is)(\xef\xbb\xbf)?\s*(<[?!][^>]*>\s*)*(<|<!DOCTYPE\s+)CAS\b", head))


def _read(path: Path, options: CasOptions, context: Context) -> Scene:
    from scenec_plugins.cas.importer import read_cas

    return read_cas(path, options.skeleton, options.rotations, options.unit, context)


def _read_avatar(path: Path, options: Options, context: Context) -> Scene:
    from scenec_plugins.cas.avatar import read_avatar

    return read_avatar(path).scene()


def _write(scene: Scene, path: Path, options: ClipOptions, context: Context) -> None:
    from scenec_plugins.cas.exporter import write_cas

    write_cas(scene, path, options, context)


@hookimpl
def scenec_stages() -> list[Stage]:
    """The `cas` and `avatar` importers, and the `cas` exporter."""
    suffixes = (".cas", ".cas.xml", ".cas.json")
    return [
        Importer(
            name="cas",
            summary="Sign-language motion as CAS XML or JSON, with its glosses and face morphs.",
            options=CasOptions,
            suffixes=suffixes,
            recognise=_is_cas,
            read=_read,
        ),
        Importer(
            name="avatar",
            summary="The skeleton of a signing avatar, from its asd.xml or its .jar.",
            options=Options,
            suffixes=(".jar", ".xml"),
            common_suffixes=(".jar", ".xml"),
            recognise=lambda path, head: b"<avatarStaticData" in head,
            read=_read_avatar,
        ),
        Exporter(
            name="cas",
            summary="CAS: XML 2.1, or the player's JSON for .cas.json.",
            options=ClipOptions,
            suffixes=suffixes,
            write=_write,
            holds=Capabilities(_HOLDS, "cas"),
        ),
    ]
