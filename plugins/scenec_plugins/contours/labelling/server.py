"""Serves the page on loopback. Every address holds a secret, so no other site can read or change the work."""

import io
import secrets
import threading
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from typing import Any

import orjson

from scenec.errors import ScenecError
from scenec_plugins.contours.labelling.work import Work

_LONGEST_REQUEST = 2**20
_POLICY = "default-src 'self'; img-src 'self' data:; style-src 'unsafe-inline'; frame-ancestors 'none'"


def server_for(work: Work, port: int) -> tuple[ThreadingHTTPServer, str]:
    """And the page's address."""
    secret = secrets.token_urlsafe(24)
    lock = threading.Lock()
    picture = io.BytesIO()
    work.image.save(picture, "PNG", compress_level=1)
    pages = {
        "": ("text/html; charset=utf-8", files(__package__).joinpath("page.html").read_bytes()),
        "page.js": ("text/javascript", files(__package__).joinpath("page.js").read_bytes()),
        "picture.png": ("image/png", picture.getvalue()),
    }
    actions: dict[str, Callable[[Any], Any]] = {
        "state": lambda _: work.state,
        "update": work.update,
        "crossings": work.preview.crossings,
        "ink": work.preview.ink_at,
    }

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if page := pages.get(self._name()):
                self._send(*page)
            else:
                self.send_error(HTTPStatus.FORBIDDEN)

        def do_POST(self) -> None:
            length = self.headers.get("Content-Length", "")
            if (name := self._name()) not in actions or not length.isdecimal() or int(length) > _LONGEST_REQUEST:
                return self.send_error(HTTPStatus.FORBIDDEN)
            try:
                with lock:
                    answer = actions[name](orjson.loads(self.rfile.read(int(length))))
            except (ScenecError, OSError, ValueError, TypeError, KeyError) as error:
                answer = {"notes": [str(error)]}
            return self._send("application/json", orjson.dumps(answer))

        def log_message(self, *_: Any, **__: Any) -> None:
            pass

        def _name(self) -> str:
            given, _, name = self.path[1:].partition("/")
            return name if secrets.compare_digest(given.encode(), secret.encode()) else "?"

        def _send(self, kind: str, body: bytes) -> None:
            self.send_response(HTTPStatus.OK)
            headers = {"Content-Type": kind, "Content-Security-Policy": _POLICY, "Referrer-Policy": "no-referrer"}
            for header in (headers | {"Cache-Control": "no-store"}).items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

    server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
    return server, f"http://127.0.0.1:{server.server_port}/{secret}/"
