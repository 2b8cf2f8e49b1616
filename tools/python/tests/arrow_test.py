"""Arrow, Parquet and NumPy's files, as the real libraries write them."""

import io
import os
import pickle
import subprocess
import sys

import headrace as hr
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from PIL import Image

import datasets
from tests.support.python import assert_same_bits, run_python

TRAINING = "random_resized_crop(size=8) | random_horizontal_flip() | to_tensor()"
COUNT = 11


def encoded(pixels, kind="PNG"):
    Image.fromarray(pixels).save(file := io.BytesIO(), kind)
    return file.getvalue()


PIXELS = [np.random.default_rng(i).integers(0, 256, (9 + i, 14, 3), "u1") for i in range(COUNT)]
FILES = [encoded(each) for each in PIXELS]
LABELS = [i % 3 for i in range(COUNT)]


def epoch(dataset, **options):
    loader = hr.Loader(dataset, transform=TRAINING, batch_size=4, shuffle=True, seed=5, **options)
    return [(batch["image"].tobytes(), batch["label"].tolist()) for batch in loader]


def expected(rows=range(COUNT)):
    images = hr.fields.Image([FILES[i] for i in rows])
    return epoch(hr.datasets.Fields(image=images, label=np.array(LABELS)[list(rows)]))


def hugging_face():
    features = datasets.Features(
        image=datasets.Image(), label=datasets.ClassLabel(names=list("abc"))
    )
    images = [{"bytes": file, "path": f"{i}.png"} for i, file in enumerate(FILES)]
    return datasets.Dataset.from_dict({"image": images, "label": LABELS}, features)


@pytest.mark.parametrize("binary", [pa.binary(), pa.large_binary(), pa.binary_view()])
@pytest.mark.parametrize("in_struct", [False, True])
def test_images_in_chunks_and_slices(binary, in_struct):
    images = pa.array(FILES, binary)
    if in_struct:
        images = pa.StructArray.from_arrays([images, pa.array(["x"] * COUNT)], ["bytes", "path"])
    table = pa.table({"image": images, "label": pa.array(LABELS, pa.int8())})
    assert epoch(hr.datasets.Arrow(table)) == expected()
    cut = pa.concat_tables([table.slice(7, 3), table.slice(2, 0), table.slice(1, 5)])
    assert epoch(hr.datasets.Arrow(cut)) == expected([7, 8, 9, 1, 2, 3, 4, 5])


@pytest.mark.parametrize("frame", [pl.DataFrame, pd.DataFrame])
def test_frames(frame):
    dataset = hr.datasets.Arrow(frame({"image": FILES, "label": LABELS}))
    assert epoch(dataset) == epoch(pickle.loads(pickle.dumps(dataset))) == expected()


def test_hugging_face_keeps_its_classes_selection_and_shuffle(tmp_path):
    hugging_face().save_to_disk(tmp_path)
    source = datasets.load_from_disk(tmp_path)
    whole = hr.datasets.Arrow(source)
    assert (list(whole.classes), whole.names[3], epoch(whole)) == (
        ["a", "b", "c"],
        "3.png",
        expected(),
    )
    chosen = source.add_column("row", list(range(COUNT))).shuffle(seed=1).select([5, 0, 2, 2, 7])
    assert epoch(hr.datasets.Arrow(chosen)) == expected(list(chosen["row"]))
    with pytest.raises(ValueError, match="transform would be ignored"):
        hr.datasets.Arrow(source.with_transform(lambda rows: rows))
    with pytest.raises(ValueError, match=r"choose a split of \['train'\]"):
        hr.datasets.Arrow(datasets.DatasetDict(train=source))


def test_an_image_that_is_only_a_path(tmp_path):
    (tmp_path / "a.png").write_bytes(FILES[1])
    rows = [{"bytes": FILES[0], "path": None}, {"bytes": None, "path": str(tmp_path / "a.png")}]
    dataset = hr.datasets.Arrow(pa.table({"image": rows}))
    assert_same_bits(dataset[1]["image"].transpose(1, 2, 0).astype("u1"), PIXELS[1])


