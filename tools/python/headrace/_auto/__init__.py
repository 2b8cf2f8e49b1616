"""The machinery of `headrace.auto`, which `headrace.torch` uses too.

Pillow's Python code runs as it is. Only the C object that holds an image's pixels has a stand-in,
which records the calls that it gets:

    files       picks out the files, and decoding puts the stand-in in place of their decode
    pillow      hands it to those of Pillow's methods that it can serve, and pixels to all else
    pending     is the stand-in
    operations  turn its calls into the engine's steps, and checks compares them with Pillow's
    recording   holds those steps, and runs them
    budget      bounds what recordings keep alive

`colours` and `tensors` hook torchvision, `transformers` that library, and `shared_memory` PyTorch.

Nothing here imports a library before the program does.
"""

import importlib
from collections.abc import Iterable
from types import ModuleType

from headrace._auto import switch, tally
from headrace._auto.patching import when_imported

_LIGHTNINGS = ("lightning.fabric", "lightning_fabric")

# Each of these modules, once it is imported, is passed to this function of ours.
_HOOKS = {
    "PIL.ImageFile": "files.hook",
    "torchvision.transforms._functional_pil": "colours.hook",
    "torchvision.transforms._functional_tensor": "tensors.hook_normalize",
    "torchvision.transforms.functional": "tensors.hook_to_tensor",
    "torchvision.transforms.transforms": "tensors.hook_compose",
    "torchvision.transforms.v2._container": "tensors.hook_compose",
    "torchvision.transforms.v2.functional._misc": "tensors.hook_normalize",
    "transformers.image_processing_utils": "transformers.hook",
    "torch.multiprocessing.reductions": "shared_memory.hook_sending",
    "torch.utils.data.dataloader": "shared_memory.hook_loader",
    "multiprocessing.process": "processes.hook_multiprocessing",
    **{
        f"{name}.strategies.launchers.subprocess_script": "processes.hook_lightning"
        for name in _LIGHTNINGS
    },
}
_waiting = dict(_HOOKS)


def _hook(module: ModuleType) -> None:
    ours, _, function = _HOOKS[module.__name__].partition(".")
    try:
        getattr(importlib.import_module(f"headrace._auto.{ours}"), function)(module)
    except Exception as error:  # Whatever another version does, the program must go on.
        tally.leave(f"{module.__name__} is of a version that is left alone ({error})")


def install() -> None:
    """Sets the hooks, which do nothing where `switch` is off."""
    while _waiting:
        when_imported(_waiting.popitem()[0], _hook)


def start(flags: Iterable[str] = (), *, is_launched: bool = False) -> None:
    """Turns it on for the whole process."""
    switch.flags.update(flags)
    switch.is_launched |= is_launched
    switch.is_on_by_default = True
    install()
