"""What every reader's class shares."""

import inspect
import os
import pickle
import shutil

import headrace as hr
import pytest
from headrace import _core
from headrace.datasets._reader import class_name

from tests.support.python import assert_same_bits


@pytest.mark.parametrize("reader", _core.describe_readers(), ids=lambda reader: reader.name)
def test_each_reader_is_a_class_with_its_declared_signature(reader):
    cls = getattr(hr.datasets, class_name(reader.name))
    declared = [param.name for param in reader.params]
    declared += ["download"] if reader.name in _core.downloadable() else []
    assert list(inspect.signature(cls).parameters)[1:] == declared
    assert reader.params_doc in cls.__doc__
    with pytest.raises(TypeError, match="unknown parameter 'colour'"):
        cls("anywhere", colour=1)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"root": "data"}, "the folder is the first argument"),
        ({"train": False}, "mode='test'"),
        ({"transform": "to_tensor()"}, "give it to the Loader"),
    ],
)
def test_torchvisions_keywords_are_explained_before_the_cache_is_searched(keywords, message):
    with pytest.raises(hr.ArgumentError, match=message):
        hr.datasets.MNIST(**keywords)


def test_the_path_is_required_and_may_be_named(data_path, tmp_path):
    with pytest.raises(hr.ArgumentError, match="path is required"):
        hr.datasets.ImageFolder()
    assert len(hr.datasets.ImageFolder(path=data_path("photos"))) == 250
    shard = data_path("formats/webdataset/sample.tgz")
    assert len(hr.datasets.TarShards(pattern=shard, cache_folder=tmp_path)) == 90


def test_a_path_may_start_at_home(data_path, monkeypatch):
    monkeypatch.setenv("HOME", str(data_path("").resolve()))
    assert len(hr.datasets.MNIST("~/mnist", "test")) == 10000


def test_so_may_an_option_that_is_a_path(data_path, tmp_path, monkeypatch):
    photos = data_path("photos").resolve()
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text("x,y\n1,2\n3,4\n")
    hr.datasets.Csv("t.csv", save_statistics="~/t.json")
    hr.datasets.Csv("t.csv", statistics="~/t.json")
    hr.datasets.ImageFolder(photos, cache_bytes=1 << 20, cache_folder="~/kept")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["kept", "t.csv", "t.json"]


def test_a_pickled_reader_opens_from_any_directory(data_path, tmp_path, monkeypatch):
    monkeypatch.chdir(data_path("mnist").parent)
    digits = hr.datasets.MNIST("mnist", "test")
    assert repr(digits).startswith("<MNIST: test, 10000 samples of float32 [1,28,28], 10 classes")
    monkeypatch.chdir(tmp_path)
    hr.set_default_dtype("float16")
    saved = pickle.dumps(digits)
    assert len(saved) < 1000
    assert_same_bits(pickle.loads(saved)[-1][0], digits[-1][0])


def write_idx(folder, labels):
    count = len(labels).to_bytes(4, "big")
    images = b"\0\0\x08\x03" + count + (28).to_bytes(4, "big") * 2 + bytes(784 * len(labels))
    (folder / "t10k-images-idx3-ubyte").write_bytes(images)
    (folder / "t10k-labels-idx1-ubyte").write_bytes(b"\0\0\x08\x01" + count + bytes(labels))


def test_a_pickle_of_files_that_have_changed_is_refused(tmp_path):
    write_idx(tmp_path, [1, 2])
    saved = pickle.dumps(hr.datasets.MNIST(tmp_path, mode="test"))
    write_idx(tmp_path, [2, 1])
    with pytest.raises(hr.DataError, match="has changed since it was pickled"):
        pickle.loads(saved)


def test_a_path_need_not_be_utf8(tmp_path):
    folder = tmp_path / os.fsdecode(b"caf\xe9")
    folder.mkdir()
    write_idx(folder, [3])
    for path in (folder, str(folder), bytes(folder)):
        assert hr.datasets.MNIST(path, mode="test")[0][1] == 3
    shutil.rmtree(folder)
    with pytest.raises(FileNotFoundError, match="caf"):
        hr.datasets.MNIST(folder)
    with pytest.raises(ValueError, match="null byte"):
        hr.datasets.MNIST("a\0b")


def test_a_damaged_file_is_both_an_os_error_and_a_value_error(tmp_path):
    write_idx(tmp_path, [1])
    (tmp_path / "t10k-images-idx3-ubyte").write_text("<html>Gone</html>")
    with pytest.raises(OSError, match="t10k-images-idx3-ubyte") as caught:
        hr.datasets.MNIST(tmp_path, mode="test")
    assert isinstance(caught.value, ValueError)
    assert type(pickle.loads(pickle.dumps(caught.value))) is hr.DataError
