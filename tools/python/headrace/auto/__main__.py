"""Runs a script as `python` would, with `headrace.auto` on."""

import atexit
import builtins
import importlib.machinery
import io
import os
import pkgutil
import runpy
import sys
import types
from typing import Any, NoReturn

from headrace import _auto, auto

_USAGE = """\
usage: python -m headrace.auto [--report] [--verify] (SCRIPT | -m MODULE | -c CODE) [ARGUMENT...]

Runs a program with the same results, and less time in Pillow.

  --report  At the end, print what ran natively, and each line that did not.
  --verify  Also run Pillow on every image, and stop at the first difference."""


def _refuse(message: str) -> NoReturn:
    print(f"headrace.auto: {message}", file=sys.stderr)
    sys.exit(2)


def _set_first_path(path: str, *, always: bool = False) -> None:
    """Python has put the current folder there, unless it was told to put nothing."""
    if not (sys.flags.isolated or getattr(sys.flags, "safe_path", False)):
        sys.path[0] = path
    elif always:
        sys.path.insert(0, path)


def _run(arguments: list[str]) -> None:
    # runpy.run_path would put the launcher back as `__main__` before threads and atexit are done.
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    vars(main).update(__builtins__=builtins, __annotations__={})
    run_module = runpy._run_module_as_main  # type: ignore[attr-defined]
    first = arguments[0]
    if first in ("-m", "-c"):
        sys.argv[:] = [first, *arguments[2:]]
        if first == "-m":
            run_module(arguments[1])
        else:
            _set_first_path("")
            main.__loader__ = importlib.machinery.BuiltinImporter
            exec(compile(arguments[1], "<string>", "exec", dont_inherit=True), vars(main))
        return
    sys.argv[:] = arguments
    path = os.path.join(os.getcwd(), first)
    if pkgutil.get_importer(path) is not None:
        _set_first_path(path, always=True)
        run_module("__main__", alter_argv=False)
        return
    try:
        with io.open_code(path) as file:
            source = file.read()
    except OSError as error:
        _refuse(f"can't open file {path!r}: [Errno {error.errno}] {error.strerror}")
    _set_first_path(os.path.dirname(os.path.realpath(path)))
    loader = importlib.machinery.SourceFileLoader("__main__", path)
    vars(main).update(__file__=path, __cached__=None, __loader__=loader)
    exec(compile(source, path, "exec", dont_inherit=True), vars(main))


def _hide_launcher() -> None:
    """Makes the traceback that ends the program start where the program does."""
    hook = sys.excepthook

    def without_launcher(kind: Any, error: BaseException, trace: Any) -> None:
        while trace is not None and trace.tb_frame.f_code is not _run.__code__:
            trace = trace.tb_next
        trace = trace and trace.tb_next
        hook(kind, error.with_traceback(trace), trace)

    sys.excepthook = without_launcher


def _main(arguments: list[str]) -> None:
    flags, passed_on = [], []
    while arguments and arguments[0].startswith("-") and arguments[0] not in ("-m", "-c"):
        flag = arguments.pop(0)
        if flag in ("-h", "--help"):
            print(_USAGE)
            return
        # torch.distributed.launch and DeepSpeed put this first, and mean it for the script.
        if flag.startswith(("--local-rank=", "--local_rank=")):
            passed_on.append(flag)
        elif flag in ("--report", "--verify"):
            flags.append(flag)
        else:
            _refuse(f"unknown option {flag}\n{_USAGE}")
    if arguments in ([], ["-m"], ["-c"]):
        _refuse(f"there is no program to run\n{_USAGE}")
    place = 2 if arguments[0] in ("-m", "-c") else 1
    arguments[place:place] = passed_on
    _auto.start(flags, is_launched=True)
    if "--report" in flags:
        process = os.getpid()
        atexit.register(lambda: os.getpid() == process and auto.report())
    try:
        _run(arguments)
    except SystemExit:
        raise
    except BaseException:
        _hide_launcher()
        raise


if __name__ == "__main__":
    _main(sys.argv[1:])
