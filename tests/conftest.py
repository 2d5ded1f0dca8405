import sys

import pytest
from hypothesis import settings
from typer.testing import CliRunner

from scenec.cli import app
from scenec.stages.registry import installed
from support.processes import write_plugin

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail where an outside program is absent, as CI does")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"skipped under --no-skips: {report.longrepr[2]}"
    return report


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture
def from_home(tmp_path, monkeypatch):
    """The working folder is the home folder, and so is no root to read from."""
    monkeypatch.setenv("HOME", str(tmp_path))


@pytest.fixture
def cli():
    """Runs a command line in this process."""
    return lambda *words: CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


@pytest.fixture
def install_plugin(tmp_path, monkeypatch):
    """Installs source code as a package with an entry point, as pip would."""

    def install(name, source):
        monkeypatch.syspath_prepend(write_plugin(tmp_path / f"site-{name}", name, source))
        monkeypatch.delitem(sys.modules, name, raising=False)
        installed.cache_clear()

    yield install
    installed.cache_clear()
