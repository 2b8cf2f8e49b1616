"""What a call costs when there is next to no work."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tools.bench.libraries import hr
from tools.bench.workload import FASTEST, SMALL_CALLS, workload

x = np.arange(24, dtype=np.float32).reshape(2, 3, 4)


def _add(name: str, ours: Callable[[], Any], numpys: Callable[[], Any]) -> None:
    register = workload(SMALL_CALLS, f"{name} float32 [2,3,4]", {FASTEST: 1}, name=f"tiny_{name}")
    register(lambda _: {"headrace": ours, "NumPy": numpys})


_add("cast", lambda: hr.cast(x, np.float16), lambda: np.astype(x, np.float16))
_add("transpose", lambda: hr.transpose(x, (2, 0, 1)), lambda: np.transpose(x, (2, 0, 1)).copy())
_add("reshape", lambda: hr.reshape(x, (4, 6)), lambda: np.reshape(x, (4, 6)))
_add("pad", lambda: hr.pad(x, 1, "reflect"), lambda: np.pad(x, 1, "reflect"))
_add("percentile", lambda: hr.percentile(x, 30), lambda: np.percentile(x, 30))
