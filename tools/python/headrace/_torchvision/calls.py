"""The text of one step, from an object's attributes."""

import enum
from typing import Any, TypeAlias

from headrace._errors import ArgumentError

# A rule takes out the attributes that it has dealt with. All others become parameters, so one
# that no step has is an error, and is never dropped.
Options: TypeAlias = dict[str, Any]


class Call(str):
    """Text that stands in another call without quotes."""


def call(name: str, /, **options: Any) -> Call:
    listed = ", ".join(f"{key}={_spelt(key, value)}" for key, value in options.items())
    return Call(f"{name}({listed})")


def require(options: Options, name: str, *allowed: object) -> None:
    """Takes out an attribute that only these values of can be expressed."""
    value = options.pop(name, allowed[0])
    if value not in allowed:
        raise ArgumentError(f"{name}={value!r} cannot be expressed")


def _spelt(key: str, value: Any) -> str:
    if isinstance(value, Call):
        return value
    if isinstance(value, enum.Enum):
        return repr(value.name.lower())
    if hasattr(value, "numpy"):
        value = value.numpy()
    if hasattr(value, "tolist"):
        # A float32 is spelt by its own shortest digits.
        is_float32 = value.dtype == "float32"
        value = (value.astype(str).astype(float) if is_float32 else value).tolist()
    if isinstance(value, list | tuple):
        return f"[{', '.join(_spelt(key, item) for item in value)}]"
    if value is None or isinstance(value, bool | int | float | str):
        return repr(value)
    raise ArgumentError(f"{key}={value!r} cannot be expressed")
