"""Builds a self-contained HTML page from the scripts and styles that are compiled from `web/`."""

import base64
import json
from hashlib import sha256
from html import escape
from importlib.resources import files
from typing import Any, Literal

from scenec.errors import printable
from scenec.extras import missing_bundle

App = Literal["label", "served", "standalone", "standalone-world"]
"""The name of a page's script. Each contains only the code that its page needs, and `web/build.js` lists them."""

_APPS_THAT_RUN_WORLDS = ("served", "standalone-world")  # A served scene may gain behaviour while its page is open.
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>{style}</style>
<body>
<noscript>This page needs JavaScript.</noscript>
<script type="application/json" id="embedded">{embedded}</script>
<script type="module">{script}</script>
</html>
"""
_FRAME = """<!doctype html>
<meta http-equiv="Content-Security-Policy" content="{policy}">
<style>x3d-canvas {{ position: fixed; inset: 0; width: 100%; height: 100%; background: black; }}</style>
<body>
<script type="module">{script}</script>
"""
_POLICY = (
    "default-src 'none'; script-src {scripts}; style-src 'unsafe-inline'; "
    "img-src 'self' data: blob:; connect-src 'self' data: blob:"
)
# A frame inherits its page's policy, so the page must allow all that the frame needs. Only the page's `frame-src` can
# stop the frame from navigating. The frame's own copy omits the page's script and its server.
_WORLD_POLICY = (
    "default-src 'none'; script-src {scripts} 'unsafe-eval'; style-src 'unsafe-inline' blob:; "
    "img-src {sources}; media-src {sources}; connect-src {sources}; "
    "frame-src 'none'; form-action 'none'; base-uri 'none'"
)


def page_html(app: App, title: str, embedded: dict[str, Any] | None = None) -> bytes:
    """Returns the HTML of the viewer or the labelling page, with its script and styles inlined.

    `embedded` is a scene manifest to include as JSON, for a standalone page that has no server to fetch it from.
    """
    script = built_file(f"{app}.js")
    style = built_file("style.css")
    if app in _APPS_THAT_RUN_WORLDS:
        style += built_file("world.css")
        scripts = f"{_hash_source(script)} {_hash_source(built_file('frame.js'))}"
        policy = _WORLD_POLICY.format(scripts=scripts, sources="'self' data: blob:")
    else:
        policy = _POLICY.format(scripts=_hash_source(script))
    text = _PAGE.format(
        policy=policy,
        title=escape(printable(title)),
        style=style.decode(),
        embedded=json.dumps(embedded).replace("<", r"\u003c"),
        script=script.decode(),
    )
    return text.encode(errors="replace")


def frame_html() -> str:
    """Returns the HTML of the sandboxed iframe in which the viewer runs a VRML or X3D world."""
    script = built_file("frame.js")
    policy = _WORLD_POLICY.format(scripts=_hash_source(script), sources="data: blob:")
    return _FRAME.format(policy=policy, script=script.decode())


def built_file(name: str) -> bytes:
    """Reads one of the files that are built from `web/`."""
    try:
        return files(__package__).joinpath("built", name).read_bytes()
    except FileNotFoundError:
        raise missing_bundle("the browser pages") from None


def _hash_source(script: bytes) -> str:
    return f"'sha256-{base64.b64encode(sha256(script).digest()).decode()}'"
