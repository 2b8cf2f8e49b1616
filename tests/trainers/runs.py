"""A small run under each trainer, which logs its batches and can be stopped before any step.

As a program: runs.py TRAINER FOLDER PROCESSES STOP_AT. It resumes from FOLDER's last checkpoint.
"""

import json
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import headrace as hr
import numpy as np
import torch

SAMPLES, EPOCHS = 13, 3


def make_loader(**options: Any) -> hr.Loader[torch.Tensor]:
    images = np.random.default_rng(0).integers(0, 256, (SAMPLES, 1, 2, 2), np.uint8)
    dataset = hr.datasets.Arrays(images, np.arange(SAMPLES) % 2)
    steps = "random_crop(size=2, padding=1) | to_tensor() | flatten()"
    return hr.Loader(dataset, steps, batch_size=2, shuffle=True, framework="torch", **options)


def entry_of(batch: hr.Batch[torch.Tensor]) -> list[Any]:
    return [batch.indices.tolist(), batch.valid.tolist(), (batch.data * 255).round().tolist()]


class Log:
    """Calls `stop` in place of step `stop_at`, counted over all runs in the folder."""

    def __init__(self, folder: Path, stop_at: int, stop: Callable[[], object]) -> None:
        self.folder, self._stop_at, self._stop = folder, stop_at, stop

    def of_rank(self, rank: int) -> list[Any]:
        path = self.folder / f"{rank}.log"
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []

    def add(self, batch: hr.Batch[torch.Tensor]) -> None:
        rank = torch.distributed.get_rank() if torch.distributed.is_initialized() else 0
        if len(self.of_rank(rank)) == self._stop_at:
            self._stop()
        with open(self.folder / f"{rank}.log", "a") as file:
            print(json.dumps(entry_of(batch)), file=file)


def loss_of(model: Any, batch: hr.Batch[torch.Tensor]) -> torch.Tensor:
    losses = torch.nn.functional.cross_entropy(model(batch.data), batch.labels, reduction="none")
    return (losses * batch.valid).mean()


def lightning(
    log: Log, processes: int, every_step: bool = True, validate: bool = False, **options: Any
) -> None:
    import pytorch_lightning as pl

    # Before the trainer has started the other processes.
    loader = make_loader(from_environment=True)

    class Module(pl.LightningModule):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.model = torch.nn.Linear(4, 2)

        def train_dataloader(self) -> object:
            return loader

        def training_step(self, batch: hr.Batch[torch.Tensor]) -> torch.Tensor:
            log.add(batch)
            return loss_of(self.model, batch)

        def val_dataloader(self) -> object:
            return make_loader(from_environment=True)

        def validation_step(self, batch: hr.Batch[torch.Tensor]) -> None:
            loss_of(self.model, batch)

        def configure_optimizers(self) -> object:
            return torch.optim.SGD(self.parameters(), 0.1)

    saver = pl.callbacks.ModelCheckpoint(log.folder, every_n_train_steps=1 if every_step else None)
    trainer = pl.Trainer(
        accelerator="cpu",
        devices=processes,
        max_epochs=EPOCHS,
        limit_val_batches=2 if validate else 0,
        callbacks=[saver],
        logger=False,
        enable_progress_bar=False,
        enable_model_summary=False,
        **options,
    )
    trainer.fit(
        Module(), ckpt_path=max(log.folder.glob("*.ckpt"), key=os.path.getmtime, default=None)
    )


def accelerate(log: Log, _processes: int) -> None:
    from accelerate import Accelerator

    accelerator, saved = Accelerator(cpu=True), log.folder / "state"
    loader, model = make_loader(from_environment=True), torch.nn.Linear(4, 2)
    model, optimizer, loader = accelerator.prepare(
        model, torch.optim.SGD(model.parameters(), 0.1), loader
    )
    accelerator.register_for_checkpointing(loader)
    if saved.exists():
        accelerator.load_state(saved)
    while loader.epoch < EPOCHS:
        for batch in loader:
            moved = batch.to(accelerator.device)
            log.add(moved)
            accelerator.backward(loss_of(model, moved))
            optimizer.step()
            optimizer.zero_grad()
            accelerator.save_state(saved)


def transformers(log: Log, _processes: int) -> None:
    from transformers import Trainer, TrainingArguments

    class MyTrainer(Trainer):  # type: ignore[misc]
        def get_train_dataloader(self) -> object:
            return make_loader(from_environment=True)

        def _prepare_inputs(self, batch: Any) -> Any:
            return {"batch": batch.to(self.args.device)}

        def compute_loss(self, model: Any, inputs: Any, **_: Any) -> torch.Tensor:
            log.add(inputs["batch"])
            return loss_of(model, inputs["batch"])

    arguments = TrainingArguments(
        str(log.folder), num_train_epochs=EPOCHS, save_steps=1, use_cpu=True, disable_tqdm=True
    )
    resumes = any(log.folder.glob("checkpoint-*"))
    MyTrainer(torch.nn.Linear(4, 2), arguments).train(resume_from_checkpoint=resumes)


TRAINERS: dict[str, Callable[..., None]] = {
    run.__name__: run for run in (lightning, accelerate, transformers)
}


def _die() -> None:
    if torch.distributed.is_initialized():
        torch.distributed.barrier()  # The checkpoint is whole.
    os.kill(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    # On several CPU processes the Trainer loads its optimiser onto "cpu:0", which PyTorch lacks.
    torch.serialization.register_package(99, lambda _: None, lambda storage, _: storage)
    name, folder, processes, stop_at = sys.argv[1:]
    TRAINERS[name](Log(Path(folder), int(stop_at), _die), int(processes))
