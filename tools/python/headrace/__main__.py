"""The `headrace` command, which is also `python -m headrace`."""

import signal
import sys

from headrace import _core


def main() -> int:
    # Restore the default signal actions: Python's handling would wait until the command had ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    return _core.run_cli(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
