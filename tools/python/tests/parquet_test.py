"""Folders of Parquet files as Hugging Face, Spark and Hive write them, and Arrow's odd columns."""

import io
import json
import os

import fsspec
import headrace as hr
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset
import pyarrow.fs
import pyarrow.parquet as pq
import pytest
from headrace.datasets import Arrow, Parquet
from PIL import Image

import datasets
from tests.support.python import assert_same_bits

PIXELS = np.random.default_rng(0).integers(0, 256, (5, 7, 3), "u1")


def write(path, **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), path)


def column(dataset, name="x"):
    return [sample[name] for sample in dataset]


def encoded(pixels, orientation):
    exif = Image.Exif()
    exif[0x112] = orientation
    Image.fromarray(pixels).save(file := io.BytesIO(), "PNG", exif=exif)
    return {"bytes": file.getvalue(), "path": None}


def both_readers(source, tmp_path, **options):
    source.to_parquet(tmp_path / "a.parquet")
    return Arrow(source, **options), Parquet(tmp_path / "a.parquet", **options)


@pytest.mark.parametrize("mode", [None, "L", "RGBA"])
def test_an_image_column_gives_what_hugging_face_gives(mode, tmp_path):
    columns = {
        "image": [encoded(PIXELS, code) for code in range(1, 9)],
        "mask": [encoded(PIXELS[..., 0], code) for code in range(1, 9)],
    }
    features = datasets.Features(image=datasets.Image(mode=mode), mask=datasets.Image())
    source = datasets.Dataset.from_dict(columns, features)
    for dataset in both_readers(source, tmp_path, dtype="uint8"):
        for ours, theirs in zip(dataset, source, strict=True):
            assert_same_bits(ours["image"].transpose(1, 2, 0), np.atleast_3d(theirs["image"]))
            assert_same_bits(ours["mask"], theirs["mask"])
    stored = Arrow(source, exif_orientation=False, color="rgb", dtype="uint8")[5]
    assert_same_bits(stored["image"].transpose(1, 2, 0), PIXELS)


def test_hidden_labels_keep_their_names_and_a_null_is_no_class(tmp_path):
    features = datasets.Features(label=datasets.ClassLabel(names=["cat", "dog"]))
    source = datasets.Dataset.from_dict({"label": [1, -1, None, 0]}, features)
    for dataset in both_readers(source, tmp_path):
        assert (dataset.classes, dataset.labels.tolist()) == (["cat", "dog"], [1, -1, -1, 0])
        drawn = hr.Loader(dataset, batch_size=50, balance_classes=True, num_samples=50)
        assert set(next(iter(drawn)).indices.tolist()) == {0, 3}


@pytest.mark.parametrize("axes", [(0, 1, 2), (2, 0, 1)])
def test_a_tensor_column_has_its_shape(axes, tmp_path):
    # Arrow's specification is the oracle: pyarrow 27 mistakes permuted tensors.
    stored = np.arange(48, dtype="f4").reshape(2, 2, 3, 4)
    kind = pa.fixed_shape_tensor(pa.float32(), [2, 3, 4], permutation=axes)
    rows = pa.array(stored.reshape(2, 24).tolist(), kind.storage_type)
    table = pa.table({"x": pa.ExtensionArray.from_storage(kind, rows)})
    pq.write_table(table, tmp_path / "a.parquet")
    for dataset in (Arrow(table), Parquet(tmp_path / "a.parquet")):
        assert_same_bits(column(dataset), stored.transpose(0, *np.add(axes, 1)))


def test_pandas_row_numbers_are_no_field(tmp_path):
    frame = pd.DataFrame({"x": [1, 2, 3, 4]}).iloc[[3, 0, 1]]
    frame.to_parquet(tmp_path / "a.parquet")
    for dataset in (
        Arrow(frame),
        Arrow(datasets.Dataset.from_pandas(frame)),
        Parquet(tmp_path / "a.parquet"),
    ):
        assert list(dataset.fields) == ["x"]
    assert column(Arrow(frame, ["__index_level_0__"]), "__index_level_0__") == [3, 0, 1]


@pytest.mark.parametrize(
    "name",
    ["{}-00000-of-00001.parquet", "data/{}/0.parquet", "split={}/0.parquet", "cifar_{}1.parquet"],
)
def test_several_splits_need_a_choice(name, tmp_path):
    write(tmp_path / name.format("train"), x=[1])
    assert column(Parquet(tmp_path)) == [1]
    write(tmp_path / name.format("test"), x=[2])
    for pattern in (tmp_path, tmp_path / "**/*.parquet"):
        with pytest.raises(ValueError, match=r"splits test, train.*split='train'.*split='all'"):
            Parquet(pattern)
        chosen = [column(Parquet(pattern, split=split)) for split in ("train", "test", "all")]
        assert chosen == [[1], [2], [2, 1]]
    with pytest.raises(ValueError, match="no files of the split 'val', only test, train"):
        Parquet(tmp_path, split="val")
    assert column(Parquet(tmp_path / name.format("{train,test}"))) == [1, 2]


