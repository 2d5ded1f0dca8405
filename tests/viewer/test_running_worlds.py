"""Tests the Run button, which starts a VRML or X3D world in a sandboxed frame."""

import socket
import threading
from pathlib import Path
from socketserver import BaseRequestHandler, ThreadingTCPServer

import pytest
from PIL import Image

import scenec
from support import vrml
from support.pages import BLUE, GREEN, RED, colors, in_each_browser, middle_of, opened, painted, press, soon

RUN = "Run the world and its scripts"
# A green box that appears as soon as Scripts run.
STARTED = f"""DEF Sign Switch {{ choice {painted("Lamp", "0 1 0", place="3 0 0")} }}
DEF Start Script {{ eventOut SFInt32 which url "javascript: function initialize() {{ which = 0; }}" }}
ROUTE Start.which TO Sign.whichChoice"""


def on_click(code, fields=""):
    """Returns a red box that runs some code when it is clicked."""
    return f"""Group {{ children [ DEF Touch TouchSensor {{ }} {painted("Box", "1 0 0")} ] }}
    DEF Code Script {{ eventIn SFTime go directOutput TRUE {fields} url "javascript: function go() {{ {code} }}" }}
    ROUTE Touch.touchTime TO Code.go
    """


def page_of(page, body):
    page.set_viewport_size({"width": 640, "height": 400})
    scenec.write(vrml.scene_of(body), "a.html")
    return opened(page, Path("a.html"))


def run(page):
    press(page, RUN)
    page.wait_for_selector(".world[aria-busy=false]", timeout=60_000)


def where(page, color):
    """Returns a mask of the pixels of a colour in the running world."""
    return colors(page, "iframe") == color


def click(page, color):
    soon(lambda: where(page, color).any())
    x, y = map(float, middle_of(where(page, color)))
    page.locator("iframe").click(position={"x": x, "y": y})


@pytest.fixture
def listener():
    """Yields the address of a loopback server, and a list of the requests and datagrams that reach it."""
    heard = []

    class Handler(BaseRequestHandler):
        def handle(self):
            if request := self.request.recv(4096):  # A connection without a request is a documented limit.
                heard.append(request.split(b" HTTP")[0])
                self.request.sendall(b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\nhere")

    with ThreadingTCPServer(("127.0.0.1", 0), Handler) as server, socket.socket(type=socket.SOCK_DGRAM) as datagrams:
        server.daemon_threads = True
        datagrams.bind(server.server_address)
        datagrams.setblocking(False)

        def received():
            try:
                return [*heard, datagrams.recv(4096)]
            except BlockingIOError:
                return heard

        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_address[1]}", received
        server.shutdown()


@in_each_browser
def test_a_world_runs_only_between_run_and_going_back(page):
    Path("maps").mkdir()
    Image.new("RGB", (4, 4), "blue").save("maps/Blue sky.png")
    texture = 'ImageTexture { url "maps/Blue sky.png" }'
    vrml.vrml(f"Shape {{ appearance Appearance {{ texture {texture} }} geometry Box {{ }} }}", "part.wrl")
    load = "Browser.createVrmlFromURL(new MFString('./part.wrl'), slot, 'addChildren');"
    page_of(page, "DEF Slot Transform { translation -3 0 0 }" + on_click(load, "field SFNode slot USE Slot") + STARTED)
    assert (len(page.frames), (colors(page) == GREEN).any()) == (1, False)

    run(page)
    soon(lambda: where(page, GREEN).any())
    assert not where(page, BLUE).any()
    click(page, RED)
    soon(lambda: where(page, BLUE).any())

    press(page, "Back to the viewer")
    assert page.locator("iframe").count() == 0
    assert (RED in (shown := colors(page)), GREEN in shown) == (True, False)


@in_each_browser
def test_a_served_world_has_viewpoints_and_walking_and_follows_its_file(page, view):
    places = 'Viewpoint { description "Hall" } Viewpoint { description "Far <b>" position 100 0 10 }'
    body = f'{places} Anchor {{ url "next.wrl" children {painted("Near", "1 0 0")} }}'
    page.set_viewport_size({"width": 640, "height": 400})
    floor = painted("Floor", "1 1 1", "Box { size 300 0.2 300 }", "0 -1.7 0")
    run(opened(page, view(vrml.vrml(body + floor + painted("Far", "0 0 1", place="100 0 0")))))
    click(page, RED)
    page.get_by_text("next.wrl, which is not in this page").wait_for(timeout=60_000)

    world = page.locator(".world")
    world.get_by_label("Viewpoint").select_option(label="Far <b>")
    soon(lambda: (box := where(page, BLUE)).any() and abs(middle_of(box)[0] - 319.5) < 1)
    size = where(page, BLUE).sum()
    world.get_by_label("Movement").select_option(label="Walk")
    page.mouse.move(320, 300)
    page.mouse.down()
    page.mouse.move(320, 150)
    soon(lambda: where(page, BLUE).sum() > 1.5 * size)
    page.mouse.up()

    vrml.vrml(STARTED)
    soon(lambda: where(page, GREEN).any())


@in_each_browser
def test_an_anchor_becomes_a_link_and_no_request_leaves_the_page(browser, listener):
    host, received = listener
    attempts = [
        f"fetch('http://{host}/fetch')",
        f"new Image().src = 'http://{host}/image'",
        f"navigator.sendBeacon('http://{host}/beacon')",
        f"new WebSocket('ws://{host}/socket')",
        f"window.open('http://{host}/window')",
        f"top.location = 'http://{host}/top'",
        f"var peer = new RTCPeerConnection({{ iceServers: [{{ urls: 'stun:{host}' }}] }});"
        "peer.createDataChannel('a'); peer.setLocalDescription()",
    ]
    code = " ".join(f"try {{ {attempt}; }} catch (error) {{ }}" for attempt in attempts)
    anchor = f"""Anchor {{ url [ "javascript:alert(1)" "http://{host}/link" ] parameter "target=_top"
      children {painted("Sign", "0 0 1", place="-3 0 0")} }}"""
    script = f'Script {{ url "javascript: function initialize() {{ {code} }}" }}'
    with browser.new_context() as context:  # The `page` fixture fails a test in which the policy blocks anything.
        page = page_of(context.new_page(), script + anchor + on_click(f"location = 'http://{host}/frame';"))
        run(page)
        click(page, BLUE)
        link = page.get_by_role("link", name=f"http://{host}/link")
        link.wait_for(timeout=60_000)
        assert received() == []
        with context.expect_page() as opening:
            link.click()
        opening.value.wait_for_url(f"http://{host}/link")
        opening.value.close()

        click(page, RED)
        page.get_by_text("tried to open another page").wait_for(timeout=60_000)
        assert [request for request in received() if b"favicon" not in request] == [b"GET /link"]
        assert [tab.url for tab in context.pages] == [Path("a.html").resolve().as_uri()]
