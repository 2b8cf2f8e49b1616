"""Objects whose pickles must stay readable, and the files that they stand on.

Run under a release, this prints `pickles.json` for that release.
"""

import hashlib
import io
import json
import pickle
import sys
import tarfile
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import headrace as hr
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import tifffile
from headrace import datasets, fields
from PIL import Image

ROOT = "ROOT_OF_THE_FILES"
PIXELS = (np.arange(96).reshape(4, 6, 4) * 37 % 256).astype("u1")


def _saved(pixels: Any, kind: str = "PNG") -> bytes:
    Image.fromarray(pixels).save(file := io.BytesIO(), kind)
    return file.getvalue()


PHOTO, GREY = _saved(PIXELS[..., :3]), _saved(PIXELS[..., 0])


def write_files(root: Path) -> None:
    files = {
        **dict.fromkeys([f"train/{name}/0.png" for name in "abc"], PHOTO),
        **dict.fromkeys(["val/a/0.png", "val/c/0.png", "val/c/1.jfif", "val/c/2.bin"], PHOTO),
        "masks/0.jpg": _saved(np.zeros((4, 6), "u1"), "JPEG"),
        "deep.png": _saved(PIXELS[..., 0].astype("u2") * 200),
        "western.csv": "x,city\n1,Malmö\n2,Oslo\n".encode("cp1252"),
        "wide.csv": "first,second\n1,2\n".encode("utf-16le"),
        "doubts.csv": b"sample,400,410,\nNone,0.5,0.2,\n,,,\nb,0.1,0.3,\n",
        "manifest.csv": "file,kind\ntrain/a/0.png,dög\n".encode("cp1252"),
        "lake/_temporary/.keep": b"",
    }
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    tifffile.imwrite(root / "pages.tif", PIXELS.transpose(2, 0, 1), photometric="minisblack")
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as tar:
        for name, body in {"0.jpg": PHOTO, "0.png": GREY}.items():
            member = tarfile.TarInfo(name)
            member.size = len(body)
            tar.addfile(member, io.BytesIO(body))
        (root / "open.tar").write_bytes(packed.getvalue())
    for name, classes in {"train": "ab", "test": "ba", "_temporary/0": "ab"}.items():
        features = {
            "info": {"features": {"label": {"_type": "ClassLabel", "names": list(classes)}}}
        }
        table = pa.table({"label": [len(name) % 2], "__index_level_0__": [7]})
        table = table.replace_schema_metadata({"huggingface": json.dumps(features)})
        pq.write_table(table, root / f"lake/{name}.parquet")


def _loader(dataset: Any, steps: str) -> Any:
    loader = hr.Loader(dataset, steps, shuffle=True, seed=3)
    next(iter(loader))
    return loader


def _arrays() -> Any:
    return datasets.Arrays(np.stack([PIXELS, PIXELS // 2]), [0, 1], channels_last=True)


CASES: dict[str, Callable[[Path], Any]] = {
    "folder": lambda root: datasets.ImageFolder(root / "val"),
    "deep": lambda root: datasets.ImageFiles([root / "deep.png"], [0]),
    "pages": lambda root: datasets.ImageFiles([root / "pages.tif"], color="unchanged"),
    "masks": lambda root: datasets.Segmentation(root / "train/a", root / "masks"),
    "shards": lambda root: datasets.TarShards(root / "open.tar", fields={"a": "jpg", "seg": "png"}),
    "manifest": lambda root: datasets.Manifest(root / "manifest.csv", label="kind"),
    "western": lambda root: datasets.Csv(root / "western.csv", target="city", categorical="city"),
    "wide": lambda root: datasets.Csv(root / "wide.csv"),
    "doubts": lambda root: datasets.Csv(
        root / "doubts.csv", target=-1, categorical=0, missing="fill"
    ),
    "arrow": lambda _: datasets.Arrow(
        pa.table({"image": [PHOTO], "label": [GREY], "__index_level_0__": [7]})
    ),
    "parquet": lambda root: datasets.Parquet(root / "lake"),
    "python": lambda _: datasets.FromPython([(PIXELS[..., :3], PIXELS[..., 0])]),
    "fields": lambda root: datasets.Fields(
        image=fields.Image([root / "deep.png"]),
        mask=fields.Mask([root / "masks/0.jpg"], fill=9, dtype="int16"),
        boxes=fields.Boxes([[[1, 1, 2, 2]]], "xywh"),
        texts=fields.Text([["a", "b"]]),
        bare=PIXELS[None, ..., 0],
        names=["one"],
    ),
    "views": lambda _: datasets.Concat([_arrays(), datasets.Subset(_arrays(), [1])]),
    "loader": lambda _: _loader(_arrays(), "random_horizontal_flip() | resize(size=3)"),
    "transform": lambda _: hr.Transform("center_crop(size=2) | to_tensor()"),
}


def digest(thing: Any) -> str:
    """Of all that it gives."""
    samples = [[thing(PIXELS)]] if isinstance(thing, hr.Transform) else thing
    values = [getattr(thing, "classes", None)]
    for sample in samples:
        for value in sample.values() if isinstance(sample, dict) else sample:
            values.append([str(np.asarray(value).dtype), np.asarray(value).tolist()])
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:16]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder))
        # Protocol 0 is text that holds no lengths, so a path in it can be replaced.
        stored = {name: pickle.dumps(make(Path(folder)), 0) for name, make in CASES.items()}
        entries = {
            name: [digest(pickle.loads(text)), text.decode("latin-1").replace(folder, ROOT)]
            for name, text in stored.items()
        }
    json.dump(entries, sys.stdout, indent=1)
    print()
