"""Helpers for the Python tests."""

import subprocess
import sys
import textwrap
from typing import Any

import numpy as np


def assert_same_bits(actual: Any, expected: Any, context: object = "") -> None:
    """The same dtype, shape and bytes, except that all NaNs are equal."""
    actual, expected = np.asarray(actual), np.asarray(expected)
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        raise AssertionError(
            f"{actual.dtype} {actual.shape} is not {expected.dtype} {expected.shape} {context}"
        )
    if actual.tobytes() == expected.tobytes():
        return
    ours, theirs = actual.ravel(), expected.ravel()
    if ours.dtype.kind == "c":
        ours, theirs = ours.view(ours.real.dtype), theirs.view(ours.real.dtype)
    bits = f"u{ours.itemsize}"
    wrong = np.flatnonzero(
        (ours.view(bits) != theirs.view(bits)) & ((ours == ours) | (theirs == theirs))
    )
    if wrong.size:
        raise AssertionError(
            f"{wrong.size} of {ours.size} values differ; at flat index {wrong[0]}, "
            f"{ours[wrong[0]]!r} is not {theirs[wrong[0]]!r} {context}"
        )


def run_python(program: str, *args: object, env: dict[str, str] | None = None) -> str:
    """The output of `program` in a new interpreter, which must end cleanly and silently."""
    command = [sys.executable, "-c", textwrap.dedent(program), *map(str, args)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=200, env=env)
    if result.returncode != 0 or result.stderr:
        raise AssertionError(f"exit status {result.returncode}\n{result.stderr}")
    return result.stdout
