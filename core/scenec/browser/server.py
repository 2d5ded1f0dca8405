"""Serves one page on the loopback interface.

Every URL contains a secret token, so that other websites and other users cannot read or change anything.
"""

import errno
import json
import mimetypes
import secrets
import socket
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote

from scenec.errors import ScenecError, UsageError

if TYPE_CHECKING:
    from starlette.applications import Starlette
    from starlette.requests import Request
    from starlette.responses import Response

ServedFiles = dict[str, bytes | Path]
"""The files that a page may fetch, keyed by URL relative to the page. The page itself is `index.html`."""

_HOST = "127.0.0.1"
_PORTS_TRIED = 100
_MAX_REQUEST_BYTES = 2**20
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Download(NamedTuple):
    """A response from an action that the browser saves as a file."""

    suffix: str
    data: bytes
    description: str = ""
    """Text about the file, which the page shows."""


Action = Callable[[Any], dict[str, Any] | Download]
"""A handler for the JSON that the page posts to the action's name. A `ScenecError` is returned as an error message."""


@contextmanager
def serving(files: ServedFiles, actions: Mapping[str, Action], port: int = 0) -> Iterator[str]:
    """Runs a web server for the files and actions during the block, and yields the page's URL.

    If `port` is in use, the next free port is used. With 0, the operating system chooses one.
    """
    import uvicorn

    secret = secrets.token_urlsafe(16)
    config = uvicorn.Config(
        _application(secret, files, actions), log_config=None, log_level="error", lifespan="off", ws="none"
    )
    server = uvicorn.Server(config)
    with _listen(port) as listener:
        address = f"http://{_HOST}:{listener.getsockname()[1]}/{secret}/"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join(2)


def _listen(first_port: int) -> socket.socket:
    for port in range(first_port, min(first_port + _PORTS_TRIED, 2**16)):
        try:
            return socket.create_server((_HOST, port))
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise UsageError(f"cannot listen on port {port}: {error.strerror}") from None
    raise UsageError(f"port {first_port} and the ports after it are in use; choose another port")


def _application(secret: str, files: ServedFiles, actions: Mapping[str, Action]) -> "Starlette":
    from starlette.applications import Starlette
    from starlette.concurrency import run_in_threadpool
    from starlette.middleware import Middleware
    from starlette.middleware.trustedhost import TrustedHostMiddleware
    from starlette.responses import FileResponse, Response
    from starlette.routing import Route

    action_lock = threading.Lock()

    def run_action(action: Action, body: bytes) -> "Response":
        try:
            with action_lock:
                result = action(json.loads(body))
        except (ScenecError, OSError, ValueError) as error:
            return Response(str(error).encode(errors="replace"), HTTPStatus.BAD_REQUEST, _HEADERS, "text/plain")
        if isinstance(result, Download):
            headers = {"X-Suffix": result.suffix, "X-Description": quote(result.description)}
            return Response(result.data, headers=_HEADERS | headers)
        return Response(json.dumps(result), headers=_HEADERS, media_type="application/json")

    async def respond(request: "Request") -> "Response":
        token, slash, name = request.path_params["path"].partition("/")
        if not (slash and secrets.compare_digest(token.encode(), secret.encode()) and _is_same_origin(request)):
            return Response("Open the address that scenec printed.\n", HTTPStatus.FORBIDDEN, _HEADERS, "text/plain")
        if request.method == "POST":
            length = request.headers.get("Content-Length", "")
            if name in actions and length.isdecimal() and int(length) <= _MAX_REQUEST_BYTES:
                return await run_in_threadpool(run_action, actions[name], await request.body())
        elif (found := files.get(name or "index.html")) is not None:
            content_type = mimetypes.guess_type(name or "index.html")[0] or "application/octet-stream"
            if isinstance(found, Path):
                return FileResponse(found, headers=_HEADERS, media_type=content_type)
            return Response(found, headers=_HEADERS, media_type=content_type)
        return Response(status_code=HTTPStatus.NOT_FOUND, headers=_HEADERS)

    # Check the Host header, because another website can point its domain at this machine (DNS rebinding).
    host_check = Middleware(TrustedHostMiddleware, allowed_hosts=[_HOST, "localhost"])
    return Starlette(routes=[Route("/{path:path}", respond, methods=["GET", "POST"])], middleware=[host_check])


def _is_same_origin(request: "Request") -> bool:
    return request.headers.getlist("Origin") in ([], [f"http://{request.headers['Host']}"])
