"""The exceptions for which Python has no single class, and the warning."""

import inspect
import sys
import traceback
import warnings
from typing import NoReturn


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


def describe(error: BaseException) -> bytes:
    """The message of a status that carries an exception from a step or a dataset."""
    return traceback.format_exception_only(error)[0].strip().encode(errors="backslashreplace")


def raise_again(error: BaseException, message: bytes) -> NoReturn:
    """Raises a carried exception in the consumer. `message` has gained the sample's name."""
    text = message.decode(errors="replace")
    if isinstance(error, StopIteration):  # It would end the loop in silence.
        raise RuntimeError(text) from error
    if place := text.removesuffix(describe(error).decode()).rstrip(": "):
        note = f"headrace: in {place}"
        if sys.version_info >= (3, 11):
            error.add_note(note)
        else:  # It shows no notes, so this one joins the chain of causes.
            link = Exception(note)
            link.__cause__, error.__cause__ = error.__cause__ or error.__context__, link
    raise error
