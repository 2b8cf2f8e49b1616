"""headrace.torch.DataLoader under each trainer. The dataset fails if Pillow does the work.

As a program, under torchrun: data_loader_test.py TRAINER FOLDER.
"""

import io
import json
import os
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from headrace import _auto
from headrace.torch import DataLoader
from PIL import Image
from torchvision import transforms

SAMPLES, EPOCHS = 12, 2


class Photos:
    def __init__(self):
        pixels = np.random.default_rng(0).integers(0, 256, (8, 8, 3), np.uint8)
        Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG")
        self.file = file.getvalue()

    def __len__(self):
        return SAMPLES

    def __getitem__(self, index):
        image = transforms.RandomCrop(2)(Image.open(io.BytesIO(self.file)))
        assert type(image._im).__name__ == "Pending"
        return transforms.ToTensor()(image), index


def make_loader(workers):
    return DataLoader(Photos(), 3, True, num_workers=workers)


class Model(torch.nn.Linear):
    def __init__(self, seen):
        super().__init__(12, SAMPLES)
        self.seen = seen

    def forward(self, pixel_values, labels):
        self.seen += labels.tolist()
        logits = super().forward(pixel_values.flatten(1))
        return {"loss": torch.nn.functional.cross_entropy(logits, labels)}


def lightning(model, loader, folder):
    import pytorch_lightning as pl

    class Module(pl.LightningModule):
        def training_step(self, batch):
            return self.model(*batch)

        def configure_optimizers(self):
            return torch.optim.SGD(self.parameters(), 0.1)

    module = Module()
    module.model = model
    devices = int(os.environ.get("WORLD_SIZE", "1"))
    options = {"max_epochs": EPOCHS, "default_root_dir": folder, "barebones": True}
    pl.Trainer(accelerator="cpu", devices=devices, **options).fit(module, loader)


def accelerate(model, loader, _folder):
    from accelerate import Accelerator

    accelerator = Accelerator(cpu=True)
    model, loader = accelerator.prepare(model, loader)
    for _ in range(EPOCHS):
        for batch in loader:
            accelerator.backward(model(*batch)["loss"])


def transformers(model, loader, folder):
    from transformers import Trainer, TrainingArguments

    def collate(rows):
        return dict(zip(["pixel_values", "labels"], loader.collate_fn(rows), strict=True))

    arguments = TrainingArguments(
        str(folder),
        num_train_epochs=EPOCHS,
        per_device_train_batch_size=3,
        dataloader_num_workers=loader.num_workers,
        use_cpu=True,
    )
    # The Trainer takes only the dataset. This is `import headrace.auto`, for one test.
    _auto.install()
    with _auto.switch.turned(True):
        Trainer(model, arguments, collate, loader.dataset).train()


TRAINERS = {run.__name__: run for run in (lightning, accelerate, transformers)}


@pytest.mark.parametrize("workers", [0, 2])
@pytest.mark.parametrize("trainer", TRAINERS)
def test_headrace_does_the_work(trainer, workers, tmp_path):
    TRAINERS[trainer](Model(seen := []), make_loader(workers), tmp_path)
    first, second = seen[:SAMPLES], seen[SAMPLES:]
    assert sorted(first) == sorted(second) == list(range(SAMPLES)) and first != second


if __name__ == "__main__":
    torch.manual_seed(0)
    TRAINERS[sys.argv[1]](Model(seen := []), make_loader(0), Path(sys.argv[2]))
    Path(sys.argv[2], f"{os.environ['RANK']}.json").write_text(json.dumps(seen))
