"""Classifies the encoded images in a Parquet column with Ray Data.

python ray_inference.py MODEL PHOTOS.parquet OUT_FOLDER
"""

import sys
from typing import Any

import headrace as hr
import pyarrow
import ray
import torch
import transformers


class Classify:
    def __init__(self, model: str) -> None:
        self.transform = hr.Transform.from_pretrained(model)
        self.model = transformers.AutoModelForImageClassification.from_pretrained(model)

    def __call__(self, table: Any) -> Any:
        # The column is read in place. Ray's OMP_NUM_THREADS sets the threads.
        inputs = self.transform.process(table["image"])
        with torch.inference_mode():
            logits = self.model(**{name: torch.from_numpy(x) for name, x in inputs.items()}).logits
        predicted = pyarrow.array(logits.argmax(1).numpy())
        return table.drop_columns("image").append_column("predicted", predicted)


def main(model: str, source: str, out: str) -> None:
    photos = ray.data.read_parquet(source)
    photos.map_batches(
        Classify, fn_constructor_args=[model], batch_format="pyarrow", batch_size=64
    ).write_parquet(out)


if __name__ == "__main__":
    main(*sys.argv[1:])
