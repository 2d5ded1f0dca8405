import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack
from functools import cache

import pytest

from support.pages import PATIENCE

_FLAGS = ["--enable-unsafe-swiftshader", "--disable-background-networking"]


def _program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"needs {names[0]}")


def _virtual_display(stack):
    """Starts an X server that ends with the stack, and returns its name."""
    command = [_program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp"]
    server = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL))
    stack.callback(server.terminate)
    return f":{int(server.stdout.readline())}"


@pytest.fixture(scope="package")
def launch():
    """Yields a function that returns a browser by name. Each browser is started once, when it is first needed."""
    playwright = pytest.importorskip("playwright.sync_api")

    @cache
    def start(name):
        if name == "chromium":
            browser = driver.chromium.launch(executable_path=_program("chromium", "chromium-browser"), args=_FLAGS)
        else:
            # This channel drives an ordinary Firefox through WebDriver BiDi. Its software WebGL needs an X server.
            firefox = _program("firefox-esr", "firefox")
            environment = os.environ | {"DISPLAY": _virtual_display(stack)}
            browser = driver.firefox.launch(channel="moz-firefox", executable_path=firefox, env=environment)
        return stack.enter_context(browser)

    with playwright.sync_playwright() as driver, ExitStack() as stack:
        yield start


@pytest.fixture
def browser(launch, request):
    """Returns Chromium, or each browser in turn for a test that is marked `in_each_browser`."""
    return launch(getattr(request, "param", "chromium"))


@pytest.fixture
def page(browser):
    """Yields a page that blocks external requests, and fails the test on such a request or on a script error."""
    context = browser.new_context(viewport={"width": 1000, "height": 640})
    context.set_default_timeout(1000 * PATIENCE)
    faults = []

    def refuse(route):
        faults.append(route.request.url)
        route.abort()

    context.route(re.compile(r"^(?!http://127\.0\.0\.1:|file:|data:|blob:)"), refuse)
    # X_ITE tries each parser in turn, and Firefox reports the XML parser's failure as if a script had thrown it.
    context.on(
        "weberror", lambda fault: "Location: about:srcdoc" in str(fault.error) or faults.append(str(fault.error))
    )
    context.on("console", lambda note: "Content Security Policy" in note.text and faults.append(note.text))
    yield context.new_page()
    context.close()
    assert faults == []


@pytest.fixture
def serve():
    """Yields a function that starts `scenec view` or `scenec label`, and returns its URL."""
    running = []

    def start(*words):
        command = [sys.executable, "-m", "scenec", *map(str, words), "--no-browser"]
        running.append(process := subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True))
        addresses = (line.strip() for line in process.stdout if line.startswith("http"))
        return next(addresses, None) or pytest.fail(process.stderr.read())

    yield start
    for process in running:
        process.send_signal(signal.SIGTERM)
        errors = process.communicate(timeout=30)[1]
        assert "Traceback" not in errors
        assert "error:" not in errors


@pytest.fixture
def view(serve):
    return lambda *words: serve("view", *words, "--port", 0)
