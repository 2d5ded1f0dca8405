"""What commands that open a page share: the server, the page itself, and a scene as that page shows it."""

from scenec.browser.pages import page_html
from scenec.browser.server import Action, Download, Shelf, serving
from scenec.browser.views import SceneView, scene_view
from scenec.browser.watching import WatchedPipeline

__all__ = [
    "Action",
    "Download",
    "SceneView",
    "Shelf",
    "WatchedPipeline",
    "page_html",
    "scene_view",
    "serving",
]
