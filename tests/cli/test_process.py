"""What shows only in a process of its own."""

import os
import subprocess
from contextlib import suppress

import pytest

from support.processes import SCENEC, run
from support.terrain import files_here, hills, slope, write_raster, write_text


@pytest.mark.parametrize(
    ("command", "unwanted"),
    [
        ("--help", {"numpy", "pydantic", "rich", "scenec_plugins"}),
        ("plugins", {"scipy", "rasterio", "pyproj", "pygltflib", "pydelatin", "PIL"}),
    ],
)
def test_heavy_libraries_wait_until_they_are_needed(command, unwanted):
    done = run(command, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & unwanted


def test_the_shell_completes_commands():
    request = {"_SCENEC_COMPLETE": "complete_bash", "COMP_WORDS": "scenec con", "COMP_CWORD": "1"}
    assert run(env=os.environ | request).stdout.split() == ["convert"]


def test_progress_shows_on_a_terminal_and_nowhere_else():
    pty = pytest.importorskip("pty")
    words = "convert", write_raster("hill.tif", slope()), "a.glb"
    assert run(*words).stderr == ""
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [SCENEC, *words], stderr=terminal, stdout=subprocess.DEVNULL, env=os.environ | {"TERM": "xterm"}
    ):
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # Linux's way to say that the other end has closed
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    assert b"reading hill.tif" in shown


@pytest.mark.parametrize("output", ["a.glb", "a.wrl", "a.tif", "a.png"])
def test_a_write_that_runs_out_of_room_leaves_the_earlier_output(output):
    resource = pytest.importorskip("resource")
    write_raster("hill.tif", hills())
    earlier = write_text(output, "earlier")
    done = run("convert", "hill.tif", output, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999)))
    assert (done.returncode, done.stderr) == (1, f"error: {output}: cannot be written: File too large\n")
    assert (earlier.read_text(), files_here()) == ("earlier", [output, "hill.tif"])
