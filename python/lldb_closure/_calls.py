"""One function for each question. Each runs a command of the plugin, and decodes nothing."""

from __future__ import annotations

import ctypes
import json
from typing import TYPE_CHECKING, Any, Union

from . import _native
from ._convert import convert
from .errors import ClosureError
from .results import Census, Cycles, Findings, Paths, Value

if TYPE_CHECKING:
    import lldb

    Where = Union[lldb.SBFrame, lldb.SBThread, lldb.SBProcess, lldb.SBTarget]  # noqa: UP007


def _context(where: Where) -> lldb.SBExecutionContext:
    import lldb

    if not isinstance(where, (lldb.SBFrame, lldb.SBThread, lldb.SBProcess, lldb.SBTarget)):
        raise ClosureError(f"expected a frame, thread, process or target of LLDB, not {where!r}")
    if not where.IsValid():
        raise ClosureError(
            f"this {type(where).__name__} is not valid: it has ended, or its process is not "
            "stopped. Get it again at a stop"
        )
    return lldb.SBExecutionContext(where)


def run(where: Where, command: str, *arguments: str) -> str:
    """Runs any subcommand, such as `run(frame, "break", "fn")`, and returns what it prints.

    A thread or frame that `where` leaves open is the selected one. Arguments need no quoting.
    """
    context = _context(where)
    if not _native.is_loaded():
        _native.load_plugin(context.GetTarget().GetDebugger())
    array = (ctypes.c_char_p * len(arguments))(*map(_native.encode, arguments))
    succeeded = ctypes.c_bool()
    output = _native.take(
        _native.api().lldb_closure_run(
            _native.pointer(context), _native.encode(command), array, len(array), succeeded
        )
    )
    if not succeeded:
        raise ClosureError(output)
    return output


def query(where: Where, command: str, *arguments: str) -> dict[str, Any]:
    """Runs any subcommand that takes `--json`, and returns that as plain dicts and lists."""
    answer: dict[str, Any] = json.loads(run(where, command, "--json", *arguments))
    return answer


def _values(where: Where, what: list[str], depth: int | None, show_all: bool) -> tuple[Value, ...]:
    options = ["--show-all-children"] if show_all else []
    if depth is not None:
        options += ["--depth", str(depth)]
    return tuple([convert(Value, each) for each in query(where, "show", *options, *what)["values"]])


def _subject(what: str | int) -> list[str]:
    return ["--object", hex(what)] if isinstance(what, int) else ["--", what]


def show(
    frame: Where, what: str | int, *, depth: int | None = None, show_all: bool = False
) -> Value:
    """The value at a path such as `self.handlers[2]`, or the heap object at an address.

    `depth` and `show_all` stand in for LLDB's limits, as `--depth` and `--show-all-children` do.
    """
    return _values(frame, _subject(what), depth, show_all)[0]


def closures(
    frame: Where, *, depth: int | None = None, show_all: bool = False
) -> tuple[Value, ...]:
    """Every closure among the frame's variables."""
    return _values(frame, [], depth, show_all)


def stored_at(
    process: Where, address: int, *, depth: int | None = None, show_all: bool = False
) -> Value:
    """The closure that is stored at an address."""
    return _values(process, ["--address", hex(address)], depth, show_all)[0]


def returned(thread: Where, *, depth: int | None = None, show_all: bool = False) -> Value:
    """The closure that a function has just returned, after `StepOut`."""
    return _values(thread, ["--return"], depth, show_all)[0]


def called(thread: Where, *, depth: int | None = None, show_all: bool = False) -> Value:
    """The closure that the indirect call at which the thread is stopped calls."""
    return _values(thread, ["--call"], depth, show_all)[0]


def current(frame: Where, *, depth: int | None = None, show_all: bool = False) -> Value:
    """The closure whose body the frame is running."""
    return _values(frame, ["--current"], depth, show_all)[0]


def census(process: Where) -> Census:
    """The closures that are alive, counted by body."""
    return convert(Census, query(process, "list"))


def cycles(process: Where) -> Cycles:
    """The retain cycles that run through closures, one entry for each shape."""
    return convert(Cycles, query(process, "cycles"))


def why(frame: Where, what: str | int) -> Paths:
    """The paths from globals, stacks and registers to a value, or to the object at an address."""
    return convert(Paths, query(frame, "why", *_subject(what)))


def check(process: Where) -> Findings:
    """The captures that are already dead."""
    return convert(Findings, query(process, "check"))