def test_words_that_name_no_split_need_no_choice(tmp_path):
    names = ["label=train/0.parquet", "label=test/0.parquet", "label=x/contest-trains.parquet"]
    for name in names:
        write(tmp_path / "test" / "train" / name, x=[1])
    assert len(Parquet(tmp_path / "test" / "train")) == 3


def test_a_folder_from_spark_gives_what_pyarrow_gives(tmp_path):
    root = tmp_path / "out.parquet"
    write(root / "label=0/city=New%20York/part-0.snappy.parquet", x=[1, 2], y=["a", "b"])
    write(root / "label=10/city=Oslo/000000_0", y=["c"], x=pa.array([3], pa.int32()), z=[0.5])
    write(root / "_temporary/0/label=0/city=Oslo/part-0.parquet", x=[9], y=["z"])
    for name in ("_SUCCESS", "label=0/.part-0.parquet.crc"):
        (root / name).write_text("")
    theirs = pyarrow.dataset.dataset(root, partitioning="hive").to_table()
    (root / "README").write_text("No table")
    for name in (root, f"file://{root}"):
        assert list(Parquet(name)) == theirs.to_pylist()
    assert Parquet(root).labels.tolist() == [0, 0, 10]
    assert list(Parquet(root, ["label"])) == theirs.select(["label"]).to_pylist()
    assert list(Parquet(root / "label=0").fields) == ["x", "y", "city"]


def test_a_column_that_a_file_lacks_is_null_and_one_that_cannot_be_cast_is_named(tmp_path):
    write(tmp_path / "0.parquet", x=[1], y=[2])
    write(tmp_path / "1.parquet", x=[3])
    with pytest.raises(hr.DataError, match="sample 1: 'y': it is null"):
        Parquet(tmp_path)[1]
    write(tmp_path / "2.parquet", x=[4], y=["text"])
    with pytest.raises(hr.DataError, match=r"2\.parquet: its column 'y' cannot become int64"):
        Parquet(tmp_path)
    assert column(Parquet(tmp_path, ["x"])) == [1, 3, 4]


def test_a_delta_table_with_replaced_files_is_refused(tmp_path):
    write(tmp_path / "0.parquet", x=[1])
    write(tmp_path / "_delta_log/0.checkpoint.parquet", x=[9])
    (tmp_path / "_delta_log/0.json").write_text(json.dumps({"add": {"path": "0.parquet"}}))
    assert column(Parquet(tmp_path)) == [1]
    (tmp_path / "_delta_log/1.json").write_text(json.dumps({"remove": {"path": "0.parquet"}}))
    with pytest.raises(hr.DataError, match="file_uris"):
        Parquet(tmp_path)


def test_files_that_number_their_classes_otherwise_are_refused(tmp_path):
    def save(name, classes):
        features = datasets.Features(label=datasets.ClassLabel(names=classes))
        datasets.Dataset.from_dict({"label": [0]}, features).to_parquet(tmp_path / name)

    save("0.parquet", ["cat", "dog"])
    save("1.parquet", ["cat", "dog"])
    assert Parquet(tmp_path).classes == ["cat", "dog"]
    save("1.parquet", ["dog", "cat"])
    with pytest.raises(hr.DataError, match=r"1\.parquet: its 'label' numbers .*classes="):
        Parquet(tmp_path)
    assert Parquet(tmp_path, classes=["a", "b"]).classes == ["a", "b"]


@pytest.mark.parametrize("has_ids", [False, True])
def test_a_correction_of_the_same_size_is_noticed(has_ids, tmp_path, monkeypatch):
    """A file system in memory stands in for the Hub's, which has blob ids and no times."""

    class Hub(type(fsspec.filesystem("memory"))):
        def info(self, path, **options):
            facts = super().info(path, **options)
            blob = {"blob_id": hash(self.cat_file(path))} if has_ids else {}
            return {key: facts[key] for key in ("name", "size", "type")} | blob

    class Systems:
        @staticmethod
        def from_uri(url):
            return pyarrow.fs.PyFileSystem(pyarrow.fs.FSSpecHandler(Hub())), url[4:]

    for values in ([1, 2, 3], [1, 3, 2]):
        with Hub().open("/a.parquet", "wb") as file:
            pq.write_table(pa.table({"x": values}), file, compression="none")
        with monkeypatch.context() as patch:
            patch.setattr(pyarrow.fs, "FileSystem", Systems)
            assert column(Parquet("hf://a.parquet", cache_folder=tmp_path)) == values


def test_a_copy_that_is_cut_off_anywhere_is_made_again(tmp_path):
    pq.write_table(pa.table({"x": range(4)}), tmp_path / "a.parquet", row_group_size=2)
    Parquet(tmp_path / "a.parquet", cache_folder=tmp_path)
    (copy,) = (tmp_path / "parquet").iterdir()
    for size in range(0, copy.stat().st_size, 8):
        os.truncate(copy, size)
        assert column(Parquet(tmp_path / "a.parquet", cache_folder=tmp_path)) == [0, 1, 2, 3]
