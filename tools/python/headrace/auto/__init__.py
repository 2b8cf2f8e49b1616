"""Speeds up a program's use of Pillow, and changes none of its results.

Importing this turns it on, for this process and its workers. `python -m headrace.auto train.py`
does so for a script that is not edited.
"""

import contextlib
import sys
from collections.abc import Iterator

from headrace import _auto
from headrace._auto import switch, tally

__all__ = ["paused", "report"]


@contextlib.contextmanager
def paused() -> Iterator[None]:
    """Leaves all work to Pillow and PyTorch in this block, on this thread and in its workers."""
    with switch.turned(False):
        yield


def report() -> str:
    """Prints what has run natively so far, and each line that has not, over all workers.

    The text goes to standard error, and is also returned.
    """
    text = tally.report()
    print(text, file=sys.stderr)
    return text


_auto.start()
