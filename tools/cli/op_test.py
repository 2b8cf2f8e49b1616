"""`headrace op`. devtools/pages/written_pages_test.py runs it once for every operator."""

import json
import os
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest

from tests.support.python import assert_same_bits

BINARY = os.path.abspath("tools/cli/headrace")
X = np.array([[3, 1, 4], [1, 5, 9]], np.int16)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("x.npy", X)


def op(line, status=0):
    result = subprocess.run([BINARY, "op", *line.split()], capture_output=True, text=True)
    assert result.returncode == status, result.stderr
    return result


def test_reports_what_it_wrote():
    report = json.loads(op("percentile x.npy y.npy q=[10,90] axis=-1 --threads 1 --json").stdout)
    assert report == {"output": "y.npy", "shape": [2, 2], "dtype": "float64"}
    assert_same_bits(np.load("y.npy"), np.percentile(X, [10, 90], -1))


def test_an_array_parameter_may_name_a_file():
    np.save("w.npy", [0, 1, 5])
    op("quantile x.npy x.npy q=0.5 axis=1 method=inverted_cdf weights=w.npy")
    assert np.load("x.npy").tolist() == [4, 9]


def test_a_list_of_quantiles_is_float64_however_it_is_written():
    op("quantile x.npy y.npy q=[0,1]")
    assert_same_bits(np.load("y.npy"), np.quantile(X, [0.0, 1.0]))
    op("quantile x.npy y.npy q=1")
    assert_same_bits(np.load("y.npy"), np.quantile(X, 1))


def test_the_figure_gives_an_element_one_colour():
    op("transpose x.npy y.npy --figure f.svg")
    cells = ElementTree.parse("f.svg").iterfind(".//{*}g/{*}rect[@height='24']")
    fills = np.array([cell.get("fill") for cell in cells])
    assert len(set(fills)) == X.size
    assert (fills[6:].reshape(3, 2) == fills[:6].reshape(2, 3).T).all()


@pytest.mark.parametrize(
    "x", [np.zeros((0, 10**9)), np.array(1 + 2j), np.eye(2, dtype=bool), np.ones([2] * 7, "f2")]
)
def test_draws_unusual_arrays(x):
    np.save("x.npy", x)
    op("transpose x.npy y.npy --figure f.svg")
    assert len(ElementTree.parse("f.svg").findall(".//{*}rect[@height='24']")) == 2 * x.size


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("spin x.npy y.npy", 2, "unknown operator 'spin'"),
        ("median x.npy axis=0", 2, "OUT.npy is missing"),
        ("pad x.npy y.npy", 2, "pad: pad_width is required"),
        ("pad x.npy y.npy 3", 2, "'3'"),
        ("percentile x.npy y.npy q=101", 2, "percentile: q must be in [0, 100], not 101"),
        ("median absent.npy y.npy", 1, "absent.npy"),
        ("pad x.npy y.npy pad_width=40 --figure f.svg", 2, "at most 2048"),
        ("median x.npy y.npy --figure ./x.npy", 2, "would replace an array"),
        ("median x.npy y.npy --figure f.PNG", 2, "writes a .svg file"),
        ("median x.npy y.npy --figure absent/f.svg", 1, "absent/f.svg"),
        ("median x.npy absent/y.npy --figure f.svg", 1, "absent/y.npy"),
    ],
)
def test_a_failure_writes_nothing(line, status, message):
    assert message in op(line, status).stderr
    assert os.listdir() == ["x.npy"]
    assert_same_bits(np.load("x.npy"), X)
