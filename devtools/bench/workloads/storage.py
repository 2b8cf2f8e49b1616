"""Photos from Parquet, and from shards behind a slow server."""

import functools
import io
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from devtools.bench import slow_server
from devtools.bench.libraries import datasets, hr, torch, torchvision
from devtools.bench.photo_peers import BATCH, MEAN, STD, THREADS
from devtools.bench.workload import GROWTH, LOADERS, Contenders, Epochs, Run, workload
from devtools.bench.workloads.photos import TRAINING, ours, photo_folder

DELAY = 0.03
FOLDER, LOCAL = "headrace, from a folder", "headrace, from disk"


class Pairs:
    """The image and the label of each batch of named fields."""

    def __init__(self, loader: Any) -> None:
        self._loader = loader
        self.set_epoch = getattr(loader, "set_epoch", None)

    def __iter__(self) -> Iterator[tuple[Any, Any]]:
        return ((batch["image"], batch["label"]) for batch in self._loader)


def samples(run: Run) -> list[tuple[bytes, int]]:
    photos = hr.datasets.ImageFolder(photo_folder(run))
    pairs = zip(photos.names, photos.labels, strict=True)
    return [(Path(name).read_bytes(), int(label)) for name, label in pairs]


def training(dataset: Any) -> Any:
    return hr.Loader(dataset, TRAINING, batch_size=BATCH, shuffle=True, threads=THREADS)


@workload(
    LOADERS,
    "Photos, training, from Parquet",
    {"datasets": 6, FOLDER: 0.9},
    tolerance={"datasets": 0.2, FOLDER: 0.2},
)
def photos_parquet(run: Run) -> Contenders:
    def write(path: Path) -> None:
        rows = [
            {"image": {"bytes": file, "path": None}, "label": label} for file, label in samples(run)
        ]
        table = datasets.Dataset.from_list(rows).cast_column("image", datasets.Image(mode="RGB"))
        table.to_parquet(path)

    path, cache = run.file("photos.parquet", write), run.scratch / "cache"

    def theirs() -> Pairs:
        v2 = torchvision.transforms.v2
        geometry = [v2.ToImage(), v2.RandomResizedCrop(224), v2.RandomHorizontalFlip()]
        steps = v2.Compose(
            [*geometry, v2.ToDtype(torch.float32, scale=True), v2.Normalize(MEAN, STD)]
        )
        table = datasets.Dataset.from_parquet(str(path), cache_dir=str(cache))
        table.set_transform(lambda rows: rows | {"image": list(map(steps, rows["image"]))})
        return Pairs(
            torch.utils.data.DataLoader(
                table, BATCH, shuffle=True, num_workers=THREADS, persistent_workers=True
            )
        )

    return {
        "headrace": Epochs(lambda: Pairs(training(hr.datasets.Parquet(path, cache_folder=cache)))),
        FOLDER: ours(photo_folder(run), training=True),
        "datasets": Epochs(theirs),
    }


def indexed_shards(run: Run, count: int) -> Path:
    def write(folder: Path) -> None:
        folder.mkdir()
        rows = samples(run)
        for shard in range(count):
            with tarfile.open(folder / f"{shard}.tar", "w") as tar:
                for i in range(shard, len(rows), count):
                    for field, data in ("jpg", rows[i][0]), ("cls", b"%d" % rows[i][1]):
                        member = tarfile.TarInfo(f"{i}.{field}")
                        member.size = len(data)
                        tar.addfile(member, io.BytesIO(data))
        subprocess.run(
            [sys.executable, "-m", "headrace", "index", folder], check=True, capture_output=True
        )

    return run.file(f"indexed-{count}", write)


@functools.cache
def server_of(folder: Path) -> tuple[subprocess.Popen[bytes], str]:
    """It lasts as long as this process."""
    command = [sys.executable, slow_server.__file__, str(folder), str(DELAY)]
    server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert server.stdout is not None
    return server, f"http://127.0.0.1:{int(server.stdout.readline())}"


@workload(LOADERS, "Photos, training, from shards over HTTP with 30 ms a request", {LOCAL: 0.8})
def photos_http(run: Run) -> Contenders:
    folder, names = indexed_shards(run, 8), "{0..7}.tar"
    return {
        "headrace": Epochs(
            lambda: training(hr.datasets.TarShards(f"{server_of(folder)[1]}/{names}"))
        ),
        LOCAL: Epochs(lambda: training(hr.datasets.TarShards(folder / names))),
    }


@workload(GROWTH, "open 1,000 indexed shards over HTTP, with 30 ms a request", {})
def shards_http(run: Run) -> Contenders:
    count = run.size(1000)
    pattern = f"{server_of(indexed_shards(run, count))[1]}/{{0..{count - 1}}}.tar"
    return {"headrace": lambda: len(hr.datasets.TarShards(pattern))}
