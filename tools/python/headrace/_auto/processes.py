"""Passes `headrace.auto` on to processes that do not inherit it by a fork."""

from collections.abc import Callable
from typing import Any

from headrace import _auto
from headrace._auto import switch, tally
from headrace._auto.patching import intercept


def _inherit(flags: set[str] | None, shared: Any) -> "_Inheritance":
    if flags is not None:
        tally.join(shared)
        _auto.start(flags)
    return _Inheritance()


class _Inheritance:
    """Starts `headrace.auto` where it is unpickled, if that was on where it was pickled."""

    def __reduce__(self) -> tuple[Any, ...]:
        is_on = switch.is_on_by_default and not switch.is_paused()
        return _inherit, (switch.flags if is_on else None, tally.share())


def hook_multiprocessing(process: Any) -> None:
    # Each new Process copies this dict, and spawn and forkserver send it to the child.
    process.current_process()._config["headrace.auto"] = _Inheritance()


def _through_launcher(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    result = original(*args, **kwargs)
    command = result[0] if isinstance(result, tuple) else result
    if switch.is_launched:
        command[1:1] = ["-m", "headrace.auto", *sorted(switch.flags)]
    return result


def hook_lightning(launcher: Any) -> None:
    """Lightning starts its other ranks from `sys.argv`, which shows nothing of our launcher."""
    intercept(launcher, "_basic_subprocess_cmd", _through_launcher)
    intercept(launcher, "_hydra_subprocess_cmd", _through_launcher)
