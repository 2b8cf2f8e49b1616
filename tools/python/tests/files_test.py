"""Folders, shards, paths and caches, as people have them."""

import copy
import gzip
import io
import os
import pickle
import re
import signal
import subprocess
import sys
import tarfile
import warnings

import headrace as hr
import numpy as np
import pytest
import webdataset
from headrace.datasets import Concat, Csv, ImageFiles, ImageFolder, Subset, TarShards

pytestmark = pytest.mark.filterwarnings("error::headrace.HeadraceWarning")


def dot(value=0):
    return b"P5 1 1 255 " + bytes([value])


def write(root, *names, content=b"P5 1 1 255 \0"):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    return root


def tar(members):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, body in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(body)
            archive.addfile(member, io.BytesIO(body))
    return packed.getvalue()


def samples(*keys):
    return {
        f"{key}.{field}": body for key in keys for field, body in [("cls", b"1"), ("pgm", dot())]
    }


def files_in(folder):
    return sorted(path.name for path in folder.rglob("*") if path.is_file())


@pytest.fixture(autouse=True)
def _own_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("HEADRACE_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)


def test_classes_number_a_split_that_lacks_one(tmp_path):
    write(tmp_path, *(f"{name}/0.jpg" for name in ("t/ant", "t/bee", "t/cod", "v/ant", "v/cod")))
    train = ImageFolder("t")
    validation = ImageFolder("v", classes=train.classes)
    assert validation.labels.tolist() == [0, 2] and validation.classes == train.classes
    assert len(Concat([train, validation])) == 5
    with pytest.raises(ValueError, match="t/bee: this folder is not one of classes"):
        ImageFolder("t", classes=["ant", "cod"])
    with pytest.raises(ValueError, match="'ant' is listed twice"):
        ImageFolder("v", classes=["ant", "cod", "ant"])


@pytest.mark.parametrize(
    ("train", "split"), [("train", "val"), ("seg_train", "seg_test"), ("train/x", "val/x")]
)
def test_a_split_that_lacks_a_class_of_its_sibling_needs_classes(tmp_path, train, split):
    write(tmp_path, *(f"{train}/{name}/0.jpg" for name in "abc"), f"{split}/a/0.jpg")
    assert ImageFolder(split).labels.tolist() == [0]
    write(tmp_path, f"{split}/c/0.jpg")
    with pytest.raises(ValueError, match="lacks the class 'b'") as error:
        ImageFolder(split)
    cure = re.search(r"classes=(ImageFolder.*?classes)", str(error.value))[1]
    assert ImageFolder(split, classes=eval(cure)).labels.tolist() == [0, 2]
    assert ImageFolder(split, classes=[]).labels.tolist() == [0, 1]
    write(tmp_path, "test/unknown/0.jpg")
    assert ImageFolder("test").classes == ["unknown"]


@pytest.mark.parametrize(
    "text",
    [
        "file,kind\n0.jpg,cat\u00a0\n1.jpg,dög\n",
        "file,kind,\n0.jpg,cat,\n1.jpg,dög,\n",
        "file,kind\n0.jpg,cat,\n1.jpg,dög,\n,\n",
        "\ufeffsep=;\r\nFile;Kind\r\n0.jpg; cat\r\n1.jpg;dög\r\n\r\n",
        "file,kind\nC:\\data\\0.jpg,cat\n/home/a/1.jpg,dög\n",
    ],
)
def test_a_manifest_as_people_save_it(tmp_path, text):
    write(tmp_path, "0.jpg", "1.jpg")
    write(tmp_path, "m.csv", content=text.encode())
    dataset = hr.datasets.Manifest("m.csv", label="kind")
    assert (dataset.classes, [label for _, label in dataset]) == (["cat", "dög"], [0, 1])


def test_a_manifest_in_another_encoding_needs_its_name(tmp_path):
    write(write(tmp_path, "0.jpg"), "m.csv", content="file,kind\n0.jpg,кот\n".encode("cp1251"))
    with pytest.raises(hr.DataError, match=r"line 2: .*is not UTF-8.*encoding="):
        hr.datasets.Manifest("m.csv", label="kind")
    assert hr.datasets.Manifest("m.csv", label="kind", encoding="windows-1251").classes == ["кот"]


def test_files_that_are_passed_over_are_named(tmp_path):
    write(tmp_path, "p/a/0.jpg", "p/a/1.jfif", "p/a/2.avif")
    write(tmp_path, "p/a/0.txt", content=b"A note")
    assert len(ImageFolder("p")) == 3
    chosen = ImageFolder("p", extensions=["JPG", ".jfif"])
    assert len(chosen) == 2 and chosen.details["passed over"] == "a/2.avif; a/0.txt"
    write(tmp_path, "p/a/3.download")
    with pytest.raises(hr.DataError, match=r"hold images.*a/3\.download") as error:
        ImageFolder("p")
    cures = re.findall(r"extensions=(\[.*?\])", str(error.value))
    assert [len(ImageFolder("p", extensions=eval(cure))) for cure in cures] == [4, 3]

    write(tmp_path, "q/a/0.jpg", *(f"q/{i:02}.jpg" for i in range(12)))
    with pytest.warns(hr.HeadraceWarning, match=r"no class's folder: 00.jpg, .* 09.jpg and 2 more"):
        assert len(ImageFolder("q")) == 1


def test_litter_is_no_class_and_no_sample(tmp_path):
    litter = ["__MACOSX/a/0.jpg", "$RECYCLE.BIN/0.jpg", "lost+found/0", "a/@eaDir/0.jpg/small.jpg"]
    write(tmp_path / "p", "a/0.jpg", "a/Thumbs.db", "a/0.jpg:Zone.Identifier", *litter)
    dataset = ImageFolder("p")
    assert (dataset.classes, len(dataset), dataset.details) == (["a"], 1, {})


def test_names_trace_each_sample(tmp_path):
    odd = os.fsdecode(b"p/b/\xff\n.jpg")
    folder = ImageFolder(write(tmp_path, "p/a/0.jpg", odd) / "p")
    assert folder.names == [f"{tmp_path}/p/a/0.jpg", f"{tmp_path}/{odd}"]
    assert Subset(folder, [1]).names == ImageFiles([odd], [0]).names == folder.names[1:]
    assert pickle.loads(pickle.dumps(folder)).names == folder.names
    assert hr.datasets.Arrays(np.zeros((2, 1)), [0, 1]).names == []
    write(tmp_path, "0.tar", "1.tar", content=tar(samples("x/7")))
    assert TarShards("0.tar").names == ["x/7"]
    assert TarShards("{0,1}.tar").names == [f"{tmp_path}/{i}.tar/x/7" for i in (0, 1)]


def keys_in_webdataset(shards):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return [sample["__key__"] for sample in webdataset.WebDataset(shards, shardshuffle=False)]


@pytest.mark.parametrize(
    "shards",
    [
        ["s 3.tar", "s00.tar"],
        "s04.tar::s{00..01}.tar",
        "s{00..04..2}.tar",
        "s{04..00..-4}.tar",
        "s{0{1,2},{a..b}}.tar",
        "${STEM}{00,01}.tar",
        "file:s00.tar",
        "file://HERE/s 3.tar",
    ],
    ids=str,
)
def test_shards_are_named_as_for_webdataset(shards, tmp_path, monkeypatch):
    for name in ("00", "01", "02", "04", " 3", "a", "b"):
        write(tmp_path, f"s{name}.tar", content=tar(samples(name)))
    monkeypatch.setenv("WDS_STEM", "s")
    shards = shards.replace("HERE", str(tmp_path)) if isinstance(shards, str) else shards
    dataset = TarShards(shards)
    assert dataset.names == keys_in_webdataset(shards)
    monkeypatch.delenv("WDS_STEM")
    monkeypatch.chdir("/")
    assert pickle.loads(pickle.dumps(dataset)).names == dataset.names


def test_a_command_is_no_shard():
    with pytest.raises(ValueError, match="must be files") as error:
        TarShards("pipe:cat --token secret s.tar")
    assert "secret" not in str(error.value)


@pytest.mark.parametrize("packing", [bytes, gzip.compress])
def test_members_are_skipped_as_by_webdataset(packing, tmp_path):
    extras = {"__meta__/info.json": b"{}", "__index__": b"", "README": b""}
    archive = tar(samples("a") | extras | samples("__b"))
    write(tmp_path, "s.tar", content=packing(archive))
    assert TarShards("s.tar").names == keys_in_webdataset("s.tar") == ["a", "__b"]

    end = archive.rindex(dot()) + 512
    write(tmp_path, "open.tar", content=packing(archive[:end]))
    with pytest.raises(hr.DataError, match=r"open.tar: .* no end mark.*allow_missing_end=True"):
        TarShards("open.tar")
    assert TarShards("open.tar", allow_missing_end=True).names == ["a", "__b"]
    write(tmp_path, "short.tar", content=packing(archive[: end + 512]))
    assert TarShards("short.tar").names == ["a", "__b"]
    write(tmp_path, "cut.tar", content=packing(archive[: end - 900]))
    with pytest.raises(hr.DataError, match=r"cut.tar: cut off"):
        TarShards("cut.tar")


@pytest.mark.parametrize("style", ["gnu", "pax"])
def test_a_sparse_member_matters_only_if_it_is_read(style, tmp_path):
    for name, body in samples("a", "b").items():
        write(tmp_path, name, content=body)
    with open("a.npy", "wb") as sparse:
        for part in range(30):
            sparse.seek(part << 16)
            sparse.write(b"data")
    members = ["a.cls", "a.npy", "a.pgm", "b.cls", "b.pgm"]
    subprocess.run(["tar", "--sparse", f"--format={style}", "-cf", "s.tar", *members], check=True)
    with tarfile.open("s.tar") as archive:
        if not archive.getmember("a.npy").issparse():
            pytest.skip("this file system has no holes")
    dataset = TarShards("s.tar")
    assert dataset.names == keys_in_webdataset("s.tar") == ["a", "b"]
    assert [label for _, label in dataset] == [1, 1]
    with pytest.raises(hr.DataError, match=r"'a.npy' is a sparse file"):
        TarShards("s.tar", image_field="npy")


def test_a_copy_of_a_table_reads_the_same_files_and_writes_none(tmp_path, monkeypatch):
    write(tmp_path, "t.csv", content=b"x\n1\n3\n")
    saving = Csv("t.csv", scale="range", save_statistics="s.json")
    applying = Csv("t.csv", statistics="s.json")
    saved = (tmp_path / "s.json").stat()
    monkeypatch.chdir(write(tmp_path / "other", "s.json", content=b"Mine"))
    for dataset in (saving, applying):
        for twin in (copy.copy(dataset), pickle.loads(pickle.dumps(dataset))):
            assert [x.item() for x, _ in twin] == [0, 1]
    assert (tmp_path / "other/s.json").read_bytes() == b"Mine"
    assert (tmp_path / "s.json").stat().st_ino == saved.st_ino


def test_every_path_may_start_at_home(tmp_path, monkeypatch):
    home = write(tmp_path / "home", "p/a/0.jpg")
    write(home, "t.csv", content=b"x\n1\n3\n")
    write(home, "s.tgz", content=gzip.compress(tar(samples("a"))))
    monkeypatch.setenv("HEADRACE_CACHE", "~/cache")
    assert hr.decode_image("~/p/a/0.jpg").shape == (1, 1, 3)
    for dataset in (
        ImageFolder("~/p", cache_bytes=1000),
        ImageFiles(["~/p/a/0.jpg"], [0], cache_bytes=1000, cache_folder="~/c"),
        TarShards(["~/s.tgz"]),
    ):
        assert dataset[0][0].shape == (3, 1, 1)
    Csv("~/t.csv", save_statistics="~/s.json")
    assert hr.datasets.TableStatistics("~/s.json").features == ["x"]
    assert os.listdir(tmp_path) == ["home"]


def test_every_spelling_of_a_path_has_one_cache(tmp_path):
    write(tmp_path, "p/a/0.jpg")
    write(tmp_path, "p/s.tgz", content=gzip.compress(tar(samples("a"))))
    (tmp_path / "link").symlink_to("p")
    for root in ("./p", "p", "p/a/..", "link", f"{tmp_path}//p/"):
        ImageFolder(root, cache_bytes=1000)
        ImageFiles([f"{root}/a/0.jpg"], [0], cache_bytes=1000)
        TarShards(f"{root}/s.tgz", cache_bytes=1000)
    assert len(files_in(tmp_path / "cache/pixels")) == 3
    assert len(files_in(tmp_path / "cache/shards")) == 1


def test_the_next_run_removes_what_a_killed_one_left(tmp_path):
    write(tmp_path, "s.tgz", content=gzip.compress(tar(samples("a") | {"a.bin": bytes(1 << 20)})))
    program = (
        "import headrace as hr, resource, signal;"
        "signal.signal(signal.SIGXFSZ, signal.SIG_DFL);"
        "resource.setrlimit(resource.RLIMIT_CORE, (0, 0));"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 19, 1 << 19));"
        "hr.datasets.TarShards('s.tgz')"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == -signal.SIGXFSZ
    assert any(name.startswith(".") for name in files_in(tmp_path / "cache"))
    TarShards("s.tgz")
    kinds = sorted(name.rpartition(".v1.")[2] for name in files_in(tmp_path / "cache"))
    assert kinds == ["index", "tar"]


def test_a_packed_shard_that_states_too_much_is_refused_at_its_header(tmp_path):
    member = tarfile.TarInfo("a.jpg")
    member.size = 2 << 30
    write(tmp_path, "s.tgz", content=gzip.compress(member.tobuf() + bytes(1 << 20)))
    with pytest.raises(hr.DataError, match="HEADRACE_MAX_INFLATED_BYTES"):
        TarShards("s.tgz")
