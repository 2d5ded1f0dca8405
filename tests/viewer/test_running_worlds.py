"""Tests the Run button, which starts a VRML or X3D world in a sandboxed frame."""

import re
import socket
import threading
from pathlib import Path
from socketserver import BaseRequestHandler, ThreadingTCPServer

import numpy as np
import pytest
from PIL import Image
from scipy.io import wavfile

import scenec
from support import vrml
from support.pages import (
    BLUE,
    GREEN,
    PATIENCE,
    PHONE,
    RED,
    colors,
    in_each_browser,
    is_in_sight,
    middle_of,
    opened,
    painted,
    press,
    soon,
)

RUN = "Run the world and its scripts"
# A green box that appears as soon as Scripts run.
STARTED = f"""DEF Sign Switch {{ choice {painted("Lamp", "0 1 0", place="3 0 0")} }}
DEF Start Script {{ eventOut SFInt32 which url "javascript: function initialize() {{ which = 0; }}" }}
ROUTE Start.which TO Sign.whichChoice"""
# Taps whatever is connected to the loudspeakers. `loudestPitch` gives its frequency, or 0 for silence.
MICROPHONE = """
let analyser;
const { connect } = AudioNode.prototype;
AudioNode.prototype.connect = function (target, ...rest) {
  if (target instanceof AudioDestinationNode) connect.call(this, (analyser ??= this.context.createAnalyser()));
  return connect.call(this, target, ...rest);
};
window.loudestPitch = () => {
  const levels = new Float32Array(1024).fill(-Infinity);
  analyser?.getFloatFrequencyData(levels);
  const peak = Math.max(...levels);
  return peak > -60 ? (levels.indexOf(peak) * analyser.context.sampleRate) / 2048 : 0;
};"""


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
    page.wait_for_selector(".world[aria-busy=false]")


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


def test_a_served_world_has_viewpoints_and_walking_and_follows_its_file(page, view):
    places = 'Viewpoint { description "Hall" } Viewpoint { description "Far <b>" position 100 0 10 }'
    body = f'{places} Anchor {{ url "next.wrl" children {painted("Near", "1 0 0")} }}'
    page.set_viewport_size({"width": 640, "height": 400})
    floor = painted("Floor", "1 1 1", "Box { size 300 0.2 300 }", "0 -1.7 0")
    run(opened(page, view(vrml.vrml(body + floor + painted("Far", "0 0 1", place="100 0 0")))))
    click(page, RED)
    page.get_by_text("next.wrl, which is not in this page").wait_for()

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


def test_a_click_starts_a_sound_and_going_back_ends_it(page):
    wavfile.write("tone.wav", 8000, (20_000 * np.sin(2 * np.pi * 1000 * np.arange(8000) / 8000)).astype(np.int16))
    page.add_init_script(MICROPHONE)
    sound = """Sound { minFront 50 minBack 50 maxFront 99 maxBack 99
      source DEF Tone AudioClip { url "tone.wav" loop TRUE stopTime 1 } } ROUTE Touch.touchTime TO Tone.startTime"""
    run(page_of(page, on_click("") + sound))
    assert page.frames[1].evaluate("loudestPitch()") == 0
    click(page, RED)
    assert soon(lambda: page.frames[1].evaluate("loudestPitch()") == pytest.approx(1000, abs=25))
    press(page, "Back to the viewer")
    assert soon(lambda: len(page.frames) == 1)


def test_a_model_that_only_old_browsers_accept_runs_in_view_on_a_phone(page):
    """It has an invalid DEF name and an exposedField for a fixed field, and is far from the default viewpoint."""
    body = f"""PROTO Crate [ exposedField SFVec3f size 1 1 1 ] {{ Transform {{ scale IS size
      children {painted("1st", "1 0 0", "Box { size IS size }")} }} }}
    DEF Far Transform {{ translation 500 0 0 children Crate {{ size 9 9 9 }} }}
    DEF Clock TimeSensor {{ loop TRUE }} DEF Way PositionInterpolator {{ key 0 keyValue 500 0 0 }}
    ROUTE Clock.fraction_changed TO Way.set_fraction ROUTE Way.value_changed TO Far.translation"""
    page_of(page, body).set_viewport_size(PHONE)
    run(page)
    assert soon(lambda: 0.1 < where(page, RED).mean() < 0.9)
    controls = page.locator(".world :is(button, select):visible").all()
    assert all(is_in_sight(control) and control.bounding_box()["height"] >= 44 for control in controls)
    press(page, "Back to the viewer")
    page.get_by_role("button", name="Pause").wait_for()


def test_a_world_with_z_up_stays_upright_and_offers_fit_and_its_undescribed_viewpoints(page):
    places = "DEF Side Viewpoint { position 20 0 0 orientation 1 1 1 2.0944 } DEF Away Viewpoint { position 90 0 0 }"
    run(page_of(page, places + on_click("") + painted("Top", "0 0 1", place="0 0 4")))
    soon(lambda: where(page, BLUE).any())
    across, down = middle_of(where(page, RED)) - middle_of(where(page, BLUE))
    assert down > 20 + 10 * abs(across)
    world = page.locator(".world")
    world.get_by_label("Viewpoint").select_option(label="Away")
    soon(lambda: not where(page, BLUE).any())
    world.get_by_role("button", name="Fit").click()
    soon(lambda: where(page, BLUE).any())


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
        context.set_default_timeout(1000 * PATIENCE)
        leave = f"location = 'http://{host}/frame'; setTimeout(console.warn, 1000, 'It is still here.');"
        page = page_of(context.new_page(), script + anchor + on_click(leave))
        run(page)
        click(page, BLUE)
        link = page.get_by_role("link", name=f"http://{host}/link")
        link.wait_for()
        assert received() == []
        with context.expect_page() as opening:
            link.click()
        opening.value.wait_for_url(f"http://{host}/link")
        opening.value.close()

        click(page, RED)
        # Chromium replaces the frame's document when it blocks the navigation, and Firefox keeps it.
        page.get_by_text(re.compile("tried to open another page|still here")).first.wait_for(state="attached")
        assert [request for request in received() if b"favicon" not in request] == [b"GET /link"]
        assert [tab.url for tab in context.pages] == [Path("a.html").resolve().as_uri()]