COLUMNS = {
    "bool": pa.array([i % 3 == 0 for i in range(20)]),
    "half": pa.array(np.arange(20, dtype="f2")),
    "large": pa.array([2**64 - 1 - i for i in range(20)], pa.uint64()),
    "list": pa.array([list(range(i % 4)) for i in range(20)], pa.list_(pa.int16())),
    "large_list": pa.array([[i / 2] * (i % 3) for i in range(20)], pa.large_list(pa.float64())),
    "fixed": pa.array([[i, -i] for i in range(20)], pa.list_(pa.int32(), 2)),
    "nested": pa.array([[[i, j] for j in range(1 + i % 3)] for i in range(20)]),
    "text": pa.array([f"é{i}" * i for i in range(20)]),
    "text_view": pa.array([f"é{i}" * i for i in range(20)], pa.string_view()),
    "texts": pa.array([["a", "bc"][: i % 3] for i in range(20)]),
    "dictionary": pa.array(["xyz"[i % 3] for i in range(20)]).dictionary_encode(),
    "numbered": pa.array([1.5 * (i % 3) for i in range(20)]).dictionary_encode(),
}


@pytest.mark.parametrize("name", COLUMNS)
def test_columns_have_their_values(name):
    table = pa.table({"id": range(20), name: COLUMNS[name]})
    table = pa.concat_tables([table.slice(9), table.slice(3, 4)])
    dataset = hr.datasets.Arrow(table, dtype="float64")
    values = [dataset[i][name] for i in range(len(dataset))]
    assert [v.tolist() if hasattr(v, "tolist") else v for v in values] == table[name].to_pylist()


def test_it_copies_no_column():
    numbers = np.zeros((4, 3), "f4")
    column = pa.FixedSizeListArray.from_arrays(pa.array(numbers.ravel()), 3)
    dataset = hr.datasets.Arrow(pa.table({"x": column}))
    numbers[2] = 7
    assert dataset[2]["x"].tolist() == [7, 7, 7]


@pytest.mark.parametrize(
    ("column", "value"), [("image", None), ("label", None), ("tags", [1, None])]
)
def test_a_null_is_a_bad_sample(column, value):
    columns = {"image": list(FILES), "label": list(LABELS), "tags": [[1]] * COUNT}
    columns[column][4] = value
    dataset = hr.datasets.Arrow(pa.table(columns))
    with pytest.raises(hr.DataError, match=f"sample 4: '{column}': it is null"):
        dataset[4]
    assert sum(len(labels) for _, labels in epoch(dataset, on_error="skip")) == COUNT - 1


def test_roles():
    mask = np.arange(9 * 14, dtype="u1").reshape(9, 14)
    objects = [{"bbox": [[1.0, 2.0, 3.0, 4.0]], "category": [7]}]
    table = pa.table({"photo": FILES[:1], "truth": [encoded(mask)], "objects": objects})
    roles = {"truth": "mask", "objects.bbox": "boxes:xywh", "objects.category": "per_object"}
    loader = hr.Loader(hr.datasets.Arrow(table, roles=roles), transform="horizontal_flip()")
    (batch,) = loader
    assert_same_bits(batch["truth"][0], mask[:, ::-1])
    assert batch["objects.bbox"][0].tolist() == [[10, 2, 3, 4]]
    with pytest.raises(ValueError, match="'nothing'"):
        hr.datasets.Arrow(table, roles={"nothing": "mask"})


def test_a_type_that_is_not_read_is_named():
    table = pa.table({"x": [1], "odd": pa.array([[("a", 1)]], pa.map_(pa.string(), pa.int8()))})
    with pytest.raises(ValueError, match=r"'odd'.*Leave it out with columns"):
        hr.datasets.Arrow(table)
    assert hr.datasets.Arrow(table, ["x"])[0]["x"] == 1


@pytest.fixture
def parquet(tmp_path):
    source = hugging_face()
    for part, rows in enumerate([range(7), range(7, COUNT)]):
        source.select(rows).to_parquet(tmp_path / "set" / f"{part}.parquet", batch_size=3)
    return tmp_path / "set"


def test_parquet_is_copied_once_and_again_when_it_changes(parquet, tmp_path):
    cache, shown = tmp_path / "cache", []
    options = {"cache_folder": cache, "progress": lambda *progress: shown.append(progress)}
    dataset = hr.datasets.Parquet(parquet, **options)
    assert (list(dataset.classes), epoch(dataset), shown[-1]) == (
        ["a", "b", "c"],
        expected(),
        (2, 2),
    )
    shown.clear()
    assert epoch(hr.datasets.Parquet(f"{parquet}/*.parquet", **options)) == expected() and not shown
    assert epoch(pickle.loads(pickle.dumps(dataset))) == expected()

    hugging_face().select([0, 1]).to_parquet(parquet / "1.parquet")
    assert epoch(hr.datasets.Parquet(parquet, **options)) == expected([*range(7), 0, 1])
    assert shown[-1] == (1, 1) and len(os.listdir(cache / "parquet")) == 2
    assert epoch(dataset) == expected()


