"""The manual's examples run, and its links and limits are true."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from scenec import limits
from support.manual import blocks
from support.terrain import PROJECT

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").rglob("*.md"))]


def test_the_readmes_examples_run(cli):
    shutil.copytree(PROJECT / "configs", "configs")
    for line in blocks("README.md", "sh")[-1].splitlines():
        assert cli(*shlex.split(line)[1:]).exit_code == 0
    exec(*blocks("README.md", "python"), {})
    assert Path("out/hills.wrl").exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)[^)]*\)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_limit_is_listed():
    listed = re.findall(r"SCENEC_MAX_\w+", (PROJECT / "docs/pipelines.md").read_text(encoding="utf-8"))
    assert set(listed) == {limit.variable for limit in vars(limits).values() if isinstance(limit, limits.Limit)}
