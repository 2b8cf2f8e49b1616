"""One registration is all that the command needs of an operator, a step or a reader."""

import os
import subprocess

import numpy as np
import pytest

BINARY = os.path.abspath("tools/examples/extending")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line):
    return subprocess.check_output([BINARY, *line.split()], text=True)


def test_the_operator_runs_and_gets_help_and_a_figure():
    np.save("x.npy", np.eye(4))
    run("op head x.npy y.npy rows=2 --figure f.svg")
    assert np.array_equal(np.load("y.npy"), np.eye(4)[:2]) and os.path.getsize("f.svg") > 0
    assert "rows : int, default 5" in run("ops head")


def test_the_reader_feeds_the_step():
    records = np.arange(3 * 17, dtype=np.uint8).reshape(3, 17)
    records.tofile("records")
    run("export raw:records --set side=4 --transform trim(border=1) --out .")
    assert np.array_equal(np.load("data.npy"), records[:, 1:].reshape(3, 1, 4, 4)[..., 1:3, 1:3])
    assert np.array_equal(np.load("labels.npy"), records[:, 0])


def test_the_step_moves_the_field():
    with open("a.pgm", "wb") as file:
        file.write(b"P5 8 8 255 " + bytes(64))
    run("export boxed:a.pgm --set side=8 --transform trim(border=1) --out .")
    assert np.load("boxes.npy").tolist() == [[1, 1, 5, 5]]
