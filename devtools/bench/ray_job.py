"""Times a Ray Data job that has no model, with headrace and with transformers' processor.

tests/stacks/run.sh runs it, in a network of its own.
"""

import io
import itertools
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import headrace as hr
import numpy as np
import pyarrow.parquet
import ray
import transformers
from PIL import Image

_FILES, _ROWS_IN_FILE, _TURNS = 16, 512, 3


def _checksums(pixels: Any) -> dict[str, Any]:
    """Stands in for the model, which leaves a little for each row."""
    return {"sum": pixels[:, :, ::16, ::16].sum((1, 2, 3), np.float64)}


def _with_headrace(table: Any, model: str) -> dict[str, Any]:
    return _checksums(hr.Transform.from_pretrained(model).process(table["image"])["pixel_values"])


def _with_transformers(table: Any, model: str) -> dict[str, Any]:
    processor = transformers.AutoImageProcessor.from_pretrained(model)
    images = [Image.open(io.BytesIO(file)) for file in table["image"].to_pylist()]
    return _checksums(processor(images, return_tensors="np")["pixel_values"])


def main(photos: Path, work: Path) -> None:
    files = itertools.cycle([path.read_bytes() for path in sorted(photos.glob("*/*.jpg"))])
    (work / "rows").mkdir()
    for number in range(_FILES):
        table = pyarrow.table({"image": list(itertools.islice(files, _ROWS_IN_FILE))})
        pyarrow.parquet.write_table(table, work / f"rows/{number}.parquet", compression="none")
    transformers.CLIPImageProcessor().save_pretrained(work)
    ray.init(logging_level="error")
    ray.data.DataContext.get_current().enable_progress_bars = False
    times: dict[Any, list[float]] = {_with_headrace: [], _with_transformers: []}
    sums = []
    # The first turn starts the workers, and is not counted.
    for _, step in itertools.product(range(_TURNS + 1), times):
        start = time.perf_counter()
        job = ray.data.read_parquet(work / "rows").map_batches(
            step, fn_args=[str(work)], batch_format="pyarrow", batch_size=64
        )
        sums.append(sorted(row["sum"] for row in job.take_all()))
        times[step].append(time.perf_counter() - start)
    if sums != sums[:1] * len(sums):
        raise SystemExit("the two jobs disagree")
    ours, theirs = (len(sums[0]) / statistics.median(each[1:]) for each in times.values())
    print(f"headrace {ours:,.0f} and transformers {theirs:,.0f} rows/s: {ours / theirs:.1f}x")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
