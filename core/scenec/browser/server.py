"""Serves one page on loopback. Every address holds a secret, so no other site or user can read or change anything."""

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

from scenec.errors import ScenecError, UsageError

if TYPE_CHECKING:
    from starlette.applications import Starlette
    from starlette.requests import Request
    from starlette.responses import Response

Shelf = dict[str, bytes | Path]
"""All that may be fetched, by its address within the page's. The page itself is `index.html`."""

_HOST = "127.0.0.1"
_PORTS_TRIED = 100
_LONGEST_REQUEST = 2**20
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Download(NamedTuple):
    """An action's answer, for the browser to save."""

    suffix: str
    data: bytes


Action = Callable[[Any], dict[str, Any] | Download]
"""Takes the JSON that the page posts to its name. A `ScenecError` goes back as a message."""


@contextmanager
def serving(shelf: Shelf, actions: Mapping[str, Action], port: int = 0) -> Iterator[str]:
    """Gives the page's address. If the port is busy the next free one is used, and with 0 any."""
    import uvicorn

    secret = secrets.token_urlsafe(16)
    config = uvicorn.Config(
        _application(secret, shelf, actions), log_config=None, log_level="error", lifespan="off", ws="none"
    )
    server = uvicorn.Server(config)
    with _listening(port) as listener:
        address = f"http://{_HOST}:{listener.getsockname()[1]}/{secret}/"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join(2)


def _listening(first_port: int) -> socket.socket:
    for port in range(first_port, min(first_port + _PORTS_TRIED, 2**16)):
        try:
            return socket.create_server((_HOST, port))
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise UsageError(f"cannot listen on port {port}: {error.strerror}") from None
    raise UsageError(f"port {first_port} and those after it are busy; choose another")


def _application(secret: str, shelf: Shelf, actions: Mapping[str, Action]) -> "Starlette":
    from starlette.applications import Starlette
    from starlette.concurrency import run_in_threadpool
    from starlette.middleware import Middleware
    from starlette.middleware.trustedhost import TrustedHostMiddleware
    from starlette.responses import FileResponse, Response
    from starlette.routing import Route

    one_at_a_time = threading.Lock()

    def act(action: Action, body: bytes) -> "Response":
        try:
            with one_at_a_time:
                answer = action(json.loads(body))
        except (ScenecError, OSError, ValueError) as error:
            return Response(str(error).encode(errors="replace"), HTTPStatus.BAD_REQUEST, _HEADERS, "text/plain")
        if isinstance(answer, Download):
            return Response(answer.data, headers=_HEADERS | {"X-Suffix": answer.suffix})
        return Response(json.dumps(answer), headers=_HEADERS, media_type="application/json")

    async def respond(request: "Request") -> "Response":
        given, slash, name = request.path_params["path"].partition("/")
        if not (slash and secrets.compare_digest(given.encode(), secret.encode()) and _is_from_our_page(request)):
            return Response("Open the address that scenec printed.\n", HTTPStatus.FORBIDDEN, _HEADERS, "text/plain")
        if request.method == "POST":
            length = request.headers.get("Content-Length", "")
            if name in actions and length.isdecimal() and int(length) <= _LONGEST_REQUEST:
                return await run_in_threadpool(act, actions[name], await request.body())
        elif (found := shelf.get(name or "index.html")) is not None:
            kind = mimetypes.guess_type(name or "index.html")[0] or "application/octet-stream"
            if isinstance(found, Path):
                return FileResponse(found, headers=_HEADERS, media_type=kind)
            return Response(found, headers=_HEADERS, media_type=kind)
        return Response(status_code=HTTPStatus.NOT_FOUND, headers=_HEADERS)

    # Another site can point its own name at this machine.
    our_hosts = Middleware(TrustedHostMiddleware, allowed_hosts=[_HOST, "localhost"])
    return Starlette(routes=[Route("/{path:path}", respond, methods=["GET", "POST"])], middleware=[our_hosts])


def _is_from_our_page(request: "Request") -> bool:
    return request.headers.getlist("Origin") in ([], [f"http://{request.headers['Host']}"])
