"""What a call costs when there is next to no work."""

from collections.abc import Callable
from typing import Any

import numpy as np

from devtools.bench.libraries import hr
from devtools.bench.workload import FASTEST, SMALL_CALLS, workload

x = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
x1 = x[None]


def _add(name: str, ours: Callable[[], Any], numpys: Callable[[], Any], on: Any = x) -> None:
    title = f"{name} float32 [{','.join(map(str, on.shape))}]"
    register = workload(SMALL_CALLS, title, {FASTEST: 1}, name=f"tiny_{name}")
    register(lambda _: {"headrace": ours, "NumPy": numpys})


_add("cast", lambda: hr.cast(x, np.float16), lambda: np.astype(x, np.float16))
_add("transpose", lambda: hr.transpose(x, (2, 0, 1)), lambda: np.transpose(x, (2, 0, 1)).copy())
_add("reshape", lambda: hr.reshape(x, (4, 6)), lambda: np.reshape(x, (4, 6)))
_add("squeeze", lambda: hr.squeeze(x1, 0), lambda: np.squeeze(x1, 0), x1)
_add("pad", lambda: hr.pad(x, 1, "reflect"), lambda: np.pad(x, 1, "reflect"))
_add("percentile", lambda: hr.percentile(x, 30), lambda: np.percentile(x, 30))
