"""Work at two sizes, whose time and memory should differ about tenfold."""

import io
import tarfile
from functools import partial
from pathlib import Path

import numpy as np

from devtools.bench.libraries import hr
from devtools.bench.workload import GROWTH, Contenders, Run, workload


def _shards(count: int, run: Run) -> Contenders:
    def write(folder: Path) -> None:
        folder.mkdir()
        for shard in range(run.size(count)):
            with tarfile.open(folder / f"{shard:05}.tar.gz", "w:gz") as archive:
                for sample in range(20):
                    for field, body in (("pgm", b"P5 1 1 255 a"), ("cls", b"0")):
                        member = tarfile.TarInfo(f"{shard}-{sample}.{field}")
                        member.size = len(body)
                        archive.addfile(member, io.BytesIO(body))

    folder, cache = run.file(f"{count}_shards", write), run.scratch / f"{count}_copies"
    return {"headrace": lambda: hr.datasets.TarShards(folder, cache_folder=cache).labels}


def _weights(count: int, run: Run) -> Contenders:
    weights = np.abs(run.random(np.float64, count))
    labels = np.zeros(len(weights), np.int64)
    dataset = hr.datasets.Arrays(labels[:, None], labels)
    return {"headrace": lambda: hr.Loader(dataset, weights=weights).options["weights"]}


for _count in (500, 5_000):
    _title = f"open {_count:,} gzipped shards of 20 samples, inflated earlier"
    workload(GROWTH, _title, {}, name=f"shards_{_count}")(partial(_shards, _count))

for _millions in (1, 10):
    _title = f"make a loader with {_millions}M weights, and read its options"
    workload(GROWTH, _title, {}, name=f"weights_{_millions}m")(partial(_weights, _millions * 10**6))
