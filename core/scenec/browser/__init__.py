"""Provides the local web server, the HTML pages and the scene export that browser-based commands share."""

from scenec.browser.pages import page_html
from scenec.browser.server import Action, Download, ServedFiles, serving
from scenec.browser.views import SceneView, scene_view
from scenec.browser.watching import WatchedPipeline
from scenec.browser.worlds import PackedWorld, packed_world

__all__ = [
    "Action",
    "Download",
    "PackedWorld",
    "SceneView",
    "ServedFiles",
    "WatchedPipeline",
    "packed_world",
    "page_html",
    "scene_view",
    "serving",
]
