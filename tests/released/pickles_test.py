"""Pickles of 0.2, for inputs that are refused today unless an option says what they mean."""

import json
import pickle
from pathlib import Path

import headrace as hr
import pytest

from tests.released.pickled import CASES, ROOT, digest, write_files

STORED = json.loads(Path("tests/released/pickles.json").read_text())


@pytest.mark.parametrize("name", CASES)
def test_an_old_pickle_gives_what_it_gave_and_pickles_again(name, tmp_path, monkeypatch):
    write_files(tmp_path)
    monkeypatch.setenv("RANK", "1")
    monkeypatch.setenv("WORLD_SIZE", "2")
    wanted, text = STORED[name]
    loaded = pickle.loads(text.replace(ROOT, str(tmp_path)).encode("latin-1"))
    again = pickle.loads(pickle.dumps(loaded))
    assert digest(loaded) == digest(again) == wanted


class Tagged(hr.datasets.Arrays):
    def __init__(self):
        super().__init__([[1.0]], [0])
        self._tag = "mine"


@pytest.mark.parametrize(
    "thing", [Tagged(), hr.Loader(Tagged()), hr.Transform("flatten()"), hr.fields.Text(["a"])]
)
def test_a_pickle_has_a_version_and_a_later_one_is_refused(thing):
    state = thing.__getstate__()
    assert state["version"] == 1 and not any(name.startswith("_") for name in state)
    with pytest.raises(hr.DataError, match="format version is 2"):
        type(thing).__new__(type(thing)).__setstate__(state | {"version": 2})


def test_a_subclass_keeps_its_attributes():
    assert pickle.loads(pickle.dumps(Tagged()))._tag == "mine"
