"""docs/operators is current, and its examples run."""

import doctest
import os
import re
import shlex
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import headrace as hr
import numpy as np
import pytest

from tests.support.python import assert_same_bits

DOCS = Path("docs/operators").absolute()
CLI = os.path.abspath("tools/cli/headrace")


def pages(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.name != "BUILD"}


def test_pages_are_current(tmp_path):
    (tmp_path / "obsolete.md").write_text((DOCS / "pad.md").read_text())
    (tmp_path / "BUILD").write_text("not generated")
    subprocess.run(["devtools/pages/write_pages", tmp_path], check=True)
    assert (tmp_path / "BUILD").exists()
    fresh, stored = pages(tmp_path), pages(DOCS)
    stale = sorted(name for name in fresh | stored if fresh.get(name) != stored.get(name))
    assert not stale, "run ./dev docs"


@pytest.mark.parametrize("name", hr._core.operators)
def test_examples_run(name, tmp_path):
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", (DOCS / f"{name}.md").read_text(), re.S))
    session = doctest.DocTestParser().get_doctest(blocks["pycon"], {}, name, None, 0)
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE)
    assert runner.run(session, clear_globs=False).failed == 0

    np.save(tmp_path / "x.npy", session.globs["x"])
    subprocess.run([CLI, *shlex.split(blocks["sh"])[1:]], cwd=tmp_path, check=True)
    assert_same_bits(np.load(tmp_path / "y.npy"), session.globs["y"])
    for figure in (tmp_path / "figure.svg", DOCS / f"{name}.svg"):
        assert ElementTree.parse(figure).findtext("{*}title").startswith(f"{name}(")
