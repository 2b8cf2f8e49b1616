"""The libraries that race. Each is imported on first use, because no prefix has them all."""

import importlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from importlib import metadata
from typing import TYPE_CHECKING, Any


class _Lazy:
    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        value = getattr(importlib.import_module(self._module), name)
        setattr(self, name, value)
        return value


if TYPE_CHECKING:
    import headrace as hr
else:
    hr = _Lazy("headrace")
albumentations: Any = _Lazy("albumentations")
cv2: Any = _Lazy("cv2")
dali: Any = _Lazy("nvidia.dali")
datasets: Any = _Lazy("datasets")
Image: Any = _Lazy("PIL.Image")
mlx_data: Any = _Lazy("mlx.data")
pillow: Any = _Lazy("PIL")
pandas: Any = _Lazy("pandas")
polars: Any = _Lazy("polars")
pycocotools: Any = _Lazy("pycocotools.coco")
timm: Any = _Lazy("timm")
torch: Any = _Lazy("torch")
torchvision: Any = _Lazy("torchvision")
transformers: Any = _Lazy("transformers")
turboloader: Any = _Lazy("turboloader")

__all__ = [
    "Image",
    "albumentations",
    "cv2",
    "dali",
    "datasets",
    "hr",
    "library_of",
    "mlx_data",
    "pandas",
    "pillow",
    "polars",
    "pycocotools",
    "timm",
    "torch",
    "torchvision",
    "transformers",
    "turboloader",
]


@dataclass(frozen=True)
class Library:
    # Imported before memory is counted. The first one's version goes on the page.
    modules: tuple[str, ...]
    configure: Callable[[int], object] = lambda _: None
    prefix: str = "peers"
    name: str | None = None

    def load(self, threads: int) -> str:
        os.environ["POLARS_MAX_THREADS"] = str(threads)
        os.environ["NO_ALBUMENTATIONS_UPDATE"] = "1"  # It would ask the network for a newer one.
        modules = [importlib.import_module(module) for module in self.modules]
        self.configure(threads)
        version = getattr(modules[0], "__version__", None) or metadata.version(self.modules[0])
        return f"{self.name or self.modules[0]} {version}"


LIBRARIES = {
    "headrace": Library(("headrace",), lambda threads: hr.set_num_threads(threads)),
    "Albumentations": Library(
        ("albumentations", "torch"),
        lambda _: (torch.set_num_threads(1), cv2.setNumThreads(0)),
        prefix="rivals",
        name="Albumentations",
    ),
    "DALI": Library(("nvidia.dali",), prefix="dali", name="DALI"),
    # Its workers do the work, and threads in the parent would only compete with them.
    "DataLoader": Library(
        ("torchvision", "torchvision.transforms.v2"),
        lambda _: (torch.set_num_threads(1), torch.manual_seed(0)),
    ),
    "datasets": Library(
        ("datasets", "torchvision.transforms.v2"),
        lambda _: (torch.set_num_threads(1), datasets.disable_progress_bars()),
    ),
    "floor": Library(("numpy",), name="NumPy"),
    "mlx-data": Library(("mlx.data",), prefix="rivals", name="mlx-data"),
    "OpenCV": Library(("cv2",), lambda _: cv2.setNumThreads(0), prefix="rivals", name="OpenCV"),
    "torchvision": Library(("torchvision",), lambda threads: torch.set_num_threads(threads)),
    "TurboLoader": Library(("turboloader",), prefix="rivals", name="TurboLoader"),
    "NumPy": Library(("numpy",), name="NumPy"),
    "pandas": Library(("pandas",)),
    "Pillow": Library(
        ("PIL.Image", "PIL.ImageEnhance", "PIL.ImageFilter", "PIL.ImageOps"), name="Pillow"
    ),
    "polars": Library(("polars",)),
    "pycocotools": Library(("pycocotools", "pycocotools.coco")),
    "PyTorch": Library(("torch",), lambda threads: torch.set_num_threads(threads), name="PyTorch"),
    "script": Library(("PIL", "PIL.ImageFilter", "PIL.ImageOps"), name="Pillow"),
    "timm": Library(("timm",), lambda _: (torch.set_num_threads(1), torch.manual_seed(0))),
    "transformers": Library(
        ("transformers", "torchvision"), lambda threads: torch.set_num_threads(threads)
    ),
}


def library_of(contender: str) -> Library:
    return LIBRARIES[contender.split()[0].rstrip(",:")]