def test_ranks_share_one_copy(parquet, tmp_path):
    program = "import headrace as hr, sys; _, files, cache = sys.argv; "
    program += "print(len(hr.datasets.Parquet(files, cache_folder=cache)))"
    command = [sys.executable, "-c", program, parquet, tmp_path / "cache"]
    ranks = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(4)]
    assert [int(rank.communicate()[0]) for rank in ranks] == [COUNT] * 4
    assert len(os.listdir(tmp_path / "cache/parquet")) == 2


def test_bad_parquet_is_named_and_leaves_nothing(parquet, tmp_path):
    cache = tmp_path / "cache"
    with pytest.raises(ValueError, match="no 'labl'"):
        hr.datasets.Parquet(parquet, ["labl"], cache_folder=cache)
    (tmp_path / "cut.parquet").write_bytes((parquet / "0.parquet").read_bytes()[:-9])
    with pytest.raises(hr.DataError, match=r"cut\.parquet"):
        hr.datasets.Parquet(tmp_path / "cut.parquet", cache_folder=cache)
    assert not os.listdir(cache / "parquet")


def test_parquet_through_pyarrows_file_systems(parquet):
    assert epoch(hr.datasets.Parquet(f"file://{parquet}")) == expected()


def test_without_pyarrow_it_says_what_to_install(parquet):
    program = """
        import sys; sys.modules["pyarrow"] = None
        import headrace as hr
        try: hr.datasets.Parquet(sys.argv[1])
        except ImportError as error: print(error)
    """
    assert "headrace[parquet]" in run_python(program, parquet)


@pytest.mark.parametrize("shape", [(5, 6, 7), (5, 6, 7, 3)])
@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_medmnist(tmp_path, shape, save):
    images = np.random.default_rng(0).integers(0, 256, shape, "u1")
    labels = np.arange(5, dtype="u1")[:, None]
    save(
        tmp_path / "a.npz",
        train_images=images,
        train_labels=labels,
        val_images=images[3:],
        val_labels=labels[3:],
    )
    data, found = next(iter(hr.Loader(hr.datasets.Npz(tmp_path / "a.npz", "val"), batch_size=2)))
    assert_same_bits(data, images[3:].reshape(2, 6, 7, -1).transpose(0, 3, 1, 2).astype("f4"))
    assert_same_bits(found, np.array([3, 4]))
    with pytest.raises(ValueError, match=r"a\.npz: it has no array test_images"):
        hr.datasets.Npz(tmp_path / "a.npz", "test")


@pytest.mark.parametrize("annotations", [None, "instances", "captions"])
def test_what_export_writes_is_read_back(tmp_path, data_path, annotations):
    def export(source, folder, *flags):
        run_python(
            "from headrace.__main__ import main; exit(main())",
            "export",
            source,
            "--out",
            folder,
            *flags,
        )
        return {file.name: file.read_bytes() for file in folder.iterdir()}

    source, flags = data_path("photos"), ["--transform", "resize(size=[8,8])"]
    if annotations:
        source = f"coco:{data_path('coco/train2017')}"
        flags += [
            "--set",
            f"annotation_file={data_path('coco/annotations')}/{annotations}_train2017.json",
        ]
    first = export(source, tmp_path / "a", *flags)
    assert len(first) >= 2 and export(tmp_path / "a", tmp_path / "b") == first


def test_words_become_labels_under_classes():
    table = pa.table({"x": [1.0, 2.0, 3.0], "label": ["dog", "cat", None]})
    numbered = hr.datasets.Arrow(table, classes=["cat", "dog"])
    assert numbered.labels.tolist() == [1, 0, -1] and numbered[0]["label"] == 1
    with pytest.raises(hr.DataError, match="sample 2"):
        numbered[2]
    with pytest.raises(ValueError, match="'dog', in row 0, is not among classes"):
        hr.datasets.Arrow(table, classes=["cat"])
    assert hr.datasets.Arrow(table)[0]["label"] == "dog"
