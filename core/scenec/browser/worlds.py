"""Packs a VRML or X3D world with the parts of X_ITE that it needs, so that the viewer can run it offline."""

import base64
import gzip
import json
import re
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from scenec.browser.pages import built_file, frame_html
from scenec.browser.views import LossCounter
from scenec.scene import Scene
from scenec.stages import Context, encoded
from scenec.text import to_valid_unicode

_STEM = "scenec-world"  # An Anchor to another file is unlikely to have this name.
_TEXT_SUFFIXES = (".wrl", ".x3d", ".js", ".vs", ".es")
_CAPITALISED_WORD = re.compile(rb"[A-Z]\w+")


class PackedWorld(NamedTuple):
    """A scene that has been exported with its behaviour, for the viewer's Run button."""

    manifest: dict[str, Any]
    """The `world` entry of the viewer's manifest. `web/src/world/messages.ts` documents it."""
    left_out: Counter[str]
    """The number of objects of each kind that the running world lacks."""


def packed_world(scene: Scene, context: Context | None = None) -> PackedWorld | None:
    """Bundles a scene as VRML or X3D with the X_ITE player. Returns None if it has no VRML or X3D behaviour to run.

    `context` receives the exporter's warnings.
    """
    if scene.behaviour_formats.isdisjoint({"vrml", "x3d"}):
        return None
    main = _STEM + (".x3d" if "x3d" in scene.behaviour_formats else ".wrl")
    losses = LossCounter(context)
    files = encoded(scene, main, losses, script_files=True, valid_names=True)
    folder = f"{main}_files/"
    for name in filter(_is_text, files):  # X_ITE reads only UTF-8, and many old worlds are in Latin-1.
        files[name] = to_valid_unicode(files[name].decode(errors="surrogateescape")).encode()
    script_files = json.loads(files.pop(f"{folder}script-files.json", b"{}"))
    manifest = {
        "frame": frame_html(),
        "main": main,
        "files": {name: _base64(gzip.compress(data, 6, mtime=0)) for name, data in files.items()},
        "scriptFiles": {url: folder + name for url, name in script_files.items()},
        "player": {name: _base64(built_file(f"x_ite/{name}.gz")) for name in _player_parts(files)},
    }
    return PackedWorld(manifest, +losses.counts)


def _player_parts(files: Mapping[str, bytes]) -> list[str]:
    """Returns the names of the parts of X_ITE that a world needs, such as its components and fonts.

    The world's whole text is searched, because Scripts create nodes from strings. `web/save-xite.js` writes the index.
    """
    texts = (data for name, data in files.items() if _is_text(name))
    words = {word.decode() for text in texts for word in set(_CAPITALISED_WORD.findall(text))}
    index: dict[str, list[list[str]]] = json.loads(built_file("x_ite/index.json"))
    return [name for name, conditions in index.items() if all(map(words.intersection, conditions))]


def _is_text(name: str) -> bool:
    return name.lower().endswith(_TEXT_SUFFIXES)


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
