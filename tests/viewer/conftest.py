import re
import shutil
import signal
import subprocess
import sys

import pytest

_FLAGS = ["--enable-unsafe-swiftshader", "--disable-background-networking"]


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=_FLAGS)


@pytest.fixture
def page(browser):
    """It fails the test if its script fails or it asks for anything from outside, and lets no such request out."""
    context = browser.new_context(viewport={"width": 1000, "height": 640})
    faults = []

    def refuse(route):
        faults.append(route.request.url)
        route.abort()

    context.route(re.compile(r"^(?!http://127\.0\.0\.1:|file:|data:|blob:)"), refuse)
    context.on("weberror", lambda fault: faults.append(str(fault.error)))
    context.on("console", lambda note: "Content Security Policy" in note.text and faults.append(note.text))
    yield context.new_page()
    context.close()
    assert faults == []


@pytest.fixture
def serve():
    """Starts `scenec view` or `scenec label`, and gives its address."""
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
