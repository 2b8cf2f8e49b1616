"""Where `headrace.auto` is at work, and with which of the launcher's flags."""

import contextlib
import contextvars
import os
from collections.abc import Iterator

is_on_by_default = False
is_launched = False
has_recorded = False  # Whether any file has been. Until then no image is.
flags: set[str] = set()

_is_on: contextvars.ContextVar[bool] = contextvars.ContextVar("headrace.auto")


def is_on() -> bool:
    return _is_on.get(is_on_by_default)


def is_paused() -> bool:
    return not _is_on.get(True)


@contextlib.contextmanager
def turned(on: bool) -> Iterator[None]:
    token = _is_on.set(on)
    try:
        yield
    finally:
        _is_on.reset(token)


def _keep_pause() -> None:
    """A worker that is started in a pause has it on all its threads."""
    global is_on_by_default
    is_on_by_default &= not is_paused()


os.register_at_fork(after_in_child=_keep_pause)
