"""A user's program, which `mypy --strict` must accept. It must also find each ignored error."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, assert_type

import headrace as hr
import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]

hr.set_default_dtype(np.float32)
hr.set_num_threads(2)
images = np.zeros((8, 3, 4, 4), np.uint8)

assert_type(hr.reshape(images, (-1, 0, 16)), Array)
assert_type(hr.pad(images, ((0, 0), (0, 0), (1, 1), (1, 1)), mode="reflect"), Array)
assert_type(hr.pad([1.0], 2, constant_values=0.5), Array)
assert_type(hr.cast(images, "float16"), Array)
assert_type(hr.transpose(images, [0, 1, 3, 2], out=images.copy()).dtype, np.dtype[np.uint8])
middle: float = hr.percentile(images, 50, method="nearest")
hr.quantile(images, [0.1, 0.9], axis=(0, 1), keepdims=True)

dataset = hr.datasets.Arrays(images, np.arange(8))
train, validation = hr.datasets.random_split(dataset, 0.25)
image, label = train[-1]
transform = hr.Transform("random_horizontal_flip() | to_tensor()")
assert_type(transform(image.transpose(1, 2, 0).astype(np.uint8), seed=1), Array)

loader = hr.Loader(train, transform=transform, batch_size=4, shuffle=True, on_error="skip")
for batch in loader:
    x, y = batch
    assert_type(x, Array)
    assert_type(batch.valid, Array)
loader.load_state_dict(loader.state_dict())
assert_type(loader.stats()["wait_seconds"], float)

if TYPE_CHECKING:
    assert_type(hr.datasets.Cifar10(Path("cifar"), mode="test").classes, list[str])
    hr.datasets.MNIST("mnist", mode="valid")  # type: ignore[arg-type]
    hr.pad(images, 1, mode="mirror")  # type: ignore[call-overload]
    hr.Loader(dataset, num_workers=2)  # type: ignore[call-overload]
    hr.datasets.ImageFolder("photos", cache_folder=Path("cache"))
    hr.datasets.TarShards([Path("0.tar"), "1.tar"]).names[0].upper()
    hr.datasets.ImageFiles(["a.jpg"], [0], cache_folder=Path("cache"), draft=3)
    hr.datasets.ImageFiles(["a.jpg"], [0], draff=3)  # type: ignore[call-arg]
    hr.decode_image("a.jpg", draff=3)  # type: ignore[call-arg]
