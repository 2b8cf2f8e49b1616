"""The exceptions for which Python has no single class, and the warning."""

import inspect
import warnings


class DataError(OSError, ValueError):
    """A file's content is wrong, or past a limit."""

    __module__ = "headrace"


class ArgumentError(TypeError, ValueError):
    """An argument is unknown, repeated or missing, or of a type that cannot serve."""

    __module__ = "headrace"


class HeadraceWarning(UserWarning):
    """A result may not be what was meant. Each message is given once in a process."""

    __module__ = "headrace"


def issue(message: str) -> None:
    """Shows a warning of the library's at the line that called into this package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "headrace":
        frame, level = frame.f_back, level + 1
    warnings.warn(message, HeadraceWarning, stacklevel=level)
