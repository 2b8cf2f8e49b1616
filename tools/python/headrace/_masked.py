import sys
from typing import Any

import numpy as np

from headrace._errors import ArgumentError
from headrace._types import Array


def unmasked(value: Any, dtype: Any = None) -> Array:
    """`np.asarray`, which would drop a mask in silence, and so give the hidden values."""
    if (masked := sys.modules.get("numpy.ma")) is not None:
        items = value if isinstance(value, list | tuple) else [value]
        if any(isinstance(item, masked.MaskedArray) and masked.is_masked(item) for item in items):
            raise ArgumentError("an array has masked values; give its filled(value)")
    return np.asarray(value, dtype)
